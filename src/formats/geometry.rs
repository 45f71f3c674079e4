//! What every mesh format comes down to, and its way to a [`Model`].

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Parsed;
use super::polygons::Faces;
use crate::data::{Bounds, Mesh, Model, Normals, Part, Vertices};

#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<DVec3>,
    pub normals: Normals,
    /// One for each position.
    pub colors: Option<Vec<[u8; 4]>>,
    /// Their indices are in range.
    pub faces: Faces,
    /// Whether x and y point to the patient's left and back, against the right and front of the world.
    pub is_lps: bool,
}

impl Geometry {
    pub fn into_model(self) -> Parsed<Model> {
        let vertex_count = self.positions.len();
        if vertex_count == 0 {
            return Err("the file has no vertices".into());
        }
        let origin = local_origin(Bounds::around(self.positions.iter().copied()));
        let positions: Vec<_> = self.positions.into_par_iter().map(|position| (position - origin).as_vec3()).collect();
        let triangles = self.faces.triangulate(&positions);
        let vertices = Vertices { positions, normals: self.normals, colors: self.colors, uvs: None };
        let mesh = Mesh::build(vertices, triangles).map_err(|error| error.to_string())?;
        let axes = if self.is_lps { DVec3::new(-1.0, -1.0, 1.0) } else { DVec3::ONE };
        let model_from_mesh = DAffine3::from_scale(axes) * DAffine3::from_translation(origin);
        Ok(Model { parts: vec![Part { model_from_mesh, ..mesh.into() }], vertex_count, is_ras: self.is_lps })
    }
}

/// The centre of a mesh that lies so far out that `f32` would lose its detail; otherwise zero.
fn local_origin(bounds: Bounds) -> DVec3 {
    const FAR_IN_SIZES: f64 = 10.0;
    let is_far = bounds.center().abs().max_element() > FAR_IN_SIZES * bounds.size().max_element();
    if is_far { bounds.center() } else { DVec3::ZERO }
}

/// Whether a header holds the mark that 3D Slicer gives to meshes in LPS coordinates.
pub(super) fn declares_lps(header: &[u8]) -> bool {
    memchr::memmem::find(header, b"SPACE=LPS").is_some()
}

/// A channel that runs from 0 to `full`, as a byte.
pub(super) fn color_byte(value: f64, full: f64) -> u8 {
    (value * (255.0 / full) + 0.5) as u8
}
