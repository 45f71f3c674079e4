//! The buffers of `lines/segment_list.wgsl`.

use glam::Vec3;

use crate::gpu::shader_struct;
use crate::graph::{Buffer, Call, Dispatch, FrameResults, Geometry, Graph, Groups, Readback};
use crate::passes::views::ViewSet;

shader_struct! {
    pub(crate) struct Segment {
        pub start: Vec3,
        pub view: u32,
        pub end: Vec3,
        pub tolerance: f32,
    }
}

shader_struct! {
    /// The arguments of an indirect draw of the list, and the count that tells whether it overflowed.
    pub(crate) struct SegmentCounts {
        vertices: u32,
        instances: u32,
        first_vertex: u32,
        first_instance: u32,
        /// How many segments were appended. It is more than `instances` if they did not all fit.
        pub found: u32,
    }
}

/// Segments that stay on the GPU, for an indirect draw or dispatch.
#[derive(Clone, Copy)]
pub(crate) struct SegmentList {
    pub counts: Buffer,
    pub capacity: u32,
    segments: Buffer,
    groups: Buffer,
}

impl SegmentList {
    /// An empty list.
    pub fn new(graph: &mut Graph, views: &ViewSet, name: &str, capacity: u32) -> Self {
        let segments = graph.buffer(name, u64::from(capacity) * size_of::<Segment>() as u64);
        let counts = graph.buffer("counts of segments", size_of::<SegmentCounts>() as u64);
        graph.zero(views.pass("clear"), counts, None);
        Self { counts, capacity, segments, groups: graph.buffer("groups for segments", 12) }
    }

    /// Binds the list as the one that the shader appends to.
    pub fn bind(self, call: Call) -> Call {
        call.bind("segments", self.segments).bind("counts", self.counts).bind("segment_groups", self.groups)
    }

    /// Writes the list's indirect arguments, after the last append. `call` has the list bound.
    pub fn close(call: &Call) -> Dispatch {
        call.dispatch("close_list", Groups::ONE)
    }

    /// Runs an entry point of `lines/strokes.wgsl` over the list.
    pub fn work_through(self, call: Call, entry: &'static str) -> Dispatch {
        call.bind("source", self.segments)
            .bind("source_counts", self.counts)
            .dispatch(entry, Groups::Indirect(self.groups))
    }

    /// Returns an indirect draw with an instance of four vertices for each segment.
    pub fn quads(self) -> Geometry {
        Geometry::Indirect { buffers: vec![self.segments], arguments: self.counts }
    }

    pub fn download(self, graph: &mut Graph) -> SegmentReadback {
        SegmentReadback([self.counts, self.segments].map(|buffer| graph.download_buffer(buffer)))
    }
}

pub(crate) struct SegmentReadback([Readback; 2]);

impl SegmentReadback {
    /// Returns the segments that fitted, in a deterministic order, and how many were appended in all.
    pub fn collect(self, results: &mut FrameResults) -> (Vec<Segment>, u32) {
        let counts = results.take_as::<SegmentCounts>(self.0[0])[0];
        let mut segments = results.take_as::<Segment>(self.0[1]);
        segments.truncate(counts.instances as usize);
        segments.sort_unstable_by_key(|segment| (segment.view, bytemuck::cast::<_, [u32; 8]>(*segment)));
        (segments, counts.found)
    }
}
