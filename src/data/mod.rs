//! What lampyr draws, as plain values in memory: meshes, volumes, skies and transfer functions.

mod bounds;
mod bricks;
mod clusters;
mod distance;
mod gradients;
mod histogram;
mod materials;
mod mesh;
mod normals;
mod points;
mod presets;
mod reduce;
pub(crate) mod repeats;
mod scalar;
mod sky;
mod table;
mod texture;
mod transfer;
mod volume;

pub use bounds::Bounds;
pub(crate) use bricks::{Bricks, Stored};
pub(crate) use clusters::{Clusters, normal_cones};
pub(crate) use distance::{chebyshev_distances, greatest_of_neighbours};
pub(crate) use gradients::{GradientCode, pack_gradients, pack_neighbours};
pub use histogram::Histogram;
pub use mesh::{Mesh, Model, Normals, Part, Vertices};
pub use points::Points;
pub use scalar::ScalarType;
pub use sky::{CUBE_FACES, CubeFace, Sky};
pub(crate) use table::{Reading, Table};
pub use texture::{Texture, Wrap};
pub use transfer::TransferFunction;
pub(crate) use volume::with_voxels;
pub use volume::{Volume, Voxels};
