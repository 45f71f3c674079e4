//! Camera and light files that are dropped or opened in the window.

use std::path::{Path, PathBuf};

use super::purpose::ends_in;
use crate::assets::{apply_camera_file, apply_light_file};
use crate::cli::args::Args;
use crate::formats::{self, Notes};
use crate::{Assets, Error, Result, Scene};

#[derive(Clone)]
struct Document {
    path: PathBuf,
    /// The file's text as last read, so that the file is applied again only after a real change.
    text: String,
}

#[derive(Clone, Default)]
pub struct PhongFiles {
    camera: Option<Document>,
    light: Option<Document>,
}

impl PhongFiles {
    /// Takes the `.cfg` and the `.txt` out of `paths`.
    pub fn take_from(paths: &mut Vec<PathBuf>) -> Result<Self> {
        let mut take = |extension, kind| {
            let mut found: Vec<_> =
                paths.extract_if(.., |path| ends_in(path, &[extension]) && !path.is_dir()).collect();
            if let Some(second) = found.get(1) {
                return Err(Error::file(second, format!("only one {kind} file can be opened at a time")));
            }
            found.pop().map(|path| Ok(Document { text: formats::read_text(&path)?, path })).transpose()
        };
        Ok(Self { camera: take("cfg", "camera")?, light: take("txt", "light")? })
    }

    pub fn has_camera(&self) -> bool {
        self.camera.is_some()
    }

    /// Returns these files, with `older` supplying a camera or light that is absent.
    pub fn or(&self, older: &Self) -> Self {
        Self { camera: self.camera.clone().or(older.camera.clone()), light: self.light.clone().or(older.light.clone()) }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.camera.iter().chain(&self.light).map(|document| document.path.clone()).collect()
    }

    /// Returns the files among `changed` whose text differs from what was read.
    pub fn revised(&self, changed: &[PathBuf]) -> Vec<PathBuf> {
        let touched = self.camera.iter().chain(&self.light).filter(|document| changed.contains(&document.path));
        let revised = touched.filter(|document| formats::read_text(&document.path).as_ref() != Ok(&document.text));
        revised.map(|document| document.path.clone()).collect()
    }

    /// Applies these files to a scene that already has the `older` ones, or those of its `arguments`. A light's ramp
    /// follows the camera file's axes, so a new camera applies the light again.
    pub fn apply(
        &self,
        older: &Self,
        arguments: Option<&Args>,
        scene: &mut Scene,
        assets: &Assets,
        notes: &mut Notes,
    ) -> Result<()> {
        fn path_of(document: &Option<Document>) -> Option<&Path> {
            document.as_ref().map(|document| &*document.path)
        }
        if let Some(path) = path_of(&self.camera) {
            apply_camera_file(scene, assets, path, notes)?;
        }
        let (all, view) = (self.or(older), arguments.map(|args| &args.view));
        let camera = path_of(&all.camera).or(view.and_then(|view| view.camera.as_deref()));
        let light = path_of(&all.light).or(view.and_then(|view| view.light.as_deref()));
        let is_new = self.camera.is_some() || self.light.is_some();
        let Some(path) = light.filter(|_| is_new) else { return Ok(()) };
        apply_light_file(scene, path, camera).map_err(|error| match error {
            Error::File { path: at, cause } if at == path => Error::file(at, format!("as a light file: {cause}")),
            other => other,
        })
    }
}
