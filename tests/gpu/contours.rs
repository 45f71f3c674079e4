//! A sphere's contour is a circle: through its centre by the `forward` rule, and nearer the eye by the `eye` rule.

use std::collections::HashMap;
use std::f64::consts::TAU;

use lampyr::data::{CUBE_FACES, Mesh};
use lampyr::glam::{DVec2, DVec3, UVec2, Vec3};
use lampyr::image::RgbaImage;
use lampyr::scene::{ContourRule, MeshObject};

use crate::support::*;

const EYES: [DVec3; 4] =
    [DVec3::new(3.0, 2.0, 4.0), DVec3::new(0.0, 0.0, 5.0), DVec3::new(0.0, 6.0, 0.0), DVec3::new(-1.5, -0.4, 0.2)];
/// Facets put a line up to a fifth of a pixel inside the true circle.
const FACETED: (f64, u8) = (1.5, 50);

fn outlined_ball() -> Stage {
    Stage::new("mesh = [{ path = 'ball', style = 'lines' }]")
}

/// The segments go once round the unit sphere, at `height` along the unit `axis`, with no loose end.
#[track_caller]
fn assert_circle(segments: &[[DVec3; 2]], axis: DVec3, height: f64) {
    let mut ends = HashMap::new();
    for &point in segments.as_flattened() {
        assert!((point.length() - 1.0).abs() < 0.004, "{point} is off the sphere");
        assert!((point.dot(axis) - height).abs() < 0.02, "{point} is not {height} along {axis}");
        *ends.entry((point * 1e4 + 0.123).round().as_ivec3()).or_insert(0) += 1;
    }
    assert!(ends.values().all(|count| count % 2 == 0), "the contour about {axis} has a gap");
    let length: f64 = segments.iter().map(|[start, end]| start.distance(*end)).sum();
    let turns = length / (TAU * (1.0 - height * height).sqrt());
    assert!((turns - 1.0).abs() < 0.01, "it goes {turns} times round {axis}");
}

/// White circles on black, each a centre and a radius in pixels.
fn circles(size: UVec2, width: f64, circles: &[(DVec2, f64)]) -> RgbaImage {
    paint(size, |at| {
        let distances = circles.iter().map(|(center, radius)| (at.distance(*center) - radius).abs());
        DVec3::splat((width / 2.0 + 0.5 - distances.fold(f64::MAX, f64::min)).clamp(0.0, 1.0))
    })
}

/// The picture of a circle that faces a camera on the Z axis.
fn facing_circle(stage: &Stage, center: DVec3, radius: f64) -> (DVec2, f64) {
    (stage.project(center), stage.project(center + DVec3::X * radius).distance(stage.project(center)))
}

#[test]
fn the_forward_rule_gives_a_great_circle() {
    for eye in EYES {
        let segments = outlined_ball().with("lines.rule=forward").seen_from(eye).dump().contours.unwrap();
        assert_circle(&segments, eye.normalize(), 0.0);
    }
}

#[test]
fn the_eye_rule_is_the_default_and_gives_the_circle_of_tangent_rays() {
    for eye in EYES {
        let stage = outlined_ball().seen_from(eye);
        assert_circle(&stage.dump().contours.unwrap(), eye.normalize(), 1.0 / eye.length());
        assert_circle(&stage.with("camera.orthographic=true").dump().contours.unwrap(), eye.normalize(), 0.0);
    }
}

#[test]
fn normals_go_through_the_inverse_transpose() {
    for scale in ["1.6,1,0.6", "-0.7,1.5,1"] {
        let placed = format!("mesh.0.scale={scale} mesh.0.rotation=20,35,50 mesh.0.position=0.3,-0.2,0.4");
        let stage = outlined_ball().with(&placed).seen_from(EYES[0]);
        let to_ball = stage.scene.meshes[0].placement(0.0).inverse();
        let on_ball = |stage: Stage| -> Vec<_> {
            let segments = stage.dump().contours.unwrap().into_iter();
            segments.map(|ends| ends.map(|point| to_ball.transform_point3(point))).collect()
        };
        let eye = to_ball.transform_point3(EYES[0]);
        assert_circle(&on_ball(stage.with("lines.rule=eye")), eye.normalize(), 1.0 / eye.length());
        assert_circle(&on_ball(stage.with("lines.rule=forward")), to_ball.transform_vector3(EYES[0]).normalize(), 0.0);
    }
}

#[test]
fn loose_triangles_leave_no_gaps() {
    let ball = ball(32);
    let corners: Vec<_> = ball.triangles().as_flattened().iter().map(|&v| ball.positions()[v as usize]).collect();
    let triangles = (0..corners.len() as u32 / 3).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let stage = outlined_ball().with_model("ball", Mesh::smooth(corners, triangles).unwrap()).seen_from(EYES[0]);
    assert_circle(&stage.dump().contours.unwrap(), EYES[0].normalize(), 1.0 / EYES[0].length());
}

#[test]
fn each_cube_face_takes_its_own_forward_direction() {
    let mut stage = Stage::new("sky.path = 'compass'\nmirror = { shows = 'contours', resolution = 96 }");
    let centers = CUBE_FACES.map(|face| (face.forward * 4.0 + face.right * 1.5 + face.up * 0.5).as_dvec3());
    stage.scene.meshes = centers.map(|position| MeshObject { position, ..MeshObject::new("ball") }).into();
    let expected = circles(UVec2::splat(96), 2.0, &[(DVec2::new(48.0 + 18.0, 48.0 - 6.0), 12.0)]);
    let faces = stage.dump().cube_faces;
    assert_eq!(faces.len(), 6);
    for (picture, face) in faces.iter().zip(CUBE_FACES) {
        assert_alike(picture, &expected, FACETED, face.name);
    }
}

