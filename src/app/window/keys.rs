//! The one table of keys. It decides what they do, and the overlay prints it.

use egui::{Key, Modifiers};
use glam::DVec3;

use super::edit::Edit;
use super::viewer::Request;
use crate::Scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Edit(Edit),
    Request(Request),
    ToggleHelp,
    CloseHelp,
    ToggleOverlay,
    TogglePause,
    ResetCamera,
}

impl Action {
    /// Whether holding the key down does it again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Edit(Edit::MoveMirror(_) | Edit::TurnMirror(_) | Edit::MoreSlices | Edit::FewerSlices))
    }
}

/// What a key acts on. The help has a section for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Topic {
    Window,
    Camera,
    Time,
    Mirror,
    Volumes,
    Meshes,
}

impl Topic {
    /// Why this topic's keys do nothing in `scene`.
    pub fn lack(self, scene: &Scene) -> Option<&'static str> {
        match self {
            Self::Window | Self::Camera => None,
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
}

/// One line of the help: a key, or a pair with opposite effects.
pub(super) struct Binding {
    pub topic: Topic,
    held: Held,
    keys: &'static [(Key, Action)],
    pub help: &'static str,
    /// A word or two for the bar that is always on screen. Neighbours with the same hint share an entry.
    pub hint: Option<&'static str>,
}

/// Each row is: topic, held key, keys with their actions, help, and hint if any.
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

const MOVE: Option<&str> = Some("move mirror (Shift: turn)");

pub(super) const BINDINGS: &[Binding] = bindings! {
    Window, Nothing [H => Action::ToggleHelp], "List the keys", Some("all keys");
    Window, Nothing [Escape => Action::CloseHelp], "Close the list", None;
    Window, Nothing [Tab => Action::ToggleOverlay], "Hide or show the overlay", None;
    Window, Nothing [F12 => Action::Request(Request::SavePicture)], "Save a picture", None;
    Window, Ctrl [Q => Action::Request(Request::Quit)], "Quit", None;
    Camera, Nothing [Enter => Action::ResetCamera], "Reset the camera", Some("reset view");
    Time, Nothing [Space => Action::TogglePause], "Pause or play", Some("pause or play");
    Mirror, Nothing [M => Action::Edit(Edit::NextShows)], "Show plain, contours or fireflies", Some("mirror mode");
    Mirror, Nothing [ArrowLeft => slide(DVec3::NEG_X), ArrowRight => slide(DVec3::X)], "Move along X", MOVE;
    Mirror, Nothing [ArrowDown => slide(DVec3::NEG_Y), ArrowUp => slide(DVec3::Y)], "Move along Y", MOVE;
    Mirror, Nothing [PageUp => slide(DVec3::NEG_Z), PageDown => slide(DVec3::Z)], "Move along Z", MOVE;
    Mirror, Shift [ArrowUp => turn(DVec3::NEG_X), ArrowDown => turn(DVec3::X)], "Turn about X", None;
    Mirror, Shift [ArrowLeft => turn(DVec3::NEG_Y), ArrowRight => turn(DVec3::Y)], "Turn about Y", None;
    Mirror, Shift [PageDown => turn(DVec3::NEG_Z), PageUp => turn(DVec3::Z)], "Turn about Z", None;
    Volumes, Nothing [Plus => Action::Edit(Edit::MoreSlices), Minus => Action::Edit(Edit::FewerSlices)],
        "More or fewer slices", Some("slices");
    Volumes, Nothing [B => Action::Edit(Edit::ToggleOutline)], "Show the box and slice polygons", Some("box and polygons");
    Meshes, Nothing [S => Action::Edit(Edit::NextStyle)], "Shaded, lines or both", Some("style");
    Meshes, Nothing [C => Action::Edit(Edit::NextContourRule)], "Contour rule: auto, forward or eye", None;
    Meshes, Nothing [R => Action::Edit(Edit::NextRaster)], "Rasteriser: auto, hardware or scanline", Some("rasteriser");
};

impl Binding {
    /// What is written on its keys, the held one first.
    pub fn caps(&self) -> Vec<&'static str> {
        let held = match self.held {
            Held::Nothing => None,
            Held::Shift => Some("Shift"),
            Held::Ctrl => Some("Ctrl"),
        };
        held.into_iter().chain(self.keys.iter().map(|entry| cap(entry.0))).collect()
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
pub(super) fn find(key: Key, modifiers: Modifiers) -> Option<(&'static Binding, Action)> {
    // Many layouts put + above =, and need Shift for it; so Shift counts only where the table gives it a meaning.
    let key = if key == Key::Equals { Key::Plus } else { key };
    let candidates: &[Held] = match modifiers {
        Modifiers { alt: true, .. } => &[],
        Modifiers { ctrl: true, .. } | Modifiers { command: true, .. } => &[Held::Ctrl],
        Modifiers { shift: true, .. } => &[Held::Shift, Held::Nothing],
        _ => &[Held::Nothing],
    };
    let mut bindings = candidates.iter().flat_map(|held| BINDINGS.iter().filter(move |binding| binding.held == *held));
    bindings.find_map(|binding| Some((binding, binding.keys.iter().find(|entry| entry.0 == key)?.1)))
}

/// The keys worth naming at all times in `scene`, each group with its hint.
pub(super) fn hints(scene: &Scene) -> Vec<(Vec<&'static str>, &'static str)> {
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
            let (shift, ctrl) = (binding.held == Held::Shift, binding.held == Held::Ctrl);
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
        assert_eq!(action(Key::S, Modifiers::CTRL), None);
        assert_eq!(action(Key::Tab, Modifiers::ALT), None);
    }

    #[test]
    fn the_hints_name_only_keys_that_apply() {
        let caps = |demo: Demo| hints(&demo.scene()).into_iter().flat_map(|hint| hint.0).collect::<Vec<_>>().join(" ");
        assert_eq!(caps(Demo::Volume), "H Enter + - B");
        assert_eq!(caps(Demo::Mirror), "H Enter Space M ← → ↓ ↑ PgUp PgDn S R");
    }

    #[test]
    fn the_documentation_has_every_row() {
        let page = include_str!("../../../docs/keys.md");
        for binding in BINDINGS {
            let row = format!("| `{}` | {} |", binding.caps().join("` `"), binding.help);
            assert!(page.contains(&row), "docs/keys.md lacks {row}");
        }
    }
}
