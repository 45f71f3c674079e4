//! The controls for an object's transform, which meshes and volumes share.

use egui::Ui;
use glam::DVec3;

use super::controls::{self, choice, row, section, vector};
use crate::scene::{Scale, ShownIn};
use crate::viewer::widgets::theme::HEIGHT;

pub struct Placement<'a> {
    pub position: &'a mut DVec3,
    pub rotation: &'a mut DVec3,
    pub scale: &'a mut Scale,
    pub shown_in: &'a mut ShownIn,
}

impl Placement<'_> {
    /// `drag_speed` is how far a position moves for each point that it is dragged.
    pub fn show(self, ui: &mut Ui, drag_speed: f64, has_mirror: bool) {
        section(ui, "Placement", false, |ui| {
            vector(ui, "Position", self.position, drag_speed);
            vector(ui, "Rotation", self.rotation, 0.5);
            match self.scale {
                Scale::Axes(factors) => _ = vector(ui, "Scale", factors, factors.abs().min_element() / 200.0),
                Scale::Uniform(factor) => {
                    let speed = factor.abs() / 200.0;
                    row(ui, "Scale", |ui| {
                        ui.add_sized([controls::equal_width(ui, 3), HEIGHT], controls::number(factor, speed))
                    });
                }
            }
            if has_mirror || *self.shown_in != ShownIn::Both {
                choice(ui, "Shown in", self.shown_in);
            }
        });
    }
}
