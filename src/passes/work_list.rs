//! The buffers of `common/work_list.wgsl`.

use super::views::ViewSet;
use crate::graph::{Buffer, Graph};

/// A list that one dispatch fills and the next works through.
#[derive(Clone, Copy)]
pub(crate) struct WorkList {
    pub items: Buffer,
    /// The indirect arguments of the dispatch that processes the list.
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
