//! The graph searches against brute force, on seeded random systems.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Cancel, Limit, Limits};
use selfstab_state::Fairness;

use super::{Graph, Run, Steps, System};

const MOVERS: usize = 3;

/// A system given by its steps. One without a target leaves.
#[derive(Debug)]
struct Listed {
    starts: Vec<usize>,
    steps: Vec<(usize, Vec<usize>, Option<usize>)>,
}

impl System for Listed {
    type State = usize;
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = usize> {
        self.starts.iter().copied()
    }

    fn successors(&self, state: &usize, steps: &mut Steps<usize>) -> Result<(), Limit> {
        for (_, movers, target) in self.steps.iter().filter(|step| step.0 == *state) {
            match target {
                Some(target) => steps.push(movers, *target),
                None => steps.leave(movers),
            }
        }
        Ok(())
    }
}

impl Listed {
    fn random(random: &mut ChaCha8Rng, states: usize, steps: usize) -> Self {
        let steps = (0..steps).map(|_| {
            let mask = [1, 2, 4, 1, 2, 4, 3, 6, 7][random.random_range(0..9)];
            let movers = (0..MOVERS).filter(|mover| mask >> mover & 1 == 1).collect();
            let target = random.random_bool(0.9).then(|| random.random_range(0..states));
            (random.random_range(0..states), movers, target)
        });
        Self { steps: steps.collect(), starts: (0..states).collect() }
    }

    fn from(&self, state: usize) -> impl Iterator<Item = (&[usize], usize)> {
        let steps = self.steps.iter().filter(move |step| step.0 == state);
        steps.filter_map(|(_, movers, target)| Some((&movers[..], (*target)?)))
    }

    fn is_privileged(&self, mover: usize, state: usize) -> bool {
        self.steps.iter().any(|step| step.0 == state && step.1.contains(&mover))
    }

    fn assert_run(&self, run: &Run<usize>) {
        assert_eq!(run.states.len(), run.movers.len() + 1);
        for (pair, movers) in run.states.windows(2).zip(&run.movers) {
            assert!(self.from(pair[0]).any(|step| step == (&movers[..], pair[1])), "{self:?}");
        }
    }

    /// Whether a run that takes exactly these steps infinitely often is fair.
    fn is_fair(&self, steps: &[(usize, &[usize], usize)], fairness: Fairness) -> bool {
        (0..MOVERS).all(|mover| {
            let mut privileges = steps.iter().map(|step| self.is_privileged(mover, step.0));
            let is_owed = match fairness {
                Fairness::Weak => privileges.all(|it| it),
                Fairness::Strong => privileges.any(|it| it),
                _ => false,
            };
            !is_owed || steps.iter().any(|step| step.1.contains(&mover))
        })
    }

    /// Every run of at most `length` steps from a start that does not go on past state 0.
    fn runs(&self, length: usize) -> Vec<Run<usize>> {
        let start = |&state: &usize| Run::new(state);
        let mut runs: Vec<_> = self.starts.iter().map(start).collect();
        let mut next = 0;
        while let Some(run) = runs.get(next).cloned() {
            next += 1;
            let last = *run.last();
            for (movers, target) in self.from(last) {
                if last != 0 && run.movers.len() < length {
                    let mut longer = run.clone();
                    longer.push(movers.to_vec(), target);
                    runs.push(longer);
                }
            }
        }
        runs
    }
}

fn is_strongly_connected(steps: &[(usize, &[usize], usize)]) -> bool {
    steps.iter().all(|first| {
        let mut reached = vec![first.2];
        for _ in steps {
            for step in steps {
                if reached.contains(&step.0) && !reached.contains(&step.2) {
                    reached.push(step.2);
                }
            }
        }
        steps.iter().all(|step| reached.contains(&step.0))
    })
}

