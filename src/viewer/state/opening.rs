//! What dropped, chosen and changed files do to the viewer.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::Context;

use super::history::{History, Step};
use super::message::Message;
use super::viewer::Viewer;
use crate::cli::failure::Outcome;
use crate::cli::terminal::warn;
use crate::viewer::editing::{Direction, Motion, aspect_of, navigate};
use crate::viewer::files::{
    DialogPurpose, Effect, LoadTask, Loaded, SharedSource, Source, data_files, name_of, watcher,
};
use crate::{Error, Result, Scene};

impl Viewer {
    pub fn load(&mut self, task: LoadTask) {
        self.files.loader.push(task);
        self.start_loading();
    }

    fn start_loading(&mut self) {
        let source = self.files.source.borrow();
        self.files.loader.start(&self.scene, &self.assets, &source, self.panel.volume(), &self.waker);
    }

    /// Applies the running task's result, if it arrives within `timeout`, and starts the next task.
    pub fn finish_loading(&mut self, timeout: Duration) -> Outcome {
        let finished = self.files.loader.finish(timeout).map(|loaded| Ok(self.apply_loaded(loaded?)?));
        self.start_loading();
        finished.unwrap_or(Ok(()))
    }

    /// Once a frame: acts on drops, dialogs, loads and changes on disk.
    pub fn poll_files(&mut self, context: &Context) {
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.load(LoadTask::Add(dropped));
        }
        if let Some((purpose, paths)) = self.files.chooser.show(context) {
            let done = self.use_files(purpose, paths);
            self.report(done);
        }
        self.continue_quitting(context);
        let drawn = self.finish_figure(Duration::ZERO);
        self.report(drawn);
        if let Err(failure) = self.finish_loading(Duration::ZERO) {
            self.message = Some(Message::error(&failure));
        }
        if !self.message.as_ref().is_some_and(Message::is_error) {
            self.files.loader.forget_failure();
        }

