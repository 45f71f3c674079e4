//! A transfer function as a lookup table for one volume, with its pre-integration and its classification of bricks.

use glam::{DVec4, Vec4};
use rayon::prelude::*;

use super::{Bricks, TransferFunction, Volume, Voxels};

/// Sixteen cells for each step of an 8-bit volume, which puts every whole value in the middle of one.
const LAST_CELL: usize = 255 * 16;
/// Limits a voxel's opacity, so that the pre-integrated sums keep their precision.
const LEAST_TRANSMITTANCE: f32 = 1.0 / 65536.0;
/// How far past the table's ends values are still told apart, in multiples of the table's span.
const REACH: f32 = 512.0;

/// How the samples along a ray are combined: by compositing, maximum intensity projection (MIP) or an isosurface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RayMode {
    Composite,
    Mip,
    /// An isosurface at this value, or by default where the transfer function becomes opaque.
    Isosurface(Option<f32>),
}

pub(crate) struct Table {
    low: f32,
    pub span: f32,
    /// Colour in `xyz`, and in `w` the base-2 optical depth per voxel length.
    cells: Vec<Vec4>,
    ray_mode: RayMode,
    /// The value of the isosurface, if there is one.
    pub iso: Option<f32>,
}

impl Table {
    pub const CELLS: u32 = LAST_CELL as u32 + 1;

    pub fn new(volume: &Volume, function: &TransferFunction, ray_mode: RayMode) -> Self {
        let iso = ray_mode.iso(volume, function);
        let [low, high] = domain(volume, function, iso);
        let cell = |index: usize| {
            let sample = function.sample(low + (high - low) * (index as f32 / LAST_CELL as f32));
            sample.with_w(-(1.0 - sample.w).clamp(LEAST_TRANSMITTANCE, 1.0).log2())
        };
        Self { low, span: high - low, cells: (0..=LAST_CELL).map(cell).collect(), ray_mode, iso }
    }

    /// The volume's range. For floats, it is clipped near the table, so that distant values cost no precision.
    pub fn useful_range(volume: &Volume, function: &TransferFunction, ray_mode: RayMode) -> [f32; 2] {
        let [least, greatest] = volume.range();
        if !matches!(volume.voxels(), Voxels::F32(_)) {
            return [least, greatest];
        }
        let [low, high] = domain(volume, function, ray_mode.iso(volume, function));
        [least.max(low - REACH * (high - low)), greatest.min(high + REACH * (high - low))]
    }

    /// Whether quantising the volume's range to 16 bits gives four or more steps for each cell, without underflow.
    pub fn is_coarser_than_16_bits(volume: &Volume, function: &TransferFunction, ray_mode: RayMode) -> bool {
        let ([least, greatest], [low, high]) =
            (volume.range(), domain(volume, function, ray_mode.iso(volume, function)));
        ((greatest - least) / 65535.0).is_normal() && greatest - least <= 4.0 * (high - low)
    }

    /// Maps `value` to its level: 0 at the first cell and 1 at the last.
    pub fn level(&self, value: f32) -> f32 {
        (value - self.low) / self.span
    }

    fn index(&self, value: f32) -> usize {
        ((self.level(value) * LAST_CELL as f32 + 0.5) as u32 as usize).min(LAST_CELL)
    }

    /// The level above which the table is constant.
    pub fn last_change(&self) -> f32 {
        let last = self.cells.iter().rposition(|cell| *cell != self.cells[LAST_CELL]);
        last.map_or(0, |index| index + 1) as f32 / LAST_CELL as f32
    }

    /// The levels between which the running sums are valid. They stay valid past a transparent end, being constant.
    pub fn summed_levels(&self) -> [f32; 2] {
        let reach = |index: usize| if self.iso.is_none() && self.cells[index].w == 0.0 { REACH } else { 0.0 };
        [-reach(0), 1.0 + reach(LAST_CELL)]
    }

    /// The pre-integration table: prefix sums of colour × optical depth and of optical depth, up to ¼ of each cell in
    /// row 0 and ¾ in row 1. An isosurface weights all cells equally, so that transparent values keep their colours.
    pub fn preintegrated(&self) -> Vec<Vec4> {
        let weighted = |cell: &Vec4| cell.with_w(1.0).as_dvec4() * f64::from(self.iso.map_or(cell.w, |_| 1.0));
        let row = |part: f64| {
            self.cells.iter().map(weighted).scan(DVec4::ZERO, move |sum, cell| {
                *sum += cell;
                Some((*sum - cell * (1.0 - part)).as_vec4())
            })
        };
        row(0.25).chain(row(0.75)).collect()
    }