#[test]
fn a_cycle_is_found_exactly_when_some_set_of_steps_is_a_fair_one() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(1), Budget::default());
    let mut found = [0; 3];
    for case in 0..1500 {
        let system = Listed::random(&mut random, 4, 9);
        let inside = |state: &usize| case % 2 == 0 || *state != 0;
        let allowed = |movers: &[usize]| case % 3 == 0 || !movers.contains(&0);
        let usable: Vec<_> = (0..4)
            .flat_map(|state| system.from(state).map(move |(movers, next)| (state, movers, next)))
            .filter(|step| inside(&step.0) && allowed(step.1))
            .collect();
        let subset = |mask: usize| -> Vec<_> {
            (0..usable.len()).filter(|it| mask >> it & 1 == 1).map(|it| usable[it]).collect()
        };
        let loops: Vec<_> =
            (1..1 << usable.len()).map(subset).filter(|it| is_strongly_connected(it)).collect();
        let graph = Graph::explore(&system, None, &budget).unwrap();
        for (&fairness, found) in Fairness::ALL.iter().zip(&mut found) {
            let cycle = graph.find_cycle(inside, allowed, fairness, &budget).unwrap();
            let exists = loops.iter().any(|steps| system.is_fair(steps, fairness));
            assert_eq!(cycle.is_some(), exists, "{fairness} {system:?}");
            let Some(cycle) = cycle else { continue };
            *found += 1;
            assert_eq!(cycle.states.first(), cycle.states.last());
            let pairs = cycle.states.windows(2).zip(&cycle.movers);
            let steps: Vec<_> = pairs.map(|(pair, it)| (pair[0], &it[..], pair[1])).collect();
            assert!(!steps.is_empty() && steps.iter().all(|step| usable.contains(step)));
            assert!(system.is_fair(&steps, fairness), "{fairness} {system:?}");
            if fairness == Fairness::None {
                assert_eq!(Some(steps.len()), loops.iter().map(Vec::len).min());
            }
        }
    }
    assert!(found[0] > found[1] && found[1] > found[2] && found[2] > 100, "{found:?}");
}

#[test]
fn shortest_runs_agree_with_listing_every_run() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(2), Budget::default());
    for _ in 0..300 {
        let mut system = Listed::random(&mut random, 7, 24);
        system.steps.retain(|step| step.2.is_none_or(|target| target < step.0));
        system.steps.extend((1..7).map(|state| (state, vec![state % MOVERS], Some(state / 2))));
        system.starts = vec![random.random_range(0..7), 5, 5];
        let graph = Graph::explore(&system, None, &budget).unwrap();
        let runs = system.runs(7);
        for wanted in 0..7 {
            let run = graph.find_state(|&state| state == wanted);
            let arrivals = runs.iter().filter(|run| run.states.ends_with(&[wanted]));
            let shortest = arrivals.map(|run| run.movers.len()).min();
            assert_eq!(run.as_ref().map(|run| run.movers.len()), shortest);
            run.iter().for_each(|run| system.assert_run(run));
            assert!(run.is_none_or(|run| runs.contains(&run) && run.states.ends_with(&[wanted])));
        }
        let run = graph.find_step(|_, _, &next| next == 0).unwrap();
        assert!(runs.contains(&run) && run.states.ends_with(&[0]));
    }
}

#[test]
fn a_deadlock_and_the_components_are_found_past_a_cycle() {
    let steps = [(3, 0, 1), (3, 1, 2), (2, 1, 3), (2, 0, 4), (4, 2, 1), (1, 2, 0)];
    let steps = steps.map(|(state, mover, next)| (state, vec![mover], Some(next)));
    let system = Listed { starts: vec![3], steps: steps.to_vec() };
    let budget = Budget::default();
    let graph = Graph::explore(&system, None, &budget).unwrap();
    assert_eq!(graph.find_deadlock(|_| true).unwrap().states, [3, 1, 0]);
    let components = graph
        .steps
        .graph
        .components(
            &[0, 1, 2, 3, 4],
            |_| true,
            &super::Crew::new(&budget, crate::Thresholds::USUAL),
        )
        .unwrap();
    let states = |nodes: &Vec<usize>| nodes.iter().map(|&it| graph.states()[it]).collect();
    let components: Vec<Vec<usize>> = components.iter().map(states).collect();
    assert_eq!(components, [vec![0], vec![1], vec![4], vec![3, 2]]);
}

