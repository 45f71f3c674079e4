//! TIFF files with any tags and any bytes for their strips, which an encoder would not allow.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Page {
    tags: BTreeMap<u16, Vec<u32>>,
    descriptions: Vec<Vec<u8>>,
    chunks: Vec<Vec<u8>>,
}

impl Page {
    /// Of 8-bit grey, in one strip.
    pub fn new([width, height]: [u32; 2], bytes: impl Into<Vec<u8>>) -> Self {
        Self { chunks: vec![bytes.into()], ..Self::default() }.with(256, [width]).with(257, [height]).with(258, [8])
    }

    pub fn with(mut self, tag: u16, values: impl Into<Vec<u32>>) -> Self {
        self.tags.insert(tag, values.into());
        self
    }

    pub fn in_chunks(self, chunks: Vec<Vec<u8>>) -> Self {
        Self { chunks, ..self }
    }

    pub fn described(mut self, text: impl Into<Vec<u8>>) -> Self {
        self.descriptions.push(text.into());
        self
    }
}

/// Little-endian, with each page's chunks last, so that the final page's end the file.
pub fn file(pages: &[Page]) -> Vec<u8> {
    let words = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let mut bytes = b"II*\0\x08\0\0\0".to_vec();
    for (index, page) in pages.iter().enumerate() {
        let [offsets_tag, lengths_tag] = if page.tags.contains_key(&322) { [324, 325] } else { [273, 279] };
        let entries = |start: u32| {
            let lengths: Vec<_> = page.chunks.iter().map(|chunk| chunk.len() as u32).collect();
            let offsets: Vec<_> =
                (0..lengths.len()).map(|chunk| start + lengths[..chunk].iter().sum::<u32>()).collect();
            let tags = page.clone().with(offsets_tag, offsets).with(lengths_tag, lengths).tags;
            let numbers = tags.into_iter().map(|(tag, values)| (tag, 4u16, values.len(), words(&values)));
            numbers.chain(page.descriptions.iter().map(|text| (270, 2, text.len(), text.clone()))).collect::<Vec<_>>()
        };
        let values_start = bytes.len() + 6 + 12 * entries(0).len();
        let start =
            values_start + entries(0).iter().map(|entry| entry.3.len()).filter(|&length| length > 4).sum::<usize>();
        let (entries, mut values) = (entries(start as u32), Vec::new());
        bytes.extend((entries.len() as u16).to_le_bytes());
        for (tag, kind, count, mut value) in entries {
            if value.len() > 4 {
                let offset = (values_start + values.len()) as u32;
                values.append(&mut value);
                value = words(&[offset]);
            }
            value.resize(4, 0);
            bytes.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &words(&[count as u32]), &value].concat());
        }
        let chunks = page.chunks.concat();
        let next = if index + 1 < pages.len() { (start + chunks.len()) as u32 } else { 0 };
        bytes.extend([words(&[next]), values, chunks].concat());
    }
    bytes
}

/// Pages of one pixel each, whose values are these numbers. The first has `description`.
pub fn numbered(numbers: impl IntoIterator<Item = u8>, description: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut pages: Vec<_> = numbers.into_iter().map(|number| Page::new([1, 1], [number])).collect();
    pages[0] = pages[0].clone().described(description);
    file(&pages)
}
