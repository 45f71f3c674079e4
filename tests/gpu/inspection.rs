//! Seeing how it works: normals, depths, the unfolded cubemap and traced passes. And objects that are not drawn.

use lampyr::Renderer;
use lampyr::glam::{DVec2, DVec3, Vec3};
use lampyr::image::RgbaImage;
use lampyr::inspect::{Inspector, Subject, Timing, UNFOLDED_FACES};
use lampyr::scene::TransferPoints;

use crate::support::*;

fn inspect(renderer: &mut Renderer, stage: &Stage, subject: Subject) -> RgbaImage {
    drawn_into_texture(renderer, lampyr::wgpu::TextureFormat::Rgba8Unorm, |renderer, view| {
        Inspector::default().draw(renderer, &stage.scene, &stage.assets, subject, view).unwrap();
    })
}

fn stage(toml: &str) -> Stage {
    Stage::new(toml).with("picture.size=64,48")
}

#[test]
fn normals_are_those_of_the_world_and_nearer_is_whiter() {
    let stage = stage("mesh = [{ path = 'square', rotation = [0, 30, 0] }]");
    let [normals, depths] =
        [Subject::Normals, Subject::Depth].map(|each| with_renderer(|own| inspect(own, &stage, each)));
    assert_pixel(&normals, stage.center(), compass_color(DVec3::new(0.5, 0.0, 0.75f64.sqrt())), "the normal");
    let from_behind = with_renderer(|own| inspect(own, &stage.with("mesh.0.rotation.1=210"), Subject::Normals));
    assert_eq!(from_behind[(32, 24)], normals[(32, 24)]);
    assert_pixel(&normals, DVec2::ZERO, DVec3::ZERO, "the background");
    // The square's own depths are all that the near and far planes hold.
    let [left, middle, right] = [26, 32, 38].map(|x| depths[(x, 24)][0]);
    assert!(left > middle + 20 && middle > right + 20 && middle.abs_diff(128) < 8, "{left}, {middle}, {right}");
}

#[test]
fn the_cross_has_each_face_where_it_is_named_and_leaves_the_frames_cubemap_alone() {
    let stage = stage("sky.path = 'compass'\nmirror.resolution = 32");
    with_renderer(|renderer| {
        stage.draw(renderer);
        let cross = inspect(renderer, &stage, Subject::CubeFaces);
        assert!(stage.passes(renderer).iter().all(|pass| !pass.starts_with("cube")), "the cubemap was drawn again");
        let color = |x: u32, y: u32| DVec3::from_array([0, 1, 2].map(|channel| f64::from(cross[(x, y)][channel])));
        for (name, [column, row]) in UNFOLDED_FACES {
            let axis = DVec3::AXES["XYZ".find(&name[1..]).unwrap()] * if name.starts_with('-') { -1.0 } else { 1.0 };
            let found = color(u32::from(column) * 16 + 8, u32::from(row) * 16 + 8);
            assert!(found.abs_diff_eq(compass_color(axis) * 255.0, 14.0), "{found} for {name}");
        }
        let seams = [[15, 18, 1, 0], [31, 18, 1, 0], [47, 18, 1, 0], [18, 15, 0, 1], [18, 31, 0, 1]];
        for [x, y, right, down] in seams {
            assert!(color(x, y).abs_diff_eq(color(x + right, y + down), 14.0), "a seam at {x}, {y}");
        }
        assert_eq!(cross[(0, 0)][3], 0);
    });
}

#[test]
fn a_traced_frame_is_the_same_picture_with_a_time_for_each_pass_and_the_flows_between_them() {
    let stage = stage("mirror = { resolution = 16, position = [0, 0, -2] }\nmesh = [{ path = 'ball' }]");
    let stage = stage.with("render.exhaustive=true");
    with_renderer(|renderer| {
        renderer.time_passes(Some(Timing::Clock)).unwrap();
        let (picture, report) = stage.draw(renderer);
        renderer.time_passes(None).unwrap();
        assert_same(&picture, &stage.draw(renderer).0, "the traced picture");
        assert!(report.passes.iter().all(|pass| pass.1.is_some_and(|time| time > 0.0)), "{:?}", report.passes);
        let name = |index: usize| &*report.passes[index].0;
        assert!(report.flows.iter().all(|flow| flow.from < flow.to));
        let mut crossing =
            report.flows.iter().filter(|flow| name(flow.from).starts_with("cube") && name(flow.to).starts_with("main"));
        assert_eq!(crossing.next().map(|flow| &*flow.resource), Some("cube map"));
    });
}

#[test]
fn a_hidden_object_is_not_drawn_and_a_volumes_own_points_are() {
    let foggy = |color| stage("").with_volume(uniform_volume([2; 3], DVec3::ONE), fog(color, 0.5));
    let mut own = foggy(Vec3::X);
    own.scene.volumes[0].points = Some(TransferPoints::new(fog(Vec3::Y, 0.5)).unwrap());
    assert_same(&own.picture(), &foggy(Vec3::Y).picture(), "its own points");

    let hidden = own.with("mesh=[{path='ball',visible=false}] volume.0.visible=false");
    assert_same(&hidden.picture(), &stage("").picture(), "hidden objects");
}
