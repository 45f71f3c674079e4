//! The viewer's state, and the changes that actions and files make to it.

mod history;
pub mod message;
mod opening;
pub mod panel_state;
mod perform;
mod quitting;
mod revising;
mod saving;
pub mod viewer;
