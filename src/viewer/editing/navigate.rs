//! Moving the camera.

use glam::{DQuat, DVec2, DVec3};

use super::{anatomy, content};
use crate::scene::{Camera, Pose};
use crate::{Assets, Result, Scene};

/// The orbit angle for a drag of the picture's height.
const ORBIT_DEGREES: f64 = 180.0;
/// How many times nearer or farther than the content's radius the eye may go.
const ZOOM_RANGE: f64 = 1e4;
/// The least angle from the eye to a pole, in radians. At the pole, `up` would leave the camera's roll undefined.
const POLE_GAP: f64 = 1e-4;

/// A camera movement. Drags are in picture heights, with +x right and +y up. The content follows the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Orbit(DVec2),
    Pan(DVec2),
    /// The magnification, and the point that stays fixed, as an offset from the picture's centre.
    Zoom(f64, DVec2),
    /// Makes this point the camera's target, which it then orbits.
    Centre(DVec3),
    /// Looks from this direction, given along the content's own side, up and front.
    Side(DVec3),
    /// Looks from this direction in the world.
    From(DVec3),
    /// Frames everything visible, without changing the view direction.
    Fit,
}

/// Moves the scene's camera, which from then on is no longer fitted to the content.
pub fn navigate(scene: &mut Scene, assets: &Assets, aspect: f64, motion: Motion) -> Result<()> {
    let extent = assets.extent(scene)?;
    let pose = scene.camera.fit(&extent, aspect);
    let half = half_picture(&scene.camera, pose, aspect);
    let (forward, per_height) = (pose.axes()[2], 2.0 * half / DVec2::new(aspect, 1.0));
    let [up, front] = anatomy::upright(scene, assets, &extent);
    let pose = match motion {
        Motion::Orbit(drag) => orbited(pose, drag * half.signum() * ORBIT_DEGREES),
        Motion::Pan(drag) => panned(pose, drag * per_height),
        Motion::Zoom(factor, towards) => {
            let nearer = zoomed(pose, factor, extent.radius);
            panned(nearer, towards * per_height * (nearer.distance() / pose.distance() - 1.0))
        }
        Motion::Centre(target) => {
            // Choose the distance so that the object at the point keeps its size on screen.
            let distance = if scene.camera.orthographic { pose.distance() } else { (target - pose.eye).dot(forward) };
            Pose { eye: target - forward * distance.max(extent.radius / ZOOM_RANGE), target, ..pose }
        }
        Motion::Side(side) => seen_from(pose, up.cross(front) * side.x + up * side.y + front * side.z, up, front),
        Motion::From(direction) => seen_from(pose, direction, up, front),
        Motion::Fit => {
            let fitted = assets.pose(&content::shown(scene), aspect)?;
            // Mark the camera as fitted, so that `place` keeps the field of view that this pose was fitted with.
            scene.camera.eye = None;
            Pose { eye: fitted.target - forward * fitted.distance(), target: fitted.target, ..pose }
        }
    };
    scene.camera.place(pose);
    Ok(())
}

/// Looks from `direction`. At a pole the eye is nudged towards `front`, so that `up` can stay the orbit's axis.
fn seen_from(pose: Pose, direction: DVec3, up: DVec3, front: DVec3) -> Pose {
    const EPSILON: f64 = 1e-6;
    let is_polar = direction.cross(up).length() < EPSILON;
    let direction = if is_polar { direction + front * EPSILON } else { direction };
    Pose { eye: pose.target + direction.normalize() * pose.distance(), up, ..pose }
}

/// Half the picture's width and height at the target, in the world's units; negative where the lens mirrors.
pub fn half_picture(camera: &Camera, pose: Pose, aspect: f64) -> DVec2 {
    camera.half_extent(aspect) * pose.distance()
}

/// Orbits about `up`, like a turntable. Past a pole `up` is reversed, so that the picture does not flip.
fn orbited(pose: Pose, degrees: DVec2) -> Pose {
    let pose = pose.orbited(-degrees.x);
    let arm = pose.eye - pose.target;
    let from_pole = arm.angle_between(pose.up);
    let mut wanted = from_pole + degrees.y.to_radians();
    if wanted.sin().abs() < POLE_GAP {
        wanted += 2.0 * POLE_GAP.copysign(degrees.y);
    }
    let tilt = DQuat::from_axis_angle(pose.axes()[0], wanted - from_pole);
    Pose { eye: pose.target + tilt * arm, up: pose.up * wanted.sin().signum(), ..pose }
}

fn panned(pose: Pose, by: DVec2) -> Pose {
    let [right, up, _] = pose.axes();
    let offset = right * by.x + up * by.y;
    Pose { eye: pose.eye - offset, target: pose.target - offset, ..pose }
}

