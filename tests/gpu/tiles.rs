//! Large pictures: tiles against one piece, and what grows with the size.

use crate::support::*;

#[test]
fn tiled_equals_untiled() {
    for settings in [
        "mirror.shows=fireflies",
        "picture.antialias=off render.engine=slices",
        "picture.antialias=on mirror.reflection=planar fireflies.shown_in=both",
        "picture.antialias=on render.raster=scanline mesh.0.style=lines lines.width=7 mirror.shows=contours",
        "render.engine=rays volume.0.shade=true volume.0.outline=true volume.0.scale=2 mirror.reflection=planar",
        "mesh.0.style=lines mesh.0.scale=1.5 lines.hidden=dashed mirror.reflection=planar",
        "camera.orthographic=true volume.0.mode=mip",
    ] {
        let stage = gallery().with("picture.size=131,97").with(settings);
        assert_alike(&stage.tiled(50), &stage.picture(), (0.05, 2), settings);
    }
}

#[test]
fn volumes_that_overlap_in_one_tile_are_drawn_alike_in_all() {
    let stage = smooth_ball().with("render.engine=rays volume.0.shade=true volume.0.step=3");
    let mut pair = stage.clone();
    pair.scene.volumes.extend(stage.with("volume.0.scale=0.3 volume.0.position=8,8,-6").scene.volumes);
    // Where slices are summed in sixteen bits, their batches round differently.
    assert_alike(&pair.tiled(24), &pair.picture(), (0.05, 1), "two volumes");
}

#[test]
fn a_tiled_picture_draws_its_cubemap_once() {
    let stage = gallery().with("render.cubemap=six-pass mirror.size=1,1 time=3");
    let passes = with_new_renderer(|renderer| {
        renderer.set_tile_edge(16);
        stage.passes(renderer)
    });
    assert_eq!(passes.iter().filter(|pass| *pass == "cube surfaces").count(), 1);
}

#[test]
fn a_picture_may_be_wider_than_any_texture() {
    let stage = Stage::new("sky.path = 'compass'").with("picture.size=32768,4 camera.fov=0.02 picture.antialias=on");
    let expected = paint(stage.size(), |at| compass_color(stage.ray(at).direction));
    assert_alike(&stage.picture(), &expected, (1.0, 1), "the sky");
    let refusal = with_renderer(|renderer| renderer.picture(&stage.scene, &stage.assets, [32769, 1])).unwrap_err();
    assert!(refusal.to_string().contains("32768"), "{refusal}");
}

#[test]
fn lines_and_fireflies_take_the_same_share_of_a_larger_picture() {
    for toml in ["mesh = [{ path = 'ball', style = 'lines' }]", "time = 9\nfireflies = { count = 20, size = 0.05 }"] {
        let [usual, large] = ["1280,720", "2560,1440"].map(|size| {
            let picture = Stage::new(toml).with(&format!("picture.size={size}")).picture();
            picture.pixels().map(|pixel| f64::from(pixel[1])).sum::<f64>() / picture.pixels().len() as f64
        });
        assert!((large / usual - 1.0).abs() < 0.03, "{usual} and {large} for {toml}");
    }
}
