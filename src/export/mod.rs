//! Writing what the renderer draws. A file appears whole or not at all.

mod bench;
mod dump;
mod feed;
mod file;
mod film;
mod gif;
mod mp4;
mod palette;
mod png;
mod preset;
mod scanlines;
mod scene;
mod sequence;
mod svg;
mod unfinished;

pub use bench::{Bench, bench};
pub(crate) use dump::write_dump;
pub(crate) use file::{Existing, protect_inputs, unused_name};
pub use film::{Film, Format};
pub(crate) use png::write_new_png;
pub use png::write_png;
pub(crate) use preset::write_preset;
pub use scene::write_scene;
pub(crate) use scene::{can_replace_scene, protect_source, save_scene};
pub use sequence::Sequence;
pub(crate) use unfinished::abandon;
