//! What a line drawing needs of a mesh: normals for its smooth contours, and its crease and border edges.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::creases::{Sides, crease_angle, welded};
use super::surface::{Surface, starting_at};
use crate::data::{Mesh, Normals, Vertices};

/// Which folds count as creases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Creases {
    None,
    /// The folds that [`Mesh::new`] shades sharply.
    Usual,
    /// Folds of more than this many degrees.
    Above(f32),
}

/// An edge's two ends, then the opposite corner of the triangle on each side. A border repeats its one opposite corner.
pub(crate) type Edge = [u32; 4];

pub(crate) struct Outline {
    /// Vertex normals that ignore seams and winding, so that contours have no gaps. Each side of a crease has its own
    /// normal, so that contours end on the crease and do not wander over the flat faces beside it.
    pub normals: Vec<Vec3>,
    /// The mesh that `normals` belong to, if vertices had to be copied at creases.
    pub split: Option<Mesh>,
    /// For a coarse mesh only, the edges that fold less than a crease. Its outline follows these edges, because smooth
    /// contours would stray too far from its facets for hidden lines to be found.
    pub folds: Option<Vec<Edge>>,
    pub creases: Vec<Edge>,
    pub borders: Vec<Edge>,
}

impl Outline {
    pub fn of(mesh: &Mesh, creases: Creases) -> Self {
        let surface = Surface::new(mesh.positions(), mesh.triangles(), mesh.bounds(), &mesh.part_starts);
        let angle = match creases {
            Creases::None => None,
            Creases::Usual => Some(crease_angle(&surface)),
            Creases::Above(angle) => Some(angle),
        };
        let min_cosine = angle.map_or(f32::MIN, |angle| angle.to_radians().cos());
        let (borders, creases) = edges(&surface, f32::MIN..min_cosine).into_iter().partition(|edge| edge[2] == edge[3]);
        let Some(angle) = angle else {
            return Self { normals: welded(&surface), split: None, folds: None, creases, borders };
        };

        let mut triangles = mesh.triangles().to_vec();
        let shading = Sides::of(&surface, &triangles, angle).split(&mut triangles);
        let split = (!shading.copies.is_empty()).then(|| {
            let mut positions = mesh.positions().to_vec();
            shading.extend_to_copies(&mut positions);
            let vertices =
                Vertices { positions, normals: Normals::Given(shading.normals.clone()), ..Default::default() };
            Mesh::build(vertices, triangles).expect("copies of a valid mesh's vertices are valid")
        });
        let folds = is_coarse(split.as_ref().unwrap_or(mesh), &shading.normals)
            .then(|| edges(&surface, min_cosine..f32::MAX).into_iter().filter(|edge| edge[2] != edge[3]).collect());
        Self { normals: shading.normals, split, folds, creases, borders }
    }
}

/// Whether the smooth surface that `normals` describe bulges visibly from more than 5% of the triangles.
fn is_coarse(mesh: &Mesh, normals: &[Vec3]) -> bool {
    /// A fraction of the bounding box's diagonal: about a pixel, in a picture of the usual size.
    const VISIBLE_BULGE: f32 = 0.0015;
    const TRIANGLES_PER_BULGING_ONE: usize = 20;
    let limit = VISIBLE_BULGE * mesh.bounds().size().length() as f32;
    let bulge =
        |a: usize, b: usize| (normals[a] - normals[b]).dot(mesh.positions()[a] - mesh.positions()[b]).abs() / 8.0;
    let bulges =
        |triangle: &&[u32; 3]| (0..3).any(|i| bulge(triangle[i] as usize, triangle[(i + 1) % 3] as usize) > limit);
    mesh.triangles().par_iter().filter(bulges).count() * TRIANGLES_PER_BULGING_ONE > mesh.triangles().len()
}

/// One triangle beside an edge.
struct Wing {
    end: u32,
    tip: u32,
    /// The normal by the right-hand rule from edge to tip, ignoring winding. It is opposite across a flat edge.
    normal: Vec3A,
}

/// Returns the border edges, and the edges where the cosine of the fold angle is in `cosines`.
fn edges(surface: &Surface, cosines: Range<f32>) -> Vec<Edge> {
    const BATCH: usize = 4096;
    let of_batch = |first: usize| {
        let (mut wings, mut edges) = (Vec::new(), Vec::new());
        for vertex in first as u32..(first + BATCH).min(surface.vertex_count()) as u32 {
            wings.clear();
            for facet in surface.facets(vertex) {
                let [_, next, previous] = starting_at(vertex, surface.triangles[facet.triangle as usize]);
                let out = Wing { end: next, tip: previous, normal: facet.normal };
                let back = Wing { end: previous, tip: next, normal: -facet.normal };
                // Each edge is found once, from its end with the lower index.
                wings.extend([out, back].into_iter().filter(|wing| wing.end > vertex));
            }
            wings.sort_unstable_by_key(|wing| (wing.end, wing.tip));
            // A duplicate face, as on a double-sided sheet, counts once.
            wings.dedup_by_key(|wing| (wing.end, wing.tip));
            for wings in wings.chunk_by(|a, b| a.end == b.end) {
                edges.extend(tips(wings, &cosines).map(|[left, right]| [vertex, wings[0].end, left, right]));
            }
        }
        edges
    };
    (0..surface.vertex_count()).into_par_iter().step_by(BATCH).flat_map_iter(of_batch).collect()
}

/// Returns an edge's opposite corners, if it is a border or the cosine of its fold angle is in `cosines`.
fn tips(wings: &[Wing], cosines: &Range<f32>) -> Option<[u32; 2]> {
    let mut proper = wings.iter().filter(|wing| wing.normal != Vec3A::ZERO);
    let first = proper.next()?;
    if wings.len() == 1 {
        return Some([first.tip; 2]);
    }
    proper.find(|wing| cosines.contains(&-wing.normal.dot(first.normal))).map(|other| [first.tip, other.tip])
}
