//! The real window under Xvfb, on the backend that `WGPU_BACKEND` names. What it should show is drawn by `-o`.

#![cfg(all(target_os = "linux", feature = "app"))]

mod desktop;
mod work;

use desktop::{Desktop, Window};
use lampyr::image::{GenericImageView, Rgb, RgbImage};

const SMALL: &str = "--size 240x160";
const GREY: Rgb<u8> = Rgb([128; 3]);

const STAGE: &str = "
[picture]
background = [0.5, 0.5, 0.5]
[camera]
eye = [0, 0, 8]
target = [0, 0, 0]
";

const KNOT: &str = "
[[mesh]]
path = 'builtin:knot'
color = [1, 0.3, 0.2]
";

/// A right angle of view at a distance of 10 is 20 high, so that the mirror's step is 0.5.
const MIRROR: &str = "
[camera]
eye = [0, 0, 10]
target = [0, 0, 0]
lens = [1, 1]
[mirror]
size = [12, 9]
resolution = 64
frame = 0.5
[[mesh]]
path = 'builtin:sphere'
position = [1, 1, 4]
";

const VOLUME: &str = "
[camera]
eye = [3.5, 3.5, 40]
target = [3.5, 3.5, 3.5]
[[volume]]
path = 'ramp_8x8x8_uint8.raw'
";

fn knot_desktop() -> Desktop {
    Desktop::with_scene(&format!("{STAGE}{KNOT}"))
}

fn write_scan(desktop: &Desktop) {
    let voxels: Vec<u8> = (0..512u32).map(|index| (index * 37 % 256) as u8).collect();
    std::fs::write(desktop.path("ramp_8x8x8_uint8.raw"), voxels).unwrap();
}

/// Opens a window too small for the overlay, and returns what it first shows: the picture that `-o` writes.
fn open_small(desktop: &Desktop) -> (Window<'_>, RgbImage) {
    let (window, first) = (desktop.open(SMALL), desktop.picture(SMALL));
    window.wait_for("the scene", &first);
    (window, first)
}

/// Each step's keys must change the picture to the one that its options give.
fn check_keys(desktop: &Desktop, steps: &[(&str, &str)]) {
    let (window, mut last) = open_small(desktop);
    for (keys, options) in steps {
        let expected = desktop.picture(&format!("{SMALL} {options}"));
        assert!(expected != last, "{options} changes nothing, so it cannot show that {keys} works");
        window.press(keys);
        window.wait_for(&format!("{options} after {keys}"), &expected);
        last = expected;
    }
    window.quit_unsaved();
}

/// Rounding may move an edge's sample or a level here and there.
fn is_close(one: &RgbImage, other: &RgbImage) -> bool {
    one.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count() < 30
}

#[test]
fn it_opens_at_1280_by_720_with_the_written_picture_beside_the_panel_and_then_rests() {
    let desktop = knot_desktop();
    let (window, expected, beside) = (desktop.open(""), desktop.picture(""), desktop.picture("--size 960x720"));
    assert_eq!((expected.dimensions(), expected[(0, 0)]), ((1280, 720), GREY));
    let matches = |shown: &RgbImage, top, height| {
        shown.view(320, top, 960, height).pixels().eq(beside.view(0, top, 960, height).pixels())
    };
    let has_overlay = |shown: &RgbImage| !matches(shown, 0, 80) && matches(shown, 100, 560) && !matches(shown, 660, 60);
    window.wait_until("the status and the hints lie at the picture's edges", has_overlay);
    window.wait_until_idle();

    window.press("h");
    window.wait_until("the help shows", |shown| !matches(shown, 100, 560));
    window.press("Escape");
    window.wait_until("the help is gone", has_overlay);
    window.press("Tab");
    window.wait_for("the picture alone", &expected);
    window.wait_until_idle();
    window.quit();
}

#[test]
fn keys_move_and_turn_the_mirror_and_change_what_it_shows() {
    let moved = "--set mirror.position=[0.5,1,1.5]";
    check_keys(
        &Desktop::with_scene(MIRROR),
        &[
            ("Right Up Up Next Next Next", moved),
            ("Left Left Down Prior", "--set mirror.position=[-0.5,0.5,1]"),
            (
                "Right Down Prior Prior shift+Down shift+Right shift+Right shift+Prior shift+Prior shift+Prior",
                "--set mirror.rotation=[5,10,15]",
            ),
            ("shift+Up shift+Left shift+Left shift+Next", "--set mirror.rotation=[0,0,10]"),
            ("m", "--set mirror.rotation=[0,0,10] --shows contours"),
            ("m m", "--set mirror.rotation=[0,0,10]"),
        ],
    );
}

#[test]
fn keys_change_the_slices_and_show_their_polygons() {
    let desktop = Desktop::with_scene(VOLUME);
    write_scan(&desktop);
    // Seen along an axis, eight voxels start as eight slices.
    check_keys(
        &desktop,
        &[
            ("minus", "--slices 6"),
            ("plus equal KP_Add", "--slices 13"),
            ("KP_Subtract b", "--slices 10 --set volume.0.outline=true"),
            ("b", "--slices 10"),
        ],
    );
}

#[test]
fn keys_cycle_the_style_and_the_contour_rule() {
    check_keys(
        &knot_desktop(),
        &[
            ("s", "--style lines"),
            ("c", "--style lines --contour-rule forward"),
            ("s c", "--style both --contour-rule eye"),
            ("s", ""),
        ],
    );
}

