//! Tries what an adapter advertises before trusting it.

use std::time::Instant;

use glam::{DVec3, UVec2};

use super::mirror::unfold;
use super::views::{ONE_VIEW, View, ViewSet};
use crate::data::CUBE_FACES;
use crate::gpu::{Gpu, Program, RasterState, Shader, wgsl};
use crate::graph::{Cache, Call, Graph, Groups, Rect, TextureShape, Timing};
use crate::scene::Viewpoint;
use crate::{Error, Result};

pub(super) static SHADER: Shader = wgsl!("probe", "common/view", "common/threads");

fn refusal(reason: &str) -> Error {
    Error::Unsupported(reason.into())
}

/// How many cube faces one pass can draw, or why multiview cannot be used.
pub(crate) fn multiview(gpu: &Gpu) -> Result<usize> {
    let limit = if gpu.has(wgpu::Features::MULTIVIEW) { gpu.limits.max_multiview_view_count } else { 0 };
    let Some(layers) = [6, 3, 2].into_iter().find(|&layers| layers <= limit as usize) else {
        return Err(refusal("the adapter has no multiview"));
    };
    // Mesa 22 advertises multiview, and then draws every view into the first layer.
    let expected: Vec<_> = (0..6).map(|face| (face % layers) as u8 + 1).map(|number| [number, number, 0, 0]).collect();
    match gpu.checked(|| number_layers(gpu, layers)) {
        Ok(texels) if texels == expected.as_flattened() => Ok(layers),
        _ => Err(refusal("the driver advertises multiview but fails a test draw")),
    }
}

fn number_layers(gpu: &Gpu, layers: usize) -> Result<Vec<u8>> {
    let mut cache = Cache::default();
    let mut graph = Graph::new(gpu, &mut cache);
    let faces = CUBE_FACES.map(|face| {
        let point = Viewpoint::of_cube_face(face, DVec3::ZERO);
        View { point, shift: glam::DVec2::ZERO, near: 1.0, far: 2.0, scissor: Rect::of(UVec2::ONE) }
    });
    let views = ViewSet::unlit("probe", faces.to_vec(), UVec2::ONE);
    let cubemap = views.texture(&mut graph, "layers", wgpu::TextureFormat::Rgba8Unorm);
    for (first, batch) in views.batches(layers) {
        let target = cubemap.layers(first, batch.views.len() as u32);
        batch.clear(&mut graph, target, glam::Vec4::ZERO);
        let draw = batch.call(&mut graph, &SHADER).draw_screen("number_layers", RasterState::default());
        graph.render(batch.pass("multiview"), target, None, [draw]);
    }
    let readbacks: Vec<_> =
        unfold(&mut graph, &views, cubemap).into_iter().map(|face| graph.download_texture(face)).collect();
    let mut results = graph.execute(None)?;
    Ok(readbacks.into_iter().flat_map(|readback| results.take(readback)).collect())
}

/// Whether passes can be timed, or why not.
pub(crate) fn timestamps(gpu: &Gpu) -> Result<()> {
    /// Long enough to dwarf the cost of submitting and waiting.
    const ENOUGH_MS: f64 = 8.0;
    if !gpu.has(wgpu::Features::TIMESTAMP_QUERY) {
        return Err(refusal("the adapter has no timestamp queries"));
    }
    // Mesa 22's Vulkan driver reports a hundredth of a compute pass's time.
    let mut cache = Cache::default();
    // Compiling the shader, and other programs, can only add to a time, so the least of several tries is the true one.
    let mut least_times = |threads: u32| {
        let mut least = (f64::MAX, f64::MAX);
        for _ in 0..4 {
            let (wall, stamped) = gpu.checked(|| time_busy_pass(gpu, &mut cache, threads)).unwrap_or((f64::MAX, 0.0));
            least = (least.0.min(wall), least.1.min(stamped));
            if wall < ENOUGH_MS {
                return None;
            }
        }
        Some(least)
    };
    let mut shares = (6..30).filter_map(|power| least_times(1 << power)).map(|(wall, stamped)| stamped / wall);
    // On a busy machine a short pass may be held up every time, so a longer one gets a second chance.
    let is_plausible = shares.by_ref().take(2).any(|share| (0.3..1.5).contains(&share));
    if is_plausible { Ok(()) } else { Err(refusal("the driver's timestamps disagree with the clock")) }
}

/// Returns a busy pass's milliseconds by the wall clock, and by timestamps.
fn time_busy_pass(gpu: &Gpu, cache: &mut Cache, threads: u32) -> Result<(f64, f64)> {
    let mut graph = Graph::new(gpu, cache);
    // Mesa 22's timestamps go wrong only once something has been drawn.
    let pixel = graph.texture("pixel", TextureShape::one_layer(UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm));
    let call = Call::new(Program { shader: &SHADER, variant: Some(&ONE_VIEW) });
    let draw = call.clone().draw_screen("number_layers", RasterState::default());
    graph.render("probe draw".into(), pixel, None, [draw]);
    graph.download_texture(pixel);
    let sink = graph.buffer("sink", 256);
    graph.compute("probe".into(), [call.bind("sink", sink).dispatch("keep_busy", Groups::threads(threads))]);
    graph.download_buffer(sink);
    let start = Instant::now();
    let results = graph.execute(Some(Timing::Timestamps))?;
    Ok((start.elapsed().as_secs_f64() * 1e3, results.passes.last().and_then(|pass| pass.1).unwrap_or(0.0)))
}
