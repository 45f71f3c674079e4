//! GIFTI: a brain's surface, values for each of its vertices, or both.

use glam::{DAffine3, DMat4, Vec3};
use rayon::prelude::*;

use super::array::{Array, decode_base64};
use super::binary::{ByteOrder, zeroed};
use super::geometry::Geometry;
use super::neighbours::Neighbours;
use super::numbers::Numbers;
use super::placement::Space;
use super::stream::{self, Input, Packing};
use super::xml::{self, Element};
use super::{ONLY_VALUES, Parsed, Remarks, file, not_read};
use crate::data::{Domain, Label, Mesh, Model, Property, ScalarType};

const POINTS: &str = "NIFTI_INTENT_POINTSET";
const TRIANGLES: &str = "NIFTI_INTENT_TRIANGLE";
/// An array of the only vertices that the others have values for.
const VERTEX_NUMBERS: &str = "NIFTI_INTENT_NODE_INDEX";
const SCANNER_SPACE: &str = "NIFTI_XFORM_SCANNER_ANAT";
/// The most numbers in a file.
const MAX_NUMBERS: usize = 3 * Mesh::MAX_ELEMENTS;

/// A `DataArray` and the elements within it.
struct DataArray<'a> {
    element: Element<'a>,
    within: Vec<Element<'a>>,
}

struct Document<'a> {
    text: &'a str,
    arrays: Vec<DataArray<'a>>,
    labels: Vec<Label>,
}

pub(super) fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let document = Document::parse(&text)?;
    let points = document.with_intent(POINTS).next().ok_or(ONLY_VALUES)?;
    if document.with_intent(POINTS).count() > 1 {
        remarks.push("holds several sets of vertices; the first is drawn.".into());
    }
    let rows_of_three = |array: &DataArray| match array.shape()? {
        [_, 3] => array.decode(&text, neighbours),
        _ => Err(array.element.fault("an array of vertices or of triangles must have three columns")),
    };
    let none = || Ok(Array { bytes: Vec::new().into(), scalar: ScalarType::Int32, order: ByteOrder::Little });
    let (coordinates, triangles) = rayon::join(
        || rows_of_three(points),
        || document.with_intent(TRIANGLES).next().map_or_else(none, rows_of_three),
    );
    let mut geometry = Geometry::of_triangles(&coordinates?, &triangles?)?;
    if let Some(placement) = points.scanner_from_file() {
        geometry.positions.iter_mut().for_each(|position| *position = placement.transform_point3(*position));
    }
    let vertices = geometry.positions.len();
    let (fitting, others): (Vec<_>, _) =
        document.properties(Some(vertices), neighbours)?.into_iter().partition(|it| it.count() == vertices);
    remarks.extend(not_read(others.iter().map(|property| &property.name)));
    Geometry { space: Space::Ras, properties: fitting, ..geometry }.into_model()
}

/// Every array of a file that has no surface.
pub(super) fn parse_values(bytes: &[u8], neighbours: &Neighbours) -> Parsed<Vec<Property>> {
    let text = file::decode(bytes);
    let document = Document::parse(&text)?;
    if document.with_intent(POINTS).next().is_some() {
        return Err("it holds a surface, and any values come with that".into());
    }
    document.properties(None, neighbours)
}

