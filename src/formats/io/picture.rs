//! Pictures, for skies and textures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::file;
use crate::formats::Parsed;

/// Decodes a picture whose width and height pass `check`. `hint` is the format if the content does not reveal it.
pub fn decode(
    bytes: &[u8],
    hint: Option<ImageFormat>,
    check: impl FnOnce(u32, u32) -> Parsed<()>,
) -> Parsed<DynamicImage> {
    let unreadable = |error| format!("this cannot be read as a PNG, JPEG, HDR, BMP or TGA picture: {error}");
    let format = image::guess_format(bytes).or_else(|error| hint.ok_or(error)).map_err(unreadable)?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    check(width, height)?;
    // A progressive JPEG's decoder also needs two bytes for each byte of the picture.
    let is_progressive = format == ImageFormat::Jpeg && memchr::memmem::find(bytes, &[0xff, 0xc2]).is_some();
    require_memory(decoder.total_bytes() * if is_progressive { 3 } else { 1 })?;
    DynamicImage::from_decoder(decoder).map_err(unreadable)
}

/// Fails if `bytes` cannot be allocated. The `image` crate would abort the process instead.
pub fn require_memory(bytes: u64) -> Parsed<()> {
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    // An allocation that nothing uses could be optimised away.
    std::hint::black_box(trial);
    reserved.map_err(|_| format!("it needs {} MiB of memory, and less is free", bytes >> 20))
}

pub fn read(path: &Path, check: impl FnOnce(u32, u32) -> Parsed<()>) -> Parsed<DynamicImage> {
    decode(&file::read_nonempty(path)?, ImageFormat::from_path(path).ok(), check)
}
