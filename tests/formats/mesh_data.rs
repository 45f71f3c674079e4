//! What a mesh keeps besides its triangles: its polygons, its file's numbering, and named values.

use std::collections::BTreeSet;

use lampyr::Assets;
use lampyr::data::Mesh;
use serde_json::json;

use crate::support::*;
use crate::write::meshes::Surface;

/// A quad, a face of two corners, a triangle that is wound against the quad, and a dented pentagon at right angles.
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n\
    property uint id\nelement face 4\nproperty list uchar int vertex_indices\nproperty double area\nproperty uchar red\n\
    property uchar green\nproperty uchar blue\nelement edge 1\nproperty int a\nend_header\n\
    0 0 0 4000000000\n1 0 0 4000000001\n1 1 0 4000000002\n0 1 0 4000000003\n2 0 0 4000000004\n\
    0 0 1 4000000005\n0.5 0 0.3 4000000006\n1 0 1 4000000007\n\
    4 0 1 2 3 1 10 0 0\n2 0 1 99 0 0 0\n3 1 2 4 0.5 20 0 0\n5 1 0 5 6 7 0.65 30 0 0\n7\n";

/// As pairs of the file's vertices.
fn edges(mesh: &Mesh) -> BTreeSet<[u32; 2]> {
    let in_file = |edge: [u32; 2]| edge.map(|vertex| mesh.file_vertex(vertex));
    mesh.polygon_edges().into_iter().map(in_file).map(|[a, b]| [a.min(b), a.max(b)]).collect()
}

#[test]
fn polygons_and_values_outlast_cutting_rewinding_and_copied_vertices() {
    let folder = Folder::new();
    let (model, notes) = open_model(&folder.save("a.ply", PLY)).unwrap();
    let mesh = &model.parts[0].mesh;
    let expected = [[0, 1], [1, 2], [2, 3], [0, 3], [1, 4], [2, 4], [0, 5], [5, 6], [6, 7], [1, 7]];
    assert_eq!((edges(mesh), mesh.polygons().count()), (expected.into(), 3));
    let of_triangles: Vec<_> = (0..6)
        .map(|triangle| (property(mesh, "area")[mesh.face(triangle) as usize], face_colors(mesh)[triangle][0]))
        .collect();
    assert_eq!(of_triangles, [(0.5, 20), (1.0, 10), (1.0, 10), (0.65, 30), (0.65, 30), (0.65, 30)]);
    assert!(mesh.positions().len() > 8);
    for (vertex, position) in (0..).zip(mesh.positions()) {
        let original = property(mesh, "id")[mesh.file_vertex(vertex) as usize] - 4e9;
        assert_eq!(*position, mesh.positions()[original as usize]);
    }
    assert_says(notes.concat(), "holds data that is not read: `edge`");
}

#[test]
fn a_cloud_that_loses_a_point_keeps_the_others_values() {
    let text = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n\
        property float heat\nend_header\nnan 0 0 1\n0 0 0 2\n";
    let mesh = &model_of("a.ply", text).unwrap().parts[0].mesh;
    assert_eq!(property(mesh, "heat")[mesh.file_vertex(0) as usize], 2.0);
}

#[test]
fn quads_outlast_being_parted_by_material_and_merged_again() {
    let folder = Folder::new();
    folder.save("a.mtl", String::from_iter((0..20).map(|index| format!("newmtl m{index}\nKd 0.{index}\n"))));
    let vertices = (0..42).map(|index| format!("v {} {} 0\nvn 0 {index} 1\n", index / 2, index % 2));
    let quad = |index| {
        format!(
            "usemtl m{index}\nf {}\n",
            [1, 3, 4, 2].map(|corner| format!("{}//{corner}", 2 * index + corner)).join(" ")
        )
    };
    let path = folder.save(
        "a.obj",
        String::from_iter(["mtllib a.mtl\n".into()].into_iter().chain(vertices).chain((0..20).map(quad))),
    );
    let mut assets = Assets::default();
    assets.insert_model(&path, open_model(&path).unwrap().0);
    let [part] = &assets.model(&path).unwrap().parts[..] else { panic!("they are not merged") };
    let expected = (0..40).map(|vertex| [vertex, vertex + 2]).chain((0..21).map(|rung| [2 * rung, 2 * rung + 1]));
    assert_eq!(edges(&part.mesh), expected.collect());
}

#[test]
fn a_gltf_attribute_of_the_exporters_own_is_a_property() {
    let mut gltf = Surface::hills(2).gltf();
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["_HEAT"] =
        json!(gltf.accessor(&[1f32, 2.0, 3.0, 4.0], "SCALAR", 5126));
    assert_eq!(property(&model_of("a.glb", gltf.glb()).unwrap().parts[0].mesh, "_HEAT"), [1.0, 2.0, 3.0, 4.0]);
}
