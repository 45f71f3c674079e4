//! A smooth function over the upper half of the sky, tabulated because millions of pixels ask for it.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

const BEARINGS: usize = 1536;
/// The number of rows. They are even in the square root of the height, since most detail is near the horizon.
const HEIGHTS: usize = 192;

/// Returns a pseudo-angle from 0 to 1 round the horizon. It is measured along a diamond, to avoid an arc tangent.
pub(super) fn bearing_of(level: Vec2) -> f32 {
    let half = 0.25 - 0.25 * level.x / (level.x.abs() + level.y.abs() + f32::MIN_POSITIVE);
    if level.y < 0.0 { 1.0 - half } else { half }
}

/// The unit vector that has this bearing.
pub(super) fn towards_bearing(bearing: f32) -> Vec2 {
    let x = 4.0 * (bearing - 0.5).abs() - 1.0;
    Vec2::new(x, (1.0 - x.abs()).copysign(0.5 - bearing)).normalize()
}

pub(super) struct Dome(Vec<Vec4>);

impl Dome {
    /// `function` takes a unit vector towards the horizon, and the sine of the angle above it.
    pub fn of(function: impl Fn(Vec2, f32) -> Vec4 + Sync) -> Self {
        let entry = |index: usize| {
            let (row, column) = (index / (BEARINGS + 1), index % (BEARINGS + 1));
            function(towards_bearing(column as f32 / BEARINGS as f32), (row as f32 / HEIGHTS as f32).powi(2))
        };
        Self((0..(BEARINGS + 1) * (HEIGHTS + 1)).into_par_iter().map(entry).collect())
    }

    pub fn at(&self, bearing: f32, height: f32) -> Vec4 {
        let locate = |fraction: f32, cells: usize| {
            let cell = ((fraction * cells as f32) as u32).min(cells as u32 - 1);
            (cell as usize, fraction * cells as f32 - cell as f32)
        };
        let ((column, across), (row, up)) = (locate(bearing, BEARINGS), locate(height.sqrt(), HEIGHTS));
        let along = |row: usize| {
            let first = row * (BEARINGS + 1) + column;
            self.0[first].lerp(self.0[first + 1], across)
        };
        along(row).lerp(along(row + 1), up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_back_a_smooth_function_all_the_way_round_and_up() {
        let function = |level: Vec2, height: f32| Vec4::new(level.x, level.y, height, level.x * height);
        let dome = Dome::of(function);
        for step in 0..=360 {
            let (level, height) = (Vec2::from_angle((step as f32).to_radians()), (step % 11) as f32 / 10.0);
            assert!(dome.at(bearing_of(level * 0.3), height).abs_diff_eq(function(level, height), 1e-4), "{step}°");
        }
    }
}
