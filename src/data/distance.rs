//! Distance transforms and dilation on a 3D grid.

use glam::UVec3;

/// Returns each cell's Chebyshev distance from the nearest `marked` cell, up to 255.
pub(crate) fn chebyshev_distances(marked: impl IntoIterator<Item = bool>, count: UVec3) -> Vec<u8> {
    let mut distances: Vec<u8> = marked.into_iter().map(|mark| if mark { 0 } else { u8::MAX }).collect();
    // Reversing the array flips the grid on all three axes, so one sweep serves for both directions.
    for _ in 0..2 {
        sweep(&mut distances, count);
        distances.reverse();
    }
    distances
}

/// Dilates `values`: returns the maximum of each cell's 3 × 3 × 3 neighbourhood.
pub(crate) fn greatest_of_neighbours(values: &[u8], count: UVec3) -> Vec<u8> {
    let [width, height, depth] = count.as_usizevec3().to_array();
    let dilate = |values: Vec<u8>, (stride, length): (usize, usize)| {
        let mut dilated = values.clone();
        for (dilated, line) in dilated.chunks_mut(stride * length).zip(values.chunks(stride * length)) {
            dilated.iter_mut().zip(&line[stride..]).for_each(|(own, &next)| *own = next.max(*own));
            dilated[stride..].iter_mut().zip(line).for_each(|(own, &last)| *own = last.max(*own));
        }
        dilated
    };
    [(1, width), (width, height), (width * height, depth)].into_iter().fold(values.to_vec(), dilate)
}

/// One pass of the distance transform: updates each cell from the 13 neighbours that precede it in memory.
fn sweep(distances: &mut [u8], count: UVec3) {
    let [width, height, depth] = count.as_usizevec3().to_array();
    let mut nearest = vec![u8::MAX; width + 2];
    for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
        let (earlier, rest) = distances.split_at_mut((z * height + y) * width);
        let below = (y.saturating_sub(1)..(y + 2).min(height)).filter_map(|y| Some(z.checked_sub(1)? * height + y));
        nearest.fill(u8::MAX);
        for row in below.chain(y.checked_sub(1).map(|y| z * height + y)) {
            nearest[1..]
                .iter_mut()
                .zip(&earlier[row * width..][..width])
                .for_each(|(least, &d)| *least = d.min(*least));
        }
        let row = &mut rest[..width];
        for (own, ((a, b), c)) in row.iter_mut().zip(nearest.iter().zip(&nearest[1..]).zip(&nearest[2..])) {
            *own = (*own).min(a.min(b).min(c).saturating_add(1));
        }
        let mut left = u32::from(u8::MAX);
        for own in row {
            left = u32::from(*own).min(left + 1);
            *own = left as u8;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Its size, and its cells in order.
    fn random_grid(random: &mut Xoshiro256PlusPlus) -> (UVec3, Vec<UVec3>) {
        let count = UVec3::from_array([(); 3].map(|()| random.random_range(1..11)));
        let cell = |index: u32| UVec3::new(index % count.x, index / count.x % count.y, index / count.x / count.y);
        (count, (0..count.element_product()).map(cell).collect())
    }

    #[test]
    fn distances_are_those_of_a_search_of_every_cell() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
        for _ in 0..60 {
            let (count, cells) = random_grid(&mut random);
            let marks: Vec<_> = cells.iter().copied().filter(|_| random.random_bool(0.01)).collect();
            let searched =
                |cell: &UVec3| marks.iter().map(|mark| mark.chebyshev_distance(*cell) as u8).min().unwrap_or(255);
            let expected: Vec<_> = cells.iter().map(searched).collect();
            assert_eq!(chebyshev_distances(cells.iter().map(|cell| marks.contains(cell)), count), expected);
        }
    }

    #[test]
    fn the_greatest_neighbour_is_that_of_a_search_of_every_cell() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
        for _ in 0..40 {
            let (count, cells) = random_grid(&mut random);
            let values: Vec<u8> = cells.iter().map(|_| random.random()).collect();
            let searched = |cell: &UVec3| {
                let near = cells.iter().zip(&values).filter(|(other, _)| other.chebyshev_distance(*cell) <= 1);
                near.map(|(_, &value)| value).max().unwrap()
            };
            assert_eq!(greatest_of_neighbours(&values, count), cells.iter().map(searched).collect::<Vec<_>>());
        }
    }
}
