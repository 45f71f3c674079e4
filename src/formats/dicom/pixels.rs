//! One frame's pixels, from whichever transfer syntax holds them.

use std::io::Read;
use std::ops::{Shl, Shr};
use std::sync::OnceLock;

use super::elements::{DataSet, Pixels, inflate};
use super::series::Slice;
use super::shades::Shades;
use super::{jpeg, jpeg_ls, tags};
use crate::data::{ScalarType, Stored, Voxels};
use crate::formats::binary::{ByteOrder, read_voxels};
use crate::formats::{Parsed, file, packbits, picture, stream};

/// The most pixels in one compressed frame: 8192 × 8192.
const MAX_COMPRESSED_PIXELS: usize = 1 << 26;

/// Makes the samples of a frame of these columns and rows, each as the 16 bits that it would be stored in.
type Codec = fn(&[u8], [usize; 2]) -> Parsed<Vec<u16>>;

#[derive(Clone, Copy)]
enum Compression {
    None(ByteOrder),
    Rle,
    Codec(Codec),
}

pub(super) struct Format {
    pub scalar: ScalarType,
    bits_stored: u16,
    /// The unused bits below those, which only old files have.
    low_bit: u16,
    compression: Compression,
    pub shades: Shades,
}

impl Format {
    pub fn of(data: &DataSet, pixels: &Pixels, samples: u16) -> Parsed<Self> {
        let short = |tag| data.values.short(tag, data.order());
        if samples > 1 {
            return Err("this is a colour picture, and no slice of a scan".into());
        }
        let (kind, compression) = match pixels {
            Pixels::Native { is_float, .. } => (is_float.then_some("float"), Compression::None(data.order())),
            Pixels::Fragments(_) => (None, compression(&data.values.text(tags::TRANSFER_SYNTAX))?),
        };
        let kind = kind.unwrap_or(if short(tags::PIXEL_REPRESENTATION) == Some(1) { "int" } else { "uint" });
        let bits = short(tags::BITS_ALLOCATED).unwrap_or_default();
        let scalar = format!("{kind}{bits}")
            .parse()
            .ok()
            .filter(|_| bits <= 16 || !matches!(compression, Compression::Codec(_)));
        let scalar = scalar.ok_or(format!("`BitsAllocated` is {bits}, which is not read"))?;
        let bits_stored = short(tags::BITS_STORED).filter(|stored| (1..bits).contains(stored)).unwrap_or(bits);
        let high_bit = short(tags::HIGH_BIT).filter(|&bit| bit < bits && !matches!(compression, Compression::Codec(_)));
        let low_bit = high_bit.map_or(0, |high_bit| (high_bit + 1).saturating_sub(bits_stored));
        Ok(Self { scalar, bits_stored, low_bit, compression, shades: Shades::of(data, scalar, bits_stored)? })
    }

    /// The bits beside those that are stored may hold overlays, or lack the sign.
    fn clear_spare_bits(&self, voxels: &mut Voxels) {
        fn keep<T: Copy + Shl<u16, Output = T> + Shr<u16, Output = T>>(values: &mut [T], format: &Format) {
            let spare = 8 * size_of::<T>() as u16 - format.bits_stored;
            values.iter_mut().for_each(|value| *value = *value << (spare - format.low_bit) >> spare);
        }
        match voxels {
            _ if usize::from(self.bits_stored) == 8 * self.scalar.size() => {}
            Voxels::U8(values) => keep(values, self),
            Voxels::U16(values) => keep(values, self),
            Voxels::I16(values) => keep(values, self),
            Voxels::F32(_) => {}
        }
    }
}

