//! Asking before work is lost by quitting.

use egui::{Align, Context, Id, Layout, Modal, RichText};

use crate::Scene;
use crate::app::window::theme;
use crate::app::window::viewer::{Request, Viewer};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Parting {
    #[default]
    Staying,
    Asking,
    OnceSaved,
}

/// Looking around and playing are not work.
fn differs_in_substance(one: &Scene, other: &Scene) -> bool {
    Scene { camera: other.camera.clone(), time: other.time, ..one.clone() } != *other
}

impl Viewer {
    pub(super) fn has_unsaved_work(&self) -> bool {
        let source = self.files.source.borrow();
        !source.is_demo && differs_in_substance(&self.scene, &source.unedited)
    }

    /// If not, the user is asked. To insist is an answer.
    pub fn may_quit(&mut self) -> bool {
        !self.has_unsaved_work() || std::mem::replace(&mut self.files.parting, Parting::Asking) == Parting::Asking
    }

    pub(super) fn see_off(&mut self, context: &Context) {
        if self.files.parting == Parting::Asking {
            self.ask_to_save(context);
        }
        if self.files.parting == Parting::OnceSaved && !self.files.chooser.is_open() {
            self.files.parting = Parting::Staying;
            self.requests.extend((!self.has_unsaved_work()).then_some(Request::Quit));
        }
    }

    fn ask_to_save(&mut self, context: &Context) {
        let shown = Modal::new(Id::unique("quitting")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width(340.0);
            ui.label(RichText::new("Save the scene before quitting?").size(16.0));
            ui.weak("Your changes will be lost otherwise.");
            ui.add_space(10.0);
            let buttons = [theme::primary("Save"), theme::secondary("Don't save"), theme::secondary("Cancel")];
            let row = |ui: &mut egui::Ui| buttons.map(|button| ui.add(button).clicked());
            ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
        });
        match shown.inner {
            [true, ..] => {
                self.files.parting = Parting::OnceSaved;
                let saved = self.save_scene();
                self.report(saved);
            }
            [_, true, _] => self.requests.push(Request::Quit),
            [.., cancels] if cancels || shown.should_close() => self.files.parting = Parting::Staying,
            _ => return,
        }
        context.request_repaint();
    }
}
