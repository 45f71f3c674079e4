//! NIfTI-1 and NIfTI-2, in one file or as `.hdr` and `.img`, and their forerunner Analyze 7.5.
//!
//! Written here because the `nifti` crate lacks NIfTI-2 and panics on a negative spacing.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::{Axis, Grid, Space, Storage, rescaled, spacing_or_one};
use crate::data::ScalarType::{self, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64};
use crate::data::{Channel, Volume};
use crate::formats::io::{ByteOrder, Packing, file, stream, take_number};
use crate::formats::{Parsed, Reading};

/// A field's offset and type in NIfTI-1, and in NIfTI-2.
type Field = [(usize, ScalarType); 2];

const DIM: Field = [(40, Int16), (16, Int64)];
const DATATYPE: Field = [(70, Int16), (12, Int16)];
const PIXDIM: Field = [(76, Float32), (104, Float64)];
const VOX_OFFSET: Field = [(108, Float32), (168, Int64)];
const SLOPE_AND_INTERCEPT: Field = [(112, Float32), (176, Float64)];
const DISPLAY_MAX_AND_MIN: Field = [(124, Float32), (192, Float64)];
const UNITS: Field = [(123, Uint8), (500, Int32)];
const QFORM_AND_SFORM_CODES: Field = [(252, Int16), (344, Int32)];
const QUATERNION_AND_OFFSET: Field = [(256, Float32), (352, Float64)];
const SFORM_ROWS: Field = [(280, Float32), (400, Float64)];
const HEADER_BYTES: [usize; 2] = [348, 540];
const MAGIC: [usize; 2] = [344, 4];

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let name = file::lowercase_name(reading.path);
    let is_image = name.trim_end_matches(".gz").ends_with(".img");
    let header_path = if is_image { partner(reading, "hdr")? } else { reading.path.into() };
    let header = Header::read(&header_path)?;
    let grid = header.grid()?;

    reading.metadata.channels = header.channels();

    let is_pair = is_image || name.trim_end_matches(".gz").ends_with(".hdr");
    let path = if is_pair && !is_image { partner(reading, "img")? } else { reading.path.into() };
    let [offset] = header.get(VOX_OFFSET);
    // In a single file, the voxels cannot start until after the header and its four extension bytes.
    let prefix = (offset as u64).max(if is_pair { 0 } else { HEADER_BYTES[header.version] as u64 + 4 });
    let packing = if is_pair { Packing::of(&path)? } else { header.packing };
    let voxels = Storage::in_file(&path, packing, prefix).read(&grid, reading)?;

    let DAffine3 { matrix3, translation } = header.placement(grid.size.as_dvec3(), reading);
    let volume = Space::Ras.place(grid.size, voxels, &[0, 1, 2].map(|axis| matrix3.col(axis)), translation)?;
    match header.get(SLOPE_AND_INTERCEPT) {
        [slope, intercept] if slope.is_normal() => {
            rescaled(volume, slope, if intercept.is_finite() { intercept } else { 0.0 })
        }
        _ => Ok(volume),
    }
}

/// The other file of a pair, which may be gzipped whether or not this one is.
fn partner(reading: &Reading, extension: &str) -> Parsed<PathBuf> {
    let path = reading.path;
    let plain = if file::lowercase_name(path).ends_with(".gz") { path.with_extension("") } else { path.into() };
    let endings = [extension.into(), format!("{extension}.gz")];
    let candidates = endings.iter().flat_map(|ending| [ending.clone(), ending.to_uppercase()]);
    let found = candidates.map(|ending| plain.with_extension(ending)).find(|path| path.is_file());
    let missing =
        || format!("this is half of a NIfTI pair, and {} is missing", plain.with_extension(extension).display());
    Ok(reading.neighbours.add(found.ok_or_else(missing)?))
}

struct Header {
    bytes: Vec<u8>,
    /// 0 for NIfTI-1 and Analyze, 1 for NIfTI-2.
    version: usize,
    order: ByteOrder,
    packing: Packing,
}

impl Header {
    fn read(path: &Path) -> Parsed<Self> {
        let packing = Packing::by_content(path)?;
        let bytes = stream::read_start(path, packing, HEADER_BYTES[1] as u64)?;
        if bytes.starts_with(b"#?") {
            return Err("this is a Radiance picture; it opens as a sky, if the setting `sky.path` names it".into());
        }
        let recognise = |order| {
            let size = take_number(&mut &bytes[..], Int32, order)?;
            Some((HEADER_BYTES.iter().position(|&known| known as f64 == size)?, order))
        };
        let (version, order) = (recognise(ByteOrder::Little).or(recognise(ByteOrder::Big)))
            .ok_or("this is not a NIfTI file: `sizeof_hdr` is neither 348 nor 540")?;
        if bytes.len() < HEADER_BYTES[version] {
            return Err(format!("the file ends at byte {}, inside its header", bytes.len()));
        }
        Ok(Self { bytes, version, order, packing })
    }

