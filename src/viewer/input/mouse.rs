//! From pointer events to gestures on the picture.

use egui::{Context, Event, MouseWheelUnit, Order, PointerButton, Pos2, Rect};
use glam::DVec2;

use crate::viewer::editing::{Motion, in_heights};
use crate::viewer::widgets::theme::COMMAND_KEY;

/// The magnification for a drag of the picture's height.
const ZOOM_PER_HEIGHT: f64 = 8.0;
/// The drag, in picture heights, that zooms as much as one notch of the wheel.
const NOTCH: f64 = 0.06;

/// The mouse's lines in the help.
pub const CAMERA_HELP: &[(&[&str], &str)] = &[
    (&["Left drag"], "Orbit"),
    (&["Middle drag"], "Pan; also Shift + left drag"),
    (&["Wheel"], "Zoom; also right drag"),
    (&["Double click"], "Centre on that point"),
];
pub const VOLUME_HELP: &[(&[&str], &str)] = &[(&[COMMAND_KEY, "Left drag"], "Level across, window up and down")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Camera(Motion),
    /// A drag, in heights of the picture, that shifts and widens a transfer function.
    Window(DVec2),
}

struct Drag {
    button: PointerButton,
    gesture: fn(DVec2) -> Gesture,
}

#[derive(Default)]
pub struct Mouse {
    drag: Option<Drag>,
    position: Pos2,
}

/// Whether `position` is over the picture, and not over a widget.
pub fn is_on_picture(context: &Context, area: Rect, position: Pos2) -> bool {
    area.contains(position) && context.layer_id_at(position).is_none_or(|layer| layer.order == Order::Background)
}

impl Mouse {
    /// Turns one event into a gesture. Events come one by one, so that a whole drag within one slow frame still counts.
    /// `area` is the picture's rectangle. A drag cannot start over a widget, but can continue over one.
    pub fn gesture(&mut self, context: &Context, event: &Event, area: Rect) -> Option<Gesture> {
        let is_free = |position| is_on_picture(context, area, position);
        let towards = in_heights(self.position - area.center(), area);
        match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers, .. } if is_free(pos) => {
                let gesture: fn(DVec2) -> Gesture = match button {
                    PointerButton::Primary if modifiers.command => Gesture::Window,
                    PointerButton::Primary if !modifiers.shift => |drag| Gesture::Camera(Motion::Orbit(drag)),
                    PointerButton::Primary | PointerButton::Middle => |drag| Gesture::Camera(Motion::Pan(drag)),
                    PointerButton::Secondary => |drag| zoom(drag.y, DVec2::ZERO),
                    PointerButton::Extra1 | PointerButton::Extra2 => return None,
                };
                (self.drag, self.position) = (Some(Drag { button, gesture }), pos);
            }
            Event::PointerButton { button, pressed: false, .. } => {
                self.drag.take_if(|drag| drag.button == button);
            }
            Event::WindowFocused(false) => self.drag = None,
            Event::PointerMoved(pos) if pos != self.position => {
                let moved = in_heights(pos - std::mem::replace(&mut self.position, pos), area);
                return self.drag.as_ref().map(|drag| (drag.gesture)(moved));
            }
            Event::MouseWheel { unit, delta, .. } if is_free(self.position) && delta.y != 0.0 => {
                let heights = match unit {
                    MouseWheelUnit::Point => -in_heights(delta, area).y,
                    MouseWheelUnit::Line => f64::from(delta.y) * NOTCH,
                    MouseWheelUnit::Page => delta.y.into(),
                };
                return Some(zoom(heights, towards));
            }
            Event::Zoom(pinch) if is_free(self.position) && pinch.is_finite() => {
                return Some(Gesture::Camera(Motion::Zoom(pinch.into(), towards)));
            }
            _ => {}
        }
        None
    }
}

fn zoom(heights: f64, towards: DVec2) -> Gesture {
    Gesture::Camera(Motion::Zoom(ZOOM_PER_HEIGHT.powf(heights), towards))
}
