//! Opening, changing and saving in the real window.

use std::os::unix::fs::PermissionsExt;

use lampyr::image::imageops::crop_imm;

use super::*;

/// Leaves 400 × 400 beside the panel.
const WITH_PANEL: &str = "--size 720x400";

/// Between the status and the hints, and beside the marker.
fn middle(picture: &RgbImage, left: u32) -> RgbImage {
    crop_imm(picture, left + 20, 110, 360, 170).to_image()
}

/// As behind a dialog.
fn is_shaded(shown: &RgbImage) -> bool {
    shown[(2, 2)][2] < 40
}

impl Window<'_> {
    /// Opens a dialog with `keys`, and answers it. There is no system dialog here, so lampyr's own must take over.
    fn start_answer(&self, keys: &str, name: &str) {
        self.wait_until("no dialog shows", |shown| !is_shaded(shown));
        self.press(keys);
        self.wait_until("a dialog shows", is_shaded);
        self.wait_until_idle();
        self.xdotool(&format!("type {name}"));
        self.press("Return");
        self.wait_until("the dialog has closed", |shown| !is_shaded(shown));
    }

    /// Also waits for the work that the answer starts.
    fn answer(&self, keys: &str, name: &str) {
        self.start_answer(keys, name);
        self.wait_until_idle();
    }

    fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove --window WINDOW {x} {y} click 1"));
        self.wait_until_idle();
    }
}

#[test]
fn a_scan_and_an_implant_are_opened_cut_and_saved_and_reopen_to_the_same_picture_elsewhere() {
    let desktop = knot_desktop();
    write_scan(&desktop);
    std::fs::write(desktop.path("implant.obj"), "v -2 4 3\nv 10 4 3\nv 4 10 3\nf 1 2 3").unwrap();
    std::fs::create_dir(desktop.path("work")).unwrap();
    let window = desktop.open(WITH_PANEL);
    window.answer("ctrl+o", "ramp_8x8x8_uint8.raw");
    window.answer("ctrl+shift+o", "implant.obj");
    let whole = window.screenshot();
    // The tab Cut, and then its button Across Z.
    window.click(98, 49);
    window.click(260, 108);
    let cut = window.wait_until("the scan is cut", |shown| middle(shown, 320) != middle(&whole, 320));
    window.answer("ctrl+e", "figure");
    window.answer("ctrl+e", "lines.svg");
    window.answer("ctrl+s", "work/cut");
    window.quit();

    let (figure, saved) = (desktop.read_picture("figure.png"), std::fs::read_to_string(desktop.path("work/cut.toml")));
    assert!(saved.is_ok_and(|text| text.contains("clip = [[0.0, 0.0, 1.0,") && text.contains("../implant.obj")));
    assert!(std::fs::read_to_string(desktop.path("lines.svg")).unwrap().contains("<path"));
    assert!(middle(&figure, 0) == middle(&cut, 320), "the figure is not what the window showed");
    let mut again = desktop.command(env!("CARGO_BIN_EXE_lampyr"), "cut.toml --size 400x400 -o again.png");
    assert!(desktop.run(again.current_dir(desktop.path("work"))).status.success());
    assert!(desktop.read_picture("work/again.png") == figure, "the saved scene draws another picture");
}

#[test]
fn the_panel_is_repainted_when_it_changes_and_closing_asks_about_its_work() {
    let desktop = knot_desktop();
    let window = desktop.open(WITH_PANEL);
    window.click(40, 49);
    let body = |shown: &RgbImage| crop_imm(shown, 0, 70, 320, 280).to_image();
    let objects = body(&window.wait_until("the panel shows", |shown| body(shown).pixels().any(|pixel| pixel[0] > 200)));
    window.click(98, 49);
    window.wait_until("the tab Cut shows", |shown| body(shown) != objects);
    window.click(260, 108);
    window.click(40, 49);
    window.wait_until("the first tab is back", |shown| body(shown) == objects);
    window.close();
    window.wait_until("the question shows", is_shaded);
    window.close();
    assert_eq!(window.exit_status(), Some(0), "to insist is an answer");
}

#[test]
fn the_systems_dialog_is_used_where_there_is_one() {
    let desktop = knot_desktop();
    std::fs::write(desktop.path("zenity"), "#!/bin/sh\necho \"$PWD/chosen\"").unwrap();
    std::fs::set_permissions(desktop.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let (window, first) = open_small(&desktop);
    window.press("ctrl+e");
    assert!(desktop.read_picture("chosen.png") == first);
    window.quit();
}

#[test]
fn a_scene_file_is_live_and_a_fault_in_it_keeps_the_picture() {
    let desktop = knot_desktop();
    let (window, first) = open_small(&desktop);
    window.press("3");
    window.wait_until("the camera has moved", |shown| *shown != first);
    std::fs::write(desktop.path("scene.toml"), format!("{STAGE}{KNOT}style = 'both'")).unwrap();
    let edited = desktop.picture(&format!("{SMALL} --eye 8,0,0"));
    let top = |picture: &RgbImage| crop_imm(picture, 0, 0, 240, 80).to_image();
    window.wait_until("the new style shows from the side", |shown| top(shown) == top(&edited));
    window.press("Escape");
    window.wait_for("it alone", &edited);

    std::fs::write(desktop.path("scene.toml"), "mesh = 1").unwrap();
    window.wait_until("the fault shows", |shown| *shown != edited);
    window.press("Escape");
    window.wait_for("the last good scene", &edited);
    window.wait_until_idle();
    window.quit();
}

#[test]
fn a_lost_device_is_replaced_and_the_scene_and_its_history_are_kept() {
    let desktop = knot_desktop();
    let (window, first) = open_small(&desktop);
    let lines = desktop.picture(&format!("{SMALL} --style lines"));
    window.press("s");
    window.wait_for("lines", &lines);
    window.press("shift+F5");
    window.wait_until("the restart is announced", |shown| *shown != lines && shown[(0, 0)] == GREY);
    window.press("Escape");
    window.wait_for("the same scene", &lines);
    window.press("ctrl+z");
    window.wait_for("the step before", &first);
    window.quit();
}

#[test]
fn a_figure_outlives_a_lost_device() {
    let desktop = knot_desktop();
    let window = desktop.open(&format!("{WITH_PANEL} --set picture.size=5000,5000"));
    window.start_answer("ctrl+e", "figure");
    window.press("shift+F5");
    window.wait_until("the figure is saved", |_| desktop.path("figure.png").exists());
    window.quit();
    assert_eq!(desktop.read_picture("figure.png").dimensions(), (5000, 5000));
}

#[test]
fn on_a_dense_display_the_panel_grows_and_the_picture_keeps_every_pixel() {
    let desktop = knot_desktop();
    let window = desktop.show(desktop.lampyr("").env("WINIT_X11_SCALE_FACTOR", "2"));
    let expected = crop_imm(&desktop.picture("--size 640x720"), 0, 220, 640, 380).to_image();
    window.wait_until("the picture is beside a panel of 640 pixels", |shown| {
        crop_imm(shown, 640, 220, 640, 380).to_image() == expected
    });
    window.quit();
}
