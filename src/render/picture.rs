//! Pictures that are read back, a row of tiles at a time.

use image::RgbaImage;
use rayon::prelude::*;

use super::tiles::Tile;
use super::{Dump, Renderer, Report, blank, dump, frame, image_of, picture_texture};
use crate::graph::Graph;
use crate::scene::{MAX_PICTURE_EDGE, pixel_scale};
use crate::{Assets, Error, Result, Scene};

impl Renderer {
    /// The most pixels each way that a picture is drawn in at once, which bounds the GPU's memory.
    pub fn tile_edge(&self) -> u32 {
        self.tile_edge
    }

    /// Changes [`Self::tile_edge`].
    pub fn set_tile_edge(&mut self, edge: u32) {
        self.tile_edge = edge.max(1);
    }

    /// Draws a picture and reads it back. Its alpha is straight, as files want it.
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

    /// The same picture, handed to `take` some whole rows at a time from the top, so that it need not fit in memory.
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
                let target = |graph: &mut Graph| picture_texture(graph, tile);
                let (ticket, mut finished, report) =
                    self.draw(scene, assets, tile, target, |graph, frame| graph.download_texture(frame.target))?;
                tile.paste(finished.take(ticket), &mut band);
                whole.passes.extend(report.passes);
                whole.resources_created += report.resources_created;
                (whole.cubemap, whole.slices, whole.flows) = (report.cubemap, report.slices, report.flows);
            }
            is_blank = is_blank && blank::is_background(&band, scene.picture.background);
            if scene.picture.background.0.w < 1.0 {
                let pixels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(&mut band);
                pixels.par_iter_mut().with_min_len(1 << 16).for_each(|pixel| *pixel = unpremultiplied(*pixel));
            }
            take(band)?;
        }
        if is_blank && !self.notices.iter().any(|notice| notice.starts_with(blank::NOTHING)) {
            self.notices.push(blank::of_picture(scene, assets)?);
        }
        Ok(whole)
    }

    /// Draws a frame with no shortcuts, and reads back what its passes handed to each other.
    pub fn dump(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<Dump> {
        let mut scene = scene.clone();
        scene.render.exhaustive = true;
        (scene.lines.creases, scene.lines.borders) = (false, false);
        // With nothing culled, any tile has it all.
        let tile = self.tiles(&scene, size)?[0][0];
        let (tickets, finished, _) =
            self.draw(&scene, assets, tile, |graph| picture_texture(graph, tile), dump::Tickets::request)?;
        Ok(tickets.redeem(finished))
    }

    /// Rows of tiles, from the top.
    fn tiles(&self, scene: &Scene, size: [u32; 2]) -> Result<Vec<Vec<Tile>>> {
        check(scene, size)?;
        let margin = frame::pixel_reach(scene, pixel_scale(size));
        // Antialiasing takes textures of twice the size.
        let largest = (self.gpu.limits.max_texture_dimension_2d / 2).saturating_sub(2 * margin).max(64);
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

/// A glow adds light and no alpha. A file cannot say that, so it gets just enough alpha to carry the light.
fn unpremultiplied(pixel: [u8; 4]) -> [u8; 4] {
    let alpha = pixel.into_iter().max().unwrap_or(0);
    let straight = |channel: u8| ((u32::from(channel) * 255 + u32::from(alpha / 2)) / u32::from(alpha.max(1))) as u8;
    [straight(pixel[0]), straight(pixel[1]), straight(pixel[2]), alpha]
}
