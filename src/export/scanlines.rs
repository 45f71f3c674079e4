//! A PNG's image data, filtered and compressed on every core. Strips of rows are deflated apart, and each ends on a
//! whole byte, so that they join into one zlib stream.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::RgbaImage;
use rayon::prelude::*;

const STRIP_BYTES: usize = 1 << 19;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// A final block with nothing in it.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
/// PNG's Up filter: each byte minus the one above. On renders it is quicker than Paeth, and within 1/8 of its size.
const UP: u8 = 2;
/// On renders, level 2 is as quick as level 1, whose files are 50% larger.
const LEVEL: Compression = Compression::new(2);

/// One picture's zlib stream.
pub(super) struct Scanlines {
    /// The last row so far.
    above: Vec<u8>,
    /// The Adler-32 so far, or `None` until the header has been written.
    checksum: Option<u32>,
}

struct Strip {
    deflated: Vec<u8>,
    checksum: u32,
    length: usize,
}

impl Scanlines {
    pub fn new(width: u32) -> Self {
        Self { above: vec![0; 4 * width as usize], checksum: None }
    }

    /// Compresses the next rows, and returns their bytes of the stream.
    pub fn add(&mut self, band: &RgbaImage) -> io::Result<Vec<u8>> {
        let (pixels, row) = (band.as_raw(), self.above.len());
        let strip_length = STRIP_BYTES.next_multiple_of(row);
        let above = |index: usize| if index == 0 { &self.above } else { &pixels[index * strip_length - row..][..row] };
        let strips = pixels.par_chunks(strip_length).enumerate().map(|(index, rows)| compress(above(index), rows));
        let strips: Vec<_> = strips.collect::<io::Result<_>>()?;
        self.above.copy_from_slice(&pixels[pixels.len() - row..]);

        let mut bytes = if self.checksum.is_none() { ZLIB_HEADER.into() } else { Vec::new() };
        for strip in strips {
            bytes.extend_from_slice(&strip.deflated);
            self.checksum = Some(joined_checksum(self.checksum.unwrap_or(1), strip.checksum, strip.length));
        }
        Ok(bytes)
    }

    /// The stream's last bytes.
    pub fn finish(self) -> Vec<u8> {
        [&LAST_BLOCK[..], &self.checksum.unwrap_or(1).to_be_bytes()].concat()
    }
}

fn compress(above: &[u8], rows: &[u8]) -> io::Result<Strip> {
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / above.len());
    let lines = rows.chunks(above.len());
    for (line, above) in lines.clone().zip([above].into_iter().chain(lines)) {
        filtered.push(UP);
        filtered.extend(line.iter().zip(above).map(|(own, above)| own.wrapping_sub(*above)));
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), LEVEL);
    encoder.write_all(&filtered)?;
    encoder.flush()?;
    let flushed = encoder.get_ref().len();
    // `finish` appends a final block and the checksum. Only the checksum is kept.
    let mut deflated = encoder.finish()?;
    let checksum = u32::from_be_bytes(*deflated.last_chunk().expect("a zlib stream ends with its checksum"));
    deflated.truncate(flushed);
    deflated.drain(..ZLIB_HEADER.len());
    Ok(Strip { deflated, checksum, length: filtered.len() })
}

/// The Adler-32 of two runs of bytes, from each one's own and the length of the second.
fn joined_checksum(first: u32, second: u32, length: usize) -> u32 {
    const MODULUS: u64 = 65521;
    let [[a, b], [next_a, next_b]] = [first, second].map(|sum| [sum & 0xffff, sum >> 16].map(u64::from));
    let gain = a + MODULUS - 1;
    ((((b + next_b + gain * (length as u64 % MODULUS)) % MODULUS) << 16) | ((gain + next_a) % MODULUS)) as u32
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn strips_and_bands_join_into_one_stream_with_the_right_checksum() {
        let mut random = SmallRng::seed_from_u64(1);
        let bands =
            [1, 300, 7].map(|height| RgbaImage::from_fn(1000, height, |_, _| random.random::<[u8; 4]>().into()));
        let mut scanlines = Scanlines::new(1000);
        let mut stream: Vec<_> = bands.iter().flat_map(|band| scanlines.add(band).unwrap()).collect();
        stream.extend(scanlines.finish());
        let mut filtered = Vec::new();
        // Unlike most PNG decoders, this one checks the sum.
        flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut filtered).unwrap();
        assert_eq!(filtered.len(), 308 * 4001);
    }
}
