//! Puts every kind of content together in one set of views.
//!
//! Surfaces come first and leave a depth texture. Volumes and lines read it, each make a layer, and the layers are
//! laid over the picture. With antialiasing, surfaces are a layer too, drawn with four samples for each pixel.

use glam::{UVec2, Vec4};

use super::clear::render_wanted;
use super::contour::{self, Contours, Quarry};
use super::layer::Layer;
use super::lines::{self, Stroke};
use super::material::Material;
use super::mesh::MeshInstance;
use super::volume::polygons::Slices;
use super::{ViewSet, World, scanline, sky, surfaces, volume};
use crate::Result;
use crate::graph::{Draw, Graph, Texture, TextureShape};
use crate::scene::{Color, ContourRule, HiddenLines, Raster, Style};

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
    /// Where and how the last of them are drawn.
    pub pen: Option<(ViewSet, Stroke)>,
    pub slices: Vec<Slices>,
}

/// The surfaces' depths, at the picture's size or a multiple of it.
#[derive(Clone, Copy)]
pub(crate) struct Depth(pub Texture);

impl Depth {
    pub fn scale(depth: Option<Self>, views: &ViewSet) -> f32 {
        depth.map_or(1, |depth| depth.0.shape.size.x / views.size.x) as f32
    }

    /// Some of its layers or, without any, as many texels to bind in their place.
    pub fn layers(graph: &mut Graph, depth: Option<Self>, first: u32, layers: u32) -> Texture {
        let unused = TextureShape { size: UVec2::ONE, layers, format: wgpu::TextureFormat::R8Unorm };
        depth.map_or_else(|| graph.texture("unused", unused), |depth| depth.0.layers(first, layers))
    }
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
    let meshes = world.meshes.iter().filter(|instance| !(content.contours_only && instance.is_scenery));
    let solid = meshes.clone().filter_map(|instance| match (style_of(instance), content.rule) {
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
    let outlined: Vec<_> = meshes.filter(|instance| style_of(instance) != Style::Shaded).collect();
    let keeps_depth = !outlined.is_empty() || !world.volumes.is_empty();
    // Fireflies go in with the surfaces, unless volumes would then dim those that are in front of them.
    let late_swarm = world.swarm.as_ref().filter(|_| content.fireflies && !world.volumes.is_empty());
    let early = Content { fireflies: content.fireflies && late_swarm.is_none(), ..content };
    let depth = surfaces::add(graph, world, &mut picture, early, solid, keeps_depth)?;

    if !content.contours_only {
        let is_blank = picture.layers.is_empty() && picture.sky.is_none();
        let blank = is_blank.then_some((target, &mut picture.background));
        picture.layers.extend(volume::layers(graph, world, views, depth, blank, &mut traces.slices));
        picture.layers.extend(late_swarm.into_iter().flat_map(|swarm| swarm.layers(graph, world, views, depth)));
    }

    let lines = &world.scene.lines;
    let hidden_by = depth.filter(|_| content.rule == ContourRule::Eye);
    let dashes_hidden = hidden_by.is_some() && lines.hidden == HiddenLines::Dashed;
    let stroke = Stroke { width: lines.width, color: lines.color_on(content.background), hidden_by, dashes_hidden };
    let culled_by = hidden_by.filter(|_| !dashes_hidden);
    let quarry = Quarry { rule: content.rule, culled_by, capacity: content.segment_capacity };
    let is_colored = content.contours_only && world.scene.mirror.as_ref().is_some_and(|mirror| mirror.colored_contours);
    let batches = if is_colored { by_color(outlined) } else { vec![(stroke.color, outlined)] };
    for (color, meshes) in batches {
        let Some(contours @ Contours { list, rect, .. }) = contour::find(graph, world, views, &meshes, quarry)? else {
            continue;
        };
        let stroke = Stroke { color, ..stroke };
        let is_dense = world.scene.render.raster == Raster::Auto
            && meshes.iter().copied().any(scanline::takes(graph.gpu, world, views));
        picture.layers.push(if is_dense && stroke.can_be_stamped(views) {
            lines::stamped_layer(graph, views, list, stroke, rect)
        } else {
            lines::layer(graph, views, "contour lines", list.quads(), stroke, rect)
        });
        traces.contours.push(contours);
        traces.pen = Some((views.clone(), stroke));
    }
    picture.finish(graph);
    Ok(())
}

/// The meshes of each colour. Each batch takes a layer of its own, so past a limit a mesh joins the nearest colour's.
fn by_color(meshes: Vec<&MeshInstance>) -> Vec<(Color, Vec<&MeshInstance>)> {
    const MOST_COLORS: usize = 16;
    let mut batches: Vec<(Color, Vec<_>)> = Vec::new();
    for mesh in meshes {
        let (color, is_full) = (mesh.material.mean_color(), batches.len() == MOST_COLORS);
        let nearest = batches.iter_mut().min_by(|a, b| a.0.0.distance(color).total_cmp(&b.0.0.distance(color)));
        match nearest {
            Some((known, batch)) if known.0 == color || is_full => batch.push(mesh),
            _ => batches.push((Color(color), vec![mesh])),
        }
    }
    batches
}

/// A target, and what has yet to be drawn into it.
pub(super) struct Picture<'a> {
    pub views: &'a ViewSet,
    pub target: Texture,
    /// `None` once it has been cleared.
    pub background: Option<Vec4>,
    pub sky: Option<Draw>,
    pub layers: Vec<Layer>,
}

impl<'a> Picture<'a> {
    fn begin(graph: &mut Graph, world: &World, views: &'a ViewSet, content: Content, target: Texture) -> Self {
        let sky = (world.scene.sky.is_some() && !content.contours_only).then(|| sky::draw(graph, world, views));
        Self { views, target, background: Some(content.background.premultiplied()), sky, layers: Vec::new() }
    }

    fn finish(self, graph: &mut Graph) {
        let layers: Vec<_> = self.layers.into_iter().map(|layer| layer.draw(graph, self.views)).collect();
        if self.background.is_some() || !layers.is_empty() {
            let draws = self.sky.into_iter().chain(layers);
            render_wanted(graph, self.views, "layers", (self.target, self.background), None, draws);
        }
    }
}
