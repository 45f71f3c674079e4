//! Whole files, as bytes and as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use crate::formats::{Parsed, Progress};
use crate::{Error, Result};

pub const EMPTY: &str = "the file is empty";
pub const UNPACK: &str = "unzip it, and open what it holds";

/// The largest file that is read whole: a mesh, a picture, or voxels as text.
pub const MAX_MESH_BYTES: u64 = 8 << 30;
/// The largest scene, camera, light, material library or transfer function.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads UTF-8, or whichever Unicode encoding a byte order mark names.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_small(path).map_err(|cause| Error::file(path, cause))
}

pub fn read_small(path: &Path) -> Parsed<String> {
    Ok(decode(&read_at_most(path, MAX_TEXT_BYTES, &Progress::default())?).into_owned())
}

/// Reads a text file with `parse`.
pub fn parse_text<T>(path: &Path, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
    parse(&read_text(path)?).map_err(|cause| Error::file(path, cause))
}

/// Reads a whole file, and fails if it is empty.
pub fn read_nonempty(path: &Path) -> Parsed<Vec<u8>> {
    read_with_progress(path, &Progress::default())
}

pub fn read_with_progress(path: &Path, progress: &Progress) -> Parsed<Vec<u8>> {
    let bytes = read_at_most(path, MAX_MESH_BYTES, progress)?;
    if bytes.is_empty() { Err(EMPTY.into()) } else { Ok(bytes) }
}

fn read_at_most(path: &Path, limit: u64, progress: &Progress) -> Parsed<Vec<u8>> {
    const MOST_READERS: usize = 4;
    const LEAST_SHARE: usize = 2 << 20;
    let length = length(path)?;
    if length > limit {
        return Err(format!("the file has {length} bytes; the limit for its kind is {} MiB", limit >> 20));
    }
    let mut bytes = super::binary::zeroed(length as usize)?;
    // Page faults cost more than the copy does, so a few threads share the work.
    let share = bytes.len().div_ceil(MOST_READERS).max(LEAST_SHARE);
    let read_share = |(index, bytes): (usize, &mut [u8])| {
        let mut file = open(path)?;
        file.seek(SeekFrom::Start((index * share) as u64)).map_err(describe)?;
        progress.watch(file).read_exact(bytes).map_err(describe)
    };
    // These are not rayon's threads: while waiting here, one of those could steal a task that waits for this very file.
    thread::scope(|scope| {
        let mut shares = bytes.chunks_mut(share).enumerate();
        let first = shares.next();
        let others: Vec<_> = shares.map(|share| scope.spawn(move || read_share(share))).collect();
        first.map_or(Ok(()), read_share)?;
        others.into_iter().try_for_each(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })?;
    Ok(bytes)
}

/// Reads up to `count` bytes from the start of a file.
pub fn read_start(path: &Path, count: u64) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(length(path)?) as usize);
    open(path)?.take(count).read_to_end(&mut bytes).map_err(describe)?;
    Ok(bytes)
}

/// The file's length. Refuses folders, pipes and devices, which could block or never end.
pub fn length(path: &Path) -> Parsed<u64> {
    let metadata = path.metadata().map_err(describe)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err("this is not a regular file".into()) }
}

pub fn open(path: &Path) -> Parsed<File> {
    length(path)?;
    File::open(path).map_err(describe)
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_archive(path: &Path) -> bool {
    let name = lowercase_name(path);
    [".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz"].iter().any(|ending| name.ends_with(ending))
}

pub fn describe(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::testing::Saved;

    #[test]
    fn a_file_of_several_shares_is_read_in_order() {
        let bytes: Vec<_> = (0..1_200_001u32).flat_map(u32::to_le_bytes).collect();
        assert!(read_nonempty(&Saved::new("a", &bytes).path).unwrap() == bytes);
    }
}
