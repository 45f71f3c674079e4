//! The textures and uniforms by which both engines sample a volume.

use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3, DVec4, Vec3, Vec4};

use super::texture::GpuVolume;
use super::transfer::GpuTransfer;
use super::view::VolumeView;
use crate::gpu::shader_struct;
use crate::graph::{Binding, Call, Graph};
use crate::passes::clip::MOST_PLANES;
use crate::passes::composite::Depth;
use crate::passes::views::{View, ViewSet};
use crate::scene::Mode;

/// The flag for adaptive sampling, as in `volume/sampling.wgsl`.
pub(super) const ADAPTIVE: u32 = 128;
/// Eight rays of this many steps cannot reach Mesa's limit on loops. See `LOCKSTEP` in `volume/march.wgsl`.
const MOST_STEPS_OUT_OF_LOCKSTEP: u32 = 2048;
/// Rays in lockstep stay under that limit even if each of this many steps is subdivided.
const MOST_ADAPTIVE_STEPS: u32 = 8192;

shader_struct! {
    pub(crate) struct RayUniforms {
        origins: [Vec4; 3],
        steps: [Vec4; 3],
        world_from_box: [Vec4; 3],
        world_from_gradient: [Vec4; 3],
        light: Vec4,
        low: Vec3,
        near: f32,
        high: Vec3,
        depth_scale: f32,
        depth_from_device: Vec4,
        clips: [Vec4; MOST_PLANES],
    }
}

/// What a volume has on the GPU.
pub(crate) struct VolumeResources {
    pub volume: Arc<GpuVolume>,
    pub transfer: Arc<GpuTransfer>,
}

/// A volume in one view, with all that a pass binds to sample it.
#[derive(Clone, Copy)]
pub(crate) struct BoundVolume<'a> {
    pub in_view: VolumeView,
    pub resources: &'a VolumeResources,
    pub views: &'a ViewSet,
    pub clip_planes: &'a [DVec4],
    /// The opaque surfaces that its rays end at.
    pub surfaces: Option<Depth>,
}

impl std::ops::Deref for BoundVolume<'_> {
    type Target = VolumeView;

    fn deref(&self) -> &VolumeView {
        &self.in_view
    }
}

