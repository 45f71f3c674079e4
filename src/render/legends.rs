//! The layout of the scale bar and the colour bars. They hold numbers and a unit, and never a name.

use glam::{DVec3, UVec2, Vec2, Vec4};

use crate::Result;
use crate::assets::Assets;
use crate::data::TransferFunction;
use crate::graph::Rect;
use crate::passes::annotations::{Mark, text_width};
use crate::scene::{Color, Mode, Scene, Viewpoint, VolumeObject, pixel_scale};

/// Lengths are in the pixels of a picture of the usual size.
const INSET: f32 = 16.0;
const PADDING: f32 = 14.0;
const TEXT_HEIGHT: f32 = 20.0;

/// Marks on a plate, which keeps them legible over a sky or the content.
#[derive(Clone, PartialEq)]
pub(super) struct Legend {
    pub plate: Rect,
    pub marks: Vec<Mark>,
}

/// Returns a notice for each legend that the scene asks for and that cannot be drawn.
pub(super) fn notices(scene: &Scene) -> Vec<String> {
    let mut notices = Vec::new();
    if scene.picture.scale_bar && !scene.camera.orthographic {
        notices.push("there is no scale bar, as only an orthographic view has one scale.".into());
    }
    if scene.picture.color_bar && shown_volumes(scene).next().is_none() {
        notices.push("there is no colour bar, as the scene shows no volume.".into());
    }
    notices
}

/// Lays out the legends of the whole picture, as seen from `point`.
pub(super) fn of(scene: &Scene, assets: &Assets, point: Viewpoint, page: &Page) -> Result<Vec<Legend>> {
    let mut legends = Vec::from_iter(scale_bar(scene, assets, point, page));
    let mut right = page.size.x - INSET * page.scale;
    for object in shown_volumes(scene).rev().filter(|_| scene.picture.color_bar) {
        let function = assets.transfer(object)?;
        let legend =
            page.color_bar(function, shown_range(function, assets.volume(object)?.range()), object.mode, right);
        right = legend.plate.min.x as f32;
        legends.push(legend);
    }
    Ok(legends)
}

pub(super) fn scale_bar(scene: &Scene, assets: &Assets, point: Viewpoint, page: &Page) -> Option<Legend> {
    let lay_out = || page.scale_bar(2.0 * point.right.length(), unit_of(scene, assets));
    (scene.picture.scale_bar && point.orthographic).then(lay_out)
}

fn shown_volumes(scene: &Scene) -> impl DoubleEndedIterator<Item = &VolumeObject> {
    scene.volumes.iter().filter(|object| object.visible && (object.shown_in.world() || scene.mirror.is_some()))
}

/// The unit that the files agree on, unless the scene has scaled them. A file that states none is taken to agree.
fn unit_of<'a>(scene: &'a Scene, assets: &'a Assets) -> &'a str {
    let mut scales = scene.meshes.iter().map(|mesh| mesh.scale).chain(scene.volumes.iter().map(|volume| volume.scale));
    let is_unscaled = scales.all(|scale| scale.factors().abs() == DVec3::ONE);
    let mut units = scene.volumes.iter().filter_map(|object| assets.volume(object).ok()?.unit());
    let first = units.next().or(assets.shows_a_patient(scene).then_some("mm"));
    let common = first.filter(|first| is_unscaled && units.all(|unit| unit == *first));
    scene.picture.unit.as_deref().or(common).unwrap_or_default()
}

/// Returns the range of the volume's values over which the transfer function visibly varies.
fn shown_range(function: &TransferFunction, [least, greatest]: [f32; 2]) -> [f64; 2] {
    let varying = function.varying_part(|sample| if sample.w > 0.0 { sample } else { Vec4::ZERO });
    let varying = varying.map(|[low, high]| [low.max(least), high.min(greatest)]);
    let range = varying.into_iter().chain([[least, greatest]]).find(|[low, high]| low < high);
    let spread = least.abs().max(1.0);
    range.unwrap_or([least - spread, least + spread]).map(f64::from)
}

