//! JPEG-LS (ITU-T T.87), lossless and near-lossless.
//!
//! Written here because the `dicom` crates leave it to CharLS, which is C++, and `dicom-toolkit-codec` ignores restart
//! intervals.

use super::bits::{Bits, Segments, decode_picture};
use super::pixels::Shape;
use crate::formats::Parsed;

const FRAME: u8 = 0xF7;
const PRESETS: u8 = 0xF8;
/// The standard's table J: the bits in a run's length, as runs get longer.
const RUN_BITS: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub(super) fn decode(packed: &[u8], shape: Shape) -> Parsed<Vec<u16>> {
    /// The interleave mode in which components alternate sample by sample, and not row by row.
    const BY_SAMPLE: u8 = 2;
    decode_picture(packed, FRAME, shape, |segments, precision, shape| match segments.header()? {
        (_, [_, BY_SAMPLE, _]) if shape[2] == 3 => decode_scan::<3>(segments, precision, shape),
        _ => decode_scan::<1>(segments, precision, shape),
    })
}

/// Decodes a scan in which `N` components are coded together.
fn decode_scan<const N: usize>(segments: &Segments, precision: u32, [width, height, count]: Shape) -> Option<Vec<u16>> {
    // Mapping tables and point transforms are not supported.
    let (components, [near, _, 0]) = segments.header()? else { return None };
    if components.iter().any(|&[_, table]| table != 0) {
        return None;
    }
    let presets = segments.marked(PRESETS).filter_map(|segment| segment.strip_prefix(&[1])).last();
    let parameters = Parameters::new(precision, near.into(), presets.unwrap_or_default())?;
    let rows_per_interval = segments.restart_interval().map_or(height, |rows| rows.min(height));
    let (mut samples, mut intervals) = (vec![0; width * height * count], segments.intervals());
    for rows in samples.chunks_mut(rows_per_interval * width * count) {
        let mut decoder = Decoder::new(parameters, intervals.next()?);
        // With line interleaving, each component has its own row above and its own run index. A row has a pixel of
        // margin at both ends.
        let mut current = vec![[0; N]; width + 2];
        let mut states = vec![(current.clone(), 0); count / N];
        for row in rows.chunks_mut(width * count) {
            for (first, (above, run_index)) in states.iter_mut().enumerate() {
                current[0] = above[1];
                above[width + 1] = above[width];
                decoder.run_index = *run_index;
                decoder.row(above, &mut current[..=width])?;
                for (pixel, values) in row.chunks_exact_mut(count).zip(&current[1..]) {
                    pixel[first..][..N].copy_from_slice(&values.map(|value| value as u16));
                }
                *run_index = decoder.run_index;
                std::mem::swap(above, &mut current);
            }
        }
    }
    Some(samples)
}

#[derive(Clone, Copy)]
struct Parameters {
    max: i32,
    /// The standard's NEAR: the largest error allowed.
    near: i32,
    thresholds: [i32; 3],
    reset: i32,
    /// The standard's RANGE: the number of distinct prediction errors.
    range: i32,
    /// The standard's LIMIT: the length of the longest code.
    limit: u32,
}

impl Parameters {
    /// `presets` holds five numbers, of which any that are zero or missing take their default.
    fn new(precision: u32, near: i32, presets: &[u8]) -> Option<Self> {
        let preset = |index: usize| {
            presets
                .as_chunks()
                .0
                .get(index)
                .map(|&bytes| i32::from(u16::from_be_bytes(bytes)))
                .filter(|&value| value > 0)
        };
        let max = preset(0).unwrap_or((1 << precision) - 1);
        let mut floor = near + 1;
        let thresholds = [(1, 3, 2), (2, 7, 3), (3, 21, 4)].map(|(index, basic, least)| {
            let widening = (2 * index + 1) * near;
            let default = match max {
                128.. => (max.min(4095) + 128) / 256 * (basic - least) + least + widening,
                _ => least.max(basic / (256 / (max + 1)) + widening),
            };
            floor = preset(index as usize).unwrap_or(if (floor..=max).contains(&default) { default } else { floor });
            floor
        });
        let bits = (max.ilog2() + 1).max(2);
        let (range, limit) = ((max + 2 * near) / (2 * near + 1) + 1, 2 * (bits + bits.max(8)));
        (near <= max / 2).then_some(Self { max, near, thresholds, reset: preset(4).unwrap_or(64), range, limit })
    }