impl BoundVolume<'_> {
    /// Returns `FLAGS` for `volume/sampling.wgsl`. The list runs from the lowest bit up.
    pub fn flags(&self) -> u32 {
        let (texture, is_lit) = (&self.resources.volume, self.volume.is_lit);
        let flags = [
            texture.value_from_gradient.is_some(),
            texture.has_gaps,
            texture.has_neighbours,
            is_lit,
            is_lit && self.views.light == self.view.point.as_seen(),
            // The values within a gap or a long step are unknown, so pre-integration would invent them.
            !texture.has_gaps && self.has_short_steps(),
            self.volume.clipped,
            self.volume.is_adaptive && self.planes.count <= MOST_ADAPTIVE_STEPS,
        ];
        (0..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum()
    }

    /// How often one sample reads the voxels. Lighting with no stored gradient takes six reads more.
    pub fn fetches_per_sample(&self) -> u64 {
        if self.volume.is_lit && self.resources.volume.value_from_gradient.is_none() { 7 } else { 1 }
    }

    /// Binds what `volume/sampling.wgsl` and `volume/march.wgsl` declare.
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        self.bind_textures(graph, call, ["voxels", "voxel_sampler", "transfer", "bricks"])
            .bind("volume_uniforms", graph.uniform(&self.resources.transfer.uniforms))
            .bind("ray_uniforms", graph.uniform(&self.uniforms()))
            .constant("FLAGS", self.flags())
            .constant("LOCKSTEP", self.planes.count > MOST_STEPS_OUT_OF_LOCKSTEP)
            .constant("ISOSURFACE", self.volume.mode == Mode::Iso)
    }

    /// Binds its textures and their sampler, under the four `names` that the shader gives them.
    pub fn bind_textures(&self, graph: &mut Graph, call: Call, names: [&'static str; 4]) -> Call {
        let [voxels, sampler, table, bricks] = names;
        let VolumeResources { volume, transfer } = self.resources;
        let filtering = if volume.has_neighbours { &graph.gpu.nearest } else { &graph.gpu.linear };
        call.bind(sampler, Binding::Sampler(filtering.clone()))
            .bind(voxels, graph.import_texture("volume", &volume.texture))
            .bind(table, graph.import_texture("transfer function", &transfer.table))
            .bind(bricks, graph.import_texture("bricks", &transfer.bricks))
    }

    /// As [`Self::bind`], plus the surfaces' `depth`: one `layer` for a shader that reads one view, or else all.
    pub fn bind_among_surfaces(&self, graph: &mut Graph, call: Call, layer: Option<u32>) -> Call {
        let depth = match self.surfaces {
            Some(Depth(depth)) => layer.map_or(depth, |layer| depth.layers(layer, 1)),
            // It is never read, but something has to be bound.
            None => graph.import_texture("transfer function", &self.resources.transfer.table),
        };
        self.bind(graph, call).bind("depth", depth).constant("AMONG_SURFACES", self.surfaces.is_some())
    }

    /// A cache key for what depends on the view and on the volume's place.
    pub fn fingerprint(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.uniforms()), bytemuck::bytes_of(&self.views.size)].concat()
    }

    pub fn uniforms(&self) -> RayUniforms {
        let (View { point, near, far, .. }, planes) = (self.view, self.planes);
        let world_from_box = self.volume.world_from_box;
        let box_from_world = world_from_box.inverse();
        let front = planes.depth(planes.step_count());
        // A ray is at eye + aside + (forward + spread) · depth. Spread is zero if orthographic, and aside otherwise.
        let offsets = DMat3::from_cols(point.right, point.up, self.view.offset());
        let (aside, spread) = if point.orthographic { (offsets, DMat3::ZERO) } else { (DMat3::ZERO, offsets) };
        let directions = DMat3 { z_axis: point.forward + spread.z_axis, ..spread };
        let origins =
            DMat3 { z_axis: point.eye - world_from_box.translation + aside.z_axis, ..aside } + directions * front;

        let columns = |matrix: DMat3| matrix.to_cols_array_2d().map(|column| DVec3::from(column).as_vec3().extend(0.0));
        let voxel = DMat3::from_diagonal(self.volume.size.as_dvec3()) * self.volume.sampled_voxel_length();
        // Depth in the view is far − z · (far − near) for parallel rays, and otherwise near · far / (near + z · (far −
        // near)).
        let [a, b, c, d] =
            if point.orthographic { [near - far, far, 0.0, 1.0] } else { [0.0, far, (far - near) / near, 1.0] };
        let mut uniforms = RayUniforms {
            origins: columns(box_from_world.matrix3 * origins),
            steps: columns(box_from_world.matrix3 * directions * planes.step),
            world_from_box: columns(world_from_box.matrix3 / self.volume.voxel_length),
            world_from_gradient: columns(box_from_world.matrix3.transpose() * voxel),
            light: (DMat4::from(box_from_world) * self.views.light).as_vec4(),
            low: self.bounds().min.as_vec3(),
            high: self.bounds().max.as_vec3(),
            near: planes.in_steps(near) as f32,
            depth_scale: Depth::scale(self.surfaces, self.views),
            depth_from_device: DVec4::new((a - front * c) / planes.step, (b - front * d) / planes.step, c, d).as_vec4(),
            ..RayUniforms::default()
        };
        for (clip, plane) in uniforms.clips.iter_mut().zip(self.clip_planes) {
            *clip = (DMat4::from(world_from_box).transpose() * *plane / self.volume.voxel_length).as_vec4();
        }
        uniforms
    }
}
