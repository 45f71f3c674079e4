//! Lossless JPEG (ITU-T T.81, annex H).
//!
//! Written here because `jpeg-decoder` gives wrong values after a restart marker and under a point transform, and
//! `j2k-jpeg` needs a newer Rust.

use super::bits::{Bits, START_OF_SCAN, Segments, damaged};
use crate::formats::Parsed;

const LOSSLESS_FRAME: u8 = 0xC3;
const HUFFMAN_TABLES: u8 = 0xC4;

pub(super) fn decode_lossless(packed: &[u8], size: [usize; 2]) -> Parsed<Vec<u16>> {
    let segments = Segments::of(packed).ok_or_else(damaged)?;
    let precision = segments.precision(LOSSLESS_FRAME, size)?;
    decode_scan(&segments, precision, size).ok_or_else(damaged)
}

fn decode_scan(segments: &Segments, precision: u32, [width, height]: [usize; 2]) -> Option<Vec<u16>> {
    let &[1, _, tables, predictor @ 1..=7, _, shift] = segments.marked(START_OF_SCAN).next()? else { return None };
    let shift = u32::from(shift & 15);
    let middle = 1 << precision.checked_sub(shift + 1)?;
    let codes = code_table(segments, tables >> 4)?;
    let interval = segments.restart_interval().unwrap_or(width * height);
    // A sample takes a bit at least.
    if !interval.is_multiple_of(width) || width * height > 8 * segments.scan.len() {
        return None;
    }

    let mut samples = vec![0u16; width * height];
    for (rows, bytes) in samples.chunks_mut(interval).zip(segments.intervals()) {
        let (mut bits, mut above) = (Bits::new(bytes), None::<&[u16]>);
        for row in rows.chunks_mut(width) {
            let mut left = 0;
            for (x, sample) in row.iter_mut().enumerate() {
                let prediction = match above {
                    None if x == 0 => middle,
                    None => left,
                    Some(above) if x == 0 => above[0].into(),
                    Some(above) => predict(predictor, left, above[x].into(), above[x - 1].into()),
                };
                *sample = (prediction + difference(&mut bits, &codes)?) as u16;
                left = i32::from(*sample);
            }
            above = (!bits.is_overrun()).then_some(Some(&*row))?;
        }
    }
    samples.iter_mut().for_each(|sample| *sample <<= shift);
    Some(samples)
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

/// For every 16 bits that start with a code of table `number`: the code's length, and its value.
fn code_table(segments: &Segments, number: u8) -> Option<Vec<[u8; 2]>> {
    let mut wanted = None;
    for mut rest in segments.marked(HUFFMAN_TABLES) {
        while let Some(&own) = rest.split_off_first() {
            let counts = rest.split_off(..16)?;
            let values = rest.split_off(..counts.iter().map(|&count| usize::from(count)).sum())?;
            wanted = if own == number { Some((counts, values)) } else { wanted };
        }
    }
    let (counts, values) = wanted?;
    let lengths = (1..).zip(counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
    let entries =
        lengths.zip(values).flat_map(|(length, &value)| std::iter::repeat_n([length, value], 1 << (16 - length)));
    Some(entries.take(1 << 16).collect())
}
