//! The axes that a person names: the patient's for medical data, and otherwise the world's.

use glam::{DAffine3, DVec3};

use crate::{Assets, Scene};

pub(super) struct Axis {
    pub direction: DVec3,
    /// Of its positive end, and of its negative one if that has a name.
    pub letters: [&'static str; 2],
    /// Of a plane at right angles to it.
    pub plane: &'static str,
}

/// A patient's axes turn with the first scan or organ that has them.
pub(super) fn axes(scene: &Scene, assets: &Assets) -> [Axis; 3] {
    let scans = scene.volumes.iter().filter(|object| assets.volume(object).is_ok_and(|volume| volume.is_ras()));
    let organs = scene.meshes.iter().filter(|object| assets.model(&object.path).is_ok_and(|model| model.is_ras));
    let patient = scans.map(|scan| scan.placement()).chain(organs.map(|organ| organ.placement(scene.time))).next();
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
