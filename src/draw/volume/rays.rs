//! The ray engine: a compute pass that marches from front to back, past empty space and no further than it can see.

use glam::UVec2;

use super::SAMPLES_PER_SUBMISSION;
use super::march::Sight;
use crate::draw::compose::Layer;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Graph, Groups, Rect};
use crate::scene::Mode;

pub(in crate::draw) static SHADER: Shader = wgsl!("rays", "view", "phong", "volume", "march");

/// A group's edge, in pixels.
const TILE: u32 = 8;

shader_struct! {
    pub(in crate::draw) struct Band {
        low: UVec2,
        high: UVec2,
        rows: u32,
        stride: u32,
        _a: UVec2,
    }
}

/// Draws one volume. `sights` has it in each of the views.
pub(super) fn layer(graph: &mut Graph, sights: &[Sight]) -> Layer {
    let views = sights[0].views;
    let picture = views.texture(graph, "traced rays", wgpu::TextureFormat::Rgba8Unorm);
    // A layered pass lays the same rectangle of every layer over the picture, so all of that is drawn.
    let rect = sights.iter().map(Sight::rect).fold(Rect::EMPTY, Rect::union);
    for (sight, (number, view)) in sights.iter().zip(views.each()).filter(|_| !rect.is_empty()) {
        let call = view.call(graph, &SHADER).bind("picture", picture.layers(number, 1));
        let call = sight.bind_among_surfaces(graph, call, Some(number)).constant("SKIPPING", sight.takes_shortcuts());
        let call = call.constant("MAXIMUM", sight.volume.settings.mode == Mode::Mip);

        let samples_per_row = u64::from(rect.size().x) * u64::from(sight.planes.step_count());
        let height = (SAMPLES_PER_SUBMISSION / samples_per_row).clamp(1, 1 << 16) as u32;
        for top in (rect.min.y..rect.max.y).step_by(height as usize) {
            let (low, high) = (rect.min.with_y(top), rect.max.with_y(rect.max.y.min(top + height)));
            let groups = (high - low + TILE - 1) / TILE;
            let band = Band { low, high, rows: groups.y, stride: scattering_stride(groups.y), _a: UVec2::ZERO };
            let call = call.clone().bind("band", graph.uniform(&band));
            graph.compute(views.pass("rays"), [call.dispatch("trace", Groups::Direct([groups.x, groups.y, 1]))]);
            if high.y < rect.max.y {
                graph.submit();
            }
        }
    }
    Layer::Colors(picture, rect)
}

/// A step, near the golden section of `count`, that visits every number below `count` once.
fn scattering_stride(count: u32) -> u32 {
    let visits_all = |&stride: &u32| (1..count).all(|index| index * stride % count != 0);
    (1..=count * 5 / 8).rev().find(visits_all).unwrap_or(1)
}
