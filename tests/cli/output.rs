//! The files that are written, and what is printed.

use serde_json::{Value, json};

use crate::support::Folder;

#[test]
fn frames_are_numbered_and_each_has_its_own_time_and_angle() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("frames")).unwrap();
    folder.succeed("room.toml --size 40x30 --time 1 --frames 4 --fps 2 --orbit -40 -o frames/f{frame}.png");
    assert_eq!(folder.list("frames"), ["f0000.png", "f0001.png", "f0002.png", "f0003.png"]);
    assert_eq!(folder.image("frames/f0000.png"), folder.picture("room.toml --time 1"));
    let (sine, cosine) = (-10f64).to_radians().sin_cos();
    let turned = format!("room.toml --eye {},0,{}", 6.0 * sine, 6.0 * cosine);
    assert_eq!(folder.image("frames/f0001.png"), folder.picture(&format!("{turned} --time 1.5")));
    assert_ne!(folder.image("frames/f0001.png"), folder.picture(&format!("{turned} --time 1")));
}

#[test]
fn a_saved_scene_gives_the_same_picture_from_another_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("saved")).unwrap();
    let arguments = "square.obj slab_4x4x8_uint8.raw --transfer fog.json --style both --background navy";
    folder.succeed(&format!("{arguments} -o saved/scene.toml"));
    assert_eq!(folder.picture("saved/scene.toml"), folder.picture(arguments));
}

#[test]
fn a_saved_scene_replaces_any_file_but_its_own_commented_source() {
    let (folder, commented) = (Folder::new(), "# Figure 3\ntime = 2");
    folder.write("mine.toml", commented);
    folder.fail("mine.toml -o ./mine.toml", 1, &["mine.toml", "comments"]);
    assert_eq!(folder.text("mine.toml"), commented);
    folder.succeed("square.obj -o mine.toml");
    folder.succeed("mine.toml --time 5 -o mine.toml");
    assert!(["square.obj", "time = 5"].iter().all(|part| folder.text("mine.toml").contains(part)));
}

