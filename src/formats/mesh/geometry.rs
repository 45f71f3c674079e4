//! The intermediate form that the simple mesh formats share, and its conversion to a [`Model`].

use std::sync::Arc;

use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::polygons::{Faces, in_threes};
use crate::data::{Bounds, Domain, Mesh, Model, Normals, Part, Property, Source, Texture, Vertices, select};
use crate::formats::Parsed;
use crate::formats::io::{Array, as_index};
use crate::formats::volume::Space;

/// The most parts in a model, counting each instance.
pub const MAX_PARTS: usize = 1 << 20;

/// The colour of an uncoloured face or vertex in a mesh where others are coloured.
pub const NO_COLOR: [u8; 4] = [170, 170, 170, 255];

#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<DVec3>,
    pub normals: Normals,
    /// One colour for each position. The same holds for `uvs`.
    pub colors: Option<Vec<[u8; 4]>>,
    pub uvs: Option<Vec<Vec2>>,
    /// Faces with no material, whose indices are in range. With none here or in `painted`, this is a point cloud.
    pub faces: Faces,
    /// Faces that have a material.
    pub painted: Vec<(Faces, Paint)>,
    /// One colour for each face, starting with `faces`. Vertex colours, being finer, take precedence.
    pub face_colors: Option<Vec<[u8; 4]>>,
    /// The file's index for each position, or `None` if the indices are the same.
    pub file_vertices: Option<Vec<u32>>,
    /// Per-face properties are in the order of `face_colors`.
    pub properties: Vec<Property>,
    pub space: Space,
}

/// Flips UVs whose v runs upwards, as in OBJ and PLY, to texture coordinates whose v runs downwards.
pub const UPWARD_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// The parts of a file's material that are drawn.
#[derive(Clone, Default)]
pub struct Paint {
    pub color: Option<Vec3>,
    pub texture: Option<Arc<Texture>>,
    /// Maps the file's UVs to texture coordinates.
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
    /// Builds geometry from three coordinates for each vertex and three indices for each triangle.
    pub fn of_triangles(coordinates: &Array, indices: &Array) -> Parsed<Self> {
        let positions = coordinates.rows(DVec3::from_array);
        check_finite(&positions)?;
        let faces = in_threes(vertex_indices(indices, positions.len())?).into();
        Ok(Self { faces, positions, ..Self::default() })
    }

    pub fn into_model(mut self) -> Parsed<Model> {
        let vertex_count = self.positions.len();
        if vertex_count == 0 {
            return Err("the file has no vertices".into());
        }
        let (positions, origin) = recentred(self.positions);
        let (mut triangles, mut source, mut groups) = (Vec::new(), Source::default(), Vec::new());
        let mut faces_before = 0;
        for (faces, paint) in [(self.faces, Paint::default())].into_iter().chain(self.painted) {
            let (start, count) = (triangles.len(), faces.count() as u32);
            let (own_triangles, own_faces) = faces.triangulate(&positions);
            if own_faces.is_some() || source.faces.is_some() {
                let all = source.faces.get_or_insert_with(|| (0..faces_before).collect());
                all.extend(own_faces.unwrap_or_else(|| (0..count).collect()).iter().map(|face| faces_before + face));
            }
            if start == 0 {
                triangles = own_triangles;
            } else {
                triangles.extend(own_triangles);
            }
            groups.push((start..triangles.len(), paint));
            faces_before += count;
        }
        groups.retain(|(range, _)| !range.is_empty());

        let mut vertices = Vertices { positions, normals: self.normals, colors: self.colors, uvs: self.uvs };
        source.vertices = self.file_vertices;
        match self.face_colors.filter(|_| !triangles.is_empty()) {
            Some(colors) if vertices.colors.is_none() => {
                color_faces(&mut vertices, &mut triangles, &mut source, &colors)
            }
            Some(colors) => {
                let values = colors.as_flattened().iter().map(|&byte| byte.into()).collect();
                self.properties.push(Property::new("color", Domain::Face, 4, values));
            }
            None => {}
        }
        source.properties = self.properties.into();
        // Computing normals before splitting the mesh keeps it smooth where one material meets another.
        let mesh = Mesh::build(vertices, triangles).map_err(|error| error.to_string())?.with_source(source);
        let model_from_mesh = self.space.world_from_file() * DAffine3::from_translation(origin);
        let parts = match &groups[..] {
            [] => vec![Paint::default().apply(mesh, model_from_mesh)],
            [(_, paint)] => vec![paint.apply(mesh, model_from_mesh)],
            _ => groups
                .par_iter()
                .map(|(range, paint)| paint.apply(mesh.piece(range.clone()), model_from_mesh))
                .collect(),
        };
        Ok(Model { parts, vertex_count, is_ras: self.space.is_anatomical() })
    }
}

/// A part, with the number of vertices that its file gives it.
pub type CountedPart = (Part, usize);

