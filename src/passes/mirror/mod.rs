//! The augmented mirror: its [`quad`], and the [`fireflies`] that it can show.

pub(crate) mod fireflies;
pub(crate) mod quad;

pub(crate) use fireflies::{CORNERS, FireflyBatch, FireflyParams, Particle};
pub(crate) use quad::{MirrorQuad, unfold};
