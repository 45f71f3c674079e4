//! The scene's picture, kept in a texture of its own so that repainting the panel does not draw it again.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::pace::{Level, Pace};
use super::viewer::Viewer;
use crate::export::{Film, Format, Sequence};
use crate::inspect::{Inspector, Subject, Timing};
use crate::render::Report;
use crate::{Assets, Error, Gpu, Renderer, Result, Scene, export};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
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
    /// Whether it was too large for the antialiasing that the scene asks for.
    pub lacks_antialiasing: bool,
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
    pace: Pace,
    attempted: Option<(Order, Level)>,
    /// The scene and data that the unfolded faces show.
    unfolded: Option<(Scene, u64)>,
    pub picture: Option<wgpu::TextureView>,
    pub faces: Option<wgpu::TextureView>,
    pub drawn: Drawn,
}

impl Canvas {
    pub fn new(gpu: Gpu) -> Self {
        let adapter = gpu.adapter().get_info();
        let drawn = Drawn { backend: adapter.backend.to_str(), adapter: adapter.name, ..Drawn::default() };
        let (inspector, pace, attempted, unfolded, picture, faces) = Default::default();
        Self { renderer: Renderer::new(gpu), inspector, pace, attempted, unfolded, picture, faces, drawn }
    }

    /// Draws what `viewer` shows, unless that is already there. Returns whether it drew.
    pub fn update(&mut self, viewer: &Viewer, size: [u32; 2]) -> bool {
        let order = Order {
            scene: viewer.scene.clone(),
            data_version: viewer.data_version,
            size,
            subject: viewer.panel.lesson.subject(&viewer.scene),
            is_traced: viewer.panel.shows_passes() && viewer.shows_overlay,
        };
        let is_good = |level: &Level| viewer.is_moving() || !level.is_draft();
        let is_current = self.attempted.as_ref().is_some_and(|(last, level)| *last == order && is_good(level));
        if !is_current {
            if order.is_traced && !self.attempted.as_ref().is_some_and(|last| last.0.is_traced) {
                // So that the first graph that is shown is a whole one.
                self.renderer.forget_reflection();
            }
            let (level, start) = (self.pace.level(viewer.is_moving()), Instant::now());
            self.drawn.error = self.draw(&order, &viewer.assets, level).err();
            if self.drawn.error.is_none() {
                self.drawn.time = start.elapsed();
                self.pace.record(level, viewer.is_moving(), self.drawn.time);
            }
            self.attempted = Some((order, level));
        }
        if let Err(error) = self.unfold(viewer) {
            self.drawn.error = Some(error);
        }
        !is_current
    }

    /// Writes `scene` to a new file in the working directory.
    pub fn save_picture(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<PathBuf> {
        export::write_new_png(&self.renderer.picture(scene, assets, size)?.0, Path::new(""))
    }

    /// Returns where the figure falls short of the scene.
    pub fn save_figure(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2], path: &Path) -> Result<&[String]> {
        let format = Format::of(path).unwrap_or(Format::Png);
        let film = Film::new(path, format, Sequence { frames: 1, fps: 1.0, orbit: 0.0, is_frozen: true }, 0..1)?;
        if film.path_of(0) != path {
            return Err(Error::file(path, "a figure's name cannot hold a frame's number"));
        }
        let mut scene = scene.clone();
        scene.picture.size = Some(size);
        film.write(&mut self.renderer, &scene, assets, drop).map(|()| self.renderer.notices())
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
        self.picture = Some(view);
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
            let view = self.texture(&self.faces, FACES_SIZE)?;
            self.inspector.draw(&mut self.renderer, &viewer.scene, &viewer.assets, Subject::CubeFaces, &view)?;
            self.faces = Some(view);
        }
        Ok(())
    }

    /// `old`, if it has this size.
    fn texture(&self, old: &Option<wgpu::TextureView>, [width, height]: [u32; 2]) -> Result<wgpu::TextureView> {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if let Some(view) = old.as_ref().filter(|view| view.texture().size() == size) {
            return Ok(view.clone());
        }
        let gpu = self.renderer.gpu();
        gpu.checked(|| Ok(target(gpu, size, FORMAT)))
    }
}

/// A texture to draw into, and then to show.
pub(super) fn target(gpu: &Gpu, size: wgpu::Extent3d, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("window"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    gpu.device().create_texture(&descriptor).create_view(&Default::default())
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

    #[test]
    fn a_slow_scene_is_coarse_while_it_moves_and_sharp_once_it_stops() {
        let (mut canvas, mut viewer) = (Canvas::new(Gpu::from_env().unwrap()), Viewer::new(Arc::new(|| ())));
        let mut width_after = |time, is_moving: bool| {
            canvas.pace.record(Level::default(), false, Duration::from_secs(9));
            (viewer.scene.time, viewer.moving_until) = (time, is_moving.then(Instant::now));
            canvas.update(&viewer, [64, 64]);
            canvas.picture.as_ref().unwrap().texture().width()
        };
        assert_eq!([width_after(1.0, true), width_after(1.0, false), width_after(1.0, true)], [16, 64, 64]);
    }

    #[test]
    fn a_scene_is_drawn_once_and_an_error_keeps_the_picture_until_it_is_mended() {
        let (mut canvas, mut viewer) = (Canvas::new(Gpu::from_env().unwrap()), Viewer::new(Arc::new(|| ())));
        assert!(canvas.update(&viewer, [8, 8]));
        let picture = canvas.picture.clone().unwrap();
        assert!(!canvas.update(&viewer, [8, 8]), "it was drawn again");
        viewer.data_version += 1;
        assert!(canvas.update(&viewer, [8, 8]), "new data was not drawn");

        viewer.scene.version = 0;
        canvas.update(&viewer, [16, 16]);
        assert!(matches!(canvas.drawn.error, Some(Error::Invalid(_))));
        assert_eq!(canvas.picture, Some(picture));

        viewer.scene = Scene::default();
        canvas.update(&viewer, [16, 16]);
        assert!(canvas.drawn.error.is_none());
        assert_eq!(canvas.picture.unwrap().texture().width(), 16);
    }
}
