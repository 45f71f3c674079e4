//! Normals that are smooth where the surface is, and sharp where it folds.
//!
//! The triangles around a vertex fall into sides (smoothing groups): chains of normals, each within the crease angle of
//! another. Each side has one normal. The angle is chosen for each mesh, as none suits both CAD parts and noisy scans.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::surface::{Facet, Surface};
use super::{Shading, UNUSED_NORMAL};
use crate::data::Bounds;

/// The crease angle of designed (CAD) shapes, in degrees. A cylinder of twelve sides is still round.
const DESIGNED_CREASE: f32 = 32.0;
/// The crease angle of scans and organic shapes, whose gentler folds are noise or coarse sampling.
const ORGANIC_CREASE: f32 = 75.0;
/// The vertices in one parallel task.
const BATCH: usize = 4096;

/// A vertex of a triangle on a crease, with the normal of its side.
struct CreaseCorner {
    vertex: u32,
    side: u32,
    triangle: u32,
    normal: Vec3,
}

/// Computes normals with creases. Makes the winding of `triangles` consistent, and points them at the vertex copies.
pub(in crate::data) fn creased(positions: &[Vec3], triangles: &mut [[u32; 3]], bounds: Bounds) -> Shading {
    let surface = Surface::new(positions, triangles, bounds, &[]);
    Sides::of(&surface, triangles, crease_angle(&surface)).split(triangles)
}

/// The normal of each side of each vertex.
pub(super) struct Sides {
    normals: Vec<Vec3>,
    /// In batches, each sorted by vertex and side.
    crease_corners: Vec<Vec<CreaseCorner>>,
    reversed: Vec<u32>,
}

impl Sides {
    /// `surface` must have been built from `triangles`. `angle` is the crease angle, in degrees.
    pub fn of(surface: &Surface, triangles: &[[u32; 3]], angle: f32) -> Self {
        let min_cosine = angle.to_radians().cos();
        let mut normals = vec![UNUSED_NORMAL; surface.vertex_count()];
        let shade_batch = |(batch, normals): (usize, &mut [Vec3])| {
            let (mut facets, mut corners) = (Vec::new(), Vec::new());
            for (vertex, normal) in ((batch * BATCH) as u32..).zip(normals) {
                if let Some(smooth) = smooth_normal(surface.facets(vertex), min_cosine) {
                    *normal = smooth;
                    continue;
                }
                surface.gather(vertex, &mut facets);
                let (mut rest, mut side) = (&mut facets[..], 0);
                while !rest.is_empty() {
                    let members = take_side(&mut rest, min_cosine);
                    *normal = mean_normal(members);
                    if side > 0 || !rest.is_empty() {
                        corners.extend(members.iter().map(|&Facet { triangle, .. }| {
                            let own = |&own: &u32| surface.welded_vertex[own as usize] == vertex;
                            let vertex = triangles[triangle as usize].into_iter().find(own).unwrap_or(vertex);
                            CreaseCorner { vertex, side, triangle, normal: *normal }
                        }));
                    }
                    side += 1;
                }
            }
            corners.sort_unstable_by_key(|corner| (corner.vertex, corner.side));
            corners
        };
        let crease_corners = normals.par_chunks_mut(BATCH).enumerate().map(shade_batch).collect();
        surface.share_with_duplicates(&mut normals);
        Self { normals, crease_corners, reversed: surface.reversed.clone() }
    }

    /// Copies each vertex once for each extra side, and updates the indices and winding of `triangles`.
    pub fn split(self, triangles: &mut [[u32; 3]]) -> Shading {
        self.reversed.iter().for_each(|&triangle| triangles[triangle as usize].swap(1, 2));
        let mut shading = Shading { normals: self.normals, copies: Vec::new() };
        for of_vertex in self.crease_corners.iter().flat_map(|batch| batch.chunk_by(|a, b| a.vertex == b.vertex)) {
            split_vertex(of_vertex, triangles, &mut shading);
        }
        shading
    }
}

/// Returns one smooth normal for each position, ignoring creases, seams and winding.
pub(super) fn welded(surface: &Surface) -> Vec<Vec3> {
    let normal_at = |facets: &mut Vec<Facet>, vertex| {
        surface.gather(vertex, facets);
        mean_normal(facets)
    };
    let mut normals: Vec<_> =
        (0..surface.vertex_count() as u32).into_par_iter().map_init(Vec::new, normal_at).collect();
    surface.share_with_duplicates(&mut normals);
    normals
}

