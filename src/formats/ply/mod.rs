//! Stanford PLY, as text or in either byte order: vertices, their normals and colours, faces and triangle strips.
//!
//! Written here because `ply-rs` and `ply-rs-bw` hand over each value by its property's name, and refuse a stray
//! header line.

mod header;
#[cfg(test)]
mod tests;
mod values;
mod vertices;

use self::header::{Element, Header, Property};
use self::values::{Binary, Values};
use super::geometry::{Geometry, space_in};
use super::numbers::{Numbers, as_index};
use super::polygons::Faces;
use super::{Parsed, Remarks, file};
use crate::data::{Model, ScalarType};

pub(super) fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    // Only a text editor adds a byte order mark, and binary data would not survive decoding.
    let text = encoding_rs::Encoding::for_bom(bytes).map(|_| file::decode(bytes));
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let header = Header::parse(bytes, remarks)?;
    let geometry = match header.byte_order {
        None => read_elements(&header, Numbers::new(bytes, header.length), remarks),
        Some(order) => {
            read_elements(&header, Binary { rest: &bytes[header.length..], order, file_length: bytes.len() }, remarks)
        }
    }?;
    Geometry { space: space_in(&bytes[..header.length]), ..geometry }.into_model()
}

fn read_elements(header: &Header, mut values: impl Values, remarks: &mut Remarks) -> Parsed<Geometry> {
    let mut vertex_elements = header.elements.iter().filter(|element| element.name == "vertex");
    let (Some(vertices), None) = (vertex_elements.next(), vertex_elements.next()) else {
        return Err("the header must declare one `vertex` element".into());
    };
    let has_faces = |element: &Element| element.count > 0 && matches!(&*element.name, "face" | "tristrips");
    let (mut geometry, is_cloud) = (Geometry::default(), !header.elements.iter().any(has_faces));
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let Element { name, count, properties } = element;
        if *count > values.most_rows(properties.iter().map(|property| property.list_length.unwrap_or(property.scalar)))
        {
            return Err(format!("the file is too short for the {count} rows of `{name}` that its header declares"));
        }
        match name.as_str() {
            "vertex" => vertices::read(element, is_cloud, &mut values, &mut geometry)?,
            "face" => read_faces::<false>(element, vertices.count, &mut values, &mut geometry.faces)?,
            "tristrips" => read_faces::<true>(element, vertices.count, &mut values, &mut geometry.faces)?,
            _ => (0..*count).try_for_each(|_| skip(properties, &mut values))?,
        }
    }
    if let unknown @ 1.. = vertices.count - geometry.positions.len() {
        remarks.push(format!("has points that are NaN, {unknown} in all, which are left out."));
    }
    if let Some(place) = values.leftover() {
        remarks.push(format!("goes on after all that its header declares ({place}); the rest is ignored."));
    }
    Ok(geometry)
}

#[inline]
fn list_length(scalar: ScalarType, values: &mut impl Values) -> Parsed<usize> {
    let length = values.next(scalar)?;
    as_index(length, usize::MAX).ok_or_else(|| values.fault(format_args!("a list cannot have {length} items")))
}

#[inline]
fn skip(properties: &[Property], values: &mut impl Values) -> Parsed<()> {
    for property in properties {
        for _ in 0..property.list_length.map_or(Ok(1), |scalar| list_length(scalar, values))? {
            values.next(property.scalar)?;
        }
    }
    Ok(())
}

/// Each row is a polygon, or with `STRIPS` a run of triangle strips with −1 between them.
fn read_faces<const STRIPS: bool>(
    element: &Element,
    vertex_count: usize,
    values: &mut impl Values,
    faces: &mut Faces,
) -> Parsed<()> {
    let Element { name, count, properties } = element;
    let indices = properties.iter().enumerate().find_map(|(column, property)| {
        let length = property.list_length.filter(|_| matches!(&*property.name, "vertex_indices" | "vertex_index"))?;
        Some((column, length, property.scalar))
    });
    let (column, length, scalar) = indices.ok_or(format!("the `{name}` element needs the list `vertex_indices`"))?;
    let add = if STRIPS { Faces::push_strip } else { Faces::push };

    let mut corners = Vec::new();
    let is_usual = !STRIPS && properties.len() == 1 && length.size() == 1;
    let is_usual = is_usual && matches!(scalar, ScalarType::Int32 | ScalarType::Uint32);
    let triangles = if is_usual { values.take_triangles(*count, vertex_count) } else { Vec::new() };
    let taken = triangles.len();
    faces.append(triangles.into());
    faces.reserve(count - taken);
    for row in taken..*count {
        skip(&properties[..column], values)?;
        for _ in 0..list_length(length, values)? {
            let index = values.next(scalar)?;
            match as_index(index, vertex_count) {
                Some(index) => corners.push(index as u32),
                None if STRIPS && index == -1.0 => add(faces, corners.drain(..).as_slice()),
                None => {
                    return Err(values.fault(format_args!(
                        "{name} {row} names vertex {index}, but the file has {vertex_count} vertices, from 0"
                    )));
                }
            }
        }
        add(faces, &corners);
        corners.clear();
        skip(&properties[column + 1..], values)?;
    }
    Ok(())
}
