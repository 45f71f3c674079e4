//! Keys and the mouse, on the picture.

use egui::{MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};

use super::*;
use crate::viewer::state::viewer::Request;

impl User {
    fn wheel(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Wheel);
        self.harness.event(Event::MouseWheel {
            unit,
            delta: vec2(0.0, 2.0),
            phase,
            source,
            modifiers: Modifiers::NONE,
        });
        self.settle();
    }

    fn looks_along(&self, direction: DVec3) -> bool {
        self.pose().axes()[2].abs_diff_eq(direction, 1e-5)
    }
}

#[test]
fn the_wheel_zooms_towards_the_pointer_but_not_over_the_panel() {
    let mut user = User::with(MESH);
    let before = user.pose();
    user.wheel(egui::pos2(100.0, 900.0));
    assert_eq!(user.pose(), before);
    let point = before.target + before.axes()[0] - before.axes()[1];
    let pointer = user.place_of(point);
    user.wheel(pointer);
    assert!(user.pose().distance() < 0.8 * before.distance() && user.place_of(point).distance(pointer) < 0.01);
}

#[test]
fn a_double_click_centres_on_a_surface_and_on_nothing_does_nothing() {
    let mut user = User::with(MESH);
    let point = DVec3::new(0.5, 3.0, 0.0);
    for (aim, expected) in [(DVec3::new(3.0, 3.0, 0.0), user.pose().target), (point, point)] {
        let place = user.place_of(aim);
        [true, false, true, false].into_iter().for_each(|pressed| user.button(place, pressed, Modifiers::NONE));
        assert!(user.pose().target.abs_diff_eq(expected, 1e-4), "{:?}", user.pose());
        user.harness.run_steps(40);
    }
}

#[test]
fn axis_views_and_the_marker_go_by_the_patient() {
    let mut user = User::with(SCAN);
    for (key, direction) in [(Key::Num7, DVec3::NEG_Z), (Key::Num3, DVec3::X), (Key::Num1, DVec3::NEG_Y)] {
        user.press(key);
        assert!(user.looks_along(direction), "{key:?}: {:?}", user.pose());
    }
    let [right, left, head, feet] =
        ["R", "L", "S", "I"].map(|end| user.find(&format!("Look from {end}")).rect().center());
    assert!(right.x < left.x && head.y < feet.y, "facing us, a patient has their right on our left");
    user.click("Look from R");
    assert!(user.looks_along(DVec3::NEG_X));
    user.control(Key::Num1);
    assert!(user.looks_along(DVec3::Y));

    let mut staged = User::with(&format!("[mirror]\n{SCAN}"));
    staged.press(Key::Num1);
    assert!(staged.looks_along(DVec3::NEG_Y) && staged.pose().up == DVec3::Z);

    let part = User::with(MESH);
    assert!(part.shows("Look from -X") && !part.shows("Look from R"));
}

#[test]
fn the_scene_counts_as_moving_only_while_a_hand_changes_it() {
    let mut user = User::with(MESH);
    let (middle, is_moving) = (user.viewer().area.center(), |user: &User| user.viewer().is_moving());
    user.press(Key::S);
    user.button(middle, true, Modifiers::NONE);
    assert!(!is_moving(&user));
    for (step, seconds) in [(9.0, Some(1.0)), (18.0, None)] {
        user.harness.hover_at(middle + vec2(step, 0.0));
        user.wait(0.1);
        assert!(is_moving(&user));
        match seconds {
            Some(seconds) => user.wait(seconds),
            None => user.button(middle + vec2(step, 0.0), false, Modifiers::NONE),
        }
        assert!(!is_moving(&user));
    }
    user.wheel(middle);
    assert!(is_moving(&user));
    user.wait(0.3);
    assert!(!is_moving(&user));
    user.harness.set_size(vec2(900.0, 700.0));
    user.settle();
    assert!(is_moving(&user), "a window that is being resized");
}

#[test]
fn a_held_key_saves_one_picture_and_a_key_with_nothing_to_act_on_says_so_for_a_while() {
    let mut user = User::new();
    (0..3).for_each(|_| user.harness.key_down(Key::F12));
    user.press(Key::ArrowLeft);
    assert_eq!(user.viewer().requests, [Request::SavePicture]);
    assert!(user.shows("This scene has no mirror") && *user.scene() == Scene::default());
    user.wait(60.0);
    assert!(!user.shows("This scene has no mirror"));
}
