//! A uniform slab of opacity a, crossed for s voxel lengths, has opacity 1 − (1 − a)^s however it is sampled.

use lampyr::data::{TransferFunction, Volume, Voxels};
use lampyr::glam::{DVec2, DVec3, UVec3, Vec3};

use crate::support::*;

fn opacity(per_voxel: f32, voxels: f64) -> f64 {
    1.0 - (1.0 - f64::from(per_voxel)).powf(voxels)
}

/// By both engines.
#[track_caller]
fn assert_both(stage: &Stage, color: DVec3, what: &str) {
    assert_center(stage, color, &format!("{what}, by slices"));
    assert_center(&stage.with("render.engine=rays"), color, &format!("{what}, by rays"));
}

#[test]
fn a_slab_keeps_its_opacity_at_any_slice_count() {
    let slab = face_on(uniform_volume([8, 8, 20], DVec3::ONE), fog(Vec3::ONE, 0.05));
    for planes in ["step=1", "step=0.25", "step=4", "slices=1", "slices=7", "slices=64", "slices=1500"] {
        assert_both(&slab.with(&format!("volume.0.{planes}")), DVec3::splat(opacity(0.05, 20.0)), planes);
    }
}

#[test]
fn faint_samples_add_up() {
    for (per_voxel, slices) in [(0.0007, 700), (0.0007, 16384), (0.00005, 5000)] {
        let slab = face_on(uniform_volume([8, 8, 700], DVec3::ONE), fog(Vec3::ONE, per_voxel));
        let expected = DVec3::splat(opacity(per_voxel, 700.0));
        assert_both(&slab.with(&format!("volume.0.slices={slices}")), expected, &format!("{slices} slices"));
    }
}

#[test]
fn opacity_is_for_the_smallest_spacing_in_any_unit() {
    for (spacing, voxels) in [([0.001; 3], 10.0), ([1000.0; 3], 10.0), ([1.0, 1.0, 2.5], 25.0), ([3.0, 2.0, 0.5], 10.0)]
    {
        let slab = face_on(uniform_volume([7, 9, 10], spacing.into()), fog(Vec3::ONE, 0.05));
        assert_both(&slab, DVec3::splat(opacity(0.05, voxels)), &format!("{spacing:?}"));
    }
}

#[test]
fn every_voxel_type_is_classified_by_its_own_values_even_in_a_narrow_window() {
    // The two far corners stretch the range well past the window.
    fn slab<T: Copy>([least, value, greatest]: [T; 3]) -> Vec<T> {
        [vec![least], vec![value; 9 * 9 * 10 - 2], vec![greatest]].concat()
    }
    for (voxels, value, window) in [
        (Voxels::U8(slab([0, 200, 255])), 200.0, 4.0),
        (Voxels::U16(slab([0, 40_001, 65_535])), 40_001.0, 8.0),
        (Voxels::I16(slab([-32_768, -1001, 32_767])), -1001.0, 8.0),
        (Voxels::F32(slab([-5.0, 0.25, 900.0])), 0.25, 0.1),
        (Voxels::F32(slab([f32::NAN, 3e-9, f32::INFINITY])), 3e-9, 1e-9),
    ] {
        let [low, high] = [value - 0.25 * window, value + 0.75 * window];
        let transfer = TransferFunction {
            colors: vec![(low, Vec3::X), (high, Vec3::Y)],
            opacities: vec![(low, 0.0), (high, 0.4)],
        };
        let stage = face_on(Volume::with_spacing(UVec3::new(9, 9, 10), voxels, DVec3::ONE).unwrap(), transfer);
        assert_both(&stage, DVec3::new(0.75, 0.25, 0.0) * opacity(0.1, 10.0), &format!("{value}"));
    }
}

