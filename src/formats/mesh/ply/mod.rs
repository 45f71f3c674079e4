//! Stanford PLY, as text or in either byte order: vertices, faces and triangle strips, with their normals, colours,
//! textures and other values.
//!
//! Written here because `ply-rs` and `ply-rs-bw` hand over each value by its property's name, and refuse a stray
//! header line.

mod columns;
mod faces;
mod header;
#[cfg(test)]
mod tests;
mod values;
mod vertices;

use std::path::Path;

use self::faces::{FaceData, FacesByTexture};
use self::header::{Element, Header, Property};
use self::values::{Binary, Values};
use super::geometry::{Geometry, Paint, UPWARD_V, short_faces, space_in};
use super::texture;
use crate::data::{Model, ScalarType};
use crate::formats::io::{Neighbours, Numbers, as_index, file};
use crate::formats::{Parsed, Remarks, not_read};

pub fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    // Only a text editor adds a byte order mark, and binary data would not survive decoding.
    let text = encoding_rs::Encoding::for_bom(bytes).map(|_| file::decode(bytes));
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let header = Header::parse(bytes, remarks)?;
    let (mut geometry, by_texture, face_data) = match header.byte_order {
        None => read_elements(&header, Numbers::new(bytes, header.length), remarks),
        Some(order) => {
            read_elements(&header, Binary { rest: &bytes[header.length..], order, file_length: bytes.len() }, remarks)
        }
    }?;
    let paths: Vec<_> = header.textures.iter().map(|name| neighbours.find(name)).collect();
    let wanted = by_texture.keys().filter_map(|&number| paths.get(number).filter(|_| geometry.uvs.is_some()));
    let read = |path: &Path, remarks: &mut Remarks| texture::read(path, remarks).map(Into::into);
    let textures = texture::read_each(wanted.map(|path| &**path), read, remarks);
    if textures.is_empty() {
        geometry.uvs = None;
    }
    let (mut plain_rows, mut painted_rows) = (Vec::new(), Vec::new());
    for (number, (faces, rows)) in by_texture {
        if let Some(texture) = paths.get(number).and_then(|path| textures.get(&**path)) {
            let paint = Paint { color: None, texture: Some(texture.clone()), texture_from_uv: UPWARD_V };
            geometry.painted.push((faces, paint));
            painted_rows.extend(rows);
        } else {
            geometry.faces.append(faces);
            plain_rows.extend(rows);
        }
    }
    face_data.apply_values(&[plain_rows, painted_rows].concat(), &mut geometry);
    let model = Geometry { space: space_in(&bytes[..header.length]), ..geometry }.into_model()?;
    // Faces with corners of their own add vertices that the file does not have.
    let declared = header.elements.iter().find(|element| element.name == "vertex").map_or(0, |element| element.count);
    let is_cloud = model.parts[0].mesh.triangles().is_empty();
    Ok(Model { vertex_count: if is_cloud { model.vertex_count } else { declared }, ..model })
}

fn read_elements<'a>(
    header: &'a Header,
    mut values: impl Values,
    remarks: &mut Remarks,
) -> Parsed<(Geometry, FacesByTexture, FaceData<'a>)> {
    let mut vertex_elements = header.elements.iter().filter(|element| element.name == "vertex");
    let (Some(vertices), None) = (vertex_elements.next(), vertex_elements.next()) else {
        return Err("the header must declare one `vertex` element".into());
    };
    let has_faces = |element: &Element| element.count > 0 && matches!(&*element.name, "face" | "tristrips");
    let (mut geometry, is_cloud) = (Geometry::default(), !header.elements.iter().any(has_faces));
    let mut by_texture = FacesByTexture::new();
    let mut face_data = match header.elements.iter().filter(|element| has_faces(element)).collect::<Vec<_>>()[..] {
        [faces] if faces.name == "face" => FaceData::of(faces, !header.textures.is_empty()),
        _ => FaceData::default(),
    };
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let Element { name, count, properties } = element;
        if *count > values.most_rows(properties.iter().map(|property| property.list_length.unwrap_or(property.scalar)))
        {
            return Err(format!("the file is too short for the {count} rows of `{name}` that its header declares"));
        }
        match name.as_str() {
            "vertex" => vertices::read(element, is_cloud, &mut values, &mut geometry, remarks)?,
            "face" => faces::read::<false>(element, vertices.count, &mut values, &mut face_data, &mut by_texture)?,
            "tristrips" => faces::read::<true>(element, vertices.count, &mut values, &mut face_data, &mut by_texture)?,
            _ => (0..*count).try_for_each(|_| skip(properties, &mut values))?,
        }
    }
    if let unknown @ 1.. = vertices.count - geometry.positions.len() {
        remarks.push(format!("has points that are NaN, {unknown} in all, which are left out."));
    }
    if let Some(place) = values.leftover() {
        remarks.push(format!("goes on after all that its header declares ({place}); the rest is ignored."));
    }
    remarks.extend(left_out(header));
    let declared = header.elements.iter().filter(|element| element.name == "face").map(|element| element.count);
    let kept = by_texture.values().map(|(faces, _)| faces.count());
    remarks.extend(short_faces(declared.sum::<usize>().saturating_sub(kept.sum())));
    face_data.apply_uvs(&mut geometry);
    by_texture.retain(|_, (faces, _)| faces.count() > 0);
    Ok((geometry, by_texture, face_data))
}

/// A remark on the elements and lists that are not read, if there are any.
fn left_out(header: &Header) -> Option<String> {
    let mut names = Vec::new();
    for Element { name, properties, .. } in header.elements.iter().filter(|element| element.count > 0) {
        let is_read = |property: &&Property| match property.list_length {
            Some(_) if property.name == "texcoord" => !header.textures.is_empty(),
            Some(_) => matches!(&*property.name, "vertex_indices" | "vertex_index"),
            None => name != "tristrips",
        };
        match name.as_str() {
            "vertex" | "face" | "tristrips" => {
                names.extend(properties.iter().filter(|own| !is_read(own)).map(|own| &own.name))
            }
            _ => names.push(name),
        }
    }
    not_read(names)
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
