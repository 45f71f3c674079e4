//! Finding what is seen along a ray, on the CPU: a click is rare, and a volume leaves no depth on the GPU.

use std::ops::Range;

use glam::{DAffine3, DVec3, DVec4, Vec3};
use rayon::prelude::*;

use super::sight::Ray;
use crate::data::{Mesh, Volume, with_voxels};
use crate::scene::{Mirror, Mode, VolumeObject};
use crate::{Assets, Result, Scene};

/// A volume that takes less of the light than this is not seen.
const FAINTEST: f64 = 0.02;

/// The point that most stands for what the ray's pixel shows.
pub(super) fn pick(scene: &Scene, assets: &Assets, ray: Ray) -> Result<Option<DVec3>> {
    let scene = &*assets.without_missing(scene);
    let uncut = scene.clip.iter().fold(0.0..f64::INFINITY, |span, &plane| behind(plane, ray, span));
    let mut surfaces = Vec::from_iter(scene.mirror.as_ref().and_then(|mirror| on_mirror(mirror, ray)));
    for object in scene.meshes.iter().filter(|object| object.visible && object.shown_in.world()) {
        for part in &assets.model(&object.path)?.parts {
            let own = inside(object.placement(scene.time) * part.model_from_mesh, ray);
            surfaces.extend(on_mesh(&part.mesh, own, &uncut));
        }
    }
    let surface = surfaces.into_iter().min_by(f64::total_cmp);
    let mut nearest = surface;
    for object in scene.volumes.iter().filter(|object| object.visible && object.shown_in.world()) {
        let span = uncut.start..uncut.end.min(surface.unwrap_or(f64::INFINITY));
        let found = in_volume(object, assets, ray, span, surface.is_some())?;
        nearest = nearest.into_iter().chain(found).min_by(f64::total_cmp);
    }
    Ok(nearest.map(|distance| ray.at(distance)))
}

/// The ray in a thing's own coordinates. Distances along it stay those of the world.
fn inside(placement: DAffine3, ray: Ray) -> Ray {
    let inverse = placement.inverse();
    Ray { origin: inverse.transform_point3(ray.origin), direction: inverse.transform_vector3(ray.direction) }
}

/// The part of `span` in which N·P ≤ D.
fn behind(plane: DVec4, ray: Ray, span: Range<f64>) -> Range<f64> {
    let (room, rate) = (plane.w - plane.truncate().dot(ray.origin), plane.truncate().dot(ray.direction));
    match () {
        _ if rate > 0.0 => span.start..span.end.min(room / rate),
        _ if rate < 0.0 => span.start.max(room / rate)..span.end,
        _ if room < 0.0 => 0.0..0.0,
        _ => span,
    }
}

fn on_mirror(mirror: &Mirror, ray: Ray) -> Option<f64> {
    let ray = inside(mirror.placement(), ray);
    let distance = -ray.origin.z / ray.direction.z;
    (distance > 0.0 && ray.at(distance).truncate().abs().cmple(mirror.size / 2.0).all()).then_some(distance)
}

fn on_mesh(mesh: &Mesh, ray: Ray, span: &Range<f64>) -> Option<f64> {
    let is_kept = |distance: &f64| span.contains(distance);
    if let Some(points) = mesh.points() {
        let on_point = |position: &Vec3| {
            let distance = (position.as_dvec3() - ray.origin).dot(ray.direction) / ray.direction.length_squared();
            (ray.at(distance).distance(position.as_dvec3()) <= 2.0 * f64::from(points.radius)).then_some(distance)
        };
        return mesh.positions().par_iter().filter_map(on_point).filter(is_kept).min_by(f64::total_cmp);
    }
    // Möller and Trumbore's test.
    let on_triangle = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| mesh.positions()[corner as usize].as_dvec3());
        let (across, from_corner) = (ray.direction.cross(c - a), ray.origin - a);
        let (determinant, lever) = ((b - a).dot(across), from_corner.cross(b - a));
        let (u, v) = (from_corner.dot(across) / determinant, ray.direction.dot(lever) / determinant);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| (c - a).dot(lever) / determinant)
    };
    mesh.triangles().par_iter().filter_map(on_triangle).filter(is_kept).min_by(f64::total_cmp)
}

