//! Deciding when the mirror's cubemap from an earlier frame still serves.

use glam::{DVec3, DVec4};

use super::address::Address;
use crate::graph::Rect;
use crate::passes::views::ViewSet;
use crate::scene::Scene;

/// In a still scene, each face's scissor grows by its edge divided by this, so that the camera can move a little.
const MARGIN_DIVISOR: u32 = 16;

/// What the mirror reflects, for comparing one frame with the next.
#[derive(Clone, PartialEq)]
pub(super) struct Reflected {
    /// The scene with its irrelevant settings reset, so that any new setting invalidates the cache by default.
    pub scene: Scene,
    pub data: Vec<Address>,
    pub anchor: DVec3,
}

/// All that the cubemap's texels depend on.
#[derive(PartialEq)]
struct Inputs {
    reflected: Reflected,
    light: DVec4,
    depth_ranges: Vec<[f64; 2]>,
}

/// What one view's cubemap was last drawn from.
#[derive(Default)]
pub(super) struct CubemapCache {
    inputs: Option<Inputs>,
    /// The pixels of each face that were drawn.
    drawn: Vec<Rect>,
    version: u64,
}

impl CubemapCache {
    /// Sets each face's scissor, and returns the cubemap's cache key. That is the last frame's key if its cubemap
    /// covers what this frame needs.
    pub fn update(&mut self, reflected: &Reflected, faces: &mut ViewSet) -> u64 {
        let depth_ranges = faces.views.iter().map(|view| [view.near, view.far]).collect();
        let inputs = Inputs { reflected: reflected.clone(), light: faces.light, depth_ranges };
        let is_still = self.inputs.as_ref() == Some(&inputs);
        let needed = faces.views.iter().map(|view| view.scissor);
        let is_covered = needed.clone().zip(&self.drawn).all(|(needed, &drawn)| drawn.union(needed) == drawn);
        if !is_still || !is_covered {
            let margin = if is_still { faces.size.x / MARGIN_DIVISOR } else { 0 };
            self.drawn = needed.map(|needed| needed.grown(margin).intersection(Rect::of(faces.size))).collect();
            self.inputs = Some(inputs);
            self.version += 1;
        }
        faces.views.iter_mut().zip(&self.drawn).for_each(|(view, &drawn)| view.scissor = drawn);
        self.version
    }

    /// Makes the next frame draw its cubemap afresh.
    pub fn forget(&mut self) {
        self.inputs = None;
    }
}
