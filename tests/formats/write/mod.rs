//! Writes the files that the readers' tests and benchmarks read, from each format's specification.

pub mod dicom;
pub mod meshes;
pub mod tiff;
pub mod volumes;
pub mod vtk;
pub mod zip;

use std::io::Write;
use std::path::PathBuf;

/// A folder that lasts as long as this value.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().into()
    }

    pub fn save(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn big_endian<T: bytemuck::Pod>(numbers: &[T]) -> Vec<u8> {
    numbers.iter().flat_map(|number| bytemuck::bytes_of(number).iter().rev()).copied().collect()
}

/// A header, and the data after it.
pub fn joined(header: impl AsRef<[u8]>, data: impl AsRef<[u8]>) -> Vec<u8> {
    [header.as_ref(), data.as_ref()].concat()
}
