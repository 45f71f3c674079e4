//! From an equirectangular panorama to the faces of a cube.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::RgbImage;
use rayon::prelude::*;
use wide::f32x4;

use crate::data::{CUBE_FACES, Sky};

/// The number of fixed-point steps per pixel in bilinear filtering.
const STEPS: u32 = 256;

/// Resamples a panorama to a cubemap. The panorama's middle lies along −Z.
pub fn to_sky(panorama: &RgbImage) -> Sky {
    // A face spans a quarter of the width, but its pixels are coarsest in its middle.
    let size = panorama.width().div_ceil(3);
    let edge = size as usize;
    let offset = |index: usize| (2 * index + 1) as f32 / size as f32 - 1.0;
    let offsets: Vec<_> = (0..edge.next_multiple_of(4)).map(offset).collect();
    let mut pixels = vec![[0; 4]; 6 * edge * edge];
    pixels.par_chunks_mut(edge).enumerate().for_each_init(Vec::new, |row_places, (row, pixels)| {
        let face = CUBE_FACES[row / edge];
        let middle = face.forward - face.up * offsets[row % edge];
        row_places.clear();
        row_places.extend(offsets.as_chunks().0.iter().map(|&four| places(panorama, middle, face.right, four)));
        for (pixel, &place) in pixels.iter_mut().zip(row_places.as_flattened()) {
            *pixel = sample(panorama, place);
        }
    });
    Sky { size, pixels: pixels.into_flattened() }
}

/// Returns where four points of a face's row lie in the panorama, in `STEPS` from the centre of pixel −1. They are
/// computed together with SIMD, because arctangents would otherwise take most of the time.
fn places(panorama: &RgbImage, middle: Vec3, right: Vec3, offsets: [f32; 4]) -> [[u32; 2]; 4] {
    let [x, y, z] = std::array::from_fn(|axis| f32x4::from(offsets) * right[axis] + middle[axis]);
    let in_steps = |fraction: f32x4, pixels: u32| ((fraction * pixels as f32 + 0.5) * STEPS as f32).round_int();
    let across = in_steps(x.atan2(z) * TAU.recip() + 0.5, panorama.width()).to_array();
    let down = in_steps((x * x + z * z).sqrt().atan2(y) * PI.recip(), panorama.height()).to_array();
    std::array::from_fn(|lane| [across[lane] as u32, down[lane] as u32])
}

/// Samples bilinearly, wrapping from the right edge to the left. The channels are blended together in one `u64`.
#[inline]
fn sample(panorama: &RgbImage, [x, y]: [u32; 2]) -> [u8; 4] {
    const ONES: u64 = 0x0001_0001_0001;
    let ((width, height), pixels) = (panorama.dimensions(), panorama.as_raw().as_chunks::<3>().0);
    let (right, below) = (x / STEPS, y / STEPS);
    let (left, right) = if (1..width).contains(&right) { (right - 1, right) } else { (width - 1, 0) };
    let pixel = |x: u32, y: u32| {
        let [red, green, blue] = pixels[(y * width + x) as usize];
        u64::from(red) | u64::from(green) << 16 | u64::from(blue) << 32
    };
    let blend = |from: u64, to: u64, place: u32| {
        let (step, steps) = (u64::from(place % STEPS), u64::from(STEPS));
        ((from * (steps - step) + to * step + steps / 2 * ONES) / steps) & (255 * ONES)
    };
    let row = |y: u32| blend(pixel(left, y), pixel(right, y), x);
    let [red, _, green, _, blue, ..] = blend(row(below.max(1) - 1), row(below.min(height - 1)), y).to_le_bytes();
    [red, green, blue, 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_has_the_colour_that_lies_in_its_direction() {
        let color = |direction: Vec3| direction / 2.0 + 0.5;
        let panorama = RgbImage::from_fn(130, 65, |x, y| {
            let (turn, fall) = (TAU * ((x as f32 + 0.5) / 130.0 - 0.5), PI * (y as f32 + 0.5) / 65.0);
            let direction = Vec3::new(turn.sin() * fall.sin(), fall.cos(), -turn.cos() * fall.sin());
            image::Rgb((color(direction) * 255.0).round().as_u8vec3().into())
        });
        let (found, expected) = (to_sky(&panorama), Sky::paint(44, color));
        assert_eq!(found.size, expected.size);
        assert!(found.pixels.iter().zip(expected.pixels).all(|(found, expected)| found.abs_diff(expected) <= 1));
    }
}
