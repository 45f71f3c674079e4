//! The options that a volume's reader is given, and the remarks and metadata that it returns.

use std::path::Path;

use glam::{DVec3, UVec3};

use super::Axis;
use crate::data::{Integers, Metadata, ScalarType};
use crate::formats::io::Neighbours;
use crate::formats::{Parsed, Progress, Remarks};

/// Which part of a file to read as a volume, and how, where the file does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeOptions {
    /// For a raw file: voxels along x, y and z. This and `scalar` override its name.
    pub dims: Option<[u32; 3]>,
    /// For a raw file: how each voxel is stored.
    pub scalar: Option<ScalarType>,
    /// For a raw, NumPy or TIFF file: the distance between voxels along x, y and z.
    pub spacing: Option<[f64; 3]>,
    /// For DICOM and TIFF, a series' number, UID or name; by default, the largest. For VTK, an array's name or number;
    /// by default, the active scalars.
    pub series: Option<String>,
    /// Which time step, from 1; or which channel, in a file with channels and no time. By default, the first.
    pub frame: Option<u32>,
    /// Which channel, from 1. By default, the first.
    pub channel: Option<u32>,
    /// Without `frame` and `channel`: which of all the file's 3D images, from 1, in the order that they are stored.
    pub image: Option<u32>,
}

impl VolumeOptions {
    /// The names of the options that are set, among those that only some formats use.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
        let set = [self.dims.is_some(), self.scalar.is_some(), self.spacing.is_some(), self.series.is_some()];
        ["dims", "type", "spacing", "series"].into_iter().zip(set).filter_map(|(name, is_set)| is_set.then_some(name))
    }
}

/// The names of one of a file's series.
pub struct SeriesName {
    /// The names that `--series` accepts, such as a number and a description. Every series has equally many.
    pub keys: Vec<String>,
    /// The text that describes the series in a list.
    pub shown: String,
}

pub struct Reading<'a> {
    pub path: &'a Path,
    pub neighbours: &'a Neighbours<'a>,
    pub options: &'a VolumeOptions,
    pub progress: &'a Progress,
    pub remarks: &'a mut Remarks,
    /// What the reader has learnt so far.
    pub metadata: Metadata,
    /// The exact values of the voxels that were read, if the voxels are rounded.
    pub integers: Option<Integers>,
}

impl Reading<'_> {
    pub fn remark(&mut self, remark: impl Into<String>) {
        self.remarks.push(remark.into());
    }

    /// Warns that the file gives no spacing, unless it is a single picture, which looks right without one.
    pub fn remark_on_missing_spacing(&mut self, size: UVec3) {
        if size.z > 1 {
            self.remark("gives no spacing, so its voxels are taken for cubes.");
        }
    }

    /// Returns the index, from 0, of the requested image along `axes`, and records the channel and frame counts.
    pub fn pick_image(&mut self, axes: &[Axis]) -> Parsed<u64> {
        let channels = Axis::count(axes, |axis| matches!(axis, Axis::Channels(_)));
        let frames = Axis::count(axes, |axis| matches!(axis, Axis::Frames(_)));
        (self.metadata.channel_count, self.metadata.frame_count) = (channels, frames);
        let VolumeOptions { channel, frame, image, .. } = *self.options;
        // In a file with channels and no time, the `frame` option selects a channel.
        let (channel, frame) =
            if frames == 1 && channels > 1 && channel.is_none() { (frame, None) } else { (channel, frame) };
        let mut index = |noun: &str, asked: Option<u32>, count: u64| match asked.map(u64::from) {
            Some(number) if (1..=count).contains(&number) => Ok(number - 1),
            Some(number) => Err(format!("there is no {noun} {number}: the file has {count}, from 1")),
            None => {
                if count > 1 {
                    self.remark(format!(
                        "holds several {noun}s; {noun} 1 of {count} opens, and the `{noun}` option picks another."
                    ));
                }
                Ok(0)
            }
        };
        if image.is_some() && channel.is_none() && frame.is_none() {
            return index("image", image, channels.saturating_mul(frames));
        }
        Ok(Axis::image_at(axes, index("channel", channel, channels)?, index("frame", frame, frames)?))
    }

    /// The index of the series that was asked for, or else `usual`. The other series are listed in a remark.
    pub fn pick_series(&mut self, all: &[SeriesName], usual: usize) -> Parsed<usize> {
        const MOST_LISTED: usize = 60;
        let list = |except: Option<usize>| {
            let mut others = (0..all.len()).filter(|&index| Some(index) != except);
            let mut shown: Vec<_> = others.by_ref().take(MOST_LISTED).map(|index| all[index].shown.clone()).collect();
            let rest = others.count();
            if rest > 0 {
                shown.push(format!("and {rest} more"));
            }
            shown.join(", ")
        };
        let Some(name) = &self.options.series else {
            if all.len() > 1 {
                self.remark(format!(
                    "opens as series {}; the `series` option picks another: {}.",
                    all[usual].shown,
                    list(Some(usual))
                ));
            }
            return Ok(usual);
        };
        let wanted = name.trim().to_lowercase();
        // A match on one series' number wins over a match on another's name, which may be a number too.
        let find = |rank| {
            all.iter().position(|series| series.keys.get(rank).is_some_and(|key: &String| key.to_lowercase() == wanted))
        };
        (0..all[0].keys.len())
            .find_map(find)
            .ok_or_else(|| format!("there is no series `{name}`; there are {}", list(None)))
    }

    /// The spacing that was asked for, if any.
    pub fn spacing(&self) -> Parsed<Option<DVec3>> {
        match self.options.spacing.map(DVec3::from) {
            Some(spacing) if !spacing.is_finite() || spacing.min_element() <= 0.0 => {
                Err(format!("the spacing must be three numbers above zero, but is {spacing}"))
            }
            spacing => Ok(spacing),
        }
    }
}
