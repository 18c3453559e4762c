//! The shortcuts on published algorithms, where they have more to drop than on random ones.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Fairness, Protocol, TimeUnit, Worst};

use super::agreement::seeds;
use super::graphs::outcome;
use super::oracle::Oracle;
use super::random::random_protocol;
use crate::model::Model;
use crate::space::{Region, Sets, Space};
use crate::step_kind::{Needed, StepKind};
use crate::symbolic::Symbolic;
use crate::{Engine, Problem, Shortcuts, Task, Thresholds, squeeze};

/// Each general engine: with every shortcut and with none, and then with the thresholds that users get.
pub const WAYS: [(Engine, Shortcuts, &Thresholds); 6] = [
    (Engine::Explicit, Shortcuts::Never, Thresholds::TINY),
    (Engine::Explicit, Shortcuts::Always, Thresholds::TINY),
    (Engine::Symbolic, Shortcuts::Never, Thresholds::TINY),
    (Engine::Symbolic, Shortcuts::Always, Thresholds::TINY),
    (Engine::Explicit, Shortcuts::WhereLarge, Thresholds::USUAL),
    (Engine::Symbolic, Shortcuts::Always, Thresholds::USUAL),
];

fn instance(name: &str, n: i64) -> Protocol {
    let path = format!("{}/../../benches/corpus/{name}.stab", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path)
        .unwrap_or_else(|_| catalogue::find(name).unwrap().source().into());
    let program = Program::parse(&text).unwrap();
    let given =
        [("n", n), ("k", 4), ("l", 2), ("m", 4)].map(|(name, value)| (name.to_owned(), value));
    let is_open = |name: &str| {
        program.parameters().iter().any(|it| it.name() == name && it.default().is_none())
    };
    program.instantiate(&Params::from_iter(given.into_iter().filter(|it| is_open(&it.0)))).unwrap()
}

#[test]
fn they_change_no_verdict_and_no_time() {
    let budget = Budget::default();
    for (name, n) in [
        ("bfs-chain", 4),
        ("five-state", 4),
        ("least-id", 3),
        ("match-three", 6),
        ("one-at-a-time", 4),
        ("orient-odd", 3),
        ("pif-chain", 6),
        ("six-state", 4),
        ("sync-unison", 4),
        ("three-state-csz", 6),
        ("dijkstra-3", 6),
        ("dijkstra-k", 5),
        ("ghosh", 5),
        ("matching", 6),
    ] {
        let protocol = instance(name, n);
        for &demon in Demon::ALL {
            let problem = Problem::new(&protocol, demon, &budget);
            let found = WAYS.map(|(engine, shortcuts, thresholds)| {
                outcome(Problem { shortcuts, thresholds, ..problem }, engine)
            });
            assert!(found.iter().all_equal(), "{name}, {demon}: {found:?}");
        }
    }
}

/// How many central steps there are, and how many are kept for cycles. Those include all that are on one.
fn count_kept_steps(protocol: &Protocol) -> [usize; 2] {
    let budget = Budget::default();
    let encoding = Encoding::new(protocol, None, Thresholds::TINY.grain).unwrap();
    let sets = &mut Symbolic::new(encoding.widths.clone(), Thresholds::TINY, &budget).unwrap();
    let tuples =
        encoding.widths.iter().map(|&it| 0..it as u32).multi_cartesian_product().collect_vec();
    let mut model = Model::new(encoding, Thresholds::TINY, &budget).unwrap();
    let states = model.region(sets, Region::States).unwrap();
    let [all, kept] = [Needed::All, Needed::OnCycles].map(|needed| {
        let steps = model.steps(sets, StepKind::of(Demon::Central).only(needed)).unwrap();
        let mut pairs = BTreeSet::new();
        for (from, tuple) in tuples.iter().enumerate() {
            sets.for_each_step(&steps, tuple, &states, &mut |_, next| {
                pairs.insert((from as u32, tuples.binary_search(&next.to_vec()).unwrap() as u32));
                ControlFlow::Continue(())
            });
        }
        pairs
    });
    for component in
        petgraph::algo::kosaraju_scc(&petgraph::graph::DiGraph::<(), ()>::from_edges(&all))
    {
        let has = |tuple: u32| component.contains(&tuple.into());
        assert!(all.difference(&kept).all(|&(from, to)| !has(from) || !has(to)));
    }
    assert!(kept.is_subset(&all));
    [all.len(), kept.len()]
}

