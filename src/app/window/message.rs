//! What the user is told.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::Color32;

use super::theme::{ACCENT, ERROR, TEXT};
use crate::Error;

pub(super) struct Message {
    pub text: String,
    pub color: Color32,
    /// An error stays until it is dismissed or mended.
    pub until: Option<Instant>,
}

impl Message {
    fn lasting(text: String, color: Color32, seconds: u64) -> Self {
        Self { text, color, until: Some(Instant::now() + Duration::from_secs(seconds)) }
    }

    pub fn news(text: String) -> Self {
        Self::lasting(text, TEXT, 3)
    }

    pub fn warning(text: String) -> Self {
        Self::lasting(text, ACCENT, 12)
    }

    pub fn error(error: &Error) -> Self {
        Self { text: error.to_string(), color: ERROR, until: None }
    }

    /// With the whole path, so that the file can be found.
    pub fn saved(path: &Path, notices: &[String]) -> Self {
        let text = format!("Saved {}", std::path::absolute(path).as_deref().unwrap_or(path).display());
        match notices {
            [] => Self::lasting(text, TEXT, 5),
            _ => Self::warning(format!("{text}, but {}", notices.join("\nAlso, "))),
        }
    }

    pub fn is_error(&self) -> bool {
        self.until.is_none()
    }
}
