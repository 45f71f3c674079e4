//! Line drawings. A [`contour`] pass finds the segments, and a [`stroke`] pass draws them.

pub(crate) mod contour;
pub(crate) mod segment_list;
pub(crate) mod stroke;

pub(crate) use contour::{ContourParams, Contours};
pub(crate) use segment_list::{Segment, SegmentCounts, SegmentReadback};
pub(crate) use stroke::{Stroke, StrokePass};
