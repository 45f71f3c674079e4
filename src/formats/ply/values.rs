//! The numbers after a PLY header, whether text or binary.

use std::fmt::Display;

use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::binary::{ByteOrder, take_number};
use crate::formats::numbers::Numbers;
use crate::formats::polygons::Faces;

pub(super) trait Values {
    fn next(&mut self, scalar: ScalarType) -> Parsed<f64>;

    /// A shortcut through rows of a byte's count and 32-bit indices. It takes up to `most` of them, for as long as they
    /// are triangles of known vertices, and returns how many.
    fn take_triangles(&mut self, _most: usize, _vertex_count: usize, _faces: &mut Faces) -> usize {
        0
    }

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

    fn take_triangles(&mut self, most: usize, vertex_count: usize, faces: &mut Faces) -> usize {
        const ROW_BYTES: usize = 13;
        let index =
            |bytes| if self.order == ByteOrder::Big { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
        let mut taken = 0;
        for [length, indices @ ..] in self.rest.as_chunks::<ROW_BYTES>().0.iter().take(most) {
            let indices = indices.as_chunks().0;
            let [a, b, c] = [index(indices[0]), index(indices[1]), index(indices[2])];
            if *length != 3 || a.max(b).max(c) as usize >= vertex_count {
                break;
            }
            faces.push(&[a, b, c]);
            taken += 1;
        }
        self.rest = &self.rest[taken * ROW_BYTES..];
        taken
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
