//! The interactive viewer. Each module imports only from those before it in this list:
//!
//! - [`widgets`] and [`background`] are small shared parts.
//! - [`editing`] changes a scene, [`files`] reads and watches files, and [`input`] turns events into actions.
//! - [`state`] is all that the user can change. It needs no window.
//! - [`viewport`] draws the scene into a texture, and [`panels`] and [`overlay`] show the controls.
//! - [`interaction`] applies one frame's input, and [`window`] runs the frame loop.

mod background;
mod editing;
mod files;
mod input;
mod interaction;
mod overlay;
mod panels;
mod state;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;
mod window;

use std::sync::Arc;
use std::time::Instant;

use background::Waker;
use files::LoadTask;
use state::viewer::Viewer;
use window::graphics::STARTUP_TIMEOUT;
use window::screen::{Screen, window_error};
use window::shell::OpenWindow;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use crate::cli::args::Args;
use crate::cli::failure::Outcome;
use crate::cli::headless;
use crate::scene::MAX_PICTURE_EDGE;
use crate::{Result, Scene};

pub fn run(args: Args) -> Outcome {
    let mut builder = EventLoop::builder();
    // The default menu's Cmd+Q would quit without asking about unsaved work.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let Ok(event_loop) = builder.build() else { return headless::without_display(&args) };
    let proxy = event_loop.create_proxy();
    // Sending fails only once the window has closed.
    let waker = Arc::new(move || proxy.send_event(()).unwrap_or(()));
    let mut app = App { args: Arc::new(args), waker, shell: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.outcome
}

struct App {
    args: Arc<Args>,
    waker: Waker,
    shell: Option<OpenWindow>,
    outcome: Outcome,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.is_none() {
            self.outcome = self.start(event_loop).map(|shell| self.shell = Some(shell));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(shell) = &mut self.shell {
            shell.ask_for_frame();
        }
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
        // The surface must be dropped before the connection to the display is.
        if let Some(Err(error)) = self.shell.take().map(OpenWindow::close) {
            self.outcome = Err(error.into());
        }
    }
}

impl App {
    /// Loads the files while the window and the device start. An error before the window shows fails the command.
    fn start(&self, event_loop: &ActiveEventLoop) -> Outcome<OpenWindow> {
        let (mut viewer, display) = (Viewer::new(self.waker.clone()), event_loop.owned_display_handle());
        viewer.load(LoadTask::Arguments(self.args.clone()));
        let screen = hidden_window(&self.args, event_loop).and_then(|window| Screen::new(window, &display));
        viewer.finish_loading(STARTUP_TIMEOUT)?;
        Ok(OpenWindow::new(screen?, display, viewer)?)
    }
}

fn hidden_window(args: &Args, event_loop: &ActiveEventLoop) -> Result<Arc<Window>> {
    let default = Scene::default().picture_size();
    let size: Size = match args.output.size {
        Some(size) => PhysicalSize::<u32>::from(size.map(|edge| edge.min(MAX_PICTURE_EDGE))).into(),
        // Use physical pixels: X11 only guesses the display's scale, and Wayland scales the initial size anyway.
        None if cfg!(target_os = "linux") => PhysicalSize::<u32>::from(default).into(),
        None => LogicalSize::<u32>::from(default).into(),
    };
    let attributes = Window::default_attributes().with_title("lampyr").with_inner_size(size).with_visible(false);
    event_loop.create_window(attributes).map(Arc::new).map_err(window_error)
}
