//! The transfer function editor. The scan's values run from −1000 to 2000, and `ct-bone` has four points.

use egui::{Rect, vec2};
use glam::Vec3;

use super::*;
use crate::data::TransferFunction;

impl User {
    fn function(&self) -> TransferFunction {
        (**self.viewer().assets.transfer(&self.scene().volumes[0]).unwrap()).clone()
    }

    fn graph(&self) -> Rect {
        self.find("Opacities").rect().shrink(4.0)
    }

    /// Where the graph has `value`, a fraction `height` of the way up.
    fn on_graph(&self, value: f32, height: f32) -> Pos2 {
        self.graph().lerp_inside([(value + 1000.0) / 3000.0, 1.0 - height])
    }
}

#[track_caller]
fn assert_near((value, opacity): (f32, f32), expected: (f32, f32)) {
    // The histogram's last bin reaches a little past the greatest value.
    assert!((value - expected.0).abs() < 20.0 && (opacity - expected.1).abs() < 0.01, "{value}, {opacity}");
}

#[test]
fn points_are_added_dragged_typed_and_removed_in_data_units() {
    let mut user = User::with(SCAN);
    let (preset, pose) = (user.function(), user.pose());
    user.click_at(user.on_graph(-500.0, 0.5));
    assert_near(user.function().opacities[0], (-500.0, 0.25));
    assert_eq!(user.function().opacities[1..], preset.opacities);

    user.drag(user.find("Opacity point 1").rect().center(), user.on_graph(-200.0, 0.8));
    assert_near(user.function().opacities[0], (-200.0, 0.64));
    user.drag(user.find("Opacity point 1").rect().center(), user.on_graph(900.0, 3.0));
    assert_eq!(user.function().opacities[0], (130.0, 1.0), "it stops at its neighbour, and at the top");
    user.enter("Point's value", "-750");
    user.enter("Point's opacity", "0.125");
    assert_eq!(user.function().opacities[0], (-750.0, 0.125));
    assert_eq!(user.pose(), pose, "the camera must not follow what shows");

    user.find("Opacity point 1").click_secondary();
    user.settle();
    assert_eq!(user.function(), preset);
    for _ in 0..5 {
        user.click("Opacity point 1");
        user.click("Remove the point");
    }
    assert_eq!(user.function().opacities, preset.opacities[3..]);
}

#[test]
fn a_colour_is_added_where_the_bar_is_clicked_and_is_picked() {
    let mut user = User::with(SCAN);
    let before = user.function();
    user.click_at(egui::pos2(user.on_graph(1000.0, 0.0).x, user.find("Colours").rect().center().y));
    let (value, color) = user.function().colors[3];
    assert_near((value, 0.0), (1000.0, 0.0));
    assert_eq!(color, before.sample(value).truncate());

    user.click("Point's colour");
    user.click("Colour's name");
    user.answer("lime");
    assert_eq!(user.function().colors[3].1, Vec3::Y);
    let name = user.find("Colour's name").rect();
    user.click_at(name.center_top() - egui::vec2(0.0, 100.0));
    let Vec3 { x: red, y: green, z: blue } = user.function().colors[3].1;
    assert!(
        red == blue && 0.0 < red && red < green && green < 1.0,
        "a duller green is picked, not {red} {green} {blue}"
    );
}

#[test]
fn window_and_level_follow_a_drag_on_the_graph_or_on_the_picture() {
    let mut user = User::with(SCAN);
    let ends = |user: &User| (user.function().opacities[0].0, user.function().colors[3].0);
    user.enter("Window width", "400");
    user.enter("Window level", "300");
    assert_eq!(ends(&user), (100.0, 500.0));

    user.drag(user.on_graph(1200.0, 0.3), user.on_graph(1800.0, 0.3));
    let (low, high) = ends(&user);
    assert!((low - 700.0).abs() < 10.0 && (high - low - 400.0).abs() < 0.1, "{low} to {high}");

    let (middle, pose) = (user.viewer().area.center(), user.pose());
    user.drag_with(Modifiers::COMMAND, middle, middle - vec2(0.0, 700.0 - 1.0));
    let (wider_low, wider_high) = ends(&user);
    assert!((wider_high - wider_low - 800.0).abs() < 2.0 && (wider_low + wider_high - low - high).abs() < 0.1);
    assert_eq!(user.pose(), pose);
}

#[test]
fn an_edited_function_is_saved_for_paraview_and_reopens_the_same() {
    let mut user = User::with(SCAN);
    user.click_at(user.on_graph(-333.0, 0.37));
    let edited = user.function();
    user.click("Preset");
    user.click("Save for ParaView…");
    user.answer("mine");
    user.click("Preset");
    user.click("ct-lung");
    assert!(user.scene().volumes[0].points.is_none() && user.function() != edited);
    user.drop_files(&["mine.json"]);
    assert_eq!((user.function(), user.scene().volumes[0].transfer.clone()), (edited, Some(user.path("mine.json"))));
}

#[test]
fn a_maximum_is_edited_in_the_colour_that_its_background_gives_it() {
    let mut user = User::with("[[volume]]\npath = 'scan.nrrd'");
    for (background, color) in [("Background: White", Vec3::ZERO), ("Background: Dark", Vec3::ONE)] {
        ["Mode: MIP", "View", background, "Objects"].into_iter().for_each(|name| user.click(name));
        assert_eq!(user.scene().volumes[0].transfer, None);
        user.enter("Window level", "300");
        assert_eq!(user.function().colors[0].1, color);
        user.control(Key::Z);
    }
}
