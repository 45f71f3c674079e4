//! The tuned slicer. A few consecutive slices make a slab, and a compute pass cuts each slab down to the rectangles
//! that hold visible matter and do not lie behind opaque matter. The samples are those of whole polygons.

use glam::Vec2;

use super::accumulate;
use super::march::Sight;
use super::polygons::{self, BLENDED};
use super::transfer::DENSE;
use crate::draw::layer::Layer;
use crate::draw::vertex_buffer;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Draw, Geometry, Graph, Groups, Rect};
use crate::scene::{MAX_SLICES, Mode};

pub(in crate::draw) static COVER: Shader =
    wgsl!("slab_cover", "view", "threads", "phong", "volume", "one_volume", "march", "slabs");

/// As in `lib/slabs.wgsl`.
const SLAB_STEPS: f64 = 15.0;
const VERTICES_PER_STRIP: u32 = 3 * 6;
/// In a larger picture tiles grow, since voxels do too.
const MOST_TILES_ACROSS: u32 = 160;

shader_struct! {
    pub(in crate::draw) struct Slabs {
        low: Vec2,
        tile: f32,
        first: f32,
        columns: u32,
        rows: u32,
        count: u32,
        density: f32,
    }
}

/// Draws one volume. `sights` has it in each of the views.
pub(super) fn layer(graph: &mut Graph, sights: &[Sight]) -> Layer {
    let rect = Rect::around(sights.iter().map(Sight::rect));
    let batch_size = accumulate::batch_size(graph.gpu, rect, SLAB_STEPS as u64);
    let mut batches: Vec<Vec<Draw>> = Vec::new();
    for sight in sights.iter().filter(|sight| !sight.rect().is_empty()) {
        let draws = cover(graph, sight, batch_size);
        batches.resize_with(batches.len().max(draws.len()), Vec::new);
        batches.iter_mut().zip(draws).for_each(|(batch, draw)| batch.push(draw));
    }
    accumulate::layer(graph, sights[0].views, "slices", batches, rect)
}

/// Declares the pass that finds the rectangles, and returns a draw for each `batch_size` slabs, from the back.
fn cover(graph: &mut Graph, sight: &Sight, batch_size: usize) -> Vec<Draw> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [vertex_buffer!(Vertex, 4, 0 => Uint32)];
    let rect = sight.rect();
    let tile = rect.size().max_element().div_ceil(MOST_TILES_ACROSS).next_multiple_of(8);
    // Software drivers shade aligned blocks of pixels, and a rectangle that splits one pays for it twice.
    let low = rect.min / tile * tile;
    let [first, last] = sight.depths().map(|depth| sight.planes.in_steps(depth));
    let first = first.ceil() - 1.0;
    let density = match sight.volume.settings.mode {
        _ if sight.volume.clipped => 0.0,
        Mode::Iso => 100.0,
        _ => DENSE * (sight.planes.step / sight.volume.voxel_length) as f32,
    };
    let slabs = Slabs {
        low: low.as_vec2(),
        tile: tile as f32,
        first: first as f32,
        columns: (rect.max.x - low.x).div_ceil(tile),
        rows: (rect.max.y - low.y).div_ceil(2 * tile),
        count: ((last - first) / SLAB_STEPS).ceil().max(1.0) as u32,
        density,
    };

    // Room for the box seen from any side, so that an orbit needs no new buffers.
    let most_planes = sight.volume.settings.slices.map_or(sight.volume.diagonal() / sight.planes.step, f64::from);
    let most_slabs = u64::from(slabs.count).max((most_planes.min(MAX_SLICES.into()) / SLAB_STEPS) as u64 + 2);
    let across = u64::from(sight.views.size.max_element().div_ceil(8).min(MOST_TILES_ACROSS) + 4);
    let marks = graph.buffer("marked tiles", 4 * across * across * most_slabs.div_ceil(32));
    let key = (&sight.volume.transfer.bricks, sight.fingerprint(), bytemuck::bytes_of(&slabs));
    let rectangles =
        graph.kept_buffer("slice rectangles", 4 * u64::from(VERTICES_PER_STRIP) * across / 2 * most_slabs, key);
    let uniform = graph.uniform(&slabs);
    let (_, view) = sight.views.each().nth(sight.number as usize).expect("a sight is of one of its views");
    let call = view.call(graph, &COVER).bind("slabs", uniform).bind("marks", marks).bind("rectangles", rectangles);
    let call = sight.bind(graph, call);
    let mark = call.dispatch("mark", Groups::threads(slabs.columns * 2 * slabs.rows));
    graph
        .compute(view.pass("slice polygons"), [mark, call.dispatch("join", Groups::threads(slabs.count * slabs.rows))]);

    let call = polygons::call(graph, sight).bind("slabs", uniform).constant("SKIPPING", true);
    let draw = |first: u32| {
        let last = first.saturating_add(batch_size as u32).min(slabs.count);
        let vertices = first * slabs.rows * VERTICES_PER_STRIP..last * slabs.rows * VERTICES_PER_STRIP;
        let geometry = Geometry::Direct { buffers: vec![rectangles], vertices, instances: 0..1 };
        call.clone()
            .draw(["slab_vertex", "slab_fragment"], RasterState { vertex_buffers: &BUFFERS, ..BLENDED }, geometry)
            .within(rect)
    };
    (0..slabs.count).step_by(batch_size).map(draw).collect()
}
