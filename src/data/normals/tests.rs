use std::f32::consts::TAU;

use glam::Vec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::data::{Bounds, Creases, Mesh, Normals, Outline};

type Shape = (Vec<Vec3>, Vec<[u32; 3]>);

fn cube(edge: f32) -> Shape {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let corners = Bounds::UNIT.corners().map(|corner| (corner.as_vec3() - 0.5) * edge);
    (corners.into(), quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// Turns (radius, height) points about Y. The seam's vertices, and those on the axis, are repeated.
fn lathe(profile: &[(f32, f32)], sides: u32) -> Shape {
    let ring = |&(radius, y): &(f32, f32)| {
        let angles = (0..=sides).map(move |side| (TAU * side as f32 / sides as f32).sin_cos());
        angles.map(move |(sin, cos)| Vec3::new(radius * sin, y, radius * cos))
    };
    let starts = (0..profile.len() as u32 - 1).flat_map(|row| (0..sides).map(move |side| row * (sides + 1) + side));
    let triangles = starts.flat_map(|a| [[a, a + 1, a + sides + 2], [a, a + sides + 2, a + sides + 1]]);
    (profile.iter().flat_map(ring).collect(), triangles.collect())
}

fn sphere() -> Shape {
    let profile: Vec<_> =
        (0..=24).map(|row| (TAU * row as f32 / 48.0).sin_cos()).map(|(sin, cos)| (sin, -cos)).collect();
    lathe(&profile, 48)
}

/// Every triangle with vertices of its own, as in an STL file.
fn unwelded((positions, triangles): Shape) -> Shape {
    let corners = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]).collect();
    (corners, (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect())
}

fn with_mixed_winding((positions, mut triangles): Shape) -> Shape {
    let mut rng = SmallRng::seed_from_u64(3);
    triangles.iter_mut().filter(|_| rng.random_bool(0.3)).for_each(|triangle| triangle.swap(0, 1));
    (positions, triangles)
}

fn creased((positions, triangles): Shape) -> Mesh {
    Mesh::new(positions, triangles).unwrap()
}

/// Checks each corner's normal against `expected` of its position and its triangle's normal.
#[track_caller]
fn assert_normals(mesh: &Mesh, normals: &[Vec3], tolerance: f32, expected: impl Fn(Vec3, Vec3) -> Vec3) {
    for triangle in mesh.triangles() {
        let corners @ [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize].as_dvec3());
        let Some(face) = (b - a).cross(c - a).try_normalize() else { continue };
        for (&vertex, corner) in triangle.iter().zip(corners) {
            let (found, expected) = (normals[vertex as usize], expected(corner.normalize().as_vec3(), face.as_vec3()));
            assert!(found.abs_diff_eq(expected, tolerance), "{found} at {corner} is not {expected}");
        }
    }
}

fn welded_normals(mesh: &Mesh) -> Vec<Vec3> {
    Outline::of(mesh, Creases::None).normals
}

#[test]
fn a_cube_is_sharp_in_any_unit_and_welds_to_its_diagonals() {
    for edge in [1e-25, 1.0, 1e25] {
        for (shape, vertices) in [(cube(edge), 24), (with_mixed_winding(cube(edge)), 24), (unwelded(cube(edge)), 36)] {
            let mesh = creased(shape);
            assert_eq!(mesh.positions().len(), vertices);
            assert_normals(&mesh, mesh.normals(), 1e-6, |_, face| face);
            assert_normals(&mesh, &welded_normals(&mesh), 1e-6, |outward, _| outward);
        }
    }
}

#[test]
fn a_sphere_is_smooth_across_seams_repeats_and_mixed_winding() {
    for shape in [sphere(), unwelded(sphere()), with_mixed_winding(sphere()), with_mixed_winding(unwelded(sphere()))] {
        let averaged = Mesh::smooth(shape.0.clone(), shape.1.clone()).unwrap();
        assert_normals(&averaged, &welded_normals(&averaged), 0.05, |outward, _| outward);
        let (vertices, mesh) = (shape.0.len(), creased(shape));
        assert_eq!(mesh.positions().len(), vertices);
        assert_normals(&mesh, mesh.normals(), 0.05, |outward, _| outward);
    }
}

#[test]
fn a_cylinder_is_round_with_flat_caps() {
    for sides in [12, 400] {
        let mesh = creased(lathe(&[(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.0, 1.0)], sides));
        let expected = |at: Vec3, face: Vec3| if face.y.abs() > 0.5 { face } else { at.with_y(0.0).normalize() };
        assert_normals(&mesh, mesh.normals(), 1e-3, expected);
    }
}

