//! The render graph: a row for each pass, with its time, and an arc for each resource that passes between two.

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::render::Report;
use crate::viewer::widgets::theme::{self, ACCENT, CONTROL, DIM, FAINT, SELECTED, SMALL, TEXT};

const ROW: f32 = 18.0;
/// Room for the arcs.
const GUTTER: f32 = 46.0;

pub fn show(ui: &mut Ui, report: &Report) {
    let times = || report.passes.iter().filter_map(|pass| pass.1);
    let (total, longest) = (times().sum::<f64>(), times().fold(1e-9, f64::max));
    theme::well().show(ui, |ui| {
        let whole = ui.allocate_space(vec2(ui.available_width(), ROW * (report.passes.len() + 1) as f32)).1;
        let row =
            |index: usize| Rect::from_min_size(whole.min + vec2(0.0, ROW * index as f32), vec2(whole.width(), ROW));
        let node = |index: usize| pos2(whole.left() + GUTTER, row(index + 1).center().y);
        let write = |rect: Rect, name: &str, time: Option<f64>, color| {
            ui.painter().text(rect.left_center() + vec2(GUTTER + 12.0, 0.0), Align2::LEFT_CENTER, name, SMALL, color);
            let time = time.map_or(String::new(), |time| format!("{time:.2} ms"));
            ui.painter().text(rect.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, time, SMALL, color);
        };
        write(row(0), "All together", Some(total), FAINT);

        let mut hovered = None;
        for (index, (name, time)) in report.passes.iter().enumerate().filter(|pass| ui.is_rect_visible(row(pass.0 + 1)))
        {
            let response = ui.interact(row(index + 1), ui.scope_id().with(index), Sense::hover());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Label, true, format!("{name}: {:.2} ms", time.unwrap_or(0.0)))
            });
            let lane = response.rect.with_min_x(whole.left() + GUTTER + 8.0).shrink2(vec2(0.0, 1.0));
            if response.hovered() {
                ui.painter().rect_filled(lane, 3, CONTROL);
                hovered = Some(index);
            }
            let length = lane.width() * (time.unwrap_or(0.0) / longest) as f32;
            ui.painter().rect_filled(lane.with_max_x(lane.left() + length), 3, SELECTED);
            write(response.rect, name, *time, TEXT);
            response.on_hover_ui(|ui| explain(ui, report, index));
        }
        for flow in &report.flows {
            let (from, to) = (node(flow.from), node(flow.to));
            let reach = vec2(-(9.0 * ((flow.to - flow.from) as f32).sqrt()).min(1.25 * GUTTER), 0.0);
            let is_lit = hovered.is_some_and(|index| index == flow.from || index == flow.to);
            let stroke = if is_lit { Stroke::new(1.6, ACCENT) } else { Stroke::new(1.0, DIM.gamma_multiply(0.7)) };
            let points = [from, from + reach, to + reach, to];
            ui.painter().add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
        }
        (0..report.passes.len()).for_each(|index| _ = ui.painter().circle_filled(node(index), 2.5, FAINT));
    });
}

fn explain(ui: &mut Ui, report: &Report, index: usize) {
    ui.colored_label(ACCENT, &report.passes[index].0);
    for flow in &report.flows {
        let (verb, other) = match index {
            _ if index == flow.to => (format!("Takes “{}” from", flow.resource), flow.from),
            _ if index == flow.from => (format!("Hands “{}” to", flow.resource), flow.to),
            _ => continue,
        };
        ui.small(format!("{verb} {}", report.passes[other].0));
    }
}
