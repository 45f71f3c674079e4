//! The objects that one set of views shows, at one moment.

use glam::{DAffine3, DVec4};

use crate::data::Bounds;
use crate::passes::mesh::MeshInstance;
use crate::passes::mirror::{FireflyParams, MirrorQuad};
use crate::passes::volume::VolumeInstance;

/// Every position is relative to the frame's anchor, so that `f32` suffices wherever the scene lies.
#[derive(Clone, Debug, Default)]
pub(super) struct World {
    pub meshes: Vec<MeshInstance>,
    pub volumes: Vec<VolumeInstance>,
    pub fireflies: Option<FireflyParams>,
    /// The mirror and its frame. The mirror's own views do not draw them, but include them in their depth ranges.
    pub mirror: Option<MirrorQuad>,
    pub mirror_frame: Option<MeshInstance>,
    /// Each has a unit normal. A point whose dot product with one of them is positive is cut away.
    pub clip_planes: Vec<DVec4>,
}

impl World {
    /// Returns the world with one more clip plane. Only the objects that it crosses pay for clipping.
    pub fn cut_by(&self, plane: DVec4) -> Self {
        // Whether some corners of a box are kept, and whether some are cut away.
        let sides = |bounds: Bounds, placement: DAffine3| {
            let is_cut = bounds.corners().map(|corner| plane.dot(placement.transform_point3(corner).extend(1.0)) > 0.0);
            (is_cut.contains(&false), is_cut.contains(&true))
        };
        let mut world = self.clone();
        world.meshes.retain_mut(|mesh| {
            let (is_kept, is_cut) = sides(mesh.bounds(), mesh.world_from_mesh);
            mesh.clipped |= is_cut;
            is_kept
        });
        world.volumes.retain_mut(|volume| {
            let (is_kept, is_cut) = sides(Bounds::UNIT, volume.world_from_box);
            volume.clipped |= is_cut;
            is_kept
        });
        world.fireflies = world.fireflies.map(|fireflies| fireflies.cut_by(plane));
        world.clip_planes.push(plane);
        world
    }

    pub fn bounds(&self) -> Bounds {
        self.boxes().map(|(bounds, placement)| bounds.transformed(placement)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box around each object, with its placement. These set the near and far planes, so every kind must be here.
    pub fn boxes(&self) -> impl Iterator<Item = (Bounds, DAffine3)> {
        let meshes = self.meshes.iter().chain(&self.mirror_frame);
        meshes
            .map(|instance| (instance.bounds(), instance.world_from_mesh))
            .chain(self.volumes.iter().map(|volume| (Bounds::UNIT, volume.world_from_box)))
            .chain(self.mirror.map(|mirror| (MirrorQuad::BOUNDS, mirror.world_from_quad)))
            .chain(self.fireflies.map(|fireflies| (fireflies.bounds, DAffine3::IDENTITY)))
    }
}
