//! Faces with any number of corners, and their triangles.

use earcut::Earcut;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Indexed faces. Polygons are kept whole until all the positions are known.
#[derive(Default)]
pub struct Faces {
    triangles: Vec<[u32; 3]>,
    polygon_corners: Vec<u32>,
    polygon_sizes: Vec<usize>,
    /// The index of each polygon among all the faces. The triangles have the indices in between.
    polygon_faces: Vec<u32>,
}

impl Faces {
    pub fn reserve(&mut self, triangles: usize) {
        self.triangles.reserve(triangles);
    }

    pub fn count(&self) -> usize {
        self.triangles.len() + self.polygon_sizes.len()
    }

    /// Fewer than three corners make no face.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        match *corners {
            [] | [_] | [_, _] => {}
            [a, b, c] => self.triangles.push([a, b, c]),
            _ => {
                self.polygon_faces.push(self.count() as u32);
                self.polygon_corners.extend(corners);
                self.polygon_sizes.push(corners.len());
            }
        }
    }

    /// Adds a triangle strip. Every second triangle is flipped to keep the winding, and degenerate ones are dropped.
    pub fn push_strip(&mut self, strip: &[u32]) {
        let triangles = strip.array_windows().enumerate().filter(|(_, [a, b, c])| a != b && b != c && c != a);
        self.triangles.extend(triangles.map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }));
    }

    pub fn append(&mut self, other: Self) {
        let before = self.count() as u32;
        self.polygon_faces.extend(other.polygon_faces.iter().map(|face| before + face));
        if self.triangles.capacity() == 0 {
            self.triangles = other.triangles;
        } else {
            self.triangles.extend(other.triangles);
        }
        self.polygon_corners.extend(other.polygon_corners);
        self.polygon_sizes.extend(other.polygon_sizes);
    }

    /// Two sets of faces that were built alike give their corners in the same order.
    pub fn corners_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.triangles.as_flattened_mut().iter_mut().chain(&mut self.polygon_corners)
    }

    /// Triangulates each polygon in its plane, keeping its winding. With polygons, also returns each triangle's face.
    pub fn triangulate(self, positions: &[Vec3]) -> (Vec<[u32; 3]>, Option<Vec<u32>>) {
        const BATCH: usize = 1 << 13;
        if self.polygon_sizes.is_empty() {
            return (self.triangles, None);
        }
        let mut rest = &self.polygon_corners[..];
        let with_corners = |sizes: &[usize]| rest.split_off(..sizes.iter().sum()).unwrap_or_default();
        let batches: Vec<_> = self.polygon_sizes.chunks(BATCH).map(with_corners).collect();
        let cut_batch = |(sizes, own_faces, mut rest): (&[usize], &[u32], &[u32])| {
            let count = rest.len() - 2 * sizes.len();
            let (mut triangles, mut faces) = (Vec::with_capacity(count), Vec::with_capacity(count));
            let mut earcut = Earcut::new();
            for (corners, &face) in sizes.iter().filter_map(|&size| rest.split_off(..size)).zip(own_faces) {
                Polygon { corners, positions }.cut(&mut earcut, &mut triangles);
                faces.resize(triangles.len(), face);
            }
            (triangles, faces)
        };
        let batches = (self.polygon_sizes.par_chunks(BATCH), self.polygon_faces.par_chunks(BATCH), batches);
        let (cut_triangles, cut_faces): (Vec<_>, Vec<_>) = batches.into_par_iter().map(cut_batch).unzip();

        let mut polygon_faces = self.polygon_faces.iter().peekable();
        let mut faces: Vec<_> =
            (0..self.count() as u32).filter(|face| polygon_faces.next_if_eq(&face).is_none()).collect();
        let (mut triangles, added) = (self.triangles, cut_faces.iter().map(Vec::len).sum());
        triangles.reserve_exact(added);
        faces.reserve_exact(added);
        cut_triangles.into_iter().for_each(|batch| triangles.extend(batch));
        cut_faces.into_iter().for_each(|batch| faces.extend(batch));
        (triangles, Some(faces))
    }
}

impl From<Vec<[u32; 3]>> for Faces {
    fn from(triangles: Vec<[u32; 3]>) -> Self {
        Self { triangles, ..Self::default() }
    }
}

