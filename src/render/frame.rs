//! The recipe of a frame: the cubemap first, if there is a mirror, and then the main view.

use glam::{DVec3, UVec2};

use super::PICTURE_FORMAT;
use super::reflection::{Reflected, Reflection};
use super::uploads::Uploads;
use crate::assets::Assets;
use crate::draw::compose::{Content, Traces, compose};
use crate::draw::contour::Contours;
use crate::draw::fireflies::Flock;
use crate::draw::{View, ViewSet, World};
use crate::graph::{Graph, Rect, Texture};
use crate::scene::{Color, ContourRule, MAX_PICTURE_EDGE, Mirror, Pose, Scene, Shows, Viewpoint};
use crate::{Error, Result};

/// Larger faces are not antialiased: their texels are small enough, and four samples of each would take gigabytes.
const LARGEST_ANTIALIASED_FACE: u32 = 1536;

pub(super) struct Recipe<'a> {
    pub scene: &'a Scene,
    pub assets: &'a Assets,
    pub cube_layers: usize,
    pub segment_capacity: u32,
}

/// Handles to what a declared frame makes.
pub(super) struct Frame {
    pub target: Texture,
    pub anchor: DVec3,
    pub main: Traces,
    pub cube: Option<Cube>,
    /// If any view shows them.
    pub fireflies: Option<Vec<Flock>>,
    pub notices: Vec<String>,
}

pub(super) struct Cube {
    pub views: ViewSet,
    pub texture: Texture,
    pub traces: Traces,
}

impl Frame {
    pub fn contours(&self) -> impl Iterator<Item = &Contours> {
        self.cube.iter().flat_map(|cube| &cube.traces.contours).chain(&self.main.contours)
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
        let (scene, size) = (self.scene, target.shape.size);
        self.check_size(graph, size)?;
        let aspect = f64::from(size.x) / f64::from(size.y);
        let pose = self.assets.pose(scene, aspect)?;
        let world = super::world::build(graph, uploads, scene, self.assets, pose.target)?;
        let views = self.main_views(&world, pose, size);
        let content = Content {
            contours_only: false,
            fireflies: scene.mirror.is_none(),
            mirror: None,
            background: if scene.sky.is_some() { opaque(scene.picture.background) } else { scene.picture.background },
            rule: scene.lines.rule.unwrap_or(ContourRule::Eye),
            antialias: scene.picture.antialias,
            segment_capacity: self.segment_capacity,
        };
        let cube = scene
            .mirror
            .as_ref()
            .map(|mirror| self.cube(graph, reflection, &world, &views, mirror, content))
            .transpose()?;
        let mut main = Traces::default();
        compose(
            graph,
            &world,
            &views,
            Content { mirror: cube.as_ref().map(|cube| cube.texture), ..content },
            target,
            &mut main,
        )?;

        let swarm = world.swarm.filter(|_| scene.shows_fireflies());
        Ok(Frame {
            target,
            anchor: world.anchor,
            main,
            cube,
            fireflies: swarm.map(|swarm| swarm.flocks),
            notices: world.volumes.iter().filter_map(|volume| volume.notice()).collect(),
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
                world.bounds(self.scene.mirror.is_none()),
                pose.distance(),
                Rect::of(size),
            )],
            size,
            light: self.scene.light.position.map_or(point.as_seen(), |position| (position - world.anchor).extend(1.0)),
            light_color: self.scene.light.color.0.truncate(),
        }
    }

    fn cube(
        &self,
        graph: &mut Graph,
        reflection: &mut Reflection,
        world: &World,
        main: &ViewSet,
        mirror: &Mirror,
        main_content: Content,
    ) -> Result<Cube> {
        let glass = world.glass.as_ref().expect("a scene with a mirror has glass in its world");
        let mut views = glass.cube_views(world, main, mirror.resolution, self.scene.render.exhaustive);
        let content = Content {
            contours_only: mirror.shows == Shows::Contours,
            fireflies: mirror.shows == Shows::Fireflies,
            background: opaque(main_content.background),
            rule: self.scene.lines.rule.unwrap_or(ContourRule::Forward),
            antialias: main_content.antialias && mirror.resolution <= LARGEST_ANTIALIASED_FACE,
            ..main_content
        };
        let texture = views.texture(graph, "map", PICTURE_FORMAT);
        let is_current = !self.scene.render.exhaustive && {
            let name = reflection.plan(Reflected::of(self.scene, self.assets, world.anchor, &views)?, &mut views);
            graph.keep_texture(texture, (name, self.segment_capacity))
        };
        let mut traces = Traces::default();
        for (batch, layers) in views.split(texture, self.cube_layers) {
            compose(graph, world, &batch, content, layers, &mut traces)?;
        }
        // Checking the traces of a cubemap that is not drawn would make them all over again.
        Ok(Cube { views, texture, traces: if is_current { Traces::default() } else { traces } })
    }
}

/// The colour as it looks on white paper. Glass is never see-through, whatever the picture's background.
fn opaque(color: Color) -> Color {
    (color.premultiplied().truncate() + (1.0 - color.0.w)).into()
}
