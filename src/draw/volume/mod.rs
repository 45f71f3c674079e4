//! Volumes. Two engines share one way of sampling, classifying and lighting, and take the same samples:
//!
//! - slices are made by a compute pass and blended from back to front, as whole [`polygons`] or tuned into [`slabs`];
//! - [`rays`] are marched from front to back in a compute pass.

pub(super) mod accumulate;
pub(super) mod march;
pub(super) mod occlusion;
mod overlap;
pub(crate) mod polygons;
pub(super) mod rays;
pub(super) mod slabs;
mod texture;
pub(super) mod transfer;

use std::sync::Arc;

use glam::{DAffine3, Vec4};
use march::{Planes, Sight};
use overlap::{interleaved, isosurfaces_first, overlapping_groups};
use polygons::Slices;
use rays::Course;
pub(crate) use texture::{GpuVolume, Storage};
pub(crate) use transfer::{GpuTransfer, Purpose};

use super::compose::Depth;
use super::layer::Layer;
use super::{ViewSet, World};
use crate::data::Bounds;
use crate::graph::{Graph, Texture};
use crate::scene::{Engine, Mode, VolumeObject};

/// In voxels.
const LONGEST_PREINTEGRATED_STEP: f64 = 2.0;
/// Longer work is submitted in parts, so that no driver's watchdog takes it for a hang.
const SAMPLES_PER_SUBMISSION: u64 = 1 << 29;

/// A volume in its place.
#[derive(Clone)]
pub(crate) struct VolumeInstance {
    pub volume: Arc<GpuVolume>,
    pub transfer: Arc<GpuTransfer>,
    pub world_from_box: DAffine3,
    /// The file's smallest spacing, in the world's units: the length that opacity is given for.
    pub voxel_length: f64,
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    /// Whether clip planes cut it.
    pub clipped: bool,
    pub settings: VolumeObject,
}

/// The smallest spacing of `size` voxels in a box.
pub(crate) fn voxel_length(world_from_box: DAffine3, size: glam::UVec3) -> f64 {
    (0..3).map(|axis| world_from_box.matrix3.col(axis).length() / f64::from(size[axis])).fold(f64::MAX, f64::min)
}

impl VolumeInstance {
    /// Says so, if the volume had to be filtered down.
    pub fn notice(&self) -> Option<String> {
        let sizes = [self.volume.original_size, self.volume.data.size()];
        let [from, to] = sizes.map(|size| format!("{} × {} × {}", size.x, size.y, size.z));
        let name = self.settings.path.display();
        (from != to).then(|| format!("{name} is too large for this adapter, so its {from} voxels are drawn as {to}."))
    }

    /// Whether its transfer function or isosurface leaves nothing to draw.
    pub fn is_transparent(&self) -> bool {
        self.transfer.visible.is_empty()
    }

    /// The texture's smallest spacing, which is the file's unless it had to be filtered down.
    fn sampled_voxel_length(&self) -> f64 {
        voxel_length(self.world_from_box, self.volume.data.size())
    }

    fn diagonal(&self) -> f64 {
        Bounds::UNIT.transformed(self.world_from_box).size().length()
    }
}

/// A volume in each of a set of views.
struct Seen<'a> {
    volume: &'a VolumeInstance,
    sights: Vec<Sight<'a>>,
    slices: Vec<Slices>,
}

impl<'a> Seen<'a> {
    fn mode(&self) -> Mode {
        self.volume.settings.mode
    }

    fn takes_rays(&self) -> bool {
        self.volume.engine == Engine::Rays || self.mode() == Mode::Mip
    }

    /// Whether any of it lies past the near plane.
    fn is_ahead(&self) -> bool {
        !self.volume.is_transparent() && self.sights.iter().map(Sight::depths).any(|[near, far]| near < far)
    }

    fn is_in_view(&self) -> bool {
        self.sights.iter().any(|sight| !sight.rect().is_empty())
    }

    fn with_slices(&self) -> impl Iterator<Item = (Sight<'a>, Slices)> {
        self.sights.iter().copied().zip(self.slices.iter().copied())
    }
}

/// Declares the volumes' passes, and returns their layers from back to front. `cuts` gets every volume's whole
/// polygons, which are made only if something reads them.
///
/// `blank` is a picture that has no layers yet, and the colour that it has still to be cleared to, if any. Rays that
/// come first take that colour and go straight into the picture, which saves a pass over it.
pub(super) fn layers(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    surfaces: Option<Depth>,
    mut blank: Option<(Texture, &mut Option<Vec4>)>,
    cuts: &mut Vec<Slices>,
) -> Vec<Layer> {
    let sights_of = |volume| {
        let sight =
            |(number, view)| Sight { world, volume, views, number, planes: Planes::through(volume, view), surfaces };
        let sights: Vec<_> = (0..).zip(&views.views).map(sight).collect();
        Seen { slices: sights.iter().map(|sight| polygons::cut(graph, sight)).collect(), sights, volume }
    };
    let mut volumes: Vec<_> = world.volumes.iter().map(sights_of).collect();
    cuts.extend(volumes.iter().flat_map(|seen| &seen.slices));
    let outlined = volumes.iter().filter(|seen| seen.volume.settings.outline);
    let outlined: Vec<_> = outlined.flat_map(|seen| seen.slices.clone()).collect();

    // Nothing is culled by the picture's edges before the method is chosen, so that all its tiles use the same one.
    volumes.retain(Seen::is_ahead);
    let mut layers = Vec::new();
    for mut group in overlapping_groups(volumes) {
        // A maximum has no depth to be blended at, so it ends at the isosurfaces and is laid over the rest of its group.
        let has_maximum = group.iter().any(|seen| seen.mode() == Mode::Mip);
        if group.len() > 1 && (has_maximum || group.iter().all(Seen::takes_rays)) {
            layers.extend(isosurfaces_first(graph, &mut group));
        }
        let maxima: Vec<_> = group.extract_if(.., |seen| seen.mode() == Mode::Mip).map(|seen| vec![seen]).collect();
        for volumes in overlapping_groups(group).into_iter().chain(maxima) {
            let blank = blank.take().filter(|_| layers.is_empty());
            layers.extend(match &volumes[..] {
                [seen] => alone(graph, seen, blank),
                _ => interleaved(graph, &volumes),
            });
        }
    }
    layers.extend(outlined.iter().map(|slices| polygons::outline(graph, views, slices)));
    layers
}

/// The layer of a volume that is blended with no other. `None` if it is out of view, or went straight into `blank`.
fn alone(graph: &mut Graph, seen: &Seen, blank: Option<(Texture, &mut Option<Vec4>)>) -> Option<Layer> {
    if !seen.is_in_view() {
        return None;
    }
    if !seen.takes_rays() {
        let takes_slabs = seen.sights.iter().all(|sight| sight.takes_shortcuts() && sight.has_short_steps());
        return Some(if takes_slabs {
            slabs::layer(graph, &seen.sights)
        } else {
            polygons::layer(graph, seen.sights[0].views, &Vec::from_iter(seen.with_slices()))
        });
    }
    let course = Course::through(std::slice::from_ref(seen));
    match blank {
        Some((picture, background @ &mut Some(color))) if graph.can_store_in(picture) => {
            *background = None;
            course.draw(graph, picture, color);
            None
        }
        // Blended in the same place, the background gives the same bytes in a target of any kind.
        Some((_, &mut Some(color))) if color.w == 1.0 => Some(course.layer(graph, color)),
        _ => Some(course.layer(graph, Vec4::ZERO)),
    }
}
