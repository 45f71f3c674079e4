//! NRRD.

use std::io::Read;

use lampyr::data::Voxels;
use lampyr::glam::{DAffine3, DVec3};

use crate::support::*;

fn header() -> String {
    phantom().nrrd_header("RAS", [1.0; 3])
}

/// The phantom in each encoding, after the header's line for it.
pub fn encodings() -> Vec<Vec<u8>> {
    let (phantom, mut bzip2) = (phantom(), Vec::new());
    bzip2::read::BzEncoder::new(&phantom.bytes()[..], bzip2::Compression::fast()).read_to_end(&mut bzip2).unwrap();
    let swapped: Vec<_> = phantom.values.iter().flat_map(|value| value.to_be_bytes()).collect();
    let with = |encoding: &str, data: &[u8]| joined(header().replace("raw", encoding) + "\n", data);
    vec![
        with("gzip\nendian: big", &gzip(&swapped)),
        with("bz2", &bzip2),
        with("ASCII", phantom.values.iter().map(|value| format!("{value}\n")).collect::<String>().as_bytes()),
        with("hex", phantom.bytes().iter().map(|byte| format!("{byte:02x} ")).collect::<String>().as_bytes()),
        with("raw\nline skip: 2\nbyte skip: 3", &joined("one\ntwo\nxyz", phantom.bytes())),
        with("raw\nbyteskip: -1", &joined("anything", phantom.bytes())),
        with("gzip\nline skip: 1\nbyte skip: 3", &joined("one\n", gzip(&joined("xyz", phantom.bytes())))),
        with("gzip\nbyte skip: -1", &gzip(&joined("anything", phantom.bytes()))),
        joined(format!("\u{feff}{}\n", header()).replace('\n', "\r\n"), phantom.bytes()),
    ]
}

#[test]
fn every_encoding_and_skip_gives_the_same_voxels() {
    encodings().iter().for_each(|bytes| assert_is(open_bytes("a.nrrd", bytes), &phantom()));
}

#[test]
fn every_space_comes_to_ras() {
    for (space, signs) in [
        ("right-anterior-superior", [1.0; 3]),
        ("LAS", [-1.0, 1.0, 1.0]),
        ("lps", [-1.0, -1.0, 1.0]),
        ("3D-left-handed", [1.0, 1.0, -1.0]),
    ] {
        assert_is(
            open_bytes("a.nrrd", joined(phantom().nrrd_header(space, signs) + "\n", phantom().bytes())),
            &phantom(),
        );
    }
}

#[test]
fn a_detached_header_finds_one_file_a_list_or_a_pattern() {
    let (folder, bytes) = (Folder::new(), phantom().bytes());
    folder.save("data/the voxels.raw", &bytes);
    (0..3).for_each(|z| _ = folder.save(&format!("s{:02}.raw", 9 - 2 * z), &bytes[40 * z..][..40]));
    for name in ["data\\the voxels.raw", "LIST\ns09.raw\ns07.raw\ns05.raw\n", "s%02d.raw 9 5 -2"] {
        assert_is(open(&folder.save("a.nhdr", format!("{}data file: {name}", header()))), &phantom());
    }
    (0..3).for_each(|z| _ = folder.save(&format!("t{z}.raw"), &bytes[40 * z..][..40]));
    assert_is(open(&folder.save("a.nhdr", header() + "data file: t%d.raw 0 2")), &phantom());
    assert_fails(open(&folder.save("a.nhdr", header() + "data file: gone.raw")), "gone.raw: there is no such file");
}

#[test]
fn a_none_axis_anywhere_holds_frames() {
    let (folder, first) = (Folder::new(), phantom());
    let second = Phantom { values: first.values.iter().map(|value| value + 1).collect(), ..phantom() };
    for (position, run) in [2, 10, 40, 120].into_iter().enumerate() {
        let insert = |line: &str, word| {
            let (name, value) = line.split_once(": ").unwrap();
            let mut words: Vec<_> = value.split(' ').collect();
            words.insert(position, word);
            format!("{name}: {}\n", words.join(" "))
        };
        let line = |line: &str| match line {
            _ if line.starts_with("sizes") => insert(line, "2"),
            _ if line.starts_with("space directions") => insert(line, "none"),
            _ => line.replace("dimension: 3", "dimension: 4") + "\n",
        };
        let data: Vec<u8> =
            first.bytes().chunks(run).zip(second.bytes().chunks(run)).flat_map(|(a, b)| joined(a, b)).collect();
        let path = folder.save("a.nrrd", joined(header().lines().map(line).collect::<String>() + "\n", data));
        let noun = if position == 0 { "channel" } else { "frame" };
        assert_says(assert_holds(open(&path), &first), &format!("{noun} 1 of 2"));
        assert_is(open_frame(&path, 2), &second);
        assert_fails(open_frame(&path, 3), &format!("there is no {noun} 3: the file has 2"));
    }
}

