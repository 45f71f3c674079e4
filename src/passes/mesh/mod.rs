//! Meshes and point clouds, by the [`hardware`] rasteriser or by the [`scanline`] converter in compute shaders.

pub(super) mod convert;
pub(crate) mod gpu_mesh;
pub(crate) mod hardware;
pub(crate) mod instance;
pub(crate) mod material;
pub(super) mod outline_tables;
pub(super) mod points;
pub(crate) mod scanline;
pub(crate) mod tables;
pub(crate) mod texture;
pub(super) mod z_buffer;

pub(crate) use convert::ConversionParams;
pub(crate) use gpu_mesh::GpuMesh;
pub(crate) use instance::{Environment, MeshInstance};
pub(crate) use material::Material;
pub(crate) use outline_tables::OutlineTables;
pub(crate) use scanline::{Sampling, ScanlinePass};
pub(crate) use tables::MeshTables;
pub(crate) use texture::GpuTexture;
