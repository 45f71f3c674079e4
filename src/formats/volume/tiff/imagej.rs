//! What ImageJ says of a stack: `name=value` lines, and blocks of binary metadata.

use glam::DVec3;

use super::directory::{Directory, TiffFile};
use super::series::{Calibration, Run, Series, hyperstack, ramp_color};
use super::tags;
use crate::data::Channel;
use crate::formats::volume::Axis;

pub(super) struct Description<'a>(pub &'a str);

impl Description<'_> {
    fn value(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).map(str::trim)
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.value(name)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        self.value(name)?.parse().ok().filter(|&count| count > 0)
    }

    /// Other writers use the same lines without ImageJ's name.
    pub fn is_imagejs(&self) -> bool {
        ["ImageJ", "slices", "spacing"].iter().any(|name| self.value(name).is_some())
    }

    /// Describes the stack of a file with `pages` pages. `pixel` is a pixel's width and height.
    pub fn series(&self, pages: usize, pixel: [f64; 2], tiff: &mut TiffFile, first: &Directory) -> Series {
        let mut series = Series { runs: vec![Run::own(0, 0..pages)], ..Series::default() };
        let lengths = ["channels", "slices", "frames"].map(|name| self.count(name).unwrap_or(1));
        let described = lengths.into_iter().fold(1, u64::saturating_mul);
        series.axes = if described > 1 && described >= pages as u64 {
            hyperstack(&self.value("order").unwrap_or("czt").to_uppercase(), lengths, &mut series.remarks)
        } else {
            if described > 1 {
                series
                    .remarks
                    .push(format!("describes {described} pages and has {pages}, which are taken for slices."));
            }
            vec![Axis::Space(self.count("images").unwrap_or(1).max(pages as u64))]
        };

        // In a calibrated stack, ImageJ leaves out a spacing of 1.
        let stated = self.number("spacing").filter(|spacing| spacing.is_normal()).map(f64::abs);
        let unit = |name| self.value(name).or(self.value("unit")).unwrap_or_default().to_owned();
        series.calibration = stated.or(self.value("unit").map(|_| 1.0)).map(|depth| Calibration {
            spacing: DVec3::new(pixel[0], pixel[1], depth),
            units: ["unit", "yunit", "zunit"].map(unit),
        });
        // ImageJ stores signed values by means of a linear calibration function.
        match (self.value("cf"), self.number("c1"), self.number("c0")) {
            (Some("0"), Some(slope), Some(intercept)) if slope != 0.0 => series.rescale = Some([slope, intercept]),
            (Some(_), ..) => series.remarks.push("has a calibration curve, which is not applied to its values.".into()),
            _ => {}
        }
        series.channels = channels(tiff, first).unwrap_or_default();
        if series.channels.is_empty() {
            series.channels.push(Channel::default());
        }
        let [slope, intercept] = series.rescale.unwrap_or([1.0, 0.0]);
        series.channels[0].window =
            series.channels[0].window.or(self.number("min").zip(self.number("max")).map(Into::into));
        for window in series.channels.iter_mut().flat_map(|channel| &mut channel.window) {
            *window = window.map(|stored| stored * slope + intercept);
        }
        series
    }
}

/// Each channel's colour table and display range. The first block lists the kinds and the numbers of the others.
fn channels(tiff: &mut TiffFile, first: &Directory) -> Option<Vec<Channel>> {
    let [tables, ranges] = [b"luts", b"rang"].map(|kind| u64::from(u32::from_be_bytes(*kind)));
    let (bytes, _) = tiff.bytes(first.all(tags::IMAGEJ_BLOCKS).next()?).ok()?;
    let (lengths, mut rest) = (tiff.wholes(first, tags::IMAGEJ_LENGTHS).ok()?, &bytes[..]);
    let mut blocks = lengths.into_iter().map_while(|length| rest.split_off(..length as usize));
    let (mut colors, mut windows) = (Vec::new(), Vec::new());
    for entry in blocks.next()?.get(4..)?.chunks_exact(8) {
        let kind = tiff.order.unsigned(&entry[..4]);
        for block in blocks.by_ref().take(tiff.order.unsigned(&entry[4..]) as usize) {
            if kind == tables {
                colors.push(ramp_color(&block.iter().map(|&level| level.into()).collect::<Vec<_>>(), 255.0));
            } else if kind == ranges {
                let ends = |pair: &[u8]| [&pair[..8], &pair[8..]].map(|end| f64::from_bits(tiff.order.unsigned(end)));
                windows.extend(block.chunks_exact(16).map(ends));
            }
        }
    }
    let channel = |index| Channel {
        name: None,
        color: colors.get(index).copied().flatten(),
        window: windows.get(index).copied(),
    };
    Some((0..colors.len().max(windows.len())).map(channel).collect())
}
