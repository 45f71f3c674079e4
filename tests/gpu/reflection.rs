//! The cubemap is kept from frame to frame, and is never stale.

use lampyr::Renderer;
use lampyr::data::Sky;
use lampyr::glam::{DVec3, Vec3};
use lampyr::image::RgbaImage;

use crate::support::*;

/// The gallery with nothing animated, and so few slices that the volume takes no shortcuts.
fn still() -> Stage {
    gallery().with("volume.0.slices=3 mesh.0.spin=0,0,0 mesh.2.sway=0,0,0 mesh.2.pulse=0 mirror.resolution=128")
}

/// The picture, and whether any pass worked on the cubemap.
fn draw(stage: &Stage, renderer: &mut Renderer) -> (RgbaImage, bool) {
    let (picture, report) = stage.draw(renderer);
    (picture, report.passes.iter().any(|pass| pass.0.starts_with("cube")))
}

fn assert_exhaustive(picture: &RgbaImage, stage: &Stage, what: &str) {
    assert_same(picture, &stage.with("render.exhaustive=true").picture(), what);
}

/// Draws `after` straight after `before`, and says whether that took a new cubemap.
fn redraws(before: &Stage, after: &Stage, what: &str) -> bool {
    let (picture, redrawn) = with_renderer(|renderer| {
        draw(before, renderer);
        draw(after, renderer)
    });
    assert_exhaustive(&picture, after, what);
    redrawn
}

#[test]
fn it_is_kept_while_nothing_in_it_changes() {
    for mode in ["mirror.shows=plain", "mirror.shows=contours", "picture.antialias=off"] {
        let stage = still().with(mode);
        for change in ["", "time=11", "camera.fov=20", "picture.size=256,192"] {
            assert!(!redraws(&stage, &stage.with(change), change), "{mode} {change}");
        }
    }
    let paused = gallery().with("volume.0.slices=3 mirror.shows=fireflies");
    assert!(!redraws(&paused, &paused, "paused"));
}

#[test]
fn every_change_to_the_scene_shows() {
    for (base, change) in [
        ("mesh.1.spin=0,0,30", "time=11"),
        ("mesh.1.sway=1,0,0", "time=9.3"),
        ("mesh.1.pulse=0.5", "time=9.3"),
        ("mirror.shows=fireflies", "time=9.3"),
        ("mirror.shows=fireflies", "fireflies.seed=4"),
        ("mirror.shows=contours", "lines.width=5"),
        ("mirror.shows=contours", "picture.background=navy"),
        ("", "mirror.shows=contours"),
        ("", "mirror.position.0=0.4"),
        ("", "mirror.rotation.1=60"),
        ("", "mirror.resolution=32"),
        ("", "picture.antialias=off"),
        ("", "light.position=-4,1,2"),
        ("", "light.color=red"),
        ("", "mesh.0.color=blue"),
        ("", "mesh.0.position.1=0.8"),
        ("", "mesh.0.style=lines"),
        ("", "mesh.0.path=square"),
        ("", "volume.0.position.0=1"),
        ("", "clip=[[0,1,0,0.3]]"),
        ("", "camera.eye=5,1,3"),
        ("camera.fov=10", "camera.fov=60"),
    ] {
        let before = still().with(base);
        assert!(redraws(&before, &before.with(change), change), "{base} {change}");
    }
}

#[test]
fn a_light_that_follows_the_camera_moves_in_the_mirror_too() {
    let mut stage = still();
    stage.scene.light.position = None;
    assert!(redraws(&stage, &stage.with("camera.eye=1,2,12"), "further back"));
}

#[test]
fn new_data_under_an_old_name_shows() {
    let changes: [fn(&mut lampyr::Assets); 4] = [
        |assets| assets.insert_model("ball", ball(4)),
        |assets| assets.insert_sky("compass", Sky::paint(4, Vec3::abs)),
        |assets| assets.insert_volume("volume 0", uniform_volume([8; 3], DVec3::splat(0.15))),
        |assets| assets.insert_transfer("volume 0", fog(Vec3::X, 0.5)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let before = still();
        let mut after = before.clone();
        change(&mut after.assets);
        assert!(redraws(&before, &after, &format!("change {index}")), "change {index}");
    }
}

#[test]
fn an_orbit_round_a_still_world_seldom_draws_it() {
    let stage = still();
    let stages: Vec<_> = (0..24).map(|step| stage.with(&format!("camera.eye.0={}", f64::from(step) * 0.1))).collect();
    let frames: Vec<_> = with_new_renderer(|renderer| stages.iter().map(|stage| draw(stage, renderer)).collect());
    stages.iter().zip(&frames).for_each(|(stage, frame)| assert_exhaustive(&frame.0, stage, "orbiting"));
    let redrawn = frames.iter().filter(|frame| frame.1).count();
    assert!((3..9).contains(&redrawn), "drawn in {redrawn} frames");
}

#[test]
fn it_is_drawn_again_once_other_frames_have_had_its_texture() {
    let stage = still();
    for between in [stage.with("time=1 mesh.0.color=red render.exhaustive=true"), Stage::new("")] {
        let picture = with_renderer(|renderer| {
            draw(&stage, renderer);
            (0..4).for_each(|_| drop(draw(&between, renderer)));
            draw(&stage, renderer).0
        });
        assert_exhaustive(&picture, &stage, "afterwards");
    }
}
