//! The transfer function editor.

use std::sync::Arc;

use egui::{
    Align2, Button, Color32, CursorIcon, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};
use glam::DVec2;

use super::controls::{equal_width, note, number, row, short};
use super::picker::swatch;
use super::plot::{self, Plot};
use crate::data::{Histogram, TransferFunction};
use crate::scene::VolumeObject;
use crate::viewer::editing::curve::{self, Window};
use crate::viewer::state::panel_state::{Editor, Point};
use crate::viewer::widgets::theme::{ACCENT, FAINT, HEIGHT, SMALL, TEXT, WELL, color32};
use crate::{Assets, Result};

const BINS: usize = 140;
const HANDLE: f32 = 14.0;

impl Editor {
    /// Returns the function, if it has been changed.
    pub fn show(&mut self, ui: &mut Ui, object: &VolumeObject, assets: &Assets) -> Result<Option<TransferFunction>> {
        let (volume, drawn) = (assets.volume(object)?, assets.transfer(object)?);
        if self.histogram.take_if(|known| !known.0.ptr_eq(&Arc::downgrade(volume))).is_some() {
            self.selected = None;
        }
        let histogram = self.histogram.take().map_or_else(|| Histogram::of(volume, BINS), |known| known.1);
        let before = match self.simplified.take().filter(|known| Arc::ptr_eq(&known.0, drawn)) {
            Some(known) => known.1,
            None => curve::editable(object, assets)?,
        };
        let mut function = before.clone();

        let Window { level, width } = Window::of(&function);
        let whole = [histogram.range[0].min(level - width / 2.0), histogram.range[1].max(level + width / 2.0)];
        let is_dragging = ui.input(|input| input.pointer.any_down());
        let range = if is_dragging { self.range.unwrap_or(whole) } else { whole };
        self.range = Some(range);
        let plot = Plot::new(ui.allocate_space(vec2(ui.available_width(), plot::HEIGHT)).1, range);
        self.use_backdrop(ui, &plot, &mut function);
        let handles = self.use_handles(ui, &plot, &mut function);
        plot.paint(ui.painter(), &histogram, &function);
        handles.into_iter().for_each(|(point, is_hovered)| self.paint_handle(ui, &plot, &function, point, is_hovered));
        if let Some(pointer) = ui.pointer_hover_pos().filter(|_| ui.rect_contains_pointer(plot.graph.union(plot.bar))) {
            let text = short(plot.value(pointer.x).into());
            ui.painter().text(plot.graph.right_top() + vec2(0.0, -3.0), Align2::RIGHT_TOP, text, SMALL, FAINT);
        }
        let speed = f64::from(range[1] - range[0]) / 400.0;
        self.selected_row(ui, &mut function, speed);
        window_row(ui, &mut function, speed);

        self.histogram = Some((Arc::downgrade(volume), histogram));
        let is_changed = function != before;
        self.simplified = Some((drawn.clone(), before));
        Ok(is_changed.then_some(function))
    }

    /// Handles input on the plot's background: a click adds a point, and a drag changes window and level.
    fn use_backdrop(&mut self, ui: &Ui, plot: &Plot, function: &mut TransferFunction) {
        let graph = sense(ui, plot.graph.expand(4.0), "Opacities").on_hover_cursor(CursorIcon::Crosshair);
        if let Some(at) = graph.interact_pointer_pos().filter(|_| graph.clicked()) {
            let index = curve::insert(&mut function.opacities, (plot.value(at.x), plot.opacity(at.y)));
            self.selected = Some(Point::Opacity(index));
        }
        let bar = sense(ui, plot.bar, "Colours").on_hover_cursor(CursorIcon::Crosshair);
        if let Some(value) = bar.interact_pointer_pos().filter(|_| bar.clicked()).map(|at| plot.value(at.x)) {
            let color = function.sample(value).truncate().clamp(glam::Vec3::ZERO, glam::Vec3::ONE);
            self.selected = Some(Point::Color(curve::insert(&mut function.colors, (value, color))));
        }
        let drag = (graph.drag_delta() + bar.drag_delta()) / plot.graph.width();
        if drag != Vec2::ZERO {
            let drag = DVec2::new(drag.x.into(), (-drag.y).into());
            Window::of(function).dragged(drag, plot.range[1] - plot.range[0]).fit(function);
        }
    }

