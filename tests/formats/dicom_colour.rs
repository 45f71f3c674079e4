//! DICOM pictures in colour.

use std::io::Cursor;

use lampyr::image::{ImageFormat, RgbImage};

use crate::dicom::runs_and_jumps;
use crate::support::*;
use crate::write::dicom::*;

fn pixel(at: usize) -> [u8; 3] {
    [runs_and_jumps(at) % 256, runs_and_jumps(at) / 16, runs_and_jumps(at ^ 7) % 251].map(|sample| sample as u8)
}

/// A picture of 8 × 6.
fn picture(kind: &str, bytes: &[u8]) -> Elements {
    Elements::slice(&Phantom::new([8, 6, 1]), 0)
        .with(0x0028_0002, Value::Words(vec![3]))
        .with(0x0028_0004, text(kind))
        .with(0x0028_0100, Value::Words(vec![8]))
        .with(0x0028_0103, Value::Words(vec![0]))
        .with(PIXELS, Value::Words(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect()))
}

fn packed(kind: &str, syntax: &str, bytes: Vec<u8>) -> Vec<u8> {
    picture(kind, &[]).with(PIXELS, Value::Fragments(vec![bytes])).file(&format!("{IMPLICIT}.{syntax}"))
}

/// The same pixels in each layout. The lossless JPEG is libjpeg-turbo's. The JPEG-LS is from Thomas Richter's libjpeg,
/// with a scan for each component, and then with the components by rows and by samples. All of those restart.
pub fn lossless_forms() -> Vec<Vec<u8>> {
    const LOSSLESS: &str = "ffd8ffee000e41646f626500640000000000ffc30011080006000803521100471100421100ffc4001c000100030101000300\
        0000000000000000000506070809020304ffdd00040018ffda000c0352004700420004000083c1737254d7ccdc5e6e6c5a69\
        013c248e91325336170d4da859597f150fc066a64a7598e6fc19a8595de1e8fbffd083c172a3e45f0fa8523af10d873b47a3\
        4471d2264a5645c209a8595e57f150ec93caa3a848a12122d42cad42caffd9";
    const JPEG_LS: [&str; 3] = [
        "ffd8ffdd00040004ffee000e41646f626500640000000000fff70011080006000803001100011100021100ffda0008010000\
        000000000001c6950000017000051f4f0000015f0000019e0000019fe0080000005b00000067f70000000cf178ffd0000001\
        c6950002000002dc0003d3c01c000006f800000678ffda00080101000000001e54000005900038ccf000001a50000017d000\
        00191e0e20000568d508c6000060ffd01e54000007040000065c9d3c00c00005000028ffda00080102000000000000016e00\
        2800d952140810002000000dc1400000647c0500000192000001b30000f80e000003660002a7c0ffd00007000001d9f4a516\
        2c71800000b6000000bd00f000deffd9",
        "ffd8ffdd00040004ffee000e41646f626500640000000000fff70011080006000803001100011100021100ffda000c030000\
        01000200000100000001c6950000017000051f25ca800000b235766f4e0e4368914514f0000015f0000019e0000019f9e026\
        0000017d00000191c4000003705287f0601887dc1c40000acc02800000c9000000d9a4fb400000033c5cd308c68803800000\
        d98000a9b8ffd0000001c6950002000002dc0003c972a000003821b058e62a744c972e5c99e00e0000037c0000033d3c2400\
        005470000016c0000017a01e6ef0ffd9",
        "ffd8ffdd00040004ffee000e41646f626500640000000000fff70011080006000803001100011100021100ffda000c030000\
        01000200000200000001c798e1200000728000006ea48348b00c4000005922034671103b8a40049000000dc52e0000032328\
        00000af000000d2c000006780725e00000191e02e00000325800000d9e4b607a39c620000582068e03e000003678000ae6e6\
        d800000d040000067863971120ffd0000001c799d24000001d9833a8e32972d00000038328cc3494070144990000005b2400\
        0002f54079801a480400b000001be00002c008a4c0ffd9",
    ];
    let interleaved: Vec<_> = (0..48).flat_map(pixel).collect();
    let planes = [0, 1, 2].map(|channel| Vec::from_iter((0..48).map(|at| pixel(at)[channel])));
    let table = [3u32, 64, 64 + 49, 64 + 98].into_iter().chain([0; 12]).flat_map(u32::to_le_bytes);
    let mut forms = vec![
        picture("RGB", &interleaved).file(EXPLICIT),
        picture("RGB", &interleaved).file(BIG_ENDIAN),
        picture("RGB", &planes.concat()).with(0x0028_0006, Value::Words(vec![1])).file(IMPLICIT),
        packed("RGB", "5", table.chain(planes.iter().flat_map(|plane| joined([47], plane))).collect()),
        packed("RGB", "4.57", unhex(LOSSLESS)),
    ];
    forms.extend(JPEG_LS.map(|stream| packed("RGB", "4.80", unhex(stream))));
    forms
}

#[test]
fn every_layout_gives_the_same_three_channels() {
    for (number, file) in lossless_forms().into_iter().enumerate() {
        let folder = Folder::new();
        let path = folder.save("a.dcm", file);
        let metadata = open(&path).unwrap().0.metadata().clone();
        assert_eq!(
            (metadata.channel_count, metadata.frame_count, metadata.channels[1].name.as_deref()),
            (3, 1, Some("green"))
        );
        for channel in 0..3 {
            let expected: Vec<_> = (0..48).map(|at| f32::from(pixel(at)[channel])).collect();
            assert_eq!(open_channel(&path, channel as u32 + 1), expected, "form {number}");
        }
    }
}

#[test]
fn luminance_and_chrominance_become_red_green_and_blue() {
    let ([red, green, blue], [y, cb, cr]) = ([200, 100, 50], [124, 86, 182]);
    let mut jpeg = Cursor::new(Vec::new());
    RgbImage::from_pixel(8, 6, [red, green, blue].into()).write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    let jpeg = jpeg.into_inner();
    // Without its JFIF segment, only the header tells what the samples are.
    let bare = joined(&jpeg[..2], &jpeg[20..]);
    for (file, expected) in [
        (picture("YBR_FULL", &[y, cb, cr].repeat(48)).file(EXPLICIT), [red, green, blue]),
        (picture("YBR_FULL_422", &[y, y, cb, cr].repeat(24)).file(EXPLICIT), [red, green, blue]),
        (packed("YBR_FULL_422", "4.50", bare.clone()), [red, green, blue]),
        (packed("RGB", "4.50", jpeg), [red, green, blue]),
        (packed("RGB", "4.50", bare), [y, cb, cr]),
    ] {
        let folder = Folder::new();
        let path = folder.save("a.dcm", file);
        for (channel, expected) in (1..).zip(expected) {
            let found = open_channel(&path, channel);
            assert!(found.iter().all(|found| (found - f32::from(expected)).abs() <= 2.0), "{expected}: {found:?}");
        }
    }
    assert_fails(open_bytes("a.dcm", picture("HSV", &[0; 144]).file(EXPLICIT)), "its colours are `HSV`");
}
