//! The histogram of a volume's values.

use super::Volume;
use super::materials::sample_rows;
use super::volume::{Voxels, with_voxels};

/// A histogram of only a sample of the voxels, so that it takes milliseconds at any size.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Histogram {
    /// The real values at the first bin's start and the last bin's end. A few outliers may lie outside.
    pub range: [f32; 2],
    /// The count in each bin. The bins have equal width.
    pub counts: Vec<u32>,
}

impl Histogram {
    /// Uses at most `most_bins` bins. For integer voxels their width is a whole number, which avoids a comb pattern.
    pub fn of(volume: &Volume, most_bins: usize) -> Self {
        let width = volume.size().x as usize;
        let mut values = with_voxels!(volume.voxels(), all => sample_rows(all, width, width.div_ceil(2048))).concat();
        values.sort_unstable_by(f32::total_cmp);
        let [least, greatest] = volume.stored_range();
        let outliers = values.len() / 2000;
        let usual = &values[outliers..values.len() - outliers];
        let [low, high] = match *usual {
            [low, .., high] if low < high => [least.max(low - (high - low) / 2.0), greatest.min(high + (high - low))],
            _ => [least, greatest],
        };
        let (start, step, bins) = if matches!(volume.voxels(), Voxels::F32(_)) && low < high {
            (low, high / most_bins as f32 - low / most_bins as f32, most_bins)
        } else {
            let numbers = high.ceil() - low.floor() + 1.0;
            let step = (numbers / most_bins as f32).ceil();
            (low.floor() - 0.5, step, (numbers / step).ceil() as usize)
        };
        let mut counts = vec![0; bins];
        for value in values.into_iter().filter(|value| (low..=high).contains(value)) {
            counts[(((value - start) / step) as usize).min(bins - 1)] += 1;
        }
        Self { range: [start, start + step * bins as f32].map(|stored| volume.real(stored)), counts }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec3};

    use super::*;

    fn volume(voxels: Voxels) -> Volume {
        Volume::with_spacing(UVec3::new(30, 10, 10), voxels, DVec3::ONE).unwrap()
    }

    #[test]
    fn whole_numbers_fill_their_bins_evenly_and_the_range_is_in_real_values() {
        let ramp = volume(Voxels::I16((0..3000).map(|index| index % 300).collect())).rescaled(2.0, -1000.0).unwrap();
        assert_eq!(Histogram::of(&ramp, 128), Histogram { range: [-1001.0, -401.0], counts: vec![30; 100] });
    }

    #[test]
    fn one_wild_voxel_does_not_squeeze_the_rest_into_one_bin() {
        let values = (0..3000).map(|index| if index == 7 { 1e30 } else { index as f32 / 3000.0 });
        let histogram = Histogram::of(&volume(Voxels::F32(values.collect())), 100);
        assert!(histogram.range[1] < 2.1, "{:?}", histogram.range);
        assert_eq!(histogram.counts.iter().sum::<u32>(), 2999);
    }

    #[test]
    fn a_constant_or_empty_volume_has_a_range_of_some_width() {
        for (value, count) in [(5.0, 3000), (f32::NAN, 0)] {
            let histogram = Histogram::of(&volume(Voxels::F32(vec![value; 3000])), 100);
            assert!(histogram.range[0] < histogram.range[1]);
            assert_eq!(histogram.counts, [count]);
        }
    }
}
