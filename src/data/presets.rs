//! Transfer functions that are known by name.

use glam::{Vec3, Vec4};

use super::materials::Materials;
use super::{TransferFunction, Volume};

/// A control point: a value, its colour and its opacity.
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

/// A film-like ramp for maximum intensity projection (MIP). Faint parts are lifted, as a few bright ones set the scale.
const GREY: &[Stop] = &[(0.0, [1.0; 3], 0.0), (0.06, [1.0; 3], 0.13), (0.25, [1.0; 3], 0.34), (1.0, [1.0; 3], 1.0)];

/// An opaque object, from the noise of air, at 0, to its soft material, at 1. Cut faces are paler where it is denser.
const SOLID: &[Stop] = &[
    (0.15, [0.93, 0.8, 0.64], 0.0),
    (0.45, [0.93, 0.8, 0.64], 0.45),
    (1.0, [0.86, 0.5, 0.36], 0.9),
    (2.5, [1.0, 0.98, 0.92], 0.9),
];

fn stretched(stops: &[Stop], [at_zero, at_one]: [f32; 2]) -> TransferFunction {
    let value = |stop: &Stop| at_zero + stop.0 * (at_one - at_zero);
    TransferFunction {
        colors: stops.iter().map(|stop| (value(stop), Vec3::from(stop.1))).collect(),
        opacities: stops.iter().map(|stop| (value(stop), stop.2)).collect(),
    }
}

/// Stretches `stops` from the noise of air to the landmark `top`. A constant volume lies at the top of the range.
fn fitted(stops: &[Stop], volume: &Volume, top: fn(&Materials) -> f32) -> TransferFunction {
    let [least, greatest] = volume.range();
    let range = Materials::of(volume).map(|found| [found.air, top(&found)]).filter(|range| range[0] < range[1]);
    stretched(stops, range.unwrap_or([least - least.abs().max(1.0), greatest]))
}

type Preset = fn(&Volume) -> TransferFunction;

const HOUNSFIELD: [f32; 2] = [0.0, 1.0];
const PRESETS: &[(&str, Preset)] = &[
    ("auto", TransferFunction::automatic),
    ("ct-bone", |_| stretched(CT_BONE, HOUNSFIELD)),
    ("ct-soft-tissue", |_| stretched(CT_SOFT_TISSUE, HOUNSFIELD)),
    ("ct-vessels", |_| stretched(CT_VESSELS, HOUNSFIELD)),
    ("ct-lung", |_| stretched(CT_LUNG, HOUNSFIELD)),
    ("mr", |volume| fitted(MR, volume, |found| found.dense.as_ref().map_or(found.soft, |dense| dense.top))),
    ("grey", |volume| fitted(GREY, volume, |found| found.peak)),
    ("ink", |volume| {
        let stops: Vec<_> = GREY.iter().map(|&(value, _, opacity)| (value, [0.0; 3], opacity)).collect();
        fitted(&stops, volume, |found| found.peak)
    }),
    ("solid", |volume| fitted(SOLID, volume, |found| found.soft)),
];

impl TransferFunction {
    /// The names that [`Self::preset`] knows.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.0)
    }

    /// The preset with this name. The CT presets are in Hounsfield units, and the others are fitted to `volume`.
    pub fn preset(name: &str, volume: &Volume) -> Option<Self> {
        PRESETS.iter().find(|preset| preset.0 == name).map(|preset| preset.1(volume))
    }

    /// The default isovalue within the given range: where opacity first reaches a third of its maximum.
    pub(crate) fn surface_value(&self, [least, greatest]: [f32; 2]) -> f32 {
        let varying = self.varying_part(|sample| sample * Vec4::W);
        let varying = varying.map(|ends| ends.map(|end| end.clamp(least, greatest))).filter(|ends| ends[0] < ends[1]);
        let [least, greatest] = varying.unwrap_or([least, greatest]);
        let values = || (1..1024).map(|index| least + (greatest - least) * index as f32 / 1024.0);
        let most = values().map(|value| self.sample(value).w).fold(0.0, f32::max);
        values().find(|&value| self.sample(value).w >= most / 3.0).unwrap_or(greatest)
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec3};

    use super::*;
    use crate::data::Voxels;

    /// Half air, and the rest mostly flesh, with some bone.
    fn scan([air, flesh, bone]: [f32; 3]) -> Volume {
        let values = [vec![air; 500], vec![flesh; 400], vec![bone; 100]].concat();
        Volume::with_spacing(UVec3::splat(10), Voxels::F32(values), DVec3::ONE).unwrap()
    }

    #[test]
    fn every_preset_is_in_order_and_hides_air() {
        let ct = scan([-1000.0, 40.0, 900.0]);
        for name in TransferFunction::preset_names() {
            let function = TransferFunction::preset(name, &ct).unwrap();
            assert!(function.colors.is_sorted_by_key(|point| point.0), "{name}");
            assert!(function.opacities.is_sorted_by_key(|point| point.0), "{name}");
            assert_eq!(function.sample(-1000.0).w, 0.0, "{name}");
        }
        assert_eq!(TransferFunction::preset("bone", &ct), None);
    }

    #[test]
    fn ct_presets_show_their_own_tissue_and_not_what_would_cover_it() {
        let ct = scan([-1000.0, 40.0, 900.0]);
        for (name, shown, hidden) in [
            ("ct-bone", 700.0, 60.0),
            ("ct-vessels", 300.0, 60.0),
            ("ct-lung", -600.0, 60.0),
            ("ct-soft-tissue", 60.0, -800.0),
        ] {
            let function = TransferFunction::preset(name, &ct).unwrap();
            assert!(function.sample(shown).w > 0.03 && function.sample(hidden).w == 0.0, "{name}");
        }
    }

    #[test]
    fn fitted_presets_look_the_same_in_any_unit() {
        for name in ["auto", "mr", "grey", "ink", "solid"] {
            let [small, large] = [1e-3, 1e3].map(|unit| {
                TransferFunction::preset(name, &scan([0.0, 5.0 * unit, 9.0 * unit])).unwrap().sample(6.0 * unit)
            });
            assert!(small.w > 0.0 && small.abs_diff_eq(large, 1e-4), "{name}: {small} and {large}");
        }
    }

    #[test]
    fn a_surface_lies_a_third_of_the_way_up_whatever_the_outliers() {
        let ramp = TransferFunction { colors: vec![], opacities: vec![(100.0, 0.0), (400.0, 0.6)] };
        for range in [[0.0, 1000.0], [-1e30, 1e30]] {
            assert!((ramp.surface_value(range) - 200.0).abs() < 1.0, "{range:?}");
        }
    }
}
