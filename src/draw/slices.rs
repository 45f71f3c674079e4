//! Volumes by view-aligned slices: polygons made by a compute pass, blended from back to front.

use glam::{DAffine3, Mat4, Vec3, Vec4};

use super::compose::{Depth, Layer};
use super::lines::{self, Stroke};
use super::views::matrix;
use super::volume::VolumeInstance;
use super::{Segment, View, ViewSet, accumulate, vertex_buffer};
use crate::data::Bounds;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Geometry, Graph, Groups, Rect};
use crate::scene::{Color, MAX_SLICES};

pub(super) static POLYGONS: Shader = wgsl!("slice_polygons", "threads", "polygon", "segment");
pub(super) static SHADER: Shader = wgsl!("slices", "view", "volume");

shader_struct! {
    pub(crate) struct Polygon {
        pub corners: [Vec4; 6],
    }
}

shader_struct! {
    pub(super) struct Stack {
        normal: Vec3,
        first: f32,
        step: f32,
        count: u32,
        _a: [u32; 2],
    }
}

shader_struct! {
    pub(super) struct Outline {
        world_from_box: Mat4,
        view: u32,
        stride: u32,
        count: u32,
        _a: u32,
    }
}

shader_struct! {
    pub(super) struct Slicing {
        world_from_box: Mat4,
        view: u32,
        step: f32,
        depth_scale: f32,
        _a: f32,
    }
}

/// Where a volume is sampled in one view: at the depths far − (i + ½) · step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Planes {
    pub far: f64,
    /// The box's whole depth.
    pub range: f64,
    pub step: f64,
    pub count: u32,
}

impl Planes {
    pub fn through(volume: &VolumeInstance, view: &View) -> Self {
        let along = volume.world_from_box.matrix3.transpose() * view.point.forward;
        let origin = (volume.world_from_box.translation - view.point.eye).dot(view.point.forward);
        let range = along.abs().element_sum();
        let step =
            volume.settings.slices.map_or(volume.settings.step * volume.voxel_length(), |n| range / f64::from(n));
        let step = step.max(range / f64::from(MAX_SLICES));
        let count = (range / step + 0.5 + 1e-9).floor() as u32;
        Self { far: origin + along.max(glam::DVec3::ZERO).element_sum(), range, step, count }
    }

    fn depth(&self, plane: u32) -> f64 {
        self.far - (f64::from(plane) + 0.5) * self.step
    }
}

/// One volume's polygons in one view.
#[derive(Clone, Copy)]
pub(crate) struct Slices {
    pub polygons: Buffer,
    pub planes: Planes,
    pub world_from_box: DAffine3,
    volume: usize,
    view: u32,
}

/// Declares the polygons of every volume in every view. They are made again only when the view changes.
pub(super) fn cut(graph: &mut Graph, views: &ViewSet, volumes: &[VolumeInstance], exhaustive: bool) -> Vec<Slices> {
    let mut all = Vec::new();
    for (number, view) in (0..).zip(&views.views) {
        for (index, volume) in volumes.iter().enumerate() {
            let planes = Planes::through(volume, view);
            let normal = volume.world_from_box.matrix3.transpose() * view.point.forward / planes.range;
            let step = planes.step / planes.range;
            let first = normal.max(glam::DVec3::ZERO).element_sum() - 0.5 * step;
            let stack = Stack {
                normal: normal.as_vec3(),
                first: first as f32,
                step: step as f32,
                count: planes.count,
                _a: [0; 2],
            };
            // Room for any view's count, so that an orbit needs no new buffer.
            let size = u64::from(MAX_SLICES) * size_of::<Polygon>() as u64;
            let polygons = match exhaustive {
                true => graph.buffer("slice polygons", size),
                false => graph.kept_buffer("slice polygons", size, bytemuck::bytes_of(&stack)),
            };
            let call = Call::new(&POLYGONS).bind("stack", graph.uniform(&stack)).bind("polygons", polygons);
            graph.compute(views.pass("slice polygons"), [call.dispatch("cut", Groups::threads(planes.count, 1))]);
            all.push(Slices { polygons, planes, world_from_box: volume.world_from_box, volume: index, view: number });
        }
    }
    all
}

