//! Files are written under a temporary name and then renamed, so a failure leaves what was there.

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::unfinished;
use crate::{Error, Result};

/// `stem.extension` in `folder`, or `stem-2.extension` and so on: the first that is no file's yet.
pub(crate) fn unused_name(folder: &Path, stem: &str, extension: &str) -> String {
    let numbered = (2u64..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
    names.find(|name| folder.join(name).symlink_metadata().is_err()).unwrap_or_default()
}

/// Writes under an [unused name](unused_name) in the working directory, even if another process is doing the same.
pub(super) fn write_new(
    stem: &str,
    extension: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<PathBuf> {
    let unused = || PathBuf::from(unused_name(Path::new(""), stem, extension));
    let mut staged = stage(&unused(), buffered(write)).map_err(|error| refusal(&unused(), &error))?;
    loop {
        let path = unused();
        match staged.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => staged = failure.file,
            Err(failure) => return Err(refusal(&path, &failure.error)),
        }
    }
}

pub(super) fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, buffered(write))
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&NamedTempFile) -> io::Result<()>) -> Result<()> {
    let persisted = permissions_to_keep(path).and_then(|permissions| {
        let real = far_end(path);
        let staged = stage(&real, |staged| {
            permissions.map_or(Ok(()), |kept| staged.as_file().set_permissions(kept)).and_then(|()| fill(staged))
        })?;
        Ok(staged.persist(&real)?)
    });
    persisted.map(drop).map_err(|error| refusal(path, &error))
}

/// Where a symbolic link leads, whether or not there is a file yet. A ring of links has been refused by now.
fn far_end(path: &Path) -> PathBuf {
    path.read_link().map_or_else(|_| path.into(), |next| far_end(&path.with_file_name(next)))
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

/// The finished content, beside `path`.
fn stage(path: &Path, fill: impl FnOnce(&NamedTempFile) -> io::Result<()>) -> io::Result<NamedTempFile> {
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
