//! Makes neighbouring triangles agree on which side is the front.

use super::surface::{Fans, starting_at};
use crate::data::repeats::scramble;

/// Finds the vertices whose outgoing and incoming edges do not match: on a border, or where the winding changes.
pub(super) fn unbalanced_vertices(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut balances = vec![0u32; vertex_count];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| (scramble(vertex.into()) >> 32) as u32);
        for (&vertex, change) in triangle.iter().zip([b.wrapping_sub(c), c.wrapping_sub(a), a.wrapping_sub(b)]) {
            balances[vertex as usize] = balances[vertex as usize].wrapping_add(change);
        }
    }
    (0..).zip(balances).filter_map(|(vertex, balance)| (balance != 0).then_some(vertex)).collect()
}

/// Returns the fewest triangles to reverse so that each connected component is wound consistently.
///
/// Only components that disagree at one of the `suspects` are walked, so a clean mesh costs nothing.
pub(super) fn triangles_to_reverse(triangles: &[[u32; 3]], fans: &Fans, suspects: &[u32]) -> Vec<u32> {
    let mut walk = Walk { triangles, fans, visited: vec![false; triangles.len()] };
    let mut reversed = Vec::new();
    for &vertex in suspects {
        for &triangle in fans.around(vertex) {
            let [from, to, _] = starting_at(vertex, triangles[triangle as usize]);
            if !walk.visited[triangle as usize] && walk.neighbour(triangle, from, to).is_some_and(|(_, clash)| clash) {
                reversed.extend(walk.minority_of_piece(triangle));
            }
        }
    }
    reversed
}

struct Walk<'a> {
    triangles: &'a [[u32; 3]],
    fans: &'a Fans,
    visited: Vec<bool>,
}

impl Walk<'_> {
    /// The only other triangle on an edge of `triangle`, and whether their windings clash along that edge.
    fn neighbour(&self, triangle: u32, from: u32, to: u32) -> Option<(u32, bool)> {
        let (hub, end) =
            if self.fans.around(from).len() <= self.fans.around(to).len() { (from, to) } else { (to, from) };
        let on_edge = |&&other: &&u32| other != triangle && self.triangles[other as usize].contains(&end);
        let mut others = self.fans.around(hub).iter().filter(on_edge);
        let other = *others.next()?;
        others.next().is_none().then(|| (other, starting_at(from, self.triangles[other as usize])[1] == to))
    }

    /// Visits the connected component that holds `seed`, and returns its triangles of the rarer winding.
    fn minority_of_piece(&mut self, seed: u32) -> Vec<u32> {
        let mut by_winding = [Vec::new(), Vec::new()];
        // Each pending triangle records the edge that it was reached by, which need not be crossed again.
        let mut pending = vec![(seed, false, [u32::MAX; 2])];
        self.visited[seed as usize] = true;
        while let Some((triangle, against_seed, crossed)) = pending.pop() {
            by_winding[usize::from(against_seed)].push(triangle);
            let [a, b, c] = self.triangles[triangle as usize];
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let edge = [from.min(to), from.max(to)];
                if edge != crossed
                    && let Some((other, clash)) = self.neighbour(triangle, from, to)
                    && !std::mem::replace(&mut self.visited[other as usize], true)
                {
                    pending.push((other, against_seed != clash, edge));
                }
            }
        }
        let [with_seed, against_seed] = by_winding;
        std::cmp::min_by_key(against_seed, with_seed, Vec::len)
    }
}
