//! Writing what the renderer draws. A file appears whole or not at all.

mod bench;
mod dump;
mod file;
mod png;
mod scene;
mod sequence;

pub use bench::{Bench, bench};
pub use dump::write_dump;
pub use png::{write_new_png, write_png};
pub use scene::write_scene;
pub use sequence::Sequence;
