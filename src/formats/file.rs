//! Whole files, as bytes and as text.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use super::Parsed;
use crate::{Error, Result};

/// The largest mesh file.
const MAX_MESH_BYTES: u64 = 8 << 30;
/// The largest scene, camera, light or transfer function.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads UTF-8, or whichever Unicode encoding a byte order mark names.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_at_most(path, MAX_TEXT_BYTES).map_err(|cause| Error::file(path, cause))?;
    Ok(decode(&bytes).into_owned())
}

/// Reads a text file with `parse`.
pub(super) fn parse_text<T>(path: &Path, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
    parse(&read_text(path)?).map_err(|cause| Error::file(path, cause))
}

/// The bytes of a mesh file, of which there must be some.
pub(super) fn read_filled(path: &Path) -> Parsed<Vec<u8>> {
    let bytes = read_at_most(path, MAX_MESH_BYTES)?;
    if bytes.is_empty() { Err("the file is empty".into()) } else { Ok(bytes) }
}

fn read_at_most(path: &Path, limit: u64) -> Parsed<Vec<u8>> {
    let length = path.metadata().map_err(describe)?.len();
    if length > limit {
        return Err(format!("the file has {length} bytes; the limit for its kind is {} MiB", limit >> 20));
    }
    std::fs::read(path).map_err(describe)
}

pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn describe(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        _ => error.to_string(),
    }
}
