//! OME-TIFF: XML that gives each image's axes, and says in which file and directory each of its planes is.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::series::{Calibration, Place, Run, Series, hyperstack};
use crate::data::Channel;
use crate::formats::io::{Element, Neighbours};
use crate::formats::volume::Axis;

pub(super) fn is_ome(description: &str) -> bool {
    let is_xml = description.trim_start_matches('\u{feff}').trim_start().starts_with('<');
    is_xml && (description.contains("<OME") || description.contains(":OME ") || description.starts_with("<Pixels"))
}

/// The file that was opened.
pub(super) struct Opened<'a> {
    pub neighbours: &'a Neighbours<'a>,
    pub name: String,
    /// The file's UUID, which identifies it in the XML even if it has been renamed.
    pub uuid: Option<&'a str>,
    pub pages: usize,
    /// The number of samples in each pixel of the first page.
    pub samples: u64,
}

/// A series for each image.
pub(super) fn series(elements: &[Element], opened: &Opened) -> Vec<Series> {
    let (mut all, mut name, mut next_directory) = (Vec::<Series>::new(), "", 0);
    for (index, element) in elements.iter().enumerate() {
        match element.name {
            "Image" => name = element.get("Name").unwrap_or_default(),
            "Pixels" => {
                let rest = &elements[index + 1..];
                let children = &rest[..rest.iter().position(|next| next.name == "Pixels").unwrap_or(rest.len())];
                let mut series = Series { name: name.into(), ..of_pixels(element, children, opened) };
                // An image that does not say where its planes are follows the previous image.
                if series.runs.is_empty() && series.files.is_empty() {
                    let end = opened.pages.min((series.page_count() as usize).saturating_add(next_directory));
                    series.runs.push(Run::own(0, next_directory..end));
                    next_directory = end;
                }
                all.push(series);
            }
            _ => {}
        }
    }
    all
}

fn of_pixels(pixels: &Element, children: &[Element], opened: &Opened) -> Series {
    let size = |axis: char| pixels.number::<u64>(&format!("Size{axis}")).filter(|&length| length > 0);
    let channels: Vec<_> = children.iter().filter(|child| child.name == "Channel").collect();
    let samples =
        channels.first().and_then(|channel| channel.number("SamplesPerPixel")).unwrap_or(opened.samples).max(1);
    // `SizeC` counts each sample of a pixel as a channel.
    let lengths =
        [size('C').unwrap_or(1).div_ceil(samples), size('Z').unwrap_or(opened.pages as u64), size('T').unwrap_or(1)];
    let order = pixels.get("DimensionOrder").unwrap_or("XYCZT");
    let mut series =
        Series { area: size('X').unwrap_or(1).saturating_mul(size('Y').unwrap_or(1)), ..Series::default() };
    series.axes = hyperstack(order, lengths, &mut series.remarks);
    if samples == 1 {
        series.channels = channels.into_iter().map(channel).collect();
    }

    let physical = ['X', 'Y', 'Z']
        .map(|axis| pixels.number::<f64>(&format!("PhysicalSize{axis}")).filter(|size| size.is_normal()));
    match physical {
        [Some(x), y, Some(z)] => {
            let units =
                ['X', 'Y', 'Z'].map(|axis| pixels.get(&format!("PhysicalSize{axis}Unit")).unwrap_or("µm").into());
            series.calibration = Some(Calibration { spacing: DVec3::new(x, y.unwrap_or(x), z).abs(), units });
        }
        [Some(x), y, None] => {
            series.pixel_aspect = Some((y.unwrap_or(x) / x).abs());
            series.remarks.push("gives a pixel's size and no slice spacing, so its lengths are in pixels.".into());
        }
        _ => {}
    }
    place_planes(&mut series, children, order, lengths, opened);
    series
}

fn channel(element: &Element) -> Channel {
    let color = element.number::<i64>("Color").map(|rgba| {
        let [red, green, blue, _] = (rgba as u32).to_be_bytes();
        Vec3::new(red.into(), green.into(), blue.into()) / 255.0
    });
    Channel { name: element.get("Name").map(Into::into), color, window: None }
}

/// Adds a run to `series` for each `TiffData`, which is empty if its file is missing. `lengths` are of C, Z and T.
fn place_planes(series: &mut Series, children: &[Element], order: &str, lengths: [u64; 3], opened: &Opened) {
    let mut axes: Vec<_> = ['C', 'Z', 'T'].into_iter().zip(lengths).collect();
    axes.sort_by_key(|axis| order.find(axis.0));
    let names = || children.iter().filter_map(|child| child.get("FileName"));
    let is_alone = names().all(|name| Some(name) == names().next());
    let mut files = FxHashMap::default();
    for (index, data) in children.iter().enumerate().filter(|child| child.1.name == "TiffData") {
        let uuid = children.get(index + 1).filter(|next| next.name == "UUID");
        let other = uuid.filter(|uuid| Some(&*uuid.text()) != opened.uuid).and_then(|uuid| uuid.get("FileName"));
        let file = other.filter(|name| *name != opened.name).and_then(|name| {
            *files.entry(name).or_insert_with(|| {
                let path = opened.neighbours.find(name);
                // A lone file that has no UUID of its own may have been renamed.
                if is_alone && opened.uuid.is_none() && !path.exists() {
                    return None;
                }
                series.files.push(path);
                Some(series.files.len() - 1)
            })
        });
        let first = |axis: char| data.number::<u64>(&format!("First{axis}")).unwrap_or(0);
        let first_page =
            axes.iter().rev().fold(0u64, |page, axis| page.saturating_mul(axis.1).saturating_add(first(axis.0)));
        let directory = data.number::<usize>("IFD");
        let count = data.number("PlaneCount").or(data.number("NumPlanes"));
        let count = count.unwrap_or(if directory.is_some() { 1 } else { Axis::count(&series.axes, |_| true) });
        let start = Place { file, directory: directory.unwrap_or(0) };
        let count = match file {
            None => count.min(opened.pages.saturating_sub(start.directory) as u64),
            Some(file) if series.files[file].exists() => count,
            Some(_) => 0,
        };
        series.runs.push(Run { first_page, count, start });
    }
    if let Some(missing) = series.files.iter().find(|path| !path.exists()) {
        series.remarks.push(format!("is one of a set of files, of which {} is missing.", missing.display()));
    }
}
