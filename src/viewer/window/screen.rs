//! The window's surface.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use egui::TexturesDelta;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::painter::{Layers, Painter};
use crate::gpu::{AdapterChoice, Gpu};
use crate::scene::MAX_PICTURE_EDGE;
use crate::{Error, Result};

pub struct Screen {
    /// `None` once the surface is lost, until the next frame creates another.
    surface: Option<wgpu::Surface<'static>>,
    /// The size that the surface is configured for, or `None` if it must be configured again.
    configured: Option<[u32; 2]>,
    format: TextureFormat,
    pub painter: Painter,
    is_lost: Arc<AtomicBool>,
    instance: wgpu::Instance,
    pub gpu: Gpu,
    pub window: Arc<Window>,
}

impl Screen {
    /// Opens the best adapter that can draw in `window`.
    pub fn new(window: Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self> {
        let (instance, adapter) = AdapterChoice::from_env()?.pick(
            || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display.clone())),
            |instance, adapter| instance.create_surface(&window).is_ok_and(|own| adapter.is_surface_supported(&own)),
        )?;
        let surface = instance.create_surface(window.clone()).map_err(window_error)?;
        let format = best_format(&surface.get_capabilities(&adapter).formats);
        let format = format.ok_or_else(|| window_error("it offers no pixel format"))?;
        let gpu = Gpu::open(adapter)?;
        let (painter, is_lost) = (Painter::new(gpu.clone(), format)?, Arc::new(AtomicBool::new(false)));
        let flag = is_lost.clone();
        gpu.device().set_device_lost_callback(move |_, _| flag.store(true, Relaxed));
        Ok(Self { surface: Some(surface), configured: None, format, painter, is_lost, instance, gpu, window })
    }

    /// The window's size in pixels, clamped to the largest texture size.
    pub fn size(&self) -> [u32; 2] {
        let limit = self.gpu.limits.max_texture_dimension_2d.min(MAX_PICTURE_EDGE);
        <[u32; 2]>::from(self.window.inner_size()).map(|edge| edge.min(limit))
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    /// Destroys the device, as a driver reset would.
    pub fn destroy_device(&self) {
        self.gpu.device().destroy();
        // wgpu reports the loss once the queue is empty. Any error here is about a device that is already gone.
        self.gpu.wait().ok();
    }

    /// The texture to paint next, or `None` if there is none for now.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        // An outdated or lost surface is restored, and tried once more.
        for _ in 0..2 {
            let gpu = self.gpu.clone();
            let current = gpu.checked(|| Ok(self.surface_at(size)?.get_current_texture()));
            match current.inspect_err(|_| self.surface = None)? {
                CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
                CurrentSurfaceTexture::Suboptimal(frame) => {
                    self.configured = None;
                    return Ok(Some(frame));
                }
                CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => break,
                CurrentSurfaceTexture::Outdated => self.configured = None,
                CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.surface = None,
            }
        }
        Ok(None)
    }

    fn surface_at(&mut self, size: [u32; 2]) -> Result<&wgpu::Surface<'static>> {
        let surface = match self.surface.take() {
            Some(surface) => surface,
            None => {
                self.configured = None;
                self.instance.create_surface(self.window.clone()).map_err(window_error)?
            }
        };
        if self.configured != Some(size) {
            let defaults = surface.get_default_config(self.gpu.adapter(), size[0], size[1]);
            let configuration = wgpu::SurfaceConfiguration {
                format: self.format,
                present_mode: wgpu::PresentMode::AutoVsync,
                ..defaults.ok_or_else(|| window_error("the adapter can no longer draw in it"))?
            };
            self.gpu.checked(|| {
                surface.configure(self.gpu.device(), &configuration);
                Ok(())
            })?;
            self.configured = Some(size);
        }
        Ok(self.surface.insert(surface))
    }

    /// Paints and presents `frame`. Without one, it only updates egui's textures.
    pub fn present(
        &mut self,
        frame: Option<wgpu::SurfaceTexture>,
        layers: &Layers,
        mut textures: TexturesDelta,
    ) -> Result<()> {
        if self.is_lost() {
            textures.clear();
            return Ok(());
        }
        self.gpu.checked(|| {
            self.painter.paint(frame.as_ref().map(|frame| &frame.texture), layers, textures)?;
            if let Some(frame) = frame {
                self.window.pre_present_notify();
                self.gpu.queue().present(frame);
            }
            Ok(())
        })
    }
}

/// Picks the format that best shows display values unchanged. With an sRGB format, shaders must undo the conversion. A
/// float format would be treated as linear light.
fn best_format(formats: &[TextureFormat]) -> Option<TextureFormat> {
    formats.iter().copied().min_by_key(|format| match format {
        TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm => 0,
        TextureFormat::Rgb10a2Unorm => 1,
        format if format.is_srgb() => 2,
        _ => 3,
    })
}

pub fn window_error(error: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("the window failed ({error}): -o picture.png draws without one"))
}

#[cfg(test)]
mod tests {
    use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba16Float};

    use super::*;

    #[test]
    fn a_format_without_conversion_is_preferred_wherever_it_is_listed() {
        assert_eq!(best_format(&[Bgra8UnormSrgb, Rgba16Float, Bgra8Unorm]), Some(Bgra8Unorm));
        assert_eq!(best_format(&[Rgba16Float, Bgra8UnormSrgb]), Some(Bgra8UnormSrgb));
    }
}
