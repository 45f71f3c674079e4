//! Asking before work is lost by quitting.

use egui::{Context, Id, Modal, RichText};

use super::viewer::{QuitState, Request, Viewer};
use crate::Scene;
use crate::viewer::widgets::theme;

/// Compares scenes without their camera and time, whose changes do not count as unsaved work.
fn differs_in_substance(one: &Scene, other: &Scene) -> bool {
    Scene { camera: other.camera.clone(), time: other.time, ..one.clone() } != *other
}

impl Viewer {
    pub fn has_unsaved_work(&self) -> bool {
        let source = self.files.source.borrow();
        !source.is_demo && differs_in_substance(&self.scene, &source.unedited)
    }

    /// With unsaved work, asks the user and returns false. A second call while the question shows returns true.
    pub fn may_quit(&mut self) -> bool {
        if !self.has_unsaved_work() || self.quit_state == QuitState::Asking {
            return true;
        }
        self.quit_state = QuitState::Asking;
        false
    }

    /// Once a frame: shows the question, or quits once the scene has been saved.
    pub fn continue_quitting(&mut self, context: &Context) {
        if self.quit_state == QuitState::Asking {
            self.ask_to_save(context);
        }
        if self.quit_state == QuitState::Saving && !self.files.chooser.is_open() {
            self.quit_state = QuitState::NotQuitting;
            if !self.has_unsaved_work() {
                self.requests.push(Request::Quit);
            }
        }
    }

    fn ask_to_save(&mut self, context: &Context) {
        let shown = Modal::new(Id::unique("quitting")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width(340.0);
            ui.label(RichText::new("Save the scene before quitting?").size(16.0));
            ui.weak("Your changes will be lost otherwise.");
            ui.add_space(10.0);
            let buttons = [theme::primary("Save"), theme::secondary("Don't save"), theme::secondary("Cancel")];
            theme::dialog_buttons(ui, buttons)
        });
        match shown.inner {
            [true, ..] => {
                self.quit_state = QuitState::Saving;
                let saved = self.save_scene();
                self.report(saved);
            }
            [_, true, _] => self.requests.push(Request::Quit),
            [.., cancels] if cancels || shown.should_close() => self.quit_state = QuitState::NotQuitting,
            _ => return,
        }
        context.request_repaint();
    }
}
