//! Rows of a label and its controls. None changes its value merely by being shown.

use std::ops::RangeInclusive;

use egui::collapsing_header::CollapsingState;
use egui::emath::Numeric;
use egui::{
    Align, Align2, Button, Checkbox, DragValue, Label, Layout, Response, RichText, Role, Sense, Slider, SliderClamping,
    Stroke, Ui, WidgetInfo, vec2,
};
use glam::DVec3;

use super::picker::swatch;
use crate::scene::{Choice, Color};
use crate::viewer::widgets::theme::{ACCENT, CONTROL, DIM, FAINT, FONT, HEIGHT, TEXT};

const LABEL_WIDTH: f32 = 78.0;
const NUMBER_WIDTH: f32 = 56.0;

pub fn row<T>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    let shown = ui.push_id(label, |ui| {
        ui.horizontal(|ui| {
            let place = ui.allocate_space(vec2(LABEL_WIDTH, HEIGHT)).1;
            ui.painter().text(place.left_center(), Align2::LEFT_CENTER, label, FONT, FAINT);
            ui.name_inputs(label, controls)
        })
    });
    shown.inner.inner
}

/// A collapsible group of rows. Returns the result of `rows`, if the group is open.
pub fn section<T>(ui: &mut Ui, title: &str, starts_open: bool, rows: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let mut state = CollapsingState::load_with_default_open(ui, ui.scope_id().with(title), starts_open);
    ui.add_space(3.0);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, state.is_open(), title));
    if response.clicked() {
        state.toggle(ui);
    }
    state.store(ui);
    let color = if response.hovered() || response.has_focus() { TEXT } else { DIM };
    let text = ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, title, FONT, ACCENT);
    let rule = text.right() + 8.0..=rect.right() - 20.0;
    ui.painter().hline(rule, rect.center().y.round() + 0.5, Stroke::new(1.0, CONTROL));
    let arms =
        if state.is_open() { [(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)] } else { [(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)] };
    let chevron = arms.map(|(x, y)| rect.right_center() + vec2(x - 7.0, y));
    ui.painter().line(chevron.into(), Stroke::new(1.3, color));
    state.is_open().then(|| ui.push_id(title, rows).inner)
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().color(DIM)).wrap());
}

/// The width of each of `count` controls that share the rest of a row.
pub fn equal_width(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() - ui.spacing().item_spacing.x * (count - 1) as f32) / count as f32).floor()
}

/// Equal-width buttons that fill the rest of a row. Returns the index of the one that was clicked.
pub fn buttons(ui: &mut Ui, names: &[&str]) -> Option<usize> {
    let row = |ui: &mut Ui| {
        let size = vec2(equal_width(ui, names.len()), HEIGHT);
        let clicks: Vec<_> = names.iter().map(|name| ui.add_sized(size, Button::new(*name)).clicked()).collect();
        clicks.into_iter().position(|is_clicked| is_clicked)
    };
    ui.horizontal(row).inner
}

/// Formats a number with about three significant digits, whatever its magnitude.
pub fn short(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e7).contains(&size) => format!("{number:.1e}"),
        size => {
            let decimals = (2.0 - size.log10().floor()).max(0.0) as usize;
            let text = format!("{number:.decimals$}");
            if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
        }
    }
}

/// A number to drag or type. `speed` is its change for each point that it is dragged.
pub fn number<N: Numeric>(value: &mut N, speed: f64) -> DragValue<'_> {
    let field = DragValue::new(value).speed(speed).clamp_existing_to_range(false).update_while_editing(false);
    if N::INTEGRAL { field } else { field.custom_formatter(|number, _| short(number)) }
}

/// A slider and its number, in the rest of a row. A number that is typed may lie outside `range`.
pub fn rail<N: Numeric>(ui: &mut Ui, value: &mut N, range: RangeInclusive<N>, is_logarithmic: bool) -> Response {
    let span = if is_logarithmic { 4.0 * value.to_f64() } else { range.end().to_f64() - range.start().to_f64() };
    ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
    let slider =
        Slider::new(value, range).logarithmic(is_logarithmic).clamping(SliderClamping::Edits).show_value(false);
    let rail = ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        ui.add(slider)
    });
    rail.inner | ui.add_sized([NUMBER_WIDTH, HEIGHT], number(value, span / 300.0))
}

pub fn slider<N: Numeric>(ui: &mut Ui, label: &str, value: &mut N, range: RangeInclusive<N>) -> bool {
    row(ui, label, |ui| rail(ui, value, range, false)).changed()
}

