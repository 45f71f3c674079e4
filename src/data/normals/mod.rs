//! Vertex normals for meshes that come without them.
//!
//! Vertices are never merged or renumbered: one that needs several normals gains copies at the end of the list.

mod creases;
mod surface;
mod weld;
mod winding;

use glam::Vec3;

pub(super) use creases::{creased, welded};

use super::Bounds;

/// The normal of a vertex that no triangle with an area touches.
const UNUSED_NORMAL: Vec3 = Vec3::Z;

/// Normals, and the vertices that had to be added to carry them.
pub(super) struct Shading {
    /// One for each vertex, then one for each copy.
    pub normals: Vec<Vec3>,
    /// The vertex that each copy repeats.
    pub copies: Vec<u32>,
}

impl Shading {
    /// Adds a copy of `vertex` that has `normal`, and returns its index.
    fn copy(&mut self, vertex: u32, normal: Vec3) -> u32 {
        self.copies.push(vertex);
        self.normals.push(normal);
        self.normals.len() as u32 - 1
    }

    /// Extends a list of one value for each vertex to the copies.
    pub fn extend_to_copies<T: Copy>(&self, values: &mut Vec<T>) {
        values.reserve_exact(self.copies.len());
        for &vertex in &self.copies {
            values.push(values[vertex as usize]);
        }
    }
}

/// Gives each vertex the normalised sum of its triangles' unit normals. Where they cancel, each triangle keeps its own.
pub(super) fn averaged(positions: &[Vec3], triangles: &mut [[u32; 3]]) -> Shading {
    /// A shorter sum of unit normals is rounding error.
    const CANCELLED: f32 = 1e-5;
    let normal_of = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
        (b - a).cross(c - a).normalize_or_zero().as_vec3()
    };
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for &triangle in triangles.iter() {
        let normal = normal_of(triangle);
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }

    let normals = sums.iter().map(|sum| sum.normalize_or(UNUSED_NORMAL)).collect();
    let mut shading = Shading { normals, copies: Vec::new() };
    for triangle in triangles {
        let original = *triangle;
        for vertex in triangle.iter_mut().filter(|vertex| sums[**vertex as usize].length() < CANCELLED) {
            if let Some(own) = normal_of(original).try_normalize() {
                *vertex = shading.copy(*vertex, own);
            }
        }
    }
    shading
}

/// The power of two that brings the longest side of `bounds` to between ½ and 1.
fn unit_scale(bounds: Bounds) -> f64 {
    (-bounds.size().max_element().max(f32::MIN_POSITIVE.into()).log2().ceil()).exp2()
}
