//! glTF.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use lampyr::data::Wrap;
use lampyr::glam::{DVec3, Mat4, Vec2, Vec3};
use serde_json::{Value, json};

use crate::support::*;
use crate::write::meshes::{Gltf, Surface};

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

fn triangle() -> Gltf {
    Surface { positions: TRIANGLE.into(), triangles: vec![[0, 1, 2]] }.gltf()
}

fn primitive(gltf: &mut Gltf) -> &mut Value {
    &mut gltf.json["meshes"][0]["primitives"][0]
}

/// The triangle with vertex colours, a base colour and a masked texture on its second set of UVs.
pub fn painted() -> Gltf {
    let mut gltf = triangle();
    let (uvs, colors) =
        (gltf.accessor(&[[0u8, 0], [255, 0], [0, 51]], "VEC2", 5121), gltf.accessor(&[[0.5f32; 4]; 3], "VEC4", 5126));
    gltf.json["accessors"][uvs]["normalized"] = true.into();
    *primitive(&mut gltf) =
        json!({ "attributes": { "POSITION": 0, "TEXCOORD_1": uvs, "COLOR_0": colors }, "material": 0 });
    gltf.json["images"] = json!([{ "bufferView": gltf.view(&png(&swatch())) }]);
    gltf.json["samplers"] = json!([{ "wrapS": 33648, "wrapT": 33071 }]);
    gltf.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    let texture = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": { "offset": [1, 0], "scale": [2, 5] } } });
    let surface = json!({ "baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": texture });
    gltf.json["materials"] = json!([{ "alphaMode": "MASK", "pbrMetallicRoughness": surface }]);
    gltf
}

/// The triangle bound to a joint at x = 1, which rests at z = 3, under a node whose own place does not count.
pub fn skinned() -> Gltf {
    let mut gltf = triangle();
    let (joints, weights) =
        (gltf.accessor(&[[0u8; 4]; 3], "VEC4", 5121), gltf.accessor(&[[1f32, 0.0, 0.0, 0.0]; 3], "VEC4", 5126));
    primitive(&mut gltf)["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    let unbind = gltf.accessor(&[Mat4::from_translation(-Vec3::X)], "MAT4", 5126);
    gltf.json["skins"] = json!([{ "joints": [1], "inverseBindMatrices": unbind }]);
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "translation": [0, 0, 3] }]);
    gltf
}

#[test]
fn a_buffer_may_be_a_chunk_a_data_uri_or_a_file() {
    let (folder, mut gltf) = (Folder::new(), triangle());
    folder.save("the data.bin", &gltf.binary);
    for uri in [
        "the%20data.bin".into(),
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&gltf.binary)),
    ] {
        gltf.json["buffers"][0]["uri"] = uri.into();
        assert_eq!(corners(&open_model(&folder.save("a.gltf", gltf.json.to_string())).unwrap().0), [TRIANGLE]);
    }
}

