//! TIFF stacks, with the axes, spacing and channels that ImageJ, OME and `tifffile` describe.
//!
//! The format is read here because the `tiff` crate is meant for display. It refuses palettes, packed bits and 16-bit
//! floats, drops extra samples, inverts values where zero is white, and panics on planar tiles.

mod compression;
mod directory;
mod imagej;
mod listing;
mod ome;
mod page;
mod series;
mod shaped;
mod tags;

use std::path::Path;

use glam::{DVec3, UVec3};
use rustc_hash::FxHashMap;

use self::listing::Contents;
pub use self::page::{Page, Shape};
use self::series::{Calibration, MAX_PAGES, Place, Series};
use super::{Axis, Grid, SeriesName, SliceStream, Space, rescaled};
use crate::data::{Channel, Volume, Voxels};
use crate::formats::io::{ByteOrder, CommonUnit};
use crate::formats::{Parsed, Reading};

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let mut contents = Contents::open(reading.path)?;
    let mut series = choose(contents.series(reading.neighbours)?, reading)?;
    if series.page_count() > MAX_PAGES {
        return Err(format!("it describes {} pages; the limit is {MAX_PAGES}", series.page_count()));
    }
    let places = series.places();
    let mut files =
        Files { reading_path: reading.path, series: &series, last: (None, contents), lengths: FxHashMap::default() };
    let first_place = places.iter().flatten().next().ok_or("it holds none of the pages that it describes")?;
    let first = files.page(*first_place)?.1;
    let page_axes = series.page_axes.clone().unwrap_or(first.shape.axes());
    let mut stack_axes = series.axes.clone();
    // Pages that have a depth of their own are whole volumes.
    if page_axes.iter().filter(|axis| axis.is_space()).count() == 3 {
        stack_axes.iter_mut().filter(|axis| axis.is_space()).for_each(|axis| *axis = Axis::Frames(axis.length()));
    }
    let all_axes = [&page_axes[..], &stack_axes].concat();
    Grid::new(all_axes.iter().copied(), first.shape.scalar, ByteOrder::NATIVE)?;

    // Only the image's own pages are decoded. Each of them may still hold several channels.
    let (image, images_in_page) = (reading.pick_image(&all_axes)?, Axis::count(&page_axes, |axis| !axis.is_space()));
    let wanted = (0..).zip(&places).filter(|&(index, _)| Axis::image_of(&stack_axes, index) == image / images_in_page);
    let lacks = |index: u64| {
        let reason = series.remarks.last().map(|remark| format!(": it {}", remark.trim_end_matches('.')));
        format!("page {} of its stack is absent{}", index + 1, reason.unwrap_or_default())
    };
    let pages =
        wanted.map(|(index, place)| files.page(place.ok_or_else(|| lacks(index))?)).collect::<Parsed<Vec<_>>>()?;
    if let Some((_, other)) = pages.iter().find(|page| page.1.shape != first.shape) {
        return Err(format!("one of its pages is {}, but the first is {}", other.shape, first.shape));
    }
    let stack = stack_axes.iter().copied().filter(Axis::is_space);
    let grid = Grid::new(page_axes.into_iter().chain(stack), first.shape.scalar, ByteOrder::NATIVE)?;
    let stored: u64 = files.lengths.values().sum();
    if pages.iter().map(|page| page.1.least_stored_bytes()).sum::<u64>() > stored {
        return Err(format!("the file is cut short: {}", grid.mismatch(stored)));
    }
    let decode = |index: usize, pixels: &mut [u8]| {
        let (place, page) = &pages[index];
        page.decode(files.path(*place), pixels).map_err(|cause| files.locate(*place, cause))
    };
    let source = SliceStream::new(pages.len(), first.shape.bytes() as usize, decode)?;
    let voxels = grid.read_image(image % images_in_page, Box::new(source), reading)?.0;

    let Series { calibration, pixel_aspect, channels, rescale, remarks, .. } = series;
    reading.remarks.extend(remarks);
    reading.metadata.channels = if first.is_rgb { Channel::primaries() } else { channels };
    let [slope, intercept] = rescale.unwrap_or([1.0, 0.0]);
    rescaled(place(grid.size, voxels, calibration, pixel_aspect.unwrap_or(1.0), reading)?, slope, intercept)
}

