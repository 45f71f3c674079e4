//! Compact clusters of triangles (meshlets) for culling. Each point of a cloud becomes a degenerate triangle.

use glam::{UVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::Mesh;

pub(crate) struct Clusters {
    /// In Morton order of their centres, each padded to four numbers. Degenerate triangles fill the last cluster.
    pub triangles: Vec<[u32; 4]>,
    /// The mesh's index for each vertex of `triangles`. Vertices are renumbered in order of first use, so that each
    /// cluster's vertices lie together in memory.
    pub vertices: Vec<u32>,
    /// Each cluster's bounding box, as its centre and half extent.
    pub boxes: Vec<[Vec4; 2]>,
}

impl Clusters {
    /// The number of triangles in a cluster.
    pub const SIZE: usize = 128;

    pub fn of(mesh: &Mesh) -> Self {
        let position = |vertex: u32| mesh.positions()[vertex as usize];
        let (low, edge) = (mesh.bounds().min.as_vec3(), mesh.bounds().size().max_element() as f32);
        let point_radius = mesh.points().map(|points| points.radius);
        let count = if point_radius.is_some() { mesh.positions().len() } else { mesh.triangles().len() };
        let triangle = |index: usize| if point_radius.is_some() { [index as u32; 3] } else { mesh.triangles()[index] };
        // The key's low bits hold the triangle's index, so that triangles in the same cell keep their order.
        let key = |index: usize| {
            let center = triangle(index).map(|corner| position(corner) - low).into_iter().sum::<Vec3>() / (3.0 * edge);
            morton((center * 4096.0).as_uvec3().min(UVec3::splat(4095))) << 28 | index as u64
        };
        let mut keys: Vec<u64> = (0..count).into_par_iter().with_min_len(1 << 14).map(key).collect();
        keys.par_sort_unstable();

        let mut triangles = vec![[0; 4]; keys.len().next_multiple_of(Self::SIZE)];
        let fill = |(cluster, keys): (&mut [[u32; 4]], &[u64])| {
            let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
            for (slot, key) in cluster.iter_mut().zip(keys) {
                let [a, b, c] = triangle((key & ((1 << 28) - 1)) as usize);
                *slot = [a, b, c, 0];
                let [a, b, c] = [a, b, c].map(position);
                (low, high) = (low.min(a.min(b).min(c)), high.max(a.max(b).max(c)));
            }
            let last = cluster[keys.len() - 1][0];
            cluster[keys.len()..].fill([last; 4]);
            [low.midpoint(high), (high - low) / 2.0 + point_radius.unwrap_or(0.0)].map(|vector| vector.extend(0.0))
        };
        let boxes = triangles.par_chunks_mut(Self::SIZE).zip(keys.par_chunks(Self::SIZE)).map(fill).collect();
        drop(keys);

        let (mut numbers, mut vertices) = (vec![u32::MAX; mesh.positions().len()], vec![0; mesh.positions().len() + 1]);
        let mut count = 0;
        for corner in triangles.iter_mut().flat_map(|corners| &mut corners[..3]) {
            // This is branchless, since a branch would be mispredicted at every new vertex.
            let number = &mut numbers[*corner as usize];
            vertices[count as usize] = *corner;
            *number = count.min(*number);
            *corner = *number;
            count += u32::from(*number == count);
        }
        vertices.truncate(count as usize);
        Self { triangles, vertices, boxes }
    }
}

/// Returns each cluster's normal cone, which holds its vertices' normals: the axis in `xyz`, and the sine of the
/// half-angle in `w`. Where the half-angle is 90° or more, `w` is 2.
pub(crate) fn normal_cones(triangles: &[[u32; 4]], normal: impl Fn(usize) -> Vec3 + Sync) -> Vec<Vec4> {
    let cone = |cluster: &[[u32; 4]]| {
        let all = || cluster.iter().flat_map(|corners| &corners[..3]).map(|&vertex| normal(vertex as usize));
        let axis = all().sum::<Vec3>().normalize_or_zero();
        let cosine = all().map(|normal| normal.dot(axis)).fold(1.0, f32::min) - 1e-5;
        axis.extend(if cosine > 0.0 { (1.0 - cosine * cosine).sqrt() } else { 2.0 })
    };
    triangles.par_chunks(Clusters::SIZE).map(cone).collect()
}

/// Interleaves the bits of three 12-bit numbers.
fn morton(cell: UVec3) -> u64 {
    let spread = |number: u32| {
        let steps =
            [(16, 0xFF00_00FF_u64), (8, 0x100F_00F0_0F00_F00F), (4, 0x10C3_0C30_C30C_30C3), (2, 0x1249_2492_4924_9249)];
        steps.into_iter().fold(u64::from(number), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morton_codes_interleave_every_bit() {
        for bit in 0..12 {
            assert_eq!(morton(UVec3::new(1 << bit, 0, 0)), 1 << (3 * bit));
            assert_eq!(morton(UVec3::new(0, 1 << bit, 1 << bit)), 6 << (3 * bit));
        }
    }

    #[test]
    fn clusters_are_compact_and_hold_every_triangle_once() {
        const ROW: u32 = 61;
        let positions =
            (0..ROW * ROW).map(|index| Vec3::new((index % ROW) as f32, (index / ROW) as f32, 0.0)).collect();
        let cells = (0..ROW * (ROW - 1)).filter(|index| index % ROW < ROW - 1);
        let mesh = Mesh::new(positions, cells.map(|a| [a, a + 1, a + ROW]).collect()).unwrap();
        let mut clusters = Clusters::of(&mesh);
        assert_eq!(clusters.triangles[0][..3], [0, 1, 2]);
        clusters
            .triangles
            .as_flattened_mut()
            .iter_mut()
            .for_each(|corner| *corner = clusters.vertices[*corner as usize]);

        let mut found: Vec<_> =
            clusters.triangles.iter().filter(|t| t[0] != t[1]).map(|t| [t[0], t[1], t[2]]).collect();
        found.sort_unstable();
        assert_eq!(found, mesh.triangles());
        for (cluster, [center, half]) in clusters.triangles.chunks(Clusters::SIZE).zip(&clusters.boxes) {
            let inside =
                |&vertex: &u32| (mesh.positions()[vertex as usize].extend(0.0) - center).abs().cmple(*half).all();
            assert!(cluster.iter().flat_map(|corners| &corners[..3]).all(inside));
        }
        let compact = clusters.boxes.iter().filter(|[_, half]| half.max_element() < 17.0).count();
        assert!(compact * 10 > clusters.boxes.len() * 8, "{compact} of {}", clusters.boxes.len());
        assert!(
            normal_cones(&clusters.triangles, |vertex| mesh.normals()[vertex])
                .iter()
                .all(|cone| cone.z.abs() == 1.0 && cone.w < 0.01)
        );
    }
}
