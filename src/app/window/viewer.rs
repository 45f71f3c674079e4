//! All that the user can change, and what input does to it.

use std::time::{Duration, Instant};

use egui::{Context, Event, FocusDirection, Key, Modifiers, PointerButton, Rect, Ui};

use super::canvas::Drawn;
use super::curve::{self, Window};
use super::errand::Waker;
use super::files::{Files, Task, name_of};
use super::history::{History, Step};
use super::keys::{self, Action};
use super::message::Message;
use super::mouse::{Gesture, Mouse, is_on_picture};
use super::navigate::{Motion, navigate};
use super::panel::{self, Panel};
use super::pick::pick;
use super::sight::{Sight, aspect_of};
use crate::render::Report;
use crate::scene::{Camera, Pose};
use crate::{Assets, Result, Scene};

/// How long after its last change a scene counts as moving: with a button held, and with none.
const HELD_PATIENCE: Duration = Duration::from_millis(450);
const FREE_PATIENCE: Duration = Duration::from_millis(180);

/// What input asks for that takes a window or a GPU.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Request {
    SavePicture,
    RestartDevice,
    Quit,
}

pub(super) struct Viewer {
    pub scene: Scene,
    pub assets: Assets,
    /// Goes up whenever `assets` change.
    pub data_version: u64,
    pub files: Files,
    pub history: History,
    pub panel: Panel,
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
    mouse: Mouse,
    /// When the scene's time was last advanced, while it runs.
    last_tick: Option<Instant>,
    /// While the user's hand is changing the scene.
    pub moving_until: Option<Instant>,
}

impl Viewer {
    /// With an empty scene.
    pub fn new(waker: Waker) -> Self {
        let (scene, files) = (Scene::default(), Files::new(&waker));
        Self {
            history: History::new(Step { scene: scene.clone(), source: files.source.clone() }),
            opening_camera: scene.camera.clone(),
            scene,
            assets: Assets::default(),
            data_version: 0,
            files,
            panel: Panel::default(),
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

    /// Behind a dialog time stands still, so that what is saved is what was seen.
    pub fn is_playing(&self) -> bool {
        !self.is_paused && self.scene.is_animated() && !self.files.is_asking()
    }

    pub fn is_moving(&self) -> bool {
        self.moving_until.is_some()
    }

    pub fn title(&self) -> String {
        let names: Vec<_> = self.files.source.borrow().namesakes(&self.scene).into_iter().map(name_of).collect();
        if names.is_empty() { "lampyr".into() } else { format!("{} - lampyr", names.join(", ")) }
    }

    /// Shares `window` out between the panel and the picture.
    pub fn lay_out(&mut self, window: Rect, pixels_per_point: f32) {
        self.area = panel::picture_area(window, self.shows_overlay, pixels_per_point);
        self.pixels_per_point = pixels_per_point;
    }

    /// In pixels.
    pub fn picture_size(&self) -> [u32; 2] {
        <[f32; 2]>::from(self.area.size() * self.pixels_per_point).map(|edge| edge.round().max(1.0) as u32)
    }

    pub fn figure_size(&self) -> [u32; 2] {
        self.scene.picture.size.unwrap_or(self.picture_size())
    }

    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.message = Some(Message::error(&error));
        }
    }

    /// Acts on a frame's input, and shows the panel. `drawn` is of the picture on screen.
    pub fn interact(&mut self, ui: &mut Ui, drawn: &Drawn, now: Instant) {
        let before = self.scene.clone();
        if self.area != Rect::ZERO && self.area.max != ui.content_rect().max {
            self.moving_until = Some(now + FREE_PATIENCE);
        }
        self.lay_out(ui.content_rect(), ui.pixels_per_point());
        // egui may lay a frame out twice, and nothing must happen twice.
        if ui.current_pass_index() == 0 {
            for event in ui.input(|input| input.events.clone()) {
                let handled = self.handle(ui, &event, &drawn.report);
                self.report(handled);
            }
            let centred = self.centre_on_double_click(ui);
            self.report(centred);
            self.lay_out(ui.content_rect(), ui.pixels_per_point());
        }
        if self.area != ui.content_rect() {
            let edited = self.edit_in_panel(ui, drawn);
            self.report(edited);
        }
        self.follow_hand(ui, self.scene != before, now);
        self.tend_files(ui);
        if !self.is_moving() && !ui.input(|input| input.pointer.any_down()) && !ui.text_edit_focused() {
            self.history.record(&self.scene, &self.files.source);
        }
        self.advance(now);
    }

    /// Runs the scene's time on to `now`, and drops a message that has been up long enough.
    fn advance(&mut self, now: Instant) {
        let tick = self.is_playing().then_some(now);
        if let (Some(last), Some(now)) = (self.last_tick, tick) {
            self.scene.time += (now - last).as_secs_f64();
        }
        self.last_tick = tick;
        self.message.take_if(|message| message.until.is_some_and(|until| until <= now));
    }

    fn follow_hand(&mut self, context: &Context, has_changed: bool, now: Instant) {
        let goes_on = |event: &Event| {
            matches!(event, Event::MouseWheel { .. } | Event::Zoom(_) | Event::Key { repeat: true, .. })
        };
        let (is_held, is_released, goes_on) = context
            .input(|input| (input.pointer.any_down(), input.pointer.any_released(), input.events.iter().any(goes_on)));
        self.moving_until = match () {
            _ if has_changed && is_held => Some(now + HELD_PATIENCE),
            _ if has_changed && goes_on => Some(now + FREE_PATIENCE),
            _ => self.moving_until.filter(|until| !is_released && now < *until),
        };
        if let Some(until) = self.moving_until {
            context.request_repaint_after(until - now);
        }
    }

