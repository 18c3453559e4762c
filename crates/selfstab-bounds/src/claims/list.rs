//! Every numbered result and figure of the report, and its checkable remarks, in its order.

use selfstab_base::claims::{Statement, fails, holds, ours};
use selfstab_base::{Budget, Error};
use selfstab_state::Demon::{Central, Distributed};

use super::figures::printed::*;
use super::runs::{self, Rules, Runs};
use super::searches::stable_from;
use super::states::{self, Pair, StateTest, relate};
use super::{Case, Formula, Sizes, comparison, proofs};
use crate::Algorithm::{self, Three, Two};

/// The claims of the report.
pub fn all() -> Vec<Statement> {
    [section_3(), section_4(), section_5_1(), section_5_2(), section_5_3()]
        .into_iter()
        .flatten()
        .collect()
}

fn always(_: i64, _: i64) -> bool {
    true
}

#[rustfmt::skip]
fn section_3() -> Vec<Statement> {
    let [central, distributed] =
        [Central, Distributed].map(|demon| Runs(Rules::Unbounded, demon));
    let non_increasing = |state: &Vec<i64>| state.is_sorted_by(|left, right| left >= right);
    vec![
        holds("Lemma 3.1", "Algorithm 1, central: machine 0 eventually moves",
            central.move_machine_zero()).on_paper(),
        holds("Lemma 3.2", "Algorithm 1, central: within 2l moves of machine 0, machine n-1 moves",
            central.release_within(|_, l| 2 * l)).on_paper(),
        holds("Lemma 3.3", "Algorithm 1, central: every machine eventually moves",
            central.move_every_machine()).on_paper(),
        holds("Lemma 3.4", "Algorithm 1, central: the values become non-increasing",
            central.settle_in(non_increasing)).on_paper(),
        holds("Theorem 3.5", "Algorithm 1, central: it stabilizes",
            runs::stabilizes(runs::built_in("alg1"), 5, &[Central])).on_paper(),
        holds("Lemma 3.6", "Algorithm 1, distributed: machine 0 eventually moves",
            distributed.move_machine_zero()).on_paper(),
        holds("Lemma 3.7",
            "Algorithm 1, distributed: within 2l moves of machine 0, machine n-1 moves",
            distributed.release_within(|_, l| 2 * l)).on_paper(),
        holds("Lemma 3.8", "Algorithm 1, distributed: every machine eventually moves",
            distributed.move_every_machine()).on_paper(),
        holds("Lemma 3.9", "Algorithm 1, distributed: the values become non-increasing",
            distributed.settle_in(non_increasing)).on_paper(),
        holds("Theorem 3.10", "Algorithm 1, distributed: it stabilizes",
            runs::stabilizes(runs::built_in("alg1"), 5, &[Distributed])).on_paper(),
    ]
}

#[rustfmt::skip]
fn section_4() -> Vec<Statement> {
    let runs = Runs(Rules::Bounded(Two), Central);
    let [central, distributed] = [Central, Distributed].map(|demon| StateTest(Two, demon));
    let too_few: Formula = |n, l| (n - 2) * l;
    let one_more: Formula = |n, l| (n - 2) * l + 1;
    let two_more: Formula = |n, l| (n - 2) * l + 2;
    vec![
        holds("Section 4, L2",
            "L2 is the set in which the gaps between machines add up to at most l",
            states::legal_states_agree(|_, l| l)).in_coq("legal_is_total"),
        holds("Lemma 4.1", "Algorithm 2, central: machine 0 eventually moves",
            runs.move_machine_zero()).in_coq("every_machine_moves"),
        holds("Lemma 4.2", "Algorithm 2, central: within l+1 moves of machine 0, machine n-1 moves",
            runs.release_within(|_, l| l + 1)).on_paper(),
        holds("Lemma 4.3", "Algorithm 2, central: every machine eventually moves",
            runs.move_every_machine()).in_coq("every_machine_moves"),
        holds("Lemma 4.4", "Algorithm 2, central: with k > (n-2)l it reaches a legal state",
            central.converge_from(one_more)).in_coq("corollary_4_6"),
        holds("Figure 1", "Algorithm 2, central: a run that stabilizes",
            FIGURE_1.test()),
        holds("Theorem 4.5", "Algorithm 2, central: with k > (n-2)l it stabilizes",
            central.stabilize_from(one_more)).in_coq("corollary_4_6"),
        holds("Corollary 4.6", "Algorithm 2, central: (n-2)l + 1 states suffice",
            central.suffice(one_more)).in_coq("corollary_4_6"),
        holds("Corollary 4.6, n = 2", "Algorithm 2, central: with two machines, l + 1 states suffice",
            central.suffice_on(Sizes { n: 2..=2, l: 1..=20 }, |_, l| l + 1))
            .in_coq("corollary_4_6"),
        holds("Lemma 4.7", "Algorithm 2, central: k = (n-2)l fails",
            central.fail_with(too_few, always)).in_coq("lemma_4_7"),
        holds("Lemma 4.7, proof", "for n > 3, its start and its rounds are an illegal cycle",
            proofs::cycles((Two, Central), too_few, |_| 4, proofs::lemma_4_7)),
        holds("Figure 2", "Algorithm 2, central: a run that never stabilizes",
            FIGURE_2.test()),
        holds("Theorem 4.8", "Algorithm 2, central: (n-2)l + 1 states are necessary and sufficient",
            central.are_exactly(one_more)).in_coq("theorem_4_8"),
        holds("Corollary 4.9", "Algorithm 2, distributed: (n-2)l + 2 states suffice",
            distributed.suffice(two_more)).in_coq("corollary_4_9"),
        holds("Corollary 4.9, n = 2",
            "Algorithm 2, distributed: with two machines and l < n, 2 states suffice",
            distributed.suffice_on(Sizes { n: 2..=2, l: 1..=1 }, |_, _| 2)).in_coq("corollary_4_9"),
        holds("Lemma 4.10", "Algorithm 2, distributed: k = (n-2)l + 1 fails",
            distributed.fail_with(one_more, always)).in_coq("lemma_4_10"),
        holds("Lemma 4.10, proof", "the cycle of Figure 3 exists for other n and l too",
            proofs::cycles((Two, Distributed), one_more, |_| 3, proofs::lemma_4_10)),
        holds("Figure 3", "Algorithm 2, distributed: a run that never stabilizes",
            FIGURE_3.test()),
        holds("Theorem 4.11",
            "Algorithm 2, distributed: (n-2)l + 2 states are necessary and sufficient",
            distributed.are_exactly(two_more)).in_coq("theorem_4_11"),
    ]
}