/// The greatest of 1, 2 and 5 times a power of ten that is no more than `most`.
fn round_step(most: f64) -> f64 {
    let power = 10f64.powf(most.log10().floor());
    [5.0, 2.0].into_iter().find(|digit| digit * power <= most).unwrap_or(1.0) * power
}

/// Returns the step between the labels of a bar that covers `span` values and is `lines` of text long.
fn label_step(span: f64, lines: f64) -> f64 {
    // Rounding down shortens a step by up to 2.5 times, and labels must still be a line apart.
    round_step(span / (lines / 2.5).min(4.0))
}

/// Formats a multiple of `step`, with enough digits to tell it from the next multiple.
fn format_label(number: f64, step: f64) -> String {
    let decimals = -(step * 1.001).log10().floor();
    // Adding zero turns −0 into 0.
    let text = if number != 0.0 && decimals.abs() > 5.0 {
        format!("{:e}", number as f32)
    } else {
        format!("{:.*}", if decimals > 5.0 { 0 } else { decimals as usize }, number + 0.0)
    };
    text.replace('-', "−")
}

/// The whole picture that legends are laid out on.
pub(super) struct Page {
    size: Vec2,
    scale: f32,
    background: Color,
}

impl Page {
    pub fn new(size: UVec2, background: Color) -> Self {
        Self { size: size.as_vec2(), scale: pixel_scale(size.into()), background }
    }

    fn rect(&self, min: Vec2, size: Vec2) -> Rect {
        let min = min.round();
        Rect { min: min.as_uvec2(), max: (min + size.round()).as_uvec2() }.intersection(Rect::of(self.size.as_uvec2()))
    }

    fn solid_box(&self, min: Vec2, size: Vec2) -> Mark {
        Mark::Box(self.rect(min, size), self.background.contrasting().0)
    }

    fn text(&self, start: Vec2, text: String) -> Mark {
        Mark::Text { start, height: TEXT_HEIGHT * self.scale, text, color: self.background.contrasting().0 }
    }

    /// A legend with only its plate, around what will lie between `min` and `max`.
    fn plate(&self, min: Vec2, max: Vec2) -> Legend {
        let padding = PADDING * self.scale;
        let plate = self.rect(min - padding, max - min + 2.0 * padding);
        // On a plain background the plate has the same colour, and so is invisible.
        let opacity = if self.background.0.w == 1.0 { 0.65 } else { 0.0 };
        Legend { plate, marks: vec![Mark::Box(plate, self.background.0 * opacity)] }
    }

    /// `width` is the picture's width in world units.
    fn scale_bar(&self, width: f64, unit: &str) -> Legend {
        let length = round_step(width / 4.0);
        let bar = Vec2::new((length / width) as f32 * self.size.x, 4.0 * self.scale);
        let label = format!("{} {unit}", format_label(length, length)).trim_end().to_owned();
        let label_size = Vec2::new(text_width(&label, TEXT_HEIGHT * self.scale), TEXT_HEIGHT * self.scale);
        let (edge, across) = ((INSET + PADDING) * self.scale, bar.x.max(label_size.x));
        let corner = Vec2::new(edge, self.size.y - edge - bar.y);

        let mut legend = self.plate(corner - Vec2::Y * label_size.y, corner + bar.with_x(across));
        legend.marks.push(self.solid_box(corner + Vec2::X * (across - bar.x) / 2.0, bar));
        legend.marks.push(self.text(corner + Vec2::new((across - label_size.x) / 2.0, -0.7 * label_size.y), label));
        legend
    }

