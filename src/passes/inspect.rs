//! Debug views of what a picture never shows: normals, depths and the cubemap.

use glam::{Mat4, Vec2, Vec4};

use super::clip::ClipPlanes;
use super::mesh::MeshInstance;
use super::mirror::MirrorQuad;
use super::views::{ViewSet, matrix};
use crate::Result;
use crate::gpu::{RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Geometry, Graph, Texture};

pub(super) static SHADER: Shader = wgsl!("inspect", "common/view", "common/clip");

shader_struct! {
    pub(super) struct DebugUniforms {
        world_from_object: Mat4,
        normal_from_object: Mat4,
        depths: Vec2,
        _a: Vec2,
    }
}

/// The triangles and the mirror's glass, coloured by their normals or by their depths.
pub(crate) fn surfaces<'a>(
    graph: &mut Graph,
    meshes: impl Iterator<Item = &'a MeshInstance>,
    mirror: Option<MirrorQuad>,
    clips: &ClipPlanes,
    views: &ViewSet,
    as_depth: bool,
    target: Texture,
) -> Result<()> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] =
        [vertex_buffer!(Vertex, 12, 0 => Float32x3), vertex_buffer!(Vertex, 12, 1 => Float32x3)];
    let depths = Vec2::new(views.views[0].near as f32, views.views[0].far as f32);
    let call = |graph: &mut Graph, world_from_object, normal_from_object, clipped| {
        let debug_uniforms =
            DebugUniforms { world_from_object: matrix(world_from_object), normal_from_object, depths, _a: Vec2::ZERO };
        clips.bind(views.call(graph, &SHADER), clipped).bind("debug_uniforms", graph.uniform(&debug_uniforms))
    };
    let fragment = if as_depth { "depth_fragment" } else { "normal_fragment" };

    let mut draws = Vec::new();
    for instance in meshes.filter(|each| each.mesh.triangle_count() > 0 && !each.rect(views).is_empty()) {
        let call = call(graph, instance.world_from_mesh, instance.normal_from_mesh(), instance.clipped);
        let state = RasterState { vertex_buffers: &BUFFERS, ..RasterState::opaque() };
        draws.push(call.draw(["mesh_vertex", fragment], state, instance.mesh.triangles(graph, BUFFERS.len())?));
    }
    if let Some(glass) = mirror {
        let call = call(graph, glass.world_from_quad, matrix(glass.world_from_quad), false);
        let state = RasterState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..RasterState::opaque() };
        draws.push(call.draw(["quad_vertex", fragment], state, Geometry::generated(4)));
    }
    let depth = views.texture(graph, "depth", wgpu::TextureFormat::Depth32Float);
    views.clear(graph, target, Vec4::W);
    views.render(graph, "inspection", target, Some(depth), draws);
    Ok(())
}

/// Lays the cubemap out as a cross that fills `target`.
pub(crate) fn cross(graph: &mut Graph, cube_views: &ViewSet, cubemap: Texture, target: Texture) {
    let views = ViewSet { size: target.shape.size, ..cube_views.only(0) };
    let call = views.call(graph, &SHADER).bind("cubemap", cubemap);
    let draw = call.draw(["screen_vertex", "cross_fragment"], RasterState::default(), Geometry::generated(3));
    graph.render(views.pass("cross"), target, None, [draw]);
}
