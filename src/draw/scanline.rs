//! The compute rasteriser. Clusters are culled, their triangles are scan-converted into a z-buffer, and each pixel is
//! then shaded once.

use glam::{DMat4, DVec4, Mat4, UVec2, Vec2, Vec4};
use wgpu::TextureFormat;

use super::mesh::MeshInstance;
use super::mesh_tables::MeshTables;
use super::work_list::WorkList;
use super::{ViewSet, World};
use crate::Result;
use crate::data::Clusters;
use crate::gpu::{Gpu, Program, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Dispatch, Graph, Groups, Rect, Texture, TextureShape, Uniform};
use crate::scene::Raster;

pub(super) static CULL: Shader = wgsl!("scanline_cull", "threads", "mesh_tables", "work_list", "z_buffer");
pub(super) static CONVERT: Shader = wgsl!("scanline", "view", "threads", "mesh_tables", "work_list", "z_buffer");
pub(super) static SHADE: Shader =
    wgsl!("scanline_shade", "view", "threads", "phong", "skybox", "clip", "surface", "mesh_tables", "z_buffer");
pub(super) static NARROW: Shader = wgsl!("lib/z_narrow");
pub(super) static WIDE: Shader = wgsl!("lib/z_wide");

/// Mesa 22 silently ends a thread's loops after 65,535 turns in all, so no thread gets more pixels than this.
const PIXELS_PER_THREAD: u32 = 48_000;
/// A larger picture is converted a band at a time.
const MOST_PIXELS: u32 = 1 << 23;
/// As in `scanline_cull.wgsl` and `scanline_shade.wgsl`.
const TILE: u32 = 8;
const COLUMN: u32 = 32;

shader_struct! {
    pub(super) struct Conversion {
        clip_from_mesh: Mat4,
        half_size: Vec2,
        origin: Vec2,
        extent: Vec2,
        first_key: u32,
        cluster_count: u32,
        low: Vec2,
        high: Vec2,
        background: Vec4,
    }
}

shader_struct! {
    pub(super) struct Stage {
        share: Vec4,
        number: f32,
        last: f32,
        _a: Vec2,
    }
}

shader_struct! {
    pub(super) struct Round {
        has_keys: u32,
        is_first: u32,
        large_threads: u32,
        _a: u32,
    }
}

/// About how many pixels its triangles cover between them, hidden or not.
fn pixels_converted(views: &ViewSet, instance: &MeshInstance) -> f64 {
    let point = views.views[0].point;
    let center = instance.world_from_mesh.transform_point3(instance.bounds().center());
    let distance = if point.orthographic { 1.0 } else { center.distance(point.eye) };
    let scale = instance.world_from_mesh.matrix3.determinant().abs().cbrt();
    let pixels_per_unit = scale * f64::from(views.size.y) / (2.0 * distance * point.up.length());
    // On average a triangle is seen at half its area.
    instance.mesh.area() / 2.0 * pixels_per_unit.powi(2)
}

/// Whether the scan converter draws this mesh. A GPU is left to its own rasteriser, unless told otherwise. A software driver
/// sets its triangles up on one core and shades them in blocks of 16 pixels, which small ones mostly miss.
pub(super) fn takes(gpu: &Gpu, world: &World, views: &ViewSet, instance: &MeshInstance) -> bool {
    const FEWEST_TRIANGLES: u32 = 20_000;
    const MOST_PIXELS_EACH: f64 = 60.0;
    let count = instance.mesh.triangle_count();
    instance.is_solid()
        && match world.scene.render.raster {
            Raster::Scanline => true,
            Raster::Hardware => false,
            Raster::Auto => {
                gpu.is_software()
                    && count >= FEWEST_TRIANGLES
                    && MeshTables::check(gpu, MeshTables::entries_for(&instance.mesh.data)).is_ok()
                    && pixels_converted(views, instance) < MOST_PIXELS_EACH * f64::from(count)
            }
        }
}

/// Where the result goes. Both have a layer for each view. Colours are written only where there is a surface.
#[derive(Clone, Copy)]
pub(super) struct Canvas {
    pub colors: Texture,
    pub depths: Option<Texture>,
    pub sampling: Sampling,
}

