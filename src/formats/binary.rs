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
    (stored == value || matches!(scalar, ScalarType::Float32 | ScalarType::Float64)).then_some(())
}

/// Reads `count` voxels into the narrowest kind that holds them; the 32 and 64-bit types become `f32`.
pub(super) fn read_voxels(
    source: &mut dyn Read,
    count: usize,
    scalar: ScalarType,
    order: ByteOrder,
) -> io::Result<Voxels> {
    Ok(match scalar {
        ScalarType::Uint8 => Voxels::U8(read_as_stored(source, count, order)?),
        ScalarType::Uint16 => Voxels::U16(read_as_stored(source, count, order)?),
        ScalarType::Int16 => Voxels::I16(read_as_stored(source, count, order)?),
        ScalarType::Float32 => Voxels::F32(read_as_stored(source, count, order)?),
        ScalarType::Int8 => Voxels::I16(read_converted(source, count, scalar, order, |value| value as i16)?),
        _ => Voxels::F32(read_converted(source, count, scalar, order, |value| value as f32)?),
    })
}

/// Zeroed pages cost nothing until they are written, so a stream that ends early uses only what it held.
pub(super) fn zeroed<T: Pod>(count: usize) -> io::Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| io::Error::other(format!("{count} numbers do not fit in memory")))
}

fn read_as_stored<T: Pod>(source: &mut dyn Read, count: usize, order: ByteOrder) -> io::Result<Vec<T>> {
    let mut values = zeroed(count)?;
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
    source.read_exact(bytes)?;
    if order != ByteOrder::NATIVE {
        bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    Ok(values)
}

fn read_converted<T: Pod>(
    source: &mut dyn Read,
    count: usize,
    scalar: ScalarType,
    order: ByteOrder,
    convert: impl Fn(f64) -> T,
) -> io::Result<Vec<T>> {
    const BATCH: usize = 1 << 15;
    let mut values = zeroed(count)?;
    let mut buffer = vec![0; BATCH * scalar.size()];
    for batch in values.chunks_mut(BATCH) {
        source.read_exact(&mut buffer[..batch.len() * scalar.size()])?;
        let mut bytes = &buffer[..];
        batch.fill_with(|| convert(take_number(&mut bytes, scalar, order).unwrap_or_default()));
    }
    Ok(values)
}
