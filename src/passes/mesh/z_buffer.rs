//! The scan converter's visibility buffer, which holds a depth and a primitive's key for each pixel.

use glam::UVec2;
use wgpu::TextureFormat;

use super::instance::MeshInstance;
use super::tables::MeshTables;
use crate::graph::{Buffer, Call, Graph, Rect, Texture, TextureShape, Uniform};
use crate::passes::clip::ClipPlanes;
use crate::passes::views::ViewSet;

/// A larger picture is converted a band at a time.
const MOST_PIXELS: u32 = 1 << 23;
/// The edge of a tile of the hierarchical z-buffer, as in `mesh/scanline_cull.wgsl`.
pub(super) const TILE: u32 = 8;

/// The z-buffer for one band of one view.
#[derive(Clone, Copy)]
pub(super) struct ZBuffer {
    /// The pixels covered: whole tiles, with rows aligned for a copy to a texture.
    pub band: Rect,
    buffer: Buffer,
    /// The buffer as a texture, which Mesa reads far faster.
    copy: Texture,
}

impl ZBuffer {
    const ALIGNMENT: UVec2 = UVec2::new(32, TILE);

    /// Rounds `size` up to the alignment. The width is an odd multiple, since rows a power of two apart compete for
    /// cache lines.
    fn aligned(size: UVec2) -> UVec2 {
        (((size + Self::ALIGNMENT - 1) / Self::ALIGNMENT) | UVec2::X) * Self::ALIGNMENT
    }

    /// The size of the largest band.
    pub fn capacity(view: &ViewSet) -> UVec2 {
        let size = Self::aligned(view.size);
        size.with_y(size.y.min(MOST_PIXELS / size.x / TILE * TILE))
    }

    pub fn cleared(graph: &mut Graph, view: &ViewSet, rect: Rect) -> Self {
        let band = Rect { min: rect.min, max: rect.min + Self::aligned(rect.size()) };
        let size = Self::capacity(view);
        let buffer = graph.buffer("z-buffer", 8 * u64::from(size.element_product()));
        graph.zero(view.pass("clear"), buffer, Some(8 * u64::from(band.area())));
        let copy = graph.texture("z-buffer's copy", TextureShape::one_layer(size, TextureFormat::Rg32Uint));
        Self { band, buffer, copy }
    }

    pub fn update_copy(self, graph: &mut Graph, view: &ViewSet) {
        graph.copy(view.pass("copy"), self.buffer, self.copy, self.band.size());
    }
}

/// One mesh in one band of one view.
pub(super) struct Job<'a> {
    pub instance: &'a MeshInstance,
    pub view: &'a ViewSet,
    pub tables: &'a MeshTables,
    pub rect: Rect,
    pub conversion: Uniform,
    /// The clip planes, in device coordinates.
    pub clips: &'a ClipPlanes,
    pub z: ZBuffer,
}

impl Job<'_> {
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        let call = self.tables.bind(graph, call).bind("conversion", self.conversion);
        call.bind("z_buffer", self.z.buffer).bind("z_copy", self.z.copy)
    }

    pub fn bind_for_converting(&self, graph: &mut Graph, call: Call) -> Call {
        let call = self.clips.bind(self.bind(graph, call), self.instance.clipped);
        call.constant("DOTS", self.instance.mesh.data.points().is_some())
    }
}
