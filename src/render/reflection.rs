//! Deciding when the cubemap of an earlier frame still serves.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use glam::{DVec3, DVec4};

use crate::Result;
use crate::assets::Assets;
use crate::draw::ViewSet;
use crate::graph::Rect;
use crate::scene::Scene;

/// The share of a face's edge that is drawn around what is wanted of a still world, for the camera to move into.
const SPARE_SHARE: u32 = 16;

/// Shared data, known by its address. The weak hold keeps that address from being reused, and no data alive.
struct Address(Weak<dyn Send + Sync>);

impl Address {
    fn of<T: Send + Sync + 'static>(data: &Arc<T>) -> Self {
        Self(Arc::<T>::downgrade(data))
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// All that the cubemap's texels depend on.
#[derive(PartialEq)]
pub(super) struct Reflected {
    /// The whole scene but for what is known not to matter, so that a new setting counts without being listed.
    scene: Scene,
    data: Vec<Address>,
    anchor: DVec3,
    light: DVec4,
    depth_ranges: Vec<[f64; 2]>,
}

impl Reflected {
    pub fn of(scene: &Scene, assets: &Assets, anchor: DVec3, faces: &ViewSet) -> Result<Self> {
        let mut data = Vec::new();
        for object in &scene.meshes {
            data.push(Address::of(assets.model(&object.path)?));
        }
        for object in &scene.volumes {
            data.extend([Address::of(assets.volume(object)?), Address::of(assets.transfer(object)?)]);
        }
        data.extend(scene.sky.as_ref().map(|sky| assets.sky(&sky.path)).transpose()?.map(Address::of));

        let time = if scene.is_animated() { scene.time } else { 0.0 };
        let mut scene = Scene { time, camera: Default::default(), ..scene.clone() };
        scene.picture.size = None;
        scene.mirror.iter_mut().for_each(|mirror| mirror.rotation = DVec3::ZERO);
        let depth_ranges = faces.views.iter().map(|view| [view.near, view.far]).collect();
        Ok(Self { scene, data, anchor, light: faces.light, depth_ranges })
    }
}

/// What the cubemap was last asked to hold.
#[derive(Default)]
pub(super) struct Reflection {
    reflected: Option<Reflected>,
    /// For each face.
    drawn: Vec<Rect>,
    version: u64,
}

impl Reflection {
    /// Has `faces` want what is to be drawn of them, and returns a name for the result. That is the last frame's
    /// name if its cubemap covers this frame's needs.
    pub fn plan(&mut self, reflected: Reflected, faces: &mut ViewSet) -> impl Hash + use<> {
        let is_still = self.reflected.as_ref() == Some(&reflected);
        let wanted = faces.views.iter().map(|view| view.wanted);
        if !is_still || !wanted.clone().zip(&self.drawn).all(|(wanted, &drawn)| drawn.union(wanted) == drawn) {
            let spare = if is_still { faces.size.x / SPARE_SHARE } else { 0 };
            self.drawn = wanted.map(|wanted| wanted.grown(spare).intersection(Rect::of(faces.size))).collect();
            self.reflected = Some(reflected);
            self.version += 1;
        }
        faces.views.iter_mut().zip(&self.drawn).for_each(|(view, &drawn)| view.wanted = drawn);
        self.version
    }

    /// Has the next frame draw its cubemap afresh.
    pub fn forget(&mut self) {
        self.reflected = None;
    }
}