/// Every plane, as its place in `all` and its number there, so that volumes which overlap are interleaved.
fn back_to_front(all: &[Slices]) -> Vec<(usize, u32)> {
    let mut planes: Vec<_> = all
        .iter()
        .enumerate()
        .flat_map(|(index, slices)| (0..slices.planes.count).map(move |plane| (index, plane)))
        .collect();
    let key = |&(index, plane): &(usize, u32)| (all[index].view, -all[index].planes.depth(plane));
    planes.sort_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
    planes
}

pub(super) fn layer(
    graph: &mut Graph,
    views: &ViewSet,
    volumes: &[VolumeInstance],
    all: &[Slices],
    surfaces: Option<Depth>,
) -> Layer {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] = [vertex_buffer!(
        Instance, size_of::<Polygon>(), 0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4
    )];
    let state = RasterState {
        vertex_buffers: &BUFFERS,
        blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        ..Default::default()
    };
    let call = views.call(graph, &SHADER);
    let (call, fragment) = match surfaces {
        Some(Depth(depth)) => (call.bind("depth", depth), "among_surfaces"),
        None => (call, "in_the_open"),
    };
    let mut bind = |slices: &Slices| {
        let volume = &volumes[slices.volume];
        let slicing = Slicing {
            world_from_box: matrix(volume.world_from_box),
            view: slices.view,
            step: (slices.planes.step / volume.voxel_length()) as f32,
            depth_scale: Depth::scale(surfaces, views),
            _a: 0.0,
        };
        let rect = views.views[slices.view as usize].rect_of(Bounds::UNIT, volume.world_from_box, views.size);
        (volume.bind(graph, call.clone()).bind("slicing", graph.uniform(&slicing)), rect)
    };
    let calls: Vec<_> = all.iter().map(&mut bind).collect();
    let draw = |run: &[(usize, u32)]| {
        let (index, first) = run[0];
        let instances = first..first + run.len() as u32;
        let geometry = Geometry::Direct { buffers: vec![all[index].polygons], vertices: 12, instances };
        calls[index].0.clone().draw(["vertex", fragment], state.clone(), geometry).within(calls[index].1)
    };
    let planes = back_to_front(all);
    let batches = planes.chunks(accumulate::batch_size(graph.gpu));
    let batches = batches.map(|batch| batch.chunk_by(|a, b| a.0 == b.0).map(draw).collect()).collect();
    accumulate::layer(graph, views, "slices", batches, calls.iter().map(|call| call.1).fold(Rect::EMPTY, Rect::union))
}

/// The boxes and polygons themselves, for the volumes that ask. Past a few dozen polygons, an even selection.
pub(super) fn outlines(graph: &mut Graph, views: &ViewSet, volumes: &[VolumeInstance], all: &[Slices]) -> Vec<Layer> {
    const MOST_POLYGONS: u32 = 32;
    const STROKE: Stroke = Stroke { width: 1.2, color: Color::rgb(0.25, 0.7, 1.0), hidden_by: None };
    let outline = |slices: &Slices| {
        let stride = slices.planes.count.div_ceil(MOST_POLYGONS).max(1);
        let count = 12 + 6 * slices.planes.count.div_ceil(stride);
        let outline =
            Outline { world_from_box: matrix(slices.world_from_box), view: slices.view, stride, count, _a: 0 };
        let segments = graph.buffer("slice outlines", u64::from(12 + 6 * MOST_POLYGONS) * size_of::<Segment>() as u64);
        let call = Call::new(&POLYGONS).bind("outline", graph.uniform(&outline)).bind("polygons", slices.polygons);
        graph.compute(
            views.pass("outline tracing"),
            [call.bind("segments", segments).dispatch("trace_outline", Groups::threads(count, 1))],
        );
        let geometry = Geometry::Direct { buffers: vec![segments], vertices: 4, instances: 0..count };
        lines::layer(graph, views, "slice outlines", geometry, STROKE)
    };
    all.iter().filter(|slices| volumes[slices.volume].settings.outline).map(outline).collect()
}
