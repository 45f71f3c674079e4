//! Transfer functions: from a voxel's value to colour and opacity.

use std::ops::{Add, Mul, Sub};

use glam::{Vec3, Vec4};

use super::Volume;
use super::materials::{Dense, Materials};
use crate::{Error, Result};

/// Piecewise linear colour and opacity over data values, constant beyond the first and last point.
#[derive(Clone, Debug, PartialEq)]
pub struct TransferFunction {
    /// Values in rising order, each with its colour.
    pub colors: Vec<(f32, Vec3)>,
    /// Values in rising order, each with its opacity per voxel length.
    pub opacities: Vec<(f32, f32)>,
}

impl TransferFunction {
    /// A function that shows the object in `volume` and hides the air around it.
    ///
    /// The soft part of the object is translucent blue, and fainter in a thicker object. The dense part shows through
    /// it in opaque amber and ivory.
    pub fn automatic(volume: &Volume) -> Self {
        const TEAL: Vec3 = Vec3::new(0.10, 0.62, 0.66);
        const AZURE: Vec3 = Vec3::new(0.20, 0.52, 0.88);
        const ICE: Vec3 = Vec3::new(0.48, 0.70, 0.96);
        const MAUVE: Vec3 = Vec3::new(0.58, 0.54, 0.78);
        const RUST: Vec3 = Vec3::new(0.86, 0.38, 0.18);
        const AMBER: Vec3 = Vec3::new(1.0, 0.76, 0.42);
        const IVORY: Vec3 = Vec3::new(1.0, 0.97, 0.88);
        // Lets about a fifth of the light through the whole object.
        let soft_opacity = |thickness: f32| (1.6 / thickness).min(0.1);

        // A single slice has no depth, so it is shown as an opaque greyscale picture.
        if let (1, [low, high]) = (volume.size().z, volume.range())
            && low < high
        {
            return Self { colors: vec![(low, Vec3::ZERO), (high, Vec3::ONE)], opacities: vec![(low, 1.0)] };
        }
        let Some(Materials { air, soft, dense, thickness, .. }) = Materials::of(volume) else {
            let value = volume.range()[0];
            let opacity = soft_opacity(volume.size().min_element() as f32);
            return Self { colors: vec![(value, ICE)], opacities: vec![(value, opacity)] };
        };
        let soft_opacity = soft_opacity(thickness);
        let mut colors = vec![(air, TEAL), (air.midpoint(soft), AZURE), (soft, ICE)];
        let mut opacities =
            vec![(air, 0.0), (air.midpoint(air.midpoint(soft)), 0.8 * soft_opacity), (soft, soft_opacity)];
        if let Some(Dense { start, mean, top }) = dense {
            let (between, top) = (soft.midpoint(start), top.max(mean));
            colors.extend([(between, MAUVE), (start, RUST), (mean, AMBER), (top, IVORY)]);
            opacities.extend([
                (between, soft_opacity),
                (start, 2.5 * soft_opacity),
                (mean, 0.2 + 2.0 * soft_opacity),
                (top, 0.7),
            ]);
        }
        Self { colors, opacities }
    }

    /// Fails unless colours and opacities each have a point, are in rising order, and lie between 0 and 1.
    pub fn validate(&self) -> Result<()> {
        let opacities = self.opacities.iter().map(|&(value, opacity)| (value, Vec3::splat(opacity)));
        let checked = check("colors", self.colors.iter().copied()).and_then(|()| check("opacities", opacities));
        checked.map_err(|fault| Error::Invalid(format!("in a transfer function, {fault}")))
    }

    /// Returns the colour at `value`, with the opacity in `w`.
    pub fn sample(&self, value: f32) -> Vec4 {
        interpolate(&self.colors, value).extend(interpolate(&self.opacities, value))
    }

    /// The range of values outside which `look` of a sample is constant, or `None` if it is constant everywhere.
    pub(crate) fn varying_part(&self, look: impl Fn(Vec4) -> Vec4) -> Option<[f32; 2]> {
        let colors = self.colors.iter().map(|point| point.0);
        let mut points: Vec<_> = colors.chain(self.opacities.iter().map(|point| point.0)).collect();
        points.sort_by(f32::total_cmp);
        let repeats = |value| is_repeated(&self.colors, value) || is_repeated(&self.opacities, value);
        let changes = |&[from, to]: &[f32; 2]| {
            // Two colours, or two opacities, at one value make a jump. One colour and one opacity do not.
            let is_jump = from == to && repeats(from);
            let [start, middle, end] = [from, from.midpoint(to), to].map(|value| look(self.sample(value)));
            is_jump || start != middle || middle != end
        };
        let mut changing = points.array_windows().filter(|ends| changes(ends));
        let first = changing.next()?;
        Some([first[0], changing.next_back().unwrap_or(first)[1]])
    }
}

