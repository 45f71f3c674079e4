//! One page's pixels: how they are laid out in strips or tiles, and decoding them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::compression::{Compression, gather_floats, sum_differences};
use super::directory::{Directory, TiffFile, describe};
use super::tags;
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, file, zeroed};
use crate::formats::volume::Axis;

/// The most that one page, or one tile, may unpack to.
const MAX_PAGE_BYTES: u64 = 1 << 30;

/// What the pages of one stack have in common, once decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Width, height and depth.
    pub size: [u64; 3],
    pub samples: u64,
    pub is_planar: bool,
    pub scalar: ScalarType,
}

impl Shape {
    /// The page's axes, the fastest first.
    pub fn axes(self) -> Vec<Axis> {
        let mut axes: Vec<_> =
            self.size[..if self.size[2] > 1 { 3 } else { 2 }].iter().map(|&length| Axis::Space(length)).collect();
        axes.insert(if self.is_planar { axes.len() } else { 0 }, Axis::Channels(self.samples));
        axes
    }

    pub fn bytes(self) -> u64 {
        Axis::count(&self.axes(), |_| true).saturating_mul(self.scalar.size() as u64)
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} × {} × {} of {}", self.size[0], self.size[1], self.samples, self.scalar)
    }
}

/// How samples are stored. Samples that are not a whole number of bytes, and 16-bit floats, are widened.
#[derive(Clone)]
struct Encoding {
    bits: usize,
    is_half_float: bool,
    order: ByteOrder,
    compression: Compression,
    predictor: u64,
    has_reversed_bits: bool,
}

#[derive(Clone)]
pub struct Page {
    pub shape: Shape,
    pub is_rgb: bool,
    encoding: Encoding,
    /// The width, height and depth of a chunk, which is a strip or a tile.
    chunk_size: [usize; 3],
    /// Each chunk's offset and length in the file.
    chunks: Arc<[[u64; 2]]>,
    /// A number of bytes that is added to each chunk's offset.
    shift: u64,
}

impl Page {
    pub(super) fn of(tiff: &mut TiffFile, directory: &Directory) -> Parsed<Self> {
        let mut all = |tag| tiff.wholes(directory, tag);
        let (bits, jpeg_tables) = (all(tags::BITS_PER_SAMPLE)?, all(tags::JPEG_TABLES)?);
        if bits.windows(2).any(|pair| pair[0] != pair[1]) {
            return Err(format!(
                "its samples have different numbers of bits, {:?}, which is not read",
                &bits[..bits.len().min(4)]
            ));
        }
        let is_tiled = directory.all(tags::TILE_WIDTH).next().is_some();
        let offsets = all(if is_tiled { tags::TILE_OFFSETS } else { tags::STRIP_OFFSETS })?;
        let lengths = all(if is_tiled { tags::TILE_BYTES } else { tags::STRIP_BYTES })?;
        let mut first = |tag, default| all(tag).map(|values| values.first().copied().unwrap_or(default));

        let (bits, format) = (bits.first().copied().unwrap_or(1), first(tags::SAMPLE_FORMAT, 1)?);
        let (samples, photometric) = (first(tags::SAMPLES_PER_PIXEL, 1)?, first(tags::PHOTOMETRIC, 1)?);
        let size = [first(tags::WIDTH, 0)?, first(tags::HEIGHT, 0)?, first(tags::DEPTH, 1)?];
        let is_planar = samples > 1 && first(tags::PLANAR_CONFIGURATION, 1)? == 2;
        let shape = Shape { size, samples, is_planar, scalar: scalar_of(format, bits)? };
        let chunk_size = if is_tiled {
            [first(tags::TILE_WIDTH, 0)?, first(tags::TILE_HEIGHT, 0)?, first(tags::TILE_DEPTH, 1)?]
        } else {
            [size[0], first(tags::ROWS_PER_STRIP, size[1])?.min(size[1]), 1]
        };
        for bytes in [shape.bytes(), Shape { size: chunk_size, ..shape }.bytes()] {
            if !(1..=MAX_PAGE_BYTES).contains(&bytes) || size[2] == 0 || chunk_size[2] == 0 {
                return Err(format!(
                    "a page or a tile must take from 1 byte to {} MiB, and this is {shape}",
                    MAX_PAGE_BYTES >> 20
                ));
            }
        }
        let encoding = Encoding {
            bits: bits as usize,
            is_half_float: (format, bits) == (3, 16),
            compression: Compression::of(first(tags::COMPRESSION, 1)?, &jpeg_tables)?,
            predictor: first(tags::PREDICTOR, 1)?,
            has_reversed_bits: first(tags::FILL_ORDER, 1)? == 2,
            order: tiff.order,
        };
        let is_rgb = encoding.check(photometric, shape)?;

        let across: u64 = size.iter().zip(chunk_size).map(|(length, part)| length.div_ceil(part)).product();
        let count = (across * if is_planar { samples } else { 1 }) as usize;
        let is_plain = encoding.compression == Compression::None;
        // Uncompressed data needs no lengths, and old writers leave them out.
        if offsets.len() < count || (lengths.len() < count && !is_plain) {
            return Err(format!("it needs {count} strips or tiles, and lists {}", offsets.len().min(lengths.len())));
        }
        let chunk = |index: usize| [offsets[index], lengths.get(index).copied().unwrap_or(tiff.length)];
        let chunks: Arc<[_]> = (0..count).map(chunk).collect();
        let end_of = |&[offset, length]: &[u64; 2]| offset.saturating_add(if is_plain { 1 } else { length });
        if chunks.iter().any(|chunk| end_of(chunk) > tiff.length) {
            return Err("the file is cut short".into());
        }
        Ok(Self { shape, is_rgb, encoding, chunk_size: chunk_size.map(|length| length as usize), chunks, shift: 0 })
    }

