//! The scene's picture, kept in a texture of its own so that repainting the overlay does not draw it again.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::render::Report;
use crate::{Assets, Error, Gpu, Renderer, Result, Scene, export};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// What became of the last attempt at a frame.
#[derive(Default)]
pub(super) struct Drawn {
    /// Of the last frame that succeeded.
    pub report: Report,
    /// From the start of that frame until the GPU had finished it.
    pub time: Duration,
    /// Whether it was too large for the antialiasing that the scene asks for.
    pub lacks_antialiasing: bool,
    pub notices: Vec<String>,
    pub error: Option<Error>,
}

pub(super) struct Canvas {
    renderer: Renderer,
    view: Option<wgpu::TextureView>,
    attempted: Option<(Scene, [u32; 2])>,
    pub drawn: Drawn,
}

impl Canvas {
    pub fn new(gpu: Gpu) -> Self {
        Self { renderer: Renderer::new(gpu), view: None, attempted: None, drawn: Drawn::default() }
    }

    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.view.as_ref()
    }

    /// Draws `scene`, unless that is what it last drew at this size.
    pub fn update(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) {
        if self.attempted.as_ref().is_some_and(|(last, last_size)| last == scene && *last_size == size) {
            return;
        }
        self.attempted = Some((scene.clone(), size));
        match self.draw(scene, assets, size) {
            Ok(drawn) => self.drawn = drawn,
            Err(error) => self.drawn.error = Some(error),
        }
    }

    /// Writes `scene` to a new file in the working directory.
    pub fn save(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<PathBuf> {
        let ((picture, _), _) = antialiased_if_possible(scene, |scene| self.renderer.picture(scene, assets, size))?;
        export::write_new_png(&picture, Path::new(""))
    }

    fn draw(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<Drawn> {
        let start = Instant::now();
        let fits = |view: &wgpu::TextureView| [view.texture().width(), view.texture().height()] == size;
        let view = self.view.clone().filter(fits).map_or_else(|| self.texture(size), Ok)?;
        let (report, lacks_antialiasing) =
            antialiased_if_possible(scene, |scene| self.renderer.render(scene, assets, &view, FORMAT))?;
        self.view = Some(view);
        // Waiting also keeps slow frames from queueing up behind the user's hand.
        self.renderer.gpu().wait()?;
        Ok(Drawn {
            report,
            time: start.elapsed(),
            lacks_antialiasing,
            notices: self.renderer.notices().into(),
            error: None,
        })
    }

    fn texture(&self, [width, height]: [u32; 2]) -> Result<wgpu::TextureView> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let gpu = self.renderer.gpu();
        gpu.checked(|| Ok(gpu.device().create_texture(&descriptor).create_view(&Default::default())))
    }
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
    use super::*;

    #[test]
    fn a_scene_is_drawn_once_and_an_error_keeps_the_picture_until_it_is_mended() {
        let mut canvas = Canvas::new(Gpu::from_env().unwrap());
        let (good, assets) = (Scene::default(), Assets::default());
        canvas.update(&good, &assets, [8, 8]);
        let picture = canvas.view().unwrap().clone();
        canvas.drawn.time = Duration::MAX;
        canvas.update(&good, &assets, [8, 8]);
        assert_eq!(canvas.drawn.time, Duration::MAX, "it was drawn again");

        canvas.update(&Scene { version: 0, ..good.clone() }, &assets, [16, 16]);
        assert!(matches!(canvas.drawn.error, Some(Error::Invalid(_))));
        assert_eq!(canvas.view(), Some(&picture));

        canvas.update(&good, &assets, [16, 16]);
        assert!(canvas.drawn.error.is_none());
        assert_eq!(canvas.view().unwrap().texture().width(), 16);
    }
}
