//! Finds the vertices that share a position.

use glam::Vec3;

use crate::data::repeats::{first_equal, scramble};

/// Positions are compared on a grid of 2²⁰ cells across the mesh, so that a seam closes despite rounding.
const GRID_BITS: u32 = 20;

/// Maps each vertex to the first at its position in its part. `unit_scale` brings the mesh's size to at most 1.
pub(super) fn first_in_same_part(positions: &[Vec3], part_starts: &[u32], unit_scale: f64) -> Vec<u32> {
    if part_starts.is_empty() {
        return first_at_same_position(positions, unit_scale);
    }
    let ends = part_starts[1..].iter().map(|&start| start as usize).chain([positions.len()]);
    let weld = |(&start, end): (&u32, usize)| {
        first_at_same_position(&positions[start as usize..end], unit_scale).into_iter().map(move |first| start + first)
    };
    part_starts.iter().zip(ends).flat_map(weld).collect()
}

fn first_at_same_position(positions: &[Vec3], unit_scale: f64) -> Vec<u32> {
    let cells_per_unit = unit_scale * f64::from(1 << GRID_BITS);
    let cell = |&position: &Vec3| cell(position, cells_per_unit);
    first_equal(positions, |position| scramble(cell(position)), |a, b| cell(a) == cell(b))
}

/// Packs the nearest grid point's coordinates into one key, keeping only the low bits that vary within the mesh.
fn cell(position: Vec3, cells_per_unit: f64) -> u64 {
    /// Adding this leaves the nearest whole number in a double's low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const FIELD_BITS: u32 = GRID_BITS + 1;
    let rounded = (position.as_dvec3() * cells_per_unit + ROUNDER).to_array();
    rounded.iter().fold(0, |cell, axis| cell << FIELD_BITS | axis.to_bits() & ((1 << FIELD_BITS) - 1))
}
