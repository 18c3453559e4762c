//! The domain of each variable, and the values with which it starts.
//!
//! An unbounded domain knows its own starts. The `from` of a bounded one is a part of the condition `start`.

use selfstab_state::{Domain, FoldOp, Interval, Variable};

use super::value::{Fold, Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::span::Span;
use crate::term::{Algorithm, Set, Starts};

impl Grounder<'_> {
    /// That of the variable of this `declaration` that `machine` owns, whose names are bound.
    pub(super) fn domain_of(
        &mut self,
        algorithm: &Algorithm,
        machine: usize,
        declaration: usize,
    ) -> Result<Domain, Mistake> {
        let set = &algorithm.domains[declaration];
        let name = format!("{}[{machine}]", self.declarations[declaration].name);
        match algorithm.starts.iter().find(|starts| starts.declaration == declaration) {
            Some(starts) if starts.is_unbounded && !self.parameters.contains(&None) => {
                let floor = self.intervals(set)?[0].low;
                let first = self.values(&starts.set, "the set of starts", &name)?;
                let domain = Domain::unbounded(floor, first);
                ensure_within(domain.starts(), &domain, &name, starts).map(|()| domain)
            }
            _ => self.domain(set, &name),
        }
    }

    /// `set`, as the domain of what has this `name`.
    pub(super) fn domain(&mut self, set: &Set, name: &str) -> Result<Domain, Mistake> {
        if self.parameters.contains(&None) {
            self.open_domain(set)
        } else {
            self.values(set, "the domain", name)
        }
    }

    /// That each bounded variable has a value of its `from`.
    pub(super) fn bounded_starts(&mut self, algorithm: &Algorithm) -> Grounded {
        let mut all = Fold::new(FoldOp::All, Span::default());
        for starts in algorithm.starts.iter().filter(|starts| !starts.is_unbounded) {
            for variable in 0..self.variables.len() {
                let Variable { declaration, owner, link, .. } = self.variables[variable];
                if declaration != starts.declaration {
                    continue;
                }
                self.bind_owner(owner, link);
                let name = format!("{}[{owner}]", self.declarations[declaration].name);
                let first =
                    self.values(&starts.set, "the set of starts", &name).map_err(Stop::Refused)?;
                ensure_within(&first, &self.variables[variable].domain, &name, starts)
                    .map_err(Stop::Refused)?;
                let condition = Value::of_guard(&first.holds(variable));
                self.spend(condition.size as u64, starts.set.span)?;
                all.push(Value::of_guard(&self.is_honest(owner)), condition)?;
            }
        }
        self.locals.clear();
        all.finish()
    }

    /// Binds the two names of a declaration, for the variable that `owner` has for `link`.
    pub(super) fn bind_owner(&mut self, owner: usize, link: Option<usize>) {
        self.locals = [owner, link.unwrap_or(owner)].map(|end| Ok(Value::int(end as i64))).into();
    }

    /// The members of `set`, which messages call `what` of the variable with this `name`.
    fn values(&mut self, set: &Set, what: &str, name: &str) -> Result<Domain, Mistake> {
        let intervals = self.intervals(set)?;
        let domain = match intervals[..] {
            [Interval { low, high }] => Domain::range(low, high),
            _ => Domain::set(intervals.iter().map(|point| point.low).collect()),
        };
        domain.ok_or_else(|| {
            let Interval { low, high } =
                intervals.first().copied().unwrap_or(Interval { low: 1, high: 0 });
            if low > high {
                Mistake::new(set.span, format!("{what} of {name} is {low}..{high}, which is empty"))
                    .hint("a range includes both ends, the lower one first")
            } else {
                let limit = Domain::MAX_SIZE;
                let message =
                    format!("{what} of {name} is {low}..{high}, over the limit of {limit} values");
                Mistake::new(set.span, message).hint("check the value of each parameter here")
            }
        })
    }
}

/// Refuses `first` values, which `starts` gives to the variable with this `name`, that its `domain` lacks.
fn ensure_within(
    first: &Domain,
    domain: &Domain,
    name: &str,
    starts: &Starts,
) -> Result<(), Mistake> {
    let inner = first.values().take(if domain.is_range() { 0 } else { usize::MAX });
    if [first.min(), first.max()].into_iter().chain(inner).all(|value| domain.contains(value)) {
        return Ok(());
    }
    let message = format!("{name} would start with values outside its domain");
    Err(Mistake::new(starts.set.span, message)
        .hint("the set after `from` is a part of that after `in`"))
}
