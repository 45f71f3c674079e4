//! The viewer's files: choosing, loading, watching and saving them.

mod browser;
mod chooser;
mod command;
mod loader;
mod opening;
mod purpose;
mod quitting;
mod saving;
mod source;
mod watcher;

use std::sync::Arc;

use chooser::Chooser;
use loader::Loader;
pub(super) use loader::Task;
pub(super) use purpose::Purpose;
use quitting::Parting;
pub(super) use saving::unused_name;
pub(super) use source::{SharedSource, name_of};
use watcher::Watcher;

/// Has the window draw a frame, from any thread.
pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Files {
    pub source: SharedSource,
    pub chooser: Chooser,
    pub loader: Loader,
    watcher: Watcher,
    parting: Parting,
}

impl Files {
    pub fn new(waker: Waker) -> Self {
        Self {
            source: SharedSource::default(),
            chooser: Chooser::new(waker.clone()),
            loader: Loader::new(waker.clone()),
            watcher: Watcher::new(waker),
            parting: Parting::default(),
        }
    }

    /// Whether a dialog waits for an answer.
    pub fn is_asking(&self) -> bool {
        self.chooser.is_open() || self.parting == Parting::Asking
    }
}