/// The bound of Corollary 5.4.
fn enough(n: i64, l: i64) -> i64 {
    n + (n - 2) * l + (n - 2) * (n - 3) / 2
}

/// The m of Theorems 5.8 and 5.11, with halves rounded up.
fn m(n: i64, l: i64) -> i64 {
    (n - 1 + l) / (2 * l)
}

/// The k of Theorem 5.11.
fn merged(n: i64, l: i64) -> i64 {
    n - 1 + (n - 2) * l + (n - 1 - m(n, l) * l) * m(n, l) * l
}

const BOTH: [&str; 2] = ["in Algorithm 3", "in Algorithm 2"];

/// One measure of [`BOTH`] algorithms.
fn both(
    measure: fn(Algorithm, Case, &Budget) -> Result<i64, Error>,
) -> impl Fn(Case, &Budget) -> Result<[i64; 2], Error> {
    move |case, budget| Ok([measure(Three, case, budget)?, measure(Two, case, budget)?])
}

#[rustfmt::skip]
fn section_5_1() -> Vec<Statement> {
    let (runs, central) = (Runs(Rules::Bounded(Three), Central), StateTest(Three, Central));
    vec![
        holds("Section 5, Algorithm 1'", "Algorithm 1', central and distributed: it stabilizes",
            runs::stabilizes(runs::built_in("alg1-prime"), 4, &[Central, Distributed])),
        fails("Section 5.1, l = 1", "Algorithm 3 differs from Algorithm 2 only if l > 1",
            relate(Sizes { n: 3..=6, l: 1..=1 }, "central: stable from k =", BOTH,
                both(comparison::states),
                |pairs| pairs.iter().all(|(_, [three, two])| three == two))),
        holds("Lemma 5.1", "Algorithm 3, central: every machine eventually moves",
            runs.move_every_machine()).in_coq("every_machine_moves"),
        holds("Lemma 5.1, proof",
            "a machine moves at most twice before its left neighbour moves again",
            runs.wait_within(3)),
        holds("Lemma 5.2",
            "Algorithm 3, central: with the k of Corollary 5.4 it reaches a legal state",
            central.converge_from(enough)).in_coq("corollary_5_4"),
        holds("Figure 4", "Algorithm 3, central: a run that stabilizes",
            FIGURE_4.test()),
        holds("Theorem 5.3", "Algorithm 3, central: with the k of Corollary 5.4 it stabilizes",
            central.stabilize_from(enough)).in_coq("corollary_5_4"),
    ]
}

