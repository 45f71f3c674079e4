//! XML as a stream of its elements.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use quick_xml::{Reader, XmlVersion};

use super::scanner::{Scanner, quote};
use crate::formats::Parsed;

pub struct Element<'a> {
    /// The name without any namespace prefix. Attribute names lose their prefixes too.
    pub name: &'a str,
    /// The number of enclosing elements.
    pub depth: usize,
    attributes: Vec<(&'a [u8], Cow<'a, str>)>,
    document: &'a str,
    /// The offset after its start tag.
    start: usize,
    is_empty: bool,
}

impl<'a> Element<'a> {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name.as_bytes()).map(|attribute| &*attribute.1)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    /// Parses an attribute that must be present.
    pub fn required<T: FromStr>(&self, name: &str) -> Parsed<T> {
        self.number(name).ok_or_else(|| self.wrong(name))
    }

    /// Parses an attribute of `N` numbers, or returns `None` if it is absent.
    pub fn numbers<const N: usize>(&self, name: &str) -> Parsed<Option<[f64; N]>> {
        let parse = |text: &str| {
            let numbers: Option<Vec<_>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
            numbers?.try_into().ok()
        };
        self.get(name).map(|text| parse(text).ok_or_else(|| self.wrong(name))).transpose()
    }

    /// The error for an attribute that is missing, or whose value is not one that is read.
    #[cold]
    pub fn wrong(&self, name: &str) -> String {
        self.fault(match self.get(name) {
            Some(value) => format!("the `{name}` of a `{}` cannot be {}", self.name, quote(value.as_bytes())),
            None => format!("a `{}` has no `{name}`", self.name),
        })
    }

    /// Prefixes `cause` with the element's line number.
    #[cold]
    pub fn fault(&self, cause: impl std::fmt::Display) -> String {
        Scanner::new(self.document.as_bytes(), self.start..self.start).fault(cause)
    }

    /// The range of the element's content in the document, up to any child.
    pub fn content(&self) -> Range<usize> {
        let length = if self.is_empty { None } else { memchr::memchr(b'<', &self.document.as_bytes()[self.start..]) };
        self.start..self.start + length.unwrap_or(0)
    }

    /// The element's content as text, or the `CDATA` section that follows the content if there is one.
    pub fn text(&self) -> Cow<'a, str> {
        let content = self.content();
        match self.document[content.end..].strip_prefix("<![CDATA[").filter(|_| !self.is_empty) {
            Some(rest) => rest.split("]]>").next().unwrap_or_default().trim().into(),
            None => {
                let text = self.document[content].trim();
                quick_xml::escape::unescape(text).unwrap_or(text.into())
            }
        }
    }
}

/// Yields the elements in document order, and stops after the first error.
pub fn elements(document: &str) -> impl Iterator<Item = Parsed<Element<'_>>> {
    let document = document.trim_start_matches('\u{feff}');
    let (mut reader, mut open, mut has_failed) = (Reader::from_str(document), 0usize, false);
    std::iter::from_fn(move || {
        while !has_failed {
            let cause = match reader.read_event() {
                Ok(ref event @ (Event::Start(ref tag) | Event::Empty(ref tag))) => {
                    let (start, is_empty) = (reader.buffer_position() as usize, matches!(event, Event::Empty(_)));
                    let inside = &document[..start - 1 - usize::from(is_empty)];
                    let (inside, name_length) = (&inside[inside.len() - tag.len()..], tag.name().0.len());
                    let name = &inside[name_length - tag.local_name().as_ref().len()..name_length];
                    let attributes = attributes(inside, name_length);
                    let depth = open;
                    open += usize::from(!is_empty);
                    return Some(Ok(Element { name, depth, attributes, document, start, is_empty }));
                }
                Ok(Event::End(_)) => {
                    open = open.saturating_sub(1);
                    continue;
                }
                Ok(Event::Eof) if open == 0 => return None,
                Ok(Event::Eof) => "its XML is cut short".into(),
                Ok(_) => continue,
                Err(error) => {
                    let error: String = error.to_string().replace(char::is_control, "?").chars().take(160).collect();
                    format!("byte {} of its XML: {error}", reader.error_position())
                }
            };
            has_failed = true;
            return Some(Err(cause));
        }
        None
    })
}

fn attributes(tag: &str, name_length: usize) -> Vec<(&[u8], Cow<'_, str>)> {
    let mut all = Attributes::new(tag, name_length);
    // Looking for repeated names takes quadratic time.
    let known = all.with_checks(false).flatten().filter_map(|attribute| {
        Some((attribute.key.local_name().into_inner(), attribute.normalized_value(XmlVersion::Implicit1_0).ok()?))
    });
    known.collect()
}
