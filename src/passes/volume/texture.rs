//! A volume's 3D texture.

use std::sync::Arc;

use glam::{UVec3, Vec2};
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::data::{GradientCode, Stored, Volume, Voxels, pack_gradients, pack_neighbours, with_voxels};
use crate::gpu::Gpu;
use crate::{Error, Result};

/// Drivers refuse larger textures, or address them wrongly.
const MOST_BYTES: u64 = (1 << 31) - (1 << 20);
/// What `sample_at` in `volume/sampling.wgsl` divides a texel's fine channel by, before adding it to the coarse one.
const FINE_SCALE: f32 = 65535.0;

/// How a volume is stored in its texture. With the volume itself, this is the texture's cache key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Storage {
    pub encoding: Encoding,
    pub format: TextureFormat,
    /// Whether floats are first rounded to 16 bits, which leaves room for their gradients.
    pub is_rounded: bool,
}

/// What a texel holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    /// The voxel as it is stored.
    Plain,
    /// The voxel, less the least one, times this whole number.
    Stretched(f32),
    /// The voxel, and the three after it in x and y.
    WithNeighbours,
    /// The voxel and its gradient.
    WithGradient(GradientCode),
    Scaled(Scaled),
}

/// The value, scaled to run from 0 to 1 over `range`. With `gaps`, the second channel holds 0 for NaN and 1 for the
/// rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scaled {
    pub precision: Precision,
    /// Values outside it are stored as its ends.
    pub range: [f32; 2],
    pub gaps: bool,
}

/// How a scaled value is stored. One 16-bit channel would band in a narrow window, so 16-bit formats have a coarse and
/// a fine channel. A GPU may filter to no more than the coarse channel's precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Precision {
    Float32,
    TwoUnorm16,
    TwoFloat16,
}

pub(crate) struct GpuVolume {
    /// What the texture holds: the volume itself, or a coarser one that fits the adapter.
    pub data: Arc<Volume>,
    pub texture: wgpu::Texture,
    /// A filtered texel times x, plus y, is the real value.
    pub value_from_texel: Vec2,
    /// If gradients are stored, (filtered gradient − x) · y is a difference of real values.
    pub value_from_gradient: Option<Vec2>,
    /// Whether some voxels are not finite.
    pub has_gaps: bool,
    pub has_neighbours: bool,
}

impl GpuVolume {
    /// A volume that is too large for the adapter is filtered down until it fits.
    pub fn upload(gpu: &Gpu, original: &Arc<Volume>, storage: Storage) -> Result<Self> {
        let Storage { encoding, format, is_rounded } = storage;
        if is_rounded && let Voxels::F32(values) = original.voxels() {
            return Self::upload(gpu, &Arc::new(rounded(original, values)?), Storage { is_rounded: false, ..storage });
        }
        let texel_bytes = u64::from(format.block_copy_size(None).unwrap_or(16));
        let mut size = original.size().min(UVec3::splat(gpu.limits.max_texture_dimension_3d));
        let mut budget = MOST_BYTES;
        loop {
            while size.as_u64vec3().element_product() * texel_bytes > budget {
                size = halve_finest_axis(original, size);
            }
            let data = if size == original.size() { original.clone() } else { Arc::new(original.reduced(size)?) };
            let bytes = size.as_u64vec3().element_product() * texel_bytes;
            match gpu.checked(|| Self::encode(gpu, data, encoding, format)) {
                // Free memory cannot be queried, so a failed upload is tried again at half the size.
                Err(Error::Driver(_)) if bytes > 1 << 26 => budget = bytes / 2,
                result => return result,
            }
        }
    }

