//! The `lampyr` command itself, run with no display in a folder of small files.

mod animation;
#[cfg(target_os = "linux")]
mod backends;
mod checking;
mod drawings;
mod failures;
mod options;
mod output;
mod phong_files;
mod safety;
mod support;
mod volumes;
