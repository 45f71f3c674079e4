//! The fireflies' settings, and the random numbers that each is born with.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Color, ShownIn, table};

table! {
    /// Glowing particles that leave the origin along five cubic Bézier curves.
    Fireflies {
        /// The number of fireflies. Firefly `id` follows curve `id` mod 5.
        count: u32 = 100,
        /// Where the fireflies appear: by default in the mirror if there is one, and otherwise in the world. Fireflies
        /// that are only in the mirror appear only while the mirror's `shows` is `fireflies`.
        shown_in: Option<ShownIn> = None,
        /// The random seed for each firefly's speed, delay and lifetime.
        seed: u64 = 1,
        /// Five curves of four control points. Each starts at the origin.
        curves: [[DVec3; 4]; 5] = FOUNTAIN.map(|points| points.map(DVec3::from_array)),
        /// The radius of a glow, in the world's units.
        size: f32 = 0.12,
        /// The colour on each curve.
        colors: [Color; 5] = [
            Color::rgb(1.0, 0.62, 0.2),
            Color::rgb(1.0, 0.84, 0.25),
            Color::rgb(0.8, 1.0, 0.3),
            Color::rgb(0.4, 1.0, 0.55),
            Color::rgb(0.35, 0.9, 1.0),
        ],
    }
}

/// Low, long arcs that fan out along +Z, where an unrotated mirror near the origin shows them.
const FOUNTAIN: [[[f64; 3]; 4]; 5] = [
    [[0.0; 3], [-0.5, 1.2, 1.2], [-2.2, 1.6, 3.8], [-3.2, -1.4, 5.4]],
    [[0.0; 3], [-0.3, 1.8, 1.6], [-1.2, 2.8, 4.6], [-1.8, -0.6, 6.4]],
    [[0.0; 3], [0.3, 1.0, 1.6], [-0.8, 3.2, 4.8], [-0.2, 0.6, 7.0]],
    [[0.0; 3], [0.3, 1.7, 1.8], [1.2, 2.6, 4.6], [1.7, -0.8, 6.2]],
    [[0.0; 3], [0.6, 1.1, 1.2], [2.3, 1.4, 3.6], [3.3, -1.5, 5.2]],
];

impl Fireflies {
    /// Returns each firefly's speed, delay in seconds, and lifetime. Raising `count` leaves the first ones unchanged.
    pub fn traits(&self) -> Vec<[f32; 3]> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        (0..self.count).map(|_| [0.7..1.3, 0.0..5.0, 4.0..8.0].map(|range| random.random_range(range))).collect()
    }

    /// Rounds `time` down to a multiple of 1024 seconds. Shaders count time from this epoch, as an `f32` that counted
    /// from zero would lose the fractions of a second within days.
    pub(crate) fn epoch(time: f64) -> f64 {
        const SECONDS: f64 = 1024.0;
        (time / SECONDS).floor().max(0.0) * SECONDS
    }

    /// The [traits](Self::traits) that give the same flights when time is counted from `epoch`.
    pub(crate) fn traits_since(&self, epoch: f64) -> Vec<[f32; 3]> {
        let mut traits = self.traits();
        for [speed, delay, lifetime] in traits.iter_mut().filter(|_| epoch > 0.0) {
            let period = f64::from(*lifetime) / f64::from(*speed);
            *delay = -(epoch - f64::from(*delay)).rem_euclid(period) as f32;
        }
        traits
    }
}
