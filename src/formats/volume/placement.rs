//! Converts a file's coordinates to the world's, which for a patient are RAS millimetres.

use glam::{DAffine3, DVec3, UVec3};

use crate::data::{Volume, Voxels};
use crate::formats::Parsed;

/// Which way a file's x, y and z point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Space {
    /// Right-handed, with no anatomical meaning.
    #[default]
    Plain,
    LeftHanded,
    /// To the patient's right, front and head.
    Ras,
    /// Left, front and head.
    Las,
    /// Left, back and head.
    Lps,
}

impl Space {
    pub fn is_anatomical(self) -> bool {
        matches!(self, Self::Ras | Self::Las | Self::Lps)
    }

    pub fn world_from_file(self) -> DAffine3 {
        DAffine3::from_scale(DVec3::from(match self {
            Self::Plain | Self::Ras => [1.0, 1.0, 1.0],
            Self::LeftHanded => [1.0, 1.0, -1.0],
            Self::Las => [-1.0, 1.0, 1.0],
            Self::Lps => [-1.0, -1.0, 1.0],
        }))
    }

    /// Builds a volume whose first voxel's centre is `origin` and whose voxel steps are `axes`, both in this space.
    pub fn place(self, size: UVec3, voxels: Voxels, axes: &[DVec3], origin: DVec3) -> Parsed<Volume> {
        // A 2D or 1D image gets the thickness of its own pixels.
        let x = axes.first().copied().unwrap_or(DVec3::X);
        let y = axes.get(1).copied().or(DVec3::Z.cross(x).try_normalize().map(|across| across * x.length()));
        let y = y.unwrap_or(DVec3::X * x.length());
        let z = axes.get(2).copied().unwrap_or(x.cross(y).normalize() * x.length().min(y.length()));
        let placement = self.world_from_file() * DAffine3::from_cols(x, y, z, origin);
        let volume = Volume::new(size, voxels, placement).map_err(|error| error.to_string())?;
        Ok(if self.is_anatomical() { volume.in_ras() } else { volume })
    }
}

/// The first three of `components`, with zeros for any that are missing.
pub fn vector(components: &[f64]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| components.get(axis).copied().unwrap_or(0.0)))
}

/// Returns `spacing`, or 1 if it is zero or not finite, which in a header means unknown.
pub fn spacing_or_one(spacing: f64) -> f64 {
    if spacing.is_normal() { spacing } else { 1.0 }
}

pub fn rescaled(volume: Volume, slope: f64, intercept: f64) -> Parsed<Volume> {
    volume.rescaled(slope as f32, intercept as f32).map_err(|error| error.to_string())
}
