//! Adaptive sampling: with no step given, sheets a voxel or two thick have no stripes.

use lampyr::data::{TransferFunction, Volume, Voxels};
use lampyr::glam::{DVec3, UVec3, Vec3};

use crate::support::{Stage, decibels, fog, uniform_volume, voxels_of};

/// Seen askew, so that the planes cut it at every offset. It fills most of the picture, and only its core is visible.
fn sheet(thickness: u32, has_gap: bool) -> Stage {
    let size = UVec3::splat(32);
    let value = |voxel: UVec3| match voxel {
        UVec3::ZERO if has_gap => f32::NAN,
        _ => 255.0 * f32::from((15..15 + thickness).contains(&voxel.z)),
    };
    let volume = Volume::with_spacing(size, Voxels::F32(voxels_of(size).map(value).collect()), DVec3::ONE).unwrap();
    let colors = vec![(0.0, Vec3::X), (255.0, Vec3::ONE)];
    let transfer = TransferFunction { colors, opacities: vec![(120.0, 0.0), (255.0, 0.8)] };
    let stage = Stage::new("").with_unlit_slices(volume, transfer).seen_from(DVec3::new(22.0, 16.0, 50.0));
    stage.with("render.engine=rays")
}

#[test]
fn thin_sheets_are_within_38_decibels_of_a_fine_step_and_a_stated_step_is_obeyed() {
    let beside_fog = sheet(1, false).with_unlit_slices(uniform_volume([32; 3], DVec3::ONE), fog(Vec3::Z, 0.002));
    for (what, stage) in [
        ("one voxel", sheet(1, false)),
        ("two voxels, lit", sheet(2, false).with("volume.0.shade=true")),
        ("slices", sheet(1, false).with("render.engine=slices")),
        ("with NaN", sheet(1, true)),
        ("an isosurface", sheet(1, false).with("volume.0.mode=iso volume.0.iso=200")),
        ("mixed", beside_fog.with("render.engine=rays")),
    ] {
        let fine = stage.with("volume.0.step=0.1").picture();
        let [adaptive, stated] =
            [&stage, &stage.with("volume.0.step=1")].map(|stage| decibels(&stage.picture(), &fine));
        assert!(adaptive >= 38.0 && stated < 30.0, "{what}: {adaptive:.1} dB, and {stated:.1} with a step of 1");
    }
}

/// A step of 0.1 misses a sharp peak by up to a twentieth itself, so the known answer is the reference.
#[test]
fn a_maximum_finds_a_thin_sheets_peak() {
    let mut stage = sheet(1, false).with("volume.0.mode=mip camera.fov=15");
    let ramp = TransferFunction { colors: vec![(0.0, Vec3::ZERO), (255.0, Vec3::ONE)], opacities: vec![(0.0, 1.0)] };
    stage.assets.insert_transfer("volume 0", ramp);
    let darkest = |stage: &Stage| stage.picture().pixels().map(|pixel| pixel[0]).min().unwrap();
    assert!(darkest(&stage) >= 242, "{}", darkest(&stage));
    assert!(darkest(&stage.with("volume.0.step=1")) < 160);
}

#[test]
fn a_maximum_finds_the_higher_of_two_sheets() {
    let size = UVec3::splat(32);
    let value =
        |voxel: UVec3| [(12, 200), (19, 250)].iter().find(|sheet| sheet.0 == voxel.z).map_or(0, |sheet| sheet.1);
    let volume = Volume::with_spacing(size, Voxels::U8(voxels_of(size).map(value).collect()), DVec3::ONE).unwrap();
    let ramp = TransferFunction { colors: vec![(0.0, Vec3::ZERO), (255.0, Vec3::ONE)], opacities: vec![(0.0, 1.0)] };
    for side in [1.0, -1.0] {
        let stage =
            Stage::new("").with_unlit_slices(volume.clone(), ramp.clone()).with("volume.0.mode=mip camera.fov=15");
        let darkest =
            stage.seen_from(DVec3::new(22.0, 16.0, 50.0 * side)).picture().pixels().map(|pixel| pixel[0]).min();
        assert!(darkest >= Some(237), "{darkest:?}");
    }
}
