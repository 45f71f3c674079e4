//! The passes, one module for each kind of content.
//!
//! Content never assumes the main camera: it is handed a [`ViewSet`], which is one camera or several cube faces,
//! and [`compose`] puts the kinds together in the same way for both.

mod clear;
pub(crate) mod clip;
pub(crate) mod compose;
pub(crate) mod contour;
pub(crate) mod fireflies;
pub(crate) mod gpu_mesh;
pub(crate) mod inspect;
mod layer;
pub(crate) mod legend;
pub(crate) mod lines;
pub(crate) mod material;
pub(crate) mod mesh;
mod mesh_tables;
pub(crate) mod mirror;
mod outline_tables;
mod points;
pub(crate) mod present;
pub(crate) mod probe;
mod scanline;
pub(crate) mod segment_list;
#[cfg(test)]
mod shader_tests;
pub(crate) mod sky;
mod surfaces;
pub(crate) mod texture;
mod views;
pub(crate) mod volume;
mod work_list;
mod world;

pub(crate) use segment_list::Segment;
pub(crate) use views::{View, ViewSet};
pub(crate) use world::World;

/// A vertex buffer of `$stride` bytes an element, with attributes as `wgpu::vertex_attr_array!` takes them.
macro_rules! vertex_buffer {
    ($step:ident, $stride:expr, $($attributes:tt)*) => {
        Some(wgpu::VertexBufferLayout {
            array_stride: $stride as u64,
            step_mode: wgpu::VertexStepMode::$step,
            attributes: &wgpu::vertex_attr_array![$($attributes)*],
        })
    };
}
use vertex_buffer;
