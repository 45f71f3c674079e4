//! One surface in each of the mesh formats.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lampyr::glam::Vec3;
use serde_json::{Value, json};

use super::zip::zip;
use super::{big_endian, joined, vtk, zlib};

pub struct Surface {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Rolling hills, with `edge` vertices each way.
    pub fn hills(edge: u32) -> Self {
        let position = |index: u32| {
            let (x, y) = ((index % edge) as f32 * 0.37, (index / edge) as f32 * 0.41);
            Vec3::new(x, y, 9.0 * (x / 23.0).sin() * (y / 31.0).cos())
        };
        let cells = (0..edge * (edge - 1)).filter(|index| index % edge < edge - 1);
        let triangles = cells.flat_map(|a| [[a, a + 1, a + edge], [a + 1, a + edge + 1, a + edge]]).collect();
        Self { positions: (0..edge * edge).map(position).collect(), triangles }
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.positions[vertex as usize]))
    }

    pub fn vertex_rows(&self, start: &str) -> String {
        self.positions.iter().map(|Vec3 { x, y, z }| format!("{start}{x} {y} {z}\n")).collect()
    }

    pub fn face_rows(&self, start: &str, first: u32) -> String {
        self.triangles.iter().map(|[a, b, c]| format!("{start}{} {} {}\n", a + first, b + first, c + first)).collect()
    }

    fn rows(&self, vertex: &str, face: &str, first: u32) -> String {
        self.vertex_rows(vertex) + &self.face_rows(face, first)
    }

    fn ply_header(&self, format: &str) -> String {
        format!(
            "ply\nformat {format} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
            element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            self.positions.len(),
            self.triangles.len()
        )
    }

    pub fn byu(&self) -> Vec<u8> {
        joined(format!("{} {}\n", self.positions.len(), self.triangles.len()), self.rows("", "", 1))
    }

    pub fn obj(&self) -> Vec<u8> {
        self.rows("v ", "f ", 1).into()
    }

    pub fn text_ply(&self) -> Vec<u8> {
        joined(self.ply_header("ascii"), self.rows("", "3 ", 0))
    }

    pub fn binary_ply(&self) -> Vec<u8> {
        let mut bytes = joined(self.ply_header("binary_little_endian"), bytemuck::cast_slice(&self.positions));
        self.triangles.iter().for_each(|triangle| bytes.extend([3].iter().chain(bytemuck::bytes_of(triangle))));
        bytes
    }

    pub fn text_stl(&self) -> Vec<u8> {
        let facet = |corners: [Vec3; 3]| {
            let vertices = corners.map(|Vec3 { x, y, z }| format!("   vertex {x:e} {y:e} {z:e}\n")).concat();
            format!(" facet normal 0 0 1\n  outer loop\n{vertices}  endloop\n endfacet\n")
        };
        format!("solid some hills\n{}endsolid some hills\n", self.corners().map(facet).collect::<String>()).into()
    }

    /// It starts with `solid`, as SolidWorks writes it.
    pub fn binary_stl(&self) -> Vec<u8> {
        let mut bytes = joined(format!("{:80}", "solid hills"), (self.triangles.len() as u32).to_le_bytes());
        self.corners()
            .for_each(|corners| bytes.extend([0; 12].iter().chain(bytemuck::bytes_of(&corners)).chain(&[0; 2])));
        bytes
    }

    pub fn off(&self) -> Vec<u8> {
        joined(format!("OFF\n{} {} 0\n", self.positions.len(), self.triangles.len()), self.rows("", "3 ", 0))
    }

    pub fn freesurfer(&self) -> Vec<u8> {
        let counts = big_endian(&[self.positions.len() as i32, self.triangles.len() as i32]);
        let (vertices, faces) =
            (big_endian::<f32>(bytemuck::cast_slice(&self.positions)), big_endian(self.triangles.as_flattened()));
        [&b"\xFF\xFF\xFEcreated by a test\n\n"[..], &counts, &vertices, &faces].concat()
    }

    pub fn gifti_arrays(&self) -> String {
        let array = |intent, kind, bytes: &[u8]| {
            format!(
                r#"<DataArray Intent="NIFTI_INTENT_{intent}" DataType="NIFTI_TYPE_{kind}" Dimensionality="2" Dim0="{}"
                Dim1="3" Encoding="GZipBase64Binary" Endian="LittleEndian"><Data>{}</Data></DataArray>"#,
                bytes.len() / 12,
                STANDARD.encode(zlib(bytes))
            )
        };
        array("POINTSET", "FLOAT32", bytemuck::cast_slice(&self.positions))
            + &array("TRIANGLE", "INT32", bytemuck::cast_slice(&self.triangles))
    }

    pub fn three_mf_mesh(&self) -> String {
        let vertex = |Vec3 { x, y, z }: &Vec3| format!("<vertex x=\"{x}\" y=\"{y}\" z=\"{z}\"/>\n");
        let triangle = |[a, b, c]: &[u32; 3]| format!("<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"/>\n");
        let (vertices, triangles): (String, String) =
            (self.positions.iter().map(vertex).collect(), self.triangles.iter().map(triangle).collect());
        format!("<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>")
    }

    pub fn three_mf_model(&self) -> String {
        let mesh = self.three_mf_mesh();
        format!(
            r#"<model><resources><object id="1">{mesh}</object></resources><build><item objectid="1"/></build></model>"#
        )
    }

    pub fn gltf(&self) -> Gltf {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut gltf = Gltf { json, binary: Vec::new() };
        gltf.accessor(&self.positions, "VEC3", 5126);
        gltf.accessor(self.triangles.as_flattened(), "SCALAR", 5125);
        gltf
    }

    pub fn glb(&self) -> Vec<u8> {
        self.gltf().glb()
    }
}

