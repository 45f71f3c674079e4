//! What the two kinds of lossless JPEG share: marked segments, and then a stream of bits.

use super::pixels::check_size;
use crate::formats::Parsed;

pub(super) const START_OF_SCAN: u8 = 0xDA;
pub(super) const RESTART_INTERVAL: u8 = 0xDD;

pub(super) fn damaged() -> String {
    "the JPEG data is damaged or cut short".into()
}

/// A picture of one component and one scan.
pub(super) struct Segments<'a> {
    /// Each marker with its content, up to the scan's own.
    all: Vec<(u8, &'a [u8])>,
    pub scan: &'a [u8],
}

impl<'a> Segments<'a> {
    pub fn of(packed: &'a [u8]) -> Option<Self> {
        let (mut rest, mut all) = (packed.strip_prefix(&[0xFF, 0xD8])?, Vec::new());
        while all.last().is_none_or(|&(marker, _)| marker != START_OF_SCAN) {
            match *rest {
                [0xFF, 0xFF, ..] => rest = &rest[1..],
                [0xFF, marker, high, low, ..] => {
                    all.push((marker, rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?.get(4..)?));
                }
                _ => return None,
            }
        }
        Some(Self { all, scan: rest })
    }

    pub fn marked(&self, marker: u8) -> impl Iterator<Item = &'a [u8]> {
        self.all.iter().filter(move |segment| segment.0 == marker).map(|segment| segment.1)
    }

    /// The bits in a sample, from the frame header that has this `marker`, which must agree with `size`.
    pub fn precision(&self, marker: u8, size: [usize; 2]) -> Parsed<u32> {
        let Some(&[bits @ 2..=16, a, b, c, d, 1, ..]) = self.marked(marker).next() else {
            return Err("the JPEG data is not the kind of grey picture that its transfer syntax names".into());
        };
        check_size([[c, d], [a, b]].map(|length| u16::from_be_bytes(length).into()), size)?;
        Ok(bits.into())
    }

    /// The scan between its restart markers. In the data, 0xFF is never followed by a byte of 0x80 or more.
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

    /// The number that the restart segment gives, if it is not zero.
    pub fn restart_interval(&self) -> Option<usize> {
        let bytes = self.marked(RESTART_INTERVAL).last()?.iter().take(4);
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte))).filter(|&number| number > 0)
    }
}

/// Bits, the most significant first. After a byte of 0xFF, `STUFFED` bits are passed over.
pub(super) struct Bits<'a, const STUFFED: u32> {
    rest: &'a [u8],
    /// The next `count` bits are at its top. The count falls below zero if more are taken than there are.
    window: u64,
    count: i32,
    follows_ff: bool,
}

impl<'a, const STUFFED: u32> Bits<'a, STUFFED> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, window: 0, count: 0, follows_ff: false }
    }

    /// The next 32 bits; zeros beyond the end.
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

    /// Up to 32 bits.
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
