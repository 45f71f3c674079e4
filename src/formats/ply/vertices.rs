//! The `vertex` element: positions, and any normals and colours.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::header::{Element, Property};
use super::skip;
use super::values::Values;
use crate::data::{Normals, ScalarType};
use crate::formats::binary::zeroed;
use crate::formats::geometry::{Geometry, color_byte};
use crate::formats::{Parsed, file};

/// The rows in one parallel task.
const BATCH: usize = 1 << 15;

/// Which of a row's properties hold what.
struct Columns<'a> {
    properties: &'a [Property],
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    color: Option<[usize; 3]>,
    alpha: Option<usize>,
    /// Depth cameras write NaN for each pixel that saw nothing.
    allows_nan: bool,
}

/// Where the rows from `first` on go. What the file lacks is empty.
struct Batch<'a> {
    first: usize,
    positions: &'a mut [DVec3],
    normals: &'a mut [Vec3],
    colors: &'a mut [[u8; 4]],
}

/// A cloud's NaN points are left out.
pub(super) fn read(element: &Element, is_cloud: bool, values: &mut impl Values, geometry: &mut Geometry) -> Parsed<()> {
    let columns = Columns::of(&element.properties, is_cloud)?;
    let count = |columns: Option<_>| columns.map_or(0, |_| element.count);
    let mut positions = zeroed(element.count).map_err(file::describe)?;
    let mut normals = zeroed(count(columns.normal)).map_err(file::describe)?;
    let mut colors = zeroed(count(columns.color)).map_err(file::describe)?;

    let (mut normal_batches, mut color_batches) = (normals.chunks_mut(BATCH), colors.chunks_mut(BATCH));
    let mut apart = Vec::new();
    for (first, positions) in (0..).step_by(BATCH).zip(positions.chunks_mut(BATCH)) {
        let (normals, colors) = (normal_batches.next().unwrap_or_default(), color_batches.next().unwrap_or_default());
        let batch = Batch { first, positions, normals, colors };
        match values.split_off(batch.positions.len(), columns.properties) {
            Some(own) => apart.push((batch, own)),
            None => columns.read(batch, values)?,
        }
    }
    apart.into_par_iter().find_map_first(|(batch, mut own)| columns.read(batch, &mut own).err()).map_or(Ok(()), Err)?;

    if is_cloud {
        keep_known(&mut normals, &positions);
        keep_known(&mut colors, &positions);
        positions.retain(|position| !position.is_nan());
    }
    (geometry.positions, geometry.colors) = (positions, columns.color.map(|_| colors));
    geometry.normals = columns.normal.map_or(Normals::Creased, |_| Normals::Given(normals));
    Ok(())
}

fn keep_known<T>(values: &mut Vec<T>, positions: &[DVec3]) {
    let mut positions = positions.iter();
    values.retain(|_| positions.next().is_some_and(|position| !position.is_nan()));
}

impl<'a> Columns<'a> {
    fn of(properties: &'a [Property], allows_nan: bool) -> Parsed<Self> {
        let column =
            |name| properties.iter().position(|property| property.name == name && property.list_length.is_none());
        let columns = |[a, b, c]: [&'static str; 3]| Some([column(a)?, column(b)?, column(c)?]);
        let colors = [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        Ok(Self {
            properties,
            position: columns(["x", "y", "z"]).ok_or("the `vertex` element needs the properties x, y and z")?,
            normal: columns(["nx", "ny", "nz"]),
            color: colors.into_iter().find_map(columns),
            alpha: column("alpha"),
            allows_nan,
        })
    }

    fn read(&self, batch: Batch, values: &mut impl Values) -> Parsed<()> {
        let mut row = vec![0.0; self.properties.len()];
        for (index, position) in batch.positions.iter_mut().enumerate() {
            for (property, value) in self.properties.iter().zip(&mut row) {
                match property.list_length {
                    None => *value = values.next(property.scalar)?,
                    Some(_) => skip(std::slice::from_ref(property), values)?,
                }
            }
            let vector = |[x, y, z]: [usize; 3]| DVec3::new(row[x], row[y], row[z]);
            *position = vector(self.position);
            if !(position.as_vec3().is_finite() || self.allows_nan && position.is_nan()) {
                return Err(values.fault(format_args!("vertex {} must have finite coordinates", batch.first + index)));
            }
            if let Some(normal) = self.normal {
                batch.normals[index] = vector(normal).as_vec3();
            }
            if let Some(color) = self.color {
                let channel = |column: usize| color_byte(row[column], full_channel(self.properties[column].scalar));
                let [red, green, blue] = color.map(channel);
                batch.colors[index] = [red, green, blue, self.alpha.map_or(255, channel)];
            }
        }
        Ok(())
    }
}

/// The brightest value of a colour channel.
fn full_channel(scalar: ScalarType) -> f64 {
    match scalar {
        ScalarType::Float32 | ScalarType::Float64 => 1.0,
        ScalarType::Uint16 => 65535.0,
        _ => 255.0,
    }
}
