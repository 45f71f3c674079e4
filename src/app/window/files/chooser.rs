//! Asking for files: by the system's dialog or, on a desktop that has none, by our own.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

use egui::{Context, Event, Id, Modal};

use super::browser::{Browser, Verdict};
use super::{Purpose, Waker};
use crate::app::window::errand::Errand;
use crate::app::window::theme;

/// A system dialog that has been asked for. Ours waits behind it.
struct Pending {
    answer: Errand<Vec<PathBuf>>,
    /// A dialog that failed to open answers just as one that was cancelled. Only the latter takes the focus.
    took_focus: bool,
}

pub(in crate::app::window) struct Chooser {
    /// False once the system has failed to show one.
    pub has_system_dialog: bool,
    /// Where the last choice was made.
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

    /// `name` is the one to propose for saving.
    pub(super) fn ask(&mut self, purpose: Purpose, folder: &Path, name: String) {
        if self.has_system_dialog {
            let dialog = system_dialog(purpose, folder, &name);
            let answer =
                Errand::start(&self.waker, || pollster::block_on(dialog).into_iter().map(PathBuf::from).collect());
            self.pending = Some(Pending { answer, took_focus: false });
        }
        self.browser = Some(Browser::new(purpose, folder, name));
    }

    /// Returns the choice once it is made. The user has agreed to replace a file that exists.
    pub(super) fn show(&mut self, context: &Context) -> Option<(Purpose, Vec<PathBuf>)> {
        let verdict =
            if self.pending.is_some() { self.await_system(context) } else { self.browser.as_mut()?.show(context) };
        let purpose = self.browser.take_if(|_| verdict.is_some())?.purpose;
        self.pending = None;
        context.request_repaint();
        let Some(Verdict::Chosen(paths)) = verdict else { return None };
        self.folder = paths[0].parent().map(Path::to_owned);
        Some((purpose, paths))
    }

    fn await_system(&mut self, context: &Context) -> Option<Verdict> {
        let (pending, browser) = (self.pending.as_mut()?, self.browser.as_mut()?);
        pending.took_focus |= context.input(|input| input.events.contains(&Event::WindowFocused(false)));
        let paths = match pending.answer.finish(Duration::ZERO) {
            Some(Ok(paths)) if paths.is_empty() && pending.took_focus => return Some(Verdict::Cancelled),
            Some(paths) => paths.unwrap_or_default(),
            None => {
                let waiting = Modal::new(Id::unique("waiting")).frame(theme::dialog()).show(context, |ui| {
                    ui.label("Choose in the system's dialog.");
                    ui.add_space(6.0);
                    ui.button("Use lampyr's own dialog").clicked()
                });
                if !waiting.inner {
                    return waiting.should_close().then_some(Verdict::Cancelled);
                }
                Vec::new()
            }
        };
        self.pending = None;
        context.request_repaint();
        match &paths[..] {
            [] => self.has_system_dialog = false,
            // The system has asked about replacing only the name that was typed.
            [path] if browser.purpose.completed(path.clone()) != *path => return browser.choose(path.clone()),
            _ => return Some(Verdict::Chosen(paths)),
        }
        None
    }
}

/// Made on the window's thread, as macOS requires.
fn system_dialog(
    purpose: Purpose,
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
        Purpose::OpenFolder => all(dialog.pick_folder()),
        _ if purpose.saves() => all(dialog.set_file_name(name).save_file()),
        _ if purpose.takes_several() => {
            let answer = dialog.pick_files();
            all(async { answer.await.unwrap_or_default() })
        }
        _ => all(dialog.pick_file()),
    }
}
