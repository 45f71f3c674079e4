//! A volume's 3D texture.

use std::sync::Arc;

use glam::{UVec3, Vec2};
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::data::{
    GradientCode, Stored, Table, TransferFunction, Volume, Voxels, pack_gradients, pack_neighbours, with_voxels,
};
use crate::gpu::Gpu;
use crate::scene::VolumeObject;
use crate::{Error, Result};

/// Drivers refuse larger textures, or address them wrongly.
const MOST_BYTES: u64 = (1 << 31) - (1 << 20);
/// Past this, gradients are not worth their memory.
const MOST_BYTES_WITH_GRADIENTS: u64 = 1 << 30;
/// What `sample_at` in `lib/volume.wgsl` divides a texel's refining channel by before adding it to the first.
const FINE_SCALE: f32 = 65535.0;

const FILTERABLE: wgpu::TextureFormatFeatureFlags = wgpu::TextureFormatFeatureFlags::FILTERABLE;

/// What a texel holds.
#[derive(Clone, Copy)]
enum Encoding {
    /// The voxel as it is stored.
    Plain,
    /// That, and the three after it in x and y.
    WithNeighbours,
    /// That, and its gradient.
    WithGradient(GradientCode),
    Scaled(Scaled),
}

/// The value scaled to run from 0 to 1 over `range`. With `gaps`, the second channel holds 0 for NaN and 1 for the rest.
#[derive(Clone, Copy)]
struct Scaled {
    /// Without floats, two 16-bit channels, since one would band in a narrow window. A GPU may filter to no more than
    /// the first one's precision.
    split: Option<fn(f32) -> [u16; 2]>,
    range: [f32; 2],
    gaps: bool,
}

/// All that a texture depends on, besides the volume.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Storage {
    /// Whether gradients are worth storing.
    gradients: bool,
    /// Values outside it are stored as its ends.
    range: [f32; 2],
    /// Floats are rounded to 16 bits, which leaves room for their gradients.
    is_rounded: bool,
}

impl Storage {
    pub fn new(gpu: &Gpu, volume: &Volume, function: &TransferFunction, object: &VolumeObject) -> Self {
        // A GPU takes six more samples for a gradient in its stride. A software driver takes five times as long.
        // A maximum is not lit, but a large volume takes seconds to upload again when its mode changes.
        let is_large = volume.size().as_u64vec3().element_product() > 1 << 25;
        let gradients = gpu.is_software() && if is_large { object.shade } else { object.is_lit() };
        let is_rounded = matches!(volume.voxels(), Voxels::F32(_))
            && gradients
            && !has_room_for(gpu, volume, TextureFormat::Rgba32Float)
            && has_room_for(gpu, volume, TextureFormat::Rgba16Unorm)
            && Table::is_coarser_than_16_bits(volume, function, object.reading());
        Self { gradients, range: Table::useful_range(volume, function, object.reading()), is_rounded }
    }
}

pub(crate) struct GpuVolume {
    /// What the texture holds: the volume itself, or a coarser one that fits the adapter.
    pub data: Arc<Volume>,
    pub(super) original_size: UVec3,
    pub(super) texture: wgpu::Texture,
    /// A filtered texel times x, plus y, is the real value.
    pub(super) value_from_texel: Vec2,
    /// A filtered gradient less x, times y, is a difference of real values.
    pub(super) value_from_gradient: Option<Vec2>,
    pub(super) has_gaps: bool,
    pub(super) has_neighbours: bool,
}

impl GpuVolume {
    /// A volume that is too large for the adapter is filtered down until it fits.
    pub fn upload(gpu: &Gpu, original: &Arc<Volume>, storage: Storage) -> Result<Self> {
        let gaps = matches!(original.voxels(), Voxels::F32(values) if values.par_chunks(1 << 16).any(|chunk| !all_finite(chunk)));
        if let (Voxels::F32(values), true) = (original.voxels(), storage.is_rounded && !gaps) {
            let rounded = Arc::new(rounded(original, values)?);
            return Self::upload(gpu, &rounded, Storage { range: rounded.range(), is_rounded: false, ..storage });
        }
        let (encoding, format) = choose(gpu, original, storage, gaps);
        let texel_bytes = u64::from(format.block_copy_size(None).unwrap_or(16));
        let mut size = original.size().min(UVec3::splat(gpu.limits.max_texture_dimension_3d));
        let mut budget = MOST_BYTES;
        loop {
            while size.as_u64vec3().element_product() * texel_bytes > budget {
                size = halve_finest_axis(original, size);
            }
            let data = if size == original.size() { original.clone() } else { Arc::new(original.reduced(size)?) };
            let bytes = size.as_u64vec3().element_product() * texel_bytes;
            match gpu.checked(|| Self::encode(gpu, data, original.size(), encoding, format)) {
                // The adapter's free memory cannot be asked for, only run into.
                Err(Error::Driver(_)) if bytes > 1 << 26 => budget = bytes / 2,
                result => return result,
            }
        }
    }

