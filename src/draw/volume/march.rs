//! One volume in one view: where it is sampled, and the uniforms that both engines march by.

use glam::{DMat3, DMat4, DVec3, DVec4, Vec3, Vec4};

use super::{LONGEST_PREINTEGRATED_STEP, VolumeInstance};
use crate::data::{Bounds, span};
use crate::draw::clip::MOST_PLANES;
use crate::draw::compose::Depth;
use crate::draw::{View, ViewSet, World};
use crate::gpu::shader_struct;
use crate::graph::{Binding, Call, Graph, Rect};
use crate::scene::{MAX_SLICES, Mode};

/// Eight rays of this many steps cannot reach Mesa's limit on loops. See `LOCKSTEP` in `lib/march.wgsl`.
const MOST_STEPS_OUT_OF_LOCKSTEP: u32 = 2048;
/// Nor can rays in lockstep, even if each of this many steps is subdivided.
const MOST_ADAPTIVE_STEPS: u32 = 8192;

shader_struct! {
    pub(in crate::draw) struct Marching {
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

/// A stack of planes at the depths far − (i + ½) · step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Planes {
    pub far: f64,
    /// The box's whole depth.
    pub range: f64,
    pub step: f64,
    /// How many cut the box.
    pub count: u32,
}

impl Planes {
    pub fn through(volume: &VolumeInstance, view: &View) -> Self {
        let along = volume.world_from_box.matrix3.transpose() * view.point.forward;
        let origin = (volume.world_from_box.translation - view.point.eye).dot(view.point.forward);
        let range = along.abs().element_sum();
        let step = volume
            .settings
            .slices
            .map_or(volume.settings.plane_spacing() * volume.sampled_voxel_length(), |n| range / f64::from(n));
        Self::new(origin + along.max(DVec3::ZERO).element_sum(), range, step)
    }

    pub(super) fn new(far: f64, range: f64, step: f64) -> Self {
        let step = step.max(range / f64::from(MAX_SLICES));
        Self { far, range, step, count: (range / step + 0.5 + 1e-9).floor() as u32 }
    }

    /// A stack that spans both, as finely as either.
    pub fn union(self, other: Self) -> Self {
        let far = self.far.max(other.far);
        Self::new(far, far - (self.far - self.range).min(other.far - other.range), self.step.min(other.step))
    }

    pub fn depth(&self, plane: u32) -> f64 {
        self.far - (f64::from(plane) + 0.5) * self.step
    }

    /// Enough steps to reach from the far corner past the near one.
    pub fn step_count(self) -> u32 {
        self.count + 1
    }

    /// A depth in the view, as shaders count it: in steps, with the farthest plane at [`Self::step_count`].
    pub fn in_steps(&self, depth: f64) -> f64 {
        f64::from(self.step_count()) - (self.depth(0) - depth) / self.step
    }
}

/// A volume as one view sees it.
#[derive(Clone, Copy)]
pub(super) struct Sight<'a> {
    pub world: &'a World<'a>,
    pub volume: &'a VolumeInstance,
    pub views: &'a ViewSet,
    /// Which of `views`.
    pub number: u32,
    pub planes: Planes,
    pub surfaces: Option<Depth>,
}

