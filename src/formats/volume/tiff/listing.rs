//! What one file holds: its pages, and the series that its descriptions make of them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::directory::{Directory, TiffFile};
use super::page::Page;
use super::series::{MAX_PAGES, Run, Series, ramp_color};
use super::shaped::Array;
use super::{imagej, ome, tags};
use crate::data::Channel;
use crate::formats::Parsed;
use crate::formats::io::{Neighbours, file, xml};
use crate::formats::volume::{Axis, UNUSED_PALETTE, spacing_or_one};

pub(super) struct Contents {
    path: PathBuf,
    pub tiff: TiffFile,
    directories: Vec<Directory>,
    /// All the pages, if only the first has a directory, and otherwise empty.
    unlisted: Vec<Page>,
}

impl Contents {
    pub fn open(path: &Path) -> Parsed<Self> {
        let (tiff, directories) = TiffFile::open(path)?;
        Ok(Self { path: path.into(), tiff, directories, unlisted: Vec::new() })
    }

    pub fn page_count(&self) -> usize {
        self.directories.len().max(self.unlisted.len())
    }

    pub fn page(&mut self, index: usize) -> Parsed<Page> {
        match (self.unlisted.get(index), self.directories.get(index)) {
            (Some(page), _) => Ok(page.clone()),
            (None, Some(directory)) => Page::of(&mut self.tiff, directory),
            (None, None) => Err(format!("the file has only {} pages", self.page_count())),
        }
    }

    fn located_page(&mut self, index: usize) -> Parsed<Page> {
        self.page(index).map_err(|cause| format!("page {}: {cause}", index + 1))
    }

    fn descriptions(&mut self, index: usize) -> Parsed<Vec<String>> {
        self.tiff.texts(&self.directories[index], tags::DESCRIPTION)
    }

    /// Finds up to `count` pages in a file that lists only its first.
    fn find_unlisted(&mut self, first: &Page, count: u64) {
        if self.directories.len() == 1 {
            self.unlisted = first.and_unlisted(count.min(MAX_PAGES), self.tiff.length);
        }
    }

    /// Lists the series. OME's description wins over ImageJ's, as Micro-Manager writes both and ImageJ's is coarser.
    pub fn series(&mut self, neighbours: &Neighbours) -> Parsed<Vec<Series>> {
        let (first, descriptions) = (self.located_page(0)?, self.descriptions(0)?);
        let pixel = [tags::X_RESOLUTION, tags::Y_RESOLUTION].map(|tag| {
            self.tiff.ratio(&self.directories[0], tag).map_or(1.0, |per_unit| spacing_or_one(per_unit.recip()))
        });
        let imagej = descriptions.iter().map(|text| imagej::Description(text)).find(imagej::Description::is_imagejs);
        let mut all = match (descriptions.iter().find(|text| ome::is_ome(text)), imagej) {
            (Some(text), _) => self.ome_series(text, &first, neighbours)?,
            (None, Some(description)) => {
                self.find_unlisted(&first, description.count("images").unwrap_or(1));
                let pages = self.page_count();
                vec![description.series(pages, pixel, &mut self.tiff, &self.directories[0])]
            }
            (None, None) => self.array_series()?,
        };
        if all.is_empty() {
            all = self.series_by_shape()?;
        }

        let palette = self.tiff.wholes(&self.directories[0], tags::PALETTE)?;
        let color = ramp_color(&palette, 65535.0);
        let is_turned = self.tiff.wholes(&self.directories[0], tags::ORIENTATION)?.iter().any(|&code| code > 1);
        for series in &mut all {
            series.pixel_aspect.get_or_insert(pixel[1] / pixel[0]);
            if color.is_some() {
                series.channels.resize_with(series.channels.len().max(1), Channel::default);
                series.channels[0].color = series.channels[0].color.or(color);
            } else if !palette.is_empty() {
                series.remarks.push(UNUSED_PALETTE.into());
            }
            if is_turned {
                series
                    .remarks
                    .push("asks to be shown turned or mirrored; its rows are used as they are stored.".into());
            }
        }
        Ok(all)
    }

    fn ome_series(&mut self, text: &str, first: &Page, neighbours: &Neighbours) -> Parsed<Vec<Series>> {
        let own = xml::elements(text).collect::<Parsed<Vec<_>>>()?;
        // The files of a large set may leave the description to one of them, or to a file of XML.
        let path = own.iter().find_map(|element| element.get("MetadataFile")).map(|name| neighbours.find(name));
        let blame = |cause| format!("its description is in {}: {cause}", path.clone().unwrap_or_default().display());
        let read = |path| match Self::open(path) {
            Ok(mut master) => {
                Ok(master.descriptions(0)?.into_iter().find(|text| ome::is_ome(text)).unwrap_or_default())
            }
            Err(_) => file::read_small(path),
        };
        let shared = path.as_deref().map(read).transpose().map_err(blame)?;
        let shared = shared.as_deref().map(|text| xml::elements(text).collect::<Parsed<Vec<_>>>().map_err(blame));
        let opened = ome::Opened {
            neighbours,
            name: self.path.file_name().unwrap_or_default().to_string_lossy().into(),
            uuid: own.first().and_then(|root| root.get("UUID")),
            pages: self.page_count(),
            samples: first.shape.samples,
        };
        Ok(ome::series(shared.transpose()?.as_ref().unwrap_or(&own), &opened))
    }

    /// Returns a series for each array that `tifffile` wrote, or none unless the arrays account for every page.
    fn array_series(&mut self) -> Parsed<Vec<Series>> {
        let (mut all, mut start) = (Vec::new(), 0);
        while start < self.directories.len() {
            let Some(array) = self.descriptions(start)?.iter().find_map(|text| Array::parse(text)) else {
                return Ok(Vec::new());
            };
            let first = self.located_page(start)?;
            let Some(series) = array.series(first.shape).filter(|series| series.page_count() > 0) else {
                return Ok(Vec::new());
            };
            if array.truncated {
                self.find_unlisted(&first, series.page_count());
            }
            let end = self.page_count().min(start.saturating_add(series.page_count() as usize));
            let [width, height, _] = first.shape.size;
            all.push(Series { runs: vec![Run::own(0, start..end)], area: width * height, ..series });
            start = end;
        }
        // Slices that were appended one by one each describe themselves alone.
        Ok(if all.len() > 1 && all.iter().all(|series| series.page_count() == 1) { Vec::new() } else { all })
    }

    /// A stack for each shape of page, without thumbnails and masks.
    fn series_by_shape(&mut self) -> Parsed<Vec<Series>> {
        const REDUCED_OR_MASK: u64 = 0b101;
        let (mut all, mut by_shape) = (Vec::<Series>::new(), FxHashMap::default());
        for index in 0..self.directories.len() {
            let kind = self.tiff.wholes(&self.directories[index], tags::SUBFILE_TYPE)?;
            if index > 0 && kind.iter().any(|flags| flags & REDUCED_OR_MASK != 0) {
                continue;
            }
            let shape = self.located_page(index)?.shape;
            let number = *by_shape.entry(shape).or_insert_with(|| {
                all.push(Series { name: shape.to_string(), area: shape.size[0] * shape.size[1], ..Series::default() });
                all.len() - 1
            });
            let series = &mut all[number];
            series.runs.push(Run::own(series.runs.len() as u64, index..index + 1));
            series.axes = vec![Axis::Space(series.runs.len() as u64)];
        }
        Ok(all)
    }
}
