//! Comparing pictures. A mean alone would miss a lost thin line, so a high percentile is checked too.

use std::path::Path;

use lampyr::glam::{DVec2, DVec3, UVec2};
use lampyr::image::{Rgba, RgbaImage};

use super::Stage;

fn levels(color: DVec3) -> Rgba<u8> {
    Rgba((color.extend(1.0) * 255.0).round().to_array().map(|channel| channel as u8))
}

fn difference(a: &Rgba<u8>, b: &Rgba<u8>) -> u8 {
    a.0.iter().zip(b.0).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

/// Saves both pictures, and says where.
#[track_caller]
fn fail(actual: &RgbaImage, expected: &RgbaImage, fault: &str) {
    let name = std::thread::current().name().unwrap_or("test").replace("::", "-");
    let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    actual.save(stem.with_extension("actual.png")).unwrap();
    expected.save(stem.with_extension("expected.png")).unwrap();
    panic!("{fault}; see {}.*.png", stem.display());
}

/// An opaque picture, from the colour at each pixel's centre.
pub fn paint(size: UVec2, color_at: impl Fn(DVec2) -> DVec3) -> RgbaImage {
    RgbaImage::from_fn(size.x, size.y, |x, y| levels(color_at(UVec2::new(x, y).as_dvec2() + 0.5)))
}

/// How many pixels are not black.
pub fn lit_pixels(picture: &RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel.0[..3] != [0; 3]).count()
}

/// To within one level.
#[track_caller]
pub fn assert_pixel(picture: &RgbaImage, at: DVec2, color: DVec3, what: &str) {
    let (actual, expected) = (picture.get_pixel(at.x as u32, at.y as u32), levels(color));
    assert!(difference(actual, &expected) <= 1, "{what}: {actual:?} at {at}, where {expected:?} is right");
}

#[track_caller]
pub fn assert_center(stage: &Stage, color: DVec3, what: &str) {
    assert_pixel(&stage.picture(), stage.center(), color, what);
}

/// The peak signal-to-noise ratio, by each pixel's worst channel.
pub fn decibels(actual: &RgbaImage, expected: &RgbaImage) -> f64 {
    let squares = actual.pixels().zip(expected.pixels()).map(|(a, b)| f64::from(difference(a, b)).powi(2));
    10.0 * (255.0 * 255.0 * actual.pixels().len() as f64 / squares.sum::<f64>()).log10()
}

/// What a shortcut owes the plain method: 40 dB, and no lost detail. A ray may end with 4 levels of light still to come.
#[track_caller]
pub fn assert_faithful(actual: &RgbaImage, expected: &RgbaImage, what: &str) {
    assert_alike(actual, expected, (2.0, 5), what);
    let decibels = decibels(actual, expected);
    if decibels < 40.0 {
        fail(actual, expected, &format!("{what}: {decibels:.1} dB"));
    }
}

/// Pixels differ by at most `mean` levels on average, and all but one in 500 by at most `high`.
#[track_caller]
pub fn assert_alike(actual: &RgbaImage, expected: &RgbaImage, (mean, high): (f64, u8), what: &str) {
    assert_eq!(actual.dimensions(), expected.dimensions(), "{what}");
    let mut all: Vec<_> = actual.pixels().zip(expected.pixels()).map(|(a, b)| difference(a, b)).collect();
    all.sort_unstable();
    let found_mean = all.iter().map(|&levels| f64::from(levels)).sum::<f64>() / all.len() as f64;
    let (found_high, worst) = (all[all.len() - 1 - all.len() / 500], all[all.len() - 1]);
    if found_mean > mean || found_high > high {
        fail(actual, expected, &format!("{what}: mean {found_mean:.3}, high {found_high}, worst {worst}"));
    }
}

#[track_caller]
pub fn assert_same(actual: &RgbaImage, expected: &RgbaImage, what: &str) {
    assert_alike(actual, expected, (0.0, 0), what);
}
