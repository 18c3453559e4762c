//! Seeded random files on graphs: every solver against the oracle, and each class against all labellings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::Budget;
use selfstab_graph::{Graph, Labelling, Source};
use selfstab_lang::{Params, Program};
use selfstab_state::{Demon, Fairness, Protocol, TimeUnit, Verdict, Violation};

use super::agreement::{count, seeds};
use super::oracle::Oracle;
use super::random::random_claims;
use super::shortcuts::WAYS;
use crate::{Engine, Portfolio, Problem};

/// A declaration, conditions on machine i and its neighbour j, and assignments.
type Kit = (&'static str, &'static [&'static str], &'static [&'static str]);

const KITS: [Kit; 5] = [
    (
        "var x in 0..2",
        &[
            "x[i] > x[j]",
            "x[i] > x[j]",
            "x[i] == x[j] and x[i] > 0",
            "x[i] > min(m in neighbours(i): x[m])",
            "x[i] > 0 and count(m in neighbours(i): x[m] == 0) > 1",
            "x[i] > degree(j) - 2",
            "(x[i] + x[j]) mod 3 == 1",
        ],
        &[
            "x[i] := x[j]",
            "x[i] := max(0, x[i] - 1)",
            "x[i] := 0",
            "x[i] := sum(m in neighbours(i): x[m]) mod 3",
        ],
    ),
    (
        "var x[i] in neighbours(i) + {none}",
        &[
            "x[i] == none and x[j] == i",
            "x[i] == none and x[j] == none",
            "x[i] == j and x[j] not in {i, none}",
            "x[i] != none and x[x[i]] == none",
            "x[i] != none and degree(x[i]) < degree(j)",
            "x[i] != none and x[i] > j",
        ],
        &["x[i] := j", "x[i] := none", "x[i] := if x[i] == none then j else none"],
    ),
    (
        "enum A, B\nvar x in {A, B}\nconst c in bool\nassume count(m in 0..n-1: c[m]) == 1",
        &[
            "x[i] == A and x[j] == A",
            "x[i] == B and all(m in neighbours(i): x[m] == B)",
            "x[i] == A and (c[j] implies x[j] == B)",
            "c[i] and x[i] == B",
        ],
        &["x[i] := B", "x[i] := if x[i] == A then B else A"],
    ),
    (
        "var x[i, j] in 0..1",
        &["x[i, j] > x[j, i]", "x[i, j] + x[j, i] == 2", "all(m in neighbours(i): x[i, m] == 1)"],
        &["x[i, j] := 0", "x[i, j] := 1 - x[i, j]"],
    ),
    (
        "var x in 0..2",
        &["x[i] != x[j]", "(x[i] + 1) mod 3 == x[j]", "all(m in neighbours(i): x[m] == x[i])"],
        &["x[i] := x[j]", "x[i] := (x[i] + 1) mod 3"],
    ),
];

/// Further conditions, most of which tell machines apart.
const MARKS: [&str; 10] = [
    "i != 0",
    "j == 0",
    "dist(0, j) < dist(0, i)",
    "j in 1..n-1",
    "j < i",
    "i != n - 1",
    "j != 1",
    "(i + j) mod 2 == 1",
    "j in 0..n-2",
    "degree(i) >= degree(j)",
];

pub fn random_text(seed: u64) -> String {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (declaration, conditions, assignments) = KITS[seed as usize % KITS.len()];
    let mut text = format!("param n\ngraph n\n{declaration}\nmachine i in 0..n-1 {{\n");
    let rules = rng.random_range(1..=3);
    for rule in 0..rules {
        let mark = if rng.random_bool(0.35) { MARKS.choose(rng).unwrap() } else { "true" };
        let (condition, assignment) =
            (conditions.choose(rng).unwrap(), assignments.choose(rng).unwrap());
        text +=
            &format!("r{rule}: for j in neighbours(i): {mark} and {condition} -> {assignment}\n");
    }
    let goals = [
        "terminal",
        "terminal",
        "terminal\nsilent",
        "count(m in 0..n-1: privileged(m)) <= 1",
        "sum(m in 0..n-1: enabled(m)) <= 2\nlive every machine",
        "terminal\nsafe not privileged(0)",
    ];
    text += &format!("}}\nlegal {}\n", goals.choose(rng).unwrap());
    text + if rules > 1 && rng.random() { "priority r1 > r0" } else { "" }
}

fn parsed(text: &str) -> Program {
    Program::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The instance of `text` on some graph of four or five nodes, on which it has few states.
pub fn on_a_small_graph(text: &str, rng: &mut ChaCha8Rng) -> Protocol {
    static GRAPHS: LazyLock<Vec<Arc<Graph>>> =
        LazyLock::new(|| [4, 5].map(|it| graphs(it, Labelling::Labelled)).concat());
    let program = parsed(text);
    let mut protocols = std::iter::repeat_with(|| unrolled(&program, GRAPHS.choose(rng).unwrap()));
    protocols.find(|it| it.count_states() <= 300_u32.into()).unwrap()
}

fn graphs(nodes: i64, labelling: Labelling) -> Vec<Arc<Graph>> {
    let class = Source::load("connected").unwrap().select(nodes, labelling).unwrap();
    (0..class.list(&Budget::default()).unwrap()).map(|it| class.get(it)).collect()
}

fn unrolled(program: &Program, graph: &Arc<Graph>) -> Protocol {
    program
        .instantiate_on(&Params::new(), Some(graph), None)
        .unwrap_or_else(|error| panic!("{error}\n{}", program.source()))
}

pub fn outcome(problem: Problem<'_>, engine: Engine) -> Result<Vec<Option<u64>>, Violation> {
    let (finding, times) = Portfolio::new(engine).time(problem, TimeUnit::ALL).unwrap();
    match finding.verdict {
        Verdict::Fails(found) => Err(found.violation),
        Verdict::Stabilizes => Ok(times.iter().map(|it| count(&it.1)).collect()),
        Verdict::Undecided(limit) => panic!("{limit}"),
    }
}

#[test]
fn every_solver_agrees_with_the_oracle_on_graphs() {
    let (budget, mut seen) = (Budget::default(), BTreeSet::new());
    for seed in seeds(100) {
        let protocol = on_a_small_graph(&random_text(seed), &mut ChaCha8Rng::seed_from_u64(seed));
        for &demon in Demon::ALL {
            let (oracle, fairness) =
                (Oracle::new(&protocol, demon), Fairness::ALL[seed as usize % 3]);
            let times = || TimeUnit::ALL.iter().map(|&it| oracle.worst(it)).collect();
            let expected =
                oracle.violations(fairness).first().map_or_else(|| Ok(times()), |it| Err(*it));
            seen.insert(format!("{:?}", expected.as_ref().err()));
            for (engine, shortcuts, thresholds) in WAYS {
                let problem = Problem {
                    notion: fairness.into(),
                    shortcuts,
                    thresholds,
                    ..Problem::new(&protocol, demon, &budget)
                };
                assert_eq!(outcome(problem, engine), expected, "seed {seed}, {demon}, {engine}");
            }
        }
    }
    assert!(seen.len() >= 4, "{seen:?}");
}

#[test]
fn words_agree_with_diagrams_over_many_blocks() {
    let (budget, graphs) = (Budget::default(), graphs(7, Labelling::Unlabelled));
    for seed in seeds(20).filter(|it| it % 5 < 3) {
        let protocol =
            unrolled(&parsed(&random_text(seed)), &graphs[40 + 9 * (seed as usize % 40)]);
        let decide = |engine| {
            Portfolio::new(engine)
                .time(Problem::new(&protocol, Demon::Central, &budget), &[TimeUnit::Moves])
                .unwrap()
        };
        let [words, diagrams] =
            [Engine::Explicit, Engine::Symbolic].map(decide).map(|(finding, times)| {
                let violation = if let Verdict::Fails(found) = finding.verdict {
                    Some(found.violation)
                } else {
                    None
                };
                (
                    violation,
                    finding.census.map(|it| (it.allowed, it.legal)),
                    times.first().map(|it| count(&it.1)),
                )
            });
        assert_eq!(words, diagrams, "seed {seed}");
    }
}

#[test]
fn a_reduced_class_has_the_outcomes_of_all_labellings() {
    let (budget, mut kinds) = (Budget::default(), BTreeMap::<Labelling, usize>::new());
    for seed in seeds(120) {
        let mut text = random_text(seed);
        if seed % 4 == 3 {
            let claims = random_claims(&text, "", &mut ChaCha8Rng::seed_from_u64(seed));
            text = claims.replace("start ", "start count(m in 0..n-1: privileged(m)) != 1 or  ");
        }
        let (program, demon) = (parsed(&text), Demon::ALL[(seed / 5) as usize % 4]);
        *kinds.entry(program.labelling()).or_default() += 1;
        let outcomes = |labelling| -> BTreeSet<String> {
            let protocols = graphs(if seed % 5 == 3 { 3 } else { 4 }, labelling)
                .into_iter()
                .map(|it| unrolled(&program, &it));
            protocols
                .map(|it| format!("{:?}", outcome(Problem::new(&it, demon, &budget), Engine::Auto)))
                .collect()
        };
        if program.labelling() != Labelling::Labelled {
            assert_eq!(
                outcomes(program.labelling()),
                outcomes(Labelling::Labelled),
                "{}",
                program.source()
            );
        }
    }
    assert!(kinds.len() == 3 && kinds.values().all(|&it| it >= 10), "{kinds:?}");
}

#[test]
fn a_fault_on_a_graph_is_reported_by_every_solver() {
    let text = "param n\ngraph n\nvar P[i] in neighbours(i) + {none}\nmachine i in 0..n-1 { P[P[i]] != i -> P[i] := none }\nlegal terminal";
    let (budget, star) =
        (Budget::default(), Arc::new(Graph::new(4, [(0, 1), (0, 2), (0, 3)]).unwrap()));
    let protocol = unrolled(&Program::parse(text).unwrap(), &star);
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let error = Portfolio::new(engine)
            .decide(Problem::new(&protocol, Demon::Central, &budget))
            .unwrap_err();
        assert!(error.to_string().contains("`none` cannot be"), "{error}");
    }
}