#[test]
fn without_directions_the_spacings_and_kinds_serve() {
    let text = "NRRD0001\ntype: double\ndimension: 3\nsizes: 2 2 1\nkinds: vector domain domain\nspacings: nan 2 4\n\
        axis mins: nan 10 0\nencoding: text\n\n1.5 9 nan 9";
    let (volume, _) = open_bytes("a.nrrd", text).unwrap();
    assert_placed(
        &volume,
        DAffine3::from_translation(DVec3::new(11.0, 2.0, 0.0)) * DAffine3::from_scale(DVec3::new(2.0, 4.0, 2.0)),
    );
    assert!(matches!(volume.voxels(), Voxels::F32(values) if values[0] == 1.5 && values[1].is_nan()));
    assert_eq!((volume.range(), volume.is_ras()), ([1.5; 2], false));
}

#[test]
fn faults_name_their_line_and_cause() {
    for (good, bad, message) in [
        ("NRRD0004", "ply", "a.nrrd: this is not a NRRD file"),
        ("short", "block", "line 3: `type`: expected one of uint8, int8"),
        ("5 4 3", "5 4", "line 6: `sizes`: expected 3 whole numbers"),
        ("5 4 3", "5 4 4", "it holds 120 bytes, but 5 × 4 × 4 voxels of int16 take 160"),
        ("5 4 3", "5000 4000 3000", "from 1 to 4294967296 voxels"),
        ("endian: little\n", "", "no `endian`"),
        ("raw", "gzip", "damaged or cut short"),
        ("raw", "raw\nbyte skip: -5", "line 10: `byte skip`"),
        ("directions: (", "directions: (x", "line 7: `space directions`"),
    ] {
        assert_fails(open_bytes("a.nrrd", joined(header().replace(good, bad) + "\n", phantom().bytes())), message);
    }
    assert_fails(open_bytes("a.nrrd", ""), "the file is empty");
}

#[test]
fn the_unnamed_space_of_itks_time_series_is_lps() {
    let text = "NRRD0004\ntype: short\ndimension: 4\nspace dimension: 4\nsizes: 1 1 1 2\nencoding: text\n\
        space directions: (2,0,0,0) (0,3,0,0) (0,0,4,0) (0,0,0,1)\nspace origin: (0,0,0,0)\n\n7 8";
    let placement = DAffine3::from_scale(DVec3::new(-2.0, -3.0, 4.0));
    let first = Phantom { size: [1; 3], values: vec![7], placement };
    assert_says(assert_holds(open_bytes("a.nrrd", text), &first), "taken for LPS");
}

#[test]
fn a_missing_spacing_is_said() {
    let nrrd = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1 1 2\nencoding: raw\n\nab";
    let metaimage = "NDims = 3\nDimSize = 1 1 2\nElementType = MET_UCHAR\nElementDataFile = LOCAL\nab";
    for (name, text) in [("a.nrrd", nrrd), ("a.mha", metaimage)] {
        assert_says(open_bytes(name, text).unwrap().1.concat(), "gives no spacing");
    }
}

#[test]
fn values_that_float32_cannot_hold_are_said() {
    let open = |kind: &str, values: &str| {
        open_bytes("a.nrrd", format!("NRRD0004\ntype: {kind}\ndimension: 1\nsizes: 4\nencoding: text\n\n{values}"))
    };
    let (volume, notes) = open("double", "2 1e300 -1e39 inf").unwrap();
    assert_eq!(real_values(&volume), [2.0, f32::INFINITY, f32::NEG_INFINITY, f32::INFINITY]);
    assert_eq!(volume.range(), [2.0; 2]);
    assert_says(notes.concat(), "values beyond ±3.4e38 become infinite, 2 in all");
    assert_says(open("double", "0 1e-50 3e-50 nan").unwrap().1.concat(), "fade to zero, 2 in all");
    assert!(open("double", "0 1e-50 3e38 nan").unwrap().1.is_empty());
    assert_fails(open("float", "0 1e300 0 0"), "line 7: 1e300 is not a value of float32");
}

#[test]
fn each_axis_has_its_own_unit_and_a_patients_become_millimetres() {
    let directions = "space: RAS\nspace directions: (500,0,0) (0,500,0) (0,0,2)\nspace units:";
    for (fields, spacing, unit) in [
        (r#"spacings: 500 500 2\nunits: "nm" "nm" "um""#.replace("\\n", "\n"), [500.0, 500.0, 2000.0], "nm"),
        (format!(r#"{directions} "micrometer" "microns" "mm""#), [0.5, 0.5, 2.0], "mm"),
        (format!(r#"{directions} "cubit" "cubit" "cubit""#), [500.0, 500.0, 2.0], "cubit"),
    ] {
        let text = format!("NRRD0005\ntype: uint8\ndimension: 3\nsizes: 1 1 1\n{fields}\nencoding: text\n\n7\n");
        let (volume, notes) = open_bytes("a.nrrd", text).unwrap();
        let found = volume.world_from_voxel().matrix3 * lampyr::glam::DVec3::ONE;
        assert!(found.abs_diff_eq(spacing.into(), 1e-9), "{found}");
        assert_eq!((volume.unit(), notes.len()), (Some(unit), usize::from(unit == "cubit")));
    }
}
