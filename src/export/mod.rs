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
pub use dump::write_dump;
pub use film::{Film, Format};
pub use png::{write_new_png, write_png};
pub use preset::write_preset;
pub use scene::{can_replace_scene, spare_source, write_scene};
pub use sequence::Sequence;
pub use svg::write_svg;
pub use unfinished::abandon;