pub fn gifti(content: &str) -> Vec<u8> {
    format!("<?xml version=\"1.0\"?>\n<!DOCTYPE GIFTI SYSTEM \"gifti.dtd\">\n<GIFTI>\n{content}</GIFTI>\n").into()
}

/// The models are named `3D/0.model` and so on. The first is the root.
pub fn three_mf(models: &[&str]) -> Vec<u8> {
    let relations = r#"<Relationships><Relationship Type="http://a/3dmodel" Target="/3D/0.model"/></Relationships>"#;
    let models = models.iter().enumerate().map(|(index, model)| (format!("3D/{index}.model"), model.as_bytes().into()));
    zip([("_rels/.rels".into(), relations.into())].into_iter().chain(models))
}

type Writer = fn(&Surface) -> Vec<u8>;

/// Each mesh format, by a name for its file.
pub const FORMATS: [(&str, Writer); 14] = [
    ("text.byu", Surface::byu),
    ("text.obj", Surface::obj),
    ("text.ply", Surface::text_ply),
    ("text.stl", Surface::text_stl),
    ("binary.ply", Surface::binary_ply),
    ("binary.stl", Surface::binary_stl),
    ("binary.glb", Surface::glb),
    ("text.off", Surface::off),
    ("text.vtk", Surface::text_vtk),
    ("binary.vtk", Surface::binary_vtk),
    ("zlib.vtp", |surface| surface.vtp(vtk::USUAL)),
    ("zlib.gii", |surface| gifti(&surface.gifti_arrays())),
    ("lh.pial", Surface::freesurfer),
    ("hills.3mf", |surface| three_mf(&[&surface.three_mf_model()])),
];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], shape: &str, component: u32) -> usize {
        let view = self.view(bytemuck::cast_slice(elements));
        self.push(
            "accessors",
            json!({ "bufferView": view, "count": elements.len(), "type": shape, "componentType": component }),
        )
    }

    pub fn glb(&self) -> Vec<u8> {
        let text = self.json.to_string();
        let text = format!("{text:0$}", text.len().next_multiple_of(4));
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), text.as_bytes(), &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }
}
