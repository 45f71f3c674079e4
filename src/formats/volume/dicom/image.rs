//! What one file says of its series, its pixels and the place of each of its frames.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use glam::{DVec2, DVec3};

use super::color::ColorLayout;
use super::elements::{DataSet, Pixels};
use super::location::Location;
use super::mosaic::Mosaic;
use super::pixels::Format;
use super::tags::{self, Tag};
use super::values::Values;
use crate::data::{ScalarType, Voxels};
use crate::formats::Parsed;
use crate::formats::io::ByteOrder;

pub(super) struct Series {
    pub uid: String,
    pub number: String,
    pub modality: String,
    pub description: String,
}

pub(super) struct Image {
    pub location: Location,
    pub series: Series,
    pub uid: String,
    /// `ImageType`, which tells apart one series' pictures of the same position, such as magnitude and phase.
    pub kind: String,
    /// The columns and rows of a slice. `stored_size` is the size of a stored frame, which is larger in a mosaic.
    pub size: [u16; 2],
    pub stored_size: [u16; 2],
    pub is_color: bool,
    /// The pixel format. An error here is reported only if this series is the one that opens.
    pub format: Parsed<Format>,
    pub frames: Vec<Frame>,
    pub deflated_from: Option<u64>,
    /// Caches that the file's slices share: a zipped or deflated file's bytes, and the decoded mosaic.
    pub unpacked: OnceLock<Parsed<Vec<u8>>>,
    pub mosaic: OnceLock<Parsed<Voxels>>,
}

#[derive(Clone)]
pub(super) struct Frame {
    /// In a mosaic, the column and row of the tile's first pixel.
    pub tile_corner: Option<[usize; 2]>,
    /// A pixel's height over its width, for a file that gives no spacing.
    pub aspect: Option<f64>,
    /// `SliceLocation`, which is used only if all the slices have the same position.
    pub location: Option<f64>,
    /// The b-value and the gradient's direction, or zeros.
    pub diffusion: [f64; 4],
    /// `DimensionIndexValues`, which order the frames that have equal `time`.
    pub indices: Vec<u32>,
    /// The byte ranges of the file that hold the frame's pixels.
    pub pieces: Vec<Range<u64>>,
    /// The centre of the first pixel, in LPS.
    pub position: Option<DVec3>,
    /// Unit vectors along a row and down a column.
    pub directions: Option<[DVec3; 2]>,
    pub spacing: Option<DVec2>,
    /// The stated distance to the next slice. Positions take precedence over it.
    pub thickness: Option<f64>,
    /// Slope and intercept.
    pub rescale: [f64; 2],
    /// The real values that the file shows as black and as white.
    pub window: Option<[f64; 2]>,
    /// The sort key for frames that share a position.
    pub time: [f64; 5],
}

/// A DICOM file that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(super) struct Fault {
    pub path: PathBuf,
    /// The file's series UID, if that was read before the fault.
    pub series: Option<String>,
    pub cause: String,
}

impl Image {
    /// Returns `None` for a file that is not DICOM, or is a report or an index.
    pub fn read(location: &Location) -> Result<Option<Self>, Fault> {
        let mut data = DataSet::default();
        data.read(location).and_then(|()| Self::of(location, &data)).map_err(|cause| {
            let series = data.values.has(tags::SERIES_UID).then(|| data.values.text(tags::SERIES_UID));
            Fault { path: location.path.clone(), series, cause }
        })
    }