fn check(key: &str, mut points: impl ExactSizeIterator<Item = (f32, Vec3)> + Clone) -> Result<(), String> {
    let is_fraction = |number: &f32| (0.0..=1.0).contains(number);
    if points.len() == 0 {
        Err(format!("{key} needs at least one point"))
    } else if !points.clone().all(|(value, look)| value.is_finite() && look.to_array().iter().all(is_fraction)) {
        Err(format!("each point of {key} is a finite value, and then numbers from 0 to 1"))
    } else if !points.by_ref().is_sorted_by_key(|point| point.0) {
        Err(format!("the values of {key} must be in rising order"))
    } else {
        Ok(())
    }
}

fn is_repeated<T>(points: &[(f32, T)], value: f32) -> bool {
    points.partition_point(|point| point.0 <= value) > points.partition_point(|point| point.0 < value) + 1
}

fn interpolate<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>>(
    points: &[(f32, T)],
    at: f32,
) -> T {
    let next = points.partition_point(|point| point.0 <= at);
    match (points[..next].last(), points.get(next)) {
        (Some(&(from, a)), Some(&(to, b))) => {
            let t = (at - from) / (to - from);
            a + (b - a) * t
        }
        (Some(end), None) | (None, Some(end)) => end.1,
        (None, None) => T::default(),
    }
}

#[cfg(test)]
mod tests {

    use glam::{DVec3, UVec3};
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::data::Voxels;

    /// Balls of bone in flesh in air, with noise; `spoil` may change any voxel.
    fn phantom(noise: f32, [air, flesh, bone]: [f32; 3], spoil: impl Fn(usize, f32) -> f32) -> TransferFunction {
        let mut rng = SmallRng::seed_from_u64(1);
        let voxel = |index: usize| {
            let radius =
                (Vec3::new((index % 40) as f32, (index / 40 % 40) as f32, (index / 1600) as f32) - 19.5).length();
            let value = if radius < 7.0 {
                bone
            } else if radius < 16.0 {
                flesh
            } else {
                air
            };
            spoil(index, value + noise * rng.random_range(-1.0..1.0))
        };
        let voxels = Voxels::F32((0..64_000).map(voxel).collect());
        TransferFunction::automatic(&Volume::with_spacing(UVec3::splat(40), voxels, DVec3::ONE).unwrap())
    }

    #[test]
    fn bone_shows_through_flesh_and_air_is_hidden() {
        let spoilers: [fn(usize, f32) -> f32; 4] = [
            |_, value| value,
            |index, value| if index == 7 { 1e9 } else { value },
            |index, value| if index % 9 == 0 { f32::NAN } else { value },
            |index, value| if index % 40 < 4 || index % 40 > 35 { -3024.0 } else { value },
        ];
        for spoil in spoilers {
            let function = phantom(30.0, [-1000.0, 40.0, 900.0], spoil);
            let [air, flesh, bone] = [-970.0, 40.0, 900.0].map(|value| function.sample(value));
            assert_eq!(air.w, 0.0);
            assert!((0.02..0.08).contains(&flesh.w) && flesh.z > flesh.x, "{flesh}");
            assert!(bone.w > 0.2 && bone.x > bone.z, "{bone}");
            assert!(
                function.colors.is_sorted_by_key(|point| point.0)
                    && function.opacities.is_sorted_by_key(|point| point.0)
            );
        }
    }

    #[test]
    fn masks_specks_and_constant_volumes_are_visible() {
        let mask = phantom(0.0, [0.0, 1.0, 1.0], |_, value| value);
        let speck = phantom(0.0, [0.0; 3], |index, _| f32::from(index == 99));
        for function in [mask, speck] {
            assert_eq!(function.sample(0.0).w, 0.0);
            assert!(function.sample(1.0).w > 0.02);
        }
        assert!(phantom(0.0, [5.0; 3], |_, value| value).sample(5.0).w > 0.02);
        assert!(phantom(0.0, [f32::NAN; 3], |_, value| value).sample(0.0).is_finite());
    }
}
