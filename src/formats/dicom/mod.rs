//! DICOM: a folder, a zip of one, or any one slice of one, stacked into a volume.
//!
//! The elements are walked here because `dicom-parser` allocates whatever length a text element claims, and the RLE
//! decoder of the same family panics on a damaged header. Only the few dozen attributes of `tags` are needed.

mod bits;
mod colour;
mod elements;
mod image;
mod jpeg;
mod jpeg_ls;
mod location;
mod mosaic;
mod pixels;
mod planes;
mod series;
mod shades;
mod stack;
mod tags;
mod values;

use std::path::Path;

pub(super) use elements::is_dicom;
use rayon::prelude::*;

use self::image::{Fault, Image};
use self::location::Location;
use super::{Parsed, Reading, file};
use crate::data::Volume;

/// What reading one file's header counts for in the progress, in bytes.
const HEADER_WORK: u64 = 1 << 15;

pub(super) fn read(reading: &mut Reading) -> Parsed<Volume> {
    read_if_any(reading)?.ok_or_else(|| "this folder holds no DICOM images".into())
}

pub(super) fn read_zip(reading: &mut Reading) -> Parsed<Volume> {
    let volume = read_files(&Location::in_archive(reading.path)?, None, reading)?;
    volume.ok_or_else(|| format!("this is an archive with no DICOM images; {}", file::UNPACK))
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
        Image::read(&Location::on_disk(path.into()))
            .map_err(|fault| fault.cause)?
            .ok_or("this is not a DICOM image")?;
    }
    read_files(&Location::in_folder(folder, if slice.is_some() { 1 } else { usize::MAX })?, slice.as_deref(), reading)
}

/// `opened` is the one of `files` that was asked for, if any.
fn read_files(files: &[Location], opened: Option<&Path>, reading: &mut Reading) -> Parsed<Option<Volume>> {
    reading.progress.expect(HEADER_WORK * files.len() as u64);
    let scan = |location: &Location| {
        reading.progress.advance(HEADER_WORK);
        Image::read(location).transpose()
    };
    let (images, faults): (Vec<Image>, Vec<Fault>) = files
        .par_iter()
        .filter_map(scan)
        .partition_map(|scanned| scanned.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    if images.is_empty() {
        return faults.first().map_or(Ok(None), |fault| Err(fault.to_string()));
    }

    let chosen = series::choose(&images, opened, reading)?;
    if let Some(fault) = faults.iter().find(|fault| fault.series.as_ref() == Some(&chosen[0].image.series.uid)) {
        return Err(fault.to_string());
    }
    if let Some(fault) = faults.first() {
        reading.remark(format!("has DICOM files that cannot be read, {} in all, such as {fault}.", faults.len()));
    }
    // A copy that failed leaves an empty file, and a slice that is missing from an end leaves no gap.
    let folder = chosen[0].image.location.path.parent();
    let is_beside = |own: &&Location| own.path.parent() == folder && !file::lowercase_name(&own.path).starts_with('.');
    if let Some(empty) = files.iter().filter(is_beside).find(|location| location.length() == Ok(0)) {
        reading
            .remark(format!("has an empty file among its slices, {}; a slice may be missing.", empty.path.display()));
    }
    for location in chosen.iter().map(|slice| &slice.image.location).filter(|location| !location.is_zipped()) {
        reading.neighbours.add(location.path.clone());
    }
    stack::build(chosen, reading).map(Some)
}
