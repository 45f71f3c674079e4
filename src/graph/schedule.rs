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
    /// Written only if a pass that runs uses it.
    Intermediate,
    /// An output of the frame, whose writers always run.
    Result,
    /// Already holds what its writers would write.
    Current,
}

#[derive(Debug, PartialEq)]
pub(super) struct Schedule {
    /// Whether each pass runs.
    pub runs: Vec<bool>,
    /// For each resource, the last pass that runs and uses it.
    pub last_use: Vec<Option<usize>>,
}

/// Culls unused passes and finds each resource's last use, in one backward sweep.
pub(super) fn schedule(passes: &[&Access], roles: &[Role]) -> Schedule {
    let mut schedule = Schedule { runs: vec![false; passes.len()], last_use: vec![None; roles.len()] };
    for (index, pass) in passes.iter().enumerate().rev() {
        schedule.runs[index] = pass.writes.iter().any(|&id| match roles[id] {
            Role::Intermediate => schedule.last_use[id].is_some(),
            Role::Result => true,
            Role::Current => false,
        });
        if schedule.runs[index] {
            pass.all().for_each(|id| schedule.last_use[id] = schedule.last_use[id].or(Some(index)));
        }
    }
    schedule
}

#[cfg(test)]
mod tests {
    use super::Role::{Current, Intermediate, Result};
    use super::*;

    fn schedule_of(passes: &[(&[usize], &[usize])], roles: &[Role]) -> Schedule {
        let passes: Vec<_> = passes.iter().map(|(r, w)| Access { reads: r.to_vec(), writes: w.to_vec() }).collect();
        schedule(&passes.iter().collect::<Vec<_>>(), roles)
    }

    #[test]
    fn a_chain_that_nothing_reads_is_dropped_whole() {
        let schedule = schedule_of(&[(&[], &[0]), (&[0], &[1]), (&[], &[2])], &[Intermediate, Intermediate, Result]);
        assert_eq!(schedule, Schedule { runs: vec![false, false, true], last_use: vec![None, None, Some(2)] });
    }

    #[test]
    fn a_current_result_drops_its_writer_and_what_feeds_that() {
        let passes: [(&[usize], &[usize]); 3] = [(&[], &[0]), (&[0], &[1]), (&[1], &[2])];
        assert_eq!(schedule_of(&passes, &[Intermediate, Current, Result]).runs, [false, false, true]);
        assert_eq!(schedule_of(&passes, &[Intermediate, Intermediate, Result]).runs, [true; 3]);
    }

    #[test]
    fn every_writer_before_the_last_reader_runs_and_none_after() {
        let schedule = schedule_of(&[(&[], &[0]), (&[], &[0]), (&[0], &[1]), (&[], &[0])], &[Intermediate, Result]);
        assert_eq!(schedule, Schedule { runs: vec![true, true, true, false], last_use: vec![Some(2), Some(2)] });
    }
}
