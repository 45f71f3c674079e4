//! A TIFF file's structure: a chain of directories of tags, one for each page.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, file, zeroed};

/// The largest value of a tag.
const MAX_VALUE_BYTES: u64 = 64 << 20;

/// A tag's values, as they are stored.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    tag: u16,
    kind: u16,
    count: u64,
    /// The values if they fit, and otherwise their offset.
    field: [u8; 8],
}

#[derive(Clone)]
pub(super) struct Directory(Vec<Entry>);

impl Directory {
    /// All the entries with this tag, since a few writers repeat a tag.
    pub fn all(&self, tag: u16) -> impl Iterator<Item = Entry> {
        self.0.iter().copied().filter(move |entry| entry.tag == tag)
    }
}

pub(super) struct TiffFile {
    reader: BufReader<File>,
    position: u64,
    pub length: u64,
    pub order: ByteOrder,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    word_bytes: usize,
    /// How many more bytes may be read. Directories that overlap or form a cycle would otherwise never end.
    budget: u64,
}

pub(super) fn describe(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof { "the file is cut short".into() } else { file::describe(error) }
}

impl TiffFile {
    pub fn open(path: &Path) -> Parsed<(Self, Vec<Directory>)> {
        let (order, word_bytes) = match &file::read_start(path, 4)?[..] {
            b"II*\0" => (ByteOrder::Little, 4),
            b"MM\0*" => (ByteOrder::Big, 4),
            b"II+\0" => (ByteOrder::Little, 8),
            b"MM\0+" => (ByteOrder::Big, 8),
            _ => return Err("this cannot be read as TIFF: it does not start with a TIFF's signature".into()),
        };
        let (reader, length) = (BufReader::with_capacity(1024, file::open(path)?), file::length(path)?);
        let mut tiff = Self { reader, position: 0, length, order, word_bytes, budget: 4 * length + (1 << 20) };
        let (mut next, mut directories) = (tiff.whole_at(word_bytes as u64, word_bytes)?, Vec::new());
        while next != 0 || directories.is_empty() {
            let (directory, after) =
                tiff.directory(next).map_err(|cause| format!("page {}: {cause}", directories.len() + 1))?;
            directories.push(directory);
            next = after;
        }
        Ok((tiff, directories))
    }

    /// The directory at `offset`, and the next one's offset.
    fn directory(&mut self, offset: u64) -> Parsed<(Directory, u64)> {
        let word = self.word_bytes;
        let (count_bytes, entry_bytes) = (if word == 8 { 8 } else { 2 }, 4 + 2 * word);
        let count = self.whole_at(offset, count_bytes)?;
        if offset < 8 || !(1..=0xffff).contains(&count) {
            return Err("its directory of tags is damaged".into());
        }
        let bytes = self.bytes_at(offset + count_bytes as u64, count * entry_bytes as u64 + word as u64)?;
        let entry = |bytes: &[u8]| {
            let mut field = [0; 8];
            field[..word].copy_from_slice(&bytes[4 + word..]);
            let [tag, kind] = [0, 2].map(|at| self.order.unsigned(&bytes[at..at + 2]) as u16);
            Entry { tag, kind, count: self.order.unsigned(&bytes[4..4 + word]), field }
        };
        let entries = bytes.chunks_exact(entry_bytes);
        Ok((Directory(entries.clone().map(entry).collect()), self.order.unsigned(entries.remainder())))
    }

    fn whole_at(&mut self, offset: u64, length: usize) -> Parsed<u64> {
        self.bytes_at(offset, length as u64).map(|bytes| self.order.unsigned(&bytes))
    }

    fn bytes_at(&mut self, offset: u64, length: u64) -> Parsed<Vec<u8>> {
        if offset.saturating_add(length) > self.length {
            return Err(describe(io::ErrorKind::UnexpectedEof.into()));
        }
        self.budget = self.budget.checked_sub(length).ok_or("its directories of tags overlap, or form a ring")?;
        let mut bytes = zeroed(length as usize)?;
        // Unlike `seek`, this keeps the buffer, which often holds the values already.
        self.reader.seek_relative(offset as i64 - self.position as i64).map_err(describe)?;
        let read = self.reader.read_exact(&mut bytes);
        self.position = if read.is_ok() { offset + length } else { self.reader.stream_position().map_err(describe)? };
        read.map(|()| bytes).map_err(describe)
    }

    /// The bytes of all of an entry's values, and the size of one.
    pub fn bytes(&mut self, entry: Entry) -> Parsed<(Vec<u8>, usize)> {
        let size = match entry.kind {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 | 16..=18 => 8,
            _ => 1,
        };
        let field = &entry.field[..self.word_bytes];
        let bytes = match entry.count.saturating_mul(size as u64) {
            length if length <= field.len() as u64 => field[..length as usize].into(),
            length @ ..=MAX_VALUE_BYTES => self.bytes_at(self.order.unsigned(field), length)?,
            _ => return Err(format!("tag {} is larger than the limit of {} MiB", entry.tag, MAX_VALUE_BYTES >> 20)),
        };
        Ok((bytes, size))
    }

    /// A tag's unsigned numbers. A tag that is absent has none.
    pub fn wholes(&mut self, directory: &Directory, tag: u16) -> Parsed<Vec<u64>> {
        let Some(entry) = directory.all(tag).next() else { return Ok(Vec::new()) };
        let (bytes, size) = self.bytes(entry)?;
        Ok(bytes.chunks(size).map(|number| self.order.unsigned(number)).collect())
    }

    /// A tag's value, if it is one ratio of unsigned numbers.
    pub fn ratio(&mut self, directory: &Directory, tag: u16) -> Option<f64> {
        let (bytes, _) = self.bytes(directory.all(tag).find(|entry| (entry.kind, entry.count) == (5, 1))?).ok()?;
        Some(self.order.unsigned(&bytes[..4]) as f64 / self.order.unsigned(&bytes[4..]) as f64)
    }

    /// Each text of a tag. ImageJ writes Latin-1 where others write UTF-8.
    pub fn texts(&mut self, directory: &Directory, tag: u16) -> Parsed<Vec<String>> {
        let text = |bytes: Vec<u8>| {
            let text = String::from_utf8(bytes)
                .unwrap_or_else(|error| encoding_rs::mem::decode_latin1(error.as_bytes()).into());
            text.trim_end_matches('\0').to_owned()
        };
        directory.all(tag).map(|entry| Ok(text(self.bytes(entry)?.0))).collect()
    }
}
