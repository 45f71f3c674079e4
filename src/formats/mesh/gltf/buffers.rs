//! glTF's binary data: the GLB container, buffers, views and accessors.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::schema::{Accessor, Document, SparsePart, entry};
use crate::data::{Mesh, ScalarType};
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, Neighbours, decode_base64, file, take_number};

/// Splits a file into its JSON and, for GLB, its binary chunk.
pub(super) fn split(bytes: &[u8]) -> Parsed<(&[u8], &[u8])> {
    let Some(mut rest) = bytes.strip_prefix(b"glTF") else { return Ok((bytes, &[])) };
    let word = |rest: &mut &[u8]| take_number(rest, ScalarType::Uint32, ByteOrder::Little).map(|word| word as usize);
    let (version, length) = word(&mut rest).zip(word(&mut rest)).ok_or("the file ends inside its header")?;
    if version != 2 {
        return Err(format!("this is glTF {version}, and only glTF 2 is read"));
    }
    if length > bytes.len() {
        return Err(format!("the file is cut short: it has {} of the {length} bytes that it declares", bytes.len()));
    }
    let mut chunk = || {
        let (length, _kind) = word(&mut rest).zip(word(&mut rest))?;
        rest.split_off(..length)
    };
    Ok((chunk().ok_or("byte 12: the JSON chunk is longer than the file")?, chunk().unwrap_or_default()))
}

