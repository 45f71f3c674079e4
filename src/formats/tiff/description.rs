//! What ImageJ, OME and `tifffile` say of a stack in its first page's text.

use ::tiff::tags::Tag;
use glam::DVec3;

use super::Tiff;
use crate::formats::grid::Axis;
use crate::formats::placement::{millimetres_in, spacing_or_one};

/// `name=value` lines, XML or JSON.
pub(super) struct Description(pub String);

impl Description {
    fn value(&self, name: &str) -> Option<&str> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        line.or_else(|| self.0.split_once(&format!(" {name}=\""))?.1.split('"').next())
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.value(name)?.trim().parse().ok().filter(|&number: &f64| number.is_normal()).map(f64::abs)
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        self.value(name)?.trim().parse().ok()
    }

    /// The axes that `pages` run along.
    pub fn axes(&self, pages: u64) -> Vec<Axis> {
        if let Some(axes) = self.array_axes(pages) {
            return axes;
        }
        let count = |imagej, ome| self.count(imagej).or(self.count(ome)).unwrap_or(1);
        let lengths = [count("channels", "SizeC"), count("slices", "SizeZ"), count("frames", "SizeT")];
        let [channels, slices, times] = lengths;
        if lengths.into_iter().fold(1, u64::saturating_mul) != pages {
            return vec![Axis::Space(pages)];
        }
        // Writers that are not told the axes call a plain stack channels, or times.
        if slices == 1 && channels.min(times) == 1 {
            return vec![Axis::Space(pages)];
        }
        let order = self.value("DimensionOrder").unwrap_or("XYCZT");
        let mut axes = [('C', Axis::Frames(channels)), ('Z', Axis::Space(slices)), ('T', Axis::Frames(times))];
        axes.sort_by_key(|&(letter, _)| order.find(letter));
        axes.map(|(_, axis)| axis).into()
    }

    /// Those of an array that `tifffile` saved, slowest first. Unless one is named Z, the fastest runs through space.
    fn array_axes(&self, pages: u64) -> Option<Vec<Axis>> {
        let json: serde_json::Value = serde_json::from_str(&self.0).ok()?;
        let shape: Vec<_> = json["shape"].as_array()?.iter().map(|length| length.as_u64()).collect::<Option<_>>()?;
        let product = |lengths: &[u64]| lengths.iter().copied().fold(1, u64::saturating_mul);
        let count = (1..=shape.len().min(32)).find(|&count| product(&shape[..count]) == pages)?;
        let named = json["axes"].as_str().and_then(|names| names.find('Z')).filter(|&z| z < count && shape[z] > 1);
        let axis = |index| {
            if index == named.unwrap_or(count - 1) { Axis::Space(shape[index]) } else { Axis::Frames(shape[index]) }
        };
        Some((0..count).rev().map(axis).collect())
    }

    /// The slope and intercept of ImageJ's straight-line calibration, through which it stores signed values.
    pub fn rescale(&self) -> [f64; 2] {
        let term = |name| self.value(name)?.trim().parse().ok().filter(|term: &f64| term.is_finite());
        match (self.value("cf"), term("c1"), term("c0")) {
            (Some("0"), Some(slope), Some(intercept)) if slope != 0.0 => [slope, intercept],
            _ => [1.0, 0.0],
        }
    }

    /// How many of x's unit make that of each axis.
    fn units(&self) -> DVec3 {
        let unit = |ome: &str, imagej| {
            let ome = self.value(ome).map(|_| self.value(&format!("{ome}Unit")).unwrap_or("um"));
            millimetres_in(ome.or(self.value(imagej)).or(self.value("unit"))?)
        };
        let x = unit("PhysicalSizeX", "unit");
        let ratio = |own: Option<f64>| own.zip(x).map_or(1.0, |(own, x)| own / x);
        DVec3::new(1.0, ratio(unit("PhysicalSizeY", "yunit")), ratio(unit("PhysicalSizeZ", "zunit")))
    }

    /// A voxel's size or, where the slices' spacing is not given, a guess from the pixel's shape.
    pub fn spacing(&self, tiff: &mut Tiff) -> Result<DVec3, DVec3> {
        let mut pixel = |name, tag| {
            let per_unit = tiff.get_tag_u32_vec(tag).ok().and_then(|ratio| <[u32; 2]>::try_from(ratio).ok());
            self.number(name)
                .or(per_unit.map(|[pixels, units]| f64::from(units) / f64::from(pixels)))
                .map_or(1.0, spacing_or_one)
        };
        let (x, y) = (pixel("PhysicalSizeX", Tag::XResolution), pixel("PhysicalSizeY", Tag::YResolution));
        // In a calibrated stack, ImageJ leaves out a spacing of 1.
        let implied = (self.value("ImageJ").and(self.value("unit"))).map(|_| 1.0);
        let z = self.number("PhysicalSizeZ").or(self.number("spacing")).or(implied);
        z.map(|z| DVec3::new(x, y, z) * self.units()).ok_or(DVec3::new(1.0, y / x, 1.0))
    }
}
