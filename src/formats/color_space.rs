//! The spaces in which ParaView blends two colours, and the sRGB curve.

use std::f32::consts::{FRAC_PI_3, PI, TAU};

use csscolorparser::Color;
use glam::{Mat3, Vec3};

const XYZ_FROM_LINEAR: Mat3 =
    Mat3::from_cols_array(&[0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505]);
/// D65.
const WHITE: Vec3 = Vec3::new(0.9505, 1.0, 1.089);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColorSpace {
    Rgb,
    /// With `wrap`, the hue takes the shorter way round, even across red.
    Hsv {
        wrap: bool,
    },
    Lab,
    /// Moreland's Msh space, which passes through white between unlike hues.
    Diverging,
    /// Each colour holds from the point before its own.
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
        blended.clamp(Vec3::ZERO, Vec3::ONE)
    }
}

/// The display value of an amount of light.
pub(super) fn srgb_from_linear(light: f32) -> f32 {
    if light > 0.003_130_8 { 1.055 * light.powf(1.0 / 2.4) - 0.055 } else { 12.92 * light }
}

fn linear_from_srgb(value: f32) -> f32 {
    if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 }
}

fn blend_hsv(from: Vec3, to: Vec3, t: f32, wrap: bool) -> Vec3 {
    let [from, mut to] = [from, to].map(|rgb| Vec3::from_slice(&Color::new(rgb.x, rgb.y, rgb.z, 1.0).to_hsva()));
    if wrap && (to.x - from.x).abs() > 180.0 {
        to.x -= 360f32.copysign(to.x - from.x);
    }
    let hsv = from.lerp(to, t);
    Vec3::from_slice(&Color::from_hsva(hsv.x.rem_euclid(360.0), hsv.y, hsv.z, 1.0).to_array())
}

fn lab_from_rgb(rgb: Vec3) -> Vec3 {
    let compress = |v: f32| if v > 0.008_856 { v.cbrt() } else { 7.787 * v + 16.0 / 116.0 };
    let Vec3 { x, y, z } = (XYZ_FROM_LINEAR * rgb.map(linear_from_srgb) / WHITE).map(compress);
    Vec3::new(116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z))
}

fn rgb_from_lab(lab: Vec3) -> Vec3 {
    let expand = |v: f32| if v.powi(3) > 0.008_856 { v.powi(3) } else { (v - 16.0 / 116.0) / 7.787 };
    let y = (lab.x + 16.0) / 116.0;
    let xyz = Vec3::new(y + lab.y / 500.0, y, y - lab.z / 200.0).map(expand) * WHITE;
    let rgb = (XYZ_FROM_LINEAR.inverse() * xyz).map(srgb_from_linear);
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

    /// The hue to give a grey so that the way to it from this colour looks even.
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
