//! What the simple mesh formats come down to, and its way to a [`Model`].

use std::sync::Arc;

use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::Parsed;
use super::array::Array;
use super::numbers::as_index;
use super::placement::Space;
use super::polygons::{Faces, in_threes};
use crate::data::{Bounds, Domain, Mesh, Model, Normals, Part, Property, Source, Texture, Vertices, select};

/// The most parts in a model, counting each instance.
pub(super) const MAX_PARTS: usize = 1 << 20;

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
    /// One for each face, those of `faces` first. The vertices' own colours, being finer, are drawn in their place.
    pub face_colors: Option<Vec<[u8; 4]>>,
    /// The file's vertex for each position, unless their indices are the same.
    pub file_vertices: Option<Vec<u32>>,
    /// Those of faces are in the order of `face_colors`.
    pub properties: Vec<Property>,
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
    /// From three coordinates for each vertex and three indices for each triangle.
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
        // Shading the whole first keeps it smooth where one material meets another.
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
        Ok(Model { parts, vertex_count, is_ras: self.space.is_patients() })
    }
}

/// A part, with the number of vertices that its file gives it.
pub(super) type CountedPart = (Part, usize);

/// From parts that are in their places.
pub(super) fn model_of_parts(parts: Vec<CountedPart>) -> Parsed<Model> {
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

/// Refuses a position that `f32` cannot hold.
pub(super) fn check_finite(positions: &[DVec3]) -> Parsed<()> {
    match positions.par_iter().with_min_len(1 << 15).position_first(|position| !position.as_vec3().is_finite()) {
        Some(vertex) => Err(format!("vertex {vertex} must have finite coordinates")),
        None => Ok(()),
    }
}

/// Numbers from a file as the indices of its `count` vertices.
pub(super) fn vertex_indices(array: &Array, count: usize) -> Parsed<Vec<u32>> {
    let indices = array.rows(|[index]| as_index(index, count).map_or(u32::MAX, |index| index as u32));
    if !indices.contains(&u32::MAX) {
        return Ok(indices);
    }
    let wrong = array.get(indices.iter().take_while(|&&index| index != u32::MAX).count());
    Err(format!("a face names vertex {wrong}, but the file has {count} vertices, from 0"))
}
