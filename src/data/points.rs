//! How large to draw the points of a cloud, and which way they face.

use glam::{DMat3, DVec3, IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Bounds;

/// How a mesh with no triangles is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points {
    /// The radius of a point: just enough for the points of a scanned surface to leave no gaps.
    pub radius: f32,
    /// Whether the points have normals, either given or estimated from their surface. If not, they look like beads.
    pub oriented: bool,
}

impl Points {
    /// Returns how to draw `positions`, and estimated normals if they have none and are enough to form a surface.
    pub(super) fn of(positions: &[Vec3], bounds: Bounds, has_normals: bool) -> (Self, Option<Vec<Vec3>>) {
        const FEWEST_FOR_A_SURFACE: usize = 500;
        /// A fraction of the cloud's size, so that a few scattered points still look like points.
        const LARGEST_RADIUS: f32 = 0.01;
        let size = Some(bounds.size().length() as f32).filter(|size| size.is_normal()).unwrap_or(1.0);
        let spacing = typical_spacing(positions);
        let is_surface = positions.len() >= FEWEST_FOR_A_SURFACE && spacing.is_finite();
        let normals = (is_surface && !has_normals).then(|| estimate_normals(positions, bounds, 1.5 * spacing));
        (Self { radius: (0.6 * spacing).min(LARGEST_RADIUS * size), oriented: has_normals || is_surface }, normals)
    }
}

/// The median distance to the sixth nearest neighbour, over a sample of the points.
fn typical_spacing(positions: &[Vec3]) -> f32 {
    const SAMPLES: usize = 25;
    const NEIGHBOURS: usize = 6;
    let spacing = |&from: &Vec3| {
        let mut nearest = [f32::INFINITY; NEIGHBOURS];
        for distance in positions.iter().map(|to| to.distance_squared(from)) {
            if distance < nearest[NEIGHBOURS - 1] && distance > 0.0 {
                nearest[NEIGHBOURS - 1] = distance;
                nearest.sort_unstable_by(f32::total_cmp);
            }
        }
        nearest[NEIGHBOURS - 1].sqrt()
    };
    let mut spacings: Vec<_> = positions.par_iter().step_by(positions.len().div_ceil(SAMPLES)).map(spacing).collect();
    spacings.sort_unstable_by(f32::total_cmp);
    spacings[spacings.len() / 2]
}

/// The sums from which the covariance of some points is computed.
#[derive(Clone, Copy)]
struct Moments {
    count: f64,
    sum: DVec3,
    products: DMat3,
}

impl Moments {
    const ZERO: Self = Self { count: 0.0, sum: DVec3::ZERO, products: DMat3::ZERO };

    fn of(point: DVec3) -> Self {
        Self { count: 1.0, sum: point, products: DMat3::from_cols(point * point.x, point * point.y, point * point.z) }
    }

    fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, products: self.products + other.products }
    }

    /// The direction of least variance, with an arbitrary sign.
    fn normal(self) -> Vec3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.products - Self::of(self.sum).products / self.count;
        // Power iteration finds that direction, as the dominant eigenvector of the covariance's adjugate.
        let adjugate = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let start = adjugate.col(adjugate.diagonal().max_position()).normalize_or_zero();
        (0..3).fold(start, |guess, _| (adjugate * guess).normalize_or(DVec3::Z)).as_vec3()
    }
}

/// Fits a plane to the points in each cell of a grid and in the cells around it.
fn estimate_normals(positions: &[Vec3], bounds: Bounds, cell_size: f32) -> Vec<Vec3> {
    let in_cells = |position: &Vec3| (position.as_dvec3() - bounds.min) / f64::from(cell_size);
    let mut cells = FxHashMap::<IVec3, Moments>::default();
    for point in positions.iter().map(in_cells) {
        let moments = cells.entry(point.as_ivec3()).or_insert(Moments::ZERO);
        *moments = moments.plus(Moments::of(point));
    }
    let fit = |(&cell, _): (&IVec3, _)| {
        let around = (0..27).map(|index| cell.wrapping_add(IVec3::new(index % 3, index / 3 % 3, index / 9) - 1));
        (cell, around.filter_map(|cell| cells.get(&cell).copied()).fold(Moments::ZERO, Moments::plus).normal())
    };
    let normals: FxHashMap<_, _> = cells.par_iter().map(fit).collect();
    positions.par_iter().map(|position| normals[&in_cells(position).as_ivec3()]).collect()
}

#[cfg(test)]
mod tests {
    use crate::data::Mesh;

    #[test]
    fn points_on_a_sphere_face_along_its_radius() {
        let point = |index: i32| {
            let (z, turn) = (1.0 - (index as f32 + 0.5) / 4000.0, index as f32 * 2.399_963);
            (glam::Vec2::from_angle(turn) * (1.0 - z * z).sqrt()).extend(z)
        };
        let cloud = Mesh::new((0..8000).map(point).collect(), Vec::new()).unwrap();
        assert!(cloud.points().is_some_and(|points| points.oriented && (0.025..0.035).contains(&points.radius)));
        assert!(cloud.positions().iter().zip(cloud.normals()).all(|(at, normal)| at.dot(*normal).abs() > 0.98));
    }
}
