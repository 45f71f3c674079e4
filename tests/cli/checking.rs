//! `--dump` and `--bench`.

use serde_json::Value;

use crate::support::Folder;

fn numbers<'a>(words: impl Iterator<Item = &'a str>) -> Vec<f64> {
    words.map(|word| word.parse().unwrap()).collect()
}

/// The corners of each `l` or `f` of an OBJ file.
fn elements(obj: &str, kind: &str) -> Vec<Vec<Vec<f64>>> {
    let rows = |kind| obj.lines().filter_map(move |line| Some(numbers(line.strip_prefix(kind)?.split_whitespace())));
    let vertices: Vec<_> = rows("v").collect();
    rows(kind).map(|indices| indices.iter().map(|&index| vertices[index as usize - 1].clone()).collect()).collect()
}

#[test]
fn a_dump_has_all_six_faces_and_the_contours_of_each() {
    let folder = Folder::new();
    folder.succeed("room.toml --size 40x30 --shows contours --time 0 --dump made/here");
    let faces = ["negx", "negy", "negz", "posx", "posy", "posz"].map(|face| format!("cube-{face}.png"));
    assert_eq!(folder.list("made/here"), [&["contours.obj".into()], &faces[..], &["graph.dot".into()]].concat());
    for face in &faces {
        let picture = folder.image(&format!("made/here/{face}"));
        let has_lines = picture.pixels().any(|pixel| *pixel != picture[(0, 0)]);
        assert_eq!((picture.dimensions(), has_lines), ((32, 32), face == "cube-posz.png"), "{face}");
    }
    let mut length = 0.0;
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    for ends in elements(&folder.text("made/here/contours.obj"), "l") {
        assert!((distance(&ends[0], &[1.0, 0.0, 9.0]) - 1.0).abs() < 0.01, "{ends:?}");
        length += distance(&ends[0], &ends[1]);
    }
    assert!((length / std::f64::consts::TAU - 6.0).abs() < 0.05, "{length}");
    let graph = folder.text("made/here/graph.dot");
    assert!(graph.starts_with("digraph") && graph.contains("cube contour search"), "{graph}");
}

#[test]
fn a_dump_lists_slices_in_drawing_order() {
    let folder = Folder::new();
    folder.succeed("slab_4x4x8_uint8.raw --size 40x30 --slices 4 --eye 2,2,30 --dump dump");
    assert_eq!(folder.list("dump"), ["graph.dot", "slices.obj"]);
    let polygons = elements(&folder.text("dump/slices.obj"), "f");
    let depths: Vec<Vec<_>> = polygons.iter().map(|corners| corners.iter().map(|c| c[2]).collect()).collect();
    assert_eq!(depths, [[1.0; 4], [3.0; 4], [5.0; 4], [7.0; 4]]);
}

#[test]
fn a_dump_lists_the_live_fireflies() {
    let folder = Folder::new();
    folder.succeed("room.toml --size 40x30 --shows fireflies --time 2.5 --dump dump -o too.png");
    let table = folder.text("dump/particles.csv");
    let rows: Vec<_> = table.lines().skip(1).map(|line| numbers(line.split(','))).collect();
    assert!(table.starts_with("id,curve,t,x,y,z\n") && (3..18).contains(&rows.len()), "{table}");
    assert!(rows.iter().all(|row| row.len() == 6 && row[1] == row[0] % 5.0 && (0.0..1.0).contains(&row[2])), "{table}");
    assert_eq!(folder.image("too.png").dimensions(), (40, 30));
}

#[test]
fn bench_prints_one_line_of_json_and_can_write_the_first_frame() {
    let folder = Folder::new();
    let run = folder.succeed("room.toml --size 40x30 --cubemap six-pass --bench --frames 3 --orbit 90 -o first.png");
    assert_eq!(run.stdout.lines().count(), 1);
    let result: Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(["mean_ms", "median_ms"].iter().all(|key| result[key].as_f64().unwrap() > 0.0), "{result}");
    assert!(result["adapter"].is_string() && result["backend"].is_string(), "{result}");
    assert_eq!(result["cubemap"], "six-pass");
    match result.get("passes") {
        Some(passes) => assert!(passes["main surfaces"].is_f64() && passes["cube surfaces"].is_f64(), "{result}"),
        None => assert!(run.stderr.contains("passes cannot be timed"), "{run:?}"),
    }
    assert_eq!(folder.image("first.png"), folder.picture("room.toml --cubemap six-pass"));
}
