//! Opening and saving.

use clap::Parser;

use super::*;
use crate::Demo;
use crate::assets::read_scene;
use crate::cli::args::Args;
use crate::scene::Style;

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
    let task = LoadTask::Add(vec![user.path("part.obj")]);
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
    let mut user = User::with(&format!("picture.size = [8, 6]\n{MESH}")).with_gpu();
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
fn a_scene_that_asks_for_multiview_gives_a_figure_on_any_adapter() {
    let mut user = User::with("picture.size = [8, 6]\nmirror.resolution = 8\nrender.cubemap = 'multiview'").with_gpu();
    user.control(Key::E);
    user.press(Key::Enter);
    user.await_figure();
    assert_eq!((user.error(), image::image_dimensions(user.path("figure.png")).ok()), (None, Some((8, 6))));
}

#[test]
fn the_window_goes_on_while_a_figure_is_drawn_and_can_stop_it() {
    let mut user = User::with("picture = { size = [32768, 32768], antialias = false }").with_gpu();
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
            crate::cli::open::open(&Args::parse_from(["lampyr", &part, "--camera", &camera, "--light", &lamp]));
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
