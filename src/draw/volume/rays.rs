//! The ray engine: a compute pass that marches from front to back, past empty space and no further than it can see.

use glam::{UVec2, Vec2, Vec4};

use super::SAMPLES_PER_SUBMISSION;
use super::march::Sight;
use crate::draw::layer::Layer;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Call, Graph, Groups, Rect, Texture};
use crate::scene::Mode;

pub(in crate::draw) static SHADER: Shader =
    wgsl!("rays", "view", "threads", "phong", "volume", "march", "blend", "search");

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

/// Draws one volume. `sights` has it in each of the views.
pub(super) fn layer(graph: &mut Graph, sights: &[Sight], background: Vec4) -> Layer {
    let picture = sights[0].views.texture(graph, "traced rays", wgpu::TextureFormat::Rgba8Unorm);
    draw(graph, sights, picture, background);
    Layer::Colors(picture, Rect::around(sights.iter().map(Sight::rect)))
}

/// Fills `picture` with the volume over `background`.
pub(super) fn draw(graph: &mut Graph, sights: &[Sight], picture: Texture, background: Vec4) {
    let views = sights[0].views;
    graph.render(views.pass("clear"), (picture, Some(background)), None, []);
    for (sight, (number, view)) in sights.iter().zip(views.each()).filter(|(sight, _)| !sight.rect().is_empty()) {
        let call = view.call(graph, &SHADER).bind("picture", picture.layers(number, 1));
        let call = sight.bind_among_surfaces(graph, call, Some(number)).constant("SKIPPING", sight.takes_shortcuts());
        let call = call.constant("MAXIMUM", sight.volume.settings.mode == Mode::Mip);

        let rect = sight.rect();
        let tiles_per_band =
            (SAMPLES_PER_SUBMISSION / u64::from(TILE * TILE * sight.planes.step_count())).min(MOST_TILES) as u32;
        let height = (tiles_per_band / rect.size().x.div_ceil(TILE)).max(1) * TILE;
        for band in rect.bands(height) {
            if band.min.y > rect.min.y {
                graph.submit();
            }
            trace(graph, sight, call.clone(), background, band);
        }
    }
}

fn trace(graph: &mut Graph, sight: &Sight, call: Call, background: Vec4, rect: Rect) {
    let tiles = (rect.size() + TILE - 1) / TILE;
    let depths = sight.depths().map(|depth| sight.planes.in_steps(depth) as f32);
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
