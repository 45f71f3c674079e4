//! 3D Slicer's volume properties: `.vp` text, and the `.vp.json` that has replaced it.

use glam::Vec3;
use serde::Deserialize;

use crate::data::{Basis, TransferFunction};
use crate::formats::Parsed;
use crate::formats::io::Numbers;

/// VTK's `ScalarOpacityUnitDistance`, unless a file gives it: opacities are for one millimetre.
const UNIT_DISTANCE: f64 = 1.0;

/// Parses `.vp` text: six lighting settings, then opacities, gradient opacities and colours, each after its count.
pub fn parse(text: &str) -> Parsed<(TransferFunction, Basis)> {
    let mut numbers = Numbers::new(text.as_bytes(), 0);
    (0..6).try_for_each(|_| numbers.finite("a setting of the lighting").map(drop))?;
    let opacities = points::<1>(&mut numbers, "the opacities")?;
    points::<1>(&mut numbers, "the gradient opacities")?;
    let colors = points::<3>(&mut numbers, "the colours")?;
    numbers.finish("the colours")?;
    let opacities = opacities.into_iter().map(|(value, [opacity])| (value, opacity)).collect();
    Ok((function(colors, opacities)?, Basis::Length(UNIT_DISTANCE)))
}

/// Reads a count of numbers, and then points that are each a value and `N` fractions.
fn points<const N: usize>(numbers: &mut Numbers, what: &str) -> Parsed<Vec<(f32, [f32; N])>> {
    let count = numbers.whole(format_args!("the count of {what}"), 0..1 << 20)?;
    if !count.is_multiple_of(N + 1) {
        return Err(numbers.fault(format_args!("{what} have {count} numbers, but need {} for each point", N + 1)));
    }
    let mut point = || {
        let (value, mut fractions) = (numbers.finite(format_args!("a value of {what}"))? as f32, [0.0; N]);
        for fraction in &mut fractions {
            *fraction = numbers.finite(format_args!("a number of {what}"))? as f32;
            if !(0.0..=1.0).contains(fraction) {
                return Err(numbers.fault(format_args!("{what} run from 0 to 1, but one is {fraction}")));
            }
        }
        Ok((value, fractions))
    };
    (0..count / (N + 1)).map(|_| point()).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Properties {
    volume_properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    components: Vec<Component>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Component {
    rgb_transfer_function: Curve<[f32; 3]>,
    scalar_opacity: Curve<f32>,
    scalar_opacity_unit_distance: Option<f64>,
}

#[derive(Deserialize)]
struct Curve<T> {
    points: Vec<Point<T>>,
}

#[derive(Deserialize)]
struct Point<T> {
    x: f32,
    #[serde(alias = "color")]
    y: T,
}

impl<T> Curve<T> {
    fn pairs(self) -> Vec<(f32, T)> {
        self.points.into_iter().map(|point| (point.x, point.y)).collect()
    }
}

/// Reads the first component of the first property.
pub fn parse_json(text: &str) -> Parsed<(TransferFunction, Basis)> {
    let file: Properties =
        serde_json::from_str(text).map_err(|error| format!("this is not a Slicer .vp.json: {error}"))?;
    let mut components = file.volume_properties.into_iter().flat_map(|property| property.components);
    let component = components.next().ok_or("`volumeProperties` has no components")?;
    let length = component.scalar_opacity_unit_distance.unwrap_or(UNIT_DISTANCE);
    if length <= 0.0 {
        return Err(format!("`scalarOpacityUnitDistance` is {length}, but must be above zero"));
    }
    Ok((function(component.rgb_transfer_function.pairs(), component.scalar_opacity.pairs())?, Basis::Length(length)))
}

fn function(colors: Vec<(f32, [f32; 3])>, mut opacities: Vec<(f32, f32)>) -> Parsed<TransferFunction> {
    if colors.is_empty() || opacities.is_empty() {
        return Err("a transfer function needs at least one colour and one opacity".into());
    }
    let mut colors: Vec<_> = colors.into_iter().map(|(value, color)| (value, Vec3::from(color).saturate())).collect();
    opacities.iter_mut().for_each(|point| point.1 = point.1.clamp(0.0, 1.0));
    colors.sort_by(|a, b| a.0.total_cmp(&b.0));
    opacities.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(TransferFunction { colors, opacities })
}