#[test]
fn the_eye_rule_on_a_cube_face_looks_from_the_mirror() {
    let mut stage = Stage::new("mirror = { shows = 'contours', resolution = 96, position = [1, 2, 3] }");
    stage.scene.lines.rule = Some(ContourRule::Eye);
    let centers = CUBE_FACES.map(|face| DVec3::new(1.0, 2.0, 3.0) + face.forward.as_dvec3() * 2.0);
    stage.scene.meshes = centers.map(|position| MeshObject { position, ..MeshObject::new("ball") }).into();
    let expected = circles(UVec2::splat(96), 2.0, &[(DVec2::splat(48.0), 48.0 * 30f64.to_radians().tan())]);
    let faces = stage.dump().cube_faces;
    for (index, face) in CUBE_FACES.iter().enumerate() {
        assert_alike(&faces[index], &expected, FACETED, face.name);
    }
}

#[test]
fn lines_have_their_width_in_pixels_with_smooth_edges_and_even_joins() {
    for settings in ["lines.width=1", "lines.width=2 picture.antialias=on", "lines.width=9"] {
        let stage = outlined_ball().with(settings);
        let silhouette = facing_circle(&stage, DVec3::Z * 0.2, 0.96f64.sqrt());
        let expected = circles(stage.size(), stage.scene.lines.width.into(), &[silhouette]);
        assert_alike(&stage.picture(), &expected, FACETED, settings);
    }
}

#[test]
fn hidden_lines_are_removed_by_the_eye_rule_and_drawn_by_the_forward_rule() {
    let stage = Stage::new(
        "mesh = [{ path = 'ball', style = 'lines' }, { path = 'ball', style = 'lines', position = [0.3, 0, -3] }]",
    );
    assert_same(&stage.picture(), &outlined_ball().picture(), "eye");
    let both = [DVec3::ZERO, DVec3::new(0.3, 0.0, -3.0)].map(|center| facing_circle(&stage, center, 1.0));
    assert_alike(&stage.with("lines.rule=forward").picture(), &circles(stage.size(), 2.0, &both), FACETED, "forward");
}

#[test]
fn a_coarse_mesh_does_not_hide_its_own_outline() {
    let mut random = seeded(5);
    let stage = outlined_ball().with_model("ball", ball(9)).with("picture.size=400,400 lines.creases=false");
    for _ in 0..8 {
        let stage = stage.seen_from(random_vector(&mut random, -1.0..1.0).normalize() * 4.5);
        let picture = stage.picture();
        for [start, end] in stage.dump().contours.unwrap() {
            let middle = stage.project(start.midpoint(end));
            assert!(picture[(middle.x as u32, middle.y as u32)][0] > 200, "a gap at {middle} from {}", stage.eye());
        }
    }
}

#[test]
fn both_is_the_lines_laid_over_the_shaded_surface() {
    let stage = outlined_ball().with("lines.color=red mesh.0.color=blue mesh.0.unlit=true");
    let [lines, shaded, both] =
        ["lines", "shaded", "both"].map(|style| stage.with(&format!("mesh.0.style={style}")).picture());
    let expected = paint(stage.size(), |at| {
        let [ink, blue] = [(&lines, 0), (&shaded, 2)].map(|(p, c)| f64::from(p[(at.x as u32, at.y as u32)][c]) / 255.0);
        DVec3::new(ink, 0.0, blue * (1.0 - ink))
    });
    assert!(lit_pixels(&lines) > 300);
    assert_alike(&both, &expected, (0.05, 1), "both");
}

/// Seen from a general direction, each octahedron has three corners on either side, and so six segments.
fn octahedra(side: u32) -> Mesh {
    let center = |index: u32| {
        Vec3::new((index % side) as f32, (index / side) as f32, 0.0) - side as f32 / 2.0 * Vec3::ONE.with_z(0.0)
    };
    let corners =
        |index| [0.3, -0.3].into_iter().flat_map(move |arm| Vec3::AXES.map(|axis| center(index) + axis * arm));
    let faces = [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    let triangles = (0..side * side).flat_map(|index| faces.map(|face| face.map(|corner| 6 * index + corner)));
    Mesh::smooth((0..side * side).flat_map(corners).collect(), triangles.collect()).unwrap()
}

#[test]
fn a_buffer_that_overflows_grows_and_the_frame_is_whole() {
    const SIDE: u32 = 110;
    let stage = outlined_ball().with_model("ball", octahedra(SIDE)).with("lines.rule=forward lines.width=1");
    let stage = stage.seen_from(DVec3::new(30.0, 40.0, 260.0));
    let ((first, _), (second, report)) = with_new_renderer(|renderer| (stage.draw(renderer), stage.draw(renderer)));
    assert_same(&first, &second, "the frame that overflowed");
    assert_eq!(report.resources_created, 0);
    let last = stage.project(DVec3::new(53.0, 54.0, 0.0));
    assert!(first[(last.x as u32, last.y as u32)][0] > 100, "the last row is missing");
    let segments = with_new_renderer(|renderer| stage.dump_with(renderer)).contours.unwrap();
    assert_eq!(segments.len() as u32, 6 * SIDE * SIDE);
}

#[test]
fn segments_come_in_the_same_order_on_every_run() {
    let stage = gallery().with("mirror.shows=contours");
    let first = stage.dump().contours.unwrap();
    assert!(first.len() > 1000);
    assert!((0..3).all(|_| stage.dump().contours.unwrap() == first));
}
