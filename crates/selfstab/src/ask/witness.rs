//! Values that fail, by constructed cycles, on rings far too long to search.

use selfstab_base::{Error, Fail};
use selfstab_bounds::specialist::{CycleBuilder, Specialist};
use selfstab_engine::Solver;

use super::inquiry::{Inquiry, problem};
use crate::answer::{Check, Verdict};
use crate::question::{Member, Question};

impl Inquiry<'_> {
    /// The means of constructing cycles for its family. Other rules are refused.
    pub fn cycle_builder(&self) -> Result<CycleBuilder, Error> {
        let Question { family, model, .. } = &**self.question;
        model.refuse_refinement("a constructed cycle")?;
        let specialist = match family.open() {
            _ if family.has_many_graphs() => None,
            Some(_) => self.question.specialist()?,
            None => Specialist::of_instance(
                &family.algorithm.program,
                &family.member(None)?.values,
                model.demon,
            ),
        };
        Specialist::builder(specialist.as_ref())
    }

    /// What [`witness`](crate::witness()) finds.
    pub(super) fn witness(&mut self) -> Result<Check, Error> {
        let (family, builder) = (&self.question.family, self.cycle_builder()?);
        let program = &family.algorithm.program;
        if family.open().is_none() {
            return self.check_by(builder.for_any(program)?, &family.member(None)?);
        }
        if let Some((value, solver)) = builder.largest(program, &self.budget)? {
            return self.check_by(solver, &family.member(Some(value))?);
        }
        let below_all = self.check(&family.member(Some(builder.last_resort()))?)?;
        match below_all.verdict() {
            Verdict::Stabilizes => {
                Err(Error::unsupported("no construction gives a k that fails here"))
            }
            _ => Ok(below_all),
        }
    }

    fn check_by(&mut self, solver: impl Solver + 'static, member: &Member) -> Result<Check, Error> {
        let protocol = member.protocol(&self.budget)?;
        let finding =
            self.portfolio.decide_by(solver, problem(self.question, &protocol, &self.budget))?;
        self.result(member, finding, &protocol)
    }
}
