//! A standing statue, 1.8 high and facing +Z, and a scan of the bones, heart and arteries that it might have.

use std::f32::consts::PI;

use glam::{DAffine3, DQuat, DVec3, UVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::field::Shape::{self, Egg, Limb};
use super::field::{Field, Grid, chain};
use super::noise::ease;
use super::surface::spline;
use crate::data::{Mesh, TransferFunction, Volume, Voxels};

const GRID: Grid = Grid { corner: Vec3::new(-0.4975, -0.02, -0.16), spacing: 0.005, size: UVec3::new(200, 372, 72) };

const FLESH: f32 = 60.0;
const BONE: f32 = 160.0;
const BLOOD: f32 = 255.0;

const WRIST: Vec3 = Vec3::new(0.35, 0.905, 0.03);

fn paired(shapes: impl IntoIterator<Item = Shape>) -> impl Iterator<Item = Shape> {
    shapes.into_iter().flat_map(Shape::on_both_sides)
}

fn ball(center: Vec3, radius: f32) -> [f32; 4] {
    center.extend(radius).into()
}

/// Capsules from the wrist through each knuckle to each fingertip, with the palm forward.
fn hand([at_wrist, at_knuckle, at_tip]: [f32; 3]) -> impl Iterator<Item = Shape> {
    // Each digit's angle out from straight down, and its lengths to the knuckle and to the tip.
    let digits =
        [(0.0, 0.08, 0.145), (0.21, 0.086, 0.168), (0.42, 0.088, 0.176), (0.63, 0.086, 0.166), (1.2, 0.05, 0.11)];
    digits.into_iter().flat_map(move |(angle, knuckle, tip): (f32, f32, f32)| {
        let along = |length: f32| WRIST + Vec3::new(angle.sin(), -angle.cos(), 0.1 + 1.2 * length) * length;
        let knuckle = ball(along(knuckle), at_knuckle);
        [Limb(ball(along(0.01), at_wrist), knuckle), Limb(knuckle, ball(along(tip), at_tip))]
    })
}

/// Capsules from the ankle to each toe.
fn foot([at_ankle, at_toe]: [f32; 2]) -> impl Iterator<Item = Shape> {
    [0.0, 1.0, 2.0, 3.0, 4.0].into_iter().flat_map(move |toe: f32| {
        let (x, z) = (0.096 + 0.016 * toe, 0.165 - 0.002 * toe * toe);
        let joint = [x - 0.004, 0.019, z - 0.05, 1.25 * at_toe];
        [Limb([0.1 + 0.004 * toe, 0.052, 0.0, at_ankle], joint), Limb(joint, [x, 0.013, z, at_toe])]
    })
}

#[rustfmt::skip]
fn body() -> Field {
    let trunk = [
        Egg([0.0, 1.335, 0.0], [0.155, 0.185, 0.112]), Egg([0.0, 1.13, 0.005], [0.122, 0.17, 0.09]),
        Egg([0.0, 0.975, -0.005], [0.152, 0.11, 0.095]), Limb([0.0, 1.64, -0.01, 0.043], [0.0, 1.5, -0.025, 0.046]),
    ];
    let girdles = [
        Limb([0.04, 1.5, -0.04, 0.026], [0.17, 1.445, -0.015, 0.04]), Egg([0.08, 1.375, 0.04], [0.08, 0.065, 0.06]),
        Egg([0.068, 0.93, -0.042], [0.074, 0.09, 0.075]), Limb([0.092, 0.9, 0.002, 0.076], [0.098, 0.54, 0.008, 0.046]),
    ];
    let limbs = [
        Egg([0.193, 1.42, -0.015], [0.05, 0.066, 0.052]), Limb([0.2, 1.4, -0.015, 0.04], [0.265, 1.15, -0.02, 0.031]),
        Limb([0.218, 1.33, -0.01, 0.042], [0.243, 1.24, -0.008, 0.039]), Limb([0.28, 1.1, -0.011, 0.038], ball(WRIST, 0.02)),
        Egg([0.102, 0.73, 0.014], [0.068, 0.18, 0.072]), Limb([0.098, 0.51, 0.008, 0.045], [0.105, 0.085, -0.015, 0.027]),
        Egg([0.102, 0.365, -0.018], [0.051, 0.115, 0.055]), Limb([0.105, 0.08, -0.015, 0.028], [0.105, 0.028, -0.036, 0.028]),
    ];
    let head = [Egg([0.0, 1.708, 0.003], [0.076, 0.09, 0.096]), Egg([0.0, 1.64, 0.036], [0.055, 0.07, 0.06])];
    let face = [Limb([0.0, 1.695, 0.092, 0.006], [0.0, 1.655, 0.106, 0.009]), Egg([0.0, 1.59, 0.068], [0.022, 0.018, 0.02])];
    Field::empty(GRID)
        .add(0.04, trunk).add(0.032, paired(girdles)).add(0.018, paired(limbs)).add(0.018, head).add(0.014, face)
        .add(0.006, paired([Egg([0.075, 1.678, -0.002], [0.007, 0.025, 0.014])]))
        .add(0.006, paired(hand([0.016, 0.011, 0.007]).chain(foot([0.022, 0.01]))))
}

/// The point on the spine at `t`, from its base at 0 to the skull at 1.
fn spine(t: f32) -> Vec3 {
    let curve = [[0.99, -0.05], [1.1, -0.012], [1.25, -0.07], [1.42, -0.082], [1.54, -0.018], [1.64, -0.016]];
    let Vec2 { x: y, y: z } = spline(&curve, t);
    Vec3::new(0.0, y, z)
}

fn vertebrae() -> impl Iterator<Item = Shape> {
    (0..23u8).flat_map(|number| {
        let t = (f32::from(number) / 22.0).powf(0.88);
        let (center, size) = (spine(t), 0.023 - 0.011 * t);
        let wing = |side: f32| ball(center + Vec3::new(side * 1.7, 0.0, -0.6) * size, 0.005);
        let thorn = Limb(ball(center, 0.007), ball(center + Vec3::new(0.0, -0.5, -1.7) * size, 0.005));
        [Egg(center.into(), [size, 0.012 - 0.004 * t, 0.85 * size]), Limb(wing(-1.0), wing(1.0)), thorn]
    })
}

/// Each rib sweeps round from the spine and falls towards the front, where the upper ones rise to the breastbone.
fn ribs() -> impl Iterator<Item = Shape> {
    (0..10u8).flat_map(|number| {
        let down = f32::from(number) / 9.0;
        let root = spine(0.69 - 0.37 * down);
        let girth = (0.4 + 1.92 * down.powf(0.72)).sin();
        let (half_width, front) = (0.028 + 0.108 * girth, 0.008 + 0.086 * girth);
        let sweep = PI * (1.0 - 0.55 * (down - 0.55).max(0.0));
        let at = |step: u8| {
            let angle = sweep * f32::from(step) / 14.0;
            let depth = root.z + (front - root.z) * (1.0 - angle.cos()) / 2.0 - 0.02 * (2.0 * angle).sin().max(0.0);
            let fall = 0.06 * ease(0.2, 2.4, angle) - 0.05 * down * ease(2.2, PI, angle);
            [half_width * angle.sin(), root.y - fall, depth, 0.006]
        };
        chain(&(0..=14).map(at).collect::<Vec<_>>()).collect::<Vec<_>>()
    })
}

/// A fan from the hip's socket to the crest, and the ring below.
#[rustfmt::skip]
fn pelvis() -> Vec<Shape> {
    let crest = (0..=12u8).map(|step| {
        let angle = 0.3 + 1.75 * f32::from(step) / 12.0;
        [0.125 * angle.sin(), 1.0 + 0.06 * (1.3 * angle).sin(), -0.005 - 0.066 * angle.cos(), 0.007]
    });
    let crest: Vec<_> = crest.collect();
    let ring = [
        [0.075, 0.94, 0.0, 0.014], [0.045, 0.915, 0.04, 0.009], [0.006, 0.905, 0.052, 0.011], [0.03, 0.872, 0.022, 0.007],
        [0.056, 0.862, -0.018, 0.012], [0.072, 0.93, -0.018, 0.013],
    ];
    let fan = crest.iter().map(|&[x, y, z, _]| Limb([0.07, 0.945, -0.012, 0.009], [x, y, z, 0.004]));
    fan.chain(chain(&crest)).chain(chain(&ring)).collect()
}

#[rustfmt::skip]
fn skeleton() -> Field {
    let long: [&[[f32; 4]]; 9] = [
        &[[0.016, 1.445, 0.045, 0.009], [0.08, 1.456, 0.036, 0.006], [0.175, 1.462, -0.015, 0.008]],
        &[[0.186, 1.432, -0.015, 0.022], [0.2, 1.385, -0.015, 0.011], [0.252, 1.2, -0.02, 0.009], [0.262, 1.162, -0.02, 0.018]],
        &[[0.278, 1.135, -0.015, 0.009], [0.315, 1.03, 0.008, 0.006], [0.357, 0.918, 0.028, 0.009]],
        &[[0.256, 1.13, -0.022, 0.011], [0.292, 1.02, 0.003, 0.006], [0.337, 0.912, 0.027, 0.006]],
        &[[0.085, 0.925, 0.0, 0.022], [0.112, 0.903, 0.0, 0.013], [0.132, 0.895, -0.004, 0.019], [0.124, 0.83, 0.003, 0.013],
          [0.102, 0.58, 0.01, 0.013], [0.098, 0.526, 0.005, 0.027]],
        &[[0.097, 0.474, 0.005, 0.025], [0.097, 0.42, 0.008, 0.013], [0.1, 0.13, -0.011, 0.009], [0.101, 0.088, -0.013, 0.016]],
        &[[0.125, 0.455, -0.008, 0.009], [0.126, 0.3, -0.014, 0.005], [0.12, 0.085, -0.02, 0.006]],
        &[[0.105, 0.058, -0.008, 0.015], [0.105, 0.026, -0.04, 0.017]],
        &[[0.051, 1.665, 0.008, 0.007], [0.044, 1.615, 0.02, 0.008], [0.026, 1.594, 0.06, 0.009], [0.0, 1.588, 0.074, 0.01]],
    ];
    let flat = [Egg([0.105, 1.39, -0.075], [0.042, 0.065, 0.006]), Egg([0.098, 0.512, 0.04], [0.016, 0.018, 0.008])];
    let middle = [
        Egg([0.0, 1.714, 0.003], [0.068, 0.076, 0.088]), Egg([0.0, 1.668, 0.052], [0.053, 0.028, 0.038]),
        Egg([0.0, 1.636, 0.058], [0.03, 0.022, 0.031]), Limb([0.0, 1.43, 0.05, 0.013], [0.0, 1.36, 0.088, 0.01]),
        Limb([0.0, 1.36, 0.088, 0.01], [0.0, 1.27, 0.094, 0.008]), Limb([0.0, 0.975, -0.055, 0.026], [0.0, 0.895, -0.07, 0.006]),
    ];
    let hollows = [Egg([0.028, 1.686, 0.08], [0.019, 0.017, 0.04]), Egg([0.003, 1.654, 0.09], [0.008, 0.014, 0.03])];
    let bones = long.into_iter().flat_map(chain).chain(flat).chain(pelvis());
    let fine = ribs().chain(hand([0.0055, 0.006, 0.0045])).chain(foot([0.008, 0.005]));
    Field::empty(GRID)
        .add(0.008, middle).add(0.004, paired(bones)).add(0.001, vertebrae().chain(paired(fine))).carve(paired(hollows))
}

#[rustfmt::skip]
fn blood() -> Field {
    let heart = [Limb([0.004, 1.325, 0.025, 0.042], [0.045, 1.275, 0.045, 0.025]), Egg([-0.025, 1.335, 0.015], [0.025; 3])];
    let aorta = [
        [0.0, 1.35, 0.025, 0.014], [-0.006, 1.4, 0.012, 0.013], [0.012, 1.412, -0.015, 0.012], [0.022, 1.37, -0.04, 0.012],
        [0.014, 1.22, -0.018, 0.011], [0.0, 1.04, 0.024, 0.01],
    ];
    let arteries: [&[[f32; 4]]; 3] = [
        &[[0.004, 1.41, 0.0, 0.007], [0.024, 1.5, 0.0, 0.006], [0.028, 1.63, 0.008, 0.005]],
        &[[0.01, 1.42, 0.0, 0.007], [0.09, 1.44, 0.008, 0.006], [0.175, 1.385, 0.006, 0.006], [0.252, 1.15, 0.004, 0.005],
          [0.342, 0.93, 0.04, 0.004]],
        &[[0.0, 1.04, 0.024, 0.008], [0.06, 0.94, 0.04, 0.007], [0.075, 0.8, 0.035, 0.007], [0.075, 0.6, -0.005, 0.006],
          [0.085, 0.48, -0.024, 0.006], [0.082, 0.3, -0.018, 0.005], [0.09, 0.12, -0.026, 0.004]],
    ];
    Field::empty(GRID).add(0.015, heart).add(0.001, chain(&aorta).chain(paired(arteries.into_iter().flat_map(chain))))
}

pub(super) fn statue() -> Mesh {
    body().surface()
}

pub(super) fn scan() -> Volume {
    let mut voxels = vec![0; GRID.size.element_product() as usize];
    // The skin's edge is the softest, since it is seen through and would show its steps.
    for (field, value, edge) in [(body as fn() -> Field, FLESH, 2.0), (skeleton, BONE, 1.1), (blood, BLOOD, 0.7)] {
        let edge = edge * GRID.spacing;
        voxels.par_iter_mut().zip(field().distances).filter(|pair| pair.1 < edge).for_each(|(voxel, distance)| {
            *voxel += ((value - f32::from(*voxel)) * ease(edge, -edge, distance)).round() as u8;
        });
    }
    let spacing = DVec3::splat(GRID.spacing.into());
    let world_from_voxel = DAffine3::from_scale_rotation_translation(spacing, DQuat::IDENTITY, GRID.corner.as_dvec3());
    Volume::new(GRID.size, Voxels::U8(voxels), world_from_voxel).expect("the voxels fill the size")
}

/// A skin of blue glass, ivory bones and red blood.
pub(super) fn transfer() -> TransferFunction {
    TransferFunction {
        colors: vec![
            (10.0, Vec3::new(0.3, 0.9, 1.0)),
            (FLESH, Vec3::new(0.3, 0.6, 1.0)),
            (95.0, Vec3::new(1.0, 0.9, 0.75)),
            (BONE, Vec3::new(1.0, 0.97, 0.88)),
            (170.0, Vec3::new(1.0, 0.1, 0.12)),
            (BLOOD, Vec3::new(1.0, 0.2, 0.16)),
        ],
        opacities: vec![
            (6.0, 0.0),
            (28.0, 0.13),
            (52.0, 0.003),
            (95.0, 0.003),
            (130.0, 0.5),
            (BONE, 0.5),
            (175.0, 0.95),
        ],
    }
}
