//! The ray engine: a compute pass that marches from front to back, past empty space and no further than it can see.

use glam::{UVec2, Vec2, Vec4};

use super::march::{Marching, Planes, Sight};
use super::transfer::Medium;
use super::{SAMPLES_PER_SUBMISSION, Seen};
use crate::data::span;
use crate::draw::ViewSet;
use crate::draw::layer::Layer;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Call, Graph, Groups, Rect, Texture};
use crate::scene::Mode;

pub(in crate::draw) static SHADER: Shader =
    wgsl!("rays", "view", "threads", "phong", "volume", "one_volume", "march", "steps", "blend", "search", "ray_tiles");
pub(in crate::draw) static MIXING: Shader =
    wgsl!("ray_mixing", "view", "threads", "phong", "volume", "march", "steps", "blend", "ray_tiles");

/// As in `ray_mixing.wgsl`. Each takes three of the 16 textures that a shader is sure to have.
pub(super) const MOST_MIXED: usize = 4;
/// As in `lib/volume.wgsl`.
const ADAPTIVE: u32 = 128;
/// A group's edge, in pixels.
const TILE: u32 = 8;
/// The most groups that one dispatch may have in a row.
const MOST_TILES: u64 = 65535;

shader_struct! {
    pub(in crate::draw) struct Band {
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
    pub(in crate::draw) struct Mixture {
        media: [Medium; MOST_MIXED],
        marchings: [Marching; MOST_MIXED],
    }
}

/// What the rays of one pass go through.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    /// One, or up to [`MOST_MIXED`] that are blended.
    pub volumes: &'a [Seen<'a>],
    /// Gets the depths of the surfaces, with an isosurface among them.
    pub depths: Option<Texture>,
}

impl<'a> Course<'a> {
    pub fn through(volumes: &'a [Seen<'a>]) -> Self {
        Self { volumes, depths: None }
    }

    pub fn layer(self, graph: &mut Graph, background: Vec4) -> Layer {
        let picture = self.volumes[0].sights[0].views.texture(graph, "traced rays", wgpu::TextureFormat::Rgba8Unorm);
        self.draw(graph, picture, background);
        Layer::Colors(picture, Rect::around(self.volumes.iter().flat_map(|seen| &seen.sights).map(Sight::rect)))
    }

    /// Fills `picture` with the volumes over `background`.
    pub fn draw(self, graph: &mut Graph, picture: Texture, background: Vec4) {
        let views = self.volumes[0].sights[0].views;
        graph.render(views.pass("clear"), (picture, Some(background)), None, []);
        for (number, view) in views.each() {
            let mut sights: Vec<_> = self.volumes.iter().map(|seen| seen.sights[number as usize]).collect();
            let planes = sights.iter().map(|sight| sight.planes).reduce(Planes::union).unwrap_or(sights[0].planes);
            sights.iter_mut().for_each(|sight| sight.planes = planes);
            let call = self.call(graph, &view, &sights).bind("picture", picture.layers(number, 1));
            if self.depths.is_some() {
                let groups = view.size.map(|length| length.div_ceil(TILE)).extend(1);
                graph.compute(view.pass("depths"), [call.dispatch("copy_depths", Groups::Direct(groups.into()))]);
            }

            let rect = Rect::around(sights.iter().map(Sight::rect));
            let samples = u64::from(TILE * TILE * planes.step_count()) * sights.len() as u64;
            let tiles_per_band = (SAMPLES_PER_SUBMISSION / samples).min(MOST_TILES) as u32;
            for band in rect.bands((tiles_per_band / rect.size().x.div_ceil(TILE).max(1)).max(1) * TILE) {
                if band.min.y > rect.min.y {
                    graph.submit();
                }
                trace(graph, &sights, call.clone(), background, band);
            }
        }
    }

    fn call(self, graph: &mut Graph, view: &ViewSet, sights: &[Sight]) -> Call {
        let first = &sights[0];
        let call = view.call(graph, if sights.len() > 1 { &MIXING } else { &SHADER });
        let call =
            first.bind_among_surfaces(graph, call, Some(first.number)).constant("SKIPPING", first.takes_shortcuts());
        if sights.len() > 1 {
            return bind_mixture(graph, call, sights);
        }
        let depths = self.depths.map(|depths| depths.layers(first.number, 1));
        call.bind("new_depth", depths.unwrap_or_else(|| graph.unused_texture(wgpu::TextureFormat::R32Float)))
            .constant("KEEPS_DEPTH", depths.is_some())
            .constant("MAXIMUM", first.volume.settings.mode == Mode::Mip)
    }
}

fn bind_mixture(graph: &mut Graph, call: Call, sights: &[Sight]) -> Call {
    const NAMES: [[&str; 4]; MOST_MIXED - 1] = [
        ["voxels_1", "voxel_sampler_1", "transfer_1", "bricks_1"],
        ["voxels_2", "voxel_sampler_2", "transfer_2", "bricks_2"],
        ["voxels_3", "voxel_sampler_3", "transfer_3", "bricks_3"],
    ];
    // The first stands in, unread, for those that are not there.
    let all: [_; MOST_MIXED] = std::array::from_fn(|number| sights.get(number).unwrap_or(&sights[0]));
    let mixture = Mixture { media: all.map(|sight| sight.volume.transfer.medium), marchings: all.map(Sight::marching) };
    let call = all[1..].iter().zip(NAMES).fold(call, |call, (sight, names)| sight.bind_textures(graph, call, names));
    // All are sampled at the same depths, so a step is subdivided only if every volume allows it.
    let is_adaptive = sights.iter().all(Sight::is_adaptive);
    let traits = all.map(|sight| (sight.traits() & if is_adaptive { !0 } else { !ADAPTIVE }) as u8);
    call.bind("mixture_uniform", graph.uniform(&mixture))
        .constant("COUNT", sights.len() as u32)
        .constant("ALL_TRAITS", u32::from_le_bytes(traits))
}

fn trace(graph: &mut Graph, sights: &[Sight], call: Call, background: Vec4, rect: Rect) {
    let (sight, tiles) = (&sights[0], (rect.size() + TILE - 1) / TILE);
    let depths = span(sights.iter().flat_map(Sight::depths));
    let depths = depths.map(|depth| sight.planes.in_steps(depth) as f32);
    let band = Band {
        background,
        low: rect.min,
        high: rect.max,
        tiles,
        depths: depths.into(),
        stride: scattering_stride(tiles.y),
        _a: [0; 3],
    };
    let groups = graph.buffer("groups for tiles", 12);
    graph.zero(sight.views.pass("clear"), groups, None);
    let call = call
        .bind("band", graph.uniform(&band))
        .bind("groups", groups)
        .bind("tiles", graph.buffer("tiles", 8 * MOST_TILES));
    graph.compute(
        sight.views.pass("ray tiles"),
        [call.dispatch("list_tiles", Groups::threads(tiles.element_product()))],
    );
    graph.compute(sight.views.pass("rays"), [call.dispatch("trace", Groups::Indirect(groups))]);
}

/// A step, near the golden section of `count`, that visits every number below `count` once.
fn scattering_stride(count: u32) -> u32 {
    let visits_all = |&stride: &u32| (1..count).all(|index| index * stride % count != 0);
    (1..=count * 5 / 8).rev().find(visits_all).unwrap_or(1)
}
