//! The compute rasteriser: triangles are scan-converted into a z-buffer, and each pixel is then shaded once.

use glam::{DMat4, Mat4, Vec2};

use super::mesh::{self, MeshInstance, opaque};
use super::{ViewSet, World};
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Draw, Geometry, Graph, Groups};

pub(super) static CONVERT: Shader = wgsl!("scanline", "view", "threads", "mesh_buffers");
pub(super) static SHADE: Shader = wgsl!("scanline_shade", "view", "phong", "skybox", "clip", "surface", "mesh_buffers");

/// Mesa 22 silently ends a thread's loops after 65,535 turns in all, so no thread gets more pixels than this.
const PIXELS_PER_THREAD: u32 = 24_000;

shader_struct! {
    pub(super) struct Conversion {
        clip_from_mesh: Mat4,
        low: Vec2,
        high: Vec2,
        triangle_count: u32,
        first_key: u32,
        first_pixel: u32,
        phase: u32,
        bands: u32,
        _a: [u32; 3],
    }
}

shader_struct! {
    pub(super) struct Ownership {
        first_key: u32,
        triangle_count: u32,
        _a: [u32; 2],
    }
}

struct ZBuffer {
    depths: Buffer,
    keys: Buffer,
}

/// Declares the conversion, and returns the draws that shade its result. Points and cutouts are left to the
/// hardware.
pub(super) fn draws(graph: &mut Graph, world: &World, views: &ViewSet, instances: &[MeshInstance]) -> Vec<Draw> {
    let (instances, others): (Vec<_>, Vec<_>) = instances.iter().cloned().partition(MeshInstance::is_solid);
    let bytes = 4 * u64::from(views.size.element_product()) * views.views.len() as u64;
    let [depths, keys] = ["scan converter's z-buffer", "scan converter's triangle numbers"].map(|label| {
        let buffer = graph.buffer(label, bytes);
        graph.zero(views.pass("clear"), buffer);
        buffer
    });
    let first_keys = instances.iter().scan(u32::MAX, |next, instance| {
        Some(std::mem::replace(next, next.saturating_sub(instance.mesh.triangle_count())))
    });
    let keyed: Vec<_> = instances.iter().zip(first_keys).collect();
    convert(graph, world, views, &keyed, ZBuffer { depths, keys });

    let call = views.call(graph, &SHADE).bind("depths", depths).bind("keys", keys);
    let shade = |&(instance, first_key): &(&MeshInstance, u32)| {
        let ownership = Ownership { first_key, triangle_count: instance.mesh.triangle_count(), _a: [0; 2] };
        let call = instance.bind_surface(graph, world, call.clone()).bind("ownership", graph.uniform(&ownership));
        let draw =
            instance.mesh.bind(graph, call).draw(["vertex", instance.fragment()], opaque(), Geometry::generated(3));
        draw.within(instance.rect(world, views))
    };
    let mut draws: Vec<_> = keyed.iter().map(shade).collect();
    draws.extend(mesh::draws(graph, world, views, &others));
    draws
}

fn convert(graph: &mut Graph, world: &World, views: &ViewSet, keyed: &[(&MeshInstance, u32)], z_buffer: ZBuffer) {
    let mut phases = [Vec::new(), Vec::new()];
    for (number, view) in views.each() {
        let call = view.call(graph, &CONVERT).bind("depths", z_buffer.depths).bind("keys", z_buffer.keys);
        for &(instance, first_key) in keyed {
            let rect = instance.rect(world, &view);
            if rect.is_empty() {
                continue;
            }
            let triangle_count = instance.mesh.triangle_count();
            let large = graph.buffer("large triangles", 4 * (u64::from(triangle_count) + 1));
            let large_groups = graph.buffer("groups for large triangles", 12);
            graph.zero(views.pass("clear"), large);
            let call = instance.mesh.bind(graph, call.clone()).bind("large", large).bind("large_groups", large_groups);
            for (phase, dispatches) in (0..).zip(&mut phases) {
                let conversion = Conversion {
                    clip_from_mesh: (view.views[0].clip_from_world() * DMat4::from(instance.world_from_mesh)).as_mat4(),
                    low: rect.min.as_vec2(),
                    high: rect.max.as_vec2(),
                    triangle_count,
                    first_key,
                    first_pixel: number * views.size.element_product(),
                    phase,
                    bands: rect.size().y.div_ceil(64 * (PIXELS_PER_THREAD / rect.size().x).max(1)),
                    _a: [0; 3],
                };
                let call = call.clone().bind("conversion", graph.uniform(&conversion));
                dispatches.push(call.dispatch("convert_small", Groups::threads(triangle_count, 1)));
                dispatches.extend((phase == 0).then(|| call.dispatch("count_large", Groups::ONE)));
                dispatches.push(call.dispatch("convert_large", Groups::Indirect(large_groups)));
            }
        }
    }
    graph.compute(views.pass("scan conversion"), phases.into_iter().flatten());
}
