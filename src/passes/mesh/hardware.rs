//! Triangles, drawn by the device's own rasteriser.

use super::instance::{Environment, MeshInstance};
use super::points;
use crate::Result;
use crate::gpu::{RasterState, Shader, vertex_buffer, wgsl};
use crate::graph::{Draw, Graph};
use crate::passes::views::ViewSet;

pub(crate) static SHADER: Shader =
    wgsl!("mesh/hardware", "common/view", "common/phong", "common/skybox", "common/clip", "mesh/surface");

/// A draw for a render pass that has a depth buffer.
pub(crate) fn draw(
    graph: &mut Graph,
    environment: &Environment,
    views: &ViewSet,
    instance: &MeshInstance,
) -> Result<Draw> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 4] = [
        vertex_buffer!(Vertex, 12, 0 => Float32x3),
        vertex_buffer!(Vertex, 12, 1 => Float32x3),
        vertex_buffer!(Vertex, 4, 2 => Unorm8x4),
        vertex_buffer!(Vertex, 8, 3 => Float32x2),
    ];
    if let Some(points) = instance.mesh.data.points() {
        return points::draw(graph, environment, views, instance, points);
    }
    let is_painted = instance.material.vertex_colors || instance.material.textured;
    let (vertex, streams) = if is_painted { ("painted_vertex", 4) } else { ("plain_vertex", 2) };
    let fragment = match instance.texture() {
        Some(texture) if texture.cutout => "cutout_fragment",
        Some(_) => "textured_fragment",
        None if instance.material.vertex_colors => "colored_fragment",
        None => "plain_fragment",
    };
    let state = RasterState { vertex_buffers: &BUFFERS[..streams], ..RasterState::opaque() };
    let geometry = instance.mesh.triangles(graph, streams)?;
    let call = environment.call(graph, views, &SHADER, instance);
    Ok(call.draw([vertex, fragment], state, geometry).within(instance.rect(views)))
}