    fn of(location: &Location, data: &DataSet) -> Parsed<Option<Self>> {
        let values = &data.values;
        let Some(pixels) = &data.pixels else {
            return if should_have_pixels(values) { Err("the file ends before its pixels".into()) } else { Ok(None) };
        };
        let length =
            |tag: Tag| data.short(tag).filter(|&length| length > 0).ok_or(format!("`{}` is missing or 0", tag.1));
        let size = [length(tags::COLUMNS)?, length(tags::ROWS)?];
        let samples = data.short(tags::SAMPLES_PER_PIXEL).unwrap_or(1).max(1);
        let stored_samples = ColorLayout::of(data).ok().flatten().map_or(1, ColorLayout::samples) as u16;
        let frame_bits =
            [size[0], size[1], stored_samples, length(tags::BITS_ALLOCATED)?].map(u64::from).iter().product();
        let count = values.numbers(tags::FRAME_COUNT)?.map_or(1, |[count]| (count as u64).max(1));
        let (offsets, none) = (values.list(tags::FRAME_OFFSETS)?, Values::default());
        let [slice_numbers, time_slots] =
            [tags::SLICE_NUMBERS, tags::TIME_SLOTS].map(|tag| Vec::from_iter(data.shorts(tag)));
        // In nuclear medicine, frames that are not numbered as slices are views or times of one place.
        let are_views =
            values.text(tags::MODALITY) == "NM" && values.has(tags::FRAME_INCREMENT) && slice_numbers.is_empty();
        let frame = |(index, pieces)| {
            let own = data.frames.get(index).unwrap_or(&none);
            let mut frame = Frame::of(pieces, data.order(), |tag| if own.has(tag) { own } else { values })?;
            // Older multi-frame files give only the first frame's position. All the frames of a cine loop lie there.
            if !own.has(tags::POSITION) && count > 1 {
                let is_film = values.has(tags::FRAME_TIME) && !values.has(tags::SPACING_BETWEEN_SLICES);
                let step = if is_film || are_views { Some(0.0) } else { frame.thickness };
                let number = slice_numbers.get(index).map_or(index as f64, |&number| f64::from(number) - 1.0);
                frame.indices.extend(time_slots.get(index).map(|&slot| u32::from(slot)));
                // Other modalities mark stacks as cine loops only so that viewers play them.
                let is_cine = is_film && matches!(&*values.text(tags::MODALITY), "US" | "XA" | "RF" | "ES");
                if is_cine || are_views || !time_slots.is_empty() {
                    frame.position.get_or_insert_default();
                }
                let offset = offsets.get(index).map(|offset| offset - offsets[0]);
                let offset = offset.or(step.map(|step| number * step));
                frame.position = frame.position.zip(offset).map(|(first, offset)| first + frame.normal() * offset);
            }
            Ok(frame)
        };
        let pieces = pieces_of_frames(pixels, count, frame_bits)?;
        let mut frames = pieces.into_iter().enumerate().map(frame).collect::<Parsed<Vec<_>>>()?;
        // Siemens' newer scanners still say MOSAIC in files that have a frame for each slice.
        let mosaic = if count == 1 { Mosaic::of(data, size) } else { Ok(None) };
        let mut slice_size = size;
        if let Ok(Some(mosaic)) = &mosaic {
            (frames, slice_size) = (mosaic.tiles(&frames[0], size, data)?, mosaic.tile_size);
        }
        let [uid, number, modality] =
            [tags::SERIES_UID, tags::SERIES_NUMBER, tags::MODALITY].map(|tag| values.text(tag));
        Ok(Some(Self {
            location: location.clone(),
            series: Series { uid, number, modality, description: values.name(tags::SERIES_DESCRIPTION) },
            uid: values.text(tags::INSTANCE_UID),
            kind: values.text(tags::IMAGE_TYPE),
            size: slice_size,
            stored_size: size,
            is_color: samples > 1,
            format: mosaic.and_then(|_| Format::of(data, pixels)),
            frames,
            deflated_from: data.deflated_from,
            unpacked: OnceLock::new(),
            mosaic: OnceLock::new(),
        }))
    }
}

/// Whether the file should have pixels. This tells a slice that was truncated between elements from a report or index.
fn should_have_pixels(values: &Values) -> bool {
    /// CT, MR and PET, each plain and enhanced, and nuclear medicine.
    const SCANS: [&str; 7] = ["2", "2.1", "4", "4.1", "128", "130", "20"];
    let class = values.text(tags::STORAGE_CLASS);
    let is_scan = class.strip_prefix("1.2.840.10008.5.1.4.1.1.").is_some_and(|class| SCANS.contains(&class));
    is_scan || values.has(tags::BITS_ALLOCATED) || values.has(tags::POSITION)
}

fn pieces_of_frames(pixels: &Pixels, count: u64, frame_bits: u64) -> Parsed<Vec<Vec<Range<u64>>>> {
    const MAX_FRAMES: u64 = 1 << 20;
    if count > MAX_FRAMES {
        return Err(format!("`NumberOfFrames` is {count}; the limit is {MAX_FRAMES}"));
    }
    match pixels {
        Pixels::Native { bytes, .. } => {
            let (held, step) = (bytes.end - bytes.start, frame_bits / 8);
            if held < count.saturating_mul(step.max(1)) {
                return Err(format!("`PixelData` has {held} bytes, but {count} × {step} are declared"));
            }
            let piece = |index: u64| bytes.start + index * step..bytes.start + (index + 1) * step;
            Ok((0..count).map(|index| vec![piece(index)]).collect())
        }
        Pixels::Fragments(fragments) => {
            let is_one_each = fragments.len() as u64 == count;
            let frames = fragments.chunk_by(|_, next| !is_one_each && (count == 1 || !next.1));
            let frames: Vec<_> =
                frames.map(|frame| frame.iter().map(|fragment| fragment.0.clone()).collect()).collect();
            if frames.len() as u64 != count {
                return Err(format!("`PixelData` has {} frames, but {count} are declared", frames.len()));
            }
            Ok(frames)
        }
    }
}