    /// The fewest bytes in which a file can store this page.
    pub(super) fn least_stored_bytes(&self) -> u64 {
        let bits = self.shape.bytes() / self.shape.scalar.size() as u64 * self.encoding.bits as u64;
        bits / 8 / self.encoding.compression.best_ratio()
    }

    /// Returns this page and the pages that follow it with no directory, up to `count` in all. That is how ImageJ
    /// stores a stack of over 4 GiB.
    pub(super) fn and_unlisted(&self, count: u64, file_length: u64) -> Vec<Self> {
        let bytes = self.least_stored_bytes().max(1);
        let is_plain = self.encoding.compression == Compression::None && self.is_read_in_place();
        let count = if is_plain { count.min(file_length.saturating_sub(self.chunks[0][0]) / bytes) } else { 1 };
        (0..count.max(1)).map(|index| Self { shift: index * bytes, ..self.clone() }).collect()
    }

    /// Whether each chunk unpacks directly into a contiguous piece of the page, with no conversion.
    fn is_read_in_place(&self) -> bool {
        let [width, _, depth] = self.chunk_size;
        width as u64 == self.shape.size[0] && depth == 1 && self.encoding.bits == 8 * self.shape.scalar.size()
    }

    /// Fills `pixels` with native-endian numbers, in the order of the shape's axes.
    pub fn decode(&self, path: &Path, pixels: &mut [u8]) -> Parsed<()> {
        let ([width, height, depth], [columns, rows, layers]) =
            (self.shape.size.map(|length| length as usize), self.chunk_size);
        let samples = if self.shape.is_planar { 1 } else { self.shape.samples as usize };
        let pixel_bytes = samples * self.shape.scalar.size();
        let row_bytes = (columns * samples * self.encoding.bits).div_ceil(8);
        let [across, down, deep] = [width.div_ceil(columns), height.div_ceil(rows), depth.div_ceil(layers)];
        let (mut file, mut packed) = (file::open(path)?, Vec::new());
        let mut chunk = zeroed(if self.is_read_in_place() { 0 } else { row_bytes * rows * layers })?;
        for (index, &place) in self.chunks.iter().enumerate() {
            let (x, y) = (index % across * columns, index / across % down * rows);
            let (z, plane) = (index / across / down % deep * layers, index / across / down / deep);
            let start_of = |row, layer| (((plane * depth + z + layer) * height + y + row) * width + x) * pixel_bytes;
            let (own_rows, own_layers) = (rows.min(height - y), layers.min(depth - z));
            if self.is_read_in_place() {
                let own = &mut pixels[start_of(0, 0)..][..own_rows * row_bytes];
                self.read_chunk(&mut file, place, &mut packed, own, row_bytes, samples)?;
                continue;
            }
            let own = &mut chunk[..((own_layers - 1) * rows + own_rows) * row_bytes];
            self.read_chunk(&mut file, place, &mut packed, own, row_bytes, samples)?;
            for (layer, row) in (0..own_layers).flat_map(|layer| (0..own_rows).map(move |row| (layer, row))) {
                let target = &mut pixels[start_of(row, layer)..][..columns.min(width - x) * pixel_bytes];
                self.encoding.widen(&own[(layer * rows + row) * row_bytes..], target, self.shape.scalar.size());
            }
        }
        Ok(())
    }

