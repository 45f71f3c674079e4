//! Where the things that show are, wherever the camera is.

use glam::DVec3;

use crate::scene::{Camera, Extent, MeshObject};
use crate::{Assets, Result, Scene};

/// Without its hidden objects, unless that leaves nothing; and with a camera that is yet to be fitted.
pub(super) fn shown(scene: &Scene) -> Scene {
    let camera = Camera { eye: None, target: None, ..scene.camera.clone() };
    let mut shown = Scene { camera: camera.clone(), ..scene.clone() };
    shown.meshes.retain(|mesh| mesh.visible);
    shown.volumes.retain(|volume| volume.visible);
    if shown.is_empty() { Scene { camera, ..scene.clone() } } else { shown }
}

/// Around the scans and meshes.
pub(super) fn objects(scene: &Scene, assets: &Assets) -> Result<Extent> {
    let Scene { meshes, volumes, .. } = shown(&assets.without_missing(scene));
    assets.extent(&Scene { meshes, volumes, ..Scene::default() })
}

/// The scans that show in the world, alone.
fn scans(scene: &Scene) -> Option<Scene> {
    let volumes = scene.volumes.iter().filter(|volume| volume.visible && volume.shown_in.world());
    Some(Scene { volumes: volumes.cloned().collect(), ..Scene::default() }).filter(|scans| !scans.is_empty())
}

/// The middle of the scans, or else of the meshes.
pub(super) fn heart(scene: &Scene, assets: &Assets) -> Result<DVec3> {
    let scene = &*assets.without_missing(scene);
    Ok(objects(scans(scene).as_ref().unwrap_or(scene), assets)?.center)
}

/// The first mesh that lies clear of the scans, as an implant does that is not in their coordinates; and the step that
/// takes it to their middle. On a stage, things stand apart on purpose.
pub(super) fn stray(scene: &Scene, assets: &Assets) -> Option<(usize, DVec3)> {
    let mut scans = scans(&assets.without_missing(scene)).filter(|_| scene.mirror.is_none() && scene.sky.is_none())?;
    // An outlined volume counts with its whole box, whatever its transfer function hides.
    scans.volumes.iter_mut().for_each(|volume| volume.outline = true);
    let around = assets.extent(&scans).ok()?;
    let is_shown = |mesh: &MeshObject| mesh.visible && mesh.shown_in.world() && !assets.is_missing(&mesh.path);
    scene.meshes.iter().enumerate().filter(|(_, mesh)| is_shown(mesh)).find_map(|(index, mesh)| {
        let own = assets.extent(&Scene { meshes: vec![mesh.clone()], ..Scene::default() }).ok()?;
        let step = around.center - own.center;
        (step.length() > around.radius + own.radius).then_some((index, step))
    })
}
