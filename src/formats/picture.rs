//! Pictures, for skies and textures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{Parsed, file};

/// The longest edge of a texture, in pixels.
const MAX_TEXTURE_EDGE: u32 = 16384;

/// Decodes a picture whose width and height pass `check`. The content tells its format, or failing that, `hint`.
pub(super) fn decode(
    bytes: &[u8],
    hint: Option<ImageFormat>,
    check: impl FnOnce(u32, u32) -> Parsed<()>,
) -> Parsed<DynamicImage> {
    let unreadable = |error| format!("this cannot be read as a PNG, JPEG, HDR, BMP or TGA picture: {error}");
    let format = image::guess_format(bytes).or_else(|error| hint.ok_or(error)).map_err(unreadable)?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    check(width, height)?;
    DynamicImage::from_decoder(decoder).map_err(unreadable)
}

pub(super) fn read(path: &Path, check: impl FnOnce(u32, u32) -> Parsed<()>) -> Parsed<DynamicImage> {
    decode(&file::read_filled(path)?, ImageFormat::from_path(path).ok(), check)
}

pub(super) fn check_texture(width: u32, height: u32) -> Parsed<()> {
    if width.min(height) > 0 && width.max(height) <= MAX_TEXTURE_EDGE {
        return Ok(());
    }
    Err(format!("the picture is {width} × {height}, but a texture has from 1 to {MAX_TEXTURE_EDGE} pixels each way"))
}

pub(super) fn read_texture(path: &Path) -> Parsed<RgbaImage> {
    read(path, check_texture).map(DynamicImage::into_rgba8).map_err(|cause| format!("{}: {cause}", path.display()))
}

/// The remark for a texture that cannot be had.
pub(super) fn missing_texture(cause: &str) -> String {
    format!("has a texture that cannot be read ({cause}); a plain colour takes its place.")
}
