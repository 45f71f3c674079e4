//! Reads meshes' textures, and downsamples them if memory is short.

use std::hash::Hash;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::UVec4;
use image::{ImageFormat, RgbaImage};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::Texture;
use crate::formats::io::file;
use crate::formats::io::picture::{self, require_memory};
use crate::formats::{Parsed, Remarks};

/// The longest edge of a texture, in pixels.
const MAX_TEXTURE_EDGE: u32 = 16384;
/// A texture of more pixels than this is checked against the free memory.
const LARGE_PIXELS: u32 = 1 << 24;

fn check_size(width: u32, height: u32) -> Parsed<()> {
    if width.min(height) > 0 && width.max(height) <= MAX_TEXTURE_EDGE {
        return Ok(());
    }
    Err(format!("the picture is {width} × {height}, but a texture has from 1 to {MAX_TEXTURE_EDGE} pixels each way"))
}

/// The factor by which each side of a texture must shrink for there to be enough memory to draw with it.
fn downsampling_factor(width: u32, height: u32) -> u32 {
    /// This covers the pixels, their mipmaps, and the driver's two copies of both.
    const BYTES_PER_PIXEL: u64 = 16;
    /// Memory that is set aside for the driver, which may not have started yet.
    const DRIVER_BYTES: u64 = 768 << 20;
    if width * height <= LARGE_PIXELS {
        return 1;
    }
    let mut factor = 1;
    loop {
        let pixels = width * height / (factor * factor);
        if pixels <= LARGE_PIXELS / 4 || require_memory(u64::from(pixels) * BYTES_PER_PIXEL + DRIVER_BYTES).is_ok() {
            return factor;
        }
        factor *= 2;
    }
}

pub fn decode(bytes: &[u8], hint: Option<ImageFormat>, remarks: &mut Remarks) -> Parsed<RgbaImage> {
    /// Large textures are decoded one at a time, or each would count on the same free memory.
    static LARGE_DECODE: Mutex<()> = Mutex::new(());
    let mut guard = None;
    let mut admit = |width, height| {
        check_size(width, height)?;
        if width * height > LARGE_PIXELS {
            guard.get_or_insert_with(|| LARGE_DECODE.lock());
        }
        Ok(())
    };

    // A PNG can be downsampled a row at a time, without holding the whole picture.
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    if let Some(mut png) = decoder.read_info().ok().filter(|png| !png.info().interlaced) {
        let (width, height) = png.info().size();
        admit(width, height)?;
        let is_grey = png.output_color_type().0 == png::ColorType::GrayscaleAlpha;
        let row = |_| {
            let row = png.next_row().map_err(|error| error.to_string())?.ok_or("the picture is cut short")?.data();
            Ok(if is_grey {
                row.chunks(2).flat_map(|grey| [0, 0, 0, 1].map(|at| grey[at])).collect()
            } else {
                row.into()
            })
        };
        if let factor @ 2.. = downsampling_factor(width, height) {
            return downsampled([width, height], factor, row, remarks);
        }
    }
    let whole = picture::decode(bytes, hint, admit)?;
    let (width, height) = (whole.width(), whole.height());
    let row = |y| Ok(whole.crop_imm(0, y, width, 1).into_rgba8().into_raw());
    match downsampling_factor(width, height) {
        1 => Ok(whole.into_rgba8()),
        factor => downsampled([width, height], factor, row, remarks),
    }
}

/// Downsamples by averaging each square of `factor` × `factor` pixels. `row` gives each row in turn, in RGBA.
fn downsampled(
    [width, height]: [u32; 2],
    factor: u32,
    mut row: impl FnMut(u32) -> Parsed<Vec<u8>>,
    remarks: &mut Remarks,
) -> Parsed<RgbaImage> {
    let (columns, rows) = (width.div_ceil(factor), height.div_ceil(factor));
    let mut pixels = RgbaImage::new(columns, rows);
    for (top, means) in (0..height).step_by(factor as usize).zip(pixels.chunks_mut(4 * columns as usize)) {
        let (mut sums, band) = (vec![0u32; 4 * width as usize], top..height.min(top + factor));
        for y in band.clone() {
            sums.iter_mut().zip(row(y)?).for_each(|(sum, level)| *sum += u32::from(level));
        }
        for (mean, square) in means.chunks_mut(4).zip(sums.as_chunks::<4>().0.chunks(factor as usize)) {
            let (sum, count) =
                (square.iter().map(|&sum| UVec4::from(sum)).sum::<UVec4>(), (square.len() * band.len()) as u32);
            mean.copy_from_slice(&((sum + count / 2) / count).as_u8vec4().to_array());
        }
    }
    remarks.push(format!(
        "has a {width} × {height} texture, for which memory is short; it is drawn at {columns} × {rows}."
    ));
    Ok(pixels)
}

pub fn read(path: &Path, remarks: &mut Remarks) -> Parsed<RgbaImage> {
    file::read_nonempty(path)
        .and_then(|bytes| decode(&bytes, ImageFormat::from_path(path).ok(), remarks))
        .map_err(|cause| format!("{}: {cause}", path.display()))
}

/// Reads a texture for each distinct key, in parallel. A texture that cannot be read is left out, with a remark.
pub fn read_each<K: Copy + Eq + Hash + Send + Sync>(
    keys: impl Iterator<Item = K>,
    read: impl Fn(K, &mut Remarks) -> Parsed<Texture> + Sync,
    remarks: &mut Remarks,
) -> FxHashMap<K, Arc<Texture>> {
    let (mut seen, mut textures) = (FxHashSet::default(), FxHashMap::default());
    let keys: Vec<_> = keys.filter(|&key| seen.insert(key)).collect();
    let read = |&key: &K| {
        let mut own_remarks = Remarks::new();
        (key, read(key, &mut own_remarks), own_remarks)
    };
    for (key, texture, own_remarks) in keys.par_iter().map(read).collect::<Vec<_>>() {
        remarks.extend(own_remarks);
        match texture {
            Ok(texture) => _ = textures.insert(key, Arc::new(texture)),
            Err(cause) => {
                remarks.push(format!("has a texture that cannot be read ({cause}); a plain colour takes its place."));
            }
        }
    }
    textures
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reduced_pixel_is_the_mean_of_those_that_it_covers() {
        let row = |y: u32| Ok((0..3).flat_map(|x| [10 * x, 10 * y as u8, 7, 255]).collect());
        let pixels = downsampled([3, 3], 2, row, &mut Remarks::new()).unwrap();
        assert_eq!(pixels.as_chunks().0, [[5, 5, 7, 255], [20, 5, 7, 255], [5, 20, 7, 255], [20, 20, 7, 255]]);
    }
}
