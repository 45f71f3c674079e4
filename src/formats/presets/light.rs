//! Light files: position, ka, Ia, kd, Id, ks, Is, n, then both or neither of a ramp's axis and Id2.

use std::path::Path;

use glam::{DVec3, Vec3};

use crate::Result;
use crate::formats::Parsed;
use crate::formats::io::{Numbers, file};

/// The terms of Phong's formula, from a light file. Colours run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LightFile {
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
pub(crate) fn read_light(path: &Path) -> Result<LightFile> {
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

#[cfg(test)]
mod tests {

    use super::*;
    use crate::formats::testing::assert_fails;

    const LIGHT: &str = "1 2 3\n0.5\n255 0 51\n1\n0 1 0.25\n0.75\n0 255 0\n8\n";

    #[test]
    fn colours_run_to_one_and_the_ramp_is_optional() {
        let plain = LightFile {
            position: DVec3::new(1.0, 2.0, 3.0),
            ka: 0.5,
            ia: Vec3::new(1.0, 0.0, 0.2),
            kd: 1.0,
            id: Vec3::new(0.0, 1.0, 0.25),
            ks: 0.75,
            is: Vec3::Y,
            n: 8.0,
            ramp: None,
        };
        assert_eq!(parse(LIGHT), Ok(plain));
        assert_eq!(parse(&format!("{LIGHT}2\n1 0 0")), Ok(LightFile { ramp: Some((2, Vec3::X)), ..plain }));
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        assert_fails(parse(&format!("{LIGHT}2")), "line 9: too few numbers: they end before the ramp's colour Id2");
        assert_fails(parse(&format!("{LIGHT}3 1 0 0")), "line 9: the ramp's axis is 3");
        assert_fails(parse(&LIGHT.replace("0.25", "64")), "line 5: the diffuse colour Id runs from 0 to 1, but has 64");
        assert_fails(parse(&LIGHT.replace('8', "-8")), "line 8: the specular exponent n cannot be negative");
    }
}
