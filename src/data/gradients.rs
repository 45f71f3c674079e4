//! Packs voxels with their precomputed gradients, so that one filtered sample gives both.

use glam::UVec3;
use rayon::prelude::*;

use super::bricks::Stored;

/// How a central difference is encoded: as difference × `gain` + `bias`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GradientCode {
    pub gain: f32,
    pub bias: f32,
    /// The largest component. A steeper gradient is scaled down to this, which keeps its direction.
    pub limit: f32,
}

/// Fills `texels` with whole layers from `first_layer` on: each voxel, and then its gradient by central differences.
pub(crate) fn pack_gradients<T: Stored>(
    values: &[T],
    size: UVec3,
    code: GradientCode,
    first_layer: usize,
    texels: &mut [[T; 4]],
) {
    let [width, height, depth] = size.as_usizevec3().to_array();
    let row = |y: usize, z: usize| &values[(z.min(depth - 1) * height + y.min(height - 1)) * width..][..width];
    let pack = |padded: &mut Vec<T>, (index, texels): (usize, &mut [[T; 4]])| {
        let (y, z) = (index % height, first_layer + index / height);
        let own = row(y, z);
        padded.clear();
        [&own[..1], own, &own[width - 1..]].into_iter().for_each(|part| padded.extend_from_slice(part));
        let before = [&padded[..width], row(y.saturating_sub(1), z), row(y, z.saturating_sub(1))];
        let after = [&padded[2..][..width], row(y + 1, z), row(y, z + 1)];
        for (x, texel) in texels[..width].iter_mut().enumerate() {
            let [dx, dy, dz] = [0, 1, 2].map(|axis| (after[axis][x].into() - before[axis][x].into()) * code.gain);
            let steepest =
                [dx, dy, dz].into_iter().fold(code.limit, |most, d| if d.abs() > most { d.abs() } else { most });
            let store = |difference: f32| T::near(difference * (code.limit / steepest) + code.bias);
            *texel = [own[x], store(dx), store(dy), store(dz)];
        }
    };
    texels.par_chunks_mut(width).enumerate().with_min_len(height).for_each_init(Vec::new, pack);
}

/// Packs each voxel of some whole layers with its next neighbours in x, in y, and in both.
pub(crate) fn pack_neighbours<T: Stored>(values: &[T], size: UVec3) -> Vec<[T; 4]> {
    let (width, height) = (size.x as usize, size.y as usize);
    let mut texels = bytemuck::zeroed_vec(values.len());
    texels.par_chunks_mut(width).enumerate().with_min_len(height).for_each(|(index, texels): (_, &mut [[T; 4]])| {
        let [own, next] =
            [index, index + usize::from(index % height + 1 < height)].map(|row| &values[row * width..][..width]);
        for (texel, ((&a, &b), (&c, &d))) in
            texels.iter_mut().zip(own.iter().zip(&own[1..]).zip(next.iter().zip(&next[1..])))
        {
            *texel = [a, b, c, d];
        }
        texels[width - 1] = [own[width - 1], own[width - 1], next[width - 1], next[width - 1]];
    });
    texels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_has_its_slopes_and_a_cliff_keeps_its_direction() {
        let ramp = |scale: u8| (0..27u8).map(|i| scale * (i % 3 + 2 * (2 - i / 3 % 3))).collect::<Vec<_>>();
        let code = GradientCode { gain: 2.0, bias: 128.0, limit: 120.0 };
        let mut texels = [[0; 4]; 9];
        pack_gradients(&ramp(3), UVec3::splat(3), code, 1, &mut texels);
        assert_eq!((texels[4], texels[3]), ([9, 140, 104, 128], [6, 134, 104, 128]));
        pack_gradients(&ramp(40), UVec3::splat(3), code, 1, &mut texels);
        assert_eq!(texels[4], [120, 188, 8, 128]);
    }

    #[test]
    fn neighbours_stop_at_the_edges_of_their_own_layer() {
        let texels = pack_neighbours(&(0..12u8).collect::<Vec<_>>(), UVec3::new(3, 2, 2));
        let first_layer = [[0, 1, 3, 4], [1, 2, 4, 5], [2, 2, 5, 5], [3, 4, 3, 4], [4, 5, 4, 5], [5, 5, 5, 5]];
        assert_eq!(texels, [first_layer, first_layer.map(|texel| texel.map(|value| value + 6))].concat());
        assert_eq!(pack_neighbours(&[1.0, 2.0], UVec3::new(1, 1, 2)), [[1.0; 4], [2.0; 4]]);
    }
}
