//! GIFTI: a brain's surface, values for each of its vertices, or both.

use std::sync::Arc;

use glam::{DAffine3, DMat4, Vec3};
use rayon::prelude::*;

use super::geometry::Geometry;
use crate::data::{Domain, Label, Mesh, Model, Property, ScalarType};
use crate::formats::io::{
    Array, ByteOrder, Element, Input, Neighbours, Numbers, Packing, decode_base64, file, stream, xml, zeroed,
};
use crate::formats::volume::Space;
use crate::formats::{ONLY_VALUES, Parsed, Remarks, not_read};

const POINTS: &str = "NIFTI_INTENT_POINTSET";
const TRIANGLES: &str = "NIFTI_INTENT_TRIANGLE";
/// In a sparse file, the array that lists the vertices for which the other arrays have values.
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
    labels: Arc<[Label]>,
}

pub fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let document = Document::parse(&text)?;
    let Some(points) = document.with_intent(POINTS).next() else {
        let has_triangles = document.with_intent(TRIANGLES).next().is_some();
        return Err(if has_triangles { "it holds triangles, but not their vertices" } else { ONLY_VALUES }.into());
    };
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
    } else if points.may_be_off_center() {
        remarks.push(
            "may be in FreeSurfer's own coordinates, and is drawn as it stands; if it does not line up with its scan, \
             convert it with `mris_convert --to-scanner`."
                .into(),
        );
    }
    let vertices = geometry.positions.len();
    let (fitting, others): (Vec<_>, _) =
        document.properties(Some(vertices), neighbours)?.into_iter().partition(|it| it.count() == vertices);
    remarks.extend(not_read(others.iter().map(|property| &property.name)));
    Geometry { space: Space::Ras, properties: fitting, ..geometry }.into_model()
}

/// Reads every array of a file that has no surface.
pub fn parse_values(bytes: &[u8], neighbours: &Neighbours) -> Parsed<Vec<Property>> {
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
        if count_numbers(arrays.iter())? > MAX_NUMBERS {
            return Err(format!("it declares more than the limit of {MAX_NUMBERS} numbers"));
        }
        Ok(Self { text, arrays, labels: labels.into() })
    }

    fn with_intent(&self, intent: &str) -> impl Iterator<Item = &DataArray<'a>> {
        self.arrays.iter().filter(move |array| array.intent() == intent)
    }

    /// Decodes the value arrays. A sparse array is filled out with NaN, up to `vertices` or its last vertex.
    fn properties(&self, vertices: Option<usize>, neighbours: &Neighbours) -> Parsed<Vec<Property>> {
        let numbers =
            self.with_intent(VERTEX_NUMBERS).next().map(|array| array.decode(self.text, neighbours)).transpose()?;
        let numbers = numbers.map(|array| array.rows(|[number]| number as usize));
        let arrays = self.arrays.iter().filter(|array| ![POINTS, TRIANGLES, VERTEX_NUMBERS].contains(&array.intent()));
        let arrays: Vec<_> = arrays.collect();
        if count_numbers(arrays.iter().copied())? > Property::MAX_NUMBERS {
            return Err(format!("its values are past the limit of {} numbers", Property::MAX_NUMBERS));
        }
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
            let labels = if intent == "label" { self.labels.clone() } else { Arc::default() };
            let kind = if intent == "none" || intent.is_empty() { "values" } else { &intent };
            let unnamed = || if arrays.len() == 1 { kind.into() } else { format!("{kind}_{}", index + 1) };
            let name = array.name().unwrap_or_else(unnamed);
            Ok(Property { labels, ..Property::new(name, Domain::Vertex, columns, values) })
        };
        arrays.par_iter().enumerate().map(property).collect::<Vec<_>>().into_iter().collect()
    }
}

impl DataArray<'_> {
    fn intent(&self) -> &str {
        self.element.get("Intent").unwrap_or_default()
    }

    fn metadata(&self, wanted: &str) -> Option<String> {
        let [_, value] = self.within.array_windows().find(|[key, _]| key.name == "Name" && key.text() == wanted)?;
        Some(value.text().into())
    }

    /// The array's name. FreeSurfer gives a whole path, of which only the last component is kept.
    fn name(&self) -> Option<String> {
        let name = self.metadata("Name")?;
        let name = if name.starts_with(['/', '.']) { name.rsplit('/').next()? } else { &name };
        (!name.is_empty()).then(|| name.into())
    }

    /// FreeSurfer records its scan's centre and does not add it to the vertices. Some pipelines add it and keep the
    /// record, so the file cannot tell which has happened.
    fn may_be_off_center(&self) -> bool {
        let is_in_scanner = self.within.iter().any(|own| own.name == "DataSpace" && own.text() == SCANNER_SPACE);
        let is_set = |key| self.metadata(key).is_some_and(|value| value.parse::<f64>().is_ok_and(|value| value != 0.0));
        !is_in_scanner && ["VolGeomC_R", "VolGeomC_A", "VolGeomC_S"].into_iter().any(is_set)
    }

    /// The numbers of rows and of columns.
    fn shape(&self) -> Parsed<[usize; 2]> {
        let columns = match self.element.required("Dimensionality")? {
            1 => 1,
            2 => self.element.required::<std::num::NonZeroU32>("Dim1")?.get() as usize,
            _ => return Err(self.element.wrong("Dimensionality")),
        };
        Ok([self.element.required("Dim0")?, columns])
    }

    /// The transform to scanner coordinates, if the array gives one. Transforms to an atlas are not used.
    fn scanner_from_file(&self) -> Option<DAffine3> {
        let leads_to_scanner = |[from, to, _]: &&[Element; 3]| {
            from.name == "DataSpace" && from.text() != SCANNER_SPACE && to.text() == SCANNER_SPACE
        };
        let [.., matrix] = self.within.array_windows().find(leads_to_scanner)?;
        let numbers: Vec<_> = matrix.text().split_whitespace().map_while(|word| word.parse().ok()).collect();
        let placement = DAffine3::from_mat4(DMat4::from_cols_array(&numbers.try_into().ok()?).transpose());
        placement.inverse().is_finite().then_some(placement)
    }

    /// Decodes the array's numbers in row-major order. `text` is the whole document.
    fn decode(&self, text: &str, neighbours: &Neighbours) -> Parsed<Array<'static>> {
        let (element, [rows, columns]) = (&self.element, self.shape()?);
        let scalar =
            element.get("DataType").and_then(|name| name.strip_prefix("NIFTI_TYPE_")?.parse::<ScalarType>().ok());
        let scalar = scalar.ok_or_else(|| element.wrong("DataType"))?;
        let is_big = element.get("Endian").is_some_and(|name| name.to_lowercase().contains("big"));
        let order = if is_big { ByteOrder::Big } else { ByteOrder::Little };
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

fn count_numbers<'a>(mut arrays: impl Iterator<Item = &'a DataArray<'a>>) -> Parsed<usize> {
    arrays.try_fold(0usize, |sum, array| {
        let [rows, columns] = array.shape()?;
        Ok(sum.saturating_add(rows.saturating_mul(columns)))
    })
}

fn inflate(packed: &[u8], length: usize) -> Parsed<Vec<u8>> {
    if length as u64 > Packing::Deflate.most_unpacked(packed.len() as u64) {
        return Err(format!("{} compressed bytes cannot hold an array of {length}", packed.len()));
    }
    let mut bytes = zeroed(length)?;
    if !stream::inflate_exactly(packed, &mut bytes) {
        return Err(format!("the compressed data is damaged, or does not hold an array of {length} bytes"));
    }
    Ok(bytes)
}
