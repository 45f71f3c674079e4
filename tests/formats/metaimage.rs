//! MetaImage.

use std::io::Read;

use lampyr::glam::{DAffine3, DVec3};

use crate::support::*;

/// The phantom with its data in each form.
pub fn forms() -> Vec<Vec<u8>> {
    let (phantom, mut zlib) = (phantom(), Vec::new());
    flate2::read::ZlibEncoder::new(&phantom.bytes()[..], flate2::Compression::fast()).read_to_end(&mut zlib).unwrap();
    let header = |more: &str| format!("{}{more}ElementDataFile = LOCAL\n", phantom.metaimage_header());
    let big_endian: Vec<_> = phantom.values.iter().flat_map(|value| value.to_be_bytes()).collect();
    vec![
        joined(header("").replace('\n', "\r\n"), phantom.bytes()),
        joined(header("").replace('.', ",").replace("Offset", "Position"), phantom.bytes()),
        joined(header("CompressedData = True\nCompressedDataSize = 7\n"), zlib),
        joined(header("ElementByteOrderMSB = True\n"), big_endian),
        joined(
            header("BinaryData = False\n"),
            phantom.values.iter().map(|value| format!("{value} ")).collect::<String>(),
        ),
    ]
}

#[test]
fn every_form_gives_the_same_volume() {
    forms().iter().for_each(|bytes| assert_is(open_bytes("a.mha", bytes), &phantom()));
}

#[test]
fn a_header_size_is_passed_over() {
    let folder = Folder::new();
    folder.save("A.RAW", joined("12345", phantom().bytes()));
    for size in [5, -1] {
        let header = format!("{}HeaderSize = {size}\nElementDataFile = a.raw", phantom().metaimage_header());
        assert_is(open(&folder.save("a.mhd", header)), &phantom());
    }
}

#[test]
fn a_picture_is_one_slice_and_its_data_may_start_with_a_line_feed() {
    let header = "NDims = 2\nDimSize = 2 1\nElementSpacing = 3 2 1\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n";
    let placement = DAffine3::from_scale(DVec3::new(-3.0, -2.0, 2.0));
    assert_is(
        open_bytes("a.mha", joined(header, [10, 13])),
        &Phantom { size: [2, 1, 1], values: vec![10, 13], placement },
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    for (good, bad, message) in [
        ("NDims = 3\n", "", "no `NDims`"),
        ("MET_SHORT", "MET_STRING", "line 7: `ElementType`: expected one of MET_UCHAR"),
        ("MET_SHORT", "MET_INT", "it holds 120 bytes, but 5 × 4 × 3 voxels of int32 take 240"),
        ("Offset = ", "Offset ", "line 4: `Offset "),
    ] {
        let header = phantom().metaimage_header().replace(good, bad) + "ElementDataFile = LOCAL\n";
        assert_fails(open_bytes("a.mha", joined(header, phantom().bytes())), message);
    }
}
