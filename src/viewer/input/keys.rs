//! The one table of keys. It decides what they do, and the overlay prints it.

use egui::{Key, Modifiers};
use glam::DVec3;

use super::action::Action;
use crate::Scene;
use crate::viewer::editing::Direction::{Redo, Undo};
use crate::viewer::editing::{Edit, Motion};
use crate::viewer::files::DialogPurpose;
use crate::viewer::widgets::theme::COMMAND_KEY;

impl Action {
    /// The action's shortcut as a menu shows it, such as "Ctrl+S".
    pub fn shortcut(self) -> String {
        let keys = BINDINGS.iter().flat_map(|binding| binding.keys.iter().map(move |entry| (binding.held, entry)));
        let caps =
            keys.filter(|(_, entry)| entry.1 == self).map(|(held, entry)| [held.caps(), &[cap(entry.0)]].concat());
        caps.take(1).flatten().collect::<Vec<_>>().join("+")
    }
}

/// What a key acts on. The help has a section for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Window,
    Files,
    Camera,
    Time,
    Mirror,
    Volumes,
    Meshes,
}

impl Topic {
    /// Returns why this topic's keys do nothing in `scene`, or `None` if they work.
    pub fn lack(self, scene: &Scene) -> Option<&'static str> {
        match self {
            Self::Window | Self::Files | Self::Camera => None,
            Self::Time => (!scene.is_animated()).then_some("Nothing moves in this scene"),
            Self::Mirror => scene.mirror.is_none().then_some("This scene has no mirror"),
            Self::Volumes => scene.volumes.is_empty().then_some("This scene has no volume"),
            Self::Meshes => scene.meshes.is_empty().then_some("This scene has no mesh"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Held {
    Nothing,
    Shift,
    Ctrl,
    CtrlShift,
}

impl Held {
    fn caps(self) -> &'static [&'static str] {
        match self {
            Self::Nothing => &[],
            Self::Shift => &["Shift"],
            Self::Ctrl => &[COMMAND_KEY],
            Self::CtrlShift => &[COMMAND_KEY, "Shift"],
        }
    }
}

/// One line of the help: a key, or a pair with opposite effects.
pub struct Binding {
    pub topic: Topic,
    held: Held,
    keys: &'static [(Key, Action)],
    pub help: &'static str,
    /// A word or two for the hint bar. Adjacent bindings with the same hint share an entry.
    pub hint: Option<&'static str>,
}

/// Each row is: topic, modifiers, keys with their actions, help, and hint if any.
macro_rules! bindings {
    ($($topic:ident, $held:ident [$($key:ident => $action:expr),+], $help:literal, $hint:expr;)*) => {
        &[$(Binding {
            topic: Topic::$topic,
            held: Held::$held,
            keys: &[$((Key::$key, $action)),+],
            help: $help,
            hint: $hint,
        }),*]
    };
}

const fn slide(direction: DVec3) -> Action {
    Action::Edit(Edit::MoveMirror(direction))
}

const fn turn(axis: DVec3) -> Action {
    Action::Edit(Edit::TurnMirror(axis))
}

const fn side(x: f64, y: f64, z: f64) -> Action {
    Action::Camera(Motion::Side(DVec3::new(x, y, z)))
}

const MOVE: Option<&str> = Some("move mirror");

pub const BINDINGS: &[Binding] = bindings! {
    Window, Nothing [H => Action::ToggleHelp], "List the keys", Some("all keys");
    Window, Nothing [Escape => Action::Dismiss], "Close the list or a message", None;
    Window, Nothing [Tab => Action::ToggleOverlay], "Hide or show the panel", Some("panel");
    Window, Ctrl [Z => Action::Go(Undo), Y => Action::Go(Redo)], "Undo or redo", None;
    Window, CtrlShift [Z => Action::Go(Redo)], "Redo", None;
    Window, Shift [F5 => Action::RestartDevice], "Restart the graphics device", None;
    Window, Ctrl [Q => Action::Quit], "Quit", None;
    Files, Ctrl [O => Action::Choose(DialogPurpose::Open)], "Open", None;
    Files, CtrlShift [O => Action::Choose(DialogPurpose::Add)], "Add to the scene", None;
    Files, Nothing [F5 => Action::Reload], "Read every file again", None;
    Files, Ctrl [S => Action::SaveScene], "Save the scene", None;
    Files, CtrlShift [S => Action::Choose(DialogPurpose::SaveScene)], "Save the scene as", None;
    Files, Ctrl [E => Action::Choose(DialogPurpose::SaveFigure)], "Save a figure", None;
    Files, Nothing [F12 => Action::SavePicture], "Save a picture at once", None;
    Files, Ctrl [C => Action::CopyCommand], "Copy as a command", None;
    Camera, Nothing [Enter => Action::ResetCamera], "Reset the camera", Some("reset view");
    Camera, Nothing [F => Action::Camera(Motion::Fit)], "Fit everything in view", None;
    Camera, Nothing [Num1 => side(0.0, 0.0, 1.0), Num3 => side(1.0, 0.0, 0.0), Num7 => side(0.0, 1.0, 0.0)],
        "From the front, side or top", None;
    Camera, Ctrl [Num1 => side(0.0, 0.0, -1.0), Num3 => side(-1.0, 0.0, 0.0), Num7 => side(0.0, -1.0, 0.0)],
        "From the back, other side or below", None;
    Camera, Nothing [Num5 => Action::Edit(Edit::ToggleOrthographic)], "Orthographic or perspective", None;
    Camera, Nothing [X => Action::Edit(Edit::ToggleCut)], "Cut away the near half, or undo all cuts", Some("cut");
    Time, Nothing [Space => Action::TogglePause], "Pause or play", Some("pause");
    Mirror, Nothing [M => Action::Edit(Edit::NextShows)], "Show plain, contours or fireflies", Some("mirror mode");
    Mirror, Nothing [ArrowLeft => slide(DVec3::NEG_X), ArrowRight => slide(DVec3::X)], "Move along X", MOVE;
    Mirror, Nothing [ArrowDown => slide(DVec3::NEG_Y), ArrowUp => slide(DVec3::Y)], "Move along Y", MOVE;
    Mirror, Nothing [PageUp => slide(DVec3::NEG_Z), PageDown => slide(DVec3::Z)], "Move along Z", MOVE;
    Mirror, Shift [ArrowUp => turn(DVec3::NEG_X), ArrowDown => turn(DVec3::X)], "Turn about X", None;
    Mirror, Shift [ArrowLeft => turn(DVec3::NEG_Y), ArrowRight => turn(DVec3::Y)], "Turn about Y", None;
    Mirror, Shift [PageDown => turn(DVec3::NEG_Z), PageUp => turn(DVec3::Z)], "Turn about Z", None;
    Volumes, Nothing [Plus => Action::Edit(Edit::MoreSlices), Minus => Action::Edit(Edit::FewerSlices)],
        "More or fewer slices", Some("slices");
    Volumes, Nothing [B => Action::Edit(Edit::ToggleOutline)], "Show the box and slice polygons", None;
    Meshes, Nothing [S => Action::Edit(Edit::NextStyle)], "Shaded, lines or both", Some("style");
    Meshes, Nothing [C => Action::Edit(Edit::NextContourRule)], "Contour rule: auto, forward or eye", None;
    Meshes, Nothing [R => Action::Edit(Edit::NextRaster)], "Rasteriser: auto, hardware or scanline", None;
};

impl Binding {
    /// The labels of the binding's keys, modifiers first.
    pub fn caps(&self) -> Vec<&'static str> {
        self.held.caps().iter().copied().chain(self.keys.iter().map(|entry| cap(entry.0))).collect()
    }
}

fn cap(key: Key) -> &'static str {
    match key {
        Key::ArrowLeft => "←",
        Key::ArrowRight => "→",
        Key::ArrowUp => "↑",
        Key::ArrowDown => "↓",
        Key::PageUp => "PgUp",
        Key::PageDown => "PgDn",
        Key::Escape => "Esc",
        Key::Plus => "+",
        Key::Minus => "-",
        _ => key.name(),
    }
}

