//! The panel's controls, and undo.

use egui::vec2;
use glam::DVec4;

use super::*;
use crate::inspect::Flow;
use crate::render::Subject;
use crate::scene::{Color, CubemapPath, HiddenLines, Lines, Reflection, Shows, Style};
use crate::viewer::editing::Direction;

const TABS: [&str; 5] = ["Objects", "Cut", "View", "Mirror", "How it works"];

#[test]
fn looking_at_every_control_changes_nothing_and_each_has_a_name() {
    // Many of these lie outside their sliders' ranges, or have more digits than their fields show.
    let odd = "time = -3.123456\nclip = [[0, 3, 4, 900]]\n[camera]\nfov = 150.0001\n[lines]\nwidth = 77\n\
        [mirror]\nresolution = 3\nframe = 9\n[fireflies]\ncount = 0\nseed = 9000000000000000001\n";
    let mut user = User::with(&format!("{odd}{SCAN}step = 50\nmode = 'iso'\n{MESH}diffuse = 7\nramp = {{}}"));
    let before = user.scene().clone();
    for name in TABS.into_iter().chain(["Methods", "Objects", "Sampling", "Placement", "part.obj", "Motion"]) {
        user.click(name);
        user.harness.check_accessibility();
        assert_eq!(*user.scene(), before, "after {name}");
    }
    assert_eq!(user.error(), None);
}

#[test]
fn objects_are_hidden_changed_and_removed_and_each_step_is_undone_and_redone() {
    let mut user = User::with(&format!("{SCAN}{MESH}"));
    let (mut steps, pose) = (vec![user.scene().clone()], user.pose());
    user.click("part.obj");
    for name in ["Show scan.nrrd", "Style: Lines", "Colour ramp", "Ramp along: X"] {
        user.click(name);
        steps.push(user.scene().clone());
    }
    user.enter("Specular", "0.55");
    steps.push(user.scene().clone());
    let mesh = user.scene().meshes[0].clone();
    assert_eq!((mesh.style, mesh.specular, mesh.ramp.unwrap().axis), (Style::Lines, 0.55, DVec3::X));
    assert!(!user.scene().volumes[0].visible);
    user.click("Remove scan.nrrd");
    steps.push(user.scene().clone());
    assert_eq!((user.scene().volumes.len(), user.pose()), (0, pose), "the camera must not follow");

    for step in steps.iter().rev().skip(1) {
        user.control(Key::Z);
        assert_eq!(user.scene(), step);
    }
    user.control(Key::Z);
    assert!(user.shows("Nothing to undo"));
    for step in &steps[1..] {
        user.click(&format!("Redo ({}+Y)", theme::COMMAND_KEY));
        assert_eq!(user.scene(), step);
    }
}

#[test]
fn a_whole_drag_of_a_slider_is_one_step_and_a_new_change_ends_redo() {
    let mut user = User::with(MESH);
    let rail = user.harness.get_by_role_and_label(Role::Slider, "Diffuse").rect();
    user.drag(rail.center(), rail.left_center());
    assert_eq!(user.scene().meshes[0].diffuse, 0.0);
    user.control(Key::Z);
    assert_eq!(user.scene().meshes[0].diffuse, 0.8);
    user.press(Key::S);
    user.control(Key::Y);
    assert_eq!((user.scene().meshes[0].diffuse, user.scene().meshes[0].style), (0.8, Style::Lines));
}

#[test]
fn a_senseless_number_is_refused_and_what_is_typed_is_no_key() {
    let mut user = User::with(MESH);
    let before = user.scene().clone();
    user.click("Placement");
    user.harness.get_by_role_and_label(Role::SpinButton, "Scale").click();
    user.settle();
    user.press(Key::Num7);
    user.answer("0");
    assert_eq!((user.scene(), user.error()), (&before, Some("mesh.0.scale must not be zero")));
    user.click("Dismiss");
    assert_eq!(user.error(), None);
}

#[test]
fn a_cut_takes_the_near_half_of_a_patient_and_slides_flips_and_goes() {
    let mut user = User::with(SCAN);
    user.click("Cut");
    user.click("Axial");
    assert_eq!(user.scene().clip, [DVec4::new(0.0, 0.0, 1.0, 4.0)]);
    user.click("Keep the other side of cut 1");
    user.enter("Cut 1", "5");
    assert_eq!(user.scene().clip, [DVec4::new(0.0, 0.0, -1.0, -5.0)]);

    user.click("Facing me");
    let plane = user.scene().clip[1];
    assert!(plane.truncate().abs_diff_eq(-user.pose().axes()[2], 1e-9));
    assert!((plane.truncate().dot(DVec3::splat(4.0)) - plane.w).abs() < 1e-9);
    user.click("Remove cut 1");
    assert_eq!(user.scene().clip, [plane]);
    user.press(Key::X);
    assert_eq!(user.scene().clip, []);
    user.press(Key::X);
    assert_eq!(user.scene().clip, [plane]);
}

#[test]
fn a_new_mirror_shows_the_camera_the_content_and_its_settings_reach_the_scene() {
    let mut user = User::with(MESH);
    let middle = user.pose().target;
    user.click("Mirror");
    user.click("A mirror");
    let (mirror, pose) = (user.scene().mirror.clone().unwrap(), user.pose());
    let corners = [[1.0, 1.0], [-1.0, -1.0]].map(|corner| (mirror.size / 2.0 * glam::DVec2::from(corner)).extend(0.0));
    assert!(
        corners
            .iter()
            .all(|&corner| user.viewer().area.contains(user.place_of(mirror.placement().transform_point3(corner))))
    );
    let reflected = (mirror.position - pose.eye).normalize().reflect(mirror.placement().matrix3.z_axis);
    assert!(reflected.abs_diff_eq((middle - mirror.position).normalize(), 0.1));

    ["Reflection: Cubemap", "Cubemap: Six-pass", "Fireflies in the scene"]
        .into_iter()
        .for_each(|name| user.click(name));
    user.enter("Rotation Y", "25");
    user.enter("Count", "321");
    let (scene, mirror) = (user.scene(), user.scene().mirror.as_ref().unwrap());
    assert_eq!((mirror.reflection, mirror.shows, mirror.rotation.y), (Reflection::Cubemap, Shows::Fireflies, 25.0));
    assert_eq!((scene.render.cubemap, scene.fireflies.as_ref().unwrap().count), (CubemapPath::SixPass, 321));
}

