//! Pictures of what a frame is made from: for seeing how it works.

use glam::UVec2;

use super::frame::Recipe;
use super::tiles::Tile;
use super::{Renderer, picture_texture, world};
use crate::draw::inspect;
use crate::graph::{Cache, Graph, TextureShape};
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

/// Draws a [`Subject`] with a renderer's data. It keeps its own textures, so the renderer's frames lose nothing.
#[derive(Default)]
pub struct Inspector {
    cache: Cache,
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
        if subject == Subject::CubeFaces {
            let scene = with_whole_faces(scene, shape.size)?;
            // Nothing reads the main view, so the graph drops its passes.
            std::mem::swap(&mut self.cache, &mut renderer.cache);
            let drawn = renderer.draw(
                &scene,
                assets,
                tile,
                |graph| picture_texture(graph, tile),
                |graph, frame| {
                    let output = graph.output(target, shape);
                    frame.mirror.iter().for_each(|cube| inspect::cross(graph, &cube.views, cube.texture, output));
                },
            );
            std::mem::swap(&mut self.cache, &mut renderer.cache);
            return drawn.map(drop);
        }

        scene.validate()?;
        let scene = &*assets.without_missing(scene);
        let pose = assets.pose(scene, f64::from(shape.size.x) / f64::from(shape.size.y))?;
        let gpu = renderer.gpu.clone();
        gpu.checked(|| {
            let mut graph = Graph::new(&gpu, &mut self.cache);
            let [world, _] = world::build(&mut graph, &mut renderer.uploads, scene, assets, pose.target)?;
            let recipe = Recipe { scene, assets, tile, cube_layers: 1, segment_capacity: renderer.segment_capacity };
            let views = recipe.main_views(&world, pose, shape.size);
            let output = graph.output(target, shape);
            inspect::surfaces(&mut graph, &world, &views, subject == Subject::Depth, output)?;
            graph.execute(None).map(drop)
        })
    }
}

/// A frame draws only the part of the cubemap that its mirror reflects, and larger than a cross of `size` shows it.
fn with_whole_faces(scene: &Scene, size: UVec2) -> Result<Scene> {
    let mut scene = scene.clone();
    let mirror = scene.mirror.as_mut().ok_or_else(|| Error::Invalid("only a mirror has a cubemap".into()))?;
    mirror.resolution = mirror.resolution.min(size.x.div_ceil(4));
    mirror.reflection = Reflection::Cubemap;
    scene.picture.antialias = false;
    scene.render.exhaustive = true;
    Ok(scene)
}