/// Counts round and round.
struct Clock(u32);

impl System for Clock {
    type State = u32;
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = u32> {
        [0].into_iter()
    }

    fn successors(&self, state: &u32, steps: &mut Steps<u32>) -> Result<(), Limit> {
        steps.push(&[0], (state + 1) % self.0);
        Ok(())
    }
}

#[test]
fn a_long_cycle_needs_no_stack() {
    let budget = Budget::default();
    let graph = Graph::explore(&Clock(300_000), None, &budget).unwrap();
    let cycle = graph.find_cycle(|_| true, |_| true, Fairness::Strong, &budget).unwrap();
    assert_eq!(cycle.unwrap().movers.len(), 300_000);
}

#[test]
fn states_with_one_hash_stay_apart() {
    #[derive(Clone, PartialEq, Eq)]
    struct Blurred(u8);
    impl std::hash::Hash for Blurred {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }
    impl System for Blurred {
        type State = Self;
        type Error = Limit;

        fn starts(&self) -> impl Iterator<Item = Self> {
            [self.clone()].into_iter()
        }

        fn successors(&self, state: &Self, steps: &mut Steps<Self>) -> Result<(), Limit> {
            steps.push(&[0], Self(state.0.wrapping_add(1)));
            steps.push(&[1], Self(state.0 / 2));
            Ok(())
        }
    }
    let graph = Graph::explore(&Blurred(7), None, &Budget::default()).unwrap();
    assert_eq!(graph.states().len(), 256);
}

#[test]
fn limits_stop_the_search_and_memory_is_returned() {
    let cancel = Cancel::new();
    let budget = Budget::start(&Limits::new().memory(1 << 20).cancel_with(&cancel));
    let explore = |size, cap| Graph::explore(&Clock(size), cap, &budget);
    assert!(matches!(explore(u32::MAX, None), Err(Limit::Memory { .. })));
    assert!(matches!(explore(101, Some(100)), Err(Limit::Size(_))));
    assert_eq!(budget.free_memory(), 1 << 20);
    let graph = explore(100, Some(100)).unwrap();
    cancel.cancel();
    let cycle = graph.find_cycle(|_| true, |_| true, Fairness::None, &budget);
    assert_eq!(cycle, Err(Limit::Interrupted));
    assert!(matches!(explore(5, None), Err(Limit::Interrupted)));
}

#[test]
fn pivots_find_the_components_that_kosaraju_does() {
    use itertools::Itertools;
    use selfstab_base::mix;

    use super::{Crew, Digraph};
    use crate::Thresholds;

    let budgets =
        [1, 2, 5].map(|threads| Budget::start(&selfstab_base::Limits::new().threads(threads)));
    for seed in 0..200 {
        let (nodes, mut graph) = (10 + seed as usize, Digraph::default());
        for node in 0..nodes as u64 {
            let draw = |turn: u64| mix(mix(seed << 32 | node << 8 | turn));
            let near = |turn| {
                ((node + nodes as u64 - 4 + draw(turn) % (6 + seed % 9)) % nodes as u64) as u32
            };
            let targets = (1..=draw(0) % 4).map(near).collect_vec();
            graph.append(&[targets.len()], &targets);
        }
        let components = |budget, thresholds| {
            graph
                .components(&(0..nodes).collect_vec(), |_| true, &Crew::new(budget, thresholds))
                .unwrap()
        };
        let found = components(&budgets[0], Thresholds::TINY);
        assert!(
            budgets.iter().all(|budget| components(budget, Thresholds::TINY) == found),
            "seed {seed}"
        );
        assert!(
            found.iter().sorted().eq(components(&budgets[0], Thresholds::USUAL).iter().sorted()),
            "seed {seed}"
        );
        let place = |node: usize| found.iter().position(|component| component.contains(&node));
        assert!(
            (0..graph.edges()).all(|edge| place(graph.target(edge)) <= place(graph.source(edge))),
            "seed {seed}"
        );
    }
}
