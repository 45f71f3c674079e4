//! The window.
//!
//! [`viewer`] is all that the user can change, and needs neither a window nor a GPU: [`keys`], [`mouse`], [`panel`]
//! and [`files`] all change its one scene, and [`overlay`] shows its state. [`canvas`] draws that scene into a texture,
//! once [`stocking`] has uploaded its data, and as coarsely as [`pace`] says. [`painter`] lays egui's shapes over it on
//! the [`screen`], [`graphics`] takes them through a frame, and [`shell`] replaces them all if the device is lost.

mod anatomy;
mod canvas;
mod content;
mod curve;
mod cuts;
mod edit;
mod errand;
mod files;
mod graphics;
mod history;
mod icons;
mod keys;
mod message;
mod mouse;
mod navigate;
mod overlay;
mod pace;
mod painter;
mod panel;
mod pick;
mod screen;
mod sharpening;
mod shell;
mod sight;
mod stocking;
#[cfg(test)]
mod tests;
mod theme;
mod viewer;
mod widgets;

use std::sync::Arc;
use std::time::{Duration, Instant};

use errand::Waker;
use files::Task;
use screen::Screen;
use shell::Shell;
use viewer::Viewer;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::args::Args;
use super::{Outcome, headless};
use crate::scene::MAX_PICTURE_EDGE;
use crate::{Error, Result, Scene};

/// How long the window stays hidden for its files. After that it opens, and shows their progress.
const PATIENCE: Duration = Duration::from_millis(400);

pub(super) fn run(args: Args) -> Outcome {
    let Ok(event_loop) = EventLoop::new() else { return headless::without_display(&args) };
    let proxy = event_loop.create_proxy();
    // It fails only once the window has closed.
    let waker = Arc::new(move || proxy.send_event(()).unwrap_or(()));
    let mut app = App { args: Arc::new(args), waker, shell: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.outcome
}

struct App {
    args: Arc<Args>,
    waker: Waker,
    shell: Option<Shell>,
    outcome: Outcome,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.is_none() {
            self.outcome = self.start(event_loop).map(|shell| self.shell = Some(shell));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.shell.iter_mut().for_each(Shell::ask_for_frame);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(shell) = &mut self.shell {
            shell.handle(&event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.shell {
            Some(shell) if shell.outcome.is_none() => {
                event_loop
                    .set_control_flow(shell.wake(Instant::now()).map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            None if self.outcome.is_ok() => {}
            _ => event_loop.exit(),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        if let Some(Err(error)) = self.shell.take().map(Shell::close) {
            self.outcome = Err(error.into());
        }
    }
}

impl App {
    /// Loads the files while the window and the device start. An error before the window shows is the command's.
    fn start(&self, event_loop: &ActiveEventLoop) -> Outcome<Shell> {
        let (mut viewer, display) = (Viewer::new(self.waker.clone()), event_loop.owned_display_handle());
        viewer.load(Task::Arguments(self.args.clone()));
        let screen = hidden_window(&self.args, event_loop).and_then(|window| Screen::new(window, &display));
        viewer.finish_loading(PATIENCE)?;
        Ok(Shell::new(screen?, display, viewer)?)
    }
}

fn hidden_window(args: &Args, event_loop: &ActiveEventLoop) -> Result<Arc<Window>> {
    let default = Scene::default().picture_size();
    let size: Size = match args.output.size {
        Some(size) => PhysicalSize::<u32>::from(size.map(|edge| edge.min(MAX_PICTURE_EDGE))).into(),
        // X11 only guesses at the display's scale, and Wayland applies it to a first size anyway.
        None if cfg!(target_os = "linux") => PhysicalSize::<u32>::from(default).into(),
        None => LogicalSize::<u32>::from(default).into(),
    };
    let attributes = Window::default_attributes().with_title("lampyr").with_inner_size(size).with_visible(false);
    event_loop.create_window(attributes).map(Arc::new).map_err(window_error)
}

fn window_error(error: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("the window failed ({error}): -o picture.png draws without one"))
}
