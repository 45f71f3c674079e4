//! What a task does on its thread: it works out the new scene, and loads that scene's data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::loader::{Effect, Loaded};
use super::phong_files::PhongFiles;
use super::source::{Source, data_files};
use super::{Purpose, Task};
use crate::app::Outcome;
use crate::app::open::open_with;
use crate::assets::{read_scene, scene_file, scene_of};
use crate::data::Part;
use crate::formats::{self, Notes, Progress};
use crate::scene::{Color, SkyObject, VolumeObject};
use crate::{Assets, Error, Result, Scene};

/// The viewer as it was when a task started.
pub(super) struct Job {
    pub scene: Scene,
    pub assets: Assets,
    pub source: Source,
    pub selected_volume: usize,
    pub progress: Progress,
}

impl Job {
    pub fn run(mut self, mut task: Task) -> Outcome<Loaded> {
        let (mut notes, mut first_new_mesh) = (Notes::new(), None);
        let (mut presets, mut phong_files) = (Vec::new(), PhongFiles::default());
        if let Task::Add(paths) | Task::Open(paths) = &mut task {
            presets = paths.extract_if(.., |path| Purpose::OpenPreset.accepts(path)).collect();
            phong_files = PhongFiles::take_from(paths)?;
        }
        let optional = self.optional_paths(&task);
        // Only the files of the scene are watched, so any other data may be stale.
        let open = data_files(&self.scene);
        self.assets.forget(|known| !open.iter().any(|path| path == known) || presets.iter().any(|path| path == known));
        let replace = |source: Source| (source.as_read.clone(), Effect::Replace(source));
        let change = |after: Scene| (after, Effect::Change(self.scene.clone()));
        let mut after = self.scene.clone();
        let (mut wanted, mut effect) = match task {
            Task::Arguments(args) => {
                let as_read;
                (as_read, notes) = open_with(&args, &mut self.assets, &optional, &self.progress)?;
                let source = Source::new(&args.files, as_read);
                replace(Source { is_demo: args.files.is_empty(), arguments: Some(args), ..source })
            }
            Task::Demo(demo) => replace(Source { as_read: demo.scene(), is_demo: true, ..Source::default() }),
            Task::Add(paths) | Task::Open(paths) if paths.is_empty() => change(after),
            // An object that comes with its camera is a scene of its own.
            Task::Add(paths)
                if !self.source.is_demo
                    && !after.is_empty()
                    && scene_file(&paths).is_none()
                    && !phong_files.has_camera() =>
            {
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
                // A camera or a light may have come before its object.
                if (after.is_empty() || self.source.is_demo) && source.file.is_none() {
                    phong_files = phong_files.or(&self.source.phong_files);
                }
                (scene, Effect::Replace(source))
            }
            Task::Sky(path) => change(Scene { sky: Some(SkyObject { path }), ..after }),
            Task::Locate { missing, found } => {
                notes.extend(relocate(&mut after, &missing, &found, &self.assets));
                change(after)
            }
            Task::Reload(changed) => {
                self.assets.forget(|known| changed.iter().any(|path| path == known));
                let mut source = self.source.clone();
                if source.documents().iter().any(|document| changed.contains(document)) {
                    source.as_read = revision(&source, &mut self.assets, &optional, &self.progress)?;
                    source.note_file();
                }
                (after.rebased(&self.source.as_read, &source.as_read), Effect::Revise(source, changed))
            }
            Task::Fetch(scene, direction) => (*scene, Effect::Go(direction)),
        };
        let is_replaced = matches!(effect, Effect::Replace(_));
        let first_new_volume = if is_replaced { 0 } else { self.scene.volumes.len() };
        hand_out(&presets, &mut wanted.volumes, first_new_volume, self.selected_volume)?;
        notes.extend(self.assets.load_with_progress(&wanted, &optional, &self.progress)?);
        self.assets.measure_volumes(&wanted);
        if let Some(first) = first_new_mesh {
            set_off_from_scans(&mut wanted, first, &self.assets);
        }
        let older = if is_replaced { Source::default() } else { self.source };
        phong_files.apply(&older.phong_files, older.arguments.as_deref(), &mut wanted, &self.assets, &mut notes)?;
        if let Effect::Replace(source) = &mut effect
            && source.file.is_none()
        {
            source.unedited = wanted.clone();
        }
        // The history holds no data, so memory goes by what is open now.
        let in_use = [data_files(&wanted), if matches!(effect, Effect::Go(_)) { open } else { Vec::new() }];
        self.assets.forget(|known| !in_use.iter().flatten().any(|path| path == known));
        Ok(Loaded { wanted, effect, phong_files, assets: self.assets, notes })
    }

    /// The files that the scene may open without: those that are missing already, and those that only a scene names.
    /// A file that the user has just chosen must load, and so must one whose data is on screen, which is kept otherwise.
    fn optional_paths(&self, task: &Task) -> Vec<PathBuf> {
        let in_scene_file =
            |file: Option<PathBuf>| data_files(&file.and_then(|file| read_scene(&file).ok()).unwrap_or_default());
        let (missing, shown): (Vec<_>, Vec<_>) =
            data_files(&self.scene).into_iter().partition(|path| self.assets.is_missing(path));
        let (named, chosen) = match task {
            Task::Arguments(args) => (in_scene_file(scene_file(&args.files)), &args.files[..]),
            Task::Open(paths) | Task::Add(paths) => (in_scene_file(scene_file(paths)), &paths[..]),
            Task::Reload(_) => (in_scene_file(self.source.file.clone()), &shown[..]),
            Task::Fetch(scene, _) => (data_files(scene), &[][..]),
            Task::Sky(path) | Task::Locate { found: path, .. } => (Vec::new(), std::slice::from_ref(path)),
            Task::Demo(_) => (Vec::new(), &[][..]),
        };
        missing.into_iter().chain(named).filter(|path| !chosen.contains(path)).collect()
    }
}

/// The scene that the files and options of `source` make now.
fn revision(source: &Source, assets: &mut Assets, optional: &[PathBuf], progress: &Progress) -> Outcome<Scene> {
    // A shell empties the file before the program that is to fill it starts.
    if let Some(file) = &source.file
        && formats::read_text(file)?.trim().is_empty()
        && !source.text.trim().is_empty()
    {
        return Err(Error::file(file, "the file is empty, so the scene is kept as it was").into());
    }
    Ok(match (&source.arguments, &source.file) {
        (Some(args), _) => open_with(args, assets, optional, progress)?.0,
        (None, Some(file)) => read_scene(file)?,
        (None, None) => source.as_read.clone(),
    })
}

/// Puts `found` in the place of `missing`. Other missing files of the same folder that lie beside it have moved with it,
/// and each gets a note.
fn relocate(scene: &mut Scene, missing: &Path, found: &Path, assets: &Assets) -> Notes {
    let mut notes = BTreeSet::new();
    for path in scene.paths_mut().filter(|path| assets.is_missing(path)) {
        let beside = found.with_file_name(path.file_name().unwrap_or_default());
        if path == missing {
            *path = found.into();
        } else if path.parent() == missing.parent() && beside != *path && beside.exists() {
            notes.insert(format!("{} is used for the missing {}.", beside.display(), path.display()));
            *path = beside;
        }
    }
    notes.into_iter().collect()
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
