//! OFF.

use lampyr::glam::Vec3;

use crate::support::*;

pub const COLOURED: &str =
    "OFF # two faces\n5 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n4 0 1 2 3 1 0 0.2\n3 1 4 2 0 0 1 0.4\n";

#[test]
fn every_way_of_starting_gives_the_same_coloured_faces() {
    let in_bytes = COLOURED.replace("1 0 0.2", "255 0 51").replace("0 0 1 0.4", "0 0 255 102");
    for text in [COLOURED.into(), COLOURED.replace(" # two faces\n", ""), COLOURED.replace("OFF", ""), in_bytes] {
        let mesh = &model_of("a.off", text).unwrap().parts[0].mesh;
        assert_eq!(face_colors(mesh), [[0, 0, 255, 102], [255, 0, 51, 255], [255, 0, 51, 255]]);
    }
}

#[test]
fn vertices_have_normals_and_then_colours() {
    let text = format!(
        "STCNOFF\n3 1 0\n{}3 0 1 2\n",
        ["0 0 0", "1 0 0", "0 1 0"].map(|at| format!("{at} 2 0 0 9 8 7 255 0.5 0.5\n")).concat()
    );
    let mesh = &model_of("a.off", text).unwrap().parts[0].mesh;
    assert_eq!((mesh.normals(), face_colors(mesh)), (&[Vec3::X; 3][..], vec![[9, 8, 7, 255]]));
}

#[test]
fn faults_name_their_line_and_cause() {
    for (good, bad, message) in [
        ("3 1 4 2", "3 1 5 2", "line 9: a face needs its count of corners, and then as many indices of the 5"),
        ("5 2 0", "5 3 0", "the file ends before all its faces"),
        ("1 1 0", "1 1", "line 5: a vertex needs a line of 3"),
        ("OFF", "OFF BINARY", "binary OFF"),
        ("OFF", "4OFF", "this is `4OFF`"),
    ] {
        assert_fails(model_of("a.off", COLOURED.replacen(good, bad, 1)), message);
    }
}

#[test]
fn what_is_left_out_is_named() {
    let text = COLOURED.replace("5 2 0", "5 3 0").replace("1 0 0.2", "7") + "2 0 1\n";
    let notes = open_model(&Folder::new().save("a.off", text)).unwrap().1.concat();
    assert_says(&notes, "indices into a colour map");
    assert_says(&notes, "fewer than three corners, 1 in all");
}
