//! STL, binary or text. Its facet normals are often wrong, and are not read.
//!
//! Written here because `stl_io` can take a binary file that starts with `solid` for text.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::geometry::{Geometry, space_in};
use super::welder::{self, Welder};
use crate::data::{Mesh, Model};
use crate::formats::io::{Scanner, file, line_ranges, quote};
use crate::formats::{Parsed, Remarks};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
/// The facets in one parallel task.
const BATCH: usize = 1 << 15;

pub fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let declared =
        bytes.first_chunk::<HEADER_BYTES>().map(|&[.., a, b, c, d]| u32::from_le_bytes([a, b, c, d]) as usize);
    let fits_binary =
        declared.is_some_and(|count| (bytes.len() - HEADER_BYTES) as u64 == FACET_BYTES as u64 * count as u64);
    // A binary file's count and first facet nearly always hold a zero byte.
    let is_text = encoding_rs::Encoding::for_bom(bytes).is_some() || !bytes.iter().take(512).any(|&byte| byte == 0);
    let (geometry, space) = if fits_binary || !is_text {
        let count = declared.ok_or("the file ends inside its header")?;
        (parse_binary(&bytes[HEADER_BYTES..], count, remarks)?, space_in(&bytes[..HEADER_BYTES]))
    } else {
        let text = file::decode(bytes);
        (parse_text(text.as_bytes())?, space_in(text.trim_start().lines().next().unwrap_or_default().as_bytes()))
    };
    Geometry { space, ..geometry }.into_model()
}

fn parse_binary(bytes: &[u8], count: usize, remarks: &mut Remarks) -> Parsed<Geometry> {
    let (facets, spare) = bytes.as_chunks::<FACET_BYTES>();
    // Writers that stream their output cannot go back to fill in the count.
    let count = if count == 0 && spare.is_empty() { facets.len() } else { count };
    if count > facets.len().min(Mesh::MAX_ELEMENTS) {
        let (held, limit) = (facets.len(), Mesh::MAX_ELEMENTS);
        return Err(format!(
            "byte 80: {count} triangles are declared, but the file holds {held} and the limit is {limit}"
        ));
    }
    if bytes.len() > count * FACET_BYTES {
        remarks.push(format!("goes on after its {count} declared triangles; the rest is ignored."));
    }
    let pieces: Vec<_> = facets[..count].par_chunks(BATCH).enumerate().map(parse_batch).collect();
    Ok(welder::join(pieces.into_iter().collect::<Parsed<_>>()?))
}

fn parse_batch((batch, facets): (usize, &[[u8; FACET_BYTES]])) -> Parsed<Geometry> {
    let mut welder = Welder::new(facets.len());
    for (number, facet) in (batch * BATCH..).zip(facets) {
        let (vectors, mut corners) = (facet.as_chunks().0.as_chunks().0, [0; 3]);
        for (corner, &[x, y, z]) in corners.iter_mut().zip(&vectors[1..]) {
            let position = Vec3::new(f32::from_le_bytes(x), f32::from_le_bytes(y), f32::from_le_bytes(z));
            if !position.is_finite() {
                let offset = HEADER_BYTES + number * FACET_BYTES;
                return Err(format!("byte {offset}: triangle {} must have finite coordinates", number + 1));
            }
            *corner = welder.index(position.into());
        }
        welder.geometry.faces.push(&corners);
    }
    Ok(welder.geometry)
}

enum Word {
    Vertex(DVec3),
    /// The end of a facet's loop, with its offset in the text.
    EndLoop(usize),
    EndSolid,
}

fn parse_text(text: &[u8]) -> Parsed<Geometry> {
    let mut start = Scanner::new(text, 0..text.len());
    if !start.more() || !start.word().to_ascii_lowercase().starts_with(b"solid") {
        return Err("this is not an STL file: it is text, and does not start with `solid`".into());
    }
    start.skip_line();
    let line_ranges: Vec<_> = line_ranges(text, start.offset()).collect();
    let (mut welder, mut corners, mut is_closed) = (Welder::new(text.len() / 256), Vec::new(), false);
    for batch in line_ranges.chunks(64) {
        for words in batch.par_iter().map(|range| words(text, range.clone())).collect::<Vec<_>>() {
            for word in words? {
                is_closed = matches!(word, Word::EndSolid) && corners.is_empty();
                match word {
                    Word::Vertex(at) => corners.push(welder.index(at)),
                    Word::EndLoop(offset) if corners.len() < 3 => {
                        let fault = format!("a facet needs three vertices, but has {}", corners.len());
                        return Err(Scanner::new(text, offset..offset).fault(fault));
                    }
                    Word::EndLoop(_) => welder.geometry.faces.push(corners.drain(..).as_slice()),
                    Word::EndSolid => {}
                }
            }
        }
    }
    if is_closed {
        Ok(welder::join(vec![welder.geometry]))
    } else {
        Err("the file is cut short: it does not end with `endsolid`".into())
    }
}

fn words(text: &[u8], range: Range<usize>) -> Parsed<Vec<Word>> {
    let (mut scanner, mut words) = (Scanner::new(text, range), Vec::new());
    while scanner.more() {
        let word = scanner.word();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        // Some writers split `endloop` and the like into two words.
        let ended = if is("end") && scanner.more_on_line() { scanner.word() } else { &[] };
        let ends = |keyword: &str| ended.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            words.push(Word::Vertex(scanner.position()?));
        } else if is("endloop") || ends("loop") {
            words.push(Word::EndLoop(scanner.offset()));
        } else if is("endsolid") || (is("end") && !ends("facet")) {
            words.push(Word::EndSolid);
            scanner.skip_line();
        } else if is("normal") {
            for _ in 0..3 {
                if scanner.more_on_line() {
                    scanner.word();
                }
            }
        } else if is("solid") || is("color") {
            scanner.skip_line();
        } else if !(is("facet") || is("outer") || is("loop") || is("outerloop") || is("endfacet") || ends("facet")) {
            return Err(scanner.fault(format_args!("{} is not a word of STL", quote(word))));
        }
    }
    Ok(words)
}
