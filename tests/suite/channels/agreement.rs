//! Seeded random files must have the oracle's steps, counts, verdicts and times, under every engine, demon and fairness.
//! `SELFSTAB_SEEDS` asks for more of them.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab::{
    Algorithm, Check, Demon, Engine, Fairness, Instance, Limits, Options, Params, Scenario,
    TimeUnit, Verdict, WorstTime,
};
use selfstab_base::Budget;
use selfstab_engine::{Portfolio, Problem, Shortcuts};
use selfstab_lang::Program;
use selfstab_state::{Notion, Worst};

use super::files::File;
use super::oracle::State;
use super::search::Search;

const DEMONS: [Demon; 5] =
    [Demon::Central, Demon::Distributed, Demon::Synchronous, Demon::LocallyCentral, Demon::Random];
const FAIRNESSES: [Fairness; 4] =
    [Fairness::None, Fairness::Weak, Fairness::Strong, Fairness::Gouda];
const ENGINES: [Engine; 3] = [Engine::Explicit, Engine::Symbolic, Engine::Bfs];

/// Shows `test` the file of each seed, with its states, under the demon whose turn it is.
fn for_each_file(usual: u64, mut test: impl FnMut(&File, &[State], Demon, &mut ChaCha8Rng)) {
    let seeds = std::env::var("SELFSTAB_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let files = std::iter::repeat_with(|| File::random(rng));
        let mut files = files.filter_map(|file| Some((file.states(350)?, file)));
        let (states, file) = files.find(|(states, _)| states.len() > 8).unwrap();
        let demon = DEMONS[seed as usize % DEMONS.len()];
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            test(&file, &states, demon, rng)
        }));
        assert!(outcome.is_ok(), "seed {seed}, {demon} demon:\n{}", file.text());
    }
}

fn algorithm(file: &File) -> Algorithm {
    Algorithm::from_source("random", &file.text()).unwrap()
}

#[test]
fn the_states_and_steps_are_those_of_the_oracle() {
    for_each_file(100, |file, states, demon, _| {
        let instance =
            Instance::new(&algorithm(file), &Params::new(), &Options::new().demon(demon)).unwrap();
        let own = states
            .iter()
            .map(|state| instance.parse_state(&file.written(state)).unwrap())
            .collect_vec();
        assert!(own.iter().cloned().sorted().eq(instance.states().map(Result::unwrap)));
        for (from, steps) in Search::new(file, states, demon).steps.into_iter().enumerate() {
            let found = instance.successors(&own[from]).unwrap().into_iter().map(|step| {
                (
                    step.moves().iter().map(|made| made.machine()).collect_vec(),
                    step.state().to_vec(),
                )
            });
            let expected = steps.into_iter().map(|step| (step.movers, own[step.to].clone()));
            assert_eq!(
                found.sorted().collect_vec(),
                expected.sorted().collect_vec(),
                "{:?}",
                states[from]
            );
        }
    });
}

#[test]
fn every_engine_has_the_verdicts_counts_and_times_of_the_oracle() {
    let mut verdicts = BTreeSet::new();
    for_each_file(200, |file, states, demon, rng| {
        let (algorithm, search) = (algorithm(file), Search::new(file, states, demon));
        let faults = (!search.legal.is_empty() && rng.random_bool(0.25)).then_some(1);
        let (reached, certified) = (search.reached(faults), rng.random_range(0..12));
        let fairnesses = FAIRNESSES.into_iter().take(if demon == Demon::Random { 1 } else { 4 });
        for (turn, (fairness, engine)) in fairnesses.cartesian_product(ENGINES).enumerate() {
            let options = Options::new().demon(demon).fairness(fairness).engine(engine);
            let options =
                faults.into_iter().fold(options.limits(Limits::new().threads(1)), Options::faults);
            let about = format!("{fairness} fairness, {engine} engine, {faults:?} faults");
            let found = selfstab::check(&algorithm, &Params::new(), &options).expect(&about);
            let expected = search.violation(&reached, fairness);
            assert_eq!((found.violation(), found.limit()), (expected, None), "{about}");
            let counts = [found.allowed_states(), found.legal_states(), found.reached_states()];
            for (found, expected) in
                counts.into_iter().zip([states.len(), search.legal.len(), reached.len()])
            {
                assert!(
                    found.is_none_or(|found| found == expected.to_string()),
                    "{found:?}: {about}"
                );
            }
            verdicts.insert((demon, expected));
            if turn / 3 == certified / 3 {
                // The engines take their shortcuts only on large instances, unless they are told to.
                let (protocol, budget) = (
                    Program::parse(&file.text()).unwrap().instantiate(&[].into()).unwrap(),
                    Budget::start(&Limits::new().threads(1)),
                );
                let notion = Notion { faults, ..fairness.into() };
                let problem = Problem {
                    notion,
                    shortcuts: Shortcuts::Always,
                    ..Problem::new(&protocol, demon, &budget)
                };
                let (found, times) =
                    Portfolio::new(engine).time(problem, TimeUnit::ALL).expect(&about);
                match found.verdict {
                    selfstab_state::Verdict::Fails(found) => {
                        assert_eq!(Some(found.violation), expected, "{about}")
                    }
                    _ => assert_eq!((expected, times.len()), (None, 3), "{about}"),
                }
                for (unit, worst) in times.into_iter().filter(|_| demon != Demon::Random) {
                    let worst = if let Worst::Attained { count, .. } = worst {
                        WorstTime::Exactly(count)
                    } else {
                        WorstTime::Unbounded
                    };
                    assert_eq!(
                        worst,
                        search.worst(&reached, unit),
                        "{unit}, with shortcuts: {about}"
                    );
                }
            }
            if turn == certified {
                confirm(&algorithm, &found, demon);
            }
            if expected.is_none() && demon != Demon::Random && turn / 3 == certified / 3 {
                let time = selfstab::time(&algorithm, &Params::new(), TimeUnit::ALL, &options)
                    .expect(&about);
                for &unit in TimeUnit::ALL {
                    assert_eq!(
                        time.worst(unit),
                        Some(search.worst(&reached, unit)),
                        "{unit}: {about}"
                    );
                }
            }
        }
    });
    assert!(verdicts.len() >= 25, "{verdicts:?}");
}

/// The checker accepts the certificate of `found`, its document reads back, and a simulation follows its trace.
fn confirm(algorithm: &Algorithm, found: &Check, demon: Demon) {
    let certificate = found.certificate(&Limits::new()).unwrap();
    assert!(selfstab::verify(&certificate, &Limits::new()).unwrap().is_valid());
    assert_eq!(Check::from_json(&found.to_json()).unwrap().trace(), found.trace());
    if let (Verdict::Fails, Some(trace)) = (found.verdict(), found.trace()) {
        let scenario = Scenario::new().schedule(found.to_json());
        let run =
            selfstab::simulate(algorithm, &Params::new(), &scenario, &Options::new().demon(demon))
                .unwrap();
        assert!((0..=trace.steps()).all(|step| run.trace().state(step) == trace.state(step)));
    }
}
