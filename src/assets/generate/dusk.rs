//! A sky just after sunset, over hills and a still lake.

use glam::{FloatExt, IVec2, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::dome::{Dome, bearing_of, towards_bearing};
use super::noise::{ease, floor, fractal, hash};
use crate::data::Sky;

const SIZE: u32 = 1024;
/// Where the sun has set, in X and Z.
const WEST: Vec2 = Vec2::new(0.03, -1.0);
const MOON: Vec3 = Vec3::new(-0.26, 0.235, -0.94);

/// Colours at heights above the horizon: towards the sunset, and away from it.
#[rustfmt::skip]
const AIR: [(f32, [f32; 3], [f32; 3]); 6] = [
    (0.0,  [1.0, 0.76, 0.42],  [0.56, 0.32, 0.42]),
    (0.07, [0.98, 0.55, 0.36], [0.34, 0.23, 0.42]),
    (0.15, [0.68, 0.36, 0.44], [0.17, 0.16, 0.36]),
    (0.27, [0.3, 0.22, 0.44],  [0.09, 0.11, 0.28]),
    (0.5,  [0.11, 0.13, 0.32], [0.05, 0.07, 0.2]),
    (1.0,  [0.04, 0.06, 0.17], [0.04, 0.06, 0.17]),
];

/// A function of one number from 0 to 1, tabulated because millions of pixels ask for it.
struct Table<T>(Vec<T>);

impl<T: Copy> Table<T> {
    const ENTRIES: usize = 8192;

    fn of(function: impl Fn(f32) -> T) -> Self {
        Self((0..=Self::ENTRIES).map(|index| function(index as f32 / Self::ENTRIES as f32)).collect())
    }

    fn at(&self, value: f32) -> T {
        self.0[((value * Self::ENTRIES as f32) as usize).min(Self::ENTRIES)]
    }
}

struct Dusk {
    /// The colour of air and clouds, and how well stars show through them.
    weather: Dome,
    /// The colour of the haze in front of the hills, by bearing.
    haze: Table<Vec3>,
    /// The heights of three ranges of hills, the farthest first, by bearing.
    hills: Table<[f32; 3]>,
}

pub(super) fn sky() -> Sky {
    let air = Table::of(|height| {
        // Averaging over nearby heights rounds off the corners of the piecewise linear gradient.
        let near = (0..16).map(|step| air_between_stops((height * (0.7 + 0.04 * step as f32)).min(1.0)));
        near.fold([Vec3::ZERO; 2], |sum, [west, east]| [sum[0] + west / 16.0, sum[1] + east / 16.0])
    });
    let hills = Table::of(|bearing| {
        let around = towards_bearing(bearing);
        let open_to_the_west = 1.0 - 0.6 * ease(0.93, 1.0, around.dot(WEST));
        [(4.0, 0.12, 0.2), (3.1, 0.09, 0.27), (2.3, 0.06, 0.34)].map(|(busy, tall, floor)| {
            (fractal(around * busy + busy * 9.0, 7) * open_to_the_west - floor).max(0.0) * tall
        })
    });
    let haze = Table::of(|bearing| air.at(0.1)[1].lerp(air.at(0.1)[0], 0.8 * westward(towards_bearing(bearing))));
    let dusk = Dusk { weather: Dome::of(|level, height| weather(air.at(height), level, height)), haze, hills };
    Sky::paint(SIZE, |direction| {
        let [x, y, z] = direction.to_array().map(|part| part.to_bits().cast_signed());
        let dither = hash(IVec2::new(x ^ z.rotate_left(16), y)) - 0.5;
        dusk.towards(direction) + dither / 255.0
    })
}

fn air_between_stops(height: f32) -> [Vec3; 2] {
    let above = AIR.iter().position(|stop| stop.0 > height).unwrap_or(AIR.len() - 1);
    let (low, high) = (AIR[above - 1], AIR[above]);
    let t = f32::inverse_lerp(low.0, high.0, height);
    [Vec3::from(low.1).lerp(high.1.into(), t), Vec3::from(low.2).lerp(high.2.into(), t)]
}

fn westward(level: Vec2) -> f32 {
    (0.5 + 0.5 * level.dot(WEST)).powi(4)
}

fn weather([west, east]: [Vec3; 2], level: Vec2, height: f32) -> Vec4 {
    let westward = westward(level);
    let air = east.lerp(west, westward);
    let glow = Vec3::new(0.3, 0.25, 0.14) * westward.powi(12) * ease(0.16, -0.03, height);
    let clear = (air + glow).extend(ease(0.45, 0.15, air.x));
    if height >= 0.45 {
        return clear;
    }
    let overhead = level * (1.0 - height * height).sqrt() / (height + 0.09);
    let cloud = fractal(overhead * Vec2::new(0.7, 1.3) + 4.0, 4);
    let lit = Vec3::new(0.36, 0.24, 0.4).lerp(Vec3::new(1.0, 0.58, 0.46), westward * ease(0.5, 0.08, height));
    let body = lit.lerp(air * 0.62, ease(0.58, 0.78, cloud));
    clear.lerp(body.extend(0.0), 0.8 * ease(0.52, 0.68, cloud) * ease(0.45, 0.2, height) * ease(0.01, 0.07, height))
}

impl Dusk {
    fn towards(&self, direction: Vec3) -> Vec3 {
        const DEEP_WATER: Vec3 = Vec3::new(0.03, 0.045, 0.11);
        if direction.y >= 0.0 {
            return self.above_horizon(direction);
        }
        let depth = -direction.y;
        if depth > 0.5 {
            return DEEP_WATER;
        }
        let ripple = fractal(direction.xz() / (depth + 0.03) * 9.0, 1) - 0.5;
        let reflected = self.above_horizon(direction.with_y(depth * (1.0 + 0.35 * ripple)));
        DEEP_WATER.lerp(reflected, 0.82 * ease(0.5, -0.12, depth) + 0.03 * ease(0.5, 0.3, depth))
    }

    fn above_horizon(&self, direction: Vec3) -> Vec3 {
        let (height, bearing) = (direction.y, bearing_of(direction.xz()));
        let weather = self.weather.at(bearing, height);
        let mut color = weather.truncate() + night_lights(direction, weather.w);
        if height < 0.085 {
            let (haze, ranges) = (self.haze.at(bearing), self.hills.at(bearing));
            for (top, solid) in ranges.into_iter().zip([0.36, 0.6, 0.82]) {
                let hill = haze.lerp(Vec3::new(0.05, 0.05, 0.14), solid - 0.12 * ease(0.03, 0.0, height));
                color = color.lerp(hill, ease(top + 0.001, top - 0.002, height));
            }
        }
        color
    }
}

/// Stars, and a crescent moon.
fn night_lights(direction: Vec3, darkness: f32) -> Vec3 {
    let grid = direction * 70.0;
    let cell = IVec3::from(grid.to_array().map(floor));
    let luck = hash(IVec2::new(cell.x + 997 * cell.z, cell.y));
    let shine = || darkness * ease(0.95, 1.02, luck) * ease(0.2, 0.0, grid.distance(cell.as_vec3() + 0.5));
    let star = if luck > 0.95 { shine() } else { 0.0 };
    if direction.distance_squared(MOON.normalize()) > 0.2 * 0.2 {
        return Vec3::splat(star);
    }
    let from_moon = direction.distance(MOON.normalize());
    let shadow = direction.distance((MOON + Vec3::new(-0.004, 0.005, 0.002)).normalize());
    let crescent = ease(0.017, 0.015, from_moon) * ease(0.013, 0.016, shadow);
    Vec3::new(0.85, 0.8, 0.6) * crescent + Vec3::new(0.07, 0.07, 0.08) * ease(0.2, 0.0, from_moon).powi(3) + star
}
