//! The recipe of a frame: the mirror's image first, if there is one, and then the main view.

use glam::{DVec3, UVec2};

use super::reflection::{Reflected, Reflection};
use super::tiles::Tile;
use super::uploads::Uploads;
use super::{PICTURE_FORMAT, blank, legends};
use crate::assets::Assets;
use crate::draw::compose::{Content, Traces, compose};
use crate::draw::contour::Contours;
use crate::draw::fireflies::Flock;
use crate::draw::mirror::Glass;
use crate::draw::{View, ViewSet, World, legend};
use crate::graph::{Graph, Rect, Texture};
use crate::scene::{self, ContourRule, MAX_PICTURE_EDGE, Mirror, Pose, Scene, Shows, Viewpoint, pixel_scale};
use crate::{Error, Result};

/// Larger faces are not antialiased: their texels are small enough, and four samples of each would take gigabytes.
const LARGEST_ANTIALIASED_FACE: u32 = 1536;

pub(super) struct Recipe<'a> {
    pub scene: &'a Scene,
    pub assets: &'a Assets,
    pub tile: Tile,
    pub cube_layers: usize,
    pub segment_capacity: u32,
}

/// Handles to what a declared frame makes.
pub(super) struct Frame {
    pub target: Texture,
    pub anchor: DVec3,
    pub main: Traces,
    pub mirror: Option<MirrorImage>,
    /// If any view shows them.
    pub fireflies: Option<Vec<Flock>>,
    pub notices: Vec<String>,
}

/// Six cube faces, or one flat reflection.
pub(super) struct MirrorImage {
    pub views: ViewSet,
    pub texture: Texture,
    pub traces: Traces,
}

impl Frame {
    pub fn contours(&self) -> impl Iterator<Item = &Contours> {
        self.mirror.iter().flat_map(|image| &image.traces.contours).chain(&self.main.contours)
    }
}

