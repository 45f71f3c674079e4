//! The plain slicer: a whole polygon for each plane, made by a compute pass and blended from back to front.

use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};

use super::accumulate;
use super::march::{Planes, Sight};
use crate::draw::layer::Layer;
use crate::draw::lines::{self, Stroke};
use crate::draw::views::matrix;
use crate::draw::{Segment, ViewSet, vertex_buffer};
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Geometry, Graph, Groups, Rect};
use crate::scene::{Color, MAX_SLICES};

pub(in crate::draw) static CUT: Shader = wgsl!("slice_polygons", "threads", "polygon", "segment");
pub(in crate::draw) static SHADER: Shader =
    wgsl!("slices", "view", "phong", "volume", "one_volume", "march", "steps", "blend", "search", "slabs");

pub(super) const BLENDED: RasterState = RasterState {
    vertex_buffers: &[],
    topology: wgpu::PrimitiveTopology::TriangleList,
    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    depth_test: None,
    depth_write: false,
};

shader_struct! {
    pub(crate) struct Polygon {
        pub corners: [Vec4; 6],
    }
}

shader_struct! {
    pub(in crate::draw) struct Stack {
        normal: Vec3,
        first: f32,
        step: f32,
        count: u32,
        _a: [u32; 2],
    }
}

shader_struct! {
    pub(in crate::draw) struct Outline {
        world_from_box: Mat4,
        view: u32,
        stride: u32,
        count: u32,
        _a: u32,
    }
}

shader_struct! {
    pub(in crate::draw) struct Slicing {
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

/// Declares the polygons. They are made again only when the view turns.
pub(super) fn cut(graph: &mut Graph, sight: &Sight) -> Slices {
    let (planes, world_from_box) = (sight.planes, sight.volume.world_from_box);
    let normal = world_from_box.matrix3.transpose() * sight.view().point.forward / planes.range;
    let step = planes.step / planes.range;
    let first = normal.max(DVec3::ZERO).element_sum() - 0.5 * step;
    let stack =
        Stack { normal: normal.as_vec3(), first: first as f32, step: step as f32, count: planes.count, _a: [0; 2] };
    // Room for any view's count, so that an orbit needs no new buffer.
    let size = u64::from(MAX_SLICES) * size_of::<Polygon>() as u64;
    let polygons = match sight.takes_shortcuts() {
        true => graph.kept_buffer("slice polygons", size, bytemuck::bytes_of(&stack)),
        false => graph.buffer("slice polygons", size),
    };
    let call = Call::new(&CUT).bind("stack", graph.uniform(&stack)).bind("polygons", polygons);
    graph.compute(sight.views.pass("slice polygons"), [call.dispatch("cut", Groups::threads(planes.count))]);
    Slices { polygons, planes, world_from_box, view: sight.number }
}

/// A call to the shader that draws slices, whole or in slabs.
pub(super) fn call(graph: &mut Graph, sight: &Sight) -> Call {
    let slicing = Slicing {
        world_from_box: matrix(sight.volume.world_from_box),
        view: sight.number,
        step_count: sight.planes.step_count(),
        _a: [0; 2],
    };
    let call = sight.views.call(graph, &SHADER).bind("slicing", graph.uniform(&slicing));
    sight.bind_among_surfaces(graph, call, None)
}

/// Draws any number of volumes together, with their planes interleaved by depth.
pub(super) fn layer(graph: &mut Graph, views: &ViewSet, all: &[(Sight, Slices)]) -> Layer {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [vertex_buffer!(
        Instance, size_of::<Polygon>(), 0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4
    )];
    let calls: Vec<_> = all.iter().map(|(sight, _)| (call(graph, sight), sight.rect())).collect();
    let rect = Rect::around(calls.iter().map(|call| call.1));
    let mut planes: Vec<_> =
        (0..all.len()).flat_map(|index| (0..all[index].1.planes.count).map(move |plane| (index, plane))).collect();
    let key = |&(index, plane): &(usize, u32)| (all[index].1.view, -all[index].1.planes.depth(plane));
    planes.sort_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));

    let draw = |run: &[(usize, u32)]| {
        let (index, first) = run[0];
        let geometry = Geometry::Direct {
            buffers: vec![all[index].1.polygons],
            vertices: 0..12,
            instances: first..first + run.len() as u32,
        };
        let state = RasterState { vertex_buffers: &BUFFERS, ..BLENDED };
        calls[index].0.clone().draw(["polygon_vertex", "polygon_fragment"], state, geometry).within(calls[index].1)
    };
    let batches = planes.chunks(accumulate::batch_size(graph.gpu, rect, 2));
    let batches = batches.map(|batch| batch.chunk_by(|a, b| a.0 == b.0).map(draw).collect()).collect();
    accumulate::layer(graph, views, "slices", batches, rect)
}

/// The box and the polygons themselves. Past a few dozen polygons, an even selection.
pub(super) fn outline(graph: &mut Graph, views: &ViewSet, slices: &Slices) -> Layer {
    const MOST_POLYGONS: u32 = 32;
    const STROKE: Stroke =
        Stroke { width: 1.2, color: Color::rgb(0.25, 0.7, 1.0), hidden_by: None, dashes_hidden: false };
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
    lines::layer(graph, views, "slice outlines", geometry, STROKE, views.wanted())
}
