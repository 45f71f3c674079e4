//! Cards and key caps, to lay over the picture.

use egui::{
    Align2, Area, Color32, Context, FontId, Frame, Id, Margin, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use super::theme::{FAINT, FONT, TEXT};

/// The gap between a card and the edge of its area, in points.
pub const INSET: f32 = 10.0;
const PADDING: Margin = Margin::symmetric(10, 7);
const CAP_HEIGHT: f32 = 19.0;
const CAP_GAP: f32 = 3.0;

/// A dark, rounded card that stays legible over any picture.
pub struct Card {
    pub name: &'static str,
    pub within: Rect,
    pub anchor: Align2,
    /// Whether the card is opaque and takes mouse input. Otherwise drags go through it.
    pub is_solid: bool,
}

impl Card {
    /// The largest size that a card's contents can have inside `within`.
    pub fn room(within: Rect) -> Vec2 {
        (within.size() - Vec2::splat(2.0 * INSET + 2.0) - PADDING.sum()).max(Vec2::splat(1.0))
    }

    /// Returns the card's rectangle.
    pub fn show(self, context: &Context, contents: impl FnOnce(&mut Ui)) -> Rect {
        let frame = Frame::new()
            .fill(Color32::from_rgba_unmultiplied(16, 18, 26, if self.is_solid { 255 } else { 200 }))
            .stroke(Stroke::new(1.0, Color32::from_white_alpha(if self.is_solid { 36 } else { 18 })))
            .corner_radius(8)
            .inner_margin(PADDING);
        let id = Id::unique(self.name);
        let area = Area::new(id).constrain_to(self.within).anchor(self.anchor, -self.anchor.to_sign() * INSET);
        let order = if self.is_solid { egui::Order::Foreground } else { egui::Order::Middle };
        let before = context.memory(|memory| memory.area_rect(id)).map(|rect| rect.size());
        let shown = area.fade_in(false).order(order).interactable(self.is_solid).show(context, |ui| {
            frame.show(ui, |ui| {
                ui.set_max_width(Self::room(self.within).x);
                (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) = (15.0, vec2(16.0, 4.0));
                contents(ui);
            });
        });
        // egui positions an area by its previous size, so a change of size needs another layout pass.
        let has_changed = before.is_none_or(|before| (before - shown.response.rect.size()).length() > 1.0);
        if has_changed && self.anchor != Align2::LEFT_TOP {
            context.request_discard("a card changed size");
        }
        shown.response.rect
    }
}

/// Draws key caps and their description, which never wrap. The text starts at least `column` points in.
pub fn keys(ui: &mut Ui, caps: &[&str], column: f32, text: &str) {
    let layout = |text: &str, font, color| ui.painter().layout_no_wrap(text.into(), font, color);
    let caps: Vec<_> = caps.iter().map(|cap| layout(cap, FontId::monospace(11.5), TEXT)).collect();
    let text = layout(text, FONT, if column > 0.0 { TEXT } else { FAINT });
    let width_of = |cap: &egui::Galley| (cap.size().x + 10.0).round().max(CAP_HEIGHT);
    let span = caps.iter().map(|cap| width_of(cap) + CAP_GAP).sum::<f32>() + 2.0 * CAP_GAP;
    let indent = span.max(column);
    let (row, _) = ui.allocate_exact_size(vec2(indent + text.size().x, CAP_HEIGHT), Sense::hover());

    let mut corner = row.min + vec2(indent - span, 0.0);
    for cap in caps {
        let key = Rect::from_min_size(corner, vec2(width_of(&cap), CAP_HEIGHT));
        let edge = Stroke::new(1.0, Color32::from_white_alpha(34));
        ui.painter().rect(key, 4, Color32::from_white_alpha(22), edge, StrokeKind::Inside);
        ui.painter().galley(key.center() - cap.size() / 2.0, cap, TEXT);
        corner.x = key.right() + CAP_GAP;
    }
    ui.painter().galley(row.left_center() + vec2(indent, -text.size().y / 2.0), text, TEXT);
}
