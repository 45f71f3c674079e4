//! Pictures, for skies and textures.

use std::hash::Hash;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parsed, Remarks, file};
use crate::data::Texture;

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

/// Reads a texture for each different key, in parallel. One that cannot be had is left out, with a remark.
pub(super) fn textures<K: Copy + Eq + Hash + Sync>(
    keys: impl Iterator<Item = K>,
    read: impl Fn(K) -> Parsed<Texture> + Sync,
    remarks: &mut Remarks,
) -> FxHashMap<K, Arc<Texture>> {
    let (mut seen, mut textures) = (FxHashSet::default(), FxHashMap::default());
    let keys: Vec<_> = keys.filter(|&key| seen.insert(key)).collect();
    for (&key, texture) in keys.iter().zip(keys.par_iter().map(|&key| read(key)).collect::<Vec<_>>()) {
        match texture {
            Ok(texture) => _ = textures.insert(key, Arc::new(texture)),
            Err(cause) => {
                remarks.push(format!("has a texture that cannot be read ({cause}); a plain colour takes its place."));
            }
        }
    }
    textures
}