/// Groups indices into triangles without copying. One or two left over are dropped.
pub fn in_threes(mut corners: Vec<u32>) -> Vec<[u32; 3]> {
    corners.truncate(corners.len() / 3 * 3);
    bytemuck::cast_slice_box(corners.into_boxed_slice()).into_vec()
}

struct Polygon<'a> {
    corners: &'a [u32],
    positions: &'a [Vec3],
}

impl Polygon<'_> {
    fn at(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize].as_dvec3()
    }

    /// The triangle's normal, whose length is twice the triangle's area.
    fn normal_of(&self, [a, b, c]: [u32; 3]) -> DVec3 {
        (self.at(b) - self.at(a)).cross(self.at(c) - self.at(a))
    }

    fn fan(&self) -> impl Iterator<Item = [u32; 3]> {
        self.corners[1..].array_windows().map(|&[b, c]| [self.corners[0], b, c])
    }

    fn cut(&self, earcut: &mut Earcut<f64>, triangles: &mut Vec<[u32; 3]>) {
        /// With more corners than this, rounding alone can flip a sliver of up to `ROUNDING` of the whole area. Such
        /// flips are tolerated, because ear clipping would take quadratic time.
        const FINE: usize = 1000;
        const ROUNDING: f64 = 1e-8;
        let normal: DVec3 = self.fan().map(|triangle| self.normal_of(triangle)).sum();
        let least = if self.corners.len() > FINE { -ROUNDING * normal.length_squared() } else { 0.0 };
        let faces_forward = |triangle| self.normal_of(triangle).dot(normal) > least;
        match *self.corners {
            // A fan covers the polygon exactly when none of its triangles faces the other way.
            _ if !self.fan().all(faces_forward) && self.clip_ears(earcut, triangles) => {}
            // A quad cut along its long diagonal has a sliver, which can stand at any angle to the surface.
            [a, b, c, d]
                if 1.5 * self.at(b).distance(self.at(d)) < self.at(a).distance(self.at(c))
                    && [[a, b, d], [b, c, d]].into_iter().all(faces_forward) =>
            {
                triangles.extend([[a, b, d], [b, c, d]]);
            }
            _ => triangles.extend(self.fan()),
        }
    }

    /// Triangulates by ear clipping. Returns false if the polygon has no area, and so no ears.
    fn clip_ears(&self, earcut: &mut Earcut<f64>, triangles: &mut Vec<[u32; 3]>) -> bool {
        let offset = |&corner: &u32| (self.at(corner) - self.at(self.corners[0])).to_array();
        let points: Vec<_> = self.corners.iter().map(offset).collect();
        let (mut flat, mut ears) = (Vec::new(), Vec::<u32>::new());
        if earcut::utils3d::project3d_to_2d(&points, points.len(), &mut flat) {
            earcut.earcut(flat, &[], &mut ears);
        }
        triangles.extend(ears.as_chunks::<3>().0.iter().map(|ear| ear.map(|index| self.corners[index as usize])));
        !ears.is_empty()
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
            faces.triangulate(&corners.map(|[x, y]| Vec3::new(x, y, 0.0))).0
        };
        assert_eq!(cut([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]), [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(cut([[0.0, 0.0], [2.0, -1.0], [4.0, 0.0], [2.0, 1.0]]), [[0, 1, 3], [1, 2, 3]]);
        assert_eq!(cut([[0.0, 0.0], [5.0, -1.0], [4.0, 0.0], [5.0, 1.0]]), [[0, 1, 2], [0, 2, 3]]);
    }

    #[test]
    fn a_fine_outline_is_covered_once_whether_it_is_round_or_dented() {
        const CORNERS: u32 = 30_000;
        for dent in [0.0, 0.4] {
            let angles = (0..CORNERS).map(|corner| std::f32::consts::TAU * corner as f32 / CORNERS as f32);
            let at = |angle: f32| (glam::Vec2::from_angle(angle) * (1.0 + dent * (5.0 * angle).cos())).extend(0.0);
            let (positions, mut faces) = (angles.map(at).collect::<Vec<_>>(), Faces::default());
            faces.push(&(0..CORNERS).collect::<Vec<_>>());
            let area_of = |triangle| Polygon { corners: &[], positions: &positions }.normal_of(triangle).length() / 2.0;
            let area: f64 = faces.triangulate(&positions).0.into_iter().map(area_of).sum();
            assert!((area / std::f64::consts::PI - 1.0 - f64::from(dent * dent / 2.0)).abs() < 1e-5, "{dent}: {area}");
        }
    }
}
