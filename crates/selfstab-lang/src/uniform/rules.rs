//! The local states of each kind of machine, and its moves in each view.

use itertools::Itertools;

use super::eval::{Evaluator, Locals, View};
use super::form::Form;
use super::{Stop, Stopped, Table};
use crate::term::{Binder, Block, Rule};

const MAX_STATES: usize = 64;
const MAX_STATES_IN_A_STEP: usize = 10;
const MAX_VIEWS: usize = 1 << 15;
const MAX_MOVES: usize = 1 << 12;

/// A rule whose guard holds, with the names that it binds.
type Move<'a> = (&'a Rule, Vec<Result<Form, Stopped>>);

impl<'a> Evaluator<'a> {
    /// The index of the machines of each kind.
    pub fn kinds(&self) -> Vec<Form> {
        let ends = self.sizes.ends;
        (0..ends)
            .map(Form::of)
            .chain([Form::I])
            .chain((-ends..0).map(|it| Form { constant: it, ..Form::N }))
            .collect()
    }

    pub fn locals(&mut self, machine: Form) -> Result<Locals, Stopped> {
        if !self.exists(machine)? {
            return Ok(Locals { cells: Vec::new(), states: vec![Vec::new()] });
        }
        let (algorithm, machine) = (self.algorithm, self.sizes.wrap(machine)?);
        let (mut cells, mut domains) = (Vec::new(), Vec::new());
        for (declaration, set) in algorithm.domains.iter().enumerate() {
            let links = match algorithm.declarations[declaration].is_link {
                true => self
                    .neighbours(machine)?
                    .into_iter()
                    .map(|(side, it)| (Some(side), it))
                    .collect(),
                false => vec![(None, machine)],
            };
            for (side, link) in links {
                let domain = self
                    .with_names(vec![Ok(machine), Ok(link)], |this| this.members(set))
                    .map_err(|it| it.or_at(set.span))?;
                cells.push((declaration, side));
                domains.push(domain.ok_or(
                    Stop::Outside("the number of states of a machine grows with n").at(set.span),
                )?);
                if !(1..=MAX_STATES).contains(&domains.iter().map(Vec::len).product()) {
                    return Err(Stop::Outside("a machine must have 1 to 64 states").at(set.span));
                }
            }
        }
        let locals =
            Locals { cells, states: domains.into_iter().multi_cartesian_product().collect() };
        if self.is_of_steps { self.in_a_step(locals) } else { Ok(locals) }
    }

    /// The same variables before and after each [deed](super::Line::deed), and whether their machine moves.
    fn in_a_step(&self, Locals { cells, states }: Locals) -> Result<Locals, Stopped> {
        if states.len() > MAX_STATES_IN_A_STEP {
            return Err(Stop::Outside("a claim about steps allows a machine 10 states").into());
        }
        let deed = |old: &[Form], new: &[Form], moves| [old, new, &[Form::of(moves)]].concat();
        let resting = states.iter().map(|state| deed(state, state, 0));
        let moving = states.iter().cartesian_product(&states).map(|(old, new)| deed(old, new, 1));
        let later = self.algorithm.declarations.len();
        let after = cells.iter().map(|&(declaration, side)| (later + declaration, side));
        let cells = cells.iter().copied().chain(after).chain([(2 * later, None)]).collect();
        Ok(Locals { cells, states: resting.chain(moving).collect() })
    }

    /// What `entry` gives for each view of each kind of machine.
    pub fn tabulate<T>(
        &mut self,
        entry: &mut dyn FnMut(&mut Self, Form) -> Result<T, Stopped>,
    ) -> Result<Table<T>, Stopped> {
        let ([left, right], mut kinds) = (self.shape.reach.map(|it| it as i64), Vec::new());
        // The middle comes first: what it reads decides how wide a view is.
        let (ends, mut centres) = (self.shape.ends, self.kinds());
        centres.rotate_left(ends);
        for centre in centres {
            let around = (-left..=right)
                .map(|it| Ok((self.locals(centre.shifted(it)?)?, 0)))
                .collect::<Result<Vec<_>, Stopped>>()?;
            let sizes = around.iter().map(|it| it.0.states.len()).collect_vec();
            if sizes.iter().product::<usize>() > MAX_VIEWS {
                return Err(Stop::Outside("a machine has over 32,768 views").into());
            }
            self.view = Some(View { centre, around });
            let entries = sizes.iter().map(|&it| 0..it).multi_cartesian_product().map(|states| {
                self.view
                    .iter_mut()
                    .flat_map(|it| &mut it.around)
                    .zip(states)
                    .for_each(|(it, state)| it.1 = state);
                entry(self, centre)
            });
            let entries = entries.collect::<Result<_, _>>();
            self.view = None;
            kinds.push((sizes, entries?));
        }
        kinds.rotate_right(ends);
        Ok(Table { kinds })
    }

