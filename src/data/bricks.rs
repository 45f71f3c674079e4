//! The minimum and maximum of each small block (brick) of a volume, for empty-space skipping.

use glam::{DVec3, UVec3};
use rayon::prelude::*;

use super::{Bounds, Volume, with_voxels};

/// Brick b spans the centres of voxels b · edge to (b + 1) · edge. Neighbours share a layer of voxels, so trilinear
/// filtering anywhere in a brick stays within its range.
#[derive(Clone, Debug)]
pub(crate) struct Bricks {
    /// The length of a brick's edge, in voxels.
    pub edge: u32,
    pub count: UVec3,
    /// Each brick's range in real values, with x fastest. An all-NaN brick has its minimum above its maximum.
    pub ranges: Vec<[f32; 2]>,
    volume_size: UVec3,
}

impl Bricks {
    /// The most bricks. Larger volumes get larger bricks, so that all can be reclassified within one frame.
    const MOST: u64 = 2_200_000;

    pub fn of(volume: &Volume) -> Self {
        let size = volume.size();
        let count_for = |edge: u32| (size - 1) / edge + 1;
        let edge = (4..u32::MAX).find(|&edge| count_for(edge).as_u64vec3().element_product() <= Self::MOST);
        let edge = edge.expect("one brick as large as the volume is few enough");
        let count = count_for(edge);
        let mut ranges = vec![[0.0; 2]; count.element_product() as usize];
        let [slope, intercept] = volume.rescale();
        ranges.par_chunks_mut((count.x * count.y) as usize).enumerate().for_each(|(z, layer)| {
            with_voxels!(volume.voxels(), values => measure_layer(values, size, edge as usize, z, layer));
            layer.iter_mut().for_each(|range| *range = range.map(|stored| stored * slope + intercept));
        });
        Self { edge, count, ranges, volume_size: size }
    }

    /// The bounds of the `marked` bricks in each row along x that has any, within the volume's unit box.
    pub fn marked_rows(&self, marked: &[bool]) -> impl Iterator<Item = Bounds> {
        let in_box = |brick: UVec3| (brick.as_dvec3() * f64::from(self.edge) + 0.5) / self.volume_size.as_dvec3();
        (0..).zip(marked.chunks(self.count.x as usize)).filter_map(move |(row, marks): (u32, _)| {
            let ends = [marks.iter().position(|&mark| mark)?, marks.iter().rposition(|&mark| mark)?];
            let [first, last] = ends.map(|x| UVec3::new(x as u32, row % self.count.y, row / self.count.y));
            // The first bricks also cover the half voxel between the first voxel centres and the box's face.
            let min = DVec3::select(first.cmpeq(UVec3::ZERO), DVec3::ZERO, in_box(first));
            Some(Bounds { min, max: in_box(last + 1).min(DVec3::ONE) })
        })
    }

    /// The bounds of all the `marked` bricks, within the volume's unit box.
    pub fn bounds_of(&self, marked: &[bool]) -> Bounds {
        self.marked_rows(marked).fold(Bounds::EMPTY, Bounds::union)
    }
}

/// A type in which voxels are stored.
pub(crate) trait Stored: bytemuck::Pod + PartialOrd + Into<f32> + Send + Sync {
    const LOWEST: Self;
    const HIGHEST: Self;

    /// Rounds `value`, which must be in range, to the nearest value of this type.
    fn near(value: f32) -> Self;
}

macro_rules! stored_integers {
    ($($kind:ty),*) => {$(
        impl Stored for $kind {
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;

            fn near(value: f32) -> Self {
                // Adding 1.5 × 2²³ leaves the rounded integer in the low bits. Unlike a cast, this vectorises.
                (value + 12_582_912.0).to_bits() as Self
            }
        }
    )*};
}
stored_integers!(u8, i16, u16);

impl Stored for f32 {
    const LOWEST: Self = Self::NEG_INFINITY;
    const HIGHEST: Self = Self::INFINITY;

    fn near(value: f32) -> Self {
        value
    }
}

/// Finds the range of each brick in layer `z`. Whole rows are reduced first, which vectorises. NaN is ignored.
fn measure_layer<T: Stored>(values: &[T], size: UVec3, edge: usize, z: usize, layer: &mut [[f32; 2]]) {
    let [width, height, depth] = size.as_usizevec3().to_array();
    let span = |brick: usize, length: usize| brick * edge..((brick + 1) * edge + 1).min(length);
    let lower = |kept: T, value: T| if value < kept { value } else { kept };
    let higher = |kept: T, value: T| if value > kept { value } else { kept };
    let (mut lows, mut highs) = (vec![T::HIGHEST; width], vec![T::LOWEST; width]);
    for (y, row_of_bricks) in layer.chunks_mut(width.div_ceil(edge)).enumerate() {
        lows.fill(T::HIGHEST);
        highs.fill(T::LOWEST);
        for row in span(z, depth).flat_map(|z| span(y, height).map(move |y| z * height + y)) {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(&values[row * width..][..width]) {
                (*low, *high) = (lower(*low, value), higher(*high, value));
            }
        }
        for (x, range) in row_of_bricks.iter_mut().enumerate() {
            let low = lows[span(x, width)].iter().copied().fold(T::HIGHEST, lower);
            *range = [low.into(), highs[span(x, width)].iter().copied().fold(T::LOWEST, higher).into()];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Voxels;

    fn bricks_with(spot: UVec3, value: f32) -> Bricks {
        let mut values = vec![1.0; 10 * 9 * 6];
        values[(spot.x + 10 * (spot.y + 9 * spot.z)) as usize] = value;
        Bricks::of(&Volume::with_spacing(UVec3::new(10, 9, 6), Voxels::F32(values), DVec3::ONE).unwrap())
    }

    #[test]
    fn a_voxel_on_a_shared_layer_counts_in_both_bricks() {
        let bricks = bricks_with(UVec3::new(4, 5, 1), 7.0);
        let marked: Vec<_> = bricks.ranges.iter().map(|range| range == &[1.0, 7.0]).collect();
        assert_eq!(bricks.count, UVec3::new(3, 3, 2));
        assert_eq!((0..18).filter(|&index| marked[index]).collect::<Vec<_>>(), [3, 4]);
        let expected = Bounds { min: DVec3::new(0.0, 4.5 / 9.0, 0.0), max: DVec3::new(0.85, 8.5 / 9.0, 0.75) };
        assert_eq!(bricks.bounds_of(&marked), expected);
    }

    #[test]
    fn nan_is_passed_over() {
        assert!(bricks_with(UVec3::ZERO, f32::NAN).ranges.iter().all(|range| range == &[1.0; 2]));
    }
}
