//! What is written over the picture: the status, the keys and messages.

use std::time::Instant;

use egui::text::LayoutJob;
use egui::{Align2, Context, Label, RichText, ScrollArea, TextFormat, Ui, vec2};

use super::canvas::Drawn;
use super::keys::{self, BINDINGS, Topic};
use super::mouse;
use super::viewer::Viewer;
use super::widgets::{self, ACCENT, Card, ERROR, FAINT, FONT, TEXT};
use crate::Scene;
use crate::gpu::backend_name;
use crate::scene::{Choice, Shows, Style};

/// In points. In less room than this the status and the hints would cover the picture.
const LEAST_ROOM: egui::Vec2 = vec2(320.0, 200.0);
/// A narrower window names only the first key, which lists the rest.
const ALL_HINTS_WIDTH: f32 = 560.0;
const HELP_COLUMNS: [&[Topic]; 2] =
    [&[Topic::Camera, Topic::Time, Topic::Window], &[Topic::Mirror, Topic::Volumes, Topic::Meshes]];
const HELP_COLUMN_WIDTH: f32 = 380.0;
const HELP_CAPS_WIDTH: f32 = 140.0;

pub(super) fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.override_font_id = Some(FONT);
        style.spacing.interact_size.y = 15.0;
        style.spacing.item_spacing = vec2(16.0, 4.0);
    });
}

pub(super) fn show(context: &Context, viewer: &Viewer, drawn: &Drawn, adapter: &wgpu::AdapterInfo) {
    let room = Card::room(context);
    if viewer.shows_overlay && room.x >= LEAST_ROOM.x && room.y >= LEAST_ROOM.y {
        let card = |name, anchor| Card { name, anchor, is_solid: false };
        card("status", Align2::LEFT_TOP).show(context, |ui| status(ui, viewer, drawn, adapter));
        card("hints", Align2::CENTER_BOTTOM).show(context, |ui| hints(ui, &viewer.scene));
    }
    if viewer.shows_help {
        Card { name: "help", anchor: Align2::CENTER_CENTER, is_solid: true }
            .show(context, |ui| help(ui, &viewer.scene));
    }
    if let Some(message) = &viewer.message {
        context.request_repaint_after(message.until.saturating_duration_since(Instant::now()));
    }
    let failure = drawn.error.as_ref().map(|error| (format!("This cannot be drawn: {error}"), ERROR));
    let message = viewer.message.as_ref().map(|note| (note.text.clone(), if note.is_error { ERROR } else { ACCENT }));
    if let Some((text, color)) = message.or(failure) {
        Card { name: "message", anchor: Align2::RIGHT_TOP, is_solid: true }.show(context, |ui| {
            ui.set_max_width(room.x.min(480.0));
            ui.label(RichText::new(text).color(color));
        });
    }
}

fn status(ui: &mut Ui, viewer: &Viewer, drawn: &Drawn, adapter: &wgpu::AdapterInfo) {
    let device = [
        ("", format!("{:.1} ms", drawn.time.as_secs_f64() * 1e3)),
        ("", backend_name(adapter.backend).into()),
        (&*adapter.name, String::new()),
    ];
    for facts in [&device[..], &settings(viewer, drawn)].into_iter().filter(|facts| !facts.is_empty()) {
        ui.horizontal_wrapped(|ui| facts.iter().for_each(|(name, value)| fact(ui, name, value)));
    }
    for notice in &drawn.notices {
        ui.add(Label::new(RichText::new(notice).color(ACCENT)).wrap());
    }
}

/// One piece, which a line never breaks.
fn fact(ui: &mut Ui, name: &str, value: &str) {
    let mut text = LayoutJob::default();
    text.append(name, 0.0, TextFormat::simple(FONT, FAINT));
    text.append(value, if name.is_empty() { 0.0 } else { 4.0 }, TextFormat::simple(FONT, TEXT));
    ui.add(Label::new(text).extend());
}

/// The name and value of each setting that bears on this scene.
fn settings(viewer: &Viewer, drawn: &Drawn) -> Vec<(&'static str, String)> {
    let (scene, report) = (&viewer.scene, &drawn.report);
    let shows = scene.mirror.as_ref().map(|mirror| mirror.shows);
    let style = scene.meshes.first().map(|mesh| mesh.style);
    let has_lines = shows == Some(Shows::Contours) || scene.meshes.iter().any(|mesh| mesh.style != Style::Shaded);
    let slices = report.slices.iter().map(u32::to_string).collect::<Vec<_>>().join(" + ");
    let time = format!("{:.1} s", scene.time);
    let settings = [
        ("mirror", shows.map(Choice::name)),
        ("cubemap", report.cubemap.map(Choice::name)),
        ("slices", (!slices.is_empty()).then_some(&*slices)),
        ("style", style.map(Choice::name)),
        ("contour rule", scene.lines.rule.map(Choice::name).or(has_lines.then_some("auto"))),
        ("rasteriser", style.map(|_| scene.render.raster.name())),
        ("antialiasing", drawn.lacks_antialiasing.then_some("off at this size")),
        ("paused at", (viewer.is_paused && scene.is_animated()).then_some(&*time)),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned()))).collect()
}

fn hints(ui: &mut Ui, scene: &Scene) {
    let most = if Card::room(ui).x < ALL_HINTS_WIDTH { 1 } else { usize::MAX };
    ui.horizontal_wrapped(|ui| {
        keys::hints(scene).iter().take(most).for_each(|(caps, hint)| widgets::keys(ui, caps, 0.0, hint));
    });
}

fn help(ui: &mut Ui, scene: &Scene) {
    let room = Card::room(ui);
    let column = |ui: &mut Ui, topics: &[Topic]| {
        ui.vertical(|ui| topics.iter().for_each(|&topic| drop(ui.scope(|ui| help_section(ui, topic, scene)))));
    };
    ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        egui::Frame::new().inner_margin(egui::Margin { left: 10, right: 10, top: 0, bottom: 10 }).show(ui, |ui| {
            if room.x >= 2.0 * HELP_COLUMN_WIDTH {
                ui.spacing_mut().item_spacing.x = 20.0;
                ui.horizontal_top(|ui| HELP_COLUMNS.iter().for_each(|topics| column(ui, topics)));
            } else {
                column(ui, &HELP_COLUMNS.concat());
            }
        });
    });
}

fn help_section(ui: &mut Ui, topic: Topic, scene: &Scene) {
    if topic.lack(scene).is_some() {
        ui.multiply_opacity(0.4);
    }
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.add_space(HELP_CAPS_WIDTH);
        ui.label(RichText::new(format!("{topic:?}")).size(15.0).color(ACCENT));
    });
    if topic == Topic::Camera {
        mouse::HELP.iter().for_each(|(caps, help)| widgets::keys(ui, caps, HELP_CAPS_WIDTH, help));
    }
    for binding in BINDINGS.iter().filter(|binding| binding.topic == topic) {
        widgets::keys(ui, &binding.caps(), HELP_CAPS_WIDTH, binding.help);
    }
}
