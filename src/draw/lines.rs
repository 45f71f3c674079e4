//! Segments drawn as smooth lines of some width.

use glam::Vec3;

use super::compose::{Depth, Layer};
use super::{ViewSet, vertex_buffer};
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Geometry, Graph, Rect};
use crate::scene::Color;

pub(super) static SHADER: Shader = wgsl!("lines", "view");

shader_struct! {
    pub(crate) struct Segment {
        pub start: Vec3,
        pub view: u32,
        pub end: Vec3,
        pub tolerance: f32,
    }
}

shader_struct! {
    pub(super) struct Pen {
        radius: f32,
        _a: [f32; 3],
    }
}

/// How lines are drawn.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub width: f32,
    pub color: Color,
    /// The surfaces that hide them, if any do.
    pub hidden_by: Option<Depth>,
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
    let pen = Pen { radius: stroke.width * views.pixel_scale / 2.0, _a: [0.0; 3] };
    let call = views.call(graph, &SHADER).bind("pen", graph.uniform(&pen));
    let draw = match stroke.hidden_by {
        Some(Depth(depth)) => call.bind("depth", depth).draw(["vertex", "visible_lines"], state, segments),
        None => call.draw(["vertex", "all_lines"], state, segments),
    };
    let coverage = views.texture(graph, "line coverage", wgpu::TextureFormat::R8Unorm);
    graph.render(views.pass(name), (coverage, Some(wgpu::Color::TRANSPARENT)), None, [draw.within(rect)]);
    Layer::Ink(coverage, stroke.color, rect)
}
