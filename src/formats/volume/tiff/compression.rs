//! The compressions and predictors of a TIFF's strips and tiles.

use std::io::Read;

use crate::formats::Parsed;
use crate::formats::io::{Packing, packbits, picture};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Compression {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstandard,
    /// JPEG, with the tables that all the page's strips or tiles share.
    Jpeg(Vec<u8>),
}

impl Compression {
    pub fn of(code: u64, jpeg_tables: &[u64]) -> Parsed<Self> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg(jpeg_tables.iter().map(|&byte| byte as u8).collect())),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34926 | 50000 => return Ok(Self::Zstandard),
            2..=4 => "CCITT fax coding".into(),
            6 => "old-style JPEG".into(),
            33003..=33005 | 34712 => "JPEG 2000".into(),
            34887 => "LERC".into(),
            34925 => "LZMA".into(),
            34927 | 50001 => "WebP".into(),
            50002 | 52546 => "JPEG XL".into(),
            _ => format!("method {code}"),
        };
        Err(format!("it is compressed by {name}, which is not read; save it with Deflate, LZW or none"))
    }

    /// The highest compression ratio that is expected of this method.
    pub fn best_ratio(&self) -> u64 {
        match self {
            Self::None => 1,
            Self::PackBits => packbits::BEST_RATIO as u64,
            Self::Deflate => Packing::Deflate.most_unpacked(1),
            Self::Lzw | Self::Jpeg(_) => 2800,
            Self::Zstandard => 1 << 15,
        }
    }

    /// Fills `chunk`, whose rows have `row_bytes` each. `packed` may hold further rows.
    pub fn unpack(&self, packed: &[u8], chunk: &mut [u8], row_bytes: usize) -> Parsed<()> {
        let unpacked = match self {
            Self::None => Read::read_exact(&mut &packed[..], chunk).ok(),
            Self::PackBits => packbits::unpack(packed, chunk),
            Self::Lzw => unpack_lzw(packed, chunk),
            Self::Deflate => flate2::bufread::ZlibDecoder::new(packed).read_exact(chunk).ok(),
            Self::Zstandard => {
                ruzstd::decoding::StreamingDecoder::new(packed).ok().and_then(|mut frame| frame.read_exact(chunk).ok())
            }
            Self::Jpeg(tables) => return unpack_jpeg(tables, packed, chunk, row_bytes),
        };
        unpacked.ok_or_else(|| "its data is damaged or cut short".into())
    }
}

fn unpack_lzw(mut packed: &[u8], mut chunk: &mut [u8]) -> Option<()> {
    // Some writers leave out the code that ends the data.
    let settings = weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut decoder = settings.with_yield_on_full_buffer(true).build();
    while !chunk.is_empty() {
        let step = decoder.decode_bytes(packed, chunk);
        (packed, chunk) = (&packed[step.consumed_in..], &mut chunk[step.consumed_out..]);
        if !chunk.is_empty() && !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
            return None;
        }
    }
    Some(())
}

fn unpack_jpeg(tables: &[u8], packed: &[u8], chunk: &mut [u8], row_bytes: usize) -> Parsed<()> {
    /// The length of the markers that start and end a JPEG, which both the tables and the chunk have.
    const MARK_BYTES: usize = 2;
    let whole = match (tables.len().checked_sub(MARK_BYTES), packed.get(MARK_BYTES..)) {
        (Some(end @ 1..), Some(rest)) => [&tables[..end], rest].concat(),
        _ => packed.into(),
    };
    let mismatch = || "a JPEG in it has another size than its tags give".to_owned();
    let check = |width: u32, _| if width as usize <= row_bytes { Ok(()) } else { Err(mismatch()) };
    let picture = picture::decode(&whole, Some(image::ImageFormat::Jpeg), check)?;
    let has_rows = picture.width() as usize * usize::from(picture.color().bytes_per_pixel()) == row_bytes;
    chunk.copy_from_slice(picture.as_bytes().get(..chunk.len()).filter(|_| has_rows).ok_or_else(mismatch)?);
    Ok(())
}

/// Undoes horizontal differencing in a row of native-endian numbers of `size` bytes, with `samples` to a pixel.
pub(super) fn sum_differences(row: &mut [u8], size: usize, samples: usize) {
    macro_rules! sum {
        ($type:ty) => {{
            let numbers = row.as_chunks_mut().0;
            for at in samples..numbers.len() {
                numbers[at] = <$type>::from_ne_bytes(numbers[at])
                    .wrapping_add(<$type>::from_ne_bytes(numbers[at - samples]))
                    .to_ne_bytes();
            }
        }};
    }
    match size {
        1 => sum!(u8),
        2 => sum!(u16),
        4 => sum!(u32),
        _ => sum!(u64),
    }
}

/// Undoes the floating-point predictor, which stores differenced byte planes, the most significant first.
pub(super) fn gather_floats(row: &mut [u8], size: usize, samples: usize) {
    sum_differences(row, 1, samples);
    let planes = row.to_vec();
    for (rank, plane) in planes.chunks(row.len() / size).enumerate() {
        let at = if cfg!(target_endian = "big") { rank } else { size - 1 - rank };
        row.chunks_mut(size).zip(plane).for_each(|(number, byte)| number[at] = *byte);
    }
}
