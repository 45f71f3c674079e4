//! What lampyr draws, as plain values in memory: meshes, volumes, skies and transfer functions.

mod bounds;
mod materials;
mod mesh;
mod normals;
mod scalar;
mod sky;
mod transfer;
mod volume;

pub use bounds::Bounds;
pub(crate) use mesh::Normals;
pub use mesh::{Mesh, Model, Part};
pub use scalar::ScalarType;
pub use sky::{CUBE_FACES, CubeFace, Sky};
pub use transfer::TransferFunction;
pub(crate) use volume::with_voxels;
pub use volume::{Volume, Voxels};