/// How the views' pixels, which are samples, make those of a [`Canvas`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sampling {
    /// Each is shaded.
    Single,
    /// Those of a square of four that lie on one smooth surface are shaded as one.
    Shared,
    /// Likewise, but `colors` has a texel for each square: its mean, with this colour for the samples that the mesh
    /// leaves. Only for one mesh.
    Resolved(Vec4),
}

/// The z-buffer for one band of one view.
#[derive(Clone, Copy)]
struct ZBuffer {
    /// Whole tiles, and a width that can be copied.
    band: Rect,
    buffer: Buffer,
    copy: Texture,
}

impl ZBuffer {
    const ALIGNMENT: UVec2 = UVec2::new(32, TILE);

    /// An odd number of alignments wide, since rows a power of two apart compete for a cache's lines.
    fn aligned(size: UVec2) -> UVec2 {
        (((size + Self::ALIGNMENT - 1) / Self::ALIGNMENT) | UVec2::X) * Self::ALIGNMENT
    }

    /// The size of the largest band.
    fn capacity(view: &ViewSet) -> UVec2 {
        let size = Self::aligned(view.size);
        size.with_y(size.y.min(MOST_PIXELS / size.x / TILE * TILE))
    }

    fn cleared(graph: &mut Graph, view: &ViewSet, rect: Rect) -> Self {
        let band = Rect { min: rect.min, max: rect.min + Self::aligned(rect.size()) };
        let size = Self::capacity(view);
        let buffer = graph.buffer("z-buffer", 8 * u64::from(size.element_product()));
        graph.zero(view.pass("clear"), buffer, Some(8 * u64::from(band.area())));
        Self {
            band,
            buffer,
            copy: graph.texture("z-buffer's copy", TextureShape { size, layers: 1, format: TextureFormat::Rg32Uint }),
        }
    }

    fn update_copy(self, graph: &mut Graph, view: &ViewSet) {
        graph.copy(view.pass("copy"), self.buffer, self.copy, self.band.size());
    }
}

/// One mesh in one band of one view.
struct Job<'a> {
    instance: &'a MeshInstance,
    tables: &'a MeshTables,
    rect: Rect,
    conversion: Uniform,
    z: ZBuffer,
}

impl Job<'_> {
    fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        let call = self.tables.bind(graph, call).bind("conversion", self.conversion);
        call.bind("z_buffer", self.z.buffer).bind("z_copy", self.z.copy)
    }
}

pub(super) fn draw(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[MeshInstance],
    canvas: Canvas,
) -> Result<()> {
    for (number, view) in views.each() {
        let canvas = Canvas {
            colors: canvas.colors.layers(number, 1),
            depths: canvas.depths.map(|depths| depths.layers(number, 1)),
            ..canvas
        };
        if let Some(depths) = canvas.depths {
            let groups = Groups::Direct([view.size.x.div_ceil(64), view.size.y.div_ceil(COLUMN), 1]);
            let clear = view.call(graph, &SHADE).bind("depths", depths).dispatch("clear_depths", groups);
            graph.compute(view.pass("clear"), [clear]);
        }
        let whole = Rect::around(instances.iter().map(|instance| squares_of(instance, world, &view)));
        for band in whole.bands(ZBuffer::capacity(&view).y) {
            let z = ZBuffer::cleared(graph, &view, band);
            let jobs = jobs(graph, world, &view, instances, z, canvas.sampling)?;
            convert(graph, world, &view, &jobs, z);
            z.update_copy(graph, &view);
            let shading: Vec<_> = jobs.iter().map(|job| shade(graph, world, &view, job, canvas)).collect();
            graph.compute(view.pass("shading"), shading);
        }
    }
    Ok(())
}

/// The pixels that it may touch, in whole squares of four.
fn squares_of(instance: &MeshInstance, world: &World, view: &ViewSet) -> Rect {
    let rect = instance.rect(world, view);
    Rect { min: rect.min & !1, max: (rect.max + 1) & !1 }.intersection(Rect::of(view.size))
}

