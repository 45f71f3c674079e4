//! Transfer functions' files.

use lampyr::Assets;
use lampyr::data::TransferFunction;
use lampyr::formats::read_transfer;
use lampyr::glam::{Vec3, Vec4};
use lampyr::{Scene, scene_of};

use crate::support::*;

pub const VP: &str = "1\n1\n0.9\n0.1\n0.2\n10\n4 -100 0 300 0.5\n4 0 1 255 1\n8 -100 0 0 1 300 1 0.5 0\n";
pub const VP_JSON: &str = r#"{ "volumeProperties": [{ "components": [{
    "rgbTransferFunction": { "points": [{ "x": 300, "color": [1, 0.5, 0] }, { "x": -100, "color": [0, 0, 1] }] },
    "scalarOpacity": { "points": [{ "x": -100, "y": 0 }, { "x": 300, "y": 0.5 }] } }] }] }"#;

#[test]
fn both_of_slicers_forms_are_read() {
    let colors = vec![(-100.0, Vec3::Z), (300.0, Vec3::new(1.0, 0.5, 0.0))];
    let (folder, expected) = (Folder::new(), TransferFunction { colors, opacities: vec![(-100.0, 0.0), (300.0, 0.5)] });
    for (name, text) in [("a.vp", VP), ("A.VP", &VP.replace('.', ",").replace('\n', "\r\n")), ("a.vp.json", VP_JSON)] {
        assert_eq!(read_transfer(&folder.save(name, text)).unwrap(), expected);
    }
    assert_fails(
        read_transfer(&folder.save("a.vp", VP.replace("8 -100", "7 -100"))),
        "line 9: the colours have 7 numbers",
    );
    assert_fails(
        read_transfer(&folder.save("a.vp", VP.replace("300 0.5", "300 50"))),
        "line 7: the opacities run from 0 to 1",
    );
}

#[test]
fn bytes_index_a_table_and_other_values_span_it() {
    let folder = Folder::new();
    let table = folder.save("a.dat", (0..=255).flat_map(|entry| [entry, 0, 255, entry]).collect::<Vec<u8>>());
    let (bytes, shorts) =
        (folder.save("a_2x1x1_uint8.raw", [10, 90]), folder.save("a_2x1x1_int16.raw", [0, 0, 232, 3]));
    let (mut scene, mut assets) = (scene_of(&[bytes, shorts], false).unwrap(), Assets::default());
    scene.volumes.iter_mut().for_each(|volume| volume.transfer = Some(table.clone()));
    assets.load(&scene).unwrap();
    for (volume, value) in scene.volumes.iter().zip([51.0, 200.0]) {
        assert!(assets.transfer(volume).unwrap().sample(value).abs_diff_eq(Vec4::new(0.2, 0.0, 1.0, 0.2), 1e-5));
    }
    assert_fails(read_transfer(&folder.save("a.dat", [0; 768])), "768 bytes, but a table of 256 × RGBA8 has 1024");
}

/// The function that a scene with these `settings` draws a volume from 0 to 200 with, in voxels of a quarter.
fn fitted(name: &str, text: &str, settings: &str) -> TransferFunction {
    let folder = Folder::new();
    let (volume, transfer) = (folder.save("a_2x1x1_uint8.raw", [0, 200]), folder.save(name, text));
    let scene = format!("{settings}\npath = {volume:?}\ntransfer = {transfer:?}\nspacing = [0.25, 1, 1]");
    let (scene, mut assets) = (Scene::from_toml(&scene).unwrap(), Assets::default());
    assets.load(&scene).unwrap();
    TransferFunction::clone(assets.transfer(&scene.volumes[0]).unwrap())
}

#[test]
fn a_normalised_colour_map_is_stretched_over_the_values_but_a_saved_function_is_not() {
    const MAP: &str = r#"[{ "ColorSpace": "RGB", "RGBPoints": [0, 0, 0, 1, 1, 1, 0, 0] }]"#;
    const OPACITIES: &str = r#""Points": [0, 0, 0.5, 0, 1, 1, 0.5, 0]"#;
    let exported = MAP.replace(r#""RGBPoints""#, &format!(r#""Name": "a", {OPACITIES}, "RGBPoints""#));
    for text in [MAP, &MAP.replace("[0,", "[-1,"), &exported] {
        assert_eq!(fitted("a.json", text, "[[volume]]").sample(50.0), Vec4::new(0.25, 0.0, 0.75, 0.25));
    }
    let saved = MAP.replace("{ ", r#"{ "Name": "a", "#).replace(" }", &format!(", {OPACITIES} }}"));
    for (text, settings) in
        [(&*saved, "[[volume]]"), (MAP, "version = 1\n[[volume]]"), (MAP, "[[volume]]\nfit_transfer = false")]
    {
        assert_eq!(fitted("a.json", text, settings).sample(0.25), Vec4::new(0.25, 0.0, 0.75, 0.25));
    }
}

#[test]
fn slicers_opacities_are_for_a_millimetre() {
    let halved = VP_JSON.replace(r#""scalarOpacity""#, r#""scalarOpacityUnitDistance": 0.5, "scalarOpacity""#);
    for (name, text, settings, voxels) in [
        ("a.vp", VP, "[[volume]]", 4),
        ("a.vp.json", &halved, "[[volume]]", 2),
        ("a.vp", VP, "[[volume]]\nmode = 'mip'", 1),
        ("a.vp", VP, "version = 1\n[[volume]]", 1),
    ] {
        let function = fitted(name, text, settings);
        for value in [-100.0, -70.0, 10.0, 130.0, 300.0] {
            let (found, stated) = (1.0 - (1.0 - function.sample(value).w).powi(voxels), (value + 100.0) / 800.0);
            assert!((found - stated).abs() <= 0.03 * stated, "{name} at {value}: {found}, where {stated} is right");
        }
    }
}
