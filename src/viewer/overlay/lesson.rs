//! The overlays of the "How it works" tab.

use egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, TextureId, Ui, Vec2, pos2, vec2};
use glam::DVec3;

use crate::Scene;
use crate::render::UNFOLDED_FACES;
use crate::viewer::editing::Projection;
use crate::viewer::widgets::theme::{SMALL, TEXT, WELL, color32};

const PIECES: u32 = 48;

/// De Casteljau's construction.
fn bezier([a, b, c, d]: [DVec3; 4], t: f64) -> DVec3 {
    let [ab, bc, cd] = [a.lerp(b, t), b.lerp(c, t), c.lerp(d, t)];
    ab.lerp(bc, t).lerp(bc.lerp(cd, t), t)
}

/// Draws the fireflies' Bézier curves and their control points over the picture, with no depth test.
pub fn curves(painter: &Painter, scene: &Scene, projection: Projection) {
    let Some(swarm) = scene.fireflies.clone().or(scene.mirror.as_ref().map(|_| Default::default())) else { return };
    for (points, color) in swarm.curves.into_iter().zip(swarm.colors) {
        let color = color32(color.0.truncate());
        let controls = points.map(|point| projection.project(point));
        // Dashes are made one by one, so a line that runs far off the screen is left out.
        let is_near = |point: &Pos2| painter.clip_rect().expand(4e3).contains(*point);
        for run in controls.split(|point| !point.as_ref().is_some_and(is_near)) {
            let run: Vec<_> = run.iter().flatten().copied().collect();
            painter.extend(Shape::dashed_line(&run, Stroke::new(1.0, color.gamma_multiply(0.7)), 4.0, 4.0));
        }
        let along = (0..=PIECES).map(|piece| projection.project(bezier(points, f64::from(piece) / f64::from(PIECES))));
        for run in along.collect::<Vec<_>>().split(Option::is_none) {
            painter.line(run.iter().flatten().copied().collect(), Stroke::new(2.2, color));
        }
        controls.into_iter().flatten().for_each(|point| _ = painter.circle(point, 3.5, WELL, Stroke::new(1.5, color)));
    }
}

pub fn faces(ui: &mut Ui, cross: TextureId, room: Vec2) {
    let edge = (room.x / 4.0).min(room.y / 3.0).min(96.0).floor();
    let (rect, _) = ui.allocate_exact_size(vec2(4.0, 3.0) * edge, Sense::hover());
    ui.painter().image(cross, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    for (name, [column, row]) in UNFOLDED_FACES {
        let face = Rect::from_min_size(rect.min + vec2(column.into(), row.into()) * edge, Vec2::splat(edge));
        ui.painter().rect_stroke(face, 0, Stroke::new(1.0, Color32::from_white_alpha(70)), StrokeKind::Middle);
        let tag = Rect::from_min_size(face.min, vec2(22.0, 16.0));
        ui.painter().rect_filled(tag, 0, Color32::from_black_alpha(150));
        ui.painter().text(tag.center(), Align2::CENTER_CENTER, name, SMALL, TEXT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Assets, Gpu, Renderer};

    #[test]
    fn the_fireflies_that_the_gpu_places_lie_on_the_curves_that_are_shown() {
        let scene = Scene::from_toml("time = 9\n[fireflies]\ncount = 10").unwrap();
        let dump = Renderer::new(Gpu::from_env().unwrap()).dump(&scene, &Assets::default(), [8, 8]).unwrap();
        let (fireflies, curves) = (dump.fireflies.unwrap(), scene.fireflies.unwrap().curves);
        assert_eq!(fireflies.len(), 10);
        for firefly in fireflies {
            assert!(bezier(curves[firefly.id as usize % 5], firefly.t.into()).abs_diff_eq(firefly.position, 1e-4));
        }
    }
}
