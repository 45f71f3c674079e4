//! Meshes of points alone.

use std::f64::consts::PI;

use lampyr::data::{Mesh, Vertices};
use lampyr::glam::{DVec3, Vec3};

use crate::support::*;

fn cloud(positions: Vec<Vec3>, colors: Option<Vec<[u8; 4]>>) -> Mesh {
    Mesh::build(Vertices { positions, colors, ..Default::default() }, Vec::new()).unwrap()
}

#[test]
fn a_point_is_round_and_the_nearest_shows() {
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let mesh = cloud(vec![Vec3::Z * -9.0, Vec3::ZERO, Vec3::Z * -20.0], Some(vec![blue, red, blue]));
    let radius = f64::from(mesh.points().unwrap().radius);
    let stage = Stage::new("mesh = [{ path = 'cloud', unlit = true }]").with_model("cloud", mesh).with("camera.fov=8");
    let pixels = stage.project(DVec3::X * radius).distance(stage.center());
    for settings in ["render.raster=hardware", "render.raster=scanline", "mesh.0.style=both"] {
        let picture = stage.aliased().with(settings).picture();
        assert_pixel(&picture, stage.center(), DVec3::X, settings);
        assert!((lit_pixels(&picture) as f64 / (PI * pixels * pixels) - 1.0).abs() < 0.02, "{settings}");
    }
}

#[test]
fn a_surface_hides_the_points_behind_it() {
    let stage = Stage::new(
        "mesh = [{ path = 'square', unlit = true, color = 'lime' }, { path = 'cloud', unlit = true, color = 'red' }]",
    );
    let points = [Vec3::new(-0.5, 0.0, 2.0), Vec3::new(0.5, 0.0, -2.0)];
    let stage = stage.with_model("cloud", cloud(points.into(), None));
    for (point, color) in points.into_iter().zip([DVec3::X, DVec3::Y]) {
        assert_pixel(&stage.picture(), stage.project(point.as_dvec3()), color, "a point and a square");
    }
}

#[test]
fn a_scanned_surface_closes_up_near_and_far() {
    let grid = (0..160 * 160).map(|index| Vec3::new((index % 160) as f32, (index / 160) as f32, 80.0) / 40.0 - 2.0);
    let stage = Stage::new("mesh = [{ path = 'cloud' }]").with_model("cloud", cloud(grid.collect(), None));
    for settings in ["render.raster=hardware", "render.raster=scanline", "render.raster=scanline camera.fov=110"] {
        for eye in [DVec3::Z * 1.1, DVec3::Z * -1.0, DVec3::Z * 0.06] {
            assert_eq!(lit_pixels(&stage.with(settings).seen_from(eye).picture()), 96 * 80, "{settings} from {eye}");
        }
    }
}

#[test]
fn the_scan_converter_draws_a_cloud_as_the_hardware_does_and_culls_none_of_it() {
    let points = ball(70).positions().to_vec();
    let colors = points.iter().map(|at| (at.extend(1.0) * 127.0 + 128.0).to_array().map(|level| level as u8)).collect();
    let stage =
        Stage::new("mesh = [{ path = 'cloud', unlit = true }]").with_model("cloud", cloud(points, Some(colors)));
    for (eye, settings) in
        [(5.0, ""), (5.0, "camera.orthographic=true"), (40.0, ""), (1.6, "clip=[[1,1,0,0.1]]"), (0.1, "")]
    {
        let stage = stage.seen_from(DVec3::new(0.0, 0.6, 0.8) * eye).with(settings);
        let scanline = stage.with("render.raster=scanline");
        assert!(with_renderer(|renderer| scanline.passes(renderer)).contains(&"main scan conversion".into()));
        assert_same(&scanline.picture(), &scanline.with("render.exhaustive=true").picture(), settings);
        // Neighbours differ by 6 levels, and may overlap either way round.
        assert_alike(&scanline.picture(), &stage.with("render.raster=hardware").picture(), (0.5, 12), settings);
    }
}
