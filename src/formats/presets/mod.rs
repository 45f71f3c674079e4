//! The readers of files that set a scene's look: transfer functions, cameras, lights and skies.

pub mod camera;
pub mod color_space;
pub mod light;
pub mod panorama;
pub mod paraview;
pub mod sky;
pub mod slicer;
pub mod transfer;
