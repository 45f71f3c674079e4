//! Changes to a scene, and the geometry that they need. These are plain functions, with no state.

pub mod anatomy;
pub mod content;
pub mod curve;
pub mod cuts;
pub mod edit;
pub mod navigate;
pub mod pick;
pub mod projection;
