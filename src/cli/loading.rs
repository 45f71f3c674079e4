//! Loading, with a progress bar if it takes long and standard error is a terminal.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::terminal::progress_bar;
use crate::formats::{Notes, Progress};
use crate::{Assets, Result, Scene};

const BAR_DELAY: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(80);

pub fn load(assets: &mut Assets, scene: &Scene, optional: &[PathBuf], progress: &Progress) -> Result<Notes> {
    let (loading, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let outlasts = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(BAR_DELAY) {
                let bar = progress_bar("{spinner} Loading {wide_bar} {percent}%", 1);
                while outlasts(REDRAW) {
                    let [done, total] = progress.get();
                    bar.set_length(total.max(1));
                    bar.set_position(done);
                    bar.tick();
                }
            }
        });
        // The bar ends when this is dropped.
        let _loading = loading;
        assets.load_with_progress(scene, optional, progress)
    })
}
