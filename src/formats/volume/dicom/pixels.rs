//! One frame's pixels, from whichever transfer syntax holds them.

use std::io::Read;
use std::ops::{Range, Shl, Shr};
use std::sync::OnceLock;

use super::bits::Segments;
use super::color::ColorLayout;
use super::elements::{DataSet, Pixels};
use super::mapping::ValueMapping;
use super::series::Slice;
use super::{jpeg, jpeg_ls, tags};
use crate::data::{ScalarType, Stored, Voxels, with_voxels};
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Rounding, file, packbits, picture, read_voxels, stream};

/// The most pixels in one compressed frame: 8192 × 8192.
const MAX_COMPRESSED_PIXELS: usize = 1 << 26;

/// A frame's columns and rows, and the samples in each pixel.
pub(super) type Shape = [usize; 3];

/// Decodes a frame to interleaved samples, each as the 16 bits that it would be stored in.
type Codec = fn(&[u8], Shape) -> Parsed<Vec<u16>>;

#[derive(Clone, Copy)]
enum Compression {
    None(ByteOrder),
    /// 8-bit samples that a big-endian file holds as 16-bit words, so that each pair is swapped.
    SwappedPairs,
    Rle,
    Codec(Codec),
}

pub(super) struct Format {
    pub scalar: ScalarType,
    bits_stored: u16,
    /// The number of unused bits below the stored bits, which only old files have.
    low_bit: u16,
    compression: Compression,
    color: Option<ColorLayout>,
    pub mapping: ValueMapping,
}

impl Format {
    pub fn of(data: &DataSet, pixels: &Pixels) -> Parsed<Self> {
        let (syntax, mut color) = (data.values.text(tags::TRANSFER_SYNTAX), ColorLayout::of(data)?);
        let (kind, compression) = match pixels {
            Pixels::Native { is_words: true, .. }
                if data.order() == ByteOrder::Big && data.short(tags::BITS_ALLOCATED) == Some(8) =>
            {
                (None, Compression::SwappedPairs)
            }
            Pixels::Native { is_float, .. } => (is_float.then_some("float"), Compression::None(data.order())),
            Pixels::Fragments(_) => (None, compression(&syntax, color)?),
        };
        match (&mut color, compression) {
            (Some(ColorLayout { is_subsampled: true, .. }), Compression::None(_) | Compression::SwappedPairs)
                if data.short(tags::COLUMNS).is_some_and(|columns| columns % 2 == 1) =>
            {
                return Err("pairs of pixels share their colour, but `Columns` is odd".into());
            }
            (None, _) | (_, Compression::None(_) | Compression::SwappedPairs) => {}
            // Each decoder gives interleaved pixels with no subsampling, and the baseline JPEG decoder gives RGB.
            (Some(color), _) => {
                let is_ycbcr = color.is_ycbcr && !syntax.ends_with(".4.50");
                *color = ColorLayout { is_planar: false, is_subsampled: false, is_ycbcr };
            }
        }
        let kind = kind.unwrap_or(if data.short(tags::PIXEL_REPRESENTATION) == Some(1) { "int" } else { "uint" });
        let bits = data.short(tags::BITS_ALLOCATED).unwrap_or_default();
        let has_codec = matches!(compression, Compression::Codec(_));
        let scalar = format!("{kind}{bits}").parse().ok().filter(|_| bits <= 16 || !has_codec);
        let scalar = scalar.ok_or(format!("`BitsAllocated` is {bits}, which is not read"))?;
        let bits_stored = data.short(tags::BITS_STORED).filter(|stored| (1..bits).contains(stored)).unwrap_or(bits);
        let high_bit = data.short(tags::HIGH_BIT).filter(|&bit| bit < bits && !has_codec);
        let low_bit = high_bit.map_or(0, |high_bit| (high_bit + 1).saturating_sub(bits_stored));
        let mapping = ValueMapping::of(data, scalar, bits_stored)?;
        Ok(Self { scalar, bits_stored, low_bit, compression, color, mapping })
    }

