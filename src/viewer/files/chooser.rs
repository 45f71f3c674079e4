//! Asking for files: by the system's dialog or, on a desktop that has none, by our own.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Context, Event, Id, Modal};

use super::browser::{Answer, Browser};
use super::purpose::DialogPurpose;
use crate::viewer::background::{BackgroundTask, Waker};
use crate::viewer::widgets::theme;

/// A system dialog that has not answered yet. Our own dialog is kept as a fallback.
struct Pending {
    answer: BackgroundTask<Vec<PathBuf>>,
    /// Tells a cancelled dialog from one that failed to open: both return no files, but only the first takes focus.
    took_focus: bool,
}

#[derive(Default)]
pub struct Chooser {
    /// True once the system has failed to show a dialog.
    pub lacks_system_dialog: bool,
    /// The folder of the last choice.
    pub folder: Option<PathBuf>,
    browser: Option<Browser>,
    pending: Option<Pending>,
}

impl Chooser {
    pub fn is_open(&self) -> bool {
        self.browser.is_some()
    }

    /// Opens a dialog in `folder`. `name` is the file name to propose for saving.
    pub fn ask(&mut self, purpose: DialogPurpose, folder: &Path, name: String, waker: &Waker) {
        if !self.lacks_system_dialog {
            self.pending = Some(Pending { answer: system_dialog(purpose, folder, &name, waker), took_focus: false });
        }
        self.browser = Some(Browser::new(purpose, folder, name));
    }

    /// Returns the choice once it is made. If saving would replace a file, the user has already agreed.
    pub fn show(&mut self, context: &Context) -> Option<(DialogPurpose, Vec<PathBuf>)> {
        let answer =
            if self.pending.is_some() { self.await_system(context)? } else { self.browser.as_mut()?.show(context)? };
        let purpose = self.browser.take()?.purpose;
        self.pending = None;
        context.request_repaint();
        let Answer::Chosen(paths) = answer else { return None };
        self.folder = paths[0].parent().map(Path::to_owned);
        Some((purpose, paths))
    }

    fn await_system(&mut self, context: &Context) -> Option<Answer> {
        let (pending, browser) = (self.pending.as_mut()?, self.browser.as_mut()?);
        pending.took_focus |= context.input(|input| input.events.contains(&Event::WindowFocused(false)));
        let paths = match pending.answer.finish(Duration::ZERO) {
            Some(Ok(paths)) if paths.is_empty() && pending.took_focus => return Some(Answer::Cancelled),
            Some(paths) => paths.unwrap_or_default(),
            None => {
                let waiting = Modal::new(Id::unique("waiting")).frame(theme::dialog()).show(context, |ui| {
                    ui.label("Choose in the system's dialog.");
                    ui.add_space(6.0);
                    ui.button("Use lampyr's own dialog").clicked()
                });
                if !waiting.inner {
                    return waiting.should_close().then_some(Answer::Cancelled);
                }
                Vec::new()
            }
        };
        self.pending = None;
        context.request_repaint();
        match &paths[..] {
            [] => self.lacks_system_dialog = true,
            // The system confirmed replacing only the name as typed, not the name with our extension added.
            [path] if browser.purpose.completed(path.clone()) != *path => return browser.choose(path.clone()),
            _ => return Some(Answer::Chosen(paths)),
        }
        None
    }
}

/// Call this on the window's thread, as macOS requires.
fn system_dialog(purpose: DialogPurpose, folder: &Path, name: &str, waker: &Waker) -> BackgroundTask<Vec<PathBuf>> {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_directory(folder);
    if let extensions @ [_, ..] = purpose.extensions() {
        dialog = dialog.add_filter(extensions.join(", "), extensions);
    }
    match purpose {
        DialogPurpose::OpenFolder => await_paths(waker, dialog.pick_folder()),
        _ if purpose.saves() => await_paths(waker, dialog.set_file_name(name).save_file()),
        _ if purpose.takes_several() => {
            let answer = dialog.pick_files();
            await_paths(waker, async { answer.await.unwrap_or_default() })
        }
        _ => await_paths(waker, dialog.pick_file()),
    }
}

fn await_paths<T: IntoIterator<Item = rfd::FileHandle>>(
    waker: &Waker,
    answer: impl Future<Output = T> + Send + 'static,
) -> BackgroundTask<Vec<PathBuf>> {
    BackgroundTask::start(waker, || pollster::block_on(answer).into_iter().map(PathBuf::from).collect())
}
