//! Random files under read/write atomicity, on every engine, demon and fairness, against the oracle.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab::{
    Algorithm, Atomicity, Demon, Engine, ErrorKind, Fairness, Format, Limits, Options, Params,
    Scenario, Time, TimeUnit, Trace, Violation, WorstTime,
};
use selfstab_base::Named;
use selfstab_graph::Graph;
use selfstab_lang::Program;
use selfstab_state::{Notion, Protocol};

use super::oracle::{State, World, copied};
use crate::forgeries::random::{random_claims, random_demands, random_protocol};
use crate::graphs::on;

/// The most states of a file with its copies.
const MOST_STATES: u64 = 800;

/// A declaration, conditions on machine i and its neighbour j, and assignments.
const KITS: [(&str, &[&str], &[&str]); 4] = [
    (
        "var x in 0..1",
        &[
            "x[i] > x[j]",
            "x[i] == x[j] and x[i] > 0",
            "x[i] != x[j] and j < i",
            "x[i] == x[j] and degree(j) > 1",
        ],
        &["x[i] := x[j]", "x[i] := 0", "x[i] := 1 - x[i]"],
    ),
    (
        "var x[i] in neighbours(i) + {none}",
        &[
            "x[i] == none and x[j] == i",
            "x[i] == none and x[j] == none",
            "x[i] == j and x[j] not in {i, none}",
            "x[i] != none and x[x[i]] == none",
        ],
        &["x[i] := j", "x[i] := none"],
    ),
    (
        "enum A, B\nvar x in {A, B}\nconst c in bool\nassume count(m in 0..n-1: c[m]) == 1",
        &[
            "c[j] and x[i] == A and x[j] == A",
            "c[i] and x[i] == B",
            "c[j] and x[i] == A",
            "x[i] == B and x[j] == B",
        ],
        &["x[i] := B", "x[i] := if x[i] == A then B else A"],
    ),
    (
        "var x[i, j] in bool",
        &[
            "x[i, j] and not x[j, i]",
            "x[i, j] and x[j, i]",
            "i < j and x[i, j] == x[j, i]",
            "i > j and x[i, j] != x[j, i]",
        ],
        &["x[i, j] := false", "x[i, j] := not x[i, j]"],
    ),
];

fn on_graphs(random: &mut ChaCha8Rng) -> String {
    let (declaration, conditions, assignments) = KITS.choose(random).unwrap();
    let rules = (0..random.random_range(1..=2)).map(|rule| {
        let (condition, assignment) =
            (conditions.choose(random).unwrap(), assignments.choose(random).unwrap());
        format!("r{rule}: for j in neighbours(i): {condition} -> {assignment}\n")
    });
    let rules: String = rules.collect();
    let goals = [
        "terminal",
        "terminal\nsilent",
        "true\nlive every machine",
        "count(m in 0..n-1: privileged(m)) <= 1",
    ];
    let goal = goals.choose(random).unwrap();
    format!("param n\ngraph n\n{declaration}\nmachine i in 0..n-1 {{\n{rules}}}\nlegal {goal}\n")
}

/// A file that has few states with its copies, its parameters, and its protocol without the flag.
fn random_file(random: &mut ChaCha8Rng) -> (String, Params, Protocol) {
    let is_line = random.random_ratio(2, 3);
    loop {
        let graphs = [
            &[(0, 1)][..],
            &[(0, 1), (1, 2)],
            &[(0, 1), (0, 2), (1, 2)],
            &[(0, 1), (0, 2), (0, 3)],
        ];
        let edges = *graphs.choose(random).unwrap();
        let mut text =
            if is_line { random_protocol(random.random(), 30) } else { on_graphs(random) };
        if random.random_ratio(1, 3) {
            text = random_claims(&text, if is_line { "S" } else { "" }, random);
        }
        if random.random_ratio(1, 2) {
            text = random_demands(&text, is_line, random);
        }
        let nodes = edges[edges.len() - 1].1 + 1;
        let graph = (!is_line).then(|| Arc::new(Graph::new(nodes, edges.iter().copied()).unwrap()));
        let program = Program::parse(&text).expect(&text);
        let plain = program.instantiate_on(&Default::default(), graph.as_ref(), None).expect(&text);
        let copies: u64 = copied(&plain).iter().map(|copy| plain.domain(copy.1).size()).product();
        if plain.count_states() * copies <= MOST_STATES.into() {
            let edges = edges.iter().map(|(one, other)| format!("{one}-{other}")).join(",");
            return (text, if is_line { Params::new() } else { on(&edges) }, plain);
        }
    }
}

