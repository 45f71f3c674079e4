//! All that the user can change, and what input does to it.

use std::time::{Duration, Instant};

use egui::Event;
use glam::DVec2;

use super::keys::{self, Action};
use super::mouse::Mouse;
use super::navigate::navigate;
use crate::render::Report;
use crate::scene::Camera;
use crate::{Assets, Error, Result, Scene};

/// What input asks for that takes a window or a GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Request {
    SavePicture,
    Quit,
}

pub(super) struct Message {
    pub text: String,
    pub is_error: bool,
    pub until: Instant,
}

pub(super) struct Viewer {
    pub scene: Scene,
    pub assets: Assets,
    pub is_paused: bool,
    pub shows_help: bool,
    pub shows_overlay: bool,
    pub message: Option<Message>,
    opening_camera: Camera,
    mouse: Mouse,
    /// When the scene's time was last advanced, while it runs.
    last_tick: Option<Instant>,
}

impl Viewer {
    pub fn new(scene: Scene, assets: Assets) -> Self {
        Self {
            opening_camera: scene.camera.clone(),
            scene,
            assets,
            is_paused: false,
            shows_help: false,
            shows_overlay: true,
            message: None,
            mouse: Mouse::default(),
            last_tick: None,
        }
    }

    pub fn is_playing(&self) -> bool {
        !self.is_paused && self.scene.is_animated()
    }

    /// Runs the scene's time on to `now`, and drops a message that has been up long enough.
    pub fn advance(&mut self, now: Instant) {
        let tick = self.is_playing().then_some(now);
        if let (Some(last), Some(now)) = (self.last_tick, tick) {
            self.scene.time += (now - last).as_secs_f64();
        }
        self.last_tick = tick;
        self.message.take_if(|message| message.until <= now);
    }

    pub fn announce(&mut self, news: Result<String>) {
        let is_error = news.is_err();
        let until = Instant::now() + Duration::from_secs(if is_error { 8 } else { 3 });
        self.message = Some(Message { text: news.unwrap_or_else(|error| error.to_string()), is_error, until });
    }

    /// Acts on `event`, unless a widget wants it. `report` is that of the picture on screen.
    pub fn handle(&mut self, context: &egui::Context, event: &Event, report: &Report) -> Option<Request> {
        let size = context.content_rect().size().max(egui::Vec2::splat(1.0));
        let size = DVec2::new(size.x.into(), size.y.into());
        let handled = match *event {
            Event::Key { key, pressed: true, repeat, modifiers, .. } if !context.egui_wants_keyboard_input() => {
                let (binding, action) = keys::find(key, modifiers).filter(|found| !repeat || found.1.repeats())?;
                match binding.topic.lack(&self.scene) {
                    Some(lack) => {
                        self.announce(Ok(lack.into()));
                        return None;
                    }
                    None => self.perform(action, size.x / size.y, report),
                }
            }
            _ => {
                let motion = self.mouse.motion(event, size.y, context.is_pointer_over_egui())?;
                navigate(&mut self.scene, &self.assets, size.x / size.y, motion).map(|()| None)
            }
        };
        handled.unwrap_or_else(|error: Error| {
            self.announce(Err(error));
            None
        })
    }

    fn perform(&mut self, action: Action, aspect: f64, report: &Report) -> Result<Option<Request>> {
        match action {
            Action::Request(request) => return Ok(Some(request)),
            Action::Edit(edit) => edit.apply(&mut self.scene, &self.assets, aspect, report)?,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::CloseHelp => self.shows_help = false,
            Action::ToggleOverlay => self.shows_overlay ^= true,
            Action::TogglePause => self.is_paused ^= true,
            Action::ResetCamera => self.scene.camera = self.opening_camera.clone(),
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use egui::{Key, Modifiers};

    use super::*;
    use crate::Demo;

    fn press(viewer: &mut Viewer, key: Key, repeat: bool) -> Option<Request> {
        let event = Event::Key { key, physical_key: None, pressed: true, repeat, modifiers: Modifiers::NONE };
        viewer.handle(&egui::Context::default(), &event, &Report::default())
    }

    #[test]
    fn time_runs_on_from_the_scenes_own_and_stands_still_through_a_pause() {
        let mut viewer = Viewer::new(Scene { time: 8.0, ..Demo::Phong.scene() }, Assets::default());
        let start = Instant::now();
        let times = [(0, false), (2, false), (3, true), (50, false), (60, true), (61, false)].map(|(second, space)| {
            if space {
                press(&mut viewer, Key::Space, false);
            }
            viewer.advance(start + Duration::from_secs(second));
            viewer.scene.time
        });
        assert_eq!(times, [8.0, 10.0, 10.0, 10.0, 10.0, 11.0]);
    }

    #[test]
    fn a_held_key_saves_one_picture() {
        let mut viewer = Viewer::new(Scene::default(), Assets::default());
        assert_eq!(
            [false, true].map(|repeat| press(&mut viewer, Key::F12, repeat)),
            [Some(Request::SavePicture), None]
        );
    }

    #[test]
    fn a_key_with_nothing_to_act_on_says_so_for_a_while() {
        let mut viewer = Viewer::new(Scene::default(), Assets::default());
        press(&mut viewer, Key::ArrowLeft, false);
        assert_eq!(viewer.scene, Scene::default());
        assert_eq!(viewer.message.as_ref().unwrap().text, "This scene has no mirror");
        viewer.advance(Instant::now() + Duration::from_secs(4));
        assert!(viewer.message.is_none());
    }
}
