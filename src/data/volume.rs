//! Scalar volumes.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3, UVec3};
use rayon::prelude::*;

use super::{Bricks, Integers, Metadata};
use crate::{Error, Result};

/// Voxels as they are stored, with x fastest and z slowest.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Voxels {
    U8(Vec<u8>),
    I16(Vec<i16>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

/// Runs one generic expression on whichever kind of voxels these are.
macro_rules! with_voxels {
    ($voxels:expr, $values:ident => $body:expr) => {
        match $voxels {
            $crate::data::Voxels::U8($values) => $body,
            $crate::data::Voxels::I16($values) => $body,
            $crate::data::Voxels::U16($values) => $body,
            $crate::data::Voxels::F32($values) => $body,
        }
    };
}
pub(crate) use with_voxels;

impl Voxels {
    /// Replaces each value by pivot − value, and returns the pivot, which is chosen to keep the results in range.
    fn invert(&mut self) -> f32 {
        fn each<T: Copy + Into<f32>>(values: &mut [T], invert: impl Fn(T) -> T, zero: T) -> f32 {
            values.iter_mut().for_each(|value| *value = invert(*value));
            invert(zero).into()
        }
        match self {
            Self::U8(values) => each(values, |value| !value, 0),
            Self::I16(values) => each(values, |value| !value, 0),
            Self::U16(values) => each(values, |value| !value, 0),
            Self::F32(values) => each(values, |value| -value, 0.0),
        }
    }
}

/// A grid of scalars, placed in the world.
#[derive(Clone, Debug)]
pub struct Volume {
    size: UVec3,
    voxels: Voxels,
    world_from_voxel: DAffine3,
    stored_range: [f32; 2],
    rescale: [f32; 2],
    is_ras: bool,
    metadata: Metadata,
    integers: Option<Integers>,
    bricks: OnceLock<Bricks>,
    has_gaps: OnceLock<bool>,
}

impl Volume {
    /// The most voxels that a file may hold: 2048 × 2048 × 1024.
    pub const MAX_VOXELS: u64 = 1 << 32;

    /// Checks and builds a volume. `world_from_voxel` maps a voxel's index to its centre.
    pub fn new(size: UVec3, voxels: Voxels, world_from_voxel: DAffine3) -> Result<Self> {
        let count = with_voxels!(&voxels, values => values.len());
        if count == 0 || size.as_dvec3().element_product() != count as f64 {
            return Err(Error::Invalid(format!("{count} voxels do not fill {} × {} × {}", size.x, size.y, size.z)));
        }
        if !world_from_voxel.is_finite() || !world_from_voxel.inverse().is_finite() {
            return Err(Error::Invalid("the voxels' axes must be finite, of some length, and not in one plane".into()));
        }
        let stored_range = match &voxels {
            Voxels::U8(values) => integer_range(values),
            Voxels::I16(values) => integer_range(values),
            Voxels::U16(values) => integer_range(values),
            Voxels::F32(values) => finite_range(values),
        };
        Ok(Self {
            size,
            voxels,
            world_from_voxel,
            stored_range,
            rescale: [1.0, 0.0],
            is_ras: false,
            metadata: Metadata::default(),
            integers: None,
            bricks: OnceLock::new(),
            has_gaps: OnceLock::new(),
        })
    }

    /// A volume whose box runs from the origin to `size` × `spacing`.
    pub fn with_spacing(size: UVec3, voxels: Voxels, spacing: DVec3) -> Result<Self> {
        Self::new(size, voxels, DAffine3::from_scale(spacing) * DAffine3::from_translation(DVec3::splat(0.5)))
    }

    /// Sets real values to be stored × `slope` + `intercept`. A negative slope inverts the stored values.
    pub fn rescaled(mut self, slope: f32, intercept: f32) -> Result<Self> {
        if slope == 0.0 || self.stored_range.iter().any(|stored| !(stored * slope + intercept).is_finite()) {
            return Err(Error::Invalid(format!("values cannot be rescaled by {slope:e} and {intercept:e}")));
        }
        self.rescale = [slope, intercept];
        self.bricks = OnceLock::new();
        if [slope, intercept] != [1.0, 0.0] {
            self.integers = None;
        }
        if slope < 0.0 {
            let pivot = self.voxels.invert();
            self.stored_range = [pivot - self.stored_range[1], pivot - self.stored_range[0]];
            self.rescale = [-slope, intercept + pivot * slope];
        }
        Ok(self)
    }

    /// Marks the volume as being in RAS: the patient's right is +X, the front +Y and the head +Z.
    pub fn in_ras(self) -> Self {
        Self { is_ras: true, ..self }
    }

    /// Whether +X is the patient's right, +Y the front and +Z the head.
    pub fn is_ras(&self) -> bool {
        self.is_ras
    }

    pub(crate) fn described(self, metadata: Metadata, integers: Option<Integers>) -> Self {
        // The exact integers no longer give the real values once the volume is rescaled.
        Self { metadata, integers: integers.filter(|_| self.rescale == [1.0, 0.0]), ..self }
    }

    /// The exact values, if they are integers that [`Self::voxels`] had to round because some lie beyond ±2²⁴.
    pub fn integers(&self) -> Option<&Integers> {
        self.integers.as_ref()
    }

    /// What the file says about the volume.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The world's unit of length, if known. For a volume in RAS, the default is the millimetre.
    pub fn unit(&self) -> Option<&str> {
        self.metadata.unit.as_deref().or(self.is_ras.then_some("mm"))
    }

    /// The slope, which is above zero, and the intercept: a real value is stored × slope + intercept.
    pub fn rescale(&self) -> [f32; 2] {
        self.rescale
    }

    /// Converts a stored value to a real one, such as Hounsfield units.
    pub fn real(&self, stored: f32) -> f32 {
        stored * self.rescale[0] + self.rescale[1]
    }

    /// The bricks' ranges, which are computed on first use.
    pub(crate) fn bricks(&self) -> &Bricks {
        self.bricks.get_or_init(|| Bricks::of(self))
    }

    /// Whether any voxel is NaN or infinite.
    pub(crate) fn has_gaps(&self) -> bool {
        // With no early exit within a chunk, the test vectorises.
        let has_gap = |chunk: &[f32]| chunk.iter().fold(false, |any, value| any | !value.is_finite());
        *self
            .has_gaps
            .get_or_init(|| matches!(&self.voxels, Voxels::F32(values) if values.par_chunks(CHUNK).any(has_gap)))
    }

    /// The number of voxels along each axis.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The values as they are stored; see [`Self::rescale`].
    pub fn voxels(&self) -> &Voxels {
        &self.voxels
    }

    /// Maps a voxel's index to its centre.
    pub fn world_from_voxel(&self) -> DAffine3 {
        self.world_from_voxel
    }

    /// Maps the unit cube of 3D texture coordinates to the volume's box.
    pub fn world_from_box(&self) -> DAffine3 {
        self.world_from_voxel
            * DAffine3::from_translation(DVec3::splat(-0.5))
            * DAffine3::from_scale(self.size.as_dvec3())
    }

    /// The least and greatest finite real value.
    pub fn range(&self) -> [f32; 2] {
        self.stored_range.map(|stored| self.real(stored))
    }

    /// The least and greatest finite stored value, or zeros if no value is finite.
    pub(crate) fn stored_range(&self) -> [f32; 2] {
        self.stored_range
    }
}

/// The voxels in one parallel task.
const CHUNK: usize = 1 << 16;

/// This is separate from [`finite_range`] because comparing integers is many times faster.
fn integer_range<T: Copy + Ord + Into<f32> + Send + Sync>(values: &[T]) -> [f32; 2] {
    let first = [values[0]; 2];
    let merge = |a: [T; 2], b: [T; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_chunk = |chunk: &[T]| chunk.iter().map(|&value| [value; 2]).fold(first, merge);
    values.par_chunks(CHUNK).map(of_chunk).reduce(|| first, merge).map(T::into)
}

fn finite_range(values: &[f32]) -> [f32; 2] {
    const NONE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    const LANES: usize = 64;
    let merge = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    // A minimum and maximum for each lane vectorise, whereas a single pair does not. NaN fails every comparison.
    let of_chunk = |chunk: &[f32]| {
        let [mut lows, mut highs] = NONE.map(|end| [end; LANES]);
        for row in chunk.chunks(LANES) {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(row) {
                let value = if value.is_finite() { value } else { f32::NAN };
                (*low, *high) = (if value < *low { value } else { *low }, if value > *high { value } else { *high });
            }
        }
        lows.into_iter().zip(highs).map(Into::into).fold(NONE, merge)
    };
    let range = values.par_chunks(CHUNK).map(of_chunk).reduce(|| NONE, merge);
    if range == NONE { [0.0; 2] } else { range }
}
