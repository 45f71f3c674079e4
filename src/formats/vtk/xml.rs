//! Lists the arrays of VTK's XML files.

use glam::{DMat3, DVec3};

use super::arrays::{Compressor, DataArray, Encoding, Role, Section};
use super::{Dataset, ImageGeometry, refuse_kind};
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Element, Input, xml};
use crate::formats::volume::Space;

/// Each section's element, and the attribute of a piece that counts its tuples.
const SECTIONS: [(Section, &str, &str); 9] = [
    (Section::Points, "Points", "NumberOfPoints"),
    (Section::Verts, "Verts", "NumberOfVerts"),
    (Section::Lines, "Lines", "NumberOfLines"),
    (Section::Polys, "Polys", "NumberOfPolys"),
    (Section::Strips, "Strips", "NumberOfStrips"),
    (Section::Cells, "Cells", "NumberOfCells"),
    (Section::PointData, "PointData", "NumberOfPoints"),
    (Section::CellData, "CellData", "NumberOfCells NumberOfVerts NumberOfLines NumberOfPolys NumberOfStrips"),
    (Section::FieldData, "FieldData", ""),
];

/// The offset of the data that follows the XML, after the underscore that marks it.
pub(super) fn appended_data(bytes: &[u8]) -> Option<usize> {
    let tag = memchr::memmem::find(bytes, b"<AppendedData")?;
    Some(tag + memchr::memchr(b'_', &bytes[tag..])? + 1)
}

