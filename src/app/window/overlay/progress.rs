//! The cards of work that is being done on other threads.

use std::time::Duration;

use egui::{Align2, Context, ProgressBar, Rect};

use crate::app::window::canvas::Drawn;
use crate::app::window::files::name_of;
use crate::app::window::icons::{self, Icon};
use crate::app::window::theme::ACCENT;
use crate::app::window::viewer::Viewer;
use crate::app::window::widgets::Card;

/// Work that is over sooner shows nothing. A bar moves on this often.
const PATIENCE: Duration = Duration::from_millis(150);

/// `free` is the part of the picture above the hints.
pub(super) fn show(context: &Context, viewer: &mut Viewer, drawn: &Drawn, free: Rect) {
    let middle = Card { name: "loading", within: viewer.area, anchor: Align2::CENTER_CENTER, is_solid: true };
    if let Some((caption, elapsed, share)) = viewer.files.loader.status() {
        if bar(context, middle, &caption, (elapsed, share), Some("Stop loading")) {
            viewer.files.loader.cancel();
        }
    } else if let Some(elapsed) = drawn.stocking_for {
        bar(context, middle, "Preparing the picture", (elapsed, None), None);
    }
    if let Some(figure) = viewer.files.figure.as_ref().filter(|figure| !figure.is_stopped()) {
        let corner = Card { name: "figure", within: free, anchor: Align2::RIGHT_BOTTOM, is_solid: true };
        let caption = format!("Drawing {}", name_of(&figure.path));
        if bar(context, corner, &caption, figure.status(), Some("Stop drawing")) {
            figure.stop();
        }
    }
}

/// Returns whether the button that is named `stop` was clicked.
fn bar(
    context: &Context,
    card: Card,
    caption: &str,
    (elapsed, share): (Duration, Option<f32>),
    stop: Option<&str>,
) -> bool {
    context.request_repaint_after(PATIENCE);
    let (width, mut is_stopped) = (Card::room(card.within).x.min(280.0), false);
    if elapsed >= PATIENCE {
        card.show(context, |ui| {
            ui.set_width(width);
            egui::Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.label(caption),
                |ui| is_stopped = stop.is_some_and(|name| icons::button(ui, Icon::Close, name).clicked()),
            );
            // Some work has no size to go by.
            let share = share.unwrap_or(elapsed.as_secs_f32() / (elapsed.as_secs_f32() + 3.0));
            ui.add(ProgressBar::new(share).desired_height(5.0).fill(ACCENT));
            ui.add_space(3.0);
        });
    }
    is_stopped
}
