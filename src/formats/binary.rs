//! Numbers and voxels from bytes.

use std::io::{self, Read};

use bytemuck::Pod;

use crate::data::{ScalarType, Voxels};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// Takes one number off the front of `bytes`, if there are enough.
#[inline(always)]
pub(super) fn take_number(bytes: &mut &[u8], scalar: ScalarType, order: ByteOrder) -> Option<f64> {
    macro_rules! take {
        ($type:ty) => {{
            let (&number, rest) = bytes.split_first_chunk()?;
            *bytes = rest;
            if order == ByteOrder::Big { <$type>::from_be_bytes(number) } else { <$type>::from_le_bytes(number) }
        }};
    }
    Some(match scalar {
        ScalarType::Uint8 => take!(u8).into(),
        ScalarType::Int8 => take!(i8).into(),
        ScalarType::Uint16 => take!(u16).into(),
        ScalarType::Int16 => take!(i16).into(),
        ScalarType::Uint32 => take!(u32).into(),
        ScalarType::Int32 => take!(i32).into(),
        ScalarType::Uint64 => take!(u64) as f64,
        ScalarType::Int64 => take!(i64) as f64,
        ScalarType::Float32 => take!(f32).into(),
        ScalarType::Float64 => take!(f64),
    })
}

/// Adds `value` to the end of `bytes`, if `scalar` can hold it.
pub(super) fn put_number(bytes: &mut Vec<u8>, value: f64, scalar: ScalarType, order: ByteOrder) -> Option<()> {
    macro_rules! put {
        ($type:ty) => {{
            let number = value as $type;
            bytes.extend(if order == ByteOrder::Big { number.to_be_bytes() } else { number.to_le_bytes() });
            number as f64
        }};
    }
    let stored = match scalar {
        ScalarType::Uint8 => put!(u8),
        ScalarType::Int8 => put!(i8),
        ScalarType::Uint16 => put!(u16),
        ScalarType::Int16 => put!(i16),
        ScalarType::Uint32 => put!(u32),
        ScalarType::Int32 => put!(i32),
        ScalarType::Uint64 => put!(u64),
        ScalarType::Int64 => put!(i64),
        ScalarType::Float32 => put!(f32),
        ScalarType::Float64 => put!(f64),
    };
    let is_rounded =
        matches!(scalar, ScalarType::Float32 | ScalarType::Float64) && stored.is_finite() == value.is_finite();
    (stored == value || is_rounded).then_some(())
}

/// Reads `count` voxels into the narrowest kind that holds them; the 32 and 64-bit types become `f32`. If that cannot
/// hold them, a remark comes too.
pub(super) fn read_voxels(
    source: &mut dyn Read,
    count: usize,
    scalar: ScalarType,
    order: ByteOrder,
) -> io::Result<(Voxels, Option<String>)> {
    let mut losses = Losses::default();
    let voxels = match scalar {
        ScalarType::Uint8 => Voxels::U8(read_as_stored(source, count, order)?),
        ScalarType::Uint16 => Voxels::U16(read_as_stored(source, count, order)?),
        ScalarType::Int16 => Voxels::I16(read_as_stored(source, count, order)?),
        ScalarType::Float32 => Voxels::F32(read_as_stored(source, count, order)?),
        ScalarType::Int8 => Voxels::I16(read_converted(source, count, order, |value: i8| value.into())?),
        ScalarType::Uint32 => Voxels::F32(read_converted(source, count, order, |value: u32| value as f32)?),
        ScalarType::Int32 => Voxels::F32(read_converted(source, count, order, |value: i32| value as f32)?),
        ScalarType::Uint64 => Voxels::F32(read_converted(source, count, order, |value: u64| value as f32)?),
        ScalarType::Int64 => Voxels::F32(read_converted(source, count, order, |value: i64| value as f32)?),
        ScalarType::Float64 => Voxels::F32(read_converted(source, count, order, |value| losses.narrow(value))?),
    };
    Ok((voxels, losses.remark()))
}

/// Counts of the `f64` values that are too large for `f32`, too small for it, and neither those nor zero.
#[derive(Default)]
struct Losses {
    too_large: u64,
    too_small: u64,
    held: u64,
}

impl Losses {
    #[inline]
    fn narrow(&mut self, value: f64) -> f32 {
        let size = value.abs();
        let (is_large, is_small) = (size > f32::MAX.into(), size < f32::MIN_POSITIVE.into());
        self.too_large += u64::from(is_large & (size < f64::INFINITY));
        self.too_small += u64::from(is_small & (size > 0.0));
        self.held += u64::from(!is_small & (size <= f32::MAX.into()));
        value as f32
    }

    /// Small values are as good as zero beside any that are held.
    fn remark(&self) -> Option<String> {
        let (count, fate) = match *self {
            Self { too_large: count @ 1.., .. } => (count, "beyond ±3.4e38 become infinite"),
            Self { too_small: count @ 1.., held: 0, .. } => (count, "within ±1.2e-38 fade to zero"),
            _ => return None,
        };
        Some(format!("is held as float32, in which its values {fate}, {count} in all; save it in another unit."))
    }
}

/// Zeroed pages cost nothing until they are written, so a stream that ends early uses only what it held.
pub(super) fn zeroed<T: Pod>(count: usize) -> io::Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| io::Error::other(format!("{count} numbers do not fit in memory")))
}

fn fill<T: Pod>(values: &mut [T], source: &mut dyn Read, order: ByteOrder) -> io::Result<()> {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
    source.read_exact(bytes)?;
    if order != ByteOrder::NATIVE {
        bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    Ok(())
}

fn read_as_stored<T: Pod>(source: &mut dyn Read, count: usize, order: ByteOrder) -> io::Result<Vec<T>> {
    let mut values = zeroed(count)?;
    fill(&mut values, source, order).map(|()| values)
}

fn read_converted<Stored: Pod, T: Pod>(
    source: &mut dyn Read,
    count: usize,
    order: ByteOrder,
    mut convert: impl FnMut(Stored) -> T,
) -> io::Result<Vec<T>> {
    const BATCH: usize = 1 << 16;
    let (mut values, mut stored) = (zeroed(count)?, zeroed(BATCH.min(count))?);
    for batch in values.chunks_mut(BATCH) {
        fill(&mut stored[..batch.len()], source, order)?;
        batch.iter_mut().zip(&stored).for_each(|(value, &stored)| *value = convert(stored));
    }
    Ok(values)
}
