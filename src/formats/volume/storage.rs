//! Where a header says that its voxels are: after it, or in other files; as bytes, compressed or as text.

use std::io::{self, BufRead, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use super::Grid;
use crate::data::Voxels;
use crate::formats::io::{Neighbours, Numbers, Packing, Skip, file, stream};
use crate::formats::{Parsed, Reading};

/// The most that may come before the voxels in a compressed stream.
const MAX_PACKED_PREFIX: u64 = 64 << 20;
const MAX_FILES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Binary(Packing),
    Decimal,
    Hex,
}

/// What comes before the voxels, once unpacked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prefix {
    Bytes(u64),
    /// An unknown number of bytes: the voxels are at the very end.
    Unknown,
}

pub struct Storage {
    /// The data files, which each hold an equal share of the voxels.
    pub files: Vec<PathBuf>,
    /// Each file is entered by skipping `offset` bytes, then `lines` lines, and then, once unpacked, `prefix`.
    pub offset: u64,
    pub lines: u64,
    pub prefix: Prefix,
    pub encoding: Encoding,
}

impl Storage {
    /// One binary file, whose voxels start at `start` once it is unpacked.
    pub fn in_file(path: &Path, packing: Packing, start: u64) -> Self {
        let (prefix, encoding) = (Prefix::Bytes(start), Encoding::Binary(packing));
        Self { files: vec![path.into()], offset: 0, lines: 0, prefix, encoding }
    }

    /// Checks that the files can hold `grid`, and only then reads it.
    pub fn read(&self, grid: &Grid, reading: &mut Reading) -> Parsed<Voxels> {
        let (voxels, rest) = self.read_with_rest(grid, reading)?;
        if !rest.trim_ascii().is_empty() {
            reading.remark(format!("has data after the {grid} that its header declares; the rest is ignored."));
        }
        Ok(voxels)
    }

    /// Like [`Self::read`], but also returns the start of anything that follows the voxels.
    pub fn read_with_rest(&self, grid: &Grid, reading: &mut Reading) -> Parsed<(Voxels, Vec<u8>)> {
        let (count, header) = (self.files.len() as u64, reading.path);
        if count == 0 || !(grid.bytes / grid.scalar.size() as u64).is_multiple_of(count) {
            return Err(format!("{grid} cannot be shared among {count} data files"));
        }
        let share = grid.bytes / count;
        let blame = |path: &Path, cause| if path == header { cause } else { format!("{}: {cause}", path.display()) };
        let open = |path: &PathBuf| self.open(path, grid, share).map_err(|cause| blame(path, cause));
        if let [path] = &self.files[..] {
            grid.read(open(path)?, reading).map_err(|cause| blame(path, cause))
        } else {
            self.files.iter().try_for_each(|path| open(path).map(drop))?;
            let shares = self.files.iter().map(|path| Ok(open(path)?.take(share)));
            grid.read(Box::new(Joined { shares, current: None }), reading)
        }
    }

    /// Opens one file at the start of its voxels, and checks that it can hold `bytes` of them.
    fn open(&self, path: &Path, grid: &Grid, bytes: u64) -> Parsed<Box<dyn Skip>> {
        let offset = self.offset_in(path)?;
        let Encoding::Binary(packing) = self.encoding else {
            let Prefix::Bytes(prefix) = self.prefix else { return Err("text cannot be found from its end".into()) };
            let text = file::read_nonempty(path)?;
            let start = offset.saturating_add(prefix).min(text.len() as u64) as usize;
            let decode = if self.encoding == Encoding::Hex { decode_hex } else { decode_decimal };
            return Ok(Box::new(Cursor::new(decode(&text, start, grid, bytes)?)));
        };
        let stored = file::length(path)?.saturating_sub(offset);
        let prefix = match self.prefix {
            Prefix::Bytes(prefix) => Some(prefix),
            Prefix::Unknown => stream::length(path, offset, packing, bytes + MAX_PACKED_PREFIX)?
                .map(|length| length.saturating_sub(bytes)),
        };
        let prefix = prefix.filter(|&prefix| packing == Packing::Plain || prefix <= MAX_PACKED_PREFIX);
        let prefix = prefix.ok_or(format!("over {} MiB would come before its voxels", MAX_PACKED_PREFIX >> 20))?;
        if packing.most_unpacked(stored).saturating_sub(prefix) < bytes {
            return Err(match packing {
                Packing::Plain => grid.mismatch(stored.saturating_sub(prefix)),
                _ => grid.mismatch(format_args!("{stored} compressed")),
            });
        }
        let mut source = stream::open(path, offset, packing)?;
        source.skip(prefix).map_err(file::describe)?;
        Ok(source)
    }

