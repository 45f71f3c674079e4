//! The options for volumes, presets, and the camera that is fitted to what shows.

use crate::support::{Folder, covered};

const SLAB: &str =
    "slab_4x4x8_uint8.raw --transfer fog.json --background black --orthographic --eye 2,2,20 --target 2,2,4";

#[test]
fn modes_lighting_and_clip_planes_give_the_known_grey() {
    let folder = Folder::new();
    let veil = |voxels: i32| 255.0 * (1.0 - 0.9f64.powi(voxels));
    for (options, grey) in [
        ("--engine rays --shade off", veil(8)),
        ("--engine rays --shade on", 0.8 * veil(8)),
        ("--shade off --clip 0,0,1,5 --clip 0,0,-1,-2", veil(3)),
        ("--mode mip", 25.5),
        ("--shade off --iso 90", 255.0),
    ] {
        let found = folder.picture(&format!("{SLAB} {options}"))[(20, 15)][0];
        assert!((f64::from(found) - grey).abs() <= 1.0, "{options}: {found}, where {grey} is right");
    }
    assert!(folder.succeed(&format!("{SLAB} --size 40x30 --iso 110 -o none.png")).stderr.contains("none reaches"));
    assert_eq!(folder.image("none.png")[(20, 15)][0], 0);
}

#[test]
fn a_presets_name_is_no_path_in_a_scene_that_is_read_or_saved() {
    let folder = Folder::new();
    folder.write("deep/scene.toml", "volume = [{ path = '../slab_4x4x8_uint8.raw', transfer = 'ct-soft-tissue' }]");
    folder.succeed("deep/scene.toml -o saved.toml");
    assert!(folder.text("saved.toml").contains("transfer = \"ct-soft-tissue\""));
    let expected = folder.picture("slab_4x4x8_uint8.raw --transfer ct-soft-tissue");
    assert_eq!(folder.picture("saved.toml"), expected);
    assert_ne!(folder.picture("slab_4x4x8_uint8.raw"), expected);
}

#[test]
fn the_help_and_an_unknown_name_list_the_presets() {
    let folder = Folder::new();
    folder.fail("slab_4x4x8_uint8.raw --transfer bone -o a.png", 1, &["bone:", "auto, ct-bone", "grey"]);
    assert!(folder.succeed("--help").stdout.contains("ct-vessels"));
}

#[test]
fn the_camera_is_fitted_to_what_is_visible_and_crops_none_of_it() {
    let folder = Folder::new();
    let in_block = |index: usize| [index % 96, index / 96 % 96, index / 9216].iter().all(|at| (65..88).contains(at));
    folder.write(
        "corner_96x96x96_uint8.raw",
        (0..96 * 9216).map(|index| 200 * u8::from(in_block(index))).collect::<Vec<_>>(),
    );
    for options in ["", "--mode mip", "--mode iso", "--set volume.0.scale=1,1.2,1 --set volume.0.rotation=20,50,0"] {
        let [left, right, top, bottom] =
            covered(&folder.picture(&format!("corner_96x96x96_uint8.raw --background transparent {options}")));
        assert!(left > 0 && right < 39 && top > 0 && bottom < 29 && bottom - top > 15, "{options}: {top} to {bottom}");
    }
}

#[test]
fn a_volume_that_is_filtered_down_is_reported_once() {
    let folder = Folder::new();
    folder.write("long_20000x2x2_uint8.raw", [9; 80_000]);
    let run = folder.succeed("long_20000x2x2_uint8.raw --size 8x8 --frames 2 -o {frame}.png");
    assert_eq!(run.stderr.matches("warning: long_20000x2x2_uint8.raw is too large").count(), 1, "{run:?}");
}
