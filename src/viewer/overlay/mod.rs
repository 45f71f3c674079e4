//! What is laid over the picture.

mod help;
mod lesson;
mod marker;
mod progress;
mod status;

use std::time::Instant;

use egui::{Align2, Context, Label, Rect, RichText, Stroke, StrokeKind, TextureId, Ui, vec2};

use super::editing::Projection;
use super::files::DialogPurpose;
use super::input::action::Action;
use super::input::keys;
use super::panels;
use super::state::viewer::Viewer;
use super::viewport::frame_status::FrameStatus;
use super::widgets::cards::{self, Card, INSET};
use super::widgets::icons;
use super::widgets::theme::{self, ACCENT, ERROR, FAINT};
use crate::Scene;

/// The least room, in points, in which the status and the hints do not cover the picture.
const MIN_ROOM: egui::Vec2 = vec2(320.0, 200.0);
/// In a narrower picture, the hint bar shows only the key that opens the help.
const ALL_HINTS_WIDTH: f32 = 560.0;

/// `faces` is the unfolded cubemap, if it has been drawn.
pub fn show(ui: &Ui, viewer: &mut Viewer, drawn: &FrameStatus, faces: Option<TextureId>) {
    let (area, mut actions) = (viewer.area, Vec::new());
    let (room, projection) = (Card::room(area), Projection::new(&viewer.scene, &viewer.assets, area).ok());
    let card = |name, within, anchor, is_solid| Card { name, within, anchor, is_solid };
    // The part of the picture above the hint bar.
    let mut free = area;
    if let Some(projection) = projection.filter(|_| viewer.panel.lesson.shows_curves) {
        lesson::curves(&ui.painter().with_clip_rect(area), &viewer.scene, projection);
    }
    if viewer.shows_overlay && room.x >= MIN_ROOM.x && room.y >= MIN_ROOM.y {
        if viewer.scene.is_empty() && !viewer.files.loader.is_busy() {
            card("welcome", area, Align2::CENTER_CENTER, true).show(ui, |ui| welcome(ui, &mut actions));
        } else if let Some(projection) = projection.filter(|_| !viewer.scene.is_empty()) {
            let beside_marker = area.with_max_x(area.max.x - marker::SIZE);
            card("status", beside_marker, Align2::LEFT_TOP, false).show(ui, |ui| status::show(ui, viewer, drawn));
            // The scale bar is drawn at the bottom too, and needs the room.
            let is_brief = room.x < ALL_HINTS_WIDTH || viewer.scene.picture.scale_bar;
            let anchor = if is_brief { Align2::RIGHT_BOTTOM } else { Align2::CENTER_BOTTOM };
            let hints = card("hints", area, anchor, false).show(ui, |ui| hints(ui, &viewer.scene, is_brief));
            free.max.y = hints.top() + INSET / 2.0;
            actions.extend(marker::show(ui, viewer, projection));
        }
    }
    if let Some(faces) = faces {
        card("faces", free, Align2::LEFT_BOTTOM, false).show(ui, |ui| lesson::faces(ui, faces, Card::room(free)));
    }
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        ui.painter().rect_stroke(area.shrink(6.0), 10, Stroke::new(3.0, ACCENT), StrokeKind::Inside);
        let replaces = viewer.files.source.borrow().is_demo || viewer.scene.is_empty();
        let promise = if replaces { "Drop to open" } else { "Drop to add to the scene" };
        card("drop", area, Align2::CENTER_CENTER, true).show(ui, |ui| drop(ui.label(promise)));
    }
    progress::show(ui, viewer, drawn, free);
    if viewer.shows_help {
        let whole = ui.content_rect();
        card("help", whole, Align2::CENTER_CENTER, true)
            .show(ui, |ui| help::show(ui, &viewer.scene, Card::room(whole)));
    }
    message(ui, viewer, drawn, free);
    for action in actions {
        let performed = viewer.perform(ui, action, &drawn.report);
        viewer.report(performed);
        ui.request_repaint();
    }
}

fn hints(ui: &mut Ui, scene: &Scene, is_brief: bool) {
    let most = if is_brief { 1 } else { usize::MAX };
    ui.horizontal_wrapped(|ui| {
        keys::hints(scene).iter().take(most).for_each(|(caps, hint)| cards::keys(ui, caps, 0.0, hint));
    });
}

fn welcome(ui: &mut Ui, actions: &mut Vec<Action>) {
    ui.set_width(300.0);
    ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
    ui.vertical_centered(|ui| {
        ui.add_space(14.0);
        ui.label(RichText::new("Drop a scan or a mesh here").size(19.0));
        ui.label(RichText::new("DICOM, NIfTI, NRRD, STL, OBJ, PLY, glTF and more").color(FAINT).small());
        ui.add_space(6.0);
        actions.extend(ui.add(theme::primary("Open a file…")).clicked().then_some(Action::Choose(DialogPurpose::Open)));
        ui.add_space(6.0);
        ui.label(RichText::new("or try a demo").color(FAINT).small());
    });
    actions.extend(panels::demo_buttons(ui));
    ui.add_space(4.0);
}

fn message(context: &Context, viewer: &mut Viewer, drawn: &FrameStatus, within: Rect) {
    if let Some(until) = viewer.message.as_ref().and_then(|message| message.until) {
        context.request_repaint_after(until.saturating_duration_since(Instant::now()));
    }
    let failure = drawn.error.as_ref().map(|error| (format!("This cannot be drawn: {error}"), ERROR));
    let message = viewer.message.as_ref().map(|message| (message.text.clone(), message.color));
    let Some((text, color)) = message.or(failure) else { return };
    let is_closable = viewer.message.is_some() && color != theme::TEXT;
    Card { name: "message", within, anchor: Align2::CENTER_BOTTOM, is_solid: true }.show(context, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.vertical(|ui| {
                ui.set_max_width((Card::room(within).x - 30.0).clamp(1.0, 560.0));
                ui.add_space(if is_closable { 3.0 } else { 0.0 });
                ui.add(Label::new(RichText::new(text).color(color)).wrap());
            });
            if is_closable && icons::button(ui, icons::Icon::Close, "Dismiss").clicked() {
                viewer.message = None;
                ui.request_repaint();
            }
        });
    });
}
