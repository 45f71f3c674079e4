//! DICOM files, with RLE and lossless JPEG encoders.

use std::collections::BTreeMap;

use lampyr::glam::DVec3;

use super::volumes::Phantom;

pub const IMPLICIT: &str = "1.2.840.10008.1.2";
pub const EXPLICIT: &str = "1.2.840.10008.1.2.1";
pub const BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";
pub const RLE: &str = "1.2.840.10008.1.2.5";
pub const LOSSLESS_JPEG: &str = "1.2.840.10008.1.2.4.57";

pub const SERIES_UID: u32 = 0x0020_000E;
pub const SERIES_NUMBER: u32 = 0x0020_0011;
pub const POSITION: u32 = 0x0020_0032;
pub const ORIENTATION: u32 = 0x0020_0037;
pub const PIXELS: u32 = 0x7FE0_0010;

#[derive(Clone)]
pub enum Value {
    Text(String),
    Words(Vec<i16>),
    Sequence(Vec<Elements>),
    Fragments(Vec<Vec<u8>>),
}

pub fn text(text: impl ToString) -> Value {
    Value::Text(text.to_string())
}

pub fn decimals(numbers: impl IntoIterator<Item = f64>) -> Value {
    text(numbers.into_iter().map(|number| format!("{number:.7}")).collect::<Vec<_>>().join("\\"))
}

#[derive(Clone, Default)]
pub struct Elements(pub BTreeMap<u32, Value>);

impl Elements {
    pub fn with(mut self, tag: u32, value: Value) -> Self {
        self.0.insert(tag, value);
        self
    }

    /// One slice of `phantom`. Its instance number is of no use, and a private sequence holds a misleading position.
    pub fn slice(phantom: &Phantom, z: usize) -> Self {
        let ([x, y, step, origin], [columns, rows, _]) = (phantom.lps(), phantom.size);
        let decoy = Self::default().with(POSITION, decimals([1e3; 3]));
        Self(BTreeMap::from([
            (0x0008_0018, text(format!("1.2.3.{z}"))),
            (0x0008_0060, text("CT")),
            (SERIES_UID, text("1.2.3")),
            (SERIES_NUMBER, text(2)),
            (0x0020_0013, text(z * 7 % 3)),
            (POSITION, decimals((origin + step * z as f64).to_array())),
            (ORIENTATION, decimals([x, y].map(DVec3::normalize).iter().flat_map(DVec3::to_array))),
            (0x0021_1001, Value::Sequence(vec![decoy])),
            (0x0028_0010, Value::Words(vec![rows as i16])),
            (0x0028_0011, Value::Words(vec![columns as i16])),
            (0x0028_0030, decimals([y.length(), x.length()])),
            (0x0028_0100, Value::Words(vec![16])),
            (0x0028_0103, Value::Words(vec![1])),
            (PIXELS, Value::Words(phantom.values[z * columns * rows..][..columns * rows].into())),
        ]))
    }

    /// Replaces the pixels by what `encode` makes of them.
    pub fn packed(self, encode: impl Fn(&[i16]) -> Vec<Vec<u8>>) -> Self {
        let Value::Words(pixels) = &self.0[&PIXELS] else { panic!("the pixels are packed already") };
        let fragments = Value::Fragments(encode(pixels));
        self.with(PIXELS, fragments)
    }

    pub fn file(&self, syntax: &str) -> Vec<u8> {
        let meta = Self::default().with(0x0002_0010, text(syntax));
        [&[0; 128][..], b"DICM", &meta.bytes(EXPLICIT), &self.bytes(syntax)].concat()
    }

