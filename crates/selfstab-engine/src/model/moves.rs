//! A machine's table, from the diagrams of its expressions. It is for views too many to list.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_diagram::{Forest, Node};
use selfstab_state::Expr;
use selfstab_state::encoding::Encoding;

use super::predicates::Evaluator;
use super::tables::{Entry, Tables};

/// What one action does in a view, as far as its assignments have been evaluated.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Draft {
    Disabled,
    /// It is possible, and this outcome has no weight.
    Weightless,
    Faulty,
    /// The values at the levels that the machine writes, before and after.
    Move(Vec<i64>, Vec<i64>),
}

/// What becomes of a move's values before and after, given the value of one more expression.
type Continuation<'a> = &'a dyn Fn(&[i64], &[i64], i64) -> Draft;

impl Tables {
    /// The table of the machine at `level`.
    pub(super) fn compose(
        &mut self,
        encoding: &Encoding<'_>,
        level: usize,
        forest: &mut Forest,
        budget: &Budget,
    ) -> Result<Node, Limit> {
        let (protocol, index, no_tables) =
            (encoding.protocol, encoding.levels[level].machine, Self::default());
        let (machine, mut state) = (&protocol.machines()[index], encoding.state(&[], 0));
        let levels = encoding.levels_written_by(level);
        let variables = levels.iter().flat_map(|&it| &encoding.levels[it].variables);
        let variables = variables.map(|it| it.0).sorted().collect_vec();
        let mut evaluator = Evaluator::new(encoding, &no_tables, forest, budget, 0);
        let mut drafts = IndexSet::from([Draft::Move(Vec::new(), Vec::new())]);
        let mut refine =
            |drafts: &mut IndexSet<Draft>, so_far: Node, expr: &Expr, step: Continuation<'_>| {
                evaluator.refine(so_far, expr, &mut |leaf, value| {
                    let next = match (&drafts[leaf as usize], value) {
                        (Draft::Move(old, new), Some(value)) => step(old, new, value),
                        (Draft::Move(..), None) => Draft::Faulty,
                        _ => return leaf,
                    };
                    drafts.insert_full(next).0 as u32
                })
            };
        let resting = variables.iter().try_fold(Node::leaf(0), |so_far, &variable| {
            refine(&mut drafts, so_far, &Expr::Var(variable), &|old, new, it| {
                Draft::Move([old, &[it]].concat(), [new, &[it]].concat())
            })
        })?;
        // Each with its action, and whether it is the last of that.
        let mut outcomes = Vec::new();
        for action in &machine.actions {
            let if_enabled = |old: &[i64], new: &[i64], guard| {
                if guard == 0 { Draft::Disabled } else { Draft::Move(old.into(), new.into()) }
            };
            let enabled = refine(&mut drafts, resting, &action.guard, &if_enabled)?;
            for (position, outcome) in action.outcomes.iter().enumerate() {
                let if_drawn = |old: &[i64], new: &[i64], weight: i64| match weight {
                    0 => Draft::Weightless,
                    1.. => Draft::Move(old.into(), new.into()),
                    _ => Draft::Faulty,
                };
                let mut moves = if outcome.weight == Expr::TRUE {
                    enabled
                } else {
                    refine(&mut drafts, enabled, &outcome.weight, &if_drawn)?
                };
                for (variable, value) in &outcome.assignments {
                    moves = refine(&mut drafts, moves, value, &|old, new, value| {
                        let mut new = new.to_vec();
                        new[variables.partition_point(|it| it < variable)] = value;
                        if protocol.domain(*variable).contains(value) {
                            Draft::Move(old.into(), new)
                        } else {
                            Draft::Faulty
                        }
                    })?;
                }
                outcomes.push((action, moves, position + 1 == action.outcomes.len()));
            }
        }

        let place = |values: &[i64], state: &mut [i64]| {
            variables.iter().zip(values).for_each(|(&variable, &value)| state[variable] = value);
        };
        let mut table = Node::leaf(self.number(Entry::default()));
        for (action, moves, is_last) in outcomes {
            table = evaluator.join([table, moves], &mut |[entry, draft]| {
                let mut entry = self.entry(entry).clone();
                let draft = &drafts[draft as usize];
                if let Draft::Move(old, new) = draft {
                    place(old, &mut state);
                    let old = encoding.pack_all(&levels, &state);
                    place(new, &mut state);
                    let effect = self.effect(encoding, level, &old, &state, entry.enabled);
                    entry
                        .effects
                        .binary_search(&effect)
                        .err()
                        .into_iter()
                        .for_each(|it| entry.effects.insert(it, effect));
                    self.usable.insert((index, action.rule));
                }
                let lacks_weight = is_last
                    && *draft == Draft::Weightless
                    && entry.effects.iter().all(|it| it.choice as usize != entry.enabled);
                entry.enabled += usize::from(is_last && *draft != Draft::Disabled);
                if entry.faulty || *draft == Draft::Faulty || lacks_weight {
                    entry = Entry { faulty: true, ..Entry::default() };
                }
                self.number(entry)
            })?;
        }
        Ok(table)
    }
}
