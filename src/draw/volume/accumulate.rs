//! Blending many faint layers in 32-bit floats. Eight bits lose faint samples, and so do sixteen.
//!
//! Where the adapter cannot blend such floats, as on Mesa's GL, a few layers at a time are blended in sixteen bits,
//! and a shader lays each batch over a running total, which it keeps as the bits of an integer texture.

use glam::Vec4;
use wgpu::TextureFormat;

use super::SAMPLES_PER_SUBMISSION;
use crate::draw::ViewSet;
use crate::draw::layer::Layer;
use crate::gpu::{Gpu, RasterState, Shader, wgsl};
use crate::graph::{Draw, Geometry, Graph, Rect, Texture};

pub(in crate::draw) static SHADER: Shader = wgsl!("accumulate", "view");

const CLEAR: Option<Vec4> = Some(Vec4::ZERO);

fn blends_floats(gpu: &Gpu) -> bool {
    gpu.format_allows(TextureFormat::Rgba32Float, wgpu::TextureFormatFeatureFlags::BLENDABLE)
}

/// The most layers in one batch, if each takes `samples` for a pixel of `rect`.
pub(super) fn batch_size(gpu: &Gpu, rect: Rect, samples: u64) -> usize {
    // Truncating sixteen times to sixteen bits costs less than one level of 255.
    let precise = if blends_floats(gpu) { u16::MAX.into() } else { 16 };
    (SAMPLES_PER_SUBMISSION / (rect.size().as_u64vec2().element_product() * samples).max(1)).clamp(1, precise) as usize
}

/// Declares the passes for `batches` of draws, which run from back to front and stay inside `rect`.
pub(super) fn layer(graph: &mut Graph, views: &ViewSet, name: &str, batches: Vec<Vec<Draw>>, rect: Rect) -> Layer {
    let format = if blends_floats(graph.gpu) { TextureFormat::Rgba32Float } else { TextureFormat::Rgba16Float };
    let blend = |graph: &mut Graph, draws: Vec<Draw>| {
        let batch = views.texture(graph, &format!("blended {name}"), format);
        graph.render(views.pass(name), (batch, CLEAR), None, draws);
        batch
    };
    let call = views.call(graph, &SHADER);
    let add = |graph: &mut Graph, inputs: &[(&'static str, Texture)], fragment, format| {
        let sum = views.texture(graph, &format!("sum of {name}"), format);
        let call = inputs.iter().fold(call.clone(), |call, &(name, texture)| call.bind(name, texture));
        let draw = call.draw(["vertex", fragment], RasterState::default(), Geometry::generated(3));
        graph.render(views.pass(&format!("{name} summing")), (sum, CLEAR), None, [draw.within(rect)]);
        sum
    };

    let mut batches = batches.into_iter();
    let first = blend(graph, batches.next().unwrap_or_default());
    if batches.len() == 0 {
        return Layer::Colors(first, rect);
    }
    let mut total = add(graph, &[("batch", first)], "begin", TextureFormat::Rgba32Uint);
    for draws in batches {
        graph.submit();
        let batch = blend(graph, draws);
        total = add(graph, &[("batch", batch), ("total", total)], "add", TextureFormat::Rgba32Uint);
    }
    Layer::Colors(add(graph, &[("total", total)], "finish", format), rect)
}
