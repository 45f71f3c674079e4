//! The scene at one moment, with its data on the GPU.

use glam::{DAffine3, DVec3};

use super::clip::ClipPlanes;
use super::fireflies::Swarm;
use super::mesh::MeshInstance;
use super::mirror::Glass;
use super::volume::VolumeInstance;
use crate::data::Bounds;
use crate::graph::Texture;
use crate::scene::Scene;

/// Every position in it is relative to `anchor`, so that `f32` suffices wherever in the world the scene lies.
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