    /// Handles input on the points. Returns each point to paint, and whether it is hovered.
    fn use_handles(&mut self, ui: &Ui, plot: &Plot, function: &mut TransferFunction) -> Vec<(Point, bool)> {
        let points =
            (0..function.opacities.len()).map(Point::Opacity).chain((0..function.colors.len()).map(Point::Color));
        let mut handles = Vec::new();
        for point in points {
            let Some(place) = point.place(plot, function) else { continue };
            let handle = sense(ui, Rect::from_center_size(place, Vec2::splat(HANDLE)), &point.name());
            if handle.clicked() || handle.drag_started() {
                self.selected = Some(point);
            }
            match (point, handle.interact_pointer_pos().filter(|_| handle.dragged())) {
                _ if handle.secondary_clicked() => self.remove(point, function),
                (Point::Opacity(index), Some(to)) => {
                    curve::slide(&mut function.opacities, index, plot.value(to.x));
                    function.opacities[index].1 = plot.opacity(to.y);
                }
                (Point::Color(index), Some(to)) => curve::slide(&mut function.colors, index, plot.value(to.x)),
                (_, None) => {}
            }
            handles.push((point, handle.on_hover_cursor(CursorIcon::Grab).hovered()));
        }
        handles
    }

    fn paint_handle(&self, ui: &Ui, plot: &Plot, function: &TransferFunction, point: Point, is_hovered: bool) {
        let is_in_range = |place: &Pos2| plot.graph.x_range().expand(2.0).contains(place.x);
        let Some(place) = point.place(plot, function).filter(is_in_range) else { return };
        let is_selected = self.selected == Some(point);
        let (rim, growth) = (if is_selected { ACCENT } else { TEXT }, f32::from(is_hovered || is_selected));
        match point {
            Point::Opacity(_) => _ = ui.painter().circle(place, 3.8 + growth, rim, Stroke::new(1.2, WELL)),
            Point::Color(index) => {
                let knob = Rect::from_center_size(place, vec2(7.0, 18.0)).expand(growth);
                ui.painter().rect_stroke(knob, 2, Stroke::new(1.0, Color32::BLACK), StrokeKind::Outside);
                let fill = color32(function.colors[index].1);
                ui.painter().rect(knob, 2, fill, Stroke::new(1.4, rim), StrokeKind::Inside);
            }
        }
    }

    /// Removes `point`, unless it is the only colour point or the only opacity point.
    fn remove(&mut self, point: Point, function: &mut TransferFunction) {
        match point {
            Point::Opacity(index) if function.opacities.len() > 1 => _ = function.opacities.remove(index),
            Point::Color(index) if function.colors.len() > 1 => _ = function.colors.remove(index),
            _ => return,
        }
        self.selected = None;
    }

    fn selected_row(&mut self, ui: &mut Ui, function: &mut TransferFunction, speed: f64) {
        let Some((point, mut value)) = self.selected.and_then(|point| Some((point, point.value(function)?))) else {
            let help = "Click to add a point, right-click to remove it. Drag the background for window and level.";
            return note(ui, help);
        };
        row(ui, "Point", |ui| {
            let size = vec2(equal_width(ui, 3), HEIGHT);
            ui.add_sized(size, number(&mut value, speed)).accessible_name("Point's value").on_hover_text("Value");
            match point {
                Point::Opacity(index) => {
                    curve::slide(&mut function.opacities, index, value);
                    let opacity = number(&mut function.opacities[index].1, 0.002).range(0.0..=1.0);
                    ui.add_sized(size, opacity)
                        .accessible_name("Point's opacity")
                        .on_hover_text("Opacity of each voxel");
                }
                Point::Color(index) => {
                    curve::slide(&mut function.colors, index, value);
                    ui.spacing_mut().interact_size = size;
                    swatch(ui, "Point's colour", &mut function.colors[index].1);
                }
            }
            if ui.add_sized(size, Button::new("Remove")).accessible_name("Remove the point").clicked() {
                self.remove(point, function);
            }
        });
    }
}

impl Point {
    fn name(self) -> String {
        match self {
            Self::Opacity(index) => format!("Opacity point {}", index + 1),
            Self::Color(index) => format!("Colour point {}", index + 1),
        }
    }

    fn value(self, function: &TransferFunction) -> Option<f32> {
        match self {
            Self::Opacity(index) => function.opacities.get(index).map(|point| point.0),
            Self::Color(index) => function.colors.get(index).map(|point| point.0),
        }
    }

    fn place(self, plot: &Plot, function: &TransferFunction) -> Option<Pos2> {
        let value = self.value(function)?;
        Some(match self {
            Self::Opacity(index) => plot.point(value, function.opacities[index].1),
            Self::Color(_) => pos2(plot.x(value), plot.bar.center().y),
        })
    }
}

fn sense(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

fn window_row(ui: &mut Ui, function: &mut TransferFunction, speed: f64) {
    let mut window = Window::of(function);
    row(ui, "Window", |ui| {
        let size = vec2(equal_width(ui, 2), HEIGHT);
        let width =
            ui.add_sized(size, number(&mut window.width, speed).prefix("width ")).accessible_name("Window width");
        let level =
            ui.add_sized(size, number(&mut window.level, speed).prefix("level ")).accessible_name("Window level");
        if width.changed() || level.changed() {
            window.fit(function);
        }
    });
}