fn compression(syntax: &str) -> Parsed<Compression> {
    let refuse =
        |name| Err(format!("its transfer syntax, {name} ({syntax}), is not read; gdcmconv --raw unpacks most"));
    match syntax.strip_prefix("1.2.840.10008.1.2.").unwrap_or_default() {
        "5" => Ok(Compression::Rle),
        "4.50" => Ok(Compression::Codec(decode_baseline_jpeg)),
        "4.57" | "4.70" => Ok(Compression::Codec(jpeg::decode_lossless)),
        "4.80" | "4.81" => Ok(Compression::Codec(jpeg_ls::decode)),
        "4.90" | "4.91" => Ok(Compression::Codec(decode_jpeg_2000)),
        "4.51" => refuse("12-bit lossy JPEG"),
        "4.92" | "4.93" => refuse("multi-component JPEG 2000"),
        "4.110" | "4.111" | "4.112" => refuse("JPEG XL"),
        "4.201" | "4.202" | "4.203" => refuse("High-Throughput JPEG 2000"),
        video if video.starts_with("4.10") => refuse("MPEG video"),
        _ => refuse("a rare or private one"),
    }
}

/// Its values, before they are rescaled. An error names the file.
pub(super) fn decode(slice: Slice) -> Parsed<Voxels> {
    let voxels = match slice.frame.tile_corner {
        Some(corner) => {
            slice.image.mosaic.get_or_init(|| decode_stored(slice)).as_ref().map_err(Clone::clone).map(|mosaic| {
                let [size, stored] = [slice.image.size, slice.image.stored_size].map(|size| size.map(usize::from));
                match mosaic {
                    Voxels::U8(values) => Voxels::U8(tile(values, stored[0], corner, size)),
                    Voxels::I16(values) => Voxels::I16(tile(values, stored[0], corner, size)),
                    Voxels::U16(values) => Voxels::U16(tile(values, stored[0], corner, size)),
                    Voxels::F32(values) => Voxels::F32(tile(values, stored[0], corner, size)),
                }
            })
        }
        None => decode_stored(slice),
    };
    voxels.map_err(|cause| format!("{}: {cause}", slice.image.path.display()))
}

fn tile<T: Copy>(picture: &[T], width: usize, [x, y]: [usize; 2], [columns, rows]: [usize; 2]) -> Vec<T> {
    picture.chunks(width).skip(y).take(rows).flat_map(|row| &row[x..x + columns]).copied().collect()
}

/// The whole frame, as it is stored.
fn decode_stored(Slice { image, frame }: Slice) -> Parsed<Voxels> {
    let (format, size) = (image.format.as_ref()?, image.stored_size.map(usize::from));
    let (count, width) = (size[0] * size[1], format.scalar.size());
    // A file of one frame is inflated for just as long as that takes.
    let own = OnceLock::new();
    let inflated = if image.frames.len() > 1 { &image.inflated } else { &own };
    let inflated = image
        .deflated_from
        .map(|offset| inflated.get_or_init(|| inflate(&image.path, offset)).as_deref())
        .transpose()?;
    let open = |piece: &std::ops::Range<u64>| -> Parsed<Box<dyn Read>> {
        Ok(match inflated {
            Some(bytes) => Box::new(bytes.get(piece.start as usize..piece.end as usize).unwrap_or_default()),
            None => Box::new(stream::open_file(&image.path, piece.start)?.take(piece.end - piece.start)),
        })
    };
    let packed = || {
        if count > MAX_COMPRESSED_PIXELS {
            return Err(format!("a compressed frame has at most {MAX_COMPRESSED_PIXELS} pixels, not {count}"));
        }
        let mut bytes = Vec::new();
        frame
            .pieces
            .iter()
            .try_for_each(|piece| open(piece)?.read_to_end(&mut bytes).map(drop).map_err(file::describe))?;
        Ok(bytes)
    };
    let read = |source: &mut dyn Read, order| match read_voxels(source, count, format.scalar, order) {
        Ok((voxels, None)) => Ok(voxels),
        Ok((_, Some(loss))) => Err(format!("it {}", loss.trim_end_matches('.'))),
        Err(error) => Err(file::describe(error)),
    };
    let mut voxels = match format.compression {
        Compression::None(order) => read(&mut open(&frame.pieces[0])?, order)?,
        Compression::Rle => {
            let bytes = decode_rle(&packed()?, count, width).ok_or("the RLE data is damaged or cut short")?;
            read(&mut &bytes[..], ByteOrder::Big)?
        }
        Compression::Codec(codec) => {
            let samples = codec(&packed()?, size)?.into_iter();
            match format.scalar {
                ScalarType::Uint8 => Voxels::U8(samples.map(|sample| sample as u8).collect()),
                ScalarType::Int8 => Voxels::I16(samples.map(|sample| (sample as i8).into()).collect()),
                ScalarType::Uint16 => Voxels::U16(samples.collect()),
                _ => Voxels::I16(samples.map(u16::cast_signed).collect()),
            }
        }
    };
    format.clear_spare_bits(&mut voxels);
    Ok(format.shades.apply(voxels))
}

