//! Geomview's OFF, as text: vertices and polygons, with any normals and colours.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::geometry::{Geometry, color_byte, full_channel};
use super::numbers::as_index;
use super::scanner::{Scanner, quote};
use super::{Parsed, Remarks, file};
use crate::data::{Mesh, Model, Normals};

/// That of a face with none, among faces that have one.
const NO_COLOR: [u8; 4] = [170, 170, 170, 255];

pub(super) fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let (prefix, start) = keyword(text.as_bytes())?;
    let mut rows = Rows { scanner: Scanner::new(text.as_bytes(), start..text.len()), numbers: Vec::new() };
    let counts = rows.next("its counts")?.iter().map(|&count| as_index(count, Mesh::MAX_ELEMENTS + 1));
    let [Some(vertices), Some(faces), ..] = counts.collect::<Vec<_>>()[..] else {
        return Err(rows.scanner.fault(format_args!(
            "the counts of vertices and faces must be whole numbers up to {}",
            Mesh::MAX_ELEMENTS
        )));
    };

    let (has_normals, has_uvs) = (prefix.contains('N'), prefix.contains("ST"));
    let color_start = if has_normals { 6 } else { 3 };
    let (mut geometry, mut normals, mut colors) = (Geometry::default(), Vec::new(), Vec::new());
    for _ in 0..vertices {
        let row = rows.next("all its vertices")?;
        if row.len() < color_start || !DVec3::from_slice(row).as_vec3().is_finite() {
            return Err(rows.scanner.fault(format_args!("a vertex needs a line of {color_start} finite numbers")));
        }
        geometry.positions.push(DVec3::from_slice(row));
        normals.extend(has_normals.then(|| DVec3::from_slice(&row[3..]).as_vec3()));
        // Some writers add colours without the keyword's `C`.
        add_color(&mut colors, geometry.positions.len(), row, color_start..row.len() - if has_uvs { 2 } else { 0 });
    }
    geometry.colors = to_bytes(&colors, vertices);
    if has_normals {
        geometry.normals = Normals::Given(normals);
    }

    let (mut corners, mut short_faces) = (Vec::new(), 0);
    colors.clear();
    for _ in 0..faces {
        let row = rows.next("all its faces")?;
        let listed = as_index(row[0], row.len()).map_or(&[f64::NAN][..], |count| &row[1..=count]);
        corners.clear();
        corners.extend(listed.iter().map_while(|&index| Some(as_index(index, vertices)? as u32)));
        if corners.len() < listed.len() {
            return Err(rows.scanner.fault(format_args!(
                "a face needs its count of corners, and then as many indices of the {vertices} vertices, from 0"
            )));
        }
        if corners.len() < 3 {
            short_faces += 1;
            continue;
        }
        geometry.faces.push(&corners);
        add_color(&mut colors, geometry.faces.count(), row, 1 + corners.len()..row.len());
    }
    geometry.face_colors = to_bytes(&colors, geometry.faces.count());
    if short_faces > 0 {
        remarks.push(format!("has faces of fewer than three corners, {short_faces} in all, which are left out."));
    }
    if let Some(word) = rows.scanner.next_word() {
        remarks.push(format!(
            "goes on after all that it declares ({}); the rest is ignored.",
            rows.scanner.fault(quote(word))
        ));
    }
    geometry.into_model()
}

/// The letters before `OFF`, and the offset after it. The keyword is optional, and ModelNet puts no space after it.
fn keyword(text: &[u8]) -> Parsed<(String, usize)> {
    let mut scanner = Scanner::new(text, 0..text.len());
    let word = scanner.next_word().unwrap_or_default();
    let Some(at) = memchr::memmem::find(&word.to_ascii_uppercase(), b"OFF") else { return Ok((String::new(), 0)) };
    let (prefix, end) = (String::from_utf8_lossy(&word[..at]), scanner.offset() - word.len() + at + 3);
    if prefix.contains(['4', 'n']) {
        return Err(format!(
            "this is {}, whose vertices are not read; only those of three coordinates are",
            quote(word)
        ));
    }
    if scanner.next_word() == Some(b"BINARY") {
        return Err("this is binary OFF, which is not read; save it as text".into());
    }
    Ok((prefix.into(), end))
}

/// The numbers on each line, as only the line's end tells whether a colour follows.
struct Rows<'a> {
    scanner: Scanner<'a>,
    numbers: Vec<f64>,
}

impl Rows<'_> {
    /// It has at least one number. `what` names it if the text has ended.
    fn next(&mut self, what: &str) -> Parsed<&[f64]> {
        if !self.scanner.more() {
            return Err(self.scanner.fault(format_args!("the file ends before {what}")));
        }
        self.numbers.clear();
        while self.scanner.more_on_line() {
            self.numbers.push(self.scanner.number()?);
        }
        Ok(&self.numbers)
    }
}

/// Makes the colour in these `columns` of `row`, if they hold one, that of the last of `count` vertices or faces.
fn add_color(colors: &mut Vec<Option<DVec4>>, count: usize, row: &[f64], columns: Range<usize>) {
    if let Some(&[red, green, blue, ref alpha @ ..]) = row.get(columns).filter(|color| color.len() <= 4) {
        colors.resize(count - 1, None);
        colors.push(Some(DVec4::new(red, green, blue, alpha.first().copied().unwrap_or(f64::NAN))));
    }
}

/// `None` if none of the `count` has a colour.
fn to_bytes(colors: &[Option<DVec4>], count: usize) -> Option<Vec<[u8; 4]>> {
    let full = |value: fn(&DVec4) -> f64| {
        colors.iter().flatten().map(value).reduce(f64::max).map(|most| full_channel(most as f32))
    };
    let (channel, alpha) = (full(|color| color.truncate().max_element())?, full(|color| color.w)?);
    let bytes = |color: DVec4| {
        let [red, green, blue] = color.truncate().to_array().map(|value| color_byte(value, channel));
        [red, green, blue, if color.w.is_nan() { 255 } else { color_byte(color.w, alpha) }]
    };
    Some((0..count).map(|index| colors.get(index).copied().flatten().map_or(NO_COLOR, bytes)).collect())
}
