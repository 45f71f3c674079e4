//! What keys and buttons ask for.

use crate::Demo;
use crate::viewer::editing::{Direction, Edit, Motion};
use crate::viewer::files::DialogPurpose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Edit(Edit),
    Camera(Motion),
    Go(Direction),
    /// Opens a file dialog.
    Choose(DialogPurpose),
    /// Asks where a missing file is, given its index among the missing files.
    Locate(usize),
    Demo(Demo),
    Clear,
    Reload,
    SaveScene,
    SavePicture,
    CopyCommand,
    RestartDevice,
    Quit,
    ToggleHelp,
    Dismiss,
    ToggleOverlay,
    TogglePause,
    ResetCamera,
}

impl Action {
    /// Whether holding the key down repeats the action.
    pub fn repeats(self) -> bool {
        use Edit::{FewerSlices, MoreSlices, MoveMirror, TurnMirror};
        matches!(self, Self::Edit(MoveMirror(_) | TurnMirror(_) | MoreSlices | FewerSlices) | Self::Go(_))
    }
}
