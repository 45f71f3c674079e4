//! `.byu` objects: a point count, a triangle count, the points, then three indices from 1 for each triangle.

use super::geometry::Geometry;
use super::numbers::Numbers;
use super::{Parsed, Remarks, file};
use crate::data::{Mesh, Model, Normals};

pub(super) fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let mut numbers = Numbers::new(text.as_bytes(), 0);
    let points = numbers.whole("the point count", 1..Mesh::MAX_ELEMENTS + 1)?;
    let triangles = numbers.whole("the triangle count", 1..Mesh::MAX_ELEMENTS + 1)?;
    let declared = format!("{points} points and {triangles} triangles");
    let advise = |fault| format!("{fault}; is this a triangle mesh with the {declared} that it declares?");

    let mut geometry = Geometry { normals: Normals::Averaged, ..Geometry::default() };
    for point in 1..=points {
        geometry.positions.push(numbers.vector(format_args!("a coordinate of point {point}")).map_err(advise)?);
    }
    for triangle in 1..=triangles {
        let mut corners = [0; 3];
        for corner in &mut corners {
            let index = numbers.whole(format_args!("a point index of triangle {triangle}"), 1..points + 1);
            *corner = index.map_err(advise)? as u32 - 1;
        }
        geometry.faces.push(&corners);
    }
    if let Some(word) = numbers.leftover() {
        remarks.push(format!("goes on after the {declared} that it declares ({word}); the rest is ignored."));
    }
    geometry.into_model()
}
