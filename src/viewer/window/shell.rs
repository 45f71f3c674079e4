//! One open window: its events, when the next frame is due, and starting afresh when the device is lost.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::graphics::Graphics;
use super::screen::Screen;
use crate::cli::terminal::{say, warn};
use crate::viewer::state::message::Message;
use crate::viewer::state::viewer::Viewer;
use crate::{Error, Result, export};

/// The delay between attempts to reopen the device, since a driver takes some seconds to restart.
const RESTART_DELAY: Duration = Duration::from_secs(1);
const MAX_RESTARTS: u32 = 10;

pub struct OpenWindow {
    viewer: Viewer,
    /// `None` while there is no device.
    graphics: Option<Graphics>,
    /// The number of restarts since the last picture that was drawn in full.
    restarts: u32,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    title: String,
    /// When the next frame is due, or `None` while nothing will change by itself.
    due: Option<Instant>,
    is_occluded: bool,
    /// Set once the window has closed.
    pub outcome: Option<Result<()>>,
}

impl OpenWindow {
    /// Draws the first frame, and only then shows the window.
    pub fn new(screen: Screen, display: OwnedDisplayHandle, mut viewer: Viewer) -> Result<Self> {
        let (window, title) = (screen.window.clone(), viewer.title());
        let mut graphics = Graphics::new(screen, &mut viewer);
        graphics.draw_ahead(&mut viewer)?;
        window.set_title(&title);
        window.set_visible(true);
        let (graphics, due) = (Some(graphics), Some(Instant::now()));
        Ok(Self { viewer, graphics, restarts: 0, window, display, title, due, is_occluded: false, outcome: None })
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            _ if self.outcome.is_some() => {}
            WindowEvent::CloseRequested if self.graphics.is_some() && !self.viewer.may_quit() => {
                // Restore the window, so that the user sees the question about saving.
                self.window.set_minimized(false);
                self.window.request_redraw();
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.outcome = Some(Ok(())),
            WindowEvent::RedrawRequested => self.redraw(),
            _ => {
                if let WindowEvent::Occluded(is_occluded) = event {
                    self.is_occluded = *is_occluded;
                }
                if self.graphics.as_mut().is_some_and(|graphics| graphics.handle(event)) {
                    self.window.request_redraw();
                }
            }
        }
    }

    /// Hides the window, and waits for any figure that is still being drawn.
    pub fn close(mut self) -> Result<()> {
        self.window.set_visible(false);
        if let Some(figure) = self.viewer.files.figure.as_ref().filter(|figure| !figure.is_cancelled()) {
            say(format_args!("Finishing {}", figure.path.display()));
        }
        let drawn = self.viewer.finish_figure(Duration::MAX);
        self.outcome.unwrap_or(Ok(())).and(drawn)
    }

    pub fn ask_for_frame(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Requests a redraw if one is due. Otherwise returns when the next one is.
    pub fn wake(&mut self, now: Instant) -> Option<Instant> {
        if self.due.take_if(|due| *due <= now).is_some() {
            self.window.request_redraw();
        }
        self.due
    }

    fn redraw(&mut self) {
        let Some(graphics) = &mut self.graphics else { return self.restart() };
        let is_visible = !self.is_occluded && self.window.is_minimized() != Some(true);
        // wgpu and egui panic in some calls on a device that is lost in the middle of a frame.
        let delay = match catch_unwind(AssertUnwindSafe(|| graphics.frame(&mut self.viewer, is_visible))) {
            _ if graphics.has_quit => {
                self.outcome = Some(Ok(()));
                None
            }
            _ if graphics.is_lost() => {
                // Drop the old surface first, as a window cannot have two.
                (self.graphics, self.viewer.renderer) = (None, None);
                Some(RESTART_DELAY * self.restarts.min(1))
            }
            Ok(delay) => {
                // A frame that shows only progress or a preview does not prove that the scene can be drawn.
                if graphics.has_drawn_in_full() {
                    self.restarts = 0;
                }
                delay
            }
            Err(panic) => {
                warn([self.rescue()]);
                resume_unwind(panic)
            }
        };
        self.due = delay.and_then(|delay| Instant::now().checked_add(delay));
        let title = self.viewer.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    /// Opens a new device. The viewer owns the scene and its data, so nothing is lost with the old device.
    fn restart(&mut self) {
        self.restarts += 1;
        match Screen::new(self.window.clone(), &self.display) {
            _ if self.restarts > MAX_RESTARTS => {
                let cause = format!("the device was lost and did not come back; {}", self.rescue());
                self.outcome = Some(Err(Error::Driver(cause)));
            }
            Ok(screen) => {
                self.graphics = Some(Graphics::new(screen, &mut self.viewer));
                self.viewer.message = Some(Message::info("The graphics device was restarted".into()));
                self.due = Some(Instant::now());
            }
            Err(_) => self.due = Some(Instant::now() + RESTART_DELAY),
        }
    }

    /// Saves the scene to a recovery file, and returns a message with the outcome.
    fn rescue(&self) -> String {
        let name = export::unused_name(Path::new(""), "lampyr-rescued", "toml");
        match export::save_scene(&self.viewer.scene, Path::new(&name), export::Existing::Keep) {
            Ok(()) => format!("the scene is saved as {name}"),
            Err(error) => format!("the scene could not be saved ({error})"),
        }
    }
}
