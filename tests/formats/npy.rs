//! NumPy's arrays, and whole numbers that `f32` cannot hold.

use bytemuck::cast_slice;
use lampyr::data::Integers;
use lampyr::glam::UVec3;

use crate::support::*;
use crate::write::big_endian;
use crate::write::volumes::npy;

#[test]
fn an_array_is_indexed_z_y_x_in_either_order() {
    let (size, count) = (UVec3::new(5, 6, 37), 5 * 6 * 37);
    let values: Vec<_> = (0..count).map(|index| index as i16).collect();
    let fortran: Vec<_> = (0..count).map(|index| values[index % 37 * 30 + index / 37 % 6 * 5 + index / 222]).collect();
    for file in [
        npy("<i2", false, &[37, 6, 5], cast_slice(&values)),
        npy(">i2", false, &[1, 1, 37, 6, 5], &big_endian(&values)),
        npy("<i2", true, &[37, 6, 5], cast_slice(&fortran)),
    ] {
        let (volume, _) = open_bytes("a.npy", file).unwrap();
        assert_eq!((volume.size(), real_values(&volume)), (size, floats(&values)));
    }
}

#[test]
fn further_axes_are_channels_or_time_and_the_guess_is_said() {
    for (shape, counts, size, guess) in [
        (&[5, 6, 3][..], (3, 1), [6, 5, 1], "[y, x, channel]"),
        (&[1, 3, 5, 6], (1, 1), [6, 5, 3], "[z, y, x]"),
        (&[5, 6, 7, 2], (2, 1), [7, 6, 5], "[z, y, x, channel]"),
        (&[2, 5, 6, 7], (1, 2), [7, 6, 5], "[time, z, y, x]"),
        (&[3, 2, 5, 6, 7], (2, 3), [7, 6, 5], "[time, channel, z, y, x]"),
    ] {
        let (volume, notes) = open_bytes("a.npy", npy("|b1", false, shape, &vec![1; shape.iter().product()])).unwrap();
        assert_eq!(
            ((volume.metadata().channel_count, volume.metadata().frame_count), volume.size().to_array()),
            (counts, size)
        );
        assert_says(notes.concat(), guess);
    }
}

#[test]
fn a_picture_of_half_floats_with_one_channel_is_one_slice() {
    let (volume, _) = open_bytes("a.npy", npy(">f2", false, &[1, 2, 1], &[0x3C, 0, 0xC1, 0])).unwrap();
    assert_eq!((volume.size(), real_values(&volume)), (UVec3::new(2, 1, 1), vec![1.0, -2.5]));
}

#[test]
fn what_is_no_volume_is_named() {
    assert_fails(open_bytes("a.npy", npy("|O", false, &[2, 2], &[0; 99])), "its type is `|O`");
    assert_fails(open_bytes("a.npy", npy("|u1", false, &[9], &[0; 9])), "its shape is [9]");
    assert_fails(open_bytes("a.npy", npy("|u1", false, &[2000, 2000, 1000], &[0; 9])), "it holds 9 bytes");
}

#[test]
fn large_whole_numbers_stay_exact() {
    // The first that needs more than `f32` comes long after the start.
    let mut labels: Vec<_> = (0..80_000).collect();
    assert_eq!(open_bytes("a.npy", npy("<u4", false, &[200, 400], cast_slice(&labels))).unwrap().0.integers(), None);
    labels[79_000] = (1u32 << 24) + 1;
    let (volume, _) = open_bytes("a.npy", npy("<u4", false, &[200, 400], cast_slice(&labels))).unwrap();
    assert_eq!(volume.integers(), Some(&Integers::U32(labels)));

    let (volume, _) = open_bytes("a.npy", npy(">i8", true, &[2, 2], &big_endian(&[i64::MIN + 1, 2, 3, 4]))).unwrap();
    assert_eq!(volume.integers(), Some(&Integers::I64(vec![i64::MIN + 1, 3, 2, 4])));
    let text =
        "NRRD0004\ntype: uint64\ndimension: 1\nsizes: 4\nencoding: text\n\n1 18446744073709551615 2 9007199254740993";
    let (volume, _) = open_bytes("a.nrrd", text).unwrap();
    assert_eq!(volume.integers(), Some(&Integers::U64(vec![1, u64::MAX, 2, (1 << 53) + 1])));
    assert_fails(open_bytes("a.nrrd", text.replace("615", "616")), "is not a value of uint64");
}
