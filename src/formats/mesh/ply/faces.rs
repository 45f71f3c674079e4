//! The `face` and `tristrips` elements, with any colour, texture coordinates or other values that a face has.

use std::collections::BTreeMap;

use glam::{Vec2, Vec4};

use super::columns::{ColorColumns, columns, named, other_columns, read_number};
use super::header::{Element, Property};
use super::list_length;
use super::values::Values;
use crate::data::{Domain, Mesh, Normals, ScalarType, select};
use crate::formats::Parsed;
use crate::formats::io::as_index;
use crate::formats::mesh::geometry::Geometry;
use crate::formats::mesh::polygons::Faces;

/// The faces of each texture, by texture number. Each face's row is recorded too if there is [`FaceData`].
pub(super) type FacesByTexture = BTreeMap<usize, (Faces, Vec<u32>)>;

/// What the rows of faces hold besides their vertices.
#[derive(Default)]
pub(super) struct FaceData<'a> {
    properties: &'a [Property],
    colors: Option<(ColorColumns, Vec<Vec4>)>,
    other_columns: Vec<usize>,
    others: Vec<f64>,
    /// Where faces have UVs, each corner becomes a new vertex. This lists each corner's vertex in the file.
    corners: Vec<u32>,
    uvs: Option<Vec<Vec2>>,
}

impl<'a> FaceData<'a> {
    /// The element must be the file's only element of faces. UVs are read only if `has_texture`.
    pub fn of(Element { properties, .. }: &'a Element, has_texture: bool) -> Self {
        let has_uvs = has_texture && properties.iter().any(|own| own.name == "texcoord" && own.list_length.is_some());
        let colors = ColorColumns::of(properties);
        let mut used: Vec<_> = colors.into_iter().flat_map(ColorColumns::columns).collect();
        used.extend(columns(properties, ["texnumber"]).iter().flatten());
        Self {
            properties,
            colors: colors.map(|columns| (columns, Vec::new())),
            other_columns: other_columns(properties, &used),
            uvs: has_uvs.then(Vec::new),
            ..Self::default()
        }
    }

    fn has_values(&self) -> bool {
        self.colors.is_some() || !self.other_columns.is_empty()
    }

    /// Records a face's data. With UVs, replaces its `indices` by new vertices. An untextured face lists no `uvs`.
    fn add(&mut self, indices: &mut [u32], row: &[f64], uvs: &[f64]) -> Parsed<()> {
        if let Some((columns, colors)) = &mut self.colors {
            colors.push(columns.in_row(row));
        }
        self.others.extend(self.other_columns.iter().map(|&column| row[column]));
        let Some(all) = &mut self.uvs else { return Ok(()) };
        if all.len() + indices.len() > Mesh::MAX_ELEMENTS {
            return Err(format!("its faces have more corners than the limit of {}", Mesh::MAX_ELEMENTS));
        }
        for (corner, index) in indices.iter_mut().enumerate() {
            self.corners.push(std::mem::replace(index, all.len() as u32));
            all.push(uvs.as_chunks().0.get(corner).map_or(Vec2::ZERO, |&[u, v]| Vec2::new(u as f32, v as f32)));
        }
        Ok(())
    }

    /// If the faces have UVs, replaces `geometry`'s vertices with one vertex for each corner.
    pub fn apply_uvs(&mut self, geometry: &mut Geometry) {
        if self.corners.is_empty() {
            return;
        }
        geometry.positions = select(&geometry.positions, &self.corners);
        if let Normals::Given(normals) = &mut geometry.normals {
            *normals = select(normals, &self.corners);
        }
        geometry.colors = geometry.colors.as_ref().map(|colors| select(colors, &self.corners));
        geometry.uvs = self.uvs.take();
        geometry.file_vertices = Some(std::mem::take(&mut self.corners));
    }

    /// Gives `geometry`'s faces, which came from these `rows`, their colours and other values.
    pub fn apply_values(self, rows: &[u32], geometry: &mut Geometry) {
        geometry.face_colors = self.colors.map(|(columns, colors)| select(&columns.to_bytes(&colors), rows));
        for mut property in named(self.properties, &self.other_columns, &self.others, Domain::Face) {
            property.select(rows);
            geometry.properties.push(property);
        }
    }
}

/// Each row is a polygon, or with `STRIPS` a run of triangle strips with −1 between them.
pub(super) fn read<const STRIPS: bool>(
    element: &Element,
    vertex_count: usize,
    values: &mut impl Values,
    data: &mut FaceData,
    by_texture: &mut FacesByTexture,
) -> Parsed<()> {
    let Element { name, count, properties } = element;
    let indices = properties.iter().enumerate().find_map(|(column, property)| {
        let length = property.list_length.filter(|_| matches!(&*property.name, "vertex_indices" | "vertex_index"))?;
        Some((column, length, property.scalar))
    });
    let (index_column, length, scalar) =
        indices.ok_or(format!("the `{name}` element needs the list `vertex_indices`"))?;
    let uv_column = properties.iter().position(|property| data.uvs.is_some() && property.name == "texcoord");
    let texture_column = columns(properties, ["texnumber"]);

    let is_usual = !STRIPS && properties.len() == 1 && length.size() == 1;
    let is_usual = is_usual && matches!(scalar, ScalarType::Int32 | ScalarType::Uint32);
    let triangles = if is_usual { values.take_triangles(*count, vertex_count) } else { Vec::new() };
    let (taken, first_faces) = (triangles.len(), &mut by_texture.entry(0).or_default().0);
    first_faces.append(triangles.into());
    first_faces.reserve(count - taken);
    let (mut row, mut indices, mut uvs) = (vec![0.0; properties.len()], Vec::new(), Vec::new());
    for number in taken..*count {
        indices.clear();
        uvs.clear();
        for (column, (property, value)) in properties.iter().zip(&mut row).enumerate() {
            match property.list_length {
                Some(length) if column == index_column => {
                    for _ in 0..list_length(length, values)? {
                        let index = values.next(scalar)?;
                        indices.push(match as_index(index, vertex_count) {
                            Some(index) => index as u32,
                            None if STRIPS && index == -1.0 => u32::MAX,
                            None => {
                                return Err(values.fault(format_args!(
                                    "{name} {number} names vertex {index}, but the file has {vertex_count} vertices, from 0"
                                )));
                            }
                        });
                    }
                }
                Some(length) if Some(column) == uv_column => {
                    for _ in 0..list_length(length, values)? {
                        uvs.push(values.next(property.scalar)?);
                    }
                }
                _ => read_number(property, value, values)?,
            }
        }
        // A face with no texture has the number −1.
        let texture = texture_column.map_or(0, |[column]| as_index(row[column], usize::MAX).unwrap_or(usize::MAX));
        let (faces, rows) = by_texture.entry(texture).or_default();
        if STRIPS {
            indices.split(|&index| index == u32::MAX).for_each(|strip| faces.push_strip(strip));
            continue;
        }
        data.add(&mut indices, &row, &uvs)?;
        faces.push(&indices);
        if data.has_values() {
            rows.resize(faces.count(), number as u32);
        }
    }
    Ok(())
}
