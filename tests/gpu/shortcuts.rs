//! Each volume engine against its own exhaustive picture, on random volumes, transfer functions and views.

use lampyr::data::{TransferFunction, Volume, Voxels};
use lampyr::glam::{DAffine3, DMat3, DVec3, UVec3, Vec3};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::support::*;

const ENGINES: [&str; 2] = ["rays", "slices"];

#[derive(Clone, Copy, PartialEq)]
enum Twist {
    None,
    /// A mesh runs through it, planes cut it, and the light is to one side.
    Crowded,
    /// Some voxels are NaN.
    Gaps,
    LongSteps,
}

/// From 0 to 1: a few balls, hard and soft, in empty space, with a sheet, a thread and specks of one voxel.
fn random_field(random: &mut Random, size: UVec3) -> Vec<f64> {
    let mut ball = || {
        let center = random_vector(random, 0.1..0.9) * size.as_dvec3();
        (center, random.random_range(8.0..22.0), random.random_range(0.3..8.0), random.random_range(0.4..1.0))
    };
    let balls: Vec<(DVec3, f64, f64, f64)> = (0..3).map(|_| ball()).collect();
    let spots = [(); 6].map(|()| (random_vector(random, 0.0..1.0) * size.as_dvec3()).as_uvec3());
    let value = |voxel: UVec3| {
        let is_sheet = voxel.y == spots[0].y && voxel.chebyshev_distance(spots[0]) < 7;
        let is_thin = is_sheet || voxel.truncate() == spots[1].truncate() || spots.contains(&voxel);
        let of_ball = |&(center, radius, edge, height): &(DVec3, f64, f64, f64)| {
            height * ((radius - center.distance(voxel.as_dvec3())) / edge).clamp(0.0, 1.0)
        };
        balls.iter().map(of_ball).fold(f64::from(is_thin), f64::max)
    };
    voxels_of(size).map(value).collect()
}

/// A volume about 50 units wide, and the values that stand for 0 and 1 in it.
fn random_volume(random: &mut Random, kind: u64, twist: Twist) -> (Volume, [f32; 2]) {
    let size = random_vector(random, 24.0..64.0).as_uvec3();
    let field = random_field(random, size).into_iter();
    let is_gap = |index: usize| twist == Twist::Gaps && ((index / 300).is_multiple_of(23) || index.is_multiple_of(997));
    let (voxels, range) = match if twist == Twist::Gaps { 3 } else { kind % 4 } {
        0 => (Voxels::U8(field.map(|value| (value * 255.0) as u8).collect()), [0.0, 255.0]),
        1 => (Voxels::I16(field.map(|value| (value * 4000.0 - 1000.0) as i16).collect()), [-1000.0, 3000.0]),
        2 => (Voxels::U16(field.map(|value| (value * 65535.0) as u16).collect()), [0.0, 65535.0]),
        _ => {
            let float = |(index, value)| if is_gap(index) { f32::NAN } else { value as f32 * 1e-3 + 2e-3 };
            (Voxels::F32(field.enumerate().map(float).collect()), [2e-3, 3e-3])
        }
    };
    let shear = if random.random_bool(0.4) { 0.35 } else { 1e-30 };
    let [x, y, z] = DVec3::AXES.map(|axis| axis + random_vector(random, -shear..shear) * (1.0 - axis));
    let axes = DMat3::from_cols(x, y, z) * DMat3::from_diagonal(random_vector(random, 0.6..1.7));
    (Volume::new(size, voxels, DAffine3::from_mat3(axes)).unwrap(), range)
}

/// A ramp, a wide band, or a narrow one.
fn random_transfer(random: &mut Random, [zero, one]: [f32; 2]) -> TransferFunction {
    let (start, opacity) = (random.random_range(0.03..0.33), random.random_range(0.3..1.0f32));
    let opacities = match random.random_range(0..4) {
        0 => vec![(start, 0.0), (start + 0.05, opacity)],
        1 => vec![(start, 0.0), (1.0, 0.4 * opacity)],
        2 => vec![(start, 0.0), (start + 0.1, opacity), (start + 0.3, 0.0)],
        _ => vec![(start, 0.0), (start + 0.01, opacity), (start + 0.02, 0.0)],
    };
    let value = |fraction: f32| zero + fraction * (one - zero);
    TransferFunction {
        colors: [0.0, 0.3, 0.6, 1.0].map(|at| (value(at), random_vector(random, 0.2..1.0).as_vec3())).into(),
        opacities: opacities.into_iter().map(|(at, opacity)| (value(at), opacity)).collect(),
    }
}

