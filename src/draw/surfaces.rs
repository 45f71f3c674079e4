//! The opaque surfaces of a picture, shared out between the two rasterisers.

use glam::Vec4;
use wgpu::TextureFormat;

use super::clear::render_wanted;
use super::compose::{Content, Depth, Picture};
use super::layer::{Layer, SHADER};
use super::mesh::{self, MeshInstance};
use super::scanline::{self, Canvas, Sampling};
use super::{ViewSet, World};
use crate::Result;
use crate::graph::{Attachment, Draw, Geometry, Graph, Rect, Texture};
use crate::scene::Raster;

/// `keeps_depth` says whether anything that follows will read it.
pub(super) fn add(
    graph: &mut Graph,
    world: &World,
    picture: &mut Picture,
    content: Content,
    solid: Vec<MeshInstance>,
    keeps_depth: bool,
) -> Result<Option<Depth>> {
    let samples = picture.views.scaled(if content.antialias { 2 } else { 1 });
    let in_view = solid.into_iter().filter(|instance| !instance.rect(world, &samples).is_empty());
    let (converted, others): (Vec<_>, Vec<_>) = in_view.partition(scanline::takes(graph.gpu, world, &samples));
    let mut draws = mesh::draws(graph, world, &samples, &others)?;
    draws.extend(world.glass.as_ref().zip(content.mirror).map(|(glass, image)| glass.draw(graph, &samples, image)));
    let swarm = world.swarm.as_ref().filter(|_| content.fireflies);
    let rect = Rect::around(world.boxes(content.fireflies).map(|(bounds, place)| picture.views.rect_of(bounds, place)));
    let mut surfaces = Surfaces { world, picture, samples, converted, rect };
    if draws.is_empty() && swarm.is_none() {
        return surfaces.convert_alone(graph, keeps_depth);
    }

    let merge = surfaces.convert_for_merging(graph)?;
    let color = surfaces.colors(graph, content.antialias, !content.antialias);
    // After the surfaces, the sky is shaded only where it shows.
    let sky = surfaces.picture.sky.take_if(|_| !content.antialias);
    let sprites: Vec<_> = swarm.into_iter().flat_map(|swarm| swarm.draws(graph, &surfaces.samples)).collect();
    let depth = surfaces.samples.texture(graph, "depth", TextureFormat::Depth32Float);
    let draws = merge.into_iter().chain(draws).chain(sky).chain(sprites);
    render_wanted(graph, &surfaces.samples, "surfaces", color, Some(depth), draws);
    Ok(Some(Depth(depth)))
}

struct Surfaces<'a, 'b> {
    world: &'a World<'a>,
    picture: &'a mut Picture<'b>,
    /// The picture's views, with a pixel for each sample.
    samples: ViewSet,
    /// The scan converter's share.
    converted: Vec<MeshInstance>,
    /// The picture's pixels that surfaces may touch.
    rect: Rect,
}

impl Surfaces<'_, '_> {
    fn is_antialiased(&self) -> bool {
        self.samples.size != self.picture.views.size
    }

    fn sampling(&self) -> Sampling {
        let may_share = self.is_antialiased() && self.world.scene.render.raster == Raster::Auto;
        if may_share { Sampling::Shared } else { Sampling::Single }
    }

    /// The target itself if `is_direct`, which saves a pass over it; and otherwise a new layer.
    fn colors(&mut self, graph: &mut Graph, keeps_samples: bool, is_direct: bool) -> Attachment<Vec4> {
        if is_direct {
            return (self.picture.target, self.picture.background.take());
        }
        let (views, layer): (_, fn(Texture, Rect) -> Layer) =
            if keeps_samples { (&self.samples, Layer::Supersampled) } else { (self.picture.views, Layer::Colors) };
        let colors = views.texture(graph, "surface colours", TextureFormat::Rgba8Unorm);
        // A line drawing's paper takes the background's place, and must not be laid over one that shows through it.
        let veil = self.picture.background.filter(|color| 0.0 < color.w && color.w < 1.0);
        self.picture.background = veil.map(|_| Vec4::ZERO).or(self.picture.background);
        self.picture.layers.push(layer(colors, veil.map_or(self.rect, |_| self.picture.views.wanted())));
        (colors, veil.or(Some(Vec4::ZERO)))
    }

    fn depths(&self, graph: &mut Graph) -> Texture {
        self.samples.texture(graph, "converted depths", TextureFormat::R32Float)
    }

    /// For a picture in which the hardware has nothing to draw.
    fn convert_alone(&mut self, graph: &mut Graph, keeps_depth: bool) -> Result<Option<Depth>> {
        if self.converted.is_empty() {
            return Ok(None);
        }
        // Each mesh is shaded apart, so only one alone can average its samples as it goes.
        let resolves = self.sampling() == Sampling::Shared && self.converted.len() == 1;
        let keeps_samples = self.is_antialiased() && !resolves;
        let is_direct = !keeps_samples && self.picture.sky.is_none() && graph.can_store_in(self.picture.target);
        let (colors, background) = self.colors(graph, keeps_samples, is_direct);
        let views = if keeps_samples { &self.samples } else { self.picture.views };
        render_wanted(graph, views, "clear", (colors, background), None, []);
        let sampling = background.filter(|_| resolves).map_or(self.sampling(), Sampling::Resolved);
        let depths = keeps_depth.then(|| self.depths(graph));
        scanline::draw(graph, self.world, &self.samples, &self.converted, Canvas { colors, depths, sampling })?;
        Ok(depths.map(Depth))
    }

    /// The draw that puts them among the hardware's surfaces.
    fn convert_for_merging(&self, graph: &mut Graph) -> Result<Option<Draw>> {
        if self.converted.is_empty() {
            return Ok(None);
        }
        // They show only where they have a depth, so the colours need no clearing.
        let colors = self.samples.texture(graph, "converted surfaces", TextureFormat::Rgba8Unorm);
        let depths = self.depths(graph);
        let canvas = Canvas { colors, depths: Some(depths), sampling: self.sampling() };
        scanline::draw(graph, self.world, &self.samples, &self.converted, canvas)?;
        let call = self.samples.call(graph, &SHADER).bind("source", colors).bind("depths", depths);
        let rect = Rect::around(self.converted.iter().map(|instance| instance.rect(self.world, &self.samples)));
        Ok(Some(call.draw(["vertex", "merge"], mesh::opaque(), Geometry::generated(3)).within(rect)))
    }
}
