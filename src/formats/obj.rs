//! Wavefront OBJ: vertices, their colours and normals, and faces.
//!
//! Written here because `tobj` reads on one thread and gives errors without a line. A first pass counts the vertices in
//! each stretch of lines; the stretches can then be parsed in parallel, negative indices included.

use std::ops::{Add, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, color_byte, declares_lps};
use super::polygons::Faces;
use super::scanner::{Scanner, quote, stretches};
use super::{Parsed, Remarks, file};
use crate::data::{Mesh, Model, Normals};

pub(super) fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let text = text.as_bytes();
    let stretches: Vec<_> = stretches(text, 0).collect();
    let counts: Vec<_> = stretches.par_iter().map(|stretch| Counts::of(text, stretch.clone())).collect();
    let mut total = Counts::default();
    let mut before = Vec::new();
    for count in counts {
        before.push(total);
        total = total + count;
    }
    if total.positions.max(total.normals) > Mesh::MAX_ELEMENTS {
        return Err(format!("the file has more than the limit of {} vertices", Mesh::MAX_ELEMENTS));
    }

    // Only the first fault is reported, and finding each one's line means counting from the top of the file.
    let first_fault = AtomicUsize::new(usize::MAX);
    let parse = |(stretch, seen): (Range<usize>, Counts)| {
        let start = stretch.start;
        if start > first_fault.load(Relaxed) {
            return Ok(Content::default());
        }
        let parser = Parser { scanner: Scanner::new(text, stretch), seen, total };
        parser.run().inspect_err(|_| _ = first_fault.fetch_min(start, Relaxed))
    };
    let pieces: Vec<_> = stretches.into_par_iter().zip(before).map(parse).collect();
    let mut content = Content::default();
    content.positions.reserve(total.positions);
    for piece in pieces {
        content.append(piece?);
    }
    if content.has_other_elements {
        remarks.push("has lines, points or free-form surfaces; only its faces are drawn.".into());
    }
    let mut header = Scanner::new(text, 0..text.len());
    header.more();
    Geometry { is_lps: declares_lps(&text[..header.offset()]), ..content.into_geometry() }.into_model()
}

#[derive(Clone, Copy, Default)]
struct Counts {
    positions: usize,
    normals: usize,
}

impl Counts {
    fn of(text: &[u8], stretch: Range<usize>) -> Self {
        let (mut scanner, mut counts) = (Scanner::new(text, stretch), Self::default());
        while scanner.more() {
            match scanner.word() {
                b"v" | b"V" => counts.positions += 1,
                b"vn" | b"VN" => counts.normals += 1,
                _ => {}
            }
            scanner.skip_line();
        }
        counts
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { positions: self.positions + other.positions, normals: self.normals + other.normals }
    }
}

#[derive(Default)]
struct Content {
    positions: Vec<DVec3>,
    /// The vertices that have a colour, each with its colour.
    colors: Vec<(usize, Vec3)>,
    normals: Vec<Vec3>,
    faces: Faces,
    /// The faces that have normals, as indices into those.
    normal_faces: Faces,
    has_other_elements: bool,
}

impl Content {
    fn append(&mut self, other: Self) {
        self.positions.extend(other.positions);
        self.colors.extend(other.colors);
        self.normals.extend(other.normals);
        self.faces.append(other.faces);
        self.normal_faces.append(other.normal_faces);
        self.has_other_elements |= other.has_other_elements;
    }

    fn into_geometry(mut self) -> Geometry {
        let mut colors = self.vertex_colors();
        let mut normals = Normals::Creased;
        if !self.normals.is_empty() && self.normal_faces.corner_count() == self.faces.corner_count() {
            // A vertex takes the first normal that it is paired with, and is copied for each other one.
            let mut normal_of = vec![None; self.positions.len()];
            let mut copies = FxHashMap::default();
            for (vertex, &mut normal) in self.faces.corners_mut().zip(self.normal_faces.corners_mut()) {
                let original = *vertex as usize;
                if *normal_of[original].get_or_insert(normal) != normal {
                    *vertex = *copies.entry((*vertex, normal)).or_insert_with(|| {
                        self.positions.push(self.positions[original]);
                        colors.iter_mut().for_each(|colors| colors.push(colors[original]));
                        normal_of.push(Some(normal));
                        normal_of.len() as u32 - 1
                    });
                }
            }
            let given = normal_of.iter().map(|normal| normal.map_or(Vec3::Z, |index| self.normals[index as usize]));
            normals = Normals::Given(given.collect());
        }
        Geometry { positions: self.positions, normals, colors, faces: self.faces, is_lps: false }
    }

