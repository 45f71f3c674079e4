//! Repeatable randomness, and easing.

use glam::{FloatExt, IVec2, Vec2};

/// Returns a pseudo-random number from 0 to 1 for a cell.
pub(super) fn hash(cell: IVec2) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9E37_79B1) ^ (cell.y as u32).wrapping_mul(0x85EB_CA77);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2C1B_3C6D);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
}

/// Smoothstep: 0 up to `from`, 1 past `to`, and smooth between. `to` may be the smaller.
pub(super) fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Avoids `f32::floor`, which is a call into the C library on the baseline processors that builds target.
pub(super) fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(value < truncated as f32)
}

fn smooth_noise(at: Vec2) -> f32 {
    let cell = IVec2::new(floor(at.x), floor(at.y));
    let corner = |x, y| hash(cell + IVec2::new(x, y));
    let [x, y] = (at - cell.as_vec2()).to_array().map(|within| ease(0.0, 1.0, within));
    corner(0, 0).lerp(corner(1, 0), x).lerp(corner(0, 1).lerp(corner(1, 1), x), y)
}

/// Fractal value noise (fBm), mostly between 0.2 and 0.8.
pub(super) fn fractal(at: Vec2, octaves: i32) -> f32 {
    let octave = |(sum, at, weight): (f32, Vec2, f32), _| {
        (sum + weight * (smooth_noise(at) - 0.5), at.rotate(Vec2::new(1.6, 1.2)) + 7.3, weight / 2.0)
    };
    (0..octaves).fold((0.5, at, 0.5), octave).0
}
