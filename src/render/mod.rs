//! The renderer: from a scene and its assets to pixels.

mod blank;
mod drawing;
mod dump;
mod frame;
mod inspect;
mod legends;
mod picture;
mod piecemeal;
mod reflection;
mod tiles;
mod uploads;
mod world;

use std::sync::OnceLock;

pub use drawing::Drawing;
pub use dump::{Dump, Firefly};
use glam::UVec2;
use image::RgbaImage;
pub use inspect::{Inspector, Subject, UNFOLDED_FACES};

use crate::assets::Assets;
use crate::draw::segment_list::Tally;
use crate::draw::{present, probe};
use crate::gpu::Gpu;
use crate::graph::{Cache, Finished, Flow, Graph, Texture, TextureShape, Timing};
use crate::scene::{self, CubemapPath, Scene};
use crate::{Error, Result};
use frame::{Frame, Recipe};
use reflection::Reflection;
use tiles::Tile;
use uploads::Uploads;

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
    /// How many GPU resources had to be created for it. A steady frame needs none.
    pub resources_created: u64,
}

/// Draws scenes. A frame depends only on the scene, the assets and the size; what is kept between frames saves time.
pub struct Renderer {
    gpu: Gpu,
    cache: Cache,
    uploads: Uploads,
    reflection: Reflection,
    multiview: OnceLock<Result<usize>>,
    timestamps: OnceLock<Result<()>>,
    timing: Option<Timing>,
    /// Room for contour segments in one pass. It grows when they overflow.
    segment_capacity: u32,
    tile_edge: u32,
    notices: Vec<String>,
}

/// Larger tiles are no faster, and an antialiased one of this size takes a few hundred megabytes.
const TILE_EDGE: u32 = 2048;

/// A picture's format: display values, with no sRGB conversion.
const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}

impl Renderer {
    /// Creates nothing yet: pipelines are built as scenes need them.
    pub fn new(gpu: Gpu) -> Self {
        let (cache, uploads, reflection, multiview, timestamps) = Default::default();
        Self {
            gpu,
            cache,
            uploads,
            reflection,
            multiview,
            timestamps,
            timing: None,
            segment_capacity: 1 << 16,
            tile_edge: TILE_EDGE,
            notices: Vec::new(),
        }
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What the user should be told of the last frame: where it falls short of the data.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// How many cube faces one layered pass draws, or why multiview cannot be used. A test draw proves it.
    pub fn multiview(&self) -> Result<usize> {
        self.multiview.get_or_init(|| probe::multiview(&self.gpu)).clone()
    }

    /// How many faces a layered pass draws under [`CubemapPath::Auto`], or why that means six passes.
    pub(crate) fn automatic_multiview(&self) -> Result<usize> {
        // It repeats all the work for each view, and so saves nothing for what it loses in culling.
        if self.gpu.is_software() {
            return Err(Error::Unsupported("a software driver draws faces faster one by one".into()));
        }
        self.multiview()
    }

    /// From now on, or with `None` no longer, has each [`Report`] hold the passes' times and what flows between them.
    /// That waits for each frame. [`Timing::Timestamps`] fails, and changes nothing, if a test finds them wrong.
    pub fn time_passes(&mut self, timing: Option<Timing>) -> Result<()> {
        if timing == Some(Timing::Timestamps) {
            self.timestamps.get_or_init(|| probe::timestamps(&self.gpu)).clone()?;
        }
        self.timing = timing;
        Ok(())
    }

    /// Draws into `target`, a view of a 2D texture's first mip level in `format`. What it stores are premultiplied display values,
    /// in an sRGB format too.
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
        if !format.is_srgb() && self.gpu.format_allows(format, wgpu::TextureFormatFeatureFlags::BLENDABLE) {
            return Ok(self.draw(scene, assets, tile, |graph| graph.output(target, shape), |_, _| ())?.2);
        }
        // Layers are blended in display values, which such a target would make linear first, or cannot blend.
        let convert = |graph: &mut Graph, frame: &Frame| {
            let output = graph.output(target, shape);
            present::copy(graph, frame.target, output);
        };
        Ok(self.draw(scene, assets, tile, |graph| picture_texture(graph, tile), convert)?.2)
    }

