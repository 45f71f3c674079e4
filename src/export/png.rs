//! PNG and APNG files. They hold pixels and nothing else.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use image::RgbaImage;
use png::chunk::{IDAT, acTL, fcTL, fdAT};

use super::feed::Feed;
use super::file::{self, Existing};
use super::scanlines::Scanlines;
use crate::Result;

/// Some decoders hold a whole chunk in memory.
const CHUNK_BYTES: usize = 1 << 20;

fn begin(writer: &mut dyn Write, [width, height]: [u32; 2]) -> io::Result<png::Writer<&mut dyn Write>> {
    let mut encoder = png::Encoder::new(writer, width, height);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?)
}

/// Hands a picture's image data to `write`, a chunk's worth at a time.
fn write_data(
    width: u32,
    bands: impl Iterator<Item = io::Result<impl Borrow<RgbaImage>>>,
    mut write: impl FnMut(&[u8]) -> Result<(), png::EncodingError>,
) -> io::Result<()> {
    let mut scanlines = Scanlines::new(width);
    for band in bands {
        scanlines.add(band?.borrow())?.chunks(CHUNK_BYTES).try_for_each(&mut write)?;
    }
    Ok(write(&scanlines.finish())?)
}

pub(super) fn encode_bands(
    writer: &mut dyn Write,
    size: [u32; 2],
    bands: impl Iterator<Item = io::Result<impl Borrow<RgbaImage>>>,
) -> io::Result<()> {
    let mut png = begin(writer, size)?;
    write_data(size[0], bands, |data| png.write_chunk(IDAT, data))?;
    Ok(png.finish()?)
}

pub(super) fn encode(image: &RgbaImage, writer: &mut dyn Write) -> io::Result<()> {
    encode_bands(writer, image.dimensions().into(), [Ok(image)].into_iter())
}

/// An APNG that plays for ever, each frame in place of the last.
pub(super) fn encode_animation(writer: &mut dyn Write, feed: &Feed, frames: u32, fps: f64) -> io::Result<()> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    // A frame's delay is a ratio of two 16-bit numbers.
    let numerator = (f64::from(u16::MAX) / fps).min(1000.0).floor();
    let delay = ((numerator as u32) << 16) | (numerator * fps).round() as u32;
    let [width, height] = feed.size;

    let mut png = begin(writer, feed.size)?;
    png.write_chunk(acTL, &words(&[frames, 0]))?;
    let mut numbers = 0..;
    let mut numbered = |data: &[u8]| [&words(numbers.next().as_slice()), data].concat();
    for frame in 0..frames {
        png.write_chunk(fcTL, &numbered(&[words(&[width, height, 0, 0, delay]), vec![0, 0]].concat()))?;
        write_data(width, feed.bands(), |data| match frame {
            0 => png.write_chunk(IDAT, data),
            _ => png.write_chunk(fdAT, &numbered(data)),
        })?;
    }
    Ok(png.finish()?)
}

/// Writes `image` to `path`, in place of whatever is there.
pub fn write_png(image: &RgbaImage, path: &Path) -> Result<()> {
    file::write(path, Existing::Replace, |writer| encode(image, writer))
}

/// Writes `image` into the working directory as `lampyr.png`, or `lampyr-2.png` and so on: it never replaces a file.
pub(crate) fn write_new_png(image: &RgbaImage) -> Result<PathBuf> {
    file::write_new("lampyr", "png", |writer| encode(image, writer))
}
