//! The ways in which a TIFF page stores its pixels.

use std::io::Write;

use lampyr::formats::VolumeOptions;
use lampyr::glam::Vec3;

use crate::support::*;
use crate::write::tiff::{Page, file};

fn channel_of(page: &Page, channel: u32) -> Vec<f32> {
    let options = VolumeOptions { channel: Some(channel), ..Default::default() };
    real_values(&open_with(&Folder::new().save("a.tif", file(std::slice::from_ref(page))), options).unwrap().0)
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Pages of unusual kinds, each with its first channel's values.
pub fn unusual() -> Vec<(Page, Vec<f32>)> {
    let lzw =
        |bytes: &[u8]| weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(bytes).unwrap();
    let tiles = [[1, 2, 4, 5], [3, 0, 6, 0], [7, 8, 0, 0], [9, 0, 0, 0]];
    let tiled = Page::new([3, 3], []).with(322, [2]).with(323, [2]);
    let zstd = ruzstd::encoding::compress_to_vec(&[4, 5, 6][..], ruzstd::encoding::CompressionLevel::Fastest);
    let row = |bytes: &[u8]| Page::new([3, 1], bytes);
    vec![
        (Page::new([3, 2], [0b1010_0000, 0b0110_0000]).with(258, [1]), vec![1.0, 0.0, 1.0, 0.0, 1.0, 1.0]),
        (row(&[0b0000_0110]).with(258, [1]).with(266, [2]), vec![0.0, 1.0, 1.0]),
        (row(&[0xff, 0xf0, 0x01, 0x80, 0x00]).with(258, [12]), vec![4095.0, 1.0, 2048.0]),
        (row(&[0, 0x3c, 0, 0xc0, 0x40, 0x5a]).with(258, [16]).with(339, [3]), vec![1.0, -2.0, 200.0]),
        (Page::new([1, 1], 400f32.to_le_bytes()).with(258, [32]).with(339, [3]).with(262, [0]), vec![400.0]),
        (row(&zstd).with(259, [50000]), vec![4.0, 5.0, 6.0]),
        (row(&[0x80, 0xff, 7, 0, 9]).with(259, [32773]), vec![7.0, 7.0, 9.0]),
        (row(&zlib(&[5, 255, 2])).with(259, [8]).with(317, [2]), vec![5.0, 4.0, 6.0]),
        // The floats 0x3f800000 and 0x40000000, as differences of their bytes from the highest.
        (
            Page::new([2, 1], zlib(&[0x3f, 1, 0x40, 0x80, 0, 0, 0, 0]))
                .with(258, [32])
                .with(339, [3])
                .with(259, [8])
                .with(317, [3]),
            vec![1.0, 2.0],
        ),
        (tiled.in_chunks(tiles.map(|tile| lzw(&tile)).into()).with(259, [5]), (1..=9u8).map(f32::from).collect()),
        (Page::new([2, 1], []).in_chunks(vec![vec![1, 2], vec![3, 4]]).with(32997, [2]), vec![1.0, 2.0, 3.0, 4.0]),
    ]
}

#[test]
fn packed_bits_half_floats_tiles_depth_and_each_compression_give_their_values() {
    for (page, values) in unusual() {
        assert_eq!(channel_of(&page, 1), values);
    }
}

#[test]
fn every_sample_is_a_channel_whether_interleaved_or_in_planar_tiles() {
    let interleaved = Page::new([2, 1], [10, 20, 30, 40, 11, 21, 31, 41]).with(277, [4]).with(262, [2]).with(338, [0]);
    assert_eq!([2, 4].map(|channel| channel_of(&interleaved, channel)), [[20.0, 21.0], [40.0, 41.0]]);
    let tiles = vec![vec![1, 2], vec![3, 0], vec![4, 5], vec![6, 0]];
    let planar = Page::new([3, 1], []).in_chunks(tiles).with(277, [2]).with(284, [2]).with(322, [2]).with(323, [1]);
    assert_eq!([1, 2].map(|channel| channel_of(&planar, channel)), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
}

#[test]
fn a_palette_leaves_the_values_alone_and_gives_a_colour_if_it_is_a_ramp() {
    let with_green = |green: fn(u32) -> u32| {
        let palette = [vec![0; 256], (0..256).map(green).collect(), vec![0; 256]].concat();
        open_bytes("a.tif", file(&[Page::new([2, 1], [3, 200]).with(262, [3]).with(320, palette)])).unwrap()
    };
    let (volume, notes) = with_green(|index| 257 * index);
    assert_eq!(
        (real_values(&volume), volume.metadata().channels[0].color, notes),
        (vec![3.0, 200.0], Some(Vec3::Y), vec![])
    );
    assert_says(with_green(|index| index % 2 * 65535).1.concat(), "palette");
}

#[test]
fn what_cannot_be_decoded_is_refused_by_name() {
    let page = || Page::new([2, 1], [1, 2]);
    for (page, cause) in [
        (page().with(259, [34712]), "JPEG 2000"),
        (page().with(262, [6]).with(277, [3]), "YCbCr"),
        (page().with(339, [6]).with(258, [64]), "complex64"),
        (page().with(258, [5, 6, 5]).with(277, [3]), "different numbers of bits"),
        (page().with(256, [1 << 20]).with(257, [1 << 20]), "1024 MiB"),
        (page().with(256, [1 << 14]).with(257, [1 << 14]).with(259, [8]), "cut short"),
    ] {
        assert_fails(open_bytes("a.tif", file(&[page])), cause);
    }
    let mut ring = file(&[page()]);
    let next = ring.len() - 6;
    ring[next] = 8;
    assert_fails(open_bytes("a.tif", ring), "ring");
}
