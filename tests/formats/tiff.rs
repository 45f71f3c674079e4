//! TIFF stacks.

use lampyr::formats::VolumeOptions;
use lampyr::glam::{DAffine3, DVec3};

use crate::support::*;

fn spaced(spacing: [f64; 3], phantom: Phantom) -> Phantom {
    Phantom { placement: DAffine3::from_scale(DVec3::from(spacing)), ..phantom }
}

#[test]
fn pages_are_slices_with_the_spacing_that_is_described_or_given() {
    let imagej = "ImageJ=1.54\nimages=3\nslices=3\nunit=um\nspacing=1.5\n";
    assert_is(open_bytes("a.tif", phantom().tiff(imagej)), &spaced([0.25, 0.5, 1.5], phantom()));
    let ome = r#"<OME><Pixels SizeZ="3" PhysicalSizeX="2" PhysicalSizeY="3" PhysicalSizeZ="4"/></OME>"#;
    assert_is(open_bytes("a.ome.tiff", phantom().tiff(ome)), &spaced([2.0, 3.0, 4.0], phantom()));

    let folder = Folder::new();
    let plain = folder.save("a.tif", phantom().tiff("a stack"));
    assert_says(assert_holds(open(&plain), &spaced([1.0, 2.0, 1.0], phantom())), "the `spacing` option");
    let options = VolumeOptions { spacing: Some([7.0, 8.0, 9.0]), ..Default::default() };
    assert_is(open_with(&plain, options), &spaced([7.0, 8.0, 9.0], phantom()));
}

#[test]
fn a_hyperstacks_channels_are_frames_and_not_slices() {
    let (folder, all) = (Folder::new(), Phantom::new([5, 4, 6]));
    let path = folder.save("a.tif", all.tiff("ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nspacing=1\n"));
    let values = all.values.chunks(20).skip(1).step_by(2).flatten().copied().collect();
    assert_is(open_frame(&path, 2), &spaced([0.25, 0.5, 1.0], Phantom { values, ..phantom() }));
}

#[test]
fn a_stack_that_is_cut_short_is_refused() {
    let whole = phantom().tiff("a stack");
    assert_fails(open_bytes("a.tif", &whole[..whole.len() - 40]), "page 3: the file is cut short");
    assert_fails(open_bytes("a.tif", "not a picture"), "cannot be read as TIFF");
}

#[test]
fn axes_in_different_units_come_to_that_of_x() {
    let imagej = "ImageJ=1.54\nunit=um\nzunit=nm\nspacing=1500\n";
    let ome = r#"<Pixels PhysicalSizeX="250" PhysicalSizeXUnit="nm" PhysicalSizeY="0.5" PhysicalSizeZ="1.5"/>"#;
    for (description, spacing) in [(imagej, [0.25, 0.5, 1.5]), (ome, [250.0, 500.0, 1500.0])] {
        assert_is(open_bytes("a.tif", phantom().tiff(description)), &spaced(spacing, phantom()));
    }
}

#[test]
fn imagejs_calibration_gives_the_real_values() {
    let stored = phantom().tiff("ImageJ=1.54\nspacing=1\ncf=0\nc0=-1000.0\nc1=2.0\n");
    let values = phantom().values.iter().map(|value| 2 * value - 1000).collect();
    assert_is(open_bytes("a.tif", stored), &spaced([0.25, 0.5, 1.0], Phantom { values, ..phantom() }));
}

#[test]
fn a_saved_arrays_further_axes_are_frames() {
    let all = Phantom::new([5, 4, 6]);
    for (description, pages) in
        [(r#"{"shape": [2, 3, 4, 5]}"#, [3, 4, 5]), (r#"{"shape": [3, 2, 4, 5], "axes": "ZCYX"}"#, [1, 3, 5])]
    {
        let (volume, _) = open_frame(&Folder::new().save("a.tif", all.tiff(description)), 2).unwrap();
        assert_eq!(real_values(&volume), floats(&pages.map(|page| &all.values[20 * page..][..20]).concat()));
    }
}

#[test]
fn showing_zero_as_white_does_not_change_the_values() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder.new_image::<tiff::encoder::colortype::Gray16>(2, 1).unwrap();
    page.encoder().write_tag(tiff::tags::Tag::PhotometricInterpretation, 0u16).unwrap();
    page.write_data(&[3, 900]).unwrap();
    assert_eq!(real_values(&open_bytes("a.tif", bytes.into_inner()).unwrap().0), [3.0, 900.0]);
}

#[test]
fn a_frame_of_a_compressed_hyperstack_in_colour_is_one_channel_of_some_pages() {
    use tiff::encoder::{Compression, TiffEncoder, colortype};
    let folder = Folder::new();
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(Compression::Lzw);
    for number in 0..2 * 17 * 3 {
        let mut page = encoder.new_image::<colortype::RGB16>(4, 1).unwrap();
        page.encoder().write_tag(tiff::tags::Tag::ImageDescription, "channels=2\nslices=17\nframes=3").unwrap();
        page.write_data(&(0..12).map(|sample| 100 * number + sample).collect::<Vec<_>>()).unwrap();
    }
    let path = folder.save("a.tif", bytes.into_inner());
    // Green, of the second channel, at the third time.
    let (volume, _) =
        open_with(&path, VolumeOptions { channel: Some(1 + 1 + 3), frame: Some(3), ..Default::default() }).unwrap();
    let (by_number, _) =
        open_with(&path, VolumeOptions { image: Some(1 + 1 + 3 + 2 * 6), ..Default::default() }).unwrap();
    assert_eq!(by_number.voxels(), volume.voxels());
    let expected = (0..17u16).flat_map(|z| [1, 4, 7, 10].map(|sample| 100 * (1 + 2 * z + 2 * 34) + sample));
    assert_eq!(real_values(&volume), floats(&expected.collect::<Vec<_>>()));
}
