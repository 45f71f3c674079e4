//! Large data goes to the GPU on another thread, so that the window does not stall.

use std::time::Duration;

use crate::viewer::background::BackgroundTask;
use crate::viewer::state::viewer::Viewer;
use crate::{Renderer, Scene};

#[derive(Default)]
pub struct BackgroundUpload {
    /// The scene (without its camera and time) and the data version that were last uploaded.
    uploaded: Option<(Scene, u64)>,
    /// The running upload, which owns the renderer and returns it when done.
    background: Option<BackgroundTask<Renderer>>,
}

impl BackgroundUpload {
    /// Lends `renderer` to a thread that uploads the viewer's data. Returns whether it is back within `timeout`.
    pub fn update(&mut self, renderer: &mut Renderer, viewer: &Viewer, timeout: Duration) -> bool {
        if !self.take_back(renderer, Duration::ZERO) {
            return false;
        }
        let wanted = (Scene { camera: Default::default(), time: 0.0, ..viewer.scene.clone() }, viewer.data_version);
        // A drag changes settings but adds no data, so it needs no upload.
        let is_current =
            |(scene, version): &(Scene, u64)| *version == wanted.1 && (viewer.is_moving() || *scene == wanted.0);
        if !self.uploaded.as_ref().is_some_and(is_current) {
            let mut lent = std::mem::replace(renderer, renderer.new_view());
            let (scene, assets, size) = (viewer.scene.clone(), viewer.assets.clone(), viewer.picture_size());
            self.uploaded = Some(wanted);
            self.background = Some(BackgroundTask::start(&viewer.waker, move || {
                // Drawing the frame meets the same error, and reports it.
                lent.upload(&scene, &assets, size).ok();
                lent
            }));
        }
        self.take_back(renderer, timeout)
    }

    /// Waits up to `timeout` to get the renderer back. Returns whether no upload is still running.
    pub fn take_back(&mut self, renderer: &mut Renderer, timeout: Duration) -> bool {
        if let Some(lent) = self.background.as_ref().and_then(|background| background.finish(timeout)) {
            self.background = None;
            if let Ok(lent) = lent {
                *renderer = lent;
            }
        }
        self.background.is_none()
    }

    /// How long the current upload has been running.
    pub fn elapsed(&self) -> Option<Duration> {
        self.background.as_ref().map(|background| background.since.elapsed())
    }
}

impl Drop for BackgroundUpload {
    /// Waits for the upload, since a process that exits while a thread is inside the driver can crash.
    fn drop(&mut self) {
        if let Some(background) = self.background.take() {
            background.finish(Duration::MAX);
        }
    }
}
