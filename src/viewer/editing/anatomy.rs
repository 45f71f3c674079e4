//! Named axes: the patient's for medical data, and otherwise the world's.

use glam::{DAffine3, DVec3};

use crate::scene::Extent;
use crate::{Assets, Scene};

pub struct Axis {
    pub direction: DVec3,
    /// The labels of the positive and negative ends. The second may be empty.
    pub letters: [&'static str; 2],
    /// The name of a plane perpendicular to the axis.
    pub plane: &'static str,
}

/// The placement of the first volume or mesh that is in patient (RAS) coordinates.
fn patient(scene: &Scene, assets: &Assets) -> Option<DAffine3> {
    let scans = scene.volumes.iter().filter(|object| assets.volume(object).is_ok_and(|volume| volume.is_ras()));
    let organs = scene.meshes.iter().filter(|object| assets.model(&object.path).is_ok_and(|model| model.is_ras));
    scans.map(|scan| scan.placement()).chain(organs.map(|organ| organ.placement(scene.time))).next()
}

/// The up and front vectors for axis views. They are the patient's even if a mirror or sky makes the scene Y-up.
pub fn upright(scene: &Scene, assets: &Assets, extent: &Extent) -> [DVec3; 2] {
    let [_, front, up] = axes(scene, assets).map(|axis| axis.direction);
    let is_staged = scene.mirror.is_some() || scene.sky.is_some();
    if is_staged && patient(scene, assets).is_some() { [up, front] } else { [extent.up, extent.front] }
}

pub fn axes(scene: &Scene, assets: &Assets) -> [Axis; 3] {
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
