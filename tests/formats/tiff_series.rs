//! Which pages of a TIFF make which series, channel and time step.

use std::path::Path;

use lampyr::formats::VolumeOptions;
use lampyr::glam::{DVec3, Vec3};

use crate::support::*;
use crate::write::tiff::{Page, file, numbered};

/// The values of this channel and time step.
fn image(path: &Path, [channel, frame]: [u32; 2]) -> Vec<f32> {
    let options = VolumeOptions { channel: Some(channel), frame: Some(frame), ..Default::default() };
    real_values(&open_with(path, options).unwrap().0)
}

/// How many slices, channels and time steps.
fn counts(path: &Path) -> [u64; 3] {
    let (volume, _) = open(path).unwrap();
    [volume.size().z.into(), volume.metadata().channel_count, volume.metadata().frame_count]
}

pub fn ome(images: &[(&str, &str)]) -> String {
    let image = |(index, (sizes, inner)): (usize, &(&str, &str))| {
        format!(r#"<Image Name="well {index}"><Pixels SizeX="1" SizeY="1" {sizes}>{inner}</Pixels></Image>"#)
    };
    format!(r#"<?xml version="1.0"?><OME>{}</OME>"#, images.iter().enumerate().map(image).collect::<String>())
}

#[test]
fn channels_and_time_steps_of_one_slice_are_not_depth() {
    let folder = Folder::new();
    for (description, expected) in [
        ("ImageJ=1\nimages=3\nframes=3".into(), [1, 1, 3]),
        (ome(&[(r#"SizeZ="1" SizeC="3" SizeT="1""#, "")]), [1, 3, 1]),
        (r#"{"shape": [3, 1, 1], "axes": "TYX"}"#.into(), [1, 1, 3]),
    ] {
        assert_eq!(counts(&folder.save("a.tif", numbered(0..3, description))), expected);
    }
    let (volume, notes) = open_bytes("a.tif", numbered(0..9, "ImageJ=1\nchannels=9\nspacing=1")).unwrap();
    assert_eq!(volume.size().z, 9);
    assert_says(notes.concat(), "taken for slices");
}

#[test]
fn pages_follow_the_order_that_the_file_states() {
    let folder = Folder::new();
    let sizes = r#"DimensionOrder="XYZCT" SizeZ="2" SizeC="2" SizeT="1""#;
    let scattered = r#"<TiffData IFD="3"/><TiffData FirstZ="1" IFD="2"/><TiffData FirstC="1" IFD="0" PlaneCount="2"/>"#;
    for (description, second_channel) in [
        ("ImageJ=1\nchannels=2\nslices=2".into(), [1.0, 3.0]),
        ("ImageJ=1\nchannels=2\nslices=2\norder=zct".into(), [2.0, 3.0]),
        (ome(&[(sizes, "<TiffData/>")]), [2.0, 3.0]),
        (ome(&[(sizes, scattered)]), [0.0, 1.0]),
    ] {
        assert_eq!(
            image(&folder.save("a.tif", numbered(0..4, &*description)), [2, 1]),
            second_channel,
            "{description}"
        );
    }
}

#[test]
fn channels_that_come_last_in_an_array_are_not_its_width() {
    let mut pages: Vec<_> =
        (0..4).map(|row| Page::new([2, 3], [0, 100, 1, 101, 2, 102].map(|value| value + 10 * row))).collect();
    pages[0] = pages[0].clone().described(r#"{"shape": [2, 2, 3, 2], "axes": "ZYXC"}"#);
    let folder = Folder::new();
    let path = folder.save("a.tif", file(&pages));
    assert_eq!(open(&path).unwrap().0.size().to_array(), [3, 2, 2]);
    assert_eq!(image(&path, [2, 1])[..5], [100.0, 101.0, 102.0, 110.0, 111.0]);
}

#[test]
fn omes_description_overrules_imagejs_and_names_the_channels() {
    let sizes = r#"SizeZ="1" SizeC="2" PhysicalSizeX="0.5" PhysicalSizeZ="2""#;
    let channels = r#"<Channel Name="DAPI &amp; more" Color="65535"/><Channel Color="-16776961"/>"#;
    let first = Page::new([1, 1], [0]).described(ome(&[(sizes, channels)])).described("ImageJ=1\nunit=cm\nspacing=9");
    let (volume, _) = open_bytes("a.tif", file(&[first, Page::new([1, 1], [1])])).unwrap();
    assert_eq!(
        (volume.world_from_voxel().matrix3 * DVec3::ONE, volume.unit()),
        (DVec3::new(0.5, 0.5, 2.0), Some("µm"))
    );
    let described: Vec<_> = volume.metadata().channels.iter().map(|own| (own.name.as_deref(), own.color)).collect();
    assert_eq!(described, [(Some("DAPI & more"), Some(Vec3::Z)), (None, Some(Vec3::X))]);
}

#[test]
fn a_description_in_latin_1_is_read() {
    let (volume, _) =
        open_bytes("a.tif", numbered(0..4, *b"ImageJ=1\nchannels=2\nslices=2\nunit=\xb5m\nmin=3\nmax=9")).unwrap();
    assert_eq!(
        (volume.size().z, volume.unit(), volume.metadata().channels[0].window),
        (2, Some("µm"), Some([3.0, 9.0]))
    );
}

#[test]
fn one_series_opens_and_the_others_are_listed() {
    let folder = Folder::new();
    let wells = ome(&[
        (r#"SizeZ="2""#, r#"<TiffData PlaneCount="2"/>"#),
        (r#"SizeZ="2""#, r#"<TiffData IFD="2" PlaneCount="2"/>"#),
    ]);
    let path = folder.save("a.tif", numbered(0..4, wells));
    let (volume, notes) = open(&path).unwrap();
    assert_eq!(real_values(&volume), [0.0, 1.0]);
    assert_says(notes.concat(), "the `series` option picks another: 2 (well 1, 2 pages)");
    let series = |name: &str| open_with(&path, VolumeOptions { series: Some(name.into()), ..Default::default() });
    assert_eq!(["2", "Well 1"].map(|name| real_values(&series(name).unwrap().0)), [[2.0, 3.0]; 2]);
    assert_fails(series("3"), "there is no series `3`");

    let sizes = [Page::new([1, 1], [9]), Page::new([2, 1], [1, 2]), Page::new([2, 1], [3, 4])];
    assert_eq!(real_values(&open_bytes("a.tif", file(&sizes)).unwrap().0), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn the_files_of_a_set_open_as_one() {
    let part = |time: u32| {
        format!(r#"<TiffData FirstT="{time}" PlaneCount="2"><UUID FileName="t{time}.tif">{time}</UUID></TiffData>"#)
    };
    let (folder, description) = (Folder::new(), ome(&[(r#"SizeZ="2" SizeT="2""#, &(part(0) + &part(1)))]));
    let first = folder.save("t0.tif", numbered(0..2, &*description));
    assert_eq!(counts(&first), [2, 1, 1]);
    assert_says(open(&first).unwrap().1.concat(), "t1.tif is missing");

    folder.save("set.companion.ome", &description);
    let second = folder.save("t1.tif", numbered(2..4, r#"<OME><BinaryOnly MetadataFile="set.companion.ome"/></OME>"#));
    for path in [first, second] {
        assert_eq!([image(&path, [1, 1]), image(&path, [1, 2])], [[0.0, 1.0], [2.0, 3.0]]);
    }
}

#[test]
fn a_stack_that_stops_early_keeps_what_is_whole() {
    let folder = Folder::new();
    for (pages, expected) in [(15, [3, 2, 2]), (5, [2, 2, 1])] {
        let path = folder.save("a.tif", numbered(0..pages, "ImageJ=1\nimages=24\nchannels=2\nslices=3\nframes=4"));
        assert_eq!(counts(&path), expected);
        assert_says(open(&path).unwrap().1.concat(), &format!("ends after {pages} of its 24 pages"));
    }
}

#[test]
fn slices_may_follow_the_only_page_that_is_listed() {
    for description in ["ImageJ=1\nimages=3\nslices=3", r#"{"shape": [3, 1, 1], "truncated": true}"#] {
        let bytes = joined(numbered([7], description), [8, 9]);
        assert_eq!(real_values(&open_bytes("a.tif", bytes).unwrap().0), [7.0, 8.0, 9.0]);
    }
}
