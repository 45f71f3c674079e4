//! The plain slicer: a whole polygon for each plane, made by a compute pass and blended from back to front.

use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};

use super::accumulate;
use super::binding::BoundVolume;
use super::view::{Planes, VolumeView};
use crate::gpu::{RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Buffer, Call, Geometry, Graph, Groups, Rect};
use crate::passes::composite::Layer;
use crate::passes::lines::{Segment, Stroke, StrokePass};
use crate::passes::views::{ViewSet, matrix};
use crate::scene::MAX_SLICES;

pub(crate) static CUT: Shader = wgsl!("volume/slice_polygons", "common/threads", "volume/polygon", "lines/segment");
pub(crate) static SHADER: Shader = wgsl!(
    "volume/slices",
    "common/view",
    "common/phong",
    "volume/sampling",
    "volume/one_volume",
    "volume/march",
    "volume/steps",
    "volume/blend",
    "volume/search",
    "volume/slabs"
);

shader_struct! {
    pub(crate) struct Polygon {
        pub corners: [Vec4; 6],
    }
}

shader_struct! {
    pub(crate) struct Stack {
        normal: Vec3,
        first: f32,
        step: f32,
        count: u32,
        _a: [u32; 2],
    }
}

shader_struct! {
    pub(crate) struct Outline {
        world_from_box: Mat4,
        view: u32,
        stride: u32,
        count: u32,
        _a: u32,
    }
}

shader_struct! {
    pub(crate) struct Slicing {
        world_from_box: Mat4,
        view: u32,
        step_count: u32,
        _a: [u32; 2],
    }
}

/// One volume's polygons in one view.
#[derive(Clone, Copy)]
pub(crate) struct Slices {
    pub polygons: Buffer,
    pub planes: Planes,
    pub world_from_box: DAffine3,
    view: u32,
}

/// Declares the pass that makes the polygons. If they `are_cached`, it runs again only when the view turns.
pub(crate) fn cut(graph: &mut Graph, views: &ViewSet, in_view: &VolumeView, are_cached: bool) -> Slices {
    let (planes, world_from_box) = (in_view.planes, in_view.volume.world_from_box);
    let normal = world_from_box.matrix3.transpose() * in_view.view.point.forward / planes.range;
    let step = planes.step / planes.range;
    let first = normal.max(DVec3::ZERO).element_sum() - 0.5 * step;
    let stack =
        Stack { normal: normal.as_vec3(), first: first as f32, step: step as f32, count: planes.count, _a: [0; 2] };
    // Room for any view's count, so that an orbit needs no new buffer.
    let size = u64::from(MAX_SLICES) * size_of::<Polygon>() as u64;
    let polygons = match are_cached {
        true => graph.kept_buffer("slice polygons", size, bytemuck::bytes_of(&stack)),
        false => graph.buffer("slice polygons", size),
    };
    let call = Call::new(&CUT).bind("stack", graph.uniform(&stack)).bind("polygons", polygons);
    graph.compute(views.pass("slice polygons"), [call.dispatch("cut", Groups::threads(planes.count))]);
    Slices { polygons, planes, world_from_box, view: in_view.number }
}

/// A call to the shader that draws slices, whole or in slabs.
pub(crate) fn call(graph: &mut Graph, bound: &BoundVolume) -> Call {
    let slicing = Slicing {
        world_from_box: matrix(bound.volume.world_from_box),
        view: bound.number,
        step_count: bound.planes.step_count(),
        _a: [0; 2],
    };
    let call = bound.views.call(graph, &SHADER).bind("slicing", graph.uniform(&slicing));
    bound.bind_among_surfaces(graph, call, None)
}

/// Draws one or more volumes together, with their planes interleaved by depth.
pub(crate) fn layer(graph: &mut Graph, format: wgpu::TextureFormat, all: &[(BoundVolume, Slices)]) -> Layer {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [vertex_buffer!(
        Instance, size_of::<Polygon>(), 0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4
    )];
    let calls: Vec<_> = all.iter().map(|(bound, _)| (call(graph, bound), bound.rect())).collect();
    let rect = Rect::around(calls.iter().map(|call| call.1));
    let mut planes: Vec<_> =
        (0..all.len()).flat_map(|index| (0..all[index].1.planes.count).map(move |plane| (index, plane))).collect();
    let key = |&(index, plane): &(usize, u32)| (all[index].1.view, -all[index].1.planes.depth(plane));
    planes.sort_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));

    let draw = |run: &[(usize, u32)]| {
        let (index, first) = run[0];
        let instances = first..first + run.len() as u32;
        let geometry = Geometry::Direct { buffers: vec![all[index].1.polygons], vertices: 0..12, instances };
        let state = RasterState { vertex_buffers: &BUFFERS, ..RasterState::blended() };
        calls[index].0.clone().draw(["polygon_vertex", "polygon_fragment"], state, geometry).within(calls[index].1)
    };
    let fetches = all.iter().map(|(bound, _)| 2 * bound.fetches_per_sample()).max().unwrap_or(1);
    let batches = planes.chunks(accumulate::batch_size(format, rect, fetches));
    let batches = batches.map(|batch| batch.chunk_by(|a, b| a.0 == b.0).map(draw).collect()).collect();
    accumulate::layer(graph, all[0].0.views, format, batches, rect)
}

/// Draws the edges of the box and of the polygons. Of more than a few dozen polygons, it draws an even selection.
pub(crate) fn outline(graph: &mut Graph, views: &ViewSet, slices: &Slices, stroke: Stroke) -> Layer {
    const MOST_POLYGONS: u32 = 32;
    let stride = slices.planes.count.div_ceil(MOST_POLYGONS).max(1);
    let count = 12 + 6 * slices.planes.count.div_ceil(stride);
    let outline = Outline { world_from_box: matrix(slices.world_from_box), view: slices.view, stride, count, _a: 0 };
    let segments = graph.buffer("slice outlines", u64::from(12 + 6 * MOST_POLYGONS) * size_of::<Segment>() as u64);
    let call = Call::new(&CUT)
        .bind("outline", graph.uniform(&outline))
        .bind("polygons", slices.polygons)
        .bind("segments", segments);
    graph.compute(views.pass("outline tracing"), [call.dispatch("trace_outline", Groups::threads(count))]);
    let geometry = Geometry::Direct { buffers: vec![segments], vertices: 0..4, instances: 0..count };
    StrokePass { stroke, views, occluders: None, rect: views.scissor() }.draw(graph, "slice outlines", geometry)
}
