//! Clip planes.

use egui::Ui;
use glam::DVec4;

use super::controls::{buttons, note, rail, section, vector};
use super::form::Form;
use crate::Result;
use crate::scene::{Extent, MAX_CLIP_PLANES};
use crate::viewer::editing::anatomy::{self, Axis};
use crate::viewer::editing::{content, cuts};
use crate::viewer::widgets::icons::{self, Icon};
use crate::viewer::widgets::theme;

pub fn show(ui: &mut Ui, form: &mut Form) -> Result<()> {
    let axes = anatomy::axes(form.scene, form.assets);
    let asked = section(ui, "Add a cut", true, |ui| {
        let shown = ui.add_enabled_ui(form.scene.clip.len() < MAX_CLIP_PLANES, |ui| {
            let across = buttons(ui, &axes.each_ref().map(|axis| axis.plane)).map(|index| axes[index].direction);
            across.or(buttons(ui, &["Facing me"]).map(|_| form.pose.axes()[2]))
        });
        note(ui, "A cut takes away the near half of every scan and mesh.");
        shown.inner
    });
    if let Some(axis) = asked.flatten() {
        cuts::add(form.scene, form.assets, form.pose, axis)?;
    }
    let (content, mut number) = (content::objects(form.scene, form.assets)?, 0);
    form.scene.clip.retain_mut(|plane| {
        number += 1;
        ui.add_space(4.0);
        ui.push_id(number, |ui| {
            theme::well().inner_margin(8).show(ui, |ui| cut(ui, number, plane, &axes, &content)).inner
        })
        .inner
    });
    Ok(())
}

/// Shows one clip plane's controls. Returns false if the user removed the plane.
fn cut(ui: &mut Ui, number: usize, plane: &mut DVec4, axes: &[Axis], content: &Extent) -> bool {
    let unit = cuts::normalized(*plane);
    let (mut normal, middle) = (unit.truncate(), unit.truncate().dot(content.center));
    let axis = axes.iter().find(|axis| axis.direction.dot(normal).abs() > 0.9999);
    let (_, is_removed) = egui::Sides::new().show(
        ui,
        |ui| ui.label(axis.map_or("Oblique", |axis| axis.plane)),
        |ui| {
            let is_removed = icons::button(ui, Icon::Close, &format!("Remove cut {number}")).clicked();
            if icons::button(ui, Icon::Flip, &format!("Keep the other side of cut {number}")).clicked() {
                *plane = DVec4::ZERO - *plane;
            }
            is_removed
        },
    );
    // Along a named axis, the slider shows the plane's coordinate, whichever side is kept.
    let sense = axis.map_or(1.0, |axis| axis.direction.dot(normal).signum());
    let (mut place, range) = (unit.w * sense, middle * sense - content.radius..=middle * sense + content.radius);
    let slide =
        |ui: &mut Ui| ui.name_inputs(format!("Cut {number}"), |ui| rail(ui, &mut place, range, false).changed());
    if ui.horizontal(slide).inner {
        *plane = unit.with_w(place * sense);
    }
    // The plane rotates about its point nearest to the content's centre.
    let pivot = content.center + normal * (unit.w - middle);
    let is_changed = vector(ui, "Normal", &mut normal, 0.005);
    if is_changed && let Some(normal) = normal.try_normalize() {
        *plane = normal.extend(normal.dot(pivot));
    }
    !is_removed
}
