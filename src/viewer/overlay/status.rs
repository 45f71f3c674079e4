//! The frame's time, the adapter, and the settings that keys change.

use egui::text::LayoutJob;
use egui::{Label, RichText, TextFormat, Ui};

use crate::scene::{Choice, Engine, Shows, Style};
use crate::viewer::state::viewer::Viewer;
use crate::viewer::viewport::frame_status::FrameStatus;
use crate::viewer::widgets::theme::{ACCENT, FAINT, FONT, TEXT};

pub fn show(ui: &mut Ui, viewer: &Viewer, drawn: &FrameStatus) {
    let device = [
        ("", format!("{:.1} ms", drawn.time.as_secs_f64() * 1e3)),
        ("", drawn.backend.into()),
        (&*drawn.adapter, String::new()),
    ];
    let mut settings = settings(viewer, drawn);
    // The panel already shows the settings, except that the slice count is in a collapsed section.
    if viewer.area != ui.content_rect() {
        let scene = &viewer.scene;
        let is_sliced =
            scene.render.engine == Engine::Slices || scene.volumes.iter().any(|volume| volume.slices.is_some());
        settings.retain(|setting| is_sliced && setting.0 == "slices");
    }
    for facts in [&device[..], &settings].into_iter().filter(|facts| !facts.is_empty()) {
        ui.horizontal_wrapped(|ui| facts.iter().for_each(|(name, value)| fact(ui, name, value)));
    }
    let unsmoothed = drawn.lacks_antialiasing.then_some("This size is too large for antialiasing.");
    let unlayered = drawn.lacks_multiview.then_some("This adapter lacks multiview, so the cubemap takes six passes.");
    for notice in drawn.notices.iter().map(String::as_str).chain(unsmoothed).chain(unlayered) {
        ui.add(Label::new(RichText::new(notice).color(ACCENT)).wrap());
    }
}

/// Shows a name and its value as one label, which never wraps.
fn fact(ui: &mut Ui, name: &str, value: &str) {
    let mut text = LayoutJob::default();
    text.append(name, 0.0, TextFormat::simple(FONT, FAINT));
    text.append(value, if name.is_empty() { 0.0 } else { 4.0 }, TextFormat::simple(FONT, TEXT));
    ui.add(Label::new(text).extend());
}

/// The name and value of each setting that bears on this scene.
fn settings(viewer: &Viewer, drawn: &FrameStatus) -> Vec<(&'static str, String)> {
    let (scene, report) = (&viewer.scene, &drawn.report);
    let shows = scene.mirror.as_ref().map(|mirror| mirror.shows);
    let style = scene.meshes.first().map(|mesh| mesh.style);
    let has_lines = shows == Some(Shows::Contours) || scene.meshes.iter().any(|mesh| mesh.style != Style::Shaded);
    let slices = report.slices.iter().map(u32::to_string).collect::<Vec<_>>().join(" + ");
    let time = format!("{:.1} s", scene.time);
    let settings = [
        ("mirror", shows.map(Choice::name)),
        ("cubemap", report.cubemap.map(Choice::name)),
        ("slices", (!slices.is_empty()).then_some(&*slices)),
        ("style", style.map(Choice::name)),
        ("contour rule", scene.lines.rule.map(Choice::name).or(has_lines.then_some("auto"))),
        ("rasteriser", style.map(|_| scene.render.raster.name())),
        ("paused at", (viewer.is_paused && scene.is_animated()).then_some(&*time)),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned()))).collect()
}
