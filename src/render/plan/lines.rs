//! Which meshes get lines, and how those are found and drawn.

use super::view::{Content, Planner};
use crate::data::Creases;
use crate::passes::lines::{ContourParams, Stroke};
use crate::passes::mesh::MeshInstance;
use crate::passes::views::ViewSet;
use crate::scene::{Color, ContourRule, HiddenLines, Raster};

/// The widest stamped line, in pixels. One thread stamps a whole segment, so wider lines are left to quads.
const WIDEST_STAMP: f32 = 16.0;

/// The lines of one colour.
#[derive(Debug)]
pub(in crate::render) struct LinePlan {
    pub meshes: Vec<MeshInstance>,
    pub contours: ContourParams,
    pub stroke: Stroke,
    /// Whether the surfaces hide them.
    pub is_occluded: bool,
    /// Whether a compute pass stamps the short segments.
    pub is_stamped: bool,
}

impl Planner<'_> {
    /// `has_depth` says whether the surfaces leave a depth texture.
    pub fn lines(&self, views: &ViewSet, content: Content, has_depth: bool) -> Vec<LinePlan> {
        let (lines, meshes) = (&self.extracted.lines, Vec::from_iter(content.outlined_meshes().cloned()));
        if meshes.is_empty() {
            return Vec::new();
        }
        let is_drawing = content.rule == ContourRule::Eye;
        let is_occluded = is_drawing && has_depth;
        let dashes_hidden = is_occluded && lines.hidden == HiddenLines::Dashed;
        let contours = ContourParams {
            rule: content.rule,
            creases: if is_drawing && lines.creases {
                lines.crease_angle.map_or(Creases::Usual, Creases::Above)
            } else {
                Creases::None
            },
            has_borders: is_drawing && lines.borders,
            line_width: lines.width,
            culls_clusters: self.takes_shortcuts,
            culls_hidden: self.takes_shortcuts && is_occluded && !dashes_hidden,
            capacity: self.params.segment_capacity,
        };
        let can_stamp = self.extracted.methods.raster == Raster::Auto
            && !dashes_hidden
            && lines.width * views.pixel_scale <= WIDEST_STAMP;
        let is_dense = self.is_scan_converted(content.world, views);
        let plan = |(color, meshes): (Color, Vec<MeshInstance>)| LinePlan {
            contours,
            stroke: Stroke { width: lines.width, color, dashes_hidden, is_tiled: self.tiles_lines(views) },
            is_occluded,
            is_stamped: can_stamp && meshes.iter().any(&is_dense),
            meshes,
        };
        let is_colored = content.contours_only
            && self.extracted.mirror.as_ref().is_some_and(|mirror| mirror.settings.colored_contours);
        let batches = if is_colored { by_color(meshes) } else { vec![(lines.color_on(content.background), meshes)] };
        batches.into_iter().map(plan).collect()
    }
}

/// Groups meshes by colour. Each colour takes a layer, so past a limit a mesh joins the nearest colour's group.
fn by_color(meshes: Vec<MeshInstance>) -> Vec<(Color, Vec<MeshInstance>)> {
    const MOST_COLORS: usize = 16;
    let mut batches: Vec<(Color, Vec<_>)> = Vec::new();
    for mesh in meshes {
        let (color, is_full) = (mesh.material.mean_color(), batches.len() == MOST_COLORS);
        let nearest = batches.iter_mut().min_by(|a, b| a.0.0.distance(color).total_cmp(&b.0.0.distance(color)));
        match nearest {
            Some((known, batch)) if known.0 == color || is_full => batch.push(mesh),
            _ => batches.push((Color(color), vec![mesh])),
        }
    }
    batches
}
