//! How far a load has come.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Counts a load's work, in bytes, for another thread to watch. Clones share the count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress(Arc<[AtomicU64; 2]>);

impl Progress {
    /// Returns the work done and the total known so far. The total grows as headers are read.
    pub fn get(&self) -> [u64; 2] {
        [0, 1].map(|index| self.0[index].load(Relaxed))
    }

    pub fn expect(&self, bytes: u64) {
        self.0[1].fetch_add(bytes, Relaxed);
    }

    pub fn advance(&self, bytes: u64) {
        self.0[0].fetch_add(bytes, Relaxed);
    }

    /// Wraps `source` so that reading from it advances the count.
    pub fn watch<R: Read>(&self, source: R) -> impl Read {
        Watched(source, self)
    }
}

struct Watched<'a, R>(R, &'a Progress);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const STEP: usize = 16 << 20;
        let step = buffer.len().min(STEP);
        self.0.read(&mut buffer[..step]).inspect(|&count| self.1.advance(count as u64))
    }
}
