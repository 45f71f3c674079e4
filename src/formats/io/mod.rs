//! Plumbing that any format may need: files, streams, archives, numbers and text.

mod array;
mod binary;
mod fields;
pub mod file;
mod neighbours;
mod numbers;
pub mod packbits;
pub mod picture;
pub mod progress;
mod scanner;
pub mod stream;
mod units;
pub mod xml;
pub mod zip;

pub use array::{Array, decode_base64};
pub use binary::{ByteOrder, Rounding, read_voxels, take_number, zeroed};
pub use fields::{Field, Fields, Lines};
pub use neighbours::Neighbours;
pub use numbers::{Numbers, as_index};
pub use scanner::{Scanner, line_ranges, quote};
pub use stream::{Input, Packing, Skip};
pub use units::{CommonUnit, millimetres_in};
pub use xml::Element;
