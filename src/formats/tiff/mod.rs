//! TIFF stacks: a page for each slice, with the spacing, channels and times that ImageJ and OME-TIFF describe.

mod description;
mod pages;

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use ::tiff::decoder::{Decoder, Limits};
use ::tiff::tags::Tag;
use ::tiff::{TiffError, TiffResult};
use glam::DVec3;

use self::description::Description;
use self::pages::Pages;
use super::binary::ByteOrder;
use super::grid::{Axis, Grid};
use super::placement::{Space, rescaled};
use super::storage::{Prefix, Storage};
use super::stream::Packing;
use super::{Parsed, Reading, file};
use crate::data::{ScalarType, Volume};

type Tiff = Decoder<BufReader<File>>;

/// The most that one page may unpack to.
const MAX_PAGE_BYTES: u64 = 1 << 30;
/// LZW's, which is the best of the compressions that are read.
const BEST_RATIO: u64 = 2800;

pub(super) fn read(reading: &mut Reading) -> Parsed<Volume> {
    let mut tiff = open(reading.path)?;
    let first = Page::of(&mut tiff)?;
    let description = Description(tiff.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default());
    let spacing = description.spacing(&mut tiff);
    let pages = list_pages(&mut tiff, first)?;

    // ImageJ gives a stack of over 4 GiB one page, and lays the other slices straight after it.
    let unlisted = description.count("images").filter(|&images| images > 1 && pages.len() == 1);
    let stack = description.axes(unlisted.unwrap_or(pages.len() as u64));
    let axes = first.axes().into_iter().chain(stack.iter().copied());
    let (size, voxels) = if unlisted.is_some() {
        let order = if file::read_start(reading.path, 1)? == b"M" { ByteOrder::Big } else { ByteOrder::Little };
        let grid = Grid::new(axes, first.scalar, order)?;
        let offsets = open(reading.path)?.get_tag_u64_vec(Tag::StripOffsets).map_err(describe)?;
        let prefix = Prefix::Bytes(offsets.first().copied().unwrap_or_default());
        (grid.size, Storage { prefix, ..Storage::whole_file(reading.path, Packing::Plain) }.read(&grid, reading)?)
    } else {
        let grid = Grid::new(axes, first.scalar, ByteOrder::NATIVE)?;
        let (stored, page_bytes) = (file::length(reading.path)?, grid.bytes / pages.len() as u64);
        if grid.bytes > stored.saturating_mul(if first.is_compressed { BEST_RATIO } else { 1 }) {
            return Err(grid.mismatch(stored));
        }
        if page_bytes > MAX_PAGE_BYTES {
            return Err(format!("a page takes {page_bytes} bytes; the limit is {} MiB", MAX_PAGE_BYTES >> 20));
        }
        // Only the frame's own pages are decoded. Each of them may still hold several channels.
        let frame = reading.pick_frame(grid.frames())?;
        let is_wanted = |&(index, _): &(u64, usize)| Axis::frame_of(&stack, index) == frame / first.channels;
        let wanted: Vec<_> = (0..).zip(pages).filter(is_wanted).map(|(_, page)| page).collect();
        let grid =
            Grid::new(first.axes().into_iter().chain([Axis::Space(wanted.len() as u64)]), first.scalar, grid.order)?;
        let source = Pages::new(reading.path, wanted, first, page_bytes as usize)?;
        (grid.size, grid.read_frame(frame % first.channels, Box::new(source), reading)?.0)
    };
    let spacing = reading.spacing()?.map_or(spacing, Ok).unwrap_or_else(|pixel| {
        if size.z > 1 {
            reading.remark("gives no slice spacing, so its voxels are taken for cubes; --spacing sets it.");
        }
        pixel
    });
    let volume = Space::Plain.place(size, voxels, &DVec3::AXES.map(|axis| axis * spacing), DVec3::ZERO)?;
    let [slope, intercept] = description.rescale();
    rescaled(volume, slope, intercept)
}

fn open(path: &Path) -> Parsed<Tiff> {
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = MAX_PAGE_BYTES as usize;
    limits.ifd_value_size = 64 << 20;
    Ok(Decoder::new(BufReader::new(file::open(path)?)).map_err(describe)?.with_limits(limits))
}

fn describe(error: TiffError) -> String {
    match error {
        TiffError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
        other => format!("this cannot be read as TIFF: {other}"),
    }
}

/// The numbers of the pages that are slices, and not thumbnails.
fn list_pages(tiff: &mut Tiff, first: Page) -> Parsed<Vec<usize>> {
    let (mut pages, mut number) = (vec![0], 0);
    while tiff.more_images() {
        number += 1;
        let locate = |cause| format!("page {}: {cause}", number + 1);
        tiff.next_image().map_err(describe).map_err(locate)?;
        if tiff.get_tag_u32(Tag::NewSubfileType).is_ok_and(|flags| flags & 1 == 1) {
            continue;
        }
        let page = Page::of(tiff).map_err(locate)?;
        if (page.axes(), page.scalar) != (first.axes(), first.scalar) {
            return Err(locate(format!("it is {page}, but the first is {first}")));
        }
        pages.push(number);
    }
    Ok(pages)
}

#[derive(Clone, Copy)]
struct Page {
    size: (u32, u32),
    channels: u64,
    scalar: ScalarType,
    is_planar: bool,
    is_compressed: bool,
    /// Whether it is shown with zero as white, for which the decoder turns its values over.
    is_inverted: bool,
}

impl Page {
    fn of(tiff: &mut Tiff) -> Parsed<Self> {
        let mut tag = |tag| -> TiffResult<u64> {
            Ok(tiff.find_tag_unsigned_vec(tag)?.and_then(|values: Vec<u64>| values.first().copied()).unwrap_or(1))
        };
        let mut tag = |name| tag(name).map_err(describe);
        let (format, bits) = (tag(Tag::SampleFormat)?, tag(Tag::BitsPerSample)?);
        let name = format!("{}{bits}", ["uint", "uint", "int", "float"].get(format as usize).unwrap_or(&"complex"));
        Ok(Self {
            scalar: name.parse().map_err(|cause| format!("`BitsPerSample`: {cause}"))?,
            channels: tag(Tag::SamplesPerPixel)?,
            is_planar: tag(Tag::PlanarConfiguration)? == 2,
            is_compressed: tag(Tag::Compression)? != 1,
            is_inverted: tag(Tag::PhotometricInterpretation)? == 0 && format == 1,
            size: tiff.dimensions().map_err(describe)?,
        })
    }

    fn axes(self) -> [Axis; 3] {
        let (x, y) = (Axis::Space(self.size.0.into()), Axis::Space(self.size.1.into()));
        let channels = Axis::Frames(self.channels);
        if self.is_planar { [x, y, channels] } else { [channels, x, y] }
    }
}

impl std::fmt::Display for Page {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} × {} × {} of {}", self.size.0, self.size.1, self.channels, self.scalar)
    }
}
