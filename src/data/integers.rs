//! Whole numbers that are too large for `f32` to hold exactly, such as the labels of a connectome.

use rayon::prelude::*;

/// The exact values of a [`Volume`](super::Volume) whose voxels are rounded to `f32`, in the voxels' order.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Integers {
    U32(Vec<u32>),
    I32(Vec<i32>),
    U64(Vec<u64>),
    I64(Vec<i64>),
}

/// Runs one generic expression on whichever kind of integers these are.
macro_rules! with_integers {
    ($integers:expr, $values:ident => $body:expr) => {
        match $integers {
            $crate::data::Integers::U32($values) => $body,
            $crate::data::Integers::I32($values) => $body,
            $crate::data::Integers::U64($values) => $body,
            $crate::data::Integers::I64($values) => $body,
        }
    };
}
pub(crate) use with_integers;

impl Integers {
    /// The minimum and the maximum.
    pub fn range(&self) -> [i128; 2] {
        with_integers!(self, values => {
            [values.par_iter().min(), values.par_iter().max()].map(|end| end.map_or(0, |&end| end.into()))
        })
    }
}