#[test]
fn a_slanting_ray_takes_the_opacity_of_its_longer_path() {
    let stage = Stage::new("").with_unlit_slices(uniform_volume([80, 80, 6], DVec3::ONE), fog(Vec3::ONE, 0.1));
    let stage = stage.seen_from(DVec3::Z * 12.0).with("camera.fov=110");
    let expected = paint(stage.size(), |at| DVec3::splat(opacity(0.1, 6.0 / -stage.ray(at).direction.z)));
    assert_alike(&stage.picture(), &expected, (0.2, 1), "a wide view");
}

#[test]
fn from_inside_only_what_lies_ahead_is_drawn() {
    let stage = Stage::new("").with_unlit_slices(uniform_volume([40; 3], DVec3::ONE), fog(Vec3::ONE, 0.03));
    assert_both(&stage, DVec3::splat(opacity(0.03, 25.0)), "5 voxels from the centre");
}

#[test]
fn voxels_run_x_fastest_and_the_near_ones_are_laid_over_the_far_ones() {
    // Only the column at high x and low y is filled: red at low z, blue at high z.
    let voxels = Voxels::U8(vec![0, 100, 0, 0, 0, 200, 0, 0]);
    let colors = vec![(100.0, Vec3::X), (200.0, Vec3::Z)];
    let transfer = TransferFunction { colors, opacities: vec![(0.0, 0.0), (100.0, 0.6)] };
    let stage = face_on(Volume::with_spacing(UVec3::splat(2), voxels, DVec3::ONE).unwrap(), transfer);
    let stage = stage.with("volume.0.step=1");
    for (side, near, far) in [(1.0, DVec3::Z, DVec3::X), (-1.0, DVec3::X, DVec3::Z)] {
        let picture = stage.seen_from(DVec3::Z * 2.0 * side).picture();
        for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            // Half a voxel of each colour, and between their centres a whole one that changes evenly.
            let half = 0.4f64.sqrt();
            let column = near * (1.0 - half) + near.midpoint(far) * half * 0.6 + far * half * 0.4 * (1.0 - half);
            let color = if (x, y) == (1.0, -1.0) { column } else { DVec3::ZERO };
            assert_pixel(&picture, stage.center() + DVec2::new(x * side, -y) * 3.5, color, "a column");
        }
    }
}

#[test]
fn meshes_and_volumes_hide_each_other() {
    let mut stage = face_on(uniform_volume([8, 8, 20], DVec3::ONE), fog(Vec3::X, 0.08));
    stage.scene.meshes =
        Stage::new("mesh = [{ path = 'square', color = 'blue', unlit = true, scale = 3 }]").scene.meshes;
    for method in ["", "picture.antialias=on", "render.raster=scanline"] {
        for (z, voxels_before) in [(12.0, 0.0), (5.0, 5.0), (-3.0, 13.0), (-15.0, 20.0)] {
            let veil = opacity(0.08, voxels_before);
            let settings = format!("{method} mesh.0.position.2={z}");
            assert_both(&stage.with(&settings), DVec3::new(veil, 0.0, 1.0 - veil), &settings);
        }
    }
}

#[test]
fn two_volumes_are_blended_by_depth_whatever_their_order_in_the_scene() {
    let slab = || uniform_volume([8, 8, 10], DVec3::ONE);
    let stage = face_on(slab(), fog(Vec3::X, 0.1)).with_unlit_slices(slab(), fog(Vec3::Z, 0.1));
    let (near, far) = (opacity(0.1, 10.0), opacity(0.1, 10.0) * (1.0 - opacity(0.1, 10.0)));
    assert_both(&stage.with("volume.1.position.2=-20"), DVec3::new(near, 0.0, far), "red before blue");
    assert_both(&stage.with("volume.0.position.2=-20"), DVec3::new(far, 0.0, near), "blue before red");
    let mixed = stage.with("volume.0.slices=400 volume.1.slices=400");
    assert_both(&mixed, DVec3::new(0.5, 0.0, 0.5) * opacity(0.1, 20.0), "in the same place");
}
