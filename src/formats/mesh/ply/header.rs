//! The text that opens a PLY file and lays out the rest.

use crate::data::{Mesh, ScalarType};
use crate::formats::io::{ByteOrder, Scanner, quote};
use crate::formats::{Parsed, Remarks};

pub(super) struct Header {
    /// `None` where the data is text.
    pub byte_order: Option<ByteOrder>,
    pub elements: Vec<Element>,
    /// The names in its `TextureFile` comments.
    pub textures: Vec<String>,
    /// The header's length in bytes, including its last line end.
    pub length: usize,
}

/// A table of `count` rows.
pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

/// A column.
pub(super) struct Property {
    pub name: String,
    pub scalar: ScalarType,
    /// For a list, the type of its length.
    pub list_length: Option<ScalarType>,
}

impl Header {
    pub fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Self> {
        let mut line = Line(Scanner::new(bytes, 0..bytes.len()));
        if !line.0.more() || line.word() != "ply" {
            return Err("this is not a PLY file: it does not start with `ply`".into());
        }
        line.0.skip_line();
        let line_end = if line.0.eat(b'\r') { if line.0.eat(b'\n') { "\r\n" } else { "\r" } } else { "\n" };
        let (mut format, mut elements, mut stray) = (None, Vec::<Element>::new(), None);
        let mut textures = Vec::new();
        loop {
            if !line.0.more() {
                return Err("the file ends inside its header, before `end_header`".into());
            }
            match line.word().as_str() {
                "end_header" => break,
                "format" => format = Some(line.format()?),
                "element" => elements.push(line.element()?),
                "property" => match elements.last_mut() {
                    Some(element) => element.properties.push(line.property()?),
                    None => return Err(line.0.fault("a property comes before any element")),
                },
                "comment" if line.word() == "texturefile" => textures.push(line.0.rest_of_line()),
                "comment" | "obj_info" => {}
                word => _ = stray.get_or_insert_with(|| line.0.fault(quote(word.as_bytes()))),
            }
            line.0.skip_line();
        }
        // Only one line end is consumed, since binary data may start with such a byte.
        line.0.skip_line();
        line.0.eat(b'\r');
        if line_end != "\r" {
            line.0.eat(b'\n');
        }
        remarks.extend(stray.map(|stray| format!("has a stray line in its header ({stray}), which is ignored.")));
        let byte_order = format.ok_or("the header has no `format` line")?;
        Ok(Self { byte_order, elements, textures, length: line.0.offset() })
    }
}

struct Line<'a>(Scanner<'a>);

impl Line<'_> {
    /// The next word in lower case, which is empty at the end of the line.
    fn word(&mut self) -> String {
        self.0.more_on_line();
        String::from_utf8_lossy(self.0.word()).to_lowercase()
    }

    fn format(&mut self) -> Parsed<Option<ByteOrder>> {
        match self.word().as_str() {
            "ascii" => Ok(None),
            "binary_little_endian" => Ok(Some(ByteOrder::Little)),
            "binary_big_endian" => Ok(Some(ByteOrder::Big)),
            other => Err(self.0.fault(format_args!(
                "the format {} is not ascii, binary_little_endian or binary_big_endian",
                quote(other.as_bytes())
            ))),
        }
    }

    fn element(&mut self) -> Parsed<Element> {
        let (name, count) = (self.word(), self.word());
        match count.parse() {
            Ok(count) if count <= Mesh::MAX_ELEMENTS => Ok(Element { name, count, properties: Vec::new() }),
            _ => Err(self.0.fault(format_args!(
                "the element's count is {}, but must be a whole number up to {}",
                quote(count.as_bytes()),
                Mesh::MAX_ELEMENTS
            ))),
        }
    }

    fn property(&mut self) -> Parsed<Property> {
        let first = self.word();
        let (list_length, scalar) = if first == "list" { (Some(self.word()), self.word()) } else { (None, first) };
        let name = self.word();
        let parse = |name: String| name.parse().map_err(|cause| self.0.fault(cause));
        Ok(Property { name, list_length: list_length.map(parse).transpose()?, scalar: parse(scalar)? })
    }
}
