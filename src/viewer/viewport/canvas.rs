//! The scene's picture, kept in a texture of its own so that repainting the panel does not draw it again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::dynamic_resolution::{DynamicResolution, Level};
use super::frame_status::FrameStatus;
use super::refinement::{Refinement, strip_count};
use super::target::{FORMAT, target};
use super::upload::BackgroundUpload;
use crate::inspect::{Inspector, Subject, Timing};
use crate::scene::CubemapPath;
use crate::viewer::state::panel_state::Tab;
use crate::viewer::state::viewer::Viewer;
use crate::{Assets, Error, Renderer, Result, Scene, export};

const FACES_SIZE: [u32; 2] = [512, 384];

/// All that a frame depends on.
#[derive(Clone, PartialEq)]
struct FrameKey {
    scene: Scene,
    data_version: u64,
    size: [u32; 2],
    subject: Option<Subject>,
    is_traced: bool,
}

pub struct Canvas {
    renderer: Renderer,
    inspector: Inspector,
    upload: BackgroundUpload,
    pub resolution: DynamicResolution,
    attempted: Option<(FrameKey, Level)>,
    /// The scene and data that the unfolded faces show.
    unfolded: Option<(Scene, u64)>,
    pub picture: Option<wgpu::TextureView>,
    /// The full-quality strips that have so far replaced the preview in `picture`.
    pub refinement: Refinement,
    pub faces: Option<wgpu::TextureView>,
    pub drawn: FrameStatus,
}

impl Canvas {
    pub fn new(renderer: Renderer) -> Self {
        let adapter = renderer.gpu().adapter().get_info();
        let drawn = FrameStatus { backend: adapter.backend.to_str(), adapter: adapter.name, ..FrameStatus::default() };
        let (inspector, upload, resolution, attempted, unfolded, picture, refinement, faces) = Default::default();
        Self { renderer, inspector, upload, resolution, attempted, unfolded, picture, refinement, faces, drawn }
    }

    /// Draws the viewer's scene, unless the picture is up to date, or the data takes longer than `timeout` to upload.
    /// Returns whether it drew.
    pub fn update(&mut self, viewer: &Viewer, timeout: Duration) -> bool {
        let is_uploaded = self.upload.update(&mut self.renderer, viewer, timeout);
        self.drawn.uploading_for = self.upload.elapsed();
        if !is_uploaded {
            return false;
        }
        if viewer.panel.tab == Tab::Mirror {
            self.drawn.no_multiview_because = self.renderer.multiview().err();
        }
        // Once the window is open, an error would leave the last scene's picture on screen.
        let scene = if self.picture.is_some() { viewer.drawable_scene(&self.renderer) } else { viewer.scene.clone() };
        self.drawn.lacks_multiview = scene.render.cubemap != viewer.scene.render.cubemap;
        let key = FrameKey {
            scene,
            data_version: viewer.data_version,
            size: viewer.picture_size(),
            subject: viewer.panel.lesson.subject(&viewer.scene),
            is_traced: viewer.panel.shows_passes() && viewer.shows_overlay,
        };
        let is_good = |level: &Level| viewer.is_moving() || !level.is_preview();
        let is_current = self.attempted.as_ref().is_some_and(|(last, level)| *last == key && is_good(level));
        if !is_current && !self.refine(&key, &viewer.assets) {
            if key.is_traced && !self.attempted.as_ref().is_some_and(|last| last.0.is_traced) {
                // Drop the cached reflection, so that the first render graph shown has every pass.
                self.renderer.forget_reflection();
            }
            let was_slow = self.refinement.was_slow() && !self.is_preview();
            let wants_preview = viewer.is_moving() || was_slow;
            let (level, start) = (self.resolution.level(wants_preview), Instant::now());
            self.drawn.error = self.draw(&key, &viewer.assets, level).err();
            if self.drawn.error.is_none() {
                self.drawn.time = start.elapsed();
                self.resolution.record(level, wants_preview, self.drawn.time);
            }
            self.attempted = Some((key, level));
        }
        if let Err(error) = self.unfold(viewer) {
            self.drawn.error = Some(error);
        }
        !is_current
    }

    /// Whether any of the full-quality picture is still to be drawn.
    pub fn is_preview(&self) -> bool {
        self.attempted.as_ref().is_some_and(|last| last.1.is_preview())
    }

