//! Raw volumes: bare little-endian voxels, x fastest, perhaps gzipped. Options or the file's name give the layout.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use glam::{DVec3, UVec3};

use super::binary::{ByteOrder, read_voxels};
use super::{Parsed, Remarks, file};
use crate::data::{ScalarType, Volume};

const FLAGS: &str = "pass --dims XxYxZ and --type TYPE, or name the file like engine_256x256x256_uint8.raw";

/// The layout of a raw volume. What is set here overrides the file's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeOptions {
    /// Voxels along x, y and z.
    pub dims: Option<[u32; 3]>,
    /// How each voxel is stored.
    pub scalar: Option<ScalarType>,
    /// The distance between voxels along x, y and z; 1 by default.
    pub spacing: Option<[f64; 3]>,
}

pub(super) fn read(path: &Path, options: &VolumeOptions, remarks: &mut Remarks) -> Parsed<Volume> {
    let spacing = DVec3::from(options.spacing.unwrap_or([1.0; 3]));
    if !spacing.is_finite() || spacing.min_element() <= 0.0 {
        return Err(format!("the spacing must be three numbers above zero, but is {spacing}"));
    }
    let name = file::lowercase_name(path);
    let words = || name.rsplit(|letter: char| !letter.is_ascii_alphanumeric());
    let dims = options.dims.or_else(|| words().find_map(dims_in));
    let scalar = options.scalar.or_else(|| words().find_map(|word| word.parse().ok()));
    dims.map(check_dims).transpose()?;

    let mut source = Source::open(path)?;
    let layout = match (dims, scalar) {
        (Some(dims), Some(scalar)) => Layout { dims, scalar },
        _ => Layout::guess(dims, scalar, Source::open(path)?.length()?, remarks)?,
    };
    let mismatch = || Err(layout.mismatch(Source::open(path)?.length()?));
    if !source.could_hold(layout.bytes()) {
        return mismatch();
    }
    let count = usize::try_from(check_dims(layout.dims)?).map_err(|error| error.to_string())?;
    let voxels = read_voxels(&mut source.bytes, count, layout.scalar, ByteOrder::Little);
    // Reading on to the end also has gzip verify its checksum.
    match voxels.and_then(|voxels| Ok((voxels, source.bytes.read(&mut [0])?))) {
        Ok((voxels, 0)) => Volume::with_spacing(layout.dims.into(), voxels, spacing).map_err(|error| error.to_string()),
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(source.describe(error)),
        _ => mismatch(),
    }
}

/// Reads a word such as `256x256x128`, with any letters before it.
fn dims_in(word: &str) -> Option<[u32; 3]> {
    let lengths = word.trim_start_matches(char::is_alphabetic).split('x').map(|length| length.parse().ok());
    lengths.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

/// Returns the number of voxels.
fn check_dims(dims: [u32; 3]) -> Parsed<u64> {
    let [x, y, z] = dims;
    match UVec3::from(dims).as_dvec3().element_product() as u64 {
        count @ 1..=Volume::MAX_VOXELS => Ok(count),
        _ => Err(format!("a volume has from 1 to {} voxels, not {x} × {y} × {z}", Volume::MAX_VOXELS)),
    }
}

#[derive(Clone, Copy)]
struct Layout {
    dims: [u32; 3],
    scalar: ScalarType,
}

impl Layout {
    /// Fills in what is not known from the number of bytes, where they leave one usual reading.
    fn guess(dims: Option<[u32; 3]>, scalar: Option<ScalarType>, bytes: u64, remarks: &mut Remarks) -> Parsed<Self> {
        if bytes == 0 {
            return Err("the file is empty".into());
        }
        let layout = if let Some(dims) = dims {
            let usual = [ScalarType::Uint8, ScalarType::Uint16, ScalarType::Float32, ScalarType::Float64];
            usual.into_iter().map(|scalar| Self { dims, scalar }).find(|layout| layout.bytes() == bytes).ok_or_else(
                || {
                    let [x, y, z] = dims;
                    format!("its {bytes} bytes are not {x} × {y} × {z} voxels of any type; {FLAGS}")
                },
            )?
        } else {
            let scalar = scalar.unwrap_or(ScalarType::Uint8);
            let edge = (bytes as f64 / scalar.size() as f64).cbrt().round() as u32;
            Some(Self { dims: [edge; 3], scalar })
                .filter(|cube| cube.bytes() == bytes)
                .ok_or_else(|| format!("nothing tells the size of the volume in its {bytes} bytes; {FLAGS}"))?
        };
        let (unknown, flags) = if dims.is_some() { ("type", "--type") } else { ("size", "--dims and --type") };
        remarks
            .push(format!("has no {unknown} in its name, so it is read as {layout}; if that is wrong, pass {flags}."));
        Ok(layout)
    }

    fn bytes(self) -> u64 {
        self.dims.iter().fold(self.scalar.size() as u64, |bytes, &length| bytes.saturating_mul(length.into()))
    }

    fn mismatch(self, found: u64) -> String {
        format!("it holds {found} bytes, but {self} take {}; if the file is whole, {FLAGS}", self.bytes())
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [x, y, z] = self.dims;
        write!(formatter, "{x} × {y} × {z} voxels of {}", self.scalar)
    }
}

/// A file's bytes, unpacked if need be.
struct Source {
    bytes: Box<dyn Read>,
    file_length: u64,
    is_gzip: bool,
}

impl Source {
    fn open(path: &Path) -> Parsed<Self> {
        let open = || {
            let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
            let file_length = file.get_ref().metadata()?.len();
            // Browsers unpack downloads and keep their names; and voxels can start with any bytes.
            let is_gzip = file::lowercase_name(path).ends_with(".gz") && file.fill_buf()?.starts_with(&[0x1F, 0x8B]);
            let bytes: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
            Ok(Self { bytes, file_length, is_gzip })
        };
        open().map_err(file::describe)
    }

    fn could_hold(&self, bytes: u64) -> bool {
        const DEFLATE_BEST_RATIO: u64 = 1032;
        if self.is_gzip { bytes / DEFLATE_BEST_RATIO <= self.file_length } else { bytes == self.file_length }
    }

    /// The number of bytes, which for gzip means unpacking them.
    fn length(mut self) -> Parsed<u64> {
        const MOST_COUNTED: u64 = 1 << 30;
        if !self.is_gzip {
            return Ok(self.file_length);
        }
        let mut counted = BufReader::with_capacity(1 << 18, self.bytes.by_ref().take(MOST_COUNTED + 1));
        match io::copy(&mut counted, &mut io::sink()) {
            Ok(length @ ..=MOST_COUNTED) => Ok(length),
            Ok(_) => Err(format!("it unpacks to more than 1 GiB, and its exact layout is needed; {FLAGS}")),
            Err(error) => Err(self.describe(error)),
        }
    }

    fn describe(&self, error: io::Error) -> String {
        match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput if self.is_gzip => {
                format!("the gzip data is damaged or cut short ({error})")
            }
            _ => file::describe(error),
        }
    }
}
