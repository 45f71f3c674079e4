//! Loading, with a progress bar if it takes long and standard error is a terminal.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;
use crate::assets::Assets;
use crate::formats::{Notes, Progress};
use crate::scene::Scene;

const BAR_DELAY: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(80);

pub fn load(assets: &mut Assets, scene: &Scene, optional: &[PathBuf], progress: &Progress) -> Result<Notes> {
    let (loading, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let outlasts = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(BAR_DELAY) {
                let style = ProgressStyle::with_template("{spinner} Loading {wide_bar} {percent}%");
                let bar = ProgressBar::new(1).with_style(style.expect("the template is valid"));
                let bar = bar.with_finish(ProgressFinish::AndClear);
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
