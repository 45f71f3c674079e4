//! From keys and pointer events to actions.

pub mod action;
pub mod keys;
pub mod mouse;
