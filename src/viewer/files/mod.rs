//! Choosing, loading and watching files, and drawing a figure into one. Nothing here knows the viewer's state.

mod browser;
mod chooser;
mod command;
mod figure;
mod job;
mod loader;
mod phong_files;
mod purpose;
mod source;
mod task;
pub mod watcher;

use chooser::Chooser;
pub use command::command;
pub use figure::Figure;
use loader::Loader;
pub use purpose::DialogPurpose;
pub use source::{Revision, SharedSource, Source, data_files, name_of};
pub use task::{Effect, LoadTask, Loaded};
use watcher::Watcher;

#[derive(Default)]
pub struct Files {
    pub source: SharedSource,
    pub chooser: Chooser,
    pub loader: Loader,
    /// The figure that is being drawn.
    pub figure: Option<Figure>,
    pub watcher: Watcher,
    pub last_revision: Option<Revision>,
    /// The missing file that the dialog asks for.
    pub locating: Option<std::path::PathBuf>,
}
