//! Vertex normals for meshes that come without them.
//!
//! Vertices are never merged or renumbered: one that needs several normals gains copies at the end of the list.

mod creases;
mod outline;
mod surface;
#[cfg(test)]
mod tests;
mod weld;
mod winding;

use glam::Vec3;
use rayon::prelude::*;

pub(super) use creases::creased;
pub(crate) use outline::{Creases, Outline};

use super::Bounds;

/// The normal of a vertex that is unused, or used only by degenerate triangles.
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

    /// Extends a per-vertex list with a value for each copy.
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

/// Normalises `normals`, and fills in missing ones from their neighbours. Returns `None` if over 1% are missing.
pub(super) fn completed(mut normals: Vec<Vec3>, triangles: &[[u32; 3]]) -> Option<Shading> {
    const KNOWN_PER_MISSING: usize = 100;
    normals.par_iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    let is_missing: Vec<_> = normals.iter().map(|&normal| normal == Vec3::ZERO).collect();
    let missing = is_missing.iter().filter(|&&is_missing| is_missing).count();
    if missing * KNOWN_PER_MISSING > normals.len() {
        return None;
    }
    if missing > 0 {
        for triangle in triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
            for vertex in triangle.into_iter().filter(|&vertex| is_missing[vertex]) {
                let known: Vec3 =
                    triangle.iter().filter(|&&other| !is_missing[other]).map(|&other| normals[other]).sum();
                normals[vertex] += known;
            }
        }
        let repaired = normals.iter_mut().zip(is_missing).filter(|&(_, is_missing)| is_missing);
        repaired.for_each(|(normal, _)| *normal = normal.normalize_or(UNUSED_NORMAL));
    }
    Some(Shading { normals, copies: Vec::new() })
}

/// The power of two that brings the longest side of `bounds` to between ½ and 1.
fn unit_scale(bounds: Bounds) -> f64 {
    (-bounds.size().max_element().max(f32::MIN_POSITIVE.into()).log2().ceil()).exp2()
}
