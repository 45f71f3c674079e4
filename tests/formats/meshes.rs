//! STL, OBJ's materials, and what all mesh formats share.

use lampyr::data::Wrap;
use lampyr::glam::{Vec2, Vec3};

use crate::support::*;
use crate::write::meshes::{FORMATS, Surface};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0.2\nvt 0 0\nvt 1 0\nvt 1 0.75\n";

#[test]
fn every_format_gives_the_same_triangles_and_counts() {
    let surface = Surface::hills(70);
    for (name, write) in FORMATS {
        let model = model_of(name, write(&surface)).unwrap();
        assert_eq!(corners(&model), surface.corners().collect::<Vec<_>>(), "{name}");
        assert_eq!(model.vertex_count, 4900, "{name}");
        assert!(
            corners(&model_of(&format!("{name}.gz"), gzip(&write(&surface))).unwrap()) == corners(&model),
            "{name}"
        );
    }
}

#[test]
fn copies_made_at_creases_are_not_counted() {
    let model = model_of("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 2 1 4").unwrap();
    assert_eq!((model.vertex_count, model.parts[0].mesh.positions().len()), (4, 6));
}

#[test]
fn a_file_of_points_alone_is_a_cloud() {
    let points = Surface { triangles: Vec::new(), ..Surface::hills(3) };
    for (name, bytes) in [("a.obj", points.obj()), ("a.ply", points.text_ply()), ("a.ply", points.binary_ply())] {
        let mesh = &model_of(name, bytes).unwrap().parts[0].mesh;
        assert_eq!(mesh.positions(), points.positions);
        assert!(mesh.points().is_some_and(|points| points.radius > 0.0 && !points.oriented));
    }
    assert!(model_of("a.obj", "v 0 0 0\nvn 0 1 0").unwrap().parts[0].mesh.points().unwrap().oriented);
}

#[test]
fn stl_is_read_as_programs_write_it() {
    let surface = Surface::hills(2);
    let (text, binary) = (String::from_utf8(surface.text_stl()).unwrap(), surface.binary_stl());
    for bytes in [
        text.to_uppercase().replace('\n', "\r\n").into(),
        format!("\u{feff}  {}", text.replace('.', ",")).into(),
        text.replacen("endfacet", "endfacet\nendsolid\nsolid second", 1).into(),
        text.replace("normal 0 0 1", "normal -1.#IND00 nan nan").into(),
        joined(&binary, "spare bytes"),
        [&binary[..80], &[0; 4], &binary[84..]].concat(),
    ] {
        assert_eq!(corners(&model_of("a.stl", bytes).unwrap()), surface.corners().collect::<Vec<_>>());
    }
    assert_fails(model_of("a.stl", &binary[..150]), "byte 80: 2 triangles are declared, but the file holds 1");
    assert_fails(model_of("a.stl", &text[..text.rfind("endsolid").unwrap()]), "cut short");
    assert_fails(model_of("a.stl", text.replacen("vertex 0e0 0e0 0e0", "", 1)), "line 7: a facet needs three vertices");
    assert_fails(model_of("a.stl", text.replacen("0e0", "zero", 1)), "line 4: `zero` is not a number");
}

#[test]
fn obj_materials_give_parts_their_colours_and_textures() {
    let folder = Folder::new();
    folder.save("maps/Old Wood.PNG", png(&swatch()));
    let library =
        "newmtl red paint\nKd 1 0 0.5\n\nnewmtl wood\nKd 0 0 0\nmap_Kd -s 2 1 1 -clamp on maps\\old wood.png\n";
    folder.save("my library.mtl", library);
    let faces = "usemtl wood\nf 1/1 2/2 -2/-1\nusemtl red paint\nf 1 3 4";
    let (model, notes) = open_model(&folder.save("a.obj", format!("mtllib my library.mtl\n{SQUARE}{faces}"))).unwrap();
    let [wood, red] = &model.parts[..] else { panic!("{} parts", model.parts.len()) };
    assert_eq!((notes.len(), model.vertex_count), (0, 4));
    assert_eq!((red.color, red.texture.is_none(), wood.color), (Some(Vec3::new(1.0, 0.0, 0.5)), true, None));
    let texture = wood.texture.as_ref().unwrap();
    assert_eq!((&texture.pixels, texture.wrap), (&swatch(), [Wrap::Clamp; 2]));
    assert_eq!(wood.mesh.uvs().unwrap(), [Vec2::Y, Vec2::new(2.0, 1.0), Vec2::new(2.0, 0.25)]);
    // The surface is smooth across the border between them.
    assert!(wood.mesh.normals()[0] == red.mesh.normals()[0] && wood.mesh.normals()[0] != Vec3::Z);
}

