//! All that goes with one device, and the order of work in a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Pos2, Rect, Ui, ViewportId, vec2};
use egui_system_font_provider::SystemFontProvider;
use winit::event::WindowEvent;

use super::canvas::Canvas;
use super::message::Message;
use super::painter::Layers;
use super::screen::Screen;
use super::viewer::{Request, Viewer};
use super::{PATIENCE, overlay, theme};
use crate::Result;
use crate::app::warn;

/// How long to leave a surface that has no texture to give.
const RETRY: Duration = Duration::from_millis(100);
/// How long a frame waits for its data to reach the GPU, before it shows the last picture and their progress.
const UPLOAD_PATIENCE: Duration = Duration::from_millis(120);

pub(super) struct Graphics {
    canvas: Canvas,
    /// With egui's context, whose fonts are in the device's textures.
    input: egui_winit::State,
    screen: Screen,
    /// The surface's last complaint, so that it is not repeated at every retry.
    fault: Option<String>,
    pub has_quit: bool,
}

impl Graphics {
    pub fn new(screen: Screen) -> Self {
        let (context, window) = (egui::Context::default(), &screen.window);
        theme::apply(&context);
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        let (scale, largest) = (window.scale_factor() as f32, screen.gpu.limits.max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, Some(largest));
        Self { canvas: Canvas::new(screen.gpu.clone()), input, screen, fault: None, has_quit: false }
    }

    pub fn is_lost(&self) -> bool {
        self.screen.is_lost()
    }

    /// Returns whether it calls for a frame.
    pub fn handle(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.screen.window, event).repaint
    }

    /// Draws the picture that the first frame will show, unless its data is slow to upload.
    pub fn draw_ahead(&mut self, viewer: &mut Viewer) -> Result<()> {
        let (whole, scale) = self.extent();
        viewer.lay_out(whole, scale);
        self.canvas.update(viewer, PATIENCE);
        self.canvas.drawn.error.take().map_or(Ok(()), Err)
    }

    /// The window in points, and the pixels in each.
    fn extent(&self) -> (Rect, f32) {
        let ([width, height], scale) = (self.screen.size(), self.screen.window.scale_factor() as f32);
        (Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32) / scale), scale)
    }

    /// Returns how soon the next is wanted. Input is acted on even when nothing can be shown, so that Ctrl+Q works.
    pub fn frame(&mut self, viewer: &mut Viewer, is_visible: bool) -> Option<Duration> {
        self.serve(viewer);
        if self.has_quit || self.is_lost() {
            return None;
        }
        let size = self.screen.size();
        let is_visible = is_visible && !size.contains(&0);
        let acquired = if is_visible { self.screen.acquire(size) } else { Ok(None) };
        let frame = self.tolerate(acquired).flatten();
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
            sharp: &self.canvas.sharpening.strips,
            panel_width: (viewer.area.left() * output.pixels_per_point).round() as u32,
            shapes: &shapes,
            pixels_per_point: output.pixels_per_point,
        };
        let presented = self.screen.present(frame, &layers, output.textures_delta);
        let is_shown = self.tolerate(presented).is_some() && is_shown;
        self.canvas.pace.record_overhead(now.elapsed() - drawing);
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
    fn serve(&mut self, viewer: &mut Viewer) {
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

    /// Returns how long the picture took.
    fn show(&mut self, ui: &Ui, viewer: &mut Viewer) -> Duration {
        let start = Instant::now();
        let (has_drawn, drawing) = (self.canvas.update(viewer, UPLOAD_PATIENCE), start.elapsed());
        let faces = self.screen.painter.name_inset(self.canvas.faces.as_ref());
        overlay::show(ui, viewer, &self.canvas.drawn, faces);
        // The panel was laid out before the picture's passes ran.
        let has_more = has_drawn && (viewer.panel.shows_passes() || self.canvas.is_draft() && !viewer.is_moving());
        if has_more || viewer.is_playing() && self.canvas.drawn.stocking_for.is_none() {
            ui.request_repaint();
        }
        drawing
    }

    /// A fault of the surface cannot be shown on it, and may pass.
    fn tolerate<T>(&mut self, result: Result<T>) -> Option<T> {
        let fault = result.as_ref().err().map(ToString::to_string);
        if fault.is_some() && fault != self.fault && !self.is_lost() {
            warn(fault.clone());
            self.fault = fault;
        }
        result.ok()
    }
}
