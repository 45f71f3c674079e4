//! The viewer's files: choosing, loading, watching and saving them.

mod browser;
mod chooser;
mod command;
mod figure;
mod job;
mod loader;
mod opening;
mod phong_files;
mod purpose;
mod quitting;
mod revising;
mod saving;
mod source;
mod watcher;

use chooser::Chooser;
use figure::Figure;
use loader::Loader;
pub(super) use loader::Task;
pub(super) use purpose::Purpose;
use quitting::Parting;
use revising::Revision;
pub(super) use source::{SharedSource, name_of};
use watcher::Watcher;

use super::errand::Waker;

pub(super) struct Files {
    pub source: SharedSource,
    pub chooser: Chooser,
    pub loader: Loader,
    /// While one is being drawn.
    pub figure: Option<Figure>,
    watcher: Watcher,
    parting: Parting,
    last_revision: Option<Revision>,
    /// The missing file that the dialog asks for.
    locating: Option<std::path::PathBuf>,
}

impl Files {
    pub fn new(waker: &Waker) -> Self {
        Self {
            source: SharedSource::default(),
            chooser: Chooser::new(waker.clone()),
            loader: Loader::new(waker.clone()),
            figure: None,
            watcher: Watcher::new(waker.clone()),
            parting: Parting::default(),
            last_revision: None,
            locating: None,
        }
    }

    /// Whether a dialog waits for an answer.
    pub fn is_asking(&self) -> bool {
        self.chooser.is_open() || self.parting == Parting::Asking
    }
}
