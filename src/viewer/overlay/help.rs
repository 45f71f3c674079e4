//! The list of keys.

use egui::{RichText, ScrollArea, Ui, Vec2};

use crate::Scene;
use crate::viewer::input::keys::{BINDINGS, Topic};
use crate::viewer::input::mouse;
use crate::viewer::widgets::cards;
use crate::viewer::widgets::theme::ACCENT;

const COLUMNS: [&[Topic]; 3] =
    [&[Topic::Camera, Topic::Time], &[Topic::Files, Topic::Window], &[Topic::Volumes, Topic::Meshes, Topic::Mirror]];
const COLUMN_WIDTH: f32 = 400.0;
const CAPS_WIDTH: f32 = 140.0;

pub fn show(ui: &mut Ui, scene: &Scene, room: Vec2) {
    let column = |ui: &mut Ui, topics: &[Topic]| {
        ui.vertical(|ui| topics.iter().for_each(|&topic| drop(ui.scope(|ui| section(ui, topic, scene)))));
    };
    ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        egui::Frame::new().inner_margin(egui::Margin { left: 10, right: 10, top: 0, bottom: 10 }).show(ui, |ui| {
            if room.x >= 3.0 * COLUMN_WIDTH {
                ui.spacing_mut().item_spacing.x = 20.0;
                ui.horizontal_top(|ui| COLUMNS.iter().for_each(|topics| column(ui, topics)));
            } else {
                column(ui, &COLUMNS.concat());
            }
        });
    });
}

fn section(ui: &mut Ui, topic: Topic, scene: &Scene) {
    if topic.lack(scene).is_some() {
        ui.multiply_opacity(0.4);
    }
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.add_space(CAPS_WIDTH);
        ui.label(RichText::new(format!("{topic:?}")).size(15.0).color(ACCENT));
    });
    let gestures = match topic {
        Topic::Camera => mouse::CAMERA_HELP,
        Topic::Volumes => mouse::VOLUME_HELP,
        _ => &[],
    };
    gestures.iter().for_each(|(caps, help)| cards::keys(ui, caps, CAPS_WIDTH, help));
    for binding in BINDINGS.iter().filter(|binding| binding.topic == topic) {
        cards::keys(ui, &binding.caps(), CAPS_WIDTH, binding.help);
    }
}
