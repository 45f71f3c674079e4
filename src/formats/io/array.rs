//! Arrays of numbers in memory, of whichever type their file gives them.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT as BASE64;
use rayon::prelude::*;

use super::binary::{ByteOrder, take_number};
use crate::data::ScalarType;
use crate::formats::Parsed;

pub struct Array<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub scalar: ScalarType,
    pub order: ByteOrder,
}

impl Array<'_> {
    pub fn get(&self, index: usize) -> f64 {
        take_number(&mut &self.bytes[index * self.scalar.size()..], self.scalar, self.order).unwrap_or_default()
    }

    pub fn values(&self) -> Vec<f64> {
        self.rows(|[value]| value)
    }

    /// Converts each row of `N` numbers with `convert`.
    pub fn rows<T: Send, const N: usize>(&self, convert: impl Fn([f64; N]) -> T + Sync) -> Vec<T> {
        let rows = self.bytes.par_chunks_exact(N * self.scalar.size()).with_min_len(1 << 15);
        macro_rules! rows_of {
            ($scalar:expr) => {
                rows.map(|mut row| {
                    let mut numbers = [0.0; N];
                    for number in &mut numbers {
                        *number = take_number(&mut row, $scalar, self.order).unwrap_or_default();
                    }
                    convert(numbers)
                })
                .collect()
            };
        }
        // The usual types each get a loop in which the type is a constant.
        match self.scalar {
            ScalarType::Float32 => rows_of!(ScalarType::Float32),
            ScalarType::Int32 => rows_of!(ScalarType::Int32),
            ScalarType::Int64 => rows_of!(ScalarType::Int64),
            other => rows_of!(other),
        }
    }
}

/// Decodes base64 that may be broken into lines, and may be several padded pieces in a row.
pub fn decode_base64(text: &[u8]) -> Parsed<Vec<u8>> {
    /// The digits in one parallel task. Four of them make three bytes.
    const BATCH: usize = 1 << 18;
    let mut text = Cow::Borrowed(text.trim_ascii());
    if memchr::memchr3(b' ', b'\n', b'\r', &text).is_some() {
        text.to_mut().retain(|byte| !byte.is_ascii_whitespace());
    }
    let (mut bytes, mut length, mut start) = (vec![0; text.len() / 4 * 3 + 3], 0, 0);
    for end in memchr::memchr_iter(b'=', &text).chain([text.len()]) {
        let piece = &text[std::mem::replace(&mut start, end + 1)..end];
        let batches = piece.par_chunks(BATCH).zip(bytes[length..].par_chunks_mut(BATCH / 4 * 3));
        let lengths = batches.map(|(digits, bytes)| BASE64.decode_slice(digits, bytes).ok());
        length += lengths.sum::<Option<usize>>().ok_or("its base64 text is damaged")?;
    }
    bytes.truncate(length);
    Ok(bytes)
}
