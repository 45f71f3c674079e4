//! What a host application may hand over by mistake gets an error that names it.

use std::sync::Arc;

use lampyr::data::{Part, Sky, TransferFunction};
use lampyr::glam::{DAffine3, DVec3, Vec3};
use lampyr::image::RgbaImage;
use lampyr::wgpu::{self, TextureFormat, TextureUsages};
use lampyr::{Error, Result};

use crate::support::*;

#[track_caller]
fn assert_invalid<T>(result: Result<T>, cause: &str) {
    let error = result.err();
    assert!(matches!(&error, Some(Error::Invalid(message)) if message.contains(cause)), "{error:?}");
}

fn drawn(stage: &Stage) -> Result<RgbaImage> {
    with_renderer(|renderer| Ok(renderer.picture(&stage.scene, &stage.assets, [16, 16])?.0))
}

fn with_part(change: impl FnOnce(&mut Part)) -> Stage {
    let mut part = Part::from(ball(8));
    change(&mut part);
    Stage::new("mesh = [{ path = 'model' }]").with_model("model", vec![part])
}

#[test]
fn data_that_makes_no_sense_is_refused() {
    for (opacities, cause) in [
        (vec![], "at least one point"),
        (vec![(1.0, 0.5), (0.0, 0.1)], "rising order"),
        (vec![(0.0, f32::NAN)], "from 0 to 1"),
    ] {
        let transfer = TransferFunction { opacities, ..fog(Vec3::ONE, 0.0) };
        assert_invalid(drawn(&Stage::new("").with_volume(uniform_volume([2; 3], DVec3::ONE), transfer)), cause);
    }
    assert_invalid(drawn(&with_part(|part| part.texture = Some(Arc::new(RgbaImage::new(0, 4).into())))), "no pixels");
    assert_invalid(drawn(&with_part(|part| part.model_from_mesh.translation.x = f64::NAN)), "not finite");
    let mut stage = smooth_ball();
    stage.scene.volumes[0].step = f64::NAN;
    assert_invalid(drawn(&stage), "volume.0.step must be");
}

#[test]
fn a_flattened_part_and_a_sky_of_no_size_are_drawn() {
    let flat = with_part(|part| part.model_from_mesh = DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0)));
    assert!(lit_pixels(&flat.picture()) > 1000);
    let mut stage = Stage::new("sky.path = 'plain'");
    stage.assets.insert_sky("plain", Sky::paint(0, |_| Vec3::Y));
    assert_center(&stage, DVec3::Y, "the sky");
}

#[test]
fn a_texture_that_cannot_be_drawn_into_is_refused() {
    let (Stage { scene, assets }, plain) = (Stage::new(""), TextureFormat::Rgba8Unorm);
    let draw = |own, format, sample_count, usage| {
        with_renderer(|renderer| {
            let descriptor = wgpu::TextureDescriptor { sample_count, usage, ..texture_descriptor(own) };
            let view = renderer.gpu().device().create_texture(&descriptor).create_view(&Default::default());
            renderer.render(&scene, &assets, &view, format)
        })
    };
    let attachment = TextureUsages::RENDER_ATTACHMENT;
    assert_invalid(draw(plain, plain, 1, TextureUsages::TEXTURE_BINDING), "RENDER_ATTACHMENT");
    assert_invalid(draw(plain, plain, 4, attachment), "multisampled");
    assert_invalid(draw(plain, TextureFormat::Bgra8Unorm, 1, attachment), "is in Rgba8Unorm");
    assert_invalid(draw(TextureFormat::R32Uint, TextureFormat::R32Uint, 1, attachment), "must hold colours");
    draw(TextureFormat::Rgba16Float, TextureFormat::Rgba16Float, 1, attachment).unwrap();
}

#[test]
fn a_lost_device_is_an_error() {
    let stage = gallery();
    with_plain_device(|renderer| {
        stage.draw(renderer);
        renderer.gpu().device().destroy();
        for _ in 0..2 {
            let error = renderer.picture(&stage.scene, &stage.assets, [96, 80]).err();
            assert!(matches!(error, Some(Error::Driver(_))), "{error:?}");
        }
    });
}
