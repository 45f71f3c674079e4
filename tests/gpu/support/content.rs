//! Meshes, a sky and volumes whose every point is known.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use lampyr::Assets;
use lampyr::data::{Mesh, Sky, TransferFunction, Volume, Voxels};
use lampyr::glam::{DVec3, UVec3, Vec3};

use super::Stage;

pub(super) fn assets() -> Assets {
    static ASSETS: LazyLock<Assets> = LazyLock::new(|| {
        let mut assets = Assets::default();
        let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]].map(Vec3::from);
        assets.insert_model("square", Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap());
        assets.insert_model("ball", ball(32));
        assets.insert_sky("compass", Sky::paint(64, |direction| compass_color(direction.as_dvec3()).as_vec3()));
        assets
    });
    ASSETS.clone()
}

/// The unit sphere, with repeated vertices at its seam and poles, as modelling programs write it.
pub fn ball(rings: u32) -> Mesh {
    let row = 2 * rings + 1;
    let point = |index: u32| {
        let (down, round) = (PI * (index / row) as f32 / rings as f32, TAU * (index % row) as f32 / (row - 1) as f32);
        Vec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin())
    };
    let cells = (0..rings * row).filter(|index| index % row < row - 1);
    let triangles = cells.flat_map(|a| [[a, a + 1, a + row], [a + 1, a + row + 1, a + row]]);
    Mesh::new((0..(rings + 1) * row).map(point).collect(), triangles.collect()).unwrap()
}

/// The `compass` sky's colour in a unit direction. No two directions share one.
pub fn compass_color(direction: DVec3) -> DVec3 {
    direction * 0.5 + 0.5
}

pub fn uniform_volume(size: [u32; 3], spacing: DVec3) -> Volume {
    let size = UVec3::from(size);
    Volume::with_spacing(size, Voxels::U8(vec![100; size.element_product() as usize]), spacing).unwrap()
}

/// The same colour and opacity for every value.
pub fn fog(color: Vec3, opacity: f32) -> TransferFunction {
    TransferFunction { colors: vec![(0.0, color)], opacities: vec![(0.0, opacity)] }
}

/// Opaque, and from red at `low` to green at `high`.
pub fn red_to_green(low: f32, high: f32) -> TransferFunction {
    TransferFunction { colors: vec![(low, Vec3::X), (high, Vec3::Y)], opacities: vec![(0.0, 1.0)] }
}

/// Each voxel's index, with x fastest.
pub fn voxels_of(size: UVec3) -> impl Iterator<Item = UVec3> {
    (0..size.element_product()).map(move |index| UVec3::new(index, index / size.x, index / size.x / size.y) % size)
}

/// Seen along Z with parallel rays, so that every pixel in the middle crosses its whole depth.
pub fn face_on(volume: Volume, transfer: TransferFunction) -> Stage {
    let size = volume.world_from_box().transform_vector3(DVec3::ONE);
    let stage = Stage::new("").with_unlit_slices(volume, transfer).with("camera.orthographic=true picture.size=16,16");
    let mut stage = stage.seen_from(DVec3::Z * size.z);
    stage.scene.camera.fov = 2.0 * (size.y / size.z).atan().to_degrees();
    stage
}

/// In a volume of 40³: 1 within 8 voxels of the middle, falling evenly to 0 at 16.
pub fn ball_value(voxel: UVec3) -> f32 {
    (2.0 - (voxel.as_vec3() - 19.5).length() / 8.0).clamp(0.0, 1.0)
}

/// That ball, in floats, half transparent.
pub fn smooth_ball() -> Stage {
    let size = UVec3::splat(40);
    let volume = Volume::with_spacing(size, Voxels::F32(voxels_of(size).map(ball_value).collect()), DVec3::ONE);
    let transfer = TransferFunction { opacities: vec![(0.2, 0.0), (0.9, 0.3)], ..red_to_green(0.0, 1.0) };
    Stage::new("").with_unlit_slices(volume.unwrap(), transfer).seen_from(DVec3::Z * 80.0)
}

/// Every kind of content, in the main view and in a mirror.
pub fn gallery() -> Stage {
    let meshes = Stage::new(
        "time = 9
         light.position = [2, 6, 4]
         sky.path = 'compass'
         fireflies = { count = 60, size = 0.3 }
         mirror = { position = [0, 0, -1], rotation = [-8, 14, 0], size = [5, 3], resolution = 64, frame = 0.2 }
         mesh = [
             { path = 'ball', position = [2.2, 0.3, 1.5], scale = [0.8, 0.5, 0.6], spin = [10, 20, 0], gloss = 0.5 },
             { path = 'ball', position = [-1.5, 0.4, 2], scale = 0.7, style = 'both', ramp = { color = 'red' } },
             { path = 'ball', position = [0.5, 2.5, -1], sway = [0.3, 0, 0], pulse = 0.2, color = 'green' },
             { path = 'ball', position = [-3.5, 0, -3], color = 'orange', unlit = true },
             { path = 'square', position = [0, -1.8, 0], rotation = [90, 0, 0], scale = 4, color = 'teal' },
         ]",
    );
    let value = |index: u32| (index % 8 * 9 + index / 8 % 8 * 14 + index / 64 * 5) as u8;
    let cloud = Volume::with_spacing(UVec3::splat(8), Voxels::U8((0..512).map(value).collect()), DVec3::splat(0.15));
    let colors = vec![(0.0, Vec3::Z), (200.0, Vec3::new(1.0, 0.8, 0.0))];
    let transfer = TransferFunction { colors, opacities: vec![(0.0, 0.0), (200.0, 0.4)] };
    let stage = meshes.with_volume(cloud.unwrap(), transfer).seen_from(DVec3::new(0.5, 1.0, 6.0));
    stage.with("camera.fov=60 picture.size=128,96 volume.0.position=0.3,-1.2,1 volume.0.rotation=0,20,0")
}
