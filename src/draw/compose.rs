//! Puts every kind of content together in one set of views.
//!
//! Surfaces come first and leave a depth texture. Volumes and lines read it, each make a layer, and the layers are
//! laid over the picture. With antialiasing, surfaces are a layer too, drawn with four samples for each pixel.

use glam::Vec4;

use super::clear::render_wanted;
use super::contour::{self, Contours};
use super::lines::{self, Stroke};
use super::mesh::{self, Material, MeshInstance};
use super::scanline::Canvas;
use super::volume::polygons::Slices;
use super::{ViewSet, World, scanline, sky, volume};
use crate::Result;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Draw, Geometry, Graph, Rect, Texture};
use crate::scene::{Color, ContourRule, Style};

pub(super) static SHADER: Shader = wgsl!("compose", "view");

const CLEAR: Option<wgpu::Color> = Some(wgpu::Color::TRANSPARENT);

shader_struct! {
    pub(super) struct Ink {
        pub color: Vec4,
    }
}

/// Which of the world's content a set of views shows, and how.
#[derive(Clone, Copy)]
pub(crate) struct Content {
    /// Every mesh as lines, and nothing else.
    pub contours_only: bool,
    pub fireflies: bool,
    /// The mirror, with this cubemap or flat reflection.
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
    Ink(Texture, Color, Rect),
    /// A draw that adds light.
    Light(Draw),
}

impl Layer {
    fn draw(self, graph: &mut Graph, views: &ViewSet) -> Draw {
        let call = views.call(graph, &SHADER);
        let (call, fragment, source, rect) = match self {
            Self::Light(draw) => return draw,
            Self::Colors(source, rect) => (call, "copy", source, rect),
            Self::Supersampled(source, rect) => (call, "halve", source, rect),
            Self::Ink(source, color, rect) => {
                (call.bind("ink", graph.uniform(&Ink { color: color.premultiplied() })), "tint", source, rect)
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
    let outlined: Vec<_> = world.meshes.iter().filter(|instance| style_of(instance) != Style::Shaded).collect();
    let keeps_depth = !outlined.is_empty() || !world.volumes.is_empty();
    // Fireflies go in with the surfaces, unless volumes would then dim those that are in front of them.
    let late_swarm = world.swarm.as_ref().filter(|_| content.fireflies && !world.volumes.is_empty());
    let early = Content { fireflies: content.fireflies && late_swarm.is_none(), ..content };
    let depth = picture.add_surfaces(graph, world, early, solid, keeps_depth)?;

    if !content.contours_only {
        let is_blank = picture.layers.is_empty() && picture.sky.is_none();
        let blank = is_blank.then_some((target, &mut picture.background));
        picture.layers.extend(volume::layers(graph, world, views, depth, blank, &mut traces.slices));
        picture.layers.extend(late_swarm.into_iter().flat_map(|swarm| swarm.layers(graph, world, views, depth)));
    }

    let hidden_by = depth.filter(|_| content.rule == ContourRule::Eye);
    if let Some(contours) =
        contour::find(graph, world, views, &outlined, (content.rule, hidden_by), content.segment_capacity)?
    {
        let stroke = Stroke {
            width: world.scene.lines.width,
            color: world.scene.lines.color.unwrap_or(content.background.contrasting()),
            hidden_by,
        };
        picture.layers.push(lines::layer(graph, views, "contour lines", contours.geometry(), stroke, contours.rect));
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

    /// `keeps_depth` says whether anything that follows will read it.
    fn add_surfaces(
        &mut self,
        graph: &mut Graph,
        world: &World,
        content: Content,
        solid: Vec<MeshInstance>,
        keeps_depth: bool,
    ) -> Result<Option<Depth>> {
        let views = self.views.scaled(if content.antialias { 2 } else { 1 });
        let in_view = solid.into_iter().filter(|instance| !instance.rect(world, &views).is_empty());
        let (converted, others): (Vec<_>, Vec<_>) =
            in_view.partition(|instance| scanline::takes(graph.gpu, world, &views, instance));
        let mut draws = mesh::draws(graph, world, &views, &others)?;
        draws.extend(
            world.glass.as_ref().zip(content.mirror).map(|(glass, cubemap)| glass.draw(graph, &views, cubemap)),
        );
        let swarm = world.swarm.as_ref().filter(|_| content.fireflies);
        let needs_hardware = !draws.is_empty() || swarm.is_some();
        if converted.is_empty() && !needs_hardware {
            return Ok(None);
        }

        let rects = world.boxes(content.fireflies).map(|(bounds, placement)| self.views.rect_of(bounds, placement));
        let rect = Rect::around(rects);
        let is_direct = !content.antialias && (needs_hardware || self.sky.is_none() && graph.can_store_in(self.target));
        let color = if is_direct {
            (self.target, self.background.take())
        } else {
            let samples = views.texture(graph, "surface samples", wgpu::TextureFormat::Rgba8Unorm);
            self.layers.push(if content.antialias {
                Layer::Supersampled(samples, rect)
            } else {
                Layer::Colors(samples, rect)
            });
            (samples, CLEAR)
        };
        if !converted.is_empty() {
            let colors = if needs_hardware {
                (views.texture(graph, "converted surfaces", wgpu::TextureFormat::Rgba8Unorm), CLEAR)
            } else {
                color
            };
            let depths = (keeps_depth || needs_hardware)
                .then(|| views.texture(graph, "converted depths", wgpu::TextureFormat::R32Float));
            // What is merged shows only where it has a depth, so its colours need no clearing.
            if !needs_hardware {
                render_wanted(graph, &views, "clear", colors, None, []);
            }
            scanline::draw(graph, world, &views, &converted, Canvas { colors: colors.0, depths })?;
            let (Some(depths), true) = (depths, needs_hardware) else { return Ok(depths.map(Depth)) };
            let call = views.call(graph, &SHADER).bind("source", colors.0).bind("depths", depths);
            let rect = Rect::around(converted.iter().map(|instance| instance.rect(world, &views)));
            draws.insert(0, call.draw(["vertex", "merge"], mesh::opaque(), Geometry::generated(3)).within(rect));
        }
        // After the surfaces, the sky is shaded only where it shows.
        draws.extend(self.sky.take_if(|_| is_direct));
        draws.extend(swarm.into_iter().flat_map(|swarm| swarm.draws(graph, &views)));
        let depth = views.texture(graph, "depth", wgpu::TextureFormat::Depth32Float);
        render_wanted(graph, &views, "surfaces", color, Some(depth), draws);
        Ok(Some(Depth(depth)))
    }

    fn finish(self, graph: &mut Graph) {
        let layers: Vec<_> = self.layers.into_iter().map(|layer| layer.draw(graph, self.views)).collect();
        if self.background.is_some() || !layers.is_empty() {
            let draws = self.sky.into_iter().chain(layers);
            render_wanted(graph, self.views, "layers", (self.target, self.background), None, draws);
        }
    }
}
