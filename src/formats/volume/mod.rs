//! The readers of volumes, and what they share.

#[cfg(feature = "dicom")]
pub mod dicom;
mod grid;
pub mod metaimage;
pub mod mgh;
pub mod nifti;
pub mod npy;
pub mod nrrd;
mod placement;
pub mod raw;
mod reading;
pub mod slice_folder;
mod slice_stream;
mod storage;
pub mod tiff;

pub use grid::{Axis, Grid};
pub use placement::{Space, rescaled, spacing_or_one, vector};
pub use reading::{Reading, SeriesName, VolumeOptions};
pub use slice_stream::SliceStream;
use storage::{Encoding, Prefix, Storage, data_files};

/// The remark on a picture whose values index a palette.
const UNUSED_PALETTE: &str = "has a colour palette, which is not used; its indices are the values.";
