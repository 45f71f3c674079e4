//! A colour picker. egui's own shows a symbol that the built-in fonts lack.

use egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use egui::{
    Color32, Mesh, Popup, PopupCloseBehavior, Pos2, Role, Sense, Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};
use glam::Vec3;

use crate::app::window::theme::{self, HOVERED, TEXT, color32};
use crate::scene::Color;

const WIDTH: f32 = 200.0;
/// Cells along a gradient. Hue turns a corner at every sixth.
const CELLS: u32 = 12;

/// A button in `color`, which opens the picker. Returns whether that has changed it.
pub(super) fn swatch(ui: &mut Ui, name: &str, color: &mut Vec3) -> bool {
    let (rect, button) = ui.allocate_exact_size(ui.spacing().interact_size, Sense::click());
    button.widget_info(|| WidgetInfo::labeled(Role::ColorWell, ui.is_enabled(), name));
    let rim = Stroke::new(1.0, if button.hovered() || button.has_focus() { TEXT } else { HOVERED });
    ui.painter().rect(rect, 4, color32(*color), rim, StrokeKind::Inside);
    let popup = Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let picked = popup.frame(theme::dialog().inner_margin(10)).show(|ui| picker(ui, *color));
    let picked = picked.and_then(|shown| shown.inner).map(|picked| (picked * 255.0).round() / 255.0);
    picked.filter(|picked| picked != color).inspect(|&picked| *color = picked).is_some()
}

fn picker(ui: &mut Ui, color: Vec3) -> Option<Vec3> {
    let rgb = |hsv| Vec3::from(rgb_from_hsv(hsv));
    // A grey has no hue, so the last that was picked is remembered.
    let id = ui.scope_id().with("hsv");
    let remembered = ui.data(|data| data.get_temp(id)).filter(|&hsv| rgb(hsv).abs_diff_eq(color, 1.0 / 255.0));
    let (hue, saturation, value) = remembered.unwrap_or_else(|| hsv_from_rgb(color.into()));

    let shade = |at: Pos2| (hue, at.x, 1.0 - at.y);
    let shaded = field(ui, "Shade", 130.0, pos2(saturation, 1.0 - value), |at| rgb(shade(at))).map(shade);
    let turned = field(ui, "Hue", 14.0, pos2(hue, 0.5), |at| rgb((at.x, 1.0, 1.0))).map(|at| (at.x, saturation, value));
    let picked = shaded.or(turned).inspect(|&hsv| _ = ui.data_mut(|data| data.insert_temp(id, hsv)));
    picked.map(rgb).or(typed(ui, color))
}

/// A gradient with a mark on it. Places run from 0 to 1. Returns the one under the pointer while that is down.
fn field(ui: &mut Ui, name: &str, height: f32, mark: Pos2, color_at: impl Fn(Pos2) -> Vec3) -> Option<Pos2> {
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let mut mesh = Mesh::default();
    for (column, row) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (column, row))) {
        let (at, index) = (pos2(column as f32, row as f32) / CELLS as f32, mesh.vertices.len() as u32);
        mesh.colored_vertex(rect.lerp_inside(at.to_vec2()), color32(color_at(at)));
        if column > 0 && row > 0 {
            mesh.add_triangle(index, index - 1, index - CELLS - 1);
            mesh.add_triangle(index - 1, index - CELLS - 1, index - CELLS - 2);
        }
    }
    ui.painter().add(mesh);
    for (radius, color) in [(6.0, Color32::BLACK), (5.0, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.lerp_inside(mark.to_vec2()), radius, Stroke::new(1.5, color));
    }
    Some(((response.interact_pointer_pos()? - rect.min) / rect.size()).clamp(Vec2::ZERO, Vec2::splat(1.0)).to_pos2())
}

/// As a scene file writes it.
fn typed(ui: &mut Ui, color: Vec3) -> Option<Vec3> {
    let (id, [red, green, blue, _]) = (ui.scope_id().with("text"), color32(color).to_array());
    let draft = ui.data(|data| data.get_temp(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text: String = draft.unwrap_or_else(|| format!("#{red:02x}{green:02x}{blue:02x}"));
    let edit = TextEdit::singleline(&mut text).id(id).hint_text("#rrggbb, or a name").desired_width(WIDTH);
    let is_changed = ui.add(edit).accessible_name("Colour's name").changed();
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    text.parse::<Color>().ok().filter(|_| is_changed).map(|color| color.0.truncate())
}
