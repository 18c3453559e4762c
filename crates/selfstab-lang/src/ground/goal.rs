//! The goal of an instance, with each `leads to` written out for every way of binding its `for`s.

use selfstab_state::{Declaration, Expr, FoldOp, Goal, Response};

use super::value::{Stop, Value};
use super::{Grounder, not_constant};
use crate::span::Span;
use crate::term::{self, Algorithm, Binder};

impl Grounder<'_> {
    pub(super) fn goal(&mut self, algorithm: &Algorithm) -> Result<Goal, Stop> {
        self.locals.clear();
        let Algorithm { legal, safe, start, assumptions, .. } = algorithm;
        let mut responses = Vec::new();
        for response in &algorithm.responses {
            self.responses(response, &response.binders, &[], &mut responses)?;
        }
        Ok(Goal {
            legal: self.term(legal)?.expr,
            always: algorithm.always,
            safe: self.narrow(true, Value::TRUE, safe.as_ref())?.expr,
            assume: self.fold(FoldOp::All, assumptions, Span::default())?.expr,
            start: self.narrow(true, Value::TRUE, start.as_ref())?.expr,
            is_random: algorithm.is_random(),
            liveness: algorithm.liveness,
            responses,
            origins: [Some(legal), safe.as_ref(), assumptions.first(), start.as_ref()]
                .map(|it| self.origin(it)),
        })
    }

    /// Adds to `found` one for each way of binding the remaining `binders`. The others are `bound`.
    fn responses(
        &mut self,
        response: &term::Response,
        binders: &[(Binder, Declaration)],
        bound: &[String],
        found: &mut Vec<Response>,
    ) -> Result<(), Stop> {
        let Some(((binder, shown), inner)) = binders.split_first() else {
            self.spend((size_of::<Response>() / size_of::<Expr>()) as u64, response.trigger.span)?;
            found.push(Response {
                trigger: self.term(&response.trigger)?.expr,
                reply: self.term(&response.reply)?.expr,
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
            if self.narrow(true, member.condition, binder.filter.as_ref())?.constant() != Some(0) {
                let bound = [bound, &[format!("{} = {}", shown.name, shown.show(value))]].concat();
                self.responses(response, inner, &bound, found)?;
            }
            self.locals.pop();
        }
        Ok(())
    }
}
