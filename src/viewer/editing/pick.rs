//! Ray picking. It runs on the CPU, because clicks are rare and volumes write no depth on the GPU.

use std::ops::Range;

use glam::{DAffine3, DVec3, DVec4, Vec3};
use rayon::prelude::*;

use super::projection::Ray;
use crate::data::{Mesh, Volume, with_voxels};
use crate::scene::{Mirror, Mode, VolumeObject};
use crate::{Assets, Result, Scene};

/// A volume whose accumulated opacity is below this cannot be picked.
const MIN_OPACITY: f64 = 0.02;

/// Returns the point in the world that best represents what the ray's pixel shows.
pub fn pick(scene: &Scene, assets: &Assets, ray: Ray) -> Result<Option<DVec3>> {
    let present = assets.without_missing(scene);
    let scene = &*present.as_drawn();
    let uncut = scene.clip.iter().fold(0.0..f64::INFINITY, |span, &plane| clip_span(plane, ray, span));
    let mut surfaces = Vec::from_iter(scene.mirror.as_ref().and_then(|mirror| hit_mirror(mirror, ray)));
    for object in scene.meshes.iter().filter(|object| object.is_in_world()) {
        for part in &assets.model(&object.path)?.parts {
            let own = to_local(object.placement(scene.time) * part.model_from_mesh, ray);
            surfaces.extend(hit_mesh(&part.mesh, own, &uncut));
        }
    }
    let surface = surfaces.into_iter().min_by(f64::total_cmp);
    let mut nearest = surface;
    for object in scene.volumes.iter().filter(|object| object.is_in_world()) {
        let span = uncut.start..uncut.end.min(surface.unwrap_or(f64::INFINITY));
        let found = hit_volume(object, assets, ray, span, surface.is_some())?;
        nearest = nearest.into_iter().chain(found).min_by(f64::total_cmp);
    }
    Ok(nearest.map(|distance| ray.at(distance)))
}

/// Transforms the ray to an object's local coordinates. Distances along it stay in world units.
fn to_local(placement: DAffine3, ray: Ray) -> Ray {
    let inverse = placement.inverse();
    Ray { origin: inverse.transform_point3(ray.origin), direction: inverse.transform_vector3(ray.direction) }
}

/// Clips `span` to the half-space N·P ≤ D.
fn clip_span(plane: DVec4, ray: Ray, span: Range<f64>) -> Range<f64> {
    let (room, rate) = (plane.w - plane.truncate().dot(ray.origin), plane.truncate().dot(ray.direction));
    if rate > 0.0 {
        span.start..span.end.min(room / rate)
    } else if rate < 0.0 {
        span.start.max(room / rate)..span.end
    } else if room < 0.0 {
        0.0..0.0
    } else {
        span
    }
}

fn hit_mirror(mirror: &Mirror, ray: Ray) -> Option<f64> {
    let ray = to_local(mirror.placement(), ray);
    let distance = -ray.origin.z / ray.direction.z;
    (distance > 0.0 && ray.at(distance).truncate().abs().cmple(mirror.size / 2.0).all()).then_some(distance)
}

fn hit_mesh(mesh: &Mesh, ray: Ray, span: &Range<f64>) -> Option<f64> {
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
        let (determinant, edge_cross) = ((b - a).dot(across), from_corner.cross(b - a));
        let (u, v) = (from_corner.dot(across) / determinant, ray.direction.dot(edge_cross) / determinant);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| (c - a).dot(edge_cross) / determinant)
    };
    mesh.triangles().par_iter().filter_map(on_triangle).filter(is_kept).min_by(f64::total_cmp)
}

/// The distance to a volume's hit. In composite mode, that is where the ray reaches half its final opacity, and there
/// is no hit if a surface behind the volume contributes more to the pixel.
fn hit_volume(
    object: &VolumeObject,
    assets: &Assets,
    ray: Ray,
    span: Range<f64>,
    has_surface_behind: bool,
) -> Result<Option<f64>> {
    let (volume, function) = (assets.volume(object)?, assets.transfer(object)?);
    let world_from_voxel = object.placement() * volume.world_from_voxel();
    let (samples, step) = samples(volume, to_local(world_from_voxel, ray), span);
    let voxel_length = (0..3).map(|axis| world_from_voxel.matrix3.col(axis).length()).fold(f64::MAX, f64::min);
    let found = match object.mode {
        Mode::Iso => {
            let iso = object.iso.unwrap_or_else(|| function.surface_value(volume.range()));
            samples.into_iter().find(|sample| sample.1 >= iso)
        }
        Mode::Mip => {
            let greatest = samples.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            greatest.filter(|sample| f64::from(function.sample(sample.1).w) > MIN_OPACITY)
        }
        Mode::Composite => {
            let transmittance = |value| f64::from(1.0 - function.sample(value).w).powf(step / voxel_length);
            let opacity = 1.0 - samples.iter().map(|sample| transmittance(sample.1)).product::<f64>();
            let mut light = 1.0;
            let median = samples.into_iter().find(|sample| {
                light *= transmittance(sample.1);
                1.0 - light >= opacity / 2.0
            });
            let threshold = if has_surface_behind { 0.5 } else { MIN_OPACITY };
            if opacity > threshold { median } else { None }
        }
    };
    Ok(found.map(|sample| sample.0))
}

/// Samples a voxel-space ray every half voxel. Returns (distance, nearest voxel's value) pairs, and the step.
fn samples(volume: &Volume, ray: Ray, span: Range<f64>) -> (Vec<(f64, f32)>, f64) {
    let last = volume.size().as_dvec3() - 1.0;
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis.extend(axis.dot(last) + 0.5), (-axis).extend(0.5)]);
    let span = sides.fold(span, |span, side| clip_span(side, ray, span));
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
