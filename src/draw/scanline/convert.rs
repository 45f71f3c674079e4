//! Filling the z-buffer: clusters are culled, in stages from near to far, and their triangles converted.

use glam::{DMat4, DVec4, Vec4};

use super::share::pixels_converted;
use super::{Job, TILE, ZBuffer};
use crate::data::{Clusters, span};
use crate::draw::work_list::WorkList;
use crate::draw::{ViewSet, World};
use crate::gpu::{Gpu, Program, Shader, shader_struct, wgsl};
use crate::graph::{Call, Dispatch, Graph, Groups, Rect};

pub(in crate::draw) static CULL: Shader =
    wgsl!("scanline_cull", "view", "threads", "clip", "mesh_tables", "work_list", "z_buffer");
pub(in crate::draw) static SHADER: Shader =
    wgsl!("scanline", "view", "threads", "clip", "mesh_tables", "work_list", "z_buffer");
pub(in crate::draw) static NARROW: Shader = wgsl!("lib/z_narrow");
pub(in crate::draw) static WIDE: Shader = wgsl!("lib/z_wide");

/// Mesa 22 silently ends a thread's loops after 65,535 turns in all, so no thread gets more pixels than this.
const PIXELS_PER_THREAD: u32 = 48_000;

shader_struct! {
    pub(in crate::draw) struct Stage {
        share: Vec4,
        number: f32,
        first: f32,
        last: f32,
        _a: f32,
    }
}

shader_struct! {
    pub(in crate::draw) struct Round {
        has_keys: u32,
        is_first: u32,
        large_threads: u32,
        _a: u32,
    }
}

/// Clusters are taken in this many stages by depth, and each stage skips those that the earlier ones hide. Measuring
/// the z-buffer between stages pays only where there is much to do for each of its pixels.
fn stage_count(world: &World, view: &ViewSet, jobs: &[Job], band: Rect) -> u32 {
    /// Setting a triangle up costs as much as converting this many pixels.
    const SET_UP: f64 = 2.0;
    let work =
        |job: &Job| SET_UP * f64::from(job.instance.mesh.primitive_count()) + pixels_converted(view, job.instance);
    let per_pixel = jobs.iter().map(work).sum::<f64>() / f64::from(band.area());
    if world.scene.render.exhaustive || per_pixel < 3.0 { 1 } else { (2.5 + per_pixel / 8.0).min(6.0) as u32 }
}

/// The conversion of one job's lists. With narrow atomics each is gone through again, once all depths are known.
struct Converter {
    rounds: [Call; 2],
    large: WorkList,
}

impl Converter {
    fn new(graph: &mut Graph, view: &ViewSet, job: &Job, is_wide: bool) -> Self {
        let large = WorkList::new(graph, view, job.tables.cluster_count * Clusters::SIZE as u32);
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
fn depth_share(view: &ViewSet, jobs: &[Job]) -> DVec4 {
    let forward = view.views[0].point.forward;
    let corners = jobs.iter().flat_map(|job| {
        job.instance.bounds().corners().map(|corner| job.instance.world_from_mesh.transform_point3(corner))
    });
    let [near, far] = span(corners.map(|corner| corner.dot(forward)));
    forward.extend(-near) / (far - near).max(1e-30)
}

/// The first and last stage that a mesh has a part in. A small one is not worth the dispatches of several.
fn stages_of(job: &Job, share: DVec4) -> [f64; 2] {
    const FEW_CLUSTERS: u32 = 64;
    let bounds = job.instance.bounds();
    let middle = share.dot(bounds.center().extend(1.0));
    let reach =
        if job.tables.cluster_count > FEW_CLUSTERS { share.truncate().abs().dot(bounds.size() / 2.0) } else { 0.0 };
    [middle - reach, middle + reach]
}

pub(super) fn all(graph: &mut Graph, world: &World, view: &ViewSet, jobs: &[Job], z: ZBuffer) {
    let is_wide = graph.gpu.has(Gpu::WIDE_ATOMICS);
    let tiles = z.band.size() / TILE;
    let tile_depths = graph.buffer("tiles' depths", 4 * u64::from((ZBuffer::capacity(view) / TILE).element_product()));
    graph.zero(view.pass("clear"), tile_depths, Some(4 * u64::from(tiles.element_product())));
    let cull = Call::new(&CULL).bind("tile_depths", tile_depths).constant("CULLING", !world.scene.render.exhaustive);
    let converters: Vec<_> = jobs.iter().map(|job| Converter::new(graph, view, job, is_wide)).collect();

    // Boxes are roomy at their corners, so the stages divide the middle of their depth.
    let stages = stage_count(world, view, jobs, z.band);
    let share = (depth_share(view, jobs) - DVec4::W * 0.2) * (f64::from(stages) / 0.6);
    let mut rounds = [Vec::new(), Vec::new()];
    for number in 0..stages {
        if let (1.., Some(job)) = (number, jobs.first()) {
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
    converters
        .iter()
        .for_each(|converter| converter.work_through(converter.large, ["count_large", "convert_large"], &mut rounds));
    graph.compute(view.pass("scan conversion"), rounds.into_iter().take(if is_wide { 1 } else { 2 }).flatten());
}
