//! Each option, and what it does to the scene and the picture.

use lampyr::Scene;
use lampyr::image::{Rgb, RgbImage};

use crate::support::{Folder, covered};

const SLAB: &str = "slab_4x4x8_uint8.raw";
/// At the target, the view is 6 units high and so has 5 pixels to a unit.
const SQUARE: &str = "square.obj --background transparent --antialias off --fov 90 --target 0,0,0 --eye 0,0,3";

#[test]
fn each_option_changes_its_own_setting_and_no_other() {
    let folder = Folder::new();
    let scene_with = |options: &str| {
        folder.succeed(&format!("room.toml {SLAB} {options} -o saved.toml"));
        Scene::from_toml(&folder.text("saved.toml")).unwrap()
    };
    let plain = scene_with("");
    for (option, settings) in [
        ("--size 30x20", "picture.size=30,20"),
        ("--eye -1,2,3", "camera.eye=-1,2,3"),
        ("--target -4,5,6", "camera.target=-4,5,6"),
        ("--up -1,0,0", "camera.up=-1,0,0"),
        ("--fov 55.5", "camera.fov=55.5"),
        ("--orthographic", "camera.orthographic=true"),
        ("--background #ff0000", "picture.background=1,0,0"),
        ("--background transparent", "picture.background=0,0,0,0"),
        ("--antialias off", "picture.antialias=false"),
        ("--time -2.5", "time=-2.5"),
        ("--raster scanline", "render.raster=scanline"),
        ("--style both", "mesh.0.style=both"),
        ("--contour-rule forward", "lines.rule=forward"),
        ("--transfer fog.json", "volume.0.transfer=fog.json"),
        ("--step 0.5", "volume.0.step=0.5"),
        ("--slices 9", "volume.0.slices=9 render.engine=slices"),
        ("--engine slices", "render.engine=slices"),
        ("--engine rays", "render.engine=rays"),
        ("--mode mip", "volume.0.mode=mip"),
        ("--iso -30", "volume.0.mode=iso volume.0.iso=-30"),
        ("--shade off", "volume.0.shade=false"),
        ("--transfer ct-bone", "volume.0.transfer=ct-bone"),
        ("--dims 4x4x4 --type int16", "volume.0.dims=4,4,4 volume.0.type=int16"),
        ("--spacing 1,2,0.5", "volume.0.spacing=1,2,0.5"),
        ("--shows contours", "mirror.shows=contours"),
        ("--cubemap six-pass", "render.cubemap=six-pass"),
        ("--exhaustive", "render.exhaustive=true"),
        ("--set fireflies.count=5000 --set mesh.0.scale=2", "fireflies.count=5000 mesh.0.scale=2"),
        ("--set camera.fov=20 --fov 70", "camera.fov=20"),
    ] {
        let mut expected = plain.clone();
        for (path, value) in settings.split(' ').map(|setting| setting.split_once('=').unwrap()) {
            expected.set(path, value).unwrap();
        }
        assert_ne!(expected, plain, "{option}");
        assert_eq!(scene_with(option), expected, "{option}");
    }
}

#[test]
fn the_camera_is_in_the_files_own_coordinates() {
    let folder = Folder::new();
    for (options, edges) in [
        ("", [15, 24, 10, 19]),
        ("--eye -1,2,3 --target -1,2,0", [20, 29, 20, 29]),
        ("--eye -1,2,3 --target -1,2,0 --up 1,0,0", [25, 34, 5, 14]),
        ("--set mesh.0.position=0,0,-2", [17, 22, 12, 17]),
        ("--set mesh.0.position=0,0,-2 --orthographic", [15, 24, 10, 19]),
    ] {
        assert_eq!(covered(&folder.picture(&format!("{SQUARE} {options}"))), edges, "{options}");
    }
}

#[test]
fn a_camera_left_out_is_fitted_even_to_map_coordinates() {
    let folder = Folder::new();
    folder.write(
        "far.obj",
        "v 4499999 5999999 0\nv 4500001 5999999 0\nv 4500001 6000001 0\nv 4499999 6000001 0\nf 1 2 3 4",
    );
    let near = folder.picture("square.obj --background transparent");
    let [left, right, top, bottom] = covered(&near);
    assert!(left > 0 && right < 39 && top > 0 && bottom < 29 && bottom - top > 15, "{:?}", covered(&near));
    assert_eq!(folder.picture("far.obj --background transparent"), near);
}

#[test]
fn a_raw_volume_takes_its_layout_and_transfer_function_from_options() {
    let folder = Folder::new();
    folder.write("scan.bin", 100i16.to_le_bytes().repeat(4 * 4 * 8));
    let view = "--transfer fog.json --engine slices --shade off --background black --orthographic --eye 2,2,30";
    for (volume, voxels) in [(SLAB, 8), ("scan.bin --dims 4x4x8 --type int16 --spacing 1,1,2 --slices 5", 16)] {
        let level = folder.picture(&format!("{volume} {view}"))[(20, 15)][0];
        assert!((f64::from(level) - 255.0 * (1.0 - 0.9f64.powi(voxels))).abs() < 1.5, "{volume}: {level}");
    }
}

#[test]
fn a_folder_of_faces_is_a_sky_whose_writing_is_not_mirrored() {
    let folder = Folder::new();
    folder.write("place/sky.toml", "sky.path = '.'");
    let sights = [
        ("posx", "1,0,0"),
        ("negx", "-1,0,0"),
        ("posy", "0,1,0 --up 0,0,1"),
        ("negy", "0,-1,0 --up 0,0,-1"),
        ("posz", "0,0,-1"),
        ("negz", "0,0,1"),
    ];
    for (number, (name, _)) in (0..).zip(sights) {
        let face = RgbImage::from_fn(8, 8, |x, y| Rgb([30 * x as u8, 30 * y as u8, 40 * number]));
        face.save(folder.path(&format!("place/{name}.png"))).unwrap();
    }
    for (name, sight) in sights {
        let picture = folder.picture(&format!("place/sky.toml --size 8x8 --fov 90 --eye 0,0,0 --target {sight}"));
        let face = folder.image(&format!("place/{name}.png"));
        assert!(picture.iter().zip(face.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
    }
}

#[test]
fn an_option_with_nothing_to_act_on_gets_a_warning() {
    let folder = Folder::new();
    for (file, option) in [("square.obj", "--shows plain"), ("square.obj", "--step 2"), (SLAB, "--style lines")] {
        let warning = format!("warning: {} does nothing", option.split(' ').next().unwrap());
        assert!(folder.succeed(&format!("{file} {option} -o saved.toml")).stderr.starts_with(&warning), "{option}");
    }
}

#[test]
fn a_scene_with_nothing_in_it_gets_a_warning() {
    let folder = Folder::new();
    folder.write("empty.toml", "");
    assert!(folder.succeed("empty.toml --size 8x8 -o blank.png").stderr.contains("nothing in it"));
}
