//! NumPy's `.npy`. An array is indexed `[z, y, x]`, as the image libraries of Python index a stack.
//!
//! Written here because the header has only three fields, and the voxels are read like any other volume's.

use bytemuck::Pod;
use glam::UVec3;
use rayon::prelude::*;

use super::{Axis, Grid, Storage, tiff};
use crate::data::{ScalarType, Volume, Voxels, with_integers, with_voxels};
use crate::formats::io::{ByteOrder, Packing, file, quote, take_number, zeroed};
use crate::formats::{Parsed, Reading};

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: u64 = 1 << 16;
/// A last axis of this length or less is taken for channels.
const MOST_CHANNELS: u64 = 4;

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let start = file::read_start(reading.path, MAX_HEADER_BYTES)?;
    let Some([version, _, rest @ ..]) = start.strip_prefix(MAGIC) else {
        return Err("this is not a NumPy array: it does not start with `\\x93NUMPY`".into());
    };
    let (mut rest, length_type) = (rest, if *version == 1 { ScalarType::Uint16 } else { ScalarType::Uint32 });
    let header =
        take_number(&mut rest, length_type, ByteOrder::Little).and_then(|length| rest.split_off(..length as usize));
    let header = String::from_utf8_lossy(header.ok_or("its header is cut short, or over 64 KiB")?).replace('"', "'");
    let field = |name: &str| {
        let value = header.split_once(&format!("'{name}'")).and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
        value.map(str::trim_start).ok_or(format!("its header has no `{name}`"))
    };
    // Half floats are read as their bits, and widened afterwards.
    let description = field("descr")?;
    let is_half = description.get(2..5) == Some("f2'");
    let (scalar, order) = data_type(&description.replacen("f2'", "u2'", usize::from(is_half)))?;
    let mut axes = axes(&shape(field("shape")?).ok_or("its `shape` is not a list of lengths")?, reading)?;
    let is_first_fastest = field("fortran_order")?.starts_with("True");
    if !is_first_fastest {
        axes.reverse();
    }
    let grid = Grid::new(axes, scalar, order)?;
    let header_bytes = (start.len() - rest.len()) as u64;
    let mut voxels = Storage::in_file(reading.path, Packing::Plain, header_bytes).read(&grid, reading)?;
    if let (Voxels::U16(bits), true) = (&voxels, is_half) {
        voxels = Voxels::F32(bits.par_iter().map(|&bits| half::f16::from_bits(bits).to_f32()).collect());
    }
    let mut size = grid.size;
    if is_first_fastest {
        size = UVec3::new(size.z, size.y, size.x);
        with_voxels!(&mut voxels, values => *values = transposed(values, size)?);
        if let Some(integers) = &mut reading.integers {
            with_integers!(integers, values => *values = transposed(values, size)?);
        }
    }
    tiff::place_uncalibrated(size, voxels, reading)
}

/// Parses a `descr` that starts like `'<i2'`.
fn data_type(description: &str) -> Parsed<(ScalarType, ByteOrder)> {
    let code = description.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let code = code.ok_or("it holds records with named fields; save one field")?;
    let name = match code.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1) {
        Some(("b", "1")) => Some("uint8".into()),
        Some((kind @ ("i" | "u" | "f"), bytes)) => {
            bytes.parse::<u8>().ok().map(|bytes| format!("{kind}{}", 8 * u32::from(bytes)))
        }
        _ => None,
    };
    let scalar = name.and_then(|name| name.parse().ok()).ok_or_else(|| {
        format!("its type is {}; save it as booleans, integers or floats of up to 64 bits", quote(code.as_bytes()))
    })?;
    Ok((scalar, if code.starts_with('>') { ByteOrder::Big } else { ByteOrder::Little }))
}

/// Parses text that starts like `(12, 24, 32)`. Python 2 put `L` after each length.
fn shape(text: &str) -> Option<Vec<u64>> {
    let lengths = text.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim).filter(|word| !word.is_empty());
    lengths.map(|word| word.trim_end_matches('L').parse().ok()).collect()
}

/// Guesses the meaning of each axis, in NumPy's order. The result always has three spatial axes.
fn axes(shape: &[u64], reading: &mut Reading) -> Parsed<Vec<Axis>> {
    use Axis::{Channels, Frames, Space};
    let mut lengths = shape.to_vec();
    // Drops the batch and channel axes of length 1 that machine learning libraries add.
    lengths.retain(|&length| length != 1 || shape.len() <= 3);
    let (axes, order) = match lengths[..] {
        [y, x] | [y, x, 1] => return Ok(vec![Space(1), Space(y), Space(x)]),
        [y, x, count @ 3..=MOST_CHANNELS] if y.min(x) > MOST_CHANNELS => {
            (vec![Space(1), Space(y), Space(x), Channels(count)], "y, x, channel")
        }
        // It could be a batch of one picture in colour.
        [z @ ..=MOST_CHANNELS, y, x] if shape.len() > 3 => (vec![Space(z), Space(y), Space(x)], "z, y, x"),
        [z, y, x] => return Ok(vec![Space(z), Space(y), Space(x)]),
        [z, y, x, count @ ..=MOST_CHANNELS] => {
            (vec![Space(z), Space(y), Space(x), Channels(count)], "z, y, x, channel")
        }
        [time, z, y, x] => (vec![Frames(time), Space(z), Space(y), Space(x)], "time, z, y, x"),
        [time, z, y, x, count @ ..=MOST_CHANNELS] => {
            (vec![Frames(time), Space(z), Space(y), Space(x), Channels(count)], "time, z, y, x, channel")
        }
        [time, count, z, y, x] => {
            (vec![Frames(time), Channels(count), Space(z), Space(y), Space(x)], "time, channel, z, y, x")
        }
        _ => return Err(format!("a volume has from 2 to 5 axes, but its shape is {:?}", &shape[..shape.len().min(8)])),
    };
    reading.remark(format!("does not name its axes, so {lengths:?} is taken for [{order}]."));
    Ok(axes)
}

/// Transposes voxels of this `size` from z fastest to x fastest.
fn transposed<T: Pod + Send + Sync>(values: &[T], size: UVec3) -> Parsed<Vec<T>> {
    /// The number of slices that are filled together, so that each cache line is read about once.
    const SLICES: usize = 32;
    let [width, height, depth] = size.as_usizevec3().to_array();
    let mut result = zeroed(values.len())?;
    result.par_chunks_mut(SLICES * width * height).enumerate().for_each(|(block, slices)| {
        let (count, mut tile) = (slices.len() / (width * height), vec![[T::zeroed(); SLICES]; width]);
        for y in 0..height {
            for (x, column) in tile.iter_mut().enumerate() {
                column[..count].copy_from_slice(&values[(x * height + y) * depth + block * SLICES..][..count]);
            }
            for (z, slice) in slices.chunks_exact_mut(width * height).enumerate() {
                slice[y * width..][..width].iter_mut().zip(&tile).for_each(|(voxel, column)| *voxel = column[z]);
            }
        }
    });
    Ok(result)
}