impl Recipe<'_> {
    pub fn declare(
        &self,
        graph: &mut Graph,
        uploads: &mut Uploads,
        reflection: &mut Reflection,
        target: Texture,
    ) -> Result<Frame> {
        let (scene, size) = (self.scene, self.tile.picture);
        self.check_size(graph, target.shape.size)?;
        let aspect = f64::from(size.x) / f64::from(size.y);
        let pose = self.assets.pose(scene, aspect)?;
        let [world, mirrored] = super::world::build(graph, uploads, scene, self.assets, pose.target)?;
        let whole = self.main_views(&world, pose, size);
        let views = whole.cropped(self.tile.drawn);
        let background = scene.picture.background;
        let content = Content {
            contours_only: false,
            fireflies: scene.has_fireflies_in_world(),
            mirror: None,
            background: if scene.sky.is_some() { background.on_paper() } else { background },
            rule: scene.lines.rule.unwrap_or(ContourRule::Eye),
            antialias: scene.picture.antialias,
            segment_capacity: self.segment_capacity,
        };
        let image = scene.mirror.as_ref().map(|mirror| {
            let content = self.mirrored(mirror, content);
            match mirror.reflection {
                // What the whole picture wants of the cubemap is drawn once, and kept from tile to tile.
                scene::Reflection::Cubemap => self.cube(graph, reflection, &mirrored, &whole, mirror, content),
                scene::Reflection::Planar => self.planar(graph, &mirrored, &views, pose, content),
            }
        });
        let image = image.transpose()?;
        let mut main = Traces::default();
        let content = Content { mirror: image.as_ref().map(|image| image.texture), ..content };
        compose(graph, &world, &views, content, target, &mut main)?;
        for legend in legends::of(scene, self.assets, whole.views[0].point, size, content.background)? {
            let rect = legend.plate.intersection(self.tile.drawn);
            if !rect.is_empty() {
                let painted = uploads.legend(graph.gpu, &legend, rect)?;
                legend::draw(graph, &views, &painted, rect.min - self.tile.drawn.min, target);
            }
        }

        let volumes =
            world.volumes.iter().chain(mirrored.volumes.iter().filter(|volume| !volume.settings.shown_in.world()));
        let mut notices: Vec<_> =
            volumes.flat_map(|volume| [volume.notice(), blank::of_volume(volume)]).flatten().collect();
        notices.extend(legends::notices(scene));
        if blank::is_out_of_sight(&world, &whole) {
            notices.push(blank::of_picture(scene, self.assets)?);
        }
        Ok(Frame {
            target,
            anchor: world.anchor,
            main,
            mirror: image,
            notices,
            fireflies: world.swarm.filter(|_| scene.shows_fireflies()).map(|swarm| swarm.flocks),
        })
    }

    fn check_size(&self, graph: &Graph, size: UVec2) -> Result<()> {
        let limit = graph.gpu.limits.max_texture_dimension_2d.min(MAX_PICTURE_EDGE);
        let (limit, advice) =
            if self.scene.picture.antialias { (limit / 2, " with antialiasing") } else { (limit, "") };
        if size.min_element() == 0 || size.max_element() > limit {
            let UVec2 { x, y } = size;
            return Err(Error::Unsupported(format!(
                "a picture's edges can be 1 to {limit} pixels{advice} on this adapter, not {x} × {y}"
            )));
        }
        Ok(())
    }

    pub fn main_views(&self, world: &World, pose: Pose, size: UVec2) -> ViewSet {
        let point = self.scene.camera.viewpoint(pose, f64::from(size.x) / f64::from(size.y));
        let point = Viewpoint { eye: point.eye - world.anchor, ..point };
        ViewSet {
            label: "main",
            views: vec![View::around(
                point,
                world.bounds(self.scene.has_fireflies_in_world()),
                pose.distance(),
                Rect::of(size),
            )],
            size,
            light: self.scene.light.position.map_or(point.as_seen(), |position| (position - world.anchor).extend(1.0)),
            light_color: self.scene.light.color.0.truncate(),
            pixel_scale: pixel_scale(size.into()),
        }
    }

    /// What the mirror shows of the main view's content.
    fn mirrored(&self, mirror: &Mirror, main: Content) -> Content {
        let contours_only = mirror.shows == Shows::Contours;
        Content {
            contours_only,
            fireflies: self.scene.has_fireflies_in_mirror(),
            // Glass is never see-through, whatever the picture's background.
            background: main.background.on_paper(),
            rule: self.scene.lines.rule.unwrap_or(if contours_only { ContourRule::Forward } else { main.rule }),
            ..main
        }
    }

    /// Has each view also want the pixels that its wanted ones depend on.
    fn with_neighbours(&self, mut views: ViewSet) -> ViewSet {
        let (margin, whole) = (pixel_reach(self.scene, views.pixel_scale), Rect::of(views.size));
        views.views.iter_mut().for_each(|view| view.wanted = view.wanted.grown(margin).intersection(whole));
        views
    }

    fn cube(
        &self,
        graph: &mut Graph,
        reflection: &mut Reflection,
        world: &World,
        main: &ViewSet,
        mirror: &Mirror,
        content: Content,
    ) -> Result<MirrorImage> {
        let views = glass_of(world).cube_views(world, main, mirror.resolution, self.scene.render.exhaustive);
        let mut views = self.with_neighbours(views);
        let antialias = content.antialias && mirror.resolution <= LARGEST_ANTIALIASED_FACE;
        let texture = views.texture(graph, "map", PICTURE_FORMAT);
        let is_current = !self.scene.render.exhaustive && {
            let name = reflection.plan(Reflected::of(self.scene, self.assets, world.anchor, &views)?, &mut views);
            graph.keep_texture(texture, (name, self.segment_capacity))
        };
        let mut traces = Traces::default();
        for (batch, layers) in views.split(texture, self.cube_layers) {
            compose(graph, world, &batch, Content { antialias, ..content }, layers, &mut traces)?;
        }
        // Checking the traces of a cubemap that is not drawn would make them all over again.
        Ok(MirrorImage { views, texture, traces: if is_current { Traces::default() } else { traces } })
    }

    fn planar(
        &self,
        graph: &mut Graph,
        world: &World,
        main: &ViewSet,
        pose: Pose,
        content: Content,
    ) -> Result<MirrorImage> {
        let glass = glass_of(world);
        let world = world.cut_by(graph, glass.plane(&main.views[0]));
        let views =
            self.with_neighbours(glass.planar_views(&world, main, pose.distance(), self.scene.render.exhaustive));
        let (texture, mut traces) = (views.texture(graph, "image", PICTURE_FORMAT), Traces::default());
        if !views.wanted().is_empty() {
            compose(graph, &world, &views, content, texture, &mut traces)?;
        }
        Ok(MirrorImage { views, texture, traces })
    }
}

fn glass_of<'a>(world: &'a World) -> &'a Glass {
    world.glass.as_ref().expect("a scene with a mirror has glass in its world")
}

/// How far away the pixels can be that decide a pixel's colour: a line is hidden by the depths beside its centre.
pub(super) fn pixel_reach(scene: &Scene, pixel_scale: f32) -> u32 {
    (scene.lines.width * pixel_scale / 2.0).ceil() as u32 + 3
}
