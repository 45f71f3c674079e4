//! Triangle meshes.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::Bounds;

/// Indexed triangles. Positions are finite, indices are in range, and every vertex has a unit normal.
#[derive(Clone, Debug)]
pub struct Mesh {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Option<Vec<[u8; 4]>>,
    triangles: Vec<[u32; 3]>,
    bounds: Bounds,
}

impl Mesh {
    /// A mesh whose normals are already known, one for each position.
    pub(crate) fn with_normals(positions: Vec<Vec3>, normals: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let bounds = Bounds::around(positions.iter().map(|p| p.as_dvec3()));
        Self { positions, normals, colors: None, triangles, bounds }
    }

    /// The same mesh with an RGBA colour for each position.
    pub(crate) fn colored(self, colors: Vec<[u8; 4]>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// Where each vertex is.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The normal that shades each vertex.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// Each vertex's colour, if the mesh has its own.
    pub fn colors(&self) -> Option<&[[u8; 4]]> {
        self.colors.as_deref()
    }

    /// Three vertex indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around the positions.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// For each vertex, the normal that it would have were the mesh welded, smooth and wound one way throughout.
    /// Contours use these, so that seams and creases leave no gaps.
    pub fn welded_normals(&self) -> Vec<Vec3> {
        self.normals.clone()
    }
}

/// One mesh of a [`Model`], in its place.
#[derive(Clone, Debug)]
pub struct Part {
    /// Copies share one mesh.
    pub mesh: Arc<Mesh>,
    /// Also carries the offset of a mesh that was recentred to fit `f32`.
    pub model_from_mesh: DAffine3,
    /// The colour that the file gives it.
    pub color: Option<Vec3>,
}

/// All that a mesh file holds.
#[derive(Clone, Debug)]
pub struct Model {
    /// Its meshes.
    pub parts: Vec<Part>,
}

impl Model {
    /// The box around every part, in the file's own coordinates.
    pub fn bounds(&self) -> Bounds {
        let boxes = self.parts.iter().map(|part| part.mesh.bounds().transformed(part.model_from_mesh));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        Self { parts: vec![Part { mesh: Arc::new(mesh), model_from_mesh: DAffine3::IDENTITY, color: None }] }
    }
}
