//! Each kind of test must refute a claim that is only just false, and never decide at a limit.
//! The true claims are all run by the command line's test of `docs/case-studies/report.md`.

use std::time::Duration;

use selfstab_base::claims::{Finding, Test};
use selfstab_base::{Budget, Limit, Limits};
use selfstab_state::Demon::{Central, Distributed};

use super::figures::printed::*;
use super::figures::{Ending, Figure, Row};
use super::runs::{Rules, Runs};
use super::states::StateTest;
use super::*;
use crate::Algorithm::{Three, Two};

#[track_caller]
fn assert_refuted(test: Test, evidence: &str) {
    let finding = test.run(&Budget::default()).unwrap();
    assert!(matches!(&finding, Finding::Refuted(it) if it.contains(evidence)), "{finding:?}");
}

#[test]
fn every_numbered_result_and_figure_has_one_row() {
    let names: Vec<&str> = all().iter().map(|claim| claim.name).collect();
    let results = [(3, 10), (4, 11), (5, 12)]
        .into_iter()
        .flat_map(|(section, last)| (1..=last).map(move |number| format!("{section}.{number}")));
    for number in results.chain((1..=7).map(|figure| figure.to_string())) {
        let has_it = |name: &&&str| name.split_once(' ').is_some_and(|it| it.1 == number);
        assert_eq!(names.iter().filter(has_it).count(), 1, "{number}");
    }
}

#[test]
fn a_move_count_that_is_one_too_low_is_refuted() {
    for demon in [Central, Distributed] {
        let runs = Runs(Rules::Unbounded, demon);
        assert_refuted(runs.release_within(|_, l| (2 * l - 1).max(2)), "n = 2, l = 2: from");
    }
    let runs = |algorithm| Runs(Rules::Bounded(algorithm), Central);
    assert_refuted(runs(Two).release_within(|_, l| l.max(2)), "machine 0 moves 2 times");
    assert_refuted(runs(Three).wait_within(2), "machine 1 moves 2 times and machine 0 never");
}

#[test]
fn a_set_that_runs_miss_or_leave_is_refuted() {
    let runs = Runs(Rules::Unbounded, Central);
    assert_refuted(runs.settle_in(|state| state[1] > state[0]), "never gets there");
    assert_refuted(runs.settle_in(|state| state[1] == state[0]), "leaves again");
}

#[test]
fn with_too_few_states_a_machine_stops_moving() {
    assert_refuted(
        Runs(Rules::Cramped(Two), Central).move_every_machine(),
        "machine 1 never moves",
    );
}

#[test]
fn a_false_goal_or_relation_is_refuted() {
    let text = runs::built_in("alg1").source().replace(") <= l\nlive", ") < l\nlive");
    let stricter = selfstab_lang::Program::parse(&text).unwrap();
    assert_refuted(runs::stabilizes(stricter, 3, &[Central]), "a safety violation");
    assert_refuted(states::legal_states_agree(|_, l| l + 1), "they differ");
    let states = |case, budget: &Budget| Ok([comparison::states(Three, case, budget)?, 9]);
    let at_most = |pairs: &[states::Pair]| pairs.iter().all(|(_, [found, most])| found <= most);
    let sizes = Sizes { n: 3..=5, l: 2..=2 };
    assert_refuted(states::relate(sizes, "k =", ["found", "said"], states, at_most), "5, 9, 13");
}

#[test]
fn the_search_that_tests_a_bound_is_not_capped_by_it() {
    for (demon, extra) in [(Central, 0), (Distributed, 2)] {
        let (ring, budget) = (Case { n: 3, l: 2 }.ring(Three, demon), Budget::default());
        let window = crate::window::Window::new(ring, &budget).unwrap();
        assert_eq!(window.proved_from(), 5 + extra);
        let mut window = window.without_bounds();
        assert_eq!(window.proved_from(), 8);
        assert_eq!(window.decide(7).unwrap().basis, selfstab_state::Basis::Search);
    }
    let [central, distributed] = [Central, Distributed].map(|demon| StateTest(Three, demon));
    let one_too_few: Formula = |n, l| n - 1 + (n - 2) * l + (n - 2) * (n - 3) / 2;
    assert_refuted(central.suffice(one_too_few), "n = 3, l = 2: k = 4 fails");
    assert_refuted(distributed.meet_central_bounds(|_, l| l - 1), "k = 6 fails");
    assert_refuted(distributed.meet_central_bounds(|_, l| l + 1), "k = 7 stabilizes");
}

