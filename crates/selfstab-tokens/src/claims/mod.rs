//! The statements of Ordman's paper, for k groups of p members, each with its test.

mod checks;

use selfstab_base::claims::{Statement, fails, holds, ours};

use self::checks::*;
use crate::Objective::{Tokens, Types};
use crate::{Set, Unlock, census};

/// Every claim, in the paper's order.
#[rustfmt::skip]
pub fn all() -> Vec<Statement> {
    vec![
        holds("Section 3",
            "The shared-memory algorithm is safe, has no deadlock, and admits every allowed set",
            algorithm_is_correct(Unlock::AfterLeaving)),
        holds("Section 3, memory",
            "It shares at most n + log n + 1 bits, with the logarithm rounded up",
            bits_at_most(|n| n + u64::from(n.next_power_of_two().ilog2()) + 1)),
        ours("Section 3, order of exit",
            "The algorithm is unsafe if the lock is released before the member has left the room",
            algorithm_is_unsafe(Unlock::BeforeLeaving)),
        ours("Section 3, starvation", "It can starve a member, even under strong fairness",
            algorithm_can_starve(true)),
        holds("Section 4, Observation",
            "k - 1 tokens of a type for each minimal excluding set enforce the taxpayer problem",
            construction_enforces(|k| k - 1)).on_paper(),
        holds("Lemma 4.1",
            "The types of a token system give a threshold hypergraph covering of its problem",
            systems_are_coverings(|first, second| first | second)).on_paper(),
        holds("Theorem 4.2",
            "The fewest types equal the fewest hypergraphs in a threshold covering",
            optimum_is_covering(Types, Types)).on_paper(),
        holds("Theorem 4.3",
            "The fewest tokens equal the least sum of separators in a threshold covering",
            optimum_is_covering(Tokens, Tokens)).on_paper(),
        fails("Lemma 4.4",
            "A threshold subhypergraph has two or more vertices in at most one group",
            every_subhypergraph(|f| f.groups_met_twice(f.vertices()) <= 1)),
        ours("Lemma 4.4, repaired",
            "Lemma 4.4 holds, counting only the vertices of its hyperedges of size k",
            every_subhypergraph(|f| f.groups_met_twice(Set::union_of(&f.smallest_edges())) <= 1)),
        holds("Theorem 4.5", "The taxpayer problem needs p^(k-1) types, and that many suffice",
            optimum_is(Types, |k, p| p.pow(k - 1))).on_paper(),
        fails("Lemma 4.6",
            "With p vertices in one group and one in each other, the separator is at least p(k-1)",
            every_subhypergraph(|f| f.width().is_none_or(|p| f.separator_reaches(p)))),
        ours("Lemma 4.6, repaired",
            "With all p hyperedges of size k, labels 1 and p and separator p(k-1) are least",
            least_labels_are(|k, p| (p, p * (k - 1)))),
        holds("Lemma 4.6, corollary",
            "A threshold subhypergraph with p hyperedges of size k has separator at least p(k-1)",
            every_subhypergraph(|f| f.separator_reaches(f.smallest_edges().len()))),
        holds("Theorem 4.7", "The taxpayer problem needs (k-1) p^k tokens, and that many suffice",
            optimum_is(Tokens, |k, p| (k - 1) * p.pow(k))).on_paper(),
        fails("Section 5", "For a graph, the fewest tokens equal the clique covering number",
            tokens_equal_cliques("a 5-cycle joined to 1..3 independent vertices",
                || (1..=3).map(cycle_joined_to).collect())),
        holds("Section 5, threshold graphs",
            "The same, where every type is a threshold graph",
            separators_reach_cliques(|cliques| cliques)),
        ours("Section 5, repaired", "With any types, it holds for graphs with at most 7 vertices",
            tokens_equal_cliques("every graph on 7 vertices, up to isomorphism",
                || census::graphs(7).into_iter().map(|edges| (7, edges)).collect())),
    ]
}

#[cfg(test)]
mod tests {
    use selfstab_base::Budget;
    use selfstab_base::claims::Finding::{Confirmed, Refuted};

    use super::*;

    #[test]
    fn every_claim_comes_out_as_documented() {
        for claim in all() {
            let finding = claim.test.run(&Budget::default()).unwrap();
            let (Confirmed(evidence) | Refuted(evidence)) = &finding;
            assert_eq!(
                matches!(finding, Confirmed(_)),
                claim.recorded,
                "{}: {evidence}",
                claim.name
            );
            let counterexample = match claim.name {
                "Lemma 4.4" => "groups 2+2: labels 1 1 1 1, separator 2",
                "Lemma 4.6" => "groups 2+2+2: labels 1 1 1 0 1 0, separator 3",
                "Section 5" => "8 vertices and 20 edges needs 8 tokens and 9 cliques",
                "Section 5, threshold graphs" => "256 threshold graphs",
                "Section 5, repaired" => "1044 graphs",
                _ => "",
            };
            assert!(evidence.contains(counterexample), "{evidence}");
        }
    }

    #[test]
    fn a_falsified_claim_is_refuted() {
        let tests = [
            algorithm_is_correct(Unlock::BeforeLeaving),
            algorithm_is_unsafe(Unlock::AfterLeaving),
            algorithm_can_starve(false),
            systems_are_coverings(|first, second| first & second),
            separators_reach_cliques(|cliques| cliques + 1),
            bits_at_most(|n| n),
            construction_enforces(|k| k),
            construction_enforces(|k| k - 2),
            optimum_is_covering(Tokens, Types),
            optimum_is(Types, |k, p| p.pow(k)),
            optimum_is(Tokens, |k, p| (k - 1) * p.pow(k - 1)),
            least_labels_are(|k, p| (p, p * k)),
            least_labels_are(|k, p| (p + 1, p * (k - 1))),
            every_subhypergraph(|f| f.smallest_edges().len() <= 1),
        ];
        for (index, test) in tests.into_iter().enumerate() {
            assert!(
                matches!(test.run(&Budget::default()), Ok(Refuted(_))),
                "falsified claim {index}"
            );
        }
    }
}
