//! The mappings that apply to stored values before the rescale: a modality LUT, and `MONOCHROME1` inversion.

use super::elements::DataSet;
use super::tags;
use crate::data::{ScalarType, Stored, Voxels, with_voxels};
use crate::formats::Parsed;
use crate::formats::volume::UNUSED_PALETTE;

/// Modalities with quantitative values. For these, `MONOCHROME1` is only a display preference.
const QUANTITATIVE: [&str; 5] = ["CT", "MR", "NM", "PT", "RTDOSE"];

pub(super) struct ValueMapping {
    pub table: Option<Table>,
    /// If dense parts have low values, as in many X-rays, each value is replaced by `pivot` − value.
    pivot: Option<f32>,
    has_palette: bool,
}

pub(super) struct Table {
    /// The stored value that maps to the first entry. Values beyond either end are clamped.
    first: i32,
    entries: Vec<u16>,
    bits: u16,
}

impl ValueMapping {
    pub fn of(data: &DataSet, scalar: ScalarType, bits_stored: u16) -> Parsed<Self> {
        let is_unsigned = matches!(scalar, ScalarType::Uint8 | ScalarType::Uint16 | ScalarType::Uint32);
        let table = data.values.has(tags::TABLE_DATA).then(|| Table::of(data, is_unsigned)).transpose()?;
        let greatest = |bits: u16| f32::from(bits).exp2() - 1.0;
        let pivot = match (&table, scalar) {
            (Some(table), _) => greatest(table.bits),
            (None, ScalarType::Float32 | ScalarType::Float64) => 0.0,
            (None, _) if is_unsigned => greatest(bits_stored),
            (None, _) => -1.0,
        };
        let [kind, modality] = [tags::PHOTOMETRIC, tags::MODALITY].map(|tag| data.values.text(tag));
        let is_inverted = kind == "MONOCHROME1" && !QUANTITATIVE.contains(&&*modality);
        Ok(Self { table, pivot: is_inverted.then_some(pivot), has_palette: kind == "PALETTE COLOR" })
    }

    pub fn remark(&self) -> Option<&'static str> {
        let palette = self.has_palette.then_some(UNUSED_PALETTE);
        palette.or(self.pivot.map(|_| "shows low values as white (MONOCHROME1), so its values are turned over."))
    }

    pub fn apply(&self, mut voxels: Voxels) -> Voxels {
        fn invert<T: Stored>(values: &mut [T], pivot: f32) {
            values.iter_mut().for_each(|value| *value = T::near(pivot - (*value).into()));
        }
        if let Some(table) = &self.table {
            voxels = Voxels::U16(with_voxels!(&voxels, values => table.look_up(values)));
        }
        if let Some(pivot) = self.pivot {
            with_voxels!(&mut voxels, values => invert(values, pivot));
        }
        voxels
    }
}

impl Table {
    fn of(data: &DataSet, is_unsigned: bool) -> Parsed<Self> {
        let shorts = |tag| data.shorts(tag).collect::<Vec<_>>();
        let [count, first, bits @ 1..=16] = shorts(tags::TABLE_DESCRIPTOR)[..] else {
            return Err("`LUTDescriptor` must give a count, a first value, and up to 16 bits".into());
        };
        let (count, mut entries) = (if count == 0 { 1 << 16 } else { count.into() }, shorts(tags::TABLE_DATA));
        // 8-bit entries are stored either one or two to a 16-bit word.
        if bits <= 8 && entries.len() < count {
            entries = entries.into_iter().flat_map(u16::to_le_bytes).map(u16::from).collect();
        }
        if entries.len() < count {
            return Err(format!("`LUTData` has {} entries, but {count} are declared", entries.len()));
        }
        entries.truncate(count);
        Ok(Self { first: if is_unsigned { first.into() } else { first.cast_signed().into() }, entries, bits })
    }

    fn look_up<T: Copy + Into<f32>>(&self, values: &[T]) -> Vec<u16> {
        let index = |value: T| ((value.into() - self.first as f32) as usize).min(self.entries.len() - 1);
        values.iter().map(|&value| self.entries[index(value)]).collect()
    }
}
