//! The `vertex` element: positions, and any normals, colours, texture coordinates and other values.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::columns::{ColorColumns, columns, named, other_columns, read_number};
use super::header::{Element, Property};
use super::values::Values;
use crate::data::{Domain, Normals};
use crate::formats::io::zeroed;
use crate::formats::mesh::geometry::Geometry;
use crate::formats::{Parsed, Remarks};

/// The rows in one parallel task.
const BATCH: usize = 1 << 15;

/// Which of a row's properties hold what.
struct Columns<'a> {
    properties: &'a [Property],
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    color: Option<ColorColumns>,
    uv: Option<[usize; 2]>,
    others: Vec<usize>,
    /// Depth cameras write NaN for each pixel that saw nothing.
    allows_nan: bool,
}

/// The output slices for the rows from `first` on. A slice is empty if the file lacks that attribute.
struct Batch<'a> {
    first: usize,
    positions: &'a mut [DVec3],
    normals: &'a mut [Vec3],
    colors: &'a mut [Vec4],
    uvs: &'a mut [Vec2],
    others: &'a mut [f64],
}

/// Reads the vertices into `geometry`. A point cloud's NaN points are left out.
pub(super) fn read(
    element: &Element,
    is_cloud: bool,
    values: &mut impl Values,
    geometry: &mut Geometry,
    remarks: &mut Remarks,
) -> Parsed<()> {
    let mut columns = Columns::of(&element.properties, is_cloud)?;
    // A Gaussian splat has some fifty other numbers for each point, which mean nothing individually.
    if columns.color.is_some_and(|color| color.is_harmonic) && !columns.others.is_empty() {
        columns.others.clear();
        remarks.push("is a Gaussian splat; only the centre and base colour of each point are read.".into());
    }
    let count = |is_there: bool| if is_there { element.count } else { 0 };
    let mut positions = zeroed(element.count)?;
    let mut normals = zeroed(count(columns.normal.is_some()))?;
    let mut colors = zeroed(count(columns.color.is_some()))?;
    let mut uvs = zeroed(count(columns.uv.is_some()))?;
    let mut others = zeroed(element.count * columns.others.len())?;

    let mut other_batches = others.chunks_mut(BATCH * columns.others.len().max(1));
    let (mut normal_batches, mut color_batches) = (normals.chunks_mut(BATCH), colors.chunks_mut(BATCH));
    let (mut uv_batches, mut apart) = (uvs.chunks_mut(BATCH), Vec::new());
    for (first, positions) in (0..).step_by(BATCH).zip(positions.chunks_mut(BATCH)) {
        let (normals, colors) = (normal_batches.next().unwrap_or_default(), color_batches.next().unwrap_or_default());
        let (uvs, others) = (uv_batches.next().unwrap_or_default(), other_batches.next().unwrap_or_default());
        let batch = Batch { first, positions, normals, colors, uvs, others };
        match values.split_off(batch.positions.len(), columns.properties) {
            Some(own) => apart.push((batch, own)),
            None => columns.read(batch, values)?,
        }
    }
    apart.into_par_iter().find_map_first(|(batch, mut own)| columns.read(batch, &mut own).err()).map_or(Ok(()), Err)?;

    geometry.properties.extend(named(&element.properties, &columns.others, &others, Domain::Vertex));
    if is_cloud && positions.iter().any(|position| position.is_nan()) {
        let mut file_vertices = (0..element.count as u32).collect();
        keep_known(&mut file_vertices, &positions);
        geometry.file_vertices = Some(file_vertices);
        keep_known(&mut normals, &positions);
        keep_known(&mut colors, &positions);
        keep_known(&mut uvs, &positions);
        positions.retain(|position| !position.is_nan());
    }
    geometry.positions = positions;
    geometry.colors = columns.color.map(|color| color.to_bytes(&colors));
    geometry.uvs = columns.uv.map(|_| uvs);
    geometry.normals = columns.normal.map_or(Normals::Creased, |_| Normals::Given(normals));
    Ok(())
}

fn keep_known<T>(values: &mut Vec<T>, positions: &[DVec3]) {
    let mut positions = positions.iter();
    values.retain(|_| positions.next().is_some_and(|position| !position.is_nan()));
}

impl<'a> Columns<'a> {
    fn of(properties: &'a [Property], allows_nan: bool) -> Parsed<Self> {
        let uvs = [["texture_u", "texture_v"], ["s", "t"], ["u", "v"], ["texture_s", "texture_t"]];
        let position =
            columns(properties, ["x", "y", "z"]).ok_or("the `vertex` element needs the properties x, y and z")?;
        let (normal, color) = (columns(properties, ["nx", "ny", "nz"]), ColorColumns::of(properties));
        let uv = uvs.into_iter().find_map(|names| columns(properties, names));
        let mut used = position.to_vec();
        used.extend(normal.iter().flatten().chain(uv.iter().flatten()));
        used.extend(color.into_iter().flat_map(ColorColumns::columns));
        Ok(Self { properties, position, normal, color, uv, others: other_columns(properties, &used), allows_nan })
    }

    fn read(&self, batch: Batch, values: &mut impl Values) -> Parsed<()> {
        let mut row = vec![0.0; self.properties.len()];
        for (index, position) in batch.positions.iter_mut().enumerate() {
            for (property, value) in self.properties.iter().zip(&mut row) {
                read_number(property, value, values)?;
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
                batch.colors[index] = color.in_row(&row);
            }
            if let Some([u, v]) = self.uv {
                batch.uvs[index] = Vec2::new(row[u] as f32, row[v] as f32);
            }
            for (value, &column) in batch.others[index * self.others.len()..].iter_mut().zip(&self.others) {
                *value = row[column];
            }
        }
        Ok(())
    }
}
