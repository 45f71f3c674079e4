//! The scene's clip planes, and the glass of a flat mirror.

use glam::{DVec3, DVec4, Vec4};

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

    /// Binds what `lib/clip.wgsl` declares.
    pub(super) fn bind(&self, call: Call, clipped: bool) -> Call {
        call.bind("clips", self.uniform).constant("CLIPPED", clipped)
    }
}
