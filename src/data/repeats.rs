//! Finds the items of a long list that are equal.

/// For each item, the index of the first that equals it. Equal items must have the same well-spread `hash`.
///
/// Cache misses are the whole cost. So a sieve of a few bits for each item first clears most of those that are alone,
/// and the rest meet in a table of bare indices, a quarter the size of a hash map.
pub(crate) fn first_equal<T: PartialEq>(items: &[T], hash: impl Fn(&T) -> u64) -> Vec<u32> {
    const ITEMS_PER_WORD: usize = 4;
    const VACANT: u32 = u32::MAX;
    let words = items.len() / ITEMS_PER_WORD + 1;
    let place = |item| {
        let hash = hash(item);
        ((((hash >> 32) * words as u64) >> 32) as usize, 1u32 << (hash >> 27 & 31))
    };
    let mut sieve = vec![[0u32; 2]; words];
    for (word, bit) in items.iter().map(place) {
        let [once, again] = &mut sieve[word];
        *again |= *once & bit;
        *once |= bit;
    }
    let (mut suspects, mut count) = (vec![0; items.len()], 0);
    for (index, (word, bit)) in items.iter().map(place).enumerate() {
        suspects[count] = index as u32;
        count += usize::from(sieve[word][1] & bit != 0);
    }

    let mut firsts: Vec<_> = (0..items.len() as u32).collect();
    let mut slots = vec![VACANT; (2 * count).next_power_of_two()];
    for &index in &suspects[..count] {
        let item = &items[index as usize];
        let mut slot = hash(item) as usize & (slots.len() - 1);
        while slots[slot] != VACANT && items[slots[slot] as usize] != *item {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slots[slot] = slots[slot].min(index);
        firsts[index as usize] = slots[slot];
    }
    firsts
}

/// Spreads regular numbers evenly over all 64 bits.
pub(crate) fn scramble(number: u64) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let fold = |product: u64| product ^ product >> 32;
    fold(fold(number.wrapping_mul(GOLDEN)).wrapping_mul(GOLDEN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_finds_its_first_equal_even_where_hashes_collide() {
        let items: Vec<u64> = (0..900).map(|index| if index % 3 == 0 { index % 70 } else { 100 + index }).collect();
        let first = |item| items.iter().position(|other| other == item).unwrap() as u32;
        let expected: Vec<_> = items.iter().map(first).collect();
        assert_eq!(first_equal(&items, |&item| scramble(item)), expected);
        assert_eq!(first_equal(&items, |&item| scramble(item % 5)), expected);
    }
}
