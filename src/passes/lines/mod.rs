//! Line drawings. A [`contour`] pass finds the segments, and a [`stroke`] pass draws them.

pub(crate) mod contour;
pub(crate) mod segment_list;
pub(crate) mod stroke;
