//! Where a scene came from.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::Scene;
use crate::app::args::Args;
use crate::assets::{is_built_in, read_scene};
use crate::formats::{self, Kind};

/// Every step of one scene's history has the same source, which saving changes for them all.
pub(in crate::app::window) type SharedSource = Rc<RefCell<Source>>;

#[derive(Clone, Default)]
pub(in crate::app::window) struct Source {
    /// The scene file that it was read from, or last saved to.
    pub file: Option<PathBuf>,
    /// What that file then held.
    pub in_file: Option<Scene>,
    /// The command line that made it, whose options apply again whenever its files are read again.
    pub arguments: Option<Arc<Args>>,
    /// The scene as the files and options made it, to tell their changes from the user's.
    pub as_read: Scene,
    /// How many times it has been saved.
    pub saves: u64,
    /// Whether the panel or a drag has changed the scene since.
    pub has_handiwork: bool,
    /// A demo gives way to the first file that is dropped on it.
    pub is_demo: bool,
}

impl Source {
    /// Of a scene that was made from `files`.
    pub fn new(files: &[PathBuf], as_read: Scene) -> Self {
        let file = scene_file(files);
        Self { in_file: file.as_deref().and_then(|file| read_scene(file).ok()), file, as_read, ..Self::default() }
    }

    /// The scene, camera and light files.
    pub fn documents(&self) -> Vec<PathBuf> {
        let named = self.arguments.iter().flat_map(|args| args.view.camera.iter().chain(&args.view.light));
        self.file.iter().chain(named).cloned().collect()
    }

    /// The files that the scene goes by: its own, or else those of its volumes and meshes.
    pub fn namesakes<'a>(&'a self, scene: &'a Scene) -> Vec<&'a Path> {
        let objects =
            scene.volumes.iter().map(|volume| &*volume.path).chain(scene.meshes.iter().map(|mesh| &*mesh.path));
        self.file.as_deref().map_or_else(|| objects.filter(|path| !is_built_in(path)).collect(), |file| vec![file])
    }
}

/// What to call a file, a folder or a built-in asset in little room.
pub(in crate::app::window) fn name_of(path: &Path) -> String {
    let real = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
    let name = real.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    name.trim_start_matches("builtin:").into()
}

pub(super) fn scene_file(paths: &[PathBuf]) -> Option<PathBuf> {
    paths.iter().find(|path| formats::kind_of(path).is_ok_and(|kind| kind == Kind::Scene)).cloned()
}

/// Every file that the scene's data comes from.
pub(super) fn data_files(scene: &Scene) -> Vec<PathBuf> {
    scene.clone().paths_mut().map(std::mem::take).collect()
}
