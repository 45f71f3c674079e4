//! FreeSurfer's volumes: `.mgh`, and `.mgz`, which is the same gzipped.
//!
//! Written here because `neuroformats` reads every frame, one number at a time.

use std::io::Read;

use glam::{DMat3, DVec3};

use super::array::Array;
use super::binary::ByteOrder;
use super::grid::{Axis, Grid};
use super::placement::{Space, spacing_or_one};
use super::storage::{Prefix, Storage};
use super::stream::{self, Packing};
use super::{Parsed, Reading, file};
use crate::data::{ScalarType, Volume};

const HEADER_BYTES: usize = 284;
/// The directions of a conformed volume's axes: left, inferior and anterior.
const CONFORMED: DMat3 = DMat3::from_cols(DVec3::NEG_X, DVec3::NEG_Z, DVec3::Y);

pub(super) fn read(reading: &mut Reading) -> Parsed<Volume> {
    let packing = Packing::by_content(reading.path)?;
    let mut header = [0; HEADER_BYTES];
    stream::open(reading.path, 0, packing)?.read_exact(&mut header).map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => "the file ends inside its header".into(),
        _ => file::describe(error),
    })?;
    let numbers =
        |offset: usize, scalar| Array { bytes: header[offset..].into(), scalar, order: ByteOrder::Big }.values();
    let [1.0, x, y, z, frames, code, ..] = numbers(0, ScalarType::Int32)[..] else {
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
    let grid = Grid::new(Axis::space_first([x, y, z, frames].map(|length| length as u64)), scalar, ByteOrder::Big)?;
    // The scan's parameters and its history follow the voxels.
    let storage = Storage { prefix: Prefix::Bytes(HEADER_BYTES as u64), ..Storage::whole_file(reading.path, packing) };
    let voxels = storage.read_with_rest(&grid, reading)?.0;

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

/// The turn from the coordinates that FreeSurfer's surfaces are stored in to the scanner's, given the `directions` of
/// the axes of the volume that they were made from.
pub(super) fn scanner_from_surface(directions: DMat3) -> DMat3 {
    directions * CONFORMED.transpose()
}
