//! The shortcuts for meshes and contours, against the exhaustive picture.

use lampyr::data::Mesh;
use lampyr::glam::{DVec3, Vec3};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::support::*;

/// Lumpy balls inside and behind each other, some open and some inside out, with a few large stray triangles.
fn random_mesh(random: &mut Xoshiro256PlusPlus) -> Mesh {
    let ball = ball(32);
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for _ in 0..random.random_range(2..9) {
        let (center, radius) = (random_vector(random, -1.0..1.0).as_vec3(), random.random_range(-1.2..1.2f32));
        let (waves, first) = (random_vector(random, -9.0..9.0).as_vec3(), positions.len() as u32);
        let hole = random_vector(random, -0.9..0.9).as_vec3();
        positions.extend(ball.positions().iter().map(|p| center + p * radius * (1.0 + 0.1 * p.dot(waves).sin())));
        let kept = ball.triangles().iter().filter(|corners| ball.positions()[corners[0] as usize].dot(hole) < 0.7);
        triangles.extend(kept.map(|corners| corners.map(|corner| first + corner)));
    }
    for _ in 0..random.random_range(0..3) {
        triangles.push([0, 1, 2].map(|corner| positions.len() as u32 + corner));
        positions.extend([(); 3].map(|()| random_vector(random, -4.0..4.0).as_vec3()));
    }
    Mesh::new(positions, triangles).unwrap()
}

/// Two copies of a random mesh, from afar, from close by or from inside.
fn random_stage(random: &mut Xoshiro256PlusPlus, round: usize) -> Stage {
    let stage = Stage::new("mesh = [{ path = 'lumps' }, { path = 'lumps', color = 'red', scale = [0.5, -1, 0.8] }]");
    let reach = [1.0, 3.0, 9.0, 60.0][round % 4];
    let mut stage = stage.with_model("lumps", random_mesh(random)).seen_from(random_vector(random, -reach..reach));
    stage.scene.meshes[1].rotation = random_vector(random, 0.0..360.0);
    stage.scene.camera.fov = random.random_range(8.0..110.0);
    stage.scene.camera.orthographic = round % 5 == 4;
    stage.scene.picture.antialias = round % 3 == 2;
    stage.scene.picture.size = Some([random.random_range(20..130), random.random_range(20..130)]);
    stage.scene.clip.extend((round % 7 >= 5).then(|| random_vector(random, -1.0..1.0).extend(0.3)));
    stage
}

#[test]
fn culled_clusters_never_show() {
    let mut random = seeded(11);
    let mut lit = 0;
    for round in 0..40 {
        let stage = random_stage(&mut random, round).with("render.raster=scanline");
        let quick = stage.picture();
        assert_same(&quick, &stage.with("render.exhaustive=true").picture(), &format!("round {round}"));
        lit += lit_pixels(&quick);
    }
    assert!(lit > 40 * 1000);
}

#[test]
fn skipped_contours_never_show() {
    let mut random = seeded(12);
    for round in 0..32 {
        let rule = ["eye", "eye", "forward"][round % 3];
        let raster = ["scanline", "hardware"][round / 4 % 2];
        let settings = format!("mesh.0.style=both mesh.1.style=lines lines.rule={rule} render.raster={raster}");
        let mut stage = random_stage(&mut random, round).with(&settings).with("lines.color=lime");
        stage.scene.lines.width = random.random_range(1.0..6.0);
        assert_same(&stage.picture(), &stage.with("render.exhaustive=true").picture(), &format!("round {round}"));
    }
}

#[test]
fn dense_meshes_are_converted_in_stages_unless_the_frame_is_exhaustive() {
    let stage = Stage::new("mesh = [{ path = 'lumps' }]").with_model("lumps", random_mesh(&mut seeded(13)));
    let stage = stage.with("render.raster=scanline picture.size=32,32");
    let stages = |stage: &Stage| {
        let passes = with_renderer(|renderer| stage.passes(renderer));
        passes.iter().filter(|pass| *pass == "main scan conversion").count()
    };
    assert!(stages(&stage) > 1);
    assert_eq!(stages(&stage.with("render.exhaustive=true")), 1);
}

#[test]
fn a_picture_converted_in_bands_has_no_seam() {
    let stage =
        Stage::new("mesh = [{ path = 'ball' }]").with("picture.size=8192,1100 camera.fov=2 picture.antialias=off");
    let stage = stage.with("mesh.0.scale=1,0.1,1").seen_from(DVec3::Z * 5.0);
    let [scanline, hardware] =
        ["scanline", "hardware"].map(|raster| stage.with(&format!("render.raster={raster}")).picture());
    assert_alike(&scanline, &hardware, (0.15, 2), "two bands");
    assert!((0..1100).all(|y| scanline.get_pixel(4096, y).0[0] > 0));
}

#[test]
fn converted_meshes_and_others_hide_each_other_in_a_steady_frame() {
    let points = Mesh::build(
        lampyr::data::Vertices { positions: vec![Vec3::Z * 2.0, Vec3::X * 0.5], ..Default::default() },
        vec![],
    );
    let stage = Stage::new(
        "mesh = [{ path = 'ball', color = 'red', unlit = true }, { path = 'dots', color = 'blue', unlit = true }]",
    );
    let stage = stage.with_model("dots", points.unwrap()).with("render.raster=scanline");
    assert_alike(&stage.picture(), &stage.with("render.raster=hardware").picture(), (0.15, 2), "a ball and two dots");
    let created = with_new_renderer(|renderer| [(); 3].map(|()| stage.draw(renderer).1.resources_created));
    assert!(created[0] > 0 && created[1..] == [0, 0], "{created:?}");
}
