//! One array of a VTK file: where it lies, and its numbers.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::ops::Range;

use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{Array, ByteOrder, Input, Numbers, Packing, Skip, decode_base64, file, quote, stream, zeroed};
use crate::formats::mesh::geometry::{color_byte, full_channel};
use crate::formats::volume::SliceStream;

/// The part of a dataset that an array belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Section {
    Points,
    Verts,
    Lines,
    Polys,
    Strips,
    /// The cells of an unstructured grid.
    Cells,
    PointData,
    CellData,
    FieldData,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The dataset's active scalars.
    Scalars,
    /// A legacy file's `COLOR_SCALARS`.
    Colors,
    Normals,
    Other,
}

#[derive(Clone, Copy)]
pub(super) enum Compressor {
    Zlib,
    Lz4,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Text,
    /// A legacy file's bare numbers.
    Binary,
    /// An XML file's binary data. It starts with lengths, which are numbers of the type `header`.
    Framed {
        header: ScalarType,
        compressor: Option<Compressor>,
        is_base64: bool,
    },
}

#[derive(Clone)]
pub(super) struct DataArray<'a> {
    pub section: Section,
    pub name: String,
    pub role: Role,
    pub scalar: ScalarType,
    pub order: ByteOrder,
    pub components: u64,
    pub tuples: u64,
    pub encoding: Encoding,
    pub input: Input<'a>,
    /// The byte range in `input`. It starts where the array does, and may extend past the array's end.
    pub place: Range<u64>,
}

impl<'a> DataArray<'a> {
    pub fn length(&self) -> u64 {
        self.tuples.saturating_mul(self.components).saturating_mul(self.scalar.size() as u64)
    }

    /// Whether VTK would show the array as colours, or the array's name says that it holds colours.
    pub fn is_color(&self) -> bool {
        let is_named_so = matches!(&*self.name.to_lowercase(), "rgb" | "rgba" | "color" | "colors");
        self.role == Role::Colors || self.scalar == ScalarType::Uint8 && (self.role == Role::Scalars || is_named_so)
    }

    pub fn blame(&self, cause: String) -> String {
        format!("the array {}: {cause}", quote(self.name.as_bytes()))
    }

