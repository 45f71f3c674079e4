//! Reading files on another thread, one task at a time.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use super::job::LoadJob;
use super::source::Source;
use super::task::{Effect, LoadTask, Loaded};
use crate::cli::failure::{Failure, Outcome};
use crate::formats::Progress;
use crate::viewer::background::{BackgroundTask, Waker};
use crate::{Assets, Error, Scene};

struct Running {
    task: LoadTask,
    progress: Progress,
    background: BackgroundTask<Outcome<Loaded>>,
}

#[derive(Default)]
pub struct Loader {
    queue: VecDeque<LoadTask>,
    running: Option<Running>,
    /// Changed files whose reload failed or was cancelled. The next reload reads them too.
    unread: BTreeSet<PathBuf>,
    /// The file that the last task failed on, and that task.
    failed: Option<(PathBuf, LoadTask)>,
}

impl Loader {
    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    /// Returns the running task's caption, its elapsed time and, if known, the fraction done.
    pub fn status(&self) -> Option<(String, Duration, Option<f32>)> {
        let Running { task, progress, background } = self.running.as_ref()?;
        let [done, total] = progress.get();
        Some((task.caption(), background.since.elapsed(), (total > 0).then(|| (done as f32 / total as f32).min(1.0))))
    }

    /// The file that the last task failed on. It may not be part of the scene, and may not exist yet.
    pub fn failed_file(&self) -> Option<&PathBuf> {
        self.failed.as_ref().map(|failed| &failed.0)
    }

    /// Returns the failed task, if the file that it failed on is among `changed`.
    pub fn retry(&mut self, changed: &[PathBuf]) -> Option<LoadTask> {
        self.failed.take_if(|failed| changed.contains(&failed.0)).map(|failed| failed.1)
    }

    /// Forgets a failed task, unless it is a reload, so that a file does not open long after its error has gone.
    pub fn forget_failure(&mut self) {
        self.failed.take_if(|failed| !matches!(failed.1, LoadTask::Reload(_)));
    }

    pub fn push(&mut self, task: LoadTask) {
        match (self.queue.back_mut(), task) {
            // The files of one drop can arrive one by one, and files can change faster than they load.
            (Some(LoadTask::Add(queued)), LoadTask::Add(more))
            | (Some(LoadTask::Reload(queued)), LoadTask::Reload(more)) => queued.extend(more),
            (_, task) => self.queue.push_back(task),
        }
    }

    /// Drops all tasks. The running thread finishes reading, and its result is discarded.
    pub fn cancel(&mut self) {
        self.running = None;
        self.queue.clear();
    }

    /// Starts the next task, unless one is running.
    pub fn start(&mut self, scene: &Scene, assets: &Assets, source: &Source, selected_volume: usize, waker: &Waker) {
        if self.running.is_some() {
            return;
        }
        let Some(mut task) = self.queue.pop_front() else { return };
        if let LoadTask::Reload(changed) = &mut task {
            self.unread.extend(changed.drain(..));
            changed.extend(self.unread.iter().cloned());
        }
        let (scene, assets, source, progress) = (scene.clone(), assets.clone(), source.clone(), Progress::default());
        let job = LoadJob { scene, assets, source, selected_volume, progress: progress.clone() };
        let own = task.clone();
        self.running = Some(Running { task, progress, background: BackgroundTask::start(waker, || job.run(own)) });
    }

    /// The running task's result, if it comes within `timeout`.
    pub fn finish(&mut self, timeout: Duration) -> Option<Outcome<Loaded>> {
        let result = self.running.as_ref()?.background.finish(timeout)?.unwrap_or_else(|error| Err(error.into()));
        let task = self.running.take()?.task;
        match &result {
            Ok(Loaded { effect: Effect::Revise(..) | Effect::Replace(_), .. }) => {
                (self.unread, self.failed) = Default::default();
            }
            Err(Failure::Failed(Error::File { path, .. })) => self.failed = Some((path.clone(), task)),
            _ => {}
        }
        Some(result)
    }
}
