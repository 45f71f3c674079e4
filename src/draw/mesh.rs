//! Meshes in their places, and the hardware rasteriser.

use std::sync::Arc;

use glam::{DAffine3, DMat4, Mat4, Vec3, Vec4};

use super::gpu_mesh::GpuMesh;
use super::material::{Finish, Material};
use super::texture::GpuTexture;
use super::views::matrix;
use super::{ViewSet, World, points, vertex_buffer};
use crate::Result;
use crate::data::{Bounds, normal_matrix};
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Call, Draw, Graph, Rect};
use crate::scene::Style;

pub(super) static SHADER: Shader = wgsl!("mesh", "view", "phong", "skybox", "clip", "surface");

shader_struct! {
    pub(super) struct Instance {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        color: Vec4,
        ramp: Vec4,
        ramp_color: Vec3,
        gloss: f32,
        finish: Finish,
        seen_in: u32,
        _a: [u32; 3],
    }
}

/// A mesh in its place.
#[derive(Clone)]
pub(crate) struct MeshInstance {
    pub mesh: Arc<GpuMesh>,
    pub world_from_mesh: DAffine3,
    pub material: Material,
    pub texture: Option<GpuTexture>,
    pub style: Style,
    /// Whether a mirror that shows contours leaves it out.
    pub is_scenery: bool,
    /// Whether clip planes cut it.
    pub clipped: bool,
}

impl MeshInstance {
    pub(super) fn normal_from_mesh(&self) -> Mat4 {
        DMat4::from_mat3(normal_matrix(self.world_from_mesh.matrix3)).as_mat4()
    }

    pub(super) fn bounds(&self) -> Bounds {
        let (bounds, reach) = (self.mesh.data.bounds(), self.mesh.data.points().map_or(0.0, |points| points.radius));
        Bounds { min: bounds.min - f64::from(reach), max: bounds.max + f64::from(reach) }
    }

    pub(super) fn texture(&self) -> Option<&GpuTexture> {
        self.texture.as_ref().filter(|_| self.material.textured)
    }

    /// Of its dots, in the world. The least scale keeps every dot inside the instance's box.
    pub(super) fn dot_radius(&self) -> f64 {
        let scale = self.world_from_mesh.to_scale_rotation_translation().0.abs().min_element();
        self.mesh.data.points().map_or(0.0, |points| f64::from(points.radius) * scale)
    }

    /// The fragment entry point that shades it.
    fn fragment(&self) -> &'static str {
        match self.texture() {
            Some(texture) if texture.cutout => "cutout_fragment",
            Some(_) => "textured_fragment",
            None if self.material.vertex_colors => "colored_fragment",
            None => "plain_fragment",
        }
    }

    /// The pixels that it may touch. A mesh pulsed down to nothing touches none.
    pub(super) fn rect(&self, world: &World, views: &ViewSet) -> Rect {
        match () {
            _ if !self.normal_from_mesh().is_finite() => Rect::EMPTY,
            _ if world.scene.render.exhaustive => views.wanted(),
            _ => views.rect_of(self.bounds(), self.world_from_mesh),
        }
    }

    /// Binds what `lib/surface.wgsl` declares.
    pub(super) fn bind_surface(&self, graph: &mut Graph, world: &World, views: &ViewSet, call: Call) -> Call {
        let Material { color, vertex_colors, ramp: (ramp, ramp_color), gloss, finish, .. } = self.material;
        let (world_from_mesh, normal_from_mesh) = (matrix(self.world_from_mesh), self.normal_from_mesh());
        let seen_in = views.each().map(|(number, view)| u32::from(!self.rect(world, &view).is_empty()) << number).sum();
        let instance =
            Instance { world_from_mesh, normal_from_mesh, color, ramp, ramp_color, gloss, finish, seen_in, _a: [0; 3] };
        let call = self.texture().into_iter().fold(call, |call, texture| texture.bind(graph, call));
        world
            .clips
            .bind(call, self.clipped)
            .bind("instance", graph.uniform(&instance))
            .bind("skybox", world.skybox)
            .constant("USUAL_SHININESS", finish.shininess == 32.0 || finish.specular == 0.0)
            .constant("RAMPED", ramp != Vec4::ZERO)
            .constant("HEADLIGHT", views.light == views.views[0].point.as_seen())
            .constant("GLOSSY", gloss > 0.0)
            .constant("COLORED", vertex_colors)
            .constant("COLORED_BY_PART", vertex_colors && self.mesh.data.has_parts_colors)
    }
}

/// The depth state of everything opaque. The first of two equal depths wins.
pub(super) fn opaque() -> RasterState {
    RasterState { depth_test: Some(wgpu::CompareFunction::Greater), depth_write: true, ..Default::default() }
}

pub(super) fn draws(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[MeshInstance],
) -> Result<Vec<Draw>> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 4] = [
        vertex_buffer!(Vertex, 12, 0 => Float32x3),
        vertex_buffer!(Vertex, 12, 1 => Float32x3),
        vertex_buffer!(Vertex, 4, 2 => Unorm8x4),
        vertex_buffer!(Vertex, 8, 3 => Float32x2),
    ];
    let call = views.call(graph, &SHADER);
    let draw = |instance: &MeshInstance| {
        let mesh = &instance.mesh;
        if let Some(points) = mesh.data.points() {
            return points::draw(graph, world, views, instance, points);
        }
        let is_painted = instance.material.vertex_colors || instance.material.textured;
        let (vertex, streams) = if is_painted { ("painted_vertex", 4) } else { ("plain_vertex", 2) };
        let state = RasterState { vertex_buffers: &BUFFERS[..streams], ..opaque() };
        let geometry = mesh.triangles(graph, streams)?;
        let entries = [vertex, instance.fragment()];
        Ok(instance
            .bind_surface(graph, world, views, call.clone())
            .draw(entries, state, geometry)
            .within(instance.rect(world, views)))
    };
    instances.iter().filter(|instance| !instance.rect(world, views).is_empty()).map(draw).collect()
}
