//! DICOM as particular makers, modalities and converters write it.

use std::io::Write;

use lampyr::formats::VolumeOptions;
use lampyr::glam::{DAffine3, DVec3};

use crate::dicom::{folder_of, multi_frame};
use crate::support::*;
use crate::write::dicom::*;

const ROWS: u32 = 0x0028_0010;
const COLUMNS: u32 = 0x0028_0011;
const SPACING_BETWEEN_SLICES: u32 = 0x0018_0088;

fn binary(bytes: &[u8]) -> Value {
    Value::Words(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect())
}

fn double(number: f64) -> Value {
    binary(&number.to_le_bytes())
}

fn inside(sequence: u32, tag: u32, value: Value) -> impl FnOnce(Elements) -> Elements {
    move |parent| parent.with(sequence, Value::Sequence(vec![Elements::default().with(tag, value)]))
}

/// The three slices of `phantom` as the tiles of one picture, two by two.
fn tiled(phantom: &Phantom) -> Elements {
    let [columns, rows, _] = phantom.size;
    let pixel = |at: usize| {
        let (x, y) = (at % (2 * columns), at / (2 * columns));
        let z = y / rows * 2 + x / columns;
        phantom.values.get((z * rows + y % rows) * columns + x % columns).copied().unwrap_or(0)
    };
    Elements::slice(phantom, 0)
        .with(ROWS, Value::Words(vec![2 * rows as i16]))
        .with(COLUMNS, Value::Words(vec![2 * columns as i16]))
        .with(PIXELS, Value::Words((0..4 * columns * rows).map(pixel).collect()))
}

/// One field of Siemens' private header.
fn siemens_field(name: &str, numbers: &[f64]) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let item = |number: &f64| [words(&[16, 16, 77, 16]), format!("{number:\0<16.8}").into()].concat();
    let items = numbers.iter().flat_map(item).collect();
    [format!("{name:\0<64}").into(), words(&[1, 0, 0, numbers.len() as u32, 77]), items].concat()
}

pub fn siemens_mosaic(phantom: &Phantom) -> Elements {
    let ([x, y, step, origin], [columns, rows, _]) = (phantom.lps(), phantom.size);
    let header = [
        b"SV10\x04\x03\x02\x01".into(),
        siemens_field("NumberOfImagesInMosaic", &[3.0]),
        siemens_field("SliceNormalVector", &step.normalize().to_array()),
    ];
    tiled(phantom)
        .with(0x0008_0008, text("ORIGINAL\\PRIMARY\\M\\MOSAIC"))
        .with(SPACING_BETWEEN_SLICES, decimals([step.length()]))
        .with(POSITION, decimals((origin - (x * columns as f64 + y * rows as f64) / 2.0).to_array()))
        .with(0x0029_1010, binary(&header.concat()))
}

pub fn deflated(elements: &Elements) -> Vec<u8> {
    let start = Elements::default().file("1.2.840.10008.1.2.1.99");
    let mut file = flate2::write::DeflateEncoder::new(start, flate2::Compression::default());
    file.write_all(&elements.bytes(EXPLICIT)).unwrap();
    file.finish().unwrap()
}

#[test]
fn a_siemens_mosaic_is_cut_into_its_slices_in_either_order() {
    assert_is(open_bytes("a.dcm", siemens_mosaic(&phantom()).file(EXPLICIT)), &phantom());
    let from_last = DAffine3::from_translation(DVec3::Z * 2.0) * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
    let values = phantom().values.chunks(20).rev().flatten().copied().collect();
    let descending = Phantom { values, placement: phantom().placement * from_last, ..phantom() };
    assert_is(open_bytes("a.dcm", siemens_mosaic(&descending).file(EXPLICIT)), &phantom());

    let mut anonymized = siemens_mosaic(&phantom());
    anonymized.0.remove(&0x0029_1010);
    assert_fails(open_bytes("a.dcm", anonymized.file(EXPLICIT)), "this is a Siemens mosaic");
    let counted = |count| anonymized.clone().with(0x0019_100A, Value::Words(vec![count])).file(EXPLICIT);
    assert_is(open_bytes("a.dcm", counted(3)), &phantom());
    assert_fails(open_bytes("a.dcm", counted(5)), "10 × 8 pixels cannot be a mosaic of 5 slices");
}

#[test]
fn a_united_imaging_mosaic_places_each_tile() {
    let tile = |z| Elements::default().with(POSITION, Elements::slice(&phantom(), z).0[&POSITION].clone());
    let file = tiled(&phantom())
        .with(0x0008_0070, text("UIH"))
        .with(0x0065_1050, text(3))
        .with(0x0065_1051, Value::Sequence((0..3).map(tile).collect()));
    assert_is(open_bytes("a.dcm", file.file(EXPLICIT)), &phantom());
}

#[test]
fn deflated_files_open_as_plain_ones() {
    assert_is(open(&folder_of(&phantom(), |slice, _| deflated(&slice)).path()), &phantom());
    assert_is(open_bytes("a.dcm", deflated(&multi_frame(&phantom()))), &phantom());
}

