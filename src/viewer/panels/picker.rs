//! A button that opens egui's colour picker, with a field for a colour's name under it.

use egui::color_picker::{Alpha, color_picker_color32};
use egui::{Popup, PopupCloseBehavior, Rect, Role, Sense, Stroke, StrokeKind, TextEdit, Ui, WidgetInfo};
use glam::Vec3;

use crate::scene::Color;
use crate::viewer::widgets::theme::{self, HOVERED, TEXT, color32};

const WIDTH: f32 = 240.0;

/// A button in `color` that opens the picker. Returns whether the user changed the colour.
pub fn swatch(ui: &mut Ui, name: &str, color: &mut Vec3) -> bool {
    let (rect, button) = ui.allocate_exact_size(ui.spacing().interact_size, Sense::click());
    button.widget_info(|| WidgetInfo::labeled(Role::ColorWell, ui.is_enabled(), name));
    let rim = Stroke::new(1.0, if button.hovered() || button.has_focus() { TEXT } else { HOVERED });
    ui.painter().rect(rect, 4, color32(*color), rim, StrokeKind::Inside);
    let popup = Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let picked = popup.frame(theme::dialog().inner_margin(10)).show(|ui| picker(ui, *color));
    let Some(picked) = picked.and_then(|shown| shown.inner) else { return false };
    std::mem::replace(color, picked) != picked
}

/// Returns the new colour, if the user has picked or typed one.
fn picker(ui: &mut Ui, color: Vec3) -> Option<Vec3> {
    /// The height of all but the square of shades.
    const REST: f32 = 140.0;
    ui.spacing_mut().slider_width = WIDTH.min(ui.content_rect().height() - REST);
    // The square's marker would reach out of the popup.
    let left = ui.cursor().left();
    ui.shrink_clip_rect(Rect::from_x_y_ranges(left - 8.0..=left + WIDTH + 8.0, ui.clip_rect().y_range()));
    let mut picked = color32(color);
    let is_picked = color_picker_color32(ui, &mut picked, Alpha::Opaque) && picked != color32(color);
    let typed = typed(ui, color);
    if is_picked { Some(Vec3::new(picked.r().into(), picked.g().into(), picked.b().into()) / 255.0) } else { typed }
}

/// A field that takes a colour as a scene file writes it.
fn typed(ui: &mut Ui, color: Vec3) -> Option<Vec3> {
    let (id, [red, green, blue, _]) = (ui.scope_id().with("text"), color32(color).to_array());
    let unfinished = ui.data(|data| data.get_temp(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text: String = unfinished.unwrap_or_else(|| format!("#{red:02x}{green:02x}{blue:02x}"));
    let edit = TextEdit::singleline(&mut text).id(id).hint_text("#rrggbb, or a name").desired_width(WIDTH);
    let is_changed = ui.add(edit).accessible_name("Colour's name").changed();
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    text.parse::<Color>().ok().filter(|_| is_changed).map(|color| color.0.truncate())
}