    #[inline]
    fn quantize(self, gradient: i32) -> i32 {
        let steps = self.thresholds.iter().filter(|&&threshold| gradient.abs() >= threshold).count() as i32;
        if gradient.abs() <= self.near { 0 } else { gradient.signum() * (1 + steps) }
    }

    #[inline]
    fn reconstruct(self, prediction: i32, error: i32) -> i32 {
        let step = 2 * self.near + 1;
        let value = prediction + error * step;
        let wraps = i32::from(value < -self.near) - i32::from(value > self.max + self.near);
        (value + wraps * self.range * step).clamp(0, self.max)
    }
}

/// The standard's A, B, C and N. In a run interruption context, `bias` is Nn: the count of negative errors.
#[derive(Clone, Copy)]
struct Context {
    magnitude: i64,
    bias: i32,
    correction: i32,
    count: i32,
}

impl Context {
    /// The Golomb code's parameter.
    #[inline]
    fn code_bits(self, extra: i32) -> u32 {
        (0..17).find(|bits| i64::from(self.count) << bits >= self.magnitude + i64::from(extra)).unwrap_or(17)
    }

    #[inline]
    fn count_sample(&mut self, reset: i32) {
        if self.count >= reset {
            (self.magnitude, self.bias, self.count) = (self.magnitude >> 1, self.bias >> 1, self.count >> 1);
        }
        self.count += 1;
    }
}

struct Decoder<'a> {
    parameters: Parameters,
    bits: Bits<'a, 1>,
    regular: [Context; 365],
    interruptions: [Context; 2],
    run_index: usize,
}

impl<'a> Decoder<'a> {
    fn new(parameters: Parameters, bytes: &'a [u8]) -> Self {
        let fresh =
            Context { magnitude: ((parameters.range + 32) / 64).max(2).into(), bias: 0, correction: 0, count: 1 };
        Self { parameters, bits: Bits::new(bytes), regular: [fresh; 365], interruptions: [fresh; 2], run_index: 0 }
    }

    /// Fills `current` from its second pixel on.
    fn row<const N: usize>(&mut self, above: &[[i32; N]], current: &mut [[i32; N]]) -> Option<()> {
        let mut x = 1;
        while x < current.len() {
            let (a, b, c, d) = (current[x - 1], above[x], above[x - 1], above[x + 1]);
            let contexts: [_; N] = std::array::from_fn(|i| {
                [d[i] - b[i], b[i] - c[i], c[i] - a[i]]
                    .iter()
                    .fold(0, |sum, &gradient| 9 * sum + self.parameters.quantize(gradient))
            });
            if contexts == [0; N] {
                let length = self.run_length(current.len() - x)?;
                current[x..x + length].fill(a);
                x += length;
                if x < current.len() {
                    for i in 0..N {
                        let is_level = N == 1 && (a[i] - above[x][i]).abs() <= self.parameters.near;
                        current[x][i] = self.interruption(a[i], above[x][i], is_level)?;
                    }
                    self.run_index = self.run_index.saturating_sub(1);
                }
            } else {
                for i in 0..N {
                    current[x][i] =
                        self.sample(contexts[i], (a[i] + b[i] - c[i]).clamp(a[i].min(b[i]), a[i].max(b[i])))?;
                }
            }
            x += 1;
        }
        (!self.bits.is_overrun()).then_some(())
    }

