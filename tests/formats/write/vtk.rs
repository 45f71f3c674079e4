//! One phantom and one surface as VTK files.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::cast_slice;

use super::meshes::Surface;
use super::volumes::{Phantom, spaced};
use super::{big_endian, joined, zlib};

/// How an XML file stores its arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Storage {
    pub is_appended: bool,
    pub is_base64: bool,
    /// `ZLib` or `LZ4`.
    pub compressor: Option<&'static str>,
}

pub const RAW: Storage = Storage { is_appended: true, is_base64: false, compressor: None };
/// As VTK writes by default.
pub const USUAL: Storage = Storage { is_appended: true, is_base64: true, compressor: Some("ZLib") };

impl Storage {
    pub fn all() -> impl Iterator<Item = Self> {
        let places = [(true, false), (true, true), (false, true)].into_iter();
        places.flat_map(|(is_appended, is_base64)| {
            [None, Some("ZLib"), Some("LZ4")].map(|compressor| Self { is_appended, is_base64, compressor })
        })
    }

    fn encode(self, bytes: &[u8]) -> Vec<u8> {
        let block = if bytes.len() < 1 << 15 { 32 } else { 1 << 15 };
        let pack =
            |block: &[u8]| if self.compressor == Some("LZ4") { lz4_flex::block::compress(block) } else { zlib(block) };
        let pieces = if self.compressor.is_some() {
            let blocks: Vec<_> = bytes.chunks(block).map(pack).collect();
            let header = [blocks.len(), block, bytes.len() % block].into_iter().chain(blocks.iter().map(Vec::len));
            vec![header.flat_map(|length| (length as u32).to_le_bytes()).collect(), blocks.concat()]
        } else {
            vec![joined((bytes.len() as u32).to_le_bytes(), bytes)]
        };
        pieces
            .into_iter()
            .flat_map(|piece| if self.is_base64 { STANDARD.encode(piece).into() } else { piece })
            .collect()
    }

    /// Each `/>` in `body` ends a `DataArray`, which gets the next of `arrays`.
    pub fn file(self, kind: &str, body: &str, arrays: &[&[u8]]) -> Vec<u8> {
        let compressor =
            self.compressor.map_or(String::new(), |name| format!(r#" compressor="vtk{name}DataCompressor""#));
        let mut text =
            format!("<?xml version=\"1.0\"?>\n<VTKFile type=\"{kind}\" byte_order=\"LittleEndian\"{compressor}>\n");
        let (mut appended, mut arrays) = (Vec::new(), arrays.iter().map(|bytes| self.encode(bytes)));
        for piece in body.split("/>") {
            text += piece;
            match arrays.next() {
                Some(bytes) if self.is_appended => {
                    text += &format!(r#" format="appended" offset="{}"/>"#, appended.len());
                    appended.extend(bytes);
                }
                Some(bytes) => {
                    text += &format!(" format=\"binary\">\n{}\n</DataArray>", String::from_utf8(bytes).unwrap())
                }
                None => {}
            }
        }
        let start = format!("<AppendedData encoding=\"{}\">\n _", if self.is_base64 { "base64" } else { "raw" });
        let appended =
            if self.is_appended { [start.as_bytes(), &appended, b"\n</AppendedData>"].concat() } else { appended };
        [text.as_bytes(), &appended, b"\n</VTKFile>\n"].concat()
    }
}

impl Phantom {
    /// Its origin, its spacing, and the rows of its directions.
    fn vtk_geometry(&self) -> [String; 3] {
        let [axes @ .., origin] = self.columns([1.0; 3]);
        let rows = (0..3).flat_map(|row| axes.map(|axis| axis.normalize()[row]));
        [spaced(origin.to_array(), " "), spaced(axes.map(|axis| axis.length()), " "), spaced(rows, " ")]
    }

    pub fn vti(&self, storage: Storage) -> Vec<u8> {
        let ([origin, spacing, direction], extent) =
            (self.vtk_geometry(), spaced(self.size.map(|length| format!("0 {}", length - 1)), " "));
        let body = format!(
            r#"<ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="{spacing}" Direction="{direction}">
            <Piece Extent="{extent}"><PointData><DataArray type="Int16" Name="ct"/></PointData></Piece></ImageData>"#
        );
        storage.file("ImageData", &body, &[&self.bytes()])
    }

    pub fn vtk(&self, is_binary: bool) -> Vec<u8> {
        let ([origin, spacing, direction], size, count) =
            (self.vtk_geometry(), spaced(self.size, " "), self.values.len());
        let header = format!(
            "# vtk DataFile Version 3.0\n\n{}\nDATASET STRUCTURED_POINTS\nDIMENSIONS {size}\nORIGIN {origin}\n\
            SPACING {spacing}\nDIRECTION {direction}\nPOINT_DATA {count}\nSCALARS ct short\nLOOKUP_TABLE default\n",
            if is_binary { "BINARY" } else { "ASCII" }
        );
        joined(header, if is_binary { big_endian(&self.values) } else { spaced(&self.values, "\n").into() })
    }
}

impl Surface {
    fn ends(&self) -> Vec<u64> {
        (1..=self.triangles.len() as u64).map(|count| 3 * count).collect()
    }

    pub fn vtp(&self, storage: Storage) -> Vec<u8> {
        let body = format!(
            r#"<PolyData><Piece NumberOfPoints="{}" NumberOfPolys="{}">
            <Points><DataArray type="Float32" NumberOfComponents="3"/></Points>
            <Polys><DataArray type="Int32" Name="connectivity"/><DataArray type="Int64" Name="offsets"/></Polys>
            </Piece></PolyData>"#,
            self.positions.len(),
            self.triangles.len()
        );
        storage.file(
            "PolyData",
            &body,
            &[cast_slice(&self.positions), cast_slice(&self.triangles), cast_slice(&self.ends())],
        )
    }

    /// Of the version before 5.
    pub fn text_vtk(&self) -> Vec<u8> {
        let (vertices, faces) = (self.positions.len(), self.triangles.len());
        let (points, cells) = (self.vertex_rows(""), self.face_rows("3 ", 0));
        format!("# vtk DataFile Version 4.2\nhills\nASCII\nDATASET POLYDATA\nPOINTS {vertices} float\n{points}POLYGONS {faces} {}\n{cells}", 4 * faces).into()
    }

    pub fn binary_vtk(&self) -> Vec<u8> {
        let (vertices, faces) = (self.positions.len(), self.triangles.len());
        [
            format!("# vtk DataFile Version 5.1\nhills\nBINARY\nDATASET POLYDATA\nPOINTS {vertices} float\n").into(),
            big_endian::<f32>(cast_slice(&self.positions)),
            format!("\nMETADATA\nINFORMATION 0\n\nPOLYGONS {} {}\nOFFSETS vtktypeint64\n", faces + 1, 3 * faces).into(),
            joined([0; 8], big_endian(&self.ends())),
            joined("\nCONNECTIVITY vtktypeint32\n", big_endian(self.triangles.as_flattened())),
        ]
        .concat()
    }
}
