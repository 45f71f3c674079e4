//! A transfer function sampled at evenly spaced values, for one volume, and what it leaves visible there.

use glam::{DVec4, Vec4};
use rayon::prelude::*;

use super::{Bricks, TransferFunction, Volume, Voxels};

/// Sixteen cells for each step of an 8-bit volume, which puts every whole value in the middle of one.
const LAST_CELL: usize = 255 * 16;
/// No voxel is taken to be more opaque than this, so that the table's sums keep their precision.
const LEAST_TRANSMITTANCE: f32 = 1.0 / 65536.0;
/// How many of the table's lengths past its ends a value is still told from a more distant one.
const REACH: f32 = 512.0;

/// What is made of the values along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    Blend,
    Maximum,
    /// At this value, or else where the function turns solid.
    Surface(Option<f32>),
}

pub(crate) struct Table {
    low: f32,
    pub span: f32,
    /// Colour in `xyz`, and in `w` optical depth, in halvings for each voxel length.
    cells: Vec<Vec4>,
    reading: Reading,
    /// The value of the isosurface, if there is one.
    pub iso: Option<f32>,
}

impl Table {
    pub const CELLS: u32 = LAST_CELL as u32 + 1;

    pub fn new(volume: &Volume, function: &TransferFunction, reading: Reading) -> Self {
        let iso = reading.iso(volume, function);
        let [low, high] = domain(volume, function, iso);
        let cell = |index: usize| {
            let sample = function.sample(low + (high - low) * (index as f32 / LAST_CELL as f32));
            sample.with_w(-(1.0 - sample.w).clamp(LEAST_TRANSMITTANCE, 1.0).log2())
        };
        Self { low, span: high - low, cells: (0..=LAST_CELL).map(cell).collect(), reading, iso }
    }

    /// The volume's range, without floats so far from the table that they would cost the rest their precision.
    pub fn useful_range(volume: &Volume, function: &TransferFunction, reading: Reading) -> [f32; 2] {
        let [least, greatest] = volume.range();
        if !matches!(volume.voxels(), Voxels::F32(_)) {
            return [least, greatest];
        }
        let [low, high] = domain(volume, function, reading.iso(volume, function));
        [least.max(low - REACH * (high - low)), greatest.min(high + REACH * (high - low))]
    }

    /// Whether 16 bits that span the volume's range have four steps or more for each cell, and each step a length.
    pub fn is_coarser_than_16_bits(volume: &Volume, function: &TransferFunction, reading: Reading) -> bool {
        let ([least, greatest], [low, high]) =
            (volume.range(), domain(volume, function, reading.iso(volume, function)));
        ((greatest - least) / 65535.0).is_normal() && greatest - least <= 4.0 * (high - low)
    }

    /// From 0 at the first cell to 1 at the last.
    pub fn level(&self, value: f32) -> f32 {
        (value - self.low) / self.span
    }

    fn index(&self, value: f32) -> usize {
        ((self.level(value) * LAST_CELL as f32 + 0.5) as u32 as usize).min(LAST_CELL)
    }

    /// The level from which nothing changes.
    pub fn last_change(&self) -> f32 {
        let last = self.cells.iter().rposition(|cell| *cell != self.cells[LAST_CELL]);
        last.map_or(0, |index| index + 1) as f32 / LAST_CELL as f32
    }

    /// The levels between which the sums hold. Past a transparent end they stay as they are, so they hold there too.
    pub fn summed_levels(&self) -> [f32; 2] {
        let reach = |index: usize| if self.iso.is_none() && self.cells[index].w == 0.0 { REACH } else { 0.0 };
        [-reach(0), 1.0 + reach(LAST_CELL)]
    }

    /// Optical depth, and colour times that, summed to a quarter of the way through each cell and then, in a second
    /// row, to three quarters. An isosurface weighs all cells alike, so that transparent values keep their colours.
    pub fn running_sums(&self) -> Vec<Vec4> {
        let weighted = |cell: &Vec4| cell.with_w(1.0).as_dvec4() * f64::from(self.iso.map_or(cell.w, |_| 1.0));
        let row = |part: f64| {
            self.cells.iter().map(weighted).scan(DVec4::ZERO, move |sum, cell| {
                *sum += cell;
                Some((*sum - cell * (1.0 - part)).as_vec4())
            })
        };
        row(0.25).chain(row(0.75)).collect()
    }

    /// A test of whether any cell in a range of values has an optical depth that passes `test`.
    pub fn any(&self, test: impl Fn(f32) -> bool) -> impl Fn(&[f32; 2]) -> bool {
        let mut passed = vec![0u16; LAST_CELL + 2];
        (0..=LAST_CELL).for_each(|index| passed[index + 1] = passed[index] + u16::from(test(self.cells[index].w)));
        move |&[low, high]| low <= high && passed[self.index(high) + 1] > passed[self.index(low)]
    }

    /// For each brick, whether it can change the picture.
    pub fn visible(&self, bricks: &Bricks) -> Vec<bool> {
        let (ranges, shows) = (bricks.ranges.par_iter().with_min_len(1 << 16), self.any(|depth| depth > 0.0));
        match (self.iso, self.reading) {
            (Some(iso), _) => ranges.map(|range| range[1] >= iso - 1e-6 * self.span).collect(),
            // A transparent maximum still hides the values below it.
            (_, Reading::Maximum) => ranges.map(|range| shows(&[f32::MIN, range[1]])).collect(),
            _ => ranges.map(shows).collect(),
        }
    }
}

impl Reading {
    fn iso(self, volume: &Volume, function: &TransferFunction) -> Option<f32> {
        let Self::Surface(given) = self else { return None };
        Some(given.unwrap_or_else(|| function.surface_value(volume.range())))
    }
}

/// The values to tabulate: those that the volume has, unless they reach far past where the function varies.
fn domain(volume: &Volume, function: &TransferFunction, iso: Option<f32>) -> [f32; 2] {
    if matches!(volume.voxels(), Voxels::U8(_)) {
        return [0.0, 255.0].map(|stored| volume.real(stored));
    }
    let look = |sample: Vec4| if iso.is_some() || sample.w > 0.0 { sample } else { Vec4::ZERO };
    let [least, greatest] = volume.range();
    let ends = function.varying_part(look).into_iter().flatten().chain(iso).map(|end| [end; 2]);
    let [first, last] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0; 2]);
    // The constant parts beyond the ends count too, in the mean over a step that starts there.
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
        assert_eq!(Table::useful_range(&volume, &band, Reading::Blend), [492.0 - 24.0 * REACH, 9000.0]);
    }

    #[test]
    fn a_transparent_maximum_is_kept_for_hiding_what_is_below_it() {
        let opacities = vec![(1.0, 0.0), (2.0, 1.0), (3.0, 0.0)];
        let band = TransferFunction { colors: vec![(0.0, Vec3::ONE)], opacities };
        let volume = floats(&[[0.0; 8], [5.0; 8]].concat());
        let visible = |reading| Table::new(&volume, &band, reading).visible(volume.bricks());
        assert_eq!(visible(Reading::Blend), [false, true, false, false]);
        assert_eq!(visible(Reading::Maximum), [false, true, true, true]);
        assert_eq!(visible(Reading::Surface(Some(6.0))), [false; 4]);
    }
}
