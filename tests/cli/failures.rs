//! Wrong usage exits with 2 and other failures with 1. Both say why, and leave existing files as they were.

use crate::support::Folder;

#[test]
fn wrong_usage_names_the_option() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("--colour red", &["--colour"][..]),
        ("--size 640", &["--size", "512x512"]),
        ("--size 0x10", &["--size"]),
        ("--size 99999x10", &["size", "32768"]),
        ("--eye 1,2", &["--eye", "three numbers"]),
        ("--eye 1,nan,2", &["--eye"]),
        ("--eye 1,2,3 --target 1,2,3", &["eye", "target"]),
        ("--up 0,0,0", &["up"]),
        ("--fov 180", &["fov"]),
        ("--background blurple", &["blurple", "#rrggbb"]),
        ("--raster fast", &["hardware", "scanline"]),
        ("--frames 0", &["--frames"]),
        ("--frames 2", &["{frame}"]),
        ("--step 1 --slices 5", &["--step", "--slices"]),
        ("--demo phong", &["--demo"]),
        ("--set mesh.0.scale", &["PATH=VALUE"]),
        ("--set mesh.0.scael=2", &["scael", "`scale`"]),
        ("-o out.jpg", &["out.jpg", ".png"]),
    ] {
        folder.fail(&format!("square.obj -o out.png {arguments}"), 2, words);
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_failure_names_the_file_and_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    folder.write("broken.byu", "3 1\n0 0 0\n1 0 0\n0 1 0\n1 2 4\n");
    folder.write("typo.toml", "[camera]\n\nfvo = 40\n");
    folder.write("short.cfg", "0 0 5\n0 0 -1\n");
    folder.write("light.txt", "0 0 9");
    folder.write("odd.raw", [0; 30]);
    let before = folder.list("");
    for (arguments, words) in [
        ("absent.obj", &["absent.obj"][..]),
        ("fog.json", &["fog.json", ".obj"]),
        ("square.obj short.cfg", &["short.cfg", "--camera"]),
        ("square.obj light.txt", &["light.txt", "--light"]),
        ("broken.byu", &["broken.byu", "line 5"]),
        ("typo.toml", &["typo.toml", "line 3", "`fov`"]),
        ("odd.raw", &["odd.raw", "30", "--dims"]),
        ("square.obj --camera short.cfg", &["short.cfg"]),
        ("square.obj --light absent.txt", &["absent.txt"]),
        ("slab_4x4x8_uint8.raw --transfer room.toml", &["room.toml"]),
        ("square.obj --size 8x8 -o nowhere/out.png", &["nowhere", "folder"]),
        ("square.obj --size 8x8 --dump square.obj", &["square.obj", "cannot be written"]),
    ] {
        folder.fail(&format!("-o out.png {arguments}"), 1, words);
    }
    assert_eq!((folder.text("out.png"), folder.list("")), ("precious".into(), before));
}
