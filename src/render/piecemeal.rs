//! A frame in pieces, for a window that must not stall: its uploads alone, or some of its columns.

use std::ops::Range;

use glam::UVec2;

use super::frame::{Recipe, pixel_reach};
use super::reflection::Reflection;
use super::tiles::Tile;
use super::{Renderer, picture_texture};
use crate::draw::present::Strip;
use crate::graph::{Graph, Rect, TextureShape};
use crate::scene::pixel_scale;
use crate::{Assets, Result, Scene};

impl Renderer {
    /// Puts on the GPU the data that such a frame needs, and runs none of its passes.
    pub(crate) fn upload(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<()> {
        scene.validate()?;
        let present = assets.without_missing(scene);
        let (scene, tile, gpu) = (&*present.inked(), Tile::whole(size.into()), &self.gpu);
        let recipe = Recipe { scene, assets, tile, cube_layers: 1, segment_capacity: self.segment_capacity };
        gpu.checked(|| {
            let mut graph = Graph::new(gpu, &mut self.cache);
            let target = picture_texture(&mut graph, tile);
            recipe.declare(&mut graph, &mut self.uploads, &mut Reflection::default(), target)?;
            gpu.queue.submit([]);
            gpu.wait()
        })
    }

    /// Draws `columns` of a picture of `size`, and the neighbours that they depend on, into what `target` makes.
    pub(crate) fn render_strip(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        size: [u32; 2],
        columns: Range<u32>,
        target: impl FnOnce([u32; 2]) -> Result<wgpu::TextureView>,
    ) -> Result<Strip> {
        let kept = Rect { min: UVec2::new(columns.start, 0), max: UVec2::new(columns.end, size[1]) };
        let drawn = kept.grown(pixel_reach(scene, pixel_scale(size))).intersection(Rect::of(size.into()));
        let (tile, view) = (Tile { picture: size.into(), kept, drawn }, target(drawn.size().into())?);
        self.draw(scene, assets, tile, |graph| graph.output(&view, TextureShape::of(view.texture())), |_, _| ())?;
        Ok(Strip { picture: view.texture().clone(), columns: drawn.min.x..drawn.max.x, shown: columns })
    }
}
