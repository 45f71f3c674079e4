//! Pictures with three samples in each pixel, which become the channels red, green and blue.

use super::elements::DataSet;
use super::tags;
use crate::data::Stored;
use crate::formats::Parsed;

/// How a frame's samples stand for colours, once any compression is undone.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ColorLayout {
    /// Whether all the first samples come before all the second ones.
    pub is_planar: bool,
    /// Whether the samples are luminance and chrominance.
    pub is_ycbcr: bool,
    /// Whether each two pixels of a row share their chrominance, as Y Y Cb Cr.
    pub is_subsampled: bool,
}

impl ColorLayout {
    /// Reads the layout from the header. Returns `None` if a pixel has one sample.
    pub fn of(data: &DataSet) -> Parsed<Option<Self>> {
        match (data.short(tags::SAMPLES_PER_PIXEL).unwrap_or(1), data.values.text(tags::PHOTOMETRIC).as_str()) {
            (..=1, _) => Ok(None),
            // JPEG 2000 undoes its own two transforms.
            (3, kind @ ("RGB" | "YBR_RCT" | "YBR_ICT" | "YBR_FULL" | "YBR_FULL_422")) => Ok(Some(Self {
                is_planar: data.short(tags::PLANAR_CONFIGURATION) == Some(1),
                is_ycbcr: kind.starts_with("YBR_FULL"),
                is_subsampled: kind == "YBR_FULL_422",
            })),
            (samples, kind) => {
                Err(format!("its colours are `{}` in {samples} samples, which is not read", kind.escape_debug()))
            }
        }
    }

    /// The number of samples that are stored for each pixel.
    pub fn samples(self) -> usize {
        if self.is_subsampled { 2 } else { 3 }
    }

    /// Extracts red, green or blue from a frame's `samples`, which have `bits` bits each.
    pub fn channel<T: Stored>(self, samples: &[T], channel: usize, bits: u16) -> Vec<T> {
        /// What Cb and Cr each add to red, green and blue, by ITU-R BT.601.
        const WEIGHTS: [[f32; 2]; 3] = [[0.0, 1.402], [-0.344_136, -0.714_136], [1.772, 0.0]];
        let (count, middle) = (samples.len() / self.samples(), (f32::from(bits) - 1.0).exp2());
        let sample = |pixel: usize, index: usize| match self {
            Self { is_subsampled: true, .. } => samples[pixel / 2 * 4 + if index == 0 { pixel % 2 } else { 1 + index }],
            Self { is_planar: true, .. } => samples[index * count + pixel],
            _ => samples[3 * pixel + index],
        };
        let from_ycbcr = |pixel| {
            let ([luminance, cb, cr], [of_cb, of_cr]) =
                ([0, 1, 2].map(|index| sample(pixel, index).into()), WEIGHTS[channel]);
            T::near((luminance + of_cb * (cb - middle) + of_cr * (cr - middle)).clamp(0.0, 2.0 * middle - 1.0))
        };
        if self.is_ycbcr {
            (0..count).map(from_ycbcr).collect()
        } else {
            (0..count).map(|pixel| sample(pixel, channel)).collect()
        }
    }
}
