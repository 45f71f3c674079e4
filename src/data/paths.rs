//! Loose segments in the plane, chained into long paths and simplified.

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A polyline. It is closed if its last point is its first.
pub(crate) type Path = Vec<Vec2>;

/// Ends within this many pixels of each other are the same point, apart from rounding.
const ROUNDING: f32 = 0.004;
/// The longest gap that is closed, in pixels.
const GAP: f32 = 0.6;
/// No point of a line is farther than this from its simplified path.
const TOLERANCE: f32 = 0.08;

/// Chains `segments` into simplified paths. Specks too short to have a direction are dropped.
pub(crate) fn trace_paths(segments: impl IntoIterator<Item = [Vec2; 2]>) -> Vec<Path> {
    let segments = segments.into_iter().filter(|[start, end]| start.distance(*end) > ROUNDING / 4.0);
    let chains = join(segments.map(Vec::from).collect(), ROUNDING);
    let paths = join(chains.into_iter().filter(|path| length(path) > GAP / 4.0).collect(), GAP);
    paths.into_par_iter().filter(|path| length(path) > GAP).map(|path| simplified(&path)).collect()
}

pub(super) fn length(path: &[Vec2]) -> f32 {
    path.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Returns an end's point and outward direction. End 2i is the start of path i, and 2i + 1 is its finish.
fn end_of(paths: &[Path], end: usize) -> (Vec2, Vec2) {
    let path = &paths[end / 2];
    let (tip, inner) = if end.is_multiple_of(2) { (0, 1) } else { (path.len() - 1, path.len() - 2) };
    (path[tip], (path[tip] - path[inner]).normalize_or_zero())
}

/// Pairs each end with the end within `reach` that continues it. Where several meet, the straightest pair goes first.
fn partners(paths: &[Path], reach: f32) -> Vec<Option<usize>> {
    /// Keeps the work linear where a great many lines meet.
    const MOST_IN_A_CELL: usize = 16;
    let is_closed = |path: &Path| path.len() > 2 && path[0] == path[path.len() - 1];
    let (mut cells, mut pairs) = (FxHashMap::<IVec2, Vec<usize>>::default(), Vec::new());
    let cell_of = |point: Vec2| (point / (4.0 * reach)).floor().as_ivec2();
    for end in (0..2 * paths.len()).filter(|end| !is_closed(&paths[end / 2])) {
        let (point, heading) = end_of(paths, end);
        let (low, high) = (cell_of(point - reach), cell_of(point + reach));
        let near = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
        for &other in near.filter_map(|cell| cells.get(&cell)).flat_map(|ends| ends.iter().rev().take(MOST_IN_A_CELL)) {
            let (other_point, other_heading) = end_of(paths, other);
            let is_own_neighbour = other / 2 == end / 2 && length(&paths[end / 2]) < 3.0 * reach;
            if point.distance(other_point) <= reach && !is_own_neighbour {
                pairs.push((heading.dot(other_heading) + point.distance(other_point) / reach, end, other));
            }
        }
        cells.entry(cell_of(point)).or_default().push(end);
    }
    pairs.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partners = vec![None; 2 * paths.len()];
    for (_, end, other) in pairs {
        if partners[end].is_none() && partners[other].is_none() {
            (partners[end], partners[other]) = (Some(other), Some(end));
        }
    }
    partners
}

fn join(mut paths: Vec<Path>, reach: f32) -> Vec<Path> {
    let partners = partners(&paths, reach);
    let free_ends = (0..partners.len()).filter(|&end| partners[end].is_none());
    let mut joined = Vec::new();
    // Once every free end has been followed, only loops remain.
    for first in free_ends.chain(0..partners.len()) {
        let (mut path, mut next) = (Path::new(), Some(first));
        while let Some(end) = next.filter(|end| !paths[end / 2].is_empty()) {
            let mut piece = std::mem::take(&mut paths[end / 2]);
            if !end.is_multiple_of(2) {
                piece.reverse();
            }
            path.extend(piece);
            next = partners[end ^ 1];
        }
        if let Some(&start) = path.first() {
            let is_loop = next.is_some();
            if is_loop {
                path.push(start);
            }
            path.dedup();
            if path.len() > 1 {
                joined.push(path);
            }
        }
    }
    joined
}

fn distance_from_segment(point: Vec2, start: Vec2, end: Vec2) -> f32 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(f32::MIN_POSITIVE);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

/// Douglas–Peucker simplification, to within [`TOLERANCE`].
fn simplified(path: &[Vec2]) -> Path {
    let (mut kept, mut from, mut targets) = (vec![path[0]], 0, vec![path.len() - 1]);
    while let Some(&to) = targets.last() {
        let strays = (from + 1..to).map(|index| (distance_from_segment(path[index], path[from], path[to]), index));
        match strays.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((distance, index)) if distance > TOLERANCE => targets.push(index),
            _ => {
                kept.push(path[to]);
                from = to;
                targets.pop();
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use rand::rngs::SmallRng;
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// A line's segments in any order and direction, with their ends off by rounding.
    fn scattered(points: &[Vec2], rng: &mut SmallRng) -> Vec<[Vec2; 2]> {
        let mut segments: Vec<_> = points.windows(2).map(|pair| [pair[0], pair[1] + 1e-4]).collect();
        segments.iter_mut().filter(|_| rng.random()).for_each(|segment| segment.reverse());
        segments.shuffle(rng);
        segments
    }

    #[test]
    fn a_circle_in_pieces_is_one_short_closed_path_that_keeps_to_it() {
        let mut rng = SmallRng::seed_from_u64(1);
        for count in [200, 3000, 50_000] {
            let points: Vec<_> = (0..=count).map(|i| Vec2::from_angle(TAU * i as f32 / count as f32) * 100.0).collect();
            let [path] = &trace_paths(scattered(&points, &mut rng))[..] else { panic!("{count} made several paths") };
            assert!(path[0] == path[path.len() - 1] && path.len() < 200, "{} points", path.len());
            let middles = path.windows(2).map(|pair| pair[0].midpoint(pair[1]));
            assert!(middles.chain(path.iter().copied()).all(|point| (point.length() - 100.0).abs() < 0.1));
        }
    }

    #[test]
    fn lines_that_cross_run_straight_on_and_small_gaps_alone_are_closed() {
        let mut rng = SmallRng::seed_from_u64(2);
        let line = |from: Vec2, step: Vec2| (0..=10).map(|i| from + step * i as f32).collect::<Vec<_>>();
        let starts = [(-5.0, 0.0), (5.4, 0.0), (17.0, 0.0)].map(|start| line(start.into(), Vec2::X));
        let lines = starts.into_iter().chain([line(Vec2::NEG_Y * 5.0, Vec2::Y)]);
        let paths = trace_paths(lines.flat_map(|line| scattered(&line, &mut rng)).collect::<Vec<_>>());
        let mut lengths: Vec<_> = paths.iter().map(|path| ((length(path) * 10.0).round() as u32, path.len())).collect();
        lengths.sort_unstable();
        assert_eq!(lengths, [(100, 2), (100, 2), (204, 2)]);
    }
}
