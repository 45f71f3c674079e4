//! What the passes of a frame hand to each other.

use super::{Graph, Work};

/// A resource that one pass wrote and a later one used. Passes are numbered as [`Report::passes`] lists them.
///
/// [`Report::passes`]: crate::Report::passes
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flow {
    /// The pass that last wrote it.
    pub from: usize,
    /// The pass that read it, or drew more into it.
    pub to: usize,
    /// The resource's label.
    pub resource: String,
}

impl Graph<'_> {
    /// Returns the flows among the passes that `runs` marks. A copy's output is credited to the writer of its source.
    pub(super) fn flows(&self, runs: &[bool]) -> Vec<Flow> {
        let mut writers = vec![None; self.resources.len()];
        let (mut flows, mut to) = (Vec::new(), 0);
        for (pass, _) in self.passes.iter().zip(runs).filter(|(_, runs)| **runs) {
            match pass.work {
                Work::Compute(_) | Work::Render { .. } => {
                    let flow =
                        |id: usize| Some(Flow { from: writers[id]?, to, resource: self.resources[id].label.clone() });
                    flows.extend(pass.access.all().filter_map(flow));
                    pass.access.writes.iter().for_each(|&id| writers[id] = Some(to));
                    to += 1;
                }
                Work::Copy { source, target, .. } => writers[target.id] = writers[source.0],
                Work::Zero(..) | Work::Download { .. } => {}
            }
        }
        flows.sort();
        flows.dedup();
        flows
    }
}
