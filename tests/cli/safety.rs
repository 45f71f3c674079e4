//! No file is lost, and no file's text acts on the terminal.

use std::process::Stdio;

use lampyr::image::RgbaImage;

use crate::support::Folder;

const TEXTURED: &str = "mtllib t.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

fn header(data_file: &str) -> String {
    format!(
        "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nspacings: 1 1 1\nencoding: raw\ndata file: {data_file}\n"
    )
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let folder = Folder::new();
    folder.write("t.obj", TEXTURED);
    folder.write("t.mtl", "newmtl m\nmap_Kd t0000.png\n");
    folder.write("contours.obj", folder.bytes("square.obj"));
    folder.write("scan.nhdr", header("voxels.gif"));
    folder.write("voxels.gif", [7; 8]);
    folder.write("light.toml", "0 0 9 0.2 50 50 50 0.5 1 0 0 0.3 255 255 255 5");
    let faces = ["posx", "negx", "posy", "negy", "posz", "negz"].map(|face| format!("{face}.png"));
    for name in faces.iter().map(String::as_str).chain(["t0000.png"]) {
        RgbaImage::from_pixel(2, 2, [9, 99, 199, 255].into()).save(folder.path(name)).unwrap();
    }
    let before = folder.list("");
    for (arguments, input) in [
        ("t.obj -o ./t0000.png", "t0000.png"),
        ("t.obj --frames 2 -o t{frame}.png", "t0000.png"),
        ("t.obj --bench -o t0000.png", "t0000.png"),
        ("contours.obj --style lines --dump .", "contours.obj"),
        ("scan.nhdr -o voxels.gif", "voxels.gif"),
        ("square.obj --set sky.path=. -o negy.png", "negy.png"),
        ("square.obj --light light.toml -o light.toml", "light.toml"),
    ] {
        let content = folder.bytes(input);
        folder.fail(&format!("--size 8x8 {arguments}"), 1, &[input, "one of the inputs"]);
        assert_eq!((folder.bytes(input), folder.list("")), (content, before.clone()), "{arguments}");
    }
}

#[test]
fn of_simultaneous_runs_with_no_clobber_one_alone_succeeds() {
    let folder = Folder::new();
    for name in ["a.png", "a.svg", "a.gif", "a.toml"] {
        let command = || folder.command(&format!("square.obj --size 8x8 --no-clobber -o {name}"));
        let runs = [(); 4].map(|()| command().stderr(Stdio::null()).spawn().unwrap());
        let mut statuses = runs.map(|mut run| run.wait().unwrap().code());
        statuses.sort();
        assert_eq!(statuses, [0, 1, 1, 1].map(Some), "{name}");
    }
}

#[test]
fn data_beside_a_header_serves_only_where_the_named_folder_does_not_exist_and_is_named() {
    let folder = Folder::new();
    folder.write("B/ct.nhdr", header("../A/ct.raw"));
    folder.write("B/ct.raw", [7; 8]);
    let warning = folder.succeed("info B/ct.nhdr").stderr.replace('\\', "/");
    assert!(warning.contains("../A/ct.raw") && warning.contains("B/ct.raw is used"), "{warning}");
    folder.write("A/other", "");
    folder.fail("info B/ct.nhdr", 1, &["A/ct.raw", "no such file"]);
    folder.write("A/ct.raw", [9; 8]);
    folder.write("B/ct.nhdr", header("../a/CT.raw"));
    assert!(folder.succeed("info B/ct.nhdr --json").stdout.contains("[9.0,9.0]"));
}

#[test]
fn control_characters_from_files_and_arguments_are_escaped() {
    let folder = Folder::new();
    folder.write("a.obj", TEXTURED.replace("t.mtl", "\x1b]0;title\x07\u{9b}2J.mtl"));
    folder.write("a.toml", "[[mesh]]\npath = \"\\u001b[2J\\r\\nerror: x.obj\"");
    for arguments in ["info a.obj --json", "a.toml -o b.toml", "--\x1b[2J", "--set \x1b[2J=1 -o b.toml"] {
        let run = folder.run(arguments);
        let text = run.stdout + &run.stderr;
        assert!(!text.replace('\n', "").contains(char::is_control) && !text.contains("\nerror: x"), "{text:?}");
        assert!(text.contains("\\u001b") || arguments.starts_with("--\x1b"), "{text:?}");
    }
    let json: serde_json::Value = serde_json::from_str(&folder.succeed("info a.obj --json").stdout).unwrap();
    assert!(json["notes"][0].as_str().unwrap().contains('\u{9b}'));
}

#[test]
fn a_unit_that_xml_cannot_hold_leaves_the_svg_whole() {
    let folder = Folder::new();
    folder.succeed("square.obj --orthographic --scale-bar --set picture.unit=a\u{ffff}\u{fffe}<b -o a.svg");
    assert!(folder.text("a.svg").contains("a  &lt;b"));
}

