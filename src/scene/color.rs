//! Colours, as display values: no gamma is ever applied to them.

use std::str::FromStr;

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Red, green, blue and alpha, from 0 to 1. Files give three or four numbers, `#rrggbb`, or a CSS name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Color(pub Vec4);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self(Vec4::ONE);
    /// Opaque black.
    pub const BLACK: Self = Self(Vec4::W);
    /// Transparent black.
    pub const TRANSPARENT: Self = Self(Vec4::ZERO);
    /// How much red, green and blue each add to a colour's brightness.
    pub(crate) const LUMA: Vec3 = Vec3::new(0.3, 0.59, 0.11);

    /// An opaque colour from channels between 0 and 1.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self(Vec4::new(red, green, blue, 1.0))
    }

    /// An opaque colour from channels between 0 and 255.
    pub const fn rgb8(red: u8, green: u8, blue: u8) -> Self {
        Self::rgb(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
    }

    /// Red, green and blue times alpha; then alpha.
    pub(crate) fn premultiplied(self) -> Vec4 {
        (self.0.truncate() * self.0.w).extend(self.0.w)
    }

    /// The colour composited over white.
    pub(crate) fn over_white(self) -> Self {
        (self.premultiplied().truncate() + (1.0 - self.0.w)).into()
    }

    /// Black or white, whichever contrasts more with this colour composited over white.
    pub(crate) fn contrasting(self) -> Self {
        if self.over_white().0.truncate().dot(Self::LUMA) > 0.5 { Self::BLACK } else { Self::WHITE }
    }
}

impl From<Vec3> for Color {
    fn from(rgb: Vec3) -> Self {
        Self(rgb.extend(1.0))
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let color = csscolorparser::parse(text).map_err(|_| {
            Error::Invalid(format!("`{text}` is no colour: write #rrggbb, a name such as white, or transparent"))
        })?;
        Ok(Self(Vec4::from_array(color.clamp().to_array())))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a colour: [red, green, blue] from 0 to 1, \"#rrggbb\" or a name")]
enum Written {
    Channels(Vec<f32>),
    Text(String),
}

impl TryFrom<Written> for Color {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Text(text) => text.parse().map_err(|error: Error| error.to_string()),
            Written::Channels(channels) => match channels[..] {
                _ if !channels.iter().all(|channel| (0.0..=1.0).contains(channel)) => {
                    Err("a colour's numbers run from 0 to 1; for 0 to 255, write \"#rrggbb\" or \"rgb(r, g, b)\""
                        .into())
                }
                [red, green, blue] => Ok(Self::rgb(red, green, blue)),
                [red, green, blue, alpha] => Ok(Self(Vec4::new(red, green, blue, alpha))),
                _ => Err(format!("a colour has 3 or 4 numbers, not {}", channels.len())),
            },
        }
    }
}

impl From<Color> for Written {
    fn from(Color(color): Color) -> Self {
        Self::Channels(color.to_array()[..if color.w == 1.0 { 3 } else { 4 }].to_vec())
    }
}