pub fn log_slider<N: Numeric>(ui: &mut Ui, label: &str, value: &mut N, range: RangeInclusive<N>) -> bool {
    row(ui, label, |ui| rail(ui, value, range, true)).changed()
}

/// Numbers of one width that fill the rest of a row, each named `label` and its entry in `names`.
pub fn numbers<N: Numeric>(ui: &mut Ui, label: &str, names: &[&str], values: &mut [N], speed: f64) -> bool {
    let size = vec2(equal_width(ui, values.len()), HEIGHT);
    let field =
        |(value, name)| ui.add_sized(size, number(value, speed)).accessible_name(format!("{label} {name}")).changed();
    values.iter_mut().zip(names).map(field).fold(false, |any, is_changed| any | is_changed)
}

pub fn vector(ui: &mut Ui, label: &str, value: &mut DVec3, speed: f64) -> bool {
    row(ui, label, |ui| numbers(ui, label, &["X", "Y", "Z"], value.as_mut(), speed))
}

pub fn switch(ui: &mut Ui, label: &str, value: &mut bool) -> Response {
    ui.with_layout(Layout::top_down(Align::Min), |ui| ui.add(Checkbox::new(value, label))).inner
}

/// A checkbox for an optional setting. `fresh` makes the value when it is switched on.
pub fn optional<'a, T>(
    ui: &mut Ui,
    label: &str,
    value: &'a mut Option<T>,
    fresh: impl FnOnce() -> T,
) -> Option<&'a mut T> {
    let mut is_on = value.is_some();
    if switch(ui, label, &mut is_on).changed() {
        *value = is_on.then(fresh);
    }
    value.as_mut()
}

/// A segmented control: a row of buttons, one of which is selected. Returns whether `value` changed.
pub fn segments<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, all: &[(T, &str)]) -> bool {
    segments_where(ui, label, value, all, |_| true)
}

/// Like [`segments`], but disables the options for which `is_offered` is false.
pub fn segments_where<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: &[(T, &str)],
    is_offered: impl Fn(T) -> bool,
) -> bool {
    row(ui, label, |ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 2.0);
        let (size, before) = (vec2(equal_width(ui, all.len()), HEIGHT), *value);
        for &(option, word) in all {
            let title = if word == "mip" { word.to_uppercase() } else { word[..1].to_uppercase() + &word[1..] };
            let button = Button::new(&title).selected(before == option);
            let button = ui.add_enabled_ui(is_offered(option), |ui| ui.add_sized(size, button)).inner;
            if button.accessible_name(format!("{label}: {title}")).clicked() {
                *value = option;
            }
        }
        *value != before
    })
}

pub fn choice<T: Choice>(ui: &mut Ui, label: &str, value: &mut T) -> bool {
    segments(ui, label, value, T::ALL)
}

/// Like [`choice`], with an extra "auto" option for `None`.
pub fn auto_choice<T: Choice>(ui: &mut Ui, label: &str, value: &mut Option<T>) {
    let all = std::iter::once((None, "auto")).chain(T::ALL.iter().map(|&(option, word)| (Some(option), word)));
    segments(ui, label, value, &all.collect::<Vec<_>>());
}

/// Returns whether the user changed the colour, which also makes it opaque.
pub fn color_swatch(ui: &mut Ui, name: &str, color: &mut Color) -> bool {
    let mut rgb = color.0.truncate();
    let is_changed = swatch(ui, name, &mut rgb);
    if is_changed {
        *color = rgb.into();
    }
    is_changed
}

pub fn color(ui: &mut Ui, label: &str, color: &mut Color) {
    row(ui, label, |ui| color_swatch(ui, label, color));
}

/// A colour that is `usual` until one is picked.
pub fn auto_color(ui: &mut Ui, label: &str, color: &mut Option<Color>, usual: Color) {
    row(ui, label, |ui| {
        let mut shown = color.unwrap_or(usual);
        if color_swatch(ui, label, &mut shown) {
            *color = Some(shown);
        }
        if color.is_some() && ui.button("Reset").accessible_name(format!("Reset {label}")).clicked() {
            *color = None;
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_short_in_any_unit() {
        let numbers = [0.0, -0.8, 0.012_345, 32.0, 100.0, -1024.4, 3.3e12, 2e-9];
        assert_eq!(numbers.map(super::short), ["0", "-0.8", "0.0123", "32", "100", "-1024", "3.3e12", "2.0e-9"]);
    }
}
