//! DICOM.

use std::collections::BTreeMap;

use lampyr::data::Voxels;
use lampyr::formats::VolumeOptions;
use lampyr::glam::{DAffine3, DVec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::*;
use crate::write::dicom::*;
use crate::write::zip::zip;

const SLOPE: u32 = 0x0028_1053;
const INTERCEPT: u32 = 0x0028_1052;

/// A file for each slice, with no extension, named against their order.
pub fn folder_of(phantom: &Phantom, file: impl Fn(Elements, usize) -> Vec<u8>) -> Folder {
    let folder = Folder::new();
    (0..phantom.size[2])
        .for_each(|z| _ = folder.save(&format!("study/scan/I{}", 90 - z), file(Elements::slice(phantom, z), z)));
    folder
}

fn plain_folder(phantom: &Phantom) -> Folder {
    folder_of(phantom, |slice, _| slice.file(EXPLICIT))
}

/// A slice with runs and jumps as other encoders pack it, each with the values that their own decoders give.
///
/// They are CharLS; OpenJPEG, less 1000; libjpeg-turbo, with a point transform of 2; and Thomas Richter's libjpeg, with
/// an error of up to 3. The last two restart every two rows.
pub fn foreign_slices() -> [(Vec<u8>, Vec<i16>); 4] {
    const JPEG_LS: &str = "ffd8fff7000b100006000801011100fff8000d01ffff0012004301140040ffda00080101000000004c7801004010002e\
        3cb7dfc00f0cc0f9c0dbbc78fa4f895dd37806334a0cdcfd0002cfdd1024fa5080ffd9";
    const JPEG_2000: &str = "ff4fff5100290000000000080000000600000000000000000000000800000006000000000000000000018f0101\
        ff52000c00000001000004040001ff5c00044080ff90000a00000000004c0001ff93c1fe0e802e17118277140d40f3f0b79c2e6ba04ac0\
        c38012931e3a77722cd6022bf143deda31dc30f5bee00dfbdaf370a9d1012f7c710d7ced3881c529bfffd9";
    const LOSSLESS: &str = "ffd8ffe000104a46494600010100000100010000ffc3000b0c0006000801011100ffc4001900010101010101000000000000\
        000000000009070a0806ffdd00040010ffda00080101000600028301eced9b78054ca75ccdff00ffd08301f6d63ad003abc8\
        13a47fffd18301d3f4cd9be0d13d6d403fffd9";
    const NEAR_LOSSLESS: &str = "ffd8ffdd00040002fff8000d010fff001b005201290040ffee000e41646f626500640000000000fff7000b0c000600080100\
        1100ffda00080100000300003708900000000013a804c930f000000700001e00000f00ffd03708900000000c0000002e3661\
        e0000009800000005400d0ffd13708900000000016e400001e3221e07800b80190ffd9";
    const NEAR_JUMPS: [i16; 18] =
        [924, 1330, 1814, 2254, 3255, 322, 315, 1911, 3571, 3115, 1302, 3557, 2653, 1428, 279, 2926, 2289, 1735];
    let near = |at: usize| if at % 8 < 5 { 98 } else { NEAR_JUMPS[at / 8 * 3 + at % 8 - 5] };
    let slice = |syntax: &str, packed, value: &dyn Fn(usize) -> i16| {
        let slice = Elements::slice(&Phantom::new([8, 6, 1]), 0).packed(|_| vec![unhex(packed)]);
        (slice.file(&format!("{IMPLICIT}.{syntax}")), (0..48).map(value).collect())
    };
    [
        slice("4.80", JPEG_LS, &runs_and_jumps),
        slice("4.90", JPEG_2000, &|at| runs_and_jumps(at) - 1000),
        slice("4.57", LOSSLESS, &|at| runs_and_jumps(at) & !3),
        slice("4.81", NEAR_LOSSLESS, &near),
    ]
}

/// A picture of 8 × 6.
pub fn runs_and_jumps(at: usize) -> i16 {
    if at % 8 < 5 { 100 } else { (at * at * 37 % 4000) as i16 }
}

/// The phantom's slices among other files, with names that would lead out of a folder.
pub fn zipped(phantom: &Phantom) -> Vec<u8> {
    let slices =
        (0..phantom.size[2]).map(|z| (format!("../scan\\I{}", 90 - z), Elements::slice(phantom, z).file(EXPLICIT)));
    zip(slices.chain([("notes.txt".into(), "not a scan".into()), ("empty/".into(), Vec::new())]))
}

/// The whole phantom in one enhanced file, its frames from last to first.
pub fn multi_frame(phantom: &Phantom) -> Elements {
    let mut file = Elements::slice(phantom, 0);
    let mut group = |sequence: u32, tag: u32| {
        (sequence, Value::Sequence(vec![Elements::default().with(tag, file.0.remove(&tag).unwrap())]))
    };
    let shared = Elements(BTreeMap::from([group(0x0020_9116, ORIENTATION), group(0x0028_9110, 0x0028_0030)]));
    let placed = |z| {
        let position = Elements::default().with(POSITION, Elements::slice(phantom, z).0[&POSITION].clone());
        Elements::default().with(0x0020_9113, Value::Sequence(vec![position]))
    };
    let pixels = phantom.values.chunks(phantom.size[0] * phantom.size[1]).rev().flatten().copied().collect();
    file.with(0x0028_0008, text(phantom.size[2]))
        .with(0x5200_9229, Value::Sequence(vec![shared]))
        .with(0x5200_9230, Value::Sequence((0..phantom.size[2]).rev().map(placed).collect()))
        .with(PIXELS, Value::Words(pixels))
}

#[test]
fn a_folder_or_any_slice_opens_among_stray_files_and_copies() {
    let folder = plain_folder(&phantom());
    folder.save("study/scan/notes.txt", "not a scan");
    folder.save("study/empty", "");
    folder.save("study/scan/I89 copy", Elements::slice(&phantom(), 1).file(EXPLICIT));
    let index = folder.save("DICOMDIR", Elements::default().with(0x0004_1130, text("index")).file(EXPLICIT));
    for path in [folder.path(), folder.path().join("study/scan/I89"), index] {
        assert_is(open(&path), &phantom());
    }
    assert_fails(open(Folder::new().save("a/b.txt", "").parent().unwrap()), "holds no DICOM images");
    assert_fails(open(Folder::new().save("a/scan.zip", "").parent().unwrap()), "scan.zip; unzip it");
}

#[test]
fn every_transfer_syntax_gives_the_same_volume() {
    let check = |file: &dyn Fn(Elements) -> Vec<u8>| {
        assert_is(open(&folder_of(&phantom(), |slice, _| file(slice)).path()), &phantom())
    };
    check(&|slice| slice.file(IMPLICIT));
    check(&|slice| slice.file(BIG_ENDIAN));
    check(&|slice| slice.bytes(IMPLICIT));
    check(&|slice| joined(Elements::default().file(EXPLICIT), slice.bytes(IMPLICIT)));
    check(&|slice| slice.packed(|pixels| vec![rle(pixels)]).file(RLE));
    for (predictor, interval) in (1..=7).flat_map(|predictor| [(predictor, 4), (predictor, 3)]) {
        let fragments =
            |pixels: &[i16]| lossless_jpeg(pixels, 5, predictor, interval).chunks(30).map(Vec::from).collect();
        check(&|slice| slice.packed(fragments).file(LOSSLESS_JPEG));
    }
    for (file, values) in foreign_slices() {
        assert_eq!(open_bytes("slice", file).unwrap().0.voxels(), &Voxels::I16(values));
    }
}

#[test]
fn a_multi_frame_file_is_ordered_by_its_frames_positions() {
    let file = multi_frame(&phantom());
    assert_is(open_bytes("a.dcm", file.file(IMPLICIT)), &phantom());
    let split = |frame: &[i16]| lossless_jpeg(frame, 5, 1, 4).chunks(40).map(Vec::from).collect::<Vec<_>>();
    let packed = file.packed(|pixels| pixels.chunks(20).flat_map(split).collect());
    assert_is(open_bytes("a.dcm", packed.file(LOSSLESS_JPEG)), &phantom());
}

#[test]
fn the_largest_series_opens_and_the_others_are_listed_and_selectable() {
    let (folder, small) = (plain_folder(&phantom()), Phantom::new([3, 3, 2]));
    let scout = Elements::slice(&phantom(), 0).with(ORIENTATION, decimals([1.0, 0.0, 0.0, 0.0, 0.0, -1.0]));
    folder.save("study/scan/scout", scout.file(EXPLICIT));
    let other = |z| {
        Elements::slice(&small, z)
            .with(SERIES_UID, text("1.9"))
            .with(SERIES_NUMBER, text(7))
            .with(0x0008_103E, text("Bone"))
    };
    let files = [0, 1].map(|z| folder.save(&format!("study/scan/B{z}"), other(z).file(EXPLICIT)));

    let listing =
        "series 2 (CT, 5 × 4 × 3); the `series` option picks another: 7 (CT Bone, 3 × 3 × 2), 2-2 (CT, 5 × 4 × 1).";
    assert_says(assert_holds(open(&folder.path()), &phantom()), listing);
    assert_says(assert_holds(open(&files[1]), &small), "opens as series 7");
    let pick =
        |name: &str| open_with(&folder.path(), VolumeOptions { series: Some(name.into()), ..Default::default() });
    ["7", "1.9", "bone"].into_iter().for_each(|name| assert_is(pick(name), &small));
    assert_eq!(pick("2-2").unwrap().0.size().z, 1);
    assert_fails(pick("8"), "there is no series `8`; there are 2 (CT");
}

#[test]
fn each_slice_is_rescaled_by_its_own_numbers() {
    for step in [0, 1] {
        let rescaled = |slice: Elements, z: usize| {
            slice.with(SLOPE, text(2 + step * z)).with(INTERCEPT, text("-1024,5")).file(EXPLICIT)
        };
        let (volume, _) = open(&folder_of(&phantom(), rescaled).path()).unwrap();
        let real = |(at, stored): (usize, f32)| stored * (2 + step * (at / 20)) as f32 - 1024.5;
        assert_eq!(
            real_values(&volume),
            floats(&phantom().values).into_iter().enumerate().map(real).collect::<Vec<_>>()
        );
        assert_eq!(matches!(volume.voxels(), Voxels::I16(_)), step == 0);
    }
}

/// The real values of one row of 12-bit `stored` ones, and the notes.
fn row(stored: [i16; 4], is_signed: bool, change: impl Fn(Elements) -> Elements) -> (Vec<f32>, String) {
    let slice = Elements::slice(&Phantom { values: stored.into(), ..Phantom::new([4, 1, 1]) }, 0);
    let slice = slice.with(0x0028_0101, Value::Words(vec![12])).with(0x0028_0103, Value::Words(vec![is_signed.into()]));
    let (volume, notes) = open_bytes("a.dcm", change(slice).file(EXPLICIT)).unwrap();
    (real_values(&volume), notes.concat())
}

pub fn monochrome_1(slice: Elements, modality: &str) -> Elements {
    slice.with(0x0028_0004, text("MONOCHROME1")).with(0x0008_0060, text(modality))
}

pub fn with_table(slice: Elements, sequence: u32, descriptor: [i16; 3], entries: &[i16]) -> Elements {
    let table = Elements::default().with(0x0028_3002, Value::Words(descriptor.into()));
    slice.with(sequence, Value::Sequence(vec![table.with(0x0028_3006, Value::Words(entries.into()))]))
}

#[test]
fn monochrome_1_turns_an_x_ray_over_and_leaves_measurements_alone() {
    let (values, notes) = row([0, 1, 4000, 4095], false, |slice| monochrome_1(slice, "CR"));
    assert_eq!(values, [4095.0, 4094.0, 95.0, 0.0]);
    assert_says(notes, "turned over");
    assert_eq!(row([-2048, -1, 0, 2047], true, |slice| monochrome_1(slice, "DX")).0, [2047.0, 0.0, -1.0, -2048.0]);
    assert_eq!(row([0, 1, 2, 9], false, |slice| monochrome_1(slice, "PT")), (vec![0.0, 1.0, 2.0, 9.0], String::new()));
}

#[test]
fn a_modality_table_gives_the_real_values_and_a_window_table_does_not() {
    let (stored, modality, window) = ([-9, -1, 0, 50], 0x0028_3000, 0x0028_3010);
    let table = |slice, sequence| with_table(slice, sequence, [3, -2, 16], &[700, 30, -1]);
    assert_eq!(
        row(stored, true, |slice| table(slice, modality).with(SLOPE, text(2))).0,
        [700.0, 30.0, 65535.0, 65535.0]
    );
    assert_eq!(row(stored, true, |slice| monochrome_1(table(slice, modality), "XA")).0, [64835.0, 65505.0, 0.0, 0.0]);
    assert_eq!(row(stored, true, |slice| table(slice, window)).0, floats(&stored));
    for entries in [&[5, 6, 7, 8][..], &[0x0605, 0x0807]] {
        assert_eq!(
            row([0, 2, 3, 4], false, |slice| with_table(slice, modality, [4, 1, 8], entries)).0,
            [5.0, 6.0, 7.0, 8.0]
        );
    }
    let short = with_table(Elements::slice(&phantom(), 0), modality, [0, 0, 16], &[1]);
    assert_fails(open_bytes("a.dcm", short.file(EXPLICIT)), "`LUTData` has 1 entries, but 65536 are declared");
}

#[test]
fn bits_above_those_stored_are_no_part_of_a_value() {
    let spoiled =
        Phantom { values: phantom().values.iter().map(|value| value & 0xFFF | 0x4000).collect(), ..phantom() };
    let folder = folder_of(&spoiled, |slice, _| slice.with(0x0028_0101, Value::Words(vec![12])).file(EXPLICIT));
    assert_is(open(&folder.path()), &phantom());
}

#[test]
fn a_tilted_gantry_shears_the_stack() {
    let placement = DAffine3::from_cols(-DVec3::X, DVec3::new(0.0, -0.8, -0.6), DVec3::Z * 3.0, DVec3::ONE);
    let tilted = Phantom { placement, ..phantom() };
    assert_is(open(&plain_folder(&tilted).path()), &tilted);
}

#[test]
fn uneven_gaps_are_resampled_in_their_true_places() {
    let ramp = Phantom { values: (0..140).map(|at| at % 20 - 30 * (at / 20)).collect(), ..Phantom::new([5, 4, 7]) };
    let folder = folder_of(&ramp, |slice, z| if [2, 4, 5].contains(&z) { Vec::new() } else { slice.file(EXPLICIT) });
    assert_says(assert_holds(open(&folder.path()), &ramp), "gaps of 2.00 to 6.00 mm");
}

#[test]
fn slices_that_share_positions_are_frames() {
    let later = Phantom { values: vec![5; 60], ..phantom() };
    let folder = plain_folder(&phantom());
    (0..3).for_each(|z| {
        _ = folder.save(&format!("A{z}"), Elements::slice(&later, z).with(0x0020_0100, text(2)).file(EXPLICIT))
    });
    assert_says(assert_holds(open(&folder.path()), &phantom()), "frame 1 of 2");
    assert_is(open_frame(&folder.path(), 2), &later);
}

#[test]
fn faults_name_the_slice_and_the_cause() {
    let slice = || Elements::slice(&phantom(), 1);
    let whole = slice().file(EXPLICIT);
    for (bad, message) in [
        (whole[..whole.len() - 1].to_vec(), "the file is cut short"),
        (
            slice().packed(|_| vec![vec![0; 8]]).file("1.2.840.10008.1.2.4.201"),
            "High-Throughput JPEG 2000 (1.2.840.10008.1.2.4.201)",
        ),
        (slice().packed(|pixels| vec![rle(&pixels[4..])]).file(RLE), "the RLE data is damaged"),
        (
            slice().packed(|pixels| vec![lossless_jpeg(pixels, 4, 1, 5)]).file(LOSSLESS_JPEG),
            "is 4 × 5, but `Columns` and `Rows` say 5 × 4",
        ),
        (slice().with(0x0028_0010, Value::Words(vec![9000])).file(EXPLICIT), "`PixelData` has 40 bytes, but 1 × 90000"),
        (slice().with(POSITION, text("1\\2")).file(EXPLICIT), "`ImagePositionPatient` has 2 numbers, but needs 3"),
    ] {
        let folder = folder_of(&phantom(), |slice, z| if z == 1 { bad.clone() } else { slice.file(EXPLICIT) });
        assert_fails(open(&folder.path()), "I89: ");
        assert_fails(open(&folder.path()), message);
    }
}

#[test]
fn values_are_found_below_their_high_bit() {
    let raised = Phantom { values: phantom().values.iter().map(|value| value << 4 | 5).collect(), ..phantom() };
    let layout =
        |slice: Elements| slice.with(0x0028_0101, Value::Words(vec![12])).with(0x0028_0102, Value::Words(vec![15]));
    assert_is(open(&folder_of(&raised, |slice, _| layout(slice).file(EXPLICIT)).path()), &phantom());
}

#[test]
fn magnitude_and_phase_are_never_mixed_in_a_frame() {
    let (folder, phase) = (Folder::new(), Phantom { values: vec![5; 60], ..phantom() });
    for z in 0..3 {
        for (scan, kind, number) in [(&phantom(), "M", z % 2), (&phase, "P", 1 - z % 2)] {
            let slice = Elements::slice(scan, z).with(0x0008_0008, text(format!("ORIGINAL\\PRIMARY\\{kind}")));
            folder.save(&format!("{kind}{z}"), slice.with(0x0020_0013, text(number)).file(EXPLICIT));
        }
    }
    assert_is(open_frame(&folder.path(), 1), &phantom());
    assert_is(open_frame(&folder.path(), 2), &phase);
}

#[test]
fn an_old_multi_frame_file_is_a_film_or_a_stack_whose_guessed_depth_is_said() {
    let file = Elements::slice(&phantom(), 0).with(0x0028_0008, text(3)).with(PIXELS, Value::Words(phantom().values));
    let (stack, notes) = open_bytes("a.dcm", file.file(EXPLICIT)).unwrap();
    assert_eq!(stack.size().z, 3);
    assert_says(notes.concat(), "gives no distance between its slices");
    let placed = file.with(0x0018_1063, text(33));
    let mut ultrasound = placed.clone().with(0x0008_0060, text("US"));
    ultrasound.0.remove(&0x0020_0032);
    for file in [placed, ultrasound] {
        let (film, notes) = open_bytes("a.dcm", file.file(EXPLICIT)).unwrap();
        assert_eq!(real_values(&film), floats(&phantom().values[..20]));
        assert_says(notes.concat(), "frame 1 of 3");
    }
}

#[test]
fn a_last_slice_that_was_not_copied_whole_is_not_lost_in_silence() {
    let ending_with = |last: Vec<u8>| {
        open(&folder_of(&phantom(), |slice, z| if z == 2 { last.clone() } else { slice.file(EXPLICIT) }).path())
    };
    assert_says(ending_with(Vec::new()).unwrap().1.concat(), "I88; a slice may be missing");
    let mut start = Elements::slice(&phantom(), 2).with(0x0002_0002, text("1.2.840.10008.5.1.4.1.1.2"));
    start.0.retain(|&tag, _| tag <= SERIES_UID);
    assert_fails(ending_with(start.file(EXPLICIT)), "I88: the file ends before its pixels");
}

#[test]
fn a_zip_opens_as_its_folder_does_and_writes_nothing() {
    let (folder, large) = (Folder::new(), Phantom::new([90, 70, 3]));
    assert_is(open(&folder.save("deep/scan.ZIP", zipped(&large))), &large);
    assert_eq!([folder.path(), folder.path().join("deep")].map(|path| path.read_dir().unwrap().count()), [1, 1]);
    for file in [multi_frame(&large).file(IMPLICIT), crate::dicom_makers::deflated(&multi_frame(&large))] {
        assert_is(open_bytes("a.zip", zip([("a", file)])), &large);
    }
}

#[test]
fn a_zip_that_is_damaged_locked_or_too_large_is_refused() {
    let good = zipped(&phantom());
    let record = good.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    for (offset, bytes, message) in [
        (8, &[1][..], "../scan/I90: it has a password"),
        (10, &[14], "which is not read; unzip it"),
        (16, &[1, 2], "../scan/I90: it is damaged: its checksum"),
        (24, &[0, 0, 0, 0xF0], "cannot unpack to the 4026531840 bytes"),
    ] {
        let mut bad = good.clone();
        bad[record + offset..][..bytes.len()].copy_from_slice(bytes);
        assert_fails(open_bytes("a.zip", bad), message);
    }
    // The second file is stored as it is, so its mark can be found.
    let mut unmarked = good.clone();
    unmarked[good.windows(4).position(|start| start == b"DICM").unwrap()] = b'X';
    assert_fails(open_bytes("a.zip", unmarked), "I89: it is damaged");
    let (mut locked, is_record) = (good.clone(), |start: &[u8]| start == b"PK\x01\x02");
    let notes = good.windows(4).enumerate().filter(|(_, start)| is_record(start)).nth(3).unwrap().0;
    locked[notes + 8] = 1;
    assert_says(assert_holds(open_bytes("a.zip", locked), &phantom()), "notes.txt: it has a password");
    assert_fails(open_bytes("a.zip", &good[..record]), "damaged or cut short");
    assert_fails(open_bytes("a.zip", zip([("a.nii", vec![1])])), "no DICOM images; unzip it");

    // Noise of 4 MiB is as long as 4 GiB can be packed into.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut bomb = zip([("a", (0..1 << 19).flat_map(|_| random.random::<[u8; 8]>()).collect())]);
    let end = bomb.split_off(bomb.len() - 22);
    let mut record = bomb.split_off(bomb.len() - 47);
    record[24..28].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    let bomb = [&bomb, &record.repeat(5), &end[..8], &[5, 0, 5, 0, 5 * 47, 0, 0, 0], &end[16..]].concat();
    assert_fails(open_bytes("a.zip", bomb), "4 GiB each and 16 GiB in all");
}
