//! The `face` and `tristrips` elements, with any colour or texture coordinates that a face has of its own.

use std::collections::BTreeMap;

use glam::{Vec2, Vec4};

use super::columns::{ColorColumns, columns, read_number};
use super::header::Element;
use super::list_length;
use super::values::Values;
use crate::data::{Mesh, Normals, ScalarType};
use crate::formats::Parsed;
use crate::formats::geometry::Geometry;
use crate::formats::numbers::as_index;
use crate::formats::polygons::Faces;

/// The faces of each texture, by its number.
pub(super) type FacesByTexture = BTreeMap<usize, Faces>;

/// Where faces have colours or texture coordinates of their own, each corner becomes a vertex of its own.
#[derive(Default)]
pub(super) struct Corners {
    /// The file's vertex for each. Without such faces it is empty.
    vertices: Vec<u32>,
    colors: Option<(ColorColumns, Vec<Vec4>)>,
    uvs: Option<Vec<Vec2>>,
}

impl Corners {
    /// For an element of faces that is the file's only one. `has_texture` says whether its UVs would be of use.
    pub fn of(element: &Element, has_texture: bool) -> Self {
        let has_uvs =
            has_texture && element.properties.iter().any(|own| own.name == "texcoord" && own.list_length.is_some());
        let colors = ColorColumns::of(&element.properties).map(|columns| (columns, Vec::new()));
        Self { vertices: Vec::new(), colors, uvs: has_uvs.then(Vec::new) }
    }

    fn is_used(&self) -> bool {
        self.colors.is_some() || self.uvs.is_some()
    }

    /// Replaces each of a face's `indices` by that of a new vertex. A face with no texture lists no `uvs`.
    fn add(&mut self, indices: &mut [u32], row: &[f64], uvs: &[f64]) -> Parsed<()> {
        if self.vertices.len() + indices.len() > Mesh::MAX_ELEMENTS {
            return Err(format!("its faces have more corners than the limit of {}", Mesh::MAX_ELEMENTS));
        }
        for (corner, index) in indices.iter_mut().enumerate() {
            let own = self.vertices.len() as u32;
            self.vertices.push(std::mem::replace(index, own));
            if let Some((columns, colors)) = &mut self.colors {
                colors.push(columns.in_row(row));
            }
            if let Some(all) = &mut self.uvs {
                all.push(uvs.as_chunks().0.get(corner).map_or(Vec2::ZERO, |&[u, v]| Vec2::new(u as f32, v as f32)));
            }
        }
        Ok(())
    }

    /// Puts the corners in the place of `geometry`'s vertices. The vertices' own colours, being finer, come first.
    pub fn apply(self, geometry: &mut Geometry) {
        fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
            indices.iter().map(|&index| values[index as usize]).collect()
        }
        if self.vertices.is_empty() {
            return;
        }
        geometry.positions = pick(&geometry.positions, &self.vertices);
        if let Normals::Given(normals) = &mut geometry.normals {
            *normals = pick(normals, &self.vertices);
        }
        let of_faces = self.colors.map(|(columns, colors)| columns.to_bytes(&colors));
        geometry.colors = geometry.colors.as_ref().map(|colors| pick(colors, &self.vertices)).or(of_faces);
        geometry.uvs = self.uvs.or(geometry.uvs.as_ref().map(|uvs| pick(uvs, &self.vertices)));
    }
}

/// Each row is a polygon, or with `STRIPS` a run of triangle strips with −1 between them.
pub(super) fn read<const STRIPS: bool>(
    element: &Element,
    vertex_count: usize,
    values: &mut impl Values,
    corners: &mut Corners,
    by_texture: &mut FacesByTexture,
) -> Parsed<()> {
    let Element { name, count, properties } = element;
    let indices = properties.iter().enumerate().find_map(|(column, property)| {
        let length = property.list_length.filter(|_| matches!(&*property.name, "vertex_indices" | "vertex_index"))?;
        Some((column, length, property.scalar))
    });
    let (index_column, length, scalar) =
        indices.ok_or(format!("the `{name}` element needs the list `vertex_indices`"))?;
    let uv_column = properties.iter().position(|property| corners.uvs.is_some() && property.name == "texcoord");
    let texture_column = columns(properties, ["texnumber"]);

    let is_usual = !STRIPS && properties.len() == 1 && length.size() == 1;
    let is_usual = is_usual && matches!(scalar, ScalarType::Int32 | ScalarType::Uint32);
    let triangles = if is_usual { values.take_triangles(*count, vertex_count) } else { Vec::new() };
    let (taken, first_faces) = (triangles.len(), by_texture.entry(0).or_default());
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
        let faces = by_texture.entry(texture).or_default();
        if STRIPS {
            indices.split(|&index| index == u32::MAX).for_each(|strip| faces.push_strip(strip));
            continue;
        }
        if corners.is_used() {
            corners.add(&mut indices, &row, &uvs)?;
        }
        faces.push(&indices);
    }
    Ok(())
}
