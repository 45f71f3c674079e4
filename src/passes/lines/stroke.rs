//! Segments drawn as smooth lines of some width, or cut into the pieces of a vector drawing.

use glam::{Vec2, Vec4};

use super::segment_list::{Segment, SegmentList};
use crate::gpu::{RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Call, Draw, Geometry, Graph, Rect, Texture};
use crate::passes::composite::{Depth, Layer};
use crate::passes::views::ViewSet;
use crate::scene::{Color, Lines};

pub(crate) static SHADER: Shader = wgsl!("lines/quads", "common/view", "lines/segment", "lines/stroke");
pub(crate) static STROKES: Shader = wgsl!(
    "lines/strokes",
    "common/view",
    "common/threads",
    "common/work_list",
    "lines/segment",
    "lines/segment_list",
    "lines/stroke"
);

shader_struct! {
    pub(crate) struct StrokeUniforms {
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
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub width: f32,
    pub color: Color,
    /// Whether the parts that surfaces hide are drawn in dashes, and not left out.
    pub dashes_hidden: bool,
    /// Whether the lines are blended over the picture only in the tiles that hold any.
    pub is_tiled: bool,
}

/// A stroke in a set of views.
#[derive(Clone, Copy)]
pub(crate) struct StrokePass<'a> {
    pub stroke: Stroke,
    pub views: &'a ViewSet,
    /// The surfaces that hide the lines, if any do.
    pub occluders: Option<Depth>,
    /// The pixels that the lines may touch.
    pub rect: Rect,
}

impl StrokePass<'_> {
    /// A call to `shader`, with the bindings of `lines/stroke.wgsl`. `view` is the index of the first of `views`.
    fn call(self, graph: &mut Graph, views: &ViewSet, shader: &'static Shader, view: u32) -> Call {
        let Self { stroke, rect, occluders, .. } = self;
        let [width, dash_period] =
            [stroke.width, Lines::dash_period(stroke.width)].map(|usual| usual * views.pixel_scale);
        let uniforms = StrokeUniforms {
            low: rect.min.as_vec2(),
            high: rect.max.as_vec2(),
            radius: width / 2.0,
            hidden_radius: width / 2.0 * Lines::HIDDEN_WIDTH,
            dash_period,
            dash_length: dash_period * Lines::DASH,
            view,
            _a: [0; 3],
        };
        let depth = Depth::layers(graph, occluders, view, views.views.len() as u32);
        let call = views.call(graph, shader).bind("stroke_uniforms", graph.uniform(&uniforms)).bind("depth", depth);
        call.constant("HIDING", occluders.is_some())
    }

    fn quads(self, graph: &mut Graph, segments: Geometry, on_stamps: bool) -> Draw {
        static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] =
            [vertex_buffer!(Instance, size_of::<Segment>(), 0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Float32)];
        let one = wgpu::BlendFactor::One;
        let greatest = wgpu::BlendComponent { src_factor: one, dst_factor: one, operation: wgpu::BlendOperation::Max };
        let state = RasterState {
            vertex_buffers: &BUFFERS,
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            blend: Some(wgpu::BlendState { color: greatest, alpha: greatest }),
            ..Default::default()
        };
        let call = self.call(graph, self.views, &SHADER, 0);
        let call = call.constant("DASHING", self.stroke.dashes_hidden).constant("STAMPED", on_stamps);
        call.draw(["vertex", "fragment"], state, segments).within(self.rect)
    }

    fn layer(self, coverage: Texture, is_stamped: bool) -> Layer {
        let Stroke { color, is_tiled, .. } = self.stroke;
        Layer::Lines { coverage, is_stamped, is_tiled, color, rect: self.rect }
    }

    /// Draws a quad for each segment. `segments` has four vertices for each instance, and one buffer of [`Segment`]s.
    pub fn draw(self, graph: &mut Graph, name: &str, segments: Geometry) -> Layer {
        let coverage = self.views.texture(graph, "line coverage", wgpu::TextureFormat::R8Unorm);
        self.views.clear(graph, coverage, Vec4::ZERO);
        let quads = self.quads(graph, segments, false);
        self.views.render(graph, name, coverage, None, [quads]);
        self.layer(coverage, false)
    }

    /// Draws the same lines, but a compute pass stamps the short segments and leaves only the long ones to quads.
    pub fn stamp(self, graph: &mut Graph, list: SegmentList) -> Layer {
        let views = self.views;
        let coverage = views.texture(graph, "line coverage", wgpu::TextureFormat::R8Unorm);
        let long = SegmentList::new(graph, views, "long segments", list.capacity);
        let row_bytes = views.size.x.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        for (number, view) in views.each() {
            let stamps = graph.buffer("stamped lines", u64::from(row_bytes * views.size.y));
            graph.zero(views.pass("clear"), stamps, None);
            let call = long.bind(self.call(graph, &view, &STROKES, number)).bind("stamps", stamps);
            let dispatches = [list.work_through(call.clone(), "stamp_short"), SegmentList::close(&call)];
            graph.compute(views.pass("line stamping"), dispatches);
            graph.copy(views.pass("copy"), stamps, coverage.layers(number, 1), views.size);
        }
        let quads = self.quads(graph, long.quads(), true);
        views.render(graph, "contour lines", coverage, None, [quads]);
        self.layer(coverage, true)
    }

    /// Cuts one view's segments where they pass out of sight. The pieces are in pixels, and those that are hidden have
    /// 1 for their `view`.
    pub fn cut(self, graph: &mut Graph, list: SegmentList, capacity: u32) -> SegmentList {
        let pieces = SegmentList::new(graph, self.views, "pieces of lines", capacity);
        let call = pieces.bind(self.call(graph, self.views, &STROKES, 0));
        let dispatches = [list.work_through(call.clone(), "cut"), SegmentList::close(&call)];
        graph.compute(self.views.pass("line cutting"), dispatches);
        pieces
    }
}
