//! Checks on a scene's values that the types alone cannot enforce.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec3;

use super::{Camera, FORMAT_VERSION, Fireflies, MeshObject, Mirror, Scale, Scene, VolumeObject};
use crate::{Error, Result};

/// The most pixels along a picture's edge.
pub(crate) const MAX_PICTURE_EDGE: u32 = 32768;
/// The most slices through one volume.
pub(crate) const MAX_SLICES: u32 = 16384;
pub(crate) const MAX_CLIP_PLANES: usize = 6;
pub(crate) const MAX_FIREFLIES: u32 = 4_000_000;
/// Leaves room to square a length in `f32`.
const MAX_MAGNITUDE: f64 = 1e15;

type Check = std::result::Result<(), String>;

fn require(holds: bool, key: &str, rule: &str) -> Check {
    if holds { Ok(()) } else { Err(format!("{key} {rule}")) }
}

fn within<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Check {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(format!("{key} must be from {} to {}, not {value}", range.start(), range.end()))
    }
}

fn in_table(table: impl Display, check: Check) -> Check {
    check.map_err(|fault| format!("{table}.{fault}"))
}

impl Scene {
    /// Fails at the first invalid setting, which the error names as `--set` does.
    pub fn validate(&self) -> Result<()> {
        self.check().map_err(Error::Invalid)
    }

    fn check(&self) -> Check {
        // Clear the paths: one that is not UTF-8 would not serialise, and only the numbers are checked here.
        let mut numbers = self.clone();
        numbers.paths_mut().for_each(|path| path.clear());
        self.fireflies.iter().try_for_each(|swarm| within("fireflies.seed", swarm.seed, 0..=i64::MAX as u64))?;
        let numbers = toml::Value::try_from(numbers).map_err(|error| error.to_string())?;
        check_numbers(&numbers).map_err(|fault| fault[1..].to_owned())?;
        within("version", self.version, 1..=FORMAT_VERSION)?;
        self.picture.size.iter().flatten().try_for_each(|&edge| within("picture.size", edge, 1..=MAX_PICTURE_EDGE))?;
        let unit = self.picture.unit.as_deref().unwrap_or_default();
        require(unit.chars().count() <= 16, "picture.unit", "can have at most 16 characters")?;
        require(self.clip.len() <= MAX_CLIP_PLANES, "clip", &format!("can have at most {MAX_CLIP_PLANES} planes"))?;
        let has_normals = self.clip.iter().all(|plane| plane.truncate().try_normalize().is_some());
        require(has_normals, "clip", "needs normals of some length")?;
        within("lines.width", self.lines.width, 0.1..=100.0)?;
        self.lines.crease_angle.map_or(Ok(()), |angle| within("lines.crease_angle", angle, 0.1..=180.0))?;
        in_table("camera", check_camera(&self.camera))?;
        in_table("mirror", self.mirror.iter().try_for_each(check_mirror))?;
        in_table("fireflies", self.fireflies.iter().try_for_each(check_fireflies))?;
        for (index, mesh) in self.meshes.iter().enumerate() {
            in_table(format_args!("mesh.{index}"), check_mesh(mesh))?;
        }
        for (index, volume) in self.volumes.iter().enumerate() {
            in_table(format_args!("volume.{index}"), check_volume(volume))?;
        }
        Ok(())
    }
}

/// Rejects NaN and huge numbers. The error is the rest of the key, such as `.mesh.0.scale`, and then the problem.
fn check_numbers(value: &toml::Value) -> Check {
    let inside = |key: &dyn Display, item| check_numbers(item).map_err(|fault| format!(".{key}{fault}"));
    match value {
        toml::Value::Float(number) if number.is_nan() || number.abs() > MAX_MAGNITUDE => {
            Err(format!(" must be a number no larger than {MAX_MAGNITUDE:e}, not {number:e}"))
        }
        toml::Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| if item.is_table() { inside(&index, item) } else { check_numbers(item) }),
        toml::Value::Table(table) => table.iter().try_for_each(|(key, item)| inside(key, item)),
        _ => Ok(()),
    }
}

fn check_camera(camera: &Camera) -> Check {
    within("fov", camera.fov, 0.001..=179.0)?;
    require(camera.up.is_none_or(|up| up.try_normalize().is_some()), "up", "must have some length")?;
    require(camera.eye.is_none() || camera.eye != camera.target, "eye", "must differ from the target")?;
    require(camera.lens.iter().flatten().all(|half| half.abs() > 1e-9), "lens", "must not be zero")
}

fn check_mirror(mirror: &Mirror) -> Check {
    require(mirror.size.min_element() > 0.0, "size", "must be above zero")?;
    require(mirror.frame >= 0.0, "frame", "must not be negative")?;
    within("resolution", mirror.resolution, 1..=4096)
}

fn check_fireflies(fireflies: &Fireflies) -> Check {
    within("count", fireflies.count, 0..=MAX_FIREFLIES)?;
    require(fireflies.size > 0.0, "size", "must be above zero")?;
    require(fireflies.curves.iter().all(|curve| curve[0] == DVec3::ZERO), "curves", "must each start at [0, 0, 0]")
}

fn check_object(path: &Path, scale: Scale) -> Check {
    require(!path.as_os_str().is_empty(), "path", "is missing")?;
    require(scale.factors().abs().min_element() > 1.0 / MAX_MAGNITUDE, "scale", "must not be zero")
}

fn check_mesh(mesh: &MeshObject) -> Check {
    check_object(&mesh.path, mesh.scale)?;
    require(mesh.period > 1e-9, "period", "must be above zero")?;
    require(mesh.diffuse >= 0.0, "diffuse", "must not be negative")?;
    require(mesh.specular >= 0.0, "specular", "must not be negative")?;
    require(mesh.shininess >= 0.0, "shininess", "must not be negative")?;
    require(mesh.ramp.iter().all(|ramp| ramp.axis.try_normalize().is_some()), "ramp.axis", "must have some length")?;
    within("gloss", mesh.gloss, 0.0..=1.0)
}

fn check_volume(volume: &VolumeObject) -> Check {
    check_object(&volume.path, volume.scale)?;
    within("step", volume.plane_spacing(), 0.01..=1000.0)?;
    volume.slices.map_or(Ok(()), |slices| within("slices", slices, 1..=MAX_SLICES))?;
    require(volume.spacing.is_none_or(|spacing| spacing.min_element() > 0.0), "spacing", "must be above zero")
}
