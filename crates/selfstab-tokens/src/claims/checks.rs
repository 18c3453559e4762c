//! The tests behind the claims. Each stops at its first counterexample.

use itertools::{Itertools, iproduct};
use selfstab_base::claims::Finding::{Confirmed, Refuted};
use selfstab_base::claims::Test;
use selfstab_base::{Error, Fail};

use crate::check::find_flaw;
use crate::minimize::optimum;
use crate::shared_memory::audit;
use crate::threshold::{Answer, decide};
use crate::{Legislature, Objective, Problem, Set, System, TokenType, Unlock, census};

/// The legislature with k groups of p members.
fn even(k: u32, p: u32) -> Result<Legislature, Error> {
    Legislature::new(&vec![p as usize; k as usize])
}

pub(super) fn algorithm_is_correct(unlock: Unlock) -> Test {
    const GROUPS: [&[usize]; 5] = [&[1, 1], &[2, 2], &[1, 3], &[1, 1, 1], &[2, 2, 2]];
    let shown = |sizes: &[usize]| sizes.iter().join("+");
    Test::new(format!("groups of {}", GROUPS.map(shown).join(", ")), move |budget| {
        let mut states = 0;
        for sizes in GROUPS {
            let audit = audit(&Legislature::new(sizes)?, unlock, budget)?;
            if !audit.is_correct() {
                return Ok(Refuted(format!("it fails for groups {}", shown(sizes))));
            }
            states += audit.states;
        }
        Ok(Confirmed(format!("{states} states, one statement a step")))
    })
}

pub(super) fn bits_at_most(bound: fn(u64) -> u64) -> Test {
    Test::new("k = 2..100, p = 1..10", move |_| {
        for (k, p) in iproduct!(2..=100, 1..=10) {
            let bits = even(k, p)?.shared_bits();
            if bits > bound(u64::from(k * p)) {
                return Ok(Refuted(format!("k = {k}, p = {p} takes {bits} bits")));
            }
        }
        let example = even(100, 3)?;
        let (bits, digits) = (example.shared_bits(), example.tokens().to_string().len());
        Ok(Confirmed(format!(
            "k = 100, p = 3: {bits} bits, against a number of tokens with {digits} digits"
        )))
    })
}

pub(super) fn algorithm_is_unsafe(unlock: Unlock) -> Test {
    Test::new("groups of 1+1", move |budget| {
        let Some(run) = audit(&even(2, 1)?, unlock, budget)?.unsafe_run else {
            return Ok(Refuted("no interleaving is unsafe".into()));
        };
        Ok(Confirmed(format!("both are in the room after {} statements", run.steps.len())))
    })
}

pub(super) fn algorithm_can_starve(claimed: bool) -> Test {
    Test::new("groups of 1+1", move |budget| {
        let starvation = audit(&even(2, 1)?, Unlock::AfterLeaving, budget)?.starvation;
        let finding = if starvation.is_some() == claimed { Confirmed } else { Refuted };
        let Some((member, run)) = starvation else {
            return Ok(finding("in every fair run, a member who tries gets in".into()));
        };
        let length = run.steps.len() - run.repeats_from.unwrap_or(0);
        Ok(finding(format!("member {member} is refused throughout a cycle of {length} statements")))
    })
}

pub(super) fn construction_enforces(copies: fn(u32) -> u32) -> Test {
    Test::new("k = 2..4, p = 1..3", move |budget| {
        let mut sets = 0;
        for (k, p) in iproduct!(2..=4, 1..=3) {
            budget.poll()?;
            let problem = even(k, p)?.problem()?;
            let mut system = System::one_type_per_set(&problem);
            system.types.iter_mut().for_each(|kind| kind.copies = copies(k).into());
            for set in Set::all_subsets(problem.processes()) {
                if system.admits(set) != problem.allows(set) {
                    return Ok(Refuted(format!(
                        "k = {k}, p = {p}: wrong on {}",
                        problem.show(set)
                    )));
                }
                sets += 1;
            }
        }
        Ok(Confirmed(format!("right on all {sets} sets of members")))
    })
}

