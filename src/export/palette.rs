//! A GIF's palette. One palette serves every frame, and a pixel's index depends only on its colour and position, so
//! still areas do not flicker. Ordered dithering with 4 × 4 patterns prevents banding.

use std::sync::OnceLock;

use glam::Vec3;
use image::RgbaImage;
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rayon::prelude::*;

use crate::scene::Color;

/// The index of pixels that show what is under them.
pub(super) const TRANSPARENT: u8 = 255;
const BACKGROUND: u8 = 0;

const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// Cells along each axis of the colour cube. Each cell has one pattern, and covers two levels of each channel.
const CELLS: usize = 128;
/// A pattern mixes no more than this many of the nearest colours. Distant ones would show as specks.
const NEIGHBOURS: usize = 24;
/// The fraction of the accumulated error that the next pick corrects. Correcting all of it gives a coarser grain.
const FEEDBACK: f32 = 0.6;

/// The palette indices of one dither pattern, darkest first.
type Pattern = [u8; 16];

pub(super) struct Palette {
    colors: Vec<[u8; 3]>,
    /// A pattern for each cell of the colour cube, made when first needed.
    patterns: Vec<OnceLock<Pattern>>,
}

impl Palette {
    /// Fits a palette to `samples`. The background colour is kept exact, so that it is not dithered.
    pub fn new(background: [u8; 3], samples: &[RgbaImage]) -> Self {
        let pixels = samples.iter().flat_map(RgbaImage::pixels).filter(|pixel| pixel[3] > 0);
        let pixels: Vec<_> = pixels.map(|pixel| Srgb::new(pixel[0], pixel[1], pixel[2])).collect();
        // Black and white keep highlights and shadows that the samples miss.
        let mut colors = vec![background, [0; 3], [255; 3]];
        let room = PaletteSize::from_u8_clamped(TRANSPARENT - colors.len() as u8);
        let histogram = WuU8x3::run_slice(&pixels, BinnerU8x3::<64, 64, 64>::new());
        colors.extend(histogram.iter().flat_map(|histogram| histogram.palette(room)).map(<[u8; 3]>::from));
        Self { colors, patterns: vec![OnceLock::new(); CELLS.pow(3)] }
    }

    /// Red, green and blue for all 256 indices.
    pub fn table(&self) -> Vec<u8> {
        self.colors.iter().flatten().copied().chain(std::iter::repeat(0)).take(3 * 256).collect()
    }

    /// The indices of `band`, which starts at row `top` of its picture. Alpha is dithered too.
    pub fn indices(&self, band: &RgbaImage, top: usize) -> Vec<u8> {
        let width = band.width() as usize;
        let mut indices = vec![0; width * band.height() as usize];
        let rows = indices.par_chunks_mut(width).zip(band.as_raw().par_chunks(4 * width));
        rows.enumerate().for_each(|(y, (indices, pixels))| {
            let ranks = BAYER[(top + y) % 4].iter().cycle();
            for ((index, &[color @ .., alpha]), &rank) in indices.iter_mut().zip(pixels.as_chunks::<4>().0).zip(ranks) {
                *index = if alpha < 16 * rank + 8 {
                    TRANSPARENT
                } else if color == self.colors[usize::from(BACKGROUND)] {
                    BACKGROUND
                } else {
                    self.pattern(color)[usize::from(rank)]
                };
            }
        });
        indices
    }

    fn pattern(&self, color: [u8; 3]) -> &Pattern {
        let cell = color.map(|level| level / 2);
        let slot = &self.patterns[cell.iter().fold(0, |slot, &along| slot * CELLS + usize::from(along))];
        slot.get_or_init(|| self.mix(Vec3::from(cell.map(f32::from)) * (255.0 / (CELLS - 1) as f32)))
    }

    /// Builds the pattern that averages to `wanted`. Each pick compensates for the error of the earlier picks.
    fn mix(&self, wanted: Vec3) -> Pattern {
        let color = |index: u8| Vec3::from(self.colors[usize::from(index)].map(f32::from));
        // Positive floats sort in the same order as their bits.
        let distance = |index: u8, to: Vec3| color(index).distance_squared(to).to_bits();
        let mut near: Vec<_> = (0..self.colors.len() as u8).map(|index| (distance(index, wanted), index)).collect();
        if near.len() > NEIGHBOURS {
            near.select_nth_unstable(NEIGHBOURS);
            near.truncate(NEIGHBOURS);
        }
        let mut residual = Vec3::ZERO;
        let mut pattern = std::array::from_fn(|_| {
            let aim = wanted + FEEDBACK * residual;
            let pick =
                near.iter().map(|entry| (distance(entry.1, aim), entry.1)).min().map_or(BACKGROUND, |pick| pick.1);
            residual += wanted - color(pick);
            pick
        });
        pattern.sort_unstable_by_key(|&index| (color(index).dot(Color::LUMA).to_bits(), index));
        pattern
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_square_of_a_gradient_mixes_to_its_own_colour() {
        let color_at = |x: u32, y: u32| [x / 4 * 2, y / 4 * 2, 255 - x / 4 - y / 4, 255].map(|level| level as u8);
        let gradient = RgbaImage::from_fn(512, 512, |x, y| color_at(x, y).into());
        let palette = Palette::new([0; 3], std::slice::from_ref(&gradient));
        let indices = palette.indices(&gradient, 0);
        // Past the palette's outermost colours there is nothing to mix with.
        for (x, y) in (48..464).step_by(4).flat_map(|x| (48..464).step_by(4).map(move |y| (x, y))) {
            let shown = |at: u32| palette.colors[usize::from(indices[((y + at / 4) * 512 + x + at % 4) as usize])];
            let mean = (0..16).map(|at| Vec3::from(shown(at).map(f32::from))).sum::<Vec3>() / 16.0;
            // The palette's own colours are sixteen levels apart.
            assert!(mean.abs_diff_eq(Vec3::from_slice(&color_at(x, y).map(f32::from)), 2.0), "{mean} at {x}, {y}");
        }
    }

    #[test]
    fn half_transparent_pixels_are_half_of_them_shown() {
        let veil = |alpha| RgbaImage::from_pixel(4, 4, [9, 9, 9, alpha].into());
        let palette = Palette::new([0; 3], &[veil(0)]);
        let shown = |alpha| palette.indices(&veil(alpha), 0).iter().filter(|&&index| index != TRANSPARENT).count();
        assert_eq!([0, 128, 255].map(shown), [0, 8, 16]);
    }
}
