//! The moulding round the mirror.

use glam::Vec2;

use super::surface::Span::Open;
use super::surface::{Patches, spline};
use crate::data::Mesh;

/// The cross-section, as (outwards, towards the viewer) in frame widths: a bead, a cove and a broad outer roll.
#[rustfmt::skip]
const PROFILE: [[f32; 2]; 14] = [
    [0.0, 0.0], [-0.03, 0.16], [0.1, 0.24], [0.22, 0.16], [0.22, 0.08], [0.42, 0.1], [0.54, 0.3], [0.6, 0.46],
    [0.8, 0.5], [1.0, 0.38], [1.02, 0.0], [1.0, -0.2], [0.0, -0.2], [0.0, 0.0],
];

/// Four mitred sides round a glass of `size`, in the mirror's own axes.
pub(crate) fn mirror_frame(size: Vec2, width: f32) -> Mesh {
    let mut patches = Patches::default();
    let mut corner = Vec2::ONE;
    for _ in 0..4 {
        patches.add(Open(1), Open(39), |along, across| {
            let section = spline(&PROFILE, across) * width;
            (corner.lerp(corner.perp(), along) * (size / 2.0 + section.x)).extend(section.y)
        });
        corner = corner.perp();
    }
    patches.mesh()
}
