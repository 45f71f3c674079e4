//! Times each reader at a usual size and at ten times that: `cargo bench --bench readers [-- NAME]`.
//!
//! A time is the best of three, from the file in the system's cache to a `Volume` or a shaded `Model`.

#[allow(dead_code)]
#[path = "../tests/formats/write/mod.rs"]
mod write;

use std::path::{Path, PathBuf};
use std::time::Instant;

use lampyr::formats::{Kind, kind_of, read_model, read_volume};
use write::dicom::{EXPLICIT, Elements, LOSSLESS_JPEG, RLE, lossless_jpeg, rle};
use write::meshes::{FORMATS, Surface};
use write::volumes::Phantom;
use write::zip::zip;
use write::{Folder, gzip, vtk};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const EDGE: usize = 512;

/// Writes a volume's file or files, given the phantom and a name.
type Writer = fn(&Folder, &Phantom, &str) -> PathBuf;

const VOLUMES: [(&str, Writer); 15] = [
    ("raw", |folder, scan, _| folder.save(&format!("a_{EDGE}x{EDGE}x{}_int16.raw", scan.size[2]), scan.bytes())),
    ("scan.nrrd", |folder, scan, name| folder.save(name, scan.nrrd())),
    ("scan.mha", |folder, scan, name| folder.save(name, scan.metaimage())),
    ("scan.nii", |folder, scan, name| folder.save(name, scan.nifti().file())),
    ("scan.nii.gz", |folder, scan, name| folder.save(name, gzip(&scan.nifti().file()))),
    ("scan.tif", |folder, scan, name| folder.save(name, scan.tiff("a stack"))),
    ("scan.mgz", |folder, scan, name| folder.save(name, gzip(&scan.mgh()))),
    ("scan.npy", |folder, scan, name| folder.save(name, scan.npy())),
    ("scan.vtk", |folder, scan, name| folder.save(name, scan.vtk(true))),
    ("raw.vti", |folder, scan, name| folder.save(name, scan.vti(vtk::RAW))),
    ("zlib.vti", |folder, scan, name| folder.save(name, scan.vti(vtk::USUAL))),
    ("dicom.zip", |folder, scan, name| {
        folder.save(name, zip((0..scan.size[2]).map(|z| (z.to_string(), Elements::slice(scan, z).file(EXPLICIT)))))
    }),
    ("dicom", |folder, scan, _| slices(folder, scan, |slice| slice.file(EXPLICIT))),
    ("dicom-rle", |folder, scan, _| slices(folder, scan, |slice| slice.packed(|pixels| vec![rle(pixels)]).file(RLE))),
    ("dicom-jpeg", |folder, scan, _| {
        slices(folder, scan, |slice| {
            slice.packed(|pixels| vec![lossless_jpeg(pixels, EDGE, 1, EDGE)]).file(LOSSLESS_JPEG)
        })
    }),
];

fn slices(folder: &Folder, scan: &Phantom, file: fn(Elements) -> Vec<u8>) -> PathBuf {
    (0..scan.size[2]).for_each(|z| _ = folder.save(&z.to_string(), file(Elements::slice(scan, z))));
    folder.path()
}

/// `bytes` is the size of a mesh's file, or of a volume's voxels.
fn report(name: &str, size: String, path: &Path, bytes: usize) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let time = |_| {
        let start = Instant::now();
        match kind_of(path).unwrap() {
            Kind::Mesh => drop(read_model(path, &mut Vec::new()).unwrap()),
            _ => drop(read_volume(path, &Default::default(), &mut Vec::new()).unwrap()),
        }
        start.elapsed().as_secs_f64()
    };
    let (seconds, megabytes) = ((0..3).map(time).fold(f64::MAX, f64::min), bytes as f64 / 1e6);
    let peak = (HEAP.peak_usage() - before) as f64 / bytes as f64;
    println!("{name:12} {size:>18} {megabytes:7.1} {:8.1} {:7.0} {peak:6.2}×", seconds * 1e3, megabytes / seconds);
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{:12} {:>18} {:>7} {:>8} {:>7} {:>7}", "reader", "size", "MB", "ms", "MB/s", "peak");
    for (name, write) in VOLUMES.into_iter().filter(|(name, _)| name.contains(&filter)) {
        for depth in [50, 500] {
            let (folder, scan) = (Folder::new(), Phantom::new([EDGE, EDGE, depth]));
            report(name, format!("{EDGE} × {EDGE} × {depth}"), &write(&folder, &scan, name), 2 * scan.values.len());
        }
    }
    for (name, write) in FORMATS.into_iter().filter(|(name, _)| name.contains(&filter)) {
        for surface in [317, 1001].map(Surface::hills) {
            let (folder, bytes) = (Folder::new(), write(&surface));
            report(name, format!("{} triangles", surface.triangles.len()), &folder.save(name, &bytes), bytes.len());
        }
    }
}
