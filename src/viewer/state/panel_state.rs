//! What the panel shows and has selected. None of it is part of the scene.

use std::sync::{Arc, Weak};

use crate::Scene;
use crate::data::{Histogram, TransferFunction, Volume};
use crate::render::Subject;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Objects,
    Cut,
    View,
    Mirror,
    Lesson,
}

#[derive(Default)]
pub struct PanelState {
    pub tab: Tab,
    pub selection: Selection,
    pub editor: Editor,
    pub lesson: Lesson,
    /// The end of the time slider. It only grows, so that the slider holds still under the pointer.
    pub last_second: f64,
}

impl PanelState {
    /// The index of the volume that transfer functions are applied to.
    pub fn volume(&self) -> usize {
        if let Selection::Volume(index) = self.selection { index } else { 0 }
    }

    pub fn shows_passes(&self) -> bool {
        self.tab == Tab::Lesson
    }

    /// Selects the last object that `after` has added to `before`, and returns whether there was one.
    pub fn select_newest(&mut self, before: &Scene, after: &Scene) -> bool {
        if after.volumes.len() > before.volumes.len() {
            self.selection = Selection::Volume(after.volumes.len() - 1);
        } else if after.meshes.len() > before.meshes.len() {
            self.selection = Selection::Mesh(after.meshes.len() - 1);
        } else {
            return false;
        }
        self.tab = Tab::Objects;
        true
    }

    pub fn forget_scene(&mut self) {
        (self.selection, self.editor, self.last_second) = Default::default();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Volume(usize),
    Mesh(usize),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Volume(0)
    }
}

/// One of a transfer function's points, by its index.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Point {
    Opacity(usize),
    Color(usize),
}

/// The transfer function editor.
#[derive(Default)]
pub struct Editor {
    pub histogram: Option<(Weak<Volume>, Histogram)>,
    /// A cache: the function as the assets hold it, and its simplified form for editing.
    pub simplified: Option<(Arc<TransferFunction>, TransferFunction)>,
    /// The range of the plot's value axis, which is frozen while a mouse button is down.
    pub range: Option<[f32; 2]>,
    pub selected: Option<Point>,
}

/// The switches of the tab "How it works".
#[derive(Default)]
pub struct Lesson {
    pub subject: Option<Subject>,
    pub shows_faces: bool,
    pub shows_curves: bool,
}

pub fn has_surfaces(scene: &Scene) -> bool {
    !scene.meshes.is_empty() || scene.mirror.is_some()
}

impl Lesson {
    /// The debug view that is drawn in place of the picture, if any.
    pub fn subject(&self, scene: &Scene) -> Option<Subject> {
        self.subject.filter(|_| has_surfaces(scene))
    }
}
