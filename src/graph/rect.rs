//! Rectangles of pixels.

use glam::UVec2;

/// Pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    pub const EMPTY: Self = Self { min: UVec2::MAX, max: UVec2::ZERO };

    pub fn of(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    /// Returns the smallest rectangle that holds all of `rects`.
    pub fn around(rects: impl IntoIterator<Item = Self>) -> Self {
        rects.into_iter().fold(Self::EMPTY, Self::union)
    }

    /// Splits the rectangle into bands of `height` rows, from the top.
    pub fn bands(self, height: u32) -> impl Iterator<Item = Self> {
        let band = move |top| Self { min: self.min.with_y(top), max: self.max.with_y(self.max.y.min(top + height)) };
        (self.min.y..self.max.y).step_by(height as usize).map(band)
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn size(self) -> UVec2 {
        self.max.saturating_sub(self.min)
    }

    pub fn area(self) -> u32 {
        self.size().element_product()
    }

    /// Adds `margin` pixels on each side, stopping at zero. An empty rectangle stays empty.
    pub fn grown(self, margin: u32) -> Self {
        let min = self.min.saturating_sub(UVec2::splat(margin));
        if self.is_empty() { Self::EMPTY } else { Self { min, max: self.max + margin } }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    pub fn scaled(self, factor: u32) -> Self {
        if self.is_empty() { Self::EMPTY } else { Self { min: self.min * factor, max: self.max * factor } }
    }
}
