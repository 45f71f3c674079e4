//! Clip planes keep the points with N·P ≤ D, of every kind of content.

use lampyr::data::{Mesh, Vertices};
use lampyr::glam::{DVec3, DVec4, Vec3};

use crate::support::*;

fn clipped(stage: &Stage, planes: &[DVec4]) -> Stage {
    let mut stage = stage.clone();
    stage.scene.clip = planes.into();
    stage
}

#[test]
fn a_volume_keeps_the_opacity_of_what_is_left() {
    let slab = face_on(uniform_volume([8, 8, 20], DVec3::ONE), fog(Vec3::ONE, 0.05));
    for (planes, voxels) in [
        (&[DVec3::Z.extend(3.3)][..], 13.3),
        (&[DVec4::new(0.0, 0.0, -2.0, 5.0), DVec3::Z.extend(4.0)], 6.5),
        (&[DVec3::X.extend(3.0)], 20.0),
        (&[DVec3::X.extend(-3.0)], 0.0),
        (&[DVec3::Z.extend(-2.0), DVec3::NEG_Z.extend(-2.0)], 0.0),
    ] {
        for engine in ["render.engine=rays", "render.engine=slices"] {
            let expected = DVec3::splat(1.0 - 0.95f64.powf(voxels));
            assert_center(&clipped(&slab, planes).with(engine), expected, &format!("{engine} {planes:?}"));
        }
    }
}

#[test]
fn a_cut_face_shows_the_values_there_and_nothing_from_what_is_cut_away() {
    let mut stage = smooth_ball().with("render.engine=rays camera.orthographic=true picture.size=81,81");
    stage.assets.insert_transfer("volume 0", red_to_green(0.0, 1.0));
    // Twelve voxels from the middle the value is a half.
    let stage = clipped(&stage, &[DVec3::Z.extend(-12.0)]);
    for mode in ["volume.0.mode=mip", "volume.0.mode=iso volume.0.iso=0.2"] {
        let [red, green, ..] = stage.with(mode).picture()[(40, 40)].0;
        assert!(red.abs_diff(128) <= 2 && green.abs_diff(128) <= 2, "{mode}: {red}, {green}");
    }
}

#[test]
fn a_mesh_is_cut_along_the_plane() {
    let stage = Stage::new("mesh = [{ path = 'square', scale = 9, unlit = true, color = 'red' }]").aliased();
    let planes = [DVec4::new(1.0, 2.0, 0.5, 0.71), DVec4::new(-1.0, 0.0, 0.0, 0.9)];
    let expected = paint(stage.size(), |at| {
        let point = stage.ray(at).meets_plane(DVec3::ZERO, DVec3::Z).extend(-1.0);
        DVec3::X * f64::from(planes.iter().all(|plane| plane.dot(point) <= 0.0))
    });
    for raster in ["render.raster=hardware", "render.raster=scanline"] {
        assert_alike(&clipped(&stage, &planes).with(raster).picture(), &expected, (0.1, 0), raster);
    }
}

#[test]
fn a_face_that_lies_in_the_plane_is_kept() {
    let stage = Stage::new("mesh = [{ path = 'square' }]").with("render.raster=scanline");
    for eye in [DVec3::new(2.0, 3.0, 2.0), DVec3::new(-4.0, 0.3, -0.7)] {
        let stage = stage.seen_from(eye);
        assert_same(&clipped(&stage, &[DVec3::Z.extend(0.0)]).picture(), &stage.picture(), &eye.to_string());
    }
}

#[test]
fn a_cut_mesh_is_scan_converted_and_looks_as_the_hardware_draws_it() {
    let planes = [DVec4::new(0.3, 0.4, 1.0, 0.5), DVec4::new(-1.0, 0.2, 0.0, 0.6)];
    for settings in ["", "camera.orthographic=true"] {
        let stage = clipped(&Stage::new("mesh = [{ path = 'ball' }]"), &planes).with(settings);
        let [scanline, hardware] =
            ["scanline", "hardware"].map(|raster| stage.with(&format!("render.raster={raster}")));
        assert!(with_renderer(|renderer| scanline.passes(renderer)).contains(&"main scan conversion".into()));
        assert_alike(&scanline.picture(), &hardware.picture(), (0.15, 2), settings);
    }
}

#[test]
fn what_is_cut_from_a_mesh_hides_nothing() {
    let stage = Stage::new(
        "mesh = [{ path = 'square', position = [0, 0, 1], color = 'red' }, { path = 'square', unlit = true, color = 'lime' }]",
    );
    for raster in ["render.raster=hardware", "render.raster=scanline"] {
        assert_center(&clipped(&stage, &[DVec3::Z.extend(0.5)]).with(raster), DVec3::Y, raster);
    }
}

#[test]
fn points_are_kept_or_cut_whole() {
    let points = [Vec3::new(-0.5, 0.0, 1.0), Vec3::new(0.5, 0.0, -1.0)];
    let cloud = Mesh::build(Vertices { positions: points.into(), ..Default::default() }, Vec::new()).unwrap();
    let stage = Stage::new("mesh = [{ path = 'cloud', unlit = true, color = 'red' }]").with_model("cloud", cloud);
    let picture = clipped(&stage, &[DVec3::X.extend(0.0)]).aliased().picture();
    for (point, color) in points.into_iter().zip([DVec3::X, DVec3::ZERO]) {
        assert_pixel(&picture, stage.project(point.as_dvec3()), color, "a point");
    }
}

#[test]
fn contours_end_at_the_plane() {
    let stage = Stage::new("mesh = [{ path = 'ball', style = 'lines' }]").with("lines.rule=forward");
    let (whole, half) = (stage.picture(), clipped(&stage, &[DVec3::X.extend(0.0)]).picture());
    assert!(lit_pixels(&half) > 100);
    for (x, y, pixel) in half.enumerate_pixels().filter(|pixel| pixel.0.abs_diff(48) > 2) {
        assert_eq!(pixel.0, if x < 48 { whole[(x, y)].0 } else { [0, 0, 0, 255] }, "at {x}, {y}");
    }
}
