//! Volumes. Two engines take the same samples, and classify and light them in the same way:
//!
//! - view-aligned slices are blended from back to front, as whole [`polygons`] or as [`slabs`] that skip empty space;
//! - [`rays`] are marched from front to back in a compute pass.

pub(crate) mod accumulate;
pub(crate) mod binding;
pub(crate) mod occlusion;
pub(crate) mod polygons;
pub(crate) mod rays;
pub(crate) mod slabs;
pub(crate) mod texture;
pub(crate) mod transfer;
pub(crate) mod view;

pub(crate) use binding::{BoundVolume, VolumeResources};
pub(crate) use polygons::{Polygon, Slices};
pub(crate) use rays::{MOST_MIXED, RaycastPass};
pub(crate) use texture::{Encoding, GpuVolume, Precision, Scaled, Storage, full_scale};
pub(crate) use transfer::{GpuTransfer, TransferKey};
pub(crate) use view::{Planes, VolumeInstance, VolumeView, voxel_length};