fn random_stage(seed: u64, twist: Twist) -> Stage {
    let random = &mut seeded(seed);
    let (volume, range) = random_volume(random, seed, twist);
    let company = "light.position = [90, 200, 60]
        mesh = [{ path = 'ball', scale = [40, 6, 9], rotation = [0, 20, 30], unlit = true, color = 'teal' }]";
    let mut stage = Stage::new(if twist == Twist::Crowded { company } else { "" });
    stage = stage.with_unlit_slices(volume, random_transfer(random, range));
    if twist == Twist::Crowded {
        stage.scene.clip =
            [12.0, 20.0].map(|distance| random_vector(random, -1.0..1.0).normalize().extend(distance)).into();
    }
    let steps = if twist == Twist::LongSteps { [2.5, 4.0, 9.0] } else { [1.0, 0.4, 2.0] };
    stage.scene.volumes[0].step = steps[random.random_range(0..3)];
    let (anywhere, axis) = (random_vector(random, -1.0..1.0).normalize(), DVec3::AXES[random.random_range(0..3)]);
    match seed % 5 {
        0 => stage.seen_from(anywhere * 14.0).with("camera.fov=100"),
        1 => stage.seen_from(anywhere * 140.0).with("camera.orthographic=true"),
        2 => stage.seen_from(axis * 140.0).with("camera.orthographic=true"),
        3 => stage.seen_from(-axis * 80.0).with("camera.fov=60"),
        _ => stage.seen_from(anywhere * 130.0),
    }
}

/// Twenty seeds meet every type of voxel with every kind of view.
fn assert_shortcuts_change_nothing(engines: &[&str], settings: &str, twist: Twist) {
    for engine in engines {
        let mut shown = 0;
        for seed in 0..20 {
            let seed = seed + 20 * twist as u64;
            let stage = random_stage(seed, twist).with(&format!("render.engine={engine} {settings}"));
            let exhaustive = stage.with("render.exhaustive=true").picture();
            assert_faithful(&stage.picture(), &exhaustive, &format!("seed {seed}, by {engine}, with {settings}"));
            shown += usize::from(lit_pixels(&exhaustive) > 200);
        }
        assert!(shown >= 15, "only {shown} pictures show anything");
    }
}

#[test]
fn blending() {
    assert_shortcuts_change_nothing(&ENGINES, "", Twist::None);
}

#[test]
fn lit_blending_among_meshes_and_clip_planes() {
    assert_shortcuts_change_nothing(&ENGINES, "volume.0.shade=true", Twist::Crowded);
}

#[test]
fn blending_with_gaps() {
    assert_shortcuts_change_nothing(&ENGINES, "", Twist::Gaps);
}

#[test]
fn blending_with_long_steps() {
    assert_shortcuts_change_nothing(&ENGINES, "", Twist::LongSteps);
}

#[test]
fn volumes_that_overlap() {
    for seed in 0..8 {
        let twist = [Twist::None, Twist::Crowded, Twist::Gaps][seed as usize % 3];
        let random = &mut seeded(100 + seed);
        let (volume, range) = random_volume(random, seed / 2, Twist::None);
        let mut stage = random_stage(seed, twist).with_unlit_slices(volume, random_transfer(random, range));
        stage.scene.volumes[1].position += random_vector(random, -25.0..25.0);
        let stage = stage.with(["", "volume.1.shade=true", "", "volume.1.mode=iso"][seed as usize % 4]);
        let stage = stage.with("render.engine=rays");
        assert!(!with_renderer(|renderer| stage.passes(renderer)).contains(&"main slices".into()));
        assert_faithful(&stage.picture(), &stage.with("render.exhaustive=true").picture(), &format!("seed {seed}"));
    }
}

#[test]
fn rays_and_slices_mix_volumes_alike() {
    let mut stage =
        smooth_ball().with("volume.0.shade=true volume.0.step=0.25").seen_from(DVec3::new(50.0, 40.0, 70.0));
    stage
        .assets
        .insert_transfer("blue", TransferFunction { opacities: vec![(0.1, 0.0), (1.0, 0.1)], ..fog(Vec3::Z, 0.0) });
    stage
        .scene
        .volumes
        .extend(stage.with("volume.0.scale=0.7 volume.0.position=-5,-9,-8 volume.0.transfer=blue").scene.volumes);
    for settings in ["", "volume.1.shade=false camera.orthographic=true"] {
        let stage = stage.with(settings);
        assert_faithful(&stage.with("render.engine=rays").picture(), &stage.picture(), settings);
    }
    let mut crowd = stage.clone();
    for (place, transfer) in [("-15,-4,-12", "volume 0"), ("-6,-16,-3", "blue"), ("-9,-9,2", "volume 0")] {
        let mut smaller = stage.with(&format!("volume.1.scale=0.5 volume.1.position={place}")).scene.volumes.remove(1);
        smaller.transfer = Some(transfer.into());
        crowd.scene.volumes.push(smaller);
        let what = format!("{} volumes", crowd.scene.volumes.len());
        assert_faithful(&crowd.with("render.engine=rays").picture(), &crowd.picture(), &what);
    }
    // Slices find which of two surfaces is nearer only to within a step, so a few pixels where they meet differ.
    for settings in ["volume.0.mode=iso", "volume.0.mode=iso volume.1.mode=iso camera.orthographic=true"] {
        let stage = stage.with(settings);
        assert_alike(&stage.with("render.engine=rays").picture(), &stage.picture(), (0.3, 5), settings);
    }
}