    /// Writes the picture to a new file in the working directory.
    pub fn save_picture(&mut self, viewer: &Viewer) -> Result<PathBuf> {
        self.upload.take_back(&mut self.renderer, Duration::MAX);
        let scene = viewer.drawable_scene(&self.renderer);
        export::write_new_png(&self.renderer.picture(&scene, &viewer.assets, viewer.picture_size())?.0)
    }

    /// Draws one full-quality strip, if the screen shows the preview of a slow picture. Returns whether it did.
    fn refine(&mut self, key: &FrameKey, assets: &Assets) -> bool {
        let is_plain = key.subject.is_none() && !key.is_traced && self.drawn.error.is_none();
        let Some((_, level)) = self.attempted.as_mut().filter(|last| is_plain && last.0 == *key) else {
            return false;
        };
        let Some(count) = strip_count(&key.scene, level.full_quality_time(self.drawn.time)) else { return false };
        // The caller then draws the whole picture, which meets the same error and reports it.
        if self.refinement.advance(&mut self.renderer, &key.scene, assets, key.size, count).is_err() {
            return false;
        }
        if self.refinement.reach() == key.size[0] {
            (*level, self.drawn.time) = (Level::default(), self.refinement.time);
            self.drawn.notices = self.renderer.notices().into();
            self.resolution.record(*level, false, self.drawn.time);
        }
        true
    }

    fn draw(&mut self, key: &FrameKey, assets: &Assets, level: Level) -> Result<()> {
        let (scene, view) = (level.apply(&key.scene), self.texture(&self.picture, level.size(key.size))?);
        if let Some(subject) = key.subject {
            self.inspector.draw(&mut self.renderer, &scene, assets, subject, &view)?;
        } else {
            if let Err(reason) = self.renderer.time_passes(key.is_traced.then_some(Timing::Timestamps)) {
                self.renderer.time_passes(Some(Timing::Clock))?;
                self.drawn.no_timestamps_because = Some(reason);
            }
            let drawn = antialiased_if_possible(&scene, |scene| self.renderer.render(scene, assets, &view, FORMAT));
            self.renderer.time_passes(None)?;
            (self.drawn.report, self.drawn.lacks_antialiasing) = drawn?;
            self.drawn.notices = self.renderer.notices().into();
        }
        (self.picture, self.refinement) = (Some(view), Refinement::default());
        // Waiting also keeps slow frames from queueing up and lagging behind the user's input.
        self.renderer.gpu().wait()
    }

    fn unfold(&mut self, viewer: &Viewer) -> Result<()> {
        if !viewer.panel.lesson.shows_faces || viewer.scene.mirror.is_none() {
            (self.faces, self.unfolded) = (None, None);
            return Ok(());
        }
        // The camera affects the faces only through a light that follows it, so ignore it until the drag ends.
        let mut wanted = (viewer.scene.clone(), viewer.data_version);
        if let Some((last, _)) = self.unfolded.as_ref().filter(|_| viewer.is_moving()) {
            wanted.0.camera = last.camera.clone();
        }
        if self.unfolded.as_ref() != Some(&wanted) {
            self.unfolded = Some(wanted);
            let mut scene = viewer.scene.clone();
            scene.render.cubemap = CubemapPath::Auto;
            let view = self.texture(&self.faces, FACES_SIZE)?;
            self.inspector.draw(&mut self.renderer, &scene, &viewer.assets, Subject::CubeFaces, &view)?;
            self.faces = Some(view);
        }
        Ok(())
    }

    /// Reuses `old` if it has this size, and otherwise creates a texture.
    fn texture(&self, old: &Option<wgpu::TextureView>, size: [u32; 2]) -> Result<wgpu::TextureView> {
        let fitting = old.clone().filter(|view| [view.texture().width(), view.texture().height()] == size);
        fitting.map_or_else(|| target(self.renderer.gpu(), size, FORMAT), Ok)
    }
}

