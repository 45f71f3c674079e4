//! Downsamples a volume with a box filter.

use glam::{DAffine3, DVec3, UVec3};
use rayon::prelude::*;

use super::bricks::Stored;
use super::{Volume, Voxels};
use crate::Result;

impl Volume {
    /// Downsamples to `size` voxels in the same box, by averaging. `size` must not exceed the volume's own.
    pub(crate) fn reduced(&self, size: UVec3) -> Result<Self> {
        let voxels = match self.voxels() {
            Voxels::U8(values) => Voxels::U8(means(values, self.size(), size)),
            Voxels::I16(values) => Voxels::I16(means(values, self.size(), size)),
            Voxels::U16(values) => Voxels::U16(means(values, self.size(), size)),
            Voxels::F32(values) => Voxels::F32(means(values, self.size(), size)),
        };
        let box_from_voxel =
            DAffine3::from_scale(size.as_dvec3().recip()) * DAffine3::from_translation(DVec3::splat(0.5));
        let [slope, intercept] = self.rescale();
        Self::new(size, voxels, self.world_from_box() * box_from_voxel)?.rescaled(slope, intercept)
    }
}

/// The means ignore NaN. A result is NaN only where all its inputs are.
fn means<T: Stored>(values: &[T], from: UVec3, to: UVec3) -> Vec<T> {
    let [from, to] = [from, to].map(|size| size.as_usizevec3().to_array());
    let span = |axis: usize, index: usize| index * from[axis] / to[axis]..((index + 1) * from[axis]).div_ceil(to[axis]);
    let columns: Vec<_> = (0..to[0]).map(|x| span(0, x)).collect();
    let mut means = vec![T::zeroed(); to.iter().product()];
    // Whole rows are summed first, which vectorises.
    let scratch = || (vec![0.0; from[0]], vec![0; from[0]]);
    means.par_chunks_mut(to[0]).enumerate().for_each_init(scratch, |(sums, counts), (row, means)| {
        sums.fill(0.0);
        counts.fill(0);
        for row in span(2, row / to[1]).flat_map(|z| span(1, row % to[1]).map(move |y| z * from[1] + y)) {
            for ((sum, count), &value) in sums.iter_mut().zip(&mut *counts).zip(&values[row * from[0]..]) {
                let value: f32 = value.into();
                *sum += f64::from(if value.is_nan() { 0.0 } else { value });
                *count += u32::from(!value.is_nan());
            }
        }
        for (mean, span) in means.iter_mut().zip(&columns) {
            let (sum, count) = span.clone().fold((0.0, 0), |(sum, count), x| (sum + sums[x], count + counts[x]));
            *mean = T::near((sum / f64::from(count)) as f32);
        }
    });
    means
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_box_stays_and_values_are_averaged() {
        let volume = Volume::with_spacing(
            UVec3::new(4, 2, 1),
            Voxels::I16(vec![-8, 0, 4, 4, 0, 0, 8, 8]),
            DVec3::new(1.0, 2.0, 3.0),
        );
        let volume = volume.unwrap();
        let reduced = volume.reduced(UVec3::new(2, 1, 1)).unwrap();
        assert_eq!(reduced.voxels(), &Voxels::I16(vec![-2, 6]));
        assert!(reduced.world_from_box().abs_diff_eq(volume.world_from_box(), 1e-12));
    }

    #[test]
    fn nan_stays_only_where_there_is_nothing_else() {
        let values = [[1.0, f32::NAN], [f32::NAN; 2], [2.0, 6.0], [f32::NAN; 2]];
        let found = means(values.as_flattened(), UVec3::splat(2), UVec3::new(1, 2, 1));
        assert!(matches!(found[..], [3.0, nan] if nan.is_nan()), "{found:?}");
    }
}
