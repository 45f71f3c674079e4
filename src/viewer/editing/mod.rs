//! Changes to a scene, and the geometry that they need. These are plain functions, with no state.

pub mod anatomy;
pub mod content;
pub mod curve;
pub mod cuts;
mod edit;
mod navigate;
mod pick;
mod projection;

pub use edit::{Direction, Edit};
pub use navigate::{Motion, navigate};
pub use pick::pick;
pub use projection::{Projection, aspect_of, in_heights};
