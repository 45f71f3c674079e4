//! The files in a zip archive. They are unpacked in memory, so their names never reach the disk.

use std::io::{BufReader, Read};

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipLocator};

use super::binary::zeroed;
use super::file;
use super::stream::{self, Input, Packing, Skip};
use crate::formats::Parsed;

const MAX_ENTRIES: usize = 1 << 20;
const MAX_ENTRY_BYTES: u64 = 4 << 30;
const MAX_TOTAL_BYTES: u64 = 16 << 30;

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// The length once unpacked.
    pub length: u64,
    offset: u64,
    /// The compression method, or the reason why the entry cannot be unpacked.
    packing: Parsed<Packing>,
    checksum: u32,
}

/// Lists the entries in order of name. Fails if they exceed the limits.
pub fn entries(archive: Input) -> Parsed<Vec<Entry>> {
    let mut entries = match archive {
        Input::File(path) => list(FileReader::from(file::open(path)?), archive.length()?),
        Input::Memory(bytes) => list(bytes, archive.length()?),
    }?;
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

fn list(reader: impl ReaderAt, archive_length: u64) -> Parsed<Vec<Entry>> {
    let damaged = |error| format!("this is not a zip archive, or it is damaged or cut short ({error})");
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive =
        ZipLocator::new().locate_in_reader(reader, &mut buffer, archive_length).map_err(|it| damaged(it.1))?;
    let (mut records, mut entries, mut total) = (archive.entries(&mut buffer), Vec::new(), 0);
    while let Some(record) = records.next_entry().map_err(damaged)? {
        if record.is_dir() {
            continue;
        }
        let name = String::from_utf8_lossy(record.file_path().as_bytes());
        let name = name.replace(char::is_control, "?").replace('\\', "/");
        let packing = match record.compression_method() {
            _ if record.flags().is_encrypted() => Err(format!("it has a password; {}", file::UNPACK)),
            CompressionMethod::STORE => Ok(Packing::Plain),
            CompressionMethod::DEFLATE => Ok(Packing::Deflate),
            other => Err(format!("it is packed by {other}, which is not read; {}", file::UNPACK)),
        };
        let length = record.uncompressed_size_hint();
        total += length.min(MAX_TOTAL_BYTES);
        if length > MAX_ENTRY_BYTES || total > MAX_TOTAL_BYTES || entries.len() == MAX_ENTRIES {
            let [each, all] = [MAX_ENTRY_BYTES, MAX_TOTAL_BYTES].map(|bytes| bytes >> 30);
            return Err(format!(
                "it unpacks to more than the limit of {MAX_ENTRIES} files, of {each} GiB each and {all} GiB in all"
            ));
        }
        let (offset, end) = archive.get_entry(record.wayfinder()).map_err(damaged)?.compressed_data_range();
        let stored = end.min(archive_length).saturating_sub(offset);
        if packing.as_ref().is_ok_and(|packing| length > packing.most_unpacked(stored)) {
            return Err(format!(
                "{name} is damaged or cut short: it cannot unpack to the {length} bytes that it declares"
            ));
        }
        entries.push(Entry { name, length, offset, packing, checksum: record.crc32() });
    }
    Ok(entries)
}

impl Entry {
    /// Opens the entry as a stream, which is unpacked only as far as it is read.
    pub fn open<'a>(&self, archive: Input<'a>) -> Parsed<Box<dyn Skip + 'a>> {
        let stored = archive.open(self.offset)?;
        Ok(match self.packing.clone()? {
            Packing::Plain => stored,
            _ => stream::unpacked(DeflateDecoder::new(BufReader::new(stored))),
        })
    }

    /// Reads the whole entry, and verifies its checksum.
    pub fn read(&self, archive: Input) -> Parsed<Vec<u8>> {
        let mut source = flate2::CrcReader::new(self.open(archive)?);
        let mut bytes = zeroed(self.length as usize)?;
        source.read_exact(&mut bytes).map_err(file::describe)?;
        if source.crc().sum() != self.checksum {
            return Err("it is damaged: its checksum in the zip archive does not match".into());
        }
        Ok(bytes)
    }
}
