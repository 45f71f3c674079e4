//! Transfer functions' files, by their names.

use std::path::Path;

use glam::Vec3;

use super::{Parsed, file, paraview, slicer};
use crate::data::{Basis, TransferFunction};
use crate::{Error, Result};

const TABLE_BYTES: usize = 256 * 4;

/// Whether `path` names a `.dat` table, whose values are its entries' numbers, 0 to 255, and no volume's own.
fn is_table(path: &Path) -> bool {
    file::lowercase_name(path).ends_with(".dat")
}

/// Reads a ParaView `.json` preset, a 3D Slicer `.vp` or `.vp.json`, or a `.dat` table, with its numbers as they stand.
/// [`Assets`](crate::assets::Assets) fits those to each volume.
pub fn read_transfer(path: &Path) -> Result<TransferFunction> {
    Ok(read_transfer_with_basis(path)?.0)
}

/// What the name of `path` alone tells.
pub(crate) fn basis_by_name(path: &Path) -> Basis {
    if is_table(path) { Basis::Table } else { Basis::Voxels }
}

pub(crate) fn read_transfer_with_basis(path: &Path) -> Result<(TransferFunction, Basis)> {
    match file::lowercase_name(path) {
        _ if is_table(path) => Ok((read_table(path).map_err(|cause| Error::file(path, cause))?, Basis::Table)),
        name if name.ends_with(".vp") => file::parse_text(path, slicer::parse),
        name if name.ends_with(".vp.json") => file::parse_text(path, slicer::parse_json),
        _ => file::parse_text(path, paraview::parse),
    }
}

fn read_table(path: &Path) -> Parsed<TransferFunction> {
    let length = file::length(path)?;
    if length != TABLE_BYTES as u64 {
        return Err(format!("the file has {length} bytes, but a table of 256 × RGBA8 has {TABLE_BYTES}"));
    }
    let point = |(number, entry): (u16, &[u8; 4])| {
        let (value, [red, green, blue, alpha]) = (f32::from(number), entry.map(|byte| f32::from(byte) / 255.0));
        ((value, Vec3::new(red, green, blue)), (value, alpha))
    };
    let (colors, opacities) = (0..).zip(file::read_filled(path)?.as_chunks().0).map(point).unzip();
    Ok(TransferFunction { colors, opacities })
}
