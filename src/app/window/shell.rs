//! One open window: its events, the order of work in a frame, and when the next frame is due.

use std::time::{Duration, Instant};

use egui::{Color32, Rect, ViewportId, pos2, vec2};
use winit::event::WindowEvent;

use super::canvas::Canvas;
use super::overlay;
use super::screen::Screen;
use super::viewer::{Request, Viewer};
use crate::app::warn;
use crate::{Assets, Result, Scene};

/// How long to leave a surface that has no texture to give.
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct Shell {
    viewer: Viewer,
    canvas: Canvas,
    input: egui_winit::State,
    adapter: wgpu::AdapterInfo,
    screen: Screen,
    /// `None` while nothing will change by itself.
    due: Option<Instant>,
    is_occluded: bool,
    is_closed: bool,
    /// The surface's last complaint, so that it is not repeated at every retry.
    fault: Option<String>,
}

impl Shell {
    /// Draws the first frame, and only then shows the window.
    pub fn new(screen: Screen, scene: Scene, assets: Assets) -> Result<Self> {
        let mut canvas = Canvas::new(screen.gpu.clone());
        canvas.update(&scene, &assets, screen.size().map(|edge| edge.max(1)));
        canvas.drawn.error.take().map_or(Ok(()), Err)?;

        let (context, window) = (egui::Context::default(), &screen.window);
        overlay::set_style(&context);
        let (scale, largest) = (window.scale_factor() as f32, screen.gpu.limits.max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, Some(largest));
        window.set_visible(true);
        Ok(Self {
            viewer: Viewer::new(scene, assets),
            canvas,
            input,
            adapter: screen.gpu.adapter().get_info(),
            screen,
            due: Some(Instant::now()),
            is_occluded: false,
            is_closed: false,
            fault: None,
        })
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            _ if self.is_closed => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::RedrawRequested => self.redraw(),
            _ => {
                if let WindowEvent::Occluded(is_occluded) = event {
                    self.is_occluded = *is_occluded;
                }
                if self.input.on_window_event(&self.screen.window, event).repaint {
                    self.screen.window.request_redraw();
                }
            }
        }
    }

    /// Asks for a frame if one is due, or else says when to look again.
    pub fn wake(&mut self, now: Instant) -> Option<Instant> {
        if self.due.take_if(|due| *due <= now).is_some() {
            self.screen.window.request_redraw();
        }
        self.due
    }

    /// Input is acted on even when nothing can be shown, so that Ctrl+Q always works.
    fn redraw(&mut self) {
        let size = self.screen.size();
        let is_visible = !self.is_occluded && !size.contains(&0) && self.screen.window.is_minimized() != Some(true);
        let acquired = if is_visible { self.screen.acquire(size) } else { Ok(None) };
        let frame = self.tolerate(acquired).flatten();
        let is_shown = frame.is_some();

        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.screen.window);
        let points = vec2(size[0] as f32, size[1] as f32) / egui_winit::pixels_per_point(&context, &self.screen.window);
        let area = Rect::from_min_size(pos2(0.0, 0.0), points);
        input.screen_rect = input.screen_rect.map(|_| area);
        let output = context.run_ui(input, |ui| {
            // egui may lay a frame out twice, and time must not move in between.
            if ui.current_pass_index() == 0 {
                self.act(ui, size);
            }
            if is_shown {
                self.show(ui, size, area);
            }
        });
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let presented = self.screen.present(frame, &shapes, output.textures_delta, output.pixels_per_point);
        let is_shown = self.tolerate(presented).is_some() && is_shown;

        let delay = if is_shown {
            self.fault = None;
            output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay)
        } else {
            is_visible.then_some(RETRY)
        };
        self.due = delay.and_then(|delay| Instant::now().checked_add(delay));
    }

    fn act(&mut self, context: &egui::Context, size: [u32; 2]) {
        for event in context.input(|input| input.events.clone()) {
            match self.viewer.handle(context, &event, &self.canvas.drawn.report) {
                Some(Request::Quit) => self.is_closed = true,
                Some(Request::SavePicture) => {
                    let saved = self.canvas.save(&self.viewer.scene, &self.viewer.assets, size);
                    self.viewer.announce(saved.map(|path| format!("Saved {}", path.display())));
                }
                None => {}
            }
        }
        self.viewer.advance(Instant::now());
    }

    fn show(&mut self, ui: &egui::Ui, size: [u32; 2], area: Rect) {
        self.canvas.update(&self.viewer.scene, &self.viewer.assets, size);
        if let Some(view) = self.canvas.view() {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().with_clip_rect(area).image(self.screen.name_picture(view), area, whole, Color32::WHITE);
        }
        overlay::show(ui, &self.viewer, &self.canvas.drawn, &self.adapter);
        if self.viewer.is_playing() {
            ui.request_repaint();
        }
    }

    /// A fault of the surface cannot be shown on it, and may pass.
    fn tolerate<T>(&mut self, result: Result<T>) -> Option<T> {
        let fault = result.as_ref().err().map(ToString::to_string);
        if fault.is_some() && fault != self.fault {
            warn(fault.clone());
            self.fault = fault;
        }
        result.ok()
    }
}