    /// `packed` is a buffer to reuse.
    fn read_chunk(
        &self,
        file: &mut File,
        [offset, length]: [u64; 2],
        packed: &mut Vec<u8>,
        chunk: &mut [u8],
        row_bytes: usize,
        samples: usize,
    ) -> Parsed<()> {
        let Encoding { bits, order, compression, predictor, has_reversed_bits, .. } = &self.encoding;
        // A sparse file stores nothing for a chunk of zeros.
        if offset == 0 || length == 0 {
            chunk.fill(0);
            return Ok(());
        }
        file.seek(SeekFrom::Start(offset + self.shift)).map_err(describe)?;
        if *compression == Compression::None && !has_reversed_bits {
            file.read_exact(chunk).map_err(describe)?;
        } else {
            packed.clear();
            file.take(length).read_to_end(packed).map_err(describe)?;
            if *has_reversed_bits {
                packed.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            }
            compression.unpack(packed, chunk, row_bytes)?;
        }
        let size = bits / 8;
        if matches!(bits, 16 | 32 | 64) && *order != ByteOrder::NATIVE && *predictor != 3 {
            chunk.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        match predictor {
            2 => chunk.chunks_mut(row_bytes).for_each(|row| sum_differences(row, size, samples)),
            3 => chunk.chunks_mut(row_bytes).for_each(|row| gather_floats(row, size, samples)),
            _ => {}
        }
        Ok(())
    }
}

impl Encoding {
    /// Refuses what would be decoded wrongly. Returns whether the first samples are red, green and blue.
    fn check(&self, photometric: u64, shape: Shape) -> Parsed<bool> {
        const RGB: u64 = 2;
        const YCBCR: u64 = 6;
        let is_jpeg = matches!(self.compression, Compression::Jpeg(_));
        let has_whole_bytes = matches!(self.bits, 8 | 16 | 32 | 64);
        let refused = if self.predictor > 3 || (self.predictor > 1 && !has_whole_bytes) {
            format!("predictor {} for samples of {} bits", self.predictor, self.bits)
        } else if is_jpeg && (self.bits != 8 || (shape.samples > 1 && !shape.is_planar && photometric != YCBCR)) {
            "JPEG that is not 8-bit grey or YCbCr".into()
        } else if photometric == YCBCR && (!is_jpeg || shape.is_planar) {
            "YCbCr colours outside JPEG".into()
        } else {
            return Ok(matches!(photometric, RGB | YCBCR) && shape.samples >= 3);
        };
        Err(format!("it uses {refused}, which is not read"))
    }

    /// Fills `target`, whose numbers have `size` bytes, from the start of `row`.
    fn widen(&self, row: &[u8], target: &mut [u8], size: usize) {
        if self.bits == 8 * size {
            target.copy_from_slice(&row[..target.len()]);
        } else if self.is_half_float {
            for (float, half) in target.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
                *float = half::f16::from_ne_bytes(*half).to_f32().to_ne_bytes();
            }
        } else {
            // Bits are packed from the highest, whatever the file's byte order.
            let (mut bytes, mut held, mut held_bits) = (row.iter(), 0u32, 0);
            for number in target.chunks_mut(size) {
                while held_bits < self.bits {
                    (held, held_bits) = (held << 8 | u32::from(bytes.next().copied().unwrap_or(0)), held_bits + 8);
                }
                held_bits -= self.bits;
                let value = (held >> held_bits & ((1 << self.bits) - 1)) as u16;
                match number {
                    [byte] => *byte = value as u8,
                    _ => number.copy_from_slice(&value.to_ne_bytes()),
                }
            }
        }
    }
}

fn scalar_of(format: u64, bits: u64) -> Parsed<ScalarType> {
    let kind = match format {
        1 | 4 => "uint",
        2 => "int",
        3 => "float",
        _ => "complex",
    };
    match (kind, bits) {
        ("uint", 1..=7) => Ok(ScalarType::Uint8),
        ("uint", 9..=15) => Ok(ScalarType::Uint16),
        ("float", 16) => Ok(ScalarType::Float32),
        _ => format!("{kind}{bits}").parse().map_err(|_| format!("its samples are {kind}{bits}, which is not read")),
    }
}
