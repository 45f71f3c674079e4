//! Fits a transfer function to a volume, where the function's file uses relative values or its own unit of length.

use super::{TransferFunction, Volume, Voxels};

/// What the numbers in a transfer function's file are measured in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// The volume's own values, with opacity per voxel length.
    Voxels,
    /// Indices into a lookup table, from 0 to 255.
    Table,
    /// This range stands for the whole range of any volume.
    Normalized([f32; 2]),
    /// The volume's own values, with opacity per this length in world units.
    Length(f64),
}

impl Basis {
    /// Converts `function` to the values and voxel length of `volume`.
    pub fn fit(self, function: &TransferFunction, volume: &Volume) -> TransferFunction {
        let [low, high] = volume.range();
        match (self, volume.voxels()) {
            (Self::Voxels, _) => function.clone(),
            // The stored values of an 8-bit volume index the table directly.
            (Self::Table, Voxels::U8(_)) => {
                stretched(function, [0.0, 255.0], [0.0, 255.0].map(|stored| volume.real(stored)))
            }
            (Self::Table, _) => stretched(function, [0.0, 255.0], [low, high]),
            // A volume that fills half the range or more, such as a probability map, is already normalised.
            (Self::Normalized([from, to]), _) if from <= low && high <= to && 2.0 * (high - low) >= to - from => {
                function.clone()
            }
            (Self::Normalized(range), _) => stretched(function, range, [low, high]),
            (Self::Length(length), _) => {
                let axes = volume.world_from_voxel().matrix3;
                let voxel_length = (0..3).map(|axis| axes.col(axis).length()).fold(f64::MAX, f64::min);
                TransferFunction {
                    colors: function.colors.clone(),
                    opacities: corrected_opacities(&function.opacities, voxel_length / length),
                }
            }
        }
    }
}

fn stretched(function: &TransferFunction, [from, to]: [f32; 2], [low, high]: [f32; 2]) -> TransferFunction {
    let mut fitted = function.clone();
    let values =
        fitted.colors.iter_mut().map(|point| &mut point.0).chain(fitted.opacities.iter_mut().map(|point| &mut point.0));
    values.for_each(|value| *value = low + (high - low) / (to - from) * (*value - from));
    fitted
}

/// Opacity correction for a layer `ratio` times as thick. It bends linear segments, so they are subdivided.
fn corrected_opacities(opacities: &[(f32, f32)], ratio: f64) -> Vec<(f32, f32)> {
    /// How far a linear segment may be from the curve, as a fraction of the opacity there.
    const TOLERANCE: f32 = 0.02;
    const MOST_HALVINGS: u32 = 6;
    let corrected = |(value, opacity): (f32, f32)| (value, (1.0 - f64::from(1.0 - opacity).powf(ratio)) as f32);
    let mut points: Vec<_> = opacities.first().map(|&first| corrected(first)).into_iter().collect();
    let mut pending: Vec<_> = opacities.array_windows().rev().map(|&[from, to]| (from, to, 0)).collect();
    while let Some((from, to, halvings)) = pending.pop() {
        let middle = (from.0.midpoint(to.0), from.1.midpoint(to.1));
        let [start, exact, end] = [from, middle, to].map(|point| corrected(point).1);
        if halvings < MOST_HALVINGS && from.0 < to.0 && (start.midpoint(end) - exact).abs() > TOLERANCE * exact {
            pending.extend([(middle, to, halvings + 1), (from, middle, halvings + 1)]);
        } else {
            points.push(corrected(to));
        }
    }
    points
}