#[test]
fn a_picture_with_nothing_in_it_is_written_with_the_reason() {
    let folder = Folder::new();
    folder.write("clear.json", r#"[{"RGBPoints": [0, 1, 1, 1], "Points": [0, 0, 0.5, 0, 900, 0, 0.5, 0]}]"#);
    for (arguments, words) in [
        ("slab_4x4x8_uint8.raw --iso 500", ["500", "from 100 to 100"]),
        ("slab_4x4x8_uint8.raw --transfer clear.json", ["transparent", "from 100 to 100"]),
        ("slab_4x4x8_uint8.raw --transfer fog.json --clip 0,0,1,-5", ["clip plane", "from 100 to 100"]),
        ("square.obj --eye 0,0,5 --target 0,0,9", ["out of view", "[-1, -1, 0] and [1, 1, 0]"]),
        ("slab_4x4x8_uint8.raw --clip 0,0,1,-5 --set sky.path=builtin:dusk", ["clip plane", "from 100 to 100"]),
        ("square.obj --eye 0,0,5 --target 0,0,9 --orthographic --scale-bar", ["nothing is visible", "out of view"]),
        ("square.obj --set mesh.0.visible=false --background transparent", ["nothing is visible", "no object"]),
    ] {
        let warning = folder.succeed(&format!("{arguments} --size 8x8 -o blank.png")).stderr;
        assert!(words.iter().all(|word| warning.contains(word)) && warning.lines().count() == 1, "{warning}");
        std::fs::remove_file(folder.path("blank.png")).unwrap();
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_scene_opens_by_its_real_name_and_by_a_link_whichever_it_was_saved_by() {
        let folder = Folder::new();
        folder.write("deep/inner/other", "");
        symlink("deep/inner/real.toml", folder.path("link.toml")).unwrap();
        for saved_by in ["link.toml", "deep/inner/real.toml"] {
            folder.succeed(&format!("square.obj -o {saved_by}"));
            folder.succeed("info link.toml");
            folder.succeed("info deep/inner/real.toml");
        }
        assert!(folder.text("link.toml").contains("\"../../square.obj\""));
    }

    #[test]
    fn a_scene_that_links_share_keeps_its_paths_and_takes_no_data_from_two_folders() {
        let folder = Folder::new();
        ["one/a.obj", "one/b.obj", "two/a.obj"].iter().for_each(|name| folder.write(name, folder.bytes("square.obj")));
        folder.succeed("one/a.obj -o one/s.toml");
        symlink("../one/s.toml", folder.path("two/s.toml")).unwrap();
        folder.succeed("two/s.toml -o two/s.toml");
        assert!(folder.text("one/s.toml").contains("path = \"a.obj\""));
        folder.succeed("one/a.obj one/b.obj -o one/s.toml");
        folder.fail("info two/s.toml", 1, &["two/b.obj"]);
    }

    #[test]
    fn a_path_through_a_linked_folder_stays_relative() {
        let (folder, elsewhere) = (Folder::new(), Folder::new());
        symlink(elsewhere.path(""), folder.path("data")).unwrap();
        folder.write("figures/other", "");
        folder.succeed("data/square.obj -o figures/a.toml");
        assert!(folder.text("figures/a.toml").contains("\"../data/square.obj\""));
    }

    #[test]
    fn a_scene_from_windows_opens_with_its_backslashes() {
        let folder = Folder::new();
        folder.write("scenes/a.toml", "version = 1\n[[mesh]]\npath = '..\\square.obj'");
        folder.succeed("info scenes/a.toml");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_or_closed_standard_error_costs_no_picture() {
        let folder = Folder::new();
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        for (name, stream) in [("a.png", Stdio::from(closed)), ("b.png", full.into())] {
            let mut command = folder.command(&format!("square.obj --step 2 --size 8x8 -o {name}"));
            assert!(command.stderr(stream).status().unwrap().success() && folder.path(name).exists(), "{name}");
        }
    }

    #[test]
    fn a_limit_on_a_files_size_loses_no_scene() {
        Folder::new().assert_a_size_limit_loses_nothing("a.toml");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_texture_too_large_for_the_memory_is_reduced_or_left_out_with_a_warning() {
        let folder = Folder::new();
        folder.write("t.obj", TEXTURED);
        // 64 MiB once decoded, and four times that in colour.
        lampyr::image::GrayImage::new(8192, 8192).save(folder.path("t.png")).unwrap();
        lampyr::image::GrayImage::new(8192, 8192).save(folder.path("t.tga")).unwrap();
        for (name, kilobytes, words) in [
            ("t.png", 1_400_000, "it is drawn at 4096 × 4096"),
            ("t.png", 60_000, "it is drawn at 2048 × 2048"),
            ("t.tga", 1_400_000, "it is drawn at 4096 × 4096"),
            ("t.tga", 60_000, "MiB of memory"),
        ] {
            folder.write("t.mtl", format!("newmtl m\nmap_Kd {name}\n"));
            let run = folder.run_limited(&format!("-d {kilobytes}"), "info t.obj");
            assert!(run.status == Some(0) && run.stderr.contains(words), "{run:?}");
        }
    }
}
