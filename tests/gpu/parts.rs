//! Models of many small parts, which are merged, against the same parts as objects of their own.

use std::path::Path;
use std::sync::Arc;

use lampyr::data::Part;
use lampyr::glam::{DAffine3, DVec3, Vec3};
use lampyr::scene::{Color, MeshObject, Scale};

use crate::support::*;

/// Stretched, mirrored and turned octahedra in their own colours: as objects, and as the parts of one model.
fn crowd(offset: DVec3) -> [Stage; 2] {
    let (random, mesh) = (&mut seeded(5), Arc::new(ball(2)));
    let mut apart = Stage::new("").with_model("pebble", ball(2));
    (apart.scene.camera.eye, apart.scene.camera.target) = (Some(apart.eye() + offset), Some(offset));
    let mut object = |_| MeshObject {
        position: random_vector(random, -1.0..1.0) + offset,
        rotation: random_vector(random, 0.0..360.0),
        scale: Scale::Axes(random_vector(random, 0.1..0.4) * DVec3::new(1.0, -1.0, 1.0)),
        color: Some(Color::from(random_vector(random, 0.2..1.0).as_vec3())),
        ..MeshObject::new("pebble")
    };
    apart.scene.meshes = (0..30).map(&mut object).collect();
    let part = |object: &MeshObject| Part {
        mesh: mesh.clone(),
        model_from_mesh: object.placement(0.0),
        color: object.color.map(|color| color.0.truncate()),
        texture: None,
    };
    let model: Vec<_> = apart.scene.meshes.iter().map(part).collect();
    [apart.with("mesh=[{path='crowd'}]").with_model("crowd", model), apart]
}

#[test]
fn merged_parts_keep_their_places_normals_and_colours_even_far_from_the_origin() {
    for offset in [DVec3::ZERO, DVec3::splat(5e6)] {
        let [merged, apart] = crowd(offset);
        assert_eq!(merged.assets.model(Path::new("crowd")).unwrap().parts.len(), 1);
        assert_alike(&merged.picture(), &apart.picture(), (0.2, 1), &offset.to_string());
    }
}

#[test]
fn a_scenes_colour_replaces_those_of_merged_parts() {
    let [merged, apart] = crowd(DVec3::ZERO).map(|mut stage| {
        stage.scene.meshes.iter_mut().for_each(|mesh| mesh.color = Some(Color::rgb(1.0, 0.6, 0.2)));
        stage.picture()
    });
    assert_alike(&merged, &apart, (0.2, 1), "one colour");
}

#[test]
fn a_speck_and_a_multitude_of_copies_stay_parts_of_their_own() {
    let count_of = |parts: Vec<Part>| {
        let stage = Stage::new("").with_model("model", parts);
        stage.assets.model(Path::new("model")).unwrap().parts.len()
    };
    let part = Part::from(ball(32));
    let speck = Part { model_from_mesh: DAffine3::from_scale(DVec3::splat(1e-5)), ..part.clone() };
    assert_eq!(count_of([vec![part.clone(); 20], vec![speck]].concat()), 2);
    assert_eq!(count_of(vec![part; 2000]), 2000);
}

/// Sixteen squares in their own colours, side by side.
fn tiles() -> Stage {
    let square = Stage::new("").assets.model(Path::new("square")).unwrap().parts[0].clone();
    let tile = |index: u8| Part {
        model_from_mesh: DAffine3::from_translation(
            DVec3::new((index % 4).into(), (index / 4).into(), 0.0) * 2.0 - 3.0,
        ),
        color: Some(Vec3::new(f32::from(index) / 15.0, 0.0, 0.0)),
        ..square.clone()
    };
    let stage = Stage::new("mesh = [{ path = 'tiles', scale = 0.3, unlit = true }]");
    stage.with_model("tiles", Vec::from_iter((0..16).map(tile)))
}

#[test]
fn merged_parts_keep_the_borders_between_them() {
    let stage = tiles().with("mesh.0.style=lines lines.color=white lines.width=12");
    let picture = stage.picture();
    let [border, inside] = [0.0, 0.3].map(|x| stage.project(DVec3::new(x, 0.3, -0.9)).as_uvec2());
    assert!(picture[(border.x, border.y)][0] > 100 && picture[(inside.x, inside.y)][0] == 0);
}

#[test]
fn a_ramp_replaces_the_colours_of_merged_parts() {
    let stage = tiles().with("mesh.0.ramp={color='blue',axis=[1,0,0]}");
    for raster in ["render.raster=hardware", "render.raster=scanline"] {
        let at = stage.project(DVec3::new(0.9, -0.9, -0.9)).as_uvec2();
        let [red, green, blue, _] = stage.with(raster).picture()[(at.x, at.y)].0;
        assert!(red < 10 && green == 0 && blue.abs_diff(223) <= 4, "{red}, {green}, {blue}");
    }
}
