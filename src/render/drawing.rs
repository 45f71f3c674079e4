//! A picture's lines as paths.

use glam::{UVec2, Vec2};

use super::picture::check;
use super::tiles::Tile;
use super::{Renderer, legends, picture_texture};
use crate::assets::Assets;
use crate::data::{trace_paths, without_overlaps};
use crate::graph::Rect;
use crate::passes::annotations::Mark;
use crate::passes::lines::{Segment, StrokePass};
use crate::scene::{Color, HiddenLines, Lines, Pose, Scene, Style, pixel_scale};
use crate::{Error, Result};

/// Hidden lines are found in a picture with about this many pixels along its longer edge, whatever the size.
const WORKING_EDGE: u32 = 2560;

/// A line drawing, in the pixels of the picture of the same view. A path is closed if its last point is its first.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The lines that can be seen.
    pub visible: Vec<Vec<Vec2>>,
    /// The lines that surfaces hide, if the scene has them dashed.
    pub hidden: Vec<Vec<Vec2>>,
    /// The width of the visible lines.
    pub width: f32,
    /// The distance from the start of one dash of a hidden line to the next.
    pub dash_period: f32,
    /// The colour of all the lines.
    pub color: Color,
    /// The colour behind them.
    pub background: Color,
    /// The scale bar, if the scene has one.
    pub(crate) marks: Vec<Mark>,
}

impl Renderer {
    /// Returns the lines of the scene's meshes, whatever their style. Other objects are left out, and hide nothing.
    pub fn drawing(&mut self, scene: &Scene, assets: &Assets, size: [u32; 2]) -> Result<Drawing> {
        check(scene, size)?;
        if !scene.meshes.iter().any(|mesh| mesh.is_in_world()) {
            return Err(Error::Invalid("a line drawing needs a mesh, and the scene shows none".into()));
        }
        let pixels = UVec2::from(size).as_vec2();
        let working = (pixels * WORKING_EDGE as f32 / pixels.max_element()).round().as_uvec2().max(UVec2::ONE);
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let pose = assets.pose(scene, aspect)?;
        let alone = lines_alone(scene, pose, aspect);
        let pieces = self.pieces(&alone, assets, Tile::whole(working))?;
        self.notices.truncate(self.first_blank_notice);
        let has_more =
            !scene.volumes.is_empty() || scene.mirror.is_some() || scene.sky.is_some() || scene.shows_fireflies();
        if has_more {
            self.notices.push("a line drawing has the meshes alone, so the rest of the scene is left out.".into());
        }

        let scale = pixels / working.as_vec2();
        let paths = |is_hidden: bool| {
            let pieces = pieces.iter().filter(|piece| piece.view == u32::from(is_hidden));
            // Paths are traced at the larger of the working size and the picture's size.
            let traced_at = scale.max(Vec2::ONE);
            let mut paths =
                trace_paths(pieces.map(|piece| [piece.start, piece.end].map(|end| end.truncate() * traced_at)));
            paths.iter_mut().flatten().for_each(|point| *point *= scale / traced_at);
            paths
        };
        let (visible, width) = (paths(false), scene.lines.width * pixel_scale(size));
        let hidden = if scene.lines.hidden == HiddenLines::Dashed { paths(true) } else { Vec::new() };
        if visible.is_empty() {
            let notice = "the drawing is blank, as no contour, crease or border is in view; bare points have none.";
            self.notices.push(notice.into());
        }
        let background = scene.picture.background;
        let page = legends::Page::new(size.into(), background);
        let scale_bar = legends::scale_bar(scene, assets, scene.camera.viewpoint(pose, aspect), &page);
        Ok(Drawing {
            size,
            visible,
            hidden: without_overlaps(hidden, (width * Lines::HIDDEN_WIDTH / 4.0).max(0.2)),
            width,
            dash_period: Lines::dash_period(scene.lines.width) * pixel_scale(size),
            color: scene.lines.color_on(background),
            background,
            marks: scale_bar.map_or(Vec::new(), |legend| legend.marks),
        })
    }

    fn pieces(&mut self, scene: &Scene, assets: &Assets, tile: Tile) -> Result<Vec<Segment>> {
        let mut min_capacity = 0;
        loop {
            let (readback, mut results, _) = self.draw(scene, assets, tile, picture_texture, |graph, frame| {
                let (&(contours, stroke, occluders), views) = (frame.main.lines.first()?, &frame.main.views);
                let pass = StrokePass { stroke, views, occluders, rect: Rect::of(views.size) };
                let capacity = min_capacity.max(contours.list.capacity + (1 << 12));
                Some(pass.cut(graph, contours.list, capacity).download(graph))
            })?;
            let Some((pieces, found)) = readback.map(|readback| readback.collect(&mut results)) else {
                return Ok(Vec::new());
            };
            if pieces.len() == found as usize {
                return Ok(pieces);
            }
            min_capacity = found;
        }
    }
}

/// The scene's meshes as lines, seen from `pose` at this aspect ratio.
fn lines_alone(scene: &Scene, pose: Pose, aspect: f64) -> Scene {
    let mut alone = Scene { sky: None, mirror: None, fireflies: None, volumes: Vec::new(), ..scene.clone() };
    alone.camera.place(pose);
    // In whole pixels, the working picture does not have quite that aspect ratio.
    alone.camera.lens = Some(scene.camera.half_extent(aspect).into());
    alone.camera.stretch = true;
    alone.meshes.iter_mut().for_each(|mesh| mesh.style = Style::Lines);
    (alone.picture.antialias, alone.picture.color_bar) = (false, false);
    alone
}
