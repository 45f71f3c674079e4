//! FreeSurfer's volumes.

use lampyr::glam::{DAffine3, DVec3};

use crate::support::*;

#[test]
fn the_plain_and_the_gzipped_form_hold_the_phantom() {
    assert_is(open_bytes("a.mgh", phantom().mgh()), &phantom());
    assert_is(open_bytes("a.mgz", gzip(&phantom().mgh())), &phantom());
}

#[test]
fn one_with_no_orientation_is_coronal() {
    let mut bytes = phantom().mgh();
    bytes[29] = 0;
    let (volume, notes) = open_bytes("a.mgh", bytes).unwrap();
    assert_placed(&volume, DAffine3::from_cols(-DVec3::X, -DVec3::Z, DVec3::Y, DVec3::new(2.5, -1.5, 2.0)));
    assert_says(notes.concat(), "gives no orientation");
}

#[test]
fn a_wrong_checksum_after_a_long_history_is_noticed() {
    let mut bytes = gzip(&joined(phantom().mgh(), [7; 50_000]));
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert_fails(open_bytes("a.mgz", bytes), "damaged");
}

#[test]
fn one_row_of_voxels_is_values_for_a_surface() {
    let (row, folder) = (Phantom::new([7, 1, 1]), Folder::new());
    let path = folder.save("lh.sig.mgz", gzip(&row.mgh()));
    let [property] = &lampyr::formats::read_vertex_values(&path, &mut Vec::new()).unwrap()[..] else { panic!() };
    assert_eq!((&*property.name, &property.values), ("sig", &row.values.iter().map(|&value| value.into()).collect()));
    assert_fails(open(&path), "but no surface");
}
