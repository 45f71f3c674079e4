//! Joining a scene file's changes to the user's own.

use super::source::Source;
use crate::Scene;
use crate::app::window::viewer::Viewer;

/// What a reload did. A program may write a file in several parts, and an object that is absent from the first part
/// would lose the user's changes; so when the file only grows, the last reload is done again with the longer text.
pub(super) struct Revision {
    /// The scene and its source before the reload.
    scene: Scene,
    source: Source,
    /// The scene after it.
    result: Scene,
}

impl Viewer {
    /// Takes whatever changed from the present source to `new`. Returns the scene that the old source had read.
    pub(super) fn revise(&mut self, new: Source) -> Scene {
        let old = self.files.source.borrow().clone();
        let has_grown = new.text.len() > old.text.len() && new.text.starts_with(&old.text);
        let last = self.files.last_revision.take();
        let Revision { scene, source, result } = match last {
            Some(last) if has_grown && last.source.saves == old.saves && last.source.file == old.file => last,
            _ => Revision { scene: self.scene.clone(), source: old.clone(), result: self.scene.clone() },
        };
        let redone = scene.rebased(&source.as_read, &new.as_read);
        let mut revised = self.scene.rebased(&result, &redone);
        // Objects that come back with the longer text may be the user's own, whose data this reload has not loaded.
        if !self.assets.holds(&revised) {
            revised = self.scene.rebased(&old.as_read, &new.as_read);
        }
        self.scene = revised;
        let unedited = source.unedited.rebased(&source.as_read, &new.as_read);
        self.files.source.replace(Source { unedited, phong_files: old.phong_files, ..new });
        self.files.last_revision = Some(Revision { scene, source, result: redone });
        old.as_read
    }
}