    fn get<const N: usize>(&self, field: Field) -> [f64; N] {
        let (offset, scalar) = field[self.version];
        let mut rest = &self.bytes[offset..];
        [(); N].map(|()| take_number(&mut rest, scalar, self.order).unwrap_or_default())
    }

    fn grid(&self) -> Parsed<Grid> {
        let [count, lengths @ ..] = self.get::<8>(DIM);
        let lengths = lengths.get(..count as usize).filter(|lengths| !lengths.is_empty());
        let lengths = lengths.ok_or(format!("`dim[0]` is {count}, but must be from 1 to 7"))?;
        let (scalar, channels) = match self.get::<1>(DATATYPE)[0] as i32 {
            2 => (Uint8, 1),
            4 => (Int16, 1),
            8 => (Int32, 1),
            16 => (Float32, 1),
            32 => (Float32, 2),
            64 => (Float64, 1),
            128 => (Uint8, 3),
            256 => (Int8, 1),
            512 => (Uint16, 1),
            768 => (Uint32, 1),
            1024 => (Int64, 1),
            1280 => (Uint64, 1),
            1792 => (Float64, 2),
            2304 => (Uint8, 4),
            other => return Err(format!("`datatype` is {other}, which is no integer or float of 8 to 64 bits")),
        };
        // Some writers count the unused axes, and give them no length.
        let axes = Axis::space_first(lengths.iter().map(|&length| length as u64))
            .filter(|axis| axis.is_space() || axis.length() > 0);
        Grid::new([Axis::Channels(channels)].into_iter().chain(axes), scalar, self.order)
            .map_err(|cause| format!("`dim`: {cause}"))
    }

    fn channels(&self) -> Vec<Channel> {
        /// The `datatype` codes of RGB24 and RGBA32.
        const COLOR_TYPES: [f64; 2] = [128.0, 2304.0];
        if COLOR_TYPES.contains(&self.get::<1>(DATATYPE)[0]) {
            return Channel::primaries();
        }
        let [high, low] = self.get(DISPLAY_MAX_AND_MIN);
        vec![Channel { window: (low < high && (high - low).is_finite()).then_some([low, high]), ..Channel::default() }]
    }

    /// The transform from a voxel's index to RAS millimetres.
    fn placement(&self, size: DVec3, reading: &mut Reading) -> DAffine3 {
        let [handedness, spacing @ ..] = self.get::<4>(PIXDIM);
        let spacing = DVec3::from(spacing.map(spacing_or_one)).abs();
        if !matches!(self.bytes[MAGIC[self.version]..], [b'n', b'+' | b'i', b'1' | b'2', ..]) {
            reading.remark("is Analyze 7.5, which has no orientation; x is taken to run to the patient's left.");
            return DAffine3::from_scale(spacing * DVec3::new(-1.0, 1.0, 1.0))
                * DAffine3::from_translation(0.5 - size / 2.0);
        }
        let [has_qform, has_sform] = self.get(QFORM_AND_SFORM_CODES).map(|code| code > 0.0);
        let sform = has_sform.then(|| self.sform()).filter(|sform| sform.is_finite() && sform.inverse().is_finite());
        let qform =
            has_qform.then(|| self.qform(spacing.with_z(if handedness < 0.0 { -spacing.z } else { spacing.z })));
        if sform.zip(qform).is_some_and(|(s, q)| s.matrix3.determinant() * q.matrix3.determinant() < 0.0) {
            reading.remark("has an sform and a qform that disagree about left and right; the sform is used.");
        }
        let placement = sform.or(qform).unwrap_or_else(|| {
            reading.remark("has neither an sform nor a qform; its axes are taken to run right, forward and up.");
            DAffine3::from_scale(spacing)
        });
        let millimetres = match self.get::<1>(UNITS)[0] as u8 & 7 {
            1 => 1e3,
            3 => 1e-3,
            _ => 1.0,
        };
        DAffine3::from_scale(DVec3::splat(millimetres)) * placement
    }

    fn sform(&self) -> DAffine3 {
        // The fourth row is read from unrelated fields, and the affine matrix drops it.
        DAffine3::from_mat4(DMat4::from_cols_array(&self.get(SFORM_ROWS)).transpose())
    }

    fn qform(&self, spacing: DVec3) -> DAffine3 {
        /// If the quaternion's w² is below this, the reference library takes the rotation to be 180°.
        const ROUNDING: f64 = 1e-7;
        let [b, c, d, x, y, z] = self.get(QUATERNION_AND_OFFSET);
        let square = 1.0 - (b * b + c * c + d * d);
        let rotation = DQuat::from_xyzw(b, c, d, if square < ROUNDING { 0.0 } else { square.sqrt() }).normalize();
        DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * DMat3::from_diagonal(spacing), DVec3::new(x, y, z))
    }
}
