//! Lists the arrays of a legacy `.vtk` file. Each follows the keyword that declares it, as text or big-endian numbers.

use glam::DMat3;

use super::arrays::{DataArray, Encoding, Role, Section};
use super::{Dataset, ImageGeometry, refuse_kind};
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Input, Scanner, quote};
use crate::formats::mesh::geometry::space_in;
use crate::formats::volume::Space;

/// The greatest length of a header line, a keyword or a name.
const LONGEST_LINE: u64 = 4096;
/// The name of the cell array in files before version 5. It holds each cell's count of points, and then those points.
pub(super) const COUNTED_CELLS: &str = "cells";
/// The name of version 5's offsets array. Unlike an XML file's, it starts with the first cell's offset, which is 0.
pub(super) const CELL_STARTS: &str = "starts";

pub(super) fn is_binary(start: &[u8]) -> bool {
    let format = start.split(|&byte| byte == b'\n').skip(2).map(<[u8]>::trim_ascii).find(|line| !line.is_empty());
    start.starts_with(b"#") && format.is_some_and(|format| format.eq_ignore_ascii_case(b"BINARY"))
}

pub(super) fn list(input: Input) -> Parsed<Dataset> {
    let dataset = Dataset { pieces: vec![Vec::new()], ..Dataset::default() };
    let mut lister = Lister { input, at: 0, length: input.length()?, is_binary: false, dataset };
    if !lister.line()?.to_lowercase().split_whitespace().take(3).eq(["#", "vtk", "datafile"]) {
        return Err("this is not a VTK file: it does not start with `# vtk DataFile`".into());
    }
    let title = lister.line()?;
    // ITK writes LPS coordinates, and only the title reveals that.
    let is_from_itk =
        title.contains("Insight Segmentation and Registration Toolkit") || title.contains("itkPolyDataMeshIO");
    lister.dataset.space = if is_from_itk { Space::Lps } else { space_in(title.as_bytes()) };
    lister.is_binary = match lister.word()?.to_uppercase().as_str() {
        "ASCII" => false,
        "BINARY" => true,
        _ => {
            return Err(
                "its first line must be followed by a line with a title, and then by `ASCII` or `BINARY`".into()
            );
        }
    };
    let mut attributes = (Section::FieldData, 0);
    loop {
        match lister.word()?.to_uppercase().as_str() {
            "" if lister.dataset.image.is_some_and(|image| image.size.contains(&0)) => {
                return Err("its image needs `DIMENSIONS`, each of which is at least 1".into());
            }
            "" => return Ok(lister.dataset),
            "POINT_DATA" => attributes = (Section::PointData, lister.number()?),
            "CELL_DATA" => attributes = (Section::CellData, lister.number()?),
            keyword => lister.item(keyword, attributes)?,
        }
    }
}

struct Lister<'a> {
    input: Input<'a>,
    at: u64,
    length: u64,
    is_binary: bool,
    dataset: Dataset<'a>,
}