#[test]
fn the_view_tab_sets_the_figure_the_light_and_the_lines() {
    let mut user = User::with(MESH);
    for name in ["View", "Background: None", "Size: 2×", "Scale bar", "Fixed in the world, not at the eye"] {
        user.click(name);
    }
    ["Hidden lines: Dashed", "Borders", "Set their angle"].into_iter().for_each(|name| user.click(name));
    user.enter("Least fold", "20");
    user.enter("Line width", "3.5");
    let scene = user.scene();
    assert_eq!((scene.picture.background, scene.picture.size), (Color::TRANSPARENT, Some([1920, 2800])));
    assert!(scene.picture.scale_bar && scene.camera.orthographic && scene.light.position.is_some());
    let lines =
        Lines { width: 3.5, hidden: HiddenLines::Dashed, borders: false, crease_angle: Some(20.0), ..Lines::default() };
    assert_eq!(scene.lines, lines);
}

#[test]
fn time_plays_pauses_and_slides_and_leaves_nothing_to_undo() {
    let mut user = User::with(&format!("time = 8\n{MESH}spin = [0, 9, 0]"));
    let mut times = Vec::new();
    for button in ["Pause (Space)", "Play (Space)"] {
        user.wait(2.0);
        times.push(user.scene().time);
        user.click(button);
    }
    user.wait(1.0);
    assert_eq!((times, user.scene().time), (vec![10.0, 10.0], 11.0));

    let rail = user.harness.get_by_role_and_label(Role::Slider, "Time").rect();
    user.drag(rail.center(), rail.right_center() + vec2(40.0, 0.0));
    user.wait(5.0);
    user.control(Key::Z);
    assert_eq!(user.scene().time, 30.0);
    assert!(user.viewer().history.peek(Direction::Redo).is_none());
}

#[test]
fn how_it_works_lists_the_passes_and_only_the_polygons_are_part_of_the_scene() {
    let mut user = User::with(&format!("[mirror]\n{SCAN}"));
    let report = &mut user.harness.state_mut().drawn.report;
    report.passes = vec![("main rays".into(), Some(12.5)), ("main layers".into(), Some(0.25))];
    report.flows = vec![Flow { from: 0, to: 1, resource: "traced rays".into() }];
    let before = user.scene().clone();
    ["How it works", "Picture: Z-buffer", "Cube faces", "Bézier curves"].into_iter().for_each(|name| user.click(name));
    assert!(user.shows("main rays: 12.50 ms") && user.shows("main layers: 0.25 ms"));
    let lesson = &user.viewer().panel.lesson;
    assert!(lesson.shows_faces && lesson.shows_curves && *user.scene() == before);
    assert_eq!(lesson.subject(user.scene()), Some(Subject::Depth));
    user.click("Slice polygons");
    assert!(user.scene().volumes[0].outline);
}

#[test]
fn tab_hides_the_panel_and_never_hands_it_the_keys() {
    let mut user = User::with(MESH);
    user.press(Key::Tab);
    assert!(!user.shows("Objects") && user.viewer().area.left() == 0.0);
    user.press(Key::Tab);
    assert!(user.shows("Objects") && user.viewer().area.left() == 320.0);
    user.press(Key::Num5);
    assert!(user.scene().camera.orthographic);
}

#[test]
fn a_mesh_far_from_the_scan_misleads_neither_cuts_nor_fitting_and_is_fetched_with_a_click() {
    let mut user = User::with(&format!("{SCAN}{MESH}position = [300, 200, -700]"));
    let middle = DVec3::splat(4.0);
    user.press(Key::X);
    assert!(user.scene().clip[0].dot(middle.extend(-1.0)).abs() < 0.5, "the cut misses the scan");
    user.click("Show part.obj");
    user.press(Key::F);
    assert!(user.pose().target.abs_diff_eq(middle, 0.5), "what is hidden was fitted");

    user.click("Show part.obj");
    user.click("Move it to the scan's middle");
    assert!(user.scene().meshes[0].position.abs_diff_eq(DVec3::new(2.0, 2.0, 4.0), 1e-9));
    assert!(!user.shows("Move it to the scan's middle"));
}

#[test]
fn the_number_of_slices_shows_when_a_key_changes_it() {
    let mut user = User::with(&format!("{SCAN}slices = 64"));
    user.press(Key::Plus);
    assert!(user.shows("Slices: 80"));
}

#[test]
fn multiview_cannot_be_chosen_on_an_adapter_that_lacks_it() {
    let mut user = User::with("[mirror]");
    user.click("Mirror");
    user.harness.state_mut().drawn.no_multiview_because = Some(crate::Error::Unsupported("it has none".into()));
    user.settle();
    user.click("Cubemap: Multiview");
    assert_eq!(user.scene().render.cubemap, crate::scene::CubemapPath::Auto);
    assert!(user.shows("Multiview is disabled, as it has none."));
    user.click("Cubemap: Six-pass");
    assert_eq!(user.scene().render.cubemap, crate::scene::CubemapPath::SixPass);
}
