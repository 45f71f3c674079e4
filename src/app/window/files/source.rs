//! Where a scene came from.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::phong_files::PhongFiles;
use crate::Scene;
use crate::app::args::Args;
use crate::assets::{is_built_in, read_scene, scene_file};
use crate::formats;

/// Every step of one scene's history has the same source, which saving changes for them all.
pub(in crate::app::window) type SharedSource = Rc<RefCell<Source>>;

#[derive(Clone, Default)]
pub(in crate::app::window) struct Source {
    /// The scene file that it was read from, or last saved to.
    pub file: Option<PathBuf>,
    /// What that file then held, as a scene and as text.
    pub in_file: Option<Scene>,
    pub text: String,
    /// The command line that made it, whose options apply again whenever its files are read again.
    pub arguments: Option<Arc<Args>>,
    /// The scene as the files and options made it, to tell their changes from the user's.
    pub as_read: Scene,
    /// How many times it has been saved.
    pub saves: u64,
    /// The scene as it would be had the user changed nothing since it was opened or saved.
    pub unedited: Scene,
    /// The camera and light files that were opened in the window.
    pub phong_files: PhongFiles,
    /// A demo gives way to the first file that is dropped on it.
    pub is_demo: bool,
}

impl Source {
    /// Of a scene that was made from `files`.
    pub fn new(files: &[PathBuf], as_read: Scene) -> Self {
        let file = scene_file(files);
        let mut source = Self { file, unedited: as_read.clone(), as_read, ..Self::default() };
        source.note_file();
        source
    }

    /// Takes note of what the scene file holds now.
    pub fn note_file(&mut self) {
        self.in_file = self.file.as_deref().and_then(|file| read_scene(file).ok());
        self.text = self.file.as_deref().and_then(|file| formats::read_text(file).ok()).unwrap_or_default();
    }

    /// The scene file, and the camera and light files of the command line.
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

/// Every file that the scene's data comes from.
pub(super) fn data_files(scene: &Scene) -> Vec<PathBuf> {
    scene.paths().cloned().collect()
}
