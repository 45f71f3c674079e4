//! Extracts the visible faces of VTK's cells: polygons, strips, and the boundary of solid cells.

use rayon::prelude::*;

use super::arrays::{DataArray, Section};
use super::legacy::{CELL_STARTS, COUNTED_CELLS};
use crate::formats::io::as_index;
use crate::formats::mesh::geometry::vertex_indices;
use crate::formats::mesh::polygons::{Faces, in_threes};
use crate::formats::{Parsed, Remarks};

/// The name of the array that flags the cells that VTK does not show, and two of its flags.
const GHOSTS: &str = "vtkGhostType";
const DUPLICATE_CELL: u8 = 1;
const HIDDEN_CELL: u8 = 32;

/// Each face's corners among a cell's points, anticlockwise from outside.
type Shape = &'static [&'static [u8]];

const TETRAHEDRON: Shape = &[&[0, 2, 1], &[0, 1, 3], &[1, 2, 3], &[2, 0, 3]];
const VOXEL: Shape = &[&[0, 2, 3, 1], &[4, 5, 7, 6], &[0, 1, 5, 4], &[1, 3, 7, 5], &[3, 2, 6, 7], &[2, 0, 4, 6]];
const HEXAHEDRON: Shape = &[&[0, 3, 2, 1], &[4, 5, 6, 7], &[0, 1, 5, 4], &[1, 2, 6, 5], &[2, 3, 7, 6], &[3, 0, 4, 7]];
const WEDGE: Shape = &[&[0, 1, 2], &[3, 5, 4], &[0, 3, 4, 1], &[1, 4, 5, 2], &[2, 5, 3, 0]];
const PYRAMID: Shape = &[&[0, 3, 2, 1], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]];

#[derive(Clone, Copy)]
enum Kind {
    Points,
    Polygon,
    Strip,
    Flat(Shape),
    Solid(Shape),
    NotDrawn,
}

impl Kind {
    /// Converts VTK's cell type number. A higher-order cell lists its corners first, and only those are used.
    fn numbered(number: u8) -> Self {
        match number {
            0..=2 => Self::Points,
            5 | 7 | 9 => Self::Polygon,
            6 => Self::Strip,
            8 => Self::Flat(&[&[0, 1, 3, 2]]),
            22 | 34 | 69 => Self::Flat(&[&[0, 1, 2]]),
            23 | 28 | 70 => Self::Flat(&[&[0, 1, 2, 3]]),
            10 | 24 | 71 => Self::Solid(TETRAHEDRON),
            11 => Self::Solid(VOXEL),
            12 | 25 | 29 | 72 => Self::Solid(HEXAHEDRON),
            13 | 26 | 32 | 73 => Self::Solid(WEDGE),
            14 | 27 => Self::Solid(PYRAMID),
            _ => Self::NotDrawn,
        }
    }
}

#[derive(Default)]
pub(super) struct Surface {
    pub faces: Faces,
    /// The cell of each face.
    pub cells: Vec<u32>,
    pub cell_count: usize,
}

/// A triangle or a quad. A triangle's last corner is `u32::MAX`.
struct Side {
    /// The corners in rising order, so that two cells that share a side give it the same key.
    key: [u32; 4],
    corners: [u32; 4],
    cell: u32,
    is_of_solid: bool,
}

