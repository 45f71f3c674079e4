//! Walks a file's data elements up to its pixels, keeping the few that matter.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::Path;

use super::location::Location;
use super::tags::{self, Tag};
use super::values::Values;
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Skip, file};

const PREAMBLE_BYTES: usize = 128;
const UNDEFINED_LENGTH: u32 = u32::MAX;
const MAX_DEPTH: usize = 32;
const MAX_VALUE_BYTES: u32 = 1 << 20;
const BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";
const DEFLATED: &str = "1.2.840.10008.1.2.1.99";

/// Where the elements start, if this is DICOM: after the preamble or, in old files, at once with group 2 or 8.
fn first_element(start: &[u8]) -> Option<u64> {
    match start {
        _ if start.get(PREAMBLE_BYTES..) == Some(b"DICM") => Some(start.len() as u64),
        [2 | 8, 0, ..=0x18, 0, b'A'..=b'Z', b'A'..=b'Z', ..] | [8, 0, ..=0x18, 0, 1..=0xFF, 0, 0, 0, ..] => Some(0),
        _ => None,
    }
}

/// Detects the format by content, as DICOM files often have no extension.
pub fn is_dicom(path: &Path) -> bool {
    file::read_start(path, PREAMBLE_BYTES as u64 + 4).is_ok_and(|start| first_element(&start).is_some())
}

/// Where the pixels lie in the file.
pub(super) enum Pixels {
    Native {
        bytes: Range<u64>,
        is_float: bool,
        /// Whether the value representation is `OW` (16-bit words).
        is_words: bool,
    },
    /// Encapsulated pixel data: each fragment's range, and whether it starts a JPEG or JPEG 2000 stream.
    Fragments(Vec<(Range<u64>, bool)>),
}

#[derive(Default)]
pub(super) struct DataSet {
    pub values: Values,
    pub frames: Vec<Values>,
    pub pixels: Option<Pixels>,
    /// Where a deflated file's compressed part starts. The pixels' offsets are then in that part, once inflated.
    pub deflated_from: Option<u64>,
}

impl DataSet {
    /// Fills the data set from the file at `location`. After an error, it holds the elements before the fault.
    pub fn read(&mut self, location: &Location) -> Parsed<()> {
        let Ok(source) = location.open() else { return Ok(()) };
        let mut walker = Walker::new(source, location.length()?);
        let Some(start) = first_element(walker.ahead(walker.length.min(PREAMBLE_BYTES as u64 + 4) as usize)?) else {
            return Ok(());
        };
        walker.skip(start)?;
        while walker.at < walker.length && walker.peek::<2>()? == [2, 0] {
            let header = walker.header()?;
            walker.element(header, &mut self.values, &mut self.frames, 0)?;
        }
        if self.values.text(tags::TRANSFER_SYNTAX) == DEFLATED {
            self.deflated_from = Some(walker.at);
            let bytes = location.unpack(self.deflated_from)?;
            let length = bytes.len() as u64;
            walker = Walker::new(Box::new(Cursor::new(bytes)), length);
        }
        walker.order = self.order();
        // Many files declare explicit VR and use implicit VR, or the reverse, so the first element decides.
        walker.explicit = walker.peek::<6>()?[4..].iter().all(u8::is_ascii_uppercase);
        while walker.at < walker.length && self.pixels.is_none() {
            let header = walker.header()?;
            match header.tag {
                tags::PIXELS | tags::FLOAT_PIXELS | tags::DOUBLE_PIXELS => self.pixels = Some(walker.pixels(header)?),
                _ => walker.element(header, &mut self.values, &mut self.frames, 0)?,
            }
        }
        Ok(())
    }

    pub fn order(&self) -> ByteOrder {
        if self.values.text(tags::TRANSFER_SYNTAX) == BIG_ENDIAN { ByteOrder::Big } else { ByteOrder::Little }
    }

    pub fn shorts(&self, tag: Tag) -> impl Iterator<Item = u16> {
        self.values.binary(tag, ScalarType::Uint16, self.order()).map(|number| number as u16)
    }

    pub fn short(&self, tag: Tag) -> Option<u16> {
        self.shorts(tag).next()
    }
}

#[derive(Clone, Copy)]
struct Header {
    tag: u32,
    length: u32,
    /// The value representation (VR), or zeros with implicit VR.
    kind: [u8; 2],
}

/// Reads only forwards and no further than it must, so that a zipped file's pixels are not unpacked just to be skipped.
struct Walker<'a> {
    source: Box<dyn Skip + 'a>,
    /// The last bytes that were read from `source`, and the offset after them.
    window: Vec<u8>,
    window_end: u64,
    at: u64,
    length: u64,
    order: ByteOrder,
    explicit: bool,
}

impl<'a> Walker<'a> {
    fn new(source: Box<dyn Skip + 'a>, length: u64) -> Self {
        Self { source, window: Vec::new(), window_end: 0, at: 0, length, order: ByteOrder::Little, explicit: true }
    }

    fn require(&self, count: u64) -> Parsed<()> {
        if count > self.length.saturating_sub(self.at) {
            return Err(format!("byte {}: the file is cut short, at {} of {}", self.at, self.length, self.at + count));
        }
        Ok(())
    }

    fn skip(&mut self, count: u64) -> Parsed<Range<u64>> {
        self.require(count)?;
        self.at += count;
        Ok(self.at - count..self.at)
    }

