//! GIFTI and FreeSurfer surfaces, and the values for their vertices.

use lampyr::formats::read_vertex_values;
use lampyr::glam::Vec3;

use crate::support::*;
use crate::write::big_endian;
use crate::write::meshes::{Surface, gifti};

fn text_array(intent: &str, attributes: &str, content: &str) -> String {
    format!(
        r#"<DataArray Intent="NIFTI_INTENT_{intent}" DataType="NIFTI_TYPE_FLOAT32" Encoding="ASCII" {attributes}>{content}</DataArray>"#
    )
}

/// A triangle whose vertices are listed by columns and moved to the scanner's space, with values for two of them.
pub fn sparse_gifti() -> Vec<u8> {
    const COLUMNS: &str = r#"Dimensionality="2" Dim0="3" Dim1="3" ArrayIndexingOrder="ColumnMajorOrder""#;
    const TWO: &str = r#"Dimensionality="1" Dim0="2""#;
    const MOVE: &str = "<CoordinateSystemTransformMatrix><DataSpace>NIFTI_XFORM_UNKNOWN</DataSpace>\
        <TransformedSpace><![CDATA[NIFTI_XFORM_SCANNER_ANAT]]></TransformedSpace>\
        <MatrixData>1 0 0 0 0 1 0 0 0 0 1 9 0 0 0 1</MatrixData></CoordinateSystemTransformMatrix>";
    let arrays = [
        r#"<LabelTable><Label Key="7" Red="1" Green="0" Blue="0">a &amp; b</Label></LabelTable>"#.into(),
        text_array("POINTSET", COLUMNS, &format!("{MOVE}<Data>0 1 0 0 0 2 0 0 0</Data>")),
        text_array("TRIANGLE", r#"Dimensionality="2" Dim0="1" Dim1="3""#, "<Data>0 1 2</Data>"),
        text_array("NODE_INDEX", TWO, "<Data>1 0</Data>"),
        text_array("LABEL", TWO, "<MetaData><MD><Name>Name</Name><Value>atlas</Value></MD></MetaData><Data>7 8</Data>"),
    ];
    gifti(&arrays.concat())
}

pub fn thickness(values: &[f32]) -> Vec<u8> {
    [vec![0xFF; 3], big_endian(&[values.len() as i32, 0, 1]), big_endian(values)].concat()
}

/// Three vertices, of which the last is in no region.
pub fn annotation() -> Vec<u8> {
    let name = |name: &str| joined(big_endian(&[name.len() as i32]), name);
    let regions = [(4, "red\0", [255, 0, 0, 0]), (9, "blue\0", [0, 0, 1, 0])];
    let regions = regions.map(|(value, own, color)| [big_endian(&[value]), name(own), big_endian(&color)].concat());
    [big_endian(&[3, 0, 65536, 1, 255, 2, 0, 1, -2, 10]), name("table\0"), big_endian(&[2]), regions.concat()].concat()
}

#[test]
fn a_gifti_surface_is_placed_and_keeps_its_values_and_their_names() {
    let model = model_of("a.gii", sparse_gifti()).unwrap();
    assert_eq!(corners(&model), [[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0].map(|corner| corner + Vec3::Z * 9.0)]);
    let [atlas] = model.parts[0].mesh.properties() else { panic!("{model:?}") };
    assert!(model.is_ras && atlas.name == "atlas" && atlas.values[..2] == [8.0, 7.0] && atlas.values[2].is_nan());
    assert_eq!((atlas.labels[0].value, &*atlas.labels[0].name, atlas.labels[0].color), (7, "a & b", Some(Vec3::X)));
}

#[test]
fn a_freesurfer_surface_lines_up_with_its_scan_and_has_the_values_beside_it() {
    const GEOMETRY: &str =
        "\0\0\0\x14valid = 1  # volume info valid\nxras   = 0 1 0\nyras   = 0 0 -1\nzras   = 1 0 0\ncras   = 5 6 7\n";
    let (folder, surface) = (Folder::new(), Surface { positions: Vec3::AXES.into(), triangles: vec![[0, 1, 2]] });
    folder.save("lh.thickness", thickness(&[1.0, 2.5, 3.0]));
    folder.save("lh.curv", thickness(&[1.0]));
    folder.save("rh.sulc", thickness(&[1.0; 3]));
    for (is_real, expected) in
        [(0, [-Vec3::Y, Vec3::X, Vec3::Z].map(|at| at + Vec3::new(5.0, 6.0, 7.0))), (1, Vec3::AXES)]
    {
        let bytes = [surface.freesurfer(), big_endian(&[2, is_real]), GEOMETRY.into()].concat();
        let (model, _) = open_model(&folder.save("lh.pial.T1", bytes)).unwrap();
        assert_eq!((corners(&model), model.is_ras), (vec![expected], true));
        let mesh = &model.parts[0].mesh;
        assert_eq!((mesh.properties().len(), property(mesh, "thickness")), (1, &[1.0, 2.5, 3.0][..]));
    }
}

#[test]
fn a_file_of_values_is_read_on_its_own_and_is_no_mesh() {
    let shape = gifti(&text_array("SHAPE", r#"Dimensionality="1" Dim0="3""#, "<Data>9 4 -1</Data>"));
    let folder = Folder::new();
    for (file, bytes, name) in [
        ("a.shape.gii", shape, "shape"),
        ("lh.sulc", thickness(&[9.0, 4.0, -1.0]), "sulc"),
        ("lh.aparc.annot", annotation(), "aparc"),
    ] {
        let path = folder.save(file, bytes);
        let properties = read_vertex_values(&path, &mut Vec::new()).unwrap();
        assert_eq!((&*properties[0].name, &properties[0].values[..]), (name, &[9.0, 4.0, -1.0][..]));
        assert_fails(open_model(&path), "but no surface");
    }
}

#[test]
fn a_gifti_surface_that_may_be_in_freesurfers_coordinates_says_so() {
    const CENTER: &str = "<MetaData><MD><Name>VolGeomC_A</Name><Value>18</Value></MD></MetaData>";
    let points =
        text_array("POINTSET", r#"Dimensionality="2" Dim0="1" Dim1="3""#, &format!("{CENTER}<Data>1 2 3</Data>"));
    let folder = Folder::new();
    let notes = |points: &str| open_model(&folder.save("a.gii", gifti(points))).unwrap().1.concat();
    assert_says(notes(&points), "--to-scanner");
    assert_eq!(notes(&points.replace(">18<", ">0.000<")), "");
}
