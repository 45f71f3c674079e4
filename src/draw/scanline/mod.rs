//! The compute rasteriser. Clusters are culled, their triangles are scan-converted into a z-buffer, and each pixel is
//! then shaded once.

pub(super) mod convert;
mod share;

use glam::{DMat4, DVec2, Mat4, UVec2, Vec2, Vec4};
pub(super) use share::takes;
use wgpu::TextureFormat;

use super::clip::ClipPlanes;
use super::mesh::MeshInstance;
use super::mesh_tables::MeshTables;
use super::{ViewSet, World};
use crate::Result;
use crate::data::Clusters;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Dispatch, Graph, Groups, Rect, Texture, TextureShape, Uniform};

pub(super) static SHADE: Shader =
    wgsl!("scanline_shade", "view", "threads", "phong", "skybox", "clip", "surface", "mesh_tables", "z_buffer");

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
        tangents: Vec4,
        dot_radii: Vec2,
        _a: Vec2,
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
    /// In device coordinates.
    clips: &'a ClipPlanes,
    z: ZBuffer,
}

impl Job<'_> {
    fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        let call = self.tables.bind(graph, call).bind("conversion", self.conversion);
        call.bind("z_buffer", self.z.buffer).bind("z_copy", self.z.copy)
    }

    fn bind_for_converting(&self, graph: &mut Graph, call: Call) -> Call {
        let call = self.clips.bind(self.bind(graph, call), self.instance.clipped);
        call.constant("DOTS", self.instance.mesh.data.points().is_some())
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
        let clips = world.clips.in_device(graph, &view);
        for band in whole.bands(ZBuffer::capacity(&view).y) {
            let z = ZBuffer::cleared(graph, &view, band);
            let jobs = jobs(graph, world, &view, instances, &clips, z, canvas.sampling)?;
            convert::all(graph, world, &view, &jobs, z);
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
    clips: &'a ClipPlanes,
    z: ZBuffer,
    sampling: Sampling,
) -> Result<Vec<Job<'a>>> {
    let (mut jobs, mut first_key) = (Vec::new(), u32::MAX);
    let point = view.views[0].point;
    let half_extent = DVec2::new(point.right.length(), point.up.length());
    let tangents = if point.orthographic { DVec2::ZERO } else { half_extent };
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
            tangents: (tangents.as_vec2(), (tangents * view.views[0].shift).as_vec2()).into(),
            dot_radii: (instance.dot_radius() / half_extent * view.size.as_dvec2() / 2.0).as_vec2(),
            _a: Vec2::ZERO,
        };
        jobs.push(Job { instance, tables, rect, conversion: graph.uniform(&conversion), clips, z });
        first_key = first_key.checked_sub(tables.cluster_count * Clusters::SIZE as u32).ok_or_else(|| {
            crate::Error::Unsupported(
                "more than four thousand million triangles are in view: set render.raster to hardware".into(),
            )
        })?;
    }
    Ok(jobs)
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
