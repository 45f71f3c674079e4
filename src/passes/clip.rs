//! The scene's clip planes, and the glass of a flat mirror.

use glam::{DVec4, Vec4};

use super::views::ViewSet;
use crate::gpu::shader_struct;
use crate::graph::{Call, Graph, Uniform};
use crate::scene::MAX_CLIP_PLANES;

/// As in `common/clip.wgsl` and `volume/march.wgsl`: one more than a scene may have, for the glass.
pub(crate) const MOST_PLANES: usize = MAX_CLIP_PLANES + 1;

shader_struct! {
    pub(crate) struct Clips {
        planes: [Vec4; MOST_PLANES],
    }
}

#[derive(Clone)]
pub(crate) struct ClipPlanes {
    /// Each has a unit normal. A point whose dot product with one of them is positive is cut away.
    pub planes: Vec<DVec4>,
    uniform: Uniform,
}

impl ClipPlanes {
    pub fn new(graph: &mut Graph, planes: Vec<DVec4>) -> Self {
        let mut clips = Clips::default();
        clips.planes.iter_mut().zip(&planes).for_each(|(slot, plane)| *slot = plane.as_vec4());
        Self { planes, uniform: graph.uniform(&clips) }
    }

    /// Returns the planes in one view's device coordinates. Rasterised positions are rounded, so each plane is moved
    /// out a little, to keep a surface that lies in it.
    pub fn in_device(&self, graph: &mut Graph, view: &ViewSet) -> Self {
        const SPARE_PIXELS: f64 = 0.02;
        let room = SPARE_PIXELS * 2.0 * view.views[0].point.up.length() / f64::from(view.size.y);
        let device_from_plane = view.views[0].clip_from_world().inverse().transpose();
        Self::new(graph, self.planes.iter().map(|&plane| device_from_plane * plane - DVec4::W * room).collect())
    }

    pub fn count_for(&self, clipped: bool) -> u32 {
        if clipped { self.planes.len() as u32 } else { 0 }
    }

    /// Binds what `common/clip.wgsl` declares.
    pub fn bind(&self, call: Call, clipped: bool) -> Call {
        call.bind("clips", self.uniform).constant("CLIP_PLANES", self.count_for(clipped))
    }
}
