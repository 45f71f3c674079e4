//! Known answers for maxima, isosurfaces and lighting, and for volumes that are awkward to sample.

use lampyr::data::{TransferFunction, Volume, Voxels};
use lampyr::glam::{DVec2, DVec3, UVec3, Vec3};

use crate::support::*;

const ENGINES: [&str; 2] = ["render.engine=rays", "render.engine=slices"];

fn floats(size: [u32; 3], value: impl Fn(UVec3) -> f32) -> Volume {
    Volume::with_spacing(size.into(), Voxels::F32(voxels_of(size.into()).map(value).collect()), DVec3::ONE).unwrap()
}

/// Every line along Z runs through `values`.
fn layered(values: &[f32]) -> Volume {
    floats([8, 8, values.len() as u32], |voxel| values[voxel.z as usize])
}

#[test]
fn a_maximum_is_the_colour_times_the_opacity_of_the_greatest_value() {
    let transfer = TransferFunction { opacities: vec![(0.0, 0.2), (100.0, 0.6)], ..red_to_green(0.0, 100.0) };
    for (values, color) in [
        ([10.0, 75.0, 30.0, 0.0], DVec3::new(0.25, 0.75, 0.0) * 0.5),
        ([10.0, f32::NAN, 50.0, 0.0], DVec3::new(0.5, 0.5, 0.0) * 0.4),
        ([10.0, 9000.0, 30.0, 0.0], DVec3::Y * 0.6),
        ([f32::NAN; 4], DVec3::ZERO),
    ] {
        assert_center(
            &face_on(layered(&values), transfer.clone()).with("volume.0.mode=mip"),
            color,
            &format!("{values:?}"),
        );
    }
    let far_below = floats([8, 8, 4], |voxel| if voxel == UVec3::ZERO { 100.0 } else { -9000.0 });
    assert_center(&face_on(far_below, transfer).with("volume.0.mode=mip"), DVec3::X * 0.2, "below the function");
}

#[test]
fn a_maximum_is_grey_unless_a_function_is_named() {
    let mut stage = smooth_ball().with("volume.0.mode=mip");
    stage.scene.volumes[0].transfer = None;
    let picture = stage.picture();
    assert!(picture.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]));
    assert_pixel(&picture, stage.center(), DVec3::ONE, "the middle");
}

/// Phong's formula with a volume's constants, on a white sphere about the origin. Black where the ray misses.
fn lit_sphere(ray: Ray, radius: f64, light: DVec3) -> DVec3 {
    let nearest = ray.origin.reject_from_normalized(ray.direction);
    if nearest.length() > radius {
        return DVec3::ZERO;
    }
    let point = nearest - ray.direction * (radius * radius - nearest.length_squared()).sqrt();
    let (normal, to_light) = (point / radius, (light - point).normalize());
    let highlight = to_light.reflect(normal).dot(ray.direction).max(0.0).powi(32);
    let lit = if normal.dot(to_light) > 0.0 { 0.78 * normal.dot(to_light) + 0.22 * highlight } else { 0.0 };
    DVec3::splat(0.3 + lit)
}

#[test]
fn an_isosurface_of_distance_is_a_sphere_lit_by_phongs_formula() {
    // Tall voxels, so that a gradient taken in the wrong space would show.
    let (size, spacing) = (UVec3::new(40, 20, 40), DVec3::new(1.0, 2.0, 1.0));
    let depth = |voxel: UVec3| 30.0 - ((voxel.as_dvec3() + 0.5) * spacing - 20.0).length() as f32;
    let volume = Volume::with_spacing(size, Voxels::F32(voxels_of(size).map(depth).collect()), spacing).unwrap();
    let stage = Stage::new("").with_unlit_slices(volume, fog(Vec3::ONE, 0.1)).seen_from(DVec3::new(30.0, 20.0, 60.0));
    let stage = stage.with("volume.0.mode=iso volume.0.iso=14 volume.0.shade=true camera.fov=16");
    for (settings, light) in [("", stage.eye()), ("light.position=-20,70,50", DVec3::new(-20.0, 70.0, 50.0))] {
        let expected = paint(stage.size(), |at| lit_sphere(stage.ray(at), 16.0, light));
        for engine in ENGINES {
            assert_alike(
                &stage.with(settings).with(engine).picture(),
                &expected,
                (1.0, 4),
                &format!("{engine} {settings}"),
            );
        }
    }
}

#[test]
fn a_blended_slope_is_lit_by_its_gradient_and_a_constant_volume_evenly() {
    let slope = floats([16; 3], |voxel| (3 * voxel.x + 4 * voxel.z) as f32);
    // Cut back from the box's face, where a gradient has only one side to be taken from.
    let mut stage = face_on(slope, fog(Vec3::X, 0.95)).with("volume.0.shade=true");
    stage.assets.insert_transfer(
        "volume 0",
        TransferFunction {
            colors: vec![(0.0, Vec3::ZERO), (1.0, Vec3::X), (104.0, Vec3::X), (105.0, Vec3::ZERO)],
            ..fog(Vec3::X, 0.95)
        },
    );
    stage.scene.clip = vec![DVec3::Z.extend(4.0)];
    let steepness = (10.0f64 / 105.0).powi(2);
    let share = steepness / (steepness + 0.012 * 0.012);
    assert_center(&stage.with(ENGINES[0]), DVec3::X * (share * (0.3 + 0.78 * 0.8) + (1.0 - share) * 0.8), "a slope");
    let flat = face_on(uniform_volume([8; 3], DVec3::ONE), fog(Vec3::X, 0.95)).with("volume.0.shade=true");
    assert_center(&flat.with(ENGINES[0]), DVec3::X * 0.8, "no slope");
}

