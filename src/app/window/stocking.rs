//! Large data goes to the GPU on another thread, so that the window does not stall.

use std::time::Duration;

use super::errand::Errand;
use super::viewer::Viewer;
use crate::{Renderer, Scene};

#[derive(Default)]
pub(super) struct Stocking {
    /// The scene, less its camera and time, and the version of the data that the renderer is stocked for.
    stocked: Option<(Scene, u64)>,
    /// It has the renderer, and gives it back.
    errand: Option<Errand<Renderer>>,
}

impl Stocking {
    /// Has `renderer` upload what `viewer` shows. Returns whether it is ready within `patience`, and so is back.
    pub fn tend(&mut self, renderer: &mut Renderer, viewer: &Viewer, patience: Duration) -> bool {
        if !self.take_back(renderer, Duration::ZERO) {
            return false;
        }
        let wanted = (Scene { camera: Default::default(), time: 0.0, ..viewer.scene.clone() }, viewer.data_version);
        // A drag changes settings, and brings no data.
        if !self.stocked.as_ref().is_some_and(|own| own.1 == wanted.1 && (viewer.is_moving() || own.0 == wanted.0)) {
            let mut lent = std::mem::replace(renderer, Renderer::new(renderer.gpu().clone()));
            let (scene, assets, size) = (viewer.scene.clone(), viewer.assets.clone(), viewer.picture_size());
            self.stocked = Some(wanted);
            self.errand = Some(Errand::start(&viewer.waker, move || {
                // The frame meets the same fault, and reports it.
                lent.upload(&scene, &assets, size).ok();
                lent
            }));
        }
        self.take_back(renderer, patience)
    }

    /// Returns whether no upload is left after `patience`.
    pub fn take_back(&mut self, renderer: &mut Renderer, patience: Duration) -> bool {
        if let Some(lent) = self.errand.as_ref().and_then(|errand| errand.finish(patience)) {
            self.errand = None;
            lent.into_iter().for_each(|lent| *renderer = lent);
        }
        self.errand.is_none()
    }

    /// For how long an upload has been running.
    pub fn elapsed(&self) -> Option<Duration> {
        self.errand.as_ref().map(|errand| errand.since.elapsed())
    }
}

impl Drop for Stocking {
    /// A process that ends while a thread is inside the driver can crash.
    fn drop(&mut self) {
        self.errand.take().and_then(|errand| errand.finish(Duration::MAX));
    }
}
