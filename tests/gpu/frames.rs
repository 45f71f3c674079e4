//! What holds for a whole frame, whatever is in it.

use lampyr::Demo;
use lampyr::glam::{DVec3, Vec3};
use lampyr::scene::{Choice, Scale};
use lampyr::wgpu::TextureFormat;

use crate::support::*;

#[test]
fn a_frame_does_not_depend_on_those_before_it() {
    let stage = gallery().with("mirror.shows=fireflies");
    let (first, again) = with_new_renderer(|renderer| {
        let first = stage.draw(renderer).0;
        stage.with("time=2 mirror.rotation=0,70,0 camera.eye=3,2,-4 volume.0.slices=3").draw(renderer);
        (first, stage.draw(renderer).0)
    });
    assert_same(&again, &first, "drawn again");
}

#[test]
fn a_steady_frame_creates_no_resources() {
    for settings in ["mirror.shows=fireflies picture.antialias=on", "mirror.shows=contours", "render.raster=scanline"] {
        let stage = gallery().with(settings);
        let created = with_renderer(|renderer| {
            [0, 1, 2, 3, 4, 5].map(|frame| {
                let moved = stage.with(&format!("time=9.0{frame} camera.eye.0=0.5{frame}"));
                moved.draw(renderer).1.resources_created
            })
        });
        assert!(created[0] > 0 && created[2..] == [0; 4], "{settings}: {created:?}");
    }
}

#[test]
fn antialiasing_gives_an_edge_pixel_its_share() {
    // The view is 2 units high and 8 pixels, so the square ends half way across a pixel.
    let stage = Stage::new("mesh = [{ path = 'square', scale = 0.625, unlit = true, color = 'red' }]");
    let stage = stage.seen_from(DVec3::Z).with("camera.fov=90 picture.size=8,8 picture.antialias=on");
    let on_blue = stage.with("picture.background=blue").picture();
    let on_nothing = stage.with("picture.background=transparent").picture();
    for (at, share) in [((4, 4), 1.0), ((6, 4), 0.5), ((1, 1), 0.25), ((7, 4), 0.0)] {
        let place = [at.0, at.1].map(f64::from).into();
        assert_pixel(&on_blue, place, DVec3::new(share, 0.0, 1.0 - share), "on blue");
        let [red, green, blue, alpha] = on_nothing[at].0;
        assert_eq!([red, green, blue], [if share > 0.0 { 255 } else { 0 }, 0, 0], "colours are straight");
        assert!((f64::from(alpha) - 255.0 * share).abs() <= 1.0, "alpha {alpha} for a share of {share}");
    }
}

#[test]
fn a_transparent_background_shows_through_volumes_and_line_drawings_but_not_glass_or_sky() {
    let center = |stage: Stage| stage.with("picture.background=transparent").picture()[(48, 40)].0;
    let veil = Stage::new("").with_volume(uniform_volume([2, 2, 1], DVec3::ONE), fog(Vec3::new(1.0, 0.6, 0.0), 0.4));
    let [red, green, blue, alpha] = center(veil);
    assert!([red, blue, alpha] == [255, 0, 102] && green.abs_diff(153) <= 1, "{:?}", [red, green, blue, alpha]);
    assert_eq!(center(Stage::new("")), [0; 4]);
    assert_eq!(center(Stage::new("mesh = [{ path = 'ball', style = 'lines' }]")), [0; 4]);
    assert_eq!(center(Stage::new("mirror.resolution = 8")), [255; 4]);
    assert_eq!(center(Stage::new("sky.path = 'compass'"))[3], 255);
}

/// The whole gallery but for its fireflies, whose emitter stays at the origin, scaled and then moved.
fn gallery_moved(factor: f64, offset: DVec3) -> Stage {
    let mut stage = gallery();
    let scene = &mut stage.scene;
    let (camera, mirror) = (&mut scene.camera, scene.mirror.as_mut().unwrap());
    let mut places = vec![&mut mirror.position];
    places.extend([&mut camera.eye, &mut camera.target, &mut scene.light.position].into_iter().flatten());
    (mirror.size, mirror.frame) = (mirror.size * factor, mirror.frame * factor);
    for mesh in &mut scene.meshes {
        (mesh.scale, mesh.sway) = (Scale::Axes(mesh.scale.factors() * factor), mesh.sway * factor);
        places.push(&mut mesh.position);
    }
    scene.volumes[0].scale = Scale::Uniform(factor);
    places.push(&mut scene.volumes[0].position);
    places.into_iter().for_each(|place| *place = *place * factor + offset);
    scene.fireflies = None;
    stage
}

