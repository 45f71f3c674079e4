//! The mirror, the fireflies and the sky.

use egui::Ui;
use glam::{DVec2, DVec3};

use super::controls::{self, auto_choice, choice, log_slider, note, numbers, optional, row, section, slider, vector};
use super::form::Form;
use crate::Result;
use crate::scene::{Choice, CubemapPath, Extent, Fireflies, MAX_FIREFLIES, Mirror, Pose, Reflection, Shows};
use crate::viewer::editing::{Motion, content};
use crate::viewer::files::{DialogPurpose, name_of};
use crate::viewer::input::action::Action;

pub fn show(ui: &mut Ui, form: &mut Form) -> Result<()> {
    let content = form.assets.extent(&content::shown(form.scene))?;
    let had_mirror = form.scene.mirror.is_some();
    section(ui, "Glass", true, |ui| glass(ui, form, &content));
    form.act_if(!had_mirror && form.scene.mirror.is_some(), Action::Camera(Motion::Fit));
    section(ui, "Fireflies", true, |ui| fireflies(ui, form));
    section(ui, "Sky", true, |ui| sky(ui, form));
    Ok(())
}

/// Returns a mirror behind the content and to one side, turned so that the camera sees the content's reflection.
fn mirror_behind(content: &Extent, pose: Pose) -> Mirror {
    let [right, up, forward] = pose.axes();
    let position = content.center + (forward * 1.2 + right * 1.7) * content.radius;
    let normal = ((content.center - position).normalize() - forward).normalize_or(-forward);
    let across = up.cross(normal).normalize_or(right);
    let axes = glam::DMat3::from_cols(across, normal.cross(across), normal);
    let rotation = DVec3::from(axes.to_euler(glam::EulerRot::XYZEx)).map(f64::to_degrees);
    let size = DVec2::new(2.0, 2.2) * content.radius;
    let frame = 0.06 * content.radius;
    Mirror { position, rotation, size, frame, reflection: Reflection::Planar, ..Mirror::default() }
}

fn glass(ui: &mut Ui, form: &mut Form, content: &Extent) {
    let (drag_speed, pose, scene) = (form.drag_speed(), form.pose, &mut *form.scene);
    let Some(mirror) = optional(ui, "A mirror", &mut scene.mirror, || mirror_behind(content, pose)) else {
        return note(ui, "It can show what the world does not: contours, fireflies, or an object of its own.");
    };
    choice(ui, "Shows", &mut mirror.shows);
    if mirror.shows == Shows::Contours {
        controls::switch(ui, "In each mesh's colour", &mut mirror.colored_contours);
    }
    choice(ui, "Reflection", &mut mirror.reflection);
    ui.add_enabled_ui(mirror.reflection == Reflection::Cubemap, |ui| {
        let lacked = form.drawn.no_multiview_because.as_ref();
        let is_offered = |path| path != CubemapPath::Multiview || lacked.is_none();
        controls::segments_where(ui, "Cubemap", &mut scene.render.cubemap, CubemapPath::ALL, is_offered);
        if let Some(reason) = lacked {
            note(ui, &format!("Multiview is disabled, as {reason}."));
        }
        log_slider(ui, "Resolution", &mut mirror.resolution, 16..=4096);
    });
    vector(ui, "Position", &mut mirror.position, drag_speed);
    vector(ui, "Rotation", &mut mirror.rotation, 0.25);
    if row(ui, "Size", |ui| numbers(ui, "Mirror", &["width", "height"], mirror.size.as_mut(), drag_speed)) {
        mirror.size = mirror.size.max(DVec2::splat(drag_speed));
    }
    row(ui, "Frame", |ui| {
        controls::color_swatch(ui, "Frame's colour", &mut mirror.frame_color);
        controls::rail(ui, &mut mirror.frame, 0.0..=0.15 * mirror.size.min_element(), false);
    });
}

fn fireflies(ui: &mut Ui, form: &mut Form) {
    let scene = &mut *form.scene;
    // A mirror that is set to show fireflies uses the default ones, until the user changes them.
    let has_usual = scene.mirror.as_ref().is_some_and(|mirror| mirror.shows == Shows::Fireflies);
    let before = scene.fireflies.clone().or(has_usual.then(Fireflies::default));
    let mut edited = before.clone();
    if let Some(swarm) = optional(ui, "Fireflies in the scene", &mut edited, Fireflies::default) {
        log_slider(ui, "Count", &mut swarm.count, 1..=MAX_FIREFLIES / 40);
        let reach = swarm.curves.as_flattened().iter().map(|point| point.length()).fold(1e-6, f64::max) as f32;
        log_slider(ui, "Glow", &mut swarm.size, reach / 1000.0..=reach / 10.0);
        slider(ui, "Seed", &mut swarm.seed, 0..=100);
        row(ui, "Colours", |ui| {
            swarm.colors.iter_mut().for_each(|color| _ = controls::color_swatch(ui, "A curve's colour", color))
        });
        if scene.mirror.is_some() {
            auto_choice(ui, "Shown in", &mut swarm.shown_in);
        }
    }
    if edited != before {
        let is_toggled = edited.is_some() != before.is_some();
        if is_toggled && let Some(mirror) = &mut scene.mirror {
            mirror.shows = if edited.is_some() { Shows::Fireflies } else { Shows::Plain };
        }
        scene.fireflies = edited;
    }
}

fn sky(ui: &mut Ui, form: &mut Form) {
    let clicked = match &form.scene.sky {
        Some(sky) => {
            note(ui, &name_of(&sky.path));
            controls::buttons(ui, &["Open a panorama…", "No sky"])
        }
        None => controls::buttons(ui, &["Open a panorama…"]),
    };
    form.act_if(clicked == Some(0), Action::Choose(DialogPurpose::OpenSky));
    if clicked == Some(1) {
        form.scene.sky = None;
    }
}
