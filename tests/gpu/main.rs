//! What the renderer draws, on the adapter that `WGPU_BACKEND` picks: against known answers first, then path against
//! path. The tests of multiview are ignored unless asked for, as they need a driver on which it works.

mod any_view;
#[cfg(target_os = "linux")]
mod backends;
mod clipping;
mod contours;
mod culling;
mod drawings;
mod fireflies;
mod frames;
mod hosts;
mod inspection;
mod legends;
mod limits;
mod mirror;
mod multiview;
mod overlaps;
mod parts;
mod phong;
mod points;
mod reflection;
mod scanline;
mod sheets;
mod shortcuts;
mod slices;
mod support;
mod textures;
mod tiles;
mod transparency;
mod views;
mod volume_modes;
mod volumes;