/// Dollies the eye. This zooms an orthographic camera too, whose view size follows its distance.
fn zoomed(pose: Pose, factor: f64, radius: f64) -> Pose {
    let now = pose.distance();
    let distance = (now / factor).clamp((radius / ZOOM_RANGE).min(now), (radius * ZOOM_RANGE).max(now));
    Pose { eye: pose.target - pose.axes()[2] * distance, ..pose }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASPECT: f64 = 1.6;
    const FRONT: Pose = Pose { eye: DVec3::new(0.0, 0.0, 5.0), target: DVec3::ZERO, up: DVec3::Y };

    fn cameras() -> [Camera; 5] {
        let mut plain = Camera::default();
        plain.place(FRONT);
        let with_lens = |lens, stretch| Camera { lens: Some(lens), stretch, ..plain.clone() };
        [
            with_lens([-0.4, 0.3], false),
            with_lens([0.4, -0.3], false),
            with_lens([0.2, 0.3], true),
            Camera { orthographic: true, ..plain.clone() },
            plain,
        ]
    }

    fn after(camera: &Camera, motions: &[Motion]) -> Scene {
        let mut scene = Scene { camera: camera.clone(), ..Scene::default() };
        motions.iter().for_each(|&motion| navigate(&mut scene, &Assets::default(), ASPECT, motion).unwrap());
        scene.validate().unwrap();
        scene
    }

    fn pose(scene: &Scene) -> Pose {
        Assets::default().pose(scene, ASPECT).unwrap()
    }

    /// Where `point` shows, in heights of the picture from its centre.
    fn on_screen(scene: &Scene, point: DVec3) -> DVec2 {
        let view = scene.camera.viewpoint(pose(scene), ASPECT);
        let ray = point - view.eye;
        let depth = if view.orthographic { 1.0 } else { ray.dot(view.forward) };
        let along = |axis: DVec3| ray.dot(axis) / axis.length_squared() / depth / 2.0;
        DVec2::new(along(view.right) * ASPECT, along(view.up))
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        let drag = DVec2::new(0.3, -0.1);
        for camera in cameras() {
            let moved = on_screen(&after(&camera, &[Motion::Pan(drag)]), FRONT.target);
            assert!(moved.abs_diff_eq(drag, 1e-12), "{moved} with {camera:?}");
        }
    }

    #[test]
    fn orbiting_takes_the_near_side_along_with_the_pointer() {
        for camera in cameras() {
            for direction in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
                let moved = on_screen(&after(&camera, &[Motion::Orbit(direction * 0.05)]), DVec3::Z);
                assert!(moved.normalize().abs_diff_eq(direction, 1e-9), "{moved} with {camera:?}");
            }
        }
    }

    #[test]
    fn orbiting_rolls_over_both_poles_without_a_jump() {
        // Each step is 15 degrees, so two of them land on the poles themselves.
        for steps in 0..=24 {
            let pose = pose(&after(&cameras()[4], &vec![Motion::Orbit(DVec2::NEG_Y / 12.0); steps]));
            let turn = DQuat::from_rotation_x((-15.0 * steps as f64).to_radians());
            assert!(pose.eye.abs_diff_eq(turn * FRONT.eye, 1e-2), "{pose:?} after {steps}");
            assert!(pose.axes()[0].abs_diff_eq(DVec3::X, 1e-9), "{pose:?} after {steps}");
        }
    }

    #[test]
    fn zooming_keeps_what_is_under_the_pointer_there() {
        let point = DVec3::new(0.7, -0.4, 0.0);
        for camera in cameras() {
            let pointer = on_screen(&after(&camera, &[]), point);
            let zoomed = after(&camera, &[Motion::Zoom(3.0, pointer), Motion::Zoom(0.8, pointer)]);
            assert!(on_screen(&zoomed, point).abs_diff_eq(pointer, 1e-12), "{camera:?}");
            assert!((pose(&zoomed).distance() - 5.0 / 2.4).abs() < 1e-12);
        }
    }

    #[test]
    fn centring_brings_a_point_to_the_middle_at_the_size_that_it_had() {
        let point = DVec3::new(0.7, -0.4, 2.0);
        for camera in cameras() {
            let [before, centred] = [after(&camera, &[]), after(&camera, &[Motion::Centre(point)])];
            let size = |scene| on_screen(scene, point + DVec3::X) - on_screen(scene, point);
            assert_eq!(pose(&centred).target, point);
            assert!(size(&centred).abs_diff_eq(size(&before), 1e-12), "{camera:?}");
        }
    }

    #[test]
    fn axis_views_stand_upright_and_the_top_view_has_the_front_at_its_foot() {
        let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
        for (side, expected) in [(z, [x, y, -z]), (x, [-z, y, -x]), (y, [x, -z, -y]), (-y, [x, z, y])] {
            let pose = pose(&after(&cameras()[4], &[Motion::Orbit(DVec2::new(0.2, 0.9)), Motion::Side(side)]));
            let is_right = pose.axes().iter().zip(expected).all(|(axis, expected)| axis.abs_diff_eq(expected, 1e-5));
            assert!(is_right && pose.up == y, "{pose:?} from {side}");
        }
    }

    #[test]
    fn zooming_magnifies_and_never_reaches_the_target_or_infinity() {
        for camera in cameras() {
            let [before, zoomed] =
                [1.0, 2.0].map(|by| on_screen(&after(&camera, &[Motion::Zoom(by, DVec2::ZERO)]), DVec3::X));
            assert!(zoomed.abs_diff_eq(before * 2.0, 1e-12));
            assert_eq!(pose(&after(&camera, &[Motion::Zoom(1e9, DVec2::ZERO); 50])).distance(), 1.0 / ZOOM_RANGE);
            assert_eq!(pose(&after(&camera, &[Motion::Zoom(0.0, DVec2::ZERO)])).distance(), ZOOM_RANGE);
        }
    }
}