/// Builds a model from parts whose transforms are final.
pub fn model_of_parts(parts: Vec<CountedPart>) -> Parsed<Model> {
    let is_finite = |(part, _): &CountedPart| {
        part.mesh.bounds().corners().iter().all(|&at| part.model_from_mesh.transform_point3(at).as_vec3().is_finite())
    };
    if parts.is_empty() {
        return Err("its scene has no triangles or points".into());
    }
    if !parts.iter().all(is_finite) {
        return Err("a part's transform is not finite".into());
    }
    let vertex_count = parts.iter().map(|part| part.1).sum();
    Ok(Model { parts: parts.into_iter().map(|part| part.0).collect(), vertex_count, is_ras: false })
}

/// Gives each vertex the colour of its first face, and a copy for each corner of a face of another colour.
fn color_faces(vertices: &mut Vertices, triangles: &mut [[u32; 3]], source: &mut Source, face_colors: &[[u8; 4]]) {
    let mut colors = vec![None; vertices.positions.len()];
    let mut originals: Vec<_> = (0..colors.len() as u32).collect();
    for (index, triangle) in triangles.iter_mut().enumerate() {
        let color = face_colors[source.faces.as_ref().map_or(index, |faces| faces[index] as usize)];
        for vertex in triangle {
            if *colors[*vertex as usize].get_or_insert(color) != color {
                originals.push(std::mem::replace(vertex, colors.len() as u32));
                colors.push(Some(color));
            }
        }
    }
    vertices.positions = select(&vertices.positions, &originals);
    vertices.uvs = vertices.uvs.as_ref().map(|uvs| select(uvs, &originals));
    if let Normals::Given(normals) = &mut vertices.normals {
        *normals = select(normals, &originals);
    }
    vertices.colors = Some(colors.into_iter().map(|color| color.unwrap_or([255; 4])).collect());
    source.vertices = Some(source.vertices.as_ref().map(|known| select(known, &originals)).unwrap_or(originals));
    source.has_face_colors = true;
}

/// Converts positions to `f32` relative to an origin, and returns both. The origin is their centre if they lie so far
/// out that `f32` would lose their detail, and otherwise zero.
pub fn recentred(positions: Vec<DVec3>) -> (Vec<Vec3>, DVec3) {
    const FAR_IN_SIZES: f64 = 10.0;
    const BATCH: usize = 1 << 15;
    let boxes = positions.par_chunks(BATCH).map(|batch| Bounds::around(batch.iter().copied()));
    let bounds = boxes.reduce(|| Bounds::EMPTY, Bounds::union);
    let is_far = bounds.center().abs().max_element() > FAR_IN_SIZES * bounds.size().max_element();
    let origin = if is_far { bounds.center() } else { DVec3::ZERO };
    (positions.into_par_iter().with_min_len(BATCH).map(|position| (position - origin).as_vec3()).collect(), origin)
}

/// A remark on the faces that have too few corners to be drawn, if there are any.
pub fn short_faces(count: usize) -> Option<String> {
    (count > 0).then(|| format!("has faces of fewer than three corners, {count} in all, which are left out."))
}

/// The coordinate space that a header names, as 3D Slicer writes it.
pub fn space_in(header: &[u8]) -> Space {
    let marks = [(b"SPACE=LPS", Space::Lps), (b"SPACE=RAS", Space::Ras)];
    let found = marks.into_iter().find(|(mark, _)| memchr::memmem::find(header, *mark).is_some());
    found.map_or(Space::Plain, |(_, space)| space)
}

/// Converts a colour channel that runs from 0 to `full` to a byte.
pub fn color_byte(value: f64, full: f64) -> u8 {
    (value * (255.0 / full) + 0.5) as u8
}

/// Guesses the full scale of floating-point colours from the brightest: 1, or 255 as some scanners write.
pub fn full_channel(brightest: f32) -> f64 {
    if brightest < 2.0 { 1.0 } else { 255.0 }
}

/// Refuses a position that `f32` cannot hold.
pub fn check_finite(positions: &[DVec3]) -> Parsed<()> {
    match positions.par_iter().with_min_len(1 << 15).position_first(|position| !position.as_vec3().is_finite()) {
        Some(vertex) => Err(format!("vertex {vertex} must have finite coordinates")),
        None => Ok(()),
    }
}

/// Converts `array` to vertex indices, and checks that they are below `count`.
pub fn vertex_indices(array: &Array, count: usize) -> Parsed<Vec<u32>> {
    let indices = array.rows(|[index]| as_index(index, count).map_or(u32::MAX, |index| index as u32));
    if !indices.contains(&u32::MAX) {
        return Ok(indices);
    }
    let wrong = array.get(indices.iter().take_while(|&&index| index != u32::MAX).count());
    Err(format!("a face names vertex {wrong}, but the file has {count} vertices, from 0"))
}

/// Returns the distinct `indices` in rising order, and replaces each index by its position in that list.
pub fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}
