use glam::{DVec3, Vec3};

use super::*;
use crate::formats::testing::{assert_fails, assert_survives_damage, corners, resaved};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    super::parse(bytes, &Neighbours::of("mesh.obj".as_ref()), remarks)
}

fn model(text: &str) -> Model {
    parse(text.as_bytes(), &mut Remarks::new()).unwrap()
}

#[test]
fn every_form_of_corner_and_of_saving_gives_the_same_triangle() {
    for face in ["1 2 3", "1/1 2/1 3/1 # note", "1//1 2//1 3//1", "-3/1/1 -2/1/1 -1/1/1"] {
        for bytes in resaved(&format!("mtllib absent.mtl\no é\n{VERTICES}vt 0 0\ns off\nf {face}\n")) {
            assert_eq!(corners(&parse(&bytes, &mut Remarks::new()).unwrap()), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
        }
    }
    assert_eq!(corners(&model(&format!("{VERTICES}f 1 2\\\r\n 3"))).len(), 1);
}

#[test]
fn negative_indices_count_from_their_own_line_throughout_a_long_file() {
    let text: String = (0..9000).map(|z| format!("v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 \\\n-2 -1\n")).collect();
    let expected = (0..9000).map(|z| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner.with_z(z as f32)));
    assert_eq!(corners(&model(&text)), expected.collect::<Vec<_>>());
}

#[test]
fn a_concave_face_is_cut_in_its_own_plane_with_its_winding() {
    for (face, normal) in [("1 2 3 4 5 6", Vec3::X), ("2 1 6 5 4 3", Vec3::NEG_X)] {
        let ell = model(&format!("v 0 2 0\nv 0 2 1\nv 0 1 1\nv 0 1 2\nv 0 0 2\nv 0 0 0\nf {face}"));
        let areas: Vec<_> = corners(&ell).iter().map(|&[a, b, c]| (b - a).cross(c - a).dot(normal) / 2.0).collect();
        assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f32>(), 3.0);
    }
}

#[test]
fn a_vertex_with_two_normals_is_copied_with_its_colour() {
    let model = model("v 0 0 0 1 0.2 0\nv 1 0 0\nv 0 1 0\nvn 0 0 2\nvn 1 0 0\nf 1//1 2//1 3//1\nf 1//2 3//1 2//1");
    let mesh = &model.parts[0].mesh;
    assert_eq!(mesh.triangles(), [[0, 1, 2], [3, 2, 1]]);
    assert_eq!(mesh.normals(), [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::X]);
    assert_eq!(mesh.colors().unwrap(), [[255, 51, 0, 255], [255; 4], [255; 4], [255, 51, 0, 255]]);
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    let model = model("v 500000.001 7000000 9\nv 500000.003 7000000 9\nv 500000.001 7000000.002 9\nf 1 2 3");
    assert!(model.bounds().min.abs_diff_eq(DVec3::new(500_000.001, 7e6, 9.0), 1e-7));
    assert!(model.bounds().size().abs_diff_eq(DVec3::new(0.002, 0.002, 0.0), 1e-7));
}

#[test]
fn lps_meshes_are_turned_to_ras() {
    for before in ["", "mtllib a.mtl\n\n"] {
        let model = model(&format!("{before}# 3D Slicer output. SPACE=LPS\n{VERTICES}f 1 2 3"));
        assert_eq!(corners(&model), [[Vec3::ZERO, Vec3::NEG_X, Vec3::NEG_Y]]);
    }
}

#[test]
fn windows_spellings_of_nan_are_neither_numbers_nor_comments() {
    for word in ["-1.#IND00", "1.#QNAN0", "-1.#INF", "-nan(ind)"] {
        let model = model(&format!("{VERTICES}vn {word} {word} {word}\nf 1//1 2//1 3//1"));
        assert_eq!(model.parts[0].mesh.normals(), [Vec3::Z; 3]);
        let text = format!("v 0 0 {word}\n{VERTICES}f 1 2 3");
        assert_fails(parse(text.as_bytes(), &mut Remarks::new()), "line 1: a vertex must have finite coordinates");
    }
    assert_eq!(model(&format!("v 0 0 1.#top\n{VERTICES}f 1 2 3")).parts[0].mesh.positions()[0], Vec3::Z);
}

#[test]
fn faults_name_their_line_and_cause() {
    for (line, message) in [
        ("f 1 2 4", "line 4: there is no vertex 4: the file has 3"),
        ("f 1 2 -4", "line 4: there is no vertex -4"),
        ("f 0 1 2", "line 4: there is no vertex 0"),
        ("f 1 2 3.5", "line 4: `3.5` is not a face's corner"),
        ("v 1 2\n3", "line 4: a vertex needs three numbers, but has 2"),
        ("v 1 2 inf", "line 4: a vertex must have finite coordinates"),
        ("v,1,2,3", "line 4: `v,1,2,3` needs spaces"),
        ("vn 0 0 1\nf 1//2 2//1 3//1", "line 5: there is no normal 2"),
    ] {
        assert_fails(parse(format!("{VERTICES}{line}").as_bytes(), &mut Remarks::new()), message);
    }
}

#[test]
fn damage_never_panics() {
    let text = format!("{VERTICES}v .2 .2 0 1 1 1\nvn 0 0 1\nf 1//1 2/1/1 \\\n4//1 -2//-1\nf 1//1 2//1 3//1\n");
    assert_survives_damage(text.as_bytes(), parse);
}

#[test]
fn a_face_of_two_corners_is_left_out_with_a_remark() {
    let mut remarks = Remarks::new();
    let model = parse(format!("{VERTICES}vn 0 0 1\nf 1//1 3//1\nf 1//1 2//1 3//1").as_bytes(), &mut remarks).unwrap();
    assert_eq!(corners(&model), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    assert_eq!(remarks, ["has faces of fewer than three corners, 1 in all, which are left out."]);
}
