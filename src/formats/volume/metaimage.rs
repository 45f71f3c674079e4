//! MetaImage (`.mha`, `.mhd`). As in ITK, its coordinates are LPS and `AnatomicalOrientation` is only a label.

use glam::DVec3;

use super::{Axis, Encoding, Grid, Prefix, Space, Storage, data_files, rescaled, spacing_or_one, vector};
use crate::data::{ScalarType, Volume};
use crate::formats::io::{ByteOrder, Fields, Lines, Packing};
use crate::formats::{Parsed, Reading};

const TYPES: &[(&str, ScalarType)] = &[
    ("MET_UCHAR,MET_UCHAR_ARRAY", ScalarType::Uint8),
    ("MET_CHAR,MET_CHAR_ARRAY", ScalarType::Int8),
    ("MET_USHORT,MET_USHORT_ARRAY", ScalarType::Uint16),
    ("MET_SHORT,MET_SHORT_ARRAY", ScalarType::Int16),
    ("MET_UINT,MET_UINT_ARRAY,MET_ULONG", ScalarType::Uint32),
    ("MET_INT,MET_INT_ARRAY,MET_LONG", ScalarType::Int32),
    ("MET_ULONG_LONG", ScalarType::Uint64),
    ("MET_LONG_LONG", ScalarType::Int64),
    ("MET_FLOAT,MET_FLOAT_ARRAY", ScalarType::Float32),
    ("MET_DOUBLE,MET_DOUBLE_ARRAY", ScalarType::Float64),
];

const SPACING: &str = "ElementSpacing,ElementSize";
/// The field that ends the header.
const DATA_FILE: &str = "ElementDataFile";

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let mut lines = Lines::open(reading.path)?;
    let mut fields = Fields::default();
    while fields.get(DATA_FILE).is_none()
        && let Some(line) = lines.next()?
    {
        match line.split_once(['=', ':']) {
            Some((name, value)) => fields.insert(lines.number, name, value),
            None if line.is_empty() || line.starts_with('#') => {}
            None => return Err(lines.stray(&line, "Name = value")),
        }
    }
    let count = fields.required("NDims")?.whole(1..=10)? as usize;
    let channels = fields.or("ElementNumberOfChannels", 1, |field| field.whole(1..=i64::MAX))?;
    let axes = Axis::space_first(fields.required("DimSize")?.lengths(count)?);
    let is_big = flag(&fields, "BinaryDataByteOrderMSB,ElementByteOrderMSB", false)?;
    let grid = Grid::new(
        [Axis::Channels(channels as u64)].into_iter().chain(axes),
        fields.required("ElementType")?.choice(TYPES)?,
        if is_big { ByteOrder::Big } else { ByteOrder::Little },
    )?;

    let numbers = |names, count, default| fields.or(names, vec![default; count], |field| field.first_numbers(count));
    let spacings = numbers(SPACING, count, 1.0)?;
    if fields.get(SPACING).is_none() {
        reading.remark_on_missing_spacing(grid.size);
    }
    let origin = vector(&numbers("Offset,Position,Origin", count, 0.0)?);
    // Each row is one axis's direction. Old writers leave them all zero.
    let matrix = numbers("TransformMatrix,Rotation,Orientation", count * count, 0.0)?;
    let is_set = matrix.iter().any(|&entry| entry != 0.0);
    let direction = |axis: usize| if is_set { vector(&matrix[axis * count..][..count]) } else { DVec3::AXES[axis] };
    let steps: Vec<_> = (0..count.min(3)).map(|axis| direction(axis) * spacing_or_one(spacings[axis])).collect();
    let slope = numbers("ElementToIntensityFunctionSlope", 1, 1.0)?[0];
    let intercept = numbers("ElementToIntensityFunctionOffset", 1, 0.0)?[0];

    let voxels = storage(&fields, &lines, reading)?.read(&grid, reading)?;
    rescaled(Space::Lps.place(grid.size, voxels, &steps, origin)?, slope, intercept)
}

fn flag(fields: &Fields, names: &str, default: bool) -> Parsed<bool> {
    fields.or(names, default, |field| field.choice(&[("True,T,1", true), ("False,F,0", false)]))
}

/// `CompressedDataSize` is not read: it is often wrong, and the stream marks its own end.
fn storage(fields: &Fields, lines: &Lines, reading: &Reading) -> Parsed<Storage> {
    let field = fields.required(DATA_FILE)?;
    let (files, start) = if field.value.eq_ignore_ascii_case("LOCAL") {
        (vec![reading.path.into()], lines.offset as u64)
    } else {
        (data_files(reading.neighbours, &field.value, lines.rest()).map_err(|cause| field.fault(cause))?, 0)
    };
    let encoding = match (flag(fields, "BinaryData", true)?, flag(fields, "CompressedData", false)?) {
        (_, true) => Encoding::Binary(Packing::Deflate),
        (true, false) => Encoding::Binary(Packing::Plain),
        (false, false) => Encoding::Decimal,
    };
    let (offset, prefix) = match fields.or("HeaderSize", 0, |field| field.whole(-1..=i64::MAX))? {
        -1 => (start, Prefix::Unknown),
        size => (start.max(size as u64), Prefix::Bytes(0)),
    };
    Ok(Storage { files, offset, lines: 0, prefix, encoding })
}
