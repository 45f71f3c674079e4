//! Light files: position, ka, Ia, kd, Id, ks, Is, n, then both or neither of a ramp's axis and Id2.

use std::path::Path;

use glam::{DVec3, Vec3};

use super::numbers::Numbers;
use super::{Parsed, file};
use crate::Result;

/// The terms of Phong's formula, from a light file. Colours run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightFile {
    /// Where the light is.
    pub position: DVec3,
    /// The ambient coefficient.
    pub ka: f32,
    /// The ambient colour.
    pub ia: Vec3,
    /// The diffuse coefficient.
    pub kd: f32,
    /// The surface's colour.
    pub id: Vec3,
    /// The specular coefficient.
    pub ks: f32,
    /// The light's colour.
    pub is: Vec3,
    /// The specular exponent.
    pub n: f32,
    /// The axis (0, 1 or 2) along which the surface's colour changes, and the colour at its far end.
    pub ramp: Option<(usize, Vec3)>,
}

/// Reads a light file.
pub fn read_light(path: &Path) -> Result<LightFile> {
    file::parse_text(path, parse)
}

fn parse(text: &str) -> Parsed<LightFile> {
    let numbers = &mut Numbers::new(text.as_bytes(), 0);
    let light = LightFile {
        position: numbers.vector("the light's position")?,
        ka: amount(numbers, "the ambient coefficient ka")?,
        ia: color(numbers, "the ambient colour Ia", 255.0)?,
        kd: amount(numbers, "the diffuse coefficient kd")?,
        id: color(numbers, "the diffuse colour Id", 1.0)?,
        ks: amount(numbers, "the specular coefficient ks")?,
        is: color(numbers, "the light's colour Is", 255.0)?,
        n: amount(numbers, "the specular exponent n")?,
        ramp: match numbers.leftover() {
            Some(_) => Some((numbers.whole("the ramp's axis", 0..3)?, color(numbers, "the ramp's colour Id2", 1.0)?)),
            None => None,
        },
    };
    numbers.finish("the ramp's colour Id2")?;
    Ok(light)
}

fn amount(numbers: &mut Numbers, what: &str) -> Parsed<f32> {
    match numbers.finite(what)? {
        value if value < 0.0 => Err(numbers.fault(format_args!("{what} cannot be negative, but has {value}"))),
        value => Ok(value as f32),
    }
}

/// A colour whose channels run from 0 to `full` in the file.
fn color(numbers: &mut Numbers, what: &str, full: f32) -> Parsed<Vec3> {
    let mut channel = || match amount(numbers, what)? {
        value if value > full => Err(numbers.fault(format_args!("{what} runs from 0 to {full}, but has {value}"))),
        value => Ok(value / full),
    };
    Ok(Vec3::new(channel()?, channel()?, channel()?))
}
