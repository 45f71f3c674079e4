//! Point clouds, as round dots that hide what is behind them.

use super::instance::{Environment, MeshInstance};
use crate::Result;
use crate::data::Points;
use crate::gpu::{RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Draw, Geometry, Graph};
use crate::passes::views::ViewSet;

pub(crate) static SHADER: Shader =
    wgsl!("mesh/points", "common/view", "common/phong", "common/skybox", "common/clip", "mesh/surface");

shader_struct! {
    pub(crate) struct Dots {
        radius: f32,
        _a: [u32; 3],
    }
}

pub(crate) fn draw(
    graph: &mut Graph,
    environment: &Environment,
    views: &ViewSet,
    instance: &MeshInstance,
    points: Points,
) -> Result<Draw> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 3] = [
        vertex_buffer!(Instance, 12, 0 => Float32x3),
        vertex_buffer!(Instance, 12, 1 => Float32x3),
        vertex_buffer!(Instance, 4, 2 => Unorm8x4),
    ];
    let dots = graph.uniform(&Dots { radius: instance.dot_radius() as f32, _a: [0; 3] });
    let call =
        environment.call(graph, views, &SHADER, instance).bind("dots", dots).constant("ORIENTED", points.oriented);
    let geometry = Geometry::Direct {
        buffers: instance.mesh.vertex_buffers(graph, BUFFERS.len())?,
        vertices: 0..4,
        instances: 0..instance.mesh.data.positions().len() as u32,
    };
    let topology = wgpu::PrimitiveTopology::TriangleStrip;
    let state = RasterState { vertex_buffers: &BUFFERS, topology, ..RasterState::opaque() };
    Ok(call.draw(["vertex", "fragment"], state, geometry).within(instance.rect(views)))
}