    /// Keeps only the stored bits and extends their sign. The other bits may hold overlays, or lack the sign.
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

fn compression(syntax: &str, color: Option<ColorLayout>) -> Parsed<Compression> {
    let refuse =
        |name| Err(format!("its transfer syntax, {name} ({syntax}), is not read; gdcmconv --raw unpacks most"));
    match syntax.strip_prefix("1.2.840.10008.1.2.").unwrap_or_default() {
        "5" => Ok(Compression::Rle),
        "4.50" if color.is_some_and(|color| !color.is_ycbcr) => Ok(Compression::Codec(decode_rgb_jpeg)),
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

/// Decodes one channel of a slice, without rescaling it. An error names the file.
pub(super) fn decode(slice: Slice, channel: usize) -> Parsed<Voxels> {
    let voxels = match slice.frame.tile_corner {
        Some(corner) => decode_tile(slice, corner, channel),
        None => decode_stored(slice, channel),
    };
    voxels.map_err(|cause| format!("{}: {cause}", slice.image.location.path.display()))
}

fn decode_tile(slice: Slice, corner: [usize; 2], channel: usize) -> Parsed<Voxels> {
    let (size, width) = (slice.image.size.map(usize::from), slice.image.stored_size[0].into());
    Ok(match slice.image.mosaic.get_or_init(|| decode_stored(slice, channel)).as_ref()? {
        Voxels::U8(values) => Voxels::U8(tile(values, width, corner, size)),
        Voxels::I16(values) => Voxels::I16(tile(values, width, corner, size)),
        Voxels::U16(values) => Voxels::U16(tile(values, width, corner, size)),
        Voxels::F32(values) => Voxels::F32(tile(values, width, corner, size)),
    })
}

fn tile<T: Copy>(picture: &[T], width: usize, [x, y]: [usize; 2], [columns, rows]: [usize; 2]) -> Vec<T> {
    picture.chunks(width).skip(y).take(rows).flat_map(|row| &row[x..x + columns]).copied().collect()
}

/// Decodes the whole stored frame, which in a mosaic holds every tile.
fn decode_stored(Slice { image, frame }: Slice, channel: usize) -> Parsed<Voxels> {
    let (format, size) = (image.format.as_ref()?, image.stored_size.map(usize::from));
    let samples = format.color.map_or(1, ColorLayout::samples);
    let (count, width) = (size[0] * size[1], format.scalar.size());
    // The unpacked bytes are cached only for a file with several frames.
    let own = OnceLock::new();
    let unpacked = if image.frames.len() > 1 { &image.unpacked } else { &own };
    let unpack = || unpacked.get_or_init(|| image.location.unpack(image.deflated_from)).as_deref();
    let unpacked = (image.deflated_from.is_some() || image.location.is_zipped()).then(unpack).transpose()?;
    let open = |piece: &Range<u64>| -> Parsed<Box<dyn Read>> {
        Ok(match unpacked {
            Some(bytes) => Box::new(bytes.get(piece.start as usize..piece.end as usize).unwrap_or_default()),
            None => Box::new(stream::open_file(&image.location.path, piece.start)?.take(piece.end - piece.start)),
        })
    };
    let packed = || {
        if count > MAX_COMPRESSED_PIXELS {
            return Err(format!("a compressed frame has at most {MAX_COMPRESSED_PIXELS} pixels, not {count}"));
        }
        let mut bytes = Vec::new();
        for piece in &frame.pieces {
            open(piece)?.read_to_end(&mut bytes).map_err(file::describe)?;
        }
        Ok(bytes)
    };
    let read = |source: &mut dyn Read, order| match read_voxels(source, count * samples, format.scalar, order) {
        Ok((_, Rounding::OfRange(loss))) => Err(format!("it {}", loss.trim_end_matches('.'))),
        Ok((voxels, _)) => Ok(voxels),
        Err(error) => Err(file::describe(error)),
    };
    let mut voxels = match format.compression {
        Compression::None(order) => read(&mut open(&frame.pieces[0])?, order)?,
        Compression::SwappedPairs => {
            let (Range { start, end }, mut bytes) = (frame.pieces[0].clone(), Vec::new());
            open(&(start - start % 2..end + end % 2))?.read_to_end(&mut bytes).map_err(file::describe)?;
            bytes.chunks_mut(2).for_each(<[u8]>::reverse);
            read(&mut bytes.get(start as usize % 2..).unwrap_or_default(), ByteOrder::Big)?
        }
        Compression::Rle => {
            let bytes = decode_rle(&packed()?, count, width * samples).ok_or("the RLE data is damaged or cut short")?;
            read(&mut &bytes[..], ByteOrder::Big)?
        }
        Compression::Codec(codec) => {
            let samples = codec(&packed()?, [size[0], size[1], samples])?.into_iter();
            match format.scalar {
                ScalarType::Uint8 => Voxels::U8(samples.map(|sample| sample as u8).collect()),
                ScalarType::Int8 => Voxels::I16(samples.map(|sample| (sample as i8).into()).collect()),
                ScalarType::Uint16 => Voxels::U16(samples.collect()),
                _ => Voxels::I16(samples.map(u16::cast_signed).collect()),
            }
        }
    };
    format.clear_spare_bits(&mut voxels);
    if let Some(color) = format.color {
        with_voxels!(&mut voxels, values => *values = color.channel(values, channel, format.bits_stored));
    }
    Ok(format.mapping.apply(voxels))
}

/// Decodes RLE: an offset table, then a PackBits segment for each byte of a pixel, the most significant first.
fn decode_rle(packed: &[u8], count: usize, width: usize) -> Option<Vec<u8>> {
    let table = packed.get(..64)?.as_chunks().0.iter().map(|&entry| u32::from_le_bytes(entry) as usize);
    let table: Vec<_> = table.collect();
    if table[0] != width || width >= table.len() || count * width > packbits::BEST_RATIO * packed.len() {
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

/// Refuses compressed data whose own shape is not the one that the DICOM header gives.
pub(super) fn check_shape([width, height, components]: Shape, [columns, rows, samples]: Shape) -> Parsed<()> {
    if [width, height] != [columns, rows] {
        return Err(format!(
            "the compressed picture is {width} × {height}, but `Columns` and `Rows` say {columns} × {rows}"
        ));
    }
    if components != samples {
        return Err(format!("the compressed picture has {components} components, but `SamplesPerPixel` is {samples}"));
    }
    Ok(())
}

fn decode_baseline_jpeg(packed: &[u8], shape: Shape) -> Parsed<Vec<u16>> {
    let picture =
        picture::decode(packed, None, |width, height| check_shape([width as usize, height as usize, shape[2]], shape))?;
    let samples = if shape[2] == 1 { picture.into_luma8().into_raw() } else { picture.into_rgb8().into_raw() };
    Ok(samples.into_iter().map(u16::from).collect())
}

/// Decodes baseline JPEG that DICOM declares as RGB. A decoder assumes YCbCr unless a JPEG segment says otherwise.
fn decode_rgb_jpeg(packed: &[u8], shape: Shape) -> Parsed<Vec<u16>> {
    const JFIF: u8 = 0xE0;
    const ADOBE: u8 = 0xEE;
    const SAYS_RGB: &[u8] = b"\xFF\xEE\0\x0EAdobe\0\x64\0\0\0\0\0";
    const COMMENT: u8 = 0xFE;
    let says_ycbcr = |segments: Segments| {
        segments.marked(JFIF).next().is_some() || segments.marked(ADOBE).any(|own| own.last() != Some(&0))
    };
    if Segments::of(packed).is_none_or(says_ycbcr) {
        return decode_baseline_jpeg(packed, shape);
    }
    let mut rest = packed[2..].to_vec();
    // Some encoders write an Adobe segment that is too short for the decoder, so it is turned into a comment.
    if let Some(at) =
        rest.array_windows().position(|start| matches!(start, [0xFF, ADOBE, _, _, b'A', b'd', b'o', b'b', b'e']))
    {
        rest[at + 1] = COMMENT;
    }
    decode_baseline_jpeg(&[&packed[..2], SAYS_RGB, &rest].concat(), shape)
}

fn decode_jpeg_2000(packed: &[u8], shape: Shape) -> Parsed<Vec<u16>> {
    use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
    /// The SOC and SIZ markers that start a codestream. The first component's sign bit is at `DEPTH_OFFSET` from them.
    const START: &[u8] = &[0xFF, 0x4F, 0xFF, 0x51];
    const DEPTH_OFFSET: usize = 42;
    let blame = |error| format!("the JPEG 2000 data is damaged or cut short ({error})");
    let stream = &packed[memchr::memmem::find(packed, START).unwrap_or(0)..];
    let image = Image::new(stream, &DecodeSettings { strict: true, ..Default::default() }).map_err(blame)?;
    let shape_with = |components| [image.width() as usize, image.height() as usize, components];
    check_shape(shape_with(image.color_space().num_channels().into()), shape)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(blame)?;
    check_shape(shape_with(decoded.components().len()), shape)?;
    let is_signed = stream.get(DEPTH_OFFSET).is_some_and(|depth| depth & 0x80 != 0);
    let mut samples = vec![0; shape.iter().product()];
    for (index, component) in decoded.components().iter().enumerate() {
        // The decoder shifts signed samples up, as it does unsigned ones.
        let half = (f32::from(component.bit_depth()) - 1.0).exp2();
        for (pixel, value) in samples.chunks_exact_mut(shape[2]).zip(component.samples()) {
            pixel[index] = u16::near(value.clamp(0.0, 2.0 * half - 1.0) - if is_signed { half } else { 0.0 });
        }
    }
    Ok(samples)
}
