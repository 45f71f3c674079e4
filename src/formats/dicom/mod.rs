//! DICOM: a folder, or any one slice of it, stacked into a volume.
//!
//! The elements are walked here because `dicom-parser` allocates whatever length a text element claims, and the RLE
//! decoder of the same family panics on a damaged header. Only the few dozen attributes of `tags` are needed.

mod bits;
mod elements;
mod image;
mod jpeg;
mod jpeg_ls;
mod mosaic;
mod pixels;
mod planes;
mod series;
mod shades;
mod stack;
mod tags;
mod values;

use std::path::{Path, PathBuf};

pub(super) use elements::is_dicom;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::image::{Fault, Image};
use super::{Parsed, Reading, file};
use crate::data::Volume;

/// What reading one file's header counts for in the progress, in bytes.
const HEADER_WORK: u64 = 1 << 15;

pub(super) fn read(reading: &mut Reading) -> Parsed<Volume> {
    read_if_any(reading)?.ok_or_else(|| "this folder holds no DICOM images".into())
}

/// `None` for a folder that holds no DICOM files.
pub(super) fn read_if_any(reading: &mut Reading) -> Parsed<Option<Volume>> {
    // A slice's faults start with its name, which need not be said twice.
    let own_name = format!("{}: ", reading.path.display());
    read_series(reading).map_err(|cause| {
        cause.trim_start_matches("./").strip_prefix(own_name.trim_start_matches("./")).unwrap_or(&cause).into()
    })
}

fn read_series(reading: &mut Reading) -> Parsed<Option<Volume>> {
    let path = reading.path;
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (folder, slice) = match () {
        _ if path.is_dir() => (path, None),
        _ if file::lowercase_name(path) == "dicomdir" => (parent, None),
        _ => (parent, Some(parent.join(path.file_name().unwrap_or_default()))),
    };
    if slice.is_some() {
        Image::read(path).map_err(|fault| fault.cause)?.ok_or("this is not a DICOM image")?;
    }

    let files = list_files(folder, if slice.is_some() { 1 } else { usize::MAX })?;
    reading.progress.expect(HEADER_WORK * files.len() as u64);
    let scan = |path: &PathBuf| {
        reading.progress.advance(HEADER_WORK);
        Image::read(path).transpose()
    };
    let (images, faults): (Vec<Image>, Vec<Fault>) = files
        .par_iter()
        .filter_map(scan)
        .partition_map(|scanned| scanned.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    if images.is_empty() {
        return faults.first().map_or(Ok(None), |fault| Err(fault.to_string()));
    }

    let chosen = series::choose(&images, slice.as_deref(), reading)?;
    if let Some(fault) = faults.iter().find(|fault| fault.series.as_ref() == Some(&chosen[0].image.series.uid)) {
        return Err(fault.to_string());
    }
    if let Some(fault) = faults.first() {
        reading.remark(format!("has DICOM files that cannot be read, {} in all, such as {fault}.", faults.len()));
    }
    // A copy that failed leaves an empty file, and a slice that is missing from an end leaves no gap.
    let is_empty = |path: &&PathBuf| path.parent() == chosen[0].image.path.parent() && file::length(path) == Ok(0);
    if let Some(empty) = files.iter().filter(|path| !file::lowercase_name(path).starts_with('.')).find(is_empty) {
        reading.remark(format!("has an empty file among its slices, {}; a slice may be missing.", empty.display()));
    }
    for slice in &chosen {
        reading.neighbours.add(slice.image.path.clone());
    }
    stack::build(chosen, reading).map(Some)
}

/// In the order of their names. Folders that cannot be entered, and links that lead nowhere, are passed over.
fn list_files(folder: &Path, depth: usize) -> Parsed<Vec<PathBuf>> {
    folder.read_dir().map_err(file::describe)?;
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter().flatten();
    Ok(entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect())
}
