//! The renderer: from a scene and its assets to pixels.
//!
//! A frame takes three steps. [`extract`] places and uploads the scene's objects, [`plan`] chooses the passes, and
//! [`record`] declares them to the render graph. `Renderer::draw` runs all three.

mod address;
mod blank;
mod cubemap_cache;
mod drawing;
mod dump;
mod extract;
mod inspect;
mod legends;
mod picture;
mod plan;
mod progressive;
mod record;
mod resources;
mod tiles;
mod world;

use std::sync::Arc;

use cubemap_cache::CubemapCache;
pub use drawing::Drawing;
pub use dump::{Dump, Firefly};
use extract::{Extracted, Uploads};
use glam::UVec2;
use image::RgbaImage;
pub use inspect::{Inspector, Subject, UNFOLDED_FACES};
use plan::ViewParams;
use record::{FrameOutputs, PICTURE_FORMAT};
use resources::{Resources, Retained, Used};
use tiles::Tile;

use crate::assets::Assets;
use crate::gpu::Gpu;
use crate::graph::{Cache, Flow, FrameResults, Graph, Texture, TextureShape, Timing};
use crate::passes::lines::SegmentCounts;
use crate::passes::present;
use crate::scene::{CubemapPath, Reflection, Scene};
use crate::{Error, Result};

/// What it took to draw a frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How the mirror's cubemap is drawn, if it has one: never [`CubemapPath::Auto`].
    pub cubemap: Option<CubemapPath>,
    /// The passes that ran, in order, each with its GPU milliseconds if [`Renderer::time_passes`] is on.
    pub passes: Vec<(String, Option<f64>)>,
    /// What those passes handed to each other, if [`Renderer::time_passes`] is on.
    pub flows: Vec<Flow>,
    /// How many planes cut each visible volume in the main view.
    pub slices: Vec<u32>,
    /// How many GPU resources had to be created for the frame. A steady frame needs none.
    pub resources_created: u64,
    /// How many of those are uploads of data, which all the views of a renderer share.
    pub uploads: u64,
}

/// Draws scenes in one view. A frame depends only on the scene, the assets and the size; what is kept between frames
/// only saves time. [`Self::new_view`] gives further views of the same data.
pub struct Renderer {
    resources: Arc<Resources>,
    /// The uploads that the last frame used.
    retained: Retained,
    cache: Cache,
    cubemap: CubemapCache,
    timing: Option<Timing>,
    /// Room for contour segments in one pass. It grows when they overflow.
    segment_capacity: u32,
    tile_edge: u32,
    notices: Vec<String>,
    /// The notices from this index on say why nothing shows.
    first_blank_notice: usize,
}

/// Larger tiles are no faster, and an antialiased one of this size takes a few hundred megabytes.
const TILE_EDGE: u32 = 2048;

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("gpu", self.gpu()).finish_non_exhaustive()
    }
}

impl Renderer {
    /// Creates nothing yet: pipelines are built as scenes need them.
    pub fn new(gpu: Gpu) -> Self {
        Self::with(Arc::new(Resources::new(gpu)), Cache::default())
    }

    /// A renderer for another view, with its own size, textures and history. The two share their pipelines, and hold
    /// one copy of any data that both draw.
    ///
    /// Views on different threads take turns on the device. Do not draw from within rayon's pool: a view uses that pool
    /// while it holds the device's lock.
    pub fn new_view(&self) -> Self {
        Self::with(self.resources.clone(), self.cache.sibling())
    }

    fn with(resources: Arc<Resources>, cache: Cache) -> Self {
        Self {
            resources,
            retained: Retained::new(),
            cache,
            cubemap: CubemapCache::default(),
            timing: None,
            segment_capacity: 1 << 16,
            tile_edge: TILE_EDGE,
            notices: Vec::new(),
            first_blank_notice: 0,
        }
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.resources.gpu
    }

