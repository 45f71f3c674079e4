//! Every kind of content in every kind of view, against a twin behind the glass.

use lampyr::data::Mesh;
use lampyr::glam::{DVec2, DVec3, Vec3};
use lampyr::scene::{Mirror, Pose, Scale, ShownIn};

use crate::support::*;

/// Each is about two units across, at (4, 4, 4).
fn contents() -> Vec<(&'static str, Stage)> {
    let mesh = |settings: &str| Stage::new("mesh = [{ path = 'ball', position = [4, 4, 4] }]").with(settings);
    let volume =
        |settings: &str| smooth_ball().with("volume.0.scale=0.08 volume.0.position=2.4,2.4,2.4").with(settings);
    let dots = Mesh::new(ball(6).positions().into(), Vec::new()).unwrap();
    let mut swarm = Stage::new("time = 9\nfireflies = { count = 40, size = 0.3, shown_in = 'both' }");
    for (curve, turn) in swarm.scene.fireflies.as_mut().unwrap().curves.iter_mut().zip(0..) {
        let aside = DVec2::from_angle(f64::from(turn) * 1.26).extend(0.0);
        curve[1..].copy_from_slice(&[DVec3::splat(4.0), 4.0 + aside, 4.0 + 2.0 * aside]);
    }
    let all = [
        ("a ramped mesh", mesh("mesh.0.color=blue mesh.0.ramp.color=yellow")),
        ("a scan-converted mesh", mesh("render.raster=scanline mesh.0.scale=1.5,1,0.6")),
        ("lines", mesh("mesh.0.style=lines")),
        ("points", mesh("mesh.0.unlit=true").with_model("ball", dots)),
        ("slices", volume("")),
        ("rays", volume("render.engine=rays volume.0.shade=true")),
        ("a maximum", volume("volume.0.mode=mip")),
        ("an isosurface", volume("volume.0.mode=iso volume.0.shade=true")),
        ("fireflies", swarm),
    ];
    all.map(|(name, stage)| (name, stage.with("light.position=1,7,3 picture.antialias=on"))).into()
}

/// The same scene on the other side of the plane z = 0.
fn twin_of(stage: &Stage) -> Stage {
    const FLIP: DVec3 = DVec3::new(1.0, 1.0, -1.0);
    let flip = |position: &mut DVec3, scale: &mut Scale| {
        (*position, *scale) = (*position * FLIP, Scale::Axes(scale.factors() * FLIP));
    };
    let mut twin = stage.clone();
    let scene = &mut twin.scene;
    scene.meshes.iter_mut().for_each(|mesh| flip(&mut mesh.position, &mut mesh.scale));
    scene.volumes.iter_mut().for_each(|volume| flip(&mut volume.position, &mut volume.scale));
    let curves = scene.fireflies.iter_mut().flat_map(|swarm| swarm.curves.as_flattened_mut());
    curves.chain(&mut scene.light.position).for_each(|point| *point *= FLIP);
    twin
}

/// With a mirror in the plane z = 0 that fills the view, and in which alone its content shows.
fn mirrored(stage: &Stage, settings: &str) -> Stage {
    let mut stage = stage.clone();
    let scene = &mut stage.scene;
    scene.mirror = Some(Mirror { size: DVec2::splat(60.0), ..Mirror::default() });
    scene.meshes.iter_mut().for_each(|mesh| mesh.shown_in = ShownIn::Mirror);
    scene.volumes.iter_mut().for_each(|volume| volume.shown_in = ShownIn::Mirror);
    let has_fireflies = scene.fireflies.iter_mut().map(|swarm| swarm.shown_in = None).count() > 0;
    stage.with(if has_fireflies { "mirror.shows=fireflies" } else { "" }).with(settings)
}

fn facing_the_twin(stage: &Stage, eye: DVec3) -> Stage {
    let mut stage = stage.clone();
    stage.scene.camera.place(Pose { eye, target: DVec3::new(4.0, 4.0, -4.0), up: DVec3::Y });
    stage
}

#[test]
fn the_planar_mirror_equals_a_twin_behind_the_glass() {
    for (name, stage) in contents() {
        for settings in ["", "camera.orthographic=true picture.antialias=off"] {
            let stage = facing_the_twin(&stage.with(settings), DVec3::new(0.0, 1.0, 5.0)).with("camera.fov=20");
            let twin = twin_of(&stage).picture();
            assert!(lit_pixels(&twin) > 100, "{name} cannot be seen");
            let what = format!("{name} with {settings}");
            assert_alike(&mirrored(&stage, "mirror.reflection=planar").picture(), &twin, (0.1, 3), &what);
        }
    }
}

