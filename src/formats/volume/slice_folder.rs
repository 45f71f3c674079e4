//! A folder of numbered TIFF or PNG files, each of which is one slice.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::tiff::{self, Page, Shape};
use super::{Axis, Grid, SliceStream};
use crate::data::{Channel, ScalarType, Volume};
use crate::formats::io::{ByteOrder, file, picture};
use crate::formats::{Parsed, Reading};

/// The most pixels in a PNG slice.
const MAX_PNG_PIXELS: u64 = 1 << 28;

/// The numbers in a file's name, and its path.
type Numbered = (Vec<u128>, PathBuf);

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let paths = choose(reading)?;
    let named = |path: &Path, cause: String| format!("{}: {cause}", path.display());
    let first = Slice::open(&paths[0]).map_err(|cause| named(&paths[0], cause))?;
    let (shape, is_rgb) = first.shape_and_color();
    drop(first);
    let grid =
        Grid::new(shape.axes().into_iter().chain([Axis::Space(paths.len() as u64)]), shape.scalar, ByteOrder::NATIVE)?;
    let decode = |path: &Path, pixels: &mut [u8]| match Slice::open(path)? {
        slice if slice.shape_and_color().0 != shape => {
            Err(format!("it is {}, but the first slice is {shape}", slice.shape_and_color().0))
        }
        Slice::Tiff(page) => page.decode(path, pixels),
        Slice::Png(picture) => {
            pixels.copy_from_slice(picture.as_bytes());
            Ok(())
        }
    };
    let decode =
        |index: usize, pixels: &mut [u8]| decode(&paths[index], pixels).map_err(|cause| named(&paths[index], cause));
    let voxels = grid.read(Box::new(SliceStream::new(paths.len(), shape.bytes() as usize, decode)?), reading)?.0;
    if is_rgb {
        reading.metadata.channels = Channel::primaries();
    }
    tiff::place_uncalibrated(grid.size, voxels, reading)
}

enum Slice {
    Tiff(Page),
    Png(image::DynamicImage),
}

impl Slice {
    fn open(path: &Path) -> Parsed<Self> {
        if file::lowercase_name(path).ends_with(".png") {
            let check = |width: u32, height: u32| match u64::from(width) * u64::from(height) {
                ..=MAX_PNG_PIXELS => Ok(()),
                _ => Err(format!("it is {width} × {height}; the limit is {MAX_PNG_PIXELS} pixels")),
            };
            return picture::read(path, check).map(Self::Png);
        }
        match tiff::first_page(path)? {
            (page, 1) if page.shape.size[2] == 1 => Ok(Self::Tiff(page)),
            _ => Err("it is a whole stack, and no slice of one; open that file itself".into()),
        }
    }

    /// The slice's shape, and whether its first channels are red, green and blue.
    fn shape_and_color(&self) -> (Shape, bool) {
        match self {
            Self::Tiff(page) => (page.shape, page.is_rgb),
            Self::Png(picture) => {
                let (color, size) = (picture.color(), [picture.width().into(), picture.height().into(), 1]);
                let scalar = match color.bytes_per_pixel() / color.channel_count() {
                    1 => ScalarType::Uint8,
                    2 => ScalarType::Uint16,
                    _ => ScalarType::Float32,
                };
                (Shape { size, samples: color.channel_count().into(), is_planar: false, scalar }, color.has_color())
            }
        }
    }
}

/// Returns `name` with `#` in place of each number, and those numbers.
fn pattern_of(name: &str) -> (String, Vec<u128>) {
    let (mut pattern, mut numbers) = (String::new(), Vec::new());
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy) {
        match run.parse() {
            Ok(number) => {
                pattern.push('#');
                numbers.push(number);
            }
            Err(_) => pattern.push_str(&run),
        }
    }
    (pattern, numbers)
}

/// The slices of the pattern that `--series` names, or else of the commonest, in the order of their numbers.
fn choose(reading: &mut Reading) -> Parsed<Vec<PathBuf>> {
    let mut paths: Vec<_> =
        reading.path.read_dir().map_err(file::describe)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut patterns = BTreeMap::<_, Vec<Numbered>>::new();
    for path in &paths {
        let name = file::lowercase_name(path);
        if !name.starts_with('.') && [".tif", ".tiff", ".png"].iter().any(|ending| name.ends_with(ending)) {
            let (pattern, numbers) = pattern_of(&name);
            patterns.entry(pattern).or_default().push((numbers, path.clone()));
        }
    }
    let listed = |except: &str| {
        let others = patterns.iter().filter(|pattern| pattern.0 != except).take(20);
        others.map(|(pattern, files)| format!("{pattern} ({})", files.len())).collect::<Vec<_>>().join(", ")
    };
    let (pattern, slices) = match &reading.options.series {
        Some(name) if !patterns.is_empty() => patterns
            .get_key_value(&name.to_lowercase())
            .ok_or_else(|| format!("there is no series `{name}`; there are {}", listed("")))?,
        _ => {
            let commonest = patterns.iter().rev().max_by_key(|pattern| pattern.1.len());
            commonest.filter(|pattern| pattern.1.len() > 1).ok_or_else(|| no_slices(&paths))?
        }
    };
    if patterns.len() > 1 && reading.options.series.is_none() {
        reading.remark(format!(
            "opens as the files named {pattern}; the `series` option picks others: {}.",
            listed(pattern)
        ));
    }
    Ok(in_order(slices.clone(), reading)?.into_iter().map(|path| reading.neighbours.add(path)).collect())
}

/// The error for a folder of these `paths`, in which no volume was found.
fn no_slices(paths: &[PathBuf]) -> String {
    let archive = paths.iter().find(|path| file::is_archive(path));
    let advice = archive.map(|path| format!(", but an archive, {}; {}", path.display(), file::UNPACK));
    let dicom = if cfg!(feature = "dicom") { "DICOM images" } else { "files that this build, with no DICOM, reads" };
    format!("this folder holds no {dicom} and no numbered TIFF or PNG slices{}", advice.unwrap_or_default())
}

/// Sorts the slices by the first number in their names that is different in every name.
fn in_order(mut slices: Vec<Numbered>, reading: &mut Reading) -> Parsed<Vec<PathBuf>> {
    if let [(_, path)] = &slices[..] {
        return Ok(vec![path.clone()]);
    }
    let is_index =
        |&field: &usize| BTreeSet::from_iter(slices.iter().map(|slice| slice.0.get(field))).len() == slices.len();
    let Some(field) = (0..slices[0].0.len()).find(is_index) else {
        return Err(format!(
            "no one number tells its files apart, such as {}; put the slices of one channel and time in a folder of their own",
            slices[0].1.display()
        ));
    };
    slices.sort_by_key(|slice| slice.0.get(field).copied());
    let gap = |pair: &[Numbered]| pair[1].0.get(field).zip(pair[0].0.get(field)).map(|(next, own)| next - own);
    let least = slices.windows(2).map(gap).min().flatten();
    if let Some(pair) = slices.windows(2).find(|pair| gap(pair) != least) {
        reading.remark(format!("has a gap in its numbers after {}; a slice may be missing.", pair[0].1.display()));
    }
    Ok(slices.into_iter().map(|slice| slice.1).collect())
}
