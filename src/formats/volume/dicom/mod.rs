//! DICOM: a folder, a zip of one, or any one slice of one, stacked into a volume.
//!
//! The elements are walked here because `dicom-parser` allocates whatever length a text element claims, and the RLE
//! decoder of the same family panics on a damaged header. Only the few dozen attributes of `tags` are needed.

mod bits;
mod color;
mod elements;
mod image;
mod jpeg;
mod jpeg_ls;
mod location;
mod mapping;
mod mosaic;
mod pixels;
mod planes;
mod series;
mod stack;
mod tags;
mod values;

use std::path::Path;

pub use elements::is_dicom;
use rayon::prelude::*;

use self::image::{Fault, Image};
use self::location::Location;
use crate::data::Volume;
use crate::formats::io::file;
use crate::formats::{Parsed, Reading};

/// What reading one file's header counts for in the progress, in bytes.
const HEADER_WORK: u64 = 1 << 15;

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    read_if_any(reading)?.ok_or_else(|| "this folder holds no DICOM images".into())
}

pub fn read_zip(reading: &mut Reading) -> Parsed<Volume> {
    let volume = read_files(&Location::in_archive(reading.path)?, None, reading)?;
    volume.ok_or_else(|| format!("this is an archive with no DICOM images; {}", file::UNPACK))
}

/// Returns `None` for a folder that holds no DICOM files.
pub fn read_if_any(reading: &mut Reading) -> Parsed<Option<Volume>> {
    // A slice's errors start with its name, which the caller adds again, so it is stripped here.
    let own_name = format!("{}: ", reading.path.display());
    read_series(reading).map_err(|cause| {
        cause.trim_start_matches("./").strip_prefix(own_name.trim_start_matches("./")).unwrap_or(&cause).into()
    })
}

fn read_series(reading: &mut Reading) -> Parsed<Option<Volume>> {
    let path = reading.path;
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (folder, slice) = if path.is_dir() {
        (path, None)
    } else if file::lowercase_name(path) == "dicomdir" {
        (parent, None)
    } else {
        (parent, Some(parent.join(path.file_name().unwrap_or_default())))
    };
    if slice.is_some() {
        Image::read(&Location::on_disk(path.into()))
            .map_err(|fault| fault.cause)?
            .ok_or("this is not a DICOM image")?;
    }
    read_files(&Location::in_folder(folder, if slice.is_some() { 1 } else { usize::MAX })?, slice.as_deref(), reading)
}

/// `opened` is the file among `files` that the user opened, if any.
fn read_files(files: &[Location], opened: Option<&Path>, reading: &mut Reading) -> Parsed<Option<Volume>> {
    reading.progress.expect(HEADER_WORK * files.len() as u64);
    let scan = |location: &Location| {
        reading.progress.advance(HEADER_WORK);
        let image = Image::read(location).transpose();
        // Damage to a slice's first bytes makes it look like some other kind of file.
        image.or_else(|| Some(Err(Fault { path: location.path.clone(), series: None, cause: location.damage()? })))
    };
    let (images, faults): (Vec<Image>, Vec<Fault>) = files
        .par_iter()
        .filter_map(scan)
        .partition_map(|scanned| scanned.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    if images.is_empty() {
        return faults.first().map_or(Ok(None), |fault| Err(fault.to_string()));
    }

    let chosen = series::choose(&images, opened, reading)?;
    let first = chosen[0].image;
    let is_of_series = |fault: &&Fault| match &fault.series {
        Some(uid) => *uid == first.series.uid,
        // A file that cannot be unpacked gives no series, so it is judged by its folder and extension.
        None => {
            let path = &first.location.path;
            first.location.is_zipped()
                && (fault.path.parent(), fault.path.extension()) == (path.parent(), path.extension())
        }
    };
    if let Some(fault) = faults.iter().find(is_of_series) {
        return Err(fault.to_string());
    }
    if let Some(fault) = faults.first() {
        reading.remark(format!("has files that cannot be read, {} in all, such as {fault}.", faults.len()));
    }
    // A failed copy leaves an empty file. That is the only sign of a slice missing from an end of the stack.
    let folder = first.location.path.parent();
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
