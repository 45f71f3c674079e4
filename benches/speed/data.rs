//! Meshes and volumes of any size, made by formula.

use std::f32::consts::TAU;

use lampyr::Result;
use lampyr::data::{Mesh, Model, Part, Volume, Voxels};
use lampyr::glam::{DAffine3, DVec3, UVec3, Vec3};
use rayon::prelude::*;

/// A rippled ring of radius 1, with 2 · `side`² triangles.
pub fn ring(side: u32) -> Result<Mesh> {
    let point = |index: u32| {
        let [along, round] = [index / side, index % side].map(|step| TAU * step as f32 / side as f32);
        let tube = 0.26 + 0.04 * (9.0 * along + 3.0 * round).sin();
        let reach = 0.7 + tube * round.cos();
        Vec3::new(reach * along.cos(), reach * along.sin(), tube * round.sin())
    };
    let cell = |index: u32| {
        let corner = |along: u32, round: u32| (index / side + along) % side * side + (index + round) % side;
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    };
    Mesh::smooth((0..side * side).map(point).collect(), (0..side * side).flat_map(cell).collect())
}

/// That ring's vertices alone.
pub fn cloud(side: u32) -> Result<Mesh> {
    Mesh::new(ring(side)?.positions().into(), Vec::new())
}

/// As many triangles as that ring has, in small rings of their own colours.
pub fn parts(side: u32) -> Result<Model> {
    const SMALL: u32 = 16;
    let across = side / SMALL;
    let part = |index: u32| {
        let place = UVec3::new(index % across, index / across, 0).as_vec3();
        let model_from_mesh = DAffine3::from_translation(2.0 * place.as_dvec3());
        Ok(Part { model_from_mesh, color: Some((place / across as f32).with_z(0.7)), ..ring(SMALL)?.into() })
    };
    (0..across * across).map(part).collect::<Result<Vec<_>>>().map(Model::from)
}

/// Like a CT scan of `side`³ voxels: a lattice of bone in a ball of flesh, in air.
pub fn scan(side: u32) -> Result<Volume> {
    let voxel = |index: u32| {
        let place = UVec3::new(index % side, index / side % side, index / side / side).as_vec3();
        let point = (place + 0.5) / side as f32 * 2.0 - 1.0;
        let within = |distance: f32| (distance * 25.0).clamp(0.0, 1.0);
        let lattice = (point * 8.0).map(f32::sin).dot((Vec3::new(point.y, point.z, point.x) * 8.0).map(f32::cos));
        let bone = within(0.7 - point.length()).min(within((lattice - 0.8) / 8.0));
        (-1000.0 + 1040.0 * within(0.9 - point.length()) + 900.0 * bone) as i16
    };
    let voxels = Voxels::I16((0..side.pow(3)).into_par_iter().map(voxel).collect());
    Volume::with_spacing(UVec3::splat(side), voxels, DVec3::ONE)
}
