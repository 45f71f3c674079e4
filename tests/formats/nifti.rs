//! NIfTI.

use lampyr::glam::{DAffine3, DVec3};

use crate::support::*;
use crate::write::volumes::Nifti;

#[test]
fn both_versions_are_read_in_either_byte_order_whole_or_as_a_pair() {
    for (version, is_big_endian) in [(1, false), (1, true), (2, false), (2, true)] {
        let (folder, nifti) = (Folder::new(), Nifti { version, is_big_endian, ..phantom().nifti() });
        let pair = Nifti { is_pair: true, ..nifti.clone() };
        for path in [
            folder.save("a.nii", nifti.file()),
            folder.save("a.nii.gz", gzip(&nifti.file())),
            folder.save("unpacked.nii.gz", nifti.file()),
            folder.save("b.1.hdr", pair.header()),
            folder.save("b.1.img.gz", gzip(&pair.data())),
        ] {
            assert_is(open(&path), &phantom());
        }
    }
}

#[test]
fn values_are_rescaled_unless_the_slope_is_zero_or_not_finite() {
    for (rescale, [slope, intercept]) in [
        ([2.5, -1024.0], [2.5, -1024.0]),
        ([-2.0, 7.0], [-2.0, 7.0]),
        ([2.0, f64::NAN], [2.0, 0.0]),
        ([0.0, 5.0], [1.0, 0.0]),
        ([f64::NAN, 5.0], [1.0, 0.0]),
        ([f64::INFINITY, 5.0], [1.0, 0.0]),
    ] {
        let (volume, _) = open_bytes("a.nii", Nifti { rescale, ..phantom().nifti() }.file()).unwrap();
        let mut expected: Vec<_> = floats(&phantom().values).iter().map(|value| value * slope + intercept).collect();
        assert_eq!(real_values(&volume), expected);
        expected.sort_by(f32::total_cmp);
        assert_eq!(volume.range(), [expected[0], expected[59]]);
        assert!(volume.rescale()[0] > 0.0);
    }
}

#[test]
fn the_sform_places_it_else_the_qform_else_the_spacing() {
    // A quarter turn about z, with the third axis flipped.
    let qform = Some([0.0, 0.0, 0.5f64.sqrt(), 5.0, 6.0, 7.0]);
    let both = Nifti { qform, pixdim: [-1.0, 2.0, -3.0, 4.0], ..phantom().nifti() };
    assert_says(assert_holds(open_bytes("a.nii", both.file()), &phantom()), "disagree about left and right");

    let placement = DAffine3::from_cols(DVec3::Y * 2.0, DVec3::X * -3.0, DVec3::Z * -4.0, DVec3::new(5.0, 6.0, 7.0));
    for sform in [None, Some(DAffine3::ZERO)] {
        assert_is(open_bytes("a.nii", Nifti { sform, ..both.clone() }.file()), &Phantom { placement, ..phantom() });
    }
    let neither = Nifti { sform: None, qform: None, units: 1, ..both };
    let in_metres = Phantom { placement: DAffine3::from_scale(DVec3::new(2e3, 3e3, 4e3)), ..phantom() };
    assert_says(assert_holds(open_bytes("a.nii", neither.file()), &in_metres), "neither an sform nor a qform");
}

#[test]
fn analyze_runs_from_the_patients_right() {
    let (folder, pair) = (Folder::new(), Nifti { is_pair: true, ..phantom().nifti() });
    folder.save("a.hdr", joined(&pair.header()[..344], [0; 4]));
    let placement = DAffine3::from_cols(-DVec3::X, DVec3::Y, DVec3::Z, DVec3::new(2.0, -1.5, -1.0));
    assert_says(assert_holds(open(&folder.save("a.img", pair.data())), &Phantom { placement, ..phantom() }), "Analyze");
}

#[test]
fn a_frame_of_a_time_series_is_said_and_selectable() {
    let (folder, all) = (Folder::new(), Phantom::new([5, 4, 12]));
    let nifti = Nifti { dims: vec![5.0, 4.0, 3.0, 4.0], ..all.nifti() };
    for path in [folder.save("a.nii", nifti.file()), folder.save("a.nii.gz", gzip(&nifti.file()))] {
        assert_says(assert_holds(open(&path), &phantom()), "frame 1 of 4");
        assert_is(open_frame(&path, 3), &Phantom { values: all.values[120..180].into(), ..phantom() });
    }
}

#[test]
fn faults_name_their_field_and_cause() {
    let with_dims = |dims: &[f64]| Nifti { dims: dims.into(), version: 2, ..phantom().nifti() }.file();
    let whole = phantom().nifti().file();
    for (name, bytes, message) in [
        ("a.nii", vec![7; 400], "`sizeof_hdr` is neither"),
        ("a.nii", whole[..200].into(), "ends at byte 200, inside its header"),
        ("a.nii", whole[..400].into(), "it holds 48 bytes, but 5 × 4 × 3 voxels of int16 take 120"),
        ("a.nii", with_dims(&[]), "`dim[0]` is 0"),
        ("a.nii", with_dims(&[5.0, -4.0, 3.0]), "`dim`: a volume has from 1"),
        ("a.nii", with_dims(&[5.0, 4.0, 3.0, 1e15]), "the limit of 64 GiB"),
        ("a.nii.gz", gzip(&with_dims(&[1e3; 3])), "compressed bytes, but 1000 × 1000 × 1000"),
        ("a.hdr", whole.clone(), "a.img is missing"),
        ("a.hdr", b"#?RADIANCE\n".into(), "opens as a sky"),
    ] {
        assert_fails(open_bytes(name, bytes), message);
    }
}
