//! Opening, reloading and saving.

use clap::Parser;
use egui::vec2;

use super::*;
use crate::Demo;
use crate::app::args::Args;
use crate::app::window::viewer::Request;
use crate::assets::read_scene;
use crate::scene::Style;

impl User {
    fn orbit(&mut self) -> Pose {
        let middle = self.viewer().area.center();
        self.drag(middle, middle + vec2(90.0, 40.0));
        self.pose()
    }

    fn width_of(&self, name: &str) -> f64 {
        self.viewer().assets.model(&self.path(name)).unwrap().bounds().size().x
    }

    fn has_quit(&mut self) -> bool {
        std::mem::take(&mut self.harness.state_mut().viewer.requests) == [Request::Quit]
    }

    fn await_figure(&mut self) {
        self.wait_until("the figure is done", |user| user.viewer().files.figure.is_none());
    }

    fn is_asking(&self) -> bool {
        self.viewer().files.is_asking()
    }
}

#[test]
fn a_drop_replaces_a_demo_and_adds_to_anything_else_and_undo_brings_the_data_back() {
    let mut user = User::new();
    user.click("Phong vase");
    assert_eq!(*user.scene(), Demo::Phong.scene());
    user.drop_files(&["scan.nrrd"]);
    assert!(user.scene().meshes.is_empty() && user.viewer().assets.model("builtin:vase".as_ref()).is_err());
    let direction = user.orbit().axes()[2];
    user.drop_files(&["part.obj"]);
    assert_eq!(user.viewer().title(), "scan.nrrd, part.obj - lampyr");
    assert!(user.scene().meshes[0].color.is_some(), "a plain mesh must stand out from a scan");
    assert!(user.shows("Material") && user.pose().axes()[2].abs_diff_eq(direction, 1e-9));

    (0..3).for_each(|_| user.control(Key::Z));
    assert_eq!((user.scene(), user.error()), (&Demo::Phong.scene(), None));
    assert!(user.viewer().assets.model("builtin:vase".as_ref()).is_ok());
}

