//! The render graph's passes, in a module for each kind of content. `wgsl/` has the same folders.
//!
//! A pass is told what to do: the planner has already chosen its method, and nothing here reads the scene. Nor does a
//! pass assume the main camera. It draws a [`ViewSet`](views::ViewSet), which is one camera or several cube faces.
//!
//! A new shader, and each struct that it shares with Rust, must be listed in `shader_tests.rs`.

pub(crate) mod annotations;
pub(crate) mod clip;
pub(crate) mod composite;
pub(crate) mod inspect;
pub(crate) mod lines;
pub(crate) mod mesh;
pub(crate) mod mirror;
pub(crate) mod present;
pub(crate) mod probe;
#[cfg(test)]
mod shader_tests;
pub(crate) mod sky;
pub(crate) mod views;
pub(crate) mod volume;
mod work_list;
