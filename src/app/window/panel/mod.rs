//! The panel. Its controls change the scene directly; whatever else a button does is an [`Action`], as a key's is.

mod bars;
mod controls;
mod cut;
mod graph;
mod lesson;
mod mesh;
mod mirror;
mod objects;
mod picker;
mod plot;
mod transfer;
mod view;
mod volume;

use egui::{Frame, Margin, Rect, ScrollArea, Ui};

pub(super) use self::bars::demo_buttons;
use self::lesson::Lesson;
use self::objects::Selection;
use self::transfer::Editor;
use super::canvas::Drawn;
use super::history::Direction;
use super::keys::Action;
use super::viewer::Viewer;
use crate::scene::Pose;
use crate::{Assets, Result, Scene};

/// In points.
const WIDTH: f32 = 320.0;
/// In a smaller window the panel would leave no picture.
const LEAST_WINDOW: egui::Vec2 = egui::vec2(640.0, 320.0);
const MARGIN: i8 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Objects,
    Cut,
    View,
    Mirror,
    Lesson,
}

/// What the panel shows. None of it is part of the scene.
#[derive(Default)]
pub(super) struct Panel {
    tab: Tab,
    selection: Selection,
    editor: Editor,
    pub lesson: Lesson,
    /// Of the time slider. It only grows, so that it holds still under the pointer.
    last_second: f64,
}

impl Panel {
    /// The number of the volume that transfer functions go to.
    pub fn volume(&self) -> usize {
        if let Selection::Volume(index) = self.selection { index } else { 0 }
    }

    pub fn shows_mirror(&self) -> bool {
        self.tab == Tab::Mirror
    }

    pub fn shows_passes(&self) -> bool {
        self.tab == Tab::Lesson
    }

    /// Selects an object that `after` has added to `before`, and returns whether there was one.
    pub fn select_newest(&mut self, before: &Scene, after: &Scene) -> bool {
        let mesh = (after.meshes.len() > before.meshes.len()).then(|| Selection::Mesh(after.meshes.len() - 1));
        let volume = (after.volumes.len() > before.volumes.len()).then(|| Selection::Volume(after.volumes.len() - 1));
        volume.or(mesh).inspect(|&newest| (self.selection, self.tab) = (newest, Tab::Objects)).is_some()
    }

    pub fn forget_scene(&mut self) {
        (self.selection, self.editor, self.last_second) = Default::default();
    }
}

/// What each part of the panel works with.
struct Form<'a> {
    scene: &'a mut Scene,
    assets: &'a Assets,
    drawn: &'a Drawn,
    pose: Pose,
    /// Of the picture on screen, in pixels.
    size: [u32; 2],
    actions: Vec<Action>,
}

impl Form<'_> {
    fn act_if(&mut self, is_asked: bool, action: Action) {
        self.actions.extend(is_asked.then_some(action));
    }

    /// A length that is about a pixel in the picture.
    fn pace(&self) -> f64 {
        self.pose.distance() / 1000.0
    }
}

/// The part of the window that the panel leaves. It starts on a whole pixel.
pub(super) fn picture_area(window: Rect, wants_panel: bool, pixels_per_point: f32) -> Rect {
    let has_room = window.width() >= LEAST_WINDOW.x && window.height() >= LEAST_WINDOW.y;
    let width = (WIDTH * pixels_per_point).floor() / pixels_per_point;
    if wants_panel && has_room { window.with_min_x(window.min.x + width) } else { window }
}

/// Returns what its buttons ask for, and whether its controls could do what was asked of them.
pub(super) fn show(ui: &mut Ui, viewer: &mut Viewer, drawn: &Drawn, pose: Pose) -> (Vec<Action>, Result<()>) {
    let size = viewer.picture_size();
    let can_go = [Direction::Undo, Direction::Redo].map(|direction| viewer.history.peek(direction).is_some());
    let Viewer { scene, assets, panel, is_paused, .. } = viewer;
    let mut form = Form { scene, assets, drawn, pose, size, actions: Vec::new() };
    let side = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show_separator_line(false);
    let shown = side.frame(Frame::new()).show(ui, |ui| {
        let bar = |panel: egui::Panel, top, bottom| {
            panel.resizable(false).frame(Frame::new().inner_margin(Margin { left: MARGIN, right: MARGIN, top, bottom }))
        };
        bar(egui::Panel::top("head"), 8, 0).show(ui, |ui| bars::head(ui, &mut form, can_go, &mut panel.tab));
        bar(egui::Panel::bottom("foot"), 10, 10).show(ui, |ui| {
            bars::time(ui, &mut form, is_paused, &mut panel.last_second);
            bars::foot(ui, &mut form);
        });
        let body = ScrollArea::vertical().id_salt(panel.tab as u8).auto_shrink(false).show(ui, |ui| {
            let shown =
                Frame::new().inner_margin(Margin { left: MARGIN, right: 0, top: 4, bottom: 12 }).show(ui, |ui| {
                    ui.set_width(WIDTH - 2.0 * f32::from(MARGIN));
                    match panel.tab {
                        Tab::Objects => return objects::show(ui, &mut form, &mut panel.selection, &mut panel.editor),
                        Tab::Cut => return cut::show(ui, &mut form),
                        Tab::View => view::show(ui, &mut form),
                        Tab::Mirror => return mirror::show(ui, &mut form),
                        Tab::Lesson => panel.lesson.show(ui, &mut form),
                    }
                    Ok(())
                });
            shown.inner
        });
        body.inner
    });
    (form.actions, shown.inner)
}
