//! Some pages' samples, one after another. Compressed ones are decoded side by side.

use std::io::{self, Read};
use std::path::Path;

use rayon::prelude::*;

use super::{Page, Tiff, describe, open};
use crate::formats::binary::zeroed;
use crate::formats::stream::Skip;
use crate::formats::{Parsed, file};

pub(super) struct Pages {
    /// Each decodes one page at a time.
    decoders: Vec<Tiff>,
    numbers: std::vec::IntoIter<usize>,
    page_bytes: usize,
    is_inverted: bool,
    decoded: Vec<u8>,
    taken: usize,
}

impl Pages {
    /// The pages of these `numbers`, which are all like `first`.
    pub fn new(path: &Path, numbers: Vec<usize>, first: Page, page_bytes: usize) -> Parsed<Self> {
        /// Keeps what is being decoded small beside the volume.
        const FEWEST_PAGES_EACH: usize = 8;
        let threads = if first.is_compressed { rayon::current_num_threads() } else { 1 };
        let count = (numbers.len() / FEWEST_PAGES_EACH).clamp(1, threads);
        let decoders = (0..count).map(|_| open(path)).collect::<Parsed<_>>()?;
        let decoded = zeroed(count * page_bytes).map_err(file::describe)?;
        let (numbers, taken) = (numbers.into_iter(), decoded.len());
        Ok(Self { decoders, numbers, page_bytes, is_inverted: first.is_inverted, decoded, taken })
    }

    fn decode_more(&mut self) -> Parsed<()> {
        let numbers: Vec<_> = self.numbers.by_ref().take(self.decoders.len()).collect();
        self.decoded.truncate(numbers.len() * self.page_bytes);
        self.taken = 0;
        let decode = |((bytes, tiff), page): ((&mut [u8], &mut Tiff), usize)| {
            let decoded = tiff.seek_to_image(page).and_then(|()| tiff.read_image_bytes(bytes));
            if self.is_inverted {
                bytes.iter_mut().for_each(|byte| *byte = !*byte);
            }
            decoded.err().map(|error| format!("page {}: {}", page + 1, describe(error)))
        };
        let pages = self.decoded.par_chunks_mut(self.page_bytes).zip(&mut self.decoders).zip(numbers);
        pages.find_map_first(decode).map_or(Ok(()), Err)
    }
}

impl Read for Pages {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.taken == self.decoded.len() {
            self.decode_more().map_err(io::Error::other)?;
        }
        (&self.decoded[self.taken..]).read(bytes).inspect(|count| self.taken += count)
    }
}

impl Skip for Pages {}
