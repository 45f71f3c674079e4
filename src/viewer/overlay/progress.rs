//! Progress cards for background work.

use std::time::Duration;

use egui::{Align2, Context, ProgressBar, Rect};

use crate::viewer::files::name_of;
use crate::viewer::state::viewer::Viewer;
use crate::viewer::viewport::frame_status::FrameStatus;
use crate::viewer::widgets::cards::Card;
use crate::viewer::widgets::icons::{self, Icon};
use crate::viewer::widgets::theme::ACCENT;

/// Work that ends sooner than this shows no card. It is also the bar's repaint interval.
const DELAY: Duration = Duration::from_millis(150);

/// `free` is the part of the picture above the hints.
pub fn show(context: &Context, viewer: &mut Viewer, drawn: &FrameStatus, free: Rect) {
    let middle = Card { name: "loading", within: viewer.area, anchor: Align2::CENTER_CENTER, is_solid: true };
    if let Some((caption, elapsed, share)) = viewer.files.loader.status() {
        if bar(context, middle, &caption, (elapsed, share), Some("Stop loading")) {
            viewer.files.loader.cancel();
        }
    } else if let Some(elapsed) = drawn.uploading_for {
        bar(context, middle, "Preparing the picture", (elapsed, None), None);
    }
    if let Some(figure) = viewer.files.figure.as_ref().filter(|figure| !figure.is_cancelled()) {
        let corner = Card { name: "figure", within: free, anchor: Align2::RIGHT_BOTTOM, is_solid: true };
        let caption = format!("Drawing {}", name_of(&figure.path));
        if bar(context, corner, &caption, figure.status(), Some("Stop drawing")) {
            figure.cancel();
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
    context.request_repaint_after(DELAY);
    let (width, mut is_stopped) = (Card::room(card.within).x.min(280.0), false);
    if elapsed >= DELAY {
        card.show(context, |ui| {
            ui.set_width(width);
            egui::Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.label(caption),
                |ui| is_stopped = stop.is_some_and(|name| icons::button(ui, Icon::Close, name).clicked()),
            );
            // If the total is unknown, the bar creeps towards full.
            let share = share.unwrap_or(elapsed.as_secs_f32() / (elapsed.as_secs_f32() + 3.0));
            ui.add(ProgressBar::new(share).desired_height(5.0).fill(ACCENT));
            ui.add_space(3.0);
        });
    }
    is_stopped
}
