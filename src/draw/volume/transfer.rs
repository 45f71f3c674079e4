//! What follows from a transfer function for one volume: its table, and the map of what can be skipped.

use glam::{DVec3, DVec4, Vec2, Vec3, Vec4};
use wgpu::{TextureDimension, TextureFormat};

use super::GpuVolume;
use crate::data::{Bounds, TransferFunction, Volume, Voxels, chebyshev_distances, greatest_of_neighbours};
use crate::draw::mesh::Finish;
use crate::gpu::{Gpu, shader_struct};
use crate::scene::Mode;

/// Sixteen cells for each step of an 8-bit volume, which puts every whole value in the middle of one.
const LAST_CELL: usize = 255 * 16;
/// No voxel is taken to be more opaque than this, so that the table's sums keep their precision.
const LEAST_TRANSMITTANCE: f32 = 1.0 / 65536.0;
/// The optical depth, in halvings for each voxel length, from which a brick counts as dense.
pub(super) const DENSE: f32 = 0.2;

shader_struct! {
    pub(in crate::draw) struct Medium {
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
        _a: Vec2,
        finish: Finish,
    }
}

/// All that the tables depend on, besides the volume and the function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Purpose {
    pub mode: Mode,
    pub iso: Option<f32>,
    /// Whether to map the dense bricks, behind which slabs are left out.
    pub slabs: bool,
}

pub(crate) struct GpuTransfer {
    pub(super) table: wgpu::Texture,
    pub(super) bricks: wgpu::Texture,
    pub(super) medium: Medium,
    /// The part of the unit box that holds anything visible.
    pub(super) visible: Bounds,
}

/// A function sampled at evenly spaced values. Colour is in `xyz`, and optical depth in `w`.
struct Cells {
    low: f32,
    span: f32,
    samples: Vec<Vec4>,
}

impl Cells {
    fn of(function: &TransferFunction, [low, high]: [f32; 2]) -> Self {
        let cell = |index: usize| {
            let sample = function.sample(low + (high - low) * index as f32 / LAST_CELL as f32);
            sample.with_w(-(1.0 - sample.w).clamp(LEAST_TRANSMITTANCE, 1.0).log2())
        };
        Self { low, span: high - low, samples: (0..=LAST_CELL).map(cell).collect() }
    }

    fn level(&self, value: f32) -> f32 {
        (value - self.low) / self.span
    }

    fn index(&self, value: f32) -> usize {
        ((self.level(value) * LAST_CELL as f32 + 0.5) as u32 as usize).min(LAST_CELL)
    }

    /// As `transfer` in `lib/volume.wgsl` holds them. The least depth stands in for none, so that the colour of
    /// a transparent value is not lost in an isosurface.
    fn running_sums(&self, least_depth: f32) -> Vec<Vec4> {
        let weighted = |cell: &Vec4| cell.with_w(1.0).as_dvec4() * f64::from(cell.w.max(least_depth));
        let row = |part: f64| {
            self.samples.iter().map(weighted).scan(DVec4::ZERO, move |sum, cell| {
                *sum += cell;
                Some((*sum - cell * (1.0 - part)).as_vec4())
            })
        };
        row(0.25).chain(row(0.75)).collect()
    }

    /// A test of whether any cell in a range of values passes `test`.
    fn any(&self, test: impl Fn(f32) -> bool) -> impl Fn(&[f32; 2]) -> bool {
        let mut passed = vec![0u16; LAST_CELL + 2];
        (0..=LAST_CELL).for_each(|index| passed[index + 1] = passed[index] + u16::from(test(self.samples[index].w)));
        move |&[low, high]| low <= high && passed[self.index(high) + 1] > passed[self.index(low)]
    }
}

/// The values to tabulate: those that the volume has, unless they reach far past where the function varies.
fn domain(volume: &Volume, function: &TransferFunction, iso: Option<f32>) -> [f32; 2] {
    if matches!(volume.voxels(), Voxels::U8(_)) {
        return [0.0, 255.0].map(|stored| volume.real(stored));
    }
    let points =
        || function.colors.iter().map(|point| point.0).chain(function.opacities.iter().map(|point| point.0)).chain(iso);
    let [first, last] = [points().fold(f32::MAX, f32::min), points().fold(f32::MIN, f32::max)];
    // The constant parts beyond the ends count too, in the mean over a step that starts there.
    let [least, greatest] = volume.range();
    let [low, high] = [(first - (last - first)).max(least), (last + (last - first)).min(greatest)];
    if low < high {
        [low, high]
    } else {
        [least, if least < greatest { greatest } else { least + least.abs().max(1.0) }]
    }
}

