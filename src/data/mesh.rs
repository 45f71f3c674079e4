//! Triangle meshes and point clouds.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, DAffine3, DMat3, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Bounds, Points, Source, Texture, normals, select};
use crate::{Error, Result};

/// Indexed triangles, or points alone. Positions are finite, indices are in range, and every vertex has a unit normal.
#[derive(Clone, Debug)]
pub struct Mesh {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Option<Vec<[u8; 4]>>,
    uvs: Option<Vec<Vec2>>,
    triangles: Vec<[u32; 3]>,
    points: Option<Points>,
    bounds: Bounds,
    /// The first vertex of each part, if the mesh was merged from several. Each part keeps its own outline.
    pub(super) part_starts: Vec<u32>,
    /// Whether the vertex colours came from merged parts' colours, so that a scene's colour replaces them.
    pub(crate) has_parts_colors: bool,
    pub(crate) source: Source,
}

/// What a mesh is built from. Each list has one entry for each position.
#[derive(Clone, Debug, Default)]
pub struct Vertices {
    /// The position of each vertex.
    pub positions: Vec<Vec3>,
    /// The normals, or the rule that computes them.
    pub normals: Normals,
    /// RGBA colours.
    pub colors: Option<Vec<[u8; 4]>>,
    /// Texture coordinates on a [`Texture`].
    pub uvs: Option<Vec<Vec2>>,
}

/// Where a mesh's normals come from.
#[derive(Clone, Debug, Default)]
pub enum Normals {
    /// The rule of [`Mesh::new`].
    #[default]
    Creased,
    /// The rule of [`Mesh::smooth`].
    Averaged,
    /// One normal for each position, of any length. Exporters write zero for an unknown normal.
    Given(Vec<Vec3>),
}

impl Mesh {
    /// The most triangles, and the most vertices, in one mesh.
    pub const MAX_ELEMENTS: usize = 200_000_000;

    /// Builds a mesh with smooth normals, even across duplicate vertices, and sharp normals at creases.
    ///
    /// Vertices keep their indices; those on creases gain copies at the end. Triangles keep their order, and any whose
    /// winding disagrees with their neighbours' are reversed.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        Self::build(Vertices { positions, ..Vertices::default() }, triangles)
    }

    /// A mesh in which a vertex's normal is the normalised sum of its triangles' unit normals.
    ///
    /// Where that sum is zero, each triangle gets a copy of the vertex with the triangle's own normal.
    pub fn smooth(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        Self::build(Vertices { positions, normals: Normals::Averaged, ..Vertices::default() }, triangles)
    }

    /// Validates the geometry and computes any missing normals. With no triangles, the mesh is a point cloud.
    pub fn build(vertices: Vertices, mut triangles: Vec<[u32; 3]>) -> Result<Self> {
        let (validity, bounds) = rayon::join(|| validate(&vertices, &triangles), || bounds_of(&vertices.positions));
        validity.map_err(Error::Invalid)?;
        let Vertices { mut positions, normals, mut colors, mut uvs } = vertices;
        let is_averaged = matches!(normals, Normals::Averaged);
        let mut given = if let Normals::Given(given) = normals { normals::completed(given, &triangles) } else { None };
        let mut points = None;
        if triangles.is_empty() {
            let (cloud, estimated) = Points::of(&positions, bounds, given.is_some());
            points = Some(cloud);
            if let Some(estimated) = estimated {
                given = normals::completed(estimated, &triangles);
            }
        }
        let shading = match given {
            Some(given) => given,
            None if is_averaged || points.is_some() => normals::averaged(&positions, &mut triangles),
            None => normals::creased(&positions, &mut triangles, bounds),
        };
        let with_copies = || (0..positions.len() as u32).chain(shading.copies.iter().copied()).collect();
        let source = Source { vertices: (!shading.copies.is_empty()).then(with_copies), ..Source::default() };
        shading.extend_to_copies(&mut positions);
        if let Some(colors) = &mut colors {
            shading.extend_to_copies(colors);
        }
        if let Some(uvs) = &mut uvs {
            shading.extend_to_copies(uvs);
        }
        Ok(Self {
            positions,
            normals: shading.normals,
            colors,
            uvs,
            triangles,
            points,
            bounds,
            part_starts: Vec::new(),
            has_parts_colors: false,
            source,
        })
    }

    /// The same mesh with an RGBA colour for each position.
    pub(crate) fn colored(self, colors: Vec<[u8; 4]>) -> Self {
        Self { colors: Some(colors), ..self }
    }

    pub(crate) fn transform_uvs(&mut self, transform: Affine2) {
        self.uvs.iter_mut().flatten().for_each(|uv| *uv = transform.transform_point2(*uv));
    }

    /// Extracts a range of the triangles as a mesh, with only the vertices that they use.
    pub(crate) fn piece(&self, triangles: Range<usize>) -> Self {
        let (mut kept, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut renumber = |vertex: u32| {
            *numbers.entry(vertex).or_insert_with(|| {
                kept.push(vertex);
                kept.len() as u32 - 1
            })
        };
        let faces = triangles.clone().map(|triangle| self.face(triangle)).collect();
        let triangles = self.triangles[triangles].iter().map(|triangle| triangle.map(&mut renumber)).collect();
        let positions = select(&self.positions, &kept);
        Self {
            normals: select(&self.normals, &kept),
            colors: self.colors().map(|colors| select(colors, &kept)),
            uvs: self.uvs().map(|uvs| select(uvs, &kept)),
            bounds: bounds_of(&positions),
            points: None,
            part_starts: Vec::new(),
            has_parts_colors: false,
            source: Source {
                vertices: Some(kept.iter().map(|&vertex| self.file_vertex(vertex)).collect()),
                faces: Some(faces),
                properties: self.source.properties.clone(),
                ..self.source
            },
            positions,
            triangles,
        }
    }

    /// Each vertex's position.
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

    /// Each vertex's texture coordinates, if the mesh has any.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.uvs.as_deref()
    }

    /// How to draw the mesh as a point cloud, if it has no triangles.
    pub fn points(&self) -> Option<Points> {
        self.points
    }

    /// Three vertex indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around the positions.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }
}

