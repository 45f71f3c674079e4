//! The readers of volumes, and what they share.

#[cfg(feature = "dicom")]
pub mod dicom;
pub mod grid;
pub mod metaimage;
pub mod mgh;
pub mod nifti;
pub mod npy;
pub mod nrrd;
pub mod placement;
pub mod raw;
pub mod reading;
pub mod slice_folder;
pub mod slice_stream;
pub mod storage;
pub mod tiff;
