//! Chooses the reader for a transfer function's file by its name.

use std::path::Path;

use glam::Vec3;

use super::{paraview, slicer};
use crate::data::{Basis, TransferFunction};
use crate::formats::Parsed;
use crate::formats::io::file;
use crate::{Error, Result};

const TABLE_BYTES: usize = 256 * 4;

/// Whether `path` names a `.dat` lookup table, which is indexed from 0 to 255 and not by a volume's values.
fn is_table(path: &Path) -> bool {
    file::lowercase_name(path).ends_with(".dat")
}

/// Reads a ParaView `.json` preset, a 3D Slicer `.vp` or `.vp.json`, or a `.dat` table, with its numbers unconverted.
/// [`Assets`](crate::assets::Assets) fits the numbers to each volume.
pub fn read_transfer(path: &Path) -> Result<TransferFunction> {
    Ok(read_transfer_with_basis(path)?.0)
}

/// The basis as far as it can be told from the file's name alone.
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
    let (colors, opacities) = (0..).zip(file::read_nonempty(path)?.as_chunks().0).map(point).unzip();
    Ok(TransferFunction { colors, opacities })
}