impl Lister<'_> {
    /// Reads what `keyword` declares. If that is an attribute, it belongs to `section` and has `tuples` values.
    fn item(&mut self, keyword: &str, (section, tuples): (Section, u64)) -> Parsed<()> {
        match keyword {
            "DATASET" => match self.word()?.to_uppercase().as_str() {
                "STRUCTURED_POINTS" => self.dataset.image = Some(ImageGeometry::default()),
                "POLYDATA" | "UNSTRUCTURED_GRID" => {}
                other => return Err(refuse_kind(other)),
            },
            "DIMENSIONS" => self.image().size = [self.number()?, self.number()?, self.number()?],
            "EXTENT" => {
                let extent = self.numbers()?;
                self.image().set_extent(extent);
            }
            "SPACING" | "ASPECT_RATIO" => self.image().spacing = self.numbers()?.into(),
            "ORIGIN" => self.image().origin = self.numbers()?.into(),
            "DIRECTION" => self.image().directions = DMat3::from_cols_array(&self.numbers()?).transpose(),
            "POINTS" => {
                let (count, kind) = (self.number()?, self.word()?);
                self.array(Section::Points, "Points", Role::Other, &kind, [count, 3])?;
            }
            "VERTICES" => self.cells(Section::Verts)?,
            "LINES" => self.cells(Section::Lines)?,
            "POLYGONS" => self.cells(Section::Polys)?,
            "TRIANGLE_STRIPS" => self.cells(Section::Strips)?,
            "CELLS" => self.cells(Section::Cells)?,
            "CELL_TYPES" => {
                let count = self.number()?;
                self.array(Section::Cells, "types", Role::Other, "int", [count, 1])?;
            }
            "SCALARS" => {
                let (name, kind, rest) = (self.word()?, self.word()?, self.rest_of_line()?);
                let components = rest.split_whitespace().next().and_then(|word| word.parse().ok()).unwrap_or(1);
                if !rest.to_uppercase().contains("LOOKUP_TABLE") && self.eat("LOOKUP_TABLE")? {
                    self.word()?;
                }
                self.array(section, &name, Role::Scalars, &kind, [tuples, components])?;
            }
            "COLOR_SCALARS" => {
                let (name, components) = (self.word()?, self.number()?);
                self.array(section, &name, Role::Colors, "unsigned_char", [tuples, components])?;
            }
            "LOOKUP_TABLE" => {
                let (name, count) = (self.word()?, self.number()?);
                self.array(Section::FieldData, &name, Role::Other, "unsigned_char", [count, 4])?;
            }
            "NORMALS" => self.attribute(section, Role::Normals, [tuples, 3])?,
            "VECTORS" => self.attribute(section, Role::Other, [tuples, 3])?,
            "TENSORS6" => self.attribute(section, Role::Other, [tuples, 6])?,
            "TENSORS" => self.attribute(section, Role::Other, [tuples, 9])?,
            "GLOBAL_IDS" | "PEDIGREE_IDS" | "EDGE_FLAGS" => self.attribute(section, Role::Other, [tuples, 1])?,
            "TEXTURE_COORDINATES" => {
                let (name, components, kind) = (self.word()?, self.number()?, self.word()?);
                self.array(section, &name, Role::Other, &kind, [tuples, components])?;
            }
            "FIELD" => {
                self.word()?;
                for _ in 0..self.number::<u32>()? {
                    if !self.eat("NULL_ARRAY")? {
                        let (name, components, count, kind) =
                            (self.word()?, self.number()?, self.number()?, self.word()?);
                        let section = if count == tuples { section } else { Section::FieldData };
                        self.array(section, &name, Role::Other, &kind, [count, components])?;
                    }
                }
            }
            other => {
                return Err(self.fault(format_args!(
                    "{} is not a keyword; does the array before it hold more than it declares?",
                    quote(other.as_bytes())
                )));
            }
        }
        Ok(())
    }

    fn image(&mut self) -> &mut ImageGeometry {
        self.dataset.image.get_or_insert_default()
    }

    /// Reads a name and a type, and then their array.
    fn attribute(&mut self, section: Section, role: Role, shape: [u64; 2]) -> Parsed<()> {
        let (name, kind) = (self.word()?, self.word()?);
        self.array(section, &name, role, &kind, shape)
    }

    fn cells(&mut self, section: Section) -> Parsed<()> {
        let (offsets, size) = (self.number()?, self.number()?);
        if !self.eat("OFFSETS")? {
            return self.array(section, COUNTED_CELLS, Role::Other, "int", [size, 1]);
        }
        let kind = self.word()?;
        self.array(section, CELL_STARTS, Role::Other, &kind, [offsets, 1])?;
        self.eat("CONNECTIVITY")?;
        let kind = self.word()?;
        self.array(section, "connectivity", Role::Other, &kind, [size, 1])
    }

    /// Records the array that comes next, and passes over it.
    fn array(
        &mut self,
        section: Section,
        name: &str,
        role: Role,
        kind: &str,
        [tuples, components]: [u64; 2],
    ) -> Parsed<()> {
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
        let (count, kind) = (tuples.saturating_mul(components), kind.to_lowercase());
        let unknown = || self.fault(format_args!("{} is not a type of number", quote(kind.as_bytes())));
        let scalar = match kind.trim_start_matches("vtktype").replace("unsigned_", "u").as_str() {
            "string" | "utf8_string" | "bit" => None,
            "signed_char" => Some(ScalarType::Int8),
            "vtkidtype" => Some(ScalarType::Int32),
            "long" => Some(ScalarType::Int64),
            "ulong" => Some(ScalarType::Uint64),
            other => Some(other.parse().map_err(|_| unknown())?),
        };
        if self.is_binary || kind.ends_with("string") {
            self.line()?;
        }
        let start = self.at;
        match scalar {
            _ if kind.ends_with("string") => (0..count).try_for_each(|_| self.skip_string())?,
            _ if !self.is_binary => self.skip_words(count)?,
            Some(scalar) => self.skip(count.saturating_mul(scalar.size() as u64))?,
            None => self.skip(count.div_ceil(8))?,
        }
        match scalar.filter(|_| section != Section::FieldData && components > 0) {
            Some(scalar) => {
                let encoding = if self.is_binary { Encoding::Binary } else { Encoding::Text };
                let (order, input, place) = (ByteOrder::Big, self.input, start..self.at);
                let array =
                    DataArray { section, name, role, scalar, order, components, tuples, encoding, input, place };
                self.dataset.pieces[0].push(array);
            }
            // Slicer names the space in the title too, which has been read.
            None if name == "SPACE" => {}
            None => _ = self.dataset.left_out.insert(name),
        }
        self.skip_metadata(components)
    }

    /// Skips an array's metadata. A blank line ends the metadata, except among component names, which may be blank.
    fn skip_metadata(&mut self, components: u64) -> Parsed<()> {
        if self.eat("METADATA")? {
            self.line()?;
            while let line = self.line()?
                && !line.trim().is_empty()
            {
                let names = if line.trim() == "COMPONENT_NAMES" { components.min(self.length - self.at) } else { 0 };
                (0..names).try_for_each(|_| self.line().map(drop))?;
            }
        }
        Ok(())
    }

    fn skip(&mut self, bytes: u64) -> Parsed<()> {
        if bytes > self.length - self.at {
            return Err(self.fault("the file ends before all that it declares"));
        }
        self.at += bytes;
        Ok(())
    }

    /// In binary, the top two bits of a string's length tell how many bytes that length has.
    fn skip_string(&mut self) -> Parsed<()> {
        let ahead = self.input.read(self.at..self.length.min(self.at + 8))?;
        let Some(&first) = ahead.first() else { return self.skip(1) };
        if !self.is_binary {
            return self.line().map(drop);
        }
        let width = 8 >> (first >> 6);
        let rest = ahead.iter().take(width).skip(1);
        let length = rest.fold(u64::from(first & 0x3F), |length, &byte| length << 8 | u64::from(byte));
        self.skip(width as u64 + length)
    }

    fn skip_words(&mut self, mut count: u64) -> Parsed<()> {
        /// Counting the ends of words in a block of fixed length vectorises.
        const BLOCK: usize = 240;
        let text = self.input.read(self.at..self.length)?;
        let mut at = 0;
        while let Some(block) = text.get(at..=at + BLOCK) {
            let ends: u8 = block.array_windows().map(|&[a, b]| u8::from((a > b' ') & (b <= b' '))).sum();
            if u64::from(ends) >= count || block.contains(&b'#') || !block.is_ascii() {
                break;
            }
            (at, count) = (at + BLOCK, count - u64::from(ends));
        }
        let mut scanner = Scanner::new(&text, at..text.len());
        let is_whole = (0..count).all(|_| scanner.next_word().is_some());
        self.at += scanner.offset() as u64;
        // If words are missing, the scanner is at the end of the file, and skipping a byte reports that.
        self.skip(u64::from(!is_whole))
    }

    /// Takes bytes up to the first for which `is_end` is true.
    fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> Parsed<String> {
        let ahead = self.input.read(self.at..self.length.min(self.at + LONGEST_LINE))?;
        let taken = &ahead[..ahead.iter().position(|&byte| is_end(byte)).unwrap_or(ahead.len())];
        self.at += taken.len() as u64;
        Ok(String::from_utf8_lossy(taken).into())
    }

    fn rest_of_line(&mut self) -> Parsed<String> {
        self.take_until(|byte| byte == b'\n' || byte == b'\r')
    }

    /// Takes the rest of this line, and its end.
    fn line(&mut self) -> Parsed<String> {
        let line = self.rest_of_line()?;
        let end = self.input.read(self.at..self.length.min(self.at + 2))?;
        self.at += if *end == *b"\r\n" { 2 } else { end.len().min(1) as u64 };
        Ok(line)
    }

    /// The next word, which is empty at the end of the file.
    fn word(&mut self) -> Parsed<String> {
        loop {
            self.take_until(|byte| byte > b' ')?;
            let word = self.take_until(|byte| byte <= b' ')?;
            if word.starts_with('#') {
                self.line()?;
            } else if !word.is_empty() || self.at == self.length {
                return Ok(word);
            }
        }
    }

    /// Takes `keyword` if it comes next. Otherwise not even white space is taken, as it could be binary data.
    fn eat(&mut self, keyword: &str) -> Parsed<bool> {
        let before = self.at;
        let is_next = self.word()?.eq_ignore_ascii_case(keyword);
        if !is_next {
            self.at = before;
        }
        Ok(is_next)
    }

    fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let word = self.word()?;
        word.replace(',', ".").parse().map_err(|_| {
            self.fault(format_args!("{} is not the kind of number that belongs here", quote(word.as_bytes())))
        })
    }

    fn numbers<const N: usize>(&mut self) -> Parsed<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    fn fault(&self, cause: impl std::fmt::Display) -> String {
        match self.input {
            Input::Memory(text) if !self.is_binary => Scanner::new(text, self.at as usize..text.len()).fault(cause),
            _ => format!("byte {}: {cause}", self.at),
        }
    }
}
