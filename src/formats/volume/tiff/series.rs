//! A series: the pages that make one volume, with its channels and time steps.

use std::ops::Range;
use std::path::PathBuf;

use glam::DVec3;

use crate::data::Channel;
use crate::formats::Remarks;
use crate::formats::volume::Axis;

/// The most pages in a series.
pub(super) const MAX_PAGES: u64 = 1 << 22;

/// Where one page of a series is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// An index into [`Series::files`], or `None` for the file that was opened.
    pub file: Option<usize>,
    pub directory: usize,
}

/// Consecutive pages of a series that are consecutive in one file too.
pub(super) struct Run {
    pub first_page: u64,
    pub count: u64,
    pub start: Place,
}

/// The size of a voxel.
pub(super) struct Calibration {
    pub spacing: DVec3,
    /// The unit of each axis.
    pub units: [String; 3],
}

#[derive(Default)]
pub(super) struct Series {
    pub name: String,
    /// The axes across pages, the fastest first.
    pub axes: Vec<Axis>,
    /// The axes within a page, if they override the page's own tags.
    pub page_axes: Option<Vec<Axis>>,
    pub runs: Vec<Run>,
    /// The other files of a set.
    pub files: Vec<PathBuf>,
    /// Width times height, for finding the largest series.
    pub area: u64,
    pub calibration: Option<Calibration>,
    /// A pixel's height over its width, where no calibration gives that.
    pub pixel_aspect: Option<f64>,
    pub channels: Vec<Channel>,
    /// The slope and intercept from stored values to real ones.
    pub rescale: Option<[f64; 2]>,
    /// Remarks that are reported only if this is the series that opens.
    pub remarks: Remarks,
}

impl Run {
    /// Pages of the opened file, from `first_page` of the series on.
    pub fn own(first_page: u64, directories: Range<usize>) -> Self {
        Self { first_page, count: directories.len() as u64, start: Place { file: None, directory: directories.start } }
    }
}

impl Series {
    pub fn page_count(&self) -> u64 {
        Axis::count(&self.axes, |_| true)
    }

    /// Returns each page's place, or `None` for a missing page. A series that stops early, as when an acquisition was
    /// interrupted, is shortened to its complete time steps or slices.
    pub fn places(&mut self) -> Vec<Option<Place>> {
        let mut places = vec![None; self.page_count() as usize];
        // Overlapping runs are invalid, and would take quadratic time without this limit.
        let mut budget = 2 * places.len();
        for Run { first_page, count, start } in &self.runs {
            let own = places.iter_mut().skip(*first_page as usize).take((*count as usize).min(budget));
            for (place, index) in own.zip(0..) {
                *place = Some(Place { directory: start.directory.saturating_add(index), ..*start });
                budget -= 1;
            }
        }
        let (declared, present) = (places.len(), places.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        if (1..declared).contains(&present) {
            let mut whole = present as u64;
            for axis in &mut self.axes {
                let length = axis.length();
                axis.set_length(length.min(whole).max(1));
                whole /= length;
            }
            places.truncate(self.page_count() as usize);
            self.remarks
                .push(format!("ends after {present} of its {declared} pages; the first {} are used.", places.len()));
        }
        places
    }
}

/// `channels`, `slices` and `frames` as axes, in an `order` such as `CZT`.
pub(super) fn hyperstack(order: &str, [channels, slices, frames]: [u64; 3], remarks: &mut Remarks) -> Vec<Axis> {
    /// The most channels that ImageJ shows together.
    const MOST_CHANNELS: u64 = 7;
    // Writers that are not told the axes label a plain stack's slices as channels.
    if (slices, frames) == (1, 1) && channels > MOST_CHANNELS {
        remarks.push(format!("has one slice with {channels} channels, which are taken for slices."));
        return vec![Axis::Space(channels)];
    }
    let mut axes = [('C', Axis::Channels(channels)), ('Z', Axis::Space(slices)), ('T', Axis::Frames(frames))];
    axes.sort_by_key(|&(letter, _)| order.find(letter));
    axes.map(|(_, axis)| axis).into()
}

/// If a palette (all reds, then greens, then blues) is a linear ramp from black, returns the ramp's last colour.
pub(super) fn ramp_color(table: &[u64], greatest: f32) -> Option<glam::Vec3> {
    let count = Some(table.len() / 3).filter(|&count| count > 1)?;
    let color = |index: usize| glam::Vec3::from([0, 1, 2].map(|row| table[row * count + index] as f32 / greatest));
    let is_on_ramp = |index| color(index).abs_diff_eq(color(count - 1) * index as f32 / (count - 1) as f32, 0.01);
    (0..count).all(is_on_ramp).then(|| color(count - 1))
}
