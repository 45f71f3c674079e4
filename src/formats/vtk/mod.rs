//! VTK's images and surfaces: `.vti`, `.vtp`, `.vtu` and legacy `.vtk`.
//!
//! Written here because `vtkio` has no stable release that reads version 5 files, and needs a C compiler to unpack.
//! Both kinds of file are first listed as a [`Dataset`]; only the arrays that are needed are then decoded.

mod arrays;
mod cells;
mod image;
mod legacy;
mod surface;
mod xml;

use std::collections::BTreeSet;
use std::path::Path;

use glam::{DMat3, DVec3};

use self::arrays::DataArray;
use super::io::{Input, file, quote};
use super::volume::Space;
use super::{Parsed, Reading, Remarks};
use crate::data::{Model, Volume};

/// Enough bytes for a legacy file's header, and nearly always for the XML of a file whose data is appended.
const START_BYTES: u64 = 1 << 16;

#[derive(Default)]
struct Dataset<'a> {
    /// `None` if the dataset is made of points and cells.
    image: Option<ImageGeometry>,
    space: Space,
    /// An XML file may be in several pieces.
    pieces: Vec<Vec<DataArray<'a>>>,
    /// The names of the arrays and features that are not read.
    left_out: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct ImageGeometry {
    /// The index of the first point along each axis. `size` is the count of points.
    first: DVec3,
    size: [u64; 3],
    origin: DVec3,
    spacing: DVec3,
    directions: DMat3,
}

impl ImageGeometry {
    /// Sets `first` and `size` from the first and the last index along each axis.
    fn set_extent(&mut self, [x0, x1, y0, y1, z0, z1]: [f64; 6]) {
        self.first = DVec3::new(x0, y0, z0);
        self.size = (DVec3::new(x1, y1, z1) - self.first + 1.0).as_u64vec3().into();
    }
}

impl Default for ImageGeometry {
    fn default() -> Self {
        Self { first: DVec3::ZERO, size: [0; 3], origin: DVec3::ZERO, spacing: DVec3::ONE, directions: DMat3::IDENTITY }
    }
}

/// Whether a file whose name ends in `.vtk` holds an image.
pub(super) fn holds_image(path: &Path) -> bool {
    let start = file::read_start(path, 1024).unwrap_or_default();
    let start = file::decode(&start).to_uppercase();
    let words: Vec<_> = start.split_whitespace().collect();
    start.contains("<IMAGEDATA") || words.array_windows().any(|pair| *pair == ["DATASET", "STRUCTURED_POINTS"])
}

pub(super) fn read_image(reading: &mut Reading) -> Parsed<Volume> {
    let (path, start) = (reading.path, file::read_start(reading.path, START_BYTES)?);
    // Binary voxels go straight from the file to the volume.
    if legacy::is_binary(&start) || xml::appended_data(&start).is_some() {
        return with_dataset(&start, Input::File(path), |dataset| image::read(dataset, reading));
    }
    let bytes = file::read_nonempty(path)?;
    with_dataset(&bytes, Input::Memory(&bytes), |dataset| image::read(dataset, reading))
}

pub(super) fn parse_surface(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    with_dataset(bytes, Input::Memory(bytes), |dataset| surface::read(dataset, remarks))
}

/// Lists the arrays of the file `whole`, and passes them to `read`. `start` must hold all of the file's text.
fn with_dataset<T>(start: &[u8], whole: Input, read: impl FnOnce(Dataset) -> Parsed<T>) -> Parsed<T> {
    if legacy::is_binary(start) {
        return read(legacy::list(whole)?);
    }
    if let Some(offset) = xml::appended_data(start) {
        return read(xml::list(&file::decode(&start[..offset]), Some((whole, offset as u64)))?);
    }
    let text = file::decode(start);
    read(if text.trim_start().starts_with('<') {
        xml::list(&text, None)
    } else {
        legacy::list(Input::Memory(text.as_bytes()))
    }?)
}

fn refuse_kind(kind: &str) -> String {
    let kind = quote(kind.as_bytes());
    format!("its dataset is of the kind {kind}; only images, polygonal data and unstructured grids are read")
}
