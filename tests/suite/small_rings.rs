//! The explicit and symbolic engines against values from independent programs.

use selfstab_base::{Budget, Limits};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::{Params, catalogue};
use selfstab_state::{Demon, Protocol, TimeUnit, Verdict, Worst};

const METHODS: [Engine; 2] = [Engine::Explicit, Engine::Symbolic];

fn instance(algorithm: &str, [n, l, k]: [i64; 3]) -> Protocol {
    let params = Params::from([("n".into(), n), ("l".into(), l), ("k".into(), k)]);
    catalogue::find(algorithm).unwrap().program().instantiate(&params).unwrap()
}

fn rows() -> impl Iterator<Item = (Vec<&'static str>, Protocol, Demon)> {
    include_str!("../data/small-rings.csv").lines().skip(1).map(|line| {
        let row: Vec<&str> = line.split(',').collect();
        let protocol = instance(row[0], [2, 3, 4].map(|column| row[column].parse().unwrap()));
        let demon = Demon::from_name(row[1]).unwrap();
        (row, protocol, demon)
    })
}

fn name(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Stabilizes => "stabilizes",
        Verdict::Fails(_) => "fails",
        Verdict::Undecided(_) => "undecided",
    }
}

#[test]
fn every_verdict_with_and_without_symmetry_on_any_threads() {
    let budgets = [1, 2, 5].map(|threads| Budget::start(&Limits::new().threads(threads)));
    for (row, protocol, demon) in rows() {
        for symmetry in [true, false] {
            let run = |method, budget| {
                let problem = Problem { symmetry, ..Problem::new(&protocol, demon, budget) };
                let finding = Portfolio::new(method).decide(problem).unwrap();
                assert_eq!(finding.shift.is_some(), symmetry, "{row:?}");
                finding.verdict
            };
            let verdict = run(Engine::Symbolic, &budgets[0]);
            assert_eq!(name(&verdict), row[5], "{row:?}");
            for budget in &budgets {
                assert_eq!(run(Engine::Explicit, budget), verdict, "{row:?}");
            }
        }
    }
}

#[test]
fn every_worst_time() {
    let budget = Budget::default();
    for (row, protocol, demon) in rows() {
        let known = TimeUnit::ALL.iter().zip(&row[6..]).filter(|(_, it)| !it.is_empty());
        let (measures, expected): (Vec<_>, Vec<u64>) =
            known.map(|(measure, it)| (measure, it.parse::<u64>().unwrap())).unzip();
        for method in METHODS.into_iter().filter(|_| !measures.is_empty()) {
            let problem = Problem::new(&protocol, demon, &budget);
            let (_, times) = Portfolio::new(method).time(problem, &measures).unwrap();
            let counts = times.iter().map(|(_, worst)| match worst {
                Worst::Attained { count, .. } => *count,
                other => panic!("{row:?}: {other:?}"),
            });
            assert_eq!(counts.collect::<Vec<_>>(), expected, "{row:?} {method:?}");
        }
    }
}

#[test]
fn theorems_4_8_and_4_11_by_explicit_search() {
    let budget = Budget::default();
    for (demon, extra) in [(Demon::Central, 1), (Demon::Distributed, 2)] {
        for (n, l) in (3..=7).flat_map(|n| (1..=3).map(move |l| (n, l))) {
            let least = (n - 2) * l + extra;
            for k in l + 1..=least + 1 {
                let protocol = instance("alg2", [n, l, k]);
                let problem = Problem::new(&protocol, demon, &budget);
                let verdict = Portfolio::new(Engine::Explicit).decide(problem).unwrap().verdict;
                let expected = if k < least { "fails" } else { "stabilizes" };
                assert_eq!(name(&verdict), expected, "{demon}, n = {n}, l = {l}, k = {k}");
            }
        }
    }
}