impl<'a> Document<'a> {
    fn parse(text: &'a str) -> Parsed<Self> {
        let (mut arrays, mut labels, mut elements) = (Vec::<DataArray>::new(), Vec::new(), xml::elements(text));
        if elements.next().transpose()?.is_none_or(|root| root.name != "GIFTI") {
            return Err("this is not a GIFTI file: its XML does not start with `<GIFTI>`".into());
        }
        for element in elements {
            let element = element?;
            match (element.name, arrays.last_mut()) {
                ("DataArray", _) => arrays.push(DataArray { element, within: Vec::new() }),
                ("Label", _) => {
                    let value = element.number("Index").map_or_else(|| element.required("Key"), Ok)?;
                    let color =
                        || Some(Vec3::new(element.number("Red")?, element.number("Green")?, element.number("Blue")?));
                    labels.push(Label { value, name: element.text().into(), color: color() });
                }
                (_, Some(array)) => array.within.push(element),
                _ => {}
            }
        }
        let sizes = arrays.iter().map(|array| array.shape().map(|[rows, columns]| rows.saturating_mul(columns)));
        if sizes.collect::<Parsed<Vec<_>>>()?.into_iter().fold(0, usize::saturating_add) > MAX_NUMBERS {
            return Err(format!("it declares more than the limit of {MAX_NUMBERS} numbers"));
        }
        Ok(Self { text, arrays, labels })
    }

    fn with_intent(&self, intent: &str) -> impl Iterator<Item = &DataArray<'a>> {
        self.arrays.iter().filter(move |array| array.intent() == intent)
    }

    /// A sparse file's other vertices, up to `vertices` or else its last, are NaN.
    fn properties(&self, vertices: Option<usize>, neighbours: &Neighbours) -> Parsed<Vec<Property>> {
        let numbers =
            self.with_intent(VERTEX_NUMBERS).next().map(|array| array.decode(self.text, neighbours)).transpose()?;
        let numbers = numbers.map(|array| array.rows(|[number]| number as usize));
        let arrays = self.arrays.iter().filter(|array| ![POINTS, TRIANGLES, VERTEX_NUMBERS].contains(&array.intent()));
        let arrays: Vec<_> = arrays.collect();
        let property = |(index, array): (usize, &&DataArray)| {
            let (columns, mut values) = (array.shape()?[1], array.decode(self.text, neighbours)?.values());
            if let Some(numbers) = &numbers {
                let count = numbers.iter().max().map_or(0, |last| last.saturating_add(1)).max(vertices.unwrap_or(0));
                // Far more vertices than any brain's surface has.
                if count.saturating_mul(columns * arrays.len()) > 1 << 26 {
                    return Err(array.element.fault(format_args!("its sparse values cannot be of {count} vertices")));
                }
                let rows = std::mem::replace(&mut values, vec![f64::NAN; count * columns]);
                for (row, number) in rows.chunks(columns).zip(numbers) {
                    values[number * columns..][..columns].copy_from_slice(row);
                }
            }
            let intent = array.intent().trim_start_matches("NIFTI_INTENT_").to_lowercase();
            let labels = if intent == "label" { self.labels.clone() } else { Vec::new() };
            let kind = if intent == "none" || intent.is_empty() { "values" } else { &intent };
            let unnamed = || if arrays.len() == 1 { kind.into() } else { format!("{kind}_{}", index + 1) };
            Ok(Property {
                labels,
                ..Property::new(array.name().unwrap_or_else(unnamed), Domain::Vertex, columns, values)
            })
        };
        arrays.par_iter().enumerate().map(property).collect::<Vec<_>>().into_iter().collect()
    }
}

