//! Seeded random problems, large structured ones, and what is left at a limit.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Cancel, Limit, Limits};

use super::agree_everywhere;
use crate::allowed::AllowedSets;
use crate::check::{Flaw, find_flaw};
use crate::labelling::{Labelling, trade_of};
use crate::minimize::{optimum, search};
use crate::{Legislature, Objective, Problem, Set, System, TokenType, threshold};

const OBJECTIVES: [Objective; 2] = [Objective::Types, Objective::Tokens];

pub(crate) fn random_problem(
    random: &mut ChaCha8Rng,
    processes: usize,
    sets: usize,
    largest: usize,
) -> Problem {
    let smallest = random.random_range(2..=largest);
    let set = |_| {
        let size = random.random_range(smallest..=largest);
        rand::seq::index::sample(random, processes, size).into_vec()
    };
    Problem::new(processes, &(0..sets).map(set).collect::<Vec<_>>()).unwrap()
}

fn least_separator(problem: &Problem) -> Option<u64> {
    let found = threshold(problem, &Limits::new()).unwrap();
    assert_eq!(found.limit(), None);
    found.separator()
}

#[test]
fn check_agrees_with_trying_every_subset() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(1), Budget::default());
    let mut outcomes = [0; 3];
    for _ in 0..600 {
        let problem = random_problem(&mut random, 9, 10, 5);
        let mut system = search(&problem, Objective::Types, &budget).unwrap().system().clone();
        let changed = random.random_range(0..system.types.len());
        let kind = &mut system.types[changed];
        kind.demands[random.random_range(0..9)] = random.random_range(0..=kind.copies);
        match find_flaw(&problem, &system, &budget).unwrap() {
            None => {
                assert!(agree_everywhere(&problem, &system));
                outcomes[0] += 1;
            }
            Some(Flaw::Admitted(set)) => {
                assert!(system.admits(set) && problem.sets().contains(&set));
                outcomes[1] += 1;
            }
            Some(Flaw::Blocked { set, by }) => {
                let kind = &system.types[by];
                assert!(problem.allows(set) && kind.blocks(set));
                assert!(set.iter().all(|process| !kind.blocks(set.without(process))));
                outcomes[2] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

/// The least cost over all partitions of the sets, with no bound or shortcut.
fn by_all_partitions(problem: &Problem, objective: Objective, budget: &Budget) -> u64 {
    let all = problem.sets();
    let (mut alone, mut best) = (vec![Some(0)], vec![0]);
    for family in 1_usize..1 << all.len() {
        let members = (0..all.len()).filter(|set| family >> set & 1 == 1);
        let sets: Vec<Set> = members.map(|set| all[set]).collect();
        let mut labelling = Labelling::new(problem, &sets, budget);
        alone.push(match (labelling.relax().unwrap(), objective) {
            (Err(contradiction), _) => {
                assert!(trade_of(&contradiction).is_valid(problem));
                None
            }
            (Ok(_), Objective::Types) => Some(1),
            (Ok(point), Objective::Tokens) => {
                labelling.least(&point, u64::MAX).unwrap().map(|t| t.copies)
            }
        });
        let parts = std::iter::successors(Some(family), |part| {
            Some((part - 1) & family).filter(|&p| p > 0)
        });
        best.push(parts.filter_map(|part| Some(alone[part]? + best[family ^ part])).min().unwrap());
    }
    best[best.len() - 1]
}

#[test]
fn minimize_agrees_with_trying_every_partition() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(2), Budget::default());
    for round in 0..120 {
        let processes = 6 + round % 3;
        let problem = random_problem(&mut random, processes, 9, 2 + round / 3 % 4);
        for objective in OBJECTIVES {
            let minimum = search(&problem, objective, &budget).unwrap();
            let expected = by_all_partitions(&problem, objective, &budget);
            assert_eq!((minimum.value(), minimum.limit()), (expected, None), "{problem:?}");
            assert!(agree_everywhere(&problem, minimum.system()));
        }
    }
}

#[test]
fn the_optimum_does_not_depend_on_how_processes_are_numbered() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(4), Budget::default());
    for round in 0..12 {
        let problem = random_problem(&mut random, 10, 40, 2 + round % 3);
        let numbers = rand::seq::index::sample(&mut random, 10, 10).into_vec();
        let renumber = |set: &Set| set.iter().map(|process| numbers[process]).collect();
        let sets: Vec<Vec<usize>> = problem.sets().iter().map(renumber).collect();
        let renumbered = Problem::new(10, &sets).unwrap();
        for objective in OBJECTIVES {
            let optimum = |problem| optimum(problem, objective, &budget).unwrap();
            assert_eq!(optimum(&problem), optimum(&renumbered), "{problem:?}");
        }
    }
}