#[test]
fn a_material_lasts_throughout_a_long_file() {
    let folder = Folder::new();
    folder.save("a.mtl", "newmtl a\nKd 0.25\nnewmtl b\nKd 0.5\n");
    let faces = |name: &str, count| format!("usemtl {name}\n{}", "f 1 2 3\n".repeat(count));
    let text = format!("mtllib a.mtl\n{SQUARE}{}{}{}", faces("a", 40_000), faces("b", 1), faces("a", 2));
    let (model, _) = open_model(&folder.save("a.obj", text)).unwrap();
    let parts: Vec<_> = model.parts.iter().map(|part| (part.color.unwrap().x, part.mesh.triangles().len())).collect();
    assert_eq!(parts, [(0.25, 40_002), (0.5, 1)]);
}

#[test]
fn what_is_missing_of_a_material_gets_a_warning_and_the_default() {
    for (library, warning) in [
        (None, "a.mtl: there is no such file); the default is used"),
        (Some("newmtl other"), "uses the material `m`, which no library defines"),
        (Some("newmtl m\nKd 1 x 0"), "line 2: `x` is not a number"),
        (Some("newmtl m\nmap_Kd gone.png"), "gone.png: there is no such file"),
        (Some("newmtl m\nmap_Kd a.obj"), "cannot be read as a PNG"),
    ] {
        let folder = Folder::new();
        library.map(|library| folder.save("a.mtl", library));
        let (model, notes) =
            open_model(&folder.save("a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl m\nf 1/1 2/2 3/3"))).unwrap();
        assert_eq!((notes.len(), model.parts[0].color, model.parts[0].texture.is_some()), (1, None, false));
        assert_says(&notes[0], warning);
    }
}

#[test]
fn an_stls_keywords_may_be_parted_in_two() {
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nEND LOOP\nend facet\n";
    let model = model_of("a.stl", format!("solid a\n{facet}end solid a\n")).unwrap();
    assert_eq!(corners(&model), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
}

#[test]
fn a_translucent_material_is_said_to_be_drawn_solid() {
    let folder = Folder::new();
    folder.save("a.mtl", "newmtl glass\nd 0.1\n");
    let (_, notes) = open_model(&folder.save("a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl glass\nf 1 2 3"))).unwrap();
    assert_says(notes.concat(), "translucent");
}

#[test]
fn a_plys_texture_goes_by_its_vertices_or_its_faces_coordinates() {
    let folder = Folder::new();
    folder.save("the skin.png", png(&swatch()));
    let start = "ply\nformat ascii 1.0\ncomment TextureFile unused.png\ncomment TextureFile the skin.png\n\
        element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let faces = "element face 1\nproperty int texnumber\nproperty list uchar int vertex_indices\n";
    for rest in [
        format!("property float s\nproperty float t\n{faces}end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 0.75\n1 3 0 1 2"),
        format!(
            "{faces}property list uchar float texcoord\nend_header\n0 0 0\n1 0 0\n0 1 0\n1 3 0 1 2 6 0 0 1 0 0 0.75"
        ),
    ] {
        let (model, notes) = open_model(&folder.save("a.ply", [start, &rest].concat())).unwrap();
        let part = &model.parts[0];
        let uvs = part.mesh.triangles()[0].map(|vertex| part.mesh.uvs().unwrap()[vertex as usize]);
        assert_eq!((uvs, notes), ([Vec2::Y, Vec2::ONE, Vec2::Y * 0.25], vec![]));
        assert_eq!(part.texture.as_ref().unwrap().pixels, swatch());
    }
}
