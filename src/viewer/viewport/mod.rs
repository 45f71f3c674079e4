//! The scene's picture, and the ways in which a slow one is kept from stalling the window.

pub mod canvas;
mod dynamic_resolution;
pub mod frame_status;
mod refinement;
pub mod target;
mod upload;
