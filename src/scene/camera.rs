//! The camera as the user sets it, and the viewpoint that results from fitting it to the content.

use glam::{DQuat, DVec2, DVec3, DVec4};

use super::table;
use crate::data::CubeFace;

table! {
    /// The camera. Any setting that is left out is fitted to the content. Fitting moves the camera, never the data.
    Camera {
        /// The camera's position.
        eye: Option<DVec3> = None,
        /// The point that the camera looks at and orbits.
        target: Option<DVec3> = None,
        /// Which way is up.
        up: Option<DVec3> = None,
        /// The vertical field of view, in degrees.
        fov: f64 = 30.0,
        /// Parallel rays. The view is as tall as the perspective view is at the target's distance.
        orthographic: bool = false,
        /// Overrides `fov`: half the view's width and height at distance 1. A negative value mirrors the picture.
        lens: Option<[f64; 2]> = None,
        /// Whether `lens` fills the picture whatever its shape. Otherwise the view widens to keep pixels square.
        stretch: bool = false,
    }
}

/// The content's bounding sphere and orientation, which a camera is fitted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    /// The centre of a sphere that holds the content throughout its motion.
    pub center: DVec3,
    /// That sphere's radius.
    pub radius: f64,
    /// The content's own up.
    pub up: DVec3,
    /// The direction in which the content faces.
    pub front: DVec3,
}

/// A camera's position and orientation, with nothing left to fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
}

/// A camera reduced to what projection needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    /// The eye's position.
    pub eye: DVec3,
    /// The unit view direction.
    pub forward: DVec3,
    /// The vector from the picture's centre to its right edge, at distance 1 or, if orthographic, at any distance.
    pub right: DVec3,
    /// The same vector for the top edge.
    pub up: DVec3,
    /// Whether the rays are parallel.
    pub orthographic: bool,
}

impl Viewpoint {
    /// The eye in homogeneous coordinates: a point or, if orthographic, the direction towards the eye with w = 0.
    pub fn as_seen(&self) -> DVec4 {
        if self.orthographic { (-self.forward).extend(0.0) } else { self.eye.extend(1.0) }
    }

    /// Reflects the viewpoint in the plane through `point` with this unit normal, which flips its handedness.
    pub fn reflected(&self, point: DVec3, normal: DVec3) -> Self {
        let [offset, forward, right, up] =
            [self.eye - point, self.forward, self.right, self.up].map(|vector| vector.reflect(normal));
        Self { eye: point + offset, forward, right, up, ..*self }
    }

    /// The 90-degree view that fills `face` of a cubemap centred on `eye`.
    pub fn of_cube_face(face: CubeFace, eye: DVec3) -> Self {
        let [forward, right, up] = [face.forward, face.right, face.up].map(|axis| axis.as_dvec3());
        Self { eye, forward, right, up, orthographic: false }
    }
}

impl Camera {
    /// The `fov` and `lens` in effect. A fitted orthographic view looks the same with any, but past 90 degrees its eye
    /// would have to stand inside the content to frame it, and would cut off the front.
    fn optics(&self) -> (f64, Option<[f64; 2]>) {
        if !self.orthographic || self.eye.is_some() {
            return (self.fov, self.lens);
        }
        (self.fov.min(90.0), self.lens.map(|[x, y]| [x, y].map(|half| half / x.abs().max(y.abs()).max(1.0))))
    }

    /// Half the view's width and height at distance 1. `aspect` is the picture's width over its height.
    pub(crate) fn half_extent(&self, aspect: f64) -> DVec2 {
        let (fov, lens) = self.optics();
        match lens.map(DVec2::from) {
            Some(lens) if self.stretch => lens,
            Some(lens) => lens.signum() * DVec2::new(aspect, 1.0) * lens.y.abs().max(lens.x.abs() / aspect),
            None => DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan(),
        }
    }

    /// Fills in what is left out, so that all of `extent` is in view.
    pub(crate) fn fit(&self, extent: &Extent, aspect: f64) -> Pose {
        const MARGIN: f64 = 1.04;
        let target = self.target.unwrap_or(extent.center);
        let up = self.up.unwrap_or(extent.up).normalize();
        let eye = self.eye.unwrap_or_else(|| {
            let half_angle = self.half_extent(aspect).abs().min_element().atan();
            let reach = (extent.radius + target.distance(extent.center)) * MARGIN;
            let distance = reach / if self.orthographic { half_angle.tan() } else { half_angle.sin() };
            let front = perpendicular(extent.front, up)
                .or(perpendicular(extent.up, up).map(|other_up| -other_up))
                .unwrap_or(DVec3::X);
            target + (front + 0.45 * up.cross(front) + 0.35 * up).normalize() * distance
        });
        // An eye placed at the content's centre still needs somewhere to look.
        let target = if eye == target { eye - extent.front * extent.radius } else { target };
        // If the view direction is along `up`, the content's back becomes the top of the picture.
        let candidates = [up, -extent.front, extent.up];
        let up =
            candidates.into_iter().find(|&up| perpendicular(up, (target - eye).normalize()).is_some()).unwrap_or(up);
        Pose { eye, target, up }
    }

