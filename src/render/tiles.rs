//! A large picture is drawn a tile at a time, which bounds the GPU's memory whatever the size.

use glam::UVec2;
use image::RgbaImage;

use crate::graph::Rect;
use crate::scene::Lines;

/// One piece of a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tile {
    /// The whole picture's size.
    pub picture: UVec2,
    /// The pixels that it adds to the picture.
    pub kept: Rect,
    /// `kept` plus the neighbours that it depends on. The size is the same for every tile, so tiles share textures.
    pub drawn: Rect,
}

impl Tile {
    pub fn whole(size: UVec2) -> Self {
        Self { picture: size, kept: Rect::of(size), drawn: Rect::of(size) }
    }

    /// Rows of tiles, from the top. Each tile keeps at most `edge` pixels each way, and draws `margin` more.
    pub fn rows(picture: UVec2, edge: u32, margin: u32) -> impl Iterator<Item = Vec<Self>> {
        let step = picture.map(|length| length.div_ceil(length.div_ceil(edge)));
        let size = (step + 2 * margin).min(picture);
        let tile = move |min: UVec2| {
            let corner = min.saturating_sub(UVec2::splat(margin)).min(picture - size);
            let kept = Rect { min, max: (min + step).min(picture) };
            Self { picture, kept, drawn: Rect { min: corner, max: corner + size } }
        };
        let starts = move |axis: usize| (0..picture[axis]).step_by(step[axis] as usize);
        starts(1).map(move |y| starts(0).map(|x| tile(UVec2::new(x, y))).collect())
    }

    /// Copies the tile's `kept` pixels out of `drawn`, into the `band` for its row of tiles.
    pub fn paste(&self, drawn: Vec<u8>, band: &mut RgbaImage) {
        if self.drawn.size() == band.dimensions().into() {
            *band = super::image_of(self.drawn.size(), drawn);
            return;
        }
        let bytes = |pixels: u32| 4 * pixels as usize;
        let (inset, length) = (self.kept.min - self.drawn.min, bytes(self.kept.size().x));
        let rows = drawn.chunks(bytes(self.drawn.size().x)).skip(inset.y as usize);
        for (target, source) in band.chunks_mut(bytes(self.picture.x)).zip(rows) {
            target[bytes(self.kept.min.x)..][..length].copy_from_slice(&source[bytes(inset.x)..][..length]);
        }
    }
}

/// Returns how far away a pixel can be and still affect another, as a line is tested against the depths beside it.
pub(super) fn pixel_reach(lines: &Lines, pixel_scale: f32) -> u32 {
    (lines.width * pixel_scale / 2.0).ceil() as u32 + 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_keep_each_pixel_once_and_draw_its_neighbours_inside_the_picture() {
        for (size, edge, margin) in [([1, 1], 8, 3), ([100, 7], 16, 3), ([33, 64], 32, 40), ([32768; 2], 2048, 30)] {
            let whole = Rect::of(size.into());
            let tiles: Vec<_> = Tile::rows(size.into(), edge, margin).flatten().collect();
            assert_eq!(tiles.iter().map(|tile| tile.kept.area()).sum::<u32>(), whole.area());
            assert_eq!(Rect::around(tiles.iter().map(|tile| tile.drawn)), whole);
            for Tile { kept, drawn, .. } in &tiles {
                assert!(kept.size().max_element() <= edge && drawn.size() == tiles[0].drawn.size());
                assert_eq!(drawn.union(kept.grown(margin).intersection(whole)), *drawn);
            }
        }
    }
}
