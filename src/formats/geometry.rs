//! What the simple mesh formats come down to, and its way to a [`Model`].

use std::sync::Arc;

use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::Parsed;
use super::placement::Space;
use super::polygons::Faces;
use crate::data::{Bounds, Mesh, Model, Normals, Part, Texture, Vertices};

#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<DVec3>,
    pub normals: Normals,
    /// One for each position, as are the UVs.
    pub colors: Option<Vec<[u8; 4]>>,
    pub uvs: Option<Vec<Vec2>>,
    /// Their indices are in range. With none here or in `painted`, the positions are a cloud of points.
    pub faces: Faces,
    /// Further faces, which have a material.
    pub painted: Vec<(Faces, Paint)>,
    pub space: Space,
}

/// From UVs whose v runs upwards, as those of OBJ and PLY do, to a texture's own.
pub(super) const UPWARD_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// What is drawn of a file's material.
#[derive(Clone, Default)]
pub(super) struct Paint {
    pub color: Option<Vec3>,
    pub texture: Option<Arc<Texture>>,
    /// From the file's UVs to the texture's own.
    pub texture_from_uv: Affine2,
}

impl Paint {
    pub fn apply(&self, mut mesh: Mesh, model_from_mesh: DAffine3) -> Part {
        mesh.transform_uvs(self.texture_from_uv);
        let texture = self.texture.clone().filter(|_| mesh.uvs().is_some());
        Part { model_from_mesh, color: self.color, texture, ..mesh.into() }
    }
}

impl Geometry {
    pub fn into_model(self) -> Parsed<Model> {
        let vertex_count = self.positions.len();
        if vertex_count == 0 {
            return Err("the file has no vertices".into());
        }
        let (positions, origin) = recentred(self.positions);
        let mut triangles = self.faces.triangulate(&positions);
        let mut groups = vec![(0..triangles.len(), Paint::default())];
        for (faces, paint) in self.painted {
            let start = triangles.len();
            triangles.extend(faces.triangulate(&positions));
            groups.push((start..triangles.len(), paint));
        }
        groups.retain(|(range, _)| !range.is_empty());

        // Shading the whole first keeps it smooth where one material meets another.
        let vertices = Vertices { positions, normals: self.normals, colors: self.colors, uvs: self.uvs };
        let mesh = Mesh::build(vertices, triangles).map_err(|error| error.to_string())?;
        let model_from_mesh = self.space.world_from_file() * DAffine3::from_translation(origin);
        let parts = match &groups[..] {
            [] => vec![Paint::default().apply(mesh, model_from_mesh)],
            [(_, paint)] => vec![paint.apply(mesh, model_from_mesh)],
            _ => groups
                .par_iter()
                .map(|(range, paint)| paint.apply(mesh.piece(range.clone()), model_from_mesh))
                .collect(),
        };
        Ok(Model { parts, vertex_count, is_ras: self.space.is_patients() })
    }
}

/// The positions from an origin, and that origin: their centre, if they lie so far out that `f32` would lose their
/// detail, and otherwise zero.
pub(super) fn recentred(positions: Vec<DVec3>) -> (Vec<Vec3>, DVec3) {
    const FAR_IN_SIZES: f64 = 10.0;
    const BATCH: usize = 1 << 15;
    let boxes = positions.par_chunks(BATCH).map(|batch| Bounds::around(batch.iter().copied()));
    let bounds = boxes.reduce(|| Bounds::EMPTY, Bounds::union);
    let is_far = bounds.center().abs().max_element() > FAR_IN_SIZES * bounds.size().max_element();
    let origin = if is_far { bounds.center() } else { DVec3::ZERO };
    (positions.into_par_iter().with_min_len(BATCH).map(|position| (position - origin).as_vec3()).collect(), origin)
}

/// The space that a header names, in the way of 3D Slicer.
pub(super) fn space_in(header: &[u8]) -> Space {
    let marks = [(b"SPACE=LPS", Space::Lps), (b"SPACE=RAS", Space::Ras)];
    let found = marks.into_iter().find(|(mark, _)| memchr::memmem::find(header, *mark).is_some());
    found.map_or(Space::Plain, |(_, space)| space)
}

/// A channel that runs from 0 to `full`, as a byte.
pub(super) fn color_byte(value: f64, full: f64) -> u8 {
    (value * (255.0 / full) + 0.5) as u8
}

/// The value of a full channel, among decimal colours of which this is the brightest. Some scanners' run to 255.
pub(super) fn full_channel(brightest: f32) -> f64 {
    if brightest < 2.0 { 1.0 } else { 255.0 }
}