    /// The colours from `low` at the bottom to `high` at the top. Where samples are blended, their opacity is drawn
    /// beside them as a profile. The plate ends at `right`.
    fn color_bar(&self, function: &TransferFunction, [low, high]: [f64; 2], mode: Mode, right: f32) -> Legend {
        let [line, tick, text_height] = [1.0, 6.0, TEXT_HEIGHT].map(|length| (length * self.scale).round());
        let strip = Vec2::new(18.0 * self.scale, (self.size.y / 2.0).max(2.0)).round();
        let profile = if mode == Mode::Composite { 24.0 * self.scale } else { 0.0 };
        let step = label_step(high - low, f64::from(strip.y / text_height));
        let values = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|count| count as f64 * step);
        let labels: Vec<_> = values.map(|value| (value, format_label(value, step))).collect();
        let widest = labels.iter().map(|label| text_width(&label.1, text_height)).fold(0.0, f32::max);
        let end = right - PADDING * self.scale;
        let corner = Vec2::new(end - widest - 2.0 * tick - strip.x, (self.size.y - strip.y) / 2.0).round();

        let mut legend = self.plate(corner - Vec2::X * profile, Vec2::new(end, corner.y + strip.y));
        let value_at = |row: u32| high - (high - low) * f64::from(row) / f64::from(strip.y - 1.0);
        let samples: Vec<_> = (0..strip.y as u32).map(|row| function.sample(value_at(row) as f32)).collect();
        let most_opaque = samples.iter().map(|sample| sample.w).fold(f32::MIN_POSITIVE, f32::max);
        for (sample, row) in samples.into_iter().zip(0u16..) {
            let start = corner + Vec2::Y * f32::from(row);
            let color = sample.with_w(1.0) * if mode == Mode::Mip { sample.w } else { 1.0 };
            let reach = (profile * sample.w / most_opaque).round();
            let shadow = self.rect(start - Vec2::X * (reach + line), Vec2::new(reach, 1.0));
            legend.marks.push(Mark::Box(self.rect(start, strip.with_y(1.0)), color));
            legend.marks.push(Mark::Box(shadow, self.background.contrasting().0 * 0.35));
        }
        legend.marks.push(self.solid_box(corner + Vec2::X * strip.x, strip.with_x(line)));
        for (value, label) in labels {
            let at = corner + Vec2::new(strip.x, ((high - value) / (high - low)) as f32 * (strip.y - line));
            legend.marks.push(self.solid_box(at, Vec2::new(tick, line)));
            legend.marks.push(self.text(at + Vec2::new(2.0 * tick, line / 2.0), label));
        }
        legend
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_at_least_a_line_apart() {
        for (span, lines) in (100..1000).flat_map(|span| [2.0, 4.5, 10.0, 18.0].map(|lines| (f64::from(span), lines))) {
            let apart = label_step(span, lines) / span * lines;
            assert!((1.0..=4.5).contains(&apart), "{apart} for {span} in {lines} lines");
        }
    }

    #[test]
    fn a_patient_is_in_millimetres_beside_a_mirror_too_unless_scaled() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scan.nrrd");
        let header = "NRRD0004\ntype: short\ndimension: 3\nsizes: 1 1 2\nspace: right-anterior-superior\n\
            space directions: (1,0,0) (0,1,0) (0,0,1)\nencoding: ascii";
        std::fs::write(&path, format!("{header}\n\n0 1\n")).unwrap();
        let mut scene = Scene { volumes: vec![VolumeObject::new(path)], ..Scene::default() };
        let mut assets = Assets::default();
        assets.load(&scene).unwrap();
        for (setting, value, unit) in [("time", "1", "mm"), ("mirror.frame", "1", "mm"), ("volume.0.scale", "2", "")] {
            scene.set(setting, value).unwrap();
            assert_eq!(unit_of(&scene, &assets), unit, "after {setting}");
        }
    }

    #[test]
    fn steps_are_round_and_spelt_with_the_digits_that_they_need() {
        for (most, expected) in
            [(73.0, "50"), (0.3, "0.2"), (1.0, "1"), (0.0011, "0.001"), (3e7, "2e7"), (6e-9, "5e−9")]
        {
            assert_eq!(format_label(round_step(most), round_step(most)), expected);
        }
        assert_eq!([-0.0, -1.5, 3.0 * 0.1].map(|number| format_label(number, 0.1)), ["0.0", "−1.5", "0.3"]);
    }
}
