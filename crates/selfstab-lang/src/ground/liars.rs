//! Lowers `--byzantine F`: who lies is a constant, and what a liar shows is a choice within its reader's move.
//!
//! An action becomes one action for each *view*, which is a set of liars among the neighbours that it reads, with
//! a value for each of their variables that it reads. docs/methods/models.md argues that the runs are the same.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_state::{
    Action, BinaryOp, Declaration, Domain, Expr, FoldOp, Goal, Kind, UnaryOp, Variable,
};

use super::absence::Absence;
use super::value::{Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::limits;
use crate::span::Span;

/// Some variables, rising, each with the value that is shown.
type Lie = Vec<(usize, i64)>;

/// The views that have one set of liars.
struct Views {
    /// That the reader is no liar, and that of the machines which it reads just these are.
    condition: Expr,
    /// All that they can show. Where there are no liars, that is the one lie about nothing.
    lies: Vec<Lie>,
}

/// What `lie` makes known.
fn told(lie: &Lie) -> impl Fn(usize) -> Option<i64> {
    |variable| lie.iter().find(|(shown, _)| *shown == variable).map(|&(_, value)| value)
}

fn both(first: Expr, second: Expr) -> Expr {
    Expr::fold(FoldOp::All, [first, second])
}

impl Grounder<'_> {
    /// Gives each machine its flag, after all other variables.
    pub(super) fn add_flags(&mut self) {
        let (declaration, domain) = (self.declarations.len(), Domain::range(0, 1));
        let domain = domain.filter(|_| self.lowering.has_liars());
        self.variables.extend((0..self.machines.len()).filter_map(|owner| {
            Some(Variable { declaration, owner, link: None, domain: domain.clone()? })
        }));
    }

    /// The declaration of the flags, if there are any.
    pub(super) fn flag_declaration(&self) -> Option<Declaration> {
        let flag = Declaration::new("byzantine", Kind::Boolean, Vec::new());
        self.lowering.has_liars().then_some(Declaration { constant: true, ..flag })
    }

    /// Whether `machine` is a liar.
    pub(super) fn is_liar(&self, machine: usize) -> Expr {
        match self.lowering.has_liars() {
            true => Expr::Var(self.absence().first_flag + machine),
            false => Expr::Int(0),
        }
    }

    pub(super) fn is_honest(&self, machine: usize) -> Expr {
        Expr::unary(UnaryOp::Not, self.is_liar(machine)).given(&|_| None)
    }

    pub(super) fn absence(&self) -> Absence<'_> {
        let flags = if self.lowering.has_liars() { self.machines.len() } else { 0 };
        let (variables, declarations) = (&self.variables, self.declarations);
        Absence { variables, declarations, first_flag: variables.len() - flags }
    }

    /// Whether `machine` is no liar, and the guard of its `action` holds in some view.
    pub(super) fn in_some_view(&mut self, machine: usize, action: usize, span: Span) -> Grounded {
        let mut guard = self.machines[machine].actions[action].guard.clone();
        if self.lowering.has_liars() {
            let mut cases = Vec::new();
            for Views { condition, lies } in self.views(machine, &variables_of(&guard))? {
                cases.push((condition, self.for_lies(FoldOp::Any, &guard, &lies, span)?));
            }
            guard = Expr::Fold(FoldOp::Any, cases);
        }
        let guard = Value::of_guard(&guard);
        self.spend(guard.size as u64, span).map(|()| guard)
    }

    /// Turns the machines and the `goal` of a file into those among liars.
    pub(super) fn admit_liars(&mut self, goal: &mut Goal, span: Span) -> Result<(), Stop> {
        let Some(most) = self.lowering.byzantine.filter(|&most| most > 0) else { return Ok(()) };
        if most > limits::LIARS {
            let limit = Limit::Size("at most 8 machines may be Byzantine");
            return Err(Stop::Refused(Mistake::stopped(limit)));
        }
        for duty in &mut goal.duties {
            duty.sure = self.sure(duty.machine, &duty.actions, span)?;
        }
        for machine in 0..self.machines.len() {
            let written = Vec::from_iter(0..self.machines[machine].actions.len());
            self.machines[machine].sure = self.sure(machine, &written, span)?;
            // The variants of each written action begin at one of these positions, and end at the next.
            let (mut actions, mut bounds) = (Vec::new(), vec![0]);
            for action in std::mem::take(&mut self.machines[machine].actions) {
                actions.extend(self.variants(machine, &action, span)?);
                bounds.push(actions.len());
            }
            self.machines[machine].actions = actions;
            for duty in goal.duties.iter_mut().filter(|duty| duty.machine == machine) {
                let variants = |&action: &usize| bounds[action]..bounds[action + 1];
                duty.actions = duty.actions.iter().flat_map(variants).collect();
            }
        }
        self.absence().guard_goal(goal);
        let liars = Expr::fold(FoldOp::Sum, (0..self.machines.len()).map(|one| self.is_liar(one)));
        let are_few = Expr::binary(BinaryOp::Le, liars, Expr::Int(most as i64));
        let stated = std::mem::replace(&mut goal.assume, Expr::TRUE);
        goal.assume = Expr::fold(FoldOp::All, [are_few, self.pins(), stated]);
        // A fault cannot give a liar variables.
        goal.start_after_faults = both(self.pins(), goal.start_after_faults.clone());
        Ok(())
    }

    /// That each variable of a liar has its least value.
    fn pins(&self) -> Expr {
        let absence = self.absence();
        let pins = (0..absence.first_flag).filter(|&variable| absence.may_lack(variable));
        let pins = pins.map(|variable| {
            let Variable { owner, domain, .. } = &self.variables[variable];
            let is_least = Expr::binary(BinaryOp::Eq, Expr::Var(variable), Expr::Int(domain.min()));
            (self.is_liar(*owner), is_least)
        });
        Expr::Fold(FoldOp::All, pins.collect())
    }

    /// The actions that stand for a written `action` of `machine`. Lies that it cannot tell apart share one.
    fn variants(
        &mut self,
        machine: usize,
        action: &Action,
        span: Span,
    ) -> Result<Vec<Action>, Stop> {
        let mut variants = Vec::new();
        for Views { condition, lies } in self.views(machine, &action.variables())? {
            let mut alike = Vec::new();
            for lie in lies {
                let Some(variant) = action.given(&told(&lie)) else { continue };
                let values = variant.assignments().map(|(_, value)| value);
                let weights = variant.outcomes.iter().map(|outcome| &outcome.weight);
                self.pay_for(values.chain(weights).chain([&variant.guard, &condition]), span)?;
                alike.push(Action { shown: lie, ..variant });
            }
            let alike = alike.iter().unique_by(|variant| (&variant.guard, &variant.outcomes));
            for mut variant in alike.cloned() {
                // Only a ghost can still be assigned from a variable that is not there.
                let outcomes = variant.outcomes.iter_mut();
                for (_, value) in outcomes.flat_map(|outcome| &mut outcome.assignments) {
                    self.absence().guard_under(&condition, value);
                }
                variants.push(Action { guard: both(condition.clone(), variant.guard), ..variant });
            }
        }
        Ok(variants)
    }

    /// That one of these written `actions` of `machine` is enabled whatever it is shown, given that
    /// one is in some view. There is no such condition if no lie can disable them all.
    fn sure(
        &mut self,
        machine: usize,
        actions: &[usize],
        span: Span,
    ) -> Result<Option<Expr>, Stop> {
        let guards = actions.iter().map(|&action| &self.machines[machine].actions[action].guard);
        let any = Expr::fold(FoldOp::Any, guards.cloned());
        let mut cases = Vec::new();
        for Views { condition, lies } in self.views(machine, &variables_of(&any))?.split_off(1) {
            cases.push((condition, self.for_lies(FoldOp::All, &any, &lies, span)?));
        }
        cases.retain(|(_, always)| *always != Expr::TRUE);
        Ok((!cases.is_empty()).then_some(Expr::Fold(FoldOp::All, cases)))
    }

    /// Whether `guard` holds under all of the `lies`, or under any, as `op` says.
    fn for_lies(
        &mut self,
        op: FoldOp,
        guard: &Expr,
        lies: &[Lie],
        span: Span,
    ) -> Result<Expr, Stop> {
        let mut each = Vec::new();
        for lie in lies {
            each.push(guard.given(&told(lie)));
            self.pay_for(each.last(), span)?;
        }
        Ok(Expr::fold(op, each.into_iter().unique()).given(&|_| None))
    }

    fn pay_for<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e Expr>,
        span: Span,
    ) -> Result<(), Stop> {
        let mut terms = 0;
        written.into_iter().for_each(|expr| expr.visit(&mut |_| terms += 1));
        self.spend(terms, span)
    }

    /// The views that `reader` can have of the variables that it `reads`. Those without liars come first.
    fn views(&self, reader: usize, reads: &[usize]) -> Result<Vec<Views>, Stop> {
        let mut shown = BTreeMap::<usize, Vec<usize>>::new();
        for &variable in reads.iter().filter(|&&variable| self.is_shown_to(reader, variable)) {
            shown.entry(self.variables[variable].owner).or_default().push(variable);
        }
        let (most, mut views, mut count) =
            (self.lowering.byzantine.unwrap_or(0), Vec::new(), 0_u64);
        for liars in (0..=most).flat_map(|size| shown.keys().combinations(size)) {
            let variables = liars.iter().flat_map(|liar| &shown[liar]).copied().collect_vec();
            let domain = |&variable: &usize| &self.variables[variable].domain;
            let sizes = variables.iter().map(|variable| domain(variable).size());
            count = count.saturating_add(sizes.fold(1, u64::saturating_mul));
            // The view without liars is no lie.
            if count - 1 > limits::LIES {
                let limit = Limit::Size("liars may have at most 4,096 lies to tell one machine");
                return Err(Stop::Refused(Mistake::stopped(limit)));
            }
            let values = variables.iter().map(|variable| {
                domain(variable).values().map(|value| (*variable, value)).collect_vec()
            });
            let flags = shown.keys().map(|other| match liars.contains(&other) {
                true => self.is_liar(*other),
                false => self.is_honest(*other),
            });
            views.push(Views {
                condition: Expr::fold(
                    FoldOp::All,
                    [self.is_honest(reader)].into_iter().chain(flags),
                ),
                lies: values.multi_cartesian_product().collect(),
            });
        }
        Ok(views)
    }

    /// Whether the owner of `variable` is a neighbour of `reader` that can lie to it about that.
    fn is_shown_to(&self, reader: usize, variable: usize) -> bool {
        let Variable { declaration, owner, link, .. } = self.variables[variable];
        self.declarations.get(declaration).is_some_and(Declaration::is_corruptible)
            && self.machines[reader].neighbours.binary_search(&owner).is_ok()
            && link.is_none_or(|link| link == reader)
    }
}

/// The variables that `expr` mentions, rising.
fn variables_of(expr: &Expr) -> Vec<usize> {
    let mut variables = Vec::new();
    expr.visit(&mut |part| {
        if let Expr::Var(variable) = part {
            variables.push(*variable);
        }
    });
    variables.into_iter().sorted().dedup().collect()
}
