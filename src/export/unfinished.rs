//! The temporary files and the encoders of exports in progress, so that an interrupted process can clear them away.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tempfile::NamedTempFile;

struct Unfinished {
    files: Vec<PathBuf>,
    encoders: Vec<Weak<Mutex<Child>>>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { files: Vec::new(), encoders: Vec::new() });

pub(super) fn file_in(folder: &Path) -> io::Result<NamedTempFile> {
    let mut unfinished = UNFINISHED.lock();
    // Use `create_new` for the usual permissions: a default temporary file is readable only by its owner.
    let file = tempfile::Builder::new().prefix(".lampyr-").make_in(folder, |name| std::fs::File::create_new(name))?;
    unfinished.files.retain(|path| path.exists());
    unfinished.files.push(file.path().into());
    Ok(file)
}

pub(super) fn encoder(command: &mut Command) -> io::Result<Arc<Mutex<Child>>> {
    let mut unfinished = UNFINISHED.lock();
    let child = Arc::new(Mutex::new(command.spawn()?));
    unfinished.encoders.retain(|child| child.strong_count() > 0);
    unfinished.encoders.push(Arc::downgrade(&child));
    Ok(child)
}

/// Removes every half-written file, for a process that is about to end. Any export that follows blocks for ever.
pub(crate) fn abandon() {
    let unfinished = UNFINISHED.lock();
    // Stop the encoders first, or one could create its file again.
    for child in unfinished.encoders.iter().filter_map(Weak::upgrade) {
        let mut child = child.lock();
        child.kill().and_then(|()| child.wait()).ok();
    }
    for path in &unfinished.files {
        std::fs::remove_file(path).ok();
    }
    std::mem::forget(unfinished);
}
