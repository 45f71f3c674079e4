//! The axis gizmo. Clicking an axis views the scene from that direction.

use egui::{Align2, Area, Color32, Context, Id, Rect, Role, Sense, Stroke, Vec2, WidgetInfo, vec2};

use crate::viewer::editing::{Motion, Projection, anatomy};
use crate::viewer::input::action::Action;
use crate::viewer::state::viewer::Viewer;
use crate::viewer::widgets::cards::INSET;
use crate::viewer::widgets::theme::{SMALL, TEXT, WELL};

pub const SIZE: f32 = 88.0;
const ARM: f32 = 31.0;
const END_RADIUS: f32 = 9.0;
const COLORS: [Color32; 3] =
    [Color32::from_rgb(244, 112, 112), Color32::from_rgb(140, 212, 104), Color32::from_rgb(112, 170, 255)];

pub fn show(context: &Context, viewer: &Viewer, projection: Projection) -> Option<Action> {
    let axes = anatomy::axes(&viewer.scene, &viewer.assets);
    let ends = axes.iter().zip(COLORS).flat_map(|(axis, color)| {
        [(axis.direction, axis.letters[0], color, true), (-axis.direction, axis.letters[1], color, false)]
    });
    let mut ends: Vec<_> = ends.enumerate().map(|(index, end)| (projection.turn(end.0), index, end)).collect();
    ends.sort_by(|a, b| a.0.1.total_cmp(&b.0.1));

    let corner = viewer.area.right_top() + vec2(-INSET - SIZE, INSET);
    let shown = Area::new(Id::unique("marker")).fixed_pos(corner).fade_in(false).show(context, |ui| {
        let center = ui.allocate_space(Vec2::splat(SIZE)).1.center();
        ui.painter().circle_filled(center, SIZE / 2.0, Color32::from_rgba_unmultiplied(16, 18, 26, 200));
        let mut action = None;
        for ((offset, nearness), index, (direction, letter, color, is_positive)) in ends {
            let (end, color) = (center + offset * ARM, color.lerp_to_gamma(WELL, (0.15 - 0.3 * nearness).max(0.0)));
            let spot = Rect::from_center_size(end, Vec2::splat(2.0 * END_RADIUS));
            let response = ui.interact(spot, ui.scope_id().with(index), Sense::CLICK);
            let name = if letter.is_empty() { format!("-{}", axes[index / 2].letters[0]) } else { letter.into() };
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Look from {name}")));
            let rim = Stroke::new(1.3, if response.hovered() { Color32::WHITE } else { color });
            if is_positive {
                ui.painter().line_segment([center, end], Stroke::new(2.0, color));
            }
            let radius = if letter.is_empty() { 0.6 * END_RADIUS } else { END_RADIUS };
            ui.painter().circle(end, radius - 0.5, if is_positive { color } else { WELL }, rim);
            let ink = if is_positive { Color32::BLACK } else { TEXT };
            ui.painter().text(end, Align2::CENTER_CENTER, letter, SMALL, ink);
            // An axis seen end on hides its other end, so a second click flips to that end.
            let from = if nearness > 0.9999 { -direction } else { direction };
            action = action.or(response.clicked().then_some(Action::Camera(Motion::From(from))));
        }
        action
    });
    shown.inner
}