#[test]
fn a_bad_file_shows_its_error_and_the_scene_stays() {
    let mut user = User::with(MESH);
    let before = user.scene().clone();
    user.write("bad.obj", "v 0 0 0\nf 1 2 9");
    user.write("bad.toml", "[camra]");
    user.write("bone.json", r#"{"RGBPoints": [0, 1, 1, 1]}"#);
    for (name, cause) in
        [("bad.obj", "line 2"), ("bad.toml", "`camera`"), ("gone.stl", "no such file"), ("bone.json", "no volume")]
    {
        user.drop_files(&["scan.nrrd", name][usize::from(name == "bone.json")..]);
        user.wait(100.0);
        let error = user.error().unwrap().to_owned();
        assert!(error.contains(name) && error.contains(cause) && user.shows(&error), "{error}");
        assert_eq!(*user.scene(), before);
    }
}

#[test]
fn what_the_user_changes_during_a_load_is_kept() {
    let mut user = User::with(MESH);
    let task = Task::Add(vec![user.path("part.obj")]);
    let viewer = &mut user.harness.state_mut().viewer;
    viewer.load(task);
    assert_eq!(viewer.files.loader.status().unwrap().0, "Loading part.obj");
    viewer.scene.meshes[0].style = Style::Lines;
    user.settle();
    assert_eq!(user.scene().meshes.iter().map(|mesh| mesh.style).collect::<Vec<_>>(), [Style::Lines, Style::Shaded]);
}

#[test]
fn our_dialog_enters_folders_marks_several_files_and_says_what_is_missing() {
    let mut user = User::new();
    std::fs::create_dir(user.path("inner")).unwrap();
    user.click("Open…");
    user.answer("absent.stl");
    assert!(user.shows(&format!("There is no {}", user.path("absent.stl").display())));
    user.click("inner");
    assert!(user.shows("Open this folder") && !user.shows("part.obj"));
    user.click("Up");
    user.click("part.obj");
    user.find("scan.nrrd").click_modifiers(Modifiers::COMMAND);
    user.settle();
    user.click("Open");
    assert_eq!(user.viewer().title(), "scan.nrrd, part.obj - lampyr");
    user.control(Key::O);
    user.press(Key::Escape);
    assert!(!user.is_asking());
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
    user.harness.state_mut().viewer.load(Task::Arguments(Arc::new(args)));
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
fn ctrl_s_asks_for_a_name_once_and_never_saves_one_scene_over_another() {
    let mut user = User::new();
    user.drop_files(&["part.obj"]);
    user.control(Key::S);
    user.press(Key::Enter);
    assert_eq!(read_scene(&user.path("scene.toml")).unwrap(), *user.scene());
    user.orbit();
    user.control(Key::S);
    assert_eq!(read_scene(&user.path("scene.toml")).unwrap(), *user.scene());
    assert_eq!((user.viewer().title(), user.is_asking()), ("scene.toml - lampyr".into(), false));

    user.write("other.toml", SCAN);
    user.drop_files(&["other.toml"]);
    user.control(Key::Z);
    user.press(Key::S);
    user.control(Key::S);
    assert_eq!(
        (read_scene(&user.path("scene.toml")).unwrap(), user.read("other.toml")),
        (user.scene().clone(), SCAN.into())
    );
}

#[test]
fn saving_keeps_comments_changes_that_did_not_load_and_data() {
    let commented = format!("# Figure 3\n{MESH}");
    let mut user = User::with(&commented);
    user.control(Key::S);
    user.answer("scene.toml");
    user.click("Replace it");
    assert!(user.error().unwrap().contains("comments"));
    user.control(Key::S);
    user.press(Key::Enter);
    assert_eq!(
        (user.read("scene.toml"), read_scene(&user.path("scene-2.toml")).unwrap()),
        (commented, user.scene().clone())
    );

    let unloadable = format!("{MESH}scale = ");
    user.write("scene-2.toml", &unloadable);
    user.wait_until("the fault shows", |user| user.error().is_some());
    user.control(Key::S);
    user.answer("part.obj");
    assert_eq!((user.read("scene-2.toml"), user.read("part.obj")), (unloadable, TRIANGLE.into()));
    assert!(user.path("part.obj.toml").exists());
}

#[test]
fn a_figure_gets_a_free_name_and_replaces_a_file_only_on_request() {
    let mut user = User::with(&format!("picture.size = [8, 6]\n{MESH}"));
    let size = |user: &User, name: &str| image::image_dimensions(user.path(name)).ok();
    user.write("figure.png", "precious");
    user.click("Save figure…");
    user.press(Key::Enter);
    user.await_figure();
    user.control(Key::E);
    user.answer("figure");
    user.press(Key::Enter);
    assert_eq!((size(&user, "figure-2.png"), user.read("figure.png")), (Some((8, 6)), "precious".into()));
    user.click("Replace it");
    user.await_figure();
    assert_eq!(size(&user, "figure.png"), Some((8, 6)));

    user.press(Key::S);
    user.control(Key::E);
    user.press(Key::Enter);
    user.await_figure();
    assert!(user.read("figure.svg").contains("<path"), "lines are offered as paths");
}

#[test]
fn the_window_goes_on_while_a_figure_is_drawn_and_can_stop_it() {
    let mut user = User::with("picture = { size = [32768, 32768], antialias = false }");
    user.control(Key::E);
    user.press(Key::Enter);
    user.control(Key::E);
    assert!(user.shows("Still drawing figure.png") && !user.is_asking());
    user.wait_until("its progress shows", |user| user.shows("Stop drawing"));
    user.settle();
    user.click("Stop drawing");
    user.await_figure();
    assert_eq!((std::fs::read_dir(user.path("")).unwrap().count(), user.error()), (3, None));
}

#[test]
fn a_preset_goes_to_the_scan_that_it_is_dropped_with_or_to_none() {
    let mut user = User::with(SCAN);
    user.write("second.nrrd", &scan());
    user.write("red.json", r#"{"RGBPoints": [0, 1, 0, 0]}"#);
    let transfers =
        |user: &User| Vec::from_iter(user.scene().volumes.iter().map(|scan| scan.transfer.clone().unwrap()));
    user.drop_files(&["red.json", "gone.nrrd"]);
    assert_eq!((transfers(&user), user.error().is_some()), (vec!["ct-bone".into()], true));
    user.drop_files(&["red.json", "second.nrrd"]);
    assert_eq!(transfers(&user), ["ct-bone".into(), user.path("red.json")]);
}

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
    ));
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
fn an_object_with_its_camera_and_light_gives_the_commands_scene_in_any_order_and_stays_live() {
    let light = |exponent: u32| format!("0 0 9\n0.2\n50 50 50\n0.5\n1 0 0\n0.3\n255 255 255\n{exponent}\n0\n0 0 1\n");
    let orders: [&[&[&str]]; 4] = [
        &[&["scan.nrrd"], &["light.txt", "part.obj", "view.cfg"]],
        &[&["part.obj"], &["light.txt"], &["view.cfg"]],
        &[&["part.obj"], &["view.cfg"], &["light.txt"]],
        &[&["view.cfg"], &["light.txt"], &["part.obj"]],
    ];
    for drops in orders {
        let mut user = User::new();
        user.write("view.cfg", "5 0 20\n-1 0 -4\n0 1 0\n2 1 1\n");
        user.write("light.txt", &light(5));
        if drops[0] == ["view.cfg"] {
            user.click("Phong vase");
        }
        drops.iter().for_each(|files| user.drop_files(files));
        let [part, camera, lamp] =
            ["part.obj", "view.cfg", "light.txt"].map(|name| user.path(name).display().to_string());
        let opened =
            crate::app::open::open(&Args::parse_from(["lampyr", &part, "--camera", &camera, "--light", &lamp]));
        assert_eq!(
            (Some(user.scene()), user.error()),
            (opened.ok().map(|opened| opened.0).as_ref(), None),
            "{drops:?}"
        );

        let opening = user.pose();
        user.orbit();
        user.press(Key::Enter);
        assert_eq!(user.pose(), opening);
        user.control(Key::S);
        user.press(Key::Enter);
        let pose = user.orbit();
        user.write("light.txt", &light(9));
        user.wait_until("the light is read again", |user| user.scene().meshes[0].shininess == 9.0);
        user.press(Key::F5);
        assert_eq!(user.pose(), pose);
    }
}

#[test]
fn a_figure_never_replaces_a_texture() {
    let mut user = User::new();
    user.write("part.obj", &format!("mtllib a.mtl\nusemtl m\n{TRIANGLE}"));
    user.write("a.mtl", "newmtl m\nmap_Kd skin.png");
    image::RgbaImage::new(2, 2).save(user.path("skin.png")).unwrap();
    user.drop_files(&["part.obj"]);
    user.control(Key::E);
    user.answer("skin.png");
    user.click("Replace it");
    assert!(user.error().unwrap().contains("one of the inputs") && user.viewer().files.figure.is_none());
}

#[test]
fn copying_puts_the_command_on_the_clipboard() {
    let mut user = User::with(MESH);
    user.press(Key::S);
    user.harness.event(Event::Copy);
    user.harness.step();
    let [egui::OutputCommand::CopyText(line)] = &user.harness.output().platform_output.commands[..] else {
        panic!("nothing was copied");
    };
    let options = ["--set", "mesh.0.style=lines", "--size", "960x1400", "--no-clobber", "-o", "figure.png"];
    assert_eq!(
        shlex::split(line).unwrap(),
        [&["lampyr", user.path("part.obj").to_str().unwrap()][..], &options].concat()
    );
}

#[test]
fn undo_brings_back_data_that_only_the_mirror_shows() {
    let mut user = User::with(&format!("[mirror]\n{SCAN}shown_in = 'mirror'"));
    user.write("other.toml", MESH);
    user.drop_files(&["other.toml"]);
    user.control(Key::Z);
    assert!(user.viewer().assets.volume(&user.scene().volumes[0]).is_ok());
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