    /// Decodes the whole array.
    pub fn decode(&self) -> Parsed<Array<'a>> {
        let read = || {
            if self.length() > file::MAX_MESH_BYTES {
                return Err(format!("it is past the limit of {} GiB", file::MAX_MESH_BYTES >> 30));
            }
            match self.unpack()? {
                Unpacked::Bytes(bytes) => Ok(bytes),
                Unpacked::Stored(place) => self.input.read(place),
                Unpacked::Stream(mut source) => {
                    let mut bytes = zeroed(self.length() as usize)?;
                    source.read_exact(&mut bytes).map_err(file::describe)?;
                    Ok(bytes.into())
                }
            }
        };
        Ok(Array { bytes: read().map_err(|cause| self.blame(cause))?, scalar: self.scalar, order: self.order })
    }

    /// Opens the array's bytes as a stream.
    pub fn open(&self) -> Parsed<Box<dyn Skip + 'a>> {
        match self.unpack()? {
            Unpacked::Bytes(bytes) => Ok(Box::new(Cursor::new(bytes))),
            Unpacked::Stored(place) => self.input.open(place.start),
            Unpacked::Stream(source) => Ok(source),
        }
    }

    /// Fails unless the file holds exactly as many numbers as are declared.
    fn unpack(&self) -> Parsed<Unpacked<'a>> {
        let Range { start, end } = self.place;
        match self.encoding {
            _ if self.length() == 0 => Ok(Unpacked::Stored(0..0)),
            Encoding::Text => {
                let text = self.input.read(0..end)?;
                let mut numbers = Numbers::new(&text, start as usize);
                let (count, what) = (self.length() / self.scalar.size() as u64, "the last that it declares");
                let bytes = match self.role {
                    // As text, colours should run to 1, but some writers' colours run to 255.
                    Role::Colors => {
                        let values = (0..count).map(|_| numbers.any(what)).collect::<Parsed<Vec<_>>>()?;
                        let full = full_channel(values.iter().fold(0.0f32, |most, &value| most.max(value as f32)));
                        values.into_iter().map(|value| color_byte(value, full)).collect()
                    }
                    _ => numbers.pack(count, self.scalar, self.order, what)?,
                };
                if let Some(word) = numbers.leftover() {
                    return Err(format!("{word} is one more than the {count} numbers that it should have"));
                }
                Ok(Unpacked::Bytes(bytes.into()))
            }
            Encoding::Binary => self.check_length(end - start).map(|()| Unpacked::Stored(start..end)),
            Encoding::Framed { header, compressor: None, is_base64: false } => {
                let data = start + header.size() as u64;
                self.check_length(
                    self.lengths(&self.input.read(start..data)?, header, 1)?[0].min(end.saturating_sub(data)),
                )?;
                Ok(Unpacked::Stored(data..data + self.length()))
            }
            Encoding::Framed { header, compressor, is_base64 } => {
                let mut stored = self.input.read(start..end)?;
                if is_base64 {
                    stored = decode_base64(&stored[..memchr::memchr(b'<', &stored).unwrap_or(stored.len())])?.into();
                }
                let Some(compressor) = compressor else {
                    self.check_length(self.lengths(&stored, header, 1)?[0].min((stored.len() - header.size()) as u64))?;
                    let mut bytes = stored.into_owned();
                    bytes.drain(..header.size());
                    bytes.truncate(self.length() as usize);
                    return Ok(Unpacked::Bytes(bytes.into()));
                };
                self.blocks(stored, header, compressor).map(Unpacked::Stream)
            }
        }
    }

    fn check_length(&self, found: u64) -> Parsed<()> {
        let Self { tuples, components, scalar, .. } = self;
        if found == self.length() {
            return Ok(());
        }
        Err(format!("it holds {found} bytes, but {tuples} × {components} of {scalar} take {}", self.length()))
    }

    /// Reads the first `count` numbers of the array's header.
    fn lengths(&self, stored: &[u8], scalar: ScalarType, count: u64) -> Parsed<Vec<u64>> {
        let bytes = stored.get(..count.saturating_mul(scalar.size() as u64) as usize).ok_or("it is cut short")?;
        Ok(Array { bytes: bytes.into(), scalar, order: self.order }.rows(|[length]| length as u64))
    }

    /// The header gives the block count, a block's length, the last block's length, and each block's packed length.
    fn blocks(&self, stored: Cow<'a, [u8]>, header: ScalarType, compressor: Compressor) -> Parsed<Box<dyn Skip + 'a>> {
        let lengths = self.lengths(&stored, header, self.lengths(&stored, header, 1)?[0].saturating_add(3))?;
        let (count, block) = (lengths[0], lengths[1]);
        let last = if lengths[2] == 0 { block } else { lengths[2].min(block) };
        self.check_length(count.checked_sub(1).map_or(0, |full| full.saturating_mul(block).saturating_add(last)))?;
        let mut offsets = vec![(lengths.len() * header.size()) as u64];
        lengths[3..].iter().for_each(|length| offsets.push(offsets[offsets.len() - 1].saturating_add(*length)));
        let end = offsets[count as usize];
        if end > stored.len() as u64 || self.length() > Packing::Deflate.most_unpacked(end) {
            return Err("it is cut short".into());
        }
        let decode = move |index: usize, bytes: &mut [u8]| {
            let packed = &stored[offsets[index] as usize..offsets[index + 1] as usize];
            let bytes = if index as u64 + 1 == count { &mut bytes[..last as usize] } else { bytes };
            let is_whole = match compressor {
                Compressor::Zlib => stream::inflate_exactly(packed, bytes),
                Compressor::Lz4 => {
                    lz4_flex::block::decompress_into(packed, bytes).is_ok_and(|length| length == bytes.len())
                }
            };
            if is_whole { Ok(()) } else { Err("the compressed data is damaged".into()) }
        };
        Ok(Box::new(SliceStream::new(count as usize, block.min(self.length()) as usize, decode)?))
    }
}

enum Unpacked<'a> {
    /// The bytes lie in the file as they are.
    Stored(Range<u64>),
    Bytes(Cow<'a, [u8]>),
    Stream(Box<dyn Skip + 'a>),
}
