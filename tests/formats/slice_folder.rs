//! Folders of numbered pictures.

use lampyr::formats::VolumeOptions;
use lampyr::image::{ImageBuffer, Luma};

use crate::support::*;
use crate::write::tiff::{Page, file, numbered};

fn folder_of(slices: &[(&str, u8)]) -> Folder {
    let folder = Folder::new();
    slices.iter().for_each(|&(name, value)| drop(folder.save(name, file(&[Page::new([1, 1], [value])]))));
    folder
}

#[test]
fn slices_are_in_the_order_of_their_numbers_and_other_pictures_are_listed() {
    let folder =
        folder_of(&[("s2_10.tif", 3), ("s2_9.tif", 2), ("S2_8.TIF", 1), ("preview.tif", 9), ("._s2_8.tif", 9)]);
    let (volume, notes) = open(&folder.path()).unwrap();
    assert_eq!(real_values(&volume), [1.0, 2.0, 3.0]);
    assert_says(notes.concat(), "the `series` option picks others: preview.tif (1).");
    let preview = VolumeOptions { series: Some("preview.tif".into()), ..Default::default() };
    assert_eq!(real_values(&open_with(&folder.path(), preview).unwrap().0), [9.0]);
}

#[test]
fn png_slices_keep_their_16_bits() {
    let folder = Folder::new();
    for value in [300u16, 60_000] {
        ImageBuffer::from_pixel(1, 1, Luma([value])).save(folder.path().join(format!("{value}.png"))).unwrap();
    }
    assert_eq!(real_values(&open(&folder.path()).unwrap().0), [300.0, 60_000.0]);
}

#[test]
fn a_gap_is_said_and_what_is_no_single_stack_is_refused() {
    let folder = folder_of(&[("1.tif", 0), ("2.tif", 0), ("4.tif", 0)]);
    assert_says(open(&folder.path()).unwrap().1.concat(), "2.tif; a slice may be missing");
    folder.save("3.tif", file(&[Page::new([2, 1], [0, 0])]));
    assert_fails(open(&folder.path()), "3.tif: it is 2 × 1");
    folder.save("3.tif", numbered(0..2, "a stack"));
    assert_fails(open(&folder.path()), "3.tif: it is a whole stack");
    let mixed = folder_of(&[("c0_z0.tif", 0), ("c0_z1.tif", 0), ("c1_z0.tif", 0), ("c1_z1.tif", 0)]);
    assert_fails(open(&mixed.path()), "no one number tells its files apart");
}
