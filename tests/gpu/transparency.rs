//! A picture with a transparent background, laid on a colour, is the picture drawn on that colour.

use lampyr::glam::{DVec3, UVec2, Vec3};

use crate::support::*;

#[test]
fn alpha_is_right_for_surfaces_lines_and_volumes() {
    let mut stage = smooth_ball().with("picture.antialias=on lines.color=orange");
    stage.scene.meshes = Stage::new("mesh = [{ path = 'ball', position = [12, 6, 0], scale = 8 }]").scene.meshes;
    for settings in [
        "render.engine=slices",
        "render.engine=slices volume.0.slices=9 mesh.0.style=both",
        "render.engine=rays volume.0.shade=true render.raster=scanline",
        "volume.0.mode=mip mesh.0.style=lines",
        "volume.0.mode=iso",
    ] {
        let stage = stage.with(settings);
        let clear = stage.with("picture.background=transparent").picture();
        assert_eq!(clear[(0, 0)].0, [0; 4]);
        for (name, ground) in [("black", DVec3::ZERO), ("cyan", DVec3::new(0.0, 1.0, 1.0))] {
            let laid = paint(stage.size(), |at| {
                let [red, green, blue, alpha] =
                    clear[(at.x as u32, at.y as u32)].0.map(|level| f64::from(level) / 255.0);
                ground.lerp(DVec3::new(red, green, blue), alpha)
            });
            let drawn = stage.with(&format!("picture.background={name}")).picture();
            assert_alike(&laid, &drawn, (0.5, 2), &format!("{settings} on {name}"));
        }
    }
}

#[test]
fn fog_keeps_its_own_colour_and_has_its_opacity_as_alpha() {
    let stage = face_on(uniform_volume([4, 4, 8], DVec3::ONE), fog(Vec3::new(1.0, 0.6, 0.2), 0.1));
    for engine in ["slices", "rays"] {
        let picture = stage.with(&format!("picture.background=transparent render.engine={engine}")).picture();
        let UVec2 { x, y } = stage.size() / 2;
        let expected = [255, 153, 51, (255.0 * (1.0 - 0.9f64.powi(8))).round() as u8];
        assert!(picture[(x, y)].0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{:?}", picture[(x, y)]);
    }
}
