//! What a volume's reader is given, and what it has to say.

use std::path::Path;

use glam::{DVec3, UVec3};

use super::neighbours::Neighbours;
use super::{Parsed, Progress, Remarks};
use crate::data::ScalarType;

/// Which part of a file to read as a volume, and how, where the file does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeOptions {
    /// For a raw file: voxels along x, y and z. This and `scalar` override its name.
    pub dims: Option<[u32; 3]>,
    /// For a raw file: how each voxel is stored.
    pub scalar: Option<ScalarType>,
    /// For a raw or TIFF file: the distance between voxels along x, y and z.
    pub spacing: Option<[f64; 3]>,
    /// For DICOM: a series' number, UID or description. By default, the largest.
    pub series: Option<String>,
    /// Which time or channel, from 1. By default, the first.
    pub frame: Option<u32>,
}

impl VolumeOptions {
    /// The command line's names for those that are set, of the ones that only some formats heed.
    pub(super) fn given(&self) -> impl Iterator<Item = &'static str> {
        let set = [self.dims.is_some(), self.scalar.is_some(), self.spacing.is_some(), self.series.is_some()];
        ["--dims", "--type", "--spacing", "--series"]
            .into_iter()
            .zip(set)
            .filter_map(|(name, is_set)| is_set.then_some(name))
    }
}

pub(super) struct Reading<'a> {
    pub path: &'a Path,
    pub neighbours: &'a Neighbours<'a>,
    pub options: &'a VolumeOptions,
    pub progress: &'a Progress,
    pub remarks: &'a mut Remarks,
}

impl Reading<'_> {
    pub fn remark(&mut self, remark: impl Into<String>) {
        self.remarks.push(remark.into());
    }

    /// A single picture looks right without one.
    pub fn remark_on_missing_spacing(&mut self, size: UVec3) {
        if size.z > 1 {
            self.remark("gives no spacing, so its voxels are taken for cubes.");
        }
    }

    /// The index, from 0, of the one of `count` frames that was asked for.
    pub fn pick_frame(&mut self, count: u64) -> Parsed<u64> {
        match self.options.frame.map(u64::from) {
            Some(frame) if (1..=count).contains(&frame) => Ok(frame - 1),
            Some(frame) => Err(format!("there is no frame {frame}: the file has {count}, from 1")),
            None => {
                if count > 1 {
                    self.remark(format!(
                        "holds several times or channels; frame 1 of {count} opens, and --frame picks another."
                    ));
                }
                Ok(0)
            }
        }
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
