//! FreeSurfer's triangle surfaces, such as `lh.pial`, and their files of values, such as `lh.thickness` and `.annot`.
//!
//! Written here because `neuroformats` drops the geometry that places a surface in its scan.

use std::path::Path;

use glam::{DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::geometry::Geometry;
use crate::data::{Domain, Label, Model, Property, ScalarType};
use crate::formats::io::{Array, ByteOrder, Neighbours, Packing, file, stream};
use crate::formats::volume::{Space, mgh};
use crate::formats::{ONLY_VALUES, Parsed, Remarks};

const TRIANGLES: [u8; 3] = [0xFF, 0xFF, 0xFE];
const VALUES: [u8; 3] = [0xFF, 0xFF, 0xFF];
const QUADRANGLES: [u8; 3] = [0xFF, 0xFF, 0xFD];
/// The values that `recon-all` writes beside each hemisphere's surfaces.
const MEASURES: [&str; 4] = ["curv", "sulc", "thickness", "area"];

/// Detects the format by content, as the file names have no fixed ending.
pub fn is_freesurfer(path: &Path) -> bool {
    let start = Packing::of(path).and_then(|packing| stream::read_start(path, packing, 15)).unwrap_or_default();
    // In a file of values, the count of vertices is followed by one of faces, and then by a 1.
    let holds_values = start.starts_with(&VALUES) && start.get(11..) == Some(&[0, 0, 0, 1]);
    holds_values || start.starts_with(&TRIANGLES) || start.starts_with(&QUADRANGLES)
}

/// The unread part of a file, whose numbers are all big-endian and four bytes long.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn bytes(&mut self, count: usize, what: &str) -> Parsed<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| format!("the file ends before the end of {what}"))
    }

    fn array(&mut self, count: usize, scalar: ScalarType, what: &str) -> Parsed<Array<'a>> {
        Ok(Array { bytes: self.bytes(count.saturating_mul(4), what)?.into(), scalar, order: ByteOrder::Big })
    }

    fn integer(&mut self, what: &str) -> Parsed<i32> {
        Ok(self.array(1, ScalarType::Int32, what)?.get(0) as i32)
    }

    fn count(&mut self, what: &str) -> Parsed<usize> {
        let count = self.integer(what)?;
        count.try_into().map_err(|_| format!("{what} cannot be {count}"))
    }

    fn name(&mut self) -> Parsed<String> {
        let length = self.count("a name's length")?;
        Ok(String::from_utf8_lossy(self.bytes(length, "a name")?).trim_end_matches('\0').into())
    }
}

pub fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    let mut rest = match bytes.split_first_chunk() {
        Some((&TRIANGLES, rest)) => Rest(rest),
        Some((&QUADRANGLES, _)) => {
            return Err(
                "this is a FreeSurfer surface of quadrangles, which is not read; mris_convert converts it".into()
            );
        }
        _ => return Err(ONLY_VALUES.into()),
    };
    // A comment and a blank line come first.
    rest.bytes(memchr::memchr(b'\n', rest.0).map_or(usize::MAX, |end| end + 1), "its comment")?;
    rest.0 = rest.0.strip_prefix(b"\n").unwrap_or(rest.0);
    let (vertices, faces) = (rest.count("the count of vertices")?, rest.count("the count of faces")?);
    let coordinates = rest.array(3 * vertices, ScalarType::Float32, "its vertices")?;
    let mut geometry = Geometry::of_triangles(&coordinates, &rest.array(3 * faces, ScalarType::Int32, "its faces")?)?;
    if let Some((rotation, center)) = scanner_from_surface(rest.0) {
        geometry.positions.iter_mut().for_each(|position| *position = rotation * *position + center);
    }
    geometry.properties = measures_beside(neighbours, vertices, remarks);
    Geometry { space: Space::Ras, ..geometry }.into_model()
}

