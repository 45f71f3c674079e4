//! Pictures of what a frame is made from, for seeing how it works.

use std::sync::Arc;

use glam::UVec2;

use super::plan::picture_views;
use super::record::FrameOutputs;
use super::tiles::Tile;
use super::{Renderer, picture_texture};
use crate::graph::{Graph, TextureShape};
use crate::passes::clip::ClipPlanes;
use crate::passes::inspect;
use crate::scene::Reflection;
use crate::{Assets, Error, Result, Scene};

/// What an [`Inspector`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The meshes' normals in the world, facing the eye, with X, Y and Z from −1 to 1 as red, green and blue.
    Normals,
    /// The z-buffer of the meshes and the mirror, from white at the near plane to black at the far one.
    Depth,
    /// The mirror's cubemap as a cross of 4 × 3 squares, seen from inside. See [`UNFOLDED_FACES`].
    CubeFaces,
}

/// The name, column and row of each face in [`Subject::CubeFaces`].
pub const UNFOLDED_FACES: [(&str, [u8; 2]); 6] =
    [("+X", [0, 1]), ("+Z", [1, 1]), ("-X", [2, 1]), ("-Z", [3, 1]), ("+Y", [1, 0]), ("-Y", [1, 2])];

/// Draws a [`Subject`] with a renderer's data. It is a separate view, so it does not disturb the renderer's caches.
#[derive(Default)]
pub struct Inspector {
    view: Option<Renderer>,
}

impl Inspector {
    /// Fills `target`, a view of a whole 2D texture. Nothing is read back.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        assets: &Assets,
        subject: Subject,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let shape = TextureShape::of(target.texture());
        let tile = Tile::whole(shape.size);
        if self.view.as_ref().is_some_and(|view| !Arc::ptr_eq(&view.resources, &renderer.resources)) {
            self.view = None;
        }
        let view = self.view.get_or_insert_with(|| renderer.new_view());
        let drawn = if subject == Subject::CubeFaces {
            // Nothing reads the main view, so the graph drops its passes.
            let unfold = |graph: &mut Graph, frame: &FrameOutputs| {
                let output = graph.output(target, shape);
                frame.mirror.iter().for_each(|(views, cubemap)| inspect::cross(graph, views, *cubemap, output));
            };
            view.draw(&with_whole_faces(scene, shape.size)?, assets, tile, picture_texture, unfold).map(drop)
        } else {
            let gpu = renderer.gpu();
            let _guard = gpu.lock();
            gpu.checked(|| {
                let mut scene = scene.clone();
                scene.picture.antialias = false;
                let (extracted, ..) = view.extract(&scene, assets, tile)?;
                let (world, views) = (&extracted.world, picture_views(&extracted, shape.size));
                let mut graph = Graph::new(gpu, &mut view.cache);
                let output = graph.output(target, shape);
                let clips = ClipPlanes::new(&mut graph, world.clip_planes.clone());
                let meshes = world.meshes.iter().chain(&world.mirror_frame);
                inspect::surfaces(&mut graph, meshes, world.mirror, &clips, &views, subject == Subject::Depth, output)?;
                graph.execute(None).map(drop)
            })
        };
        // The renderer keeps the uploads, so an inspector that is no longer used holds no data.
        if drawn.is_ok() {
            renderer.retained = std::mem::take(&mut view.retained);
        }
        drawn
    }
}

/// The scene with the whole of each cube face drawn, and no larger than a cross of `size` shows it.
fn with_whole_faces(scene: &Scene, size: UVec2) -> Result<Scene> {
    let mut scene = scene.clone();
    let mirror = scene.mirror.as_mut().ok_or_else(|| Error::Invalid("only a mirror has a cubemap".into()))?;
    mirror.resolution = mirror.resolution.min(size.x.div_ceil(4));
    mirror.reflection = Reflection::Cubemap;
    scene.picture.antialias = false;
    scene.render.exhaustive = true;
    Ok(scene)
}
