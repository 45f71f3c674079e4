//! A placed mesh, and the shading uniforms that both rasterisers use.

use std::sync::Arc;

use glam::{DAffine3, DMat4, Mat4, Vec3, Vec4};

use super::gpu_mesh::GpuMesh;
use super::material::{Material, PhongParams};
use super::texture::GpuTexture;
use crate::data::{Bounds, normal_matrix};
use crate::gpu::{Shader, shader_struct};
use crate::graph::{Call, Graph, Rect, Texture};
use crate::passes::clip::ClipPlanes;
use crate::passes::views::{ViewSet, matrix};
use crate::scene::Style;

/// What all the surfaces in a set of views are drawn with.
pub(crate) struct Environment {
    /// What glossy surfaces reflect. With no sky, it has one texel in the background's colour.
    pub skybox: Texture,
    pub clips: ClipPlanes,
}

shader_struct! {
    pub(crate) struct Instance {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        color: Vec4,
        ramp: Vec4,
        ramp_color: Vec3,
        gloss: f32,
        phong: PhongParams,
        /// A bit for each view that it may show in.
        seen_in: u32,
        _a: [u32; 3],
    }
}

/// A mesh with its transform and material.
#[derive(Clone, Debug)]
pub(crate) struct MeshInstance {
    pub mesh: Arc<GpuMesh>,
    pub world_from_mesh: DAffine3,
    pub material: Material,
    pub texture: Option<Arc<GpuTexture>>,
    pub style: Style,
    /// Whether a mirror that shows contours leaves it out.
    pub is_scenery: bool,
    /// Whether clip planes cut it.
    pub clipped: bool,
}

impl MeshInstance {
    pub fn normal_from_mesh(&self) -> Mat4 {
        DMat4::from_mat3(normal_matrix(self.world_from_mesh.matrix3)).as_mat4()
    }

    pub fn bounds(&self) -> Bounds {
        let (bounds, reach) = (self.mesh.data.bounds(), self.mesh.data.points().map_or(0.0, |points| points.radius));
        Bounds { min: bounds.min - f64::from(reach), max: bounds.max + f64::from(reach) }
    }

    pub fn texture(&self) -> Option<&GpuTexture> {
        self.texture.as_deref().filter(|_| self.material.textured)
    }

    /// The radius of a cloud's dots, in the world. Taking the least scale keeps every dot inside the instance's box.
    pub fn dot_radius(&self) -> f64 {
        let scale = self.world_from_mesh.to_scale_rotation_translation().0.abs().min_element();
        self.mesh.data.points().map_or(0.0, |points| f64::from(points.radius) * scale)
    }

    /// The pixels that it may touch. A mesh that is scaled to nothing touches none.
    pub fn rect(&self, views: &ViewSet) -> Rect {
        if !self.normal_from_mesh().is_finite() {
            return Rect::EMPTY;
        }
        if views.culls_by_bounds { views.rect_of(self.bounds(), self.world_from_mesh) } else { views.scissor() }
    }
}

impl Environment {
    /// A call to `shader` that draws `mesh`, with the bindings of `mesh/surface.wgsl`.
    pub fn call(&self, graph: &mut Graph, views: &ViewSet, shader: &'static Shader, mesh: &MeshInstance) -> Call {
        let Material { color, vertex_colors, ramp: (ramp, ramp_color), gloss, phong, .. } = mesh.material;
        let (world_from_mesh, normal_from_mesh) = (matrix(mesh.world_from_mesh), mesh.normal_from_mesh());
        let seen_in = views.each().map(|(number, view)| u32::from(!mesh.rect(&view).is_empty()) << number).sum();
        let instance =
            Instance { world_from_mesh, normal_from_mesh, color, ramp, ramp_color, gloss, phong, seen_in, _a: [0; 3] };
        let call = self.clips.bind(views.call(graph, shader), mesh.clipped);
        let call = if let Some(texture) = mesh.texture() { texture.bind(graph, call) } else { call };
        call.bind("instance", graph.uniform(&instance))
            .bind("skybox", self.skybox)
            .constant("USUAL_SHININESS", phong.shininess == 32.0 || phong.specular == 0.0)
            .constant("RAMPED", ramp != Vec4::ZERO)
            .constant("HEADLIGHT", views.light == views.views[0].point.as_seen())
            .constant("GLOSSY", gloss > 0.0)
            .constant("COLORED", vertex_colors)
            .constant("COLORED_BY_PART", vertex_colors && mesh.mesh.data.has_parts_colors)
    }
}