    /// Returns the last frame's warnings for the user, such as data that was left out or drawn coarser.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(crate) fn add_notices(&mut self, notices: Vec<String>) {
        self.notices.extend(notices);
    }

    /// How many cube faces one multiview pass draws, or why multiview cannot be used. A test draw proves it.
    pub fn multiview(&self) -> Result<usize> {
        self.resources.multiview()
    }

    /// How many faces each of a cubemap's passes draws, by this `path`.
    pub(crate) fn faces_per_pass(&self, path: CubemapPath) -> Result<usize> {
        plan::faces_per_pass(self.gpu().profile(), path, || self.multiview()).map_err(|reason| {
            let adapter = self.gpu().adapter.get_info().name;
            Error::Unsupported(format!(
                "{adapter} cannot draw the cubemap by multiview, as {reason}: use six-pass or auto"
            ))
        })
    }

    /// If `timing` is set, each later [`Report`] holds the passes' times and what flows between them, and each frame is
    /// waited for. [`Timing::Timestamps`] fails, and changes nothing, if a test finds the GPU's timestamps wrong.
    pub fn time_passes(&mut self, timing: Option<Timing>) -> Result<()> {
        if timing == Some(Timing::Timestamps) {
            self.resources.timestamps()?;
        }
        self.timing = timing;
        Ok(())
    }

    /// Draws into `target`, a view of a 2D texture's first mip level in `format`. The stored values are premultiplied
    /// display values, even in an sRGB format.
    pub fn render(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        target: &wgpu::TextureView,
        format: wgpu::TextureFormat,
    ) -> Result<Report> {
        check_target(target.texture(), format)?;
        let shape = TextureShape { format, layers: 1, ..TextureShape::of(target.texture()) };
        let tile = Tile::whole(shape.size);
        if !format.is_srgb() && self.gpu().can_blend_into(format) {
            return Ok(self.draw(scene, assets, tile, |graph, _| graph.output(target, shape), |_, _| ())?.2);
        }
        // Layers must be blended in display values. An sRGB target would make them linear, and some others cannot
        // blend.
        let convert = |graph: &mut Graph, frame: &FrameOutputs| {
            let output = graph.output(target, shape);
            present::copy(graph, frame.target, output);
        };
        Ok(self.draw(scene, assets, tile, picture_texture, convert)?.2)
    }

    /// Every frame goes through here. `target` declares what is drawn into, and `then` adds what is to be read back.
    fn draw<T>(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        tile: Tile,
        target: impl Fn(&mut Graph, Tile) -> Texture,
        then: impl Fn(&mut Graph, &FrameOutputs) -> T,
    ) -> Result<(T, FrameResults, Report)> {
        let gpu = self.gpu().clone();
        let _guard = gpu.lock();
        let drawn = gpu.checked(|| {
            let (extracted, uploads, uploaded) = self.extract(scene, assets, tile)?;
            let has_cubemap = scene.mirror.as_ref().is_some_and(|mirror| mirror.reflection == Reflection::Cubemap);
            let faces_per_pass = if has_cubemap { self.faces_per_pass(scene.render.cubemap)? } else { 1 };
            let created_before = self.cache.created();
            // A frame whose contours overflow their buffer is drawn again with a larger one.
            loop {
                let params = ViewParams { tile, faces_per_pass, segment_capacity: self.segment_capacity };
                let plan = plan::plan(&extracted, gpu.profile(), params, &mut self.cubemap);
                log::trace!("{plan:#?}");
                let mut graph = Graph::new(&gpu, &mut self.cache);
                let target = target(&mut graph, tile);
                let frame = record::record(&mut graph, &plan, &uploads, target)?;
                let readbacks = then(&mut graph, &frame);
                let at_risk = frame.contours().filter(|contours| contours.may_overflow);
                let counts: Vec<_> = at_risk.map(|contours| graph.download_buffer(contours.list.counts)).collect();
                let mut results = graph.execute(self.timing)?;

                let found = counts.into_iter().map(|counts| results.take_as::<SegmentCounts>(counts)[0].found);
                if let Some(found) = found.max().filter(|&found| found > self.segment_capacity) {
                    self.segment_capacity = found.next_power_of_two();
                    continue;
                }
                let path = if faces_per_pass > 1 { CubemapPath::Multiview } else { CubemapPath::SixPass };
                let report = Report {
                    cubemap: has_cubemap.then_some(path),
                    passes: std::mem::take(&mut results.passes),
                    flows: std::mem::take(&mut results.flows),
                    slices: frame.main.slices.iter().map(|slices| slices.planes.count).collect(),
                    uploads: uploaded,
                    resources_created: uploaded + self.cache.created() - created_before,
                };
                let missing = assets.missing(scene).into_iter();
                self.notices =
                    missing.map(|(path, _)| format!("{} is missing, and left out.", path.display())).collect();
                self.notices.extend(uploads.notices);
                self.first_blank_notice = self.notices.len();
                self.notices.extend(uploads.blank_notices);
                if blank::is_out_of_sight(&assets.without_missing(scene), &extracted, tile.picture) {
                    self.notices.push(blank::of_picture(scene, assets)?);
                }
                return Ok((readbacks, results, report));
            }
        });
        // A frame that failed may have left its cubemap half drawn.
        drawn.inspect_err(|_| self.forget_reflection())
    }

    /// Extracts the scene, leaving out objects whose files are missing, and also returns the number of new uploads.
    /// This view then releases the uploads that it no longer uses.
    fn extract(&mut self, scene: &Scene, assets: &Assets, tile: Tile) -> Result<(Extracted, Uploads, u64)> {
        scene.validate()?;
        plan::check_size(self.gpu().profile(), tile.drawn.size(), scene.picture.antialias)?;
        let present = assets.without_missing(scene);
        let scene = present.as_drawn();
        let mut uploader = self.resources.uploader();
        let (extracted, uploads) = extract::extract(&scene, assets, tile, &mut uploader)?;
        let Used { retained, created } = uploader.used;
        self.retained = retained;
        Ok((extracted, uploads, created))
    }

    /// Makes the next frame draw its cubemap, even if nothing has changed.
    pub(crate) fn forget_reflection(&mut self) {
        self.cubemap.forget();
    }
}

fn check_target(texture: &wgpu::Texture, format: wgpu::TextureFormat) -> Result<()> {
    let own = texture.format();
    let holds_colors = matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
    let fault = if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
        "needs RENDER_ATTACHMENT".into()
    } else if texture.sample_count() > 1 {
        "must not be multisampled".into()
    } else if own.remove_srgb_suffix() != format.remove_srgb_suffix() {
        format!("is in {own:?}, not {format:?}")
    } else if !holds_colors {
        format!("must hold colours, which {format:?} does not")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("the texture to draw into {fault}")))
}

fn picture_texture(graph: &mut Graph, tile: Tile) -> Texture {
    graph.texture("picture", TextureShape::one_layer(tile.drawn.size(), PICTURE_FORMAT))
}

fn image_of(size: UVec2, texels: Vec<u8>) -> RgbaImage {
    RgbaImage::from_raw(size.x, size.y, texels).expect("a download holds every texel of its texture")
}
