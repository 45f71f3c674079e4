//! Exporting a figure in the background. Its renderer shares the window's data, and takes turns on the device.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use crate::export::{Existing, Film, Format, Sequence};
use crate::formats::Notes;
use crate::viewer::background::{BackgroundTask, Waker};
use crate::{Assets, Error, Renderer, Result, Scene};

#[derive(Default)]
struct Progress {
    /// The fraction drawn so far, as the bits of an `f32`.
    share: AtomicU32,
    is_cancelled: AtomicBool,
}

pub struct Figure {
    pub path: PathBuf,
    progress: Arc<Progress>,
    background: BackgroundTask<Result<Notes>>,
}

impl Figure {
    pub fn start(path: PathBuf, scene: Scene, assets: Assets, mut renderer: Renderer, waker: &Waker) -> Result<Self> {
        let film = Film::new(&path, Format::of(&path).unwrap_or(Format::Png), Sequence::default(), 0..1)?;
        // The user has agreed to replace only a file that is there now.
        let film = film.with_existing(if path.exists() { Existing::Replace } else { Existing::Keep });
        if film.path_of(0) != path {
            return Err(Error::file(path, "a figure's name cannot hold a frame's number"));
        }
        renderer.set_tile_edge(renderer.gpu().profile().tuning.background_tile_edge);
        let progress = Arc::<Progress>::default();
        let shared = progress.clone();
        let report = move |share: f64| {
            shared.share.store((share as f32).to_bits(), Relaxed);
            if shared.is_cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
        };
        let background = BackgroundTask::start(waker, move || {
            film.write(&mut renderer, &scene, &assets, report)?;
            Ok(renderer.notices().into())
        });
        Ok(Self { path, progress, background })
    }

    /// Returns the elapsed time and, once drawing has begun, the fraction done.
    pub fn status(&self) -> (Duration, Option<f32>) {
        let share = f32::from_bits(self.progress.share.load(Relaxed));
        (self.background.since.elapsed(), (share > 0.0).then_some(share))
    }

    /// Stops the drawing after its current row of tiles. No file is written.
    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled.load(Relaxed)
    }

    /// Returns the renderer's warnings, if the figure is done within `timeout`.
    pub fn finish(&self, timeout: Duration) -> Option<Result<Notes>> {
        self.background.finish(timeout).map(Result::flatten)
    }
}
