//! What each action does to the viewer.

use egui::Context;

use super::message::Message;
use super::viewer::{Request, Viewer};
use crate::Result;
use crate::render::Report;
use crate::viewer::editing::{aspect_of, navigate};
use crate::viewer::files::LoadTask;
use crate::viewer::input::action::Action;

impl Viewer {
    pub fn perform(&mut self, context: &Context, action: Action, report: &Report) -> Result<()> {
        let aspect = aspect_of(self.area);
        match action {
            Action::Edit(edit) => {
                edit.apply(&mut self.scene, &self.assets, aspect, report)?;
                if let Some(info) = edit.info(&self.scene) {
                    self.message = Some(Message::info(info));
                }
            }
            Action::Camera(motion) => navigate(&mut self.scene, &self.assets, aspect, motion)?,
            Action::ResetCamera => self.scene.camera = self.opening_camera.clone(),
            Action::Go(_) if self.files.loader.is_busy() => self.message = Some(Message::info("Still loading".into())),
            Action::Go(direction) => self.go(direction),
            Action::Choose(purpose) => self.choose(purpose),
            Action::Locate(number) => self.locate(number),
            Action::Demo(demo) => self.load(LoadTask::Demo(demo)),
            Action::Clear => self.clear(),
            Action::Reload => self.reload(self.all_files()),
            Action::SaveScene => self.save_scene()?,
            Action::CopyCommand => self.copy_command(context)?,
            Action::SavePicture => self.requests.push(Request::SavePicture),
            Action::RestartDevice => self.requests.push(Request::RestartDevice),
            Action::Quit if self.may_quit() => self.requests.push(Request::Quit),
            Action::Quit => {}
            Action::ToggleHelp => self.shows_help ^= true,
            Action::Dismiss => (self.shows_help, self.message) = (false, None),
            Action::ToggleOverlay => self.shows_overlay ^= true,
            Action::TogglePause => self.is_paused ^= true,
        }
        if !matches!(action, Action::Camera(_)) {
            context.request_repaint();
        }
        Ok(())
    }
}
