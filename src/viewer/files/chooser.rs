//! Asking for files: by the system's dialog or, on a desktop that has none, by our own.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

use egui::{Context, Event, Id, Modal};

use super::browser::{Answer, Browser};
use super::purpose::DialogPurpose;
use crate::viewer::background::BackgroundTask;
use crate::viewer::background::Waker;
use crate::viewer::widgets::theme;

/// A system dialog that has not answered yet. Our own dialog is kept as a fallback.
struct Pending {
    answer: BackgroundTask<Vec<PathBuf>>,
    /// Tells a cancelled dialog from one that failed to open: both return no files, but only the first takes focus.
    took_focus: bool,
}

pub struct Chooser {
    /// False once the system has failed to show a dialog.
    pub has_system_dialog: bool,
    /// The folder of the last choice.
    pub folder: Option<PathBuf>,
    browser: Option<Browser>,
    pending: Option<Pending>,
    waker: Waker,
}

impl Chooser {
    pub fn new(waker: Waker) -> Self {
        Self { has_system_dialog: true, folder: None, browser: None, pending: None, waker }
    }

    pub fn is_open(&self) -> bool {
        self.browser.is_some()
    }

    /// Opens a dialog in `folder`. `name` is the file name to propose for saving.
    pub fn ask(&mut self, purpose: DialogPurpose, folder: &Path, name: String) {
        if self.has_system_dialog {
            let dialog = system_dialog(purpose, folder, &name);
            let answer = BackgroundTask::start(&self.waker, || {
                pollster::block_on(dialog).into_iter().map(PathBuf::from).collect()
            });
            self.pending = Some(Pending { answer, took_focus: false });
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
            [] => self.has_system_dialog = false,
            // The system confirmed replacing only the name as typed, not the name with our extension added.
            [path] if browser.purpose.completed(path.clone()) != *path => return browser.choose(path.clone()),
            _ => return Some(Answer::Chosen(paths)),
        }
        None
    }
}

/// Call this on the window's thread, as macOS requires.
fn system_dialog(
    purpose: DialogPurpose,
    folder: &Path,
    name: &str,
) -> Pin<Box<dyn Future<Output = Vec<rfd::FileHandle>> + Send>> {
    fn all<T: IntoIterator<Item = rfd::FileHandle>>(
        answer: impl Future<Output = T> + Send + 'static,
    ) -> Pin<Box<dyn Future<Output = Vec<rfd::FileHandle>> + Send>> {
        Box::pin(async { answer.await.into_iter().collect() })
    }
    let mut dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_directory(folder);
    if let extensions @ [_, ..] = purpose.extensions() {
        dialog = dialog.add_filter(extensions.join(", "), extensions);
    }
    match purpose {
        DialogPurpose::OpenFolder => all(dialog.pick_folder()),
        _ if purpose.saves() => all(dialog.set_file_name(name).save_file()),
        _ if purpose.takes_several() => {
            let answer = dialog.pick_files();
            all(async { answer.await.unwrap_or_default() })
        }
        _ => all(dialog.pick_file()),
    }
}
