//! The compute rasteriser. Clusters are culled, their triangles are scan-converted into a visibility buffer, and each
//! pixel is then shaded once.

use glam::{DMat4, DVec2, Mat4, Vec2, Vec4};
use wgpu::TextureFormat;

use super::convert::{ConversionParams, fill_z_buffer};
use super::instance::{Environment, MeshInstance};
use super::z_buffer::{Job, ZBuffer};
use crate::data::Clusters;
use crate::gpu::{Shader, shader_struct, wgsl};
use crate::graph::{Dispatch, Graph, Groups, Rect, Texture};
use crate::passes::clip::ClipPlanes;
use crate::passes::composite::Depth;
use crate::passes::views::ViewSet;
use crate::{Error, Result};

pub(crate) static SHADE: Shader = wgsl!(
    "mesh/scanline_shade",
    "common/view",
    "common/threads",
    "common/phong",
    "common/skybox",
    "common/clip",
    "mesh/surface",
    "mesh/tables",
    "mesh/z_buffer"
);

/// The pixels in one thread's column, as in `mesh/scanline_shade.wgsl`.
const COLUMN: u32 = 32;

shader_struct! {
    pub(crate) struct ScanUniforms {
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

/// How the views' pixels, which are samples, become those of the colour texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sampling {
    /// Each sample is shaded.
    Single,
    /// The samples of a square of four that lie on one smooth surface are shaded as one.
    Shared,
    /// As `Shared`, but each square is averaged into one texel of the colour texture. This works for one mesh only.
    Resolved,
}

/// The meshes that the compute rasteriser draws in a set of views, and how.
#[derive(Clone, Debug)]
pub(crate) struct ScanlinePass {
    pub meshes: Vec<MeshInstance>,
    pub sampling: Sampling,
    /// Whether a later pass reads the depths.
    pub keeps_depth: bool,
    /// One for each view.
    pub conversions: Vec<ConversionParams>,
}

/// Where one view's result goes.
#[derive(Clone, Copy)]
struct Targets {
    colors: Texture,
    depths: Option<Texture>,
}

impl ScanlinePass {
    /// Writes `colors` where there is a surface. That texture has a layer for each view, and holds `background`
    /// elsewhere.
    pub fn record(
        &self,
        graph: &mut Graph,
        environment: &Environment,
        views: &ViewSet,
        colors: Texture,
        background: Vec4,
    ) -> Result<Option<Depth>> {
        let depths = self.keeps_depth.then(|| views.texture(graph, "converted depths", TextureFormat::R32Float));
        for ((number, view), &conversion) in views.each().zip(&self.conversions) {
            let targets =
                Targets { colors: colors.layers(number, 1), depths: depths.map(|depths| depths.layers(number, 1)) };
            if let Some(depths) = targets.depths {
                let groups = Groups::Direct([view.size.x.div_ceil(Groups::SIZE), view.size.y.div_ceil(COLUMN), 1]);
                let clear = view.call(graph, &SHADE).bind("depths", depths).dispatch("clear_depths", groups);
                graph.compute(view.pass("clear"), [clear]);
            }
            let whole = Rect::around(self.meshes.iter().map(|instance| squares_of(instance, &view)));
            let clips = environment.clips.in_device(graph, &view);
            for band in whole.bands(ZBuffer::capacity(&view).y) {
                let z = ZBuffer::cleared(graph, &view, band);
                let jobs = jobs(graph, &view, &self.meshes, &clips, z, background)?;
                fill_z_buffer(graph, &view, &jobs, z, conversion);
                z.update_copy(graph, &view);
                let shade = |job| shade(graph, environment, job, targets, self.sampling);
                let shading: Vec<_> = jobs.iter().map(shade).collect();
                graph.compute(view.pass("shading"), shading);
            }
        }
        Ok(depths.map(Depth))
    }
}

/// Returns the pixels that a mesh may touch, rounded out to whole 2 × 2 squares.
fn squares_of(instance: &MeshInstance, view: &ViewSet) -> Rect {
    let rect = instance.rect(view);
    Rect { min: rect.min & !1, max: (rect.max + 1) & !1 }.intersection(Rect::of(view.size))
}

fn jobs<'a>(
    graph: &mut Graph,
    view: &'a ViewSet,
    instances: &'a [MeshInstance],
    clips: &'a ClipPlanes,
    z: ZBuffer,
    background: Vec4,
) -> Result<Vec<Job<'a>>> {
    let (mut jobs, mut first_key) = (Vec::new(), u32::MAX);
    let point = view.views[0].point;
    let half_extent = DVec2::new(point.right.length(), point.up.length());
    let tangents = if point.orthographic { DVec2::ZERO } else { half_extent };
    for instance in instances {
        let rect = squares_of(instance, view).intersection(z.band);
        if rect.is_empty() {
            continue;
        }
        let tables = instance.mesh.tables(graph.gpu)?;
        let conversion = ScanUniforms {
            clip_from_mesh: (view.views[0].clip_from_world() * DMat4::from(instance.world_from_mesh)).as_mat4(),
            half_size: view.size.as_vec2() / 2.0,
            origin: z.band.min.as_vec2(),
            extent: z.band.size().as_vec2(),
            first_key,
            cluster_count: tables.cluster_count,
            low: rect.min.as_vec2(),
            high: rect.max.as_vec2(),
            background,
            tangents: (tangents.as_vec2(), (tangents * view.views[0].shift).as_vec2()).into(),
            dot_radii: (instance.dot_radius() / half_extent * view.size.as_dvec2() / 2.0).as_vec2(),
            _a: Vec2::ZERO,
        };
        jobs.push(Job { instance, view, tables, rect, conversion: graph.uniform(&conversion), clips, z });
        let Some(next_key) = first_key.checked_sub(tables.cluster_count * Clusters::SIZE as u32) else {
            let reason = "more than four thousand million triangles are in view: set render.raster to hardware";
            return Err(Error::Unsupported(reason.into()));
        };
        first_key = next_key;
    }
    Ok(jobs)
}

fn shade(graph: &mut Graph, environment: &Environment, job: &Job, targets: Targets, sampling: Sampling) -> Dispatch {
    let depths = targets.depths.unwrap_or_else(|| graph.unused_texture(TextureFormat::R32Float));
    let is_textured = job.instance.texture().is_some();
    let mut call = environment.call(graph, job.view, &SHADE, job.instance);
    if !is_textured {
        call = call.bind("color_texture", graph.unused_texture(TextureFormat::Rgba8Unorm));
    }
    let call = job.tables.bind_shading(graph, &job.instance.mesh.data, call);
    let call = job.bind(graph, call).bind("picture", targets.colors).bind("depths", depths);
    let call = call.constant("TEXTURED", is_textured).constant("KEEPS_DEPTH", targets.depths.is_some());
    let call = call.constant("RESOLVES", sampling == Sampling::Resolved);
    let (entry, side) = if sampling == Sampling::Single { ("shade", 1) } else { ("shade_squares", 2) };
    let size = job.rect.size() / side;
    call.dispatch(entry, Groups::Direct([size.y.div_ceil(COLUMN), size.x.div_ceil(Groups::SIZE), 1]))
}