#[test]
fn a_wild_outlier_changes_nothing_else_though_gradients_are_then_measured_and_not_stored() {
    let stage = smooth_ball().with("render.engine=rays volume.0.shade=true");
    for outlier in [-3e38, -1e9] {
        let mut spoiled = stage.clone();
        spoiled
            .assets
            .insert_volume("volume 0", floats([40; 3], |at| if at == UVec3::ZERO { outlier } else { ball_value(at) }));
        for mode in ["volume.0.mode=composite", "volume.0.mode=iso"] {
            assert_faithful(&spoiled.with(mode).picture(), &stage.with(mode).picture(), &format!("{outlier} {mode}"));
        }
    }
}

#[test]
fn nan_is_transparent_and_does_not_spread() {
    // The left half is missing, and so are the nearer four of ten layers on the right.
    let holed = floats([8, 8, 10], |voxel| if voxel.x < 4 || voxel.z >= 6 { f32::NAN } else { 50.0 + voxel.y as f32 });
    let transfer = TransferFunction { colors: vec![(49.0, Vec3::Z), (50.0, Vec3::X)], ..fog(Vec3::X, 0.1) };
    let stage = face_on(holed, transfer).with("picture.size=64,64");
    for engine in ENGINES {
        let picture = stage.with(engine).picture();
        assert_pixel(&picture, stage.center() - DVec2::X, DVec3::ZERO, engine);
        assert_pixel(&picture, stage.center(), DVec3::X * (1.0 - 0.9f64.powi(6)), engine);
    }
}

#[test]
fn a_thin_shell_has_no_rings_at_the_usual_step() {
    let mut stage = smooth_ball();
    let opacities = vec![(0.48, 0.0), (0.5, 0.7), (0.52, 0.0)];
    stage.assets.insert_transfer("volume 0", TransferFunction { opacities, ..fog(Vec3::ONE, 0.0) });
    // The shell is a third of a voxel thick, so most samples miss it. Its rim is left out of the picture.
    for engine in ENGINES {
        let stage = stage.with(engine).with("camera.fov=10");
        assert_alike(&stage.picture(), &stage.with("volume.0.step=0.05").picture(), (0.6, 3), engine);
    }
}

#[test]
fn a_narrow_band_between_distant_values_counts_for_its_share_of_the_step() {
    let opacities = vec![(499.0, 0.0), (500.0, 0.9), (520.0, 0.9), (521.0, 0.0)];
    let stage = face_on(layered(&[0.0, 0.0, 1000.0, 1000.0]), TransferFunction { opacities, ..fog(Vec3::ONE, 0.0) });
    // Each edge of the band counts for 0.32 of its width.
    assert_center(&stage, DVec3::splat(1.0 - 0.1f64.powf(20.64 / 1000.0)), "a band");
}

#[test]
fn a_volume_past_the_texture_limit_is_filtered_down_keeps_its_look_and_says_so() {
    let stage = face_on(uniform_volume([4, 4, 20_000], DVec3::new(5000.0, 5000.0, 1.0)), fog(Vec3::ONE, 5e-5));
    for engine in ENGINES {
        let (picture, notices) =
            with_renderer(|renderer| (stage.with(engine).draw(renderer).0, renderer.notices().to_vec()));
        assert_pixel(&picture, stage.center(), DVec3::splat(1.0 - (-1.0f64).exp()), engine);
        assert!(notices.len() == 1 && notices[0].contains("4 × 4 × 20000"), "{notices:?}");
    }
    assert!(with_renderer(|renderer| (smooth_ball().draw(renderer), renderer.notices().is_empty()).1));
}

#[test]
fn whole_numbers_of_a_narrow_range_are_drawn_as_floats_are() {
    let counts = || (0..512u16).map(|index| (index % 8 + index / 8 % 8 + index / 64) % 5);
    let picture = |voxels, least: f32| {
        let volume = Volume::with_spacing(UVec3::splat(8), voxels, DVec3::splat(0.25)).unwrap();
        Stage::new("").with_volume(volume, red_to_green(least, least + 4.0)).with("volume.0.shade=off").picture()
    };
    let expected = picture(Voxels::F32(counts().map(f32::from).collect()), 0.0);
    for (what, voxels, least) in [
        ("bytes", Voxels::U8(counts().map(|count| count as u8 + 7).collect()), 7.0),
        ("unsigned", Voxels::U16(counts().map(|count| count + 100).collect()), 100.0),
        ("signed", Voxels::I16(counts().map(|count| count as i16 - 2).collect()), -2.0),
    ] {
        assert_alike(&picture(voxels, least), &expected, (0.2, 2), what);
    }
}
