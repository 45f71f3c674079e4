//! Volumes and transfer functions on the GPU.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec4};
use rayon::prelude::*;
use wgpu::{TextureDimension, TextureFormat};

use crate::data::{TransferFunction, Volume, Voxels, with_voxels};
use crate::gpu::{Gpu, shader_struct};
use crate::graph::{Call, Graph};
use crate::scene::VolumeObject;
use crate::{Error, Result};

/// A volume's 3D texture.
pub(crate) struct GpuVolume {
    pub data: Arc<Volume>,
    texture: wgpu::Texture,
    /// A texel times x, plus y, is the voxel's value.
    value_from_texel: Vec2,
}

impl GpuVolume {
    /// Keeps the voxels' own type where the adapter can filter it.
    pub fn upload(gpu: &Gpu, data: Arc<Volume>) -> Result<Self> {
        let (size, limit) = (data.size(), gpu.limits.max_texture_dimension_3d);
        if size.max_element() > limit {
            return Err(Error::Unsupported(format!(
                "the volume is {size} voxels, and this adapter allows {limit} an axis"
            )));
        }
        let filters = |format| gpu.format_allows(format, wgpu::TextureFormatFeatureFlags::FILTERABLE);
        let [low, high] = data.range();
        let span = (high - low).max(f32::MIN_POSITIVE);
        let (format, texels, value_from_texel): (_, Cow<[u8]>, _) = match data.voxels() {
            Voxels::U8(values) => (TextureFormat::R8Unorm, values.into(), [255.0, 0.0]),
            Voxels::U16(values) if filters(TextureFormat::R16Unorm) => {
                (TextureFormat::R16Unorm, bytemuck::cast_slice(values).into(), [65535.0, 0.0])
            }
            Voxels::I16(values) if filters(TextureFormat::R16Snorm) => {
                (TextureFormat::R16Snorm, bytemuck::cast_slice(values).into(), [32767.0, 0.0])
            }
            _ if filters(TextureFormat::R32Float) => {
                (TextureFormat::R32Float, normalised(&data, f32::to_ne_bytes).into(), [span, low])
            }
            _ if filters(TextureFormat::Rg16Unorm) => {
                (TextureFormat::Rg16Unorm, normalised(&data, split_unorm).into(), [span, low])
            }
            _ => (TextureFormat::Rg16Float, normalised(&data, split_half).into(), [span, low]),
        };
        let texture = gpu.upload_texture("volume", TextureDimension::D3, size.to_array(), format, &texels);
        Ok(Self { texture, value_from_texel: value_from_texel.into(), data })
    }
}

/// What `texel_at` in `lib/volume.wgsl` divides a texel's second channel by before adding it to the first.
const FINE_SCALE: f32 = 65535.0;

/// Sixteen bits alone would band in a narrow window, so a second channel holds what the first leaves out.
fn split_unorm(value: f32) -> [u8; 4] {
    let levels = f64::from(value) * f64::from(FINE_SCALE);
    bytemuck::cast([levels as u16, (levels.fract() * 65535.0).round() as u16])
}

fn split_half(value: f32) -> [u8; 4] {
    let coarse = half::f16::from_f32(value);
    bytemuck::cast([coarse, half::f16::from_f32((value - coarse.to_f32()) * FINE_SCALE)].map(half::f16::to_bits))
}

/// The voxels scaled to run from 0 to 1. NaN becomes 0, so that filtering cannot spread it.
fn normalised<const N: usize>(volume: &Volume, encode: impl Fn(f32) -> [u8; N] + Sync) -> Vec<u8> {
    let [low, high] = volume.range().map(f64::from);
    let texel = |value: f64| encode(if value > low { ((value - low) / (high - low)).min(1.0) as f32 } else { 0.0 });
    let texels: Vec<_> = with_voxels!(volume.voxels(), values => values.par_iter().map(|&v| texel(v.into())).collect());
    texels.into_flattened()
}

shader_struct! {
    pub(super) struct Medium {
        entry_from_texel: Vec2,
        last_entry: f32,
        _a: f32,
    }
}

/// A transfer function, tabulated over the values that one volume holds.
pub(crate) struct GpuTransfer {
    table: wgpu::Texture,
    medium: Medium,
}

impl GpuTransfer {
    /// Sixteen entries for each step of an 8-bit volume, which puts every whole value on one.
    const LAST_ENTRY: f32 = 255.0 * 16.0;

    pub fn upload(gpu: &Gpu, volume: &GpuVolume, function: &TransferFunction) -> Self {
        let [low, high] = Self::domain(&volume.data, function);
        let per_value = Self::LAST_ENTRY / (high - low);
        let entry = |index: u32| {
            let sample = function.sample(low + index as f32 / per_value);
            sample.with_w((1.0 - sample.w).clamp(1e-30, 1.0).log2())
        };
        let entries: Vec<Vec4> = (0..=Self::LAST_ENTRY as u32).map(entry).collect();
        let (size, format) = ([entries.len() as u32, 1, 1], TextureFormat::Rgba32Float);
        let table =
            gpu.upload_texture("transfer function", TextureDimension::D2, size, format, bytemuck::cast_slice(&entries));
        let [scale, offset] = volume.value_from_texel.to_array();
        let entry_from_texel = Vec2::new(scale * per_value, (offset - low) * per_value + 0.5);
        Self { table, medium: Medium { entry_from_texel, last_entry: Self::LAST_ENTRY, _a: 0.0 } }
    }

    /// The values over which the function varies and the volume has voxels.
    fn domain(volume: &Volume, function: &TransferFunction) -> [f32; 2] {
        if matches!(volume.voxels(), Voxels::U8(_)) {
            return [0.0, 255.0];
        }
        let points =
            || function.colors.iter().map(|point| point.0).chain(function.opacities.iter().map(|point| point.0));
        let [first, last] = [points().fold(f32::MAX, f32::min), points().fold(f32::MIN, f32::max)];
        // A little beyond the function's ends, so that a step at either end has both its sides.
        let margin = (last - first) / Self::LAST_ENTRY;
        let [least, greatest] = volume.range();
        let [low, high] = [(first - margin).max(least), (last + margin).min(greatest)];
        if low < high { [low, high] } else { [least, greatest.max(least + least.abs().max(1.0))] }
    }
}

/// A volume in its place.
pub(crate) struct VolumeInstance {
    pub volume: Arc<GpuVolume>,
    pub transfer: Arc<GpuTransfer>,
    pub world_from_box: DAffine3,
    pub settings: VolumeObject,
}

impl VolumeInstance {
    /// The smallest spacing, in the world's units: the length that opacity is given for.
    pub(super) fn voxel_length(&self) -> f64 {
        let (axes, size) = (self.world_from_box.matrix3, self.volume.data.size());
        (0..3).map(|axis| axes.col(axis).length() / f64::from(size[axis])).fold(f64::MAX, f64::min)
    }

    /// Binds what `lib/volume.wgsl` declares.
    pub(super) fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("medium", graph.uniform(&self.transfer.medium))
            .bind("voxels", graph.import_texture("volume", &self.volume.texture))
            .bind("transfer", graph.import_texture("transfer function", &self.transfer.table))
    }
}
