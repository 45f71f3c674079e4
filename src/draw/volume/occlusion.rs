//! How much of each firefly's light the volumes stop on its way to the eye. A glow is a halo round a point, so one
//! ray serves the whole sprite.

use glam::Mat4;

use super::march::{Planes, Sight};
use crate::draw::fireflies::{CORNERS, Flock};
use crate::draw::views::matrix;
use crate::draw::{ViewSet, World};
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Graph, Groups};
use crate::scene::Mode;

pub(in crate::draw) static SHADER: Shader =
    wgsl!("occlusion", "view", "threads", "phong", "volume", "one_volume", "march", "steps", "blend", "search");

shader_struct! {
    pub(in crate::draw) struct Occlusion {
        box_from_world: Mat4,
        step: f32,
        count: u32,
        _a: [u32; 2],
    }
}

/// A vertex buffer with the share that is stopped, from 0 to 1.
pub(in crate::draw) fn of(graph: &mut Graph, world: &World, views: &ViewSet, flock: Flock) -> Buffer {
    let stopped = graph.buffer("fireflies' occlusion", 4 * u64::from(CORNERS * flock.count));
    graph.zero(views.pass("clear"), stopped, None);
    // The views share an eye, so any of them serves.
    let (number, view) = views.each().next().expect("a set has a view");
    for volume in &world.volumes {
        // A ray may cross the box in any direction, so the limit on the number of steps applies to its diagonal.
        let Planes { far, step, .. } = Planes::through(volume, &view.views[0]);
        let planes = Planes::new(far, volume.diagonal(), step);
        let sight = Sight { world, volume, views: &view, number, planes, surfaces: None };
        let box_from_world = matrix(volume.world_from_box.inverse());
        let occlusion = Occlusion { box_from_world, step: planes.step as f32, count: flock.count, _a: [0; 2] };
        let call = view.call(graph, &SHADER).bind("occlusion", graph.uniform(&occlusion));
        let call = sight.bind(graph, call).bind("particles", flock.particles).bind("stopped", stopped);
        let call = call.constant("SKIPPING", sight.takes_shortcuts());
        let call = call.constant("MAXIMUM", volume.settings.mode == Mode::Mip);
        graph.compute(views.pass("firefly occlusion"), [call.dispatch("occlude", Groups::threads(flock.count))]);
    }
    stopped
}
