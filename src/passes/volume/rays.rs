//! The ray caster: a compute pass that marches from front to back, with empty-space skipping and early ray termination.

use glam::{UVec2, Vec2, Vec4};
use wgpu::TextureFormat;

use super::binding::{ADAPTIVE, BoundVolume, RayUniforms};
use super::transfer::VolumeUniforms;
use crate::data::span;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Call, FETCHES_PER_SUBMISSION, Graph, Groups, Rect, Texture};
use crate::passes::views::ViewSet;
use crate::scene::Mode;

pub(crate) static SHADER: Shader = wgsl!(
    "volume/rays",
    "common/view",
    "common/threads",
    "common/phong",
    "volume/sampling",
    "volume/one_volume",
    "volume/march",
    "volume/steps",
    "volume/blend",
    "volume/search",
    "volume/ray_tiles"
);
pub(crate) static MIXING: Shader = wgsl!(
    "volume/ray_mixing",
    "common/view",
    "common/threads",
    "common/phong",
    "volume/sampling",
    "volume/march",
    "volume/steps",
    "volume/blend",
    "volume/ray_tiles"
);

/// As in `volume/ray_mixing.wgsl`. Each takes three of the 16 textures that a shader is sure to have.
pub(crate) const MOST_MIXED: usize = 4;
/// The edge of a workgroup's tile, in pixels.
const TILE: u32 = 8;
/// The most groups that one dispatch may have in a row.
const MOST_TILES: u64 = 65535;

shader_struct! {
    pub(crate) struct BandUniforms {
        low: UVec2,
        high: UVec2,
        tiles: UVec2,
        depths: Vec2,
        stride: u32,
        _a: [u32; 3],
        background: Vec4,
    }
}

shader_struct! {
    pub(crate) struct MixedVolumes {
        volumes: [VolumeUniforms; MOST_MIXED],
        rays: [RayUniforms; MOST_MIXED],
    }
}

/// The rays of one view.
pub(crate) struct RaycastPass<'a> {
    /// One volume, or up to [`MOST_MIXED`] that are blended. They all have the same planes.
    pub volumes: &'a [BoundVolume<'a>],
    /// The target, already cleared to `background`. The volumes are composited over that colour.
    pub colors: Texture,
    pub background: Vec4,
    /// For a single isosurface, a target for the surfaces' depths with the isosurface merged in.
    pub depths: Option<Texture>,
}

impl RaycastPass<'_> {
    pub fn record(&self, graph: &mut Graph, view: &ViewSet) {
        let call = self.call(graph, view).bind("picture", self.colors);
        if self.depths.is_some() {
            let groups = view.size.map(|length| length.div_ceil(TILE)).extend(1);
            graph.compute(view.pass("depths"), [call.dispatch("copy_depths", Groups::Direct(groups.into()))]);
        }
        let rect = Rect::around(self.volumes.iter().map(|bound| bound.rect()));
        let per_step: u64 = self.volumes.iter().map(BoundVolume::fetches_per_sample).sum();
        let per_pixel = u64::from(self.volumes[0].planes.step_count()) * per_step;
        let tiles_per_band = (FETCHES_PER_SUBMISSION / (u64::from(TILE * TILE) * per_pixel)).min(MOST_TILES) as u32;
        for band in rect.bands((tiles_per_band / rect.size().x.div_ceil(TILE).max(1)).max(1) * TILE) {
            graph.expect_work(u64::from(band.area()) * per_pixel);
            trace(graph, self.volumes, call.clone(), self.background, band);
        }
    }

    fn call(&self, graph: &mut Graph, view: &ViewSet) -> Call {
        let (first, is_mixed) = (&self.volumes[0], self.volumes.len() > 1);
        let call = view.call(graph, if is_mixed { &MIXING } else { &SHADER });
        let call =
            first.bind_among_surfaces(graph, call, Some(first.number)).constant("SKIPPING", first.skips_empty_space);
        if is_mixed {
            return bind_mixture(graph, call, self.volumes);
        }
        call.bind("new_depth", self.depths.unwrap_or_else(|| graph.unused_texture(TextureFormat::R32Float)))
            .constant("KEEPS_DEPTH", self.depths.is_some())
            .constant("MAXIMUM", first.volume.mode == Mode::Mip)
    }
}

fn bind_mixture(graph: &mut Graph, call: Call, volumes: &[BoundVolume]) -> Call {
    const NAMES: [[&str; 4]; MOST_MIXED - 1] = [
        ["voxels_1", "voxel_sampler_1", "transfer_1", "bricks_1"],
        ["voxels_2", "voxel_sampler_2", "transfer_2", "bricks_2"],
        ["voxels_3", "voxel_sampler_3", "transfer_3", "bricks_3"],
    ];
    // The first volume is bound, and never read, in the slots that are not used.
    let all: [_; MOST_MIXED] = std::array::from_fn(|number| volumes.get(number).unwrap_or(&volumes[0]));
    let mixture = MixedVolumes {
        volumes: all.map(|bound| bound.resources.transfer.uniforms),
        rays: all.map(BoundVolume::uniforms),
    };
    let call = all[1..].iter().zip(NAMES).fold(call, |call, (bound, names)| bound.bind_textures(graph, call, names));
    // All are sampled at the same depths, so a step is subdivided only if every volume allows it.
    let is_adaptive = volumes.iter().all(|bound| bound.flags() & ADAPTIVE != 0);
    let flags = all.map(|bound| (bound.flags() & if is_adaptive { !0 } else { !ADAPTIVE }) as u8);
    call.bind("mixed_uniforms", graph.uniform(&mixture))
        .constant("COUNT", volumes.len() as u32)
        .constant("ALL_FLAGS", u32::from_le_bytes(flags))
}

fn trace(graph: &mut Graph, volumes: &[BoundVolume], call: Call, background: Vec4, rect: Rect) {
    let (bound, tiles) = (&volumes[0], (rect.size() + TILE - 1) / TILE);
    let depths = span(volumes.iter().flat_map(|bound| bound.depths()));
    let depths = depths.map(|depth| bound.planes.in_steps(depth) as f32);
    let (depths, stride) = (Vec2::from(depths), scattering_stride(tiles.y));
    let band = BandUniforms { low: rect.min, high: rect.max, tiles, depths, stride, _a: [0; 3], background };
    let groups = graph.buffer("groups for tiles", 12);
    graph.zero(bound.views.pass("clear"), groups, None);
    let call = call
        .bind("band", graph.uniform(&band))
        .bind("groups", groups)
        .bind("tiles", graph.buffer("tiles", 8 * MOST_TILES));
    let list_tiles = call.dispatch("list_tiles", Groups::threads(tiles.element_product()));
    graph.compute(bound.views.pass("ray tiles"), [list_tiles]);
    graph.compute(bound.views.pass("rays"), [call.dispatch("trace", Groups::Indirect(groups))]);
}

/// Returns a stride, near the golden section of `count`, that visits every number below `count` once.
fn scattering_stride(count: u32) -> u32 {
    let visits_all = |&stride: &u32| (1..count).all(|index| index * stride % count != 0);
    (1..=count * 5 / 8).rev().find(visits_all).unwrap_or(1)
}