#[test]
fn nodes_place_instances_of_one_mesh_to_the_millimetre() {
    let (mut gltf, half) = (triangle(), 0.5f64.sqrt());
    gltf.json["nodes"] = json!([
        { "children": [1, 2], "translation": [500_000.001, 7e6, 0] },
        { "mesh": 0, "rotation": [0, 0, half, half], "scale": [2, 3, 1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 4, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let model = model_of("a.glb", gltf.glb()).unwrap();
    assert_eq!((model.parts.len(), model.vertex_count), (2, 6));
    assert!(Arc::ptr_eq(&model.parts[0].mesh, &model.parts[1].mesh));
    assert!(model.exact_bounds().min.abs_diff_eq(DVec3::new(499_997.001, 7e6, 0.0), 1e-6));
    assert!(model.exact_bounds().size().abs_diff_eq(DVec3::new(4.0, 2.0, 4.0), 1e-6));
}

#[test]
fn colours_are_turned_to_display_values_and_textures_keep_their_settings() {
    let part = &model_of("a.glb", painted().glb()).unwrap().parts[0];
    assert!(part.color.unwrap().abs_diff_eq(Vec3::new(1.0, 0.7354, 0.0), 1e-4));
    assert_eq!(part.mesh.colors().unwrap(), [[188, 188, 188, 255]; 3]);
    assert_eq!(part.mesh.uvs().unwrap(), [Vec2::X, Vec2::X * 3.0, Vec2::ONE]);
    let texture = part.texture.as_ref().unwrap();
    assert_eq!((texture.wrap, texture.cutout), ([Wrap::Mirror, Wrap::Clamp], true));
    assert_eq!(texture.pixels.as_raw(), &[10, 20, 30, 255, 10, 20, 30, 0]);
}

#[test]
fn a_skinned_mesh_is_where_its_joints_rest() {
    assert_eq!(
        corners(&model_of("a.glb", skinned().glb()).unwrap()),
        [TRIANGLE.map(|at| at - Vec3::X + Vec3::Z * 3.0)]
    );
}

#[test]
fn strips_fans_points_strides_and_sparse_accessors_are_read() {
    let mut gltf = triangle();
    let padded =
        gltf.accessor(&[[0f32, 0.0, 0.0, 7.0], [1.0, 0.0, 0.0, 7.0], [0.0, 1.0, 0.0, 7.0], [7.0; 4]], "VEC3", 5126);
    gltf.json["bufferViews"][padded]["byteStride"] = 16.into();
    let (indices, values) = (gltf.view(&[3]), gltf.view(bytemuck::bytes_of(&Vec3::NEG_X)));
    gltf.json["accessors"][padded]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    for (mode, expected) in [(5, vec![[0, 1, 2], [2, 1, 3]]), (6, vec![[0, 1, 2], [0, 2, 3]]), (0, vec![])] {
        let normals = gltf.accessor(&[Vec3::Z; 4], "VEC3", 5126);
        *primitive(&mut gltf) = json!({ "attributes": { "POSITION": padded, "NORMAL": normals }, "mode": mode });
        let mesh = &model_of("a.glb", gltf.glb()).unwrap().parts[0].mesh;
        assert_eq!(
            (mesh.positions(), mesh.triangles()),
            (&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NEG_X][..], &expected[..])
        );
    }
}

#[test]
fn primitives_that_share_their_vertices_take_only_those_that_they_use() {
    let surface = Surface::hills(4);
    let mut gltf = surface.gltf();
    let (indices, values) = (gltf.view(&[15, 0]), gltf.view(bytemuck::bytes_of(&[Vec3::NEG_X, Vec3::NEG_Y])));
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 2, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let whole = model_of("a.glb", gltf.glb()).unwrap();
    let quads = surface.triangles.chunks(2).map(|quad| gltf.accessor(quad.as_flattened(), "SCALAR", 5125));
    let primitives: Vec<_> =
        quads.map(|indices| json!({ "attributes": { "POSITION": 0 }, "indices": indices })).collect();
    gltf.json["meshes"][0]["primitives"] = primitives.into();
    let pieces = model_of("a.glb", gltf.glb()).unwrap();
    assert_eq!((corners(&pieces), pieces.vertex_count), (corners(&whole), 9 * 4));
    gltf.json["accessors"][0]["count"] = 15.into();
    gltf.json["accessors"][0]["sparse"] = Value::Null;
    assert_fails(model_of("a.glb", gltf.glb()), "the vertex at index 15, but there are only 15");
}

#[test]
fn faults_name_their_field_and_cause() {
    for (field, value, message) in [
        ("/accessors/0/count", json!(9), "`accessors[0]`: it declares 9 elements, but `bufferViews[0]` holds 3"),
        ("/accessors/0/count", json!(2), "the vertex at index 2, but there are only 2"),
        ("/accessors/1/count", json!(9e8 as u64), "past the limit of 200000000"),
        ("/accessors/0/type", json!("VEC2"), "its type is `VEC2`, but 3 components are needed"),
        ("/bufferViews/1/byteLength", json!(99), "`bufferViews[1]` reaches past"),
        ("/nodes/0", json!({ "mesh": 4 }), "there is no `meshes[4]`"),
        ("/nodes/0", json!({ "mesh": 0, "children": [0] }), "do not form trees"),
        ("/buffers/0", json!({ "uri": "gone.bin" }), "gone.bin: there is no such file"),
        ("", json!({ "extensionsRequired": ["EXT_meshopt_compression"] }), "packed with EXT_meshopt_compression"),
        ("", json!({}), "no triangles or points"),
    ] {
        let mut gltf = triangle();
        *gltf.json.pointer_mut(field).unwrap() = value;
        assert_fails(model_of("a.glb", gltf.glb()), message);
    }
    assert_fails(model_of("a.glb", &triangle().glb()[..100]), "cut short");
}

#[test]
fn morph_targets_are_blended_by_the_meshs_weights_or_the_nodes() {
    let mut gltf = triangle();
    let offsets = gltf.accessor(&[Vec3::ZERO, Vec3::ZERO, Vec3::Y * 2.0], "VEC3", 5126);
    primitive(&mut gltf)["targets"] = json!([{ "POSITION": offsets }]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "mesh": 0, "weights": [0.25] }]);
    let tips: Vec<_> = corners(&model_of("a.glb", gltf.glb()).unwrap()).iter().map(|corners| corners[2].y).collect();
    assert_eq!(tips, [3.0, 1.5]);
}

#[test]
fn a_hidden_node_hides_its_children_and_what_is_not_read_is_said() {
    let mut gltf = triangle();
    let hidden = json!({ "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } });
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, hidden, { "mesh": 0 }]);
    gltf.json["extensionsRequired"] = json!(["KHR_node_visibility", "ACME_displacement"]);
    gltf.json["animations"] = json!([{}]);
    let (model, notes) = open_model(&Folder::new().save("a.glb", gltf.glb())).unwrap();
    assert_eq!(corners(&model), [TRIANGLE]);
    assert!(notes.len() == 2 && notes[0].contains("ACME_displacement") && notes[1].contains("animations"), "{notes:?}");
}

/// A corner of the unit cube, whose colours are its positions, as Google's encoder packs it.
pub fn draco() -> Gltf {
    const PACKED: &str = "445241434f02020101000000040401030000012f010110ff02664002000000ff000001020203010001010009030001020101\
        01000303011001300300508224910400000000ff000000010101000303011001300300508224910400000000ff0000000000\
        000000000000000000000000803f08";
    let mut gltf = triangle();
    let packed = json!({ "bufferView": gltf.view(&unhex(PACKED)), "attributes": { "POSITION": 1, "COLOR_0": 0 } });
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf.json["accessors"] = json!([
        { "count": 4, "type": "VEC3", "componentType": 5126 },
        { "count": 4, "type": "VEC3", "componentType": 5121, "normalized": true },
        { "count": 12, "type": "SCALAR", "componentType": 5123 },
    ]);
    gltf.json["meshes"][0]["primitives"][0] = json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1 }, "indices": 2, "extensions": { "KHR_draco_mesh_compression": packed },
    });
    gltf
}

#[test]
fn draco_is_unpacked() {
    let model = model_of("a.glb", draco().glb()).unwrap();
    let volume: f32 = corners(&model).iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum();
    assert_eq!((corners(&model).len(), model.vertex_count, volume), (4, 4, 1.0));
    let mesh = &model.parts[0].mesh;
    for (position, color) in mesh.positions().iter().zip(mesh.colors().unwrap()) {
        assert_eq!((position.extend(1.0) * 255.0).to_array(), color.map(f32::from));
    }
}
