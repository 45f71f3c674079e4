//! What a file says of a volume besides its voxels and their placement.

use glam::Vec3;

/// One quantity that was measured at each voxel, such as a dye or a primary colour.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The channel's name, if the file gives one.
    pub name: Option<String>,
    /// The channel's display colour.
    pub color: Option<Vec3>,
    /// The display window: the values that are shown as black and as `color`.
    pub window: Option<[f64; 2]>,
}

impl Channel {
    /// The red, green and blue channels of a colour picture.
    pub(crate) fn primaries() -> Vec<Self> {
        let channel = |(name, color): (&str, _)| Self { name: Some(name.into()), color: Some(color), window: None };
        ["red", "green", "blue"].into_iter().zip(Vec3::AXES).map(channel).collect()
    }
}

/// Facts about a volume's file. It may hold several channels and time steps; a [`Volume`](super::Volume) is one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// How many channels the file holds.
    pub channel_count: u64,
    /// How many time steps the file holds.
    pub frame_count: u64,
    /// Descriptions of the channels, from the first. There may be fewer than `channel_count`.
    pub channels: Vec<Channel>,
    /// The world's unit of length, such as `mm` or `µm`, if that is known.
    pub unit: Option<String>,
    /// The imaging modality, in DICOM's terms, such as `CT` or `MR`.
    pub modality: Option<String>,
    /// Whether the slices are pictures, which are upright with their first row at the top.
    pub is_picture_stack: bool,
    /// Whether a slice is upright with its first row at the bottom, as VTK shows it.
    pub has_rising_rows: bool,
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
            has_rising_rows: false,
        }
    }
}
