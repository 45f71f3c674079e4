//! Finds the files that another one names, such as its textures or its voxels, and lists them for the caller.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::file::lowercase_name;
use crate::formats::Remarks;

/// A folder's files, by their names in lower case.
type Listing = FxHashMap<String, PathBuf>;

pub struct Neighbours<'a> {
    /// The main file.
    pub file: &'a Path,
    /// A cache of folder listings, because a header may name thousands of files.
    listings: Mutex<FxHashMap<PathBuf, Listing>>,
    used: Mutex<BTreeSet<PathBuf>>,
    /// Each name whose folder does not exist, and the file that took its place.
    substitutes: Mutex<BTreeMap<String, PathBuf>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(file: &'a Path) -> Self {
        let (listings, used, substitutes) = Default::default();
        Self { file, listings, used, substitutes }
    }

    /// Resolves a file name that the main file gives.
    pub fn find(&self, name: &str) -> PathBuf {
        self.find_from(self.file, name)
    }

    /// Resolves a file name that `file` gives. A name from another computer may have backslashes and any case.
    pub fn find_from(&self, file: &Path, name: &str) -> PathBuf {
        let (beside, name) = (file.parent().unwrap_or(Path::new("")), name.trim_matches('"'));
        let named = beside.join(name.replace('\\', "/"));
        let name_in_folder = |folder: &Path| self.in_any_case(&folder.join(named.file_name()?));
        let found = match named.parent().and_then(|folder| self.in_any_case(folder)) {
            // The folder exists, so look only there: a file of that name elsewhere may be another patient's.
            Some(folder) => name_in_folder(&folder),
            None => {
                let substitute = name_in_folder(beside);
                if let Some(path) = &substitute {
                    self.substitutes.lock().insert(name.into(), path.clone());
                }
                substitute
            }
        };
        self.add(found.unwrap_or(named))
    }

    /// Returns `path` if it exists, or else an existing path that differs only in case.
    fn in_any_case(&self, path: &Path) -> Option<PathBuf> {
        let exists = |path: &Path| Path::new(".").join(path).exists();
        if exists(path) {
            return Some(path.into());
        }
        path.iter().try_fold(PathBuf::new(), |folder, name| {
            let exact = folder.join(name);
            if exists(&exact) {
                return Some(exact);
            }
            let mut listings = self.listings.lock();
            listings.entry(folder).or_insert_with_key(|folder| list(folder)).get(&lowercase_name(&exact)).cloned()
        })
    }

    /// Records a file that was found in some other way.
    pub fn add(&self, path: PathBuf) -> PathBuf {
        self.used.lock().insert(path.clone());
        path
    }

    /// Adds a remark on any substituted files, and returns all the files that were used.
    pub fn finish(self, remarks: &mut Remarks) -> Vec<PathBuf> {
        let substitutes = self.substitutes.into_inner();
        if let Some((name, path)) = substitutes.first_key_value() {
            let others = match substitutes.len() - 1 {
                0 => String::new(),
                count => format!(", and likewise for {count} more"),
            };
            remarks.push(format!("names {name}, whose folder does not exist; {} is used{others}.", path.display()));
        }
        self.used.into_inner().into_iter().collect()
    }
}

/// Lists a folder. Among names that differ only in case, the first in sorted order is kept.
fn list(folder: &Path) -> Listing {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort_unstable();
    paths.into_iter().rev().map(|path| (lowercase_name(&path), path)).collect()
}