/// The rotation and translation that align a surface with its scan, from the tags after its faces.
fn scanner_from_surface(tags: &[u8]) -> Option<(DMat3, DVec3)> {
    /// Tag 2 with the value 1: the coordinates are the scanner's already.
    const USES_REAL_RAS: [u8; 8] = [0, 0, 0, 2, 0, 0, 0, 1];
    let text = String::from_utf8_lossy(&tags[..tags.len().min(1 << 13)]);
    if tags.starts_with(&USES_REAL_RAS) || !text.contains("valid = 1") {
        return None;
    }
    let vector = |name: &str| {
        let line = text.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix('='))?;
        let numbers: Vec<_> = line.split_whitespace().map_while(|word| word.parse().ok()).collect();
        Some(DVec3::from_array(numbers.try_into().ok()?))
    };
    let directions = DMat3::from_cols(vector("xras")?, vector("yras")?, vector("zras")?);
    // Surface coordinates take the scan's axes for those of a conformed volume.
    Some((directions * mgh::CONFORMED.transpose(), vector("cras")?))
}

/// For a surface such as `lh.pial`, reads `lh.thickness` and the like, if they have a value for each vertex.
fn measures_beside(neighbours: &Neighbours, vertices: usize, remarks: &mut Remarks) -> Vec<Property> {
    let name = file::lowercase_name(neighbours.file);
    let Some(hemisphere) = ["lh", "rh"].into_iter().find(|side| name.split('.').next() == Some(side)) else {
        return Vec::new();
    };
    let read = |measure: &str| {
        let path =
            Some(neighbours.file.with_file_name(format!("{hemisphere}.{measure}"))).filter(|path| path.is_file())?;
        match file::read_nonempty(&path).and_then(|bytes| parse_values(&bytes, measure)) {
            Ok(property) if property.count() == vertices => {
                neighbours.add(path);
                Some(property)
            }
            // A surface from an earlier stage of the reconstruction has other vertices.
            Ok(_) => {
                remarks
                    .push(format!("has values beside it for other vertices, {}; they are not read.", path.display()));
                None
            }
            Err(cause) => {
                remarks.push(format!("has values beside it that cannot be read, {}: {cause}.", path.display()));
                None
            }
        }
    };
    MEASURES.into_iter().filter_map(read).collect()
}

/// Parses a file in the format of `lh.curv`.
pub fn parse_values(bytes: &[u8], name: &str) -> Parsed<Property> {
    let mut rest = Rest(bytes.strip_prefix(&VALUES).ok_or("this is not a FreeSurfer file of values")?);
    let vertices = rest.count("the count of vertices")?;
    rest.bytes(8, "its header")?;
    Ok(Property::new(name, Domain::Vertex, 1, rest.array(vertices, ScalarType::Float32, "its values")?.values()))
}

/// Parses an `.annot` file. Each vertex gets the number of its region in the file's table, or −1 for none.
pub fn parse_annotation(bytes: &[u8], name: &str) -> Parsed<Property> {
    let mut rest = Rest(bytes);
    let vertices = rest.count("the count of vertices")?;
    let rows = rest.array(2 * vertices, ScalarType::Int32, "its vertices")?.rows(|row: [f64; 2]| row);
    if rest.integer("its table of regions")? != 1 {
        return Err("it has no table of regions".into());
    }
    // The first version of the table starts with its count, and the second with −2.
    let first = rest.integer("its table of regions")?;
    let is_numbered = first < 0;
    if is_numbered {
        rest.integer("its table of regions")?;
    }
    rest.name()?;
    let count = if is_numbered { rest.count("the count of regions")? } else { first as usize };
    let (mut labels, mut by_color) = (Vec::new(), FxHashMap::default());
    for index in 0..count as i64 {
        let value = if is_numbered { rest.integer("a region")?.into() } else { index };
        let (name, color) = (rest.name()?, rest.array(4, ScalarType::Int32, "a region")?);
        let [red, green, blue] = [0, 1, 2].map(|channel| color.get(channel));
        // A vertex names its region by its colour.
        by_color.entry((red + 256.0 * (green + 256.0 * blue)) as i64).or_insert(value);
        labels.push(Label { value, name, color: Some(Vec3::new(red as f32, green as f32, blue as f32) / 255.0) });
    }
    let mut values = vec![-1.0; vertices];
    for [vertex, color] in rows {
        let value = values.get_mut(vertex as usize).filter(|_| vertex >= 0.0);
        let value = value.ok_or_else(|| format!("it names vertex {vertex}, but has {vertices} vertices, from 0"))?;
        *value = by_color.get(&(color as i64)).filter(|_| color != 0.0).map_or(-1.0, |&region| region as f64);
    }
    Ok(Property { labels: labels.into(), ..Property::new(name, Domain::Vertex, 1, values) })
}
