//! Text that is one long row of numbers, in which line ends mean nothing.
//!
//! Numbers are parsed ahead, in parallel, a few megabytes at a time. A word that is not a number is an error only once
//! it is asked for, and lines are counted only for an error.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::binary::{ByteOrder, put_number};
use super::scanner::{Scanner, line_ranges};
use crate::data::ScalarType;
use crate::formats::Parsed;

#[derive(Default)]
struct Block {
    range: Range<usize>,
    values: Vec<f64>,
    /// What is wrong with the word after the last value.
    fault: Option<String>,
}

impl Block {
    fn parse(text: &[u8], range: Range<usize>) -> Self {
        let mut scanner = Scanner::new(text, range.clone());
        let mut block = Self { values: Vec::with_capacity(range.len() / 4), range, fault: None };
        while block.fault.is_none() && scanner.more() {
            match scanner.number() {
                Ok(value) => block.values.push(value),
                Err(fault) => block.fault = Some(fault),
            }
        }
        block
    }
}

pub struct Numbers<'a> {
    text: &'a [u8],
    current: Block,
    /// How many of the current block's values have been taken.
    taken: usize,
    ahead: VecDeque<Block>,
}

impl<'a> Numbers<'a> {
    /// The numbers in `text` from the offset `start` on.
    pub fn new(text: &'a [u8], start: usize) -> Self {
        Self { text, current: Block { range: start..start, ..Block::default() }, taken: 0, ahead: VecDeque::new() }
    }

    /// An upper bound on how many numbers are left: each takes at least a digit and a space.
    pub fn most_left(&self) -> usize {
        (self.text.len() - self.current.range.start).div_ceil(2) - self.taken
    }

    /// The next number, which may be NaN or infinite. `what` names it if the text has ended.
    #[inline]
    pub fn any(&mut self, what: impl Display) -> Parsed<f64> {
        if self.taken == self.current.values.len() {
            self.advance(&what)?;
        }
        self.taken += 1;
        Ok(self.current.values[self.taken - 1])
    }

    /// The next number, which must be finite as an `f32`.
    #[inline]
    pub fn finite(&mut self, what: impl Display + Copy) -> Parsed<f64> {
        let value = self.any(what)?;
        if (value as f32).is_finite() { Ok(value) } else { Err(self.fault(format_args!("{what} cannot be {value:e}"))) }
    }

    pub fn vector(&mut self, what: impl Display + Copy) -> Parsed<DVec3> {
        Ok(DVec3::new(self.finite(what)?, self.finite(what)?, self.finite(what)?))
    }

    /// The next number, which must be an integer within `range`.
    #[inline]
    pub fn whole(&mut self, what: impl Display + Copy, range: Range<usize>) -> Parsed<usize> {
        let value = self.any(what)?;
        as_index(value, range.end).filter(|&index| index >= range.start).ok_or_else(|| {
            let (first, last) = (range.start, range.end.saturating_sub(1));
            self.fault(format_args!("{what} is {value}, but must be a whole number from {first} to {last}"))
        })
    }

    /// The next `count` numbers, as the bytes of `scalar`. `what` names them if the text ends first.
    pub fn pack(&mut self, count: u64, scalar: ScalarType, order: ByteOrder, what: &str) -> Parsed<Vec<u8>> {
        /// From this magnitude on, `f64` cannot hold every integer, so the digits are parsed again.
        const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let mut bytes = Vec::with_capacity(count.min(self.most_left() as u64) as usize * scalar.size());
        let (mut words, mut words_taken) = (self.scanner(), 0);
        for index in 0..count {
            let value = self.any(what)?;
            let stored = if value.abs() >= INEXACT && matches!(scalar, ScalarType::Int64 | ScalarType::Uint64) {
                let word = (words_taken..=index).fold(&[][..], |_, _| words.next_word().unwrap_or_default());
                words_taken = index + 1;
                let whole = String::from_utf8_lossy(word).parse().unwrap_or(value as i128);
                let bits = if scalar == ScalarType::Int64 {
                    i64::try_from(whole).map(i64::cast_unsigned)
                } else {
                    u64::try_from(whole)
                };
                bits.ok().map(|bits| {
                    bytes.extend(if order == ByteOrder::Big { bits.to_be_bytes() } else { bits.to_le_bytes() })
                })
            } else {
                put_number(&mut bytes, value, scalar, order)
            };
            stored.ok_or_else(|| self.fault(format_args!("{value:?} is not a value of {scalar}")))?;
        }
        Ok(bytes)
    }

    #[cold]
    fn advance(&mut self, what: &dyn Display) -> Parsed<()> {
        const BLOCKS_AHEAD: usize = 32;
        let mut parsed_to = self.current.range.end;
        let mut fault = self.current.fault.clone();
        while fault.is_none() {
            if self.ahead.is_empty() {
                let line_ranges: Vec<_> = line_ranges(self.text, parsed_to).take(BLOCKS_AHEAD).collect();
                self.ahead = line_ranges.into_par_iter().map(|range| Block::parse(self.text, range)).collect();
            }
            match self.ahead.pop_front() {
                None => return Err(self.fault(format_args!("too few numbers: they end before {what}"))),
                Some(block) if block.values.is_empty() => (parsed_to, fault) = (block.range.end, block.fault),
                Some(block) => {
                    (self.current, self.taken) = (block, 0);
                    break;
                }
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// A scanner just past the last number taken.
    fn scanner(&self) -> Scanner<'a> {
        let mut scanner = Scanner::new(self.text, self.current.range.start..self.text.len());
        for _ in 0..self.taken {
            scanner.next_word();
        }
        scanner
    }

    /// Prefixes `cause` with the line of the last number taken.
    #[cold]
    pub fn fault(&self, cause: impl Display) -> String {
        self.scanner().fault(cause)
    }

    /// The next word and its line, if there is anything left.
    pub fn leftover(&self) -> Option<String> {
        self.scanner().leftover()
    }

    /// Fails if anything follows the last number taken. `last` describes that number in the error.
    pub fn finish(&self, last: &str) -> Parsed<()> {
        self.leftover().map_or(Ok(()), |word| Err(format!("{word} is one too many: the file should end after {last}")))
    }
}

/// `value`, if it is a whole number from 0 to below `count`.
#[inline]
pub fn as_index(value: f64, count: usize) -> Option<usize> {
    let index = value as u32;
    (f64::from(index) == value && (index as usize) < count).then_some(index as usize)
}