/// The rasterisers draw the same picture, so only the status tells them apart.
#[test]
fn r_cycles_the_rasteriser_that_the_status_names() {
    let desktop = knot_desktop();
    let window = desktop.open("--size 600x300");
    let settings_line = |shown: &RgbImage| shown.view(20, 37, 190, 16).to_image();
    let has_text = |shown: &RgbImage| settings_line(shown).pixels().any(|pixel| pixel[0] > 200);
    let mut seen = vec![settings_line(&window.wait_until("the status shows", has_text))];
    for name in ["hardware", "scanline"] {
        window.press("r");
        seen.push(settings_line(&window.wait_until(name, |shown| !seen.contains(&settings_line(shown)))));
    }
    window.press("r");
    window.wait_until("auto comes round again", |shown| settings_line(shown) == seen[0]);
    window.quit();
}

#[test]
fn the_mouse_orbits_pans_and_zooms_and_enter_resets() {
    let desktop = knot_desktop();
    let (window, first) = open_small(&desktop);
    let check = |what: &str, camera: &str| {
        let expected = desktop.picture(&format!("{SMALL} {camera}"));
        assert!(!is_close(&expected, &first));
        window.wait_until(what, |shown| is_close(shown, &expected));
        window.press("Return");
        window.wait_for("the first view", &first);
    };
    window.drag(1, [80, 0]);
    check("half the height has orbited a right angle", "--eye -8,0,0");

    let quarter_height = 4.0 * 15f64.to_radians().tan();
    let panned = format!("--eye -{quarter_height},0,8 --target -{quarter_height},0,0");
    window.drag(2, [40, 0]);
    check("a middle drag has panned", &panned);
    window.xdotool("keydown shift");
    window.drag(1, [40, 0]);
    window.xdotool("keyup shift");
    check("a drag with Shift has panned", &panned);

    window.drag(3, [0, -40]);
    check("a right drag has zoomed in", &format!("--eye 0,0,{}", 8.0 / 8f64.powf(0.25)));
    window.xdotool("click 5");
    let area = |picture: &RgbImage| picture.pixels().filter(|&&pixel| pixel != GREY).count();
    window.wait_until("the wheel has zoomed out", |shown| {
        (area(&first) / 2..area(&first) * 9 / 10).contains(&area(shown))
    });
    window.quit();
}

#[test]
fn space_stops_and_restarts_time() {
    let desktop = Desktop::with_scene(&format!("{STAGE}{KNOT}spin = [0, 90, 0]"));
    let window = desktop.open(SMALL);
    let first = window.wait_until("there is a picture", |shown| shown[(0, 0)] == GREY);
    window.wait_until("the knot turns", |shown| *shown != first);
    window.press("space");
    window.wait_until_idle();
    let paused = window.screenshot();
    window.press("space");
    window.wait_until("the knot turns again", |shown| *shown != paused);
    window.quit();
}

#[test]
fn f12_saves_the_picture_alone_and_replaces_no_file() {
    let desktop = knot_desktop();
    std::fs::write(desktop.path("lampyr.png"), "precious").unwrap();
    let window = desktop.open(SMALL);
    window.xdotool("windowsize --sync WINDOW 480 300");
    let expected = desktop.picture("--size 480x300");
    window.press("F12 F12");
    for name in ["lampyr-2.png", "lampyr-3.png"] {
        assert!(desktop.read_picture(name) == expected, "{name} is not the scene at the window's size");
    }
    assert_eq!(std::fs::read(desktop.path("lampyr.png")).unwrap(), b"precious");
    window.quit();
}

#[test]
fn it_survives_any_size_and_being_hidden() {
    let desktop = knot_desktop();
    let (window, first) = open_small(&desktop);
    window.press("Tab");
    for (size, options) in [("1 1", ""), ("97 401", ""), ("9000 24", "--antialias off")] {
        window.xdotool(&format!("windowsize WINDOW {size}"));
        let whole = desktop.picture(&format!("--size {} {options}", size.replace(' ', "x")));
        let left = whole.width().saturating_sub(1280) / 2;
        window.xdotool(&format!("windowmove -- WINDOW -{left} 0"));
        let expected = whole.view(left, 0, whole.width().min(1280), whole.height()).to_image();
        // `-o` draws the widest in tiles, which round differently.
        window.wait_until(size, |shown| match left {
            0 => *shown == expected,
            _ => shown.dimensions() == expected.dimensions() && is_close(shown, &expected),
        });
    }
    // This is wider than a texture can be.
    window.xdotool("windowmove WINDOW 0 0 windowsize --sync WINDOW 32000 8");
    window.wait_until_idle();
    window.xdotool("windowsize WINDOW 3 700 windowsize WINDOW 700 3 windowunmap --sync WINDOW");
    window.xdotool("windowsize WINDOW 240 160 windowmap --sync WINDOW windowfocus --sync WINDOW");
    window.wait_for("the scene again", &first);
    window.quit();
}

#[test]
fn a_bad_file_or_a_first_frame_that_fails_is_the_commands_error() {
    let cases = [("[[mesh]]\npth = 'a.obj'", "`path`"), ("[mirror]\n[render]\ncubemap = 'multiview'", "multiview")];
    for (scene, cause) in cases {
        let desktop = Desktop::with_scene(scene);
        // GL never has multiview.
        let output = desktop.run(desktop.lampyr(SMALL).env("WGPU_BACKEND", "gl").env_remove("LD_LIBRARY_PATH"));
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{complaint}");
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn with_no_display_it_writes_the_picture_and_says_so() {
    let desktop = knot_desktop();
    let output = desktop.run(desktop.lampyr(SMALL).env_remove("DISPLAY"));
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("written to lampyr.png"));
    assert!(desktop.read_picture("lampyr.png") == desktop.picture(SMALL));
}
