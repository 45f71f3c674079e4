//! What each part of the panel works with.

use crate::scene::Pose;
use crate::viewer::input::action::Action;
use crate::viewer::viewport::frame_status::FrameStatus;
use crate::{Assets, Scene};

pub struct Form<'a> {
    pub scene: &'a mut Scene,
    pub assets: &'a Assets,
    pub drawn: &'a FrameStatus,
    pub pose: Pose,
    /// The size of the picture on screen, in pixels.
    pub size: [u32; 2],
    pub actions: Vec<Action>,
}

impl Form<'_> {
    pub fn act_if(&mut self, is_asked: bool, action: Action) {
        self.actions.extend(is_asked.then_some(action));
    }

    /// A length in the world that covers about one pixel of the picture.
    pub fn drag_speed(&self) -> f64 {
        self.pose.distance() / 1000.0
    }
}