/// Where a blended volume has taken half the light that it takes in all, unless a surface shows through it better.
fn in_volume(
    object: &VolumeObject,
    assets: &Assets,
    ray: Ray,
    span: Range<f64>,
    has_surface_behind: bool,
) -> Result<Option<f64>> {
    let (volume, function) = (assets.volume(object)?, assets.transfer(object)?);
    let world_from_voxel = object.placement() * volume.world_from_voxel();
    let (samples, step) = samples(volume, inside(world_from_voxel, ray), span);
    let voxel_length = (0..3).map(|axis| world_from_voxel.matrix3.col(axis).length()).fold(f64::MAX, f64::min);
    let found = match object.mode {
        Mode::Iso => {
            let iso = object.iso.unwrap_or_else(|| function.surface_value(volume.range()));
            samples.into_iter().find(|sample| sample.1 >= iso)
        }
        Mode::Mip => {
            let greatest = samples.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            greatest.filter(|sample| f64::from(function.sample(sample.1).w) > FAINTEST)
        }
        Mode::Composite => {
            let clearness = |value| f64::from(1.0 - function.sample(value).w).powf(step / voxel_length);
            let taken = 1.0 - samples.iter().map(|sample| clearness(sample.1)).product::<f64>();
            let mut light = 1.0;
            let median = samples.into_iter().find(|sample| {
                light *= clearness(sample.1);
                1.0 - light >= taken / 2.0
            });
            median.filter(|_| taken > if has_surface_behind { 0.5 } else { FAINTEST })
        }
    };
    Ok(found.map(|sample| sample.0))
}

/// The distance and the nearest voxel's value at every half voxel of a ray in voxel indices, and that step.
fn samples(volume: &Volume, ray: Ray, span: Range<f64>) -> (Vec<(f64, f32)>, f64) {
    let last = volume.size().as_dvec3() - 1.0;
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis.extend(axis.dot(last) + 0.5), (-axis).extend(0.5)]);
    let span = sides.fold(span, |span, side| behind(side, ray, span));
    let step = 0.5 / ray.direction.length();
    let sample = |distance: f64| {
        let (voxel, size) =
            (ray.at(distance).round().clamp(DVec3::ZERO, last).as_u64vec3(), volume.size().as_u64vec3());
        let index = (voxel.x + size.x * (voxel.y + size.y * voxel.z)) as usize;
        (distance, volume.real(with_voxels!(volume.voxels(), values => value_of(values[index]))))
    };
    let count = ((span.end - span.start) / step).min(3.0 * volume.size().as_dvec3().length()).round() as u32;
    let distances = (0..count).map(|index| span.start + (f64::from(index) + 0.5) * step);
    (distances.map(sample).filter(|sample| sample.1.is_finite()).collect(), step)
}

fn value_of(stored: impl Into<f32>) -> f32 {
    stored.into()
}

#[cfg(test)]
mod tests {
    use glam::UVec3;

    use super::*;
    use crate::data::{TransferFunction, Voxels};

    /// How high a ray straight down at (5, 5) stops. The volume's box is 0 to 10, and is solid below 4.
    fn height(toml: &str) -> Option<f64> {
        let (scene, mut assets) = (Scene::from_toml(toml).unwrap(), Assets::default());
        let voxels =
            Voxels::U8((0..1000).map(|index| if index < 400 { 200 - (index / 100) as u8 } else { 0 }).collect());
        assets.insert_volume("block", Volume::with_spacing(UVec3::splat(10), voxels, DVec3::ONE).unwrap());
        for (name, opacity) in [("solid.json", 1.0), ("faint.json", 0.05)] {
            let opacities = vec![(0.0, 0.0), (100.0, opacity)];
            assets.insert_transfer(name, TransferFunction { colors: vec![], opacities });
        }
        let corners = vec![Vec3::ZERO, Vec3::X * 20.0, Vec3::Y * 20.0];
        assets.insert_model("plate", Mesh::new(corners, vec![[0, 1, 2]]).unwrap());
        let ray = Ray { origin: DVec3::new(5.0, 5.0, 50.0), direction: DVec3::NEG_Z };
        pick(&scene, &assets, ray).unwrap().map(|point| point.z)
    }

    #[test]
    fn the_point_is_on_what_shows() {
        let volume = |settings: &str| format!("volume = [{{ path = 'block', {settings} }}]\n");
        let plate = |settings: &str| format!("mesh = [{{ path = 'plate', {settings} }}]\n");
        let (solid, faint) = (volume("transfer = 'solid.json'"), volume("transfer = 'faint.json'"));
        for (toml, expected) in [
            (plate("position = [0, 0, 7], scale = 2"), Some(7.0)),
            (plate("position = [6, 0, 7]"), None),
            (plate("visible = false"), None),
            (plate("") + "clip = [[0, 0, 1, -1]]", None),
            (plate("") + "mirror = { position = [5, 5, 3] }", Some(3.0)),
            (solid.clone(), Some(4.0)),
            (solid.clone() + &plate("position = [0, 0, 1]"), Some(4.0)),
            (solid + "clip = [[0, 0, 2, 4]]", Some(2.0)),
            (faint.clone(), Some(2.1)),
            (faint + &plate("position = [0, 0, 0.5]"), Some(0.5)),
            (volume("mode = 'iso', iso = 199"), Some(2.0)),
            (volume("mode = 'mip', transfer = 'solid.json'"), Some(0.5)),
        ] {
            let found = height(&toml);
            let is_right = found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 0.4);
            assert!(is_right, "{found:?} in {toml}");
        }
    }
}
