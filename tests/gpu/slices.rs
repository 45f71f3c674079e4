//! Slice polygons, against polygons found another way: by clipping a large square to the box's six faces.

use lampyr::glam::{DAffine3, DVec3, Vec3};
use lampyr::scene::Scale;
use rand::RngExt;

use crate::support::*;

const EDGE: f64 = 8.0;

fn cube() -> Stage {
    Stage::new("").with_unlit_slices(uniform_volume([EDGE as u32; 3], DVec3::ONE), fog(Vec3::ONE, 0.1))
}

/// Where the plane `normal` · p = `level` cuts the unit cube.
fn cross_section(normal: DVec3, level: f64) -> Vec<DVec3> {
    let (center, (u, v)) = (normal * level / normal.length_squared(), normal.normalize().any_orthonormal_pair());
    let mut polygon = [u, v, -u, -v].map(|arm| center + arm * 9.0).to_vec();
    for (axis, offset) in DVec3::AXES.into_iter().flat_map(|axis| [(axis, 0.0), (-axis, 1.0)]) {
        let inside = |point: DVec3| point.dot(axis) + offset + 1e-9;
        let clip = |(&from, &to): (&DVec3, &DVec3)| {
            let (a, b) = (inside(from), inside(to));
            [(a >= 0.0).then_some(from), (a * b < 0.0).then(|| from.lerp(to, a / (a - b)))]
        };
        polygon = polygon.iter().zip(polygon.iter().cycle().skip(1)).flat_map(clip).flatten().collect();
    }
    // Clipping along a face leaves points that are repeated, or that lie on a straight side.
    polygon.dedup_by(|a, b| a.distance(*b) < 1e-6);
    if polygon.len() > 1 && polygon[0].distance(polygon[polygon.len() - 1]) < 1e-6 {
        polygon.pop();
    }
    let at = |index: usize| polygon[index % polygon.len()];
    let turns = |&index: &usize| (at(index) - at(index - 1)).angle_between(at(index + 1) - at(index)) > 1e-3;
    (1..=polygon.len()).filter(turns).map(at).collect()
}

/// The same corners in the same cyclic order, either way round.
fn is_same_polygon(actual: &[DVec3], expected: &[DVec3]) -> bool {
    let count = expected.len();
    let matches = |start: usize, stride: usize| {
        (0..count).all(|index| actual[(start + index * stride) % count].distance(expected[index]) < 1e-4)
    };
    actual.len() == count && (0..count).any(|start| matches(start, 1) || matches(start, count - 1))
}

/// Checks every polygon and their order, and returns how many corners each has.
#[track_caller]
fn check_polygons(stage: &Stage) -> Vec<usize> {
    let object = &stage.scene.volumes[0];
    let world_from_box: DAffine3 = object.placement() * stage.assets.volume(object).unwrap().world_from_box();
    let normal = world_from_box.matrix3.transpose() * -stage.eye().normalize();
    let (far, depth) = (normal.max(DVec3::ZERO).element_sum(), normal.abs().element_sum());
    let step = object.slices.map_or(object.step, |count| depth / f64::from(count));
    let offsets = (0..).map(|plane| (f64::from(plane) + 0.5) * step).take_while(|&offset| offset <= depth + 1e-9);
    let expected: Vec<_> =
        offsets.map(|offset| cross_section(normal, far - offset)).filter(|polygon| polygon.len() >= 3).collect();

    let polygons = stage.dump().slices.unwrap();
    assert_eq!(polygons.len(), expected.len(), "from {}", stage.eye());
    for (polygon, expected) in polygons.iter().zip(&expected) {
        let in_box: Vec<_> = polygon.iter().map(|&corner| world_from_box.inverse().transform_point3(corner)).collect();
        assert!(is_same_polygon(&in_box, expected), "from {}: {in_box:?}, where {expected:?} is right", stage.eye());
    }
    polygons.iter().map(Vec::len).collect()
}