fn bounds_of(positions: &[Vec3]) -> Bounds {
    Bounds::around(positions.iter().map(|position| position.as_dvec3()))
}

fn validate(vertices: &Vertices, triangles: &[[u32; 3]]) -> Result<(), String> {
    let Vertices { positions, normals, colors, uvs } = vertices;
    if positions.is_empty() {
        return Err("a mesh needs at least one vertex".into());
    }
    let normals = if let Normals::Given(normals) = normals { Some(normals.len()) } else { None };
    let lengths = [normals, colors.as_ref().map(Vec::len), uvs.as_ref().map(Vec::len)];
    if let Some(length) = lengths.into_iter().flatten().find(|&length| length != positions.len()) {
        return Err(format!("a mesh has {} positions, but {length} normals, colours or UVs", positions.len()));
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

/// One mesh of a [`Model`], with its transform and material.
#[derive(Clone, Debug)]
pub struct Part {
    /// The mesh, which instances share.
    pub mesh: Arc<Mesh>,
    /// The part's transform. It includes the offset of a mesh that was recentred to fit `f32`.
    pub model_from_mesh: DAffine3,
    /// The colour that the file gives the part.
    pub color: Option<Vec3>,
    /// The texture that multiplies `color`, if the mesh has UVs.
    pub texture: Option<Arc<Texture>>,
}

impl Part {
    pub(super) fn bounds(&self) -> Bounds {
        self.mesh.bounds().transformed(self.model_from_mesh)
    }
}

impl From<Mesh> for Part {
    fn from(mesh: Mesh) -> Self {
        Self { mesh: Arc::new(mesh), model_from_mesh: DAffine3::IDENTITY, color: None, texture: None }
    }
}

/// All that a mesh file holds.
#[derive(Clone, Debug)]
pub struct Model {
    /// The model's meshes.
    pub parts: Vec<Part>,
    /// How many vertices the file has, before any are copied at creases and seams.
    pub vertex_count: usize,
    /// Whether +X is a patient's right, +Y the front and +Z the head.
    pub is_ras: bool,
}

impl Model {
    /// The box around every part, in the file's own coordinates.
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(Part::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The smallest box around every vertex. It is slower than [`Self::bounds`], and tighter where a part is rotated.
    pub fn exact_bounds(&self) -> Bounds {
        let placed = |part: &Part| {
            Bounds::around(part.mesh.positions().iter().map(|at| part.model_from_mesh.transform_point3(at.as_dvec3())))
        };
        self.parts.iter().map(placed).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        vec![Part::from(mesh)].into()
    }
}

impl From<Vec<Part>> for Model {
    fn from(parts: Vec<Part>) -> Self {
        Self { vertex_count: parts.iter().map(|part| part.mesh.positions().len()).sum(), parts, is_ras: false }
    }
}

/// The matrix that transforms normals, to about unit length. It is built from cofactors, so the input may be singular.
pub(crate) fn normal_matrix(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DMat3 {
    let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
    let longest = cofactors.map(DVec3::length).into_iter().fold(0.0, f64::max);
    DMat3::from_cols(cofactors[0], cofactors[1], cofactors[2]) / longest
}
