//! The scene at one moment, with its data on the GPU.

use glam::{DAffine3, DVec3, DVec4};

use super::clip::ClipPlanes;
use super::fireflies::Swarm;
use super::mesh::MeshInstance;
use super::mirror::Glass;
use super::volume::VolumeInstance;
use crate::data::Bounds;
use crate::graph::{Graph, Texture};
use crate::scene::Scene;

/// Every position in it is relative to `anchor`, so that `f32` suffices wherever in the world the scene lies.
#[derive(Clone)]
pub(crate) struct World<'a> {
    pub scene: &'a Scene,
    pub anchor: DVec3,
    pub meshes: Vec<MeshInstance>,
    pub volumes: Vec<VolumeInstance>,
    /// Without a sky, a cubemap of one texel in the background's colour, for glossy surfaces to reflect.
    pub skybox: Texture,
    pub clips: ClipPlanes,
    pub glass: Option<Glass>,
    pub swarm: Option<Swarm>,
}

impl World<'_> {
    /// Without the points whose product with `plane` is positive. Only what the plane crosses pays for clipping.
    pub fn cut_by(&self, graph: &mut Graph, plane: DVec4) -> Self {
        let is_crossed = |bounds: Bounds, placement: DAffine3| {
            let cut = bounds.corners().map(|corner| plane.dot(placement.transform_point3(corner).extend(1.0)) > 0.0);
            cut.contains(&false).then(|| cut.contains(&true))
        };
        let mesh = |mesh: &MeshInstance| {
            let clipped = is_crossed(mesh.bounds(), mesh.world_from_mesh)? || mesh.clipped;
            Some(MeshInstance { clipped, ..mesh.clone() })
        };
        let volume = |volume: &VolumeInstance| {
            let clipped = is_crossed(Bounds::UNIT, volume.world_from_box)? || volume.clipped;
            Some(VolumeInstance { clipped, ..volume.clone() })
        };
        Self {
            meshes: self.meshes.iter().filter_map(mesh).collect(),
            volumes: self.volumes.iter().filter_map(volume).collect(),
            clips: self.clips.and(graph, plane),
            glass: self.glass.clone(),
            swarm: self.swarm.as_ref().map(|swarm| swarm.cut_by(plane)),
            ..*self
        }
    }

    pub fn bounds(&self, with_fireflies: bool) -> Bounds {
        self.boxes(with_fireflies)
            .map(|(bounds, placement)| bounds.transformed(placement))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box around each thing, with its placement.
    pub fn boxes(&self, with_fireflies: bool) -> impl Iterator<Item = (Bounds, DAffine3)> {
        let meshes = self.meshes.iter().chain(self.glass.iter().flat_map(|glass| &glass.frame));
        (meshes.map(|instance| (instance.bounds(), instance.world_from_mesh)))
            .chain(self.volumes.iter().map(|volume| (Bounds::UNIT, volume.world_from_box)))
            .chain(self.glass.iter().map(|glass| (Glass::QUAD, glass.world_from_quad)))
            .chain(self.swarm.iter().filter(move |_| with_fireflies).map(|swarm| (swarm.bounds, DAffine3::IDENTITY)))
    }
}
