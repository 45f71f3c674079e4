//! Contours, found by a compute pass and left on the GPU for an indirect draw.

use glam::{DVec4, Mat4, Vec4};

use super::mesh::MeshInstance;
use super::views::matrix;
use super::{Segment, View, ViewSet, World};
use crate::Result;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Geometry, Graph, Groups};
use crate::scene::ContourRule;

pub(super) static SHADER: Shader = wgsl!("contour", "threads", "mesh_buffers", "clip", "segment");

/// Triangles for each thread.
const RUN: u32 = 32;

shader_struct! {
    pub(super) struct Search {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        source: Vec4,
        triangle_count: u32,
        first_run: u32,
        view: u32,
        diagonal: f32,
    }
}

shader_struct! {
    pub(super) struct Totals {
        run_count: u32,
        capacity: u32,
        _a: [u32; 2],
    }
}

shader_struct! {
    pub(crate) struct Tally {
        vertices: u32,
        pub instances: u32,
        first_vertex: u32,
        first_instance: u32,
        pub found: u32,
    }
}

/// One pass's segments.
#[derive(Clone, Copy)]
pub(crate) struct Contours {
    pub segments: Buffer,
    pub tally: Buffer,
    /// Whether there could be more segments than fit, so that the tally has to be checked.
    pub may_overflow: bool,
}

impl Contours {
    pub(super) fn geometry(self) -> Geometry {
        Geometry::Indirect { buffers: vec![self.segments], arguments: self.tally }
    }
}

/// V at a world position p is p·w − xyz.
fn source(view: &View, rule: ContourRule) -> DVec4 {
    match rule {
        ContourRule::Eye if !view.point.orthographic => view.point.eye.extend(1.0),
        _ => (-view.point.forward).extend(0.0),
    }
}

/// Declares the search, with room for `capacity` segments. `None` if no mesh is in view.
pub(super) fn find(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[&MeshInstance],
    rule: ContourRule,
    capacity: u32,
) -> Result<Option<Contours>> {
    let mut searches = Vec::new();
    let (mut run_count, mut worst_case) = (0, 0u32);
    // A line reaches past its mesh by half its width.
    let reach = world.scene.lines.width.ceil() as u32 + 1;
    for (number, view) in views.each() {
        let view = view.with_margin(reach);
        let surfaces = instances.iter().filter(|instance| instance.mesh.triangle_count() > 0);
        for instance in surfaces.filter(|instance| !instance.rect(world, &view).is_empty()) {
            let triangle_count = instance.mesh.triangle_count();
            let source = glam::DMat4::from(instance.world_from_mesh.inverse()) * source(&view.views[0], rule);
            let search = Search {
                world_from_mesh: matrix(instance.world_from_mesh),
                normal_from_mesh: instance.normal_from_mesh(),
                source: source.as_vec4(),
                triangle_count,
                first_run: run_count,
                view: number,
                diagonal: (instance.world_from_mesh.matrix3 * instance.bounds().size()).length() as f32,
            };
            let normals = graph.import_buffer("mesh's welded normals", instance.mesh.welded_normals(graph.gpu)?);
            let call = instance
                .mesh
                .bind(graph, world.clips.bind(Call::new(&SHADER), instance.clipped))
                .bind("normals", normals);
            searches
                .push((call.bind("search", graph.uniform(&search)), Groups::threads(triangle_count.div_ceil(RUN), 1)));
            run_count += triangle_count.div_ceil(RUN);
            worst_case = worst_case.saturating_add(triangle_count);
        }
    }
    if searches.is_empty() {
        return Ok(None);
    }

    // Sizes are rounded up so that buffers can be reused as meshes come into view and leave it.
    let capacity = capacity.min(worst_case.checked_next_power_of_two().unwrap_or(u32::MAX));
    let [marks, starts] = ["contour marks", "contour starts"]
        .map(|label| graph.buffer(label, 4 * u64::from(run_count).next_power_of_two()));
    let segments = graph.buffer("contour segments", u64::from(capacity) * size_of::<Segment>() as u64);
    let tally = graph.buffer("contour tally", size_of::<Tally>() as u64);
    let totals = graph.uniform(&Totals { run_count, capacity, _a: [0; 2] });
    let share = |call: Call| {
        call.bind("totals", totals)
            .bind("marks", marks)
            .bind("starts", starts)
            .bind("segments", segments)
            .bind("tally", tally)
    };
    let each = |entry| searches.iter().map(move |(call, groups)| share(call.clone()).dispatch(entry, *groups));
    let scan = share(Call::new(&SHADER)).dispatch("scan", Groups::ONE);
    graph.compute(views.pass("contour search"), each("mark").chain([scan]).chain(each("emit")));
    Ok(Some(Contours { segments, tally, may_overflow: worst_case > capacity }))
}