#[test]
fn no_step_of_a_cycle_is_dropped() {
    let random =
        seeds(200).map(|seed| count_kept_steps(&super::protocol(&random_protocol(seed, 100))));
    assert!(random.filter(|[all, kept]| kept < all).count() > 50);
    for (name, n) in [("dijkstra-k", 4), ("five-state", 4), ("bfs-chain", 3)] {
        let [all, kept] = count_kept_steps(&instance(name, n));
        assert!(kept < all, "{name}");
    }
}

/// `text` with one more variable, whose rules read the others and are read by none.
fn with_upper_layer(text: &str, seed: u64) -> String {
    let rule =
        ["U[m] and S[m] == 0 -> U[m] := false", "S[m] == 0 -> U[m] := not U[m]"][seed as usize % 2];
    let lines = text.lines().map(|line| match line.strip_prefix("machine ") {
        Some(head) => format!(
            "{line}\n  {}",
            rule.replace("[m]", &format!("[{}]", head.trim_end_matches(" {")))
        ),
        None => line.replace("var S", "var U in bool\nvar S"),
    });
    lines.format("\n").to_string()
}

#[test]
fn a_layer_is_dropped_only_if_it_has_no_cycle() {
    let budget = Budget::default();
    for seed in seeds(40) {
        let text = with_upper_layer(&random_protocol(seed, 30), seed);
        let protocol = super::protocol(&text);
        count_kept_steps(&protocol);
        for &demon in Demon::ALL {
            let problem =
                Problem { thresholds: Thresholds::TINY, ..Problem::new(&protocol, demon, &budget) };
            let [with, without] = [Shortcuts::Always, Shortcuts::Never]
                .map(|shortcuts| outcome(Problem { shortcuts, ..problem }, Engine::Symbolic));
            assert_eq!(with, without, "{demon}\n{text}");
        }
    }
    // The distances settle, which no one machine's moves show. That leaves the token's moves.
    let protocol = instance("two-layers", 3);
    let distances = Vec::from_iter(protocol.declared_by(0));
    let is_token =
        |state: &Vec<i64>, next: &Vec<i64>| distances.iter().all(|&d| state[d] == next[d]);
    let passes = protocol.tuples().flat_map(|state| {
        let steps = protocol.steps(Demon::Central, &state).unwrap().into_iter();
        steps.filter(move |(_, next)| is_token(&state, next))
    });
    assert!(count_kept_steps(&protocol)[1] <= passes.count());
}

#[test]
fn no_run_takes_more_rounds_than_the_values_need_to_settle() {
    let (budget, mut attained) = (Budget::default(), 0);
    let published = [("bfs-chain", 4), ("least-id", 3)].map(|(name, n)| instance(name, n));
    let random = seeds(300).map(|seed| super::protocol(&random_protocol(seed, 100)));
    for protocol in published.into_iter().chain(random) {
        let encoding = Encoding::new(&protocol, None, Thresholds::TINY.grain).unwrap();
        let mut model = Model::new(encoding, Thresholds::TINY, &budget).unwrap();
        let Some(bound) = model.settling_rounds().unwrap() else { continue };
        for demon in [Demon::Central, Demon::Distributed, Demon::Synchronous] {
            let oracle = Oracle::new(&protocol, demon);
            if oracle.violations(Fairness::Weak).is_empty() {
                let worst = oracle.worst(TimeUnit::Rounds).unwrap();
                assert!(worst <= bound, "{demon}: {worst} > {bound} for {protocol:?}");
                attained += usize::from(worst == bound && bound > 1);
            }
        }
    }
    assert!(attained >= 3, "{attained}");
}

#[test]
fn the_rounds_of_a_long_chain_take_no_search_of_its_states() {
    let (protocol, budget) = (instance("bfs-chain", 12), Budget::default());
    let task = &mut Task::new(Problem::new(&protocol, Demon::Distributed, &budget));
    let worst = squeeze::rounds(task, TimeUnit::Rounds).unwrap();
    assert!(matches!(worst, Some(Worst::Attained { count: 12, .. })), "{worst:?}");
}
