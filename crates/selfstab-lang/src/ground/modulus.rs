//! Grounding with one parameter left open, as the modulus k of all arithmetic on the variables.
//!
//! The open parameter has no value, so every use of it is refused but for those handled here.
//! Invariant: putting any k for [`ANY_MODULUS`], and `0..k-1` for the domains, gives a protocol with
//! the same meaning as the instance for that k.

use selfstab_state::{BinaryOp, Domain, Expr};

use super::value::{Stop, Value};
use super::{Grounded, Grounder};
use crate::ANY_MODULUS;
use crate::error::Mistake;
use crate::span::Span;
use crate::term::{Members, Scalar, Set, Term};

impl Grounder<'_> {
    /// Whether `term` is just a parameter that has no value.
    pub fn is_open(&self, term: &Term) -> bool {
        matches!(*term.form, Scalar::Parameter(index) if self.parameters[index].is_none())
    }

    /// Refuses to go on with an open parameter, where the form of the result needs the domains.
    pub(super) fn need_domains(&self, span: Span) -> Result<(), Stop> {
        if self.parameters.contains(&None) { Err(Stop::Refused(depends(span))) } else { Ok(()) }
    }

    /// What stands for `set`, which must be `0..k-1`.
    pub(super) fn open_domain(&mut self, set: &Set) -> Result<Domain, Mistake> {
        if let Members::Range([low, high]) = &*set.form
            && let Scalar::Binary(BinaryOp::Sub, [k, one]) = &*high.form
            && self.is_open(k)
            && (self.constant(low)?, self.constant(one)?) == (0, 1)
        {
            return Domain::range(0, 0).ok_or_else(|| depends(set.span));
        }
        Err(depends(set.span))
    }

    /// `dividend mod k`. That of a constant needs the value of k.
    pub(super) fn open_remainder(&mut self, dividend: &Term, k: &Term) -> Grounded {
        match self.congruent(dividend)? {
            constant if constant.constant().is_some() => self.term(k),
            value => Ok(Value::over([value, Value::int(ANY_MODULUS)], |parts| {
                Expr::Binary(BinaryOp::Mod, Box::new(parts))
            })),
        }
    }

    /// `term`, with 0 for each k that is added or subtracted.
    fn congruent(&mut self, term: &Term) -> Grounded {
        match &*term.form {
            _ if self.is_open(term) => Ok(Value::int(0)),
            Scalar::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), [left, right]) => {
                Value::binary(*op, self.congruent(left)?, self.congruent(right)?, term.span)
            }
            _ => self.term(term),
        }
    }
}

fn depends(span: Span) -> Mistake {
    Mistake::new(span, "the form of this depends on the open parameter")
}
