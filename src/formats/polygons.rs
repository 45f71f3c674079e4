//! Faces with any number of corners, and their triangles.

use earcut::Earcut;
use glam::Vec3;

/// Faces as indices. Polygons wait here until all the positions are known.
#[derive(Default)]
pub(super) struct Faces {
    triangles: Vec<[u32; 3]>,
    polygon_corners: Vec<u32>,
    polygon_sizes: Vec<usize>,
}

impl Faces {
    pub fn reserve(&mut self, triangles: usize) {
        self.triangles.reserve(triangles);
    }

    /// Fewer than three corners make no face.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        match *corners {
            [] | [_] | [_, _] => {}
            [a, b, c] => self.triangles.push([a, b, c]),
            _ => {
                self.polygon_corners.extend(corners);
                self.polygon_sizes.push(corners.len());
            }
        }
    }

    /// Every second triangle is turned to keep the winding. Those that repeat a vertex only join strips.
    pub fn push_strip(&mut self, strip: &[u32]) {
        let triangles = strip.array_windows().enumerate().filter(|(_, [a, b, c])| a != b && b != c && c != a);
        self.triangles.extend(triangles.map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }));
    }

    pub fn append(&mut self, other: Self) {
        self.triangles.extend(other.triangles);
        self.polygon_corners.extend(other.polygon_corners);
        self.polygon_sizes.extend(other.polygon_sizes);
    }

    /// Two sets of faces that were built alike give their corners in the same order.
    pub fn corners_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.triangles.as_flattened_mut().iter_mut().chain(&mut self.polygon_corners)
    }

    /// Cuts each polygon in its own plane, keeping its winding.
    pub fn triangulate(self, positions: &[Vec3]) -> Vec<[u32; 3]> {
        let mut triangles = self.triangles;
        triangles.reserve(self.polygon_corners.len() - 2 * self.polygon_sizes.len());
        let mut earcut = Earcut::new();
        let (mut points, mut flat, mut ears) = (Vec::new(), Vec::new(), Vec::<u32>::new());
        let mut rest = &self.polygon_corners[..];
        for size in self.polygon_sizes {
            let corners;
            (corners, rest) = rest.split_at(size);
            let offset =
                |corner: u32| positions[corner as usize].as_dvec3() - positions[corners[0] as usize].as_dvec3();
            let fan = || corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
            let fan_normals = || fan().map(|[_, b, c]| offset(b).cross(offset(c)));
            let normal: glam::DVec3 = fan_normals().sum();

            // A fan covers the polygon exactly when none of its triangles faces the other way.
            ears.clear();
            if fan_normals().any(|own| own.dot(normal) <= 0.0) {
                points.clear();
                points.extend(corners.iter().map(|&corner| offset(corner).to_array()));
                if earcut::utils3d::project3d_to_2d(&points, size, &mut flat) {
                    earcut.earcut(flat.iter().copied(), &[], &mut ears);
                }
            }
            // A quad cut the long way round has a sliver, which can stand at any angle to the surface.
            if let (&[a, b, c, d], true) = (corners, ears.is_empty())
                && 1.5 * offset(b).distance(offset(d)) < offset(c).length()
                && [(a, b, d), (b, c, d)]
                    .iter()
                    .all(|&(p, q, r)| (offset(q) - offset(p)).cross(offset(r) - offset(p)).dot(normal) > 0.0)
            {
                ears.extend([0, 1, 3, 1, 2, 3]);
            }
            if ears.is_empty() {
                triangles.extend(fan());
            }
            triangles.extend(ears.as_chunks::<3>().0.iter().map(|ear| ear.map(|index| corners[index as usize])));
        }
        triangles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quad_is_cut_along_a_much_shorter_diagonal_if_that_lies_inside_it() {
        let cut = |corners: [[f32; 2]; 4]| {
            let mut faces = Faces::default();
            faces.push(&[0, 1, 2, 3]);
            faces.triangulate(&corners.map(|[x, y]| Vec3::new(x, y, 0.0)))
        };
        assert_eq!(cut([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]), [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(cut([[0.0, 0.0], [2.0, -1.0], [4.0, 0.0], [2.0, 1.0]]), [[0, 1, 3], [1, 2, 3]]);
        assert_eq!(cut([[0.0, 0.0], [5.0, -1.0], [4.0, 0.0], [5.0, 1.0]]), [[0, 1, 2], [0, 2, 3]]);
    }
}