#[test]
fn with_no_file_it_draws_a_demo() {
    let folder = Folder::new();
    let mirror = folder.picture("--set mirror.resolution=32");
    assert_eq!(folder.picture("--demo mirror --set mirror.resolution=32"), mirror);
    let [volume, phong] = ["volume", "phong"].map(|demo| folder.picture(&format!("--demo {demo}")));
    assert!(volume != mirror && phong != mirror && volume != phong);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_writes_a_picture_says_so_and_replaces_nothing() {
    let folder = Folder::new();
    folder.write("lampyr.png", "precious");
    let run = folder.succeed("square.obj");
    assert!(run.stderr.contains("no display") && run.stderr.contains("lampyr-2.png"), "{run:?}");
    assert_eq!(folder.image("lampyr-2.png").dimensions(), (1280, 720));
    assert_eq!(folder.text("lampyr.png"), "precious");
}

#[test]
fn info_says_what_a_file_holds() {
    let folder = Folder::new();
    let info = |arguments: &str| -> Value {
        serde_json::from_str(&folder.succeed(&format!("info {arguments} --json")).stdout).unwrap()
    };
    let bounds = [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
    assert_eq!(
        info("square.obj"),
        json!({
            "kind": "mesh", "vertices": 4, "faces": 1, "triangles": 2, "bounds": bounds,
            "parts": 1, "textured_parts": 0, "vertex_colors": false, "face_colors": false, "notes": [],
        })
    );
    let matrix = [[2.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 3.0, 1.5], [0.0, 0.0, 0.0, 1.0]];
    assert_eq!(
        info("slab_4x4x8_uint8.raw --spacing 2,1,3"),
        json!({
            "kind": "volume", "size": [4, 4, 8], "range": [100.0, 100.0], "voxel_to_world": matrix,
            "spacing": [2.0, 1.0, 3.0], "channels": 1, "frames": 1, "held_as": "uint8", "rescale": [1.0, 0.0], "notes": [],
        })
    );
}

#[test]
fn info_lists_named_values_and_gives_whole_numbers_exactly() {
    let folder = Folder::new();
    let info = |name: &str, content: &[u8]| -> Value {
        folder.write(name, content);
        serde_json::from_str(&folder.succeed(&format!("info {name} --json")).stdout).unwrap()
    };
    let mesh = "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0 0 1 0\n\
        POLYGONS 1 4\n3 0 1 2\nPOINT_DATA 3\nSCALARS heat float\n7 nan -2\nCELL_DATA 1\nVECTORS flow float\n1 2 3";
    let facts = info("a.vtk", mesh.as_bytes());
    assert_eq!(facts["vertex_properties"], json!([{ "name": "heat", "components": 1, "range": [-2.0, 7.0] }]));
    assert_eq!(facts["face_properties"], json!([{ "name": "flow", "components": 3, "range": [1.0, 3.0] }]));
    assert!(folder.succeed("info a.vtk").stdout.contains("heat (components 1, range -2  7)"));

    let facts = info("lh.sulc", b"\xFF\xFF\xFF\0\0\0\x01\0\0\0\0\0\0\0\x01\x40\0\0\0");
    assert_eq!((&facts["kind"], &facts["vertex_properties"][0]["range"]), (&json!("values"), &json!([2.0, 2.0])));
    let facts = info("a_2x1x1_uint64.raw", &[u64::MAX, 3].map(u64::to_le_bytes).concat());
    assert_eq!((&facts["range"], &facts["held_as"]), (&json!([3, u64::MAX]), &json!("uint64")));
}

#[test]
fn help_and_version_go_to_standard_output() {
    let folder = Folder::new();
    assert!(folder.succeed("--help").stdout.contains("WGPU_BACKEND"));
    assert_eq!(folder.succeed("--version").stdout.trim(), concat!("lampyr ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn completions_know_the_options_and_their_values() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().succeed(&format!("completions {shell}")).stdout;
        assert!(script.contains("hidden-lines") && script.contains("six-pass"), "{shell}");
    }
}

#[test]
fn a_maximum_shows_on_any_background_unless_its_colours_are_chosen() {
    let folder = Folder::new();
    let middle = |more: &str| folder.picture(&format!("slab_4x4x8_uint8.raw --mode mip {more}"))[(20, 15)].0;
    assert_eq!(middle("--background black"), [255; 4]);
    assert_eq!([middle("--background white"), middle("--background transparent")], [[0, 0, 0, 255]; 2]);
    let run =
        folder.succeed("slab_4x4x8_uint8.raw --mode mip --background white --transfer grey --size 8x8 -o white.png");
    assert!(folder.image("white.png")[(4, 4)].0 == [255; 4] && run.stderr.contains("background's colour"), "{run:?}");

    folder.succeed("slab_4x4x8_uint8.raw --mode mip --background white -o paper.toml");
    assert_eq!(
        folder.picture("paper.toml --background black")[(20, 15)].0,
        [255; 4],
        "the choice was saved as the user's"
    );
}

#[test]
fn no_clobber_writes_nothing_if_any_of_its_files_exists() {
    let folder = Folder::new();
    for (name, output) in [("a.png", "a.png"), ("a.toml", "a.toml"), ("0001.png", "{frame}.png --frames 2")] {
        folder.write(name, "precious");
        folder.fail(&format!("square.obj --no-clobber -o {output}"), 1, &[name, "exists"]);
        assert_eq!(folder.text(name), "precious");
    }
    assert!(!folder.path("0000.png").exists());
    folder.succeed("square.obj --no-clobber -o b.toml");
}

#[test]
#[cfg(unix)]
fn a_link_is_written_through_even_if_it_dangles() {
    let folder = Folder::new();
    folder.write("inner/other", "");
    let links = [("a.toml", "inner/b"), ("inner/b", "c"), ("ring.toml", "ring.toml"), ("lost.toml", "gone/d")];
    links.iter().for_each(|(link, to)| std::os::unix::fs::symlink(to, folder.path(link)).unwrap());
    for time in ["1.5", "2.5"] {
        folder.succeed(&format!("square.obj --time {time} -o a.toml"));
        assert!(folder.text("inner/c").contains(time));
    }
    folder.fail("square.obj -o ring.toml", 1, &["ring.toml"]);
    folder.fail("square.obj -o lost.toml", 1, &["lost.toml", "folder does not exist"]);
    assert!(links.iter().all(|link| folder.path(link.0).is_symlink()));
}

#[test]
#[cfg(unix)]
fn a_private_file_stays_private_and_what_cannot_be_written_is_not_replaced() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};

    let folder = Folder::new();
    for (name, mode) in [("private.png", 0o600), ("kept.png", 0o444)] {
        folder.write(name, "precious");
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    folder.write("folder.gif/inside", "");
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.svg")).status().unwrap().success());

    folder.succeed("square.obj --size 8x8 -o private.png");
    assert_eq!(folder.path("private.png").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for (name, cause) in [("kept.png", "read-only"), ("folder.gif", "it is a folder"), ("pipe.svg", "it is a pipe")] {
        folder.fail(&format!("square.obj --size 8x8 -o {name}"), 1, &[name, cause]);
    }
    assert_eq!(folder.text("kept.png"), "precious");
    assert!(folder.path("pipe.svg").metadata().unwrap().file_type().is_fifo());
}
