//! One volume: how it is drawn and sampled, and its place.

use egui::{ComboBox, Ui};

use super::controls::{choice, log_slider, note, row, section, short, slider, switch};
use super::form::Form;
use super::placement::Placement;
use crate::Result;
use crate::data::TransferFunction;
use crate::scene::{Mode, VolumeObject};
use crate::viewer::editing::curve;
use crate::viewer::files::{DialogPurpose, name_of};
use crate::viewer::input::action::Action;
use crate::viewer::state::panel_state::Editor;

pub fn show(ui: &mut Ui, form: &mut Form, index: usize, editor: &mut Editor) -> Result<()> {
    let (drag_speed, has_mirror, assets) = (form.drag_speed(), form.scene.mirror.is_some(), form.assets);
    let Form { scene, actions, .. } = form;
    let drawn = scene.as_drawn().volumes[index].clone();
    let object = &mut scene.volumes[index];
    let volume = assets.volume(object)?;
    let look = section(ui, "Transfer function", true, |ui| {
        choice(ui, "Mode", &mut object.mode);
        actions.extend(preset(ui, &drawn, object));
        if let Some(function) = editor.show(ui, &drawn, assets)? {
            curve::adopt(object, function)?;
        }
        if object.mode == Mode::Iso {
            let function = assets.transfer(object)?;
            let mut iso = object.iso.unwrap_or_else(|| function.surface_value(volume.range()));
            if slider(ui, "Surface at", &mut iso, volume.range()[0]..=volume.range()[1]) {
                object.iso = Some(iso);
            }
        }
        Ok(())
    });
    section(ui, "Sampling", false, |ui| {
        ui.add_enabled_ui(object.mode != Mode::Mip, |ui| switch(ui, "Lit by its gradient", &mut object.shade));
        let (mut is_adaptive, mut step) = (object.is_sampled_adaptively(), object.plane_spacing());
        if switch(ui, "Finer at thin sheets", &mut is_adaptive).changed() {
            (object.step, object.slices) = (if is_adaptive { VolumeObject::AUTOMATIC_STEP } else { step }, None);
        }
        if log_slider(ui, "Step", &mut step, 0.1..=4.0) {
            (object.step, object.slices) = (step, None);
        }
        if let Some(slices) = &mut object.slices {
            log_slider(ui, "Slices", slices, 1..=2048);
        }
    });
    let VolumeObject { position, rotation, scale, shown_in, .. } = object;
    Placement { position, rotation, scale, shown_in }.show(ui, drag_speed, has_mirror);
    ui.add_space(4.0);
    let ([x, y, z], [low, high]) = (volume.size().to_array(), volume.range().map(|end| short(end.into())));
    note(ui, &format!("{x} × {y} × {z} voxels, from {low} to {high}"));
    look.unwrap_or(Ok(()))
}

/// Shows the list of presets. `drawn` is `object` with its default transfer function resolved.
fn preset(ui: &mut Ui, drawn: &VolumeObject, object: &mut VolumeObject) -> Option<Action> {
    let preset = drawn.preset().filter(|_| drawn.points.is_none());
    let from_file = drawn.transfer.as_deref().filter(|_| drawn.points.is_none()).map(name_of);
    let current = preset.map(String::from).or(from_file).unwrap_or_else(|| "edited".into());
    let mut action = None;
    row(ui, "Preset", |ui| {
        let list = ComboBox::from_id_salt("preset").selected_text(current).truncate().height(400.0);
        list.width(ui.available_width()).show_ui(ui, |ui| {
            for name in TransferFunction::preset_names() {
                if ui.selectable_label(preset == Some(name), name).clicked() {
                    (object.transfer, object.points) = (Some(name.into()), None);
                }
            }
            ui.separator();
            for (name, purpose) in
                [("Open a file…", DialogPurpose::OpenPreset), ("Save for ParaView…", DialogPurpose::SavePreset)]
            {
                action = action.or(ui.selectable_label(false, name).clicked().then_some(Action::Choose(purpose)));
            }
        });
    });
    action
}
