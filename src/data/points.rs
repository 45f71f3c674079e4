//! How large to draw the points of a cloud.

use glam::Vec3;
use rayon::prelude::*;

use super::Bounds;

/// How a mesh with no triangles is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points {
    /// Just enough for the points of a scanned surface to close up.
    pub radius: f32,
    /// Whether the normals are known. Points without them are shaded as beads.
    pub oriented: bool,
}

/// The radius for `positions`, from the distance to a near neighbour at a few of them.
pub(super) fn radius(positions: &[Vec3], bounds: Bounds) -> f32 {
    const SAMPLES: usize = 25;
    const NEIGHBOURS: usize = 6;
    /// As a fraction of the cloud's size, so that a few scattered points stay points.
    const LARGEST: f32 = 0.01;
    let reach = |&from: &Vec3| {
        let mut nearest = [f32::INFINITY; NEIGHBOURS];
        for distance in positions.iter().map(|to| to.distance_squared(from)) {
            if distance < nearest[NEIGHBOURS - 1] && distance > 0.0 {
                nearest[NEIGHBOURS - 1] = distance;
                nearest.sort_unstable_by(f32::total_cmp);
            }
        }
        nearest[NEIGHBOURS - 1].sqrt()
    };
    let mut reaches: Vec<_> = positions.par_iter().step_by(positions.len().div_ceil(SAMPLES)).map(reach).collect();
    reaches.sort_unstable_by(f32::total_cmp);
    let size = Some(bounds.size().length() as f32).filter(|size| size.is_normal()).unwrap_or(1.0);
    (0.6 * reaches[reaches.len() / 2]).min(LARGEST * size)
}
