//! From pointer events to motions of the camera.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};
use glam::DVec2;

use super::navigate::Motion;

/// The magnification for a drag of the picture's height.
const ZOOM_PER_HEIGHT: f64 = 8.0;
/// The drag, in heights of the picture, that a notch of the wheel is worth.
const NOTCH: f64 = 0.06;

/// The mouse's lines in the help.
pub(super) const HELP: [(&[&str], &str); 3] = [
    (&["Left drag"], "Orbit"),
    (&["Middle drag"], "Pan; also Shift + left drag"),
    (&["Wheel"], "Zoom; also right drag"),
];

struct Drag {
    button: PointerButton,
    motion: fn(DVec2) -> Motion,
    last: Pos2,
}

#[derive(Default)]
pub(super) struct Mouse {
    drag: Option<Drag>,
}

impl Mouse {
    /// Takes events one by one, so that a whole drag that falls within one slow frame still counts. `height` is the
    /// picture's, in points. Over a widget nothing starts, but a drag goes on.
    pub fn motion(&mut self, event: &Event, height: f64, is_over_widget: bool) -> Option<Motion> {
        match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers, .. } if !is_over_widget => {
                let motion: fn(DVec2) -> Motion = match button {
                    PointerButton::Primary if !modifiers.shift => Motion::Orbit,
                    PointerButton::Primary | PointerButton::Middle => Motion::Pan,
                    PointerButton::Secondary => |drag| zoom(drag.y),
                    PointerButton::Extra1 | PointerButton::Extra2 => return None,
                };
                self.drag = Some(Drag { button, motion, last: pos });
            }
            Event::PointerButton { button, pressed: false, .. } => {
                self.drag.take_if(|drag| drag.button == button);
            }
            Event::WindowFocused(false) => self.drag = None,
            Event::PointerMoved(pos) => {
                let drag = self.drag.as_mut().filter(|drag| drag.last != pos)?;
                let moved = pos - std::mem::replace(&mut drag.last, pos);
                return Some((drag.motion)(DVec2::new(moved.x.into(), (-moved.y).into()) / height));
            }
            Event::MouseWheel { unit, delta, .. } if !is_over_widget && delta.y != 0.0 => {
                let heights = match unit {
                    MouseWheelUnit::Point => height.recip(),
                    MouseWheelUnit::Line => NOTCH,
                    MouseWheelUnit::Page => 1.0,
                };
                return Some(zoom(f64::from(delta.y) * heights));
            }
            Event::Zoom(pinch) if !is_over_widget && pinch.is_finite() => return Some(Motion::Zoom(pinch.into())),
            _ => {}
        }
        None
    }
}

fn zoom(heights: f64) -> Motion {
    Motion::Zoom(ZOOM_PER_HEIGHT.powf(heights))
}