#[test]
fn a_scene_looks_the_same_in_any_unit_and_far_from_the_origin() {
    for settings in ["", "render.raster=scanline mirror.shows=contours"] {
        let expected = gallery().with(settings).picture();
        for (factor, offset) in [(1.0, DVec3::new(4.5e6, -7e5, 5.4e7)), (1e-6, DVec3::ZERO), (1e6, DVec3::ZERO)] {
            let what = format!("{factor} times as large, at {offset} {settings}");
            assert_alike(&gallery_moved(factor, offset).with(settings).picture(), &expected, (0.1, 2), &what);
        }
    }
}

#[test]
fn something_very_far_away_does_not_clip_what_is_near() {
    let stage = Stage::new("mesh = [{ path = 'ball' }, { path = 'ball', position = [0, 0, -1e8] }]");
    assert_alike(&stage.picture(), &stage.with("mesh.1.position.2=-9").picture(), (0.05, 1), "the near ball");
}

#[test]
fn a_hosts_own_texture_gets_the_same_picture() {
    let stage = gallery().with("picture.size=64,48");
    // A GPU may round its conversion to sRGB by a level.
    for (format, bounds) in [(TextureFormat::Rgba8Unorm, (0.0, 0)), (TextureFormat::Rgba8UnormSrgb, (0.2, 1))] {
        let picture = with_renderer(|renderer| {
            drawn_into_texture(renderer, format, |renderer, view| {
                renderer.render(&stage.scene, &stage.assets, view, format).unwrap();
            })
        });
        assert_alike(&picture, &stage.picture(), bounds, &format!("{format:?}"));
    }
}

#[test]
fn a_line_drawings_paper_is_the_background_even_where_that_is_half_transparent() {
    let stage = Stage::new("mesh = [{ path = 'ball', style = 'lines' }]").with("picture.background=#0000ff80");
    for settings in ["render.raster=hardware", "render.raster=scanline"] {
        let picture = stage.with("picture.antialias=on").with(settings).picture();
        assert_eq!([picture[(48, 40)].0, picture[(0, 0)].0], [[0, 0, 255, 128]; 2], "{settings}");
    }
}

#[test]
fn what_is_hidden_for_a_while_is_not_uploaded_again() {
    let shown = smooth_ball().with("render.engine=rays mesh=[{path='ball',scale=9}]");
    let after_hiding = |hidden: &Stage| {
        with_new_renderer(|renderer| [&shown, hidden, &shown].map(|stage| stage.draw(renderer).1.resources_created)[2])
    };
    let hidden = after_hiding(&shown.with("mesh.0.visible=false volume.0.visible=false"));
    assert!(hidden + 2 <= after_hiding(&shown.with("mesh=[] volume=[]")));
}

#[test]
fn a_frame_that_is_refused_leaves_the_renderer_working() {
    let stage = gallery();
    let expected = stage.picture();
    for (settings, size, cause) in [
        ("", [0, 10], "edges can be 1 to"),
        ("", [100_000, 10], "edges can be 1 to"),
        ("mesh.1.path=absent", [10, 10], "absent"),
        ("camera.fov=0", [10, 10], "camera.fov"),
    ] {
        let Stage { scene, assets } = stage.with(settings);
        let error = with_renderer(|renderer| renderer.picture(&scene, &assets, size)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_same(&stage.picture(), &expected, "afterwards");
}

#[test]
fn a_mesh_pulsed_down_to_nothing_is_not_drawn() {
    let stage = Stage::new("time = 1\nmesh = [{ path = 'ball', pulse = -1, style = 'both', ramp = {} }]");
    for settings in ["", "render.raster=scanline picture.antialias=on", "render.exhaustive=true"] {
        assert_eq!(lit_pixels(&stage.with(settings).picture()), 0, "{settings}");
    }
}

#[test]
fn every_demo_draws_a_varied_picture() {
    for (demo, name) in Demo::ALL {
        let mut stage = Stage { scene: demo.scene(), assets: Default::default() }.with("picture.size=96,54");
        stage.scene.mirror.iter_mut().for_each(|mirror| mirror.resolution = 64);
        assert!(stage.assets.load(&stage.scene).unwrap().is_empty());
        let colors: std::collections::HashSet<_> = stage.picture().pixels().map(|pixel| pixel.0).collect();
        assert!(colors.len() > 150, "{name} has {} colours", colors.len());
    }
}
