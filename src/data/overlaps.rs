//! Removes lines that lie on one another, as a part's near and far edges do when it is seen along an axis. If both were
//! drawn, their dashes would fill each other's gaps.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::paths::{Path, length};

/// The greatest relative slope of overlapping lines. Steeper lines cross, and both are kept whole.
const STEEPEST: f32 = 0.25;
/// The size of a cell of the spatial hash, as a multiple of `reach`.
const CELL: f32 = 32.0;
/// Keeps the work linear where a great many lines meet.
const MOST_IN_A_CELL: usize = 64;

/// Removes the parts of `paths` that run within `reach` of a longer path, or of an earlier part of the same path.
pub(crate) fn without_overlaps(mut paths: Vec<Path>, reach: f32) -> Vec<Path> {
    // Positive floats sort in the same order as their bits.
    paths.sort_by_cached_key(|path| std::cmp::Reverse(length(path).to_bits()));
    let (mut drawn, mut kept) = (FxHashMap::<IVec2, Vec<[Vec2; 2]>>::default(), Vec::<Path>::new());
    for segment in paths.iter().flat_map(|path| path.array_windows().copied()) {
        let near = cells(segment, reach).filter_map(|cell| drawn.get(&cell));
        let near = near.flat_map(|others| others.iter().rev().take(MOST_IN_A_CELL));
        for piece @ [start, end] in uncovered(segment, near.filter_map(|&other| overlap(segment, other, reach))) {
            cells(piece, reach).for_each(|cell| drawn.entry(cell).or_default().push(piece));
            match kept.last_mut().filter(|path| path.last() == Some(&start)) {
                Some(path) => path.push(end),
                None => kept.push(piece.into()),
            }
        }
    }
    kept.retain(|path| length(path) > 2.0 * reach);
    kept
}

/// The grid cells within `reach` of a segment, and a few more.
fn cells([start, end]: [Vec2; 2], reach: f32) -> impl Iterator<Item = IVec2> {
    let steps = (start.distance(end) / (CELL * reach)).ceil();
    (0..steps as u32).flat_map(move |step| {
        let [a, b] = [step, step + 1].map(|step| start.lerp(end, step as f32 / steps));
        let [low, high] = [a.min(b) - reach, a.max(b) + reach].map(|at| (at / (CELL * reach)).floor().as_ivec2());
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
    })
}

/// The interval of a segment, as fractions of its length, along which `other` runs within `reach` of it.
fn overlap([start, end]: [Vec2; 2], other: [Vec2; 2], reach: f32) -> Option<[f32; 2]> {
    let (heading, length) = (end - start).normalize_and_length();
    let [a, b] = other.map(|point| Vec2::new(heading.dot(point - start), heading.perp_dot(point - start)));
    let slope = Some((b.y - a.y) / (b.x - a.x)).filter(|slope| slope.abs() < STEEPEST)?;
    // An exactly parallel line is within reach all along, or nowhere.
    let [enters, leaves] = [-reach, reach].map(|side| a.x + (side - a.y) / slope);
    let from = a.x.min(b.x).max(enters.min(leaves)).max(0.0);
    let to = a.x.max(b.x).min(enters.max(leaves)).min(length);
    (from < to).then(|| [from / length, to / length])
}

/// The pieces of a segment that lie outside the `covered` intervals, which are fractions of its length.
fn uncovered([start, end]: [Vec2; 2], covered: impl Iterator<Item = [f32; 2]>) -> Vec<[Vec2; 2]> {
    let mut covered: Vec<_> = covered.chain([[1.0; 2]]).collect();
    covered.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut pieces, mut reached) = (Vec::new(), 0.0);
    for [from, to] in covered {
        if reached < from {
            pieces.push([reached, from].map(|share| start.lerp(end, share)));
        }
        reached = to.max(reached);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths_kept(paths: &[&[(f32, f32)]]) -> Vec<f32> {
        let paths = paths.iter().map(|path| path.iter().map(|&point| point.into()).collect()).collect();
        without_overlaps(paths, 0.25).iter().map(|path| length(path).round()).collect()
    }

    #[test]
    fn what_is_drawn_twice_is_kept_once() {
        let line = [(0.0, 0.0), (100.0, 0.0)];
        assert_eq!(lengths_kept(&[&line, &[(90.0, 0.1), (40.0, -0.1), (3.0, 0.0)]]), [100.0]);
        assert_eq!(lengths_kept(&[&[(70.0, 0.0), (130.0, 0.0), (130.0, 5.0)], &line]), [135.0]);
        // A hole's rim, seen edge-on.
        assert_eq!(lengths_kept(&[&[(0.0, 0.0), (30.0, 40.0), (0.0, 0.0)]]), [50.0]);
    }

    #[test]
    fn lines_that_cross_or_run_apart_and_loops_stay_whole() {
        let lines = [[(0.0, 0.0), (100.0, 0.0)], [(0.0, 0.5), (90.0, 0.5)], [(20.0, -20.0), (50.0, 20.0)]];
        assert_eq!(lengths_kept(&lines.each_ref().map(|line| &line[..])), [100.0, 90.0, 50.0]);
        let circle: Path = (0..=90).map(|step| Vec2::from_angle((step % 90 * 4) as f32 / 57.29578) * 40.0).collect();
        assert_eq!(without_overlaps(vec![circle.clone()], 0.25), [circle]);
    }
}
