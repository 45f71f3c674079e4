//! The panel. Its controls change the scene directly; whatever else a button does is an [`Action`], as a key's is.

mod bars;
mod controls;
mod cut;
mod form;
mod graph;
mod lesson;
mod mesh;
mod mirror;
mod objects;
mod picker;
mod placement;
mod plot;
mod transfer;
mod view;
mod volume;

use egui::{Frame, Margin, Rect, ScrollArea, Ui};

pub use self::bars::demo_buttons;
use self::form::Form;
use super::editing::Direction;
use super::input::action::Action;
use super::state::panel_state::{PanelState, Tab};
use super::state::viewer::Viewer;
use super::viewport::frame_status::FrameStatus;
use crate::Result;
use crate::scene::Pose;

/// The panel's width, in points.
const WIDTH: f32 = 320.0;
/// In a smaller window the panel would leave no picture.
const MIN_WINDOW: egui::Vec2 = egui::vec2(640.0, 320.0);
const MARGIN: i8 = 12;

/// The part of the window that the panel leaves. It starts on a whole pixel.
pub fn picture_area(window: Rect, wants_panel: bool, pixels_per_point: f32) -> Rect {
    let has_room = window.width() >= MIN_WINDOW.x && window.height() >= MIN_WINDOW.y;
    let width = (WIDTH * pixels_per_point).floor() / pixels_per_point;
    if wants_panel && has_room { window.with_min_x(window.min.x + width) } else { window }
}

/// Shows the panel. Returns the actions that its buttons ask for, and any error from its controls.
pub fn show(ui: &mut Ui, viewer: &mut Viewer, drawn: &FrameStatus, pose: Pose) -> (Vec<Action>, Result<()>) {
    let size = viewer.picture_size();
    let can_go = [Direction::Undo, Direction::Redo].map(|direction| viewer.history.peek(direction).is_some());
    let Viewer { scene, assets, panel, is_paused, .. } = viewer;
    let mut form = Form { scene, assets, drawn, pose, size, actions: Vec::new() };
    let side = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show_separator_line(false);
    let shown = side.frame(Frame::new()).show(ui, |ui| {
        let bar = |panel: egui::Panel, top, bottom| {
            panel.resizable(false).frame(Frame::new().inner_margin(Margin { left: MARGIN, right: MARGIN, top, bottom }))
        };
        bar(egui::Panel::top("head"), 8, 0).show(ui, |ui| bars::head(ui, &mut form, can_go, &mut panel.tab));
        bar(egui::Panel::bottom("foot"), 10, 10).show(ui, |ui| {
            bars::time(ui, &mut form, is_paused, &mut panel.last_second);
            bars::foot(ui, &mut form);
        });
        let body = ScrollArea::vertical().id_salt(panel.tab as u8).auto_shrink(false);
        let frame = Frame::new().inner_margin(Margin { left: MARGIN, right: 0, top: 4, bottom: 12 });
        body.show(ui, |ui| frame.show(ui, |ui| current_tab(ui, &mut form, panel)).inner).inner
    });
    (form.actions, shown.inner)
}

fn current_tab(ui: &mut Ui, form: &mut Form, panel: &mut PanelState) -> Result<()> {
    ui.set_width(WIDTH - 2.0 * f32::from(MARGIN));
    match panel.tab {
        Tab::Objects => objects::show(ui, form, &mut panel.selection, &mut panel.editor)?,
        Tab::Cut => cut::show(ui, form)?,
        Tab::View => view::show(ui, form),
        Tab::Mirror => mirror::show(ui, form)?,
        Tab::Lesson => panel.lesson.show(ui, form),
    }
    Ok(())
}
