//! The open window: its surface, its events, and the order of work in a frame.

pub mod graphics;
mod painter;
pub mod screen;
pub mod shell;
