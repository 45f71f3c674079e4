//! The viewer as a user meets it, with no window, and no GPU but for figures: its widgets are found by their names.

mod files;
mod missing;
mod panel;
mod picture;
mod quitting;
mod reloading;
mod transfer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use glam::DVec3;
use tempfile::TempDir;

use super::files::LoadTask;
use super::overlay;
use super::state::viewer::Viewer;
use super::viewport::frame_status::FrameStatus;
use super::widgets::theme;
use crate::Scene;
use crate::scene::Pose;

const TRIANGLE: &str = "v 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\n";
const MESH: &str = "[[mesh]]\npath = 'part.obj'\n";
const SCAN: &str = "[[volume]]\npath = 'scan.nrrd'\ntransfer = 'ct-bone'\n";

struct State {
    viewer: Viewer,
    drawn: FrameStatus,
    /// The viewer's clock, which only a test moves.
    now: Instant,
}

struct User {
    harness: Harness<'static, State>,
    folder: TempDir,
}

/// A cube of bone from 2 to 6, in the air of a patient's box from 0 to 8.
fn scan() -> String {
    let is_bone = |index: u32| [index % 8, index / 8 % 8, index / 64].iter().all(|place| (2..6).contains(place));
    let values: Vec<_> = (0..512).map(|index| if is_bone(index) { "2000" } else { "-1000" }).collect();
    let header = "NRRD0004\ntype: short\ndimension: 3\nsizes: 8 8 8\nspace: right-anterior-superior\n\
        space directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (0.5,0.5,0.5)\nencoding: ascii";
    format!("{header}\n\n{}\n", values.join(" "))
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl User {
    /// With an empty scene, and a folder that holds part.obj and scan.nrrd.
    fn new() -> Self {
        let (mut viewer, folder) = (Viewer::new(Arc::new(|| ())), TempDir::new().unwrap());
        (viewer.files.chooser.lacks_system_dialog, viewer.files.chooser.folder) = (true, Some(folder.path().into()));
        let frame = |ui: &mut egui::Ui, State { viewer, drawn, now }: &mut State| {
            viewer.interact(ui, drawn, *now);
            overlay::show(ui, viewer, drawn, None);
        };
        let builder =
            Harness::builder().with_size([1280.0, 1400.0]).with_step_dt(0.02).with_context_setup(theme::apply);
        let harness =
            builder.build_ui_state(frame, State { viewer, drawn: FrameStatus::default(), now: Instant::now() });
        let user = Self { harness, folder };
        user.write("part.obj", TRIANGLE);
        user.write("scan.nrrd", &scan());
        user
    }

    /// With `scene` open, as scene.toml.
    fn with(scene: &str) -> Self {
        let mut user = Self::new();
        user.write("scene.toml", scene);
        let task = LoadTask::Open(vec![user.path("scene.toml")]);
        user.harness.state_mut().viewer.load(task);
        user.settle();
        assert_eq!(user.error(), None);
        user
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn viewer(&self) -> &Viewer {
        &self.harness.state().viewer
    }

    fn scene(&self) -> &Scene {
        &self.viewer().scene
    }

    fn pose(&self) -> Pose {
        self.viewer().assets.pose(self.scene(), super::editing::aspect_of(self.viewer().area)).unwrap()
    }

    fn place_of(&self, point: DVec3) -> Pos2 {
        let projection = super::editing::Projection::new(self.scene(), &self.viewer().assets, self.viewer().area);
        projection.unwrap().project(point).unwrap()
    }

    fn error(&self) -> Option<&str> {
        self.viewer().message.as_ref().filter(|message| message.is_error()).map(|message| &*message.text)
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(4));
            self.harness.step();
        }
    }

    /// Until input has been acted on, and whatever it has asked for is loaded.
    fn settle(&mut self) {
        self.harness.run_steps(2);
        self.wait_until("loading ends", |user| !user.viewer().files.loader.is_busy());
        self.harness.run_steps(2);
    }

    fn wait(&mut self, seconds: f64) {
        self.harness.state_mut().now += Duration::from_secs_f64(seconds);
        self.settle();
    }

    fn shows(&self, name: &str) -> bool {
        self.harness.query_all_by_label(name).next().is_some()
    }

    /// Of several with one name, the last: the one in front.
    #[track_caller]
    fn find<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.harness.get_all_by_label(name).next_back().unwrap()
    }

    #[track_caller]
    fn click(&mut self, name: &str) {
        self.find(name).click();
        self.settle();
    }

    /// Puts `text` in the number field of this name.
    #[track_caller]
    fn enter(&mut self, name: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::SpinButton, name).click();
        self.settle();
        self.answer(text);
    }

    /// Types over what is in the field that has the focus, and presses Enter.
    fn answer(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press(Key::Enter);
    }

    fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    fn control(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    fn button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers });
        self.harness.step();
    }

    fn click_at(&mut self, position: Pos2) {
        [true, false].into_iter().for_each(|pressed| self.button(position, pressed, Modifiers::NONE));
        self.settle();
    }

    fn drag_with(&mut self, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.button(from, true, modifiers);
        (1..=3).for_each(|step| self.harness.hover_at(from.lerp(to, step as f32 / 3.0)));
        self.button(to, false, modifiers);
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(Modifiers::NONE, from, to);
    }

    fn drop_files(&mut self, names: &[&str]) {
        let files: Vec<_> = names.iter().map(|name| Arc::new(Dropped(self.path(name))) as _).collect();
        self.harness.input_mut().dropped_files = files;
        self.settle();
    }

    fn orbit(&mut self) -> Pose {
        let middle = self.viewer().area.center();
        self.drag(middle, middle + egui::vec2(90.0, 40.0));
        self.pose()
    }

    /// Figures need a device.
    fn with_gpu(mut self) -> Self {
        self.harness.state_mut().viewer.renderer = Some(crate::Renderer::new(crate::Gpu::from_env().unwrap()));
        self
    }

    fn await_figure(&mut self) {
        self.wait_until("the figure is done", |user| user.viewer().files.figure.is_none());
    }

    fn is_asking(&self) -> bool {
        self.viewer().is_asking()
    }
}