    /// The moves of `machine`, after `priority`.
    pub fn moves(&mut self, machine: Form) -> Result<Vec<Move<'a>>, Stopped> {
        let (machine, mut moves) = (self.sizes.wrap(machine)?, Vec::new());
        let (block, outer) = (self.block(machine)?, self.reader.replace(machine));
        let found = self.with_names(vec![Ok(machine)], |this| {
            block.rules.iter().try_for_each(|it| this.enabled(it, &it.binders, &mut moves))
        });
        self.reader = outer;
        for groups in &self.algorithm.priorities {
            let rank = |(rule, _): &Move<'_>| {
                groups.iter().position(|group| {
                    rule.label.as_ref().is_some_and(|label| group.contains(label))
                })
            };
            let first = moves.iter().filter_map(rank).min();
            moves.retain(|it| rank(it).is_none_or(|it| Some(it) == first));
        }
        found.map(|()| moves)
    }

    /// How many of those there are, by rules with this `label` if one is given.
    pub fn count_moves(&mut self, machine: Form, label: Option<usize>) -> Result<i64, Stopped> {
        let label = label.map(|label| &self.algorithm.definitions.labels[label]);
        let moves = self.moves(machine)?.into_iter();
        Ok(moves.filter(|(rule, _)| label.is_none() || rule.label.as_ref() == label).count() as i64)
    }

    /// The states that the machine at the centre of the view can move to.
    pub fn successors(&mut self, machine: Form) -> Result<Vec<u8>, Stopped> {
        let (own, state) =
            self.view.as_ref().map(|it| it.around[self.shape.reach[0]].clone()).unwrap_or_default();
        let mut successors = Vec::new();
        for (rule, names) in self.moves(machine)? {
            self.usable_lines.insert(self.source.line(rule.guard.span));
            let (mut values, mut written) = (own.states[state].clone(), Vec::new());
            self.reader = Some(machine);
            for assignment in &rule.assignments {
                let write = |this: &mut Self| {
                    let owner = this.machine(&assignment.machine)?;
                    let link = assignment.link.as_ref().map(|it| this.machine(it)).transpose()?;
                    let side =
                        link.map(|it| this.offset(machine, it).ok_or(Stop::FAULT)).transpose()?;
                    let cell = own.cells.iter().position(|it| *it == (assignment.variable, side));
                    let cell = cell.filter(|it| {
                        this.offset(machine, owner) == Some(0) && !written.contains(it)
                    });
                    let cell = cell.ok_or(Stop::Outside(
                        "this writes another machine's variable, or one twice",
                    ))?;
                    let (value, domain) = (
                        this.term(&assignment.value)?,
                        own.states.iter().map(|it| it[cell]).collect_vec(),
                    );
                    let position = this
                        .position(&domain, value)?
                        .ok_or(Stop::Outside("this value leaves its domain"))?;
                    Ok::<_, Stopped>((cell, domain[position]))
                };
                let (cell, value) = self
                    .with_names(names.clone(), write)
                    .map_err(|it| it.or_at(assignment.value.span))?;
                values[cell] = value;
                written.push(cell);
            }
            self.reader = None;
            successors.extend(own.states.iter().position(|it| *it == values).map(|it| it as u8));
        }
        Ok(successors.into_iter().sorted().dedup().collect())
    }

    fn enabled(
        &mut self,
        rule: &'a Rule,
        binders: &[Binder],
        moves: &mut Vec<Move<'a>>,
    ) -> Result<(), Stopped> {
        let Some((binder, inner)) = binders.split_first() else {
            moves.extend(self.holds(&rule.guard)?.then(|| (rule, self.names.clone())));
            let too_many =
                Stop::Outside("a machine has over 4096 moves at once").at(rule.guard.span);
            return if moves.len() > MAX_MOVES { Err(too_many) } else { Ok(()) };
        };
        let members = self.members(&binder.set)?.ok_or(Stop::DEPENDS.at(binder.set.span))?;
        members.into_iter().try_for_each(|it| {
            self.binding(binder, it, |this| this.enabled(rule, inner, moves)).map(drop)
        })
    }

    fn block(&mut self, machine: Form) -> Result<&'a Block, Stopped> {
        let mut own = Vec::new();
        for block in &self.algorithm.blocks {
            let has = |this: &mut Self| {
                this.ensure_within(&block.machines.set, Form::of(0), Form::N.shifted(-1)?)?;
                Ok::<_, Stopped>(
                    this.contains(&block.machines.set, machine)?
                        && this.binding(&block.machines, machine, |_| Ok(()))?.is_some(),
                )
            };
            own.extend(
                self.with_names(Vec::new(), has)
                    .map_err(|it| it.or_at(block.machines.set.span))?
                    .then_some(block),
            );
        }
        Ok(own
            .into_iter()
            .exactly_one()
            .map_err(|_| Stop::Outside("some machine is not in exactly one block"))?)
    }
}
