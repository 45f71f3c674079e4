//! Finds the duplicates in a long list.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

/// The number of items that one parallel task partitions.
const BATCH: usize = 1 << 16;
/// Keeps a bucket's hash table in the cache, unless that would need more than `MOST_BUCKETS`.
const ITEMS_PER_BUCKET: usize = 1 << 14;
const MOST_BUCKETS: usize = 1 << 10;

/// An item's index, and the low half of its hash.
#[derive(Clone, Copy, PartialEq)]
struct Entry {
    hash: u32,
    index: u32,
}

const VACANT: Entry = Entry { hash: 0, index: u32::MAX };

/// Maps each item to the index of the first equal item. Equal items must have the same well-mixed `hash`.
///
/// One large hash map would miss the cache at every item. So the items are partitioned into buckets by hash, and the
/// buckets are searched separately, in parallel.
pub(crate) fn first_equal<T: Sync>(
    items: &[T],
    hash: impl Fn(&T) -> u64 + Sync,
    are_equal: impl Fn(&T, &T) -> bool + Sync,
) -> Vec<u32> {
    let buckets = items.len().div_ceil(ITEMS_PER_BUCKET).min(MOST_BUCKETS);
    let partition =
        |(batch, items): (usize, &[T])| Partitioned::of(items.iter().map(&hash).collect(), batch * BATCH, buckets);
    let batches: Vec<_> = items.par_chunks(BATCH).enumerate().map(partition).collect();
    let firsts: Vec<_> = (0..items.len() as u32).into_par_iter().with_min_len(BATCH).map(AtomicU32::new).collect();
    (0..buckets).into_par_iter().for_each_init(Vec::new, |slots, bucket| {
        let runs = || batches.iter().map(|batch| batch.bucket(bucket));
        slots.clear();
        slots.resize((3 * runs().map(<[Entry]>::len).sum::<usize>()).next_power_of_two(), VACANT);
        let mask = slots.len() - 1;
        for &entry in runs().flatten() {
            let is_equal = |other: Entry| {
                other.hash == entry.hash && are_equal(&items[other.index as usize], &items[entry.index as usize])
            };
            let mut slot = entry.hash as usize & mask;
            while slots[slot] != VACANT && !is_equal(slots[slot]) {
                slot = (slot + 1) & mask;
            }
            match slots[slot] {
                VACANT => slots[slot] = entry,
                first => firsts[entry.index as usize].store(first.index, Relaxed),
            }
        }
    });
    firsts.into_iter().map(AtomicU32::into_inner).collect()
}

/// A batch of items sorted by bucket, in their original order within each bucket.
struct Partitioned {
    entries: Vec<Entry>,
    /// Where each bucket begins, and where the last one ends.
    starts: Vec<u32>,
}

impl Partitioned {
    /// `first` is the index of the first item.
    fn of(hashes: Vec<u64>, first: usize, buckets: usize) -> Self {
        let bucket_of = |hash: u64| (((hash >> 32) * buckets as u64) >> 32) as usize;
        let mut starts = vec![0; buckets + 1];
        hashes.iter().for_each(|&hash| starts[bucket_of(hash)] += 1);
        (1..=buckets).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        // Filling each bucket from its end leaves `starts` at their beginnings.
        let mut entries = vec![VACANT; hashes.len()];
        for (index, &hash) in hashes.iter().enumerate().rev() {
            let start = &mut starts[bucket_of(hash)];
            *start -= 1;
            entries[*start as usize] = Entry { hash: hash as u32, index: (first + index) as u32 };
        }
        Self { entries, starts }
    }

    fn bucket(&self, bucket: usize) -> &[Entry] {
        &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// An integer hash that mixes its input into all 64 bits.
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
        assert_eq!(first_equal(&items, |&item| scramble(item), u64::eq), expected);
        assert_eq!(first_equal(&items, |&item| scramble(item % 5), u64::eq), expected);
    }

    #[test]
    fn equals_are_found_across_batches_and_buckets() {
        let items: Vec<u32> = (0..3 * BATCH as u32).map(|index| index % 70_001).collect();
        assert!(first_equal(&items, |&item| scramble(item.into()), u32::eq) == items);
    }
}
