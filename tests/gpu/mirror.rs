//! The sky, the mirror's reflections, and the shortcuts that draw only the part of the cubemap that shows.

use lampyr::data::CUBE_FACES;
use lampyr::data::Sky;
use lampyr::glam::Vec3;
use lampyr::glam::{DVec2, DVec3};
use lampyr::scene::{Choice, MeshObject, Scale, Shows};
use rand::RngExt;

use crate::support::*;

const EYE: DVec3 = DVec3::new(2.0, 3.0, 4.0);

/// Turns the mirror so that at its centre the camera sees what lies in `direction` from there.
fn aim(stage: &mut Stage, direction: DVec3) -> DVec3 {
    let eye = stage.eye();
    let mirror = stage.scene.mirror.as_mut().unwrap();
    let normal = ((eye - mirror.position).normalize() + direction.normalize()).normalize();
    mirror.rotation = DVec3::new(-normal.y.asin(), normal.x.atan2(normal.z), 0.0).map(f64::to_degrees);
    normal
}

#[test]
fn the_sky_lies_in_the_direction_of_each_ray() {
    let sky = Stage::new("sky.path = 'compass'").with("camera.fov=100");
    for eye in CUBE_FACES.map(|face| face.forward.as_dvec3()).into_iter().chain([EYE]) {
        for stage in [sky.seen_from(eye), sky.seen_from(eye).with("camera.orthographic=true")] {
            let expected = paint(stage.size(), |at| compass_color(stage.ray(at).direction));
            assert_alike(&stage.picture(), &expected, (1.0, 1), &format!("from {eye}"));
        }
    }
}

#[test]
fn a_marker_is_seen_through_each_of_the_six_faces() {
    let mut stage = Stage::new("mirror = { size = [6, 6], resolution = 64 }").seen_from(EYE);
    let colors = ["red", "cyan", "lime", "magenta", "blue", "yellow"].map(|name| name.parse().ok());
    for (face, color) in CUBE_FACES.iter().zip(colors) {
        let position = (face.forward * 20.0 + face.right * 9.0 + face.up * 4.0).as_dvec3();
        let marker = MeshObject { position, color, unlit: true, scale: Scale::Uniform(1.5), ..MeshObject::new("ball") };
        stage.scene.meshes.push(marker);
    }
    for (marker, face) in stage.scene.meshes.clone().into_iter().zip(CUBE_FACES) {
        aim(&mut stage, marker.position);
        let (picture, color) = (stage.picture(), marker.color.unwrap().0.truncate().as_dvec3());
        assert_pixel(&picture, stage.center(), color, face.name);
        assert_pixel(&picture, stage.center() + DVec2::X * 20.0, DVec3::ZERO, face.name);
    }
}

#[test]
fn each_pixel_looks_along_its_reflected_ray_from_either_side_of_the_glass() {
    let stage = Stage::new("sky.path = 'compass'\nmirror = { size = [900, 900], resolution = 64 }").seen_from(EYE);
    let directions = CUBE_FACES.map(|face| face.forward.as_dvec3()).into_iter().chain([DVec3::new(1.0, -1.0, 1.0)]);
    for direction in directions {
        for settings in ["camera.fov=20", "camera.orthographic=true camera.fov=10 picture.antialias=on"] {
            let mut stage = stage.with(settings);
            let normal = aim(&mut stage, direction);
            let expected = paint(stage.size(), |at| compass_color(stage.ray(at).direction.reflect(normal)));
            assert_alike(&stage.picture(), &expected, (1.0, 2), &format!("towards {direction}, {settings}"));
            stage.scene.mirror.as_mut().unwrap().rotation.x += 180.0;
            assert_alike(&stage.picture(), &expected, (1.0, 2), &format!("its back, towards {direction}"));
        }
    }
}

#[test]
fn the_mode_changes_the_glass_and_nothing_else() {
    let stage = gallery();
    let mirror = stage.scene.mirror.clone().unwrap();
    let is_glass = |x: u32, y: u32| {
        let ray = stage.ray(DVec2::new(x.into(), y.into()) + 0.5);
        let hit = ray.meets_plane(mirror.position, mirror.placement().z_axis);
        mirror.placement().inverse().transform_point3(hit).truncate().abs().cmplt(mirror.size / 2.0 + 0.05).all()
    };
    for antialias in ["off", "on"] {
        let showing = |mode| stage.with(&format!("picture.antialias={antialias} mirror.shows={mode}")).picture();
        let plain = showing("plain");
        for mode in ["contours", "fireflies"] {
            let other = showing(mode);
            let changed: Vec<_> = other.enumerate_pixels().filter(|&(x, y, pixel)| plain[(x, y)] != *pixel).collect();
            assert!(changed.len() > 20, "{mode} changes only {} pixels", changed.len());
            assert!(changed.iter().all(|&(x, y, _)| is_glass(x, y)), "{mode} shows outside the glass");
        }
    }
}

