//! What the user is told.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::Color32;

use crate::cli::terminal::with_flags;
use crate::viewer::widgets::theme::{ACCENT, ERROR, TEXT};

pub struct Message {
    pub text: String,
    pub color: Color32,
    /// When the message expires. `None` for an error, which stays until it is dismissed or fixed.
    pub until: Option<Instant>,
}

impl Message {
    fn lasting(text: String, color: Color32, seconds: u64) -> Self {
        Self { text: with_flags(&text), color, until: Some(Instant::now() + Duration::from_secs(seconds)) }
    }

    pub fn info(text: String) -> Self {
        Self::lasting(text, TEXT, 3)
    }

    pub fn warning(text: String) -> Self {
        Self::lasting(text, ACCENT, 12)
    }

    pub fn error(error: &dyn std::error::Error) -> Self {
        Self { text: with_flags(&error.to_string()), color: ERROR, until: None }
    }

    /// Reports a saved file by its absolute path, so that the user can find it.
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
