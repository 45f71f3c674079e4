//! The numbers after a PLY header, whether text or binary.

use std::fmt::Display;

use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::binary::{ByteOrder, take_number};
use crate::formats::numbers::Numbers;

pub(super) trait Values {
    fn next(&mut self, scalar: ScalarType) -> Parsed<f64>;

    /// No more rows than this, of at least these numbers, can be left.
    fn most_rows(&self, row: impl Iterator<Item = ScalarType>) -> usize;

    /// `cause`, after the place of the last number.
    fn fault(&self, cause: impl Display) -> String;

    /// The place of whatever is left, if anything is.
    fn leftover(&self) -> Option<String>;
}

impl Values for Numbers<'_> {
    #[inline]
    fn next(&mut self, _: ScalarType) -> Parsed<f64> {
        self.any("all that its header declares")
    }

    fn most_rows(&self, row: impl Iterator<Item = ScalarType>) -> usize {
        self.most_left() / row.count().max(1)
    }

    fn fault(&self, cause: impl Display) -> String {
        Numbers::fault(self, cause)
    }

    fn leftover(&self) -> Option<String> {
        Numbers::leftover(self)
    }
}

pub(super) struct Binary<'a> {
    pub rest: &'a [u8],
    pub order: ByteOrder,
    pub file_length: usize,
}

impl Values for Binary<'_> {
    #[inline(always)]
    fn next(&mut self, scalar: ScalarType) -> Parsed<f64> {
        take_number(&mut self.rest, scalar, self.order)
            .ok_or_else(|| self.fault("the file ends before all that its header declares"))
    }

    fn most_rows(&self, row: impl Iterator<Item = ScalarType>) -> usize {
        self.rest.len() / row.map(ScalarType::size).sum::<usize>().max(1)
    }

    #[cold]
    fn fault(&self, cause: impl Display) -> String {
        format!("byte {}: {cause}", self.file_length - self.rest.len())
    }

    fn leftover(&self) -> Option<String> {
        (!self.rest.trim_ascii().is_empty()).then(|| self.fault(format_args!("{} bytes", self.rest.len())))
    }
}