fn jobs<'a>(
    graph: &mut Graph,
    world: &World,
    view: &ViewSet,
    instances: &'a [MeshInstance],
    z: ZBuffer,
    sampling: Sampling,
) -> Result<Vec<Job<'a>>> {
    let (mut jobs, mut first_key) = (Vec::new(), u32::MAX);
    for instance in instances {
        let rect = squares_of(instance, world, view).intersection(z.band);
        if rect.is_empty() {
            continue;
        }
        let tables = instance.mesh.tables(graph.gpu)?;
        let conversion = Conversion {
            clip_from_mesh: (view.views[0].clip_from_world() * DMat4::from(instance.world_from_mesh)).as_mat4(),
            half_size: view.size.as_vec2() / 2.0,
            origin: z.band.min.as_vec2(),
            extent: z.band.size().as_vec2(),
            first_key,
            cluster_count: tables.cluster_count,
            low: rect.min.as_vec2(),
            high: rect.max.as_vec2(),
            background: if let Sampling::Resolved(color) = sampling { color } else { Vec4::ZERO },
        };
        jobs.push(Job { instance, tables, rect, conversion: graph.uniform(&conversion), z });
        first_key = first_key.checked_sub(tables.cluster_count * Clusters::SIZE as u32).ok_or_else(|| {
            crate::Error::Unsupported(
                "more than four thousand million triangles are in view: use --raster hardware".into(),
            )
        })?;
    }
    Ok(jobs)
}

/// Clusters are taken in this many stages by depth, and each stage skips those that the earlier ones hide. Measuring
/// the z-buffer between stages pays only where there is much to do for each of its pixels.
fn stage_count(world: &World, view: &ViewSet, jobs: &[Job], band: Rect) -> u32 {
    /// Setting a triangle up costs as much as converting this many pixels.
    const SET_UP: f64 = 2.0;
    let work =
        |job: &Job| SET_UP * f64::from(job.instance.mesh.triangle_count()) + pixels_converted(view, job.instance);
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
        let program = Program { shader: &CONVERT, variant: Some(if is_wide { &WIDE } else { &NARROW }) };
        let call = job.bind(graph, Call::new(program)).bind("large", large.items);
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
    let (near, far) = corners
        .map(|corner| corner.dot(forward))
        .fold((f64::MAX, f64::MIN), |(near, far), depth| (near.min(depth), far.max(depth)));
    forward.extend(-near) / (far - near).max(1e-30)
}

fn convert(graph: &mut Graph, world: &World, view: &ViewSet, jobs: &[Job], z: ZBuffer) {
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
            let share = (DMat4::from(job.instance.world_from_mesh).transpose() * share).as_vec4();
            let stage =
                graph.uniform(&Stage { share, number: number as f32, last: (stages - 1) as f32, _a: Vec2::ZERO });
            let list = WorkList::new(graph, view, job.tables.cluster_count);
            let cull = job.bind(graph, cull.clone()).bind("stage", stage).bind("clusters", list.items);
            rounds[0].push(cull.dispatch("list_clusters", Groups::threads(job.tables.cluster_count)));
            converter.work_through(list, ["count_small", "convert_small"], &mut rounds);
        }
    }
    converters
        .iter()
        .for_each(|converter| converter.work_through(converter.large, ["count_large", "convert_large"], &mut rounds));
    graph.compute(view.pass("scan conversion"), rounds.into_iter().take(if is_wide { 1 } else { 2 }).flatten());
}

fn shade(graph: &mut Graph, world: &World, view: &ViewSet, job: &Job, canvas: Canvas) -> Dispatch {
    let depths = canvas.depths.unwrap_or_else(|| graph.unused_texture(TextureFormat::R32Float));
    let call = view.call(graph, &SHADE).bind("paint", graph.unused_texture(TextureFormat::Rgba8Unorm));
    let call = job.instance.bind_surface(graph, world, view, call);
    let call = job.tables.bind_shading(graph, &job.instance.mesh.data, call);
    let call = job.bind(graph, call).bind("picture", canvas.colors).bind("depths", depths);
    let call =
        call.constant("TEXTURED", job.instance.texture().is_some()).constant("KEEPS_DEPTH", canvas.depths.is_some());
    let call = call.constant("RESOLVES", matches!(canvas.sampling, Sampling::Resolved(_)));
    let (entry, side) = if canvas.sampling == Sampling::Single { ("shade", 1) } else { ("shade_squares", 2) };
    let size = job.rect.size() / side;
    call.dispatch(entry, Groups::Direct([size.y.div_ceil(COLUMN), size.x.div_ceil(64), 1]))
}
