//! Changes to a transfer function's points.

use glam::{DVec2, Vec3};

use crate::data::TransferFunction;
use crate::scene::{TransferPoints, VolumeObject};
use crate::{Assets, Result};

/// More points than this cannot be told apart in the editor.
const MAX_POINTS: usize = 24;
/// How many times wider a window becomes for a drag of the picture's height.
const WIDENING_PER_HEIGHT: f64 = 4.0;

/// The function that `object` is drawn with, in few enough points to edit by hand.
pub fn editable(object: &VolumeObject, assets: &Assets) -> Result<TransferFunction> {
    let function = &**assets.transfer(object)?;
    if object.points.is_some() {
        return Ok(function.clone());
    }
    // Compare square roots, since a small change in a low opacity is as visible as a large change in a high one.
    let opacity_gap = |value: f32, opacity: f32, [(x0, y0), (x1, y1)]: [(f32, f32); 2]| {
        ((y0 + (y1 - y0) * (value - x0) / (x1 - x0)).max(0.0).sqrt() - opacity.sqrt()).abs()
    };
    let color_gap = |value: f32, color: Vec3, [(x0, y0), (x1, y1)]: [(f32, Vec3); 2]| {
        y0.lerp(y1, (value - x0) / (x1 - x0)).distance(color)
    };
    Ok(TransferFunction {
        colors: simplified(function.colors.clone(), color_gap),
        opacities: simplified(function.opacities.clone(), opacity_gap),
    })
}

/// Stores `function` in the object as explicit points, in place of its preset or file.
pub fn adopt(object: &mut VolumeObject, function: TransferFunction) -> Result<()> {
    object.points = Some(TransferPoints::new(function)?);
    object.transfer = None;
    Ok(())
}

/// Repeatedly drops the point nearest to the line between its neighbours, until at most `MAX_POINTS` are left.
fn simplified<T: Copy>(mut points: Vec<(f32, T)>, gap: impl Fn(f32, T, [(f32, T); 2]) -> f32) -> Vec<(f32, T)> {
    const MAX_CANDIDATES: usize = 512;
    let stride = points.len().div_ceil(MAX_CANDIDATES).max(1);
    let last = points.len().saturating_sub(1);
    points = (0..).zip(points).filter(|(index, _)| index % stride == 0 || *index == last).map(|kept| kept.1).collect();
    let is_crowded = points.len() > MAX_POINTS;
    loop {
        let gaps = points.array_windows().map(|&[before, (value, own), after]| gap(value, own, [before, after]).abs());
        match gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, gap)) if points.len() > MAX_POINTS || is_crowded && gap < 1e-3 => points.remove(index + 1),
            _ => return points,
        };
    }
}

fn values(function: &mut TransferFunction) -> impl Iterator<Item = &mut f32> {
    let colors = function.colors.iter_mut().map(|point| &mut point.0);
    colors.chain(function.opacities.iter_mut().map(|point| &mut point.0))
}

/// The range of values from a transfer function's first point to its last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The centre of the range.
    pub level: f32,
    pub width: f32,
}

impl Window {
    pub fn of(function: &TransferFunction) -> Self {
        let all = function.colors.iter().map(|point| point.0).chain(function.opacities.iter().map(|point| point.0));
        let [low, high] = all.fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)]);
        Self { level: low.midpoint(high), width: high - low }
    }

    /// Returns the window shifted by `drag.x * span`, and widened by an upward drag.
    pub fn dragged(self, drag: DVec2, span: f32) -> Self {
        Self { level: self.level + drag.x as f32 * span, width: self.width * WIDENING_PER_HEIGHT.powf(drag.y) as f32 }
    }

    /// Rescales the function's points to this window, but never so narrowly that rounding merges them.
    pub fn fit(self, function: &mut TransferFunction) {
        let old = Self::of(function);
        let width = self.width.max((self.level.abs() * 1e-4).min(old.width));
        let stretch = if old.width > 0.0 && width > 0.0 { width / old.width } else { 1.0 };
        values(function).for_each(|value| *value = self.level + (*value - old.level) * stretch);
    }
}

/// Inserts a point in sorted order, and returns its index.
pub fn insert<T>(points: &mut Vec<(f32, T)>, point: (f32, T)) -> usize {
    let index = points.partition_point(|other| other.0 <= point.0);
    points.insert(index, point);
    index
}

/// Moves a point to `value`, clamped between its neighbours.
pub fn slide<T>(points: &mut [(f32, T)], index: usize, value: f32) {
    let low = points[..index].last().map_or(f32::MIN, |point| point.0);
    let high = points.get(index + 1).map_or(f32::MAX, |point| point.0);
    points[index].0 = value.max(low).min(high);
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec3};

    use super::*;
    use crate::data::{Volume, Voxels};

    #[test]
    fn a_table_is_thinned_to_its_corners() {
        let entries = || (0..256).map(|entry| entry as f32);
        let table = TransferFunction {
            colors: entries().map(|value| (value, Vec3::splat(value / 255.0))).collect(),
            opacities: entries().map(|value| (value, (1.0 - (value - 100.0).abs() / 20.0).max(0.0))).collect(),
        };
        let mut assets = Assets::default();
        assets.insert_volume("scan", Volume::with_spacing(UVec3::ONE, Voxels::U8(vec![0]), DVec3::ONE).unwrap());
        assets.insert_transfer("table.json", table);
        let object = VolumeObject { transfer: Some("table.json".into()), ..VolumeObject::new("scan") };
        let function = editable(&object, &assets).unwrap();
        assert_eq!(function.colors, [(0.0, Vec3::ZERO), (255.0, Vec3::ONE)]);
        assert_eq!(function.opacities, [(0.0, 0.0), (80.0, 0.0), (100.0, 1.0), (120.0, 0.0), (255.0, 0.0)]);
    }

    #[test]
    fn a_window_moves_colours_and_opacities_together_and_never_collapses() {
        let mut function =
            TransferFunction { colors: vec![(150.0, Vec3::X)], opacities: vec![(100.0, 0.0), (300.0, 1.0)] };
        assert_eq!(Window::of(&function), Window { level: 200.0, width: 200.0 });
        Window { level: 40.0, width: 400.0 }.fit(&mut function);
        assert_eq!(values(&mut function).map(|value| *value).collect::<Vec<_>>(), [-60.0, -160.0, 240.0]);
        Window { level: 40.0, width: -5.0 }.fit(&mut function);
        assert!(function.opacities[0].0 < function.colors[0].0 && function.colors[0].0 < function.opacities[1].0);
    }
}
