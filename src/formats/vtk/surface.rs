//! VTK's polygonal data and unstructured grids, as a model.

use glam::DVec3;
use rayon::prelude::*;

use super::Dataset;
use super::arrays::{DataArray, Role, Section};
use super::cells::Surface;
use crate::data::{Domain, Mesh, Model, Normals, Property, select};
use crate::formats::io::{Array, file};
use crate::formats::mesh::geometry::{Geometry, check_finite, model_of_parts};
use crate::formats::{Parsed, Remarks, not_read};

pub(super) fn read(dataset: Dataset, remarks: &mut Remarks) -> Parsed<Model> {
    if dataset.image.is_some() {
        return Err("it holds an image, and no surface; unzip it, and end its name with .vti or .vtk".into());
    }
    if dataset.pieces.iter().flatten().map(DataArray::length).fold(0, u64::saturating_add) > file::MAX_MESH_BYTES {
        return Err(format!("its arrays are past the limit of {} GiB", file::MAX_MESH_BYTES >> 30));
    }
    remarks.extend(not_read(&dataset.left_out));
    let (mut parts, mut room) = (Vec::new(), Property::MAX_NUMBERS as u64);
    for arrays in &dataset.pieces {
        if let Some(points) = arrays.iter().find(|array| array.section == Section::Points && array.tuples > 0) {
            let mut model =
                Geometry { space: dataset.space, ..geometry(points, arrays, &mut room, remarks)? }.into_model()?;
            parts.push((model.parts.swap_remove(0), model.vertex_count));
        }
    }
    remarks.dedup();
    Ok(Model { is_ras: dataset.space.is_anatomical(), ..model_of_parts(parts)? })
}

/// `room` is how many more numbers the file's properties may hold.
fn geometry(points: &DataArray, arrays: &[DataArray], room: &mut u64, remarks: &mut Remarks) -> Parsed<Geometry> {
    if points.components != 3 || points.tuples > Mesh::MAX_ELEMENTS as u64 {
        return Err(format!("it must have at most {} points, of three coordinates each", Mesh::MAX_ELEMENTS));
    }
    let positions = points.decode()?.rows(DVec3::from_array);
    check_finite(&positions)?;
    let Surface { faces, cells, cell_count } = Surface::of(arrays, positions.len(), remarks)?;
    let mut geometry = Geometry { positions, faces, ..Geometry::default() };

    let mut data = Vec::new();
    for array in arrays.iter().filter(|array| matches!(array.section, Section::PointData | Section::CellData)) {
        // Each of a strip's triangles gets a copy of the strip's value.
        let copies = if array.section == Section::CellData { cells.len() as u64 } else { 0 };
        if let Some(left) = room.checked_sub(array.tuples.max(copies).saturating_mul(array.components)) {
            *room = left;
            data.push(array);
        } else {
            let limit = Property::MAX_NUMBERS;
            remarks.push(format!("has named values past the limit of {limit} numbers; the later ones are not read."));
        }
    }
    for (array, numbers) in data.iter().zip(data.par_iter().map(|array| array.decode()).collect::<Vec<_>>()) {
        let (numbers, is_of_points) = (numbers?, array.section == Section::PointData);
        let count = if is_of_points { geometry.positions.len() } else { cell_count };
        if array.tuples != count as u64 {
            return Err(array.blame(format!("it has {} values, but {count} are needed", array.tuples)));
        }
        let is_color = array.is_color() && matches!(array.components, 3 | 4);
        if is_of_points && is_color && geometry.colors.is_none() {
            geometry.colors = Some(colors(array, &numbers));
        } else if !is_of_points && is_color && geometry.face_colors.is_none() {
            geometry.face_colors = Some(select(&colors(array, &numbers), &cells));
        } else if is_of_points && array.role == Role::Normals && array.components == 3 {
            geometry.normals = Normals::Given(numbers.rows(|normal| DVec3::from_array(normal).as_vec3()));
        } else {
            let domain = if is_of_points { Domain::Vertex } else { Domain::Face };
            let mut property = Property::new(&array.name, domain, array.components as usize, numbers.values());
            if !is_of_points {
                property.select(&cells);
            }
            geometry.properties.push(property);
        }
    }
    Ok(geometry)
}

fn colors(array: &DataArray, numbers: &Array) -> Vec<[u8; 4]> {
    let color = |bytes: &[u8]| [bytes[0], bytes[1], bytes[2], bytes.get(3).copied().unwrap_or(255)];
    numbers.bytes.chunks_exact(array.components as usize).map(color).collect()
}
