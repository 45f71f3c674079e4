//! A file dialog inside the window, for a desktop that has none of its own.
//!
//! Written here because neither `egui-file-dialog` nor `egui_file` builds with this version of egui.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Context, Id, Key, Label, Modal, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::purpose::DialogPurpose;
use super::source::name_of;
use crate::viewer::widgets::icons::{self, Icon};
use crate::viewer::widgets::theme::{self, ERROR, FAINT};

const ROW_HEIGHT: f32 = 22.0;

pub enum Answer {
    Cancelled,
    /// Holds at least one path.
    Chosen(Vec<PathBuf>),
}

struct Entry {
    path: PathBuf,
    is_folder: bool,
    is_marked: bool,
}

pub struct Browser {
    pub purpose: DialogPurpose,
    folder: PathBuf,
    entries: Vec<Entry>,
    /// The text field's contents: a name in the folder, or any path.
    typed: String,
    wants_focus: bool,
    error: Option<String>,
    /// The existing file that the user is being asked whether to replace.
    replacing: Option<PathBuf>,
}

impl Browser {
    pub fn new(purpose: DialogPurpose, folder: &Path, typed: String) -> Self {
        let (entries, error, replacing) = Default::default();
        let mut browser = Self { purpose, folder: folder.into(), entries, typed, wants_focus: true, error, replacing };
        browser.enter(folder);
        browser
    }

    fn enter(&mut self, folder: &Path) {
        match folder.canonicalize().and_then(|folder| Ok((folder.read_dir()?, folder))) {
            Ok((listing, folder)) => {
                let paths = listing.flatten().map(|entry| entry.path()).filter(|path| !name_of(path).starts_with('.'));
                let entries = paths.map(|path| Entry { is_folder: path.is_dir(), is_marked: false, path });
                self.entries = entries.filter(|entry| entry.is_folder || self.purpose.accepts(&entry.path)).collect();
                self.entries.sort_by_cached_key(|entry| (!entry.is_folder, name_of(&entry.path).to_lowercase()));
                (self.folder, self.error, self.wants_focus) = (folder, None, true);
                if !self.purpose.saves() {
                    self.typed.clear();
                }
            }
            Err(error) => self.error = Some(format!("{}: {error}", folder.display())),
        }
    }

    /// Accepts `path`, unless the user must first confirm replacing it, or the file to open does not exist.
    pub fn choose(&mut self, path: PathBuf) -> Option<Answer> {
        let path = self.purpose.completed(path);
        match (self.purpose.saves(), path.exists()) {
            (true, true) => self.replacing = Some(path),
            (false, false) => self.error = Some(format!("There is no {}", path.display())),
            _ => return Some(Answer::Chosen(vec![path])),
        }
        self.wants_focus = true;
        None
    }

    fn marked(&self) -> Vec<PathBuf> {
        self.entries.iter().filter(|entry| entry.is_marked).map(|entry| entry.path.clone()).collect()
    }

    /// Whether the Open button would choose the folder itself, as a DICOM series or a sky's six faces.
    fn offers_folder(&self) -> bool {
        self.purpose.extensions().is_empty() && self.typed.is_empty() && self.marked().is_empty()
    }

    fn accept(&mut self) -> Option<Answer> {
        let in_home = self.typed.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let (marked, path) = (self.marked(), in_home.unwrap_or_else(|| self.folder.join(&self.typed)));
        if !marked.is_empty() {
            return Some(Answer::Chosen(marked));
        } else if self.offers_folder() {
            return Some(Answer::Chosen(vec![self.folder.clone()]));
        } else if !path.is_dir() {
            return self.choose(path);
        }
        self.enter(&path);
        self.typed.clear();
        None
    }

    pub fn show(&mut self, context: &Context) -> Option<Answer> {
        let room = context.content_rect().size() - vec2(60.0, 230.0);
        let modal = Modal::new(Id::unique(("browser", self.replacing.is_some()))).frame(theme::dialog());
        let shown = modal.show(context, |ui| {
            ui.set_width(room.x.clamp(160.0, if self.replacing.is_some() { 380.0 } else { 560.0 }));
            ui.label(RichText::new(self.purpose.title()).size(16.0));
            ui.add_space(6.0);
            if let Some(path) = self.replacing.clone() {
                return self.confirmation(ui, path);
            }
            self.place(ui);
            let is_opened = self.listing(ui, room.y.clamp(ROW_HEIGHT, 300.0));
            self.footer(ui, is_opened)
        });
        let is_cancelled = shown.should_close();
        shown.inner.or(is_cancelled.then_some(Answer::Cancelled))
    }