impl Frame {
    /// `source` returns the frame's own values if they have the tag, and otherwise the file's values.
    fn of<'a>(pieces: Vec<Range<u64>>, order: ByteOrder, source: impl Fn(Tag) -> &'a Values) -> Parsed<Self> {
        let number = |tag| source(tag).numbers(tag).map(|found| found.map(|[number]| number));
        let hint = |tag| number(tag).ok().flatten();
        let first = |tag| source(tag).list(tag).ok()?.first().copied();
        let nonzero = |tag| hint(tag).filter(|&value| value != 0.0);
        let spacing = |tag| {
            let pixel = source(tag).numbers(tag)?.map(|[height, width]| DVec2::new(width, height));
            Parsed::Ok(pixel.filter(|pixel| pixel.min_element() > 0.0))
        };
        let directions = source(tags::ORIENTATION).numbers::<6>(tags::ORIENTATION)?;
        let directions = directions.map(|both| [0, 3].map(|start| DVec3::from_slice(&both[start..]).normalize()));
        let slope = number(tags::RESCALE_SLOPE)?.filter(|&slope| slope != 0.0).or(nonzero(tags::DOSE_SCALING));
        let doubles = |tag| source(tag).binary(tag, ScalarType::Float64, order);
        let mut rescale = [slope.unwrap_or(1.0), number(tags::RESCALE_INTERCEPT)?.unwrap_or(0.0)];
        // Both mappings start from the stored values, so only one applies.
        if let (Some(slope), [1.0, 0.0]) = (doubles(tags::REAL_WORLD_SLOPE).find(|slope| slope.is_normal()), rescale) {
            rescale = [slope, doubles(tags::REAL_WORLD_INTERCEPT).next().unwrap_or(0.0)];
        }
        let mut diffusion = doubles(tags::B_VALUE).chain(doubles(tags::GRADIENT));
        let indices = source(tags::DIMENSION_INDICES).binary(tags::DIMENSION_INDICES, ScalarType::Uint32, order);
        let time = [
            tags::ECHO_NUMBER,
            tags::TEMPORAL_POSITION,
            tags::ACQUISITION_NUMBER,
            tags::TRIGGER_TIME,
            tags::INSTANCE_NUMBER,
        ];
        Ok(Self {
            pieces,
            tile_corner: None,
            aspect: spacing(tags::PIXEL_ASPECT).ok().flatten().map(|pixel| pixel.y / pixel.x),
            location: hint(tags::SLICE_LOCATION),
            diffusion: [(); 4].map(|()| diffusion.next().unwrap_or(0.0)),
            indices: indices.map(|index| index as u32).collect(),
            position: source(tags::POSITION).numbers(tags::POSITION)?.map(DVec3::from_array),
            directions: directions.filter(|[row, column]| row.cross(*column).length() > 0.5),
            spacing: spacing(tags::PIXEL_SPACING)?.or(spacing(tags::IMAGER_PIXEL_SPACING)?),
            thickness: nonzero(tags::SPACING_BETWEEN_SLICES).or(nonzero(tags::SLICE_THICKNESS)),
            // A modality LUT replaces the rescale.
            rescale: if source(tags::TABLE_DATA).has(tags::TABLE_DATA) { [1.0, 0.0] } else { rescale },
            window: first(tags::WINDOW_CENTER)
                .zip(first(tags::WINDOW_WIDTH).filter(|&width| width > 0.0))
                .map(|(center, width)| [center - width / 2.0, center + width / 2.0]),
            time: time.map(|tag| hint(tag).unwrap_or(0.0)),
        })
    }

    /// The row and column directions, which default to those of an axial slice.
    pub fn axes(&self) -> [DVec3; 2] {
        self.directions.unwrap_or([DVec3::X, DVec3::Y])
    }

    pub fn normal(&self) -> DVec3 {
        self.axes()[0].cross(self.axes()[1]).normalize()
    }
}
