//! Blending many faint slices in 32-bit floats. Eight bits lose faint samples, and so do sixteen.
//!
//! Where the device cannot blend such floats, as on Mesa's GL, a few slices at a time are blended in sixteen bits,
//! and a shader lays each batch over a running total, which it keeps as the bits of an integer texture.

use glam::Vec4;
use wgpu::TextureFormat;

use crate::gpu::{RasterState, Shader, wgsl};
use crate::graph::{Draw, FETCHES_PER_SUBMISSION, Graph, Rect, Texture};
use crate::passes::composite::Layer;
use crate::passes::views::ViewSet;

pub(crate) static SHADER: Shader = wgsl!("volume/accumulate", "common/view");

/// The most draws in one batch that is blended in `format`, if each takes `fetches` for a pixel of `rect`.
pub(crate) fn batch_size(format: TextureFormat, rect: Rect, fetches: u64) -> usize {
    // Sixteen blends in 16-bit floats lose less than 1/255.
    let precise = if format == TextureFormat::Rgba32Float { u16::MAX.into() } else { 16 };
    (FETCHES_PER_SUBMISSION / (rect.size().as_u64vec2().element_product() * fetches).max(1)).clamp(1, precise) as usize
}

/// Declares the passes for `batches` of draws, which run from back to front and stay inside `rect`.
pub(crate) fn layer(
    graph: &mut Graph,
    views: &ViewSet,
    format: TextureFormat,
    batches: Vec<Vec<Draw>>,
    rect: Rect,
) -> Layer {
    let blend = |graph: &mut Graph, draws: Vec<Draw>| {
        // A batch is sized to fill a submission.
        graph.expect_work(FETCHES_PER_SUBMISSION);
        let batch = views.texture(graph, "blended slices", format);
        views.clear(graph, batch, Vec4::ZERO);
        views.render(graph, "slices", batch, None, draws);
        batch
    };
    let call = views.call(graph, &SHADER);
    let add = |graph: &mut Graph, inputs: &[(&'static str, Texture)], fragment, format| {
        let sum = views.texture(graph, "sum of slices", format);
        let call = inputs.iter().fold(call.clone(), |call, &(name, texture)| call.bind(name, texture));
        let draw = call.draw_screen(fragment, RasterState::default());
        views.render(graph, "slices summing", sum, None, [draw.within(rect)]);
        sum
    };

    let mut batches = batches.into_iter();
    let first = blend(graph, batches.next().unwrap_or_default());
    if batches.len() == 0 {
        return Layer::Colors(first, rect);
    }
    let mut total = add(graph, &[("batch", first)], "begin", TextureFormat::Rgba32Uint);
    for draws in batches {
        let batch = blend(graph, draws);
        total = add(graph, &[("batch", batch), ("total", total)], "add", TextureFormat::Rgba32Uint);
    }
    Layer::Colors(add(graph, &[("total", total)], "finish", format), rect)
}
