//! Pictures that colour a surface.

use image::RgbaImage;
use rayon::prelude::*;

/// What a texture shows beyond its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// A picture that multiplies a surface's colour. (0, 0) is its top left corner and (1, 1) its bottom right.
#[derive(Clone, Debug)]
pub struct Texture {
    /// The colours, as display values.
    pub pixels: RgbaImage,
    /// The wrap mode along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether the surface has holes where alpha is below a half, as leaves and fences do.
    pub cutout: bool,
}

impl From<RgbaImage> for Texture {
    fn from(pixels: RgbaImage) -> Self {
        Self { pixels, wrap: Default::default(), cutout: false }
    }
}

impl Texture {
    /// The mipmaps: the picture at half its size, at a quarter, and so on down to one pixel.
    pub(crate) fn mipmaps(&self) -> Vec<RgbaImage> {
        std::iter::successors(halved(&self.pixels), halved).collect()
    }
}

/// Box-filters to half size. A pixel covers two each way, or three at the end of an odd row or column.
fn halved(picture: &RgbaImage) -> Option<RgbaImage> {
    let (width, height) = picture.dimensions();
    let covered = |at: u32, length: u32| 2 * at..if 2 * at + 3 >= length { length } else { 2 * at + 2 };
    if width.max(height) <= 1 {
        return None;
    }
    let mut half = RgbaImage::new((width / 2).max(1), (height / 2).max(1));
    let row_bytes = 4 * half.width() as usize;
    half.par_chunks_mut(row_bytes).enumerate().for_each(|(y, row)| {
        for (x, pixel) in (0..).zip(row.as_chunks_mut::<4>().0) {
            let places = covered(y as u32, height).flat_map(|y| covered(x, width).map(move |x| (x, y)));
            let (sum, count) = places.fold(([0; 4], 0), |(sum, count), (x, y)| {
                (std::array::from_fn(|channel| sum[channel] + u32::from(picture[(x, y)][channel])), count + 1)
            });
            *pixel = sum.map(|sum: u32| ((sum + count / 2) / count) as u8);
        }
    });
    Some(half)
}
