//! 3MF.

use lampyr::glam::Vec3;

use crate::support::*;
use crate::write::meshes::{Surface, three_mf};
use crate::write::zip::zip;

fn square() -> Surface {
    Surface { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y], ..Surface::hills(2) }
}

/// As a slicer saves it: the meshes are in a second file, and one of them is a modifier.
fn sliced(root: impl Fn(&str) -> String, objects: impl Fn(&str) -> String) -> Vec<u8> {
    const ROOT: &str = r##"<model unit="centimeter" xmlns:p="p"><resources><object id="1"><components>
        <component p:path="/3D/1.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>
        <component p:path="/3D/1.model" objectid="2"/></components></object></resources>
        <build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/><item objectid="1"/></build></model>"##;
    let mesh = square().three_mf_mesh();
    let second = format!(
        r##"<model><resources><basematerials id="7"><base displaycolor="#00FF00"/></basematerials>
        <m:colorgroup id="8"><m:color color="#ff000080"/><m:color color="#0000FF"/></m:colorgroup>
        <object id="1" pid="7" pindex="0">{mesh}</object><object id="2" type="other">{mesh}</object></resources></model>"##
    );
    three_mf(&[&root(ROOT), &objects(&second)])
}

fn same(text: &str) -> String {
    text.into()
}

pub fn with_triangle(attributes: &str) -> Vec<u8> {
    sliced(same, |text| text.replacen("<triangle ", &format!("<triangle {attributes} "), 1))
}

#[test]
fn items_and_components_are_placed_in_millimetres() {
    let folder = Folder::new();
    let (model, notes) = open_model(&folder.save("a.3mf", sliced(same, same))).unwrap();
    assert_eq!(corners(&model)[0], [Vec3::X * 50.0, Vec3::new(50.0, 10.0, 0.0), Vec3::X * 40.0]);
    assert_eq!((model.parts.len(), model.vertex_count, model.parts[1].color), (2, 8, Some(Vec3::Y)));
    assert_says(notes.concat(), "type=\"other\"");
}

#[test]
fn a_triangle_has_one_colour_of_its_own_or_three() {
    let mesh = &model_of("a.3mf", with_triangle(r#"pid="8" p1="0""#)).unwrap().parts[0].mesh;
    assert_eq!(face_colors(mesh), [[255, 0, 0, 128], [0, 255, 0, 255]]);
    let mesh = &model_of("a.3mf", with_triangle(r#"pid="8" p1="0" p2="1" p3="0""#)).unwrap().parts[0].mesh;
    assert_eq!(mesh.triangles()[0].map(|vertex| mesh.colors().unwrap()[vertex as usize][2]), [0, 255, 0]);
}

#[test]
fn faults_name_their_file_and_cause() {
    assert_fails(model_of("a.3mf", with_triangle(r#"pid="8" p1="2""#)), "the `p1` of a `triangle` cannot be `2`");
    let with_root = |good: &str, bad: &str| model_of("a.3mf", sliced(|text| text.replace(good, bad), same));
    assert_fails(with_root(r#"p:path="/3D/1.model" objectid="2""#, r#"objectid="1""#), "object 1 holds itself");
    assert_fails(with_root("<item ", "<thing "), "its `build` has no `item`");
    assert_fails(with_root("1.model", "2.model"), "it lacks 3D/2.model");
    assert_fails(with_root("centimeter", "cubit"), "3D/0.model: line 1: the `unit` of a `model` cannot be `cubit`");
    assert_fails(with_root("</model>", ""), "its XML is cut short");
}

#[test]
fn a_colour_keeps_its_alpha() {
    let model = model_of("a.3mf", sliced(same, |text| text.replace(r#"pid="7""#, r#"pid="8""#))).unwrap();
    assert_eq!(face_colors(&model.parts[0].mesh), [[255, 0, 0, 128]; 2]);
}

#[test]
fn prusaslicers_modifiers_are_left_out() {
    const CONFIG: &str = r#"<config><object id="1">
        <volume firstid="0" lastid="0"><metadata key="volume_type" value="SupportBlocker"/></volume>
        <volume firstid="1" lastid="1"><metadata key="volume_type" value="ModelPart"/></volume></object></config>"#;
    let package = zip([
        ("_rels/.rels", r#"<Relationships><Relationship Type="a/3dmodel" Target="/a.model"/></Relationships>"#.into()),
        ("a.model", square().three_mf_model().into()),
        ("Metadata/Slic3r_PE_model.config", CONFIG.into()),
    ]);
    let (model, notes) = open_model(&Folder::new().save("a.3mf", package)).unwrap();
    assert_eq!((corners(&model), model.vertex_count), (square().corners().skip(1).collect(), 3));
    assert_says(notes.concat(), "modifiers");
}
