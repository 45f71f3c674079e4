//! Transfer functions: from a voxel's value to colour and opacity.

use std::ops::{Add, Mul};

use glam::{Vec3, Vec4};

use super::Volume;

/// Piecewise linear colour and opacity over data values, constant beyond the first and last point.
#[derive(Clone, Debug, PartialEq)]
pub struct TransferFunction {
    /// Values in rising order, each with its colour.
    pub colors: Vec<(f32, Vec3)>,
    /// Values in rising order, each with its opacity per voxel length.
    pub opacities: Vec<(f32, f32)>,
}

impl TransferFunction {
    /// A function that shows the object in `volume` and hides the air around it.
    pub fn automatic(volume: &Volume) -> Self {
        let [low, high] = volume.range();
        Self { colors: vec![(low, Vec3::ZERO), (high, Vec3::ONE)], opacities: vec![(low, 0.0), (high, 0.2)] }
    }

    /// Colour, and opacity in `w`.
    pub fn sample(&self, value: f32) -> Vec4 {
        interpolate(&self.colors, value).extend(interpolate(&self.opacities, value))
    }
}

fn interpolate<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>>(points: &[(f32, T)], at: f32) -> T {
    let next = points.partition_point(|point| point.0 <= at);
    match (points[..next].last(), points.get(next)) {
        (Some(&(from, a)), Some(&(to, b))) => {
            let t = (at - from) / (to - from);
            a * (1.0 - t) + b * t
        }
        (Some(end), None) | (None, Some(end)) => end.1,
        (None, None) => T::default(),
    }
}
