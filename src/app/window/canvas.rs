//! The scene's picture, kept in a texture of its own so that repainting the panel does not draw it again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::pace::{Level, Pace};
use super::sharpening::{Sharpening, strip_count};
use super::stocking::Stocking;
use super::viewer::Viewer;
use crate::inspect::{Inspector, Subject, Timing};
use crate::render::Report;
use crate::scene::CubemapPath;
use crate::{Assets, Error, Gpu, Renderer, Result, Scene, export};

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const FACES_SIZE: [u32; 2] = [512, 384];

/// What became of the last attempt at a frame.
#[derive(Default)]
pub(super) struct Drawn {
    pub adapter: String,
    pub backend: &'static str,
    /// Of the last frame that succeeded.
    pub report: Report,
    /// From the start of that frame until the GPU had finished it.
    pub time: Duration,
    /// Why passes are timed by the clock, if they are.
    pub clocked_because: Option<Error>,
    /// Why the adapter cannot draw a cubemap by multiview. It is tested only once the panel offers that.
    pub no_multiview_because: Option<Error>,
    /// Whether the scene asks for multiview all the same, and is drawn in six passes.
    pub lacks_multiview: bool,
    /// Whether it was too large for the antialiasing that the scene asks for.
    pub lacks_antialiasing: bool,
    /// For how long the next frame's data has been on its way to the GPU.
    pub stocking_for: Option<Duration>,
    pub notices: Vec<String>,
    pub error: Option<Error>,
}

/// All that a frame depends on.
#[derive(Clone, PartialEq)]
struct Order {
    scene: Scene,
    data_version: u64,
    size: [u32; 2],
    subject: Option<Subject>,
    is_traced: bool,
}

pub(super) struct Canvas {
    renderer: Renderer,
    inspector: Inspector,
    stocking: Stocking,
    pub pace: Pace,
    attempted: Option<(Order, Level)>,
    /// The scene and data that the unfolded faces show.
    unfolded: Option<(Scene, u64)>,
    pub picture: Option<wgpu::TextureView>,
    /// What has taken the place of a draft in `picture`.
    pub sharpening: Sharpening,
    pub faces: Option<wgpu::TextureView>,
    pub drawn: Drawn,
}

impl Canvas {
    pub fn new(gpu: Gpu) -> Self {
        let adapter = gpu.adapter().get_info();
        let drawn = Drawn { backend: adapter.backend.to_str(), adapter: adapter.name, ..Drawn::default() };
        let (inspector, stocking, pace, attempted, unfolded, picture, sharpening, faces) = Default::default();
        let renderer = Renderer::new(gpu);
        Self { renderer, inspector, stocking, pace, attempted, unfolded, picture, sharpening, faces, drawn }
    }

    /// Draws what `viewer` shows, unless that is already there, or its data takes longer than `patience` to upload.
    /// Returns whether it drew.
    pub fn update(&mut self, viewer: &Viewer, patience: Duration) -> bool {
        let is_stocked = self.stocking.tend(&mut self.renderer, viewer, patience);
        self.drawn.stocking_for = self.stocking.elapsed();
        if !is_stocked {
            return false;
        }
        if viewer.panel.shows_mirror() {
            self.drawn.no_multiview_because = self.renderer.multiview().err();
        }
        // Once the window is open, an error would leave the last scene's picture on screen.
        let mut scene = viewer.scene.clone();
        let wants_multiview = scene.mirror.is_some() && scene.render.cubemap == CubemapPath::Multiview;
        self.drawn.lacks_multiview = wants_multiview && self.picture.is_some() && self.renderer.multiview().is_err();
        if self.drawn.lacks_multiview {
            scene.render.cubemap = CubemapPath::SixPass;
        }
        let order = Order {
            scene,
            data_version: viewer.data_version,
            size: viewer.picture_size(),
            subject: viewer.panel.lesson.subject(&viewer.scene),
            is_traced: viewer.panel.shows_passes() && viewer.shows_overlay,
        };
        let is_good = |level: &Level| viewer.is_moving() || !level.is_draft();
        let is_current = self.attempted.as_ref().is_some_and(|(last, level)| *last == order && is_good(level));
        if !is_current && !self.sharpen(&order, &viewer.assets) {
            if order.is_traced && !self.attempted.as_ref().is_some_and(|last| last.0.is_traced) {
                // So that the first graph that is shown is a whole one.
                self.renderer.forget_reflection();
            }
            let was_slow = self.sharpening.was_slow() && !self.is_draft();
            let is_hurried = viewer.is_moving() || was_slow;
            let (level, start) = (self.pace.level(is_hurried), Instant::now());
            self.drawn.error = self.draw(&order, &viewer.assets, level).err();
            if self.drawn.error.is_none() {
                self.drawn.time = start.elapsed();
                self.pace.record(level, is_hurried, self.drawn.time);
            }
            self.attempted = Some((order, level));
        }
        if let Err(error) = self.unfold(viewer) {
            self.drawn.error = Some(error);
        }
        !is_current
    }

