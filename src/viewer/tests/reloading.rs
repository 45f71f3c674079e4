//! Files that change on disk while they are open.

use clap::Parser;

use super::*;
use crate::cli::args::Args;
use crate::scene::Style;

impl User {
    fn width_of(&self, name: &str) -> f64 {
        self.viewer().assets.model(&self.path(name)).unwrap().bounds().size().x
    }
}

#[test]
fn changed_files_reload_and_keep_the_camera_and_the_users_own_changes() {
    let mut user = User::with(MESH);
    let pose = user.orbit();
    user.press(Key::S);
    user.write("scene.toml", &format!("{MESH}scale = 2"));
    user.wait_until("the scene is read again", |user| user.scene().meshes[0].scale.factors().x == 2.0);
    assert_eq!((user.pose(), user.scene().meshes[0].style), (pose, Style::Lines));

    let good = user.scene().clone();
    user.write("scene.toml", "[[mesh]");
    user.wait_until("the fault shows", |user| user.error().is_some());
    assert_eq!(*user.scene(), good);

    // As an editor saves.
    user.write("draft", &format!("[camera]\neye = [0, 0, 30]\n{MESH}"));
    std::fs::rename(user.path("draft"), user.path("scene.toml")).unwrap();
    user.wait_until("the file's new camera is taken", |user| user.pose().eye == DVec3::Z * 30.0);
    assert_eq!(user.error(), None);

    let pose = user.pose();
    user.write("part.obj", &TRIANGLE.replace('4', "9"));
    user.wait_until("the mesh is read again", |user| user.width_of("part.obj") == 9.0);
    assert_eq!(user.pose(), pose);
}

#[test]
fn camera_and_light_files_are_live_and_the_options_still_apply() {
    let mut user = User::new();
    let light = |exponent: u32| format!("0 0 9\n0.2\n50 50 50\n0.5\n1 0 0\n0.3\n255 255 255\n{exponent}\n");
    user.write("view.cfg", "0 0 20\n0 0 -1\n0 1 0\n2 1 1\n");
    user.write("light.txt", &light(5));
    let [part, camera, lamp] = ["part.obj", "view.cfg", "light.txt"].map(|name| user.path(name).display().to_string());
    let args = Args::parse_from(["lampyr", &part, "--camera", &camera, "--light", &lamp, "--style", "both"]);
    user.harness.state_mut().viewer.load(LoadTask::Arguments(Arc::new(args)));
    user.settle();
    assert_eq!(user.error(), None);
    let pose = user.orbit();
    user.write("light.txt", &light(9));
    user.wait_until("the light is read again", |user| user.scene().meshes[0].shininess == 9.0);
    assert_eq!((user.pose(), user.scene().meshes[0].style), (pose, Style::Both));
    user.write("view.cfg", "1 1 15\n0 0 -1\n0 1 0\n2 1 1\n");
    user.wait_until("the camera is read again", |user| user.pose().eye == DVec3::new(1.0, 1.0, 15.0));
}

#[test]
fn a_scene_that_failed_to_open_is_tried_again_only_while_its_error_shows() {
    let mut user = User::with(SCAN);
    user.write("other.toml", "[[mesh]");
    user.drop_files(&["other.toml"]);
    user.click("Dismiss");
    assert!(!user.viewer().all_files().contains(&user.path("other.toml")));
    user.drop_files(&["other.toml"]);
    user.write("other.toml", MESH);
    user.wait_until("it has opened", |user| user.viewer().title() == "other.toml - lampyr");
}

#[test]
fn a_scene_file_that_is_emptied_and_written_in_parts_keeps_the_users_changes() {
    let mut user = User::with(&format!("{SCAN}{MESH}"));
    user.press(Key::S);
    user.write("scene.toml", "");
    user.wait_until("the empty file is noticed", |user| user.error().is_some());
    assert_eq!(user.scene().meshes.len(), 1);
    user.write("scene.toml", SCAN);
    user.wait_until("the first part is read", |user| user.scene().meshes.is_empty());
    user.press(Key::B);
    user.write("scene.toml", &format!("{SCAN}{MESH}scale = 2"));
    user.wait_until("the rest is read", |user| !user.scene().meshes.is_empty());
    let (mesh, volume) = (&user.scene().meshes[0], &user.scene().volumes[0]);
    assert_eq!((mesh.style, mesh.scale.factors().x, volume.outline), (Style::Lines, 2.0, true));
}

#[test]
fn a_file_that_changed_along_with_a_broken_one_is_read_once_that_is_mended() {
    let mut user = User::with(MESH);
    user.write("scene.toml", "[[mesh]");
    user.write("part.obj", &TRIANGLE.replace('4', "9"));
    user.wait_until("the fault shows", |user| user.error().is_some());
    user.write("scene.toml", MESH);
    user.wait_until("the fault has gone", |user| user.error().is_none());
    user.wait_until("the mesh is read again", |user| user.width_of("part.obj") == 9.0);
}

#[test]
fn a_file_stays_live_when_its_folder_is_made_anew() {
    let mut user = User::new();
    let make = |user: &User, width: &str| {
        std::fs::create_dir_all(user.path("made")).unwrap();
        user.write("made/part.obj", &TRIANGLE.replace('4', width));
    };
    make(&user, "4");
    user.drop_files(&["made/part.obj"]);
    std::fs::remove_dir_all(user.path("made")).unwrap();
    user.wait_until("the file is missed", |user| user.error().is_some());
    for width in [5.0, 6.0] {
        make(&user, &width.to_string());
        user.wait_until("the mesh is read again", |user| user.width_of("made/part.obj") == width);
    }
}
