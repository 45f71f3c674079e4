use glam::Vec3;

use super::*;
use crate::formats::testing::{assert_fails, assert_survives_damage, corners, resaved};

const TEXT: &str = "ply\nformat ascii 1.0\ncomment a square\nelement vertex 4\n\
    property float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n";
const FAR_CORNER: Vec3 = Vec3::new(1.0, 1.0, 0.0);
const SQUARE: [[Vec3; 3]; 2] = [[Vec3::ZERO, Vec3::X, FAR_CORNER], [Vec3::ZERO, FAR_CORNER, Vec3::Y]];

fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    super::parse(bytes, &Neighbours::of("mesh.ply".as_ref()), remarks)
}

fn model(bytes: impl AsRef<[u8]>) -> Parsed<Model> {
    parse(bytes.as_ref(), &mut Remarks::new())
}

/// The square with colours and other properties to pass over. Its data starts with a line feed's byte.
fn binary(big_endian: bool, line_end: &str) -> Vec<u8> {
    let order = if big_endian { "big" } else { "little" };
    let header = format!(
        "ply\nformat binary_{order}_endian 1.0\nelement vertex 4\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\n\
        property double x\nproperty double y\nproperty double z\n\
        element extra 1\nproperty list uchar uchar items\n\
        element face 2\nproperty uchar flags\nproperty list uchar ushort vertex_index\nproperty uchar more\nend_header\n"
    );
    let mut bytes = header.replace('\n', line_end).into_bytes();
    for position in [Vec3::ZERO, Vec3::X, FAR_CORNER, Vec3::Y] {
        bytes.extend([b'\n', 20, 30]);
        let store = if big_endian { f64::to_be_bytes } else { f64::to_le_bytes };
        bytes.extend(position.as_dvec3().to_array().map(store).as_flattened());
    }
    bytes.extend([2, 9, 9]);
    for triangle in [[0, 1, 2], [0, 2, 3]] {
        let indices = triangle.map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes });
        bytes.extend([&[9, 3], indices.as_flattened(), &[9]].concat());
    }
    bytes
}

#[test]
fn text_is_read_however_it_was_saved() {
    for bytes in resaved(TEXT) {
        assert_eq!(corners(&model(bytes).unwrap()), SQUARE);
    }
}

#[test]
fn both_byte_orders_are_read_after_any_line_end() {
    for big_endian in [false, true] {
        for line_end in ["\n", "\r\n", "\r"] {
            let model = model(binary(big_endian, line_end)).unwrap();
            assert_eq!(corners(&model), SQUARE);
            assert_eq!(model.parts[0].mesh.colors().unwrap(), [[10, 20, 30, 255]; 4]);
        }
    }
}

#[test]
fn binary_triangles_may_be_followed_by_polygons_and_faults() {
    for (order, store) in [("little", u32::to_le_bytes as fn(u32) -> [u8; 4]), ("big", u32::to_be_bytes)] {
        let file = |faces: [&[u32]; 2]| {
            let header = TEXT.split_inclusive("end_header\n").next().unwrap().replace("face 1", "face 2");
            let mut bytes = header.replace("ascii", &format!("binary_{order}_endian")).into_bytes();
            let numbers = [Vec3::ZERO, Vec3::X, FAR_CORNER, Vec3::Y].into_iter().flat_map(|at| at.to_array());
            bytes.extend(numbers.map(f32::to_bits).flat_map(store));
            for face in faces {
                bytes.push(face.len() as u8);
                bytes.extend(face.iter().copied().flat_map(store));
            }
            model(bytes)
        };
        assert_eq!(corners(&file([&[0, 1, 2], &[0, 2, 3]]).unwrap()), SQUARE);
        assert_eq!(corners(&file([&[0, 1, 2], &[0, 1, 2, 3]]).unwrap()).len(), 3);
        assert_fails(file([&[0, 1, 2], &[0, 2, 4]]), "face 1 names vertex 4");
    }
}

#[test]
fn a_clouds_nan_points_are_left_out() {
    let mut remarks = Remarks::new();
    let text = TEXT.replace("face 1", "face 0").replace("4 0 1 2 3", "").replace("1 1 0", "nan nan nan");
    assert_eq!(parse(text.as_bytes(), &mut remarks).unwrap().parts[0].mesh.positions(), [Vec3::ZERO, Vec3::X, Vec3::Y]);
    assert_eq!(remarks, ["has points that are NaN, 1 in all, which are left out."]);
}

#[test]
fn a_long_clouds_colours_stay_with_their_points_and_a_fault_has_its_byte() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 70000\nproperty float x\nproperty uchar y\n\
        property uchar z\nproperty uchar r\nproperty uchar g\nproperty uchar b\nend_header\n";
    let file = |odd: f32| {
        let x = |index: u32| if index % 40_000 == 39_999 { odd } else { index as f32 };
        let rows = (0..70_000).flat_map(|index| x(index).to_le_bytes().into_iter().chain([0, 0, index as u8, 0, 0]));
        model(header.bytes().chain(rows).collect::<Vec<_>>())
    };
    let mesh = &file(f32::NAN).unwrap().parts[0].mesh;
    assert_eq!(mesh.positions().len(), 69_999);
    assert!(mesh.positions().iter().zip(mesh.colors().unwrap()).all(|(at, color)| at.x as u32 as u8 == color[0]));
    assert_fails(file(f32::INFINITY), &format!("byte {}: vertex 39999 must", header.len() + 9 * 40_000));
}

