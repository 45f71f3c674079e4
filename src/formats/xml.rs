//! XML as a flat list of its elements, which is enough for the metadata of image formats.

use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::Parsed;

pub(super) struct Element {
    /// Without any namespace's prefix.
    pub name: String,
    attributes: Vec<(String, String)>,
    /// Its text before any child or entity.
    pub text: String,
}

impl Element {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| &*attribute.1)
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }
}

/// In the order in which they start.
pub(super) fn elements(text: &str) -> Parsed<Vec<Element>> {
    let (mut reader, mut elements) = (Reader::from_str(text), Vec::<Element>::new());
    let name_of = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    loop {
        match reader.read_event().map_err(|error| format!("byte {} of its XML: {error}", reader.error_position()))? {
            Event::Start(tag) | Event::Empty(tag) => {
                let mut attributes = tag.attributes();
                // Looking for repeated names takes quadratic time.
                let attributes = attributes.with_checks(false).flatten().filter_map(|attribute| {
                    let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
                    Some((name_of(attribute.key.local_name().as_ref()), value.into_owned()))
                });
                let (name, attributes) = (name_of(tag.local_name().as_ref()), attributes.collect());
                elements.push(Element { name, attributes, text: String::new() });
            }
            Event::Text(text) => {
                if let Some(element) = elements.last_mut().filter(|element| element.text.is_empty()) {
                    element.text = name_of(text.trim_ascii());
                }
            }
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}
