//! A device with no optional feature and WebGPU's default limits, which every backend meets.

use lampyr::data::{Volume, Voxels};
use lampyr::glam::{DVec3, UVec3};

use crate::support::*;

#[test]
fn a_plain_device_draws_the_same_pictures() {
    let ramp = |index: u32| (index % 16 * 9 + index / 256 * 4) as f32;
    let in_floats = Voxels::F32((0..4096).map(ramp).collect());
    let in_shorts = Voxels::U16((0..4096).map(|index| ramp(index) as u16).collect());
    let mut stages = vec![
        gallery().with("mirror.shows=fireflies picture.antialias=on render.engine=rays volume.0.shade=on"),
        gallery().with("mirror.shows=contours render.raster=scanline"),
        gallery().with("mirror.reflection=planar clip=[[1,0,0,0.9]] mesh.0.style=lines").with_model("ball", ball(80)),
    ];
    for (voxels, settings) in [(in_floats, "render.engine=rays volume.0.mode=mip"), (in_shorts, "")] {
        let volume = Volume::with_spacing(UVec3::splat(16), voxels, DVec3::splat(0.1)).unwrap();
        stages.push(Stage::new("").with_unlit_slices(volume, red_to_green(0.0, 200.0)).with(settings));
    }
    let plain = with_plain_device(|renderer| stages.iter().map(|stage| stage.draw(renderer).0).collect::<Vec<_>>());
    for (index, (stage, plain)) in stages.iter().zip(plain).enumerate() {
        assert!(lit_pixels(&plain) > 1000);
        assert_faithful(&plain, &stage.picture(), &format!("case {index}"));
    }
}
