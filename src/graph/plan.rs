//! Which passes run, and how long each resource lives. Nothing here touches the GPU.

/// The resources that a pass uses. A write may be partial, so it keeps earlier writers alive too.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
}

impl Access {
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.reads.iter().chain(&self.writes).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// Worth making only if a pass that runs uses it.
    Intermediate,
    /// What the frame is for.
    Result,
    /// Already holds what its writers would write.
    Current,
}

#[derive(Debug, PartialEq)]
pub(super) struct Plan {
    /// For each pass.
    pub runs: Vec<bool>,
    /// For each resource, the last pass that runs and uses it.
    pub last_use: Vec<Option<usize>>,
}

/// One backward sweep.
pub(super) fn plan(passes: &[&Access], roles: &[Role]) -> Plan {
    let mut plan = Plan { runs: vec![false; passes.len()], last_use: vec![None; roles.len()] };
    for (index, pass) in passes.iter().enumerate().rev() {
        plan.runs[index] = pass.writes.iter().any(|&id| match roles[id] {
            Role::Intermediate => plan.last_use[id].is_some(),
            Role::Result => true,
            Role::Current => false,
        });
        if plan.runs[index] {
            pass.all().for_each(|id| plan.last_use[id] = plan.last_use[id].or(Some(index)));
        }
    }
    plan
}

#[cfg(test)]
mod tests {
    use super::Role::{Current, Intermediate, Result};
    use super::*;

    fn plan_of(passes: &[(&[usize], &[usize])], roles: &[Role]) -> Plan {
        let passes: Vec<_> = passes.iter().map(|(r, w)| Access { reads: r.to_vec(), writes: w.to_vec() }).collect();
        plan(&passes.iter().collect::<Vec<_>>(), roles)
    }

    #[test]
    fn a_chain_that_nothing_reads_is_dropped_whole() {
        let plan = plan_of(&[(&[], &[0]), (&[0], &[1]), (&[], &[2])], &[Intermediate, Intermediate, Result]);
        assert_eq!(plan, Plan { runs: vec![false, false, true], last_use: vec![None, None, Some(2)] });
    }

    #[test]
    fn a_current_result_drops_its_writer_and_what_feeds_that() {
        let passes: [(&[usize], &[usize]); 3] = [(&[], &[0]), (&[0], &[1]), (&[1], &[2])];
        assert_eq!(plan_of(&passes, &[Intermediate, Current, Result]).runs, [false, false, true]);
        assert_eq!(plan_of(&passes, &[Intermediate, Intermediate, Result]).runs, [true; 3]);
    }

    #[test]
    fn every_writer_before_the_last_reader_runs_and_none_after() {
        let plan = plan_of(&[(&[], &[0]), (&[], &[0]), (&[0], &[1]), (&[], &[0])], &[Intermediate, Result]);
        assert_eq!(plan, Plan { runs: vec![true, true, true, false], last_use: vec![Some(2), Some(2)] });
    }
}