/// The first page of a file that is one slice of a folder, and how many pages the file has.
pub fn first_page(path: &Path) -> Parsed<(Page, usize)> {
    let mut contents = Contents::open(path)?;
    Ok((contents.page(0)?, contents.page_count()))
}

/// Builds a volume from a stack of pictures that has no calibration, unless `--spacing` gives one.
pub fn place_uncalibrated(size: UVec3, voxels: Voxels, reading: &mut Reading) -> Parsed<Volume> {
    place(size, voxels, None, 1.0, reading)
}

fn place(
    size: UVec3,
    voxels: Voxels,
    calibration: Option<Calibration>,
    aspect: f64,
    reading: &mut Reading,
) -> Parsed<Volume> {
    let spacing = match (reading.spacing()?, calibration) {
        (Some(spacing), _) => spacing,
        (None, Some(Calibration { spacing, units })) => {
            let unit = CommonUnit::of(&units.each_ref().map(String::as_str), false, reading.remarks);
            reading.metadata.unit = unit.symbol;
            spacing * unit.factors
        }
        (None, None) => {
            if size.z > 1 {
                reading
                    .remark("gives no slice spacing, so its voxels are taken for cubes; the `spacing` option sets it.");
            }
            DVec3::new(1.0, aspect, 1.0)
        }
    };
    reading.metadata.is_picture_stack = true;
    Space::Plain.place(size, voxels, &DVec3::AXES.map(|axis| axis * spacing), DVec3::ZERO)
}

/// The series that was asked for, or else the first of the largest.
fn choose(mut all: Vec<Series>, reading: &mut Reading) -> Parsed<Series> {
    let name = |(series, number): (&Series, usize)| {
        let name = if series.name.is_empty() { String::new() } else { format!("{}, ", series.name) };
        let count = series.page_count();
        let shown = format!("{number} ({name}{count} page{})", if count == 1 { "" } else { "s" });
        SeriesName { keys: vec![number.to_string(), series.name.clone()], shown }
    };
    // Each file of a set describes every series, so prefer a series that has pages in the opened file.
    let rank = |&index: &usize| {
        let series = &all[index];
        (series.runs.iter().any(|run| run.start.file.is_none()), series.page_count().saturating_mul(series.area))
    };
    let largest = (0..all.len()).rev().max_by_key(rank).ok_or("it describes no image")?;
    let chosen = reading.pick_series(&Vec::from_iter(all.iter().zip(1..).map(name)), largest)?;
    Ok(all.swap_remove(chosen))
}

/// The files of a series. One is open at a time, as a set may have thousands.
struct Files<'a> {
    reading_path: &'a Path,
    series: &'a Series,
    last: (Option<usize>, Contents),
    /// The length of each file that has been opened.
    lengths: FxHashMap<Option<usize>, u64>,
}

impl Files<'_> {
    fn path(&self, place: Place) -> &Path {
        place.file.map_or(self.reading_path, |file| &self.series.files[file])
    }

    fn locate(&self, place: Place, cause: String) -> String {
        let file = place.file.map(|_| format!("{}: ", self.path(place).display())).unwrap_or_default();
        format!("{file}page {}: {cause}", place.directory.saturating_add(1))
    }

    fn page(&mut self, place: Place) -> Parsed<(Place, Page)> {
        if self.last.0 != place.file {
            let path = self.path(place);
            let contents = Contents::open(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
            self.last = (place.file, contents);
        }
        self.lengths.insert(place.file, self.last.1.tiff.length);
        let page = self.last.1.page(place.directory);
        Ok((place, page.map_err(|cause| self.locate(place, cause))?))
    }
}
