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

#[cfg(test)]
mod tests {

    use std::io::Write;

    use super::*;
    use crate::data::Voxels;
    use crate::formats::testing::{Saved, assert_fails};
    use crate::formats::{Notes, read_volume};

    fn open(name: &str, bytes: &[u8], options: &VolumeOptions) -> crate::Result<(Volume, Notes)> {
        let mut notes = Notes::new();
        Ok((read_volume(&Saved::new(name, bytes).path, options, &mut notes)?, notes))
    }

    fn by_name(name: &str, bytes: &[u8]) -> crate::Result<(Volume, Notes)> {
        open(name, bytes, &VolumeOptions::default())
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn every_type_keeps_its_values_plain_or_gzipped() {
        for (scalar, bytes, voxel, value) in [
            ("uint8", &[200][..], Voxels::U8(vec![200; 6]), 200.0),
            ("int8", &[0xFE], Voxels::I16(vec![-2; 6]), -2.0),
            ("uint16", &40_000u16.to_le_bytes(), Voxels::U16(vec![40_000; 6]), 4e4),
            ("int16", &(-1000i16).to_le_bytes(), Voxels::I16(vec![-1000; 6]), -1e3),
            ("uint32", &3_000_000_000u32.to_le_bytes(), Voxels::F32(vec![3e9; 6]), 3e9),
            ("int32", &(-70_000i32).to_le_bytes(), Voxels::F32(vec![-7e4; 6]), -7e4),
            ("float32", &0.5f32.to_le_bytes(), Voxels::F32(vec![0.5; 6]), 0.5),
            ("float64", &0.25f64.to_le_bytes(), Voxels::F32(vec![0.25; 6]), 0.25),
        ] {
            let bytes = bytes.repeat(6);
            for (ending, bytes) in [("raw", &bytes), ("raw.gz", &gzip(&bytes)), ("RAW.GZ", &bytes)] {
                let (volume, notes) = by_name(&format!("box_3x2x1_{scalar}.{ending}"), bytes).unwrap();
                assert_eq!((volume.size(), volume.voxels()), (UVec3::new(3, 2, 1), &voxel));
                assert_eq!((volume.range(), notes.len()), ([value; 2], 0));
            }
        }
    }

    #[test]
    fn options_override_the_name() {
        let options =
            VolumeOptions { dims: Some([1, 2, 3]), scalar: Some(ScalarType::Int16), spacing: Some([4.0, 0.5, 2.0]) };
        for name in ["a_12x1x1_uint8.raw", "a.bin"] {
            let (volume, _) = open(name, &[0; 12], &options).unwrap();
            assert_eq!(volume.world_from_box().transform_point3(DVec3::ONE), DVec3::new(4.0, 1.0, 6.0));
        }
        assert_fails(
            open("a.raw", &[0; 12], &VolumeOptions { spacing: Some([1.0, 0.0, 1.0]), ..options }),
            "above zero",
        );
    }

    #[test]
    fn what_the_name_lacks_is_guessed_with_a_note() {
        for (name, bytes, guess) in [
            ("engine.raw", vec![0; 27], "3 × 3 × 3 voxels of uint8"),
            ("engine.raw.gz", gzip(&[0; 27]), "3 × 3 × 3 voxels of uint8"),
            ("engine_int16.raw", vec![0; 16], "2 × 2 × 2 voxels of int16"),
            ("box3x2x1.raw", vec![0; 12], "3 × 2 × 1 voxels of uint16"),
        ] {
            let (_, notes) = by_name(name, &bytes).unwrap();
            assert!(notes[0].contains(guess), "{notes:?}");
        }
    }

    #[test]
    fn a_wrong_size_gives_the_byte_count_and_the_flags() {
        assert_fails(by_name("engine.raw", &[0; 28]), "28 bytes; pass --dims XxYxZ and --type TYPE");
        assert_fails(by_name("engine.raw", &[]), "the file is empty");
        for length in [7, 9] {
            let message = format!("it holds {length} bytes, but 2 × 2 × 2 voxels of uint8 take 8");
            assert_fails(by_name("a_2x2x2_uint8.raw", &vec![0; length]), &message);
            assert_fails(by_name("a_2x2x2_uint8.raw.gz", &gzip(&vec![0; length])), &message);
        }
        assert_fails(by_name("a_1000x1000x1000_float64.raw.gz", &gzip(&[0; 8])), "it holds 8 bytes");
        assert_fails(by_name("a_99999x99999x99999_uint8.raw", &[0]), "from 1 to 4294967296 voxels");
    }

    #[test]
    fn gzip_that_is_cut_or_corrupt_is_refused() {
        let mut packed = gzip(&[1, 2, 3, 4, 5, 6, 7, 8]);
        for length in 2..packed.len() {
            assert_fails(by_name("a_2x2x2_uint8.raw.gz", &packed[..length]), "damaged or cut short");
        }
        let checksum = packed.len() - 8;
        packed[checksum] ^= 1;
        assert_fails(by_name("a_2x2x2_uint8.raw.gz", &packed), "damaged or cut short");
    }
}
