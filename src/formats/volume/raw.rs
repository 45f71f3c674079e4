//! Raw volumes: bare little-endian voxels, x fastest, perhaps gzipped. Options or the file's name give the layout.

use glam::DVec3;

use super::{Axis, Grid};
use crate::data::{ScalarType, Volume};
use crate::formats::io::{ByteOrder, Packing, file, stream};
use crate::formats::{Parsed, Reading};

/// The most bytes that are unpacked just to measure a file's length.
const MOST_COUNTED: u64 = 1 << 30;
const FLAGS: &str = "set the `dims` option to XxYxZ and the `type` option to a type such as uint8, or name the \
    file like engine_256x256x256_uint8.raw";

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let (path, spacing) = (reading.path, reading.spacing()?.unwrap_or(DVec3::ONE));
    let name = file::lowercase_name(path);
    let words = || name.rsplit(|letter: char| !letter.is_ascii_alphanumeric());
    let dims = reading.options.dims.or_else(|| words().find_map(dims_in));
    let scalar = reading.options.scalar.or_else(|| words().find_map(|word| word.parse().ok()));

    let packing = Packing::of(path)?;
    let length = || {
        let too_long = format!("it unpacks to more than 1 GiB, and its exact layout is needed; {FLAGS}");
        stream::length(path, 0, packing, MOST_COUNTED)?.ok_or(too_long)
    };
    let grid = match (dims, scalar) {
        (Some(dims), Some(scalar)) => grid(dims, scalar)?,
        _ => guess(dims, scalar, length()?, reading)?,
    };
    // If the file has the wrong length, that is reported in place of any other error.
    let check_length = || match length()? {
        found if found == grid.bytes => Ok(()),
        found => Err(format!("{}; if the file is whole, {FLAGS}", grid.mismatch(found))),
    };
    if packing == Packing::Plain || packing.most_unpacked(file::length(path)?) < grid.bytes {
        check_length()?;
    }
    match grid.read(stream::open(path, 0, packing)?, reading) {
        Ok((voxels, rest)) if rest.is_empty() => {
            Volume::with_spacing(grid.size, voxels, spacing).map_err(|error| error.to_string())
        }
        outcome => check_length().and(Err(outcome.err().unwrap_or_default())),
    }
}

/// Reads a word such as `256x256x128`, with any letters before it.
fn dims_in(word: &str) -> Option<[u32; 3]> {
    let lengths = word.trim_start_matches(char::is_alphabetic).split('x').map(|length| length.parse().ok());
    lengths.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

fn grid(dims: [u32; 3], scalar: ScalarType) -> Parsed<Grid> {
    Grid::new(Axis::space_first(dims.map(u64::from)), scalar, ByteOrder::Little)
}

/// Guesses the missing size or type from the number of bytes: a cube, or a common type that fits.
fn guess(dims: Option<[u32; 3]>, scalar: Option<ScalarType>, bytes: u64, reading: &mut Reading) -> Parsed<Grid> {
    let guessed = if let Some(dims @ [x, y, z]) = dims {
        let voxels = grid(dims, ScalarType::Uint8)?.bytes;
        let usual = [ScalarType::Uint8, ScalarType::Uint16, ScalarType::Float32, ScalarType::Float64];
        let scalar = usual.into_iter().find(|scalar| voxels * scalar.size() as u64 == bytes);
        grid(dims, scalar.ok_or(format!("its {bytes} bytes are not {x} × {y} × {z} voxels of any type; {FLAGS}"))?)?
    } else {
        let scalar = scalar.unwrap_or(ScalarType::Uint8);
        let edge = (bytes as f64 / scalar.size() as f64).cbrt().round() as u32;
        let cube = grid([edge; 3], scalar).ok().filter(|cube| cube.bytes == bytes);
        cube.ok_or(format!("nothing tells the size of the volume in its {bytes} bytes; {FLAGS}"))?
    };
    let (unknown, flags) = if dims.is_some() {
        ("type", "the `type` option")
    } else {
        ("size", "the `dims` option and the `type` option")
    };
    reading.remark(format!("has no {unknown} in its name, so it is read as {guessed}; if that is wrong, set {flags}."));
    Ok(guessed)
}

#[cfg(test)]
mod tests {

    use std::io::Write;

    use glam::UVec3;

    use super::*;
    use crate::data::Voxels;
    use crate::formats::testing::{Saved, assert_fails};
    use crate::formats::{Notes, VolumeOptions, read_volume};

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
        let options = VolumeOptions {
            dims: Some([1, 2, 3]),
            scalar: Some(ScalarType::Int16),
            spacing: Some([4.0, 0.5, 2.0]),
            ..Default::default()
        };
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
        assert_fails(
            by_name("engine.raw", &[0; 28]),
            "28 bytes; set the `dims` option to XxYxZ and the `type` option to a type such as uint8",
        );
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
