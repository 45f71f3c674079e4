//! The axes that a person names: the patient's for medical data, and otherwise the world's.

use glam::{DAffine3, DVec3};

use crate::scene::Extent;
use crate::{Assets, Scene};

pub(super) struct Axis {
    pub direction: DVec3,
    /// Of its positive end, and of its negative one if that has a name.
    pub letters: [&'static str; 2],
    /// Of a plane at right angles to it.
    pub plane: &'static str,
}

/// The place of the first scan or organ that has a patient's axes.
fn patient(scene: &Scene, assets: &Assets) -> Option<DAffine3> {
    let scans = scene.volumes.iter().filter(|object| assets.volume(object).is_ok_and(|volume| volume.is_ras()));
    let organs = scene.meshes.iter().filter(|object| assets.model(&object.path).is_ok_and(|model| model.is_ras));
    scans.map(|scan| scan.placement()).chain(organs.map(|organ| organ.placement(scene.time))).next()
}

/// The up and front that axis views go by. A mirror or a sky sets the scene's own to Y and Z, but not a patient's.
pub(super) fn upright(scene: &Scene, assets: &Assets, extent: &Extent) -> [DVec3; 2] {
    let [_, front, up] = axes(scene, assets).map(|axis| axis.direction);
    let is_staged = scene.mirror.is_some() || scene.sky.is_some();
    if is_staged && patient(scene, assets).is_some() { [up, front] } else { [extent.up, extent.front] }
}

pub(super) fn axes(scene: &Scene, assets: &Assets) -> [Axis; 3] {
    let patient = patient(scene, assets);
    let names = match patient {
        Some(_) => [(["R", "L"], "Sagittal"), (["A", "P"], "Coronal"), (["S", "I"], "Axial")],
        None => [(["X", ""], "Across X"), (["Y", ""], "Across Y"), (["Z", ""], "Across Z")],
    };
    let matrix = patient.unwrap_or(DAffine3::IDENTITY).matrix3;
    [0, 1, 2].map(|index| Axis {
        direction: matrix.col(index).try_normalize().unwrap_or(DVec3::AXES[index]),
        letters: names[index].0,
        plane: names[index].1,
    })
}