    /// Fixes the camera at `pose`.
    pub fn place(&mut self, pose: Pose) {
        (self.fov, self.lens) = self.optics();
        (self.eye, self.target, self.up) = (Some(pose.eye), Some(pose.target), Some(pose.up));
    }

    /// Returns this camera's viewpoint at `pose`.
    pub(crate) fn viewpoint(&self, pose: Pose, aspect: f64) -> Viewpoint {
        let [right, up, forward] = pose.axes();
        let half = self.half_extent(aspect) * if self.orthographic { pose.distance() } else { 1.0 };
        Viewpoint { eye: pose.eye, forward, right: right * half.x, up: up * half.y, orthographic: self.orthographic }
    }
}

/// The normalised component of `vector` perpendicular to the unit `axis`, or `None` if the two are parallel.
fn perpendicular(vector: DVec3, axis: DVec3) -> Option<DVec3> {
    let across = vector.normalize().reject_from_normalized(axis);
    (across.length() > 1e-7).then(|| across.normalize())
}

impl Pose {
    /// Unit vectors to the right, up and forward.
    pub fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize();
        let right = forward.cross(self.up).normalize();
        [right, right.cross(forward), forward]
    }

    /// The distance from the eye to the target.
    pub(crate) fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// Returns the pose with the eye rotated about `up` through the target, by the right-hand rule.
    pub fn orbited(self, degrees: f64) -> Self {
        let turn = DQuat::from_axis_angle(self.up.normalize(), degrees.to_radians());
        Self { eye: self.target + turn * (self.eye - self.target), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BALL: Extent = Extent { center: DVec3::new(5.0, 6.0, 7.0), radius: 2.0, up: DVec3::Y, front: DVec3::Z };

    #[test]
    fn a_fitted_camera_just_holds_the_content_in_a_tall_picture_and_a_wide_one() {
        for aspect in [0.4, 1.0, 2.5] {
            let camera = Camera::default();
            let pose = camera.fit(&BALL, aspect);
            let subtended = (BALL.radius / pose.distance()).asin().tan();
            let filled = subtended / camera.half_extent(aspect).min_element();
            assert_eq!(pose.target, BALL.center);
            assert!((0.9..1.0).contains(&filled), "{filled} at {aspect}");
        }
    }

    #[test]
    fn looking_straight_down_or_from_the_centre_still_gives_axes() {
        for eye in [BALL.center + DVec3::Y * 9.0, BALL.center] {
            let pose = Camera { eye: Some(eye), ..Camera::default() }.fit(&BALL, 1.0);
            assert_eq!(pose.axes()[0], DVec3::X);
        }
    }

    #[test]
    fn a_fitted_orthographic_view_starts_outside_the_content_and_frames_it_alike_at_any_angle() {
        let views = [10.0, 90.0, 150.0, 179.0].map(|fov| {
            let camera = Camera { fov, orthographic: true, ..Camera::default() };
            let (pose, mut placed) = (camera.fit(&BALL, 1.5), camera.clone());
            placed.place(pose);
            assert_eq!(placed.viewpoint(pose, 1.5), camera.viewpoint(pose, 1.5));
            camera.viewpoint(pose, 1.5)
        });
        for view in views {
            assert!(view.eye.distance(BALL.center) > BALL.radius && view.up.abs_diff_eq(views[0].up, 1e-9));
        }
    }

    #[test]
    fn orbiting_is_right_handed() {
        let pose = Pose { eye: DVec3::Z, target: DVec3::ZERO, up: DVec3::Y * 3.0 };
        assert!(pose.orbited(90.0).eye.abs_diff_eq(DVec3::X, 1e-12));
    }

    #[test]
    fn a_lens_keeps_square_pixels_and_its_signs_unless_stretched() {
        let camera = Camera { lens: Some([-2.0, 3.0]), ..Camera::default() };
        assert_eq!(camera.half_extent(2.0), DVec2::new(-6.0, 3.0));
        assert_eq!(camera.half_extent(0.5), DVec2::new(-2.0, 4.0));
        assert_eq!(Camera { stretch: true, ..camera }.half_extent(2.0), DVec2::new(-2.0, 3.0));
    }
}
