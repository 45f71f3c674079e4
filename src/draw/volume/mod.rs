//! Volumes. Two engines share one way of sampling, classifying and lighting, and take the same samples:
//!
//! - slices are made by a compute pass and blended from back to front, as whole [`polygons`] or tuned into [`slabs`];
//! - [`rays`] are marched from front to back in a compute pass.

pub(super) mod accumulate;
pub(super) mod march;
pub(super) mod occlusion;
pub(crate) mod polygons;
pub(super) mod rays;
pub(super) mod slabs;
mod texture;
pub(super) mod transfer;

use std::sync::Arc;

use glam::{DAffine3, Vec4};
use march::{Planes, Sight};
use polygons::Slices;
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

    /// The texture's smallest spacing, which is the file's unless it had to be filtered down.
    fn sampled_voxel_length(&self) -> f64 {
        voxel_length(self.world_from_box, self.volume.data.size())
    }

    fn diagonal(&self) -> f64 {
        Bounds::UNIT.transformed(self.world_from_box).size().length()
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
        (0..).zip(&views.views).map(sight).map(|sight| (sight, polygons::cut(graph, &sight))).collect::<Vec<_>>()
    };
    let mut volumes: Vec<_> = world.volumes.iter().map(sights_of).collect();
    cuts.extend(volumes.iter().flatten().map(|seen| seen.1));
    let outlined: Vec<_> =
        volumes.iter().flatten().filter(|seen| seen.0.volume.settings.outline).map(|seen| seen.1).collect();

    let distance = |seen: &Vec<(Sight, Slices)>| seen[0].0.depths().iter().sum::<f64>();
    volumes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    // A maximum has no depth to be blended at, so it is traced alone and laid over the rest.
    let (mut maxima, mut blended): (Vec<_>, Vec<_>) =
        volumes.into_iter().partition(|seen| seen[0].0.volume.settings.mode == Mode::Mip);

    let mut layers = Vec::new();
    let sights = |seen: &[_]| seen.iter().map(|&(sight, _): &(Sight, Slices)| sight).collect::<Vec<_>>();
    // Decided before culling, so that all the tiles of a picture use the same engine.
    let interleaves = must_interleave(&blended);
    for volumes in [&mut blended, &mut maxima] {
        volumes.retain(|seen| seen.iter().any(|seen| !seen.0.rect().is_empty()));
    }
    layers.extend((interleaves && !blended.is_empty()).then(|| polygons::layer(graph, views, &blended.concat())));
    for seen in blended.iter().filter(|_| !interleaves).chain(&maxima) {
        let VolumeInstance { engine, settings, .. } = seen[0].0.volume;
        let blank = blank.take().filter(|_| layers.is_empty());
        if *engine == Engine::Rays || settings.mode == Mode::Mip {
            match blank {
                Some((picture, background @ &mut Some(color))) if graph.can_store_in(picture) => {
                    *background = None;
                    rays::draw(graph, &sights(seen), picture, color);
                }
                // Blended in the same place, the background gives the same bytes in a target of any kind.
                Some((_, &mut Some(color))) if color.w == 1.0 => layers.push(rays::layer(graph, &sights(seen), color)),
                _ => layers.push(rays::layer(graph, &sights(seen), Vec4::ZERO)),
            }
        } else if seen.iter().all(|seen| seen.0.takes_shortcuts() && seen.0.is_preintegrated()) {
            layers.push(slabs::layer(graph, &sights(seen)));
        } else {
            layers.push(polygons::layer(graph, views, seen));
        }
    }
    layers.extend(outlined.iter().map(|slices| polygons::outline(graph, views, slices)));
    layers
}

/// Whether some volume is not wholly behind all that come after it, where they overlap.
fn must_interleave(back_to_front: &[Vec<(Sight, Slices)>]) -> bool {
    let conflict = |(behind, ahead): (&(Sight, Slices), &(Sight, Slices))| {
        behind.0.overlaps(&ahead.0) && behind.0.depths()[0] < ahead.0.depths()[1]
    };
    let mut pairs = back_to_front
        .iter()
        .enumerate()
        .flat_map(|(index, behind)| back_to_front[index + 1..].iter().map(move |ahead| (behind, ahead)));
    pairs.any(|(behind, ahead)| behind.iter().zip(ahead).any(conflict))
}
