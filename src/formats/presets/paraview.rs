//! ParaView's `.json` presets. Curved segments between their points are resampled as piecewise linear ones.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::color_space::ColorSpace;
use crate::data::{Basis, TransferFunction};
use crate::formats::Parsed;

/// The number of linear pieces that replace one curved segment.
const PIECES: u32 = 64;

#[derive(Deserialize)]
#[serde(expecting = "a ParaView preset")]
struct Preset {
    #[serde(rename = "RGBPoints")]
    colors: Option<Vec<f32>>,
    #[serde(rename = "Points")]
    opacities: Option<Vec<f32>>,
    #[serde(rename = "ColorSpace")]
    space: Option<String>,
    #[serde(rename = "HSVWrap")]
    wrap: Option<serde_json::Value>,
}

/// Reads the first preset of a list, or one on its own.
pub fn parse(text: &str) -> Parsed<(TransferFunction, Basis)> {
    let is_list = text.trim_start().starts_with('[');
    let presets = if is_list { serde_json::from_str(text) } else { serde_json::from_str(text).map(|one| vec![one]) };
    let presets: Vec<Preset> = presets.map_err(|error| format!("this is not a ParaView .json preset: {error}"))?;
    let preset = presets.first().ok_or("the list of presets is empty")?;

    let colors = preset.colors.as_deref().ok_or("the preset has no `RGBPoints`, so it gives values no colours")?;
    let colors = points("RGBPoints", "value, red, green, blue", colors)?;
    let opacities = match preset.opacities.as_deref() {
        None | Some([]) => vec![(colors[0].0, 0.0), (colors[colors.len() - 1].0, 1.0)],
        Some(numbers) => resample_opacities(&points("Points", "value, opacity, midpoint, sharpness", numbers)?),
    };
    let range = [colors[0].0.min(opacities[0].0), colors[colors.len() - 1].0.max(opacities[opacities.len() - 1].0)];
    let is_normalized = matches!(range, [0.0 | -1.0, 1.0]) && !is_saved_by_lampyr(text);
    let function = TransferFunction { colors: resample_colors(&colors, preset.color_space()?), opacities };
    Ok((function, if is_normalized { Basis::Normalized(range) } else { Basis::Voxels }))
}

/// A function that lampyr saved is in its volume's values, whatever its range. Such a file is recognised by the order
/// of its fields, since ParaView sorts them.
fn is_saved_by_lampyr(text: &str) -> bool {
    let places = ["\"Name\"", "\"ColorSpace\"", "\"RGBPoints\"", "\"Points\""].map(|field| text.find(field));
    places[0].is_some() && places.is_sorted()
}

/// The text of a ParaView preset that reads back as exactly `function`.
pub(crate) fn paraview_preset(function: &TransferFunction, name: &str) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "PascalCase")]
    struct Written<'a> {
        name: &'a str,
        color_space: &'a str,
        #[serde(rename = "RGBPoints")]
        colors: Vec<f32>,
        points: Vec<f32>,
    }
    let preset = Written {
        name,
        color_space: "RGB",
        colors: function.colors.iter().flat_map(|&(value, color)| [value, color.x, color.y, color.z]).collect(),
        points: function.opacities.iter().flat_map(|&(value, opacity)| [value, opacity, 0.5, 0.0]).collect(),
    };
    serde_json::to_string_pretty(&[preset]).expect("numbers and strings always serialise")
}

impl Preset {
    fn color_space(&self) -> Parsed<ColorSpace> {
        let name = self.space.as_deref().unwrap_or("RGB");
        let wrap = self.wrap.as_ref().is_some_and(|wrap| *wrap == true || *wrap == 1);
        match name.trim().to_lowercase().as_str() {
            "rgb" => Ok(ColorSpace::Rgb),
            "hsv" => Ok(ColorSpace::Hsv { wrap }),
            "wrapped" => Ok(ColorSpace::Hsv { wrap: true }),
            "lab" | "cielab" | "ciede2000" | "lab/ciede2000" => Ok(ColorSpace::Lab),
            "diverging" => Ok(ColorSpace::Diverging),
            "step" => Ok(ColorSpace::Step),
            _ => Err(format!("`ColorSpace` is `{name}`, but must be RGB, HSV, Lab, Diverging or Step")),
        }
    }
}

/// Groups a field's numbers into points, each a value and three fractions, sorted by value.
fn points(field: &str, meaning: &str, numbers: &[f32]) -> Parsed<Vec<(f32, Vec3)>> {
    /// Published presets overshoot by rounding.
    const SLACK: f32 = 0.01;
    let (points @ [_, ..], []) = numbers.as_chunks::<4>() else {
        return Err(format!("`{field}` has {} numbers, but needs four for each point: {meaning}", numbers.len()));
    };
    let check = |(point, number): (&[f32; 4], usize)| {
        let (value, fractions) = (point[0], Vec3::from_slice(&point[1..]));
        let clamped = fractions.saturate();
        if value.is_finite() && clamped.abs_diff_eq(fractions, SLACK) {
            return Ok((value, clamped));
        }
        Err(format!(
            "point {number} of `{field}` is {point:?} ({meaning}): a finite value, then three from 0 to 1, are needed"
        ))
    };
    let mut points = points.iter().zip(1..).map(check).collect::<Parsed<Vec<_>>>()?;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(points)
}

/// The value a fraction `t` of the way from `from` to `to`, never outside them.
fn between(from: f32, to: f32, t: f32) -> f32 {
    (f64::from(from) + (f64::from(to) - f64::from(from)) * f64::from(t)) as f32
}

