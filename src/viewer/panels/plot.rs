//! The transfer function editor's picture: a histogram, the function over it, a colour bar and an axis.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Stroke, pos2, remap};

use super::controls::short;
use crate::data::{Histogram, TransferFunction};
use crate::viewer::widgets::theme::{CONTROL, DIM, HOVERED, SMALL, TEXT, WELL, color32};

pub const HEIGHT: f32 = 178.0;
/// Keeps a handle at the edge inside the frame.
const PADDING: f32 = 8.0;
const COLUMNS: u32 = 35;

/// Maps data values and opacities to screen positions, and back.
#[derive(Clone, Copy)]
pub struct Plot {
    frame: Rect,
    pub graph: Rect,
    pub bar: Rect,
    pub range: [f32; 2],
}

impl Plot {
    pub fn new(frame: Rect, range: [f32; 2]) -> Self {
        let inner = frame.shrink(PADDING);
        let bar = Rect::from_x_y_ranges(inner.x_range(), frame.bottom() - 36.0..=frame.bottom() - 20.0);
        Self { frame, graph: inner.with_max_y(bar.top() - 10.0), bar, range }
    }

    pub fn x(&self, value: f32) -> f32 {
        remap(value, self.range[0]..=self.range[1], self.graph.x_range())
    }

    pub fn value(&self, x: f32) -> f32 {
        remap(self.graph.x_range().clamp(x), self.graph.x_range(), self.range[0]..=self.range[1])
    }

    /// The opacity axis has a square-root scale, since a few hundredths in each voxel already look solid.
    pub fn point(&self, value: f32, opacity: f32) -> Pos2 {
        pos2(self.x(value), self.graph.bottom() - opacity.sqrt() * self.graph.height())
    }

    pub fn opacity(&self, y: f32) -> f32 {
        ((self.graph.bottom() - y) / self.graph.height()).clamp(0.0, 1.0).powi(2)
    }

    pub fn paint(&self, painter: &Painter, histogram: &Histogram, function: &TransferFunction) {
        painter.rect_filled(self.frame, 6, WELL);
        self.axis(painter);
        let inside = painter.with_clip_rect(self.frame.with_min_x(self.graph.left()).with_max_x(self.graph.right()));
        self.histogram(&inside, histogram);

        let (mut fill, mut bar, mut line) = (Mesh::default(), Mesh::default(), Vec::new());
        for x in self.columns(function) {
            let sample = function.sample(self.value(x));
            let (color, top) = (color32(sample.truncate()), self.point(0.0, sample.w).y);
            extend_band(&mut fill, x, [top, self.graph.bottom()], color.gamma_multiply(0.5));
            extend_band(&mut bar, x, [self.bar.top(), self.bar.bottom()], color);
            line.push(pos2(x, top));
        }
        inside.extend([fill.into(), bar.into()]);
        inside.line(line, Stroke::new(1.4, TEXT));
    }

    /// Returns x samples: a coarse grid, and both sides of each corner. Thin triangles are slow on a software driver.
    fn columns(&self, function: &TransferFunction) -> Vec<f32> {
        let values = function.colors.iter().map(|point| point.0).chain(function.opacities.iter().map(|point| point.0));
        let corners = values.flat_map(|value| [-0.25, 0.25].map(|side| self.x(value) + side));
        let even = (0..=COLUMNS).map(|column| self.graph.left() + self.graph.width() * column as f32 / COLUMNS as f32);
        let mut all: Vec<_> = corners.filter(|&x| self.graph.x_range().contains(x)).chain(even).collect();
        all.sort_by(f32::total_cmp);
        all.dedup_by(|next, last| *next - *last < 0.2);
        all
    }

    /// Paints the histogram on a log scale, since air outnumbers everything else.
    fn histogram(&self, painter: &Painter, Histogram { range: [low, high], counts }: &Histogram) {
        let most = (counts.iter().copied().max().unwrap_or(0) as f32).ln_1p().max(1.0);
        let edge = |bin: usize| self.x(low + (high - low) * bin as f32 / counts.len() as f32);
        let mut bars = Mesh::default();
        for (bin, &count) in counts.iter().enumerate().filter(|bin| *bin.1 > 0) {
            let top = self.graph.bottom() - (count as f32).ln_1p() / most * self.graph.height();
            bars.add_colored_rect(Rect::from_x_y_ranges(edge(bin)..=edge(bin + 1), top..=self.graph.bottom()), HOVERED);
        }
        painter.add(bars);
    }

    fn axis(&self, painter: &Painter) {
        for value in ticks(self.range) {
            let x = self.x(value as f32).round() + 0.5;
            painter.vline(x, self.graph.y_range(), Stroke::new(1.0, CONTROL.gamma_multiply(0.6)));
            let label = painter.layout_no_wrap(short(value), SMALL, DIM);
            let place = Align2::CENTER_TOP.anchor_size(pos2(x, self.bar.bottom() + 4.0), label.size());
            let left = place.left().min(self.frame.right() - 3.0 - place.width()).max(self.frame.left() + 3.0);
            painter.galley(pos2(left, place.top()), label, DIM);
        }
    }
}

fn extend_band(band: &mut Mesh, x: f32, ends: [f32; 2], color: Color32) {
    ends.into_iter().for_each(|y| band.colored_vertex(pos2(x, y), color));
    if let Some(first) = (band.vertices.len() as u32).checked_sub(4) {
        band.add_triangle(first, first + 1, first + 2);
        band.add_triangle(first + 1, first + 2, first + 3);
    }
}

/// Returns up to six round values for the axis's ticks.
fn ticks(range: [f32; 2]) -> impl Iterator<Item = f64> {
    let [low, high] = range.map(f64::from);
    let least = (high - low) / 5.5;
    let decade = 10f64.powf(least.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|&step| step >= least).unwrap_or(10.0 * decade);
    (0..6).map(move |index| ((low / step).ceil() + f64::from(index)) * step).filter(move |&value| value <= high)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_axis_is_marked_in_round_data_values() {
        assert_eq!(Vec::from_iter(super::ticks([-1024.5, 3071.5])), [-1000.0, 0.0, 1000.0, 2000.0, 3000.0]);
        assert_eq!(Vec::from_iter(super::ticks([-0.5, 255.5])), [0.0, 50.0, 100.0, 150.0, 200.0, 250.0]);
    }
}
