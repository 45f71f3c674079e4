//! A GPU renderer for meshes and CT/MRI scans.
//!
//! A [`Scene`] says what to draw and names its data by path, [`Assets`] holds that data, and a [`Renderer`] turns
//! the two into pixels:
//!
//! ```
//! use lampyr::{Assets, Demo, Gpu, Renderer};
//!
//! let scene = Demo::Phong.scene();
//! let mut assets = Assets::default();
//! assets.load(&scene)?;
//! let mut renderer = Renderer::new(Gpu::from_env()?);
//! let (picture, _) = renderer.picture(&scene, &assets, [320, 240])?;
//! assert_eq!(picture.dimensions(), (320, 240));
//! # Ok::<(), lampyr::Error>(())
//! ```
//!
//! With a device, a texture and data of your own:
//!
//! ```no_run
#![doc = include_str!("../examples/headless.rs")]
//! ```
//!
//! The default features are `app`, which is the command line and the window, and `dicom`. A library user can do without
//! both.

#![warn(missing_docs, unnameable_types)]
// These macros panic on a full or closed stream, and would pass on a name's control characters.
#![warn(clippy::print_stderr, clippy::print_stdout)]
// What only the command and the window call. Dead code is still found with the default features.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod app;
mod assets;
#[cfg(feature = "app")]
mod cli;
pub mod data;
mod error;
pub mod export;
pub mod formats;
mod gpu;
mod graph;
mod passes;
mod render;
pub mod scene;
#[cfg(feature = "app")]
mod viewer;

pub use assets::{Assets, Demo, read_scene, scene_of};
pub use error::{Error, Result};
pub use gpu::Gpu;
pub use render::{Drawing, Renderer, Report};
pub use scene::Scene;
pub use {glam, image, wgpu};

/// Seeing how a frame is made: its intermediate results, its passes, and the device's profile.
pub mod inspect {
    pub use crate::gpu::{Capabilities, DeviceProfile, Tuning};
    pub use crate::graph::{Flow, Timing};
    pub use crate::render::{Dump, Firefly, Inspector, Subject, UNFOLDED_FACES};
}
