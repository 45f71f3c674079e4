//! Finished layers, and the draws that lay them over a picture.

use glam::Vec4;

use super::ViewSet;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Call, Draw, Geometry, Graph, Groups, Rect, Texture, TextureShape};
use crate::scene::Color;

pub(super) static SHADER: Shader = wgsl!("layer", "view", "ink_tiles");

shader_struct! {
    pub(super) struct Ink {
        pub color: Vec4,
    }
}

/// Something to lay over the picture.
pub(super) enum Layer {
    /// Premultiplied colours, and the pixels that hold any.
    Colors(Texture, Rect),
    /// The same, at twice the picture's size.
    Supersampled(Texture, Rect),
    /// How much of each pixel a colour covers.
    Ink { coverage: Texture, is_stamped: bool, color: Color, rect: Rect },
    /// A draw that adds light.
    Light(Draw),
}

impl Layer {
    pub fn draw(self, graph: &mut Graph, views: &ViewSet) -> Draw {
        let call = views.call(graph, &SHADER);
        match self {
            Self::Light(draw) => draw,
            Self::Colors(source, rect) => over(call.bind("source", source), ["vertex", "copy"], 3).within(rect),
            Self::Supersampled(source, rect) => over(call.bind("source", source), ["vertex", "halve"], 3).within(rect),
            Self::Ink { coverage, is_stamped, color, rect } => {
                let ink = graph.uniform(&Ink { color: color.premultiplied() });
                let call = call.bind("source", coverage).bind("ink", ink).constant("STAMPED", is_stamped);
                // Lines leave most of a picture alone, and a software driver pays for every pixel that it blends.
                if graph.gpu.is_software() && views.views.len() == 1 {
                    let tiles = inked_tiles(graph, views, coverage);
                    let vertices = 6 * tiles.shape.size.element_product();
                    over(call.bind("inked", tiles), ["tile_vertex", "tint"], vertices).within(rect)
                } else {
                    over(call, ["vertex", "tint"], 3).within(rect)
                }
            }
        }
    }
}

fn over(call: Call, entries: [&'static str; 2], vertices: u32) -> Draw {
    let state = RasterState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..Default::default() };
    call.draw(entries, state, Geometry::generated(vertices))
}

/// A texel for each tile of `coverage`, which is zero where all of the tile is.
fn inked_tiles(graph: &mut Graph, view: &ViewSet, coverage: Texture) -> Texture {
    /// As in `ink_tiles.wgsl`.
    const TILE: u32 = 24;
    let size = view.size.map(|length| length.div_ceil(TILE));
    let tiles = graph.texture("inked tiles", TextureShape { size, layers: 1, format: wgpu::TextureFormat::Rgba8Unorm });
    let call = view.call(graph, &SHADER).bind("coverage", coverage).bind("found_inked", tiles);
    graph.compute(
        view.pass("inked tiles"),
        [call.dispatch("find_inked", Groups::Direct([size.x.div_ceil(8), size.y, 1]))],
    );
    tiles
}