impl DataArray<'_> {
    fn intent(&self) -> &str {
        self.element.get("Intent").unwrap_or_default()
    }

    /// The value of its metadata's `Name`. FreeSurfer puts a whole path there.
    fn name(&self) -> Option<String> {
        let [_, value] = self.within.array_windows().find(|[key, _]| key.name == "Name" && key.text() == "Name")?;
        let name = value.text();
        Some(if name.starts_with(['/', '.']) { name.rsplit('/').next()? } else { &name }.to_owned())
            .filter(|name| !name.is_empty())
    }

    /// Its rows and its columns.
    fn shape(&self) -> Parsed<[usize; 2]> {
        let columns = match self.element.required("Dimensionality")? {
            1 => 1,
            2 => self.element.required::<std::num::NonZeroU32>("Dim1")?.get() as usize,
            _ => return Err(self.element.wrong("Dimensionality")),
        };
        Ok([self.element.required("Dim0")?, columns])
    }

    /// The matrix that leads to the scanner's coordinates, if it gives one. Those that lead to an atlas's are not used.
    fn scanner_from_file(&self) -> Option<DAffine3> {
        let leads_to_scanner = |[from, to, _]: &&[Element; 3]| {
            from.name == "DataSpace" && from.text() != SCANNER_SPACE && to.text() == SCANNER_SPACE
        };
        let [.., matrix] = self.within.array_windows().find(leads_to_scanner)?;
        let numbers: Vec<_> = matrix.text().split_whitespace().map_while(|word| word.parse().ok()).collect();
        let placement = DAffine3::from_mat4(DMat4::from_cols_array(&numbers.try_into().ok()?).transpose());
        placement.inverse().is_finite().then_some(placement)
    }

    /// Its numbers, row by row. `text` is the whole document.
    fn decode(&self, text: &str, neighbours: &Neighbours) -> Parsed<Array<'static>> {
        let (element, [rows, columns]) = (&self.element, self.shape()?);
        let scalar =
            element.get("DataType").and_then(|name| name.strip_prefix("NIFTI_TYPE_")?.parse::<ScalarType>().ok());
        let scalar = scalar.ok_or_else(|| element.wrong("DataType"))?;
        let order = if element.get("Endian").is_some_and(|name| name.to_lowercase().contains("big")) {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        };
        let content = self.within.iter().find(|own| own.name == "Data").map_or(0..0, Element::content);
        let (text, length) = (&text.as_bytes()[..content.end], rows * columns * scalar.size());
        let binary = match element.get("Encoding").unwrap_or_default() {
            "ASCII" | "GIFTI_ENCODING_ASCII" => {
                let mut numbers = Numbers::new(text, content.start);
                Ok(numbers.pack((rows * columns) as u64, scalar, order, "the end of its array")?)
            }
            "Base64Binary" | "GIFTI_ENCODING_B64BIN" => decode_base64(&text[content]),
            "GZipBase64Binary" | "GIFTI_ENCODING_B64GZ" => {
                decode_base64(&text[content]).and_then(|packed| inflate(&packed, length))
            }
            "ExternalFileBinary" | "GIFTI_ENCODING_EXTBIN" => {
                let path = neighbours.find(element.get("ExternalFileName").unwrap_or_default());
                let start = element.number::<u64>("ExternalFileOffset").unwrap_or(0);
                let bytes = Input::File(&path).read(start..start.saturating_add(length as u64));
                bytes.map(Into::into).map_err(|cause| format!("{}: {cause}", path.display()))
            }
            _ => return Err(element.wrong("Encoding")),
        };
        let mut bytes = binary.map_err(|cause| element.fault(cause))?;
        if bytes.len() != length {
            return Err(element.fault(format_args!(
                "an array holds {} bytes, but {rows} × {columns} of {scalar} take {length}",
                bytes.len()
            )));
        }
        if element.get("ArrayIndexingOrder") == Some("ColumnMajorOrder") {
            let number =
                |index: usize| &bytes[(index % columns * rows + index / columns) * scalar.size()..][..scalar.size()];
            bytes = (0..rows * columns).flat_map(number).copied().collect();
        }
        Ok(Array { bytes: bytes.into(), scalar, order })
    }
}

fn inflate(packed: &[u8], length: usize) -> Parsed<Vec<u8>> {
    if length as u64 > Packing::Deflate.most_unpacked(packed.len() as u64) {
        return Err(format!("{} compressed bytes cannot hold an array of {length}", packed.len()));
    }
    let mut bytes = zeroed(length).map_err(file::describe)?;
    if !stream::inflate_exactly(packed, &mut bytes) {
        return Err(format!("the compressed data is damaged, or does not hold an array of {length} bytes"));
    }
    Ok(bytes)
}
