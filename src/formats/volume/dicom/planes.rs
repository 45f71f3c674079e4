//! Resamples unevenly spaced slices onto evenly spaced planes.

use glam::{DVec3, FloatExt};
use rayon::prelude::*;

use super::series::Slice;
use crate::data::Stored;
use crate::formats::io::zeroed;
use crate::formats::{Parsed, Reading};

/// For each plane, the index of the slice before it and the interpolation weight of the next slice.
pub(super) struct Planes(Vec<(usize, f32)>);

impl Planes {
    /// Spans the first slice to the last. Returns `None` if they are evenly spaced, and fails if they form no stack.
    pub fn through(
        placed: &[(DVec3, Slice)],
        normal: DVec3,
        pixel: f64,
        reading: &mut Reading,
    ) -> Parsed<Option<Self>> {
        /// Positions are written with few digits, so they may be off by this fraction of a gap.
        const SLACK: f64 = 0.1;
        const MOST_PLANES_PER_GAP: f64 = 4.0;
        let (origin, gaps) = (placed[0].0, (placed.len() - 1) as f64);
        let span = placed[placed.len() - 1].0 - origin;
        let fractions: Vec<_> =
            placed.iter().map(|(position, _)| (position - origin).dot(normal) / span.dot(normal)).collect();
        for ((position, slice), fraction) in placed.iter().zip(&fractions) {
            let aside = position.distance(origin + span * fraction);
            if aside > pixel {
                let path = slice.image.location.path.display();
                return Err(format!(
                    "{path}: this slice lies {aside:.1} mm to the side of the others, so they form no stack"
                ));
            }
        }
        if !(0..).zip(&fractions).any(|(index, fraction)| (fraction * gaps - f64::from(index)).abs() > SLACK) {
            return Ok(None);
        }

        let widths = || fractions.array_windows().map(|[low, high]| high - low);
        let (least, most) = (widths().fold(1.0, f64::min), widths().fold(0.0, f64::max));
        let steps = least.recip().min(MOST_PLANES_PER_GAP * gaps).round().max(1.0);
        let [least, most, step] = [least, most, steps.recip()].map(|fraction| fraction * span.dot(normal));
        reading.remark(format!(
            "has gaps of {least:.2} to {most:.2} mm between slices; it is resampled every {step:.2} mm."
        ));
        let plane = |index: usize| {
            let at = index as f64 / steps;
            let high = fractions.partition_point(|&fraction| fraction < at).clamp(1, placed.len() - 1);
            (high - 1, f64::inverse_lerp(fractions[high - 1], fractions[high], at) as f32)
        };
        Ok(Some(Self((0..=steps as usize).map(plane).collect())))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Interpolates the planes from `slices`, in which each slice has `area` values.
    pub fn resample<T: Stored>(&self, slices: &[T], area: usize) -> Parsed<Vec<T>> {
        let mut voxels = zeroed(area * self.count())?;
        voxels.par_chunks_mut(area).zip(&self.0).for_each(|(plane, &(before, weight))| {
            let (low, high) = slices[before * area..][..2 * area].split_at(area);
            match weight {
                // A plane that lies on a slice is copied, so that a NaN in the neighbouring slice cannot spread to it.
                ..1e-6 => plane.copy_from_slice(low),
                0.999_999.. => plane.copy_from_slice(high),
                _ => {
                    for (voxel, (&low, &high)) in plane.iter_mut().zip(low.iter().zip(high)) {
                        *voxel = T::near(low.into() * (1.0 - weight) + high.into() * weight);
                    }
                }
            }
        });
        Ok(voxels)
    }
}
