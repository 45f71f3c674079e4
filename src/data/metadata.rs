//! What a file says of a volume besides its voxels and their place.

use glam::Vec3;

/// One of the things that were measured at each voxel, such as a dye or a primary colour.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// Its name, if the file gives one.
    pub name: Option<String>,
    /// The colour that the file shows it in.
    pub color: Option<Vec3>,
    /// The values that the file shows as black and as that colour.
    pub window: Option<[f64; 2]>,
}

impl Channel {
    /// Those of a picture in colour.
    pub(crate) fn primaries() -> Vec<Self> {
        let channel = |(name, color): (&str, _)| Self { name: Some(name.into()), color: Some(color), window: None };
        ["red", "green", "blue"].into_iter().zip(Vec3::AXES).map(channel).collect()
    }
}

/// A file can hold several channels and time steps. A [`Volume`](super::Volume) has the voxels of one of each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// How many channels the file holds.
    pub channel_count: u64,
    /// How many time steps it holds.
    pub frame_count: u64,
    /// What it says of its channels, from the first. It may describe fewer than it holds.
    pub channels: Vec<Channel>,
    /// The world's unit of length, such as `mm` or `µm`, if that is known.
    pub unit: Option<String>,
    /// How it was acquired, in DICOM's terms, such as `CT` or `MR`.
    pub modality: Option<String>,
    /// Whether its slices are pictures, which are upright with their first row at the top.
    pub is_picture_stack: bool,
}

impl Default for Metadata {
    fn default() -> Self {
        Self {
            channel_count: 1,
            frame_count: 1,
            channels: Vec::new(),
            unit: None,
            modality: None,
            is_picture_stack: false,
        }
    }
}