#[test]
fn planes_through_corners_edges_and_faces_keep_each_point_once() {
    let through_three_corners = format!("step={}", EDGE * 3f64.sqrt() * 2.0 / 3.0);
    let cases: [(_, &str, &[usize]); 7] = [
        ([1.0, 1.0, 1.0], "slices=1", &[6]),
        // Its second plane touches only the nearest corner.
        ([1.0, 1.0, 1.0], &through_three_corners, &[3]),
        ([2.0, 1.0, 1.0], "slices=1", &[4]),
        ([1.0, 1.0, 0.0], "slices=1", &[4]),
        ([1.0, 1.0, 2.0], "slices=2", &[3, 3]),
        ([0.0, 0.0, 1.0], "slices=3", &[4, 4, 4]),
        // Its only plane lies in the nearest face.
        ([0.0, 0.0, 1.0], "step=16", &[4]),
    ];
    for (direction, planes, corners) in cases {
        for turns in 0..3 {
            for signs in [DVec3::ONE, DVec3::new(-1.0, 1.0, -1.0), DVec3::NEG_ONE] {
                let eye = DVec3::from(std::array::from_fn::<f64, 3, _>(|axis| direction[(axis + turns) % 3])) * signs;
                let stage = cube().with(&format!("volume.0.{planes}")).seen_from(eye * 30.0);
                assert_eq!(check_polygons(&stage), corners, "{planes} from {eye}");
            }
        }
    }
}

#[test]
fn random_planes_give_convex_polygons_from_back_to_front() {
    let mut random = seeded(1);
    let mut corner_counts = std::collections::BTreeSet::new();
    for _ in 0..40 {
        let mut stage = cube().seen_from(random_vector(&mut random, -40.0..40.0));
        let object = &mut stage.scene.volumes[0];
        object.rotation = random_vector(&mut random, -180.0..180.0);
        object.scale =
            Scale::Axes(random_vector(&mut random, 0.3..2.0) * random_vector(&mut random, -1.0..3.0).signum());
        object.slices = Some(random.random_range(1..90));
        corner_counts.extend(check_polygons(&stage));
    }
    assert_eq!(Vec::from_iter(corner_counts), [3, 4, 5, 6]);
}

#[test]
fn their_number_starts_at_the_depth_in_voxels() {
    let stage = cube().seen_from(DVec3::Z * 30.0);
    for (settings, count) in [("", 8), ("volume.0.step=0.25", 32), ("volume.0.scale=1,1,3", 24)] {
        assert_eq!(with_renderer(|renderer| stage.with(settings).draw(renderer)).1.slices, [count], "{settings}");
    }
}

#[test]
fn polygons_are_made_again_only_when_the_view_or_their_number_changes() {
    let still = cube().seen_from(DVec3::new(9.0, 7.0, 30.0)).with("volume.0.step=1");
    let turned = still.seen_from(DVec3::new(10.0, 7.0, 30.0));
    let (fewer, later) = (turned.with("volume.0.slices=5"), still.with("time=3 picture.background=red"));
    let frames = [&still, &still, &later, &turned, &turned, &fewer, &fewer, &fewer.with("render.exhaustive=true")];
    let cuts = with_new_renderer(|renderer| {
        frames.map(|stage| stage.passes(renderer).iter().any(|pass| pass.ends_with("slice polygons")))
    });
    assert_eq!(cuts, [true, false, false, true, false, true, false, true]);

    let kept = with_renderer(|renderer| [(); 2].map(|()| turned.draw(renderer).0));
    assert_same(&kept[1], &with_new_renderer(|renderer| turned.draw(renderer).0), "kept polygons");
    assert_alike(&kept[1], &turned.with("render.exhaustive=true").picture(), (0.1, 1), "whole polygons");
}

#[test]
fn outlines_show_the_box_and_the_polygons() {
    let clear = Stage::new("").with_unlit_slices(uniform_volume([2; 3], DVec3::ONE), fog(Vec3::ONE, 0.0));
    let stage = clear.with("volume.0.slices=1 camera.fov=45");
    assert_eq!(lit_pixels(&stage.picture()), 0);
    let picture = stage.with("volume.0.outline=true").picture();
    let is_inked = |point: [f64; 3]| picture[<(u32, u32)>::from(stage.project(point.into()).as_uvec2())][2] > 100;
    assert!([[1.0, 0.0, 1.0], [0.0, -1.0, -1.0], [1.0, 1.0, 0.5], [-1.0, 0.0, 0.0]].into_iter().all(is_inked));
    assert!(![[0.0; 3], [1.0, 0.0, 0.5]].into_iter().any(is_inked));
}
