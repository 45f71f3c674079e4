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

/// The up and front vectors for axis views. They are the patient's even if a mirror or sky makes the scene Y-up.
pub fn upright(scene: &Scene, assets: &Assets, extent: &Extent) -> [DVec3; 2] {
    let [_, front, up] = axes(scene, assets).map(|axis| axis.direction);
    if scene.is_staged() && assets.shows_a_patient(scene) { [up, front] } else { [extent.up, extent.front] }
}

pub fn axes(scene: &Scene, assets: &Assets) -> [Axis; 3] {
    let patient = assets.patient_placement(scene);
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