impl Surface {
    pub fn of(arrays: &[DataArray], points: usize, remarks: &mut Remarks) -> Parsed<Self> {
        let (mut surface, mut sides, mut not_drawn) = (Self::default(), Vec::new(), 0);
        let ghosts = arrays.iter().find(|array| array.section == Section::CellData && array.name == GHOSTS);
        let is_hidden = match ghosts {
            Some(ghosts) => ghosts.decode()?.rows(|[flags]| flags as u8 & (DUPLICATE_CELL | HIDDEN_CELL) != 0),
            None => Vec::new(),
        };
        // Cell data arrays list the cells in this order of sections.
        let sections = [
            (Section::Verts, Kind::Points),
            (Section::Lines, Kind::NotDrawn),
            (Section::Polys, Kind::Polygon),
            (Section::Strips, Kind::Strip),
            (Section::Cells, Kind::NotDrawn),
        ];
        for (section, kind) in sections {
            let find = |name: &str| arrays.iter().find(|array| array.section == section && array.name == name);
            let (ends, corners) = cell_list(find, points)?;
            // Most surfaces are triangles alone.
            if section == Section::Polys
                && ghosts.is_none()
                && ends.iter().zip(1..).all(|(&end, count)| end == 3 * count)
            {
                surface.faces.append(in_threes(corners).into());
                surface.cells.extend((surface.cell_count as u32..).take(ends.len()));
                surface.cell_count += ends.len();
                continue;
            }
            let kinds =
                find("types").map(|types| types.decode()).transpose()?.map(|types| types.rows(|[number]| number as u8));
            if section == Section::Cells && kinds.as_ref().map_or(0, Vec::len) != ends.len() {
                return Err(format!("it must give a type for each of its {} cells", ends.len()));
            }
            let has_solids = kinds.iter().flatten().any(|&number| matches!(Kind::numbered(number), Kind::Solid(_)));
            surface.faces.reserve(ends.len());
            let mut start = 0;
            for (index, end) in ends.into_iter().enumerate() {
                let cell = surface.cell_count as u32;
                let own = corners
                    .get(std::mem::replace(&mut start, end)..end)
                    .ok_or_else(|| format!("the offset of cell {cell} is out of order"))?;
                let kind = kinds.as_ref().map_or(kind, |kinds| Kind::numbered(kinds[index]));
                match kind {
                    _ if is_hidden.get(surface.cell_count) == Some(&true) => {}
                    Kind::Points => {}
                    Kind::Polygon if has_solids && matches!(own.len(), 3 | 4) => {
                        sides.push(Side::new(own.iter().copied(), cell, false))
                    }
                    Kind::Polygon => surface.faces.push(own),
                    Kind::Strip => surface.faces.push_strip(own),
                    Kind::Flat(shape) | Kind::Solid(shape) => {
                        for face in shape {
                            if face.iter().any(|&corner| usize::from(corner) >= own.len()) {
                                return Err(format!("cell {cell} has too few points for its type"));
                            }
                            let points = face.iter().map(|&corner| own[usize::from(corner)]);
                            sides.push(Side::new(points, cell, matches!(kind, Kind::Solid(_))));
                        }
                    }
                    Kind::NotDrawn => not_drawn += 1,
                }
                surface.cells.resize(surface.faces.count(), cell);
                surface.cell_count += 1;
            }
        }
        if sides.iter().any(|side| side.is_of_solid) {
            remarks.push("has solid cells; their outer faces are drawn.".into());
        }
        surface.add_outer(sides);
        if not_drawn > 0 {
            let drawn = if surface.cells.is_empty() { "points" } else { "surfaces" };
            remarks.push(format!("has lines or cells of rare kinds, {not_drawn} in all; only its {drawn} are drawn."));
        }
        Ok(surface)
    }

    /// Adds `sides` as faces, except each side of a solid that another solid or a flat cell covers.
    fn add_outer(&mut self, mut sides: Vec<Side>) {
        sides.par_sort_unstable_by_key(|side| (side.key, side.cell));
        for alike in sides.chunk_by(|a, b| a.key == b.key) {
            for side in alike.iter().filter(|side| !side.is_of_solid || alike.len() == 1) {
                self.faces.push(side.corners.strip_suffix(&[u32::MAX]).unwrap_or(&side.corners));
                self.cells.push(side.cell);
            }
        }
    }
}

impl Side {
    fn new(mut points: impl Iterator<Item = u32>, cell: u32, is_of_solid: bool) -> Self {
        let corners = [(); 4].map(|()| points.next().unwrap_or(u32::MAX));
        let mut key = corners;
        key.sort_unstable();
        Self { key, corners, cell, is_of_solid }
    }
}

/// Returns a section's cells, as the offset at which each ends and one list of all their points. `find` gets an array.
fn cell_list<'a>(find: impl Fn(&str) -> Option<&'a DataArray<'a>>, points: usize) -> Parsed<(Vec<usize>, Vec<u32>)> {
    if let Some(array) = find(COUNTED_CELLS) {
        let (numbers, mut ends, mut corners) = (array.decode()?, Vec::new(), Vec::new());
        let all = numbers.rows(|[number]| as_index(number, usize::MAX).map_or(u32::MAX, |index| index as u32));
        let mut at = 0;
        while let Some(&count) = all.get(at) {
            let own =
                all[at + 1..].get(..count as usize).filter(|own| own.iter().all(|&point| (point as usize) < points));
            corners.extend(own.ok_or_else(|| {
                format!(
                    "cell {} needs its count of points, and then as many indices of the {points} points, from 0",
                    ends.len()
                )
            })?);
            ends.push(corners.len());
            at += 1 + count as usize;
        }
        return Ok((ends, corners));
    }
    let Some(offsets) = find("offsets").or(find(CELL_STARTS)).filter(|offsets| offsets.tuples > 0) else {
        return Ok(Default::default());
    };
    let mut ends = offsets.decode()?.rows(|[end]| end as usize);
    if offsets.name == CELL_STARTS {
        ends.remove(0);
    }
    let connectivity = find("connectivity").ok_or("its cells have no `connectivity`")?;
    let connectivity =
        DataArray { tuples: ends.last().map_or(0, |&end| end as u64), components: 1, ..connectivity.clone() };
    Ok((ends, vertex_indices(&connectivity.decode()?, points)?))
}
