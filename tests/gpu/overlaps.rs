//! Several volumes in one picture, and rays long enough to meet a driver's limit on loops.

use lampyr::data::{TransferFunction, Volume, Voxels};
use lampyr::glam::{DVec3, UVec3, Vec3};

use crate::support::{Stage, assert_center, assert_faithful, assert_same, fog, smooth_ball, uniform_volume, voxels_of};

fn volume_of(size: UVec3, value: impl Fn(UVec3) -> u8) -> Volume {
    Volume::with_spacing(size, Voxels::U8(voxels_of(size).map(value).collect()), DVec3::ONE).unwrap()
}

/// Clear at 0, all but clear at 50, and opaque at 255.
fn faint_to_solid(color: Vec3) -> TransferFunction {
    TransferFunction {
        colors: vec![(0.0, color)],
        opacities: vec![(0.0, 0.0), (50.0, 0.0002), (200.0, 0.0002), (255.0, 1.0)],
    }
}

#[test]
fn a_wall_at_the_end_of_long_fog_shows_through_a_hollow_pipe() {
    let size = UVec3::new(32, 32, 1500);
    let fog = volume_of(size, |voxel| if voxel.z < 8 { 255 } else { 50 });
    let pipe = volume_of(size, |voxel| {
        if voxel.truncate().min_element() < 2 || voxel.truncate().max_element() > 29 { 255 } else { 0 }
    });
    let stage =
        Stage::new("").with_unlit_slices(fog, faint_to_solid(Vec3::X)).with_unlit_slices(pipe, faint_to_solid(Vec3::Y));
    let stage = stage
        .seen_from(DVec3::Z * 1000.0)
        .with("render.engine=rays camera.orthographic=true camera.fov=2 picture.size=24,24");
    for settings in ["", "volume.0.step=1", "volume.0.step=0.1", "volume.1.visible=false volume.0.step=0.1"] {
        let stage = stage.with(settings);
        assert_center(&stage, DVec3::X, settings);
        assert_faithful(&stage.picture(), &stage.with("render.exhaustive=true").picture(), settings);
    }
}

/// Each column of bricks is empty at other depths than its neighbours, so neighbouring rays keep waiting for each other.
#[test]
fn long_rays_that_skip_at_different_depths_reach_the_back() {
    let size = UVec3::new(128, 8, 2040);
    let value = |voxel: UVec3| match voxel.z {
        0..4 => 255,
        depth => 50 * u8::from((depth / 64 + voxel.x / 16).is_multiple_of(8) || (voxel.x % 16 == 1 && depth % 12 == 1)),
    };
    let stage =
        Stage::new("").with_unlit_slices(volume_of(size, value), faint_to_solid(Vec3::X)).seen_from(DVec3::Z * 2000.0);
    let stage = stage.with(
        "render.engine=rays camera.orthographic=true camera.lens=0.03,0.001 camera.stretch=true picture.size=8,2",
    );
    for settings in
        ["", "volume.0.step=0.125", "volume.0.step=0.125 volume.0.mode=mip", "volume.0.mode=iso volume.0.iso=220"]
    {
        let picture = stage.with(settings).picture();
        assert!(picture.pixels().all(|pixel| pixel[0] > 250), "{settings}");
    }
}

#[test]
fn a_distant_volume_does_not_coarsen_two_that_overlap() {
    let pair = smooth_ball().with_unlit_slices(uniform_volume([20; 3], DVec3::ONE), fog(Vec3::Z, 0.01));
    for distance in [100_000, -100_000] {
        let three = pair.clone().with_unlit_slices(uniform_volume([20; 3], DVec3::ONE), fog(Vec3::Z, 0.0001));
        let three = three.with(&format!("volume.2.position=0,0,{distance} render.engine=rays"));
        assert_faithful(&three.picture(), &pair.with("render.engine=rays").picture(), "a third volume");
    }
}

#[test]
fn a_volume_beside_two_that_overlap_is_drawn_apart_from_them() {
    let faint = || uniform_volume([20; 3], DVec3::ONE);
    let pair = smooth_ball()
        .with_unlit_slices(faint(), fog(Vec3::Z, 0.01))
        .with("volume.1.position=-10,-10,0 render.engine=rays");
    let three = pair.clone().with_unlit_slices(faint(), fog(Vec3::Z, 0.01));
    let three = three.with("volume.2.position=500,0,-5 volume.2.slices=2 render.engine=rays");
    assert_same(&three.picture(), &pair.picture(), "a third volume");
}

#[test]
fn what_is_opaque_hides_a_maximum_behind_it_and_not_one_before_it() {
    let block = || uniform_volume([8; 3], DVec3::ONE);
    let stage =
        Stage::new("").with_unlit_slices(block(), fog(Vec3::X, 1.0)).with_unlit_slices(block(), fog(Vec3::Y, 1.0));
    let stage = stage.seen_from(DVec3::Z * 60.0).with("volume.1.mode=mip volume.1.scale=0.5");
    for engine in ["rays", "slices"] {
        for (settings, hidden_at) in [("volume.0.mode=iso volume.0.iso=50", [-30, -2]), ("", [-30, -9])] {
            let stage = stage.with(&format!("render.engine={engine} {settings}"));
            let alone = stage.with("volume.1.visible=false").picture();
            for depth in hidden_at {
                assert_same(&stage.with(&format!("volume.1.position=-2,-2,{depth}")).picture(), &alone, settings);
            }
            assert_center(&stage.with("volume.1.position=-2,-2,3"), DVec3::Y, settings);
        }
    }
}
