//! The window.
//!
//! [`viewer`] is all that the user can change, and needs neither a window nor a GPU: [`keys`] and [`mouse`] turn
//! input into changes to its one scene, and [`overlay`] shows its state. [`canvas`] draws that scene into a texture,
//! [`screen`] presents egui's shapes with that texture behind them, and [`shell`] takes them through a frame.

mod canvas;
mod edit;
mod keys;
mod mouse;
mod navigate;
mod overlay;
mod screen;
mod shell;
mod viewer;
mod widgets;

use std::sync::Arc;
use std::time::Instant;

use shell::Shell;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::args::Args;
use super::open::open;
use super::{Outcome, headless};
use crate::scene::MAX_PICTURE_EDGE;
use crate::{Error, Result, Scene};
use screen::Screen;

pub(super) fn run(args: Args) -> Outcome {
    let args = &args;
    let Ok(event_loop) = EventLoop::new() else { return headless::without_display(args) };
    let mut app = App { args, shell: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.outcome
}

struct App<'a> {
    args: &'a Args,
    shell: Option<Shell>,
    outcome: Outcome,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.is_none() {
            self.outcome = start(self.args, event_loop).map(|shell| self.shell = Some(shell));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(shell) = &mut self.shell {
            shell.handle(&event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.shell {
            Some(shell) if !shell.is_closed() => {
                event_loop
                    .set_control_flow(shell.wake(Instant::now()).map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            None if self.outcome.is_ok() => {}
            _ => event_loop.exit(),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.shell = None;
    }
}

/// Loads the files while the window and the device start. The window stays hidden until it has a picture.
fn start(args: &Args, event_loop: &ActiveEventLoop) -> Outcome<Shell> {
    let (opened, screen) = std::thread::scope(|scope| {
        let loading = scope.spawn(|| open(args));
        let screen = hidden_window(args, event_loop).and_then(|window| Screen::new(window, event_loop));
        (loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), screen)
    });
    let (scene, assets) = opened?;
    Ok(Shell::new(screen?, scene, assets)?)
}

fn hidden_window(args: &Args, event_loop: &ActiveEventLoop) -> Result<Arc<Window>> {
    let default = Scene::default().picture_size();
    let size: Size = match args.output.size {
        Some(size) => PhysicalSize::<u32>::from(size.map(|edge| edge.min(MAX_PICTURE_EDGE))).into(),
        // X11 only guesses at the display's scale, and Wayland applies it to a first size anyway.
        None if cfg!(target_os = "linux") => PhysicalSize::<u32>::from(default).into(),
        None => LogicalSize::<u32>::from(default).into(),
    };
    let attributes = Window::default_attributes().with_title(title(args)).with_inner_size(size).with_visible(false);
    event_loop.create_window(attributes).map(Arc::new).map_err(window_error)
}

fn title(args: &Args) -> String {
    let names: Vec<_> = args.files.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
    if names.is_empty() { "lampyr".into() } else { format!("{} - lampyr", names.join(", ")) }
}

fn window_error(error: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("the window failed ({error}): -o picture.png draws without one"))
}