#[rustfmt::skip]
fn section_5_2() -> Vec<Statement> {
    let [central, distributed] = [Central, Distributed].map(|demon| StateTest(Three, demon));
    let exact = |case: Case, demon, budget: &Budget| stable_from(case.ring(Three, demon), budget);
    let unsplit: Formula = |n, l| n - 1 + (n - 2) * l;
    let split: Formula = |n, l| n - 1 + (n - 2) * l + (n - 2 - l) * l;
    let divides = |n: i64, l: i64| (n - 1) % (2 * l) == 0;
    vec![
        holds("Corollary 5.4", "Algorithm 3, central: n + (n-2)l + (n-2)(n-3)/2 states suffice",
            central.suffice(enough)).in_coq("corollary_5_4"),
        holds("Section 5.2, expectation", "the bound of Corollary 5.4 is not exact",
            relate(Sizes { n: 3..=8, l: 2..=2 }, "stable from k =", ["exactly", "by the bound"],
                move |it, budget| Ok([exact(it, Central, budget)?, enough(it.n, it.l)]),
                |pairs| pairs.iter().any(|(_, [exact, bound])| exact < bound))),
        holds("Lemma 5.5", "Algorithm 3, central: k = n-1 + (n-2)l fails",
            central.fail_with(unsplit, always)).in_coq("lemma_5_5"),
        holds("Lemma 5.5, proof", "its start and its rounds are an illegal cycle",
            proofs::cycles((Three, Central), unsplit, |_| 3, proofs::lemma_5_5)),
        holds("Figure 5", "Algorithm 3, central: a run that never stabilizes",
            FIGURE_5.test()),
        holds("Lemma 5.6", "Algorithm 3, central: k = n-1 + (n-2)l + (n-2-l)l fails, if l <= n-2",
            central.fail_with(split, |n, l| l <= n - 2)).in_coq("lemma_5_6"),
        holds("Lemma 5.6, proof", "its start and its odd and even rounds are an illegal cycle",
            proofs::cycles((Three, Central), split, |l| l + 2, proofs::lemma_5_6)),
        holds("Figure 6", "Algorithm 3, central: a run that never stabilizes",
            FIGURE_6.test()),
        holds("Lemma 5.7",
            "Algorithm 3, central: k = n-1 + (n-2)l + (n-1-2l)2l - l fails, if 2l <= n-2",
            central.fail_with(|n, l| n - 1 + (n - 2) * l + (n - 1 - 2 * l) * 2 * l - l,
                |n, l| 2 * l <= n - 2)).on_paper(),
        holds("Figure 7", "Algorithm 3, central: a run that never stabilizes",
            FIGURE_7.test()),
        holds("Theorem 5.8",
            "Algorithm 3, central: k = n-1 + (n-2)l + (n-1-ml)ml - l fails, \
             if m = round((n-1)/2l) >= 1",
            central.fail_with(|n, l| merged(n, l) - l, |n, l| m(n, l) >= 1)).on_paper(),
        holds("Corollary 5.9",
            "Algorithm 3, central: k = (n-1)^2/4 + (n-3)l + n-1 fails, if 2l divides n-1",
            central.fail_with(|n, l| (n - 1).pow(2) / 4 + (n - 3) * l + n - 1, divides)).on_paper(),
        holds("Section 5.2, demons", "Algorithm 3, distributed: the bounds for k are l higher",
            distributed.meet_central_bounds(|_, l| l)),
        ours("Section 5.2, exact values",
            "the exact k is 1 to l higher under the distributed demon, and not always l",
            relate(Sizes { n: 3..=8, l: 2..=2 }, "stable from k =", ["distributed", "central"],
                move |it, budget| {
                    Ok([exact(it, Distributed, budget)?, exact(it, Central, budget)?])
                },
                |pairs| {
                    let excess = || pairs.iter().map(|(it, [more, fewer])| (more - fewer, it.l));
                    excess().all(|(by, l)| (1..=l).contains(&by)) && excess().any(|(by, l)| by < l)
                })),
        holds("Corollary 5.10",
            "Algorithm 3, distributed: n + (n-1)l + (n-2)(n-3)/2 states suffice",
            distributed.suffice(|n, l| enough(n, l) + l)).in_coq("corollary_5_10"),
        holds("Theorem 5.11",
            "Algorithm 3, distributed: k = n-1 + (n-2)l + (n-1-ml)ml fails, \
             if m = round((n-1)/2l) >= 1",
            distributed.fail_with(merged, |n, l| m(n, l) >= 1)).on_paper(),
        holds("Corollary 5.12",
            "Algorithm 3, distributed: k = (n-1)^2/4 + (n-2)l + n-1 fails, if 2l divides n-1",
            distributed.fail_with(|n, l| (n - 1).pow(2) / 4 + (n - 2) * l + n - 1, divides))
            .on_paper(),
    ]
}

#[rustfmt::skip]
fn section_5_3() -> Vec<Statement> {
    let more = |pairs: &[Pair]| pairs.iter().all(|(_, [three, two])| three > two);
    vec![
        holds("Section 5.3, hold-ups",
            "a critical section can hold up privileges in Algorithm 2, but not in Algorithm 3",
            relate(Sizes { n: 3..=8, l: 2..=2 }, "others still served:", BOTH,
                both(comparison::served),
                |pairs| pairs.iter().all(|(it, [three, two])| *three == it.n - 1 && two < three))),
        holds("Section 5.3, states", "Algorithm 3 needs more states than Algorithm 2",
            relate(Sizes { n: 3..=8, l: 2..=2 }, "stable from k =", BOTH,
                both(comparison::states), more)).in_coq("more_states"),
        holds("Section 5.3, time", "Algorithm 3 takes more moves to stabilize than Algorithm 2",
            relate(Sizes { n: 3..=6, l: 2..=2 }, "worst moves:", BOTH,
                both(comparison::moves), more)),
    ]
}