#[test]
fn b_values_are_never_mixed_in_a_frame() {
    let (folder, weighted) = (Folder::new(), Phantom { values: vec![5; 60], ..phantom() });
    for z in 0..3 {
        for (scan, b_value, number) in [(&phantom(), 0.0, z % 2), (&weighted, 1000.0, 1 - z % 2)] {
            let slice = Elements::slice(scan, z).with(0x0018_9087, double(b_value)).with(0x0020_0013, text(number));
            folder.save(&format!("{b_value}-{z}"), slice.file(EXPLICIT));
        }
    }
    assert_is(open_frame(&folder.path(), 1), &phantom());
    assert_is(open_frame(&folder.path(), 2), &weighted);
}

#[test]
fn an_enhanced_files_own_indices_order_its_times() {
    let later = Phantom { values: vec![5; 60], ..phantom() };
    let stored = [(0, 2u32), (0, 1), (1, 1), (1, 2), (2, 2), (2, 1)];
    let group = |(z, time): (usize, u32)| {
        let placed = inside(0x0020_9113, POSITION, Elements::slice(&phantom(), z).0[&POSITION].clone());
        inside(0x0020_9111, 0x0020_9157, binary(&time.to_le_bytes()))(placed(Elements::default()))
    };
    let pixels = |(z, time): (usize, u32)| [&phantom(), &later][time as usize - 1].values[z * 20..][..20].to_vec();
    let file = multi_frame(&phantom())
        .with(0x0028_0008, text(6))
        .with(0x5200_9230, Value::Sequence(stored.map(group).into()))
        .with(PIXELS, Value::Words(stored.map(pixels).concat()));
    let folder = Folder::new();
    let path = folder.save("a.dcm", file.file(EXPLICIT));
    assert_is(open_frame(&path, 1), &phantom());
    assert_is(open_frame(&path, 2), &later);
}

#[test]
fn slices_with_one_position_go_by_their_locations() {
    let first = Elements::slice(&phantom(), 0).0[&POSITION].clone();
    let folder = folder_of(&phantom(), |slice, z| {
        slice.with(POSITION, first.clone()).with(0x0020_1041, text(40 + 2 * z)).file(EXPLICIT)
    });
    assert_says(assert_holds(open(&folder.path()), &phantom()), "they go by `SliceLocation`");
}

#[test]
fn nuclear_medicine_frames_are_views_unless_they_are_numbered_as_slices() {
    let file = |vector: u32, numbers: Vec<i16>, pixels: Vec<i16>| {
        Elements::slice(&phantom(), 0)
            .with(0x0008_0060, text("NM"))
            .with(SPACING_BETWEEN_SLICES, text(2))
            .with(0x0028_0008, text(numbers.len()))
            .with(0x0028_0009, Value::Words(vec![0x54, vector as i16]))
            .with(vector, Value::Words(numbers))
            .with(PIXELS, Value::Words(pixels))
    };
    let views = file(0x0054_0090, vec![1, 2, 3], phantom().values);
    let (view, notes) = open_bytes("a.dcm", views.file(EXPLICIT)).unwrap();
    assert_eq!(real_values(&view), floats(&phantom().values[..20]));
    assert_says(notes.concat(), "frame 1 of 3");

    let gated = file(0x0054_0080, vec![1, 2, 3, 1, 2, 3], [vec![5; 60], phantom().values].concat())
        .with(0x0054_0070, Value::Words(vec![2, 2, 2, 1, 1, 1]));
    assert_says(assert_holds(open_bytes("a.dcm", gated.file(EXPLICIT)), &phantom()), "frame 1 of 2");
}

#[test]
fn a_real_world_mapping_applies_where_no_rescale_does() {
    let mapping = Elements::default().with(0x0040_9224, double(3.0)).with(0x0040_9225, double(0.5));
    let slice = Elements::slice(&phantom(), 0).with(0x0040_9096, Value::Sequence(vec![mapping]));
    let rescale = |slice: &Elements| open_bytes("a.dcm", slice.file(EXPLICIT)).unwrap().0.rescale();
    assert_eq!(rescale(&slice), [0.5, 3.0]);
    assert_eq!(rescale(&slice.with(0x0028_1053, text(2))), [2.0, 0.0]);
}

#[test]
fn pixels_with_no_spacing_keep_their_aspect() {
    let mut slice = Elements::slice(&phantom(), 0).with(0x0028_0034, text("3\\2"));
    slice.0.remove(&0x0028_0030);
    let steps = open_bytes("a.dcm", slice.file(EXPLICIT)).unwrap().0.world_from_voxel().matrix3;
    assert!((steps.y_axis.length() / steps.x_axis.length() - 1.5).abs() < 1e-9);
}

#[test]
fn a_series_is_named_in_its_own_character_set() {
    for (set, bytes, name) in
        [("ISO_IR 100", &b"SCH\xC4DEL "[..], "schädel"), ("ISO_IR 144", b"\xDC\xDE\xD7\xD3", "мозг")]
    {
        let named = |slice: Elements, _| slice.with(0x0008_0005, text(set)).with(0x0008_103E, binary(bytes));
        let folder = folder_of(&phantom(), |slice, z| named(slice, z).file(EXPLICIT));
        let options = VolumeOptions { series: Some(name.into()), ..Default::default() };
        assert_is(open_with(&folder.path(), options), &phantom());
    }
}
