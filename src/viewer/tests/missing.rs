//! Scenes that name files which are not there.

use super::*;
use crate::assets::read_scene;

#[test]
fn a_scene_takes_in_a_missing_file_when_that_appears() {
    let mut user = User::with(MESH);
    user.write("scene.toml", &format!("{MESH}{}", MESH.replace("part", "made/later")));
    user.wait_until("the file is missed", |user| user.shows("later.obj is missing."));
    std::fs::create_dir(user.path("made")).unwrap();
    user.write("made/later.obj", TRIANGLE);
    user.wait_until("both meshes show", |user| user.viewer().assets.model(&user.path("made/later.obj")).is_ok());
    assert!(user.viewer().assets.missing(user.scene()).is_empty());
}

#[test]
fn a_scene_opens_without_its_missing_files_keeps_them_and_offers_to_locate_them() {
    let gone = [MESH.replace("part", "old/part"), SCAN.replace("scan", "old/scan")].concat();
    let mut user = User::with(&format!(
        "picture.size = [8, 6]\nsky.path = 'z.hdr'\n{MESH}{gone}[[volume]]\npath = 'scan.nrrd'\ntransfer = 'z.vp'"
    ))
    .with_gpu();
    assert!(user.shows("part.obj is missing.") && user.viewer().assets.missing(user.scene()).len() == 4);
    user.orbit();
    for tab in ["Cut", "View", "Mirror", "How it works", "Objects"] {
        user.click(tab);
        assert_eq!(user.error(), None, "{tab}");
    }
    user.press(Key::F5);
    user.control(Key::S);
    assert_eq!((read_scene(&user.path("scene.toml")).unwrap().meshes.len(), user.error()), (2, None));
    user.control(Key::E);
    user.press(Key::Enter);
    user.await_figure();
    assert!(user.viewer().message.as_ref().unwrap().text.contains("z.hdr is missing"));

    user.harness.get_all_by_label("Locate it…").next().unwrap().click();
    user.settle();
    user.answer("part.obj");
    assert_eq!(
        [&user.scene().meshes[1].path, &user.scene().volumes[0].path],
        [&user.path("part.obj"), &user.path("scan.nrrd")]
    );
    assert_eq!((user.viewer().assets.missing(user.scene()).len(), user.error()), (2, None));
    user.control(Key::Z);
    assert_eq!((user.viewer().assets.missing(user.scene()).len(), user.error()), (4, None));
}

#[test]
fn a_missing_scan_has_no_place_that_meshes_or_cuts_go_by() {
    let mut user = User::with(&format!("{}{MESH}position = [50, 0, 0]", SCAN.replace("scan", "gone")));
    user.press(Key::X);
    assert!(!user.shows("Move it to the scan's middle"));
    let plane = user.scene().clip[0];
    assert!((plane.truncate().dot(DVec3::new(52.0, 2.0, 0.0)) - plane.w).abs() < 1e-3, "{plane}");
}
