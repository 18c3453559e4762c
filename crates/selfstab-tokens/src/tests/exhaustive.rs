//! Every problem on up to five processes.

use selfstab_base::Budget;

use super::agree_everywhere;
use crate::minimize::search;
use crate::threshold::{Answer, decide};
use crate::{Objective, Problem, Set, System, census};

fn problems(processes: usize) -> impl Iterator<Item = (census::Hypergraph, Problem)> {
    let valid = move |edges| Some((edges, census::problem(processes, edges)?));
    census::upward_closed(processes).into_iter().filter_map(valid)
}

fn is_threshold(problem: &Problem, budget: &Budget) -> bool {
    matches!(decide(problem, budget).unwrap(), Answer::Labels(_))
}

/// OEIS A000372 and A002078.
#[test]
fn the_published_counts_of_threshold_functions() {
    let budget = Budget::default();
    for (n, monotone, expected) in [(2, 6, 6), (3, 20, 20), (4, 168, 150), (5, 7581, 3287)] {
        let functions = census::upward_closed(n);
        // A vertex that is a hyperedge by itself can take any large label, so it may be dropped.
        let is_threshold_function = |&&edges: &&u64| {
            let sets = Set::all_subsets(n).zip(0..).filter(|(_, bit)| edges >> bit & 1 == 1);
            let sets: Vec<Set> = sets.map(|(set, _)| set).collect();
            let alone = |set: &Set| set.iter().any(|v| sets.contains(&Set::EMPTY.with(v)));
            let rest = sets.iter().filter(|set| !set.is_empty() && !alone(set));
            let rest: Vec<Vec<usize>> = rest.map(|set| set.to_vec()).collect();
            is_threshold(&Problem::new(n, &rest).unwrap(), &budget)
        };
        let found = functions.iter().filter(is_threshold_function).count();
        assert_eq!((functions.len(), found), (monotone, expected));
    }
}

/// OEIS A005840.
#[test]
fn the_published_counts_of_threshold_graphs() {
    let budget = Budget::default();
    for (n, expected) in [(2, 2), (3, 8), (4, 46), (5, 332)] {
        let graphs = problems(n).filter(|(_, p)| p.sets().iter().all(|set| set.len() == 2));
        assert_eq!(graphs.filter(|(_, graph)| is_threshold(graph, &budget)).count(), expected);
    }
}

#[test]
fn every_answer_is_that_of_listing_all_labellings() {
    let budget = Budget::default();
    for n in 1..=5 {
        let thresholds = census::threshold_hypergraphs(n, 7);
        // All but the hypergraph in which the empty set is a hyperedge.
        assert_eq!(thresholds.len() + 1, [3, 6, 20, 150, 3287][n - 1]);
        for (edges, problem) in problems(n) {
            match decide(&problem, &budget).unwrap() {
                Answer::Labels(least) => {
                    assert_eq!(Some(&least.copies), thresholds.get(&edges), "{problem:?}");
                    assert!(agree_everywhere(&problem, &System::of(vec![least])));
                }
                Answer::Trade(_) => assert!(!thresholds.contains_key(&edges), "{problem:?}"),
                Answer::Undecided(limit) => panic!("{limit}"),
            }
            for objective in [Objective::Types, Objective::Tokens] {
                let minimum = search(&problem, objective, &budget).unwrap();
                let expected = census::least_covering(&problem, &thresholds, objective);
                let found = (minimum.value(), minimum.lower_bound(), minimum.limit());
                assert_eq!(found, (expected, expected, None), "{objective:?} of {problem:?}");
                assert!(agree_everywhere(&problem, minimum.system()));
            }
        }
    }
}
