//! The window's look.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::style::{HandleShape, ScrollStyle};
use egui::{
    Align, Button, Color32, ColorImage, Context, CornerRadius, FontId, Frame, Layout, RichText, Shadow, Stroke,
    TextStyle, Ui, vec2,
};

pub const TEXT: Color32 = Color32::from_rgb(238, 240, 246);
pub const FAINT: Color32 = Color32::from_rgb(176, 182, 198);
pub const DIM: Color32 = Color32::from_rgb(136, 143, 162);
pub const ACCENT: Color32 = Color32::from_rgb(255, 208, 110);
pub const ERROR: Color32 = Color32::from_rgb(255, 150, 140);
pub const PANEL: Color32 = Color32::from_rgb(31, 34, 44);
/// The background of lists and plots.
pub const WELL: Color32 = Color32::from_rgb(20, 22, 29);
pub const CONTROL: Color32 = Color32::from_rgb(48, 53, 68);
pub const HOVERED: Color32 = Color32::from_rgb(64, 70, 89);
pub const SELECTED: Color32 = Color32::from_rgb(104, 84, 44);
pub const FONT: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.5);
/// The height of a control, in points.
pub const HEIGHT: f32 = 22.0;

/// The name of the key that is held for shortcuts.
pub const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

pub fn apply(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.add_glyph_rasterizer(GlyphRasterizer::new("copy icon", copy_icon));
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.text_styles.extend([(TextStyle::Body, FONT), (TextStyle::Button, FONT), (TextStyle::Small, SMALL)]);
        style.interaction.selectable_labels = false;
        // Each frame of an animation repaints the whole window, which a software driver takes time over.
        style.animation_time = 0.0;

        let spacing = &mut style.spacing;
        spacing.scroll = ScrollStyle { bar_width: 5.0, bar_inner_margin: 3.0, ..ScrollStyle::solid() };
        (spacing.interact_size, spacing.item_spacing) = (vec2(36.0, HEIGHT), vec2(6.0, 5.0));
        (spacing.button_padding, spacing.slider_rail_height) = (vec2(7.0, 2.0), 4.0);
        (spacing.icon_width, spacing.icon_width_inner, spacing.icon_spacing) = (16.0, 9.0, 7.0);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (SELECTED, Stroke::new(1.0, TEXT));
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, HOVERED), Some(DIM));
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, HandleShape::Circle);
        (visuals.text_cursor.blink, visuals.text_cursor.stroke) = (false, Stroke::new(1.5, ACCENT));
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        for (state, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, HOVERED, Color32::WHITE),
            (&mut widgets.active, SELECTED, Color32::WHITE),
            (&mut widgets.open, HOVERED, Color32::WHITE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke) = (fill, fill, Stroke::new(1.2, text));
            (state.bg_stroke, state.corner_radius, state.expansion) = (Stroke::NONE, CornerRadius::same(4), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, CONTROL);
    });
}

/// Two sheets of paper, for the button in egui's colour picker. The built-in fonts lack its symbol.
fn copy_icon(request: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
    let edge = (0.8 * request.font_size_px) as usize;
    let is_set = |x: usize, y: usize| x.min(y) >= edge / 3 || (x.min(y) <= edge / 12 && x.max(y) < edge * 2 / 3);
    let pixel = |index| if is_set(index % edge, index / edge) { Color32::WHITE } else { Color32::TRANSPARENT };
    let image = ColorImage::new([edge; 2], (0..edge * edge).map(pixel).collect());
    let bitmap = GlyphBitmap { image, offset_px: vec2(0.0, -(edge as f32)), is_color: false };
    (request.cluster == "📋").then_some(RasterizedGlyph { bitmap, advance_px: edge as f32 })
}

pub fn color32(color: glam::Vec3) -> Color32 {
    let [red, green, blue] = color.to_array().map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

pub fn dialog() -> Frame {
    let shadow = Shadow { offset: [0, 6], blur: 24, spread: 0, color: Color32::from_black_alpha(110) };
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, HOVERED)).corner_radius(10).inner_margin(16).shadow(shadow)
}

pub fn well() -> Frame {
    Frame::new().fill(WELL).corner_radius(6).inner_margin(4)
}

/// A highlighted button, for the default action.
pub fn primary(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::BLACK)).fill(ACCENT).min_size(vec2(84.0, 26.0))
}

pub fn secondary(text: &str) -> Button<'static> {
    Button::new(text.to_owned()).min_size(vec2(84.0, 26.0))
}

/// A dialog's buttons, from right to left. Returns whether each was clicked.
pub fn dialog_buttons<const N: usize>(ui: &mut Ui, buttons: [Button; N]) -> [bool; N] {
    let row = |ui: &mut Ui| buttons.map(|button| ui.add(button).clicked());
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
}
