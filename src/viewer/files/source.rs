//! Where a scene came from.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::phong_files::PhongFiles;
use crate::assets::{is_built_in, read_scene, scene_file};
use crate::cli::args::Args;
use crate::{Scene, formats};

/// All the undo steps of one scene share its source, so that saving updates it for them all.
pub type SharedSource = Rc<RefCell<Source>>;

#[derive(Clone, Default)]
pub struct Source {
    /// The scene file that the scene was read from, or last saved to.
    pub file: Option<PathBuf>,
    /// The contents of `file` at that time, parsed. `text` holds them unparsed.
    pub in_file: Option<Scene>,
    pub text: String,
    /// The command line that made the scene. Its options apply again on every reload.
    pub arguments: Option<Arc<Args>>,
    /// The scene as the files and options made it, kept to tell changes on disk from the user's edits.
    pub as_read: Scene,
    /// How many times the scene has been saved.
    pub saves: u64,
    /// The scene without the edits that the user has made since it was opened or saved.
    pub unedited: Scene,
    /// The camera and light files that were opened in the window.
    pub phong_files: PhongFiles,
    /// A demo is replaced, not added to, by the first file that is dropped on it.
    pub is_demo: bool,
}

impl Source {
    /// Returns the source of a scene that was made from `files`.
    pub fn new(files: &[PathBuf], as_read: Scene) -> Self {
        let file = scene_file(files);
        let mut source = Self { file, unedited: as_read.clone(), as_read, ..Self::default() };
        source.note_file();
        source
    }

    /// Reads the scene file again into `in_file` and `text`.
    pub fn note_file(&mut self) {
        self.in_file = self.file.as_deref().and_then(|file| read_scene(file).ok());
        self.text = self.file.as_deref().and_then(|file| formats::read_text(file).ok()).unwrap_or_default();
    }

    /// The scene file, and the camera and light files of the command line.
    pub fn documents(&self) -> Vec<PathBuf> {
        let named = self.arguments.iter().flat_map(|args| args.view.camera.iter().chain(&args.view.light));
        self.file.iter().chain(named).cloned().collect()
    }

    /// The files to name in the window's title: the scene file, or else the files of the volumes and meshes.
    pub fn title_files<'a>(&'a self, scene: &'a Scene) -> Vec<&'a Path> {
        let objects =
            scene.volumes.iter().map(|volume| &*volume.path).chain(scene.meshes.iter().map(|mesh| &*mesh.path));
        self.file.as_deref().map_or_else(|| objects.filter(|path| !is_built_in(path)).collect(), |file| vec![file])
    }
}

/// Returns a short display name for a file, a folder or a built-in asset.
pub fn name_of(path: &Path) -> String {
    let real = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
    let name = real.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    name.trim_start_matches("builtin:").into()
}

/// Every file that the scene's data comes from.
pub fn data_files(scene: &Scene) -> Vec<PathBuf> {
    scene.paths().cloned().collect()
}

/// A record of the last reload. A program may write a file in parts, and an object that is absent from the first part
/// would lose the user's edits. So when the file only grows, the last reload is redone with the longer text.
pub struct Revision {
    /// The scene and its source before the reload.
    pub scene: Scene,
    pub source: Source,
    /// The scene after the reload.
    pub result: Scene,
}
