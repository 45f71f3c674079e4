//! Files are written under a temporary name and then renamed, so a failure leaves what was there.

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::unfinished;
use crate::{Error, Result};

/// The finished content, beside `path`.
pub(super) fn stage(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<NamedTempFile> {
    stage_file(path, buffered(write)).map_err(|error| refusal(path, &error))
}

pub(super) fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, buffered(write))
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&NamedTempFile) -> io::Result<()>) -> Result<()> {
    // Through a symbolic link, it is the file at its far end that is replaced.
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let persisted = permissions_to_keep(&real).and_then(|permissions| {
        let staged = stage_file(&real, |staged| {
            permissions.map_or(Ok(()), |kept| staged.as_file().set_permissions(kept)).and_then(|()| fill(staged))
        })?;
        Ok(staged.persist(&real)?)
    });
    persisted.map(drop).map_err(|error| refusal(path, &error))
}

/// Those of the file that is there, if any. Renaming would replace what cannot be written, or fail only after the work.
fn permissions_to_keep(path: &Path) -> io::Result<Option<Permissions>> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(there) if there.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(there) if !there.is_file() => Err(io::Error::other("it is a pipe or a device")),
        Ok(there) if there.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(there) => Ok(Some(there.permissions())),
    }
}

fn stage_file(path: &Path, fill: impl FnOnce(&NamedTempFile) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = unfinished::file_in(folder)?;
    fill(&file).map(|()| file)
}

fn buffered(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> impl FnOnce(&NamedTempFile) -> io::Result<()> {
    |file| {
        let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
        write(&mut writer)?;
        writer.flush()
    }
}

pub(super) fn refusal(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "cannot be written, as its folder does not exist"),
        _ => Error::file(path, format!("cannot be written: {error}")),
    }
}
