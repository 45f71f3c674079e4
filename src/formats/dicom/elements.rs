//! Walks a file's data elements up to its pixels, keeping the few that matter.

use std::io::{BufReader, Cursor, Read, Seek};
use std::ops::Range;
use std::path::Path;

use super::tags;
use super::values::Values;
use crate::formats::binary::ByteOrder;
use crate::formats::{Parsed, file, stream};

const PREAMBLE_BYTES: usize = 128;
const UNDEFINED_LENGTH: u32 = u32::MAX;
const MAX_DEPTH: usize = 32;
const MAX_VALUE_BYTES: u32 = 1 << 20;
const MAX_INFLATED_BYTES: u64 = 1 << 30;
const BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";
const DEFLATED: &str = "1.2.840.10008.1.2.1.99";

/// Where the elements start, if this is DICOM: after the preamble or, in old files, at once with group 2 or 8.
fn first_element(path: &Path) -> Option<u64> {
    let start = file::read_start(path, PREAMBLE_BYTES as u64 + 4).ok()?;
    match start[..] {
        _ if start.get(PREAMBLE_BYTES..) == Some(b"DICM") => Some(start.len() as u64),
        [2 | 8, 0, ..=0x18, 0, b'A'..=b'Z', b'A'..=b'Z', ..] | [8, 0, ..=0x18, 0, 1..=0xFF, 0, 0, 0, ..] => Some(0),
        _ => None,
    }
}

/// Tells by the content, as DICOM files often have no extension.
pub(in crate::formats) fn is_dicom(path: &Path) -> bool {
    first_element(path).is_some()
}

/// Where the pixels lie in the file.
pub(super) enum Pixels {
    Native {
        bytes: Range<u64>,
        is_float: bool,
    },
    /// Each with whether it opens a JPEG or JPEG 2000 stream.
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
    /// Fills this from the file at `path`. After an error, it holds what came before the fault.
    pub fn read(&mut self, path: &Path) -> Parsed<()> {
        let Some(start) = first_element(path) else { return Ok(()) };
        let file = BufReader::new(Box::new(file::open(path)?) as Box<dyn Source>);
        let mut walker = Walker { file, at: 0, length: file::length(path)?, order: ByteOrder::Little, explicit: true };
        walker.skip(start)?;
        while walker.at < walker.length && walker.peek::<2>()? == [2, 0] {
            let header = walker.header()?;
            walker.element(header, &mut self.values, &mut self.frames, 0)?;
        }
        if self.values.text(tags::TRANSFER_SYNTAX) == DEFLATED {
            self.deflated_from = Some(walker.at);
            let bytes = inflate(path, walker.at)?;
            walker = Walker {
                at: 0,
                length: bytes.len() as u64,
                file: BufReader::new(Box::new(Cursor::new(bytes))),
                ..walker
            };
        }
        walker.order = self.order();
        // Files that name one form and use the other are common, so the first element decides.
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
}

/// The elements of a deflated file, which start at `offset`.
pub(super) fn inflate(path: &Path, offset: u64) -> Parsed<Vec<u8>> {
    let mut inflated =
        flate2::bufread::DeflateDecoder::new(stream::open_file(path, offset)?).take(MAX_INFLATED_BYTES + 1);
    let mut bytes = Vec::new();
    match inflated.read_to_end(&mut bytes).map_err(|error| format!("its deflated data cannot be read: {error}"))? as u64
    {
        ..=MAX_INFLATED_BYTES => Ok(bytes),
        _ => Err(format!("it inflates to more than the limit of {} MiB", MAX_INFLATED_BYTES >> 20)),
    }
}

trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

#[derive(Clone, Copy)]
struct Header {
    tag: u32,
    length: u32,
    /// Whether its writer did not know its type, in which case whatever it holds is in the implicit form.
    is_unknown: bool,
}

struct Walker {
    file: BufReader<Box<dyn Source>>,
    at: u64,
    length: u64,
    order: ByteOrder,
    explicit: bool,
}

impl Walker {
    /// Accounts for `count` bytes, which the file must still hold.
    fn claim(&mut self, count: u64) -> Parsed<Range<u64>> {
        if count > self.length.saturating_sub(self.at) {
            return Err(format!("byte {}: the file is cut short, at {} of {}", self.at, self.length, self.at + count));
        }
        self.at += count;
        Ok(self.at - count..self.at)
    }

    fn skip(&mut self, count: u64) -> Parsed<Range<u64>> {
        let range = self.claim(count)?;
        self.file.seek_relative(count as i64).map_err(file::describe)?;
        Ok(range)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Parsed<()> {
        self.claim(bytes.len() as u64)?;
        self.file.read_exact(bytes).map_err(file::describe)
    }

    fn take<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn peek<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let bytes = self.take()?;
        self.at -= N as u64;
        self.file.seek_relative(-(N as i64)).map_err(file::describe)?;
        Ok(bytes)
    }

    fn number<const N: usize>(&mut self) -> Parsed<u32> {
        let mut bytes = self.take::<N>()?;
        if self.order == ByteOrder::Little {
            bytes.reverse();
        }
        Ok(bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    fn header(&mut self) -> Parsed<Header> {
        let tag = self.number::<2>()? << 16 | self.number::<2>()?;
        if !self.explicit || tag >> 16 == tags::ITEM >> 16 {
            return Ok(Header { tag, length: self.number::<4>()?, is_unknown: false });
        }
        let kind = self.take::<2>()?;
        let is_long = matches!(&kind, [b'O', _] | b"SQ" | b"SV" | b"UC" | b"UN" | b"UR" | b"UT" | b"UV");
        let short = self.number::<2>()?;
        Ok(Header { tag, length: if is_long { self.number::<4>()? } else { short }, is_unknown: &kind == b"UN" })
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
            let mut value = vec![0; length as usize];
            self.fill(&mut value)?;
            values.0.insert(tag, value);
        } else {
            self.skip(length.into())?;
        }
        Ok(())
    }

    /// The next header inside something that ends at the offset `end` or, without one, with the tag `closing`.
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

    /// A sequence's items, if they are `wanted`.
    fn items(&mut self, sequence: Header, wanted: bool, depth: usize) -> Parsed<Vec<Values>> {
        if depth == MAX_DEPTH {
            return Err(format!("byte {}: sequences are nested more than {MAX_DEPTH} deep", self.at));
        }
        let (outer_form, end, mut items) = ((self.explicit, self.order), self.end_of(sequence), Vec::new());
        if sequence.is_unknown {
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
            items.extend(wanted.then_some(values));
        }
        (self.explicit, self.order) = outer_form;
        Ok(items)
    }

    fn pixels(&mut self, header: Header) -> Parsed<Pixels> {
        if header.length != UNDEFINED_LENGTH {
            return Ok(Pixels::Native {
                bytes: self.skip(header.length.into())?,
                is_float: header.tag != tags::PIXELS,
            });
        }
        let mut fragments = Vec::new();
        while let Some(item) = self.next_item(None)? {
            let opens = item.length >= 2 && matches!(self.peek()?, [0xFF, 0xD8 | 0x4F]);
            fragments.push((self.skip(item.length.into())?, opens));
        }
        // The first is a table of offsets, which is often empty.
        Ok(Pixels::Fragments(fragments.into_iter().skip(1).collect()))
    }
}