    /// Whether the sharp picture, or some of it, is still to come.
    pub fn is_draft(&self) -> bool {
        self.attempted.as_ref().is_some_and(|last| last.1.is_draft())
    }

    /// Writes the picture to a new file in the working directory.
    pub fn save_picture(&mut self, viewer: &Viewer) -> Result<PathBuf> {
        self.stocking.take_back(&mut self.renderer, Duration::MAX);
        export::write_new_png(&self.renderer.picture(&viewer.scene, &viewer.assets, viewer.picture_size())?.0)
    }

    /// Adds a strip, if what shows is the draft of a slow picture. Returns whether it did.
    fn sharpen(&mut self, order: &Order, assets: &Assets) -> bool {
        let is_plain = order.subject.is_none() && !order.is_traced && self.drawn.error.is_none();
        let Some((_, level)) = self.attempted.as_mut().filter(|last| is_plain && last.0 == *order) else {
            return false;
        };
        let Some(count) = strip_count(&order.scene, level.sharp_time(self.drawn.time)) else { return false };
        // The whole picture meets the same fault, and reports it.
        if self.sharpening.advance(&mut self.renderer, &order.scene, assets, order.size, count).is_err() {
            return false;
        }
        if self.sharpening.reach() == order.size[0] {
            (*level, self.drawn.time) = (Level::default(), self.sharpening.time);
            self.drawn.notices = self.renderer.notices().into();
            self.pace.record(*level, false, self.drawn.time);
        }
        true
    }

    fn draw(&mut self, order: &Order, assets: &Assets, level: Level) -> Result<()> {
        let (scene, view) = (level.apply(&order.scene), self.texture(&self.picture, level.size(order.size))?);
        if let Some(subject) = order.subject {
            self.inspector.draw(&mut self.renderer, &scene, assets, subject, &view)?;
        } else {
            if let Err(reason) = self.renderer.time_passes(order.is_traced.then_some(Timing::Timestamps)) {
                self.renderer.time_passes(Some(Timing::Clock))?;
                self.drawn.clocked_because = Some(reason);
            }
            let drawn = antialiased_if_possible(&scene, |scene| self.renderer.render(scene, assets, &view, FORMAT));
            self.renderer.time_passes(None)?;
            (self.drawn.report, self.drawn.lacks_antialiasing) = drawn?;
            self.drawn.notices = self.renderer.notices().into();
        }
        (self.picture, self.sharpening) = (Some(view), Sharpening::default());
        // Waiting also keeps slow frames from queueing up behind the user's hand.
        self.renderer.gpu().wait()
    }

    fn unfold(&mut self, viewer: &Viewer) -> Result<()> {
        if !viewer.panel.lesson.shows_faces || viewer.scene.mirror.is_none() {
            (self.faces, self.unfolded) = (None, None);
            return Ok(());
        }
        // The camera counts only for a light that follows it, and that can wait until the hand stops.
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

    /// `old`, if it has this size.
    fn texture(&self, old: &Option<wgpu::TextureView>, size: [u32; 2]) -> Result<wgpu::TextureView> {
        let fitting = old.clone().filter(|view| [view.texture().width(), view.texture().height()] == size);
        fitting.map_or_else(|| target(self.renderer.gpu(), size, FORMAT), Ok)
    }
}

/// A texture to draw into, and then to show.
pub(super) fn target(gpu: &Gpu, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> Result<wgpu::TextureView> {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("window"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    gpu.checked(|| Ok(gpu.device().create_texture(&descriptor).create_view(&Default::default())))
}

/// A window can outgrow the textures, buffers or memory that antialiasing takes. Says whether it had to do without.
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
        (Canvas::new(Gpu::from_env().unwrap()), Viewer::new(Arc::new(|| ())))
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
            canvas.pace = Pace::default();
            canvas.pace.record(Level::default(), false, Duration::from_secs(9));
            (viewer.scene.time, viewer.moving_until) = (viewer.scene.time + 1.0, Some(Instant::now()));
            canvas.update_at(&mut viewer, 62.0);
            (canvas.drawn.time, viewer.moving_until) = (Duration::from_millis(12), None);
            let frame = |_| (canvas.update_at(&mut viewer, 62.0), canvas.sharpening.reach(), canvas.is_draft());
            (0..frames).map(frame).collect::<Vec<_>>()
        };
        assert_eq!(reaches_after_moving(2), [(true, 16, true), (true, 32, true)]);
        assert_eq!(reaches_after_moving(5)[2..], [(true, 48, true), (true, 62, false), (false, 62, false)]);

        (canvas.sharpening.time, viewer.scene.time) = (Duration::from_secs(1), 0.0);
        canvas.pace.record(Level::default(), false, Duration::from_secs(9));
        canvas.update_at(&mut viewer, 62.0);
        assert!(canvas.is_draft(), "after a slow picture, any change shows as a draft first");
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
            canvas.pace.record(Level::default(), false, Duration::from_secs(9));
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
