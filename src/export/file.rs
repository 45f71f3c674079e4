//! Files are written under a temporary name and then renamed, so a failure leaves what was there.

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tempfile::NamedTempFile;

use super::unfinished;
use crate::{Error, Result};

/// What becomes of a file that has the output's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Existing {
    Replace,
    /// The output fails instead, even if the file appears while the output is being written.
    Keep,
}

impl Existing {
    /// Fails early if `path` exists and must be kept, so that no work is wasted.
    pub fn check(self, path: &Path) -> Result<()> {
        if self == Self::Keep && path.exists() {
            return Err(write_error(path, &io::ErrorKind::AlreadyExists.into()));
        }
        Ok(())
    }
}

/// Fails if one of `outputs` is the same file as one of `inputs`, even under another path.
pub(crate) fn protect_inputs<'a>(
    outputs: impl IntoIterator<Item = PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let existing: FxHashMap<_, _> =
        outputs.into_iter().filter_map(|output| Some((output.canonicalize().ok()?, output))).collect();
    if existing.is_empty() {
        return Ok(());
    }
    match inputs.into_iter().find_map(|input| existing.get(&input.canonicalize().ok()?)) {
        Some(output) => Err(Error::file(output, "this is one of the inputs, and would be lost: choose another name")),
        None => Ok(()),
    }
}

/// Returns the first of `stem.extension`, `stem-2.extension` and so on that does not exist in `folder`.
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
    let mut staged = stage(&unused(), buffered(write)).map_err(|error| write_error(&unused(), &error))?;
    loop {
        let path = unused();
        match staged.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => staged = failure.file,
            Err(failure) => return Err(write_error(&path, &failure.error)),
        }
    }
}

pub(super) fn write(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_staged(path, existing, buffered(write))
}

/// Calls `fill` to write a temporary file, and then renames that file to `path`.
pub(super) fn write_staged(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&NamedTempFile) -> io::Result<()>,
) -> Result<()> {
    let persisted = permissions_to_keep(path).and_then(|permissions| {
        let real = link_target(path);
        let staged = stage(&real, |staged| {
            let Some(kept) = permissions else { return fill(staged) };
            staged.as_file().set_permissions(kept)?;
            fill(staged)?;
            // A network drive may report a full disk only now, while the old file can still be kept.
            staged.as_file().sync_data()
        })?;
        Ok(if existing == Existing::Keep { staged.persist_noclobber(&real) } else { staged.persist(&real) }?)
    });
    persisted.map(drop).map_err(|error| write_error(path, &error))
}

/// Follows symbolic links to their final target, which need not exist yet.
pub(super) fn link_target(path: &Path) -> PathBuf {
    /// More links than any system follows, so that a cycle of links ends.
    const MAX_LINKS: usize = 100;
    let next = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

/// Returns the permissions of any file at `path`. Fails early if the file is not writable, as a rename would replace
/// it regardless, or fail only after the work.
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

/// Creates a temporary file beside `path`, and calls `fill` to write it.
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

pub(super) fn write_error(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "cannot be written, as its folder does not exist"),
        io::ErrorKind::AlreadyExists => Error::file(path, "it exists, and is not to be replaced: choose another name"),
        _ => Error::file(path, format!("cannot be written: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_appears_during_the_writing_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let write_error = write(&path, Existing::Keep, |_| std::fs::write(&path, "precious")).unwrap_err();
        assert!(write_error.to_string().contains("it exists"), "{write_error}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
