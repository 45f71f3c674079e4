//! Merging a scene file's changes with the user's edits.

use super::viewer::Viewer;
use crate::Scene;
use crate::viewer::files::{Revision, Source};

impl Viewer {
    /// Merges the changes from the current source to `new` into the scene. Returns the old source's `as_read`.
    pub fn revise(&mut self, new: Source) -> Scene {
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
