//! A frame in pieces, for a window that must not stall: its uploads alone, or some of its columns.

use std::ops::Range;

use glam::UVec2;

use super::cubemap_cache::CubemapCache;
use super::plan::{ViewParams, plan};
use super::record::record;
use super::tiles::{Tile, pixel_reach};
use super::{Renderer, picture_texture};
use crate::graph::{Graph, Rect, TextureShape};
use crate::passes::present::Strip;
use crate::scene::pixel_scale;
use crate::{Assets, Result, Scene};

impl Renderer {
    /// Uploads the data that a frame of this scene and size needs, and runs none of its passes.
    ///
    /// It takes no turn on the device, so that the window can go on showing its progress.
    pub(crate) fn upload(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<()> {
        let (gpu, tile) = (self.gpu().clone(), Tile::whole(size.into()));
        gpu.checked(|| {
            let (extracted, uploads, _) = self.extract(scene, assets, tile)?;
            let params = ViewParams { tile, faces_per_pass: 1, segment_capacity: self.segment_capacity };
            let plan = plan(&extracted, gpu.profile(), params, &mut CubemapCache::default());
            // Recording uploads each mesh in the form that its passes read.
            let mut graph = Graph::new(&gpu, &mut self.cache);
            let target = picture_texture(&mut graph, tile);
            record(&mut graph, &plan, &uploads, target)?;
            gpu.queue.submit([]);
            gpu.wait()
        })
    }

    /// Draws `columns` of a picture of `size`, and the neighbours that they depend on, into the view that `target`
    /// returns.
    pub(crate) fn render_strip(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        size: [u32; 2],
        columns: Range<u32>,
        target: impl FnOnce([u32; 2]) -> Result<wgpu::TextureView>,
    ) -> Result<Strip> {
        let kept = Rect { min: UVec2::new(columns.start, 0), max: UVec2::new(columns.end, size[1]) };
        let drawn = kept.grown(pixel_reach(&scene.lines, pixel_scale(size))).intersection(Rect::of(size.into()));
        let (tile, view) = (Tile { picture: size.into(), kept, drawn }, target(drawn.size().into())?);
        self.draw(scene, assets, tile, |graph, _| graph.output(&view, TextureShape::of(view.texture())), |_, _| ())?;
        Ok(Strip { picture: view.texture().clone(), columns: drawn.min.x..drawn.max.x, shown: columns })
    }
}
