//! Line drawings, as paths and as pixels.

use std::f64::consts::PI;

use lampyr::Drawing;
use lampyr::data::{Bounds, Mesh};
use lampyr::glam::{DVec2, DVec3, Vec2};
use lampyr::image::RgbaImage;

use crate::support::*;

const CORNER_VIEW: DVec3 = DVec3::new(4.0, 3.0, 6.0);

fn drawing(stage: &Stage) -> Drawing {
    with_renderer(|renderer| renderer.drawing(&stage.scene, &stage.assets, stage.scene.picture_size()).unwrap())
}

fn outlined(mesh: Mesh) -> Stage {
    Stage::new("mesh = [{ path = 'it', style = 'lines' }]").with_model("it", mesh).with("picture.size=240,200")
}

fn cube_corners() -> [DVec3; 8] {
    Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE }.corners()
}

/// With averaged normals, which would put smooth contours across its faces.
fn cube() -> Mesh {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Mesh::smooth(cube_corners().map(|corner| corner.as_vec3()).into(), triangles).unwrap()
}

/// Those that `CORNER_VIEW` hides, or the others.
fn cube_edges(stage: &Stage, hidden: bool) -> Vec<Vec<Vec2>> {
    let ends = (0..8).flat_map(|from| {
        [1, 2, 4].into_iter().filter(move |axis| from & axis == 0).map(move |axis| [from, from | axis])
    });
    let place = |corner: usize| stage.project(cube_corners()[corner]).as_vec2();
    ends.filter(|ends| (ends[0] == 0) == hidden).map(|ends| ends.map(place).into()).collect()
}

fn distance_from(paths: &[Vec<Vec2>], point: Vec2) -> f32 {
    let from_segment = |ends: &[Vec2]| {
        let along = (point - ends[0]).dot(ends[1] - ends[0]) / ends[0].distance_squared(ends[1]);
        point.distance(ends[0].lerp(ends[1], along.clamp(0.0, 1.0)))
    };
    paths.iter().flat_map(|path| path.windows(2)).map(from_segment).fold(f32::MAX, f32::min)
}

#[track_caller]
fn assert_same_lines(actual: &[Vec<Vec2>], expected: &[Vec<Vec2>], tolerance: f32) {
    for (from, to) in [(actual, expected), (expected, actual)] {
        for ends in from.iter().flat_map(|path| path.windows(2)) {
            for point in (0..=8).map(|step| ends[0].lerp(ends[1], step as f32 / 8.0)) {
                assert!(distance_from(to, point) < tolerance, "{point} is {} away", distance_from(to, point));
            }
        }
    }
}

fn inked(stage: &Stage, paths: &[Vec<Vec2>]) -> RgbaImage {
    let reach = stage.scene.lines.width / 2.0 + 0.5;
    paint(stage.size(), |at: DVec2| DVec3::splat((reach - distance_from(paths, at.as_vec2())).clamp(0.0, 1.0).into()))
}

#[test]
fn a_sphere_is_one_circle_and_one_hidden_behind_it_adds_nothing() {
    let pair = Stage::new("mesh = [{ path = 'ball' }, { path = 'ball', position = [0.3, 0, -3] }]");
    for (rings, size) in [(64, "240,200"), (24, "240,200"), (128, "6000,5000")] {
        let stage = pair.with(&format!("picture.size={size}")).with_model("ball", ball(rings));
        let radius = stage.project(DVec3::new(0.96f64.sqrt(), 0.0, 0.2)).distance(stage.center());
        let Drawing { visible, hidden, .. } = drawing(&stage);
        let ([circle], []) = (&visible[..], &hidden[..]) else { panic!("{rings} rings made {} paths", visible.len()) };
        assert_eq!(circle.first(), circle.last());
        for point in circle {
            let share = point.as_dvec2().distance(stage.center()) / radius;
            assert!((share - 1.0).abs() < 1.0 - (PI / f64::from(rings)).cos(), "{point} is at {share} of the radius");
        }
    }
}

#[test]
fn a_cube_shows_nine_edges_and_three_more_in_dashes() {
    let stage = outlined(cube()).seen_from(CORNER_VIEW);
    let (visible, hidden) = (cube_edges(&stage, false), cube_edges(&stage, true));
    assert_alike(&stage.picture(), &inked(&stage, &visible), (0.1, 8), "removed");
    assert_same_lines(&drawing(&stage).visible, &visible, 0.3);

    let dashed = stage.with("lines.hidden=dashed");
    assert_same_lines(&drawing(&dashed).hidden, &hidden, 0.5);
    let picture = dashed.picture();
    for edge in &hidden {
        let points = (20..80).map(|step| edge[0].lerp(edge[1], step as f32 / 100.0));
        let lit = points.filter(|point| picture[(point.x as u32, point.y as u32)][0] > 40).count();
        assert!((25..50).contains(&lit), "{lit} of 60 points are in dashes");
    }
}

#[test]
fn borders_are_drawn_unless_turned_off_and_along_cuts_and_stop_at_the_picture_s_edge() {
    let stage = Stage::new("mesh = [{ path = 'square', style = 'lines' }]");
    let outline = |stage: &Stage, corners: &[[f64; 2]]| {
        vec![corners.iter().map(|&[x, y]| stage.project(DVec3::new(x, y, 0.0)).as_vec2()).collect::<Vec<_>>()]
    };
    let whole = outline(&stage, &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]]);
    assert_same_lines(&drawing(&stage).visible, &whole, 0.05);
    assert_eq!(drawing(&stage).visible.concat().len(), 5);
    assert_eq!(lit_pixels(&stage.with("lines.borders=false").picture()), 0);

    let half = outline(&stage, &[[0.0, -1.0], [-1.0, -1.0], [-1.0, 1.0], [0.0, 1.0], [0.0, -1.0]]);
    assert_same_lines(&drawing(&stage.with("clip=[[1,0,0,0]]")).visible, &half, 0.05);
    let long = drawing(&stage.with("mesh.0.scale=1000,1,1")).visible;
    assert_same_lines(
        &long,
        &[whole[0][0].y, whole[0][2].y].map(|y| vec![Vec2::new(0.0, y), Vec2::new(96.0, y)]),
        0.05,
    );
}

