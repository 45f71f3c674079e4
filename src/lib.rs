//! A GPU renderer for meshes and CT/MRI scans.

pub mod data;
mod error;
pub mod formats;

pub use error::{Error, Result};