    /// Returns a predicate on a range of values: whether any cell in it has an optical depth that passes `test`.
    pub fn any(&self, test: impl Fn(f32) -> bool) -> impl Fn(&[f32; 2]) -> bool {
        let mut passed = vec![0u16; LAST_CELL + 2];
        (0..=LAST_CELL).for_each(|index| passed[index + 1] = passed[index] + u16::from(test(self.cells[index].w)));
        move |&[low, high]| low <= high && passed[self.index(high) + 1] > passed[self.index(low)]
    }

    /// Classifies the bricks for empty-space skipping: true for each brick that can change the picture.
    pub fn visible(&self, bricks: &Bricks) -> Vec<bool> {
        let (ranges, shows) = (bricks.ranges.par_iter().with_min_len(1 << 16), self.any(|depth| depth > 0.0));
        match (self.iso, self.ray_mode) {
            (Some(iso), _) => ranges.map(|range| range[1] >= iso - 1e-6 * self.span).collect(),
            // In a MIP, a maximum that is transparent still hides the lower values along its ray.
            (_, RayMode::Mip) => ranges.map(|range| shows(&[f32::MIN, range[1]])).collect(),
            _ => ranges.map(shows).collect(),
        }
    }
}

impl RayMode {
    fn iso(self, volume: &Volume, function: &TransferFunction) -> Option<f32> {
        let RayMode::Isosurface(given) = self else { return None };
        Some(given.unwrap_or_else(|| function.surface_value(volume.range())))
    }
}

/// The range to tabulate: the volume's range, clipped to a margin around the part where the function varies.
fn domain(volume: &Volume, function: &TransferFunction, iso: Option<f32>) -> [f32; 2] {
    if matches!(volume.voxels(), Voxels::U8(_)) {
        // Both spans divide the number of cells. A mask would get only sixteen cells of the longer one.
        let [least, greatest] = volume.stored_range();
        let stored = if greatest - least <= 15.0 { [least, least + 15.0] } else { [0.0, 255.0] };
        return stored.map(|stored| volume.real(stored));
    }
    let look = |sample: Vec4| if iso.is_some() || sample.w > 0.0 { sample } else { Vec4::ZERO };
    let [least, greatest] = volume.range();
    let ends = function.varying_part(look).into_iter().flatten().chain(iso).map(|end| [end; 2]);
    let [first, last] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0; 2]);
    // The constant parts beyond the ends matter too, for pre-integrating a step that starts there.
    let margin = if first < last { last - first } else { first.abs().max(1.0) };
    let [low, high] = [first - margin, last + margin].map(|end| end.clamp(least, greatest));
    [low, if low < high { high } else { low + low.abs().max(1.0) }]
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec3, Vec3};

    use super::*;

    fn floats(values: &[f32]) -> Volume {
        Volume::with_spacing(UVec3::new(values.len() as u32, 1, 1), Voxels::F32(values.into()), DVec3::ONE).unwrap()
    }

    #[test]
    fn the_table_is_spent_on_where_the_function_varies() {
        let opacities = vec![(0.0, 0.0), (500.0, 0.0), (504.0, 0.5), (508.0, 0.0), (9000.0, 0.0)];
        let band = TransferFunction { colors: vec![(0.0, Vec3::X), (9000.0, Vec3::Y)], opacities };
        let volume = floats(&[-3e38, 0.0, 9000.0]);
        assert_eq!(domain(&volume, &band, None), [492.0, 516.0]);
        assert_eq!(Table::useful_range(&volume, &band, RayMode::Composite), [492.0 - 24.0 * REACH, 9000.0]);
    }

    #[test]
    fn a_transparent_maximum_is_kept_for_hiding_what_is_below_it() {
        let opacities = vec![(1.0, 0.0), (2.0, 1.0), (3.0, 0.0)];
        let band = TransferFunction { colors: vec![(0.0, Vec3::ONE)], opacities };
        let volume = floats(&[[0.0; 8], [5.0; 8]].concat());
        let visible = |ray_mode| Table::new(&volume, &band, ray_mode).visible(volume.bricks());
        assert_eq!(visible(RayMode::Composite), [false, true, false, false]);
        assert_eq!(visible(RayMode::Mip), [false, true, true, true]);
        assert_eq!(visible(RayMode::Isosurface(Some(6.0))), [false; 4]);
    }
}