pub(super) struct Buffers<'a> {
    document: &'a Document,
    neighbours: &'a Neighbours<'a>,
    chunk: &'a [u8],
    /// Each buffer is fetched when it is first needed.
    fetched: Vec<OnceLock<Parsed<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, neighbours: &'a Neighbours<'a>, chunk: &'a [u8]) -> Self {
        let fetched = document.buffers.iter().map(|_| OnceLock::new()).collect();
        Self { document, neighbours, chunk, fetched }
    }

    /// The bytes of a `data:` URI, or of a file beside this one.
    fn fetch(&self, uri: &str) -> Parsed<Vec<u8>> {
        if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
            return decode_base64(encoded.as_bytes()).map_err(|_| "a `data:` URI is not base64".into());
        }
        let path = self.neighbours.find(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        file::read_nonempty(&path).map_err(|cause| format!("{}: {cause}", path.display()))
    }

    pub fn view(&self, index: usize) -> Parsed<&[u8]> {
        let view = entry(&self.document.buffer_views, "bufferViews", index)?;
        let buffer = match &entry(&self.document.buffers, "buffers", view.buffer)?.uri {
            Some(uri) => self.fetched[view.buffer].get_or_init(|| self.fetch(uri)).as_deref()?,
            None => self.chunk,
        };
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| format!("`bufferViews[{index}]` reaches past the {} bytes of its buffer", buffer.len()))
    }

    pub fn image(&self, index: usize) -> Parsed<Cow<'_, [u8]>> {
        let image = entry(&self.document.images, "images", index)?;
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => self.view(view).map(Cow::Borrowed),
            (Some(uri), None) => self.fetch(uri).map(Cow::Owned),
            (None, None) => Err(format!("`images[{index}]` has no data")),
        }
    }

    pub fn accessor(&self, index: usize) -> Parsed<&Accessor> {
        entry(&self.document.accessors, "accessors", index)
    }

    /// How many elements an accessor declares.
    pub fn count(&self, index: usize) -> usize {
        self.document.accessors.get(index).map_or(0, |accessor| accessor.count)
    }

    /// Reads an accessor, and converts each element's first `N` components with `convert`.
    pub fn read<T: Clone + Send, const N: usize>(
        &self,
        index: usize,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Parsed<Vec<T>> {
        self.read_some(index, None, convert)
    }

    /// Like [`Self::read`], but reads only the `chosen` elements, if given. Their indices must be in rising order.
    pub fn read_some<T: Clone + Send, const N: usize>(
        &self,
        index: usize,
        chosen: Option<&[u32]>,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Parsed<Vec<T>> {
        self.elements(self.accessor(index)?, chosen, convert).map_err(|cause| format!("`accessors[{index}]`: {cause}"))
    }

    fn elements<T: Clone + Send, const N: usize>(
        &self,
        accessor: &Accessor,
        chosen: Option<&[u32]>,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Parsed<Vec<T>> {
        /// An accessor without a view is all zeros and takes no space in the file, so it needs its own limit.
        const MOST_UNSTORED: usize = 1 << 22;
        /// The fewest elements in a parallel task.
        const BATCH: usize = 1 << 15;
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape = shapes.into_iter().find(|&(name, width)| name == accessor.shape && width >= N);
        let (_, width) =
            shape.ok_or_else(|| format!("its type is `{}`, but {N} components are needed", accessor.shape))?;
        let (scalar, full) = component(accessor.component_type)?;
        let (size, count) = (width * scalar.size(), chosen.map_or(accessor.count, <[u32]>::len));
        if let Some(last) = chosen.and_then(<[u32]>::last).filter(|&&last| last as usize >= accessor.count) {
            return Err(format!("a primitive names the vertex at index {last}, but there are only {}", accessor.count));
        }
        let element = |bytes: &[u8], scalar| convert(numbers(bytes, scalar, accessor.normalized.then_some(full)));
        let mut elements: Vec<_> = match accessor.buffer_view {
            Some(view) => {
                let (bytes, stride) = self.rows(view, accessor.byte_offset, accessor.count, size)?;
                let row = |index: usize| &bytes[chosen.map_or(index, |chosen| chosen[index] as usize) * stride..];
                let rows = (0..count).into_par_iter().with_min_len(BATCH).map(row);
                // The usual types each get a loop in which the type is a constant.
                match scalar {
                    ScalarType::Float32 => rows.map(|row| element(row, ScalarType::Float32)).collect(),
                    ScalarType::Uint32 => rows.map(|row| element(row, ScalarType::Uint32)).collect(),
                    _ => rows.map(|row| element(row, scalar)).collect(),
                }
            }
            None if count <= MOST_UNSTORED => vec![convert([0.0; N]); count],
            None => return Err(format!("it has {} elements and no `bufferView`", accessor.count)),
        };
        if let Some(sparse) = &accessor.sparse {
            let rows = |part: &SparsePart, size| {
                let (bytes, stride) = self.rows(part.buffer_view, part.byte_offset, sparse.count, size)?;
                Parsed::Ok(bytes.chunks(stride).take(sparse.count))
            };
            let (index_type, _) = component(sparse.indices.component_type)?;
            for (mut index, value) in rows(&sparse.indices, index_type.size())?.zip(rows(&sparse.values, size)?) {
                let index = take_number(&mut index, index_type, ByteOrder::Little).unwrap_or_default() as u32;
                if index as usize >= accessor.count {
                    return Err(format!("its sparse index {index} is out of range"));
                }
                if let Ok(place) = chosen.map_or(Ok(index as usize), |chosen| chosen.binary_search(&index)) {
                    elements[place] = element(value, scalar);
                }
            }
        }
        Ok(elements)
    }

    /// Returns the bytes of `count` rows, each of which starts with an element of `size` bytes, and their stride.
    fn rows(&self, view: usize, offset: usize, count: usize, size: usize) -> Parsed<(&[u8], usize)> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let stride = self.document.buffer_views[view].byte_stride.unwrap_or(0).max(size);
        let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1).min(3 * Mesh::MAX_ELEMENTS);
        if count > held {
            return Err(format!("it declares {count} elements, but `bufferViews[{view}]` holds {held}"));
        }
        Ok((bytes, stride))
    }
}

/// The first `N` numbers of `bytes`, as fractions of `full` if that is given.
#[inline(always)]
fn numbers<const N: usize>(mut bytes: &[u8], scalar: ScalarType, full: Option<f64>) -> [f64; N] {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        let stored = take_number(&mut bytes, scalar, ByteOrder::Little).unwrap_or_default();
        *number = full.map_or(stored, |full| (stored / full).max(-1.0));
    }
    numbers
}

/// A component's type, and the value that stands for 1 when it is normalised.
fn component(code: u32) -> Parsed<(ScalarType, f64)> {
    match code {
        5120 => Ok((ScalarType::Int8, i8::MAX.into())),
        5121 => Ok((ScalarType::Uint8, u8::MAX.into())),
        5122 => Ok((ScalarType::Int16, i16::MAX.into())),
        5123 => Ok((ScalarType::Uint16, u16::MAX.into())),
        5125 => Ok((ScalarType::Uint32, u32::MAX.into())),
        5126 => Ok((ScalarType::Float32, 1.0)),
        _ => Err(format!("{code} is not a `componentType`")),
    }
}
