//! One layered pass against six.

use lampyr::scene::CubemapPath;

use crate::support::*;

fn assert_paths_agree(settings: &str) {
    let stage = gallery().with(settings);
    let [layered, separate] = ["multiview", "six-pass"].map(|path| stage.with(&format!("render.cubemap={path}")));
    assert_alike(&layered.picture(), &separate.picture(), (0.01, 1), settings);
    let (layered, separate) = (layered.dump(), separate.dump());
    assert_eq!(layered.contours, separate.contours, "{settings}");
    for face in 0..6 {
        let what = format!("face {face} with {settings}");
        assert_alike(&layered.cube_faces[face], &separate.cube_faces[face], (0.01, 1), &what);
    }
}

#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_equals_six_pass_in_every_mode() {
    for mode in ["plain", "contours", "fireflies"] {
        for antialias in ["on", "off"] {
            assert_paths_agree(&format!("mirror.shows={mode} picture.antialias={antialias}"));
        }
    }
}

#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_equals_six_pass_for_every_kind_of_content() {
    for settings in [
        "render.raster=scanline picture.antialias=off",
        "render.raster=scanline picture.antialias=on mirror.shows=fireflies",
        "mirror.shows=contours lines.rule=eye",
        "mesh.0.style=lines lines.rule=eye picture.antialias=on",
        "volume.0.outline=true",
        "render.engine=rays volume.0.shade=true volume.0.position=-1,-1,-2 volume.0.scale=2",
        "volume.0.mode=mip",
        "render.engine=slices volume.0.position=-1,-1,-2 volume.0.scale=2",
    ] {
        assert_paths_agree(settings);
    }
}

#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_draws_several_faces_in_a_pass() {
    let stage = gallery().with("render.exhaustive=true render.cubemap=multiview");
    let (layers, report) = with_renderer(|renderer| (renderer.multiview().unwrap(), stage.draw(renderer).1));
    assert_eq!(report.cubemap, Some(CubemapPath::Multiview));
    assert_eq!(report.passes.iter().filter(|pass| pass.0 == "cube surfaces").count(), 6 / layers);
}

#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_leaves_out_unwanted_faces_and_gives_the_exhaustive_picture() {
    let stage = gallery().with("render.cubemap=multiview volume.0.slices=3 mirror.size=9,9 camera.fov=110");
    let mut random = seeded(5);
    for pose in 0..24 {
        let mut stage = stage.seen_from(random_vector(&mut random, -3.0..3.0));
        stage.scene.mirror.as_mut().unwrap().rotation = random_vector(&mut random, -90.0..90.0);
        let quick = stage.picture();
        assert_alike(&quick, &stage.with("render.exhaustive=true").picture(), (0.01, 1), &format!("pose {pose}"));
    }
}

#[test]
fn a_software_driver_draws_six_passes_unless_asked() {
    let (tuning, has_multiview, report) = with_renderer(|renderer| {
        (renderer.gpu().profile().tuning, renderer.multiview().is_ok(), gallery().draw(renderer).1)
    });
    let is_layered = has_multiview && tuning.name != "software";
    assert_eq!(report.cubemap, Some(if is_layered { CubemapPath::Multiview } else { CubemapPath::SixPass }));
}

#[test]
fn the_automatic_path_is_one_that_works() {
    let stage = gallery().with("mirror.shows=fireflies");
    assert_alike(&stage.picture(), &stage.with("render.cubemap=six-pass").picture(), (0.01, 1), "auto");
}

/// Metal may allow two views in a pass, and DX12 allows four.
#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_in_batches_of_two_and_three_equals_six_pass() {
    for (limit, faces) in [(2, 2), (4, 3)] {
        let limits = |own| lampyr::wgpu::Limits { max_multiview_view_count: limit, ..own };
        with_device(lampyr::Gpu::OPTIONAL_FEATURES, limits, |renderer| {
            assert_eq!(renderer.multiview(), Ok(faces));
            for settings in ["mirror.shows=fireflies render.engine=slices", "mirror.shows=contours lines.rule=eye"] {
                let [layered, separate] = ["multiview", "six-pass"]
                    .map(|path| gallery().with(settings).with(&format!("render.cubemap={path}")).dump_with(renderer));
                for face in 0..6 {
                    let what = format!("face {face} in batches of {faces}, with {settings}");
                    assert_alike(&layered.cube_faces[face], &separate.cube_faces[face], (0.01, 1), &what);
                }
            }
        });
    }
}