#[test]
fn shortcuts_match_the_exhaustive_picture_in_any_pose() {
    let mut random = seeded(2);
    for pose in 0..60 {
        // So few slices are always whole polygons, which keeps the volume's own shortcuts out of this comparison.
        let mut stage = gallery().with("volume.0.slices=3").seen_from(random_vector(&mut random, -6.0..6.0));
        stage.scene.camera.orthographic = pose % 7 == 0;
        stage.scene.camera.fov = random.random_range(10.0..120.0);
        stage.scene.picture.antialias = random.random();
        stage.scene.lines.width = random.random_range(1.0..7.0);
        let mirror = stage.scene.mirror.as_mut().unwrap();
        mirror.position = random_vector(&mut random, -1.0..1.0);
        mirror.size = random_vector(&mut random, 0.3..9.0).truncate();
        mirror.resolution = [1, 4, 7, 32, 64][random.random_range(0..5)];
        mirror.shows = Shows::ALL[pose % 3].0;
        let onwards = (mirror.position - stage.scene.camera.eye.unwrap()).normalize();
        let anywhere = random_vector(&mut random, -1.0..1.0);
        let (grazing, seam, corner) = (onwards + anywhere * 0.1, anywhere.signum().with_y(0.0), anywhere.signum());
        aim(&mut stage, [anywhere, grazing, seam, corner][pose % 4]);
        // Drawn first, so that it cannot find the right texels left over in a pooled texture.
        let quick = stage.picture();
        assert_same(&quick, &stage.with("render.exhaustive=true").picture(), &format!("pose {pose}"));
    }
}

#[test]
fn a_small_part_of_a_large_face_is_cleared_of_earlier_frames() {
    let stage = gallery().with("volume.0.slices=3 mirror.resolution=512 mirror.size=1.2,1 camera.fov=25");
    for settings in ["", "picture.antialias=on", "mirror.shows=contours picture.background=0.5,0.3,0.1"] {
        for turn in [-6, 0, 8] {
            let stage = stage.with(settings).with(&format!("mirror.rotation.1={turn} mesh.1.position.0={}", turn / 6));
            assert_same(&stage.picture(), &stage.with("render.exhaustive=true").picture(), settings);
        }
    }
}

#[test]
fn a_mirror_costs_only_the_faces_that_it_shows() {
    let faces_drawn = |settings: &str| {
        let stage = gallery().with("render.cubemap=six-pass mirror.shows=fireflies").with(settings);
        let passes = with_new_renderer(|renderer| stage.passes(renderer));
        let count = |name: &str| passes.iter().filter(|pass| pass.starts_with(name)).count();
        (count("cube surfaces"), count("cube") + count("fireflies") > 0)
    };
    assert_eq!(faces_drawn("render.exhaustive=true"), (6, true));
    assert_eq!(faces_drawn("mirror.size=1,1"), (1, true));
    for out_of_sight in ["=0,0,20", "=40,0,0", "=0,0,20 camera.orthographic=true"] {
        assert_eq!(faces_drawn(&format!("mirror.position{out_of_sight}")), (0, false), "{out_of_sight}");
    }
}

#[test]
fn a_reflection_finer_than_the_pixels_is_averaged() {
    let mut stage =
        Stage::new("sky.path = 'stripes'\nmirror = { size = [90, 90], resolution = 512 }").with("picture.size=12,12");
    // Some six stripes to a pixel.
    stage
        .assets
        .insert_sky("stripes", Sky::paint(512, |direction| Vec3::splat(0.5 + 0.5 * (830.0 * direction.x).sin())));
    let picture = stage.picture();
    assert!(
        picture.pixels().all(|pixel| pixel[0].abs_diff(128) <= 10),
        "{:?}",
        picture.rows().next().unwrap().collect::<Vec<_>>()
    );
}

#[test]
fn contours_can_leave_scenery_out_and_take_each_meshs_colour() {
    let stage = Stage::new(
        "mirror = { size = [9, 9], resolution = 256, shows = 'contours', colored_contours = true }
         lines.width = 4
         mesh = [
             { path = 'ball', position = [-2, 0, 20], color = 'red' },
             { path = 'ball', position = [2, 0, 20], color = 'lime' },
             { path = 'ball', position = [0, 2, 20], color = 'blue', scenery = true },
         ]",
    );
    let colors_in = |stage: &Stage| {
        let picture = stage.picture();
        [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]]
            .map(|color| picture.pixels().any(|pixel| pixel.0[..3] == color))
    };
    assert_eq!(colors_in(&stage), [true, true, false, false]);
    assert_eq!(colors_in(&stage.with("mesh.2.scenery=false")), [true, true, true, false]);
    assert_eq!(colors_in(&stage.with("mirror.colored_contours=false")), [false, false, false, true]);
}
