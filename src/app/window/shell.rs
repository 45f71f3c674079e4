//! One open window: its events, when the next frame is due, and starting afresh when the device is lost.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::graphics::Graphics;
use super::message::Message;
use super::screen::Screen;
use super::viewer::Viewer;
use crate::app::{say, warn};
use crate::{Error, Result, export};

/// A driver that is restarting takes some seconds over it.
const RESTART_DELAY: Duration = Duration::from_secs(1);
const MOST_RESTARTS: u32 = 10;

pub(super) struct Shell {
    viewer: Viewer,
    /// `None` while there is no device.
    graphics: Option<Graphics>,
    /// Since the last frame that was shown.
    restarts: u32,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    title: String,
    /// `None` while nothing will change by itself.
    due: Option<Instant>,
    is_occluded: bool,
    /// Once it has closed.
    pub outcome: Option<Result<()>>,
}

impl Shell {
    /// Draws the first frame, and only then shows the window.
    pub fn new(screen: Screen, display: OwnedDisplayHandle, mut viewer: Viewer) -> Result<Self> {
        let (window, title) = (screen.window.clone(), viewer.title());
        let mut graphics = Graphics::new(screen);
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
                // The question has to be seen.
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

    /// Hides the window, and sees a figure that is being drawn through to its end.
    pub fn close(mut self) -> Result<()> {
        self.window.set_visible(false);
        if let Some(figure) = self.viewer.files.figure.as_ref().filter(|figure| !figure.is_stopped()) {
            say(format_args!("Finishing {}", figure.path.display()));
        }
        let drawn = self.viewer.finish_figure(Duration::MAX);
        self.outcome.unwrap_or(Ok(())).and(drawn)
    }

    pub fn ask_for_frame(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Asks for a frame if one is due, or else says when to look again.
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
                // A window takes no second surface while it has one.
                self.graphics = None;
                Some(RESTART_DELAY * self.restarts.min(1))
            }
            Ok(delay) => {
                self.restarts = 0;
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

    /// The scene and its data are the viewer's, so a new device has all that it needs.
    fn restart(&mut self) {
        self.restarts += 1;
        match Screen::new(self.window.clone(), &self.display) {
            _ if self.restarts > MOST_RESTARTS => {
                let cause = format!("the device was lost and did not come back; {}", self.rescue());
                self.outcome = Some(Err(Error::Driver(cause)));
            }
            Ok(screen) => {
                self.graphics = Some(Graphics::new(screen));
                self.viewer.message = Some(Message::news("The graphics device was restarted".into()));
                self.due = Some(Instant::now());
            }
            Err(_) => self.due = Some(Instant::now() + RESTART_DELAY),
        }
    }

    /// Saves the scene, and says how that went.
    fn rescue(&self) -> String {
        let name = export::unused_name(Path::new(""), "lampyr-rescued", "toml");
        match export::save_scene(&self.viewer.scene, Path::new(&name), export::Existing::Keep) {
            Ok(()) => format!("the scene is saved as {name}"),
            Err(error) => format!("the scene could not be saved ({error})"),
        }
    }
}