    fn confirmation(&mut self, ui: &mut Ui, path: PathBuf) -> Option<Answer> {
        ui.label(format!("{} exists already.", name_of(&path)));
        let [replaces, keeps] = buttons(ui, "Replace it", "Choose another name");
        if keeps {
            self.replacing = None;
        }
        replaces.then(|| Answer::Chosen(vec![path]))
    }

    fn place(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let places = [("Up", self.folder.parent().map(Path::to_owned)), ("Home", std::env::home_dir())];
            for (name, folder) in places {
                let is_clicked = ui.add_enabled(folder.is_some(), Button::new(name)).clicked();
                if is_clicked && let Some(folder) = folder {
                    self.enter(&folder);
                }
            }
            ui.add(Label::new(RichText::new(self.folder.display().to_string()).color(FAINT)).truncate());
        });
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui, height: f32) -> bool {
        let mut clicked = None;
        theme::well().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let list = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            let list = list.max_height(height).min_scrolled_height(height);
            list.show_rows(ui, ROW_HEIGHT, self.entries.len(), |ui, rows| {
                for index in rows {
                    let entry = &self.entries[index];
                    let icon = if entry.is_folder { Icon::Folder } else { Icon::File };
                    let row = icons::row(ui, icon, &name_of(&entry.path), entry.is_marked, ui.available_width());
                    clicked = clicked.or(row.clicked().then(|| (index, row.double_clicked())));
                }
            });
        });
        let Some((index, is_double)) = clicked else { return false };
        let path = self.entries[index].path.clone();
        if self.entries[index].is_folder {
            // Ignore a double click's second click, which lands in the folder that the first click opened.
            if !is_double {
                self.enter(&path);
            }
            return false;
        }
        let is_opened = is_double && self.typed == name_of(&path);
        let adds = self.purpose.takes_several() && ui.input(|input| input.modifiers.command);
        if !self.purpose.saves() {
            for (other, entry) in self.entries.iter_mut().enumerate() {
                entry.is_marked = if adds { entry.is_marked ^ (other == index) } else { other == index };
            }
        }
        let named = if self.purpose.saves() { vec![path] } else { self.marked() };
        self.typed = named.iter().map(|path| name_of(path)).collect::<Vec<_>>().join(", ");
        (self.error, self.wants_focus) = (None, true);
        is_opened
    }

    fn footer(&mut self, ui: &mut Ui, is_opened: bool) -> Option<Answer> {
        let field = TextEdit::singleline(&mut self.typed).hint_text("A name, or a whole path").margin(vec2(6.0, 4.0));
        let mut field = field.desired_width(f32::INFINITY).show(ui);
        let is_entered = field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if field.response.changed() {
            self.entries.iter_mut().for_each(|entry| entry.is_marked = false);
        }
        if self.wants_focus && !ui.is_sizing_pass() {
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui, field.response.id);
            field.response.request_focus();
            self.wants_focus = false;
        }
        match &self.error {
            Some(error) => ui.colored_label(ERROR, error),
            None if self.purpose.takes_several() => {
                ui.weak(format!("{}-click marks several. Any slice opens its DICOM series.", theme::COMMAND_KEY))
            }
            None if self.purpose == DialogPurpose::SaveFigure => {
                ui.weak("End it in .png, or in .svg for the meshes' lines as paths.")
            }
            None if self.purpose.saves() => ui.weak(format!("It is saved as .{}", self.purpose.extensions()[0])),
            None => ui.weak(""),
        };
        let opening = if self.offers_folder() { "Open this folder" } else { "Open" };
        let [accepts, cancels] = buttons(ui, if self.purpose.saves() { "Save" } else { opening }, "Cancel");
        self.wants_focus |= is_entered;
        if accepts || is_entered || is_opened { self.accept() } else { cancels.then_some(Answer::Cancelled) }
    }
}

fn buttons(ui: &mut Ui, main: &str, other: &str) -> [bool; 2] {
    ui.add_space(6.0);
    theme::dialog_buttons(ui, [theme::primary(main), theme::secondary(other)])
}