impl Sight<'_> {
    pub fn view(&self) -> &View {
        &self.views.views[self.number as usize]
    }

    pub fn takes_shortcuts(&self) -> bool {
        !self.world.scene.render.exhaustive
    }

    pub fn has_short_steps(&self) -> bool {
        self.planes.step <= LONGEST_PREINTEGRATED_STEP * self.volume.sampled_voxel_length() * 1.001
    }

    /// The flags of `lib/volume.wgsl`.
    pub fn traits(&self) -> u32 {
        let VolumeInstance { volume, settings, clipped, .. } = self.volume;
        let flags = [
            volume.value_from_gradient.is_some(),
            volume.has_gaps,
            volume.has_neighbours,
            settings.is_lit(),
            settings.is_lit() && self.is_lit_from_the_eye(),
            // Over a gap or a long step the values between its ends are anyone's guess, so its plane alone is classified.
            !volume.has_gaps && self.has_short_steps(),
            *clipped,
            self.is_adaptive(),
        ];
        (0..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum()
    }

    pub fn is_adaptive(&self) -> bool {
        self.volume.settings.is_sampled_adaptively() && self.planes.count <= MOST_ADAPTIVE_STEPS
    }

    fn is_lit_from_the_eye(&self) -> bool {
        self.views.light == self.view().point.as_seen()
    }

    /// The part of the unit box that is worth sampling.
    pub fn bounds(&self) -> Bounds {
        if !self.takes_shortcuts() {
            return Bounds::UNIT;
        }
        // A step that reaches visible matter must lie inside the bounds, as it would inside the whole box.
        let (point, box_from_world) = (self.view().point, self.volume.world_from_box.matrix3.inverse());
        let along = |direction: DVec3| (box_from_world * direction).abs() * self.planes.step;
        let spread = if point.orthographic {
            DVec3::ZERO
        } else {
            along(point.right) + along(point.up) + along(self.view().offset())
        };
        let (room, Bounds { min, max }) = (along(point.forward) + spread, self.volume.transfer.visible);
        Bounds { min: (min - room).max(DVec3::ZERO), max: (max + room).min(DVec3::ONE) }
    }

    pub fn rect(&self) -> Rect {
        self.view().rect_of(self.bounds(), self.volume.world_from_box, self.views.size)
    }

    /// Whether some ray from the eye may cross both, in the picture or past its edges.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|sight| {
            let outline = sight.view().outline(sight.bounds(), sight.volume.world_from_box);
            Bounds::around(outline.into_iter().map(|clip| clip.truncate().with_z(0.0) / clip.w))
        });
        !Bounds { min: own.min.max(other.min), max: own.max.min(other.max) }.is_empty()
    }

    /// The least and greatest depth of those bounds in the view.
    pub fn depths(&self) -> [f64; 2] {
        let point = self.view().point;
        let depths = self
            .bounds()
            .corners()
            .map(|corner| (self.volume.world_from_box.transform_point3(corner) - point.eye).dot(point.forward));
        let [nearest, farthest] = span(depths);
        [nearest.max(self.view().near), farthest]
    }

    /// Binds what `lib/volume.wgsl` and `lib/march.wgsl` declare.
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        self.bind_textures(graph, call, ["voxels", "voxel_sampler", "transfer", "bricks"])
            .bind("medium_uniform", graph.uniform(&self.volume.transfer.medium))
            .bind("marching_uniform", graph.uniform(&self.marching()))
            .constant("TRAITS", self.traits())
            .constant("LOCKSTEP", self.planes.count > MOST_STEPS_OUT_OF_LOCKSTEP)
            .constant("ISOSURFACE", self.volume.settings.mode == Mode::Iso)
    }

    pub fn bind_textures(
        &self,
        graph: &mut Graph,
        call: Call,
        [voxels, sampler, table, bricks]: [&'static str; 4],
    ) -> Call {
        let VolumeInstance { volume, transfer, .. } = self.volume;
        let filtering = if volume.has_neighbours { &graph.gpu.nearest } else { &graph.gpu.linear };
        call.bind(sampler, Binding::Sampler(filtering.clone()))
            .bind(voxels, graph.import_texture("volume", &volume.texture))
            .bind(table, graph.import_texture("transfer function", &transfer.table))
            .bind(bricks, graph.import_texture("bricks", &transfer.bricks))
    }

    /// Binds `depth` too. `layer` is the one to read, for a shader that reads one alone.
    pub fn bind_among_surfaces(&self, graph: &mut Graph, call: Call, layer: Option<u32>) -> Call {
        let depth = match self.surfaces {
            Some(Depth(depth)) => layer.map_or(depth, |layer| depth.layers(layer, 1)),
            // It is never read, but something has to be bound.
            None => graph.import_texture("transfer function", &self.volume.transfer.table),
        };
        self.bind(graph, call).bind("depth", depth).constant("AMONG_SURFACES", self.surfaces.is_some())
    }

    /// All that decides which tiles are worth drawing, besides the tables.
    pub fn fingerprint(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.marching()), bytemuck::bytes_of(&self.views.size)].concat()
    }

    pub fn marching(&self) -> Marching {
        let (View { point, near, far, .. }, planes) = (*self.view(), self.planes);
        let world_from_box = self.volume.world_from_box;
        let box_from_world = world_from_box.inverse();
        let front = planes.depth(planes.step_count());
        // A ray is at eye + aside + (forward + spread) · depth, and a projection has only one of the two offsets.
        let offsets = DMat3::from_cols(point.right, point.up, self.view().offset());
        let (aside, spread) = if point.orthographic { (offsets, DMat3::ZERO) } else { (DMat3::ZERO, offsets) };
        let directions = DMat3 { z_axis: point.forward + spread.z_axis, ..spread };
        let origins =
            DMat3 { z_axis: point.eye - world_from_box.translation + aside.z_axis, ..aside } + directions * front;

        let columns = |matrix: DMat3| matrix.to_cols_array_2d().map(|column| DVec3::from(column).as_vec3().extend(0.0));
        let voxel =
            DMat3::from_diagonal(self.volume.volume.data.size().as_dvec3()) * self.volume.sampled_voxel_length();
        // Depth in the view is far − z · (far − near) for parallel rays, and otherwise near · far / (near + z · (far − near)).
        let [a, b, c, d] =
            if point.orthographic { [near - far, far, 0.0, 1.0] } else { [0.0, far, (far - near) / near, 1.0] };
        let mut marching = Marching {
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
            ..Marching::default()
        };
        for (clip, plane) in marching.clips.iter_mut().zip(&self.world.clips.planes) {
            *clip = (DMat4::from(world_from_box).transpose() * *plane / self.volume.voxel_length).as_vec4();
        }
        marching
    }
}