/// What `key` does with these modifiers.
pub fn find(key: Key, modifiers: Modifiers) -> Option<(&'static Binding, Action)> {
    // Many layouts put + above =, and need Shift for it; so Shift counts only where the table gives it a meaning.
    let key = if key == Key::Equals { Key::Plus } else { key };
    let candidates: &[Held] = match modifiers {
        Modifiers { alt: true, .. } => &[],
        _ if (modifiers.ctrl || modifiers.command) && modifiers.shift => &[Held::CtrlShift, Held::Ctrl],
        _ if modifiers.ctrl || modifiers.command => &[Held::Ctrl],
        Modifiers { shift: true, .. } => &[Held::Shift, Held::Nothing],
        _ => &[Held::Nothing],
    };
    let mut bindings = candidates.iter().flat_map(|held| BINDINGS.iter().filter(move |binding| binding.held == *held));
    bindings.find_map(|binding| Some((binding, binding.keys.iter().find(|entry| entry.0 == key)?.1)))
}

/// Returns the hint bar's entries for `scene`: each is a group of key labels, and their hint.
pub fn hints(scene: &Scene) -> Vec<(Vec<&'static str>, &'static str)> {
    let groups = BINDINGS.chunk_by(|one, next| one.hint == next.hint);
    let usable = groups.filter(|group| group[0].topic.lack(scene).is_none());
    usable.filter_map(|group| Some((group.iter().flat_map(Binding::caps).collect(), group[0].hint?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Demo;

    fn action(key: Key, modifiers: Modifiers) -> Option<Action> {
        find(key, modifiers).map(|found| found.1)
    }

    #[test]
    fn no_row_hides_another() {
        for binding in BINDINGS {
            let (shift, ctrl) = (binding.caps().contains(&"Shift"), binding.caps().contains(&COMMAND_KEY));
            for &(key, expected) in binding.keys {
                assert_eq!(action(key, Modifiers { shift, ctrl, ..Modifiers::NONE }), Some(expected), "{key:?}");
            }
        }
    }

    #[test]
    fn shift_counts_only_where_it_has_a_meaning_and_ctrl_and_alt_always() {
        let more = Some(Action::Edit(Edit::MoreSlices));
        assert_eq!(action(Key::Plus, Modifiers::SHIFT), more);
        assert_eq!(action(Key::Equals, Modifiers::NONE), more);
        assert_eq!(action(Key::Q, Modifiers::NONE), None);
        assert_eq!(action(Key::M, Modifiers::CTRL), None);
        assert_eq!(action(Key::Tab, Modifiers::ALT), None);
    }

    #[test]
    fn the_hints_name_only_keys_that_apply() {
        let caps = |demo: Demo| hints(&demo.scene()).into_iter().flat_map(|hint| hint.0).collect::<Vec<_>>().join(" ");
        assert_eq!(caps(Demo::Volume), "H Tab Enter X + -");
        assert_eq!(caps(Demo::Mirror), "H Tab Enter X Space M ← → ↓ ↑ PgUp PgDn S");
    }

    #[test]
    fn the_documentation_has_every_row() {
        let page = include_str!("../../../docs/keys.md");
        for binding in BINDINGS {
            let row = format!("| `{}` | {} |", binding.caps().join("` `").replace(COMMAND_KEY, "Ctrl"), binding.help);
            assert!(page.contains(&row), "docs/keys.md lacks {row}");
        }
    }
}