    fn offset_in(&self, path: &Path) -> Parsed<u64> {
        let mut file = stream::open_file(path, self.offset)?;
        for _ in 0..self.lines {
            if file.skip_until(b'\n').map_err(file::describe)? == 0 {
                return Err(format!("the file ends within the {} lines that are to be skipped", self.lines));
            }
        }
        file.stream_position().map_err(file::describe)
    }
}

fn decode_decimal(text: &[u8], start: usize, grid: &Grid, bytes: u64) -> Parsed<Vec<u8>> {
    let (mut numbers, what) = (Numbers::new(text, start), format!("its {grid}"));
    let decoded = numbers.pack(bytes / grid.scalar.size() as u64, grid.scalar, grid.order, &what)?;
    numbers.finish(&what)?;
    Ok(decoded)
}

fn decode_hex(text: &[u8], start: usize, grid: &Grid, bytes: u64) -> Parsed<Vec<u8>> {
    let digits = text[start..].iter().filter(|byte| !byte.is_ascii_whitespace());
    let digits: Option<Vec<_>> = digits.map(|&byte| Some(char::from(byte).to_digit(16)? as u8)).collect();
    let digits = digits.ok_or("the data holds something other than hexadecimal digits")?;
    if (digits.len() as u64) < 2 * bytes {
        return Err(grid.mismatch(digits.len() / 2));
    }
    Ok(digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect())
}

/// Several files as one stream, each opened only when its turn comes.
struct Joined<I> {
    shares: I,
    current: Option<io::Take<Box<dyn Skip>>>,
}

impl<I: Iterator<Item = Parsed<io::Take<Box<dyn Skip>>>>> Read for Joined<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.as_ref().is_none_or(|share| share.limit() == 0) {
            self.current = self.shares.next().transpose().map_err(io::Error::other)?;
        }
        self.current.as_mut().map_or(Ok(0), |share| share.read(buffer))
    }
}

impl<I: Iterator<Item = Parsed<io::Take<Box<dyn Skip>>>>> Skip for Joined<I> {}

/// Returns the data files that a header's `value` names. It is one name; or `LIST`, for the lines of `listed`; or a
/// pattern with its first number, last number and optional step, as in `slice%03d.raw 1 90 1`.
pub fn data_files(neighbours: &Neighbours, value: &str, listed: &[u8]) -> Parsed<Vec<PathBuf>> {
    let words: Vec<_> = value.split_whitespace().collect();
    let names = match words[..] {
        [] => return Err("no data file is named".into()),
        ["LIST"] | ["LIST", _] => {
            file::decode(listed).lines().map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
        }
        [pattern, first, last, ref rest @ ..] if pattern.contains('%') && first.parse::<i32>().is_ok() => {
            numbered(pattern, [first, last, rest.first().unwrap_or(&"1")])
                .ok_or(format!("`{value}` is not like `slice%03d.raw 1 90 1`, with at most {MAX_FILES} files"))?
        }
        _ => vec![value.into()],
    };
    Ok(names.iter().map(|name| neighbours.find(name)).collect())
}

fn numbered(pattern: &str, numbers: [&str; 3]) -> Option<Vec<String>> {
    let [first, last, step] = numbers.map(|number| number.parse::<i32>().ok().map(i64::from));
    let (first, step) = (first?, step?);
    let steps = (last? - first).checked_div(step).filter(|steps| (0..MAX_FILES as i64).contains(steps))?;
    let (before, rest) = pattern.split_once('%')?;
    let (digits, after) = rest.split_once(['d', 'i'])?;
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    let name = |number: i64| match digits.starts_with('0') {
        true => format!("{before}{number:0width$}{after}"),
        false => format!("{before}{number:width$}{after}"),
    };
    Some((0..=steps).map(|index| name(first + index * step)).collect())
}
