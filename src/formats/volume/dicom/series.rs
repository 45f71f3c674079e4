//! Sorts frames into the stacks that could each be a volume, and picks one.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::image::{Frame, Image};
use crate::formats::volume::SeriesName;
use crate::formats::{Parsed, Reading};

#[derive(Clone, Copy)]
pub(super) struct Slice<'a> {
    pub image: &'a Image,
    pub frame: &'a Frame,
}

impl Slice<'_> {
    /// Whether two slices belong in one stack. A series can also hold a scout image, or several views.
    fn stacks_with(self, other: Self) -> bool {
        const TOLERANCE: f64 = 2e-3;
        let ([a, b], [c, d]) = (self.frame.axes(), other.frame.axes());
        let [own, others] = [self, other].map(|slice| slice.frame.spacing.unwrap_or_default());
        (self.image.size, self.image.is_color) == (other.image.size, other.image.is_color)
            && self.frame.position.is_some() == other.frame.position.is_some()
            && a.abs_diff_eq(c, TOLERANCE)
            && b.abs_diff_eq(d, TOLERANCE)
            && own.abs_diff_eq(others, TOLERANCE * own.x)
    }
}

struct Stack<'a> {
    /// The name for `--series`: the series' number, with a suffix for later stacks that share the number.
    label: String,
    slices: Vec<Slice<'a>>,
}

impl Stack<'_> {
    fn name(&self) -> SeriesName {
        let Image { series, size: [columns, rows], .. } = self.slices[0].image;
        let name = format!("{} {}", series.modality, series.description);
        let size = format!("{columns} × {rows} × {}", self.slices.len());
        let shown = format!("{} ({})", self.label, [name.trim(), &size].join(", ").trim_start_matches(", "));
        SeriesName { keys: vec![self.label.clone(), series.uid.clone(), series.description.clone()], shown }
    }
}

/// Groups the frames into stacks, the largest first. Colour stacks, which are usually screenshots, come last.
fn stacks(images: &[Image]) -> Vec<Stack<'_>> {
    let mut groups: Vec<Vec<Slice>> = Vec::new();
    let mut by_series = FxHashMap::<_, Vec<usize>>::default();
    for slice in images.iter().flat_map(|image| image.frames.iter().map(move |frame| Slice { image, frame })) {
        let known = by_series.entry(&slice.image.series.uid).or_default();
        match known.iter().rev().find(|&&group| groups[group][0].stacks_with(slice)) {
            Some(&group) => groups[group].push(slice),
            None => {
                known.push(groups.len());
                groups.push(vec![slice]);
            }
        }
    }
    groups.sort_by_key(|slices| (slices[0].image.is_color, Reverse((slices.len(), slices[0].image.size))));
    let mut uses = FxHashMap::default();
    let mut label = |number: &str| {
        let number = if number.is_empty() { "1" } else { number }.to_owned();
        match *uses.entry(number.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => number,
            later => format!("{number}-{later}"),
        }
    };
    groups.into_iter().map(|slices| Stack { label: label(&slices[0].image.series.number), slices }).collect()
}

/// Returns the slices of the requested series, or else of the stack that holds `opened`, or else of the largest.
pub(super) fn choose<'a>(images: &'a [Image], opened: Option<&Path>, reading: &mut Reading) -> Parsed<Vec<Slice<'a>>> {
    let mut stacks = stacks(images);
    let holds_it = |stack: &Stack| stack.slices.iter().any(|slice| Some(&*slice.image.location.path) == opened);
    let (names, remarks_before) = (Vec::from_iter(stacks.iter().map(Stack::name)), reading.remarks.len());
    let chosen = stacks.swap_remove(reading.pick_series(&names, stacks.iter().position(holds_it).unwrap_or(0))?);
    if let Some((image, cause)) =
        chosen.slices.iter().find_map(|slice| Some((slice.image, slice.image.format.as_ref().err()?)))
    {
        let others = reading.remarks.get(remarks_before).map(|remark| format!("; it {}", remark.trim_end_matches('.')));
        return Err(format!("{}: {cause}{}", image.location.path.display(), others.unwrap_or_default()));
    }
    Ok(chosen.slices)
}
