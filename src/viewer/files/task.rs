//! What the loader can be asked to do, and what it gives back.

use std::path::PathBuf;
use std::sync::Arc;

use super::phong_files::PhongFiles;
use super::source::{Source, name_of};
use crate::cli::args::Args;
use crate::formats::Notes;
use crate::viewer::editing::Direction;
use crate::{Assets, Demo, Scene};

#[derive(Clone)]
pub enum LoadTask {
    Arguments(Arc<Args>),
    Demo(Demo),
    /// Replaces the scene with these files.
    Open(Vec<PathBuf>),
    /// Adds files to the scene. Transfer functions go to the volumes that come with them, or else to the selected one.
    Add(Vec<PathBuf>),
    Sky(PathBuf),
    /// Points a missing file of the scene at its new path.
    Locate {
        missing: PathBuf,
        found: PathBuf,
    },
    Reload(Vec<PathBuf>),
    /// Loads the data of a scene in the history, and then undoes or redoes to that scene.
    Fetch(Box<Scene>, Direction),
}

/// What a task does to the scene, which the user may have changed in the meantime.
pub enum Effect {
    Replace(Source),
    /// Merges the task's changes into the scene. Holds the scene as it was before the task.
    Change(Scene),
    /// Merges changes on disk into the scene. Holds the updated source, and the files that changed.
    Revise(Source, Vec<PathBuf>),
    Go(Direction),
}

pub struct Loaded {
    /// The scene that the data was loaded for.
    pub wanted: Scene,
    pub effect: Effect,
    /// The camera and light files that the task applied.
    pub phong_files: PhongFiles,
    pub assets: Assets,
    pub notes: Notes,
}

impl LoadTask {
    pub fn caption(&self) -> String {
        let paths = match self {
            Self::Arguments(args) => &args.files[..],
            Self::Open(paths) | Self::Add(paths) | Self::Reload(paths) => paths,
            Self::Sky(path) | Self::Locate { found: path, .. } => std::slice::from_ref(path),
            Self::Demo(_) | Self::Fetch(..) => &[],
        };
        match paths {
            [] => "Loading".into(),
            [path] => format!("Loading {}", name_of(path)),
            _ => format!("Loading {} files", paths.len()),
        }
    }
}
