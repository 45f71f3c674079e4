//! The scene's clip planes, and the glass of a flat mirror.

use glam::{DVec3, DVec4, Vec4};

use super::ViewSet;
use crate::gpu::shader_struct;
use crate::graph::{Call, Graph, Uniform};
use crate::scene::MAX_CLIP_PLANES;

/// As in `lib/clip.wgsl` and `lib/march.wgsl`: one more than a scene may have, for the glass.
pub(super) const MOST_PLANES: usize = MAX_CLIP_PLANES + 1;

shader_struct! {
    pub(super) struct Clips {
        planes: [Vec4; MOST_PLANES],
    }
}

#[derive(Clone)]
pub(crate) struct ClipPlanes {
    /// With unit normals. Points with a positive product are cut away.
    pub planes: Vec<DVec4>,
    uniform: Uniform,
}

impl ClipPlanes {
    /// `planes` keep the points with N·P ≤ D, as a scene gives them.
    pub fn new(graph: &mut Graph, planes: &[DVec4], anchor: DVec3) -> Self {
        let anchored = |plane: &DVec4| plane.with_w(plane.truncate().dot(anchor) - plane.w) / plane.truncate().length();
        Self::of(graph, planes.iter().map(anchored).collect())
    }

    /// These and one more, given as [`Self::planes`] are.
    pub fn and(&self, graph: &mut Graph, plane: DVec4) -> Self {
        Self::of(graph, self.planes.iter().copied().chain([plane]).collect())
    }

    fn of(graph: &mut Graph, planes: Vec<DVec4>) -> Self {
        let mut clips = Clips::default();
        clips.planes.iter_mut().zip(&planes).for_each(|(slot, plane)| *slot = plane.as_vec4());
        Self { planes, uniform: graph.uniform(&clips) }
    }

    /// For points in one view's device coordinates. Those are rounded, so what lies in a plane is given some room.
    pub(super) fn in_device(&self, graph: &mut Graph, view: &ViewSet) -> Self {
        const SPARE_PIXELS: f64 = 0.02;
        let room = SPARE_PIXELS * 2.0 * view.views[0].point.up.length() / f64::from(view.size.y);
        let device_from_plane = view.views[0].clip_from_world().inverse().transpose();
        Self::of(graph, self.planes.iter().map(|&plane| device_from_plane * plane - DVec4::W * room).collect())
    }

    pub(super) fn count_for(&self, clipped: bool) -> u32 {
        if clipped { self.planes.len() as u32 } else { 0 }
    }

    /// Binds what `lib/clip.wgsl` declares.
    pub(super) fn bind(&self, call: Call, clipped: bool) -> Call {
        call.bind("clips", self.uniform).constant("CLIP_PLANES", self.count_for(clipped))
    }
}
