//! The list of objects.

use std::path::Path;

use egui::{Checkbox, Label, RichText, ScrollArea, Ui};

use super::controls::{self, note, section};
use super::form::Form;
use super::{bars, mesh, volume};
use crate::Result;
use crate::viewer::editing::{Motion, content};
use crate::viewer::files::{DialogPurpose, name_of};
use crate::viewer::input::action::Action;
use crate::viewer::state::panel_state::{Editor, Selection};
use crate::viewer::widgets::icons::{self, Icon};
use crate::viewer::widgets::theme::{self, HEIGHT};

/// The list's greatest height, in rows. The half row shows that the list scrolls.
const MAX_ROWS: f32 = 5.5;

pub fn show(ui: &mut Ui, form: &mut Form, selection: &mut Selection, editor: &mut Editor) -> Result<()> {
    ui.add_space(6.0);
    let (volumes, meshes) = (0..form.scene.volumes.len(), 0..form.scene.meshes.len());
    let all: Vec<_> = volumes.map(Selection::Volume).chain(meshes.map(Selection::Mesh)).collect();
    if !all.contains(selection) {
        *selection = all.first().copied().unwrap_or_default();
    }
    let mut removed = None;
    if all.is_empty() {
        note(ui, "Drop scans and meshes on the window, or add them here.");
    } else {
        theme::well().show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 0.0);
            let list = ScrollArea::vertical().max_height(MAX_ROWS * HEIGHT).min_scrolled_height(HEIGHT);
            list.auto_shrink([false, true]).show_rows(ui, HEIGHT, all.len(), |ui, rows| {
                for &object in &all[rows] {
                    removed = removed.or(entry(ui, form, object, selection).then_some(object));
                }
            });
        });
    }
    form.act_if(controls::buttons(ui, &["Add a scan or a mesh…"]).is_some(), Action::Choose(DialogPurpose::Add));
    offer_to_locate(ui, form);
    match (removed, *selection) {
        (Some(Selection::Volume(index)), _) => drop(form.scene.volumes.remove(index)),
        (Some(Selection::Mesh(index)), _) => drop(form.scene.meshes.remove(index)),
        (None, _) if all.is_empty() => {
            form.actions.extend(section(ui, "Try a demo", true, bars::demo_buttons).flatten())
        }
        (None, Selection::Volume(index)) if form.assets.missing_of(&form.scene.volumes[index]).is_some() => {}
        (None, Selection::Mesh(index)) if form.assets.is_missing(&form.scene.meshes[index].path) => {}
        (None, Selection::Volume(index)) => volume::show(ui, form, index, editor)?,
        (None, Selection::Mesh(index)) => mesh::show(ui, form, index)?,
    }
    // This comes last, so that the controls do not shift while a drag moves a mesh out of the scan.
    offer_to_fetch_stray(ui, form);
    Ok(())
}

fn offer_to_locate(ui: &mut Ui, form: &mut Form) {
    /// Further missing files are listed as these are found.
    const MAX_OFFERS: usize = 3;
    for (number, (path, error)) in form.assets.missing(form.scene).into_iter().enumerate().take(MAX_OFFERS) {
        let cause = if path.exists() { "cannot be read" } else { "is missing" };
        let text = RichText::new(format!("{} {cause}.", name_of(path))).color(theme::ERROR);
        ui.add_space(4.0);
        ui.add(Label::new(text).wrap()).on_hover_text(error.to_string());
        form.act_if(controls::buttons(ui, &["Locate it…"]).is_some(), Action::Locate(number));
    }
}

fn offer_to_fetch_stray(ui: &mut Ui, form: &mut Form) {
    let Some((index, step)) = content::stray(form.scene, form.assets) else { return };
    ui.add_space(8.0);
    note(ui, &format!("{} lies outside the scan.", name_of(&form.scene.meshes[index].path)));
    if controls::buttons(ui, &["Move it to the scan's middle"]).is_some() {
        form.scene.meshes[index].position += step;
        form.actions.push(Action::Camera(Motion::Fit));
    }
}

/// Returns whether the object is to be removed.
fn entry(ui: &mut Ui, form: &mut Form, object: Selection, selection: &mut Selection) -> bool {
    let (icon, path, visible): (_, &Path, _) = match object {
        Selection::Volume(index) => {
            let volume = &mut form.scene.volumes[index];
            (Icon::Volume, &volume.path, &mut volume.visible)
        }
        Selection::Mesh(index) => {
            let mesh = &mut form.scene.meshes[index];
            (Icon::Mesh, &mesh.path, &mut mesh.visible)
        }
    };
    let name = name_of(path);
    let shown = ui.horizontal(|ui| {
        ui.add_space(3.0);
        ui.add(Checkbox::without_text(visible)).accessible_name(format!("Show {name}")).on_hover_text("Show or hide");
        let width = ui.available_width() - HEIGHT - 4.0;
        if icons::row(ui, icon, &name, *selection == object, width).on_hover_text(path.to_string_lossy()).clicked() {
            *selection = object;
        }
        icons::button(ui, Icon::Close, &format!("Remove {name}")).clicked()
    });
    shown.inner
}
