//! Noticing that files have changed on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::purpose::ends_in;
use crate::assets::is_built_in;
use crate::data::CUBE_FACES;
use crate::viewer::background::Waker;

/// A file is reloaded only once it has not changed for this long, so that it is not read half written.
pub const QUIET: Duration = Duration::from_millis(150);
/// Extensions of sidecar files, which hold part of the data of a file with the same stem.
const COMPANIONS: [&str; 7] = ["bin", "gz", "hdr", "img", "mtl", "raw", "zraw"];
/// Extensions of files that may be saved into a DICOM folder, but are not part of its data.
const OUTPUTS: [&str; 4] = ["json", "png", "svg", "toml"];

pub struct Watcher {
    /// The watched paths, as the scene names them.
    named: Vec<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    changes: (Sender<PathBuf>, Receiver<PathBuf>),
    changed: BTreeSet<PathBuf>,
    last_change: Instant,
}

impl Default for Watcher {
    fn default() -> Self {
        let (named, watcher, changed) = Default::default();
        Self { named, watcher, changes: channel(), changed, last_change: Instant::now() }
    }
}

impl Watcher {
    /// Watches these files and no others. It watches their folders, because editors save by renaming.
    pub fn follow(&mut self, mut paths: Vec<PathBuf>, waker: &Waker) -> notify::Result<()> {
        paths.retain(|path| !is_built_in(path));
        if paths == self.named {
            return Ok(());
        }
        (self.named, self.watcher) = (paths, None);
        let targets: Vec<_> =
            self.named.iter().flat_map(|named| places(named).map(|real| (real, named.clone()))).collect();
        let folder =
            |real: &PathBuf| if real.is_dir() { Some(real.clone()) } else { real.parent().map(Path::to_owned) };
        let folders: BTreeSet<_> = targets.iter().filter_map(|target| folder(&target.0)).collect();
        let (sender, waker) = (self.changes.0.clone(), waker.clone());
        let watcher = self.watcher.insert(notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event.into_iter().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            for changed in paths.flat_map(|event| event.paths) {
                for (_, named) in targets.iter().filter(|target| is_part_of(&changed, &target.0)) {
                    if sender.send(named.clone()).is_ok() {
                        waker();
                    }
                }
            }
        })?);
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    pub fn stop(&mut self) {
        (self.named, self.watcher) = Default::default();
    }

    /// Whether some change has yet to be reported.
    pub fn is_waiting(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Returns the changed files, once none has changed for [`QUIET`].
    pub fn take_changed(&mut self, now: Instant) -> Vec<PathBuf> {
        for path in self.changes.1.try_iter() {
            self.changed.insert(path);
            self.last_change = now;
        }
        if now < self.last_change + QUIET {
            Vec::new()
        } else {
            std::mem::take(&mut self.changed).into_iter().collect()
        }
    }
}

/// The real paths to watch for a file: its own (or its first missing folder's), and its target if it is a link.
fn places(named: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let in_real_folder = |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let own = std::path::absolute(named).ok().and_then(|whole| whole.ancestors().find_map(in_real_folder));
    BTreeSet::from_iter(own.into_iter().chain(named.canonicalize())).into_iter()
}

fn is_part_of(changed: &Path, target: &Path) -> bool {
    let name = changed.file_name().unwrap_or_default().to_string_lossy();
    if changed.parent() == Some(target) {
        let is_sky_face = CUBE_FACES.iter().any(|face| name.starts_with(face.name));
        return is_sky_face || !name.starts_with('.') && !ends_in(changed, &OUTPUTS);
    }
    let is_companion = ends_in(changed, &COMPANIONS) && changed.file_prefix() == target.file_prefix();
    let is_fellow_slice = ends_in(changed, &["dcm"]) && ends_in(target, &["dcm"]);
    changed == target || changed.parent() == target.parent() && (is_companion || is_fellow_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_companions_and_a_folders_data_count_and_what_is_saved_beside_them_does_not() {
        for (changed, target, counts) in [
            ("/a/head.mhd", "/a/head.mhd", true),
            ("/a/head.raw", "/a/head.mhd", true),
            ("/a/head.png", "/a/head.mhd", false),
            ("/a/foot.raw", "/a/head.mhd", false),
            ("/a/2.dcm", "/a/1.dcm", true),
            ("/ct/IM0007", "/ct", true),
            ("/ct/lampyr.png", "/ct", false),
            ("/ct/.lampyr-x7", "/ct", false),
            ("/sky/posx.png", "/sky", true),
        ] {
            assert_eq!(is_part_of(changed.as_ref(), target.as_ref()), counts, "{changed} in {target}");
        }
    }
}
