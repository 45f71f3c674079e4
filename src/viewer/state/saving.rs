//! Saving the scene, its figure and its transfer functions.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::Context;

use super::message::Message;
use super::viewer::Viewer;
use crate::assets::read_scene;
use crate::scene::Style;
use crate::viewer::files::{DialogPurpose, Figure, Source, command, name_of};
use crate::{Error, Result, Scene, export};

/// Whether an SVG would hold all that the scene shows.
fn is_line_drawing(scene: &Scene) -> bool {
    let has_lines = !scene.meshes.is_empty() && scene.meshes.iter().all(|mesh| mesh.style == Style::Lines);
    has_lines && Scene { meshes: Vec::new(), ..scene.clone() }.is_empty()
}

impl Viewer {
    /// Opens a dialog. It proposes an unused name that reveals nothing about the data, which could be a patient's.
    pub fn choose(&mut self, purpose: DialogPurpose) {
        // A figure in progress has no file yet, so its name could be proposed a second time.
        if let Some(figure) = self.files.figure.as_ref().filter(|_| purpose == DialogPurpose::SaveFigure) {
            self.message = Some(Message::info(format!("Still drawing {}", name_of(&figure.path))));
            return;
        }
        let file = self.files.source.borrow().file.clone();
        let beside_scene = file.as_deref().and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
        let folder = match purpose {
            DialogPurpose::SaveScene => beside_scene.or(self.files.chooser.folder.clone()),
            _ => self.files.chooser.folder.clone().or(beside_scene),
        };
        let folder = folder.or(std::env::current_dir().ok()).unwrap_or_else(|| ".".into());
        let own_stem = file.as_deref().and_then(Path::file_stem).map(|stem| stem.to_string_lossy());
        let stem = match purpose {
            DialogPurpose::SaveScene => Some(own_stem.as_deref().unwrap_or("scene")),
            DialogPurpose::SaveFigure => Some("figure"),
            DialogPurpose::SavePreset => Some("preset"),
            _ => None,
        };
        let is_drawing = purpose == DialogPurpose::SaveFigure && is_line_drawing(&self.scene);
        let name = stem
            .map(|stem| export::unused_name(&folder, stem, if is_drawing { "svg" } else { purpose.extensions()[0] }));
        self.files.chooser.ask(purpose, &folder, name.unwrap_or_default(), &self.waker);
    }

    /// Saves the scene to its own file or, if it has none or that would lose something, asks for another.
    pub fn save_scene(&mut self) -> Result<()> {
        let Source { file, in_file, .. } = self.files.source.borrow().clone();
        // A change on disk that could not be loaded is not in the scene, and must not be saved over.
        let is_known = |file: &Path| !file.exists() || read_scene(file).ok() == in_file;
        match file {
            Some(file) if export::can_replace_scene(&file) && is_known(&file) => {
                return self.save(DialogPurpose::SaveScene, file);
            }
            Some(file) => {
                let info = format!("{} has comments or changes that saving would lose, so it is kept.", name_of(&file));
                self.message = Some(Message::warning(info));
            }
            None => {}
        }
        self.choose(DialogPurpose::SaveScene);
        Ok(())
    }

    pub fn save(&mut self, purpose: DialogPurpose, path: PathBuf) -> Result<()> {
        let source = self.files.source.borrow().clone();
        let mut documents = [source.documents(), source.phong_files.paths()].concat();
        documents.retain(|document| purpose != DialogPurpose::SaveScene || Some(document) != source.file.as_ref());
        export::protect_inputs([path.clone()], self.assets.files().chain(&documents))?;
        match purpose {
            DialogPurpose::SaveScene => {
                source.file.iter().try_for_each(|file| export::protect_source(file, &path))?;
                export::write_scene(&self.scene, &path)?;
                let saved = Source::new(std::slice::from_ref(&path), read_scene(&path)?);
                self.files.source.replace(Source {
                    saves: source.saves + 1,
                    unedited: self.scene.clone(),
                    phong_files: source.phong_files,
                    ..saved
                });
            }
            DialogPurpose::SavePreset => {
                let scene = self.scene.as_drawn();
                let object = scene.volumes.get(self.panel.volume());
                let object = object.ok_or_else(|| Error::Invalid("This scene has no volume".into()))?;
                export::write_preset(self.assets.transfer(object)?, &path)?;
            }
            _ => return self.start_figure(path),
        }
        self.message = Some(Message::saved(&path, &[]));
        Ok(())
    }

    fn start_figure(&mut self, path: PathBuf) -> Result<()> {
        let renderer = self.renderer.as_ref().ok_or_else(|| Error::Driver("the device is being restarted".into()))?;
        let mut scene = self.drawable_scene(renderer);
        scene.picture.size = Some(self.figure_size());
        let (assets, shown) = (self.assets.clone(), self.picture_size());
        self.files.figure = Some(Figure::start(path, scene, assets, shown, renderer.new_view(), &self.waker)?);
        Ok(())
    }

    /// Reports the figure's outcome, if the figure is done within `timeout`.
    pub fn finish_figure(&mut self, timeout: Duration) -> Result<()> {
        let Some(figure) = &self.files.figure else { return Ok(()) };
        let Some(drawn) = figure.finish(timeout) else { return Ok(()) };
        let path = figure.path.clone();
        self.files.figure = None;
        self.message = Some(match drawn {
            Err(Error::Cancelled) => Message::info("The figure was not saved".into()),
            Err(error @ Error::Driver(_)) => return Err(Error::file(path, format!("it was not saved, as {error}"))),
            drawn => Message::saved(&path, &drawn?),
        });
        Ok(())
    }

    pub fn copy_command(&mut self, context: &Context) -> Result<()> {
        context.copy_text(command(&self.scene, self.figure_size())?);
        self.message = Some(Message::info("Copied the command that draws this figure".into()));
        Ok(())
    }
}
