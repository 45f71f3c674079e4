//! The readers, on files that the tests write themselves.

mod damage;
#[cfg(feature = "dicom")]
mod dicom;
#[cfg(feature = "dicom")]
mod dicom_makers;
mod gltf;
mod meshes;
mod metaimage;
mod nifti;
mod nrrd;
mod patient;
mod slice_folder;
mod support;
mod tiff;
mod tiff_pages;
mod tiff_series;
mod transfer;
#[cfg_attr(not(feature = "dicom"), allow(dead_code))]
mod write;