    pub fn bytes(&self, syntax: &str) -> Vec<u8> {
        const UNDEFINED: usize = u32::MAX as usize;
        let word = |word: u16| if syntax == BIG_ENDIAN { word.to_be_bytes() } else { word.to_le_bytes() };
        let long =
            |long: usize| if syntax == BIG_ENDIAN { (long as u32).to_be_bytes() } else { (long as u32).to_le_bytes() };
        let mark = |element: u16, length: usize| [&word(0xFFFE)[..], &word(element), &long(length)].concat();
        let even = |bytes: &[u8]| [bytes, &[0][..bytes.len() % 2]].concat();
        let mut bytes = Vec::new();
        for (&tag, value) in &self.0 {
            let (kind, content): (_, Vec<u8>) = match value {
                Value::Text(text) => (b"LO", even(text.as_bytes())),
                Value::Words(words) => (
                    if tag == PIXELS { b"OW" } else { b"US" },
                    words.iter().flat_map(|&own| word(own as u16)).collect(),
                ),
                Value::Sequence(items) => {
                    let item = |item: &Self| [mark(0xE000, UNDEFINED), item.bytes(syntax), mark(0xE00D, 0)].concat();
                    (b"SQ", items.iter().flat_map(item).collect())
                }
                Value::Fragments(fragments) => {
                    let item = |fragment: Vec<u8>| [mark(0xE000, fragment.len()), fragment].concat();
                    (
                        b"OB",
                        [Vec::new()].iter().chain(fragments).map(|fragment| even(fragment)).flat_map(item).collect(),
                    )
                }
            };
            let is_open = matches!(kind, b"SQ" | b"OB");
            let length = if is_open { UNDEFINED } else { content.len() };
            bytes.extend([word((tag >> 16) as u16), word(tag as u16)].concat());
            bytes.extend(match kind {
                _ if syntax == IMPLICIT => long(length).into(),
                b"LO" | b"US" => [*kind, word(length as u16)].concat(),
                _ => [kind, &[0; 2][..], &long(length)].concat(),
            });
            bytes.extend(content);
            bytes.extend(if is_open { mark(0xE0DD, 0) } else { Vec::new() });
        }
        bytes
    }
}

/// Four bytes at a time: as a run where they are alike, else as they are.
pub fn rle(pixels: &[i16]) -> Vec<u8> {
    let [high, low] = [0, 1].map(|byte| {
        let plane: Vec<_> = pixels.iter().map(|pixel| pixel.to_be_bytes()[byte]).collect();
        let pack = |four: &[u8]| match four {
            &[first, ..] if four == [first; 4] => vec![253, first],
            _ => [&[four.len() as u8 - 1], four].concat(),
        };
        plane.chunks(4).flat_map(pack).collect::<Vec<_>>()
    });
    let mut table = [0u32; 16];
    table[..3].copy_from_slice(&[2, 64, 64 + high.len() as u32]);
    [table.map(u32::to_le_bytes).concat(), high, low].concat()
}

/// Every category has a code of five bits. It restarts every `interval` rows.
pub fn lossless_jpeg(pixels: &[i16], width: usize, predictor: u8, interval: usize) -> Vec<u8> {
    let word = |number: usize| (number as u16).to_be_bytes();
    let segment = |marker: u8, content: &[u8]| [&[0xFF, marker][..], &word(content.len() + 2), content].concat();
    let restart = if interval * width < pixels.len() { interval * width } else { 0 };
    let mut bytes = [
        vec![0xFF, 0xD8],
        segment(0xC3, &[&[16][..], &word(pixels.len() / width), &word(width), &[1, 1, 0x11, 0]].concat()),
        segment(0xC4, &[0, 0, 0, 0, 0, 17].into_iter().chain([0; 11]).chain(0..17).collect::<Vec<_>>()),
        segment(0xDD, &word(restart)),
        segment(0xDA, &[1, 1, 0, predictor, 0, 0]),
    ]
    .concat();
    for (number, rows) in pixels.chunks(interval * width).enumerate() {
        let (mut pending, mut count) = (0u64, 0);
        let mut put = |bits: u64, length: u32| {
            (pending, count) = (pending << length | bits & ((1 << length) - 1), count + length);
            while count >= 8 {
                count -= 8;
                let byte = (pending >> count) as u8;
                bytes.extend(&[byte, 0][..1 + usize::from(byte == 0xFF)]);
            }
        };
        for at in 0..rows.len() {
            let back = |steps: usize| i32::from(rows[at.saturating_sub(steps)] as u16);
            let (a, b, c) = (back(1), back(width), back(width + 1));
            let prediction = match at {
                0 => 1 << 15,
                _ if at < width => a,
                _ if at % width == 0 => b,
                _ => [a, b, c, a + b - c, a + ((b - c) >> 1), b + ((a - c) >> 1), (a + b) / 2]
                    [usize::from(predictor) - 1],
            };
            let difference = i64::from((back(0) - prediction) as i16);
            let category = 64 - difference.abs().leading_zeros();
            put(category.into(), 5);
            put((difference - i64::from(difference < 0)) as u64, category % 16);
        }
        put(0x7F, 7);
        bytes.extend([
            0xFF,
            if (number + 1) * interval * width < pixels.len() { 0xD0 + number as u8 % 8 } else { 0xD9 },
        ]);
    }
    bytes
}