    fn encode(gpu: &Gpu, data: Arc<Volume>, encoding: Encoding, format: TextureFormat) -> Result<Self> {
        let [slope, intercept] = data.rescale();
        let full_scale = full_scale(data.voxels());
        let least = data.stored_range()[0];
        let layer = (data.size().x * data.size().y) as usize;
        let texture = gpu.upload_layers("volume", data.size(), format, |layers, upload| {
            let voxels = layers.start * layer..layers.end * layer;
            with_voxels!(data.voxels(), values => match encoding {
                Encoding::Plain => upload(bytemuck::cast_slice(&values[voxels])),
                Encoding::Stretched(gain) => upload(bytemuck::cast_slice(&stretched(&values[voxels], least, gain))),
                Encoding::WithNeighbours => upload(bytemuck::cast_slice(&pack_neighbours(&values[voxels], data.size()))),
                Encoding::WithGradient(code) => {
                    let mut texels = bytemuck::zeroed_vec(voxels.len());
                    pack_gradients(values, data.size(), code, layers.start, &mut texels);
                    upload(bytemuck::cast_slice(&texels));
                }
                Encoding::Scaled(scaled) => upload(bytemuck::cast_slice(&scaled_texels(&data, &values[voxels], scaled))),
            });
        })?;
        let value_from_texel = match encoding {
            Encoding::Scaled(Scaled { range: [low, high], .. }) => Vec2::new(high - low, low),
            Encoding::Stretched(gain) => Vec2::new(full_scale * slope / gain, data.real(least)),
            _ => Vec2::new(full_scale * slope, intercept),
        };
        let value_from_gradient = match encoding {
            Encoding::WithGradient(code) => Some(Vec2::new(code.bias / full_scale, full_scale * slope / code.gain)),
            _ => None,
        };
        let has_gaps = matches!(encoding, Encoding::Scaled(Scaled { gaps: true, .. }));
        let has_neighbours = encoding == Encoding::WithNeighbours;
        Ok(Self { data, texture, value_from_texel, value_from_gradient, has_gaps, has_neighbours })
    }
}

fn stretched<T: Stored>(values: &[T], least: f32, gain: f32) -> Vec<T> {
    values.par_iter().with_min_len(1 << 16).map(|&stored| T::near((stored.into() - least) * gain)).collect()
}

/// Quantises the values to 16 bits that span their range.
fn rounded(volume: &Volume, values: &[f32]) -> Result<Volume> {
    let ([low, high], [least, greatest]) = (volume.stored_range(), volume.range());
    let round = |stored: f32| u16::near((stored - low) / (high - low) * 65535.0);
    let voxels = values.par_iter().map(|&stored| round(stored)).collect();
    Volume::new(volume.size(), Voxels::U16(voxels), volume.world_from_voxel())?
        .rescaled((greatest - least) / 65535.0, least)
}

/// The stored value that a shader reads as 1.
pub(crate) fn full_scale(voxels: &Voxels) -> f32 {
    match voxels {
        Voxels::U8(_) => 255.0,
        Voxels::I16(_) => 32767.0,
        Voxels::U16(_) => 65535.0,
        Voxels::F32(_) => 1.0,
    }
}

fn split_unorm(value: f32) -> [u16; 2] {
    let levels = f64::from(value) * f64::from(FINE_SCALE);
    [levels as u16, (levels.fract() * 65535.0).round() as u16]
}

fn split_half(value: f32) -> [u16; 2] {
    let coarse = half::f16::from_f32(value);
    [coarse, half::f16::from_f32((value - coarse.to_f32()) * FINE_SCALE)].map(half::f16::to_bits)
}

/// Encodes each voxel as one 32-bit word or, with `gaps`, two.
fn scaled_texels<T: Stored>(volume: &Volume, values: &[T], Scaled { precision, range, gaps }: Scaled) -> Vec<u32> {
    let [low, high] = range.map(f64::from);
    let texel = |&stored: &T| {
        let value = f64::from(volume.real(stored.into()));
        let share = if value > low { ((value - low) / (high - low)).min(1.0) as f32 } else { 0.0 };
        let presence = f32::from(!value.is_nan());
        let split = match precision {
            Precision::Float32 => return [share, presence].map(f32::to_bits),
            Precision::TwoUnorm16 => split_unorm,
            Precision::TwoFloat16 => split_half,
        };
        let [coarse, fine] = split(share);
        bytemuck::cast([coarse, if gaps { split(presence)[0] } else { fine }, fine, 0])
    };
    match gaps {
        true => values.par_iter().map(texel).collect::<Vec<_>>().into_flattened(),
        false => values.par_iter().map(|stored| texel(stored)[0]).collect(),
    }
}

/// Halving the axis with the smallest spacing keeps the voxels as near to cubes as they can be.
fn halve_finest_axis(volume: &Volume, mut size: UVec3) -> UVec3 {
    let spacing = |&axis: &usize| volume.world_from_box().matrix3.col(axis).length() / f64::from(size[axis]);
    let finest = (0..3).filter(|&axis| size[axis] > 1).min_by(|a, b| spacing(a).total_cmp(&spacing(b))).unwrap_or(0);
    size[finest] = size[finest].div_ceil(2);
    size
}
