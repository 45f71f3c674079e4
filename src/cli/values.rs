//! Parsers for the values of options.

use std::ops::Range;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{DVec3, DVec4};

use crate::scene::Choice;

pub fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    let parser = PossibleValuesParser::new(T::ALL.iter().map(|entry| entry.1));
    parser.try_map(|word| T::ALL.iter().find(|entry| entry.1 == word).map(|entry| entry.0).ok_or("unknown value"))
}

pub fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub fn number(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    number(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above zero")
}

pub fn vector(text: &str) -> Result<DVec3, &'static str> {
    let vector = list(text, &[',']).map(DVec3::from_array);
    vector.filter(|vector| vector.is_finite()).ok_or("expected three numbers with commas between, such as 1,-2,0.5")
}

pub fn plane(text: &str) -> Result<DVec4, &'static str> {
    list(text, &[',']).map(DVec4::from_array).ok_or("expected a normal and a distance, such as 0,0,1,128")
}

pub fn dimensions<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let sizes = list(text, &['x', 'X', '×']).filter(|sizes| !sizes.contains(&0));
    sizes.ok_or_else(|| format!("expected {N} whole numbers above zero, such as {}", ["512"; N].join("x")))
}

pub fn range(text: &str) -> Result<Range<u32>, &'static str> {
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("expected A..B, with A below B: 0..30 is the first thirty frames")
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (path, value) = text.split_once('=').ok_or("expected PATH=VALUE, such as mesh.0.scale=2")?;
    Ok((path.trim().to_owned(), value.trim().to_owned()))
}
