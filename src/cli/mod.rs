//! The command line, and all that it does without a window.

pub mod adapters;
pub mod args;
pub mod failure;
pub mod headless;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod huge_pages;
pub mod info;
pub mod interrupt;
mod loading;
pub mod open;
pub mod terminal;
mod values;
