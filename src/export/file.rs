//! Files are written under a temporary name and then renamed, so a failure leaves what was there.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The finished content, beside `path`.
pub(super) fn stage(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any other file is, since a temporary file would be readable by its owner alone.
    let create = |name: &Path| std::fs::File::create_new(name);
    let staged = tempfile::Builder::new().prefix(".lampyr-").make_in(folder, create).and_then(|file| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write(&mut writer)?;
        writer.into_inner().map_err(io::Error::from)
    });
    staged.map_err(|error| refusal(path, &error))
}

pub(super) fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    // Through a symbolic link, it is the file at its far end that is replaced.
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    stage(&real, write)?.persist(&real).map(drop).map_err(|failure| refusal(path, &failure.error))
}

pub(super) fn refusal(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "cannot be written, as its folder does not exist"),
        _ => Error::file(path, format!("cannot be written: {error}")),
    }
}