#[test]
fn a_planar_mirror_of_contours_equals_a_twin_in_lines() {
    let stage = facing_the_twin(&contents()[0].1, DVec3::new(0.0, 1.0, 5.0));
    for rule in ["forward", "eye"] {
        let stage = stage.with(&format!("lines.rule={rule}"));
        let twin = twin_of(&stage).with("mesh.0.style=lines").picture();
        assert_alike(
            &mirrored(&stage, "mirror.reflection=planar mirror.shows=contours").picture(),
            &twin,
            (0.1, 3),
            rule,
        );
    }
}

/// From the glass's centre a cubemap has no parallax, and (4, 4, 4) lies where three of its faces meet.
fn assert_cubemap_has_no_seams(path: &str) {
    for (name, stage) in contents() {
        let stage = facing_the_twin(&stage, DVec3::new(-0.002, -0.002, 0.002)).with("camera.fov=25");
        // A texel there is 0.5 to 0.8 pixels wide, and a line is measured in texels.
        let settings = format!("render.cubemap={path} mirror.resolution=256 lines.width=2.8 picture.antialias=off");
        let mut in_glass = mirrored(&stage, &settings);
        in_glass.scene.mirror.as_mut().unwrap().size = DVec2::ONE;
        in_glass.scene.camera.target = Some(DVec3::ZERO);
        let [cubic, twin] = [in_glass, twin_of(&stage)].map(|stage| stage.picture());
        let blurred = |picture| lampyr::image::imageops::blur(picture, 2.0);
        assert!(lit_pixels(&cubic) > 200, "{name} cannot be seen");
        assert_alike(&blurred(&cubic), &blurred(&twin), if name == "lines" { (2.0, 24) } else { (1.0, 10) }, name);
    }
}

#[test]
fn six_passes_show_every_kind_of_content_without_seams() {
    assert_cubemap_has_no_seams("six-pass");
}

#[test]
#[ignore = "needs a driver on which multiview works"]
fn multiview_shows_every_kind_of_content_without_seams() {
    assert_cubemap_has_no_seams("multiview");
}

#[test]
fn a_planar_mirror_reflects_only_what_is_before_its_glass() {
    for (name, stage) in contents().into_iter().filter(|content| content.0 != "fireflies") {
        let stage = facing_the_twin(&stage, DVec3::new(1.0, 3.0, 9.0));
        let mut crossing = mirrored(&stage, "mirror.reflection=planar");
        let mut twin = twin_of(&stage);
        twin.scene.clip = vec![DVec3::Z.extend(-4.3)];
        // Moving the glass forward moves its twin twice as far, which is the same as moving the eye back.
        crossing.scene.mirror.as_mut().unwrap().position.z = 4.3;
        let [eye, target] = [DVec3::new(1.0, 3.0, 9.0), DVec3::new(4.0, 4.0, 4.0)];
        crossing.scene.camera.place(Pose { eye, target, up: DVec3::Y });
        twin.scene.camera.place(Pose { eye: eye - DVec3::Z * 8.6, target: target - DVec3::Z * 8.6, up: DVec3::Y });
        let twin = twin.picture();
        assert!(lit_pixels(&twin) > 50, "{name} cannot be seen");
        assert_alike(&crossing.picture(), &twin, (0.1, 3), name);
    }
    let swarm =
        mirrored(&contents()[8].1, "mirror.reflection=planar mirror.position=0,0,4.5").seen_from(DVec3::Z * 9.0);
    assert_eq!(lit_pixels(&swarm.with("camera.fov=100").picture()), 0, "fireflies behind the glass");
}

#[test]
fn a_planar_mirrors_shortcuts_match_the_exhaustive_picture_from_either_side() {
    let stage = gallery().with("volume.0.slices=3 mirror.reflection=planar mirror.shows=fireflies lines.width=5");
    let mut random = seeded(8);
    for pose in 0..16 {
        let mut stage = stage.seen_from(random_vector(&mut random, -6.0..6.0));
        stage.scene.camera.orthographic = pose % 5 == 0;
        stage.scene.mirror.as_mut().unwrap().rotation = random_vector(&mut random, -90.0..90.0);
        assert_same(&stage.picture(), &stage.with("render.exhaustive=true").picture(), &format!("pose {pose}"));
    }
}

