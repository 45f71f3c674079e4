//! Dispatches and draws, as plain values.

use std::ops::Range;

use wgpu::BufferUsages;

use super::{Binding, Buffer, Rect};
use crate::gpu::{Program, RasterState};

/// A program with its constants and bindings. Bindings that an entry point does not use are ignored. An unbound sampler
/// defaults to clamped and linear, or to nearest if its name starts with `nearest`.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(super) program: Program,
    pub(super) constants: Vec<(&'static str, u32)>,
    pub(super) bindings: Vec<(&'static str, Binding)>,
}

impl Call {
    pub fn new(program: impl Into<Program>) -> Self {
        Self { program: program.into(), constants: Vec::new(), bindings: Vec::new() }
    }

    /// Binds the WGSL variable `name`.
    pub fn bind(mut self, name: &'static str, binding: impl Into<Binding>) -> Self {
        self.bindings.push((name, binding.into()));
        self
    }

    /// Sets the WGSL `override` of that name.
    pub fn constant(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.constants.push((name, value.into()));
        self
    }

    pub fn dispatch(&self, entry: &'static str, groups: Groups) -> Dispatch {
        Dispatch { call: self.clone(), entry, groups }
    }

    pub fn draw(self, [vertex, fragment]: [&'static str; 2], state: RasterState, geometry: Geometry) -> Draw {
        Draw { call: self, vertex, fragment, state, geometry, scissor: None }
    }

    /// A draw of one triangle that covers the target, placed by the entry point `vertex`.
    pub fn draw_screen(self, fragment: &'static str, state: RasterState) -> Draw {
        self.draw(["vertex", fragment], state, Geometry::generated(3))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Groups {
    Direct([u32; 3]),
    Indirect(Buffer),
}

impl Groups {
    pub const ONE: Self = Self::Direct([1; 3]);
    /// The threads in one group, as `GROUP_SIZE` in `common/threads.wgsl`.
    pub const SIZE: u32 = 64;

    /// At least `threads` threads, as `thread_index` in `common/threads.wgsl` counts them.
    pub fn threads(threads: u32) -> Self {
        const ROW_LENGTH: u32 = 1024;
        let groups = threads.div_ceil(Self::SIZE);
        Self::Direct([groups.min(ROW_LENGTH), groups.div_ceil(ROW_LENGTH), 1])
    }
}

pub(crate) struct Dispatch {
    pub(super) call: Call,
    pub(super) entry: &'static str,
    pub(super) groups: Groups,
}

#[derive(Clone, Debug)]
pub(crate) enum Geometry {
    Direct { buffers: Vec<Buffer>, vertices: Range<u32>, instances: Range<u32> },
    Indexed { buffers: Vec<Buffer>, indices: Buffer, count: u32 },
    Indirect { buffers: Vec<Buffer>, arguments: Buffer },
}

impl Geometry {
    /// Vertices that the shader makes from their index alone.
    pub fn generated(vertices: u32) -> Self {
        Self::Direct { buffers: Vec::new(), vertices: 0..vertices, instances: 0..1 }
    }

    pub(super) fn vertex_buffers(&self) -> &[Buffer] {
        let (Self::Direct { buffers, .. } | Self::Indexed { buffers, .. } | Self::Indirect { buffers, .. }) = self;
        buffers
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = (Buffer, BufferUsages)> {
        let other = match *self {
            Self::Direct { .. } => None,
            Self::Indexed { indices, .. } => Some((indices, BufferUsages::INDEX)),
            Self::Indirect { arguments, .. } => Some((arguments, BufferUsages::INDIRECT)),
        };
        self.vertex_buffers().iter().map(|&buffer| (buffer, BufferUsages::VERTEX)).chain(other)
    }
}

pub(crate) struct Draw {
    pub(super) call: Call,
    pub(super) vertex: &'static str,
    pub(super) fragment: &'static str,
    pub(super) state: RasterState,
    pub(super) geometry: Geometry,
    pub(super) scissor: Option<Rect>,
}

impl Draw {
    /// Returns the draw with its scissor narrowed to `rect`.
    pub fn within(self, rect: Rect) -> Self {
        Self { scissor: Some(self.scissor.map_or(rect, |scissor| scissor.intersection(rect))), ..self }
    }
}
