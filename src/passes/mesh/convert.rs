//! Filling the visibility buffer: clusters are culled, in stages from near to far, and their triangles converted.

use glam::{DMat4, DVec4, Vec4};

use super::z_buffer::{Job, TILE, ZBuffer};
use crate::data::{Clusters, span};
use crate::gpu::{Program, Shader, shader_struct, wgsl};
use crate::graph::{Call, Dispatch, Graph, Groups};
use crate::passes::views::ViewSet;
use crate::passes::work_list::WorkList;

pub(crate) static CULL: Shader = wgsl!(
    "mesh/scanline_cull",
    "common/view",
    "common/threads",
    "common/clip",
    "mesh/tables",
    "common/work_list",
    "mesh/z_buffer"
);
pub(crate) static SHADER: Shader = wgsl!(
    "mesh/scanline",
    "common/view",
    "common/threads",
    "common/clip",
    "mesh/tables",
    "common/work_list",
    "mesh/z_buffer"
);
pub(crate) static NARROW: Shader = wgsl!("mesh/z_narrow");
pub(crate) static WIDE: Shader = wgsl!("mesh/z_wide");

/// Mesa 22 silently ends a thread's loops after 65,535 iterations in all, so no thread gets more pixels than this.
const PIXELS_PER_THREAD: u32 = 48_000;

shader_struct! {
    pub(crate) struct Stage {
        share: Vec4,
        number: f32,
        first: f32,
        last: f32,
        _a: f32,
    }
}

shader_struct! {
    pub(crate) struct Round {
        has_keys: u32,
        is_first: u32,
        large_threads: u32,
        _a: u32,
    }
}

/// How one view's visibility buffer is filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ConversionParams {
    /// Clusters are taken in this many stages by depth. Each stage skips those that the earlier ones hide, which it
    /// finds with a hierarchical z-buffer.
    pub stages: u32,
    pub culls_clusters: bool,
    /// Without 64-bit atomics, a first round writes the depths and a second the keys.
    pub has_wide_atomics: bool,
}

/// The calls that convert one mesh's lists of clusters, in each of the two rounds.
struct Converter {
    rounds: [Call; 2],
    /// The triangles that are too large for one thread.
    large: WorkList,
}

impl Converter {
    fn new(graph: &mut Graph, job: &Job, is_wide: bool) -> Self {
        let large = WorkList::new(graph, job.view, job.tables.cluster_count * Clusters::SIZE as u32);
        let rows_per_thread = (PIXELS_PER_THREAD / (job.rect.size().x + 1)).max(1);
        let large_threads = job.rect.size().y.div_ceil(rows_per_thread).next_multiple_of(16);
        let program = Program { shader: &SHADER, variant: Some(if is_wide { &WIDE } else { &NARROW }) };
        let call = job.bind_for_converting(graph, Call::new(program)).bind("large", large.items);
        let round = |(has_keys, is_first)| {
            call.clone().bind("this_round", graph.uniform(&Round { has_keys, is_first, large_threads, _a: 0 }))
        };
        Self { rounds: [(u32::from(is_wide), 1), (1, 0)].map(round), large }
    }

    /// Adds the dispatches for `list` to each of the two rounds.
    fn work_through(&self, list: WorkList, [count, convert]: [&'static str; 2], rounds: &mut [Vec<Dispatch>; 2]) {
        let [first, second] =
            self.rounds.clone().map(|call| call.bind("clusters", list.items).bind("groups", list.groups));
        rounds[0].extend([first.dispatch(count, Groups::ONE), first.dispatch(convert, Groups::Indirect(list.groups))]);
        rounds[1].push(second.dispatch(convert, Groups::Indirect(list.groups)));
    }
}

/// The plane whose value runs from 0 at the nearest of the meshes to 1 at the farthest.
fn depth_plane(view: &ViewSet, jobs: &[Job]) -> DVec4 {
    let forward = view.views[0].point.forward;
    let corners = jobs.iter().flat_map(|job| {
        job.instance.bounds().corners().map(|corner| job.instance.world_from_mesh.transform_point3(corner))
    });
    let [near, far] = span(corners.map(|corner| corner.dot(forward)));
    forward.extend(-near) / (far - near).max(1e-30)
}

/// Returns the first and last stage that a mesh spans. A small mesh gets one stage, to save dispatches.
fn stages_of(job: &Job, share: DVec4) -> [f64; 2] {
    const FEW_CLUSTERS: u32 = 64;
    let bounds = job.instance.bounds();
    let middle = share.dot(bounds.center().extend(1.0));
    let reach =
        if job.tables.cluster_count > FEW_CLUSTERS { share.truncate().abs().dot(bounds.size() / 2.0) } else { 0.0 };
    [middle - reach, middle + reach]
}

pub(super) fn fill_z_buffer(graph: &mut Graph, view: &ViewSet, jobs: &[Job], z: ZBuffer, params: ConversionParams) {
    let ConversionParams { stages, culls_clusters, has_wide_atomics: is_wide } = params;
    let tiles = z.band.size() / TILE;
    let tile_depths = graph.buffer("tiles' depths", 4 * u64::from((ZBuffer::capacity(view) / TILE).element_product()));
    graph.zero(view.pass("clear"), tile_depths, Some(4 * u64::from(tiles.element_product())));
    let cull = Call::new(&CULL).bind("tile_depths", tile_depths).constant("CULLING", culls_clusters);
    let converters: Vec<_> = jobs.iter().map(|job| Converter::new(graph, job, is_wide)).collect();

    // A mesh seldom reaches the corners of its box, so the stages divide the middle three fifths of the depth.
    let share = (depth_plane(view, jobs) - DVec4::W * 0.2) * (f64::from(stages) / 0.6);
    let mut rounds = [Vec::new(), Vec::new()];
    for number in 0..stages {
        if number > 0
            && let Some(job) = jobs.first()
        {
            graph.compute(view.pass("scan conversion"), std::mem::take(&mut rounds[0]));
            z.update_copy(graph, view);
            let groups = Groups::Direct([tiles.x.div_ceil(8), tiles.y.div_ceil(8), 1]);
            rounds[0].push(job.bind(graph, cull.clone()).dispatch("measure_tiles", groups));
        }
        for (job, converter) in jobs.iter().zip(&converters) {
            let share = DMat4::from(job.instance.world_from_mesh).transpose() * share;
            let [first, last] = stages_of(job, share).map(|stage| stage.clamp(0.0, f64::from(stages - 1)) as u32);
            if !(first..=last).contains(&number) {
                continue;
            }
            let [number, first, last] = [number, first, last].map(|stage| stage as f32);
            let stage = graph.uniform(&Stage { share: share.as_vec4(), number, first, last, _a: 0.0 });
            let list = WorkList::new(graph, view, job.tables.cluster_count);
            let cull = job.bind_for_converting(graph, cull.clone()).bind("stage", stage).bind("clusters", list.items);
            rounds[0].push(cull.dispatch("list_clusters", Groups::threads(job.tables.cluster_count)));
            converter.work_through(list, ["count_small", "convert_small"], &mut rounds);
        }
    }
    for converter in &converters {
        converter.work_through(converter.large, ["count_large", "convert_large"], &mut rounds);
    }
    graph.compute(view.pass("scan conversion"), rounds.into_iter().take(if is_wide { 1 } else { 2 }).flatten());
}
