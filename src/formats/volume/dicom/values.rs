//! The values of the attributes that were kept, as text or as numbers.

use rustc_hash::FxHashMap;

use super::tags::{self, Tag};
use crate::data::ScalarType;
use crate::formats::Parsed;
use crate::formats::io::{ByteOrder, quote, take_number};

#[derive(Default)]
pub(super) struct Values(pub FxHashMap<u32, Vec<u8>>);

impl Values {
    pub fn has(&self, tag: Tag) -> bool {
        self.0.contains_key(&tag.0)
    }

    /// The value as text, which is empty if the tag is absent.
    pub fn text(&self, tag: Tag) -> String {
        String::from_utf8_lossy(self.bytes(tag)).replace(char::is_control, "").trim().into()
    }

    /// Decodes text that a person wrote, using the file's character set.
    pub fn name(&self, tag: Tag) -> String {
        let sets = self.text(tags::CHARACTER_SET);
        let encoding = match sets.rsplit(['\\', ' ']).next().unwrap_or_default() {
            "100" => encoding_rs::WINDOWS_1252,
            "101" => encoding_rs::ISO_8859_2,
            "109" => encoding_rs::ISO_8859_3,
            "110" => encoding_rs::ISO_8859_4,
            "126" => encoding_rs::ISO_8859_7,
            "127" => encoding_rs::ISO_8859_6,
            "138" => encoding_rs::ISO_8859_8,
            "144" => encoding_rs::ISO_8859_5,
            "148" => encoding_rs::WINDOWS_1254,
            "166" => encoding_rs::WINDOWS_874,
            "203" => encoding_rs::ISO_8859_15,
            "13" => encoding_rs::SHIFT_JIS,
            "87" => encoding_rs::ISO_2022_JP,
            "GB18030" | "GBK" => encoding_rs::GB18030,
            _ => encoding_rs::UTF_8,
        };
        encoding.decode(self.bytes(tag)).0.replace(char::is_control, "").trim().into()
    }

    /// The value's bytes, which are empty if the tag is absent.
    pub fn bytes(&self, tag: Tag) -> &[u8] {
        self.0.get(&tag.0).map_or(&[], Vec::as_slice)
    }

    /// The value as binary numbers, leaving out any that are not finite.
    pub fn binary(&self, tag: Tag, scalar: ScalarType, order: ByteOrder) -> impl Iterator<Item = f64> {
        let mut bytes = self.bytes(tag);
        std::iter::from_fn(move || take_number(&mut bytes, scalar, order)).filter(|number| number.is_finite())
    }

    /// The value as decimal numbers, which some scanners write with a decimal comma.
    pub fn list(&self, tag: Tag) -> Parsed<Vec<f64>> {
        let text = self.text(tag);
        let parse = |word: &str| word.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        let numbers: Option<_> = text.split_terminator('\\').map(parse).collect();
        numbers.ok_or_else(|| format!("`{}` is {}, which is not numbers", tag.1, quote(text.as_bytes())))
    }

    pub fn numbers<const N: usize>(&self, tag: Tag) -> Parsed<Option<[f64; N]>> {
        let numbers = self.list(tag)?;
        let mismatch = |found: Vec<f64>| format!("`{}` has {} numbers, but needs {N}", tag.1, found.len());
        (!numbers.is_empty()).then(|| numbers.try_into().map_err(mismatch)).transpose()
    }
}