#[test]
fn paths_lie_on_the_picture_s_lines_from_any_side() {
    let mut random = seeded(11);
    let stage = Stage::new(
        "mesh = [{ path = 'ball', style = 'lines' }, { path = 'it', style = 'lines', scale = 0.6, position = [0.9, 0.5, 0] }]",
    );
    let stage = stage.with_model("it", cube()).with("picture.size=160,120 picture.antialias=on");
    for _ in 0..3 {
        let stage = stage.seen_from(random_vector(&mut random, -1.0..1.0).normalize() * 7.0);
        assert_alike(&stage.picture(), &inked(&stage, &drawing(&stage).visible), (0.5, 70), "paths against pixels");
    }
}

#[test]
fn a_coarse_mesh_has_an_unbroken_outline_at_its_own_edge() {
    let mut random = seeded(5);
    let stage = outlined(ball(5)).aliased().with("mesh.0.unlit=true mesh.0.color=white mesh.0.scale=1,0.6,0.8");
    for _ in 0..6 {
        let stage = stage.seen_from(random_vector(&mut random, -1.0..1.0).normalize() * 4.5);
        let (lines, shape) = (stage.picture(), stage.with("mesh.0.style=shaded").picture());
        let pairs = shape.enumerate_pixels().zip(shape.pixels().skip(1));
        let edge: Vec<_> = pairs.filter(|((_, _, left), right)| left != right).map(|((x, y, _), _)| (x, y)).collect();
        assert!(edge.len() > 100 && edge.iter().all(|&pixel| lines[pixel][0] > 120), "a gap, from {}", stage.eye());
    }
}

#[test]
fn stamped_lines_are_the_quads_to_a_sixteenth() {
    let pair = Stage::new(
        "mesh = [{ path = 'ball', style = 'lines' }, { path = 'square', style = 'lines', position = [0.7, 0.4, -1] }]",
    );
    let pair = pair.with_model("ball", ball(80));
    for settings in
        ["lines.width=2", "lines.width=0.7 picture.antialias=on", "lines.width=7 picture.size=301,120 camera.fov=18"]
    {
        let stage = pair.with(settings);
        with_renderer(|renderer| {
            let stamps = renderer.gpu().profile().tuning.rasterizes_in_compute;
            assert_eq!(stage.passes(renderer).contains(&"main line stamping".into()), stamps);
        });
        assert_alike(&stage.picture(), &stage.with("render.raster=hardware").picture(), (0.8, 17), settings);
        assert_same(&stage.picture(), &stage.with("render.exhaustive=true").picture(), settings);
    }
}

#[test]
fn paths_keep_their_place_to_the_far_edge_of_a_picture_of_any_shape() {
    for (size, scale) in [("10000,1001", "9,0.5,1"), ("32768,19", "900,0.5,1")] {
        let stage =
            Stage::new("mesh = [{ path = 'square' }]").with(&format!("picture.size={size} mesh.0.scale={scale}"));
        let corner = stage.project(stage.scene.meshes[0].scale.factors().with_z(0.0)).as_vec2();
        let farthest = drawing(&stage).visible.concat().into_iter().map(|point| point.x).fold(0.0, f32::max);
        assert!((farthest - corner.x).abs() < 0.1, "{farthest} for {corner} at {size}");
    }
}

#[test]
fn hidden_edges_that_coincide_are_dashed_once_and_dashes_grow_with_the_picture() {
    let stage = Stage::new("mesh = [{ path = 'square' }, { path = 'it', scale = 0.5, position = [0, 0, -2] }]");
    let stage = stage.with_model("it", cube()).with("lines.hidden=dashed camera.orthographic=true");
    let [usual, large] = ["1280,720", "5120,2880"].map(|size| drawing(&stage.with(&format!("picture.size={size}"))));
    let length = |paths: &[Vec<Vec2>]| -> f32 {
        paths.iter().flat_map(|path| path.windows(2)).map(|ends| ends[0].distance(ends[1])).sum()
    };
    assert!((length(&usual.hidden) / length(&usual.visible) - 0.5).abs() < 0.01, "{usual:?}");
    assert_eq!(large.dash_period, 4.0 * usual.dash_period);
}

#[test]
fn a_box_keeps_its_lower_edges_where_it_stands_on_a_floor() {
    let stage = Stage::new(
        "mesh = [
            { path = 'it', style = 'lines' },
            { path = 'square', style = 'lines', scale = 99, rotation = [-90, 0, 0], position = [0, -1, 0] },
        ]",
    );
    for eye in [DVec3::new(1.0, 5.0, 6.0), DVec3::new(0.5, 6.0, 5.0), DVec3::new(3.0, 5.0, 4.0)] {
        let stage = stage.with("picture.size=240,200").with_model("it", cube()).seen_from(eye);
        let [from, to] = [-1.0, 1.0].map(|x| stage.project(DVec3::new(x, -1.0, 1.0)).as_vec2());
        let (picture, paths) = (stage.picture(), drawing(&stage).visible);
        for point in (0..=500).map(|step| from.lerp(to, step as f32 / 500.0)) {
            let is_inked = picture[(point.x as u32, point.y as u32)][0] > 150;
            assert!(is_inked && distance_from(&paths, point) < 0.05, "a gap at {point}, from {eye}");
        }
    }
}
