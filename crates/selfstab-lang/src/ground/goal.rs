//! The goal of an instance, with each `leads to` written out for every way of binding its `for`s.

use selfstab_state::{ClaimKind, Declaration, Expr, FoldOp, Goal, Response};

use super::value::{Stop, Value};
use super::{Grounder, not_constant};
use crate::span::Span;
use crate::term::{self, Algorithm, Binder};

impl Grounder<'_> {
    pub(super) fn goal(&mut self, algorithm: &Algorithm) -> Result<Goal, Stop> {
        self.locals.clear();
        let Algorithm { legal, start, assumptions, .. } = algorithm;
        let mut responses = Vec::new();
        for response in &algorithm.responses {
            self.responses(response, &response.binders, &[], Value::TRUE, &mut responses)?;
        }
        let (condition, mut claims) = (self.term(legal)?.expr, Vec::new());
        let [safe, safe_step, invariant, invariant_step] =
            ClaimKind::ALL.map(|kind| self.claimed(algorithm, kind, &mut claims));
        let from = self.bounded_starts(algorithm)?;
        let stated = self.narrow(true, from, start.as_ref())?;
        let first_values = algorithm.first_values.iter().map(|(_, value)| value);
        Ok(Goal {
            legal: condition,
            always: algorithm.always,
            safe: safe?,
            safe_step: safe_step?,
            invariant: invariant?,
            invariant_step: invariant_step?,
            claims,
            assume: self.fold(FoldOp::All, assumptions, Span::default())?.expr,
            start: Value::and(stated.clone(), self.ghosts_begin(algorithm)?).expr,
            start_after_faults: stated.expr,
            is_random: algorithm.is_random(),
            liveness: algorithm.liveness,
            responses,
            duties: [self.duties(algorithm)?, self.deliveries()].concat(),
            lowering: self.lowering,
            origins: [Some(legal), assumptions.first(), start.iter().chain(first_values).next()]
                .map(|it| self.origin(it)),
        })
    }

    /// Adds to `found` one for each way of binding the remaining `binders`. The others are `bound`, and it
    /// `applies` where the constants pass their filters.
    fn responses(
        &mut self,
        response: &term::Response,
        binders: &[(Binder, Declaration)],
        bound: &[String],
        applies: Value,
        found: &mut Vec<Response>,
    ) -> Result<(), Stop> {
        let Some(((binder, shown), inner)) = binders.split_first() else {
            self.spend((size_of::<Response>() / size_of::<Expr>()) as u64, response.trigger.span)?;
            let mut if_it_applies =
                |term| Ok::<_, Stop>(self.narrow(true, applies.clone(), Some(term))?.expr);
            found.push(Response {
                trigger: if_it_applies(&response.trigger)?,
                reply: if_it_applies(&response.reply)?,
                binding: (!bound.is_empty()).then(|| bound.join(", ")),
                origin: self.origin(Some(&response.trigger)),
            });
            return Ok(());
        };
        for member in self.members(&binder.set)? {
            let value = member
                .value
                .constant()
                .ok_or_else(|| Stop::Refused(not_constant(binder.set.span)))?;
            self.locals.push(Ok(member.value));
            let is_member = Value::and(self.copy(&applies, binder.set.span)?, member.condition);
            let applies = self.narrow(true, is_member, binder.filter.as_ref())?;
            if applies.constant() != Some(0) {
                let bound = [bound, &[format!("{} = {}", shown.name, shown.show(value))]].concat();
                self.responses(response, inner, &bound, applies, found)?;
            }
            self.locals.pop();
        }
        Ok(())
    }
}
