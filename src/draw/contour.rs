//! Contours, creases and borders, found by a compute pass and left on the GPU for an indirect draw.

use std::sync::Arc;

use glam::{DMat4, DVec4, Mat4, UVec2, Vec4};

use super::compose::Depth;
use super::mesh::MeshInstance;
use super::outline_tables::OutlineTables;
use super::segment_list::SegmentList;
use super::views::matrix;
use super::work_list::WorkList;
use super::{View, ViewSet, World};
use crate::Result;
use crate::data::{Clusters, Creases};
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Call, Dispatch, Graph, Groups, Rect};
use crate::scene::ContourRule;

pub(super) static SHADER: Shader =
    wgsl!("contour", "edges", "view", "threads", "mesh_tables", "work_list", "clip", "segment", "segment_list");

shader_struct! {
    pub(super) struct Search {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        sides: Mat4,
        source: Vec4,
        cluster_count: u32,
        edge_count: u32,
        fold_count: u32,
        view: u32,
        diagonal: f32,
        _a: [f32; 3],
    }
}

/// What a pass looks for.
#[derive(Clone, Copy)]
pub(super) struct Quarry {
    pub rule: ContourRule,
    /// Segments that these surfaces hide may be left out.
    pub culled_by: Option<Depth>,
    /// How many segments there is room for.
    pub capacity: u32,
}

/// One pass's segments.
#[derive(Clone, Copy)]
pub(crate) struct Contours {
    pub list: SegmentList,
    /// Whether there could be more segments than fit, so that the tally has to be checked.
    pub may_overflow: bool,
    /// The pixels that their lines may touch.
    pub rect: Rect,
}

/// One mesh in one view.
struct Sighting<'a> {
    number: u32,
    view: ViewSet,
    instance: &'a MeshInstance,
    tables: Arc<OutlineTables>,
    edge_count: u32,
    /// How many clip planes leave a border on it.
    cut_count: u32,
    /// The planes around the pixels that its lines may touch.
    sides: DMat4,
}

/// V at a world position p is p·w − xyz.
fn source(view: &View, rule: ContourRule) -> DVec4 {
    match rule {
        ContourRule::Eye => view.point.as_seen(),
        ContourRule::Forward => (-view.point.forward).extend(0.0),
    }
}

/// A column for each of the four planes, facing in, that bound `rect` in one view.
fn sides_of(view: &ViewSet, rect: Rect) -> DMat4 {
    let [low, high] = [rect.min, rect.max].map(|corner| corner.as_dvec2() / view.size.as_dvec2() * 2.0 - 1.0);
    let [x, y, w] = [0, 1, 3].map(|row| view.views[0].clip_from_world().row(row));
    DMat4::from_cols(x - w * low.x, w * high.x - x, -y - w * low.y, w * high.y + y)
}

