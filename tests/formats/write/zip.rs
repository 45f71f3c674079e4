//! Zip archives.

use std::io::Write;

/// Every second file, and any large one, is deflated, and the others are stored.
pub fn zip<N: AsRef<str>>(files: impl IntoIterator<Item = (N, Vec<u8>)>) -> Vec<u8> {
    let (mut bytes, mut directory, mut count) = (Vec::new(), Vec::new(), 0u16);
    let long = |number: usize| (number as u32).to_le_bytes();
    for (name, content) in files {
        let (name, is_deflated, mut checksum) =
            (name.as_ref().as_bytes(), count.is_multiple_of(2) || content.len() > 1 << 16, flate2::Crc::new());
        checksum.update(&content);
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&content).unwrap();
        let packed = if is_deflated { encoder.finish().unwrap() } else { content.clone() };
        let sizes = [checksum.sum().to_le_bytes(), long(packed.len()), long(content.len()), long(name.len())];
        let shared = [&[20, 0, 0, 0, 8 * u8::from(is_deflated), 0, 0, 0, 0, 0], sizes.as_flattened()].concat();
        directory.extend([b"PK\x01\x02\x14\0", &shared[..], &[0; 10], &long(bytes.len()), name].concat());
        bytes.extend([b"PK\x03\x04", &shared[..], name, &packed].concat());
        count += 1;
    }
    let counts = [count.to_le_bytes(); 2];
    [
        &bytes,
        &directory,
        &b"PK\x05\x06\0\0\0\0"[..],
        counts.as_flattened(),
        &long(directory.len()),
        &long(bytes.len()),
        &[0; 2],
    ]
    .concat()
}