    /// Returns the next `count` bytes without consuming them.
    fn ahead(&mut self, count: usize) -> Parsed<&[u8]> {
        const LEAST_READ: usize = 4096;
        self.require(count as u64)?;
        if self.at + count as u64 > self.window_end {
            let kept = self.window_end.saturating_sub(self.at) as usize;
            self.source.skip(self.at.saturating_sub(self.window_end)).map_err(file::describe)?;
            self.window.drain(..self.window.len() - kept);
            self.window_end = self.length.min(self.at + count.max(LEAST_READ) as u64);
            self.window.resize((self.window_end - self.at) as usize, 0);
            self.source.read_exact(&mut self.window[kept..]).map_err(file::describe)?;
        }
        Ok(&self.window[self.window.len() - (self.window_end - self.at) as usize..][..count])
    }

    fn peek<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.ahead(N)?);
        Ok(bytes)
    }

    fn take<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        self.peek().inspect(|_| self.at += N as u64)
    }

    fn number<const N: usize>(&mut self) -> Parsed<u32> {
        Ok(self.order.unsigned(&self.take::<N>()?) as u32)
    }

    fn header(&mut self) -> Parsed<Header> {
        let tag = self.number::<2>()? << 16 | self.number::<2>()?;
        if !self.explicit || tag >> 16 == tags::ITEM >> 16 {
            return Ok(Header { tag, length: self.number::<4>()?, kind: [0; 2] });
        }
        let kind = self.take::<2>()?;
        let is_long = matches!(&kind, [b'O', _] | b"SQ" | b"SV" | b"UC" | b"UN" | b"UR" | b"UT" | b"UV");
        let short = self.number::<2>()?;
        Ok(Header { tag, length: if is_long { self.number::<4>()? } else { short }, kind })
    }

    fn element(&mut self, header: Header, values: &mut Values, frames: &mut Vec<Values>, depth: usize) -> Parsed<()> {
        let Header { tag, length, .. } = header;
        if tag == tags::PER_FRAME_GROUPS
            || (tag == tags::UIH_TILES && values.text(tags::MANUFACTURER).starts_with("UIH"))
        {
            *frames = self.items(header, true, depth)?;
        } else if tags::GROUPS.contains(&tag) {
            values.0.extend(self.items(header, true, depth)?.into_iter().take(1).flat_map(|item| item.0));
        } else if length == UNDEFINED_LENGTH {
            self.items(header, false, depth)?;
        } else if tags::VALUES.contains(&tag) && (1..=MAX_VALUE_BYTES).contains(&length) {
            values.0.insert(tag, self.ahead(length as usize)?.into());
            self.skip(length.into())?;
        } else {
            self.skip(length.into())?;
        }
        Ok(())
    }

    /// The next header in a sequence or item, which ends at the offset `end` or, without one, at the tag `closing`.
    fn next_within(&mut self, end: Option<u64>, closing: u32) -> Parsed<Option<Header>> {
        if end.is_some_and(|end| self.at >= end) {
            return Ok(None);
        }
        Ok(Some(self.header()?).filter(|header| header.tag != closing))
    }

    fn end_of(&self, header: Header) -> Option<u64> {
        (header.length != UNDEFINED_LENGTH).then(|| self.at + u64::from(header.length))
    }

    fn next_item(&mut self, end: Option<u64>) -> Parsed<Option<Header>> {
        match self.next_within(end, tags::SEQUENCE_END)? {
            Some(header) if header.tag != tags::ITEM => Err(format!("byte {}: a sequence is damaged", self.at)),
            item => Ok(item),
        }
    }

    /// Walks a sequence, and returns its items if they are `wanted`.
    fn items(&mut self, sequence: Header, wanted: bool, depth: usize) -> Parsed<Vec<Values>> {
        if depth == MAX_DEPTH {
            return Err(format!("byte {}: sequences are nested more than {MAX_DEPTH} deep", self.at));
        }
        let outer_form = (self.explicit, self.order);
        let (end, mut items) = (self.end_of(sequence), Vec::new());
        // A sequence of unknown type (`UN`) is encoded as implicit VR little endian.
        if sequence.kind == *b"UN" {
            (self.explicit, self.order) = (false, ByteOrder::Little);
        }
        while let Some(item) = self.next_item(end)? {
            let (end, mut values) = (self.end_of(item), Values::default());
            if end.is_some() && !wanted {
                self.skip(item.length.into())?;
            }
            while let Some(header) = self.next_within(end, tags::ITEM_END)? {
                self.element(header, &mut values, &mut Vec::new(), depth + 1)?;
            }
            if wanted {
                items.push(values);
            }
        }
        (self.explicit, self.order) = outer_form;
        Ok(items)
    }

    fn pixels(&mut self, header: Header) -> Parsed<Pixels> {
        if header.length != UNDEFINED_LENGTH {
            return Ok(Pixels::Native {
                bytes: self.skip(header.length.into())?,
                is_float: header.tag != tags::PIXELS,
                is_words: header.kind == *b"OW",
            });
        }
        let mut fragments = Vec::new();
        while let Some(item) = self.next_item(None)? {
            let opens = item.length >= 2 && matches!(self.peek()?, [0xFF, 0xD8 | 0x4F]);
            fragments.push((self.skip(item.length.into())?, opens));
        }
        // The first item is the Basic Offset Table, which is often empty.
        Ok(Pixels::Fragments(fragments.into_iter().skip(1).collect()))
    }
}
