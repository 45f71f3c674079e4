//! The camera, the figure, the light and the lines.

use egui::{Checkbox, Ui};
use glam::DVec3;

use super::controls::{
    self, auto_choice, auto_color, buttons, log_slider, note, numbers, optional, row, section, segments, slider, vector,
};
use super::form::Form;
use crate::scene::{Choice, Color, ContourRule, MAX_PICTURE_EDGE, Picture, Style};
use crate::viewer::editing::Motion;
use crate::viewer::input::action::Action;

pub fn show(ui: &mut Ui, form: &mut Form) {
    section(ui, "Camera", true, |ui| camera(ui, form));
    section(ui, "Figure", true, |ui| figure(ui, form));
    section(ui, "Light", true, |ui| light(ui, form));
    if !form.scene.meshes.is_empty() {
        section(ui, "Lines", true, |ui| lines(ui, form));
    }
}

fn camera(ui: &mut Ui, form: &mut Form) {
    let [front, side, top] = [DVec3::Z, DVec3::X, DVec3::Y].map(|side| Action::Camera(Motion::Side(side)));
    let actions = [front, side, top, Action::Camera(Motion::Fit), Action::ResetCamera];
    form.actions.extend(buttons(ui, &["Front", "Side", "Top", "Fit", "Reset"]).map(|index| actions[index]));
    let camera = &mut form.scene.camera;
    segments(ui, "Projection", &mut camera.orthographic, &[(false, "perspective"), (true, "orthographic")]);
    let mut fov =
        2.0 * camera.half_extent(f64::from(form.size[0]) / f64::from(form.size[1])).y.abs().atan().to_degrees();
    if slider(ui, "Field of view", &mut fov, 5.0..=100.0) {
        (camera.fov, camera.lens) = (fov, None);
    }
}

fn figure(ui: &mut Ui, form: &mut Form) {
    let (scene, on_screen) = (&mut *form.scene, form.size);
    let picture = &mut scene.picture;
    let backgrounds = [(Picture::default().background, "dark"), (Color::WHITE, "white"), (Color::TRANSPARENT, "none")];
    ui.add_enabled_ui(scene.sky.is_none(), |ui| {
        segments(ui, "Background", &mut picture.background, &backgrounds);
        controls::color(ui, "Or pick one", &mut picture.background);
    });
    let times = |factor: u32| Some(on_screen.map(|edge| (edge * factor).min(MAX_PICTURE_EDGE)));
    segments(ui, "Size", &mut picture.size, &[(None, "window"), (times(2), "2×"), (times(4), "4×")]);
    let mut size = picture.size.unwrap_or(on_screen);
    if row(ui, "Pixels", |ui| numbers(ui, "Figure", &["width", "height"], &mut size, 4.0)) {
        picture.size = Some(size.map(|edge| edge.clamp(1, MAX_PICTURE_EDGE)));
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        ui.checkbox(&mut picture.antialias, "Antialias");
        // Only an orthographic view has a single scale.
        if ui.checkbox(&mut picture.scale_bar, "Scale bar").changed() {
            scene.camera.orthographic |= picture.scale_bar;
        }
        ui.add_enabled_ui(!scene.volumes.is_empty(), |ui| ui.checkbox(&mut picture.color_bar, "Colour bar"));
    });
    if picture.scale_bar && !scene.camera.orthographic {
        note(ui, "The scale bar shows only in an orthographic view.");
    }
}

fn light(ui: &mut Ui, form: &mut Form) {
    let (drag_speed, pose, light) = (form.drag_speed(), form.pose, &mut form.scene.light);
    let [right, up, _] = pose.axes();
    let over_shoulder = || pose.eye + (up - right) * pose.distance() * 0.6;
    if let Some(position) = optional(ui, "Fixed in the world, not at the eye", &mut light.position, over_shoulder) {
        vector(ui, "Light at", position, 4.0 * drag_speed);
    }
    controls::color(ui, "Light colour", &mut light.color);
}

fn lines(ui: &mut Ui, form: &mut Form) {
    let scene = &mut *form.scene;
    let mut style = Some(scene.meshes[0].style).filter(|&style| scene.meshes.iter().all(|mesh| mesh.style == style));
    let styles = [Style::Shaded, Style::Lines, Style::Both].map(|style| (Some(style), style.name()));
    let is_changed = segments(ui, "All meshes", &mut style, &styles);
    if is_changed && let Some(style) = style {
        scene.meshes.iter_mut().for_each(|mesh| mesh.style = style);
    }
    let lines = &mut scene.lines;
    log_slider(ui, "Line width", &mut lines.width, 0.5..=12.0);
    auto_color(ui, "Line colour", &mut lines.color, scene.picture.background.contrasting());
    auto_choice(ui, "Contour rule", &mut lines.rule);
    ui.add_enabled_ui(lines.rule != Some(ContourRule::Forward), |ui| {
        controls::choice(ui, "Hidden lines", &mut lines.hidden);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            ui.checkbox(&mut lines.borders, "Borders");
            ui.checkbox(&mut lines.creases, "Creases");
            let mut has_angle = lines.crease_angle.is_some();
            if ui.add_enabled(lines.creases, Checkbox::new(&mut has_angle, "Set their angle")).changed() {
                lines.crease_angle = has_angle.then_some(45.0);
            }
        });
        if let Some(angle) = lines.crease_angle.as_mut().filter(|_| lines.creases) {
            slider(ui, "Least fold", angle, 1.0..=180.0);
        }
    });
}
