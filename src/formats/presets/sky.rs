//! Skies: a folder of six faces, or one equirectangular panorama.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};
use rayon::prelude::*;

use super::color_space::srgb_from_linear;
use super::panorama;
use crate::data::{CUBE_FACES, Sky};
use crate::formats::WithFiles;
use crate::formats::io::{file, picture};
use crate::{Error, Result};

/// The longest edge of a face, in pixels.
const MAX_FACE_EDGE: u32 = 8192;
/// The memory that a pixel needs: in the picture, in the cube's faces, and in the driver's copies of the faces.
const BYTES_PER_PIXEL: u64 = 24;
/// The width of the widest panorama.
const MAX_PANORAMA_WIDTH: u32 = 16384;

/// Reads a folder of pictures named `posx`, `negx`, `posy`, `negy`, `posz` and `negz`, or a panorama whose middle lies
/// along −Z. PNG and JPEG pixels are kept as they are; Radiance HDR is tone-mapped.
pub fn read_sky(path: &Path) -> Result<Sky> {
    Ok(read_sky_with_files(path)?.0)
}

pub(crate) fn read_sky_with_files(path: &Path) -> Result<WithFiles<Sky>> {
    if !path.is_dir() {
        return Ok((read_panorama(path)?, Vec::new()));
    }
    let paths = face_paths(path)?;
    Ok((read_faces(&paths)?, paths))
}

fn read_faces(paths: &[PathBuf]) -> Result<Sky> {
    let read = |path: &PathBuf| {
        let check = |width, height| width == height && width <= MAX_FACE_EDGE;
        let need = format!("a sky's face must be square and at most {MAX_FACE_EDGE} wide");
        read_picture(path, check, &need).map(DynamicImage::into_rgba8)
    };
    let faces = paths.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let size = faces[0].width();
    if let Some((path, odd)) = paths.iter().zip(&faces).find(|(_, face)| face.width() != size) {
        return Err(Error::file(path, format!("this face is {} pixels wide, but posx is {size}", odd.width())));
    }
    Ok(Sky { size, pixels: faces.iter().map(|face| &face.as_raw()[..]).collect::<Vec<_>>().concat() })
}

/// Finds the six faces' files, in layer order. Short names, such as `px` for `posx`, are accepted too.
fn face_paths(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut pictures: Vec<PathBuf> = entries.map_err(|error| Error::file(folder, error))?;
    pictures.retain(|path| ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled()));
    pictures.sort();
    let find = |name: &str| {
        let names = [format!("{name}."), format!("{}{}.", &name[..1], &name[3..])];
        let is_face = |path: &&PathBuf| names.iter().any(|name| file::lowercase_name(path).starts_with(name));
        pictures.iter().find(is_face).cloned().ok_or_else(|| {
            let all = CUBE_FACES.map(|face| face.name).join(", ");
            Error::file(folder, format!("there is no {name}.png or {name}.jpg; a sky's folder holds {all}"))
        })
    };
    CUBE_FACES.iter().map(|face| find(face.name)).collect()
}

fn read_panorama(path: &Path) -> Result<Sky> {
    let check =
        |width: u32, height: u32| width <= MAX_PANORAMA_WIDTH && height > 0 && (width / 2).abs_diff(height) <= 1;
    let need = format!("a panorama must be twice as wide as high and at most {MAX_PANORAMA_WIDTH} wide");
    Ok(panorama::to_sky(&read_picture(path, check, &need)?.into_rgb8()))
}

/// Decodes a picture to display values, if its width and height pass `check`. `need` describes `check` in an error.
fn read_picture(path: &Path, check: impl Fn(u32, u32) -> bool, need: &str) -> Result<DynamicImage> {
    let check = |width, height| {
        if !check(width, height) {
            return Err(format!("the picture is {width} × {height}, but {need}"));
        }
        picture::require_memory(u64::from(width * height) * BYTES_PER_PIXEL)
    };
    Ok(match picture::read(path, check).map_err(|cause| Error::file(path, cause))? {
        DynamicImage::ImageRgb32F(light) => tone_map(&light).into(),
        picture => picture,
    })
}

/// Keeps the shadows as they are, and rolls the highlights off towards white.
fn tone_map(light: &Rgb32FImage) -> RgbImage {
    // Radiance stores eight significant bits, so a float's upper 16 bits hold the whole value and can index a table.
    let shown = |upper_half: u32| srgb_from_linear::<u8>(1.0 - (-f32::from_bits(upper_half << 16)).exp());
    let table: Vec<u8> = (0..1 << 16).map(shown).collect();
    let bytes = light.par_iter().map(|channel| table[(channel.to_bits() >> 16) as usize]).collect();
    RgbImage::from_raw(light.width(), light.height(), bytes).expect("there is a byte for each channel")
}

#[cfg(test)]
mod tests {

    use image::Rgb;

    use super::*;
    use crate::formats::testing::assert_fails;

    #[test]
    fn faces_are_kept_as_they_are_in_layer_order() {
        let folder = tempfile::tempdir().unwrap();
        let mut expected = Vec::new();
        for (layer, name) in (0..).zip(["posx", "NegX", "py", "negy", "posz", "negz"]) {
            assert_fails(read_sky(folder.path()), &format!("there is no {}.png", CUBE_FACES[layer as usize].name));
            let face = RgbImage::from_fn(2, 2, |x, y| Rgb([layer, x as u8, y as u8]));
            face.save(folder.path().join(format!("{name}.png"))).unwrap();
            expected.extend(DynamicImage::from(face).into_rgba8().into_raw());
        }
        let sky = read_sky(folder.path()).unwrap();
        assert_eq!((sky.size, sky.pixels), (2, expected));

        for (height, message) in [(3, "negz.png: this face is 3 pixels wide, but posx is 2"), (4, "must be square")] {
            RgbImage::new(3, height).save(folder.path().join("negz.png")).unwrap();
            assert_fails(read_sky(folder.path()), message);
        }
    }

    #[test]
    fn a_panorama_has_its_middle_ahead_and_its_right_on_the_right() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("sky.png");
        RgbImage::from_fn(256, 128, |x, y| Rgb([x as u8, 2 * y as u8, 0])).save(&path).unwrap();
        let sky = read_sky(&path).unwrap();
        let edge = sky.size as usize;
        let centre =
            |layer: usize, channel: usize| sky.pixels[4 * ((layer * edge + edge / 2) * edge + edge / 2) + channel];
        // posz holds the world's −Z.
        for (found, expected) in [(centre(4, 0), 128), (centre(0, 0), 192), (centre(1, 0), 64), (centre(2, 1), 0)] {
            assert!(found.abs_diff(expected) <= 2, "{found} is not {expected}");
        }
    }

    #[test]
    fn hdr_light_becomes_display_values() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("sky.hdr");
        Rgb32FImage::from_pixel(4, 2, Rgb([0.0, 0.25, 16.0])).save(&path).unwrap();
        assert_eq!(read_sky(&path).unwrap().pixels[..4], [0, 129, 255, 255]);
    }
}
