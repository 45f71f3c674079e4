//! The properties in a row of vertices or of faces: those that hold a colour, and those that are kept by name.

use glam::Vec4;
use rayon::prelude::*;

use super::header::Property;
use super::skip;
use super::values::Values;
use crate::data::{self, Domain, ScalarType};
use crate::formats::Parsed;
use crate::formats::mesh::geometry::{color_byte, full_channel};

/// Finds the column of each of `names`. Returns `None` if any is missing or is a list.
pub(super) fn columns<const N: usize>(properties: &[Property], names: [&str; N]) -> Option<[usize; N]> {
    let column = |name| properties.iter().position(|property| property.name == name && property.list_length.is_none());
    let found = names.map(column);
    found.iter().all(Option::is_some).then(|| found.map(Option::unwrap_or_default))
}

/// Reads a scalar property into `value`, or skips a list property.
#[inline]
pub(super) fn read_number(property: &Property, value: &mut f64, values: &mut impl Values) -> Parsed<()> {
    match property.list_length {
        None => values.next(property.scalar).map(|number| *value = number),
        Some(_) => skip(std::slice::from_ref(property), values),
    }
}

/// The scalar columns that are not in `used`.
pub(super) fn other_columns(properties: &[Property], used: &[usize]) -> Vec<usize> {
    (0..properties.len()).filter(|column| properties[*column].list_length.is_none() && !used.contains(column)).collect()
}

/// Makes a named property for each of `columns`. `rows` holds the values of only those columns.
pub(super) fn named(properties: &[Property], columns: &[usize], rows: &[f64], domain: Domain) -> Vec<data::Property> {
    let property = |(place, &column): (usize, &usize)| {
        let values = rows.iter().skip(place).step_by(columns.len()).copied().collect();
        data::Property::new(&properties[column].name, domain, 1, values)
    };
    columns.par_iter().enumerate().map(property).collect()
}

#[derive(Clone, Copy)]
pub(super) struct ColorColumns {
    channels: [usize; 3],
    alpha: Option<usize>,
    /// The type of the colour channels, and the type of alpha.
    scalars: [ScalarType; 2],
    /// Whether the channels are a Gaussian splat's degree-0 spherical harmonic coefficients.
    pub is_harmonic: bool,
}

impl ColorColumns {
    pub fn of(properties: &[Property]) -> Option<Self> {
        let names = [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let plain = names.into_iter().find_map(|names| columns(properties, names));
        let channels = plain.or_else(|| columns(properties, ["f_dc_0", "f_dc_1", "f_dc_2"]))?;
        let alpha = columns(properties, ["alpha"]).map(|[column]| column);
        let scalars = [channels[0], alpha.unwrap_or(channels[0])].map(|column| properties[column].scalar);
        Some(Self { channels, alpha, scalars, is_harmonic: plain.is_none() })
    }

    pub fn columns(self) -> impl Iterator<Item = usize> {
        self.channels.into_iter().chain(self.alpha)
    }

    /// A row's colour, on the file's own scale.
    #[inline]
    pub fn in_row(&self, row: &[f64]) -> Vec4 {
        /// The value of the spherical harmonic of degree 0.
        const CONSTANT: f64 = 0.282_094_791_8;
        let channel =
            |column: usize| if self.is_harmonic { (0.5 + CONSTANT * row[column]).min(1.0) } else { row[column] };
        let [red, green, blue] = self.channels.map(|column| channel(column) as f32);
        Vec4::new(red, green, blue, self.alpha.map_or(f32::MAX, |column| row[column] as f32))
    }

    /// All the colours of an element, as bytes.
    pub fn to_bytes(self, colors: &[Vec4]) -> Vec<[u8; 4]> {
        let full = |scalar, value: fn(&Vec4) -> f32| match scalar {
            ScalarType::Float32 | ScalarType::Float64 => full_channel(colors.iter().map(value).fold(0.0, f32::max)),
            ScalarType::Uint16 => 65535.0,
            _ => 255.0,
        };
        let (channel, alpha) =
            (full(self.scalars[0], |color| color.truncate().max_element()), full(self.scalars[1], |color| color.w));
        let bytes =
            |color: &Vec4| [0, 1, 2, 3].map(|at| color_byte(color[at].into(), if at < 3 { channel } else { alpha }));
        colors.par_iter().with_min_len(1 << 15).map(bytes).collect()
    }
}