fn fractions() -> impl Iterator<Item = f32> {
    (0..PIECES).map(|piece| piece as f32 / PIECES as f32)
}

fn resample_colors(points: &[(f32, Vec3)], space: ColorSpace) -> Vec<(f32, Vec3)> {
    let mut colors = vec![points[0]];
    for &[(start, from), (end, to)] in points.array_windows() {
        let at = |t| (between(start, end, t), space.blend(from, to, t));
        match space {
            ColorSpace::Rgb => {}
            ColorSpace::Step => colors.push(at(0.0)),
            _ => colors.extend(fractions().skip(1).map(at)),
        }
        colors.push((end, to));
    }
    colors
}

/// A point's midpoint and sharpness shape the segment after it, as in VTK's piecewise functions.
fn resample_opacities(points: &[(f32, Vec3)]) -> Vec<(f32, f32)> {
    let mut opacities = vec![(points[0].0, points[0].1.x)];
    for &[(start, Vec3 { x: from, y: midpoint, z: sharpness }), (end, Vec3 { x: to, .. })] in points.array_windows() {
        let middle = between(start, end, midpoint);
        if sharpness > 0.99 {
            opacities.extend([(middle, from), (middle, to)]);
        } else if sharpness >= 0.01 {
            opacities.extend(fractions().skip(1).map(|t| {
                let value = if t < 0.5 { between(start, middle, 2.0 * t) } else { between(middle, end, 2.0 * t - 1.0) };
                (value, between(from, to, sharpened(t, sharpness)))
            }));
        } else if midpoint != 0.5 {
            opacities.push((middle, from.midpoint(to)));
        }
        opacities.push((end, to));
    }
    opacities
}

/// A Hermite curve from 0 to 1 that goes from a line to a step as `sharpness` goes from 0 to 1.
fn sharpened(t: f32, sharpness: f32) -> f32 {
    let ease = |t: f32| 0.5 * (2.0 * t).powf(1.0 + 10.0 * sharpness);
    let s = if t < 0.5 { ease(t) } else { 1.0 - ease(1.0 - t) };
    (s * s * (3.0 - 2.0 * s) + (1.0 - sharpness) * s * (1.0 - s) * (1.0 - 2.0 * s)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {

    use glam::Vec4;

    use super::*;
    use crate::formats::testing::assert_fails;

    fn preset(fields: &str) -> Parsed<TransferFunction> {
        parse(&format!(r#"[{{"RGBPoints": [-100, 0.23, 0.299, 0.754, 300, 0.706, 0.016, 0.15], {fields}}}]"#))
    }

    fn parse(text: &str) -> Parsed<TransferFunction> {
        Ok(super::parse(text)?.0)
    }

    #[test]
    fn a_preset_without_opacities_gets_a_linear_ramp() {
        let function = parse(r#"{"RGBPoints": [20, 1, 1, 0, 10, 0, 0, 0]}"#).unwrap();
        assert_eq!(function.sample(12.5), Vec4::new(0.25, 0.25, 0.0, 0.25));
    }

    /// The expected values are those of VTK's `vtkColorTransferFunction`.
    #[test]
    fn colours_blend_in_the_named_space() {
        for (space, expected) in [
            ("RGB", [0.349, 0.228, 0.603]),
            ("HSV", [0.374, 0.174, 0.742]),
            ("Lab", [0.467, 0.254, 0.596]),
            ("Diverging", [0.553, 0.689, 0.995]),
            ("Step", [0.706, 0.016, 0.15]),
        ] {
            let color = preset(&format!(r#""ColorSpace": "{space}""#)).unwrap().sample(0.0).truncate();
            assert!(color.abs_diff_eq(expected.into(), 0.002), "{space}: {color}");
        }
    }

    #[test]
    fn midpoint_and_sharpness_shape_the_opacity() {
        for (sharpness, expected) in [(0.0, [0.4, 0.5, 0.6]), (0.5, [0.089, 0.5, 0.911]), (1.0, [0.0, 1.0, 1.0])] {
            let function = preset(&format!(r#""Points": [0, 0, 0.25, {sharpness}, 100, 1, 0.5, 0]"#)).unwrap();
            let opacities = Vec3::new(20.0, 25.0, 40.0).map(|value| function.sample(value).w);
            assert!(opacities.abs_diff_eq(expected.into(), 0.003), "{sharpness}: {opacities}");
        }
    }

    #[test]
    fn a_written_preset_reads_back_the_same_with_its_jumps_and_curves() {
        let shapes = r#""Points": [-7.1, 0, 0.3, 1, 1e-3, 0.9, 0.4, 0.5, 3e7, 0.1, 0.5, 0]"#;
        for space in ["Step", "Lab"] {
            let function = preset(&format!(r#""ColorSpace": "{space}", {shapes}"#)).unwrap();
            assert_eq!(parse(&paraview_preset(&function, "a \"name\"")).unwrap(), function);
        }
    }

    #[test]
    fn faults_name_their_field() {
        assert_fails(preset(r#""Points": [0, 0, 0.5]"#), "`Points` has 3 numbers, but needs four");
        assert_fails(preset(r#""Points": [0, 255, 0.5, 0]"#), "point 1 of `Points`");
        assert_fails(preset(r#""ColorSpace": "CMYK""#), "`ColorSpace` is `CMYK`");
        assert_fails(parse(r#"[{"IndexedColors": []}]"#), "no `RGBPoints`");
        assert_fails(parse("[\n{"), "line 2");
    }
}