    fn encode(
        gpu: &Gpu,
        data: Arc<Volume>,
        original_size: UVec3,
        encoding: Encoding,
        format: TextureFormat,
    ) -> Result<Self> {
        let [slope, intercept] = data.rescale();
        let full_scale = full_scale(data.voxels());
        let layer = (data.size().x * data.size().y) as usize;
        let texture = gpu.upload_layers("volume", data.size(), format, |layers, upload| {
            let voxels = layers.start * layer..layers.end * layer;
            with_voxels!(data.voxels(), values => match encoding {
                Encoding::Plain => upload(bytemuck::cast_slice(&values[voxels])),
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
            _ => Vec2::new(full_scale * slope, intercept),
        };
        let value_from_gradient = match encoding {
            Encoding::WithGradient(code) => Some(Vec2::new(code.bias / full_scale, full_scale * slope / code.gain)),
            _ => None,
        };
        let has_gaps = matches!(encoding, Encoding::Scaled(Scaled { gaps: true, .. }));
        Ok(Self {
            data,
            original_size,
            texture,
            value_from_texel,
            value_from_gradient,
            has_gaps,
            has_neighbours: matches!(encoding, Encoding::WithNeighbours),
        })
    }
}

/// The same values, in 16 bits that span their range.
fn rounded(volume: &Volume, values: &[f32]) -> Result<Volume> {
    let ([low, high], [least, greatest]) = (volume.stored_range(), volume.range());
    let round = |stored: f32| u16::near((stored - low) / (high - low) * 65535.0);
    let voxels = values.par_iter().map(|&stored| round(stored)).collect();
    Volume::new(volume.size(), Voxels::U16(voxels), volume.world_from_voxel())?
        .rescaled((greatest - least) / 65535.0, least)
}

/// With no early exit, so that it vectorises.
fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}

/// The stored value that a shader reads as 1.
fn full_scale(voxels: &Voxels) -> f32 {
    match voxels {
        Voxels::U8(_) => 255.0,
        Voxels::I16(_) => 32767.0,
        Voxels::U16(_) => 65535.0,
        Voxels::F32(_) => 1.0,
    }
}

/// Whether a texture of four channels is worth having.
fn has_room_for(gpu: &Gpu, volume: &Volume, fourfold: TextureFormat) -> bool {
    let bytes = volume.size().as_u64vec3().element_product() * u64::from(fourfold.block_copy_size(None).unwrap_or(16));
    gpu.is_software() && bytes <= MOST_BYTES_WITH_GRADIENTS && gpu.format_allows(fourfold, FILTERABLE)
}

fn choose(
    gpu: &Gpu,
    volume: &Volume,
    Storage { gradients, range, .. }: Storage,
    gaps: bool,
) -> (Encoding, TextureFormat) {
    use TextureFormat::*;
    let filters = |format| gpu.format_allows(format, FILTERABLE);
    let span = ((volume.range()[1] - volume.range()[0]) / volume.rescale()[0]).max(1.0);
    let code = |limit: f32, bias, steepest: f32| GradientCode { gain: limit / steepest, bias, limit };
    let (plain, fourfold, code) = match volume.voxels() {
        // Eight bits are spent on the gentle slopes, where rounding would show.
        Voxels::U8(_) => (R8Unorm, Rgba8Unorm, code(126.0, 128.0, span.min(63.0))),
        Voxels::I16(_) => (R16Snorm, Rgba16Snorm, code(32767.0, 0.0, span)),
        Voxels::U16(_) => (R16Unorm, Rgba16Unorm, code(32767.0, 32768.0, span)),
        Voxels::F32(_) => (R32Float, Rgba32Float, code(1e30, 0.0, 1e30)),
    };
    let as_stored = !gaps && range == volume.range();
    let scaled = |split| Encoding::Scaled(Scaled { split, range, gaps });
    let has_room = as_stored && has_room_for(gpu, volume, fourfold);
    match () {
        _ if has_room && !gradients => (Encoding::WithNeighbours, fourfold),
        _ if has_room => (Encoding::WithGradient(code), fourfold),
        _ if as_stored && filters(plain) => (Encoding::Plain, plain),
        _ if filters(Rg32Float) => (scaled(None), if gaps { Rg32Float } else { R32Float }),
        _ if filters(Rgba16Unorm) => (scaled(Some(split_unorm)), if gaps { Rgba16Unorm } else { Rg16Unorm }),
        _ => (scaled(Some(split_half)), if gaps { Rgba16Float } else { Rg16Float }),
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

/// One word for each voxel or, with gaps, two.
fn scaled_texels<T: Stored>(volume: &Volume, values: &[T], Scaled { split, range, gaps }: Scaled) -> Vec<u32> {
    let [low, high] = range.map(f64::from);
    let texel = |&stored: &T| {
        let value = f64::from(volume.real(stored.into()));
        let share = if value > low { ((value - low) / (high - low)).min(1.0) as f32 } else { 0.0 };
        let presence = f32::from(!value.is_nan());
        let Some(split) = split else { return [share, presence].map(f32::to_bits) };
        let [coarse, fine] = split(share);
        bytemuck::cast([coarse, if gaps { split(presence)[0] } else { fine }, fine, 0])
    };
    match gaps {
        true => values.par_iter().map(texel).collect::<Vec<_>>().into_flattened(),
        false => values.par_iter().map(|stored| texel(stored)[0]).collect(),
    }
}

/// Keeps voxels as near to cubes as it can.
fn halve_finest_axis(volume: &Volume, mut size: UVec3) -> UVec3 {
    let spacing = |&axis: &usize| volume.world_from_box().matrix3.col(axis).length() / f64::from(size[axis]);
    let finest = (0..3).filter(|&axis| size[axis] > 1).min_by(|a, b| spacing(a).total_cmp(&spacing(b))).unwrap_or(0);
    size[finest] = size[finest].div_ceil(2);
    size
}
