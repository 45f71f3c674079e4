//! A nautilus shell as a scanner would see it: a thin wall, chamber after chamber, and the tube that joins them.

use std::f32::consts::TAU;

use glam::{DVec3, UVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::noise::ease;
use crate::data::{TransferFunction, Volume, Voxels};

const SIZE: UVec3 = UVec3::new(240, 188, 104);
/// The spiral's pole, in voxels.
const POLE: Vec3 = Vec3::new(89.0, 119.0, 52.0);
/// The distance from the pole to the middle of the opening, in voxels.
const REACH: f32 = 98.0;
/// How many times wider each whorl is than the one inside it.
const GROWTH: f32 = 3.0;
const CHAMBERS_A_WHORL: f32 = 15.0;

const WALL: f32 = 90.0;
const SEPTUM: f32 = 175.0;
const SIPHUNCLE: f32 = 255.0;

pub(super) fn volume() -> Volume {
    let mut voxels = vec![0; SIZE.element_product() as usize];
    let layer = (SIZE.x * SIZE.y) as usize;
    let flat =
        |index: usize| Vec2::new((index as u32 % SIZE.x) as f32, (index as u32 / SIZE.x) as f32) - POLE.truncate();
    let places: Vec<_> = (0..layer).map(|index| Place::at(flat(index))).collect();
    voxels.par_chunks_mut(layer).enumerate().for_each(|(z, voxels)| {
        for (voxel, whorls) in voxels.iter_mut().zip(&places) {
            *voxel = whorls.iter().map(|place| place.density(z as f32 + 0.5 - POLE.z)).fold(0.0, f32::max) as u8;
        }
    });
    Volume::with_spacing(SIZE, Voxels::U8(voxels), DVec3::ONE).expect("the voxels fill the size")
}

/// A point in the spiral's plane, relative to one whorl.
struct Place {
    /// Whorls from the opening: 0 there, and negative inwards.
    whorl: f32,
    /// The distance of the whorl's middle from the pole.
    middle: f32,
    /// How far outside that middle the point is.
    offset: f32,
}

impl Place {
    /// Locates `point` relative to the whorls on either side of it.
    fn at(point: Vec2) -> [Self; 2] {
        let (radius, turn) = (point.length().max(0.5), point.to_angle() / TAU);
        let inner = ((radius / REACH).log(GROWTH) - turn).floor() + turn;
        [inner, inner + 1.0].map(|whorl| {
            let middle = REACH * GROWTH.powf(whorl);
            Self { whorl, middle, offset: radius - middle }
        })
    }

    fn density(&self, height: f32) -> f32 {
        let tube = 0.5 * self.middle;
        let from_middle = Vec2::new(self.offset, height).length();
        if self.whorl > 0.02 || from_middle > tube + 4.0 {
            return 0.0;
        }
        // Edges four voxels wide keep thin sheets, and their gradients, free of ripples.
        let sheet =
            |distance: f32, half_thickness: f32| ease(half_thickness + 2.0, half_thickness - 2.0, distance.abs());
        let wall = sheet(from_middle - tube, 0.9 + 0.02 * tube) * ease(0.004, 0.0, self.whorl);
        // The animal lives in the last part, which has no septa. Each septum is a dish that opens towards it.
        let chamber = (self.whorl - 0.045 * (from_middle / tube).powi(2)) * CHAMBERS_A_WHORL;
        let to_septum = (chamber - chamber.round()) / CHAMBERS_A_WHORL * TAU * (self.middle + self.offset);
        // A septum slants towards its rim, so divide by the slant to get the perpendicular distance.
        let slant = (0.09 * from_middle / (tube * tube) * TAU * (self.middle + self.offset)).hypot(1.0);
        let is_chambered = f32::from(chamber < -2.5) * ease(tube + 1.0, tube - 3.0, from_middle);
        let septum = sheet(to_septum / slant, (1.1 + 0.024 * tube) / slant.sqrt()) * is_chambered;
        let siphuncle = sheet(from_middle, 1.3 + 0.055 * tube) * ease(-0.18, -0.19, self.whorl);
        (WALL * wall).max(SEPTUM * septum).max(SIPHUNCLE * siphuncle)
    }
}

/// A glassy blue wall, amber septa and a glowing siphuncle.
pub(super) fn transfer() -> TransferFunction {
    TransferFunction {
        colors: vec![
            (10.0, Vec3::new(0.15, 0.3, 1.0)),
            (WALL, Vec3::new(0.35, 0.8, 1.0)),
            (108.0, Vec3::new(1.0, 0.42, 0.05)),
            (SEPTUM, Vec3::new(1.0, 0.72, 0.2)),
            (195.0, Vec3::new(1.0, 0.15, 0.3)),
            (SIPHUNCLE, Vec3::new(1.0, 0.6, 0.65)),
        ],
        opacities: vec![(10.0, 0.0), (WALL, 0.05), (130.0, 0.22), (SEPTUM, 0.24), (205.0, 0.8), (SIPHUNCLE, 0.9)],
    }
}
