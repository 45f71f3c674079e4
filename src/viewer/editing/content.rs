//! Where the visible objects are, regardless of the camera.

use glam::DVec3;

use crate::scene::{Camera, Extent, MeshObject};
use crate::{Assets, Result, Scene};

/// Returns `scene` with its camera reset to be fitted, and without hidden objects unless that would leave nothing.
pub fn shown(scene: &Scene) -> Scene {
    let camera = Camera { eye: None, target: None, ..scene.camera.clone() };
    let mut shown = Scene { camera: camera.clone(), ..scene.clone() };
    shown.meshes.retain(|mesh| mesh.visible);
    shown.volumes.retain(|volume| volume.visible);
    if shown.is_empty() { Scene { camera, ..scene.clone() } } else { shown }
}

/// The extent of the visible volumes and meshes.
pub fn objects(scene: &Scene, assets: &Assets) -> Result<Extent> {
    let Scene { meshes, volumes, .. } = shown(&assets.without_missing(scene));
    assets.extent(&Scene { meshes, volumes, ..Scene::default() })
}

/// Returns a scene of only the volumes that are visible in the main view, if there are any.
fn scans(scene: &Scene) -> Option<Scene> {
    let volumes = scene.volumes.iter().filter(|volume| volume.is_in_world());
    Some(Scene { volumes: volumes.cloned().collect(), ..Scene::default() }).filter(|scans| !scans.is_empty())
}

/// The centre of the visible volumes or, if there are none, of the meshes.
pub fn center_of(scene: &Scene, assets: &Assets) -> Result<DVec3> {
    let scene = &*assets.without_missing(scene);
    Ok(objects(scans(scene).as_ref().unwrap_or(scene), assets)?.center)
}

/// Finds the first mesh that lies outside the scans, such as an implant in other coordinates. Returns its index and the
/// offset to the scans' centre. Scenes with a mirror or a sky are skipped: their objects are apart on purpose.
pub fn stray(scene: &Scene, assets: &Assets) -> Option<(usize, DVec3)> {
    if scene.is_staged() {
        return None;
    }
    let mut scans = scans(&assets.without_missing(scene))?;
    // An outlined volume counts with its whole box, whatever its transfer function hides.
    scans.volumes.iter_mut().for_each(|volume| volume.outline = true);
    let around = assets.extent(&scans).ok()?;
    let is_shown = |mesh: &MeshObject| mesh.is_in_world() && !assets.is_missing(&mesh.path);
    scene.meshes.iter().enumerate().filter(|(_, mesh)| is_shown(mesh)).find_map(|(index, mesh)| {
        let own = assets.extent(&Scene { meshes: vec![mesh.clone()], ..Scene::default() }).ok()?;
        let step = around.center - own.center;
        (step.length() > around.radius + own.radius).then_some((index, step))
    })
}
