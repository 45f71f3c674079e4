//! The numbers after a PLY header, whether text or binary.

use std::fmt::Display;

use rayon::prelude::*;

use super::header::Property;
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Numbers, take_number};

pub(super) trait Values: Send + Sized {
    fn next(&mut self, scalar: ScalarType) -> Parsed<f64>;

    /// Skips `count` rows and returns a separate reader for them, if the rows have a fixed length.
    fn split_off(&mut self, _count: usize, _row: &[Property]) -> Option<Self> {
        None
    }

    /// The fast path for rows of an 8-bit count and 32-bit indices. Takes up to `most` rows, and stops at the first
    /// that is not a triangle with valid indices.
    fn take_triangles(&mut self, _most: usize, _vertex_count: usize) -> Vec<[u32; 3]> {
        Vec::new()
    }

    /// An upper bound on the rows that are left, if each has at least the numbers in `row`.
    fn most_rows(&self, row: impl Iterator<Item = ScalarType>) -> usize;

    /// Prefixes `cause` with the line or offset of the last number.
    fn fault(&self, cause: impl Display) -> String;

    /// Describes where any unread data starts.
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

    fn split_off(&mut self, count: usize, row: &[Property]) -> Option<Self> {
        let size = |property: &Property| property.list_length.is_none().then_some(property.scalar.size());
        let own = Self { ..*self };
        self.rest = self.rest.get(count * row.iter().map(size).sum::<Option<usize>>()?..)?;
        Some(own)
    }

    fn take_triangles(&mut self, most: usize, vertex_count: usize) -> Vec<[u32; 3]> {
        const ROW_BYTES: usize = 13;
        const BATCH: usize = 1 << 15;
        let is_big = self.order == ByteOrder::Big;
        let triangle = |[_, indices @ ..]: &[u8; ROW_BYTES]| {
            let index = |bytes| if is_big { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
            let indices = indices.as_chunks().0;
            [index(indices[0]), index(indices[1]), index(indices[2])]
        };
        let is_other = |row: &[u8; ROW_BYTES]| {
            let [a, b, c] = triangle(row);
            row[0] != 3 || a.max(b).max(c) as usize >= vertex_count
        };
        let rows = self.rest.as_chunks().0;
        let rows = &rows[..most.min(rows.len())];
        let first_other = |(batch, rows): (usize, &[_])| Some(batch * BATCH + rows.iter().position(is_other)?);
        let taken = rows.par_chunks(BATCH).enumerate().find_map_first(first_other).unwrap_or(rows.len());
        self.rest = &self.rest[taken * ROW_BYTES..];
        rows[..taken].par_iter().with_min_len(BATCH).map(triangle).collect()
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