    fn edit_in_panel(&mut self, ui: &mut Ui, drawn: &Drawn) -> Result<()> {
        let (before, sight) = (self.scene.clone(), Sight::new(&self.scene, &self.assets, self.area)?);
        let (actions, shown) = panel::show(ui, self, drawn, sight.pose);
        if self.scene != before {
            self.scene.validate().inspect_err(|_| self.scene = before.clone())?;
            self.hold_camera(&before, sight.pose);
            ui.request_repaint();
        }
        actions.into_iter().try_for_each(|action| self.perform(ui, action, &drawn.report)).and(shown)
    }

    /// Keeps a fitted camera at `pose`, where it stood in `before`, rather than have it follow a change of content.
    pub fn hold_camera(&mut self, before: &Scene, pose: Pose) {
        let has_moved = || self.assets.pose(&self.scene, aspect_of(self.area)).is_ok_and(|now| now != pose);
        if self.scene.camera == before.camera && !before.is_empty() && has_moved() {
            self.scene.camera.place(pose);
        }
    }

    /// Acts on `event`, unless a widget wants it.
    fn handle(&mut self, context: &Context, event: &Event, report: &Report) -> Result<()> {
        let (key, modifiers, repeat) = match *event {
            Event::Key { key, pressed: true, repeat, modifiers, .. } => (key, modifiers, repeat),
            Event::Copy => (Key::C, Modifiers::CTRL, false),
            _ => {
                return match self.mouse.gesture(context, event, self.area) {
                    Some(Gesture::Camera(motion)) => self.perform(context, Action::Camera(motion), report),
                    Some(Gesture::Window(drag)) => self.drag_window(drag),
                    None => Ok(()),
                };
            }
        };
        let Some((binding, action)) = keys::find(key, modifiers).filter(|found| !repeat || found.1.repeats()) else {
            return Ok(());
        };
        let is_taken = match action {
            Action::Quit => false,
            _ if self.files.is_asking() => true,
            Action::SaveScene | Action::SavePicture | Action::Choose(_) => false,
            _ => context.egui_wants_keyboard_input(),
        };
        if is_taken || key == Key::Tab && modifiers.shift {
            return Ok(());
        }
        // Tab would also move the focus into the panel, which would then take every key. Shift + Tab is for that.
        context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        match binding.topic.lack(&self.scene) {
            Some(lack) => self.message = Some(Message::news(lack.into())),
            None => self.perform(context, action, report)?,
        }
        Ok(())
    }

    fn drag_window(&mut self, drag: glam::DVec2) -> Result<()> {
        let (before, pose) = (self.scene.clone(), self.assets.pose(&self.scene, aspect_of(self.area))?);
        let (index, inked) = (self.panel.volume(), before.inked());
        let Some(object) = inked.volumes.get(index).filter(|object| self.assets.missing_of(object).is_none()) else {
            return Ok(());
        };
        let mut function = curve::editable(object, &self.assets)?;
        let window = Window::of(&function);
        window.dragged(drag, window.width).fit(&mut function);
        curve::adopt(&mut self.scene.volumes[index], function)?;
        self.hold_camera(&before, pose);
        Ok(())
    }

    fn centre_on_double_click(&mut self, context: &Context) -> Result<()> {
        let pointer = context.input(|input| input.pointer.clone());
        let clicked = pointer.interact_pos().filter(|_| pointer.button_double_clicked(PointerButton::Primary));
        let Some(position) = clicked.filter(|&position| is_on_picture(context, self.area, position)) else {
            return Ok(());
        };
        let ray = Sight::new(&self.scene, &self.assets, self.area)?.ray(position);
        let Some(point) = pick(&self.scene, &self.assets, ray)? else { return Ok(()) };
        navigate(&mut self.scene, &self.assets, aspect_of(self.area), Motion::Centre(point))
    }

    pub fn perform(&mut self, context: &Context, action: Action, report: &Report) -> Result<()> {
        let aspect = aspect_of(self.area);
        match action {
            Action::Edit(edit) => {
                edit.apply(&mut self.scene, &self.assets, aspect, report)?;
                if let Some(news) = edit.news(&self.scene) {
                    self.message = Some(Message::news(news));
                }
            }
            Action::Camera(motion) => navigate(&mut self.scene, &self.assets, aspect, motion)?,
            Action::ResetCamera => self.scene.camera = self.opening_camera.clone(),
            Action::Go(_) if self.files.loader.is_busy() => self.message = Some(Message::news("Still loading".into())),
            Action::Go(direction) => self.go(direction),
            Action::Choose(purpose) => self.choose(purpose),
            Action::Locate(number) => self.locate(number),
            Action::Demo(demo) => self.load(Task::Demo(demo)),
            Action::Clear => self.clear(),
            Action::Reload => self.reload(self.all_files()),
            Action::SaveScene => self.save_scene()?,
            Action::CopyCommand => self.copy_command(context)?,
            Action::SavePicture => self.requests.push(Request::SavePicture),
            Action::RestartDevice => self.requests.push(Request::RestartDevice),
            Action::Quit if self.may_quit() => self.requests.push(Request::Quit),
            Action::Quit => {}
            Action::ToggleHelp => self.shows_help ^= true,
            Action::Dismiss => (self.shows_help, self.message) = (false, None),
            Action::ToggleOverlay => self.shows_overlay ^= true,
            Action::TogglePause => self.is_paused ^= true,
        }
        if !matches!(action, Action::Camera(_)) {
            context.request_repaint();
        }
        Ok(())
    }
}