/// Confirms that each step of `trace` is one of `world`, with the copies found by their names.
fn confirm_steps(plain: &Protocol, world: &World<'_>, trace: &Trace) {
    let state = |row: usize| {
        let own = itertools::iproduct!(0..trace.machines(), 0..plain.declarations().len());
        let truth =
            own.flat_map(|(machine, variable)| trace.values(row, machine, variable).to_vec());
        let value = |(reader, original): (usize, usize)| {
            let variable = &plain.variables()[original];
            (
                (reader, original),
                trace.copy(row, reader, variable.owner, variable.declaration).unwrap(),
            )
        };
        State { truth: truth.collect(), copies: copied(plain).into_iter().map(value).collect() }
    };
    for step in 0..trace.steps() {
        let movers = trace.moves(step).iter().map(|made| made.machine()).collect();
        assert!(world.has_step(&state(step), &movers, &state(step + 1)), "step {step} of\n{trace}");
    }
}

/// Compares one file, and gives its violation if it has a start.
fn compare(seed: u64) -> Option<Option<Violation>> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (text, params, plain) = random_file(random);
    let (demon, fairness) =
        (*Demon::CHOICES.choose(random).unwrap(), *Fairness::CHOICES.choose(random).unwrap());
    let notion = Notion { faults: random.random_ratio(1, 6).then_some(1), ..fairness.into() };
    let world = World::new(&plain, demon, notion);
    let units = if demon == Demon::Random { &[TimeUnit::Steps] } else { TimeUnit::CHOICES };
    let violation = world.violation();
    let times =
        units.iter().filter(|_| violation.is_none()).map(|&unit| world.worst(unit)).collect_vec();
    let counts = [world.states.len(), world.legal.len()].map(|count| count.to_string());

    let context = format!("seed {seed}, {demon}, {notion:?}, {params:?}\n{text}");
    let algorithm = Algorithm::from_source("mine", &text).expect(&context);
    let model = Options::new().atomicity(Atomicity::ReadWrite).demon(demon);
    let options = notion.faults.into_iter().fold(model.clone().fairness(fairness), Options::faults);
    let engines = [Engine::Auto, Engine::Explicit, Engine::Symbolic, Engine::Bfs];
    let certified = *engines.choose(random).unwrap();
    for engine in engines {
        let options = options.clone().engine(engine).symmetry(random.random_ratio(3, 4));
        let found = match selfstab::time(&algorithm, &params, units, &options) {
            Err(error) if world.starts.is_empty() && error.kind() == ErrorKind::Protocol => {
                continue;
            }
            found => found.unwrap_or_else(|error| panic!("{engine}: {error}\n{context}")),
        };
        let worst = units.iter().filter_map(|&unit| found.worst(unit)).map(|worst| match worst {
            WorstTime::Exactly(count) => count,
            WorstTime::Unbounded => u64::MAX,
        });
        assert_eq!(
            (found.violation(), &worst.collect_vec()),
            (violation, &times),
            "{found}\n{context}"
        );
        let own =
            [found.allowed_states(), found.legal_states()].map(|count| count.unwrap().to_owned());
        assert_eq!(own, counts, "{found}\n{context}");
        let runs = units.iter().filter_map(|&unit| found.run(unit)).chain(found.trace());
        runs.clone().for_each(|run| confirm_steps(&plain, &world, run));
        if engine == certified {
            found.certificate(&Limits::new()).unwrap_or_else(|error| panic!("{error}\n{context}"));
            assert_eq!(Time::from_json(&found.to_json()).expect(&context), found);
            for run in runs.take(1) {
                let scenario = Scenario::new().schedule(run.render(Format::Json));
                let again =
                    selfstab::simulate(&algorithm, &params, &scenario, &model).expect(&context);
                assert_eq!(again.trace().state(run.steps()), run.state(run.steps()), "{context}");
                assert!(run.to_svg().contains("<svg") && run.to_tikz().contains("tikzpicture"));
            }
        }
    }
    (!world.starts.is_empty()).then_some(violation)
}

#[test]
fn random_files_agree_with_the_oracle() {
    let outcomes = (0..200).filter_map(compare).counts();
    // It stabilizes, or has any violation but that of closure.
    assert!(outcomes.len() == 8 && outcomes[&None] > 30, "{outcomes:?}");
}

#[test]
#[ignore = "takes minutes"]
fn many_more_files_agree_with_the_oracle() {
    (200..3000).for_each(|seed| _ = compare(seed));
}
