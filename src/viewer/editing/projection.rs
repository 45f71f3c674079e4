//! Mapping between screen positions and the world.

use egui::{Pos2, Rect, vec2};
use glam::{DVec2, DVec3};

use crate::scene::{Pose, Viewpoint};
use crate::{Assets, Result, Scene};

/// The scene's camera, as it fills an area of the window.
#[derive(Clone, Copy)]
pub struct Projection {
    pub pose: Pose,
    view: Viewpoint,
    area: Rect,
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// Width over height. A window may have no size at all.
pub fn aspect_of(area: Rect) -> f64 {
    f64::from(area.width().max(1.0)) / f64::from(area.height().max(1.0))
}

/// Converts a screen offset to heights of `area`, with +x right and +y up.
pub fn in_heights(offset: egui::Vec2, area: Rect) -> DVec2 {
    DVec2::new(offset.x.into(), (-offset.y).into()) / f64::from(area.height().max(1.0))
}

impl Projection {
    pub fn new(scene: &Scene, assets: &Assets, area: Rect) -> Result<Self> {
        let pose = assets.pose(scene, aspect_of(area))?;
        Ok(Self { pose, view: scene.camera.viewpoint(pose, aspect_of(area)), area })
    }

    /// Returns the ray through a screen position. Its direction has unit length.
    pub fn ray(&self, through: Pos2) -> Ray {
        let Viewpoint { eye, forward, right, up, orthographic, .. } = self.view;
        let place = 2.0 * in_heights(through - self.area.center(), self.area);
        let aside = right * place.x / aspect_of(self.area) + up * place.y;
        match orthographic {
            true => Ray { origin: eye + aside, direction: forward },
            false => Ray { origin: eye, direction: (forward + aside).normalize() },
        }
    }

    /// Returns a point's screen position, or `None` if the point is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let (arm, view) = (point - self.view.eye, self.view);
        let depth = if view.orthographic { 1.0 } else { arm.dot(view.forward) };
        let along = |axis: DVec3| (arm.dot(axis) / axis.length_squared() / depth) as f32;
        let offset = vec2(along(view.right), -along(view.up)) * self.area.size() / 2.0;
        (arm.dot(view.forward) > 1e-3 * self.pose.distance()).then(|| self.area.center() + offset)
    }

    /// Returns a world direction's components across the screen and towards the viewer.
    pub fn turn(&self, direction: DVec3) -> (egui::Vec2, f32) {
        let along = |axis: DVec3| direction.dot(axis.normalize()) as f32;
        (vec2(along(self.view.right), -along(self.view.up)), -along(self.view.forward))
    }
}
