//! Everything that is tied to one device, and the order of work in a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Pos2, Rect, Ui, ViewportId, vec2};
use egui_system_font_provider::SystemFontProvider;
use winit::event::WindowEvent;

use super::painter::Layers;
use super::screen::Screen;
use crate::cli::terminal::warn;
use crate::viewer::overlay;
use crate::viewer::state::message::Message;
use crate::viewer::state::viewer::{Request, Viewer};
use crate::viewer::viewport::canvas::Canvas;
use crate::viewer::widgets::theme;
use crate::{Renderer, Result};

/// How long the window stays hidden while files load, and again for the first upload. Then it shows their progress.
pub const STARTUP_TIMEOUT: Duration = Duration::from_millis(400);
/// How long to wait before retrying a surface that gave no texture.
const RETRY: Duration = Duration::from_millis(100);
/// How long a frame waits for an upload, before it shows the last picture and a progress bar.
const UPLOAD_TIMEOUT: Duration = Duration::from_millis(120);

pub struct Graphics {
    canvas: Canvas,
    /// This owns egui's context, whose fonts are in the device's textures.
    input: egui_winit::State,
    screen: Screen,
    /// The surface's last error, kept so that the warning is not repeated at every retry.
    fault: Option<String>,
    pub has_quit: bool,
}

impl Graphics {
    /// Also gives `viewer` a view of the new renderer, for its figures.
    pub fn new(screen: Screen, viewer: &mut Viewer) -> Self {
        let (context, window) = (egui::Context::default(), &screen.window);
        theme::apply(&context);
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        let (scale, largest) = (window.scale_factor() as f32, screen.gpu.limits.max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, Some(largest));
        let renderer = Renderer::new(screen.gpu.clone());
        viewer.renderer = Some(renderer.new_view());
        if let Some(figure) = &mut viewer.files.figure {
            figure.restart(renderer.new_view(), &viewer.waker);
        }
        Self { canvas: Canvas::new(renderer), input, screen, fault: None, has_quit: false }
    }

    /// Whether this device has drawn the scene at full quality.
    pub fn has_drawn_in_full(&self) -> bool {
        self.canvas.picture.is_some() && !self.canvas.is_preview()
    }

    pub fn is_lost(&self) -> bool {
        self.screen.is_lost()
    }

    /// Returns whether the event needs a redraw.
    pub fn handle(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.screen.window, event).repaint
    }

    /// Draws the picture that the first frame will show, unless its data is slow to upload.
    pub fn draw_ahead(&mut self, viewer: &mut Viewer) -> Result<()> {
        let (whole, scale) = self.extent();
        viewer.lay_out(whole, scale);
        self.canvas.update(viewer, STARTUP_TIMEOUT);
        self.canvas.drawn.error.take().map_or(Ok(()), Err)
    }

    /// Returns the window's rectangle in points, and the pixels per point.
    fn extent(&self) -> (Rect, f32) {
        let ([width, height], scale) = (self.screen.size(), self.screen.window.scale_factor() as f32);
        (Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32) / scale), scale)
    }

    /// Runs a frame, and returns the delay until the next. Input is handled even when hidden, so that Ctrl+Q works.
    pub fn frame(&mut self, viewer: &mut Viewer, is_visible: bool) -> Option<Duration> {
        // A figure that is being saved on another thread takes turns with the frames.
        let gpu = self.screen.gpu.clone();
        let _turn = gpu.lock();
        self.handle_requests(viewer);
        if self.has_quit || self.is_lost() {
            return None;
        }
        let size = self.screen.size();
        let is_visible = is_visible && !size.contains(&0);
        let acquired = if is_visible { self.screen.acquire(size) } else { Ok(None) };
        let frame = self.warn_on_error(acquired).flatten();
        let is_shown = frame.is_some();

        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.screen.window);
        input.screen_rect = input.screen_rect.map(|_| self.extent().0);
        let (now, mut drawing) = (Instant::now(), Duration::ZERO);
        let output = context.run_ui(input, |ui| {
            viewer.interact(ui, &self.canvas.drawn, now);
            if is_shown && !self.is_lost() {
                drawing += self.show(ui, viewer);
            }
        });
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let layers = Layers {
            picture: self.canvas.picture.as_ref().map(wgpu::TextureView::texture),
            refined: &self.canvas.refinement.strips,
            panel_width: (viewer.area.left() * output.pixels_per_point).round() as u32,
            shapes: &shapes,
            pixels_per_point: output.pixels_per_point,
        };
        let presented = self.screen.present(frame, &layers, output.textures_delta);
        let is_shown = self.warn_on_error(presented).is_some() && is_shown;
        self.canvas.resolution.record_overhead(now.elapsed() - drawing);
        log::debug!("the window's frame took {:?}, and the last picture {:?}", now.elapsed(), self.canvas.drawn.time);

        if !viewer.requests.is_empty() {
            Some(Duration::ZERO)
        } else if is_shown {
            self.fault = None;
            output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay)
        } else {
            is_visible.then_some(RETRY)
        }
    }

    /// Does what the last frame's input asked for.
    fn handle_requests(&mut self, viewer: &mut Viewer) {
        for request in std::mem::take(&mut viewer.requests) {
            match request {
                Request::SavePicture => {
                    let saved = self.canvas.save_picture(viewer).map(|path| Message::saved(&path, &[]));
                    viewer.message = Some(saved.unwrap_or_else(|error| Message::error(&error)));
                }
                Request::RestartDevice => self.screen.destroy_device(),
                Request::Quit => self.has_quit = true,
            }
        }
    }

    /// Updates the picture and shows the overlay. Returns how long the picture took to draw.
    fn show(&mut self, ui: &Ui, viewer: &mut Viewer) -> Duration {
        let start = Instant::now();
        let has_drawn = self.canvas.update(viewer, UPLOAD_TIMEOUT);
        let drawing = start.elapsed();
        let faces = self.screen.painter.register_inset(self.canvas.faces.as_ref());
        overlay::show(ui, viewer, &self.canvas.drawn, faces);
        // Another frame is needed to refine a preview, or to list the passes, which ran after the panel's layout.
        let has_more = has_drawn && (viewer.panel.shows_passes() || self.canvas.is_preview() && !viewer.is_moving());
        if has_more || viewer.is_playing() && self.canvas.drawn.uploading_for.is_none() {
            ui.request_repaint();
        }
        drawing
    }

    /// Logs a surface error and carries on, since the window cannot show the error and it may be transient.
    fn warn_on_error<T>(&mut self, result: Result<T>) -> Option<T> {
        let fault = result.as_ref().err().map(ToString::to_string);
        if fault.is_some() && fault != self.fault && !self.is_lost() {
            warn(fault.clone());
            self.fault = fault;
        }
        result.ok()
    }
}
