//! Segments drawn as smooth lines of some width, or cut into the pieces of a vector drawing.

use glam::{Vec2, Vec4};

use super::compose::Depth;
use super::layer::Layer;
use super::segment_list::{Segment, SegmentList};
use super::{ViewSet, vertex_buffer};
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Call, Draw, Geometry, Graph, Rect};
use crate::scene::{Color, Lines};

pub(super) static SHADER: Shader = wgsl!("lines", "view", "segment", "stroke");
pub(super) static STROKES: Shader =
    wgsl!("strokes", "view", "threads", "work_list", "segment", "segment_list", "stroke");

/// In pixels. A thread stamps a line alone, so wider ones are left to quads.
const WIDEST_STAMP: f32 = 16.0;

shader_struct! {
    pub(super) struct Pen {
        low: Vec2,
        high: Vec2,
        radius: f32,
        hidden_radius: f32,
        dash_period: f32,
        dash_length: f32,
        view: u32,
        _a: [u32; 3],
    }
}

/// How lines are drawn.
#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    pub width: f32,
    pub color: Color,
    /// The surfaces that hide them, if any do.
    pub hidden_by: Option<Depth>,
    /// What those hide is drawn in dashes.
    pub dashes_hidden: bool,
}

impl Stroke {
    /// A call to `shader`, with what `lib/stroke.wgsl` declares. `view` is the number of the first of `views`.
    fn call(self, graph: &mut Graph, views: &ViewSet, shader: &'static Shader, rect: Rect, view: u32) -> Call {
        let [width, dash_period] = [self.width, Lines::dash_period(self.width)].map(|usual| usual * views.pixel_scale);
        let pen = Pen {
            low: rect.min.as_vec2(),
            high: rect.max.as_vec2(),
            radius: width / 2.0,
            hidden_radius: width / 2.0 * Lines::HIDDEN_WIDTH,
            dash_period,
            dash_length: dash_period * Lines::DASH,
            view,
            _a: [0; 3],
        };
        let depth = Depth::layers(graph, self.hidden_by, view, views.views.len() as u32);
        let call = views.call(graph, shader).bind("pen", graph.uniform(&pen)).bind("depth", depth);
        call.constant("HIDING", self.hidden_by.is_some())
    }

    fn quads(self, graph: &mut Graph, views: &ViewSet, segments: Geometry, rect: Rect, on_stamps: bool) -> Draw {
        static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] =
            [vertex_buffer!(Instance, size_of::<Segment>(), 0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Float32)];
        let greatest = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Max,
        };
        let state = RasterState {
            vertex_buffers: &BUFFERS,
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            blend: Some(wgpu::BlendState { color: greatest, alpha: greatest }),
            ..Default::default()
        };
        let call = self.call(graph, views, &SHADER, rect, 0);
        let call = call.constant("DASHING", self.dashes_hidden).constant("STAMPED", on_stamps);
        call.draw(["vertex", "fragment"], state, segments).within(rect)
    }

    /// Whether [`stamped_layer`] can draw it.
    pub(super) fn can_be_stamped(self, views: &ViewSet) -> bool {
        !self.dashes_hidden && self.width * views.pixel_scale <= WIDEST_STAMP
    }
}

/// `segments` has four vertices for each instance, and one buffer of [`Segment`]s.
pub(super) fn layer(
    graph: &mut Graph,
    views: &ViewSet,
    name: &str,
    segments: Geometry,
    stroke: Stroke,
    rect: Rect,
) -> Layer {
    let coverage = views.texture(graph, "line coverage", wgpu::TextureFormat::R8Unorm);
    let quads = stroke.quads(graph, views, segments, rect, false);
    graph.render(views.pass(name), (coverage, Some(Vec4::ZERO)), None, [quads]);
    Layer::Ink { coverage, is_stamped: false, color: stroke.color, rect }
}

/// The same lines, with the short segments stamped by a compute pass. A software driver sets quads up on one core.
pub(super) fn stamped_layer(
    graph: &mut Graph,
    views: &ViewSet,
    list: SegmentList,
    stroke: Stroke,
    rect: Rect,
) -> Layer {
    let coverage = views.texture(graph, "line coverage", wgpu::TextureFormat::R8Unorm);
    let long = SegmentList::new(graph, views, "long segments", list.capacity);
    let row_bytes = views.size.x.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    for (number, view) in views.each() {
        let stamps = graph.buffer("stamped lines", u64::from(row_bytes * views.size.y));
        graph.zero(views.pass("clear"), stamps, None);
        let call = long.bind(stroke.call(graph, &view, &STROKES, rect, number)).bind("stamps", stamps);
        let dispatches = [list.work_through(call.clone(), "stamp_short"), SegmentList::close(&call)];
        graph.compute(views.pass("line stamping"), dispatches);
        graph.copy(views.pass("copy"), stamps, coverage.layers(number, 1), views.size);
    }
    let quads = stroke.quads(graph, views, long.quads(), rect, true);
    graph.render(views.pass("contour lines"), (coverage, None), None, [quads]);
    Layer::Ink { coverage, is_stamped: true, color: stroke.color, rect }
}

/// One view's segments, cut where they pass out of sight, in pixels. Those that are hidden have 1 for their `view`.
pub(crate) fn cut(graph: &mut Graph, view: &ViewSet, list: SegmentList, stroke: Stroke, capacity: u32) -> SegmentList {
    let pieces = SegmentList::new(graph, view, "pieces of lines", capacity);
    let call = pieces.bind(stroke.call(graph, view, &STROKES, Rect::of(view.size), 0));
    graph.compute(view.pass("line cutting"), [list.work_through(call.clone(), "cut"), SegmentList::close(&call)]);
    pieces
}