/// The first side keeps the vertex; each of the others gets a copy.
fn split_vertex(corners: &[CreaseCorner], triangles: &mut [[u32; 3]], shading: &mut Shading) {
    let CreaseCorner { vertex, normal, .. } = corners[0];
    shading.normals[vertex as usize] = normal;
    for side in corners.chunk_by(|a, b| a.side == b.side).skip(1) {
        let copy = shading.copy(vertex, side[0].normal);
        for corner in side {
            let triangle = &mut triangles[corner.triangle as usize];
            *triangle = triangle.map(|own| if own == vertex { copy } else { own });
        }
    }
}

/// Picks the crease angle. In a designed shape many folds are square edges; in a scan, sharper folds are rarer.
pub(super) fn crease_angle(surface: &Surface) -> f32 {
    /// A mesh with fewer triangles than this is taken to be faceted on purpose.
    const FEWEST_ORGANIC_TRIANGLES: usize = 500;
    const SAMPLES: usize = 4096;
    const FOLDS_PER_SQUARE_EDGE: usize = 3;
    if surface.triangles.len() < FEWEST_ORGANIC_TRIANGLES {
        return DESIGNED_CREASE;
    }
    let cosines = [DESIGNED_CREASE, ORGANIC_CREASE].map(|angle| angle.to_radians().cos());
    let (mut facets, mut counts) = (Vec::new(), [0; 2]);
    for vertex in (0..surface.vertex_count() as u32).step_by((surface.vertex_count() / SAMPLES) | 1) {
        surface.gather(vertex, &mut facets);
        for (count, min_cosine) in counts.iter_mut().zip(cosines) {
            let mut rest = &mut facets[..];
            take_side(&mut rest, min_cosine);
            *count += usize::from(!rest.is_empty());
        }
    }
    let [folds, square_edges] = counts;
    if folds < square_edges * FOLDS_PER_SQUARE_EDGE { DESIGNED_CREASE } else { ORGANIC_CREASE }
}

/// Removes one side from `facets` and returns it. Degenerate triangles join the first side, and link nothing.
fn take_side<'a>(facets: &mut &'a mut [Facet], min_cosine: f32) -> &'a [Facet] {
    /// Keeps the work linear at the tip of a cone with a great many triangles.
    const MOST_LINKS: usize = 64;
    let all = std::mem::take(facets);
    let Some(seed) = all.iter().position(|facet| facet.weight > 0.0) else { return all };
    all.swap(0, seed);
    let (mut linked, mut size) = (0, 1);
    while linked < size.min(MOST_LINKS) && size < all.len() {
        let normal = all[linked].normal;
        let first_outsider = size;
        for outsider in first_outsider..all.len() {
            if all[outsider].normal.dot(normal) >= min_cosine || all[outsider].weight == 0.0 {
                all.swap(size, outsider);
                size += 1;
            }
        }
        linked += 1;
    }
    let (side, rest) = all.split_at_mut(size);
    *facets = rest;
    side
}

/// The fast path: returns the mean normal if every facet is within the crease angle of the first.
#[inline]
fn smooth_normal(facets: impl Iterator<Item = Facet>, min_cosine: f32) -> Option<Vec3> {
    /// A shorter sum would underflow when squared.
    const SHORTEST: f32 = 1e-15;
    let (mut first, mut sum) = (None, Vec3A::ZERO);
    for Facet { normal, weight, .. } in facets {
        if first.get_or_insert(normal).dot(normal) < min_cosine {
            return None;
        }
        sum += normal * weight;
    }
    let length = sum.length();
    (length > SHORTEST).then(|| (sum / length).into())
}

/// The weighted mean normal. Where the normals cancel, as on a double-sided sheet, returns the first.
fn mean_normal(facets: &[Facet]) -> Vec3 {
    const CANCELLED: f32 = 1e-3;
    let add = |(sum, weight): (Vec3A, f32), facet: &Facet| (sum + facet.normal * facet.weight, weight + facet.weight);
    let (sum, weight) = facets.iter().fold((Vec3A::ZERO, 0.0), add);
    let mean = sum / weight;
    let length = mean.length();
    if length > CANCELLED {
        return (mean / length).into();
    }
    facets.iter().find_map(|facet| facet.normal.try_normalize()).map_or(UNUSED_NORMAL, Vec3::from)
}
