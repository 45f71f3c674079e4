//! Every pixel of a lit surface, against I = ka·Ia + kd·(N·L)·(Id ⊙ Is) + ks·(R·V)ⁿ·Is, under both rasterisers.

use lampyr::glam::DVec3;
use lampyr::scene::Color;

use crate::support::*;

fn rgb(color: Color) -> DVec3 {
    color.0.truncate().as_dvec3()
}

fn phong(stage: &Stage, ray: Ray, point: DVec3, normal: DVec3, id: DVec3) -> DVec3 {
    let (mesh, light) = (&stage.scene.meshes[0], &stage.scene.light);
    let v = -ray.direction;
    let l = light.position.map_or(v, |position| (position - point).normalize());
    let n = if normal.dot(v) < 0.0 { -normal } else { normal };
    let r = 2.0 * n.dot(l) * n - l;
    let ambient = mesh.ambient.map_or(0.2 * id, rgb);
    let diffuse = f64::from(mesh.diffuse) * n.dot(l) * id;
    let specular = f64::from(mesh.specular) * r.dot(v).max(0.0).powf(mesh.shininess.into());
    if n.dot(l) <= 0.0 { ambient } else { ambient + (diffuse + specular) * rgb(light.color) }
}

/// `shade` gets the ray, and the ray in the first mesh's own coordinates.
#[track_caller]
fn assert_shaded(stage: &Stage, tolerance: (f64, u8), what: &str, shade: impl Fn(Ray, Ray) -> DVec3) {
    let to_mesh = stage.scene.meshes[0].placement(stage.scene.time).inverse();
    let expected = paint(stage.size(), |at| {
        let ray = stage.ray(at);
        let direction = to_mesh.transform_vector3(ray.direction).normalize();
        shade(ray, Ray { origin: to_mesh.transform_point3(ray.origin), direction })
    });
    for raster in ["hardware", "scanline"] {
        let picture = stage.aliased().with(&format!("render.raster={raster}")).picture();
        assert_alike(&picture, &expected, tolerance, &format!("{what}, by {raster}"));
    }
}

/// `id` is the colour at a point in the square's own coordinates.
#[track_caller]
fn assert_square(stage: &Stage, what: &str, id: impl Fn(DVec3) -> DVec3) {
    let placement = stage.scene.meshes[0].placement(stage.scene.time);
    let normal = placement.x_axis.cross(placement.y_axis).normalize();
    assert_shaded(stage, (0.2, 1), what, |ray, local| match local.meets_plane(DVec3::ZERO, DVec3::Z) {
        hit if hit.abs().max_element() > 1.0 => DVec3::ZERO,
        hit => phong(stage, ray, placement.transform_point3(hit), normal, id(hit)),
    });
}

/// No channel's ambient term lies halfway between two levels, where GPUs round either way.
fn square() -> Stage {
    Stage::new(
        "light = { position = [1.5, -1, 2], color = [1, 0.8, 0.6] }
         mesh = [{ path = 'square', rotation = [25, 30, 10], color = [0.9, 0.55, 0.3] }]",
    )
}

#[test]
fn one_pixel_has_the_value_worked_out_by_hand() {
    // N·L = R·V = 0.8 at the centre, so I = 0.1 + 0.5 · 0.8 · Id + 0.25 · 0.64.
    let stage = Stage::new(
        "light.position = [3, 0, 4]
         [[mesh]]
         path = 'square'
         color = [1, 0.5, 0]
         ambient = [0.1, 0.1, 0.1]
         diffuse = 0.5
         specular = 0.25
         shininess = 2",
    );
    let stage = stage.with("picture.size=15,15");
    assert_pixel(&stage.picture(), stage.center(), DVec3::new(0.66, 0.46, 0.26), "the centre");
}

#[test]
fn a_flat_surface_follows_the_formula() {
    for (what, settings) in [
        ("the default material", ""),
        ("its back", "mesh.0.rotation=25,210,10"),
        ("a mirrored copy", "mesh.0.scale=-1,0.6,1"),
        ("the light behind it", "light.position=0,0,-3"),
        ("a broad highlight", "mesh.0.shininess=1 mesh.0.specular=0.5 light.position=-1,-0.2,1"),
        ("clamped channels", "mesh.0.diffuse=2 mesh.0.specular=1 mesh.0.ambient=0.5,0,0.2"),
        ("parallel rays", "camera.orthographic=true"),
        ("in motion", "time=1.3 mesh.0.spin=9,-20,40 mesh.0.sway=0.2,0,0.5 mesh.0.pulse=-0.3"),
    ] {
        assert_square(&square().with(settings), what, |_| DVec3::new(0.9, 0.55, 0.3));
    }
}

#[test]
fn without_a_position_the_light_follows_the_camera() {
    let mut stage = square().seen_from(DVec3::new(3.0, -1.0, 4.0));
    stage.scene.light.position = None;
    assert_square(&stage, "perspective", |_| DVec3::new(0.9, 0.55, 0.3));
    assert_square(&stage.with("camera.orthographic=true"), "orthographic", |_| DVec3::new(0.9, 0.55, 0.3));
}

#[test]
fn the_ramp_runs_across_the_meshs_own_box_with_perspective_correction() {
    let (from, to) = (DVec3::new(0.9, 0.55, 0.3), DVec3::new(0.0, 0.2, 1.0));
    let stage = square().with("mesh.0.ramp.color=0,0.2,1 mesh.0.rotation=20,60,0 mesh.0.scale=2,1,1");
    assert_square(&stage.with("mesh.0.ramp.axis=1,0,0"), "along x", |p| from.lerp(to, (p.x + 1.0) / 2.0));
    assert_square(&stage.with("mesh.0.ramp.axis=0,-3,0"), "down y", |p| from.lerp(to, (1.0 - p.y) / 2.0));
    assert_square(&stage.with("mesh.0.ramp.axis=1,1,0"), "slanting", |p| from.lerp(to, (p.x + p.y + 2.0) / 4.0));
    assert_square(&stage.with("mesh.0.ramp.axis=0,0,1"), "where the box is flat", |_| from);
}

#[test]
fn a_stretched_ball_is_shaded_by_its_true_normals() {
    let stage = square().with("mesh.0.path=ball mesh.0.scale=3,2,1.4 mesh.0.shininess=8 camera.fov=24");
    let stage = stage.with("light.position=2,2,5");
    let placement = stage.scene.meshes[0].placement(0.0);
    assert_shaded(&stage, (0.6, 3), "an ellipsoid", |ray, Ray { origin, direction }| {
        let nearest = origin.reject_from_normalized(direction);
        let hit = nearest - direction * (1.0 - nearest.length_squared()).sqrt();
        let normal = (placement.matrix3.inverse().transpose() * hit).normalize();
        phong(&stage, ray, placement.transform_point3(hit), normal, DVec3::new(0.9, 0.55, 0.3))
    });
}

#[test]
fn an_unlit_half_is_128_with_no_gamma() {
    let stage = square().with("mesh.0.unlit=true mesh.0.color=0.502,0.251,1 picture.background=#804020");
    for antialias in ["on", "off"] {
        let picture = stage.with(&format!("picture.antialias={antialias}")).picture();
        assert_eq!([picture[(48, 40)].0, picture[(0, 0)].0], [[128, 64, 255, 255], [128, 64, 32, 255]]);
    }
}
