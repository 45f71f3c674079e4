//! Choosing, loading and watching files, and drawing a figure into one. Nothing here knows the viewer's state.

mod browser;
mod chooser;
pub mod command;
pub mod figure;
mod job;
mod loader;
mod phong_files;
pub mod purpose;
pub mod source;
pub mod task;
pub mod watcher;

use chooser::Chooser;
use figure::Figure;
use loader::Loader;
pub use purpose::DialogPurpose;
use source::Revision;
pub use source::{SharedSource, name_of};
pub use task::LoadTask;
use watcher::Watcher;

use super::background::Waker;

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

impl Files {
    pub fn new(waker: &Waker) -> Self {
        Self {
            source: SharedSource::default(),
            chooser: Chooser::new(waker.clone()),
            loader: Loader::new(waker.clone()),
            figure: None,
            watcher: Watcher::new(waker.clone()),
            last_revision: None,
            locating: None,
        }
    }
}
