//! Each assignment of the constants by itself, against the whole problem; and the fewer steps of words,
//! against all.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limits, Named};
use selfstab_graph::Graph;
use selfstab_lang::{Params, Program};
use selfstab_state::{Demon, Fairness, Notion, Protocol, TimeUnit, Verdict};

use super::agreement::{count, seeds};
use super::graphs::{on_a_small_graph, random_text};
use super::protocol;
use super::random::random_claims;
use super::refined::refined;
use crate::{Engine, Portfolio, Problem, Shortcuts};

/// Rules on a ring of three that read a constant, and often have the ring's symmetry.
fn with_constants(random: &mut ChaCha8Rng) -> String {
    let mut pick = |options: &[&'static str]| *options.choose(random).unwrap();
    let assume =
        pick(&["distinct(c)", "true", "count(i in 0..n-1: c[i] == 0) == 1", "c[0] < c[1]"]);
    let rules = [(); 2].map(|()| {
        pick(&[
            "S[i] != min(c[i], S[i-1]) -> S[i] := min(c[i], S[i-1])",
            "c[i] < c[i-1] and S[i] != S[i-1] -> S[i] := S[i-1]",
            "any(j in neighbours(i): c[j] > c[i] and S[j] == S[i]) -> S[i] := (S[i] + 1) mod 3",
            "c[i] == 0 and S[i] > 0 -> S[i] := S[i] - 1",
            "c[i] == 2 and c[i+1] == 2 and S[i] == 1 -> S[i] := 1",
            "S[i] < (if c[i] == 1 then S[i+1] else c[i]) -> S[i] := S[i] + 1",
            "S[i] < sum(j in neighbours(i) where c[j] == 0: 1) -> S[i] := S[i] + 1",
        ])
    });
    let legal = pick(&[
        "terminal",
        "terminal",
        "terminal or c[0] == 1",
        "count(i in 0..n-1: privileged(i)) <= 1",
    ]);
    let more = pick(&[
        "",
        "",
        "safe c[0] != 2 or S[0] != 2",
        "start c[0] != 0",
        "start c[0] > 5",
        "silent",
    ]);
    let text = format!(
        "param n = 3\nring n\nconst c in 0..2\nassume {assume}\nvar S in 0..2\n\
         machine i in 0..n-1 {{\n{}\n{}\n}}\nlegal {legal}\n{more}\n",
        rules[0], rules[1]
    );
    if more.is_empty() { random_claims(&text, "S", random) } else { text }
}

/// All of an answer but its runs.
fn summary(problem: Problem<'_>, engine: Engine) -> String {
    let found = Portfolio::new(engine).time(problem, TimeUnit::ALL).map(|(finding, times)| {
        let violation = match finding.verdict {
            Verdict::Fails(found) => Some(found.violation),
            verdict => (verdict != Verdict::Stabilizes).then(|| panic!("{verdict:?}")),
        };
        let times = times.iter().map(|(_, worst)| count(worst)).collect_vec();
        (violation, times, finding.census)
    });
    format!("{found:?}")
}

#[test]
fn parts_add_up_to_the_whole_on_any_number_of_threads() {
    let budgets = [1, 3].map(|threads| Budget::start(&Limits::new().threads(threads)));
    let mut seen = BTreeSet::new();
    for seed in seeds(120) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = with_constants(random);
        let (protocol, demon) = (protocol(&text), *Demon::ALL.choose(random).unwrap());
        let protocol = if seed % 4 == 3 { refined(&protocol, seed) } else { protocol };
        let faults = random.random_ratio(1, 5).then_some(1);
        let notion = Notion { faults, ..Notion::from(*Fairness::ALL.choose(random).unwrap()) };
        let whole = Problem {
            notion,
            shortcuts: Shortcuts::Never,
            ..Problem::new(&protocol, demon, &budgets[0])
        };
        let apart = budgets.each_ref().map(|budget| Problem {
            budget,
            shortcuts: Shortcuts::Always,
            ..whole
        });
        let expected = summary(whole, Engine::Symbolic);
        assert_eq!(summary(apart[0], Engine::Auto), expected, "{demon}, {notion:?}\n{text}");
        let [one, three] =
            apart.map(|problem| Portfolio::new(Engine::Auto).time(problem, TimeUnit::ALL).ok());
        assert_eq!(one, three, "{demon}, {notion:?}\n{text}");
        seen.insert(expected.split([',', '{']).next().map(str::to_owned));
    }
    assert!(seen.len() >= 6, "{seen:?}");
}

#[test]
fn measures_side_by_side_give_the_same_runs() {
    let budgets = [1, 2, 5].map(|threads| Budget::start(&Limits::new().threads(threads)));
    for seed in seeds(40) {
        let protocol = on_a_small_graph(&random_text(seed), &mut ChaCha8Rng::seed_from_u64(seed));
        let found = budgets.iter().map(|budget| {
            let problem = Problem::new(&protocol, Demon::Distributed, budget);
            let problem = Problem { shortcuts: Shortcuts::Always, ..problem };
            Portfolio::new(Engine::Auto).time(problem, TimeUnit::CHOICES).unwrap()
        });
        assert!(found.collect_vec().iter().all_equal(), "{seed}");
    }
}

#[test]
fn fixing_the_constants_keeps_every_move_and_drops_their_reads() {
    for seed in seeds(40) {
        let protocol = protocol(&with_constants(&mut ChaCha8Rng::seed_from_u64(seed)));
        let (constants, assignments) =
            (protocol.open_constants(), protocol.assignments(100).unwrap());
        let mut states = 0;
        for values in &assignments {
            let part = protocol.with_constants(values).unwrap();
            assert!(
                part.machines()
                    .iter()
                    .flat_map(|machine| &machine.reads)
                    .all(|read| !constants.contains(read))
            );
            for state in part.tuples().inspect(|_| states += 1) {
                let meaning = |rules: &Protocol| {
                    // A part lacks the actions that its constants rule out, so the others have new positions.
                    let mut choices = rules.all_choices(&state);
                    choices.iter_mut().flatten().flatten().for_each(|choice| choice.action = 0);
                    (choices, rules.is_legal(&state), rules.is_assumed(&state))
                };
                assert_eq!(meaning(&part), meaning(&protocol));
            }
        }
        assert_eq!(
            states,
            protocol.tuples().filter(|state| protocol.is_assumed(state).unwrap()).count()
        );
    }
}

#[test]
fn fewer_steps_of_words_give_the_times_of_all_steps() {
    let budget = Budget::default();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/corpus/matching-ids.stab");
    let matching = Program::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
    let graphs = ["C~", "Cz", "CN", "Cs"].map(|line| Graph::from_graph6(line).unwrap().into());
    let params = Params::from_iter([("n".into(), 4)]);
    let published =
        graphs.iter().map(|graph| matching.instantiate_on(&params, Some(graph), None).unwrap());
    let random = seeds(200)
        .map(|seed| on_a_small_graph(&random_text(seed), &mut ChaCha8Rng::seed_from_u64(seed)));
    for (index, protocol) in published.chain(random).enumerate() {
        let fairness = Fairness::ALL[index % 3];
        let problem = Problem {
            notion: fairness.into(),
            ..Problem::new(&protocol, Demon::Distributed, &budget)
        };
        let [all, fewer] = [Shortcuts::Never, Shortcuts::Always]
            .map(|shortcuts| summary(Problem { shortcuts, ..problem }, Engine::Explicit));
        assert_eq!(all, fewer, "{index}");
    }
}
