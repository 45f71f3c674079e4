//! Files that describe a scene, or part of one, and hold no data of their own.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

use super::{Assets, is_built_in};
use crate::formats::{self, CameraFile, Kind, Notes};
use crate::scene::{Camera, MeshObject, Pose, Ramp, Scene, VolumeObject};
use crate::{Error, Result};

/// Reads a scene file. Paths in the file are relative to it; paths in the result, to the working directory.
pub fn read_scene(path: &Path) -> Result<Scene> {
    let mut scene = Scene::from_toml(&formats::read_text(path)?).map_err(|cause| Error::file(path, cause))?;
    let folder = folder_of(&scene, path);
    scene.paths_mut().filter(|named| !is_built_in(named)).for_each(|named| *named = resolve(named, &folder));
    Ok(scene)
}

/// The base folder for a scene file's paths. For a symbolic link it is the link's folder, unless only the target's has
/// any of the files. All paths share one base, so that another folder's file never stands in for a missing one.
fn folder_of(scene: &Scene, path: &Path) -> PathBuf {
    let parent = |path: &Path| path.parent().unwrap_or(Path::new("")).to_owned();
    let has_data = |folder: &PathBuf| scene.paths().any(|named| named.is_relative() && resolve(named, folder).exists());
    let (own, real) = (parent(path), path.is_symlink().then(|| path.canonicalize().ok()).flatten());
    real.as_deref().map(parent).filter(|real| !has_data(&own) && has_data(real)).unwrap_or(own)
}

/// Joins `named` to `folder`, allowing for the backslashes of a scene from Windows.
fn resolve(named: &Path, folder: &Path) -> PathBuf {
    let (as_written, with_slashes) = (folder.join(named), folder.join(named.to_string_lossy().replace('\\', "/")));
    if !as_written.exists() && with_slashes.exists() { with_slashes } else { as_written }
}

/// Builds one scene from meshes and volumes. A scene file among them gives the settings, and the rest are added to it.
/// With `raw`, a file of no known kind is read as raw voxels.
pub fn scene_of(files: &[PathBuf], raw: bool) -> Result<Scene> {
    let kind = |path: &PathBuf| {
        formats::kind_of(path).or_else(|error| if raw && path.is_file() { Ok(Kind::Volume) } else { Err(error) })
    };
    let kinds = files.iter().map(kind).collect::<Result<Vec<_>>>()?;
    let of_kind = |wanted: Kind| files.iter().zip(&kinds).filter(move |entry| *entry.1 == wanted).map(|entry| entry.0);
    if let Some(second) = of_kind(Kind::Scene).nth(1) {
        return Err(Error::file(second, "only one scene file can be open at a time"));
    }
    let mut scene = of_kind(Kind::Scene).next().map_or_else(|| Ok(Scene::default()), |path| read_scene(path))?;
    scene.meshes.extend(of_kind(Kind::Mesh).map(MeshObject::new));
    scene.volumes.extend(of_kind(Kind::Volume).map(VolumeObject::new));
    Ok(scene)
}

/// The first of `files` that is a scene.
pub(crate) fn scene_file(files: &[PathBuf]) -> Option<PathBuf> {
    files.iter().find(|path| formats::kind_of(path) == Ok(Kind::Scene)).cloned()
}

fn axes_of(camera: &CameraFile) -> [DVec3; 3] {
    Pose { eye: DVec3::ZERO, target: camera.direction, up: camera.up }.axes()
}

/// Sets the scene's camera from a `.cfg` file.
pub(crate) fn apply_camera_file(scene: &mut Scene, assets: &Assets, path: &Path, notes: &mut Notes) -> Result<()> {
    let file = formats::read_camera(path)?;
    let (axes, CameraFile { position: eye, distance, half_width, half_height, .. }) = (axes_of(&file), file);
    let (mut forward, mut lens) = (axes[2], [half_width / distance, half_height / distance]);
    if is_all_behind(&assets.without_missing(scene), assets, eye, forward)? {
        (forward, lens[1]) = (-forward, -lens[1]);
        let name = path.display();
        notes.push(format!("{name} has the whole object behind the camera, so the camera was turned round."));
    }
    // The file gives no target. One at the content's depth makes orbiting and zooming feel right.
    let extent = assets.extent(scene)?;
    let target = eye + forward * (extent.center - eye).dot(forward).max(0.1 * extent.radius);
    scene.camera =
        Camera { eye: Some(eye), target: Some(target), up: Some(axes[1]), lens: Some(lens), ..Camera::default() };
    Ok(())
}

fn is_all_behind(scene: &Scene, assets: &Assets, eye: DVec3, forward: DVec3) -> Result<bool> {
    for object in &scene.meshes {
        for part in &assets.model(&object.path)?.parts {
            let placement = object.placement(scene.time) * part.model_from_mesh;
            let is_ahead = |point: &Vec3| (placement.transform_point3(point.as_dvec3()) - eye).dot(forward) >= 0.0;
            if part.mesh.positions().iter().any(is_ahead) {
                return Ok(false);
            }
        }
    }
    Ok(!scene.meshes.is_empty() && scene.volumes.is_empty())
}

/// Sets the light, and every mesh's material, from a light file. A ramp runs along one of the axes U, V and N of
/// the `camera` file; without one, along one of the mesh's own.
pub(crate) fn apply_light_file(scene: &mut Scene, path: &Path, camera: Option<&Path>) -> Result<()> {
    let camera_axes = camera.map(formats::read_camera).transpose()?.as_ref().map(axes_of);
    let file = formats::read_light(path)?;
    (scene.light.position, scene.light.color) = (Some(file.position), file.is.into());
    for mesh in &mut scene.meshes {
        let into_mesh = mesh.placement(scene.time).matrix3.transpose();
        let axes = camera_axes.map_or(DVec3::AXES, |axes| axes.map(|axis| into_mesh * axis));
        mesh.ramp = file.ramp.map(|(axis, color)| Ramp { axis: axes[axis], color: color.into() });
        mesh.ambient = Some((file.ka * file.ia).min(Vec3::ONE).into());
        mesh.color = Some(file.id.into());
        (mesh.diffuse, mesh.specular, mesh.shininess) = (file.kd, file.ks, file.n);
    }
    Ok(())
}