#[test]
fn strips_restart_at_minus_one() {
    for (strips, expected) in [("5 0 0 1 3 2", [[1, 0, 3], [1, 3, 2]]), ("8 0 1 2 -1 0 2 3 -1", [[0, 1, 2], [0, 2, 3]])]
    {
        let text = TEXT.replace("face", "tristrips").replace("4 0 1 2 3", strips);
        assert_eq!(model(text).unwrap().parts[0].mesh.triangles(), expected);
    }
}

#[test]
fn the_files_normals_serve_unless_they_are_zero() {
    let text = TEXT.replace("float z\n", "float z\nproperty float nx\nproperty float ny\nproperty float nz\n");
    for (written, expected) in [(" 0 0 2 0\n", Vec3::Y), (" 0 0 0 0\n", Vec3::Z)] {
        assert_eq!(model(text.replace(" 0\n", written)).unwrap().parts[0].mesh.normals(), [expected; 4]);
    }
}

#[test]
fn stray_header_lines_and_extra_rows_get_a_warning() {
    let mut remarks = Remarks::new();
    let text = TEXT.replace("comment", "Created") + "3 0 1 2\n";
    assert_eq!(corners(&parse(text.as_bytes(), &mut remarks).unwrap()), SQUARE);
    assert!(remarks[0].contains("line 3: `created`") && remarks[1].contains("line 16: `3`"), "{remarks:?}");
}

#[test]
fn faults_name_their_place_and_cause() {
    for (good, bad, message) in [
        ("ply", "solid", "not a PLY file"),
        ("ascii", "binary", "line 2: the format `binary` is not"),
        ("vertex 4", "vertex -4", "line 4: the element's count is `-4`"),
        ("vertex 4", "vertex 100000000", "too short for the 100000000 rows of `vertex`"),
        ("float y", "real y", "line 6: `real` is not a type"),
        ("float y", "float w", "needs the properties x, y and z"),
        ("end_header", "", "ends inside its header"),
        ("1 1 0", "1 nan 0", "line 13: vertex 2 must have finite coordinates"),
        ("2 3\n", "2 4\n", "line 15: face 0 names vertex 4, but the file has 4"),
        ("2 3\n", "2\n", "line 15: too few numbers"),
    ] {
        assert_fails(model(TEXT.replace(good, bad)), message);
    }
    let whole = binary(false, "\n");
    assert_fails(model(&whole[..whole.len() - 1]), "the file ends before all that its header declares");
}

#[test]
fn damage_never_panics() {
    assert_survives_damage(TEXT.as_bytes(), parse);
    assert_survives_damage(&binary(true, "\n"), parse);
}

/// The colours at the corners of a square's two triangles. The first pair gives each vertex's properties and values.
fn colors_of([of_vertex, vertex]: [&str; 2], of_face: &str, faces: [&str; 2]) -> Vec<[u8; 4]> {
    let declared =
        |properties: &str| properties.split_terminator(',').map(|own| format!("property {own}\n")).collect::<String>();
    let text = format!(
        "ply\nformat ascii 1.0\nelement vertex 4\n{}{}element face 2\nproperty list uchar int vertex_indices\n{}end_header\n\
         0 0 0 {vertex}\n1 0 0 {vertex}\n1 1 0 {vertex}\n0 1 0 {vertex}\n3 0 1 2 {}\n3 0 2 3 {}\n",
        declared("float x,float y,float z"),
        declared(of_vertex),
        declared(of_face),
        faces[0],
        faces[1]
    );
    assert_survives_damage(text.as_bytes(), parse);
    let model = model(text).unwrap();
    assert_eq!((corners(&model), model.vertex_count), (SQUARE.into(), 4));
    let mesh = &model.parts[0].mesh;
    mesh.triangles().as_flattened().iter().map(|&vertex| mesh.colors().unwrap()[vertex as usize]).collect()
}

#[test]
fn colours_may_be_decimals_to_1_or_255_a_splats_harmonics_or_each_faces_own() {
    for (vertex, color) in [
        (["float red,float green,float blue", "200 40 1"], [200, 40, 1, 255]),
        (["float red,float green,float blue,uchar alpha", "1 0.2 0 51"], [255, 51, 0, 51]),
        (["float f_dc_0,float f_dc_1,float f_dc_2", "9 0 -1"], [255, 128, 56, 255]),
    ] {
        assert_eq!(colors_of(vertex, "", [""; 2]), [color; 6]);
    }
    let faces = colors_of(["", ""], "uchar red,uchar green,uchar blue", ["255 0 0", "0 0 255"]);
    assert_eq!(faces, [[[255, 0, 0, 255]; 3], [[0, 0, 255, 255]; 3]].concat());
}
