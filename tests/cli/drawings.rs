//! Line drawings as SVG.

use crate::support::Folder;

const FROM_THE_FRONT: &str = "--size 200x100 --eye 0,0,4 --target 0,0,0 --fov 90";

#[test]
fn a_square_is_one_closed_path_in_black_on_white_and_its_name_is_left_out() {
    let folder = Folder::new();
    folder.write("<secret>.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    folder.succeed(&format!("<secret>.obj {FROM_THE_FRONT} -o square.svg"));
    let svg = folder.text("square.svg");
    assert!(svg.contains(r#"viewBox="0 0 200 100""#) && !svg.contains("secret") && !svg.contains("<image"), "{svg}");
    assert!(svg.contains(r##"fill="#ffffff""##) && svg.contains(r##"stroke="#000000""##), "{svg}");
    let [path] = svg.lines().filter(|line| line.starts_with("<path")).collect::<Vec<_>>()[..] else { panic!("{svg}") };
    let corners = ["87.50 37.50", "112.50 37.50", "112.50 62.50", "87.50 62.50"];
    assert!(corners.iter().all(|corner| path.contains(corner)) && path.matches('L').count() == 3, "{path}");
    assert!(path.ends_with(r#" Z"/>"#));
}

#[test]
fn a_scale_bar_s_unit_stays_text_and_a_clear_background_is_no_rectangle() {
    let folder = Folder::new();
    folder.succeed("square.obj --orthographic --set picture.scale_bar=true --set picture.unit=</text>&µm --background transparent -o a.svg");
    let svg = folder.text("a.svg");
    assert!(svg.contains(" &lt;/text&gt;&amp;µm</text>") && !svg.contains("background"), "{svg}");
}

#[test]
fn frames_are_numbered_and_what_is_no_mesh_is_named() {
    let folder = Folder::new();
    folder.succeed("square.obj --frames 3 --orbit 60 --only 1..3 -o f{frame}.svg");
    assert_ne!(folder.text("f0001.svg"), folder.text("f0002.svg"));
    assert!(!folder.path("f0000.svg").exists());
    folder.fail("square.obj --frames 3 -o turn.svg", 2, &["{frame}"]);
    folder.fail("slab_4x4x8_uint8.raw -o scan.svg", 1, &["needs a mesh"]);
    assert!(folder.succeed("square.obj slab_4x4x8_uint8.raw -o both.svg").stderr.contains("left out"));
    assert!(folder.succeed("square.obj --clip 1,0,0,-9 -o none.svg").stderr.contains("blank"));
}