impl GpuTransfer {
    pub fn upload(gpu: &Gpu, volume: &GpuVolume, function: &TransferFunction, purpose: Purpose) -> Self {
        let (data, bricks) = (&volume.data, volume.data.bricks());
        let iso =
            (purpose.mode == Mode::Iso).then(|| purpose.iso.unwrap_or_else(|| function.surface_value(data.range())));
        let cells = Cells::of(function, domain(data, function, iso));

        let first_seen = cells.samples.iter().position(|cell| cell.w > 0.0).unwrap_or(LAST_CELL + 1);
        let ranges = bricks.ranges.iter();
        let matters: Vec<bool> = match (iso, purpose.mode) {
            (Some(iso), _) => ranges.map(|range| range[1] >= iso - 1e-6 * cells.span).collect(),
            (_, Mode::Mip) => ranges.map(|range| range[0] <= range[1] && cells.index(range[1]) >= first_seen).collect(),
            _ => ranges.map(cells.any(|depth| depth > 0.0)).collect(),
        };
        let to_matter = chebyshev_distances(matters.iter().copied(), bricks.count);
        let is_thin = cells.any(|depth| depth < DENSE);
        let to_thin = (purpose.slabs && !volume.has_gaps).then(|| match iso {
            Some(iso) => chebyshev_distances(bricks.ranges.iter().map(|range| range[0] <= iso), bricks.count),
            None => chebyshev_distances(bricks.ranges.iter().map(is_thin), bricks.count),
        });
        let greatest: Vec<_> =
            bricks.ranges.iter().map(|range| (cells.level(range[1]) * 255.0 + 0.999) as u8).collect();
        let greatest_near = (purpose.mode == Mode::Mip).then(|| greatest_of_neighbours(&greatest, bricks.count));
        let entry = |map: &Option<Vec<u8>>, index: usize| map.as_ref().map_or(0, |map| map[index]);
        let brick = |index| [to_matter[index], greatest[index], entry(&to_thin, index), entry(&greatest_near, index)];
        let map: Vec<_> = (0..greatest.len()).map(brick).collect();

        let last_change =
            cells.samples.iter().rposition(|cell| *cell != cells.samples[LAST_CELL]).map_or(0, |index| index + 1);
        let ([scale, offset], gradient) =
            (volume.value_from_texel.to_array(), volume.value_from_gradient.unwrap_or_default());
        let medium = Medium {
            brick_scale: data.size().as_vec3() / bricks.edge as f32,
            brick_offset: Vec3::splat(-0.5 / bricks.edge as f32),
            brick: bricks.count.as_vec3().recip(),
            threshold: iso.map_or(0.0, |iso| cells.level(iso)),
            ceiling: (last_change as f32 / LAST_CELL as f32).min(cells.level(data.range()[1])),
            gradient_bias: gradient.x,
            gradient_scale: gradient.y / cells.span,
            voxel: data.size().as_vec3().recip(),
            level_from_texel: Vec2::new(scale / cells.span, cells.level(offset)),
            _a: Vec2::ZERO,
            _b: 0.0,
            size: data.size().as_vec3(),
            finish: Finish { ambient_share: 0.3, diffuse: 0.78, specular: 0.22, shininess: 32.0, ..Finish::default() },
        };
        let sums = cells.running_sums(if iso.is_some() { 16.0 } else { 0.0 });
        let table = gpu.upload_texture(
            "transfer function",
            TextureDimension::D2,
            [LAST_CELL as u32 + 1, 2, 1],
            TextureFormat::Rgba32Float,
            bytemuck::cast_slice(&sums),
        );
        let map = gpu.upload_texture(
            "bricks",
            TextureDimension::D3,
            bricks.count.into(),
            TextureFormat::Rgba8Unorm,
            map.as_flattened(),
        );
        Self { table, bricks: map, medium, visible: with_room_for_a_step(bricks.bounds_of(&matters), data) }
    }
}

/// A step that ends in visible matter must start inside the bounds, as it would inside the whole box.
fn with_room_for_a_step(bounds: Bounds, volume: &Volume) -> Bounds {
    let room = super::LONGEST_PREINTEGRATED_STEP / volume.size().as_dvec3();
    if bounds.is_empty() {
        bounds
    } else {
        Bounds { min: (bounds.min - room).max(DVec3::ZERO), max: (bounds.max + room).min(DVec3::ONE) }
    }
}