#[test]
fn an_object_shows_in_the_world_in_the_mirror_or_in_both() {
    let meshes =
        "mirror = { size = [20, 20], resolution = 64 }\nmesh = [{ path = 'ball', position = [0, 0, 2], scale = 0.7 }]";
    let mesh = Stage::new(meshes).with("mesh.0.unlit=true mesh.0.color=white");
    let mut volume = Stage::new("mirror = { size = [20, 20], resolution = 64 }")
        .with_unlit_slices(uniform_volume([4; 3], DVec3::splat(0.3)), fog(Vec3::ONE, 1.0));
    volume.scene.volumes[0].position.z += 2.0;
    for (object, stage) in [("mesh", mesh), ("volume", volume)] {
        // Each mirror's own line of sight to the object's image.
        for (reflection, image) in [("planar", DVec3::new(0.0, 0.0, -2.0)), ("cubemap", DVec3::new(4.0, 0.0, 0.0))] {
            let stage = stage.seen_from(DVec3::new(4.0, 0.0, 5.0)).with("camera.fov=90");
            for (shown_in, levels) in [("world", [1.0, 0.0]), ("mirror", [0.0, 1.0]), ("both", [1.0, 1.0])] {
                let settings = format!("mirror.reflection={reflection} {object}.0.shown_in={shown_in}");
                let picture = stage.with(&settings).picture();
                for (point, level) in [DVec3::Z * 2.0, image].into_iter().zip(levels) {
                    assert_pixel(&picture, stage.project(point), DVec3::splat(level), &settings);
                }
            }
        }
    }
}

#[test]
fn fireflies_may_fly_in_the_world_beside_a_mirror() {
    let stage = Stage::new("time = 9\nfireflies.count = 50").with("camera.fov=90");
    let alone = stage.picture();
    let stage = stage.with("mirror.position=0,0,50 mirror.shows=fireflies");
    assert_eq!(lit_pixels(&stage.picture()), 0);
    assert_alike(&stage.with("fireflies.shown_in=world").picture(), &alone, (0.01, 1), "in the world");
}

#[test]
fn a_volume_dims_a_firefly_by_what_lies_between_it_and_the_eye() {
    // Fireflies that never leave the origin, and a black slab whose ten voxels let 0.9¹⁰ of the light through.
    let mut swarm = Stage::new("time = 9\nfireflies = { count = 1, size = 1 }\nmesh = [{ path = 'square' }]");
    swarm.scene.fireflies.as_mut().unwrap().curves = [[DVec3::ZERO; 4]; 5];
    let swarm = swarm.with("mesh.0.position=1,0,3 mesh.0.color=black mesh.0.unlit=true");
    let at = swarm.center() - DVec2::new(5.5, 0.5);
    for settings in ["render.engine=slices", "render.engine=rays picture.antialias=on"] {
        let clear = swarm.with(settings).picture()[(at.x as u32, at.y as u32)].0.map(|level| f64::from(level) / 255.0);
        assert!(clear[0] > 0.25, "{clear:?}");
        for (back, voxels_before) in [(-1.5, 0), (-0.7, 3), (0.5, 10)] {
            let stage =
                swarm.clone().with_unlit_slices(uniform_volume([30, 30, 10], DVec3::splat(0.1)), fog(Vec3::ZERO, 0.1));
            let stage = stage.with(settings).with(&format!("volume.0.position.2={back}"));
            let (picture, what) = (stage.picture(), format!("{voxels_before} voxels with {settings}"));
            assert_pixel(&picture, at, DVec3::from_slice(&clear) * 0.9f64.powi(voxels_before), &what);
            assert_pixel(&picture, stage.center() + 2.0, DVec3::ZERO, "behind the square");
        }
    }
}

#[test]
fn a_mirror_with_no_frame_and_no_sky_has_a_hairline_round_it() {
    for settings in ["", "mirror.reflection=planar picture.antialias=on", "picture.background=white"] {
        let stage = Stage::new("mirror = { size = [2, 2], resolution = 8 }").with(settings);
        let (picture, edge) = (stage.picture(), stage.project(DVec3::X) - DVec2::X * 0.8);
        let background = picture[(0, 0)];
        assert!(picture[(edge.x as u32, edge.y as u32)][0].abs_diff(background[0]) > 100, "{settings}");
        assert_eq!(picture[(edge.x as u32 - 3, edge.y as u32)], background, "{settings}");
    }
}
