//! One mesh: its material, ramp, place and motion.

use egui::Ui;
use glam::DVec3;

use super::controls::{
    self, auto_color, choice, log_slider, note, optional, section, segments, slider, switch, vector,
};
use super::form::Form;
use super::placement::Placement;
use crate::Result;
use crate::passes::mesh::material::Material;
use crate::scene::{Color, MeshObject, Ramp};

pub fn show(ui: &mut Ui, form: &mut Form, index: usize) -> Result<()> {
    let (drag_speed, has_mirror, has_sky) = (form.drag_speed(), form.scene.mirror.is_some(), form.scene.sky.is_some());
    let object = &mut form.scene.meshes[index];
    let model = form.assets.model(&object.path)?;
    let plain = MeshObject::default();
    let own_color =
        model.parts.first().map(|part| Material::of(&plain, &part.mesh, part.color, part.texture.is_some()));
    let own_color = own_color.map_or(Color::WHITE, |material| Color(material.color));

    section(ui, "Material", true, |ui| {
        choice(ui, "Style", &mut object.style);
        auto_color(ui, "Colour", &mut object.color, own_color);
        ui.add_enabled_ui(!object.unlit, |ui| {
            let usual_ambient = object.color.unwrap_or(own_color).0.truncate() * 0.2;
            auto_color(ui, "Ambient", &mut object.ambient, usual_ambient.into());
            slider(ui, "Diffuse", &mut object.diffuse, 0.0..=1.0);
            slider(ui, "Specular", &mut object.specular, 0.0..=1.0);
            log_slider(ui, "Shininess", &mut object.shininess, 1.0..=256.0);
        });
        if has_sky || object.gloss > 0.0 {
            slider(ui, "Gloss", &mut object.gloss, 0.0..=1.0);
        }
        switch(ui, "Unlit", &mut object.unlit);
        if has_mirror {
            switch(ui, "Scenery, with no contours in the mirror", &mut object.scenery);
        }
        let fresh = || Ramp { color: Color::rgb8(255, 128, 72), ..Ramp::default() };
        if let Some(ramp) = optional(ui, "Colour ramp", &mut object.ramp, fresh) {
            controls::color(ui, "Ramp to", &mut ramp.color);
            segments(ui, "Ramp along", &mut ramp.axis, &[(DVec3::X, "X"), (DVec3::Y, "Y"), (DVec3::Z, "Z")]);
        }
    });
    let MeshObject { position, rotation, scale, shown_in, .. } = object;
    Placement { position, rotation, scale, shown_in }.show(ui, drag_speed, has_mirror);
    section(ui, "Motion", false, |ui| {
        vector(ui, "Spin", &mut object.spin, 0.5);
        vector(ui, "Sway", &mut object.sway, drag_speed);
        slider(ui, "Pulse", &mut object.pulse, 0.0..=0.9);
        log_slider(ui, "Period", &mut object.period, 0.2..=30.0);
    });
    ui.add_space(4.0);
    let triangles: usize = model.parts.iter().map(|part| part.mesh.triangles().len()).sum();
    note(ui, &format!("{triangles} triangles, {} vertices", model.vertex_count));
    Ok(())
}
