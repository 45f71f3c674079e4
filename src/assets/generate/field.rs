//! Signed distance fields on a grid, and the extraction of their surfaces.

use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use crate::data::Mesh;

/// A primitive from which solids are built.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A tapered capsule between two spheres, each a centre and a radius.
    Limb([f32; 4], [f32; 4]),
    /// An ellipsoid: a centre, and a radius along each axis.
    Egg([f32; 3], [f32; 3]),
}

impl Shape {
    /// The signed distance to the shape: negative inside, and nearly exact near the surface.
    #[inline(always)]
    fn distance(self, point: Vec3) -> f32 {
        match self {
            Self::Limb([from @ .., start], [to @ .., end]) => {
                let (offset, span) = (point - Vec3::from(from), Vec3::from(to) - Vec3::from(from));
                let along = (offset.dot(span) / span.length_squared()).clamp(0.0, 1.0);
                offset.distance(span * along) - (start + (end - start) * along)
            }
            Self::Egg(center, radii) => {
                let scaled = (point - Vec3::from(center) + 1e-6) / Vec3::from(radii);
                scaled.length() * (scaled.length() - 1.0) / (scaled / Vec3::from(radii)).length()
            }
        }
    }

    fn bounds(self) -> [Vec3; 2] {
        match self {
            Self::Limb([from @ .., start], [to @ .., end]) => {
                let [from, to] = [from, to].map(Vec3::from);
                [(from - start).min(to - end), (from + start).max(to + end)]
            }
            Self::Egg(center, radii) => [-1.0, 1.0].map(|sign| Vec3::from(center) + sign * Vec3::from(radii)),
        }
    }

    /// Returns the shape and its mirror image in the plane x = 0.
    pub fn on_both_sides(self) -> [Self; 2] {
        let image = match self {
            Self::Limb([x, y, z, radius], [u, v, w, end]) => Self::Limb([-x, y, z, radius], [-u, v, w, end]),
            Self::Egg([x, y, z], radii) => Self::Egg([-x, y, z], radii),
        };
        [self, image]
    }
}

/// Joins each sphere to the next with a capsule.
pub(super) fn chain(balls: &[[f32; 4]]) -> impl Iterator<Item = Shape> {
    balls.array_windows().map(|&[from, to]| Shape::Limb(from, to))
}

#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The position of the first grid point.
    pub corner: Vec3,
    pub spacing: f32,
    pub size: UVec3,
}

pub(super) struct Field {
    grid: Grid,
    /// Stored with x varying fastest. Only values within a few cells of the surface are true distances.
    pub distances: Vec<f32>,
}

impl Field {
    pub fn empty(grid: Grid) -> Self {
        Self { grid, distances: vec![f32::MAX; grid.size.element_product() as usize] }
    }

    /// Joins each shape to the solid, with a fillet about `blend` wide.
    pub fn add(self, blend: f32, shapes: impl IntoIterator<Item = Shape>) -> Self {
        self.change(blend, shapes, |solid, shape| {
            let overlap = (blend - (solid - shape).abs()).max(0.0);
            solid.min(shape) - overlap * overlap / (4.0 * blend)
        })
    }

    pub fn carve(self, shapes: impl IntoIterator<Item = Shape>) -> Self {
        self.change(0.0, shapes, |solid, shape| solid.max(-shape))
    }

    fn change(
        mut self,
        reach: f32,
        shapes: impl IntoIterator<Item = Shape>,
        merge: impl Fn(f32, f32) -> f32 + Sync,
    ) -> Self {
        let Grid { corner, spacing, size } = self.grid;
        // Twice `reach`, since a later fillet needs true distances that much farther from the surface.
        let margin = 2.0 * reach + 3.0 * spacing;
        let index_of = |point: Vec3| ((point - corner) / spacing).as_uvec3().min(size);
        let in_box =
            |shape: Shape| (shape, index_of(shape.bounds()[0] - margin), index_of(shape.bounds()[1] + margin) + 1);
        let shapes: Vec<_> = shapes.into_iter().map(in_box).collect();
        self.distances.par_chunks_mut((size.x * size.y) as usize).enumerate().for_each(|(z, layer)| {
            for &(shape, low, high) in shapes.iter().filter(|(_, low, high)| (low.z..high.z).contains(&(z as u32))) {
                for y in low.y..high.y.min(size.y) {
                    let row = &mut layer[(y * size.x) as usize..][low.x as usize..high.x.min(size.x) as usize];
                    let point = |x: i32| corner + IVec3::new(x, y as i32, z as i32).as_vec3() * spacing;
                    for (x, solid) in (low.x as i32..high.x as i32).zip(row) {
                        *solid = merge(*solid, shape.distance(point(x)));
                    }
                }
            }
        });
        self
    }

    /// Extracts a mesh by surface nets: a vertex in each cell that the surface crosses, and a quad round each crossed
    /// edge. The solid must stay clear of the grid's faces.
    pub fn surface(&self) -> Mesh {
        let size = self.grid.size.as_ivec3();
        let strides = IVec3::new(1, size.x, size.x * size.y);
        let distance = |at: IVec3| self.distances[at.dot(strides) as usize];
        let corners: [IVec3; 8] = std::array::from_fn(|bits| IVec3::splat(bits as i32) >> IVec3::new(0, 1, 2) & 1);
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        let mut vertices = vec![0; self.distances.len()];
        let near = (0..).zip(&self.distances).filter(|(_, distance)| distance.abs() < 3.0 * self.grid.spacing);
        for cell in near.map(|(index, _)| index / strides % size).filter(|cell| cell.cmplt(size - 1).all()) {
            if corners.iter().all(|&corner| (distance(cell + corner) < 0.0) == (distance(cell) < 0.0)) {
                continue;
            }
            let crossing = |from: IVec3, axis: IVec3| {
                let (start, end) = (distance(from), distance(from + axis));
                ((start < 0.0) != (end < 0.0)).then(|| from.as_vec3() + axis.as_vec3() * start / (start - end))
            };
            let edges = corners.iter().flat_map(|&corner| IVec3::AXES.map(|axis| (corner, axis)));
            let crossings =
                edges.filter(|edge| edge.0.dot(edge.1) == 0).filter_map(|edge| crossing(cell + edge.0, edge.1));
            let sum: glam::Vec4 = crossings.map(|point| point.extend(1.0)).sum();
            vertices[cell.dot(strides) as usize] = positions.len() as u32;
            positions.push(self.grid.corner + sum.truncate() / sum.w * self.grid.spacing);
            for axis in (0..3).filter(|&axis| crossing(cell, IVec3::AXES[axis]).is_some()) {
                let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                let [u, v] = if distance(cell) < 0.0 { [u, v] } else { [v, u] };
                let [a, b, c, d] =
                    [cell, cell - u, cell - u - v, cell - v].map(|at| vertices[at.dot(strides) as usize]);
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        Mesh::smooth(positions, triangles).expect("generated surfaces are finite")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_balls_surface_is_closed_round_and_faces_outwards() {
        let grid = Grid { corner: Vec3::splat(-1.52), spacing: 0.1, size: UVec3::splat(31) };
        let mesh = Field::empty(grid).add(0.01, [Shape::Egg([0.0; 3], [1.0; 3])]).surface();
        assert_eq!(2 * mesh.positions().len() - mesh.triangles().len(), 4, "Euler's formula");
        for (position, normal) in mesh.positions().iter().zip(mesh.normals()) {
            assert!((position.length() - 1.0).abs() < 0.01 && position.dot(*normal) > 0.98, "{position} {normal}");
        }
    }
}
