//! A mesh as a connected surface: welded, consistently wound, and with vertex-to-triangle adjacency.

use std::borrow::Cow;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{unit_scale, weld, winding};
use crate::data::Bounds;

/// The triangles around each vertex.
pub(super) struct Fans {
    /// Where each vertex's run begins in `triangles`, and where the last one ends.
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

impl Fans {
    /// Leaves out triangles that name a vertex twice: they have no area and join nothing.
    fn new(vertex_count: usize, triangles: &[[u32; 3]]) -> Self {
        let proper = || triangles.iter().enumerate().filter(|(_, [a, b, c])| a != b && b != c && c != a);
        let mut starts = vec![0u32; vertex_count + 1];
        proper().flat_map(|(_, triangle)| triangle).for_each(|&vertex| starts[vertex as usize] += 1);
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        // Filling each run from its end leaves `starts` at the runs' beginnings.
        let mut runs = vec![0u32; total as usize];
        for (index, triangle) in proper().rev() {
            for &vertex in triangle {
                starts[vertex as usize] -= 1;
                runs[starts[vertex as usize] as usize] = index as u32;
            }
        }
        Self { starts, triangles: runs }
    }

    #[inline]
    pub fn around(&self, vertex: u32) -> &[u32] {
        &self.triangles[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}

/// Rotates a triangle's corners so that `vertex`, which is one of them, comes first.
#[inline]
pub(super) fn starting_at(vertex: u32, [a, b, c]: [u32; 3]) -> [u32; 3] {
    let pick = |of_a, of_b, of_c| {
        std::hint::select_unpredictable(a == vertex, of_a, std::hint::select_unpredictable(b == vertex, of_b, of_c))
    };
    [vertex, pick(b, c, a), pick(c, a, b)]
}

/// One triangle's contribution to a vertex's normal.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    /// Of unit length; zero where the triangle has no area.
    pub normal: Vec3A,
    /// Area times angle: slivers count for little, and a quad counts the same whichever way it is cut.
    pub weight: f32,
    pub triangle: u32,
}

pub(super) struct Surface<'a> {
    positions: &'a [Vec3],
    /// Keeps areas within the range of `f32`, whatever the mesh's unit.
    unit_scale: f32,
    /// For each vertex, the first vertex at the same position.
    pub welded_vertex: Vec<u32>,
    /// The triangles, as indices of welded vertices.
    pub triangles: Cow<'a, [[u32; 3]]>,
    /// The triangles whose last two vertices were swapped to agree with their neighbours.
    pub reversed: Vec<u32>,
    fans: Fans,
}

impl<'a> Surface<'a> {
    pub fn new(positions: &'a [Vec3], triangles: &'a [[u32; 3]], bounds: Bounds, part_starts: &[u32]) -> Self {
        let unit_scale = unit_scale(bounds);
        let welded_vertex = weld::first_in_same_part(positions, part_starts, unit_scale);
        let mut triangles = Cow::Borrowed(triangles);
        if welded_vertex.iter().zip(0..).any(|(&welded, vertex)| welded != vertex) {
            let weld = |vertex: u32| welded_vertex[vertex as usize];
            triangles = Cow::Owned(triangles.par_iter().map(|&[a, b, c]| [weld(a), weld(b), weld(c)]).collect());
        }
        let (fans, suspects) = rayon::join(
            || Fans::new(positions.len(), &triangles),
            || winding::unbalanced_vertices(positions.len(), &triangles),
        );
        let reversed = winding::triangles_to_reverse(&triangles, &fans, &suspects);
        for &triangle in &reversed {
            triangles.to_mut()[triangle as usize].swap(1, 2);
        }
        Self { positions, unit_scale: unit_scale as f32, welded_vertex, triangles, reversed, fans }
    }

    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    /// The triangles around a welded vertex.
    #[inline]
    pub fn facets(&self, vertex: u32) -> impl Iterator<Item = Facet> {
        let position = |vertex: u32| Vec3A::from(self.positions[vertex as usize]) * self.unit_scale;
        let (apex, triangles) = (position(vertex), &*self.triangles);
        self.fans.around(vertex).iter().map(
            #[inline(always)]
            move |&triangle| {
                let [_, next, previous] = starting_at(vertex, triangles[triangle as usize]);
                let (out, back) = (position(next) - apex, position(previous) - apex);
                let (cross, dot) = (out.cross(back), out.dot(back));
                let area = cross.length();
                if area == 0.0 {
                    return Facet { normal: Vec3A::ZERO, weight: 0.0, triangle };
                }
                // A pseudo-angle that needs no arctangent. It rises with the angle, and complementary angles sum to 1.
                let angle = 1.0 - dot / (dot.abs() + area);
                Facet { normal: cross / area, weight: area * angle, triangle }
            },
        )
    }

    /// Replaces the contents of `facets` with the facets around a welded vertex.
    pub fn gather(&self, vertex: u32, facets: &mut Vec<Facet>) {
        facets.clear();
        facets.extend(self.facets(vertex));
    }

    /// Gives every vertex the normal of the vertex that it is welded to.
    pub fn share_with_duplicates(&self, normals: &mut [Vec3]) {
        for (vertex, &welded) in self.welded_vertex.iter().enumerate() {
            normals[vertex] = normals[welded as usize];
        }
    }
}
