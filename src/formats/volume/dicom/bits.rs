//! What lossless JPEG and JPEG-LS share: marker segments, and the bit stream that follows them.

use super::pixels::{Shape, check_shape};
use crate::formats::Parsed;

const START_OF_SCAN: u8 = 0xDA;
const RESTART_INTERVAL: u8 = 0xDD;

/// Decodes a scan to interleaved samples, given the bits per sample and the scan's shape.
type ScanDecoder = fn(&Segments, u32, Shape) -> Option<Vec<u16>>;

/// Decodes a picture whose frame header has this `marker`. Its components are in one scan, or have one each.
pub(super) fn decode_picture(packed: &[u8], marker: u8, shape: Shape, decode_scan: ScanDecoder) -> Parsed<Vec<u16>> {
    const DAMAGED: &str = "the JPEG data is damaged or cut short";
    let mut segments = Segments::of(packed).ok_or(DAMAGED)?;
    let Some(&[bits @ 2..=16, a, b, c, d, count, ref components @ ..]) = segments.marked(marker).next() else {
        return Err("the JPEG data is not of the kind that its transfer syntax names".into());
    };
    let [width, height] = [[c, d], [a, b]].map(|length| u16::from_be_bytes(length).into());
    check_shape([width, height, count.into()], shape)?;
    if components.as_chunks().0.iter().any(|&[_, sampling, _]| count > 1 && sampling != 0x11) {
        return Err("its lossless JPEG data has subsampled colours, which are not read".into());
    }
    let components_in = |segments: &Segments| segments.header().map_or(0, |header| header.0.len());
    if components_in(&segments) == shape[2] {
        return decode_scan(&segments, bits.into(), shape).ok_or(DAMAGED.into());
    }
    let mut samples = vec![0; shape.iter().product()];
    for index in 0..shape[2] {
        if index > 0 {
            segments = segments.next().ok_or(DAMAGED)?;
        }
        let plane = decode_scan(&segments, bits.into(), [width, height, 1])
            .filter(|_| components_in(&segments) == 1)
            .ok_or(DAMAGED)?;
        samples.chunks_exact_mut(shape[2]).zip(plane).for_each(|(pixel, sample)| pixel[index] = sample);
    }
    Ok(samples)
}

/// One scan of a picture.
pub(super) struct Segments<'a> {
    /// Each marker segment so far, ending with this scan's header.
    all: Vec<(u8, &'a [u8])>,
    pub scan: &'a [u8],
}

impl<'a> Segments<'a> {
    /// Parses up to the first scan.
    pub fn of(packed: &'a [u8]) -> Option<Self> {
        Self::up_to_scan(Vec::new(), packed.strip_prefix(&[0xFF, 0xD8])?)
    }

    /// The scan after this one.
    pub fn next(self) -> Option<Self> {
        let is_segment =
            |&at: &usize| self.scan.get(at + 1).is_some_and(|next| matches!(next, 0x80..0xD0 | 0xD8..=0xFE));
        Self::up_to_scan(self.all, &self.scan[memchr::memchr_iter(0xFF, self.scan).find(is_segment)?..])
    }

    fn up_to_scan(mut all: Vec<(u8, &'a [u8])>, mut rest: &'a [u8]) -> Option<Self> {
        loop {
            match *rest {
                [0xFF, 0xFF, ..] => rest = &rest[1..],
                [0xFF, marker, high, low, ..] => {
                    all.push((marker, rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?.get(4..)?));
                    if marker == START_OF_SCAN {
                        return Some(Self { all, scan: rest });
                    }
                }
                _ => return None,
            }
        }
    }

    pub fn marked(&self, marker: u8) -> impl Iterator<Item = &'a [u8]> {
        self.all.iter().filter(move |segment| segment.0 == marker).map(|segment| segment.1)
    }

    /// The scan's header: an ID and a table selector for each component, and three bytes of parameters.
    pub fn header(&self) -> Option<(&'a [[u8; 2]], [u8; 3])> {
        let (components, parameters) = self.all.last()?.1.get(1..)?.split_last_chunk()?;
        Some((components.as_chunks().0, *parameters))
    }

    /// Splits the scan at its restart markers. Within the data, 0xFF is never followed by a byte of 0x80 or more.
    pub fn intervals(&self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.scan;
        std::iter::from_fn(move || {
            let end = memchr::memchr_iter(0xFF, rest)
                .find(|&at| rest.get(at + 1).is_some_and(|next| (0x80..0xFF).contains(next)));
            let interval = rest.split_off(..end.unwrap_or(rest.len()))?;
            rest = rest.get(2..).unwrap_or_default();
            Some(interval)
        })
    }

    /// The restart interval, if there is one and it is not zero.
    pub fn restart_interval(&self) -> Option<usize> {
        let bytes = self.marked(RESTART_INTERVAL).last()?.iter().take(4);
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte))).filter(|&number| number > 0)
    }
}

/// Reads bits, the most significant first. `STUFFED` bits are skipped after each byte of 0xFF.
pub(super) struct Bits<'a, const STUFFED: u32> {
    rest: &'a [u8],
    /// The top `count` bits are the next to be read. `count` goes negative after reading past the end.
    window: u64,
    count: i32,
    follows_ff: bool,
}

impl<'a, const STUFFED: u32> Bits<'a, STUFFED> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, window: 0, count: 0, follows_ff: false }
    }

    /// Returns the next 32 bits without consuming them, with zeros beyond the end.
    #[inline]
    pub fn peek(&mut self) -> u32 {
        while self.count < 32
            && let Some(&byte) = self.rest.split_off_first()
        {
            let bits = if std::mem::replace(&mut self.follows_ff, byte == 0xFF) { 8 - STUFFED } else { 8 };
            self.count += bits as i32;
            self.window |= (u64::from(byte) & ((1 << bits) - 1)).wrapping_shl((64 - self.count) as u32);
        }
        (self.window >> 32) as u32
    }

    /// Takes `count` bits, which must be at most 32.
    #[inline]
    pub fn take(&mut self, count: u32) -> u32 {
        let bits = (u64::from(self.peek()) >> (32 - count)) as u32;
        self.window <<= count;
        self.count -= count as i32;
        bits
    }

    pub fn is_overrun(&self) -> bool {
        self.count < 0
    }
}