#[test]
fn a_number_of_states_that_is_off_by_one_is_refuted() {
    let (central, distributed) = (StateTest(Two, Central), StateTest(Two, Distributed));
    let too_few: Formula = |n, l| ((n - 2) * l).max(l + 1);
    assert_refuted(central.converge_from(too_few), "n = 4, l = 1, k = 2: a cycle");
    assert_refuted(central.stabilize_from(too_few), "n = 4, l = 1, k = 2: a cycle");
    assert_refuted(distributed.suffice(|n, l| (n - 2) * l + 1), "n = 3, l = 1: k = 2 fails");
    assert_refuted(central.are_exactly(|n, l| (n - 2) * l + 2), "every k from 2 on");
    assert_refuted(central.fail_with(|n, l| (n - 2) * l + 1, |n, _| n > 4), "it stabilizes");
    let exact = |n, l| if (n, l) == (5, 2) { 13 } else { n - 1 + (n - 2) * l };
    assert_refuted(
        StateTest(Three, Central).fail_with(exact, |_, _| true),
        "k = 13: it stabilizes",
    );
}

#[test]
fn a_proof_whose_cycle_does_not_close_is_refuted() {
    let cycles = |k, least_n| proofs::cycles((Two, Central), k, least_n, proofs::lemma_4_7);
    assert_refuted(cycles(|n, l| (n - 2) * l + 1, |_| 4), "not the first shifted");
    assert_refuted(cycles(|n, l| (n - 2) * l, |_| 3), "n = 3, l = 1, k = 1: machine 2 cannot");
}

#[test]
fn any_misprint_in_a_figure_is_found() {
    for figure in [FIGURE_1, FIGURE_2, FIGURE_3, FIGURE_4, FIGURE_5, FIGURE_6, FIGURE_7] {
        let assert_misprint = |index: usize, row: Row<'static>| {
            let mut rows = figure.rows.to_vec();
            rows[index] = row;
            assert_refuted(Figure { rows: rows.leak(), ..figure }.test(), "");
        };
        for (index, &(values, listed)) in figure.rows.iter().enumerate() {
            if index + 1 < figure.rows.len() {
                assert_misprint(index, (values, &listed[1..]));
            }
            let mut values = values.to_vec();
            values[2] = (values[2] + 3) % figure.k;
            assert_misprint(index, (values.leak(), listed));
        }
    }
    assert_refuted(Figure { ending: Ending::Legal, ..FIGURE_2 }.test(), "row 10 is illegal");
    assert_refuted(Figure { ending: Ending::Cycle, ..FIGURE_4 }.test(), "not the first shifted");
    assert_refuted(Figure { demon: Central, ..FIGURE_3 }.test(), "a second mover");
}

#[test]
fn a_limit_leaves_a_claim_undecided() {
    let late = Budget::start(&Limits::new().timeout(Duration::ZERO));
    let cramped = Budget::start(&Limits::new().memory(1));
    for claim in all() {
        assert_eq!(
            claim.test.run(&late).unwrap_err().limit(),
            Some(Limit::Timeout),
            "{}",
            claim.name
        );
        let need_no_memory =
            ["Figure", "4.7, proof", "4.10, proof", "5.5, proof", "5.6, proof", "L2", "n = 2"];
        if !need_no_memory.iter().any(|part| claim.name.contains(part)) {
            let limit = claim.test.run(&cramped).unwrap_err().limit();
            assert!(matches!(limit, Some(Limit::Memory { .. })), "{}", claim.name);
        }
    }
    assert!(comparison(&late).all(|row| row.unwrap_err().limit() == Some(Limit::Timeout)));
}
