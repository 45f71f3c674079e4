//! Classifies a volume's values as air, a soft material and a dense material, from a sample of its rows.

use super::Volume;
use super::volume::with_voxels;

/// Landmarks among a volume's values, in rising order.
pub(super) struct Materials {
    /// The highest value of air, including its noise.
    pub air: f32,
    /// The mean of the soft material, such as flesh or a casting.
    pub soft: f32,
    /// `None` where the whole object has one value.
    pub dense: Option<Dense>,
    /// The maximum, ignoring a few outliers.
    pub peak: f32,
    /// The object's typical thickness in voxels: the median over the rows that meet it.
    pub thickness: f32,
}

/// The denser part of the object, such as bone or steel.
pub(super) struct Dense {
    pub start: f32,
    pub mean: f32,
    /// The 98th percentile.
    pub top: f32,
}

impl Materials {
    /// Returns `None` if the volume is constant.
    pub fn of(volume: &Volume) -> Option<Self> {
        let width = volume.size().x as usize;
        let step = width.div_ceil(2048);
        let mut rows = with_voxels!(volume.voxels(), values => sample_rows(values, width, step));
        rows.iter_mut().flatten().for_each(|value| *value = volume.real(*value));
        // Adding the volume's minimum and maximum separates the object from air even if every sampled row missed it.
        let mut values: Vec<f32> = rows.iter().flatten().copied().chain(volume.range()).collect();
        values.sort_unstable_by(f32::total_cmp);
        let values = without_outliers(without_padding(&values));

        let (air, object) = otsu_split(values)?;
        let air = end_of_noise(air, air[air.len() - 1].midpoint(object[0]));
        let (soft, dense) = otsu_split(object).map_or((object, None), |(soft, dense)| (soft, Some(dense)));
        let dense = dense.map(|dense| Dense { start: dense[0], mean: mean(dense), top: quantile(dense, 0.98) });

        let hits = rows.iter().map(|row| row.iter().filter(|&&value| value > air).count() * step);
        let mut hits: Vec<_> = hits.filter(|&hits| hits > 0).collect();
        hits.sort_unstable();
        let thickness = hits.get(hits.len() / 2).map_or(1.0, |&hits| hits as f32);
        Some(Self { air, soft: mean(soft), dense, peak: values[values.len() - 1], thickness })
    }
}

/// Samples every `step`th value, if finite, of some rows. Golden-ratio spacing avoids aliasing with the slices.
pub(super) fn sample_rows<T: Copy + Into<f32>>(values: &[T], width: usize, step: usize) -> Vec<Vec<f32>> {
    const SAMPLES: usize = 1 << 18;
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let rows = values.len() / width;
    let wanted = rows.min(SAMPLES / width.div_ceil(step).max(16));
    let sample = |index: usize| {
        let row = if wanted == rows { index } else { ((index as f64 * GOLDEN).fract() * rows as f64) as usize };
        values[row * width..][..width].iter().step_by(step).map(|&v| v.into()).filter(|v: &f32| v.is_finite()).collect()
    };
    (0..wanted).map(sample).collect()
}

/// Drops the padding that CT scanners put outside their field of view: one value far below air's −1000 HU.
fn without_padding(sorted: &[f32]) -> &[f32] {
    const LOWEST_AIR: f32 = -1200.0;
    let rest = &sorted[sorted.partition_point(|&value| value == sorted[0])..];
    let is_padded = sorted[0] < LOWEST_AIR && rest.first().is_some_and(|next| (LOWEST_AIR..-900.0).contains(next));
    if is_padded { rest } else { sorted }
}

/// Drops the extreme values, since a few outliers would otherwise be taken for the whole object.
fn without_outliers(sorted: &[f32]) -> &[f32] {
    let outliers = sorted.len().div_ceil(10_000).min((sorted.len() - 1) / 2);
    let usual = &sorted[outliers..sorted.len() - outliers];
    if usual.first() < usual.last() { usual } else { sorted }
}

/// Otsu's method: splits the values into the two classes with the greatest between-class variance.
fn otsu_split(sorted: &[f32]) -> Option<(&[f32], &[f32])> {
    let overall = precise_mean(sorted);
    let (mut deviation, mut best) = (0.0, None);
    for (below, &[value, next]) in (1..).zip(sorted.array_windows()) {
        deviation += f64::from(value) - overall;
        if value < next {
            let variance = deviation * deviation / (below as f64 * (sorted.len() - below) as f64);
            let keeps_best = best.is_some_and(|(most, _)| most >= variance);
            if !keeps_best {
                best = Some((variance, below));
            }
        }
    }
    best.map(|(_, below)| sorted.split_at(below))
}

/// The air's mean plus three standard deviations, clamped to between 30% and 100% of the way to `border`.
///
/// Faint parts, such as leaves and small vessels, lie well below `border`, which is Otsu's threshold.
fn end_of_noise(air: &[f32], border: f32) -> f32 {
    let mean = precise_mean(air);
    let variance = air.iter().map(|&value| (f64::from(value) - mean).powi(2)).sum::<f64>() / air.len() as f64;
    let gap = f64::from(border) - mean;
    (mean + (3.0 * variance.sqrt()).max(0.3 * gap).min(gap)) as f32
}

fn precise_mean(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64
}

fn mean(values: &[f32]) -> f32 {
    precise_mean(values) as f32
}

fn quantile(sorted: &[f32], fraction: f32) -> f32 {
    sorted[((sorted.len() - 1) as f32 * fraction).ceil() as usize]
}
