//! The spaces in which ParaView blends two colours, and the sRGB curve.

use std::f32::consts::{FRAC_PI_3, PI, TAU};

use glam::Vec3;
use palette::convert::FromColorUnclamped;
use palette::encoding::{self, FromLinear};
use palette::{Hsv, Lab, Srgb};

#[derive(Clone, Copy, PartialEq)]
pub enum ColorSpace {
    Rgb,
    /// With `wrap`, the hue takes the shorter way round, even across red.
    Hsv {
        wrap: bool,
    },
    Lab,
    /// Moreland's Msh space, which passes through white between unlike hues.
    Diverging,
    /// No blending: each point's colour applies from the previous point on.
    Step,
}

impl ColorSpace {
    /// The colour a fraction `t` of the way from `from` to `to`.
    pub fn blend(self, from: Vec3, to: Vec3, t: f32) -> Vec3 {
        let blended = match self {
            Self::Rgb => from.lerp(to, t),
            Self::Hsv { wrap } => blend_hsv(from, to, t, wrap),
            Self::Lab => rgb_from_lab(lab_from_rgb(from).lerp(lab_from_rgb(to), t)),
            Self::Diverging => blend_msh(Msh::from_rgb(from), Msh::from_rgb(to), t).to_rgb(),
            Self::Step => to,
        };
        blended.saturate()
    }
}

/// Encodes linear light as sRGB, either as a fraction or as a byte.
pub fn srgb_from_linear<T>(light: f32) -> T
where
    encoding::Srgb: FromLinear<f32, T>,
{
    encoding::Srgb::from_linear(light)
}

fn blend_hsv(from: Vec3, to: Vec3, t: f32, wrap: bool) -> Vec3 {
    let [from, mut to] = [from, to].map(|rgb| {
        let hsv: Hsv = Hsv::from_color_unclamped(Srgb::new(rgb.x, rgb.y, rgb.z));
        Vec3::new(hsv.hue.into_positive_degrees(), hsv.saturation, hsv.value)
    });
    if wrap && (to.x - from.x).abs() > 180.0 {
        to.x -= 360f32.copysign(to.x - from.x);
    }
    let hsv = from.lerp(to, t);
    Srgb::from_color_unclamped(Hsv::new_srgb(hsv.x, hsv.y, hsv.z)).into_components().into()
}

fn lab_from_rgb(rgb: Vec3) -> Vec3 {
    Lab::from_color_unclamped(Srgb::new(rgb.x, rgb.y, rgb.z)).into_components().into()
}

fn rgb_from_lab(lab: Vec3) -> Vec3 {
    let rgb = Vec3::from(Srgb::from_color_unclamped(Lab::new(lab.x, lab.y, lab.z)).into_components());
    // Scaling a colour that is too bright keeps its hue.
    rgb / rgb.max_element().max(1.0)
}

/// Lab in polar coordinates.
#[derive(Clone, Copy)]
struct Msh {
    magnitude: f32,
    saturation: f32,
    hue: f32,
}

impl Msh {
    fn from_rgb(rgb: Vec3) -> Self {
        let lab = lab_from_rgb(rgb);
        let saturation = if lab.length() > 0.001 { lab.y.hypot(lab.z).atan2(lab.x) } else { 0.0 };
        Self { magnitude: lab.length(), saturation, hue: if saturation > 0.001 { lab.z.atan2(lab.y) } else { 0.0 } }
    }

    fn to_rgb(self) -> Vec3 {
        let (chroma, lightness) = self.saturation.sin_cos();
        rgb_from_lab(self.magnitude * Vec3::new(lightness, chroma * self.hue.cos(), chroma * self.hue.sin()))
    }

    fn is_grey(self) -> bool {
        self.saturation < 0.05
    }

    /// Moreland's hue adjustment: the hue to give `grey` so that blending to it from this colour looks even.
    fn hue_towards(self, grey: Self) -> f32 {
        if self.magnitude >= grey.magnitude - 0.1 {
            return self.hue;
        }
        let rise = (grey.magnitude.powi(2) - self.magnitude.powi(2)).sqrt();
        let spin = self.saturation * rise / (self.magnitude * self.saturation.sin());
        if (self.hue + PI).rem_euclid(TAU) - PI > -0.3 * PI { self.hue + spin } else { self.hue - spin }
    }
}

fn blend_msh(mut from: Msh, mut to: Msh, mut t: f32) -> Msh {
    if (to.hue - from.hue).abs() > PI {
        to.hue -= TAU.copysign(to.hue - from.hue);
    }
    if !from.is_grey() && !to.is_grey() && (to.hue - from.hue).abs() > FRAC_PI_3 {
        let white = Msh { magnitude: from.magnitude.max(to.magnitude).max(88.0), saturation: 0.0, hue: 0.0 };
        (from, to, t) = if t < 0.5 { (from, white, 2.0 * t) } else { (white, to, 2.0 * t - 1.0) };
    }
    match (from.is_grey(), to.is_grey()) {
        (true, false) => from.hue = to.hue_towards(from),
        (false, true) => to.hue = from.hue_towards(to),
        _ => {}
    }
    let mix = |from: f32, to: f32| from + (to - from) * t;
    Msh {
        magnitude: mix(from.magnitude, to.magnitude),
        saturation: mix(from.saturation, to.saturation),
        hue: mix(from.hue, to.hue),
    }
}
