//! Puts every kind of content together in one set of views.
//!
//! Surfaces come first and leave a depth texture. Volumes and lines read it, each make a layer, and the layers are
//! laid over the picture. With antialiasing, surfaces are a layer too, drawn with four samples for each pixel.

use glam::Vec4;

use super::contour::{self, Contours};
use super::lines::{self, Stroke};
use super::mesh::{self, Material, MeshInstance};
use super::volume::polygons::Slices;
use super::{ViewSet, World, scanline, sky, volume};
use crate::Result;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Draw, Geometry, Graph, Rect, Texture};
use crate::scene::{Color, ContourRule, Raster, Style};

pub(super) static SHADER: Shader = wgsl!("compose", "view");

shader_struct! {
    pub(super) struct Ink {
        color: Vec4,
    }
}

/// Which of the world's content a set of views shows, and how.
#[derive(Clone, Copy)]
pub(crate) struct Content {
    /// Every mesh as lines, and nothing else.
    pub contours_only: bool,
    pub fireflies: bool,
    /// The mirror, with this cubemap.
    pub mirror: Option<Texture>,
    pub background: Color,
    pub rule: ContourRule,
    pub antialias: bool,
    pub segment_capacity: u32,
}

/// What was made along the way, for checking and dumping.
#[derive(Default)]
pub(crate) struct Traces {
    pub contours: Vec<Contours>,
    pub slices: Vec<Slices>,
}

/// The surfaces' depths, at the picture's size or a multiple of it.
#[derive(Clone, Copy)]
pub(super) struct Depth(pub Texture);

impl Depth {
    pub fn scale(depth: Option<Self>, views: &ViewSet) -> f32 {
        depth.map_or(1, |depth| depth.0.shape.size.x / views.size.x) as f32
    }
}

/// Something to lay over the picture.
pub(super) enum Layer {
    /// Premultiplied colours, and the pixels that hold any.
    Colors(Texture, Rect),
    /// The same, at twice the picture's size.
    Supersampled(Texture, Rect),
    /// How much of each pixel a colour covers.
    Ink(Texture, Color),
}

impl Layer {
    fn draw(self, graph: &mut Graph, views: &ViewSet) -> Draw {
        let call = views.call(graph, &SHADER);
        let (call, fragment, source, rect) = match self {
            Self::Colors(source, rect) => (call, "copy", source, rect),
            Self::Supersampled(source, rect) => (call, "halve", source, rect),
            Self::Ink(source, color) => {
                (call.bind("ink", graph.uniform(&Ink { color: color.premultiplied() })), "tint", source, views.wanted())
            }
        };
        let state = RasterState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..Default::default() };
        call.bind("source", source).draw(["vertex", fragment], state, Geometry::generated(3)).within(rect)
    }
}

fn clear_color(color: Color) -> wgpu::Color {
    let [r, g, b, a] = color.premultiplied().as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}

/// Declares the passes that draw `content` into `target`, which has a layer for each view.
pub(crate) fn compose(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    content: Content,
    target: Texture,
    traces: &mut Traces,
) -> Result<()> {
    let style_of = |instance: &MeshInstance| if content.contours_only { Style::Lines } else { instance.style };
    let solid = world.meshes.iter().filter_map(|instance| match (style_of(instance), content.rule) {
        // Points have no contours to stand for them.
        _ if instance.mesh.data.points().is_some() && !content.contours_only => Some(instance.clone()),
        (Style::Lines, ContourRule::Forward) => None,
        (Style::Lines, ContourRule::Eye) => {
            Some(MeshInstance { material: Material::paper(content.background), ..instance.clone() })
        }
        _ => Some(instance.clone()),
    });
    let frame = world.glass.as_ref().zip(content.mirror).and_then(|(glass, _)| glass.frame.clone());
    let solid: Vec<_> = solid.chain(frame).collect();
    let mut picture = Picture::begin(graph, world, views, content, target);
    let depth = picture.add_surfaces(graph, world, content, &solid);

    if !content.contours_only {
        picture.layers.extend(volume::layers(graph, world, views, depth, &mut traces.slices));
    }

    let outlined: Vec<_> = world.meshes.iter().filter(|instance| style_of(instance) != Style::Shaded).collect();
    if let Some(contours) = contour::find(graph, world, views, &outlined, content.rule, content.segment_capacity)? {
        let stroke = Stroke {
            width: world.scene.lines.width,
            color: world.scene.lines.color.unwrap_or(content.background.contrasting()),
            hidden_by: depth.filter(|_| content.rule == ContourRule::Eye),
        };
        picture.layers.push(lines::layer(graph, views, "contour lines", contours.geometry(), stroke));
        traces.contours.push(contours);
    }
    picture.finish(graph);
    Ok(())
}

/// A target, and what has yet to be drawn into it.
struct Picture<'a> {
    views: &'a ViewSet,
    target: Texture,
    /// `None` once it has been cleared.
    background: Option<wgpu::Color>,
    sky: Option<Draw>,
    layers: Vec<Layer>,
}

impl<'a> Picture<'a> {
    fn begin(graph: &mut Graph, world: &World, views: &'a ViewSet, content: Content, target: Texture) -> Self {
        let sky = (world.scene.sky.is_some() && !content.contours_only).then(|| sky::draw(graph, world, views));
        Self { views, target, background: Some(clear_color(content.background)), sky, layers: Vec::new() }
    }

    fn add_surfaces(
        &mut self,
        graph: &mut Graph,
        world: &World,
        content: Content,
        solid: &[MeshInstance],
    ) -> Option<Depth> {
        let mirror = world.glass.as_ref().zip(content.mirror);
        let swarm = world.swarm.as_ref().filter(|_| content.fireflies);
        if solid.is_empty() && mirror.is_none() && swarm.is_none() {
            return None;
        }
        let views = self.views.scaled(if content.antialias { 2 } else { 1 });
        let mut draws = match world.scene.render.raster {
            Raster::Scanline => scanline::draws(graph, world, &views, solid),
            Raster::Auto | Raster::Hardware => mesh::draws(graph, world, &views, solid),
        };
        draws.extend(mirror.map(|(glass, cubemap)| glass.draw(graph, &views, cubemap)));
        let color = if content.antialias {
            let samples = views.texture(graph, "surface samples", wgpu::TextureFormat::Rgba8Unorm);
            let rects = world.boxes(content.fireflies).map(|(bounds, placement)| self.views.rect_of(bounds, placement));
            self.layers.push(Layer::Supersampled(samples, rects.fold(Rect::EMPTY, Rect::union)));
            (samples, Some(wgpu::Color::TRANSPARENT))
        } else {
            // After the surfaces, the sky is shaded only where it shows.
            draws.extend(self.sky.take());
            (self.target, self.background.take())
        };
        draws.extend(swarm.map(|swarm| swarm.draw(graph, &views)));
        let depth = views.texture(graph, "depth", wgpu::TextureFormat::Depth32Float);
        let draws = draws.into_iter().map(|draw| draw.within(views.wanted()));
        graph.render(views.pass("surfaces"), color, Some((depth, Some(0.0))), draws);
        Some(Depth(depth))
    }

    fn finish(self, graph: &mut Graph) {
        let layers: Vec<_> = self.layers.into_iter().map(|layer| layer.draw(graph, self.views)).collect();
        if self.background.is_some() || !layers.is_empty() {
            let draws = self.sky.into_iter().chain(layers).map(|draw| draw.within(self.views.wanted()));
            graph.render(self.views.pass("layers"), (self.target, self.background), None, draws);
        }
    }
}
