//! The search of all interleavings.
//!
//! Endless runs are strongly fair: a member that finds the lock free again and again gets it. With
//! less, one who keeps being refused could keep another from ever taking the lock to leave.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Error, Fail};
use selfstab_engine::graph::{Graph, Run};
use selfstab_state::Fairness;

use super::Unlock;
use super::program::{MAX_MEMBERS, Place, Program, State};
use crate::{Legislature, Problem, Set};

/// One statement, and what holds after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Executed {
    /// Who executed it.
    pub member: usize,
    /// The statement.
    pub statement: &'static str,
    /// The paper's N: the number of groups marked as represented.
    pub represented: u8,
    /// The paper's A: the marks of each group.
    pub present: Vec<u8>,
    /// Who is in the room.
    pub room: Set,
}

/// A replayed run from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Execution {
    /// Its steps. Members who only rest are not shown.
    pub steps: Vec<Executed>,
    /// In an endless run, the steps from this one on repeat for ever.
    pub repeats_from: Option<usize>,
}

/// What all interleavings show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Audit {
    /// The number of reachable states.
    pub states: usize,
    /// The number of different sets that are ever in the room.
    pub rooms: usize,
    /// A shortest run that ends with every group in the room.
    pub unsafe_run: Option<Execution>,
    /// A run after which somebody does not rest, and yet nobody ever enters.
    pub deadlock: Option<Execution>,
    /// An allowed set that is never the set in the room.
    pub never_admitted: Option<Set>,
    /// A member, and a fair run in which it tries for ever.
    pub starvation: Option<(usize, Execution)>,
}

impl Audit {
    /// Whether the algorithm is safe, is free of deadlock, and admits every allowed set.
    pub fn is_correct(&self) -> bool {
        self.unsafe_run.is_none() && self.deadlock.is_none() && self.never_admitted.is_none()
    }
}

/// Searches every interleaving of the algorithm for this legislature.
pub(crate) fn audit(
    legislature: &Legislature,
    unlock: Unlock,
    budget: &Budget,
) -> Result<Audit, Error> {
    if legislature.members() > MAX_MEMBERS {
        let cause = "there are more members than the limit of 9 for searching all interleavings";
        return Err(Error::input(cause));
    }
    search(&Program::new(legislature, unlock), &legislature.problem()?, budget)
}

fn search(program: &Program, problem: &Problem, budget: &Budget) -> Result<Audit, Error> {
    let graph = Graph::explore(program, None, budget)?;
    let endless = |inside: &dyn Fn(&State) -> bool| -> Result<Option<Execution>, Error> {
        let Some(cycle) = graph.find_cycle(inside, |_| true, Fairness::Strong, budget)? else {
            return Ok(None);
        };
        let lead_in = graph.find_state(|state| *state == cycle.states[0]);
        lead_in.map(|lead_in| replay(program, &lead_in, Some(&cycle))).transpose()
    };
    let finite = |run: Option<Run<State>>| run.map(|run| replay(program, &run, None)).transpose();

    let mut rooms = BTreeSet::new();
    for (node, state) in graph.states().iter().enumerate() {
        if node % (1 << 16) == 0 {
            budget.poll()?;
        }
        rooms.insert(state.room());
    }
    let mut allowed = Set::all_subsets(problem.processes()).filter(|&set| problem.allows(set));
    let never_admitted = allowed.find(|set| !rooms.contains(set));
    let unsafe_run = if rooms.iter().all(|&room| problem.allows(room)) {
        None
    } else {
        finite(graph.find_state(|state| !problem.allows(state.room())))?
    };

    // Fairness makes a member at `until E` move on, so these are the runs in which nobody enters.
    let stalled = |state: &State| {
        state.places != State::START.places
            && !state.places.contains(&Place::Until { granted: true })
    };
    let deadlock = match finite(graph.find_deadlock(|_| true))? {
        None => endless(&stalled)?,
        stuck => stuck,
    };

    let mut starvation = None;
    for member in 0..problem.processes() {
        if let Some(run) = endless(&|state| state.places[member].is_trying())? {
            starvation = Some((member, run));
            break;
        }
    }
    let (states, rooms) = (graph.states().len(), rooms.len());
    Ok(Audit { states, rooms, unsafe_run, deadlock, never_admitted, starvation })
}

/// Executes a run again from the initial state, and describes its steps.
fn replay(
    program: &Program,
    lead_in: &Run<State>,
    cycle: Option<&Run<State>>,
) -> Result<Execution, Error> {
    let (mut state, mut steps, mut repeats_from) = (State::START, Vec::new(), None);
    for (run, repeats) in [(lead_in, false)].into_iter().chain(cycle.map(|cycle| (cycle, true))) {
        let first = state;
        repeats_from = repeats.then_some(steps.len());
        for (movers, &next) in run.movers.iter().zip(&run.states[1..]) {
            let (member, place) = (movers[0], state.places[movers[0]]);
            if place == Place::Resting && next == state {
                continue;
            }
            if program.execute(&state, member) != Some(next) {
                return Err(Error::defect("a run failed its check"));
            }
            state = next;
            steps.push(Executed {
                member,
                statement: place.statement(),
                represented: state.represented,
                present: state.present[..program.groups].to_vec(),
                room: state.room(),
            });
        }
        if repeats && state != first {
            return Err(Error::defect("a cycle failed its check"));
        }
    }
    Ok(Execution { steps, repeats_from })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn audited(sizes: &[usize], unlock: Unlock) -> Audit {
        audit(&Legislature::new(sizes).unwrap(), unlock, &Budget::default()).unwrap()
    }

    #[test]
    fn the_algorithm_is_correct_and_can_starve() {
        for sizes in [&[1, 1][..], &[2, 2], &[1, 3], &[1, 1, 1], &[2, 1, 2]] {
            let audit = audited(sizes, Unlock::AfterLeaving);
            assert!(audit.is_correct(), "{sizes:?}");
            let with_every_group: usize = sizes.iter().map(|size| (1 << size) - 1).product();
            assert_eq!(audit.rooms, (1 << sizes.iter().sum::<usize>()) - with_every_group);

            let (starved, run) = audit.starvation.unwrap();
            let cycle = &run.steps[run.repeats_from.unwrap()..];
            assert!(cycle.iter().all(|step| !step.room.contains(starved)));
            assert!(cycle.iter().any(|s| (s.member, s.statement) == (starved, "E := FALSE")));
            assert!(cycle.iter().any(|step| step.statement == "exit"), "the others make progress");
        }
    }

    #[test]
    fn unlocking_early_is_unsafe_with_two_members() {
        let run = audited(&[1, 1], Unlock::BeforeLeaving).unsafe_run.unwrap();
        assert_eq!(run.steps.last().unwrap().room, Set::from_iter([0, 1]));
        assert_eq!(run.repeats_from, None);
    }

    #[test]
    fn a_wrong_bound_in_the_program_is_caught() {
        let legislature = Legislature::new(&[1, 1, 1]).unwrap();
        let faults = |most_groups| {
            let mut program = Program::new(&legislature, Unlock::AfterLeaving);
            program.most_groups = most_groups;
            let audit =
                search(&program, &legislature.problem().unwrap(), &Budget::default()).unwrap();
            (audit.deadlock.is_some(), audit.never_admitted.is_some(), audit.unsafe_run.is_some())
        };
        assert_eq!(faults(0), (true, true, false));
        assert_eq!(faults(1), (false, true, false));
        assert_eq!(faults(2), (false, false, false));
        assert_eq!(faults(3), (false, false, true));
    }
}
