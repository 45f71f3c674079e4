//! The background half of a load: working out the new scene, and loading its data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::phong_files::PhongFiles;
use super::purpose::DialogPurpose;
use super::source::{Source, data_files};
use super::task::{Effect, LoadTask, Loaded};
use crate::assets::{read_scene, scene_file, scene_of};
use crate::cli::failure::Outcome;
use crate::cli::open::open_with;
use crate::data::Part;
use crate::formats::{self, Notes, Progress};
use crate::scene::{Color, SkyObject, VolumeObject};
use crate::{Assets, Error, Result, Scene};

/// A snapshot of the viewer from when a task started.
pub struct LoadJob {
    pub scene: Scene,
    pub assets: Assets,
    pub source: Source,
    pub selected_volume: usize,
    pub progress: Progress,
}

impl LoadJob {
    pub fn run(mut self, mut task: LoadTask) -> Outcome<Loaded> {
        let (mut notes, mut first_new_mesh) = (Notes::new(), None);
        let (mut presets, mut phong_files) = (Vec::new(), PhongFiles::default());
        if let LoadTask::Add(paths) | LoadTask::Open(paths) = &mut task {
            presets = paths.extract_if(.., |path| DialogPurpose::OpenPreset.accepts(path)).collect();
            phong_files = PhongFiles::take_from(paths)?;
        }
        let optional = self.optional_paths(&task);
        // Only the scene's files are watched, so any other cached data may be stale.
        let open = data_files(&self.scene);
        self.assets.forget(|known| !open.iter().any(|path| path == known) || presets.iter().any(|path| path == known));
        let replace = |source: Source| (source.as_read.clone(), Effect::Replace(source));
        let change = |after: Scene| (after, Effect::Change(self.scene.clone()));
        let mut after = self.scene.clone();
        let (mut wanted, mut effect) = match task {
            LoadTask::Arguments(args) => {
                let as_read;
                (as_read, notes) = open_with(&args, &mut self.assets, &optional, &self.progress)?;
                let source = Source::new(&args.files, as_read);
                replace(Source { is_demo: args.files.is_empty(), arguments: Some(args), ..source })
            }
            LoadTask::Demo(demo) => replace(Source { as_read: demo.scene(), is_demo: true, ..Source::default() }),
            LoadTask::Add(paths) | LoadTask::Open(paths) if paths.is_empty() => change(after),
            // Files that come with a camera file replace the scene instead, in the next arm.
            LoadTask::Add(paths)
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
            LoadTask::Open(paths) | LoadTask::Add(paths) => {
                let scene = scene_of(&one_for_each_series(paths.clone()), false)?;
                // Files that came with a scene file count as the user's own additions, which a reload keeps.
                let mut source = Source::new(&paths, scene.clone());
                first_new_mesh = source.file.is_none().then_some(0);
                source.as_read = source.in_file.clone().unwrap_or(source.as_read);
                // A camera or light file may have been opened before the object that it is for.
                if (after.is_empty() || self.source.is_demo) && source.file.is_none() {
                    phong_files = phong_files.or(&self.source.phong_files);
                }
                (scene, Effect::Replace(source))
            }
            LoadTask::Sky(path) => change(Scene { sky: Some(SkyObject { path }), ..after }),
            LoadTask::Locate { missing, found } => {
                notes.extend(relocate(&mut after, &missing, &found, &self.assets));
                change(after)
            }
            LoadTask::Reload(changed) => {
                self.assets.forget(|known| changed.iter().any(|path| path == known));
                let mut source = self.source.clone();
                if source.documents().iter().any(|document| changed.contains(document)) {
                    source.as_read = revision(&source, &mut self.assets, &optional, &self.progress)?;
                    source.note_file();
                }
                (after.rebased(&self.source.as_read, &source.as_read), Effect::Revise(source, changed))
            }
            LoadTask::Fetch(scene, direction) => (*scene, Effect::Go(direction)),
        };
        let is_replaced = matches!(effect, Effect::Replace(_));
        let first_new_volume = if is_replaced { 0 } else { self.scene.volumes.len() };
        assign_presets(&presets, &mut wanted.volumes, first_new_volume, self.selected_volume)?;
        notes.extend(self.assets.load_with_progress(&wanted, &optional, &self.progress)?);
        self.assets.measure_volumes(&wanted);
        if let Some(first) = first_new_mesh {
            color_against_scans(&mut wanted, first, &self.assets);
        }
        let older = if is_replaced { Source::default() } else { self.source };
        phong_files.apply(&older.phong_files, older.arguments.as_deref(), &mut wanted, &self.assets, &mut notes)?;
        if let Effect::Replace(source) = &mut effect
            && source.file.is_none()
        {
            source.unedited = wanted.clone();
        }
        // Free unused data. The undo history holds none, so memory use depends only on what is open now.
        let in_use = [data_files(&wanted), if matches!(effect, Effect::Go(_)) { open } else { Vec::new() }];
        self.assets.forget(|known| !in_use.iter().flatten().any(|path| path == known));
        Ok(Loaded { wanted, effect, phong_files, assets: self.assets, notes })
    }

