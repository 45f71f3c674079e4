//! The fast slicer. A few consecutive slices make a slab, and a compute pass cuts each slab down to the rectangles
//! that hold anything visible and do not lie behind anything opaque. The samples are those of whole polygons.

use glam::Vec2;

use super::binding::BoundVolume;
use super::transfer::DENSE;
use super::{accumulate, polygons};
use crate::gpu::{RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Draw, Geometry, Graph, Groups, Rect};
use crate::passes::composite::Layer;
use crate::scene::{MAX_SLICES, Mode};

pub(crate) static COVER: Shader = wgsl!(
    "volume/slab_cover",
    "common/view",
    "common/threads",
    "common/phong",
    "volume/sampling",
    "volume/one_volume",
    "volume/march",
    "volume/slabs"
);

/// As in `volume/slabs.wgsl`.
const SLAB_STEPS: f64 = 15.0;
const VERTICES_PER_STRIP: u32 = 3 * 6;
/// In a larger picture tiles grow, since voxels do too.
const MOST_TILES_ACROSS: u32 = 160;

shader_struct! {
    pub(crate) struct Slabs {
        low: Vec2,
        tile: f32,
        first: f32,
        columns: u32,
        rows: u32,
        count: u32,
        density: f32,
    }
}

/// Draws one volume. `in_views` has an entry for each view, and the slabs are blended in `format`.
pub(crate) fn layer(graph: &mut Graph, format: wgpu::TextureFormat, in_views: &[BoundVolume]) -> Layer {
    let rect = Rect::around(in_views.iter().map(|bound| bound.rect()));
    let batch_size = accumulate::batch_size(format, rect, SLAB_STEPS as u64 * in_views[0].fetches_per_sample());
    let mut batches: Vec<Vec<Draw>> = Vec::new();
    for bound in in_views.iter().filter(|bound| !bound.rect().is_empty()) {
        let draws = cover(graph, bound, batch_size);
        batches.resize_with(batches.len().max(draws.len()), Vec::new);
        batches.iter_mut().zip(draws).for_each(|(batch, draw)| batch.push(draw));
    }
    accumulate::layer(graph, in_views[0].views, format, batches, rect)
}

/// Declares the pass that finds the rectangles, and returns a draw for each `batch_size` slabs, from the back.
fn cover(graph: &mut Graph, bound: &BoundVolume, batch_size: usize) -> Vec<Draw> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [vertex_buffer!(Vertex, 4, 0 => Uint32)];
    let rect = bound.rect();
    let tile = rect.size().max_element().div_ceil(MOST_TILES_ACROSS).next_multiple_of(8);
    // Software drivers shade aligned blocks of pixels, and a rectangle that splits one pays for it twice.
    let low = rect.min / tile * tile;
    let [first, last] = bound.depths().map(|depth| bound.planes.in_steps(depth));
    let first = first.ceil() - 1.0;
    let density = match bound.volume.mode {
        _ if bound.volume.clipped => 0.0,
        Mode::Iso => 100.0,
        _ => DENSE * (bound.planes.step / bound.volume.voxel_length) as f32,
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
    let most_planes = bound.volume.slices.map_or(bound.volume.diagonal() / bound.planes.step, f64::from);
    let most_slabs = u64::from(slabs.count).max((most_planes.min(MAX_SLICES.into()) / SLAB_STEPS) as u64 + 2);
    let across = u64::from(bound.views.size.max_element().div_ceil(8).min(MOST_TILES_ACROSS) + 4);
    let marks = graph.buffer("marked tiles", 4 * across * across * most_slabs.div_ceil(32));
    let key = (&bound.resources.transfer.bricks, bound.fingerprint(), bytemuck::bytes_of(&slabs));
    let rectangles =
        graph.kept_buffer("slice rectangles", 4 * u64::from(VERTICES_PER_STRIP) * across / 2 * most_slabs, key);
    let uniform = graph.uniform(&slabs);
    let view = bound.views.only(bound.number);
    let call = view.call(graph, &COVER).bind("slabs", uniform).bind("marks", marks).bind("rectangles", rectangles);
    let call = bound.bind(graph, call);
    let mark = call.dispatch("mark", Groups::threads(slabs.columns * 2 * slabs.rows));
    let join = call.dispatch("join", Groups::threads(slabs.count * slabs.rows));
    graph.compute(view.pass("slice polygons"), [mark, join]);

    let call = polygons::call(graph, bound).bind("slabs", uniform).constant("SKIPPING", true);
    let draw = |first: u32| {
        let last = first.saturating_add(batch_size as u32).min(slabs.count);
        let vertices = first * slabs.rows * VERTICES_PER_STRIP..last * slabs.rows * VERTICES_PER_STRIP;
        let geometry = Geometry::Direct { buffers: vec![rectangles], vertices, instances: 0..1 };
        let state = RasterState { vertex_buffers: &BUFFERS, ..RasterState::blended() };
        call.clone().draw(["slab_vertex", "slab_fragment"], state, geometry).within(rect)
    };
    (0..slabs.count).step_by(batch_size).map(draw).collect()
}
