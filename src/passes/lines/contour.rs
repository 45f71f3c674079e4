//! Contours, creases and borders, found by a compute pass and left on the GPU for an indirect draw.

use std::sync::Arc;

use glam::{DMat4, DVec4, Mat4, UVec2, Vec4};

use super::segment_list::SegmentList;
use crate::Result;
use crate::data::{Clusters, Creases};
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Call, Dispatch, Graph, Groups, Rect};
use crate::passes::clip::ClipPlanes;
use crate::passes::composite::Depth;
use crate::passes::mesh::{MeshInstance, OutlineTables};
use crate::passes::views::{View, ViewSet, matrix};
use crate::passes::work_list::WorkList;
use crate::scene::ContourRule;

pub(crate) static SHADER: Shader = wgsl!(
    "lines/contour",
    "lines/edges",
    "common/view",
    "common/threads",
    "mesh/tables",
    "common/work_list",
    "common/clip",
    "lines/segment",
    "lines/segment_list"
);

shader_struct! {
    pub(crate) struct ContourUniforms {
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

/// What a contour pass looks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContourParams {
    pub rule: ContourRule,
    pub creases: Creases,
    pub has_borders: bool,
    /// The width of the lines, which reach past their mesh by half of it.
    pub line_width: f32,
    pub culls_clusters: bool,
    /// Whether segments that the surfaces hide may be left out.
    pub culls_hidden: bool,
    /// How many segments there is room for.
    pub capacity: u32,
}

/// One pass's segments.
#[derive(Clone, Copy)]
pub(crate) struct Contours {
    pub list: SegmentList,
    /// Whether there could be more segments than fit, so that their count has to be checked.
    pub may_overflow: bool,
    /// The pixels that their lines may touch.
    pub rect: Rect,
}

/// One mesh in one view.
struct MeshView<'a> {
    number: u32,
    view: ViewSet,
    instance: &'a MeshInstance,
    tables: Arc<OutlineTables>,
    edge_count: u32,
    /// How many clip planes can leave a border on the mesh.
    cut_count: u32,
    /// The planes around the pixels that its lines may touch.
    sides: DMat4,
}

/// The point or direction that a contour's view vector V comes from: at a world position p, V is p·w − xyz.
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

/// Declares the pass that finds the segments. Returns `None` if no mesh is in view.
pub(crate) fn find(
    graph: &mut Graph,
    clips: &ClipPlanes,
    views: &ViewSet,
    instances: &[MeshInstance],
    params: ContourParams,
    depth: Option<Depth>,
) -> Result<Option<Contours>> {
    let ContourParams { creases, has_borders, .. } = params;
    let reach = (params.line_width * views.pixel_scale).ceil() as u32 + 1;
    let (mut mesh_views, mut rect) = (Vec::new(), Rect::EMPTY);
    for (number, view) in views.each() {
        let grown = view.with_margin(reach);
        for instance in instances.iter().filter(|instance| instance.mesh.triangle_count() > 0) {
            let touched = instance.rect(&grown);
            if touched.is_empty() {
                continue;
            }
            rect = rect.union(Rect { min: touched.min.saturating_sub(UVec2::splat(2 * reach)), max: touched.max });
            let tables = instance.mesh.outline_tables(graph.gpu, creases)?;
            let (edge_count, sides) = (tables.edge_count(has_borders), sides_of(&grown, touched));
            let cut_count = clips.count_for(has_borders && instance.clipped);
            mesh_views.push(MeshView { number, view: view.clone(), instance, tables, edge_count, cut_count, sides });
        }
    }
    if mesh_views.is_empty() {
        return Ok(None);
    }

    let worst_case = mesh_views.iter().map(MeshView::most_segments).fold(0, u32::saturating_add);
    // Rounded up, so that the buffer can be reused as meshes come into view and leave it.
    let capacity = params.capacity.min(worst_case.checked_next_power_of_two().unwrap_or(u32::MAX));
    let list = SegmentList::new(graph, views, "contour segments", capacity);
    let smooth = mesh_views.iter().filter(|mesh_view| mesh_view.tables.fold_count.is_none());
    let marked = WorkList::new(graph, views, smooth.map(|each| each.instance.mesh.triangle_count()).max().unwrap_or(0));
    let mut dispatches = Vec::new();
    for mesh_view in &mesh_views {
        let call = list.bind(mesh_view.view.call(graph, &SHADER)).bind("marked", marked.items);
        dispatches.extend(mesh_view.search(graph, clips, params, depth.filter(|_| params.culls_hidden), call)?);
    }
    dispatches.push(SegmentList::close(&list.bind(mesh_views[0].view.call(graph, &SHADER))));
    graph.compute(views.pass("contour search"), dispatches);
    Ok(Some(Contours { list, may_overflow: worst_case > capacity, rect: rect.intersection(views.scissor()) }))
}

impl MeshView<'_> {
    fn most_segments(&self) -> u32 {
        self.instance.mesh.triangle_count() * (1 + self.cut_count) + self.edge_count
    }

    fn search(
        &self,
        graph: &mut Graph,
        clips: &ClipPlanes,
        params: ContourParams,
        occluders: Option<Depth>,
        call: Call,
    ) -> Result<Vec<Dispatch>> {
        let instance = self.instance;
        let clusters = self.tables.split.as_ref().map_or_else(|| instance.mesh.tables(graph.gpu), Ok)?;
        let (call, cluster_count) = (clusters.bind(graph, call), clusters.cluster_count);
        let call = self.tables.bind(graph, call);
        let world_from_mesh = DMat4::from(instance.world_from_mesh);
        let search = ContourUniforms {
            world_from_mesh: matrix(instance.world_from_mesh),
            normal_from_mesh: instance.normal_from_mesh(),
            sides: (world_from_mesh.transpose() * self.sides).as_mat4(),
            source: (world_from_mesh.inverse() * source(&self.view.views[0], params.rule)).as_vec4(),
            cluster_count,
            edge_count: self.edge_count,
            fold_count: self.tables.fold_count.unwrap_or(0),
            view: self.number,
            diagonal: (instance.world_from_mesh.matrix3 * instance.bounds().size()).length() as f32,
            _a: [0.0; 3],
        };
        let clusters = WorkList::new(graph, &self.view, cluster_count);
        let call = clips
            .bind(call, instance.clipped)
            .bind("search", graph.uniform(&search))
            .bind("depth", Depth::layers(graph, occluders, self.number, 1))
            .bind("clusters", clusters.items)
            .bind("groups", clusters.groups)
            .constant("CULLING", params.culls_clusters)
            .constant("HIDING", occluders.is_some());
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
