//! Reading files on another thread, one task at a time.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::source::{Source, data_files, scene_file};
use super::{Waker, name_of};
use crate::app::Outcome;
use crate::app::args::Args;
use crate::app::open::open_with;
use crate::app::window::history::Direction;
use crate::assets::{read_scene, scene_of};
use crate::data::Part;
use crate::formats::{self, Notes, Progress};
use crate::scene::{Color, SkyObject};
use crate::{Assets, Demo, Error, Scene};

pub(in crate::app::window) enum Task {
    Arguments(Arc<Args>),
    Demo(Demo),
    /// In place of the scene.
    Open(Vec<PathBuf>),
    Add(Vec<PathBuf>),
    /// For the volume of this number.
    Preset(usize, PathBuf),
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
    caption: String,
    progress: Progress,
    since: Instant,
    result: Receiver<Outcome<Loaded>>,
}

pub(in crate::app::window) struct Loader {
    queue: VecDeque<Task>,
    running: Option<Running>,
    /// Changed files whose reload failed or was stopped. The next one reads them too.
    unread: BTreeSet<PathBuf>,
    waker: Waker,
}

impl Loader {
    pub fn new(waker: Waker) -> Self {
        Self { queue: VecDeque::new(), running: None, unread: BTreeSet::new(), waker }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    /// What is being loaded, for how long it has been, and what share of it is done if that is known.
    pub fn status(&self) -> Option<(&str, Duration, Option<f32>)> {
        let Running { caption, progress, since, .. } = self.running.as_ref()?;
        let [done, total] = progress.get();
        Some((caption, since.elapsed(), (total > 0).then(|| (done as f32 / total as f32).min(1.0))))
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
    pub(super) fn start(&mut self, scene: &Scene, assets: &Assets, source: &Source) {
        let Some(mut task) = self.queue.pop_front_if(|_| self.running.is_none()) else { return };
        if let Task::Reload(changed) = &mut task {
            self.unread.extend(changed.drain(..));
            changed.extend(self.unread.iter().cloned());
        }
        let (progress, (sender, result)) = (Progress::default(), channel());
        let job =
            Job { scene: scene.clone(), assets: assets.clone(), source: source.clone(), progress: progress.clone() };
        self.running = Some(Running { caption: task.caption(), progress, since: Instant::now(), result });
        let waker = self.waker.clone();
        std::thread::spawn(move || {
            if sender.send(job.run(task)).is_ok() {
                waker();
            }
        });
    }

    /// The running task's result, if it comes within `patience`.
    pub(super) fn finish(&mut self, patience: Duration) -> Option<Outcome<Loaded>> {
        let result = match self.running.as_ref()?.result.recv_timeout(patience) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Err(Error::Invalid("the reader stopped unexpectedly".into()).into()),
        };
        self.running = None;
        if let Ok(Loaded { effect: Effect::Revise(..), .. }) = result {
            self.unread.clear();
        }
        Some(result)
    }
}

impl Task {
    fn caption(&self) -> String {
        let paths = match self {
            Self::Arguments(args) => &args.files[..],
            Self::Open(paths) | Self::Add(paths) | Self::Reload(paths) => paths,
            Self::Preset(_, path) | Self::Sky(path) => std::slice::from_ref(path),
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
    progress: Progress,
}

impl Job {
    fn run(mut self, task: Task) -> Outcome<Loaded> {
        let (mut notes, mut first_new_mesh) = (Notes::new(), None);
        // Only the files of the scene are watched, so any other data may be stale.
        let open = data_files(&self.scene);
        self.assets.forget(|known| !open.iter().any(|path| path == known));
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
            Task::Preset(index, path) => {
                let volume =
                    after.volumes.get_mut(index).ok_or_else(|| Error::file(&path, "there is no volume for it"))?;
                self.assets.forget(|known| known == path);
                (volume.transfer, volume.points) = (Some(path), None);
                change(after)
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