/// `appended` is the whole file and the offset of its appended data, if it has any; `text` then ends there.
pub(super) fn list<'a>(text: &'a str, appended: Option<(Input<'a>, u64)>) -> Parsed<Dataset<'a>> {
    let mut elements = Vec::new();
    for element in xml::elements(text) {
        elements.push(element?);
        if elements[elements.len() - 1].name == "AppendedData" {
            break;
        }
    }
    let root = elements.first().filter(|root| root.name == "VTKFile");
    let root = root.ok_or("this is not a VTK file: its XML does not start with `<VTKFile>`")?;
    let kind = root.get("type").unwrap_or_default();
    if !matches!(kind, "ImageData" | "PolyData" | "UnstructuredGrid") {
        return Err(refuse_kind(kind));
    }
    let layout = Layout::of(&elements, text, appended)?;
    let (mut dataset, mut piece, mut section) =
        (Dataset::default(), None::<&Element>, None::<(&Element, &(_, _, &str))>);
    for element in &elements {
        match element.name {
            "ImageData" => dataset.image = Some(image_geometry(element)?),
            "Piece" => {
                piece = Some(element);
                dataset.pieces.push(Vec::new());
                if let Some(image) = &mut dataset.image {
                    image.set_extent(element.numbers("Extent")?.ok_or_else(|| element.wrong("Extent"))?);
                }
            }
            "DataArray" | "Array" if !is_of_first_step(element) => {
                dataset.left_out.insert("later time steps".into());
            }
            "DataArray" | "Array" => {
                let Some((parent, &(section, _, counts))) = section else { continue };
                let count = |name| piece.and_then(|piece| piece.number::<u64>(name)).unwrap_or(0);
                let tuples = counts.split(' ').map(count).fold(0, u64::saturating_add);
                match (layout.array(element, parent, section, tuples)?, dataset.pieces.last_mut()) {
                    (array, _) if element.get("Name") == Some("SPACE") && element.get("type") == Some("String") => {
                        dataset.space = space_named(array)
                    }
                    (Some(array), Some(arrays)) if section != Section::FieldData && element.name == "DataArray" => {
                        arrays.push(array)
                    }
                    _ => _ = dataset.left_out.insert(element.get("Name").unwrap_or_default().into()),
                }
            }
            name => section = SECTIONS.iter().find(|known| known.1 == name).map(|known| (element, known)).or(section),
        }
    }
    for (piece, arrays) in elements.iter().filter(|element| element.name == "Piece").zip(&dataset.pieces) {
        check_cells(piece, arrays)?;
    }
    Ok(dataset)
}

fn is_of_first_step(array: &Element) -> bool {
    array.get("TimeStep").is_none_or(|steps| steps.split_whitespace().any(|step| step == "0"))
}

/// Fails if a piece declares cells but lacks them, since it would otherwise open as a point cloud.
fn check_cells(piece: &Element, arrays: &[DataArray]) -> Parsed<()> {
    for (section, name, count) in SECTIONS {
        let has_offsets = arrays.iter().any(|array| array.section == section && array.name == "offsets");
        let is_of_faces = matches!(section, Section::Polys | Section::Strips | Section::Cells);
        if is_of_faces && piece.number::<u64>(count).is_some_and(|count| count > 0) && !has_offsets {
            return Err(piece.fault(format_args!("it declares `{count}`, but has no `{name}` with `offsets`")));
        }
    }
    Ok(())
}

fn image_geometry(element: &Element) -> Parsed<ImageGeometry> {
    let origin = element.numbers("Origin")?.map_or(DVec3::ZERO, DVec3::from);
    let spacing = element.numbers("Spacing")?.map_or(DVec3::ONE, DVec3::from);
    let rows = element.numbers("Direction")?.map_or(DMat3::IDENTITY, |rows| DMat3::from_cols_array(&rows));
    Ok(ImageGeometry { origin, spacing, directions: rows.transpose(), ..ImageGeometry::default() })
}

/// 3D Slicer names the space in a string of the field data.
fn space_named(array: Option<DataArray>) -> Space {
    let name = array.and_then(|array| DataArray { tuples: 4, ..array }.decode().ok());
    match name.as_ref().map(|name| &*name.bytes) {
        Some(b"LPS\0") => Space::Lps,
        Some(b"RAS\0") => Space::Ras,
        _ => Space::Plain,
    }
}

/// How a file stores its arrays.
struct Layout<'a> {
    text: Input<'a>,
    order: ByteOrder,
    header: ScalarType,
    compressor: Parsed<Option<Compressor>>,
    appended: Option<(Input<'a>, u64)>,
    is_appended_base64: bool,
    /// The offset of each array in the appended data, and of the file's end, in rising order.
    offsets: Vec<u64>,
}

impl<'a> Layout<'a> {
    fn of(elements: &[Element], text: &'a str, appended: Option<(Input<'a>, u64)>) -> Parsed<Self> {
        let (root, last) = (&elements[0], &elements[elements.len() - 1]);
        let mut offsets: Vec<_> = elements.iter().filter_map(|element| element.number("offset")).collect();
        if let Some((input, start)) = appended {
            let end = input.length()? - start;
            offsets.retain(|&offset| offset < end);
            offsets.push(end);
        }
        offsets.sort_unstable();
        Ok(Self {
            text: Input::Memory(text.as_bytes()),
            order: if root.get("byte_order") == Some("BigEndian") { ByteOrder::Big } else { ByteOrder::Little },
            header: if root.get("header_type") == Some("UInt64") { ScalarType::Uint64 } else { ScalarType::Uint32 },
            compressor: match root.get("compressor") {
                None | Some("") => Ok(None),
                Some("vtkZLibDataCompressor") => Ok(Some(Compressor::Zlib)),
                Some("vtkLZ4DataCompressor") => Ok(Some(Compressor::Lz4)),
                Some(other) => Err(format!(
                    "it is packed by {}, which is not read; save it with zlib or LZ4",
                    other.escape_debug()
                )),
            },
            appended,
            is_appended_base64: last.get("encoding") == Some("base64"),
            offsets,
        })
    }

    /// Describes an array. Returns `None` for bits, and for strings other than the name of the space.
    fn array(
        &self,
        element: &Element,
        parent: &Element,
        section: Section,
        tuples: u64,
    ) -> Parsed<Option<DataArray<'a>>> {
        let name = element.get("Name").unwrap_or(parent.name);
        let scalar = match element.get("type").unwrap_or_default() {
            "String" if name == "SPACE" => ScalarType::Uint8,
            "String" | "Bit" => return Ok(None),
            other => other.parse().map_err(|_| element.wrong("type"))?,
        };
        let framed = |is_base64| {
            Parsed::Ok(Encoding::Framed { header: self.header, compressor: self.compressor.clone()?, is_base64 })
        };
        let content = element.content();
        let content = content.start as u64..content.end as u64;
        let (encoding, input, place) = match (element.get("format").unwrap_or("ascii"), self.appended) {
            ("ascii", _) => (Encoding::Text, self.text, content),
            ("binary", _) => (framed(true)?, self.text, content),
            ("appended", Some((input, start))) => {
                let offset = element.required("offset")?;
                let end = self.offsets.get(self.offsets.partition_point(|&other| other <= offset));
                let end = end.ok_or_else(|| element.fault("the file ends before this array"))?;
                (framed(self.is_appended_base64)?, input, start + offset..start + end)
            }
            _ => return Err(element.wrong("format")),
        };
        let role = match name {
            _ if parent.get("Scalars") == Some(name) => Role::Scalars,
            _ if parent.get("Normals") == Some(name) => Role::Normals,
            _ => Role::Other,
        };
        let (name, order) = (name.into(), self.order);
        let components = element.number("NumberOfComponents").unwrap_or(1).max(1);
        Ok(Some(DataArray { section, name, role, scalar, order, components, tuples, encoding, input, place }))
    }
}
