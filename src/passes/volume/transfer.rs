//! A transfer function's tables for one volume: the pre-integration table, and the distance map for empty-space
//! skipping.

use glam::{UVec3, Vec2, Vec3};
use rayon::prelude::*;
use wgpu::{TextureDimension, TextureFormat};

use super::texture::GpuVolume;
use crate::data::{Bounds, RayMode, Table, TransferFunction, chebyshev_distances, greatest_of_neighbours};
use crate::gpu::{Gpu, shader_struct, texture_descriptor};

/// A brick counts as dense from this optical depth (base 2) per voxel length.
pub(crate) const DENSE: f32 = 0.2;
/// As in `volume/search.wgsl`.
const LOWEST_LEVEL: f32 = -0.5;

shader_struct! {
    pub(crate) struct VolumeUniforms {
        brick_scale: Vec3,
        threshold: f32,
        brick_offset: Vec3,
        ceiling: f32,
        brick: Vec3,
        gradient_bias: f32,
        voxel: Vec3,
        gradient_scale: f32,
        size: Vec3,
        _b: f32,
        level_from_texel: Vec2,
        summed_levels: Vec2,
    }
}

/// All that the tables depend on, besides the volume and the function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TransferKey {
    pub ray_mode: RayMode,
    /// Whether to map the dense bricks, behind which slabs are left out.
    pub slabs: bool,
}

pub(crate) struct GpuTransfer {
    pub table: wgpu::Texture,
    pub bricks: wgpu::Texture,
    pub uniforms: VolumeUniforms,
    /// The part of the unit box that holds anything visible.
    pub visible: Bounds,
}

impl GpuTransfer {
    pub fn upload(gpu: &Gpu, volume: &GpuVolume, function: &TransferFunction, key: TransferKey) -> Self {
        let (data, bricks) = (&volume.data, volume.data.bricks());
        let table = Table::new(data, function, key.ray_mode);
        let is_visible = table.visible(bricks);
        let is_thin = table.any(|depth| depth < DENSE);
        let to_thin = || match table.iso {
            Some(iso) => chebyshev_distances(bricks.ranges.iter().map(|range| range[0] <= iso), bricks.count),
            None => chebyshev_distances(bricks.ranges.iter().map(is_thin), bricks.count),
        };
        let maxima = || {
            let level = |range: &[f32; 2]| (table.level(range[1]) * 255.0 + 0.999) as u8;
            let greatest: Vec<_> = bricks.ranges.iter().map(level).collect();
            (greatest_of_neighbours(&greatest, bricks.count), greatest)
        };
        let (to_visible, (visible, to_thin, (greatest_near, greatest))) = rayon::join(
            || chebyshev_distances(is_visible.iter().copied(), bricks.count),
            || {
                let to_thin = (key.slabs && !volume.has_gaps).then(to_thin);
                (bricks.bounds_of(&is_visible), to_thin, (key.ray_mode == RayMode::Mip).then(maxima).unzip())
            },
        );
        let entry = |map: &Option<Vec<u8>>, index: usize| map.as_ref().map_or(0, |map| map[index]);
        let brick =
            |index| [to_visible[index], entry(&greatest, index), entry(&to_thin, index), entry(&greatest_near, index)];
        let map: Vec<_> = (0..to_visible.len()).into_par_iter().with_min_len(1 << 16).map(brick).collect();

        let ([scale, offset], gradient) =
            (volume.value_from_texel.to_array(), volume.value_from_gradient.unwrap_or_default());
        let uniforms = VolumeUniforms {
            brick_scale: data.size().as_vec3() / bricks.edge as f32,
            brick_offset: Vec3::splat(-0.5 / bricks.edge as f32),
            brick: bricks.count.as_vec3().recip(),
            threshold: table.iso.map_or(0.0, |iso| table.level(iso).max(LOWEST_LEVEL)),
            ceiling: table.last_change().min(table.level(data.range()[1])),
            gradient_bias: gradient.x,
            gradient_scale: gradient.y / table.span,
            voxel: data.size().as_vec3().recip(),
            level_from_texel: Vec2::new(scale / table.span, table.level(offset)),
            summed_levels: table.summed_levels().into(),
            _b: 0.0,
            size: data.size().as_vec3(),
        };
        let rows = texture_descriptor("transfer function", UVec3::new(Table::CELLS, 2, 1), TextureFormat::Rgba32Float);
        let sums = gpu.upload_texture(&rows, bytemuck::cast_slice(&table.preintegrated()));
        let mut grid = texture_descriptor("bricks", bricks.count, TextureFormat::Rgba8Unorm);
        grid.dimension = TextureDimension::D3;
        let map = gpu.upload_texture(&grid, map.as_flattened());
        Self { table: sums, bricks: map, uniforms, visible }
    }
}
