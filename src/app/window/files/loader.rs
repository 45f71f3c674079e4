//! Reading files on another thread, one task at a time.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::source::{Source, data_files, scene_file};
use super::{Purpose, Waker, name_of};
use crate::app::args::Args;
use crate::app::open::open_with;
use crate::app::window::errand::Errand;
use crate::app::window::history::Direction;
use crate::app::{Failure, Outcome};
use crate::assets::{read_scene, scene_of};
use crate::data::Part;
use crate::formats::{self, Notes, Progress};
use crate::scene::{Color, SkyObject, VolumeObject};
use crate::{Assets, Demo, Error, Result, Scene};

#[derive(Clone)]
pub(in crate::app::window) enum Task {
    Arguments(Arc<Args>),
    Demo(Demo),
    /// In place of the scene.
    Open(Vec<PathBuf>),
    /// Transfer functions go to the volumes that come with them, or else to the selected one.
    Add(Vec<PathBuf>),
    Sky(PathBuf),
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
            Self::Sky(path) => std::slice::from_ref(path),
            Self::Demo(_) | Self::Fetch(..) => &[],
        };
        match paths {
            [] => "Loading".into(),
            [path] => format!("Loading {}", name_of(path)),
            _ => format!("Loading {} files", paths.len()),
        }
    }
}

/// The viewer as it was when a task started.
struct Job {
    scene: Scene,
    assets: Assets,
    source: Source,
    selected_volume: usize,
    progress: Progress,
}

impl Job {
    fn run(mut self, mut task: Task) -> Outcome<Loaded> {
        let (mut notes, mut first_new_mesh) = (Notes::new(), None);
        let presets = match &mut task {
            Task::Add(paths) => paths.extract_if(.., |path| Purpose::OpenPreset.accepts(path)).collect(),
            _ => Vec::new(),
        };
        // Only the files of the scene are watched, so any other data may be stale.
        let open = data_files(&self.scene);
        self.assets.forget(|known| !open.iter().any(|path| path == known) || presets.iter().any(|path| path == known));
        let replace = |source: Source| (source.as_read.clone(), Effect::Replace(source));
        let change = |after: Scene| (after, Effect::Change(self.scene.clone()));
        let mut after = self.scene.clone();
        let (mut wanted, effect) = match task {
            Task::Arguments(args) => {
                let as_read;
                (as_read, notes) = open_with(&args, &mut self.assets, &self.progress)?;
                let source = Source::new(&args.files, as_read);
                replace(Source { is_demo: args.files.is_empty(), arguments: Some(args), ..source })
            }
            Task::Demo(demo) => replace(Source { as_read: demo.scene(), is_demo: true, ..Source::default() }),
            Task::Add(paths) if paths.is_empty() => change(after),
            Task::Add(paths) if !self.source.is_demo && !after.is_empty() && scene_file(&paths).is_none() => {
                let added = scene_of(&one_for_each_series(paths), false)?;
                first_new_mesh = Some(if after.volumes.is_empty() { 0 } else { after.meshes.len() });
                after.meshes.extend(added.meshes);
                after.volumes.extend(added.volumes);
                change(after)
            }
            Task::Open(paths) | Task::Add(paths) => {
                let scene = scene_of(&one_for_each_series(paths.clone()), false)?;
                // Files that came with a scene file count as the user's own additions, which a reload keeps.
                let mut source = Source::new(&paths, scene.clone());
                first_new_mesh = source.file.is_none().then_some(0);
                source.as_read = source.in_file.clone().unwrap_or(source.as_read);
                (scene, Effect::Replace(source))
            }
            Task::Sky(path) => change(Scene { sky: Some(SkyObject { path }), ..after }),
            Task::Reload(changed) => {
                self.assets.forget(|known| changed.iter().any(|path| path == known));
                let is_revised = self.source.documents().iter().any(|document| changed.contains(document));
                let revised = match (&self.source.arguments, &self.source.file) {
                    (Some(args), _) if is_revised => open_with(args, &mut self.assets, &self.progress)?.0,
                    (None, Some(file)) if is_revised => read_scene(file)?,
                    _ => self.source.as_read.clone(),
                };
                let wanted = after.rebased(&self.source.as_read, &revised);
                let in_file = match &self.source.file {
                    Some(file) if is_revised => read_scene(file).ok(),
                    _ => self.source.in_file,
                };
                let source = Source { as_read: revised, in_file, ..self.source };
                (wanted, Effect::Revise(source, changed))
            }
            Task::Fetch(scene, direction) => (*scene, Effect::Go(direction)),
        };
        let first_new_volume = if matches!(effect, Effect::Replace(_)) { 0 } else { self.scene.volumes.len() };
        hand_out(&presets, &mut wanted.volumes, first_new_volume, self.selected_volume)?;
        notes.extend(self.assets.load_with_progress(&wanted, &self.progress)?);
        self.assets.measure_volumes(&wanted);
        if let Some(first) = first_new_mesh {
            set_off_from_scans(&mut wanted, first, &self.assets);
        }
        // The history holds no data, so memory goes by what is open now.
        let in_use = [data_files(&wanted), if matches!(effect, Effect::Go(_)) { open } else { Vec::new() }];
        self.assets.forget(|known| !in_use.iter().flatten().any(|path| path == known));
        Ok(Loaded { wanted, effect, assets: self.assets, notes })
    }
}

/// Gives the new volumes a transfer function each, in turn. If none is new, it is for the selected one.
fn hand_out(presets: &[PathBuf], volumes: &mut [VolumeObject], first_new: usize, selected: usize) -> Result<()> {
    let Some(first) = presets.first() else { return Ok(()) };
    let takers = if first_new < volumes.len() { first_new..volumes.len() } else { selected..selected + 1 };
    let takers = volumes.get_mut(takers).ok_or_else(|| Error::file(first, "there is no volume for it"))?;
    for (volume, preset) in takers.iter_mut().zip(presets.iter().cycle()) {
        (volume.transfer, volume.points) = (Some(preset.clone()), None);
    }
    Ok(())
}

/// A mesh with no colour of its own has that of bone, and would be lost in a scan.
fn set_off_from_scans(scene: &mut Scene, first: usize, assets: &Assets) {
    const COLORS: [Color; 4] =
        [Color::rgb8(92, 170, 235), Color::rgb8(96, 204, 140), Color::rgb8(226, 104, 170), Color::rgb8(158, 128, 240)];
    let is_plain = |part: &Part| part.color.is_none() && part.texture.is_none() && part.mesh.colors().is_none();
    for (mesh, color) in scene.meshes.iter_mut().zip(COLORS.into_iter().cycle()).skip(first) {
        if !scene.volumes.is_empty() && assets.model(&mesh.path).is_ok_and(|model| model.parts.iter().all(is_plain)) {
            mesh.color.get_or_insert(color);
        }
    }
}

/// Any one DICOM slice opens its whole series, so of the slices in one folder only the first counts.
fn one_for_each_series(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut folders = BTreeSet::new();
    paths.retain(|path| !formats::is_dicom_slice(path) || folders.insert(path.parent().map(Path::to_owned)));
    paths
}
