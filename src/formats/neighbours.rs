//! Finds the files that another one names, such as its textures or its voxels.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::file::lowercase_name;

/// A folder's files, by their names in lower case.
type Listing = FxHashMap<String, PathBuf>;

pub(super) struct Neighbours<'a> {
    folder: &'a Path,
    /// Kept because a header may name thousands of files.
    listings: Mutex<FxHashMap<PathBuf, Listing>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(file: &'a Path) -> Self {
        Self { folder: file.parent().unwrap_or(Path::new("")), listings: Mutex::default() }
    }

    /// A name from another computer may have its backslashes, its folders and any case. Where it leads nowhere, a
    /// file of the same last name in this folder serves.
    pub fn find(&self, name: &str) -> PathBuf {
        let named = self.folder.join(name.trim_matches('"').replace('\\', "/"));
        if named.exists() {
            return named;
        }
        let search = |folder: &Path| {
            let mut listings = self.listings.lock();
            listings.entry(folder.into()).or_insert_with(|| list(folder)).get(&lowercase_name(&named)).cloned()
        };
        named.parent().and_then(search).or_else(|| search(self.folder)).unwrap_or(named)
    }
}

/// Of names that differ only in case, the first in order is kept.
fn list(folder: &Path) -> Listing {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort_unstable();
    paths.into_iter().rev().map(|path| (lowercase_name(&path), path)).collect()
}
