//! Slices of one size as a stream of bytes. A few slices at a time are decoded in parallel.

use std::io::{self, Read};

use rayon::prelude::*;

use crate::formats::Parsed;
use crate::formats::io::{Skip, zeroed};

pub struct SliceStream<F> {
    /// Fills its buffer with the slice of this index.
    decode: F,
    waiting: std::ops::Range<usize>,
    slice_bytes: usize,
    decoded: Vec<u8>,
    taken: usize,
}

impl<F: Fn(usize, &mut [u8]) -> Parsed<()> + Sync> SliceStream<F> {
    pub fn new(count: usize, slice_bytes: usize, decode: F) -> Parsed<Self> {
        /// Keeps the buffer of decoded slices small compared with the volume.
        const FEWEST_BATCHES: usize = 16;
        /// The least work that is worth handing to a thread.
        const LEAST_SHARE_BYTES: usize = 1 << 18;
        let most = rayon::current_num_threads() * LEAST_SHARE_BYTES.div_ceil(slice_bytes);
        let decoded = zeroed((count / FEWEST_BATCHES).clamp(1, most) * slice_bytes)?;
        Ok(Self { decode, waiting: 0..count, slice_bytes, taken: decoded.len(), decoded })
    }

    /// Fills the start of `buffer` with as many of the next slices as fit, and returns their length.
    fn decode_into(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.waiting.len().min(buffer.len() / self.slice_bytes);
        let slices = buffer.par_chunks_exact_mut(self.slice_bytes).zip(self.waiting.clone());
        let fault = slices.find_map_first(|(bytes, index)| (self.decode)(index, bytes).err());
        self.waiting.start += count;
        fault.map_or(Ok(count * self.slice_bytes), |cause| Err(io::Error::other(cause)))
    }
}

impl<F: Fn(usize, &mut [u8]) -> Parsed<()> + Sync> Read for SliceStream<F> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.taken == self.decoded.len() {
            // A caller with room for a whole batch is spared the copy.
            if bytes.len() >= self.decoded.len() {
                return self.decode_into(bytes);
            }
            let mut decoded = std::mem::take(&mut self.decoded);
            self.taken = 0;
            let length = self.decode_into(&mut decoded)?;
            decoded.truncate(length);
            self.decoded = decoded;
        }
        (&self.decoded[self.taken..]).read(bytes).inspect(|count| self.taken += count)
    }
}

impl<F: Fn(usize, &mut [u8]) -> Parsed<()> + Sync> Skip for SliceStream<F> {}
