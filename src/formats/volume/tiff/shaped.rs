//! The JSON in which Python's `tifffile` gives an array's shape and axes.

use serde::Deserialize;

use super::page::Shape;
use super::series::Series;
use crate::formats::volume::Axis;

#[derive(Deserialize)]
pub(super) struct Array {
    /// The length of each axis, the slowest first.
    shape: Vec<u64>,
    #[serde(default)]
    axes: String,
    /// Whether the pages after the first have no directories.
    #[serde(default)]
    pub truncated: bool,
}

impl Array {
    pub fn parse(description: &str) -> Option<Self> {
        serde_json::from_str(description).ok().filter(|array: &Self| array.shape.len() <= 32)
    }

    /// Splits the array's axes into those within a page and those across pages. `None` if `page` does not fit them.
    pub fn series(&self, page: Shape) -> Option<Series> {
        let mut series = Series::default();
        let letters = self.axes.to_uppercase().into_bytes();
        let letter =
            |index: usize| letters.get(index).copied().filter(|_| letters.len() == self.shape.len()).unwrap_or(b'Q');
        // From here on, the fastest axis comes first.
        let mut named: Vec<_> = (0..self.shape.len()).rev().map(|index| (letter(index), self.shape[index])).collect();
        named.retain(|&(letter, length)| length != 1 || matches!(letter, b'X' | b'Y'));
        let product = |axes: &[(u8, u64)]| axes.iter().fold(1, |product: u64, axis| product.saturating_mul(axis.1));
        let inner = (0..=named.len()).find(|&count| product(&named[..count]) == Axis::count(&page.axes(), |_| true))?;

        // An array whose last axis is short and has no name is written as pages that are only that wide.
        let has_channels_last =
            page.samples == 1 && named.len() > 3 && matches!(named[0], (b'C' | b'S', _) | (b'Q', ..=4));
        let has_named_pages =
            named[..inner].iter().all(|axis| axis.0 != b'Q') && named.iter().any(|axis| axis.0 == b'X');
        let is_reshaped = has_channels_last || has_named_pages;
        if has_channels_last && named[0].0 == b'Q' {
            series.remarks.push(format!("names no axes; the last, of length {}, is taken for channels.", named[0].1));
            named[0].0 = b'C';
        }
        let (mut axes, unread) = if is_reshaped { (Vec::new(), &named[..]) } else { (page.axes(), &named[inner..]) };
        let count = if is_reshaped { inner } else { axes.len() };
        let is_of_space = |letter| matches!(letter, b'X' | b'Y' | b'Z');
        let in_space = axes.iter().filter(|axis| axis.is_space()).count()
            + unread.iter().filter(|axis| is_of_space(axis.0)).count();
        let mut room_in_space = 3usize.saturating_sub(in_space);
        for &(letter, length) in unread {
            axes.push(match letter {
                _ if is_of_space(letter) => Axis::Space(length),
                b'C' | b'S' | b'E' => Axis::Channels(length),
                b'Q' | b'I' if room_in_space > 0 => {
                    room_in_space -= 1;
                    Axis::Space(length)
                }
                _ => Axis::Frames(length),
            });
        }
        series.axes = axes.split_off(count);
        series.page_axes = Some(axes);
        Some(series)
    }
}
