//! One frame's input: keys, the mouse and the panel, and what they do to the viewer.

use std::time::{Duration, Instant};

use egui::{Context, Event, FocusDirection, Key, Modifiers, PointerButton, Rect, Ui};

use super::editing::curve::{self, Window};
use super::editing::{Motion, Projection, aspect_of, navigate, pick};
use super::input::action::Action;
use super::input::keys;
use super::input::mouse::{Gesture, is_on_picture};
use super::panels;
use super::state::message::Message;
use super::state::viewer::Viewer;
use super::viewport::frame_status::FrameStatus;
use crate::Result;
use crate::render::Report;

/// How long the scene counts as moving after its last change: with a mouse button held, and with none.
const HELD_DELAY: Duration = Duration::from_millis(450);
const FREE_DELAY: Duration = Duration::from_millis(180);

impl Viewer {
    /// Divides `window` between the panel and the picture.
    pub fn lay_out(&mut self, window: Rect, pixels_per_point: f32) {
        self.area = panels::picture_area(window, self.shows_overlay, pixels_per_point);
        self.pixels_per_point = pixels_per_point;
    }

    /// Acts on a frame's input, and shows the panel. `drawn` describes the picture on screen.
    pub fn interact(&mut self, ui: &mut Ui, drawn: &FrameStatus, now: Instant) {
        let before = self.scene.clone();
        if self.area != Rect::ZERO && self.area.max != ui.content_rect().max {
            self.moving_until = Some(now + FREE_DELAY);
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
        self.track_movement(ui, self.scene != before, now);
        self.poll_files(ui);
        if !self.is_moving() && !ui.input(|input| input.pointer.any_down()) && !ui.text_edit_focused() {
            self.history.record(&self.scene, &self.files.source);
        }
        self.advance(now);
    }

    /// Advances the scene's time to `now`, and drops the message if it has expired.
    fn advance(&mut self, now: Instant) {
        let tick = self.is_playing().then_some(now);
        if let (Some(last), Some(now)) = (self.last_tick, tick) {
            self.scene.time += (now - last).as_secs_f64();
        }
        self.last_tick = tick;
        self.message.take_if(|message| message.until.is_some_and(|until| until <= now));
    }

    /// Keeps `moving_until` ahead of `now` for as long as a drag, a wheel or a held key changes the scene.
    fn track_movement(&mut self, context: &Context, has_changed: bool, now: Instant) {
        let goes_on = |event: &Event| {
            matches!(event, Event::MouseWheel { .. } | Event::Zoom(_) | Event::Key { repeat: true, .. })
        };
        let (is_held, is_released, goes_on) = context
            .input(|input| (input.pointer.any_down(), input.pointer.any_released(), input.events.iter().any(goes_on)));
        self.moving_until = if has_changed && is_held {
            Some(now + HELD_DELAY)
        } else if has_changed && goes_on {
            Some(now + FREE_DELAY)
        } else {
            self.moving_until.filter(|until| !is_released && now < *until)
        };
        if let Some(until) = self.moving_until {
            context.request_repaint_after(until - now);
        }
    }

    fn edit_in_panel(&mut self, ui: &mut Ui, drawn: &FrameStatus) -> Result<()> {
        let (before, projection) = (self.scene.clone(), Projection::new(&self.scene, &self.assets, self.area)?);
        let (actions, shown) = panels::show(ui, self, drawn, projection.pose);
        if self.scene != before {
            if let Err(error) = self.scene.validate() {
                self.scene = before;
                return Err(error);
            }
            self.hold_camera(&before, projection.pose);
            ui.request_repaint();
        }
        actions.into_iter().try_for_each(|action| self.perform(ui, action, &drawn.report)).and(shown)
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
            _ if self.is_asking() => true,
            Action::SaveScene | Action::SavePicture | Action::Choose(_) => false,
            _ => context.egui_wants_keyboard_input(),
        };
        if is_taken || key == Key::Tab && modifiers.shift {
            return Ok(());
        }
        // Stop Tab from also moving the focus into the panel, which would then take every key. Shift+Tab does that.
        context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        match binding.topic.lack(&self.scene) {
            Some(lack) => self.message = Some(Message::info(lack.into())),
            None => self.perform(context, action, report)?,
        }
        Ok(())
    }

    fn drag_window(&mut self, drag: glam::DVec2) -> Result<()> {
        let (before, pose) = (self.scene.clone(), self.assets.pose(&self.scene, aspect_of(self.area))?);
        let (index, as_drawn) = (self.panel.volume(), before.as_drawn());
        let Some(object) = as_drawn.volumes.get(index).filter(|object| self.assets.missing_of(object).is_none()) else {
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
        let ray = Projection::new(&self.scene, &self.assets, self.area)?.ray(position);
        let Some(point) = pick(&self.scene, &self.assets, ray)? else { return Ok(()) };
        navigate(&mut self.scene, &self.assets, aspect_of(self.area), Motion::Centre(point))
    }
}
