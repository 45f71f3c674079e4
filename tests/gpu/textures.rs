//! Textures, in both rasterisers.

use std::sync::Arc;

use lampyr::data::{Mesh, Model, Texture, Vertices, Wrap};
use lampyr::glam::{DVec3, Vec2, Vec3};
use lampyr::image::{Rgba, RgbaImage};

use crate::support::*;

const RASTERISERS: [&str; 2] = ["render.raster=hardware", "render.raster=scanline"];

/// An unlit square from −1 to 1, which `texture` covers `repeats` times each way.
fn poster(texture: Texture, repeats: f32) -> Stage {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(Vec2::from);
    let positions = corners.map(|uv| Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0)).into();
    let vertices = Vertices { positions, uvs: Some(corners.map(|uv| uv * repeats).into()), ..Default::default() };
    let mut model = Model::from(Mesh::build(vertices, vec![[0, 1, 2], [0, 2, 3]]).unwrap());
    model.parts[0].texture = Some(Arc::new(texture));
    Stage::new("mesh = [{ path = 'poster', unlit = true }]").with_model("poster", model)
}

/// Red and green above, blue and transparent black below.
fn quarters() -> Texture {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    RgbaImage::from_fn(16, 16, |x, y| Rgba(colors[(y / 8 * 2 + x / 8) as usize])).into()
}

#[track_caller]
fn assert_shows(stage: &Stage, expected: &[([f64; 2], DVec3)]) {
    for raster in RASTERISERS {
        let picture = stage.with(raster).picture();
        for &([x, y], color) in expected {
            assert_pixel(&picture, stage.project(DVec3::new(x, y, 0.0)), color, raster);
        }
    }
}

#[test]
fn a_texture_is_upright_and_unmirrored_from_any_angle() {
    for eye in [DVec3::Z * 5.0, DVec3::new(3.0, 2.0, 4.0)] {
        let expected = [([-0.5, 0.5], DVec3::X), ([0.5, 0.5], DVec3::Y), ([-0.5, -0.5], DVec3::Z)];
        assert_shows(&poster(quarters(), 1.0).seen_from(eye), &expected);
    }
}

#[test]
fn beyond_its_edge_it_repeats_mirrors_or_stays() {
    for (wrap, [third, fourth]) in
        [(Wrap::Repeat, [DVec3::X, DVec3::Y]), (Wrap::Mirror, [DVec3::Y, DVec3::X]), (Wrap::Clamp, [DVec3::Y; 2])]
    {
        let stage = poster(Texture { wrap: [wrap; 2], ..quarters() }, 2.0);
        assert_shows(&stage, &[([0.25, 0.75], third), ([0.75, 0.75], fourth)]);
    }
}

#[test]
fn detail_finer_than_a_pixel_averages_out() {
    let checks = RgbaImage::from_fn(64, 64, |x, y| Rgba([if (x + y) % 2 == 0 { 255 } else { 0 }; 4]));
    let stage = poster(checks.into(), 7.3).seen_from(DVec3::new(2.0, 1.0, 4.0));
    let expected: Vec<_> = (-8..=8).map(|step| ([f64::from(step) / 10.0, 0.3], DVec3::splat(0.5))).collect();
    assert_shows(&stage, &expected);
}

#[test]
fn only_a_cutout_has_holes() {
    for (cutout, seen) in [(false, DVec3::ZERO), (true, DVec3::ONE)] {
        let stage = poster(Texture { cutout, ..quarters() }, 1.0).with("picture.background=white");
        assert_shows(&stage, &[([0.5, -0.5], seen), ([-0.5, 0.5], DVec3::X)]);
    }
}
