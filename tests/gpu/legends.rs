//! The scale bar and the colour bar.

use lampyr::glam::DVec3;

use crate::support::*;

#[test]
fn a_scale_bar_is_as_long_as_a_round_length_of_the_world() {
    // The view is ten units high and twenty wide, so the bar stands for five or, a little closer, for two.
    let stage =
        Stage::new("").with("picture.size=400,200 picture.scale_bar=true camera.orthographic=true camera.fov=90");
    for (distance, pixels) in [(5.5, 5.0 * 200.0 / 11.0), (4.0, 2.0 * 200.0 / 8.0), (0.004, 50.0f64)] {
        let picture = stage.seen_from(DVec3::Z * distance).picture();
        let rows = picture.rows().map(|row| row.filter(|pixel| pixel.0 == [255; 4]).count());
        assert_eq!(rows.max(), Some(pixels.round() as usize), "from {distance}");
    }
}

#[test]
fn a_perspective_view_gets_no_scale_bar_and_is_told_why() {
    let stage = Stage::new("").with("picture.scale_bar=true");
    let (picture, notices) = with_renderer(|renderer| (stage.draw(renderer).0, renderer.notices().concat()));
    assert!(lit_pixels(&picture) == 0 && notices.contains("orthographic"), "{notices}");
}

#[test]
fn a_hidden_volume_gets_no_colour_bar_and_is_told_why() {
    let stage = smooth_ball().with("picture.color_bar=true volume.0.visible=false");
    let (picture, notices) = with_renderer(|renderer| (stage.draw(renderer).0, renderer.notices().concat()));
    assert!(lit_pixels(&picture) == 0 && notices.contains("no volume"), "{notices}");
}

#[test]
fn a_colour_bar_runs_through_the_transfer_function_from_the_bottom() {
    let mut stage = smooth_ball().with("picture.size=600,202 picture.color_bar=true");
    stage.assets.insert_transfer("volume 0", red_to_green(0.0, 1.0));
    let picture = stage.picture();
    let column = (450..600).find(|&x| picture[(x, 51)].0 == [0, 255, 0, 255]).expect("the top is green");
    for row in [0, 25, 50, 100] {
        let red = f64::from(row) / 100.0;
        assert_pixel(
            &picture,
            [f64::from(column), 51.0 + f64::from(row)].into(),
            DVec3::new(red, 1.0 - red, 0.0),
            "the bar",
        );
    }
}

#[test]
fn legends_are_the_same_in_tiles() {
    let settings = "picture.size=300,200 picture.color_bar=true picture.scale_bar=true camera.orthographic=true";
    let stage = smooth_ball().with(settings).with("picture.unit=µm render.engine=rays");
    assert_alike(&stage.tiled(37), &stage.picture(), (0.01, 1), "legends");
}
