//! A file's bytes from some offset on, unpacked if need be.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use flate2::{Decompress, FlushDecompress, Status};

use super::file;
use crate::formats::{Parsed, Progress};

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    Plain,
    /// Deflate with either a gzip or a zlib header, since writers mix the two up.
    Deflate,
    Bzip2,
}

impl Packing {
    /// Both name and content must say gzip: browsers unpack downloads without renaming, and voxels can be any bytes.
    pub fn of(path: &Path) -> Parsed<Self> {
        if file::lowercase_name(path).ends_with(".gz") { Self::by_content(path) } else { Ok(Self::Plain) }
    }

    /// Detects gzip by content alone, for a format whose own first bytes are never those of gzip.
    pub fn by_content(path: &Path) -> Parsed<Self> {
        Ok(if is_gzip(&file::read_start(path, 2)?) { Self::Deflate } else { Self::Plain })
    }

    /// The most that `stored` bytes can unpack to.
    pub fn most_unpacked(self, stored: u64) -> u64 {
        stored.saturating_mul(match self {
            Self::Plain => 1,
            Self::Deflate => 1032,
            Self::Bzip2 => 1 << 21,
        })
    }
}

fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1F, 0x8B])
}

/// A file, whether it is still on disk or has been read.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a Path),
    Memory(&'a [u8]),
}

impl<'a> Input<'a> {
    pub fn length(self) -> Parsed<u64> {
        match self {
            Self::File(path) => file::length(path),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    pub fn open(self, offset: u64) -> Parsed<Box<dyn Skip + 'a>> {
        Ok(match self {
            Self::File(path) => Box::new(open_file(path, offset)?),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.get(offset as usize..).unwrap_or_default())),
        })
    }

    pub fn read(self, range: Range<u64>) -> Parsed<Cow<'a, [u8]>> {
        if range.end > self.length()? {
            return Err(format!("the file is cut short: it ends before byte {}", range.end));
        }
        if let Self::Memory(bytes) = self {
            return Ok(bytes[range.start as usize..range.end as usize].into());
        }
        let mut bytes = super::binary::zeroed((range.end - range.start) as usize)?;
        self.open(range.start)?.read_exact(&mut bytes).map_err(file::describe)?;
        Ok(bytes.into())
    }
}

/// A reader that can skip bytes, which in an uncompressed file costs nothing.
pub trait Skip: Read {
    fn skip(&mut self, bytes: u64) -> io::Result<()> {
        let skipped = io::copy(&mut Read::take(self, bytes), &mut io::sink())?;
        if skipped == bytes { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl Skip for BufReader<File> {
    fn skip(&mut self, bytes: u64) -> io::Result<()> {
        self.seek_relative(bytes.try_into().map_err(io::Error::other)?)
    }
}

impl<T: AsRef<[u8]>> Skip for Cursor<T> {}

impl<R: Read> Skip for BufReader<Unpacker<R>> {}

/// Wraps a decompressor so that its errors say that the compressed data is at fault.
struct Unpacker<R>(R);

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let blame = |error| io::Error::other(format!("the compressed data is damaged or cut short ({error})"));
        self.0.read(buffer).map_err(blame)
    }
}

pub fn open_file(path: &Path, offset: u64) -> Parsed<BufReader<File>> {
    let mut file = file::open(path)?;
    file.seek(SeekFrom::Start(offset)).map_err(file::describe)?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}

pub fn open(path: &Path, offset: u64, packing: Packing) -> Parsed<Box<dyn Skip>> {
    let mut file = open_file(path, offset)?;
    Ok(match packing {
        Packing::Plain => Box::new(file),
        Packing::Deflate if is_gzip(file.fill_buf().map_err(file::describe)?) => unpacked(MultiGzDecoder::new(file)),
        Packing::Deflate => unpacked(ZlibDecoder::new(file)),
        Packing::Bzip2 => unpacked(MultiBzDecoder::new(file)),
    })
}

/// Buffers `decoder`, and gives it errors that blame the compressed data.
pub fn unpacked<'a>(decoder: impl Read + 'a) -> Box<dyn Skip + 'a> {
    Box::new(BufReader::new(Unpacker(decoder)))
}

/// Inflates gzip or zlib data. Returns whether it filled `bytes` exactly and passed its checksum.
pub fn inflate_exactly(packed: &[u8], bytes: &mut [u8]) -> bool {
    let mut inflater = if is_gzip(packed) { Decompress::new_gzip(15) } else { Decompress::new(true) };
    let status = inflater.decompress(packed, bytes, FlushDecompress::Finish);
    matches!(status, Ok(Status::StreamEnd)) && inflater.total_out() == bytes.len() as u64
}

/// Up to `count` bytes from the start, once unpacked.
pub fn read_start(path: &Path, packing: Packing, count: u64) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, 0, packing)?.take(count).read_to_end(&mut bytes).map_err(file::describe)?;
    Ok(bytes)
}

/// All of a file's bytes, unpacked if it is gzipped.
pub fn read_whole(path: &Path, progress: &Progress) -> Parsed<Vec<u8>> {
    if Packing::of(path)? == Packing::Plain && !file::lowercase_name(path).ends_with(".mgz") {
        return file::read_with_progress(path, progress);
    }
    let unpacked = Unpacker(MultiGzDecoder::new(BufReader::new(progress.watch(file::open(path)?))));
    let mut bytes = Vec::new();
    match unpacked.take(file::MAX_MESH_BYTES + 1).read_to_end(&mut bytes).map_err(file::describe)? as u64 {
        0 => Err(file::EMPTY.into()),
        1..=file::MAX_MESH_BYTES => Ok(bytes),
        _ => Err(format!("the file unpacks to more than the limit of {} GiB", file::MAX_MESH_BYTES >> 30)),
    }
}

/// How many bytes there are from `offset` on, once unpacked; `None` if unpacking gives more than `most`.
pub fn length(path: &Path, offset: u64, packing: Packing, most: u64) -> Parsed<Option<u64>> {
    if packing == Packing::Plain {
        return Ok(Some(file::length(path)?.saturating_sub(offset)));
    }
    let mut counted = BufReader::with_capacity(1 << 18, open(path, offset, packing)?.take(most + 1));
    Ok(Some(io::copy(&mut counted, &mut io::sink()).map_err(file::describe)?).filter(|&length| length <= most))
}
