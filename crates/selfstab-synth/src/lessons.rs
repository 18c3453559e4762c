//! What the violations have taught: a short clause for each, and the images of that clause.

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_base::{Budget, BuildFastHasher, Limit};
use selfstab_sketch::{Breach, Clause, Instance, Knowledge, Literal, Move, Run, Sketch};

use crate::renamings::Renamings;
use crate::sat::bytes_of;

/// How many states and steps are replayed to shorten one clause. After that, its other literals stay.
const SHORTENING: usize = 20_000;

/// Clauses, each the image of a breach under a renaming.
#[derive(Default)]
pub(crate) struct Lessons {
    pub breaches: Vec<Breach>,
    /// Each clause, with the positions of its breach and its renaming.
    pub clauses: IndexMap<Clause, [usize; 2], BuildFastHasher>,
    /// About the memory that they take.
    pub bytes: u64,
}

impl Lessons {
    /// Adds `breach`, and those of its images that are new and not among the `earlier` ones.
    pub fn add(&mut self, breach: Breach, renamings: &Renamings, earlier: &Self) {
        for (renaming, image) in renamings.images(&breach.clause).enumerate() {
            if !earlier.clauses.contains_key(&image) {
                self.bytes += bytes_of(image.len());
                self.clauses.entry(image).or_insert([self.breaches.len(), renaming]);
            }
        }
        let moves = breach.runs.iter().flat_map(|run| &run.steps).flatten();
        self.bytes += 128 * moves.count() as u64;
        self.breaches.push(breach);
    }

    /// Adds all of `other`.
    pub fn merge(&mut self, other: Self) {
        for (clause, [breach, renaming]) in other.clauses {
            self.clauses.entry(clause).or_insert([self.breaches.len() + breach, renaming]);
        }
        self.breaches.extend(other.breaches);
        self.bytes += other.bytes;
    }
}

/// The lesson of `runs`, if they show a violation of `candidate`. Its clause denies the moves that they make, and of
/// all else that the tables say in their states, only what the violation needs.
pub fn learn(
    sketch: &Sketch,
    instance: &Instance,
    runs: Vec<Run>,
    candidate: &Knowledge,
    budget: &Budget,
) -> Result<Option<Breach>, Limit> {
    let mut needed = Vec::new();
    for run in &runs {
        run.steps.iter().fold(run.start.clone(), |state, moves| {
            for Move(machine, action, values) in moves {
                needed.extend(instance.site(*machine, *action).map(|site| {
                    sketch.tables[site.table].offers(site.view(&state))[site.number(values)]
                }));
            }
            instance.after(&state, moves)
        });
    }
    let made = sketch.knowledge(needed.iter().copied());
    if !sketch.refutes(instance, &runs, &made, budget)? {
        let replayed = sketch.replay(instance, &runs, candidate, budget)?;
        let Some((graph, states)) = replayed.filter(|(all, _)| !all.flaws(instance, 1).is_empty())
        else {
            return Ok(None);
        };
        let (mut views, mut offers) = (Vec::new(), Vec::new());
        for ((state, node), site) in
            states.iter().zip(&graph.nodes).cartesian_product(&instance.sites)
        {
            let (table, view) = (&sketch.tables[site.table], site.view(state));
            views.push(candidate.literal(table.enabled(view)));
            if node.is_complete && candidate.of(table.enabled(view)) == Some(true) {
                offers.extend(table.offers(view).iter().map(|&offer| candidate.literal(offer)));
            }
        }
        views.sort_by_key(|&literal| literal < 0);
        let others = views.into_iter().chain(offers).filter(|&other| made.of(other).is_none());
        let mut tries = 0..SHORTENING / (graph.nodes.len() + graph.edges.len()).max(1);
        let mut suffice = |literals: &[Literal]| {
            let knowledge = sketch.knowledge(literals.iter().copied());
            Ok(tries.next().is_some() && sketch.refutes(instance, &runs, &knowledge, budget)?)
        };
        add_needed(&mut needed, &others.unique().collect_vec(), &mut suffice)?;
    }
    let clause = needed.into_iter().map(|literal| -literal).sorted().dedup().collect();
    Ok(Some(Breach { n: instance.size(), clause, runs }))
}

/// Adds to `literals`, which do not `suffice`, as few of the `others` as it takes, and early ones rather than late
/// ones. All of them together suffice. This is Junker's QuickXplain.
fn add_needed(
    literals: &mut Vec<Literal>,
    others: &[Literal],
    suffice: &mut impl FnMut(&[Literal]) -> Result<bool, Limit>,
) -> Result<(), Limit> {
    if others.len() <= 1 {
        literals.extend(others);
        return Ok(());
    }
    let ((early, late), before) = (others.split_at(others.len() / 2), literals.len());
    literals.extend(early);
    if !suffice(literals)? {
        add_needed(literals, late, suffice)?;
    }
    literals.drain(before..before + early.len());
    if literals.len() == before || !suffice(literals)? {
        add_needed(literals, early, suffice)?;
    }
    Ok(())
}