    /// Every frame goes through here. `then` adds what the caller wants read back.
    fn draw<T>(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        tile: Tile,
        target: impl Fn(&mut Graph) -> Texture,
        then: impl Fn(&mut Graph, &Frame) -> T,
    ) -> Result<(T, Finished, Report)> {
        scene.validate()?;
        let missing = assets.missing(scene).into_iter();
        let left_out: Vec<_> =
            missing.map(|(path, _)| format!("{} is missing, and left out.", path.display())).collect();
        let present = assets.without_missing(scene);
        let scene = &*present.inked();
        let cubic = scene.mirror.as_ref().filter(|mirror| mirror.reflection == scene::Reflection::Cubemap);
        let cube_layers = cubic.map(|_| self.cube_layers(scene.render.cubemap)).transpose()?;
        let created_before = self.cache.created() + self.uploads.created;
        let gpu = self.gpu.clone();
        gpu.checked(|| {
            loop {
                let mut graph = Graph::new(&gpu, &mut self.cache);
                let recipe = Recipe {
                    scene,
                    assets,
                    tile,
                    cube_layers: cube_layers.unwrap_or(1),
                    segment_capacity: self.segment_capacity,
                };
                let target = target(&mut graph);
                let frame = recipe.declare(&mut graph, &mut self.uploads, &mut self.reflection, target)?;
                let wanted = then(&mut graph, &frame);
                let at_risk = frame.contours().filter(|contours| contours.may_overflow);
                let tallies: Vec<_> = at_risk.map(|contours| graph.download_buffer(contours.list.tally)).collect();
                let mut finished = graph.execute(self.timing)?;

                let found = tallies.into_iter().map(|ticket| finished.take_as::<Tally>(ticket)[0].found).max();
                if let Some(found) = found.filter(|&found| found > self.segment_capacity) {
                    self.segment_capacity = found.next_power_of_two();
                    continue;
                }
                let report = Report {
                    cubemap: cube_layers
                        .map(|layers| if layers > 1 { CubemapPath::Multiview } else { CubemapPath::SixPass }),
                    passes: std::mem::take(&mut finished.passes),
                    flows: std::mem::take(&mut finished.flows),
                    slices: frame.main.slices.iter().map(|slices| slices.planes.count).collect(),
                    resources_created: self.cache.created() + self.uploads.created - created_before,
                };
                self.notices = [left_out, frame.notices].concat();
                return Ok((wanted, finished, report));
            }
        })
        // A frame that failed may have left its cubemap half drawn.
        .inspect_err(|_| self.forget_reflection())
    }

    /// Has the next frame draw its cubemap, even if nothing has changed.
    pub(crate) fn forget_reflection(&mut self) {
        self.reflection.forget();
    }

    /// How many faces each of the cubemap's passes draws.
    fn cube_layers(&self, path: CubemapPath) -> Result<usize> {
        match path {
            CubemapPath::SixPass => Ok(1),
            CubemapPath::Auto => Ok(self.automatic_multiview().unwrap_or(1)),
            CubemapPath::Multiview => self.multiview().map_err(|reason| {
                let adapter = self.gpu.adapter.get_info().name;
                Error::Unsupported(format!(
                    "{adapter} cannot draw the cubemap by multiview, as {reason}: use six-pass or auto"
                ))
            }),
        }
    }
}

fn check_target(texture: &wgpu::Texture, format: wgpu::TextureFormat) -> Result<()> {
    let own = texture.format();
    let holds_colors = matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
    let fault = match () {
        _ if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) => "needs RENDER_ATTACHMENT".into(),
        _ if texture.sample_count() > 1 => "must not be multisampled".into(),
        _ if own.remove_srgb_suffix() != format.remove_srgb_suffix() => format!("is in {own:?}, not {format:?}"),
        _ if !holds_colors => format!("must hold colours, which {format:?} does not"),
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("the texture to draw into {fault}")))
}

fn picture_texture(graph: &mut Graph, tile: Tile) -> Texture {
    graph.texture("picture", TextureShape { size: tile.drawn.size(), layers: 1, format: PICTURE_FORMAT })
}

fn image_of(size: UVec2, texels: Vec<u8>) -> RgbaImage {
    RgbaImage::from_raw(size.x, size.y, texels).expect("a download holds every texel of its texture")
}
