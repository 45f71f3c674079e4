//! Plumbing that any format may need: files, streams, archives, numbers and text.

pub mod array;
pub mod binary;
pub mod fields;
pub mod file;
pub mod neighbours;
pub mod numbers;
pub mod packbits;
pub mod picture;
pub mod progress;
pub mod scanner;
pub mod stream;
pub mod units;
pub mod xml;
pub mod zip;
