//! The readers of meshes and point clouds, and what they share.

pub mod byu;
pub mod freesurfer;
pub mod geometry;
pub mod gifti;
pub mod gltf;
pub mod obj;
pub mod off;
pub mod ply;
pub mod polygons;
pub mod stl;
pub mod texture;
pub mod three_mf;
pub mod welder;