pub(super) fn systems_are_coverings(join: fn(u64, u64) -> u64) -> Test {
    Test::new("4 processes, 2 types of up to 2 copies", move |budget| {
        let mut systems = 0;
        for (first, second) in census::token_types(4, 2).iter().tuple_combinations() {
            let system = System::of(vec![first.clone(), second.clone()]);
            let covered = |kind: &TokenType| census::hypergraph(4, |set| kind.blocks(set));
            match census::problem(4, join(covered(first), covered(second))) {
                Some(problem) if find_flaw(&problem, &system, budget)?.is_none() => systems += 1,
                _ => return Ok(Refuted(format!("{first:?} with {second:?}"))),
            }
        }
        Ok(Confirmed(format!(
            "each of {systems} systems enforces just the union of its hypergraphs"
        )))
    })
}

pub(super) fn optimum_is_covering(of_system: Objective, of_covering: Objective) -> Test {
    // No optimal system on four processes has more tokens than this, so no label is larger.
    const MOST_TOKENS: u64 = 8;
    Test::new("every problem on 4 processes", move |budget| {
        let (thresholds, mut problems) = (census::threshold_hypergraphs(4, MOST_TOKENS), 0);
        for edges in census::upward_closed(4) {
            let Some(problem) = census::problem(4, edges) else { continue };
            let system = optimum(&problem, of_system, budget)?;
            let covering = census::least_covering(&problem, &thresholds, of_covering);
            if system != covering {
                let sets = problem.sets().iter().map(|&set| problem.show(set)).join(" ");
                return Ok(Refuted(format!("excluding {sets}: {system} against {covering}")));
            }
            problems += 1;
        }
        Ok(Confirmed(format!(
            "{problems} problems: the search agrees with a list of all labellings"
        )))
    })
}

pub(super) fn optimum_is(objective: Objective, formula: fn(u32, u32) -> u32) -> Test {
    Test::new("k = 2..4, p = 1..3", move |budget| {
        let mut evidence = String::new();
        for (k, p) in iproduct!(2..=4, 1..=3) {
            let found = optimum(&even(k, p)?.problem()?, objective, budget)?;
            let (case, claimed) = (format!("k = {k}, p = {p}"), formula(k, p));
            if found != u64::from(claimed) {
                return Ok(Refuted(format!("{case}: the optimum is {found}, not {claimed}")));
            }
            evidence = format!("every optimum proved by search, up to {found} at {case}");
        }
        Ok(Confirmed(evidence))
    })
}

/// `formula` gives the label outside the large group, and the separator.
pub(super) fn least_labels_are(formula: fn(u64, u64) -> (u64, u64)) -> Test {
    Test::new("k = 2..6, p = 1..6", move |budget| {
        let mut cases = 0;
        for (k, p) in iproduct!(2..=6, 1..=6) {
            let (label, copies) = formula(k as u64, p as u64);
            let demands = [vec![label; k - 1], vec![1; p]].concat();
            let least = decide(&Problem::taxpayer(&[vec![1; k - 1], vec![p]].concat())?, budget)?;
            if least != Answer::Labels(TokenType { copies, demands }) {
                return Ok(Refuted(format!("k = {k}, p = {p}: {least:?}")));
            }
            cases += 1;
        }
        Ok(Confirmed(format!("{cases} least labellings, each found by search")))
    })
}

/// A threshold subhypergraph of a taxpayer problem. Its vertices are those with positive labels.
pub(super) struct Subhypergraph<'a> {
    legislature: &'a Legislature,
    problem: &'a Problem,
    labels: TokenType,
}

impl Subhypergraph<'_> {
    pub(super) fn vertices(&self) -> Set {
        self.labels.users()
    }

    /// Its hyperedges with one vertex from each group.
    pub(super) fn smallest_edges(&self) -> Vec<Set> {
        self.problem.sets().iter().copied().filter(|&set| self.labels.blocks(set)).collect()
    }

    pub(super) fn groups_met_twice(&self, vertices: Set) -> usize {
        self.legislature
            .groups()
            .filter(|group| (vertices & group.clone().collect()).len() > 1)
            .count()
    }

    /// The p for which it has p vertices in one group and one in each other, if there is one.
    pub(super) fn width(&self) -> Option<usize> {
        let others = self.legislature.sizes().len() - 1;
        (self.groups_met_twice(self.vertices()) <= 1).then(|| self.vertices().len() - others)
    }

    /// Whether its separator is at least p(k − 1).
    pub(super) fn separator_reaches(&self, p: usize) -> bool {
        self.labels.copies >= (p * (self.legislature.sizes().len() - 1)) as u64
    }
}

