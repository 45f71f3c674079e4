//! A volume in its place, and where one view samples it. Nothing here needs the GPU.

use glam::{DAffine3, DVec3, UVec2, UVec3};

use crate::data::{Bounds, span};
use crate::graph::Rect;
use crate::passes::views::View;
use crate::scene::{MAX_SLICES, Mode};

/// A volume in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VolumeInstance {
    /// The index of its textures in the frame's [`VolumeResources`](super::binding::VolumeResources).
    pub index: usize,
    pub world_from_box: DAffine3,
    /// The size of its texture, which is that of the file unless it had to be filtered down.
    pub size: UVec3,
    /// The part of the unit box that holds anything visible.
    pub visible: Bounds,
    /// The file's smallest spacing, in the world's units, which is the length that opacities are given for.
    pub voxel_length: f64,
    pub mode: Mode,
    /// The distance between its planes, in voxels, unless it has a fixed number of `slices`.
    pub plane_spacing: f64,
    pub slices: Option<u32>,
    /// Whether more samples may be taken between its planes.
    pub is_adaptive: bool,
    pub is_lit: bool,
    /// Whether its box and its slice polygons are drawn as lines.
    pub is_outlined: bool,
    /// Whether clip planes cut it.
    pub clipped: bool,
}

/// The smallest spacing of `size` voxels in a box.
pub(crate) fn voxel_length(world_from_box: DAffine3, size: UVec3) -> f64 {
    (0..3).map(|axis| world_from_box.matrix3.col(axis).length() / f64::from(size[axis])).fold(f64::MAX, f64::min)
}

impl VolumeInstance {
    /// The smallest spacing of its texture.
    pub fn sampled_voxel_length(&self) -> f64 {
        voxel_length(self.world_from_box, self.size)
    }

    pub fn diagonal(&self) -> f64 {
        Bounds::UNIT.transformed(self.world_from_box).size().length()
    }
}

/// A stack of planes at the depths far − (i + ½) · step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Planes {
    pub far: f64,
    /// The box's whole depth.
    pub range: f64,
    pub step: f64,
    /// How many planes cut the box.
    pub count: u32,
}

impl Planes {
    pub fn through(volume: &VolumeInstance, view: &View) -> Self {
        let along = volume.world_from_box.matrix3.transpose() * view.point.forward;
        let origin = (volume.world_from_box.translation - view.point.eye).dot(view.point.forward);
        let range = along.abs().element_sum();
        let step = volume.slices.map_or(volume.plane_spacing * volume.sampled_voxel_length(), |n| range / f64::from(n));
        Self::new(origin + along.max(DVec3::ZERO).element_sum(), range, step)
    }

    pub fn new(far: f64, range: f64, step: f64) -> Self {
        let step = step.max(range / f64::from(MAX_SLICES));
        Self { far, range, step, count: (range / step + 0.5 + 1e-9).floor() as u32 }
    }

    /// Returns a stack that spans both stacks, with the shorter of their steps.
    pub fn union(self, other: Self) -> Self {
        let far = self.far.max(other.far);
        Self::new(far, far - (self.far - self.range).min(other.far - other.range), self.step.min(other.step))
    }

    pub fn depth(&self, plane: u32) -> f64 {
        self.far - (f64::from(plane) + 0.5) * self.step
    }

    /// Enough steps to reach from the far corner past the near one.
    pub fn step_count(self) -> u32 {
        self.count + 1
    }

    /// A depth in the view, as shaders count it: in steps, with the farthest plane at [`Self::step_count`].
    pub fn in_steps(&self, depth: f64) -> f64 {
        f64::from(self.step_count()) - (self.depth(0) - depth) / self.step
    }
}

/// A volume as one view sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VolumeView {
    pub volume: VolumeInstance,
    pub view: View,
    /// The view's number in its set, and its size in pixels.
    pub number: u32,
    pub size: UVec2,
    pub planes: Planes,
    pub skips_empty_space: bool,
}

impl VolumeView {
    /// Whether its steps are short enough for pre-integration, which assumes that values change evenly along each.
    pub fn has_short_steps(&self) -> bool {
        const LONGEST_IN_VOXELS: f64 = 2.0;
        self.planes.step <= LONGEST_IN_VOXELS * self.volume.sampled_voxel_length() * 1.001
    }

    /// The part of the unit box that is worth sampling.
    pub fn bounds(&self) -> Bounds {
        if !self.skips_empty_space {
            return Bounds::UNIT;
        }
        // The bounds are grown by a step, so that a step that reaches anything visible is not cut short.
        let (point, box_from_world) = (self.view.point, self.volume.world_from_box.matrix3.inverse());
        let along = |direction: DVec3| (box_from_world * direction).abs() * self.planes.step;
        let spread = if point.orthographic {
            DVec3::ZERO
        } else {
            along(point.right) + along(point.up) + along(self.view.offset())
        };
        let (room, Bounds { min, max }) = (along(point.forward) + spread, self.volume.visible);
        Bounds { min: (min - room).max(DVec3::ZERO), max: (max + room).min(DVec3::ONE) }
    }

    /// The pixels that it may touch.
    pub fn rect(&self) -> Rect {
        self.view.rect_of(self.bounds(), self.volume.world_from_box, self.size)
    }

    /// Whether some ray from the eye may cross both volumes, in the picture or past its edges.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|each| {
            let outline = each.view.outline(each.bounds(), each.volume.world_from_box);
            Bounds::around(outline.into_iter().map(|clip| clip.truncate().with_z(0.0) / clip.w))
        });
        !Bounds { min: own.min.max(other.min), max: own.max.min(other.max) }.is_empty()
    }

    /// The least and greatest depth of [`Self::bounds`] in the view.
    pub fn depths(&self) -> [f64; 2] {
        let point = self.view.point;
        let corners = self.bounds().corners().map(|corner| self.volume.world_from_box.transform_point3(corner));
        let [nearest, farthest] = span(corners.map(|corner| (corner - point.eye).dot(point.forward)));
        [nearest.max(self.view.near), farthest]
    }
}
