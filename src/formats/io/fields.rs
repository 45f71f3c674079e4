//! Text headers of `name: value` or `name = value` lines.

use std::fmt::Display;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::file;
use super::scanner::quote;
use crate::formats::Parsed;

const MAX_HEADER_BYTES: u64 = 1 << 20;

/// The lines at the start of a file, which binary data may follow.
pub struct Lines {
    bytes: Vec<u8>,
    /// Where the next line starts.
    pub offset: usize,
    /// The number of the last line that was read, from 1.
    pub number: usize,
}

impl Lines {
    pub fn open(path: &Path) -> Parsed<Self> {
        let bytes = file::read_start(path, MAX_HEADER_BYTES)?;
        let offset = match encoding_rs::Encoding::for_bom(&bytes) {
            Some((encoding, length)) if encoding == encoding_rs::UTF_8 => length,
            Some(_) => return Err("the header is saved as UTF-16; save it as UTF-8".into()),
            None => 0,
        };
        Ok(Self { bytes, offset, number: 0 })
    }

    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.offset..]
    }

    /// Returns the next line, trimmed. Only one line end is consumed, as binary data may start with such a byte.
    pub fn next(&mut self) -> Parsed<Option<String>> {
        let rest = self.rest();
        let length = match memchr::memchr2(b'\n', b'\r', rest) {
            Some(end) => end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 },
            None if self.bytes.len() as u64 == MAX_HEADER_BYTES => {
                return Err(format!("the header does not end within {} MiB", MAX_HEADER_BYTES >> 20));
            }
            None => rest.len(),
        };
        let line = (length > 0).then(|| String::from_utf8_lossy(&rest[..length]).trim().to_owned());
        self.offset += length;
        self.number += 1;
        Ok(line)
    }

    /// The error for a `line` that is not of the header's `form`.
    pub fn stray(&self, line: &str, form: &str) -> String {
        format!("line {}: {} is not of the form `{form}`", self.number, quote(line.as_bytes()))
    }
}

pub struct Field {
    line: usize,
    name: String,
    pub value: String,
}

impl Field {
    pub fn fault(&self, cause: impl Display) -> String {
        format!("line {}: `{}`: {cause}", self.line, self.name)
    }

    /// The error for a value that is not `wanted`.
    pub fn must_be(&self, wanted: impl Display) -> String {
        self.fault(format_args!("expected {wanted}, but found {}", quote(self.value.as_bytes())))
    }

    /// Returns the choice that this value names, ignoring case. Each choice has a comma-separated list of names.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Parsed<T> {
        let found =
            choices.iter().find(|(names, _)| names.split(',').any(|name| name.eq_ignore_ascii_case(&self.value)));
        found.map(|choice| choice.1).ok_or_else(|| {
            let usual: Vec<_> = choices.iter().filter_map(|(names, _)| names.split(',').next()).collect();
            self.must_be(format_args!("one of {}", usual.join(", ")))
        })
    }

    /// Parses exactly `count` words with `parse`. `what` describes them in an error.
    pub fn list<T>(&self, count: usize, what: &str, parse: impl Fn(&str) -> Option<T>) -> Parsed<Vec<T>> {
        let items: Option<Vec<T>> = self.value.split_whitespace().map(parse).collect();
        items.filter(|items| items.len() == count).ok_or_else(|| self.must_be(format_args!("{count} {what}")))
    }

    /// Parses `count` numbers, allowing extras up to three, as a 2D picture's header often has three.
    pub fn first_numbers(&self, count: usize) -> Parsed<Vec<f64>> {
        Ok(self.numbers(count.max(self.value.split_whitespace().count().min(3)))?[..count].into())
    }

    /// Parses exactly `count` numbers. Writers that follow the system's locale may use decimal commas.
    pub fn numbers(&self, count: usize) -> Parsed<Vec<f64>> {
        self.list(count, "numbers", |word| word.replacen(',', ".", 1).parse().ok())
    }

    pub fn lengths(&self, count: usize) -> Parsed<Vec<u64>> {
        self.list(count, "whole numbers above zero", |word| word.parse().ok().filter(|&length| length > 0))
    }

    pub fn whole(&self, range: std::ops::RangeInclusive<i64>) -> Parsed<i64> {
        let wanted = || match *range.end() {
            i64::MAX => self.must_be(format_args!("a whole number from {}", range.start())),
            end => self.must_be(format_args!("a whole number from {} to {end}", range.start())),
        };
        self.value.parse().ok().filter(|value| range.contains(value)).ok_or_else(wanted)
    }
}

/// A header's fields by name, ignoring case and spaces.
#[derive(Default)]
pub struct Fields(FxHashMap<String, Field>);

fn key(name: &str) -> String {
    name.split_whitespace().collect::<String>().to_lowercase()
}

impl Fields {
    pub fn insert(&mut self, line: usize, name: &str, value: &str) {
        self.0.insert(key(name), Field { line, name: name.trim().into(), value: value.trim().into() });
    }

    /// Returns the first field that is present among the comma-separated `names`.
    pub fn get(&self, names: &str) -> Option<&Field> {
        names.split(',').find_map(|name| self.0.get(&key(name)))
    }

    pub fn required(&self, name: &str) -> Parsed<&Field> {
        self.get(name).ok_or_else(|| format!("the header has no `{name}`"))
    }

    /// Parses a field with `parse`, or returns `default` if the field is absent.
    pub fn or<T>(&self, names: &str, default: T, parse: impl FnOnce(&Field) -> Parsed<T>) -> Parsed<T> {
        self.get(names).map_or(Ok(default), parse)
    }
}