pub(super) fn every_subhypergraph(claim: fn(&Subhypergraph<'_>) -> bool) -> Test {
    Test::new("groups 2x2, 2x3, 3x2; labels up to 4", move |budget| {
        let mut cases = 0;
        for (k, p) in [(2, 2), (2, 3), (3, 2)] {
            let legislature = &even(k, p)?;
            let problem = &legislature.problem()?;
            let allowed: Vec<Set> =
                Set::all_subsets(problem.processes()).filter(|&s| problem.allows(s)).collect();
            for demands in census::labels(problem.processes(), 4) {
                budget.poll()?;
                // These separators block no allowed set, and leave no vertex isolated.
                let heaviest = allowed.iter().map(|set| set.weigh(&demands)).max().unwrap_or(0);
                for copies in heaviest..demands.iter().sum() {
                    let labels = TokenType { copies, demands: demands.clone() };
                    if !claim(&Subhypergraph { legislature, problem, labels }) {
                        let groups = legislature.sizes().iter().join("+");
                        let labels =
                            format!("labels {}, separator {copies}", demands.iter().join(" "));
                        return Ok(Refuted(format!("groups {groups}: {labels}")));
                    }
                    cases += 1;
                }
            }
        }
        Ok(Confirmed(format!("{cases} labelled subhypergraphs")))
    })
}

/// The number of vertices of a graph, and its edges.
type Graph = (usize, Vec<Set>);

/// A 5-cycle joined to some independent vertices.
pub(super) fn cycle_joined_to(independent: usize) -> Graph {
    let neighbours = |vertex: usize| (5..5 + independent).chain([(vertex + 1) % 5]);
    let edges = (0..5).flat_map(|a| neighbours(a).map(move |b| Set::from_iter([a, b])));
    (5 + independent, edges.collect())
}

pub(super) fn tokens_equal_cliques(range: &str, graphs: fn() -> Vec<Graph>) -> Test {
    Test::new(range, move |budget| {
        let mut count = 0;
        for (vertices, edges) in graphs() {
            budget.poll()?;
            let graph = Problem::from_sets(vertices, None, edges)?;
            let tokens = optimum(&graph, Objective::Tokens, budget)?;
            let (cliques, edges) = (census::clique_covering_number(&graph), graph.sets().len());
            if tokens != cliques {
                return Ok(Refuted(format!(
                    "the one with {vertices} vertices and {edges} edges needs {tokens} tokens and {cliques} cliques"
                )));
            }
            count += 1;
        }
        Ok(Confirmed(format!("{count} graphs")))
    })
}

/// The least separator of a threshold graph is at least `bound` of its clique covering number.
///
/// Then no system of such types has fewer tokens than its graph has cliques, since the types' own
/// coverings together cover that graph. One token for each clique attains that number.
pub(super) fn separators_reach_cliques(bound: fn(u64) -> u64) -> Test {
    const VERTICES: usize = 9;
    Test::new("every graph on 9 vertices, by the types that it can have", move |budget| {
        let mut count = 0;
        // A threshold graph grows by vertices that are joined to all earlier ones, or to none.
        for joined in Set::all_subsets(VERTICES).filter(|it| !it.contains(0)) {
            let edges =
                joined.iter().flat_map(|new| (0..new).map(move |old| Set::from_iter([old, new])));
            let graph = Problem::from_sets(VERTICES, None, edges.collect())?;
            let Answer::Labels(TokenType { copies, .. }) = decide(&graph, budget)? else {
                return Err(Error::defect("a threshold graph has no labels"));
            };
            let cliques = census::clique_covering_number(&graph);
            if cliques > 0 && copies < bound(cliques) {
                return Ok(Refuted(format!(
                    "a type with {copies} copies replaces {cliques} cliques"
                )));
            }
            count += 1;
        }
        Ok(Confirmed(format!("none of {count} threshold graphs has fewer copies than cliques")))
    })
}
