//! PNG files. They hold pixels and nothing else.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, RgbaImage};

use super::file;
use crate::Result;

fn encode(image: &RgbaImage, writer: &mut dyn Write) -> io::Result<()> {
    let encoder = PngEncoder::new_with_quality(writer, CompressionType::Fast, FilterType::Adaptive);
    encoder.write_image(image, image.width(), image.height(), ExtendedColorType::Rgba8).map_err(io::Error::other)
}

/// Writes `image` to `path`, in place of whatever is there.
pub fn write_png(image: &RgbaImage, path: &Path) -> Result<()> {
    file::write(path, |writer| encode(image, writer))
}

/// Writes `image` into `folder` as `lampyr.png`, or `lampyr-2.png` and so on: it never replaces a file.
pub fn write_new_png(image: &RgbaImage, folder: &Path) -> Result<PathBuf> {
    let mut path = folder.join("lampyr.png");
    let mut staged = file::stage(&path, |writer| encode(image, writer))?;
    for number in 2u64.. {
        match staged.persist_noclobber(&path) {
            Ok(_) => break,
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => staged = failure.file,
            Err(failure) => return Err(file::refusal(&path, &failure.error)),
        }
        path = folder.join(format!("lampyr-{number}.png"));
    }
    Ok(path)
}