/// Declares the search. `None` if no mesh is in view.
pub(super) fn find(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[&MeshInstance],
    quarry: Quarry,
) -> Result<Option<Contours>> {
    let lines = &world.scene.lines;
    let is_drawing = quarry.rule == ContourRule::Eye;
    let creases = if is_drawing && lines.creases {
        lines.crease_angle.map_or(Creases::Usual, Creases::Above)
    } else {
        Creases::None
    };
    let has_borders = is_drawing && lines.borders;
    // A line reaches past its mesh by half its width.
    let reach = (lines.width * views.pixel_scale).ceil() as u32 + 1;
    let (mut sightings, mut rect) = (Vec::new(), Rect::EMPTY);
    for (number, view) in views.each() {
        let grown = view.with_margin(reach);
        for &instance in instances.iter().filter(|instance| instance.mesh.triangle_count() > 0) {
            let touched = instance.rect(world, &grown);
            if !touched.is_empty() {
                rect = rect.union(Rect { min: touched.min.saturating_sub(UVec2::splat(2 * reach)), max: touched.max });
                let tables = instance.mesh.outline_tables(graph.gpu, creases)?;
                let (edge_count, sides) = (tables.edge_count(has_borders), sides_of(&grown, touched));
                let cut_count = world.clips.count_for(has_borders && instance.clipped);
                sightings.push(Sighting { number, view: view.clone(), instance, tables, edge_count, cut_count, sides });
            }
        }
    }
    if sightings.is_empty() {
        return Ok(None);
    }

    let worst_case = sightings.iter().map(Sighting::most_segments).fold(0, u32::saturating_add);
    // Rounded up, so that the buffer can be reused as meshes come into view and leave it.
    let capacity = quarry.capacity.min(worst_case.checked_next_power_of_two().unwrap_or(u32::MAX));
    let list = SegmentList::new(graph, views, "contour segments", capacity);
    let smooth = sightings.iter().filter(|sighting| sighting.tables.fold_count.is_none());
    let marked = WorkList::new(graph, views, smooth.map(|each| each.instance.mesh.triangle_count()).max().unwrap_or(0));
    let mut dispatches = Vec::new();
    for sighting in &sightings {
        let call = list.bind(sighting.view.call(graph, &SHADER)).bind("marked", marked.items);
        dispatches.extend(sighting.search(graph, world, quarry, call)?);
    }
    dispatches.push(SegmentList::close(&list.bind(sightings[0].view.call(graph, &SHADER))));
    graph.compute(views.pass("contour search"), dispatches);
    Ok(Some(Contours { list, may_overflow: worst_case > capacity, rect: rect.intersection(views.wanted()) }))
}

impl Sighting<'_> {
    fn most_segments(&self) -> u32 {
        self.instance.mesh.triangle_count() * (1 + self.cut_count) + self.edge_count
    }

    fn search(&self, graph: &mut Graph, world: &World, quarry: Quarry, call: Call) -> Result<Vec<Dispatch>> {
        let instance = self.instance;
        let (call, cluster_count) = self.tables.bind(graph, &instance.mesh, call)?;
        let world_from_mesh = DMat4::from(instance.world_from_mesh);
        let search = Search {
            world_from_mesh: matrix(instance.world_from_mesh),
            normal_from_mesh: instance.normal_from_mesh(),
            sides: (world_from_mesh.transpose() * self.sides).as_mat4(),
            source: (world_from_mesh.inverse() * source(&self.view.views[0], quarry.rule)).as_vec4(),
            cluster_count,
            edge_count: self.edge_count,
            fold_count: self.tables.fold_count.unwrap_or(0),
            view: self.number,
            diagonal: (instance.world_from_mesh.matrix3 * instance.bounds().size()).length() as f32,
            _a: [0.0; 3],
        };
        let takes_shortcuts = !world.scene.render.exhaustive;
        let clusters = WorkList::new(graph, &self.view, cluster_count);
        let call = (world.clips.bind(call, instance.clipped))
            .bind("search", graph.uniform(&search))
            .bind("depth", Depth::layers(graph, quarry.culled_by, self.number, 1))
            .bind("clusters", clusters.items)
            .bind("groups", clusters.groups)
            .constant("CULLING", takes_shortcuts)
            .constant("HIDING", takes_shortcuts && quarry.culled_by.is_some());
        let contours = [
            ("list_clusters", Groups::threads(cluster_count)),
            ("count_runs", Groups::ONE),
            ("mark", Groups::Indirect(clusters.groups)),
            ("count_marked", Groups::ONE),
            ("trace", Groups::Indirect(clusters.groups)),
        ];
        let edges = (self.edge_count > 0).then_some(("trace_edges", Groups::threads(self.edge_count)));
        let cuts = (self.cut_count > 0).then(|| ("trace_cuts", Groups::threads(cluster_count * Clusters::SIZE as u32)));
        let steps = contours.into_iter().filter(|_| self.tables.fold_count.is_none()).chain(edges).chain(cuts);
        Ok(steps.map(|(entry, groups)| call.dispatch(entry, groups)).collect())
    }
}
