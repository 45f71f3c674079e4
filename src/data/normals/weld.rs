//! Finds the vertices that share a position.

use glam::Vec3;
use rayon::prelude::*;

/// Positions are compared on a grid of 2²⁰ cells across the mesh, so that a seam closes despite rounding.
const GRID_BITS: u32 = 20;

/// For each vertex, the first one at its position. `unit_scale` brings the mesh's size to at most 1.
pub(super) fn first_at_same_position(positions: &[Vec3], unit_scale: f64) -> Vec<u32> {
    const VACANT: u32 = u32::MAX;
    let cells_per_unit = unit_scale * f64::from(1 << GRID_BITS);
    let cells: Vec<u64> = positions.par_iter().map(|&position| cell(position, cells_per_unit)).collect();

    // Open addressing over bare indices: a quarter of a hash map's memory, whose cache misses are the whole cost.
    let slot_bits = (2 * cells.len().max(1)).next_power_of_two().ilog2();
    let mut slots = vec![VACANT; 1 << slot_bits];
    let first_in = |(vertex, &cell): (usize, &u64)| {
        let mut slot = (scramble(cell) >> (64 - slot_bits)) as usize;
        while slots[slot] != VACANT && cells[slots[slot] as usize] != cell {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slots[slot] = slots[slot].min(vertex as u32);
        slots[slot]
    };
    cells.iter().enumerate().map(first_in).collect()
}

/// The nearest grid point's coordinates, each cut to the low bits that tell the mesh's points apart.
fn cell(position: Vec3, cells_per_unit: f64) -> u64 {
    /// Adding this leaves the nearest whole number in a double's low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const FIELD_BITS: u32 = GRID_BITS + 1;
    let rounded = (position.as_dvec3() * cells_per_unit + ROUNDER).to_array();
    rounded.iter().fold(0, |cell, axis| cell << FIELD_BITS | axis.to_bits() & ((1 << FIELD_BITS) - 1))
}

/// Spreads regular numbers evenly over all 64 bits.
pub(super) fn scramble(number: u64) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let product = number.wrapping_mul(GOLDEN);
    (product ^ product >> 32).wrapping_mul(GOLDEN)
}
