//! FreeSurfer's volumes: `.mgh`, and `.mgz`, which is the same gzipped.
//!
//! Written here because `neuroformats` reads every frame, one number at a time.

use glam::{DMat3, DVec3};

use super::{Axis, Grid, Space, Storage, spacing_or_one};
use crate::data::{Domain, Property, ScalarType, Volume};
use crate::formats::io::{Array, ByteOrder, Packing, stream};
use crate::formats::{ONLY_VALUES, Parsed, Reading};

const HEADER_BYTES: usize = 284;
/// The directions of a conformed volume's axes: left, inferior and anterior.
pub const CONFORMED: DMat3 = DMat3::from_cols(DVec3::NEG_X, DVec3::NEG_Z, DVec3::Y);

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let packing = Packing::by_content(reading.path)?;
    let header = stream::read_start(reading.path, packing, HEADER_BYTES as u64)?;
    if header.len() < HEADER_BYTES {
        return Err("the file ends inside its header".into());
    }
    let numbers = |offset: usize, scalar| big_endian(&header[offset..], scalar);
    let (shape, scalar) = layout(&header)?;
    if shape[0] > 1 && shape[1..3] == [1, 1] {
        return Err(ONLY_VALUES.into());
    }
    let grid = Grid::new(Axis::space_first(shape), scalar, ByteOrder::Big)?;
    // The scan's parameters and its history follow the voxels.
    let voxels = Storage::in_file(reading.path, packing, HEADER_BYTES as u64).read_with_rest(&grid, reading)?.0;

    let (steps, center) = if numbers(28, ScalarType::Int16)[0] > 0.0 {
        let geometry = numbers(30, ScalarType::Float32);
        let spacing = DVec3::from_slice(&geometry).map(spacing_or_one);
        (DMat3::from_cols_slice(&geometry[3..]) * DMat3::from_diagonal(spacing), DVec3::from_slice(&geometry[12..]))
    } else {
        reading.remark("gives no orientation, so it is taken for coronal slices of 1 mm voxels, as FreeSurfer does.");
        (CONFORMED, DVec3::ZERO)
    };
    let origin = center - steps * grid.size.as_dvec3() / 2.0;
    Space::Ras.place(grid.size, voxels, &[steps.x_axis, steps.y_axis, steps.z_axis], origin)
}

/// Parses a file with one row of voxels, one for each vertex of a surface. Each frame becomes a property.
pub fn parse_values(bytes: &[u8], name: &str) -> Parsed<Vec<Property>> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or("the file ends inside its header")?;
    let ([vertices @ (1..), 1, 1, frames @ (1..)], scalar) = layout(header)? else {
        return Err("it holds a volume, and not one row of values".into());
    };
    if vertices * frames > Property::MAX_NUMBERS as u64 || frames > 1 << 16 {
        return Err(format!("its values are past the limit of {} numbers, in 65536 frames", Property::MAX_NUMBERS));
    }
    let length = vertices as usize * scalar.size();
    let data = rest.get(..length * frames as usize).ok_or("the file ends before all its values")?;
    let property = |(frame, number): (&[u8], u64)| {
        let name = if frames == 1 { name.into() } else { format!("{name}_{number}") };
        Property::new(name, Domain::Vertex, 1, big_endian(frame, scalar))
    };
    Ok(data.chunks(length).zip(1..).map(property).collect())
}

/// The lengths along x, y, z and time, and the voxels' type.
fn layout(header: &[u8]) -> Parsed<([u64; 4], ScalarType)> {
    let [1.0, x, y, z, frames, code, ..] = big_endian(header, ScalarType::Int32)[..] else {
        return Err("this is not a FreeSurfer volume: its version is not 1".into());
    };
    let scalar = match code as i32 {
        0 => ScalarType::Uint8,
        1 => ScalarType::Int32,
        3 => ScalarType::Float32,
        4 => ScalarType::Int16,
        10 => ScalarType::Uint16,
        other => return Err(format!("its type is {other}, which is no integer or float that is read")),
    };
    Ok(([x, y, z, frames].map(|length| length as u64), scalar))
}

fn big_endian(bytes: &[u8], scalar: ScalarType) -> Vec<f64> {
    Array { bytes: bytes.into(), scalar, order: ByteOrder::Big }.values()
}
