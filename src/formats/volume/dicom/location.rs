//! Where a DICOM file is: on disk, or in a zip archive.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::formats::Parsed;
use crate::formats::io::{Input, Skip, file, zip};

const MAX_INFLATED_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub(super) struct Location {
    /// The path on disk or, for a zipped file, the name in the archive.
    pub path: PathBuf,
    zipped: Option<(Arc<Path>, zip::Entry)>,
}

impl Location {
    pub fn on_disk(path: PathBuf) -> Self {
        Self { path, zipped: None }
    }

    /// Lists a folder's files in order of name, skipping unreadable folders and broken links.
    pub fn in_folder(folder: &Path, depth: usize) -> Parsed<Vec<Self>> {
        folder.read_dir().map_err(file::describe)?;
        let entries =
            WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter().flatten();
        Ok(entries.filter(|entry| entry.file_type().is_file()).map(|entry| Self::on_disk(entry.into_path())).collect())
    }

    pub fn in_archive(path: &Path) -> Parsed<Vec<Self>> {
        let archive = Arc::<Path>::from(path);
        let locate =
            |entry: zip::Entry| Self { path: entry.name.clone().into(), zipped: Some((archive.clone(), entry)) };
        Ok(zip::entries(Input::File(path))?.into_iter().map(locate).collect())
    }

    pub fn is_zipped(&self) -> bool {
        self.zipped.is_some()
    }

    pub fn length(&self) -> Parsed<u64> {
        self.zipped.as_ref().map_or_else(|| file::length(&self.path), |(_, entry)| Ok(entry.length))
    }

    pub fn open(&self) -> Parsed<Box<dyn Skip + '_>> {
        match &self.zipped {
            Some((archive, entry)) => entry.open(Input::File(archive)),
            None => Input::File(&self.path).open(0),
        }
    }

    /// The error for a zipped file that fails its checksum. A file too large to be a slice is not checked.
    pub fn damage(&self) -> Option<String> {
        const LARGEST_SLICE: u64 = 8 << 20;
        let (archive, entry) = self.zipped.as_ref().filter(|(_, entry)| entry.length <= LARGEST_SLICE)?;
        entry.read(Input::File(archive)).err()
    }

    /// Reads the whole file or, for a deflated file, inflates the elements that start at `deflated_from`.
    pub fn unpack(&self, deflated_from: Option<u64>) -> Parsed<Vec<u8>> {
        let stored = match &self.zipped {
            Some((archive, entry)) => entry.read(Input::File(archive))?,
            None => file::read_nonempty(&self.path)?,
        };
        let Some(offset) = deflated_from else { return Ok(stored) };
        let (mut deflated, mut bytes) = (Cursor::new(stored), Vec::new());
        deflated.set_position(offset);
        let inflated =
            flate2::bufread::DeflateDecoder::new(deflated).take(MAX_INFLATED_BYTES + 1).read_to_end(&mut bytes);
        match inflated.map_err(|error| format!("its deflated data cannot be read: {error}"))? as u64 {
            ..=MAX_INFLATED_BYTES => Ok(bytes),
            _ => Err(format!("it inflates to more than the limit of {} MiB", MAX_INFLATED_BYTES >> 20)),
        }
    }
}
