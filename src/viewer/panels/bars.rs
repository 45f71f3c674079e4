//! The panel's header and footer: menus, tabs, time, and the two main buttons.

use egui::{Align, Align2, Button, Layout, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::controls;
use super::form::Form;
use crate::Demo;
use crate::viewer::editing::Direction;
use crate::viewer::files::DialogPurpose;
use crate::viewer::input::action::Action;
use crate::viewer::state::panel_state::Tab;
use crate::viewer::widgets::icons::{self, Icon};
use crate::viewer::widgets::theme::{self, ACCENT, FAINT, FONT, TEXT};

const FILE_MENU: [&[(&str, Action)]; 4] = [
    &[
        ("Open…", Action::Choose(DialogPurpose::Open)),
        ("Open a DICOM folder…", Action::Choose(DialogPurpose::OpenFolder)),
        ("Add to the scene…", Action::Choose(DialogPurpose::Add)),
        ("Read every file again", Action::Reload),
        ("Close the scene", Action::Clear),
    ],
    &[("Save the scene", Action::SaveScene), ("Save the scene as…", Action::Choose(DialogPurpose::SaveScene))],
    &[
        ("Save a figure…", Action::Choose(DialogPurpose::SaveFigure)),
        ("Save a picture at once", Action::SavePicture),
        ("Copy as a command", Action::CopyCommand),
    ],
    &[("Quit", Action::Quit)],
];
const DEMOS: [(&str, Demo); 4] = [
    ("Magic mirror", Demo::Mirror),
    ("X-ray mirror", Demo::Figure),
    ("Shell scan", Demo::Volume),
    ("Phong vase", Demo::Phong),
];
const TABS: [(&str, Tab); 5] = [
    ("Objects", Tab::Objects),
    ("Cut", Tab::Cut),
    ("View", Tab::View),
    ("Mirror", Tab::Mirror),
    ("How it works", Tab::Lesson),
];
/// The time slider's range grows in steps of this many seconds.
const TIME_SPAN: f64 = 30.0;

pub fn head(ui: &mut Ui, form: &mut Form, [can_undo, can_redo]: [bool; 2], tab: &mut Tab) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.menu_button("File", |ui| {
            for (index, group) in FILE_MENU.into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                group.iter().for_each(|&(name, action)| menu_item(ui, form, name, action));
            }
        });
        ui.menu_button("Demos", |ui| {
            DEMOS.iter().for_each(|&(name, demo)| menu_item(ui, form, name, Action::Demo(demo)))
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (icon, name, action, is_enabled) in [
                (Icon::Help, "Keys", Action::ToggleHelp, true),
                (Icon::Redo, "Redo", Action::Go(Direction::Redo), can_redo),
                (Icon::Undo, "Undo", Action::Go(Direction::Undo), can_undo),
            ] {
                let name = format!("{name} ({})", action.shortcut());
                form.act_if(ui.add_enabled_ui(is_enabled, |ui| icons::button(ui, icon, &name).clicked()).inner, action);
            }
        });
    });
    tabs(ui, tab);
}

fn menu_item(ui: &mut Ui, form: &mut Form, name: &str, action: Action) {
    ui.spacing_mut().button_padding.x = 8.0;
    form.act_if(ui.add(Button::new(name).shortcut_text(action.shortcut())).accessible_name(name).clicked(), action);
}

fn tabs(ui: &mut Ui, current: &mut Tab) {
    let widths = TABS.map(|tab| ui.painter().layout_no_wrap(tab.0.into(), FONT, TEXT).size().x);
    let padding = ((ui.available_width() - widths.iter().sum::<f32>()) / TABS.len() as f32).floor();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for ((name, tab), width) in TABS.into_iter().zip(widths) {
            let (rect, response) = ui.allocate_exact_size(vec2(width.floor() + padding, 28.0), Sense::click());
            if response.clicked() {
                *current = tab;
                ui.request_repaint();
            }
            let is_current = *current == tab;
            response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_current, name));
            let is_lit = is_current || response.hovered() || response.has_focus();
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, name, FONT, if is_lit { TEXT } else { FAINT });
            if is_current {
                ui.painter().hline(rect.x_range().shrink(4.0), rect.bottom() - 1.0, Stroke::new(2.0, ACCENT));
            }
        }
    });
}

pub fn time(ui: &mut Ui, form: &mut Form, is_paused: &mut bool, last_second: &mut f64) {
    if !form.scene.is_animated() {
        return;
    }
    *last_second = last_second.max((form.scene.time / TIME_SPAN).ceil().max(1.0) * TIME_SPAN);
    ui.horizontal(|ui| {
        let (icon, name) = if *is_paused { (Icon::Play, "Play (Space)") } else { (Icon::Pause, "Pause (Space)") };
        form.act_if(icons::button(ui, icon, name).clicked(), Action::TogglePause);
        let rail = ui.name_inputs("Time", |ui| controls::rail(ui, &mut form.scene.time, 0.0..=*last_second, false));
        *is_paused |= rail.changed() || rail.clicked();
    });
    ui.add_space(4.0);
}

pub fn foot(ui: &mut Ui, form: &mut Form) {
    ui.horizontal(|ui| {
        let size = vec2(controls::equal_width(ui, 2), 28.0);
        form.act_if(ui.add_sized(size, theme::secondary("Open…")).clicked(), Action::Choose(DialogPurpose::Open));
        let saves = ui.add_sized(size, theme::primary("Save figure…")).clicked();
        form.act_if(saves, Action::Choose(DialogPurpose::SaveFigure));
    });
}

pub fn demo_buttons(ui: &mut Ui) -> Option<Action> {
    let pair = |pair: &[(&str, Demo); 2]| controls::buttons(ui, &pair.map(|demo| demo.0)).map(|index| pair[index].1);
    DEMOS.as_chunks().0.iter().map(pair).fold(None, Option::or).map(Action::Demo)
}
