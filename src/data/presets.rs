//! Transfer functions that are known by name.

use glam::Vec3;

use super::materials::Materials;
use super::{TransferFunction, Volume};

/// A value, its colour and its opacity.
type Stop = (f32, [f32; 3], f32);

const CT_BONE: &[Stop] = &[
    (130.0, [0.72, 0.42, 0.28], 0.0),
    (260.0, [0.9, 0.74, 0.56], 0.35),
    (520.0, [0.98, 0.93, 0.82], 0.75),
    (1500.0, [1.0, 1.0, 0.97], 0.9),
];

const CT_SOFT_TISSUE: &[Stop] = &[
    (-450.0, [0.92, 0.7, 0.56], 0.0),
    (-200.0, [0.95, 0.76, 0.6], 0.03),
    (-90.0, [0.98, 0.84, 0.55], 0.008),
    (-20.0, [0.82, 0.4, 0.3], 0.01),
    (60.0, [0.78, 0.24, 0.2], 0.16),
    (160.0, [0.92, 0.5, 0.36], 0.3),
    (380.0, [1.0, 0.95, 0.85], 0.8),
];

const CT_VESSELS: &[Stop] = &[
    (100.0, [0.55, 0.06, 0.05], 0.0),
    (190.0, [0.86, 0.16, 0.12], 0.22),
    (340.0, [0.98, 0.45, 0.28], 0.6),
    (560.0, [1.0, 0.9, 0.76], 0.75),
    (1200.0, [1.0, 1.0, 0.97], 0.85),
];

const CT_LUNG: &[Stop] = &[
    (-930.0, [0.25, 0.5, 0.9], 0.0),
    (-800.0, [0.35, 0.62, 0.95], 0.012),
    (-620.0, [0.95, 0.68, 0.68], 0.07),
    (-450.0, [1.0, 0.84, 0.74], 0.09),
    (-320.0, [1.0, 0.84, 0.74], 0.0),
];

/// MR values have no unit, so these run from the noise of air, at 0, to the brightest tissue, at 1.
const MR: &[Stop] = &[
    (0.0, [0.66, 0.36, 0.28], 0.0),
    (0.18, [0.88, 0.62, 0.5], 0.3),
    (0.5, [0.97, 0.8, 0.68], 0.65),
    (1.0, [1.0, 0.96, 0.9], 0.85),
];

/// From the volume's least value to its greatest, as film shows a maximum intensity projection.
const GREY: &[Stop] = &[(0.0, [1.0; 3], 0.0), (1.0, [1.0; 3], 1.0)];

fn stretched(stops: &[Stop], [at_zero, at_one]: [f32; 2]) -> TransferFunction {
    let value = |stop: &Stop| at_zero + stop.0 * (at_one - at_zero);
    TransferFunction {
        colors: stops.iter().map(|stop| (value(stop), Vec3::from(stop.1))).collect(),
        opacities: stops.iter().map(|stop| (value(stop), stop.2)).collect(),
    }
}

/// From the noise of air up to all but the brightest outliers.
fn signal_range(volume: &Volume) -> [f32; 2] {
    let [least, greatest] = volume.range();
    let range = Materials::of(volume).map(|found| [found.air, found.dense.map_or(greatest, |dense| dense.top)]);
    range.filter(|range| range[0] < range[1]).unwrap_or([least - least.abs().max(1.0), greatest])
}

type Preset = fn(&Volume) -> TransferFunction;

const HOUNSFIELD: [f32; 2] = [0.0, 1.0];
const PRESETS: &[(&str, Preset)] = &[
    ("auto", TransferFunction::automatic),
    ("ct-bone", |_| stretched(CT_BONE, HOUNSFIELD)),
    ("ct-soft-tissue", |_| stretched(CT_SOFT_TISSUE, HOUNSFIELD)),
    ("ct-vessels", |_| stretched(CT_VESSELS, HOUNSFIELD)),
    ("ct-lung", |_| stretched(CT_LUNG, HOUNSFIELD)),
    ("mr", |volume| stretched(MR, signal_range(volume))),
    ("grey", |volume| stretched(GREY, signal_range(volume))),
];

impl TransferFunction {
    /// The names that [`Self::preset`] knows.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.0)
    }

    /// The preset of that name. Those for CT are in Hounsfield units, and the others are fitted to `volume`.
    pub fn preset(name: &str, volume: &Volume) -> Option<Self> {
        PRESETS.iter().find(|preset| preset.0 == name).map(|preset| preset.1(volume))
    }

    /// A value within `range` at which to draw a surface: where opacity first reaches a third of its greatest.
    pub fn surface_value(&self, [least, greatest]: [f32; 2]) -> f32 {
        let values = || (1..1024).map(|index| least + (greatest - least) * index as f32 / 1024.0);
        let most = values().map(|value| self.sample(value).w).fold(0.0, f32::max);
        values().find(|&value| self.sample(value).w >= most / 3.0).unwrap_or(greatest)
    }
}
