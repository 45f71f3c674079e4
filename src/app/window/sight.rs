//! Between places in the picture and in the world.

use egui::{Pos2, Rect, vec2};
use glam::{DVec2, DVec3};

use crate::scene::{Pose, Viewpoint};
use crate::{Assets, Result, Scene};

/// The scene's camera, as it fills an area of the window.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub pose: Pose,
    view: Viewpoint,
    area: Rect,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// Width over height. A window may have no size at all.
pub(super) fn aspect_of(area: Rect) -> f64 {
    f64::from(area.width().max(1.0)) / f64::from(area.height().max(1.0))
}

/// In heights of `area`, to the right and up.
pub(super) fn in_heights(offset: egui::Vec2, area: Rect) -> DVec2 {
    DVec2::new(offset.x.into(), (-offset.y).into()) / f64::from(area.height().max(1.0))
}

impl Sight {
    pub fn new(scene: &Scene, assets: &Assets, area: Rect) -> Result<Self> {
        let pose = assets.pose(scene, aspect_of(area))?;
        Ok(Self { pose, view: scene.camera.viewpoint(pose, aspect_of(area)), area })
    }

    /// With a direction of unit length.
    pub fn ray(&self, through: Pos2) -> Ray {
        let Viewpoint { eye, forward, right, up, orthographic, .. } = self.view;
        let place = 2.0 * in_heights(through - self.area.center(), self.area);
        let aside = right * place.x / aspect_of(self.area) + up * place.y;
        match orthographic {
            true => Ray { origin: eye + aside, direction: forward },
            false => Ray { origin: eye, direction: (forward + aside).normalize() },
        }
    }

    /// `None` behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let (arm, view) = (point - self.view.eye, self.view);
        let depth = if view.orthographic { 1.0 } else { arm.dot(view.forward) };
        let along = |axis: DVec3| (arm.dot(axis) / axis.length_squared() / depth) as f32;
        let offset = vec2(along(view.right), -along(view.up)) * self.area.size() / 2.0;
        (arm.dot(view.forward) > 1e-3 * self.pose.distance()).then(|| self.area.center() + offset)
    }

    /// Where a direction in the world points on the screen, and how far towards the viewer.
    pub fn turn(&self, direction: DVec3) -> (egui::Vec2, f32) {
        let along = |axis: DVec3| direction.dot(axis.normalize()) as f32;
        (vec2(along(self.view.right), -along(self.view.up)), -along(self.view.forward))
    }
}