/// Retries without antialiasing if the window is too large for the device's limits. The flag says whether it did.
fn antialiased_if_possible<T>(scene: &Scene, mut draw: impl FnMut(&Scene) -> Result<T>) -> Result<(T, bool)> {
    match draw(scene) {
        Err(Error::Unsupported(_) | Error::Driver(_)) if scene.picture.antialias => {
            let mut plain = scene.clone();
            plain.picture.antialias = false;
            Ok((draw(&plain)?, true))
        }
        drawn => Ok((drawn?, false)),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::data::{Volume, Voxels};
    use crate::scene::VolumeObject;

    fn blank() -> (Canvas, Viewer) {
        (Canvas::new(Renderer::new(crate::Gpu::from_env().unwrap())), Viewer::new(Arc::new(|| ())))
    }

    impl Canvas {
        fn update_at(&mut self, viewer: &mut Viewer, edge: f32) -> bool {
            viewer.area.max = egui::pos2(edge, edge);
            self.update(viewer, Duration::MAX)
        }
    }

    #[test]
    fn a_slow_scan_sharpens_in_strips_that_a_new_move_cuts_short() {
        let (mut canvas, mut viewer) = blank();
        let scan = Volume::with_spacing(glam::UVec3::ONE, Voxels::U8(vec![9]), glam::DVec3::ONE).unwrap();
        viewer.assets.insert_volume("scan", scan);
        viewer.scene.volumes.push(VolumeObject::new("scan"));
        let mut reaches_after_moving = |frames: usize| {
            canvas.resolution = DynamicResolution::default();
            canvas.resolution.record(Level::default(), false, Duration::from_secs(9));
            (viewer.scene.time, viewer.moving_until) = (viewer.scene.time + 1.0, Some(Instant::now()));
            canvas.update_at(&mut viewer, 62.0);
            (canvas.drawn.time, viewer.moving_until) = (Duration::from_millis(12), None);
            let frame = |_| (canvas.update_at(&mut viewer, 62.0), canvas.refinement.reach(), canvas.is_preview());
            (0..frames).map(frame).collect::<Vec<_>>()
        };
        assert_eq!(reaches_after_moving(2), [(true, 16, true), (true, 32, true)]);
        assert_eq!(reaches_after_moving(5)[2..], [(true, 48, true), (true, 62, false), (false, 62, false)]);

        (canvas.refinement.time, viewer.scene.time) = (Duration::from_secs(1), 0.0);
        canvas.resolution.record(Level::default(), false, Duration::from_secs(9));
        canvas.update_at(&mut viewer, 62.0);
        assert!(canvas.is_preview(), "after a slow picture, any change shows as a draft first");
    }

    #[test]
    fn a_scene_that_asks_for_multiview_is_drawn_on_any_adapter_once_the_window_is_open() {
        let (mut canvas, mut viewer) = blank();
        canvas.update_at(&mut viewer, 8.0);
        viewer.scene = Scene::from_toml("mirror.resolution = 8\nrender.cubemap = 'multiview'").unwrap();
        canvas.update_at(&mut viewer, 8.0);
        assert_eq!((canvas.drawn.error, canvas.drawn.lacks_multiview), (None, canvas.renderer.multiview().is_err()));
    }

    #[test]
    fn a_slow_scene_is_coarse_while_it_moves_and_sharp_once_it_stops() {
        let (mut canvas, mut viewer) = blank();
        let mut width_after = |time, is_moving: bool| {
            canvas.resolution.record(Level::default(), false, Duration::from_secs(9));
            (viewer.scene.time, viewer.moving_until) = (time, is_moving.then(Instant::now));
            canvas.update_at(&mut viewer, 64.0);
            canvas.picture.as_ref().unwrap().texture().width()
        };
        assert_eq!([width_after(1.0, true), width_after(1.0, false), width_after(1.0, true)], [13, 64, 64]);
    }

    #[test]
    fn a_scene_is_drawn_once_and_an_error_keeps_the_picture_until_it_is_mended() {
        let (mut canvas, mut viewer) = blank();
        assert!(canvas.update_at(&mut viewer, 8.0));
        let picture = canvas.picture.clone().unwrap();
        assert!(!canvas.update_at(&mut viewer, 8.0), "it was drawn again");
        viewer.data_version += 1;
        assert!(canvas.update_at(&mut viewer, 8.0), "new data was not drawn");

        viewer.scene.version = 0;
        canvas.update_at(&mut viewer, 16.0);
        assert!(matches!(canvas.drawn.error, Some(Error::Invalid(_))));
        assert_eq!(canvas.picture, Some(picture));

        viewer.scene = Scene::default();
        canvas.update_at(&mut viewer, 16.0);
        assert!(canvas.drawn.error.is_none());
        assert_eq!(canvas.picture.unwrap().texture().width(), 16);
    }
}
