//! Render passes that clear little more than their views want.

use glam::Vec4;

use super::ViewSet;
use super::layer::{Ink, SHADER};
use crate::gpu::RasterState;
use crate::graph::{Attachment, Draw, Geometry, Graph, Rect, Texture};

/// Passes that work in tiles, or look at a pixel's neighbours, read this far past what is wanted.
const MARGIN: u32 = 32;
/// Drawing a pixel costs a software driver about as much as clearing this many.
const DRAWING_COST: u32 = 4;

/// Declares a pass that is kept to what `views` want; what it leaves elsewhere is undefined. `depth` is cleared to
/// the far plane.
pub(super) fn render_wanted(
    graph: &mut Graph,
    views: &ViewSet,
    name: &str,
    (target, background): Attachment<Vec4>,
    depth: Option<Texture>,
    draws: impl IntoIterator<Item = Draw>,
) {
    let (wanted, whole) = (views.wanted(), Rect::of(views.size));
    let read = wanted.grown(MARGIN).intersection(whole);
    // A GPU clears by setting a flag. A software driver writes every texel, whatever the scissor.
    let is_cheaper_to_draw = graph.gpu.is_software() && read.area() < whole.area() / DRAWING_COST;
    let wipe = background.filter(|_| is_cheaper_to_draw).map(|color| wipe(graph, views, color).within(read));
    let clears = wipe.is_none();
    let draws = wipe.into_iter().chain(draws.into_iter().map(|draw| draw.within(wanted)));
    let depth = depth.map(|depth| (depth, clears.then_some(0.0)));
    graph.render(views.pass(name), (target, background.filter(|_| clears)), depth, draws);
}

fn wipe(graph: &mut Graph, views: &ViewSet, color: Vec4) -> Draw {
    let call = views.call(graph, &SHADER).bind("ink", graph.uniform(&Ink { color }));
    call.draw(["vertex", "fill"], RasterState { depth_write: true, ..Default::default() }, Geometry::generated(3))
}