#[test]
fn a_search_stopped_at_any_point_gives_a_system_and_true_bounds() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let problem = random_problem(&mut random, 9, 24, 3);
    for objective in OBJECTIVES {
        let optimum = search(&problem, objective, &Budget::default()).unwrap().value();
        for reports in 0.. {
            let (cancel, seen) = (Cancel::new(), AtomicUsize::new(0));
            let limits = Limits::new().cancel_with(&cancel).on_progress(move |_| {
                if seen.fetch_add(1, Ordering::Relaxed) == reports {
                    cancel.cancel();
                }
            });
            let stopped = search(&problem, objective, &Budget::start(&limits)).unwrap();
            assert!((stopped.lower_bound()..=stopped.value()).contains(&optimum));
            assert!(agree_everywhere(&problem, stopped.system()));
            assert_eq!(stopped.limit().is_none(), stopped.lower_bound() == stopped.value());
            if stopped.limit().is_none() {
                assert!(reports > 10);
                break;
            }
        }
    }
}

#[test]
fn other_limits_leave_bounds_too() {
    let philosophers = Problem::philosophers(9).unwrap();
    let small = Budget::start(&Limits::new().memory(100));
    let minimum = search(&philosophers, Objective::Types, &small).unwrap();
    assert!(matches!(minimum.limit(), Some(Limit::Memory { .. })));

    let large = Legislature::new(&[6; 4]).unwrap().problem().unwrap();
    let minimum = search(&large, Objective::Types, &Budget::default()).unwrap();
    assert!(matches!(minimum.limit(), Some(Limit::Size(_))));
    assert!(
        (minimum.lower_bound()..=minimum.value()).contains(&216) && minimum.lower_bound() > 100
    );
}

#[test]
fn the_taxpayer_counts_are_the_optima_for_uneven_groups_too() {
    let budget = Budget::default();
    for sizes in [&[3, 3, 3, 3][..], &[4, 1, 2], &[2, 5, 3], &[1, 1, 16], &[14, 3]] {
        let legislature = Legislature::new(sizes).unwrap();
        let problem = legislature.problem().unwrap();
        let [types, tokens] =
            OBJECTIVES.map(|o| search(&problem, o, &budget).unwrap().lower_bound());
        assert_eq!((legislature.types(), legislature.tokens()), (types.into(), tokens.into()));
        let fewest = legislature.fewest_types(&budget).unwrap();
        assert_eq!((fewest.types().len() as u64, fewest.tokens()), (types, tokens.into()));
        assert_eq!(legislature.paper_system(&budget).unwrap().tokens(), tokens.into());
    }
}

#[test]
fn forty_processes_and_more() {
    let budget = Budget::default();
    assert_eq!(least_separator(&Problem::l_exclusion(40, 1).unwrap()), Some(1));
    assert_eq!(least_separator(&Problem::l_exclusion(40, 38).unwrap()), Some(38));
    assert_eq!(least_separator(&Legislature::new(&[30, 5, 5]).unwrap().problem().unwrap()), None);

    let library = Problem::readers_writers(38, 2).unwrap();
    assert_eq!(least_separator(&library), Some(38));
    assert_eq!(search(&library, Objective::Tokens, &budget).unwrap().lower_bound(), 38);

    let table = Problem::philosophers(128).unwrap();
    assert_eq!(search(&table, Objective::Types, &budget).unwrap().lower_bound(), 64);
    let mut forks = System::one_type_per_set(&table);
    forks.types.push(TokenType { copies: 64, demands: vec![1; 128] });
    assert_eq!(find_flaw(&table, &forks, &budget), Ok(None));
    forks.types.push(TokenType { copies: 63, demands: vec![1; 128] });
    assert!(matches!(find_flaw(&table, &forks, &budget), Ok(Some(Flaw::Blocked { by: 129, .. }))));
}

#[test]
fn labels_are_exact_up_to_the_limit_and_refused_beyond_it() {
    // Each odd vertex is joined to all before it, which doubles the separator, plus one.
    let nested = |n: usize| {
        let edges = (1..n).step_by(2).flat_map(|b| (0..b).map(move |a| vec![a, b]));
        Problem::new(n, &edges.collect::<Vec<_>>()).unwrap()
    };
    assert_eq!(least_separator(&nested(60)), Some((1 << 30) - 1));
    let refused = threshold(&nested(128), &Limits::new()).unwrap();
    assert!(matches!(refused.limit(), Some(Limit::Size(_))), "{refused:?}");
}

#[test]
fn the_search_for_an_allowed_set_counts_against_the_memory_limit() {
    let problem = random_problem(&mut ChaCha8Rng::seed_from_u64(1), 128, 100_000, 8);
    let (budget, weights) = (Budget::start(&Limits::new().memory(1 << 10)), [1; 128]);
    let mut allowed = AllowedSets::among(&problem, Set::union_of(problem.sets()));
    assert!(matches!(allowed.heavier_than(1, &weights, &budget), Err(Limit::Memory { .. })));
}
