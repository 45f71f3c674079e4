//! The compute rasteriser against the GPU's own.

use lampyr::data::Mesh;
use lampyr::glam::{DVec3, Vec3};
use lampyr::image::RgbaImage;

use crate::support::*;

/// They round differently, and may disagree about a pixel centre that lies on an edge.
const AGREEMENT: (f64, u8) = (0.15, 2);

/// Returns the scan converter's picture.
#[track_caller]
fn assert_rasterisers_agree(stage: &Stage, what: &str) -> RgbaImage {
    let scanline = stage.with("render.raster=scanline").picture();
    assert_alike(&scanline, &stage.with("render.raster=hardware").picture(), AGREEMENT, what);
    scanline
}

fn stage_of(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Stage {
    Stage::new("mesh = [{ path = 'made', ramp = { color = 'red' } }]")
        .with_model("made", Mesh::smooth(positions, triangles).unwrap())
}

#[test]
fn they_agree_on_every_kind_of_content() {
    for settings in ["", "picture.antialias=on", "camera.orthographic=true", "mesh.0.style=lines", "picture.size=1,1"] {
        assert_rasterisers_agree(&gallery().with(settings), settings);
    }
}

#[test]
fn they_agree_on_each_cube_face() {
    let [scanline, hardware] =
        ["scanline", "hardware"].map(|raster| gallery().with(&format!("render.raster={raster}")).dump().cube_faces);
    (0..6).for_each(|face| assert_alike(&scanline[face], &hardware[face], AGREEMENT, &format!("face {face}")));
}

#[test]
fn they_agree_on_vertex_colours() {
    let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
    std::fs::write(&file, "v -1 -1 1 1 0 0\nv 1 -1 -2 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3").unwrap();
    let model = lampyr::formats::read_model(file.path(), &mut Vec::new()).unwrap();
    let stage = Stage::new("mesh = [{ path = 'colored', unlit = true }]").with_model("colored", model);
    let picture = assert_rasterisers_agree(&stage.with("picture.size=301,301"), "colours");
    let pixel = stage.with("picture.size=301,301").project(DVec3::new(0.0, -1.0, -1.0) / 3.0);
    assert_pixel(&picture, pixel, DVec3::splat(1.0 / 3.0), "the centroid");
}

#[test]
fn triangles_are_clipped_at_the_near_plane() {
    let mut random = seeded(3);
    let mut lit = 0;
    for round in 0..30 {
        let positions = (0..12).map(|_| (random_vector(&mut random, -6.0..6.0) + DVec3::Z * 4.0).as_vec3()).collect();
        let stage = stage_of(positions, (0..4).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).collect());
        lit += lit_pixels(&assert_rasterisers_agree(&stage.with("camera.fov=90"), &format!("round {round}")));
    }
    assert!(lit > 30 * 1000);
}

#[test]
fn a_vast_floor_passes_under_the_camera() {
    let stage = Stage::new(
        "mesh = [
             { path = 'square', rotation = [90, 20, 0], position = [0, -1, 0], scale = 500 },
             { path = 'ball', position = [0, -0.7, 0], color = 'red' },
         ]",
    );
    let picture = assert_rasterisers_agree(&stage.with("camera.fov=70"), "a floor");
    assert!(lit_pixels(&picture) >= 96 * 39);
}

#[test]
fn one_triangle_fills_a_large_picture() {
    let corners = vec![Vec3::new(-90.0, -40.0, 0.0), Vec3::new(90.0, -40.0, -1.0), Vec3::new(0.0, 90.0, 1.0)];
    for [width, height] in [[700, 500], [4000, 450], [3, 2000]] {
        let stage = stage_of(corners.clone(), vec![[0, 1, 2]]).with(&format!("picture.size={width},{height}"));
        assert_eq!(lit_pixels(&assert_rasterisers_agree(&stage, "one triangle")), width * height);
    }
}

#[test]
fn a_closed_surface_has_no_cracks() {
    let mut random = seeded(4);
    let stage = Stage::new("mesh = [{ path = 'ball', unlit = true }]").with("render.raster=scanline");
    for _ in 0..12 {
        let inside = stage.seen_from(random_vector(&mut random, -0.55..0.55));
        for fov in [5, 150] {
            let picture = inside.with(&format!("camera.fov={fov} picture.size=200,150")).picture();
            assert_eq!(lit_pixels(&picture), 200 * 150, "from {} with a view of {fov}°", inside.eye());
        }
    }
}

#[test]
fn edges_through_pixel_centres_belong_to_one_side() {
    // The view is 2 units high and 8 pixels, so the square's edges and its diagonal pass through centres.
    let stage = Stage::new("mesh = [{ path = 'square', scale = 0.625, unlit = true }]").seen_from(DVec3::Z);
    let stage = stage.aliased().with("camera.fov=90 picture.size=8,8");
    for raster in ["render.raster=scanline", "render.raster=hardware"] {
        assert_eq!(lit_pixels(&stage.with(raster).picture()), 25, "{raster}");
    }
}

#[test]
fn the_first_of_equal_depths_wins() {
    let first = "{ path = 'ball', color = 'red' }";
    let twins = Stage::new(&format!("mesh = [{first}, {{ path = 'ball', color = 'blue' }}]"));
    let alone = Stage::new(&format!("mesh = [{first}]"));
    for raster in ["render.raster=scanline", "render.raster=hardware"] {
        assert_same(&twins.with(raster).picture(), &alone.with(raster).picture(), raster);
    }
}

/// A cube whose faces are each a grid of small triangles.
fn fine_cube(side: u32) -> Mesh {
    let row = side + 1;
    let point = |index: u32| {
        let (face, [u, v]) =
            (index / (row * row), [index % row, index / row % row].map(|step| step as f32 / side as f32 - 0.5));
        let mut place = [u, v, face as f32 % 2.0 - 0.5];
        place.rotate_left(face as usize / 2);
        Vec3::from(place)
    };
    let cells = (0..6 * row * row).filter(|index| index % row < side && index / row % row < side);
    let triangles = cells.flat_map(|a| [[a, a + 1, a + row], [a + 1, a + row + 1, a + row]]);
    Mesh::new((0..6 * row * row).map(point).collect(), triangles.collect()).unwrap()
}

#[test]
fn shading_a_pixel_s_samples_as_one_keeps_outlines_and_creases_smooth() {
    let stage = Stage::new(
        "mesh = [{ path = 'cube', scale = 1.5, rotation = [20, 35, 10] }, { path = 'ball', position = [0.9, 0, 0] }]",
    );
    let both = stage
        .with_model("cube", fine_cube(42))
        .with_model("ball", ball(80))
        .with("picture.antialias=on picture.size=201,161");
    let alone = "mesh.1.visible=false";
    let cases = [
        alone,
        "",
        "sky.path=compass mesh.1.visible=false",
        "mesh.1.path=square",
        "mesh.1.visible=false picture.background=#00f",
    ];
    for settings in cases {
        let stage = both.with(settings);
        assert_alike(&stage.picture(), &stage.with("render.raster=hardware").picture(), (0.5, 4), settings);
        assert_same(&stage.picture(), &stage.with("render.exhaustive=true").picture(), settings);
    }
}
