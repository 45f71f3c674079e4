//! Numbers and voxels from bytes.

use std::io::{self, Read};

use bytemuck::Pod;

use crate::data::{Integers, ScalarType, Voxels};
use crate::formats::Parsed;

/// The numbers that are converted at a time.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };

    /// The unsigned number in `bytes`, of which there are up to eight.
    pub fn unsigned(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self == Self::Big { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }
}

/// Takes one number off the front of `bytes`, if there are enough.
#[inline(always)]
pub fn take_number(bytes: &mut &[u8], scalar: ScalarType, order: ByteOrder) -> Option<f64> {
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

/// Appends `value` to `bytes`. Returns `None` if `scalar` cannot hold the value.
pub fn put_number(bytes: &mut Vec<u8>, value: f64, scalar: ScalarType, order: ByteOrder) -> Option<()> {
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

/// What 32 and 64-bit numbers lose by becoming `f32`.
pub enum Rounding {
    /// Nothing that matters.
    Harmless,
    /// Large integers were rounded, and these are their exact values.
    OfIntegers(Integers),
    /// Some values are outside the range of `f32`, as this remark says.
    OfRange(String),
}

/// Reads `count` voxels into the narrowest kind that holds them; the 32 and 64-bit types become `f32`.
pub fn read_voxels(
    source: &mut dyn Read,
    count: usize,
    scalar: ScalarType,
    order: ByteOrder,
) -> io::Result<(Voxels, Rounding)> {
    macro_rules! read_integers {
        ($type:ty, $kind:path) => {{
            // Up to this limit, `f32` holds every integer exactly.
            const LIMIT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
            let (mut rounded, mut exact) = (zeroed::<f32>(count).map_err(io::Error::other)?, None::<Vec<$type>>);
            read_batches(source, count, order, |start, batch: &[$type]| {
                let (before, own) = rounded[..start + batch.len()].split_at_mut(start);
                own.iter_mut().zip(batch).for_each(|(rounded, &value)| *rounded = value as f32);
                if exact.is_none() && own.iter().fold(false, |is_large, value| is_large | (value.abs() >= LIMIT)) {
                    let all = exact.insert(zeroed(count).map_err(io::Error::other)?);
                    all.iter_mut().zip(before).for_each(|(exact, value)| *exact = *value as $type);
                }
                if let Some(all) = &mut exact {
                    all[start..][..batch.len()].copy_from_slice(batch);
                }
                Ok(())
            })?;
            return Ok((Voxels::F32(rounded), exact.map($kind).map_or(Rounding::Harmless, Rounding::OfIntegers)));
        }};
    }
    let mut losses = Losses::default();
    let voxels = match scalar {
        ScalarType::Uint8 => Voxels::U8(read_as_stored(source, count, order)?),
        ScalarType::Uint16 => Voxels::U16(read_as_stored(source, count, order)?),
        ScalarType::Int16 => Voxels::I16(read_as_stored(source, count, order)?),
        ScalarType::Float32 => Voxels::F32(read_as_stored(source, count, order)?),
        ScalarType::Int8 => Voxels::I16(read_converted(source, count, order, |value: i8| value.into())?),
        ScalarType::Uint32 => read_integers!(u32, Integers::U32),
        ScalarType::Int32 => read_integers!(i32, Integers::I32),
        ScalarType::Uint64 => read_integers!(u64, Integers::U64),
        ScalarType::Int64 => read_integers!(i64, Integers::I64),
        ScalarType::Float64 => Voxels::F32(read_converted(source, count, order, |value| losses.narrow(value))?),
    };
    Ok((voxels, losses.remark().map_or(Rounding::Harmless, Rounding::OfRange)))
}

/// Counts of the `f64` values that overflow `f32`, that underflow it, and that fit it and are not zero.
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

    /// A remark on the values that were lost. Underflow matters only if no value fits.
    fn remark(&self) -> Option<String> {
        let (count, fate) = match *self {
            Self { too_large: count @ 1.., .. } => (count, "beyond ±3.4e38 become infinite"),
            Self { too_small: count @ 1.., held: 0, .. } => (count, "within ±1.2e-38 fade to zero"),
            _ => return None,
        };
        Some(format!("is held as float32, in which its values {fate}, {count} in all; save it in another unit."))
    }
}

/// Allocates zeros, or fails. Pages cost nothing until they are written, so a truncated stream uses little memory.
pub fn zeroed<T: Pod>(count: usize) -> Parsed<Vec<T>> {
    let values = bytemuck::try_zeroed_vec(count).map_err(|()| format!("{count} numbers do not fit in memory"))?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(bytemuck::cast_slice(&values));
    Ok(values)
}

/// Page faults of 4 KiB each take longer than reading a file into the pages.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(bytes: &[u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    if let Some(pages) = bytes.get(bytes.as_ptr().align_offset(HUGE_PAGE)..).filter(|pages| pages.len() >= HUGE_PAGE) {
        // SAFETY: the range is within `bytes`, and this advice changes neither its content nor its access.
        unsafe {
            libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len() - pages.len() % HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
}

fn fill<T: Pod>(values: &mut [T], source: &mut dyn Read, order: ByteOrder) -> io::Result<()> {
    fn swap<Word: Pod>(values: &mut [impl Pod], swapped: impl Fn(Word) -> Word) {
        bytemuck::cast_slice_mut(values).iter_mut().for_each(|word| *word = swapped(*word));
    }
    source.read_exact(bytemuck::cast_slice_mut(values))?;
    match size_of::<T>() {
        _ if order == ByteOrder::NATIVE => {}
        2 => swap(values, u16::swap_bytes),
        4 => swap(values, u32::swap_bytes),
        8 => swap(values, u64::swap_bytes),
        _ => {}
    }
    Ok(())
}

fn read_as_stored<T: Pod>(source: &mut dyn Read, count: usize, order: ByteOrder) -> io::Result<Vec<T>> {
    let mut values = zeroed(count).map_err(io::Error::other)?;
    // A batch that fits in the cache is still there when its bytes are swapped.
    let batch = if order == ByteOrder::NATIVE { count.max(1) } else { BATCH };
    values.chunks_mut(batch).try_for_each(|batch| fill(batch, source, order))?;
    Ok(values)
}

/// Calls `take` with each batch of numbers, and the index of the batch's first number.
fn read_batches<T: Pod>(
    source: &mut dyn Read,
    count: usize,
    order: ByteOrder,
    mut take: impl FnMut(usize, &[T]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = zeroed(BATCH.min(count)).map_err(io::Error::other)?;
    for start in (0..count).step_by(BATCH) {
        let batch = &mut buffer[..BATCH.min(count - start)];
        fill(batch, source, order)?;
        take(start, batch)?;
    }
    Ok(())
}

fn read_converted<Stored: Pod, T: Pod>(
    source: &mut dyn Read,
    count: usize,
    order: ByteOrder,
    mut convert: impl FnMut(Stored) -> T,
) -> io::Result<Vec<T>> {
    let mut values = zeroed(count).map_err(io::Error::other)?;
    read_batches(source, count, order, |start, batch| {
        values[start..].iter_mut().zip(batch).for_each(|(value, &stored)| *value = convert(stored));
        Ok(())
    })?;
    Ok(values)
}