#[test]
fn maxima() {
    for twist in [Twist::None, Twist::Crowded, Twist::Gaps] {
        assert_shortcuts_change_nothing(&["rays"], "volume.0.mode=mip", twist);
    }
}

#[test]
fn isosurfaces() {
    for twist in [Twist::None, Twist::Crowded] {
        assert_shortcuts_change_nothing(&ENGINES, "volume.0.mode=iso volume.0.shade=true", twist);
    }
}

#[test]
fn rays_and_slices_give_the_same_picture() {
    // Where the box cuts through matter, slices end at their last plane and rays at the box.
    let stage = smooth_ball().with("volume.0.shade=true");
    for settings in ["", "volume.0.step=0.5 camera.orthographic=true", "volume.0.mode=iso"] {
        let stage = stage.seen_from(DVec3::new(50.0, 40.0, 70.0)).with(settings);
        assert_faithful(&stage.with("render.engine=rays").picture(), &stage.picture(), settings);
    }
}

#[test]
fn long_work_is_submitted_in_parts_with_the_same_picture() {
    let size = UVec3::new(8, 8, 1000);
    let voxels = Voxels::U8(voxels_of(size).map(|voxel| (voxel.x * 10 + voxel.y * 25) as u8).collect());
    let volume = Volume::with_spacing(size, voxels, DVec3::new(100.0, 100.0, 1.0)).unwrap();
    let transfer = TransferFunction { opacities: vec![(0.0, 0.99)], ..red_to_green(0.0, 255.0) };
    let stage = Stage::new("").with_unlit_slices(volume, transfer).seen_from(DVec3::Z * 1400.0);
    for engine in ENGINES {
        let whole = stage.with(&format!("render.engine={engine} camera.orthographic=true picture.size=200,200"));
        let (picture, report) = with_renderer(|renderer| whole.with("volume.0.slices=16384").draw(renderer));
        assert!(report.passes.iter().filter(|pass| pass.0 == format!("main {engine}")).count() > 1, "{engine}");
        assert_faithful(&picture, &whole.picture(), engine);
    }
}

#[test]
fn an_orbit_creates_no_resources() {
    for settings in ["render.engine=rays", "render.engine=slices", "volume.0.slices=300"] {
        let stage = smooth_ball().with(settings);
        let created = with_new_renderer(|renderer| {
            let eye = |frame: u32| DVec3::new(f64::from(frame).sin(), 0.1 * f64::from(frame), f64::from(frame).cos());
            (0..12)
                .map(|frame| stage.seen_from(eye(frame) * 90.0).draw(renderer).1.resources_created)
                .collect::<Vec<_>>()
        });
        assert!(created[0] > 0 && created[2..] == [0; 10], "{settings}: {created:?}");
    }
}

#[test]
fn slabs_are_kept_until_the_view_or_the_transfer_function_changes() {
    let still = random_stage(4, Twist::None);
    let mut refilled = still.clone();
    refilled.assets.insert_transfer("volume 0", fog(DVec3::ONE.as_vec3(), 0.02));
    let moved = still.seen_from(still.eye() * 1.1);
    let frames = [&still, &still.with("time=5"), &refilled, &refilled, &still, &moved, &moved];
    let drawn = with_new_renderer(|renderer| frames.map(|stage| stage.draw(renderer)));
    let cuts = drawn.each_ref().map(|(_, report)| report.passes.iter().any(|pass| pass.0.ends_with("slice polygons")));
    assert_eq!(cuts, [true, false, true, false, true, true, false]);
    for (stage, (picture, _)) in frames.iter().zip(&drawn) {
        assert_faithful(picture, &stage.with("render.exhaustive=true").picture(), "kept slabs");
    }
}
