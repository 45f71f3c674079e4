//! The buffers of `lib/work_list.wgsl`.

use super::ViewSet;
use crate::graph::{Buffer, Graph};

/// A list that one dispatch fills and the next works through.
#[derive(Clone, Copy)]
pub(super) struct WorkList {
    pub items: Buffer,
    /// The arguments of the dispatch that works through it.
    pub groups: Buffer,
}

impl WorkList {
    /// An empty list.
    pub fn new(graph: &mut Graph, views: &ViewSet, capacity: u32) -> Self {
        let items = graph.buffer("list of work", 4 * (u64::from(capacity.max(1)) + 1));
        graph.zero(views.pass("clear"), items, Some(4));
        Self { items, groups: graph.buffer("groups for a list", 12) }
    }
}