    /// Colours run to 1, or in some scanners' files to 255. Vertices without one are white.
    fn vertex_colors(&self) -> Option<Vec<[u8; 4]>> {
        let brightest = self.colors.iter().map(|(_, color)| color.max_element()).reduce(f32::max)?;
        let full = if brightest < 2.0 { 1.0 } else { 255.0 };
        let mut colors = vec![[255; 4]; self.positions.len()];
        for &(vertex, color) in &self.colors {
            colors[vertex] = color.as_dvec3().extend(full).to_array().map(|channel| color_byte(channel, full));
        }
        Some(colors)
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// How many there are above the current line, and in the whole file.
    seen: Counts,
    total: Counts,
}

impl Parser<'_> {
    fn run(mut self) -> Parsed<Content> {
        let mut content = Content::default();
        let (mut corners, mut normals) = (Vec::new(), Vec::new());
        while self.scanner.more() {
            match self.scanner.word() {
                b"v" | b"V" => self.vertex(&mut content)?,
                b"vn" | b"VN" => {
                    content.normals.push(self.vector("a normal")?.as_vec3());
                    self.seen.normals += 1;
                }
                b"f" | b"F" => {
                    self.face(&mut corners, &mut normals)?;
                    content.faces.push(&corners);
                    content.normal_faces.push(&normals);
                }
                b"l" | b"p" | b"curv" | b"surf" => content.has_other_elements = true,
                // Skipping a damaged vertex line would shift every later index.
                word @ [b'v' | b'f', b',' | b';' | b'-' | b'.' | b'0'..=b'9', ..] => {
                    return Err(self.scanner.fault(format_args!("{} needs spaces between its parts", quote(word))));
                }
                _ => {}
            }
            self.scanner.skip_line();
        }
        Ok(content)
    }

    fn vector(&mut self, what: &str) -> Parsed<DVec3> {
        let mut vector = DVec3::ZERO;
        for axis in 0..3 {
            if !self.scanner.more_on_line() {
                return Err(self.scanner.fault(format_args!("{what} needs three numbers, but has {axis}")));
            }
            vector[axis] = self.scanner.number()?;
        }
        Ok(vector)
    }

