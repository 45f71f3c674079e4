//! The "How it works" tab: debug views of a frame. Only the slice polygons appear in saved figures.

use egui::Ui;

use super::controls::{choice, note, section, segments, switch};
use super::form::Form;
use super::graph;
use crate::Scene;
use crate::render::Subject;
use crate::viewer::state::panel_state::{Lesson, has_surfaces};

impl Lesson {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form) {
        let scene = &mut *form.scene;
        section(ui, "Look inside", true, |ui| self.switches(ui, scene));
        section(ui, "Methods", false, |ui| {
            choice(ui, "Triangles", &mut scene.render.raster);
            choice(ui, "Volumes", &mut scene.render.engine);
            switch(ui, "No skipping, culling or reuse", &mut scene.render.exhaustive);
        });
        section(ui, "Render graph", true, |ui| {
            let source = match &form.drawn.no_timestamps_because {
                _ if self.subject(scene).is_some() => "These are of the last picture in colour.".into(),
                Some(reason) => format!("This adapter has each run alone and timed by the clock, as {reason}."),
                None => "Times are the GPU's own.".into(),
            };
            let legend = "The passes that ran for the last frame. An arc hands a texture or a buffer down.";
            note(ui, &format!("{legend} {source}"));
            graph::show(ui, &form.drawn.report);
        });
    }

    fn switches(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let subjects = [(None, "colour"), (Some(Subject::Normals), "normals"), (Some(Subject::Depth), "z-buffer")];
        ui.add_enabled_ui(has_surfaces(scene), |ui| segments(ui, "Picture", &mut self.subject, &subjects));
        match self.subject(scene) {
            Some(Subject::Normals) => {
                note(ui, "Turned to face the eye. The world's X, Y and Z are red, green and blue.")
            }
            Some(_) => note(ui, "White is the near plane and black the far one. Volumes read it, and write nothing."),
            None => {}
        }
        let mut toggle = |name, is_on: &mut bool, can_be: bool, meaning: &str, need: &str| {
            let toggle = ui.add_enabled_ui(can_be, |ui| switch(ui, name, is_on)).inner;
            let is_changed =
                toggle.on_hover_text(meaning).on_disabled_hover_text(format!("This needs {need}.")).changed();
            if *is_on && can_be {
                note(ui, meaning);
            }
            is_changed
        };
        let (has_mirror, has_volume) = (scene.mirror.is_some(), !scene.volumes.is_empty());
        let meaning = "Six views from the mirror's centre. The glass looks up each reflected ray in them.";
        toggle("Cube faces", &mut self.shows_faces, has_mirror, meaning, "a mirror, as the magic mirror demo has");
        let meaning = "Each firefly follows one of five cubic curves, which four control points shape.";
        let has_curves = has_mirror || scene.fireflies.is_some();
        toggle("Bézier curves", &mut self.shows_curves, has_curves, meaning, "fireflies, as the magic mirror demo has");
        let meaning = "Planes that face the eye cut the volume's box, and are blended from back to front.";
        let mut is_outlined = scene.volumes.iter().any(|volume| volume.outline);
        if toggle("Slice polygons", &mut is_outlined, has_volume, meaning, "a volume, as the shell scan demo has") {
            scene.volumes.iter_mut().for_each(|volume| volume.outline = is_outlined);
        }
    }
}
