//! How much of a point's light the volumes absorb on its way to the eye. A firefly's glow is a halo round a point, so
//! one ray serves its whole sprite.

use glam::Mat4;

use super::binding::BoundVolume;
use super::view::{Planes, VolumeView};
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Graph, Groups};
use crate::passes::mirror::{CORNERS, FireflyBatch};
use crate::passes::views::{ViewSet, matrix};
use crate::scene::Mode;

pub(crate) static SHADER: Shader = wgsl!(
    "volume/occlusion",
    "common/view",
    "common/threads",
    "common/phong",
    "volume/sampling",
    "volume/one_volume",
    "volume/march",
    "volume/steps",
    "volume/blend",
    "volume/search"
);

shader_struct! {
    pub(crate) struct Occlusion {
        box_from_world: Mat4,
        step: f32,
        count: u32,
        _a: [u32; 2],
    }
}

/// Returns a vertex buffer with the share of each firefly's light that is absorbed, from 0 to 1. The views share an
/// eye, so `volumes` has each volume in the first view alone.
pub(crate) fn of(graph: &mut Graph, views: &ViewSet, volumes: &[BoundVolume], batch: FireflyBatch) -> Buffer {
    let stopped = graph.buffer("fireflies' occlusion", 4 * u64::from(CORNERS * batch.count));
    graph.zero(views.pass("clear"), stopped, None);
    let view = views.only(0);
    for &bound in volumes {
        // A ray may cross the box in any direction, so the limit on the number of steps applies to its diagonal.
        let planes = Planes::new(bound.planes.far, bound.volume.diagonal(), bound.planes.step);
        let bound = BoundVolume { in_view: VolumeView { planes, ..bound.in_view }, ..bound };
        let box_from_world = matrix(bound.volume.world_from_box.inverse());
        let occlusion = Occlusion { box_from_world, step: planes.step as f32, count: batch.count, _a: [0; 2] };
        let call = view.call(graph, &SHADER).bind("occlusion", graph.uniform(&occlusion));
        let call = bound.bind(graph, call).bind("particles", batch.particles).bind("stopped", stopped);
        let call =
            call.constant("SKIPPING", bound.skips_empty_space).constant("MAXIMUM", bound.volume.mode == Mode::Mip);
        graph.compute(views.pass("firefly occlusion"), [call.dispatch("occlude", Groups::threads(batch.count))]);
    }
    stopped
}