    fn vertex(&mut self, content: &mut Content) -> Parsed<()> {
        let position = self.vector("a vertex")?;
        if !position.as_vec3().is_finite() {
            return Err(self.scanner.fault("a vertex must have finite coordinates"));
        }
        content.positions.push(position);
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

    /// Reads corners of the forms `v`, `v/t`, `v//n` and `v/t/n`.
    fn face(&mut self, corners: &mut Vec<u32>, normals: &mut Vec<u32>) -> Parsed<()> {
        corners.clear();
        normals.clear();
        while self.scanner.more_on_line() {
            let mut start = self.scanner.clone();
            let (vertex, mut normal) = (self.scanner.integer(), None);
            if self.scanner.eat(b'/') {
                self.scanner.integer();
                normal = self.scanner.eat(b'/').then(|| self.scanner.integer()).flatten();
            }
            let (Some(vertex), []) = (vertex, self.scanner.word()) else {
                let corner = quote(start.word());
                return Err(start.fault(format_args!("{corner} is not a face's corner, such as 7, 7/2 or 7/2/5")));
            };
            corners.push(self.resolve("vertex", vertex, self.seen.positions, self.total.positions)?);
            // Exporters that were told to leave normals out often keep the indices.
            if let Some(normal) = normal.filter(|_| self.total.normals > 0) {
                normals.push(self.resolve("normal", normal, self.seen.normals, self.total.normals)?);
            }
        }
        if corners.len() < 3 {
            return Err(self.scanner.fault(format_args!("a face needs three corners, but has {}", corners.len())));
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

#[cfg(test)]
mod tests {

    use super::*;
    use crate::formats::testing::{assert_fails, assert_survives_damage, corners, resaved};

    const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

    fn model(text: &str) -> Model {
        parse(text.as_bytes(), &mut Remarks::new()).unwrap()
    }

    #[test]
    fn every_form_of_corner_and_of_saving_gives_the_same_triangle() {
        for face in ["1 2 3", "1/1 2/1 3/1 # note", "1//1 2//1 3//1", "-3/1/1 -2/1/1 -1/1/1"] {
            for bytes in resaved(&format!("mtllib absent.mtl\no é\n{VERTICES}vt 0 0\ns off\nf {face}\n")) {
                assert_eq!(corners(&parse(&bytes, &mut Remarks::new()).unwrap()), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
            }
        }
        assert_eq!(corners(&model(&format!("{VERTICES}f 1 2\\\r\n 3"))).len(), 1);
    }

    #[test]
    fn negative_indices_count_from_their_own_line_throughout_a_long_file() {
        let text: String = (0..9000).map(|z| format!("v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 \\\n-2 -1\n")).collect();
        let expected = (0..9000).map(|z| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner.with_z(z as f32)));
        assert_eq!(corners(&model(&text)), expected.collect::<Vec<_>>());
    }

    #[test]
    fn a_concave_face_is_cut_in_its_own_plane_with_its_winding() {
        for (face, normal) in [("1 2 3 4 5 6", Vec3::X), ("2 1 6 5 4 3", Vec3::NEG_X)] {
            let ell = model(&format!("v 0 2 0\nv 0 2 1\nv 0 1 1\nv 0 1 2\nv 0 0 2\nv 0 0 0\nf {face}"));
            let areas: Vec<_> = corners(&ell).iter().map(|&[a, b, c]| (b - a).cross(c - a).dot(normal) / 2.0).collect();
            assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), 3.0);
        }
    }

    #[test]
    fn a_vertex_with_two_normals_is_copied_with_its_colour() {
        let model = model("v 0 0 0 1 0.2 0\nv 1 0 0\nv 0 1 0\nvn 0 0 2\nvn 1 0 0\nf 1//1 2//1 3//1\nf 1//2 3//1 2//1");
        let mesh = &model.parts[0].mesh;
        assert_eq!(mesh.triangles(), [[0, 1, 2], [3, 2, 1]]);
        assert_eq!(mesh.normals(), [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::X]);
        assert_eq!(mesh.colors().unwrap(), [[255, 51, 0, 255], [255; 4], [255; 4], [255, 51, 0, 255]]);
    }

    #[test]
    fn map_coordinates_keep_their_millimetres() {
        let model = model("v 500000.001 7000000 9\nv 500000.003 7000000 9\nv 500000.001 7000000.002 9\nf 1 2 3");
        assert!(model.bounds().min.abs_diff_eq(DVec3::new(500_000.001, 7e6, 9.0), 1e-7));
        assert!(model.bounds().size().abs_diff_eq(DVec3::new(0.002, 0.002, 0.0), 1e-7));
    }

    #[test]
    fn lps_meshes_are_turned_to_ras() {
        let model = model(&format!("# 3D Slicer output. SPACE=LPS\n{VERTICES}f 1 2 3"));
        assert_eq!(corners(&model), [[Vec3::ZERO, Vec3::NEG_X, Vec3::NEG_Y]]);
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (line, message) in [
            ("f 1 2 4", "line 4: there is no vertex 4: the file has 3"),
            ("f 1 2 -4", "line 4: there is no vertex -4"),
            ("f 0 1 2", "line 4: there is no vertex 0"),
            ("f 1 2", "line 4: a face needs three corners"),
            ("f 1 2 3.5", "line 4: `3.5` is not a face's corner"),
            ("v 1 2\n3", "line 4: a vertex needs three numbers, but has 2"),
            ("v 1 2 inf", "line 4: a vertex must have finite coordinates"),
            ("v,1,2,3", "line 4: `v,1,2,3` needs spaces"),
            ("vn 0 0 1\nf 1//2 2//1 3//1", "line 5: there is no normal 2"),
        ] {
            assert_fails(parse(format!("{VERTICES}{line}").as_bytes(), &mut Remarks::new()), message);
        }
    }

    #[test]
    fn damage_never_panics() {
        let text = format!("{VERTICES}v .2 .2 0 1 1 1\nvn 0 0 1\nf 1//1 2/1/1 \\\n4//1 -2//-1\nf 1//1 2//1 3//1\n");
        assert_survives_damage(text.as_bytes(), parse);
    }
}