#[test]
fn a_rough_scan_stays_smooth() {
    let mut rng = SmallRng::seed_from_u64(4);
    let (mut positions, triangles) = lathe(&(0..40).map(|row| (10.0, row as f32)).collect::<Vec<_>>(), 60);
    positions.iter_mut().for_each(|position| *position += position.with_y(0.0) * rng.random_range(-0.04..0.04));
    let vertices = positions.len();
    assert!(creased((positions, triangles)).positions().len() < vertices * 101 / 100);
}

#[test]
fn averaged_normals_sum_unit_normals_and_ignore_empty_triangles() {
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z * 100.0, Vec3::X * 2.0];
    let mesh = Mesh::smooth(positions, vec![[0, 1, 2], [0, 3, 1], [0, 1, 4]]).unwrap();
    assert!(mesh.normals()[0].abs_diff_eq((Vec3::Y + Vec3::Z).normalize(), 1e-6));
    assert_eq!(mesh.normals()[2..4], [Vec3::Z, Vec3::Y]);
}

#[test]
fn each_side_of_a_double_sheet_keeps_its_own_normal() {
    for build in [Mesh::new, Mesh::smooth] {
        let mesh = build(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![[0, 1, 2], [0, 2, 1]]).unwrap();
        assert_normals(&mesh, mesh.normals(), 1e-6, |_, face| face);
    }
}

#[test]
fn a_missing_normal_follows_its_neighbours() {
    let (positions, triangles) = sphere();
    let mut given = positions.clone();
    given[500] = Vec3::ZERO;
    let mesh = Mesh::build(
        crate::data::Vertices { positions, normals: Normals::Given(given), ..Default::default() },
        triangles,
    )
    .unwrap();
    assert_normals(&mesh, mesh.normals(), 0.01, |outward, _| outward);
}

#[test]
fn tangles_keep_their_corners_and_get_unit_normals() {
    let mut rng = SmallRng::seed_from_u64(5);
    for _ in 0..300 {
        let positions: Vec<_> = (0..12).map(|_| Vec3::from([0; 3].map(|_| rng.random_range(0..3) as f32))).collect();
        let triangles: Vec<_> = (0..rng.random_range(1..40)).map(|_| [0; 3].map(|_| rng.random_range(0..12))).collect();
        for build in [Mesh::new, Mesh::smooth] {
            let mesh = build(positions.clone(), triangles.clone()).unwrap();
            assert!(mesh.normals().iter().chain(&welded_normals(&mesh)).all(|normal| normal.is_normalized()));
            for (before, after) in triangles.iter().zip(mesh.triangles()) {
                let [a, b, c] = before.map(|vertex| positions[vertex as usize]);
                assert!([[a, b, c], [a, c, b]].contains(&after.map(|vertex| mesh.positions()[vertex as usize])));
            }
        }
    }
}

#[test]
fn unsound_geometry_is_refused() {
    for (last, triangles, cause) in [
        (Vec3::Z, vec![[0, 1, 3]], "index 3, but there are only 3"),
        (Vec3::NAN, vec![[0, 1, 2]], "index 2 is not finite"),
    ] {
        assert!(Mesh::new(vec![Vec3::X, Vec3::Y, last], triangles).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_cube_has_twelve_creases_however_it_is_stored_and_no_border() {
    for shape in [cube(2.0), unwelded(cube(1e-6)), with_mixed_winding(cube(3.0))] {
        for mesh in [creased(shape.clone()), Mesh::smooth(shape.0, shape.1).unwrap()] {
            let outline = Outline::of(&mesh, Creases::Usual);
            assert_eq!((outline.creases.len(), outline.borders.len()), (12, 0));
            assert_normals(outline.split.as_ref().unwrap_or(&mesh), &outline.normals, 1e-6, |_, face| face);
            assert!(Outline::of(&mesh, Creases::Above(91.0)).creases.is_empty());
            assert!(Outline::of(&mesh, Creases::None).creases.is_empty());
        }
    }
}

#[test]
fn a_tube_has_borders_at_its_ends_alone_even_with_both_its_sides() {
    let (positions, outside) = lathe(&[(1.0, -1.0), (1.0, 0.0), (1.0, 1.0)], 24);
    let both = outside.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    for triangles in [outside, both] {
        let mesh = creased((positions.clone(), triangles));
        let outline = Outline::of(&mesh, Creases::Usual);
        assert_eq!((outline.creases.len(), outline.borders.len()), (0, 48));
        assert!(outline.borders.iter().flat_map(|edge| &edge[..2]).all(|&end| mesh.positions()[end as usize].y != 0.0));
    }
}
