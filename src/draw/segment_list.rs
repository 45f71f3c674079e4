//! The buffers of `lib/segment_list.wgsl`.

use glam::Vec3;

use super::ViewSet;
use crate::gpu::shader_struct;
use crate::graph::{Buffer, Call, Dispatch, Finished, Geometry, Graph, Groups, Ticket};

shader_struct! {
    pub(crate) struct Segment {
        pub start: Vec3,
        pub view: u32,
        pub end: Vec3,
        pub tolerance: f32,
    }
}

shader_struct! {
    pub(crate) struct Tally {
        vertices: u32,
        instances: u32,
        first_vertex: u32,
        first_instance: u32,
        /// More than there are, if they did not all fit.
        pub found: u32,
    }
}

/// Segments that stay on the GPU, for an indirect draw or dispatch.
#[derive(Clone, Copy)]
pub(crate) struct SegmentList {
    pub tally: Buffer,
    pub capacity: u32,
    segments: Buffer,
    groups: Buffer,
}

impl SegmentList {
    /// An empty list.
    pub(super) fn new(graph: &mut Graph, views: &ViewSet, name: &str, capacity: u32) -> Self {
        let segments = graph.buffer(name, u64::from(capacity) * size_of::<Segment>() as u64);
        let tally = graph.buffer("tally of segments", size_of::<Tally>() as u64);
        graph.zero(views.pass("clear"), tally, None);
        Self { tally, capacity, segments, groups: graph.buffer("groups for segments", 12) }
    }

    /// Binds it as the list that is appended to.
    pub(super) fn bind(self, call: Call) -> Call {
        call.bind("segments", self.segments).bind("tally", self.tally).bind("segment_groups", self.groups)
    }

    /// Makes ready the arguments of what uses it. `call` is one that appends to it.
    pub(super) fn close(call: &Call) -> Dispatch {
        call.dispatch("close_list", Groups::ONE)
    }

    /// Runs an entry point of `strokes.wgsl` over it.
    pub(super) fn work_through(self, call: Call, entry: &'static str) -> Dispatch {
        call.bind("source", self.segments)
            .bind("source_tally", self.tally)
            .dispatch(entry, Groups::Indirect(self.groups))
    }

    /// Four vertices for each segment, which is their instance.
    pub(super) fn quads(self) -> Geometry {
        Geometry::Indirect { buffers: vec![self.segments], arguments: self.tally }
    }

    pub fn download(self, graph: &mut Graph) -> SegmentsTicket {
        SegmentsTicket([self.tally, self.segments].map(|buffer| graph.download_buffer(buffer)))
    }
}

pub(crate) struct SegmentsTicket([Ticket; 2]);

impl SegmentsTicket {
    /// The segments that fitted, by view and in the same order on every run; and how many there were to be.
    pub fn redeem(self, finished: &mut Finished) -> (Vec<Segment>, u32) {
        let tally = finished.take_as::<Tally>(self.0[0])[0];
        let mut segments = finished.take_as::<Segment>(self.0[1]);
        segments.truncate(tally.instances as usize);
        segments.sort_unstable_by_key(|segment| (segment.view, bytemuck::cast::<_, [u32; 8]>(*segment)));
        (segments, tally.found)
    }
}
