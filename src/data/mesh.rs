//! Triangle meshes.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::{Bounds, normals};
use crate::{Error, Result};

/// Indexed triangles. Positions are finite, indices are in range, and every vertex has a unit normal.
#[derive(Clone, Debug)]
pub struct Mesh {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Option<Vec<[u8; 4]>>,
    triangles: Vec<[u32; 3]>,
    bounds: Bounds,
}

/// Where a mesh's normals come from.
#[derive(Clone, Debug, Default)]
pub(crate) enum Normals {
    /// The rule of [`Mesh::new`].
    #[default]
    Creased,
    /// The rule of [`Mesh::smooth`].
    Averaged,
    /// One for each position, of any length. Exporters write zero for those that they do not know.
    Given(Vec<Vec3>),
}

impl Mesh {
    /// The most triangles, and the most vertices, in one mesh.
    pub const MAX_ELEMENTS: usize = 200_000_000;

    /// A mesh shaded smoothly where its surface is smooth, across repeated vertices too, and sharply at creases.
    ///
    /// Vertices keep their indices; those on creases gain copies at the end. Triangles keep their order, and any that
    /// are wound against their neighbours are reversed.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        Self::build(positions, triangles, Normals::Creased, None)
    }

    /// A mesh in which a vertex's normal is the normalised sum of its triangles' unit normals.
    ///
    /// Where that sum is zero, each triangle gets a copy of the vertex with the triangle's own normal.
    pub fn smooth(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        Self::build(positions, triangles, Normals::Averaged, None)
    }

    /// Checks the geometry and shades it. `colors` holds one for each position.
    pub(crate) fn build(
        mut positions: Vec<Vec3>,
        mut triangles: Vec<[u32; 3]>,
        normals: Normals,
        mut colors: Option<Vec<[u8; 4]>>,
    ) -> Result<Self> {
        validate(&positions, &triangles).map_err(Error::Invalid)?;
        let bounds = bounds_of(&positions);
        let shading = match normals {
            Normals::Creased => normals::creased(&positions, &mut triangles, bounds),
            Normals::Averaged => normals::averaged(&positions, &mut triangles),
            Normals::Given(given) => normals::completed(given, &triangles)
                .unwrap_or_else(|| normals::creased(&positions, &mut triangles, bounds)),
        };
        shading.extend_to_copies(&mut positions);
        colors.iter_mut().for_each(|colors| shading.extend_to_copies(colors));
        Ok(Self { positions, normals: shading.normals, colors, triangles, bounds })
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
        normals::welded(&self.positions, &self.triangles, self.bounds)
    }
}

fn bounds_of(positions: &[Vec3]) -> Bounds {
    Bounds::around(positions.iter().map(|position| position.as_dvec3()))
}

fn validate(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), String> {
    if triangles.is_empty() {
        return Err("a mesh needs at least one triangle".into());
    }
    if positions.len().max(triangles.len()) > Mesh::MAX_ELEMENTS {
        return Err(format!("a mesh can have at most {} vertices and as many triangles", Mesh::MAX_ELEMENTS));
    }
    if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
        return Err(format!("the vertex at index {vertex} is not finite: {}", positions[vertex]));
    }
    let highest = triangles.as_flattened().iter().fold(0, |highest, &vertex| vertex.max(highest));
    if highest as usize >= positions.len() {
        return Err(format!("a triangle names the vertex at index {highest}, but there are only {}", positions.len()));
    }
    Ok(())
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
