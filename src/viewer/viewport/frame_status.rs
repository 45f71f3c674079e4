//! What the viewport tells the panels and the overlay.

use std::time::Duration;

use crate::Error;
use crate::render::Report;

/// The outcome of the last attempt to draw a frame.
#[derive(Default)]
pub struct FrameStatus {
    pub adapter: String,
    pub backend: &'static str,
    /// The report of the last frame that succeeded.
    pub report: Report,
    /// The time from the start of that frame until the GPU had finished it.
    pub time: Duration,
    /// Why passes are timed by the CPU's clock and not by GPU timestamps, if they are.
    pub no_timestamps_because: Option<Error>,
    /// Why the adapter cannot draw a cubemap by multiview. This is tested only once the Mirror tab is open.
    pub no_multiview_because: Option<Error>,
    /// Whether the scene asks for multiview, but is drawn in six passes because the adapter lacks it.
    pub lacks_multiview: bool,
    /// Whether the picture was too large for the antialiasing that the scene asks for.
    pub lacks_antialiasing: bool,
    /// How long the next frame's data has been uploading.
    pub uploading_for: Option<Duration>,
    pub notices: Vec<String>,
    pub error: Option<Error>,
}