    /// Returns the files that may fail to load: those already missing, and those named only by a scene. A file that the
    /// user has just chosen must load. So must one that is on screen, so that a failed reload keeps its old data.
    fn optional_paths(&self, task: &LoadTask) -> Vec<PathBuf> {
        let in_scene_file =
            |file: Option<PathBuf>| data_files(&file.and_then(|file| read_scene(&file).ok()).unwrap_or_default());
        let (missing, shown): (Vec<_>, Vec<_>) =
            data_files(&self.scene).into_iter().partition(|path| self.assets.is_missing(path));
        let (named, chosen) = match task {
            LoadTask::Arguments(args) => (in_scene_file(scene_file(&args.files)), &args.files[..]),
            LoadTask::Open(paths) | LoadTask::Add(paths) => (in_scene_file(scene_file(paths)), &paths[..]),
            LoadTask::Reload(_) => (in_scene_file(self.source.file.clone()), &shown[..]),
            LoadTask::Fetch(scene, _) => (data_files(scene), &[][..]),
            LoadTask::Sky(path) | LoadTask::Locate { found: path, .. } => (Vec::new(), std::slice::from_ref(path)),
            LoadTask::Demo(_) => (Vec::new(), &[][..]),
        };
        missing.into_iter().chain(named).filter(|path| !chosen.contains(path)).collect()
    }
}

/// Rebuilds the scene from the files and options of `source`, as they are now.
fn revision(source: &Source, assets: &mut Assets, optional: &[PathBuf], progress: &Progress) -> Outcome<Scene> {
    // Shell redirection truncates the file before the program that writes it has started.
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

/// Replaces the path `missing` with `found`. Other files missing from the same folder are looked for beside `found`.
/// Returns a note for each of those that is there.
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

/// Assigns the presets to the new volumes in rotation or, if no volume is new, to the selected one.
fn assign_presets(presets: &[PathBuf], volumes: &mut [VolumeObject], first_new: usize, selected: usize) -> Result<()> {
    let Some(first) = presets.first() else { return Ok(()) };
    let takers = if first_new < volumes.len() { first_new..volumes.len() } else { selected..selected + 1 };
    let takers = volumes.get_mut(takers).ok_or_else(|| Error::file(first, "there is no volume for it"))?;
    for (volume, preset) in takers.iter_mut().zip(presets.iter().cycle()) {
        (volume.transfer, volume.points) = (Some(preset.clone()), None);
    }
    Ok(())
}

/// Tints the uncoloured meshes from index `first` on. Their default bone colour would be invisible against a scan.
fn color_against_scans(scene: &mut Scene, first: usize, assets: &Assets) {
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
