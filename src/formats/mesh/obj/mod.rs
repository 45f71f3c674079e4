//! Wavefront OBJ: vertices, their colours, normals and UVs, faces, and their materials.
//!
//! Written here because `tobj` reads on one thread and gives errors without a line. A first pass counts the vertices in
//! each range of lines; the ranges can then be parsed in parallel, negative indices included.

mod content;
mod mtl;
#[cfg(test)]
mod tests;

use std::ops::{AddAssign, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use self::content::{ABSENT, Content, Group};
use super::geometry::{Geometry, space_in};
use crate::data::{Mesh, Model};
use crate::formats::io::{Neighbours, Scanner, file, line_ranges, quote};
use crate::formats::{Parsed, Remarks};

pub fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let text = text.as_bytes();
    let line_ranges: Vec<_> = line_ranges(text, 0).collect();
    let counts: Vec<_> = line_ranges.par_iter().map(|range| Counts::of(text, range.clone())).collect();
    let mut total = Counts::default();
    let mut before = Vec::new();
    for count in counts {
        before.push(total);
        total += count;
    }
    if total.positions.max(total.normals).max(total.uvs) > Mesh::MAX_ELEMENTS {
        return Err(format!("the file has more than the limit of {} vertices", Mesh::MAX_ELEMENTS));
    }
    // With no library there is no texture, and UVs need not be read.
    if total.libraries == 0 {
        total.uvs = 0;
    }

    // Only the first fault is reported, and finding each one's line means counting from the top of the file.
    let first_fault = AtomicUsize::new(usize::MAX);
    let parse = |(range, seen): (Range<usize>, Counts)| {
        let start = range.start;
        if start > first_fault.load(Relaxed) {
            return Ok(Content::default());
        }
        let parser = Parser { scanner: Scanner::new(text, range), seen, total };
        parser.run().inspect_err(|_| _ = first_fault.fetch_min(start, Relaxed))
    };
    let pieces: Vec<_> = line_ranges.into_par_iter().zip(before).map(parse).collect();
    let content = Content::join(pieces.into_iter().collect::<Parsed<_>>()?);
    let names: Vec<_> = content.groups.iter().filter_map(|group| group.material.as_deref()).collect();
    let paints = mtl::paints(neighbours, &content.libraries, &names, remarks);
    remarks.extend(super::geometry::short_faces(content.short_faces));
    if content.has_other_elements {
        remarks.push("has lines, points or free-form surfaces; only its faces are drawn.".into());
    }
    let model = Geometry { space: space_in(header(text)), ..content.into_geometry(paints) }.into_model()?;
    // A point cloud cannot be told from a file that was cut short before its faces, so the user is warned.
    if model.parts[0].mesh.points().is_some() {
        remarks.push("has no faces, so its vertices are drawn as points.".into());
    }
    Ok(Model { vertex_count: total.positions, ..model })
}

/// All that comes before the first vertex.
fn header(text: &[u8]) -> &[u8] {
    let mut scanner = Scanner::new(text, 0..text.len());
    while scanner.more() && !scanner.word().eq_ignore_ascii_case(b"v") {
        scanner.skip_line();
    }
    &text[..scanner.offset()]
}

#[derive(Clone, Copy, Default)]
struct Counts {
    positions: usize,
    normals: usize,
    uvs: usize,
    libraries: usize,
}

