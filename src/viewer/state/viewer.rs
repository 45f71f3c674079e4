//! All that the user can change. It needs no window, and knows no panel.

use std::time::Instant;

use egui::Rect;

use super::history::{History, Step};
use super::message::Message;
use super::panel_state::PanelState;
use crate::scene::{Camera, CubemapPath, Pose};
use crate::viewer::background::Waker;
use crate::viewer::editing::aspect_of;
use crate::viewer::files::{Files, name_of};
use crate::viewer::input::mouse::Mouse;
use crate::{Assets, Renderer, Result, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuitState {
    NotQuitting,
    /// The user is being asked whether to save.
    Asking,
    /// The window closes once the scene has been saved.
    Saving,
}

/// An action that needs the window or the GPU, and so is left for the frame loop to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    SavePicture,
    RestartDevice,
    Quit,
}

pub struct Viewer {
    pub scene: Scene,
    pub assets: Assets,
    /// Goes up whenever `assets` change.
    pub data_version: u64,
    pub files: Files,
    pub history: History,
    pub panel: PanelState,
    pub quit_state: QuitState,
    /// Shares the window renderer's data. Figures make their renderers from it. `None` while there is no device.
    pub renderer: Option<Renderer>,
    /// The part of the window that shows the picture, in points.
    pub area: Rect,
    pub pixels_per_point: f32,
    pub is_paused: bool,
    pub shows_help: bool,
    pub shows_overlay: bool,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    pub opening_camera: Camera,
    pub waker: Waker,
    pub mouse: Mouse,
    /// When the scene's time was last advanced, while it runs.
    pub last_tick: Option<Instant>,
    /// Until this time, the user counts as dragging or scrolling, and slow scenes are drawn as previews.
    pub moving_until: Option<Instant>,
}

impl Viewer {
    /// Returns a viewer with an empty scene.
    pub fn new(waker: Waker) -> Self {
        let (scene, files) = (Scene::default(), Files::default());
        Self {
            history: History::new(Step { scene: scene.clone(), source: files.source.clone() }),
            opening_camera: scene.camera.clone(),
            scene,
            assets: Assets::default(),
            data_version: 0,
            files,
            panel: PanelState::default(),
            quit_state: QuitState::NotQuitting,
            renderer: None,
            area: Rect::ZERO,
            pixels_per_point: 1.0,
            is_paused: false,
            shows_help: false,
            shows_overlay: true,
            message: None,
            requests: Vec::new(),
            waker,
            mouse: Mouse::default(),
            last_tick: None,
            moving_until: None,
        }
    }

    /// Time stands still while a dialog is open, so that what is saved is what was seen. It also stands still while a
    /// figure is drawn, to leave the device to the figure.
    pub fn is_playing(&self) -> bool {
        !self.is_paused && self.scene.is_animated() && !self.is_asking() && self.files.figure.is_none()
    }

    /// Whether a dialog waits for an answer.
    pub fn is_asking(&self) -> bool {
        self.files.chooser.is_open() || self.quit_state == QuitState::Asking
    }

    /// The scene, with six passes for its cubemap if it asks for multiview and the device lacks that.
    pub fn drawable_scene(&self, renderer: &Renderer) -> Scene {
        let mut scene = self.scene.clone();
        if scene.mirror.is_some() && scene.render.cubemap == CubemapPath::Multiview && renderer.multiview().is_err() {
            scene.render.cubemap = CubemapPath::SixPass;
        }
        scene
    }

    pub fn is_moving(&self) -> bool {
        self.moving_until.is_some()
    }

    pub fn title(&self) -> String {
        let names: Vec<_> = self.files.source.borrow().title_files(&self.scene).into_iter().map(name_of).collect();
        if names.is_empty() { "lampyr".into() } else { format!("{} - lampyr", names.join(", ")) }
    }

    /// The size of the picture on screen, in pixels.
    pub fn picture_size(&self) -> [u32; 2] {
        <[f32; 2]>::from(self.area.size() * self.pixels_per_point).map(|edge| edge.round().max(1.0) as u32)
    }

    pub fn figure_size(&self) -> [u32; 2] {
        self.scene.picture.size.unwrap_or(self.picture_size())
    }

    /// Shows the error, if there is one.
    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.message = Some(Message::error(&error));
        }
    }

    /// Pins a fitted camera at `pose`, its pose in `before`, if a change of content would otherwise move it.
    pub fn hold_camera(&mut self, before: &Scene, pose: Pose) {
        let has_moved = || self.assets.pose(&self.scene, aspect_of(self.area)).is_ok_and(|now| now != pose);
        if self.scene.camera == before.camera && !before.is_empty() && has_moved() {
            self.scene.camera.place(pose);
        }
    }
}
