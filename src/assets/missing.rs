//! Drawing a scene without the files that could not be read. The window does so, and keeps their objects in the scene.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Assets;
use crate::Error;
use crate::scene::{Scene, VolumeObject};

impl Assets {
    /// The paths of `scene` that could not be read, each with the reason.
    pub(crate) fn missing(&self, scene: &Scene) -> Vec<(&PathBuf, &Error)> {
        self.missing.iter().filter(|(path, _)| scene.paths().any(|named| named == *path)).collect()
    }

    pub(crate) fn is_missing(&self, path: &Path) -> bool {
        self.missing.contains_key(path)
    }

    /// Returns the path of `volume`'s data or of its transfer function, if that file is missing.
    pub(crate) fn missing_of<'a>(&self, volume: &'a VolumeObject) -> Option<&'a PathBuf> {
        let data = Some(&volume.path).filter(|_| self.volume(volume).is_err());
        data.into_iter().chain(&volume.transfer).find(|path| self.is_missing(path))
    }

    /// Whether all that `scene` names is either here or known to be missing.
    pub(crate) fn holds(&self, scene: &Scene) -> bool {
        let scene = self.without_missing(scene);
        scene.meshes.iter().all(|mesh| self.model(&mesh.path).is_ok())
            && scene.volumes.iter().all(|volume| self.volume(volume).is_ok() && self.transfer(volume).is_ok())
            && scene.sky.iter().all(|sky| self.sky(&sky.path).is_ok())
    }

    /// Returns `scene` without its missing objects. A volume with a missing transfer function gets the default one.
    pub(crate) fn without_missing<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        if self.missing.is_empty() {
            return Cow::Borrowed(scene);
        }
        let mut rest = scene.clone();
        rest.meshes.retain(|mesh| !self.is_missing(&mesh.path));
        rest.volumes.retain(|volume| !self.is_missing(&volume.path) || self.volume(volume).is_ok());
        for volume in &mut rest.volumes {
            volume.transfer.take_if(|path| self.is_missing(path));
        }
        rest.sky.take_if(|sky| self.is_missing(&sky.path));
        Cow::Owned(rest)
    }
}