impl Counts {
    fn of(text: &[u8], range: Range<usize>) -> Self {
        let (mut scanner, mut counts) = (Scanner::new(text, range), Self::default());
        while scanner.more() {
            match scanner.word() {
                b"v" | b"V" => counts.positions += 1,
                b"vn" | b"VN" => counts.normals += 1,
                b"vt" | b"VT" => counts.uvs += 1,
                b"mtllib" | b"MTLLIB" => counts.libraries += 1,
                _ => {}
            }
            scanner.skip_line();
        }
        counts
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.normals += other.normals;
        self.uvs += other.uvs;
        self.libraries += other.libraries;
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// The counts above the current line. `total` has the counts for the whole file.
    seen: Counts,
    total: Counts,
}

impl Parser<'_> {
    fn run(mut self) -> Parsed<Content> {
        let mut content = Content::default();
        let (mut group, mut lists) = (Group::default(), Default::default());
        while self.scanner.more() {
            match self.scanner.word() {
                b"v" | b"V" => self.vertex(&mut content)?,
                b"vn" | b"VN" => {
                    content.normals.push(self.scanner.vector("a normal")?.as_vec3());
                    self.seen.normals += 1;
                }
                b"f" | b"F" => {
                    self.face(&mut lists)?;
                    content.short_faces += usize::from(lists[0].len() < 3);
                    group.faces.push(&lists[0]);
                    group.normals.push(&lists[1]);
                    group.uvs.push(&lists[2]);
                }
                b"vt" | b"VT" if self.total.uvs > 0 => {
                    content.uvs.push(self.uv()?);
                    self.seen.uvs += 1;
                }
                b"usemtl" | b"USEMTL" => {
                    let next = Group { material: Some(self.scanner.rest_of_line()), ..Group::default() };
                    content.groups.push(std::mem::replace(&mut group, next));
                }
                b"mtllib" | b"MTLLIB" => content.libraries.push(self.scanner.rest_of_line()),
                b"l" | b"p" | b"curv" | b"surf" => content.has_other_elements = true,
                // Skipping a damaged vertex line would shift every later index.
                word @ [b'v' | b'f', b',' | b';' | b'-' | b'.' | b'0'..=b'9', ..] => {
                    return Err(self.scanner.fault(format_args!("{} needs spaces between its parts", quote(word))));
                }
                _ => {}
            }
            self.scanner.skip_line();
        }
        content.groups.push(group);
        Ok(content)
    }

    /// Reads a UV. A missing v is 0.
    fn uv(&mut self) -> Parsed<Vec2> {
        let mut next = || if self.scanner.more_on_line() { self.scanner.number() } else { Ok(0.0) };
        Ok(Vec2::new(next()? as f32, next()? as f32))
    }

    fn vertex(&mut self, content: &mut Content) -> Parsed<()> {
        content.positions.push(self.scanner.position()?);
        // One further number is a weight, which only curves use; three are a colour.
        let (mut color, mut extras) = (Vec3::ZERO, 0);
        while extras < 3 && self.scanner.more_on_line() {
            color[extras] = self.scanner.number()? as f32;
            extras += 1;
        }
        if extras == 3 {
            content.colors.push((self.seen.positions, color));
        }
        self.seen.positions += 1;
        Ok(())
    }

    /// Reads corners of the forms `v`, `v/t`, `v//n` and `v/t/n` into lists of vertices, normals and UVs.
    fn face(&mut self, lists: &mut [Vec<u32>; 3]) -> Parsed<()> {
        lists.iter_mut().for_each(Vec::clear);
        let [corners, normals, uvs] = lists;
        while self.scanner.more_on_line() {
            let mut start = self.scanner.clone();
            let (vertex, mut uv, mut normal) = (self.scanner.integer(), None, None);
            if self.scanner.eat(b'/') {
                uv = self.scanner.integer();
                normal = self.scanner.eat(b'/').then(|| self.scanner.integer()).flatten();
            }
            let (Some(vertex), []) = (vertex, self.scanner.word()) else {
                let corner = quote(start.word());
                return Err(start.fault(format_args!("{corner} is not a face's corner, such as 7, 7/2 or 7/2/5")));
            };
            corners.push(self.resolve("vertex", vertex, self.seen.positions, self.total.positions)?);
            // Exporters that were told to leave normals or UVs out often keep the indices.
            if self.total.normals > 0 {
                let resolve = |index| self.resolve("normal", index, self.seen.normals, self.total.normals);
                normals.push(normal.map_or(Ok(ABSENT), resolve)?);
            }
            if self.total.uvs > 0 {
                let resolve = |index| self.resolve("texture coordinate", index, self.seen.uvs, self.total.uvs);
                uvs.push(uv.map_or(Ok(ABSENT), resolve)?);
            }
        }
        Ok(())
    }

    /// Positive indices count from 1; negative ones count back from the current line.
    #[inline]
    fn resolve(&self, what: &str, index: i64, seen: usize, total: usize) -> Parsed<u32> {
        match if index < 0 { seen as i64 + index } else { index - 1 } {
            resolved if (0..total as i64).contains(&resolved) => Ok(resolved as u32),
            _ if index < 0 => Err(self.scanner.fault(format_args!("there is no {what} {index}: {seen} come before"))),
            _ => Err(self.scanner.fault(format_args!("there is no {what} {index}: the file has {total}, from 1"))),
        }
    }
}
