//! Exporting a figure in the background. Its renderer shares the window's data, and takes turns on the device.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use glam::UVec2;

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

/// All that drawing a figure takes, besides a renderer.
struct Job {
    film: Film,
    scene: Scene,
    assets: Assets,
    /// Tiles round a few pixels differently, so a figure that is no larger than the window's picture is drawn whole.
    takes_small_tiles: bool,
    progress: Progress,
}

impl Job {
    fn start(self: &Arc<Self>, mut renderer: Renderer, waker: &Waker) -> BackgroundTask<Result<Notes>> {
        if self.takes_small_tiles {
            // A pixel of a mesh costs far less than one of a volume, and each tile has a fixed cost too.
            let edge = renderer.gpu().profile().tuning.background_tile_edge;
            renderer.set_tile_edge(if self.scene.volumes.is_empty() { 2 * edge } else { edge });
        }
        let job = self.clone();
        BackgroundTask::start(waker, move || {
            let report = |share: f64| {
                job.progress.share.store((share as f32).to_bits(), Relaxed);
                if job.progress.is_cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
            };
            job.film.write(&mut renderer, &job.scene, &job.assets, report)?;
            Ok(renderer.notices().into())
        })
    }
}

pub struct Figure {
    pub path: PathBuf,
    job: Arc<Job>,
    background: BackgroundTask<Result<Notes>>,
    has_restarted: bool,
}

impl Figure {
    /// `shown` is the size of the window's picture.
    pub fn start(
        path: PathBuf,
        scene: Scene,
        assets: Assets,
        shown: [u32; 2],
        renderer: Renderer,
        waker: &Waker,
    ) -> Result<Self> {
        let film = Film::new(&path, Format::of(&path).unwrap_or(Format::Png), Sequence::default(), 0..1)?;
        // The user has agreed to replace only a file that is there now.
        let film = film.with_existing(if path.exists() { Existing::Replace } else { Existing::Keep });
        if film.path_of(0) != path {
            return Err(Error::file(path, "a figure's name cannot hold a frame's number"));
        }
        let takes_small_tiles =
            UVec2::from(scene.picture_size()).element_product() > UVec2::from(shown).element_product();
        let job = Arc::new(Job { film, scene, assets, takes_small_tiles, progress: Progress::default() });
        Ok(Self { path, background: job.start(renderer, waker), job, has_restarted: false })
    }

    /// Draws the figure again on a new device, unless it was finished before the old one was lost. It does so only once,
    /// as the figure may be what loses the device.
    pub fn restart(&mut self, renderer: Renderer, waker: &Waker) {
        if std::mem::replace(&mut self.has_restarted, true) {
            return;
        }
        self.background = match self.finish(Duration::MAX) {
            Some(Ok(notices)) => BackgroundTask::start(waker, || Ok(notices)),
            _ => self.job.start(renderer, waker),
        };
    }

    /// Returns the elapsed time and, once drawing has begun, the fraction done.
    pub fn status(&self) -> (Duration, Option<f32>) {
        let share = f32::from_bits(self.job.progress.share.load(Relaxed));
        (self.background.since.elapsed(), (share > 0.0).then_some(share))
    }

    /// Stops the drawing after its current row of tiles. No file is written.
    pub fn cancel(&self) {
        self.job.progress.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.job.progress.is_cancelled.load(Relaxed)
    }

    /// Returns the renderer's warnings, if the figure is done within `timeout`.
    pub fn finish(&self, timeout: Duration) -> Option<Result<Notes>> {
        self.background.finish(timeout).map(Result::flatten)
    }
}
