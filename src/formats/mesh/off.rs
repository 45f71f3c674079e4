//! Geomview's OFF, as text: vertices and polygons, with any normals and colours.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::geometry::{Geometry, NO_COLOR, color_byte, full_channel, short_faces};
use crate::data::{Mesh, Model, Normals};
use crate::formats::io::{Scanner, as_index, file, quote};
use crate::formats::{Parsed, Remarks, not_read};

pub fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let (prefix, start) = keyword(text.as_bytes())?;
    let mut rows = Rows { scanner: Scanner::new(text.as_bytes(), start..text.len()), numbers: Vec::new() };
    let counts = rows.next("its counts")?.iter().map(|&count| as_index(count, Mesh::MAX_ELEMENTS + 1));
    let [Some(vertices), Some(faces), ..] = counts.collect::<Vec<_>>()[..] else {
        return Err(rows.scanner.fault(format_args!(
            "one line must give the counts of vertices and of faces, as whole numbers up to {}",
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
        if has_normals {
            normals.push(DVec3::from_slice(&row[3..]).as_vec3());
        }
        // Some writers add colours without the keyword's `C`.
        add_color(&mut colors, geometry.positions.len(), row, color_start..row.len() - if has_uvs { 2 } else { 0 });
    }
    geometry.colors = to_bytes(&colors, vertices);
    if has_normals {
        geometry.normals = Normals::Given(normals);
    }

    let (mut corners, mut has_color_map) = (Vec::new(), false);
    colors.clear();
    for _ in 0..faces {
        let row = rows.next("all its faces")?;
        let count = as_index(row[0], row.len());
        corners.clear();
        corners.extend(row[1..=count.unwrap_or(0)].iter().map_while(|&index| Some(as_index(index, vertices)? as u32)));
        if count != Some(corners.len()) {
            return Err(rows.scanner.fault(format_args!(
                "a face needs its count of corners, and then as many indices of the {vertices} vertices, from 0"
            )));
        }
        if corners.len() < 3 {
            continue;
        }
        geometry.faces.push(&corners);
        has_color_map |= row.len() == corners.len() + 2;
        add_color(&mut colors, geometry.faces.count(), row, 1 + corners.len()..row.len());
    }
    geometry.face_colors = to_bytes(&colors, geometry.faces.count());
    remarks.extend(short_faces(faces - geometry.faces.count()));
    let unread = [("texture coordinates", has_uvs), ("indices into a colour map", has_color_map)];
    remarks.extend(not_read(unread.into_iter().filter(|part| part.1).map(|part| part.0)));
    if let Some(word) = rows.scanner.leftover() {
        remarks.push(format!("goes on after all that it declares ({word}); the rest is ignored."));
    }
    geometry.into_model()
}

/// Returns the letters before `OFF` and the offset after it. The keyword is optional; ModelNet puts no space after it.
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

/// Reads numbers a line at a time, since only a line's length tells whether it has a colour.
struct Rows<'a> {
    scanner: Scanner<'a>,
    numbers: Vec<f64>,
}

impl Rows<'_> {
    /// The next line that has any numbers. `what` names the expected line, for the error at the end of the text.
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

/// If `columns` of `row` hold a colour, records it for the vertex or face just read, which is number `count` from 1.
fn add_color(colors: &mut Vec<Option<DVec4>>, count: usize, row: &[f64], columns: Range<usize>) {
    let is_color = |numbers: &&[f64]| numbers.len() <= 4 && numbers.iter().all(|&number| number >= 0.0);
    if let Some(&[red, green, blue, ref alpha @ ..]) = row.get(columns).filter(is_color) {
        colors.resize(count - 1, None);
        colors.push(Some(DVec4::new(red, green, blue, alpha.first().copied().unwrap_or(f64::NAN))));
    }
}

/// The colours of `count` vertices or faces, or `None` if none has one. A missing alpha is NaN.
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
