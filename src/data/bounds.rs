//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds no point, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    /// The box from the origin to (1, 1, 1).
    pub(crate) const UNIT: Self = Self { min: DVec3::ZERO, max: DVec3::ONE };

    /// The smallest box that holds `points`.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// The smallest box that holds both boxes.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the box holds no point at all. A flat box is not empty.
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle.
    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The length along each axis.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The eight corners. Corner `i` is at the maximum on each axis whose bit is set in `i`.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The axis-aligned box around this box after `transform`.
    pub(crate) fn transformed(self, transform: DAffine3) -> Self {
        if self.is_empty() { self } else { Self::around(self.corners().map(|c| transform.transform_point3(c))) }
    }
}

/// The least and greatest of some numbers.
pub(crate) fn span(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    numbers
        .into_iter()
        .fold([f64::MAX, f64::MIN], |[least, greatest], number| [least.min(number), greatest.max(number)])
}
