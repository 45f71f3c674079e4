//! The ground of the mirror demo. Its soft shadows are painted on.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::noise::{ease, hash};
use super::surface::Span::{Closed, Open};
use super::surface::{Patches, about_y, spline};
use crate::data::Mesh;

const DAIS_RADIUS: f32 = 3.3;
/// The dais's top is at y = 0, and the terrace's this far below.
const DAIS_HEIGHT: f32 = 0.36;

/// Rings of flagstones round the dais, and a low kerb.
pub(super) fn terrace() -> Mesh {
    const RINGS: i32 = 11;
    const COURSE: f32 = 1.15;
    const JOINT: f32 = 0.022;
    let inner = |ring: i32| DAIS_RADIUS + COURSE * ring as f32;
    let shade = |position: Vec3| 0.45 + 0.55 * ease(DAIS_RADIUS, DAIS_RADIUS + 1.6, position.xz().length());
    let mut patches = Patches::default();
    for ring in 0..RINGS {
        let stones = (inner(ring) * 3.6) as i32;
        let joint = JOINT / (inner(ring) * std::f32::consts::TAU / stones as f32);
        for stone in 0..stones {
            let point = |around: f32, out: f32| {
                let turn = (stone as f32 + joint + around * (1.0 - 2.0 * joint)) / stones as f32 + 0.37 * ring as f32;
                about_y(inner(ring) + JOINT + out * (COURSE - 2.0 * JOINT), -DAIS_HEIGHT, turn)
            };
            let tone = Vec3::new(0.72, 0.74, 0.84).lerp(Vec3::new(1.0, 0.94, 0.92), hash(IVec2::new(ring, stone)));
            patches.add(Open(3), Open(1), point).paint(|position| tone * shade(position));
        }
    }
    let edge = inner(RINGS);
    let mortar = |turn, out: f32| about_y(DAIS_RADIUS + out * (edge + 0.1 - DAIS_RADIUS), -DAIS_HEIGHT - 0.004, turn);
    patches.add(Closed(48), Open(1), mortar).paint(|_| Vec3::splat(0.12));
    let kerb = |turn, t| {
        let section = spline(&[[0.0, 0.0], [0.0, 0.28], [0.08, 0.3], [0.5, 0.3], [0.58, 0.28], [0.58, -0.6]], t);
        about_y(edge + section.x, section.y - DAIS_HEIGHT, turn)
    };
    patches.add(Closed(96), Open(6), kerb).paint(|_| Vec3::splat(0.8)).mesh()
}

/// The dais, with shadows painted under a bowl at the centre and five plinths on a circle of radius 2.2.
pub(super) fn dais() -> Mesh {
    let plinths = [0.0, 0.2, 0.4, 0.6, 0.8].map(|turn| about_y(2.2, 0.0, turn));
    round_steps(&[&plinths[..], &[Vec3::ZERO]].concat())
}

/// The dais, shaded under the two feet of a figure that faces +Z.
pub(super) fn pedestal() -> Mesh {
    round_steps(&[-0.72, 0.72].map(|x| Vec3::new(x, 0.0, 0.3)))
}

fn round_steps(feet: &[Vec3]) -> Mesh {
    #[rustfmt::skip]
    const STEPS: [[f32; 2]; 10] = [
        [-0.4, 0.0], [-0.3, 0.0], [-0.28, -0.02], [-0.28, -0.17], [-0.27, -0.18], [0.02, -0.18], [0.08, -0.18],
        [0.1, -0.2], [0.1, -0.3], [0.1, -DAIS_HEIGHT],
    ];
    let shade = |position: Vec3| {
        Vec3::splat(feet.iter().map(|foot| 0.3 + 0.7 * ease(0.25, 1.0, foot.distance(position))).product())
    };
    let steps = |turn, t| {
        let section = spline(&STEPS, t);
        about_y(DAIS_RADIUS + section.x, section.y, turn)
    };
    let top = |turn, out: f32| about_y(out * (DAIS_RADIUS + STEPS[0][0]), 0.0, turn);
    Patches::default().add(Closed(70), Open(16), top).add(Closed(70), Open(18), steps).paint(shade).mesh()
}
