//! Compositing: the layers that passes draw, and the picture that they are laid over.

use glam::{UVec2, Vec4};
use wgpu::TextureFormat;

use super::views::ViewSet;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Draw, Geometry, Graph, Groups, Rect, Texture, TextureShape};
use crate::scene::Color;

pub(super) static SHADER: Shader = wgsl!("composite", "common/view", "line_tiles");

shader_struct! {
    pub(super) struct LineUniforms {
        color: Vec4,
    }
}

/// The depths of the opaque surfaces, at the picture's size or a multiple of it.
#[derive(Clone, Copy)]
pub(crate) struct Depth(pub Texture);

impl Depth {
    /// How many depth texels span one of the picture's pixels.
    pub fn scale(depth: Option<Self>, views: &ViewSet) -> f32 {
        depth.map_or(1, |depth| depth.0.shape.size.x / views.size.x) as f32
    }

    /// Returns some layers of `depth` or, with no depth, a placeholder of as many layers to bind.
    pub fn layers(graph: &mut Graph, depth: Option<Self>, first: u32, layers: u32) -> Texture {
        let unused = TextureShape { size: UVec2::ONE, layers, format: TextureFormat::R8Unorm };
        depth.map_or_else(|| graph.texture("unused", unused), |depth| depth.0.layers(first, layers))
    }
}

/// Something to lay over the picture.
pub(crate) enum Layer {
    /// Premultiplied colours, at the picture's size or twice that, and the picture's pixels that hold any.
    Colors(Texture, Rect),
    /// Lines of one colour, as how much of each pixel they cover.
    Lines { coverage: Texture, is_stamped: bool, is_tiled: bool, color: Color, rect: Rect },
    /// A draw that adds light.
    Light(Draw),
}

/// The kind of pass that fills a layer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Writer {
    RenderPass,
    ComputePass,
}

/// A picture that is being put together, from back to front.
pub(crate) struct Canvas<'a> {
    views: &'a ViewSet,
    target: Texture,
    /// The premultiplied background, for as long as nothing has been drawn over it.
    blank: Option<Vec4>,
    /// The draw of the sky, unless the surfaces' render pass has taken it.
    pub sky: Option<Draw>,
    layers: Vec<Layer>,
}

impl<'a> Canvas<'a> {
    /// `target` has a layer for each of `views`.
    pub fn new(graph: &mut Graph, views: &'a ViewSet, target: Texture, background: Vec4, sky: Option<Draw>) -> Self {
        views.clear(graph, target, background);
        Self { views, target, blank: Some(background), sky, layers: Vec::new() }
    }

    pub fn push(&mut self, layer: Layer) {
        self.blank = None;
        self.layers.push(layer);
    }

    /// Returns a texture of the size of `samples`, for a pass to draw `rect` into, and the colour that it is cleared
    /// to.
    ///
    /// The first pass gets the target itself if it can write there, which saves a pass over the picture.
    pub fn new_layer(
        &mut self,
        graph: &mut Graph,
        samples: &ViewSet,
        mut rect: Rect,
        writer: Writer,
    ) -> (Texture, Vec4) {
        let background = self.blank.take().filter(|_| self.sky.is_none());
        let can_write =
            samples.size == self.views.size && (writer == Writer::RenderPass || graph.can_store_in(self.target));
        if can_write && let Some(background) = background {
            return (self.target, background);
        }
        // The first layer starts as the background, so that a picture has the same bytes whichever way it is drawn. A
        // translucent background must then not lie under it a second time.
        let start = background.unwrap_or(Vec4::ZERO);
        if 0.0 < start.w && start.w < 1.0 {
            self.views.clear(graph, self.target, Vec4::ZERO);
            rect = self.views.scissor();
        }
        let colors = samples.texture(graph, "layer", TextureFormat::Rgba8Unorm);
        samples.clear(graph, colors, start);
        self.layers.push(Layer::Colors(colors, rect));
        (colors, start)
    }

    /// Declares the pass that draws any sky, and lays the layers over it.
    pub fn finish(self, graph: &mut Graph) {
        let layers = self.layers.into_iter().map(|layer| layer.draw(graph, self.views));
        let draws: Vec<_> = self.sky.into_iter().chain(layers).collect();
        if !draws.is_empty() {
            self.views.render(graph, "layers", self.target, None, draws);
        }
    }
}

impl Layer {
    fn draw(self, graph: &mut Graph, views: &ViewSet) -> Draw {
        let call = views.call(graph, &SHADER);
        match self {
            Self::Light(draw) => draw,
            Self::Colors(source, rect) => {
                let fragment = if source.shape.size == views.size { "copy" } else { "halve" };
                call.bind("source", source).draw_screen(fragment, RasterState::blended()).within(rect)
            }
            Self::Lines { coverage, is_stamped, is_tiled, color, rect } => {
                let uniforms = graph.uniform(&LineUniforms { color: color.premultiplied() });
                let call =
                    call.bind("source", coverage).bind("line_uniforms", uniforms).constant("STAMPED", is_stamped);
                if is_tiled {
                    let tiles = line_tiles(graph, views, coverage);
                    let quads = Geometry::generated(6 * tiles.shape.size.element_product());
                    let call = call.bind("line_tiles", tiles);
                    call.draw(["tile_vertex", "tint"], RasterState::blended(), quads).within(rect)
                } else {
                    call.draw_screen("tint", RasterState::blended()).within(rect)
                }
            }
        }
    }
}

/// Returns a draw that merges the compute rasteriser's `colors` into a render pass, tested by their `depths`.
pub(crate) fn merge(graph: &mut Graph, views: &ViewSet, colors: Texture, Depth(depths): Depth) -> Draw {
    let call = views.call(graph, &SHADER).bind("source", colors).bind("depths", depths);
    call.draw_screen("merge", RasterState::opaque())
}

/// Returns a texture with a texel for each tile of `coverage`, which is zero if the tile holds no line.
fn line_tiles(graph: &mut Graph, view: &ViewSet, coverage: Texture) -> Texture {
    /// As in `line_tiles.wgsl`.
    const TILE: u32 = 24;
    let size = view.size.map(|length| length.div_ceil(TILE));
    let tiles = graph.texture("inked tiles", TextureShape::one_layer(size, TextureFormat::Rgba8Unorm));
    let call = view.call(graph, &SHADER).bind("coverage", coverage).bind("line_tiles_out", tiles);
    let groups = Groups::Direct([size.x.div_ceil(8), size.y, 1]);
    graph.compute(view.pass("inked tiles"), [call.dispatch("find_line_tiles", groups)]);
    tiles
}
