//! A file's bytes from some offset on, unpacked if need be.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::{Parsed, Progress, file};

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Packing {
    Plain,
    /// With a gzip or a zlib header; writers mix the two up.
    Deflate,
    Bzip2,
}

impl Packing {
    /// Browsers unpack downloads and keep their names; and voxels can start with any bytes. So both must say gzip.
    pub fn of(path: &Path) -> Parsed<Self> {
        let is_gzip = file::lowercase_name(path).ends_with(".gz") && is_gzip(&file::read_start(path, 2)?);
        Ok(if is_gzip { Self::Deflate } else { Self::Plain })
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

pub(super) fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1F, 0x8B])
}

/// Bytes that can be passed over, which in a plain file costs nothing.
pub(super) trait Skip: Read {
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

impl Skip for Cursor<Vec<u8>> {}

impl<R: Read> Skip for BufReader<Unpacker<R>> {}

/// Says what kind of data it is that fails to unpack.
struct Unpacker<R>(R);

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let blame = |error| io::Error::other(format!("the compressed data is damaged or cut short ({error})"));
        self.0.read(buffer).map_err(blame)
    }
}

pub(super) fn open_file(path: &Path, offset: u64) -> Parsed<BufReader<File>> {
    let mut file = file::open(path)?;
    file.seek(SeekFrom::Start(offset)).map_err(file::describe)?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}

pub(super) fn open(path: &Path, offset: u64, packing: Packing) -> Parsed<Box<dyn Skip>> {
    let mut file = open_file(path, offset)?;
    let unpacked: Box<dyn Read> = match packing {
        Packing::Plain => return Ok(Box::new(file)),
        Packing::Deflate if is_gzip(file.fill_buf().map_err(file::describe)?) => Box::new(MultiGzDecoder::new(file)),
        Packing::Deflate => Box::new(ZlibDecoder::new(file)),
        Packing::Bzip2 => Box::new(MultiBzDecoder::new(file)),
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, Unpacker(unpacked))))
}

/// All of a file's bytes, unpacked if it is gzipped.
pub(super) fn read_whole(path: &Path, progress: &Progress) -> Parsed<Vec<u8>> {
    if Packing::of(path)? == Packing::Plain {
        return file::read_watched(path, progress);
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
pub(super) fn length(path: &Path, offset: u64, packing: Packing, most: u64) -> Parsed<Option<u64>> {
    if packing == Packing::Plain {
        return Ok(Some(file::length(path)?.saturating_sub(offset)));
    }
    let mut counted = BufReader::with_capacity(1 << 18, open(path, offset, packing)?.take(most + 1));
    Ok(Some(io::copy(&mut counted, &mut io::sink()).map_err(file::describe)?).filter(|&length| length <= most))
}
