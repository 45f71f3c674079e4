//! Drawing a figure while the window goes on. It has a device of its own, as a device does one thing at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use crate::app::window::errand::Errand;
use crate::app::window::message::Message;
use crate::app::window::viewer::Viewer;
use crate::export::{Existing, Film, Format, Sequence};
use crate::{Error, Gpu, Renderer, Result};

#[derive(Default)]
struct Shared {
    /// The bits of the share that is drawn.
    share: AtomicU32,
    is_stopped: AtomicBool,
}

pub(in crate::app::window) struct Figure {
    pub path: PathBuf,
    shared: Arc<Shared>,
    /// Gives where the figure falls short of the scene.
    errand: Errand<Result<Vec<String>>>,
}

impl Figure {
    /// For how long it has been drawn, and what share of it is done, once any is.
    pub fn status(&self) -> (Duration, Option<f32>) {
        let share = f32::from_bits(self.shared.share.load(Relaxed));
        (self.errand.since.elapsed(), (share > 0.0).then_some(share))
    }

    /// It ends with its next row of tiles, and writes nothing.
    pub fn stop(&self) {
        self.shared.is_stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.shared.is_stopped.load(Relaxed)
    }
}

impl Viewer {
    pub(super) fn start_figure(&mut self, path: PathBuf) -> Result<()> {
        let film = Film::new(&path, Format::of(&path).unwrap_or(Format::Png), Sequence::default(), 0..1)?;
        // The user has agreed to replace only a file that is there now.
        let film = film.with_existing(if path.exists() { Existing::Replace } else { Existing::Keep });
        if film.path_of(0) != path {
            return Err(Error::file(path, "a figure's name cannot hold a frame's number"));
        }
        let (mut scene, assets, shared) = (self.scene.clone(), self.assets.clone(), Arc::<Shared>::default());
        scene.picture.size = Some(self.figure_size());
        let watched = shared.clone();
        let progress = move |share: f64| {
            watched.share.store((share as f32).to_bits(), Relaxed);
            if watched.is_stopped.load(Relaxed) { Err(Error::Invalid("stopped".into())) } else { Ok(()) }
        };
        let errand = Errand::start(&self.waker, move || {
            let mut renderer = Renderer::new(Gpu::from_env()?);
            film.write(&mut renderer, &scene, &assets, progress).map(|()| renderer.notices().into())
        });
        self.files.figure = Some(Figure { path, shared, errand });
        Ok(())
    }

    /// Says how the figure went, if it is done within `patience`.
    pub fn finish_figure(&mut self, patience: Duration) -> Result<()> {
        let Some(figure) = &self.files.figure else { return Ok(()) };
        let Some(drawn) = figure.errand.finish(patience) else { return Ok(()) };
        let message = match drawn.flatten() {
            Err(_) if figure.is_stopped() => Ok(Message::news("The figure was not saved".into())),
            drawn => drawn.map(|notices| Message::saved(&figure.path, &notices)),
        };
        self.files.figure = None;
        message.map(|message| self.message = Some(message))
    }
}
