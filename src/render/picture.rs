//! Pictures that are read back, a row of tiles at a time.

use image::RgbaImage;
use rayon::prelude::*;

use super::record::FrameOutputs;
use super::tiles::{Tile, pixel_reach};
use super::{Dump, Renderer, Report, blank, dump, image_of, picture_texture};
use crate::graph::{Flow, Graph};
use crate::scene::{MAX_PICTURE_EDGE, pixel_scale};
use crate::{Assets, Error, Result, Scene};

impl Renderer {
    /// The largest edge, in pixels, of the tiles that a picture is drawn in. This bounds the GPU memory used.
    pub fn tile_edge(&self) -> u32 {
        self.tile_edge
    }

    /// Changes [`Self::tile_edge`].
    pub fn set_tile_edge(&mut self, edge: u32) {
        self.tile_edge = edge.max(1);
    }

    /// Draws a picture and reads it back. Its alpha is straight (not premultiplied), as image files expect.
    pub fn picture(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<(RgbaImage, Report)> {
        let mut pixels = Vec::new();
        let report = self.picture_in_bands(scene, assets, size, |band| {
            if pixels.is_empty() {
                pixels = band.into_raw();
            } else {
                pixels.extend_from_slice(&band);
            }
            Ok(())
        })?;
        Ok((image_of(size.into(), pixels), report))
    }

    /// As [`Self::picture`], but passes bands of rows to `take`, from the top, so the picture need not fit in memory.
    pub fn picture_in_bands(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        size: [u32; 2],
        mut take: impl FnMut(RgbaImage) -> Result<()>,
    ) -> Result<Report> {
        let (mut whole, mut is_blank) = (Report::default(), !scene.is_empty());
        for row in self.tiles(scene, size)? {
            let mut band = RgbaImage::new(size[0], row[0].kept.size().y);
            for tile in row {
                let download = |graph: &mut Graph, frame: &FrameOutputs| graph.download_texture(frame.target);
                let (readback, mut results, report) = self.draw(scene, assets, tile, picture_texture, download)?;
                tile.paste(results.take(readback), &mut band);
                let first = whole.passes.len();
                let renumbered = |flow: Flow| Flow { from: first + flow.from, to: first + flow.to, ..flow };
                whole.flows.extend(report.flows.into_iter().map(renumbered));
                whole.passes.extend(report.passes);
                whole.uploads += report.uploads;
                whole.resources_created += report.resources_created;
                (whole.cubemap, whole.slices) = (report.cubemap, report.slices);
            }
            is_blank = is_blank && blank::is_background(&band, scene.picture.background);
            if scene.picture.background.0.w < 1.0 {
                let pixels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(&mut band);
                pixels.par_iter_mut().with_min_len(1 << 16).for_each(|pixel| *pixel = unpremultiplied(*pixel));
            }
            take(band)?;
        }
        if is_blank && self.notices.len() == self.first_blank_notice {
            self.notices.push(blank::of_picture(scene, assets)?);
        }
        Ok(whole)
    }

    /// Draws a frame with no shortcuts, and reads back what its passes handed to each other.
    pub fn dump(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<Dump> {
        let mut scene = scene.clone();
        scene.render.exhaustive = true;
        (scene.lines.creases, scene.lines.borders) = (false, false);
        // With nothing culled, any one tile yields all the results.
        let tile = self.tiles(&scene, size)?[0][0];
        let (readbacks, results, _) = self.draw(&scene, assets, tile, picture_texture, dump::Readbacks::request)?;
        Ok(readbacks.collect(results))
    }

    /// Rows of tiles, from the top.
    fn tiles(&self, scene: &Scene, size: [u32; 2]) -> Result<Vec<Vec<Tile>>> {
        check(scene, size)?;
        let margin = pixel_reach(&scene.lines, pixel_scale(size));
        // Antialiasing takes textures of twice the size.
        let largest = (self.gpu().limits.max_texture_dimension_2d / 2).saturating_sub(2 * margin).max(64);
        Ok(Tile::rows(size.into(), self.tile_edge.min(largest), margin).collect())
    }
}

pub(super) fn check(scene: &Scene, size @ [width, height]: [u32; 2]) -> Result<()> {
    if !size.iter().all(|edge| (1..=MAX_PICTURE_EDGE).contains(edge)) {
        return Err(Error::Unsupported(format!(
            "a picture's edges can be 1 to {MAX_PICTURE_EDGE} pixels, not {width} × {height}"
        )));
    }
    scene.validate()
}

/// A firefly's glow adds light and no alpha, which straight alpha cannot express. So the pixel gets just enough alpha
/// to carry its light.
fn unpremultiplied(pixel: [u8; 4]) -> [u8; 4] {
    let alpha = pixel.into_iter().max().unwrap_or(0);
    let straight = |channel: u8| ((u32::from(channel) * 255 + u32::from(alpha / 2)) / u32::from(alpha.max(1))) as u8;
    [straight(pixel[0]), straight(pixel[1]), straight(pixel[2]), alpha]
}
