//! Reading files on another thread, one task at a time.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::job::Job;
use super::phong_files::PhongFiles;
use super::source::Source;
use super::{Waker, name_of};
use crate::app::args::Args;
use crate::app::window::errand::Errand;
use crate::app::window::history::Direction;
use crate::app::{Failure, Outcome};
use crate::formats::{Notes, Progress};
use crate::{Assets, Demo, Error, Scene};

#[derive(Clone)]
pub(in crate::app::window) enum Task {
    Arguments(Arc<Args>),
    Demo(Demo),
    /// In place of the scene.
    Open(Vec<PathBuf>),
    /// Transfer functions go to the volumes that come with them, or else to the selected one.
    Add(Vec<PathBuf>),
    Sky(PathBuf),
    /// Where a file of the scene has gone.
    Locate {
        missing: PathBuf,
        found: PathBuf,
    },
    Reload(Vec<PathBuf>),
    /// The data of a scene in the history, so as to go there.
    Fetch(Box<Scene>, Direction),
}

/// What a task does to the scene, which the user may have changed in the meantime.
pub(super) enum Effect {
    Replace(Source),
    /// The scene as it was before the task.
    Change(Scene),
    /// The source as it is now that these files have changed.
    Revise(Source, Vec<PathBuf>),
    Go(Direction),
}

pub(super) struct Loaded {
    /// The scene that the data was loaded for.
    pub wanted: Scene,
    pub effect: Effect,
    /// Those that the task applied.
    pub phong_files: PhongFiles,
    pub assets: Assets,
    pub notes: Notes,
}

struct Running {
    task: Task,
    progress: Progress,
    errand: Errand<Outcome<Loaded>>,
}

pub(in crate::app::window) struct Loader {
    queue: VecDeque<Task>,
    running: Option<Running>,
    /// Changed files whose reload failed or was stopped. The next one reads them too.
    unread: BTreeSet<PathBuf>,
    /// The file that the last task failed on, and that task.
    stalled: Option<(PathBuf, Task)>,
    waker: Waker,
}

impl Loader {
    pub fn new(waker: Waker) -> Self {
        Self { queue: VecDeque::new(), running: None, unread: BTreeSet::new(), stalled: None, waker }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    /// What is being loaded, for how long it has been, and what share of it is done if that is known.
    pub fn status(&self) -> Option<(String, Duration, Option<f32>)> {
        let Running { task, progress, errand } = self.running.as_ref()?;
        let [done, total] = progress.get();
        Some((task.caption(), errand.since.elapsed(), (total > 0).then(|| (done as f32 / total as f32).min(1.0))))
    }

    /// The file that the last task failed on. It may be none of the scene's, and may not exist yet.
    pub(super) fn awaited(&self) -> Option<&PathBuf> {
        self.stalled.as_ref().map(|stalled| &stalled.0)
    }

    /// The task to try again, now that these files have changed.
    pub(super) fn retry(&mut self, changed: &[PathBuf]) -> Option<Task> {
        self.stalled.take_if(|stalled| changed.contains(&stalled.0)).map(|stalled| stalled.1)
    }

    /// The scene's own files stay live. Anything else must not open out of the blue once its error has gone.
    pub(super) fn give_up(&mut self) {
        self.stalled.take_if(|stalled| !matches!(stalled.1, Task::Reload(_)));
    }

    pub fn push(&mut self, task: Task) {
        match (self.queue.back_mut(), task) {
            // The files of one drop can arrive one by one, and files can change faster than they load.
            (Some(Task::Add(queued)), Task::Add(more)) | (Some(Task::Reload(queued)), Task::Reload(more)) => {
                queued.extend(more)
            }
            (_, task) => self.queue.push_back(task),
        }
    }

    /// The thread reads on, and what it has read is dropped.
    pub fn cancel(&mut self) {
        self.running = None;
        self.queue.clear();
    }

    /// Starts the next task, unless one is running.
    pub(super) fn start(&mut self, scene: &Scene, assets: &Assets, source: &Source, selected_volume: usize) {
        let Some(mut task) = self.queue.pop_front_if(|_| self.running.is_none()) else { return };
        if let Task::Reload(changed) = &mut task {
            self.unread.extend(changed.drain(..));
            changed.extend(self.unread.iter().cloned());
        }
        let (scene, assets, source, progress) = (scene.clone(), assets.clone(), source.clone(), Progress::default());
        let (job, own) = (Job { scene, assets, source, selected_volume, progress: progress.clone() }, task.clone());
        self.running = Some(Running { task, progress, errand: Errand::start(&self.waker, || job.run(own)) });
    }

    /// The running task's result, if it comes within `patience`.
    pub(super) fn finish(&mut self, patience: Duration) -> Option<Outcome<Loaded>> {
        let result = self.running.as_ref()?.errand.finish(patience)?.unwrap_or_else(|error| Err(error.into()));
        let task = self.running.take()?.task;
        match &result {
            Ok(Loaded { effect: Effect::Revise(..) | Effect::Replace(_), .. }) => {
                (self.unread, self.stalled) = Default::default();
            }
            Err(Failure::Failed(Error::File { path, .. })) => self.stalled = Some((path.clone(), task)),
            _ => {}
        }
        Some(result)
    }
}

impl Task {
    fn caption(&self) -> String {
        let paths = match self {
            Self::Arguments(args) => &args.files[..],
            Self::Open(paths) | Self::Add(paths) | Self::Reload(paths) => paths,
            Self::Sky(path) | Self::Locate { found: path, .. } => std::slice::from_ref(path),
            Self::Demo(_) | Self::Fetch(..) => &[],
        };
        match paths {
            [] => "Loading".into(),
            [path] => format!("Loading {}", name_of(path)),
            _ => format!("Loading {} files", paths.len()),
        }
    }
}
