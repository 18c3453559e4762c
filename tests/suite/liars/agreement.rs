//! Random files, under every engine, demon and fairness, against the oracle.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab::{
    Algorithm, Demon, Engine, ErrorKind, Fairness, Limits, Options, Scenario, Time, TimeUnit,
    Trace, Violation, WorstTime,
};

use super::files::{File, Node};
use super::oracle::{Question, World, moves, states};
use crate::graphs::on;

const UNITS: [TimeUnit; 4] = [TimeUnit::Steps, TimeUnit::Moves, TimeUnit::Rounds, TimeUnit::Movers];

#[derive(Debug, PartialEq)]
struct Answer {
    violation: Option<Violation>,
    times: Vec<u64>,
    /// All states, and the legal ones.
    counts: [String; 2],
}

/// What the oracle says, unless there is no start.
fn expected(file: &File, question: Question) -> Option<Answer> {
    let candidates = usize::from(file.has_honest_root)..file.neighbours.len();
    let sets = candidates.powerset().filter(|liars| liars.len() <= question.liars);
    let sets = sets.map(|liars| (states(file, &liars), liars)).collect_vec();
    let worlds =
        sets.iter().map(|(states, liars)| World::new(file, question, liars, states)).collect_vec();
    worlds.iter().find(|world| !world.starts.is_empty())?;
    let found = worlds.iter().flat_map(|world| world.violations().into_iter().enumerate());
    let violation =
        found.filter(|(_, (_, is_found))| *is_found).min().map(|(_, (violation, _))| violation);
    let worst = |unit| worlds.iter().map(|world| world.worst(unit)).max();
    let counts: [usize; 2] = [
        sets.iter().map(|set| set.0.len()).sum(),
        worlds.iter().map(|world| world.legal.len()).sum(),
    ];
    let times = UNITS.into_iter().filter(|_| violation.is_none()).filter_map(worst).collect();
    Some(Answer { violation, times, counts: counts.map(|count| count.to_string()) })
}

fn answer(found: &Time) -> Answer {
    let times = UNITS.into_iter().filter_map(|unit| found.worst(unit)).map(|worst| match worst {
        WorstTime::Exactly(count) => count,
        WorstTime::Unbounded => u64::MAX,
    });
    let counts =
        [found.allowed_states(), found.legal_states()].map(|count| count.unwrap_or("?").to_owned());
    Answer { violation: found.violation(), times: times.collect(), counts }
}

/// Confirms that each move of `trace` is what the rules make of what its machine is said to be shown.
fn confirm_lies(file: &File, trace: &Trace) {
    let position = |name: &str| trace.variables().iter().position(|own| own == name);
    let node = |state, machine: usize| {
        let own = |name| {
            position(name).map_or(&[0][..], |variable| trace.values(state, machine, variable))
        };
        let mut node = Node { x: own("x")[0].max(0), c: own("c")[0], r: [0; 4] };
        file.neighbours[machine]
            .iter()
            .zip(own("r"))
            .for_each(|(&j, &value)| node.r[j] = value.max(0));
        node
    };
    for step in 0..trace.steps() {
        for made in trace.moves(step) {
            let (i, mut seen) =
                (made.machine(), (0..trace.machines()).map(|one| node(step, one)).collect_vec());
            for lie in made.shown() {
                assert!(trace.byzantine().contains(&lie.liar()));
                let liar = &mut seen[lie.liar()];
                *(if lie.variable() == 0 { &mut liar.x } else { &mut liar.r[i] }) = lie.value();
            }
            let is_made = |&(rule, _, after): &_| (rule, after) == (made.rule(), node(step + 1, i));
            assert!(
                !trace.byzantine().contains(&i) && moves(file, &seen, i).iter().any(is_made),
                "{trace}"
            );
        }
    }
}

/// Compares one file. Its violation is returned, if it has a start.
fn compare(seed: u64) -> Option<Option<Violation>> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let file = File::random(random);
    let demons = [Demon::Central, Demon::LocallyCentral, Demon::Distributed, Demon::Synchronous];
    let question = Question {
        liars: (*[0, 1, 1, 1, 1, 2, 2, 3].choose(random).unwrap()).min(file.neighbours.len() - 1),
        demon: *demons.choose(random).unwrap(),
        fairness: *[Fairness::None, Fairness::Weak, Fairness::Strong].choose(random).unwrap(),
        has_fault: random.random_ratio(1, 8),
    };
    let (text, expected) = (file.text(), expected(&file, question));
    let context = format!("seed {seed}, {}, {question:?}\n{text}", file.edges());
    let (algorithm, params) =
        (Algorithm::from_source("mine", &text).expect(&context), on(&file.edges()));
    let plain = Options::new().byzantine(question.liars).demon(question.demon);
    let options = question
        .has_fault
        .then_some(1)
        .into_iter()
        .fold(plain.clone().fairness(question.fairness), Options::faults);
    let engines = [Engine::Auto, Engine::Explicit, Engine::Symbolic, Engine::Bfs];
    let certified = *engines.choose(random).unwrap();
    for engine in engines {
        let options = options.clone().engine(engine).symmetry(random.random_ratio(3, 4));
        let found = match selfstab::time(&algorithm, &params, &UNITS, &options) {
            Err(error) if expected.is_none() && error.kind() != ErrorKind::Internal => continue,
            found => found.unwrap_or_else(|error| panic!("{engine}: {error}\n{context}")),
        };
        assert_eq!(Some(answer(&found)), expected, "{engine}: {found}\n{context}");
        let runs = UNITS.into_iter().filter_map(|unit| found.run(unit)).chain(found.trace());
        runs.clone().for_each(|run| confirm_lies(&file, run));
        if engine == certified {
            found.certificate(&Limits::new()).unwrap_or_else(|error| panic!("{error}\n{context}"));
            assert_eq!(Time::from_json(&found.to_json()).expect(&context), found);
            for run in runs.take(1) {
                let scenario = Scenario::new().schedule(run.render(selfstab::Format::Json));
                let again =
                    selfstab::simulate(&algorithm, &params, &scenario, &plain).expect(&context);
                assert_eq!(again.trace().state(run.steps()), run.state(run.steps()), "{context}");
            }
        }
    }
    expected.map(|expected| expected.violation)
}

#[test]
fn random_files_agree_with_the_oracle() {
    let outcomes = (0..300).filter_map(compare).counts();
    // It stabilizes, or has any of the seven violations.
    assert!(outcomes.len() == 8 && outcomes[&None] > 40, "{outcomes:?}");
}

#[test]
#[ignore = "takes minutes"]
fn many_more_files_agree_with_the_oracle() {
    (300..1500).for_each(|seed| _ = compare(seed));
}
