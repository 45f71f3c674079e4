//! Lossless JPEG (ITU-T T.81, annex H).
//!
//! Written here because `jpeg-decoder` gives wrong values after a restart marker and under a point transform, and
//! `j2k-jpeg` needs a newer Rust.

use super::bits::{Bits, Segments, decode_picture};
use super::pixels::Shape;
use crate::formats::Parsed;

const LOSSLESS_FRAME: u8 = 0xC3;
const HUFFMAN_TABLES: u8 = 0xC4;

pub(super) fn decode_lossless(packed: &[u8], shape: Shape) -> Parsed<Vec<u16>> {
    decode_picture(packed, LOSSLESS_FRAME, shape, |segments, precision, [width, height, components]| match components {
        1 => decode_scan::<1>(segments, precision, width, height),
        _ => decode_scan::<3>(segments, precision, width, height),
    })
}

/// Decodes a scan of `N` components.
fn decode_scan<const N: usize>(segments: &Segments, precision: u32, width: usize, height: usize) -> Option<Vec<u16>> {
    let (components, [predictor @ 1..=7, _, shift]) = segments.header()? else { return None };
    let shift = u32::from(shift & 15);
    let middle = 1 << precision.checked_sub(shift + 1)?;
    let codes: Option<Vec<_>> = components.iter().map(|[_, tables]| code_table(segments, tables >> 4)).collect();
    let codes: [_; N] = codes?.try_into().ok()?;
    let interval = segments.restart_interval().unwrap_or(width * height);
    // A sample takes a bit at least.
    if !interval.is_multiple_of(width) || width * height > 8 * segments.scan.len() {
        return None;
    }

    let (mut pixels, mut intervals) = (vec![[0u16; N]; width * height], segments.intervals());
    for rows in pixels.chunks_mut(interval) {
        let (mut bits, mut above) = (Bits::new(intervals.next()?), None::<&[[u16; N]]>);
        for row in rows.chunks_mut(width) {
            let mut left = [0; N];
            for (x, pixel) in row.iter_mut().enumerate() {
                for index in 0..N {
                    let prediction = match above {
                        None if x == 0 => middle,
                        None => left[index],
                        Some(above) if x == 0 => above[0][index].into(),
                        Some(above) => {
                            predict(predictor, left[index], above[x][index].into(), above[x - 1][index].into())
                        }
                    };
                    pixel[index] = (prediction + difference(&mut bits, &codes[index])?) as u16;
                    left[index] = i32::from(pixel[index]);
                }
            }
            if bits.is_overrun() {
                return None;
            }
            above = Some(&*row);
        }
    }
    pixels.as_flattened_mut().iter_mut().for_each(|sample| *sample <<= shift);
    Some(pixels.into_flattened())
}

#[inline]
fn predict(predictor: u8, left: i32, above: i32, diagonal: i32) -> i32 {
    match predictor {
        1 => left,
        2 => above,
        3 => diagonal,
        4 => left + above - diagonal,
        5 => left + ((above - diagonal) >> 1),
        6 => above + ((left - diagonal) >> 1),
        _ => (left + above) >> 1,
    }
}

#[inline]
fn difference(bits: &mut Bits<8>, codes: &[[u8; 2]]) -> Option<i32> {
    let [length, category] = codes.get(bits.peek() as usize >> 16)?.map(u32::from);
    bits.take(length);
    match category {
        0 => Some(0),
        1..=15 => {
            let value = bits.take(category) as i32;
            Some(if value >> (category - 1) == 0 { value + 1 - (1 << category) } else { value })
        }
        16 => Some(1 << 15),
        _ => None,
    }
}

/// Builds a lookup for Huffman table `number`, from the next 16 bits to the code's length and value.
fn code_table(segments: &Segments, number: u8) -> Option<Vec<[u8; 2]>> {
    let mut wanted = None;
    for mut rest in segments.marked(HUFFMAN_TABLES) {
        while let Some(&own) = rest.split_off_first() {
            let counts = rest.split_off(..16)?;
            let values = rest.split_off(..counts.iter().map(|&count| usize::from(count)).sum())?;
            if own == number {
                wanted = Some((counts, values));
            }
        }
    }
    let (counts, values) = wanted?;
    let lengths = (1..).zip(counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
    let entries =
        lengths.zip(values).flat_map(|(length, &value)| std::iter::repeat_n([length, value], 1 << (16 - length)));
    Some(entries.take(1 << 16).collect())
}
