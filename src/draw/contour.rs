//! Contours, found by a compute pass and left on the GPU for an indirect draw.

use glam::{DMat4, DVec4, Mat4, UVec2, Vec4};

use super::compose::Depth;
use super::mesh::MeshInstance;
use super::views::matrix;
use super::work_list::WorkList;
use super::{Segment, View, ViewSet, World};
use crate::Result;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Geometry, Graph, Groups, Rect};
use crate::scene::ContourRule;

pub(super) static SHADER: Shader = wgsl!("contour", "view", "threads", "mesh_tables", "work_list", "clip", "segment");

shader_struct! {
    pub(super) struct Search {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        source: Vec4,
        cluster_count: u32,
        capacity: u32,
        view: u32,
        diagonal: f32,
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
    /// The pixels that their lines may touch.
    pub rect: Rect,
}

impl Contours {
    pub(super) fn geometry(self) -> Geometry {
        Geometry::Indirect { buffers: vec![self.segments], arguments: self.tally }
    }
}

/// V at a world position p is p·w − xyz.
fn source(view: &View, rule: ContourRule) -> DVec4 {
    match rule {
        ContourRule::Eye => view.point.as_seen(),
        ContourRule::Forward => (-view.point.forward).extend(0.0),
    }
}

/// Declares the search, with room for `capacity` segments. `None` if no mesh is in view.
pub(super) fn find(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[&MeshInstance],
    (rule, hidden_by): (ContourRule, Option<Depth>),
    capacity: u32,
) -> Result<Option<Contours>> {
    // A line reaches past its mesh by half its width.
    let reach = (world.scene.lines.width * views.pixel_scale).ceil() as u32 + 1;
    let (mut sightings, mut rect) = (Vec::new(), Rect::EMPTY);
    for (number, view) in views.each() {
        let grown = view.with_margin(reach);
        for &instance in instances.iter().filter(|instance| instance.mesh.triangle_count() > 0) {
            let touched = instance.rect(world, &grown);
            if !touched.is_empty() {
                rect = rect.union(Rect { min: touched.min.saturating_sub(UVec2::splat(2 * reach)), max: touched.max });
                sightings.push((number, view.clone(), instance));
            }
        }
    }
    if sightings.is_empty() {
        return Ok(None);
    }

    let worst_case = sightings.iter().fold(0u32, |sum, sighting| sum.saturating_add(sighting.2.mesh.triangle_count()));
    // Rounded up, so that the buffer can be reused as meshes come into view and leave it.
    let capacity = capacity.min(worst_case.checked_next_power_of_two().unwrap_or(u32::MAX));
    let segments = graph.buffer("contour segments", u64::from(capacity) * size_of::<Segment>() as u64);
    let tally = graph.buffer("contour tally", size_of::<Tally>() as u64);
    graph.zero(views.pass("clear"), tally, None);

    let takes_shortcuts = !world.scene.render.exhaustive;
    let (mut dispatches, mut count) = (Vec::new(), None);
    for (number, view, instance) in sightings {
        let tables = instance.mesh.tables(graph.gpu)?;
        let search = Search {
            world_from_mesh: matrix(instance.world_from_mesh),
            normal_from_mesh: instance.normal_from_mesh(),
            source: (DMat4::from(instance.world_from_mesh.inverse()) * source(&view.views[0], rule)).as_vec4(),
            cluster_count: tables.cluster_count,
            capacity,
            view: number,
            diagonal: (instance.world_from_mesh.matrix3 * instance.bounds().size()).length() as f32,
        };
        let depth = hidden_by
            .map_or_else(|| graph.unused_texture(wgpu::TextureFormat::R8Unorm), |depth| depth.0.layers(number, 1));
        let list = WorkList::new(graph, views, tables.cluster_count);
        let call = world.clips.bind(view.call(graph, &SHADER), instance.clipped).bind("search", graph.uniform(&search));
        let call = call.constant("CULLING", takes_shortcuts).constant("HIDING", takes_shortcuts && hidden_by.is_some());
        let call =
            tables.bind(graph, call).bind("clusters", list.items).bind("groups", list.groups).bind("depth", depth);
        let call =
            tables.bind_outlining(graph, &instance.mesh.data, call).bind("segments", segments).bind("tally", tally);
        dispatches.push(call.dispatch("list_clusters", Groups::threads(tables.cluster_count)));
        dispatches
            .extend([call.dispatch("count_runs", Groups::ONE), call.dispatch("find", Groups::Indirect(list.groups))]);
        count = Some(call.dispatch("count_segments", Groups::ONE));
    }
    graph.compute(views.pass("contour search"), dispatches.into_iter().chain(count));
    Ok(Some(Contours { segments, tally, may_overflow: worst_case > capacity, rect: rect.intersection(views.wanted()) }))
}
