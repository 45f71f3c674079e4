//! The readers, on files that the tests write themselves.

mod brain_surfaces;
mod damage;
#[cfg(feature = "dicom")]
mod dicom;
#[cfg(feature = "dicom")]
mod dicom_colour;
#[cfg(feature = "dicom")]
mod dicom_makers;
mod gltf;
mod mesh_data;
mod meshes;
mod metaimage;
mod mgh;
mod nifti;
mod npy;
mod nrrd;
mod off;
mod patient;
mod slice_folder;
mod support;
mod three_mf;
mod tiff;
mod tiff_pages;
mod tiff_series;
mod transfer;
mod vtk;
#[cfg_attr(not(feature = "dicom"), allow(dead_code))]
mod write;
