//! Asking before unsaved work is lost.

use super::*;
use crate::assets::read_scene;
use crate::viewer::state::viewer::Request;

impl User {
    fn has_quit(&mut self) -> bool {
        std::mem::take(&mut self.harness.state_mut().viewer.requests) == [Request::Quit]
    }
}

#[test]
fn quitting_asks_after_a_key_or_an_added_file_but_not_after_saving_or_reloading() {
    let mut user = User::with(MESH);
    let asks = |user: &mut User| {
        user.control(Key::Q);
        let asks = user.is_asking();
        assert_ne!(user.has_quit(), asks);
        user.press(Key::Escape);
        asks
    };
    user.press(Key::S);
    assert!(asks(&mut user));
    user.control(Key::Z);
    assert!(!asks(&mut user));
    user.drop_files(&["scan.nrrd"]);
    assert!(asks(&mut user));
    user.control(Key::S);
    assert!(!asks(&mut user));
    user.write("scene.toml", SCAN);
    user.wait_until("the scene is read again", |user| user.scene().meshes.is_empty());
    assert!(!asks(&mut user));

    user = User::new();
    user.drop_files(&["part.obj", "scan.nrrd"]);
    assert!(!asks(&mut user), "opening files is no work");
    user = User::new();
    user.click("Phong vase");
    user.press(Key::S);
    assert!(!asks(&mut user), "nor is playing with a demo");
}

#[test]
fn quitting_asks_only_while_work_is_unsaved() {
    let mut user = User::with(&format!("[mirror]\n{MESH}"));
    user.orbit();
    [Key::Num5, Key::Num1, Key::Space].into_iter().for_each(|key| user.press(key));
    user.control(Key::Q);
    assert!(user.has_quit(), "the camera and time are no work");

    user.enter("Specular", "0.55");
    user.control(Key::Q);
    user.press(Key::Escape);
    assert!(!user.has_quit() && !user.is_asking());
    user.control(Key::Q);
    user.click("Don't save");
    assert!(user.has_quit());
    user.control(Key::Q);
    assert!(user.has_quit(), "a second Ctrl+Q insists");
    user.click("Save");
    assert!(user.has_quit());
    assert_eq!(read_scene(&user.path("scene.toml")).unwrap().meshes[0].specular, 0.55);
}

#[test]
fn quitting_waits_for_the_scenes_name_and_stays_without_one() {
    let mut user = User::new();
    user.drop_files(&["part.obj"]);
    user.enter("Specular", "0.55");
    for (key, is_saved) in [(Key::Escape, false), (Key::Enter, true)] {
        user.control(Key::Q);
        user.click("Save");
        user.press(key);
        assert_eq!([user.has_quit(), user.path("scene.toml").exists()], [is_saved; 2]);
    }
}