    #[inline]
    fn golomb(&mut self, code_bits: u32, limit: u32) -> Option<i32> {
        let error_bits = (self.parameters.range - 1).ilog2() + 1;
        let (escape, mut zeros) = (limit.checked_sub(error_bits + 1)?, 0);
        while self.bits.peek() == 0 && zeros <= escape {
            zeros += 32 + self.bits.take(32);
        }
        let last = self.bits.peek().leading_zeros().min(31);
        self.bits.take(last + 1);
        let value = match (zeros + last).cmp(&escape) {
            std::cmp::Ordering::Less => (zeros + last) << code_bits | self.bits.take(code_bits),
            std::cmp::Ordering::Equal => self.bits.take(error_bits) + 1,
            std::cmp::Ordering::Greater => return None,
        };
        Some(value as i32).filter(|&value| value <= 2 * self.parameters.range)
    }

    #[inline]
    fn sample(&mut self, signed_context: i32, prediction: i32) -> Option<i32> {
        let Parameters { max, near, reset, limit, .. } = self.parameters;
        let (sign, index) = (sign_of(signed_context), signed_context.unsigned_abs() as usize);
        let mut context = self.regular[index];
        let prediction = (prediction + sign * context.correction).clamp(0, max);
        let code_bits = context.code_bits(0);
        let is_flipped = near == 0 && code_bits == 0 && 2 * context.bias <= -context.count;
        let mapped = self.golomb(code_bits, limit)? ^ i32::from(is_flipped);
        let error = (mapped >> 1) ^ -(mapped & 1);

        context.bias += error * (2 * near + 1);
        context.magnitude += i64::from(error.abs());
        context.count_sample(reset);
        if context.bias <= -context.count {
            context.bias = (context.bias + context.count).max(1 - context.count);
            context.correction = (context.correction - 1).max(-128);
        } else if context.bias > 0 {
            context.bias = (context.bias - context.count).min(0);
            context.correction = (context.correction + 1).min(127);
        }
        self.regular[index] = context;
        Some(self.parameters.reconstruct(prediction, sign * error))
    }

    /// How many of the `left` samples of this row repeat the one before.
    fn run_length(&mut self, left: usize) -> Option<usize> {
        let mut length = 0;
        while self.bits.take(1) == 1 {
            length += 1 << RUN_BITS[self.run_index];
            self.run_index = (self.run_index + usize::from(length <= left)).min(RUN_BITS.len() - 1);
            if length >= left {
                return Some(left);
            }
        }
        Some(length + self.bits.take(RUN_BITS[self.run_index]) as usize).filter(|&length| length < left)
    }

    /// Decodes the sample that interrupts a run.
    fn interruption(&mut self, left: i32, above: i32, is_level: bool) -> Option<i32> {
        let Parameters { reset, limit, .. } = self.parameters;
        let (mut context, level) = (self.interruptions[usize::from(is_level)], i32::from(is_level));
        let code_bits = context.code_bits(level * (context.count >> 1));
        let mapped = self.golomb(code_bits, limit - RUN_BITS[self.run_index] - 1)?;
        let (is_odd, magnitude) = ((mapped + level) & 1 == 1, (mapped + level + 1) >> 1);
        let error = if is_odd == (code_bits > 0 || 2 * context.bias >= context.count) { -magnitude } else { magnitude };

        context.bias += i32::from(error < 0);
        context.magnitude += i64::from((mapped + 1 - level) >> 1);
        context.count_sample(reset);
        self.interruptions[usize::from(is_level)] = context;
        let (prediction, sign) = if is_level { (left, 1) } else { (above, sign_of(above - left)) };
        Some(self.parameters.reconstruct(prediction, sign * error))
    }
}

/// The sign of `value`, with zero counted as positive, as in the standard.
#[inline]
fn sign_of(value: i32) -> i32 {
    if value < 0 { -1 } else { 1 }
}
