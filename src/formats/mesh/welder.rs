//! Welds the duplicate vertices of a triangle soup.

use glam::DVec3;

use super::geometry::Geometry;
use crate::data::repeats::{first_equal, scramble};

/// Duplicates are mostly close together in the file, so a cache-sized table finds them. [`join`] finds the rest.
pub struct Welder {
    /// The last vertex that had each hash.
    recent: Vec<u32>,
    pub geometry: Geometry,
}

impl Welder {
    const RECENT_BITS: u32 = 15;

    pub fn new(triangles: usize) -> Self {
        let mut geometry = Geometry::default();
        geometry.faces.reserve(triangles);
        geometry.positions.reserve(triangles);
        Self { recent: vec![0; 1 << Self::RECENT_BITS], geometry }
    }

    /// Returns the index of a recent vertex at `position`, or else adds a vertex there.
    #[inline(always)]
    pub fn index(&mut self, position: DVec3) -> u32 {
        let positions = &mut self.geometry.positions;
        let slot = &mut self.recent[(hash(&position) >> (64 - Self::RECENT_BITS)) as usize];
        if positions.get(*slot as usize) != Some(&position) {
            *slot = positions.len() as u32;
            positions.push(position);
        }
        *slot
    }
}

/// Concatenates `pieces`, and welds all the vertices that share a position.
pub fn join(pieces: Vec<Geometry>) -> Geometry {
    let mut positions = Vec::with_capacity(pieces.iter().map(|piece| piece.positions.len()).sum());
    let mut starts_and_faces = Vec::new();
    for piece in pieces {
        starts_and_faces.push((positions.len(), piece.faces));
        positions.extend(piece.positions);
    }
    let (mut numbers, mut kept) = (first_equal(&positions, hash, DVec3::eq), 0);
    for vertex in 0..positions.len() {
        let first = numbers[vertex] as usize;
        numbers[vertex] = if first == vertex { kept as u32 } else { numbers[first] };
        positions[kept] = positions[vertex];
        kept += usize::from(first == vertex);
    }
    positions.truncate(kept);

    let mut whole = Geometry { positions, ..Geometry::default() };
    whole.faces.reserve(2 * kept);
    for (start, mut faces) in starts_and_faces {
        faces.corners_mut().for_each(|corner| *corner = numbers[start + *corner as usize]);
        whole.faces.append(faces);
    }
    whole
}

#[inline]
fn hash(position: &DVec3) -> u64 {
    // Adding zero makes −0 and 0 the same.
    let DVec3 { x, y, z } = position + 0.0;
    scramble(x.to_bits() ^ y.to_bits().rotate_left(21) ^ z.to_bits().rotate_left(42))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_in_different_pieces_become_one_vertex() {
        let piece = |corners: [DVec3; 3]| {
            let mut welder = Welder::new(1);
            let corners = corners.map(|corner| welder.index(corner));
            welder.geometry.faces.push(&corners);
            welder.geometry
        };
        let negative_zeros = DVec3::new(-0.0, 1.0, -0.0);
        let whole = join(vec![piece(DVec3::AXES), piece([negative_zeros, DVec3::ONE, DVec3::X])]);
        assert_eq!(whole.positions, [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE]);
        assert_eq!(whole.faces.triangulate(&[]).0, [[0, 1, 2], [1, 3, 0]]);
    }
}