        self.watch();
        let changed = self.files.watcher.take_changed(Instant::now());
        if !changed.is_empty() {
            self.reload(changed);
        }
        if self.files.watcher.is_waiting() {
            context.request_repaint_after(watcher::QUIET);
        }
    }

    fn watch(&mut self) {
        if let Err(error) = self.files.watcher.follow(self.all_files(), &self.waker) {
            self.message = Some(Message::warning(format!("Changes on disk will go unnoticed ({error}); F5 reloads.")));
        }
    }

    /// Reloads files. The watcher restarts first, as a folder may have been replaced, or a link retargeted.
    pub fn reload(&mut self, changed: Vec<PathBuf>) {
        self.files.watcher.stop();
        self.watch();
        let retry = self.files.loader.retry(&changed).filter(|task| !matches!(task, LoadTask::Reload(_)));
        let phong_files = self.files.source.borrow().phong_files.revised(&changed);
        self.load(LoadTask::Reload(changed));
        if !phong_files.is_empty() {
            self.load(LoadTask::Add(phong_files));
        }
        if let Some(task) = retry {
            self.load(task);
        }
    }

    pub fn all_files(&self) -> Vec<PathBuf> {
        let failed_file = self.files.loader.failed_file().into_iter().cloned().collect();
        let source = self.files.source.borrow();
        [source.documents(), source.phong_files.paths(), data_files(&self.scene), failed_file].concat()
    }

    /// Asks where one of the scene's missing files is. `number` is its index among them.
    pub fn locate(&mut self, number: usize) {
        self.files.locating = self.assets.missing(&self.scene).get(number).map(|missing| missing.0.clone());
        self.choose(DialogPurpose::Locate);
    }

    fn use_files(&mut self, purpose: DialogPurpose, mut paths: Vec<PathBuf>) -> Result<()> {
        self.load(match purpose {
            DialogPurpose::Open | DialogPurpose::OpenFolder => LoadTask::Open(paths),
            DialogPurpose::Add | DialogPurpose::OpenPreset => LoadTask::Add(paths),
            DialogPurpose::OpenSky => LoadTask::Sky(paths.remove(0)),
            DialogPurpose::Locate => {
                LoadTask::Locate { missing: self.files.locating.clone().unwrap_or_default(), found: paths.remove(0) }
            }
            DialogPurpose::SavePreset | DialogPurpose::SaveScene | DialogPurpose::SaveFigure => {
                return self.save(purpose, paths.remove(0));
            }
        });
        Ok(())
    }

    fn apply_loaded(&mut self, Loaded { wanted, effect, phong_files, assets, mut notes }: Loaded) -> Result<()> {
        // The scene was saved during the reload, so reload again to measure changes from the saved version.
        if let Effect::Revise(source, changed) = &effect
            && source.saves != self.files.source.borrow().saves
        {
            self.files.loader.push(LoadTask::Reload(changed.clone()));
            return Ok(());
        }
        self.history.record(&self.scene, &self.files.source);
        self.message.take_if(|message| message.is_error());
        // Remember the pose, as a fitted camera would move to follow the new data.
        let pose = self.assets.pose(&self.scene, aspect_of(self.area))?;
        let newly_missing = assets.missing(&wanted).into_iter().filter(|missing| !self.assets.is_missing(missing.0));
        notes.extend(note_on_missing(&newly_missing.collect::<Vec<_>>()));
        self.assets = assets;
        self.data_version += 1;
        let (before, camera) = (self.scene.clone(), wanted.camera.clone());
        match effect {
            Effect::Replace(source) => {
                let had_work = self.has_unsaved_work();
                self.replace(wanted, source);
                if had_work {
                    self.message =
                        Some(Message::warning("The last scene has unsaved changes. Undo brings it back.".into()));
                }
            }
            Effect::Go(direction) => self.go(direction),
            Effect::Change(then) => {
                self.scene = self.scene.rebased(&then, &wanted);
                if self.panel.select_newest(&before, &self.scene) {
                    self.scene.camera.place(pose);
                    navigate(&mut self.scene, &self.assets, aspect_of(self.area), Motion::Fit)?;
                } else {
                    self.hold_camera(&before, pose);
                }
            }
            Effect::Revise(source, changed) => {
                let revised = source.as_read.clone();
                let as_read = self.revise(source);
                self.hold_camera(&before, pose);
                // Saving the scene also triggers a reload, which needs no message.
                if as_read != revised || changed.iter().any(|path| data_files(&before).contains(path)) {
                    let name = if let [path] = &changed[..] { name_of(path) } else { "the files".into() };
                    self.message = Some(Message::info(format!("Reloaded {name}")));
                }
                if as_read.camera != revised.camera {
                    self.opening_camera = revised.camera;
                }
            }
        }
        if phong_files.has_camera() {
            self.opening_camera = camera;
        }
        let mut source = self.files.source.borrow_mut();
        source.phong_files = phong_files.or(&source.phong_files);
        if !notes.is_empty() {
            self.message = Some(Message::warning(notes.join("\n")));
            warn(notes);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.files.loader.cancel();
        self.replace(Scene::default(), Source::default());
    }

    fn replace(&mut self, scene: Scene, source: Source) {
        let is_first = self.scene == Scene::default() && self.history.peek(Direction::Undo).is_none();
        self.adopt(Step { scene, source: SharedSource::new(source.into()) });
        if is_first {
            self.history = History::new(Step { scene: self.scene.clone(), source: self.files.source.clone() });
        }
    }

    fn adopt(&mut self, Step { scene, source }: Step) {
        if !SharedSource::ptr_eq(&source, &self.files.source) {
            self.opening_camera = source.borrow().as_read.camera.clone();
            self.panel.forget_scene();
            self.files.last_revision = None;
            (self.message, self.is_paused) = (None, false);
        }
        (self.scene, self.files.source) = (scene, source);
    }

    /// Undoes or redoes a step, once its data is loaded.
    pub fn go(&mut self, direction: Direction) {
        self.history.record(&self.scene, &self.files.source);
        let Some(Step { scene, .. }) = self.history.peek(direction) else {
            let verb = if direction == Direction::Undo { "undo" } else { "redo" };
            self.message = Some(Message::info(format!("Nothing to {verb}")));
            return;
        };
        if !self.assets.holds(scene) {
            self.load(LoadTask::Fetch(Box::new(scene.clone()), direction));
        } else if let Some(step) = self.history.go(direction) {
            self.adopt(step);
        }
    }
}

fn note_on_missing(missing: &[(&PathBuf, &Error)]) -> Option<String> {
    let (path, error) = missing.first()?;
    let first = if path.exists() { error.to_string() } else { format!("{} is missing", path.display()) };
    let left_out = if missing.len() > 1 { format!("it and {} more", missing.len() - 1) } else { "it".into() };
    Some(format!("{first}, so the scene is open without {left_out}. The Objects tab helps to find missing files."))
}
