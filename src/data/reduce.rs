//! Filtering a volume down to fewer voxels.

use glam::{DAffine3, DVec3, UVec3};
use rayon::prelude::*;

use super::bricks::Stored;
use super::{Volume, Voxels};
use crate::Result;

impl Volume {
    /// The same box with `size` voxels, which is no more than it has. Each is the mean of those that it replaces.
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

/// NaN is left out of a mean, and stays only where there is nothing else.
fn means<T: Stored>(values: &[T], from: UVec3, to: UVec3) -> Vec<T> {
    let [from, to] = [from, to].map(|size| size.to_array().map(|length| length as usize));
    let span = |axis: usize, index: usize| index * from[axis] / to[axis]..((index + 1) * from[axis]).div_ceil(to[axis]);
    let mean = |index: usize| {
        let (x, y, z) = (index % to[0], index / to[0] % to[1], index / to[0] / to[1]);
        let rows = span(2, z).flat_map(|z| span(1, y).map(move |y| &values[(z * from[1] + y) * from[0]..][span(0, x)]));
        let numbers = rows.flatten().map(|&value| value.into()).filter(|value: &f32| !value.is_nan());
        let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
        T::near((sum / count) as f32)
    };
    (0..to.iter().product()).into_par_iter().map(mean).collect()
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
}