/// A table of offsets leads to a PackBits segment for each byte of a pixel, the most significant first.
fn decode_rle(packed: &[u8], count: usize, width: usize) -> Option<Vec<u8>> {
    let table = packed.get(..64)?.as_chunks().0.iter().map(|&entry| u32::from_le_bytes(entry) as usize);
    let table: Vec<_> = table.collect();
    if table[0] != width || count * width > packbits::BEST_RATIO * packed.len() {
        return None;
    }
    let (mut pixels, mut plane) = (vec![0; count * width], vec![0; count]);
    for segment in 0..width {
        let end = if segment + 1 < width { table[segment + 2] } else { packed.len() };
        packbits::unpack(packed.get(table[segment + 1]..end)?, &mut plane)?;
        pixels.chunks_exact_mut(width).zip(&plane).for_each(|(pixel, &byte)| pixel[segment] = byte);
    }
    Some(pixels)
}

/// Refuses compressed data whose own size is not the one that the DICOM header gives.
pub(super) fn check_size([width, height]: [usize; 2], [columns, rows]: [usize; 2]) -> Parsed<()> {
    if [width, height] == [columns, rows] {
        return Ok(());
    }
    Err(format!("the compressed picture is {width} × {height}, but `Columns` and `Rows` say {columns} × {rows}"))
}

fn decode_baseline_jpeg(packed: &[u8], size: [usize; 2]) -> Parsed<Vec<u16>> {
    let picture = picture::decode(packed, None, |width, height| check_size([width as usize, height as usize], size))?;
    Ok(picture.into_luma8().iter().map(|&sample| u16::from(sample)).collect())
}

fn decode_jpeg_2000(packed: &[u8], size: [usize; 2]) -> Parsed<Vec<u16>> {
    use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
    /// The start of a codestream and of its size segment; the first component's sign is a bit some way into that.
    const START: &[u8] = &[0xFF, 0x4F, 0xFF, 0x51];
    const DEPTH_OFFSET: usize = 42;
    let blame = |error| format!("the JPEG 2000 data is damaged or cut short ({error})");
    let stream = &packed[memchr::memmem::find(packed, START).unwrap_or(0)..];
    let image = Image::new(stream, &DecodeSettings { strict: true, ..Default::default() }).map_err(blame)?;
    check_size([image.width() as usize, image.height() as usize], size)?;
    let not_grey = || Err("the JPEG 2000 picture is not one of greys".into());
    if image.color_space().num_channels() != 1 {
        return not_grey();
    }
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(blame)?;
    let [grey] = decoded.components() else { return not_grey() };
    // The decoder shifts signed samples up, as it does unsigned ones.
    let (half, is_signed) =
        ((f32::from(grey.bit_depth()) - 1.0).exp2(), stream.get(DEPTH_OFFSET).is_some_and(|depth| depth & 0x80 != 0));
    let sample = |value: &f32| u16::near(value.clamp(0.0, 2.0 * half - 1.0) - if is_signed { half } else { 0.0 });
    Ok(grey.samples().iter().map(sample).collect())
}
