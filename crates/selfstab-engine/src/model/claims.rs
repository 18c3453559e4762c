//! The steps that break a claim, as a set of [pairs](super::pairs).
//!
//! Each part of the claim is evaluated on its own, from the first level that it reads. As a rule it is
//! about a few machines, and their own moves already rule out every way of breaking it.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{FastMap, Limit, Memo};
use selfstab_diagram::Node;
use selfstab_state::{BinaryOp, ClaimKind, Expr, Scheduler};

use super::Model;
use super::evaluate::{Evaluator, Operation};
use super::pairs::{Axis, MOVE, Pairs, REMARK, REST};
use crate::step_kind::{Movers, Needed};

impl Model<'_> {
    /// The steps of `movers` that claims of this `kind` are about, and for which one is false or has no value.
    pub(super) fn breaking(&mut self, kind: ClaimKind, movers: Movers) -> Result<Node, Limit> {
        let (protocol, moves) = (self.encoding.protocol, self.moves_for_claims()?);
        let all_move = matches!(movers, Movers::Of(Scheduler { all_move: true, .. }));
        let (acting, mut breaking) = (self.pairs.acting(movers, None)?, Node::EMPTY);
        for (_, part) in protocol.goal().parts(kind) {
            self.budget.progress("compiling the claims", self.pairs.forest.work(), None)?;
            let mut atoms = IndexSet::new();
            part.visit(&mut |atom| match *atom {
                Expr::Next(variable) => atoms.extend([Expr::Var(variable), Expr::Next(variable)]),
                Expr::Var(_) | Expr::Enabled(_) | Expr::Moved(_) => _ = atoms.insert(atom.clone()),
                _ => {}
            });
            let holds = self.steps_where(part, &atoms)?;
            let mut wrong = self.pairs.forest.minus(acting, holds)?;
            let actors = atoms.iter().filter_map(|atom| match *atom {
                Expr::Next(variable) => Some(protocol.variables()[variable].owner),
                Expr::Moved(machine) => Some(machine),
                _ => None,
            });
            for machine in actors.unique() {
                if wrong != Node::EMPTY {
                    let own = self.resting_or(machine, moves[machine], all_move)?;
                    wrong = self.pairs.forest.and(wrong, own)?;
                }
            }
            if wrong != Node::EMPTY {
                let about = if kind.is_of_legal() { self.legal } else { self.states };
                let about = self.pairs.from(&self.forest, about)?;
                wrong = self.pairs.forest.and(wrong, about)?;
            }
            if wrong != Node::EMPTY {
                if protocol.has_auxiliary_actions() {
                    let acts = |axis, digit: usize| match axis {
                        Axis::Deed(_) => usize::from(digit != REST),
                        _ => digit,
                    };
                    wrong = self.pairs.blur(wrong, &acts, &mut Memo::new(self.budget)?)?;
                }
                let all = self.all_steps(movers, Needed::All)?;
                wrong = self.pairs.forest.and(wrong, all)?;
            }
            breaking = self.pairs.forest.or(breaking, wrong)?;
        }
        Ok(breaking)
    }

    /// The moves of each machine, as options, in which an auxiliary one has the deed [`REMARK`]. So `moved` can tell it from
    /// a move of the machine's own that has the same effect.
    fn moves_for_claims(&mut self) -> Result<Vec<Node>, Limit> {
        let mut moves = self.moves()?;
        let machines = self.encoding.protocol.machines().iter().enumerate();
        for (index, machine) in machines.filter(|(_, machine)| machine.has_auxiliary_actions()) {
            let own = self.moves_by(index, |action| !machine.actions[action].is_auxiliary)?;
            let aside = self.moves_by(index, |action| machine.actions[action].is_auxiliary)?;
            let any_deed = |axis, digit| if matches!(axis, Axis::Deed(_)) { 0 } else { digit };
            let aside = self.pairs.blur(aside, &any_deed, &mut Memo::new(self.budget)?)?;
            let remark = self.doing(index, REMARK, |_| true)?;
            let aside = self.pairs.forest.and(aside, remark)?;
            moves[index] = self.pairs.forest.or(own, aside)?;
        }
        Ok(moves)
    }

    /// The pairs for which `condition` holds. Its `atoms` are the parts that read a step, each variable before its next
    /// value. A shift keeps the condition, so any state of an orbit stands for all.
    fn steps_where(&mut self, condition: &Expr, atoms: &IndexSet<Expr>) -> Result<Node, Limit> {
        let (encoding, pairs) = (&*self.encoding, &mut self.pairs);
        let first_level = |atom: &Expr| match *atom {
            Expr::Var(variable) => encoding.span(variable).next(),
            Expr::Enabled(machine) | Expr::Moved(machine) => Some(self.rules[machine].top),
            _ => None,
        };
        let top = atoms.iter().filter_map(first_level).min().unwrap_or(0);
        let mut states = Evaluator::new(encoding, &mut self.forest, self.budget)?;
        states.begin_at(top, 0);
        let (mut given, mut advances) = (FastMap::default(), Vec::new());
        for atom in atoms {
            let diagram = match *atom {
                Expr::Moved(machine) => {
                    let deed = Axis::Deed(encoding.level_of[machine]);
                    pairs.reading(top, deed, |deed| Node::leaf((deed >= MOVE).into()))?
                }
                Expr::Next(variable) => match encoding.span(variable).next() {
                    None => given[&Expr::Var(variable)],
                    Some(level) if encoding.levels[level].is_gap => {
                        let advance = |by| Node::leaf(by as u32);
                        advances
                            .push((variable, pairs.reading(top, Axis::Change(level), advance)?));
                        continue;
                    }
                    Some(level) => {
                        let value = &mut |position| {
                            states.eval(&Expr::Int(encoding.value(variable, position)))
                        };
                        let own = pairs.next_value(variable, level, 0, value)?;
                        pairs.forest.skip(pairs.span(top..level), own)?
                    }
                },
                Expr::Enabled(machine) => {
                    let rules = &self.rules[machine];
                    let enabled = states.forest.skip(top..rules.top, rules.enabled)?;
                    pairs.from(states.forest, enabled)?
                }
                _ => {
                    let values = states.eval(atom)?;
                    pairs.from(states.forest, values)?
                }
            };
            given.insert(atom.clone(), diagram);
        }

        let mut steps = states.among(&mut pairs.forest, self.budget)?;
        // A shifted variable of such a claim has the values from 0 up.
        for (variable, advance) in advances {
            let sum = steps
                .apply(Operation::Binary(BinaryOp::Add), &[given[&Expr::Var(variable)], advance])?;
            let next = steps
                .apply(Operation::Binary(BinaryOp::Mod), &[sum, Node::leaf(encoding.modulus)])?;
            given.insert(Expr::Next(variable), next);
        }
        steps.given = given;
        let holds = steps.truth(condition)?.holds;
        pairs.whole(top, holds)
    }
}

impl Pairs<'_> {
    /// The diagram of some `leaf` for each position that `variable` has after a step. It begins at one of the
    /// variable's levels, which are no gaps. The places before that `level` have added up to `so_far`.
    fn next_value(
        &mut self,
        variable: usize,
        level: usize,
        so_far: u64,
        leaf: &mut dyn FnMut(u64) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        let encoding = self.encoding.clone();
        if !encoding.span(variable).contains(&level) {
            return leaf(so_far);
        }
        let (axes, width, mut by_digit) =
            (self.span(level..level + 1), encoding.widths[level], Vec::new());
        for digit in 0..width as u32 {
            let own =
                encoding.levels[level].parts(digit).find(|(place, _)| place.variable == variable);
            let part = own.map_or(0, |(place, part)| u64::from(part) * u64::from(place.unit));
            let rest = self.next_value(variable, level + 1, so_far + part, leaf)?;
            by_digit.push(self.forest.skip(axes.start + 2..axes.end, rest)?);
        }
        self.forest.build(axes.start, |forest, old| {
            forest.build(axes.start + 1, |_, change| Ok(by_digit[(old + change) % width]))
        })
    }
}
