//! Icons, drawn from lines since the built-in fonts have none, and the widgets that show them.

use egui::{
    Align2, Color32, Painter, Pos2, Rect, Response, Role, Sense, Stroke, TextWrapMode, Ui, WidgetInfo, WidgetText, vec2,
};

use super::theme::{ACCENT, CONTROL, FAINT, FONT, HEIGHT, HOVERED, SELECTED, TEXT};

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Close,
    File,
    Flip,
    Folder,
    Help,
    Mesh,
    Pause,
    Play,
    Redo,
    Undo,
    Volume,
}

type Line = &'static [[i8; 2]];

impl Icon {
    /// The icon's polylines, in points from its centre.
    fn lines(self) -> &'static [Line] {
        match self {
            Self::Close => &[&[[-4, -4], [4, 4]], &[[4, -4], [-4, 4]]],
            Self::File => &[&[[1, -6], [-4, -6], [-4, 6], [5, 6], [5, -2], [1, -6], [1, -2], [5, -2]]],
            Self::Flip => {
                &[&[[-6, -3], [6, -3]], &[[3, -6], [6, -3], [3, 0]], &[[6, 3], [-6, 3]], &[[-3, 0], [-6, 3], [-3, 6]]]
            }
            Self::Folder => &[&[[-6, 5], [-6, -5], [-2, -5], [0, -3], [6, -3], [6, 5], [-6, 5]]],
            Self::Help => &[],
            Self::Mesh => &[&[[0, -6], [6, 5], [-6, 5], [0, -6]], &[[-3, 0], [3, 0], [0, 5], [-3, 0]]],
            Self::Pause => &[&[[-3, -5], [-3, 5]], &[[3, -5], [3, 5]]],
            Self::Play => &[&[[-3, 0], [-3, -5], [5, 0], [-3, 5], [-3, 0]]],
            Self::Undo | Self::Redo => {
                &[&[[-2, -6], [-6, -2], [-2, 2]], &[[-6, -2], [2, -2], [4, -1], [5, 1], [5, 2], [4, 4], [2, 5], [0, 5]]]
            }
            Self::Volume => &[
                &[[0, -6], [6, -3], [0, 0], [-6, -3], [0, -6]],
                &[[-6, 0], [0, 3], [6, 0]],
                &[[-6, 3], [0, 6], [6, 3]],
            ],
        }
    }

    fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let sense = if self == Self::Redo { -1.0 } else { 1.0 };
        for line in self.lines() {
            let points = line.iter().map(|&[x, y]| center + vec2(sense * f32::from(x), f32::from(y)));
            painter.line(points.collect(), Stroke::new(if self == Self::Pause { 2.5 } else { 1.3 }, color));
        }
        if self == Self::Help {
            painter.circle_stroke(center, 7.5, Stroke::new(1.2, color));
            painter.text(center, Align2::CENTER_CENTER, "?", FONT, color);
        }
    }
}

/// An icon button. `name` is both its accessible name and its tooltip.
pub fn button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(HEIGHT + 2.0, HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 4, HOVERED);
    }
    icon.paint(ui.painter(), rect.center(), if response.hovered() { TEXT } else { FAINT });
    response.on_hover_text(name)
}

/// A row of a list. A long name is cut short.
pub fn row(ui: &mut Ui, icon: Icon, name: &str, is_selected: bool, width: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    if is_selected || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 4, if is_selected { SELECTED } else { CONTROL });
    }
    icon.paint(ui.painter(), rect.left_center() + vec2(13.0, 0.0), if icon == Icon::Folder { ACCENT } else { FAINT });
    let text = WidgetText::from(name).into_galley(ui, Some(TextWrapMode::Truncate), width - 32.0, FONT);
    let place: Rect = Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(27.0, 0.0), text.size());
    ui.painter().galley(place.min, text, TEXT);
    response
}
