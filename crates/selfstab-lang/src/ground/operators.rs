//! The operators that a protocol does not have, written in those that it has.

use itertools::Itertools;
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval};

use super::value::{Fold, Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::span::Span;
use crate::term::Term;

/// From this exponent on, every power of a base other than -1, 0 and 1 overflows.
const OVERFLOWING: i64 = 64;

impl Grounder<'_> {
    pub(super) fn terminal(&mut self, span: Span) -> Grounded {
        let idle = (0..self.machines.len())
            .map(|machine| Ok([self.privileges(machine, span)?, Value::int(0)]));
        let idle: Vec<_> = idle.collect::<Result<_, Stop>>()?;
        self.all(BinaryOp::Eq, idle.into_iter(), span)
    }

    /// A number that is positive where `machine` is privileged. With copies, that is said of its guards as they are
    /// written, on the true values.
    pub(super) fn privileges(&mut self, machine: usize, span: Span) -> Grounded {
        match self.lowering.has_copies() {
            true => self.guards(FoldOp::Sum, machine, None, span),
            false => Ok(Value::leaf(Expr::Enabled(machine))),
        }
    }

    pub(super) fn distinct(&mut self, declaration: usize, span: Span) -> Grounded {
        let each =
            (0..self.machines.len()).map(|machine| self.variable(machine, declaration, None, span));
        let each: Vec<Value> = each.try_collect()?;
        self.all(
            BinaryOp::Ne,
            each.into_iter().tuple_combinations().map(|(one, other)| [one, other]),
            span,
        )
    }

    /// Whether each of `pairs` is in the relation `op`.
    pub(super) fn all(
        &mut self,
        op: BinaryOp,
        pairs: impl Iterator<Item = [Value; 2]>,
        span: Span,
    ) -> Grounded {
        let mut all = Fold::new(FoldOp::All, span);
        for [left, right] in pairs {
            if all.is_settled() {
                break;
            }
            self.spend((2 + left.size + right.size) as u64, span)?;
            all.push(Value::TRUE, Value::binary(op, left, right, span)?)?;
        }
        all.finish()
    }

    /// A product for each value that the exponent can have.
    pub(super) fn power(&mut self, [base, exponent]: &[Term; 2], span: Span) -> Grounded {
        let (base, exponent) = (self.term(base)?, self.term(exponent)?);
        if let Some(exponent) = exponent.constant() {
            return self.product(&base, exponent, span);
        }
        self.need_domains(span)?;
        let range = Interval::of(&exponent.expr, &self.variables, &self.machines);
        let mut power = None;
        for tried in (range.low.clamp(-1, OVERFLOWING)..=range.high.clamp(0, OVERFLOWING + 1)).rev()
        {
            let product = self.product(&base, tried, span);
            let (product, exponent) = (self.defer(product)?, self.copy(&exponent, span)?);
            let applies = match tried {
                OVERFLOWING => Value::binary(
                    BinaryOp::Eq,
                    Value::binary(BinaryOp::Mod, exponent, Value::int(2), span)?,
                    Value::int(0),
                    span,
                )?,
                _ => Value::binary(BinaryOp::Le, exponent, Value::int(tried), span)?,
            };
            let otherwise = power.map_or_else(|| self.copy(&product, span), Ok)?;
            power = Some(Value::choose(applies, product, otherwise));
        }
        power.ok_or_else(|| negative(span))
    }

    fn product(&mut self, base: &Value, exponent: i64, span: Span) -> Grounded {
        let factors = match exponent {
            ..0 => return Err(negative(span)),
            // The base is evaluated even so, since it may fault.
            0 => {
                let zero =
                    Value::binary(BinaryOp::Mul, self.copy(base, span)?, Value::int(0), span)?;
                return Value::binary(BinaryOp::Add, zero, Value::int(1), span);
            }
            _ => exponent.min(OVERFLOWING + exponent % 2),
        };
        (0..factors).try_fold(Value::int(1), |product, _| {
            Value::binary(BinaryOp::Mul, product, self.copy(base, span)?, span)
        })
    }
}

fn negative(span: Span) -> Stop {
    Stop::Fault(
        Mistake::new(span, "the exponent of `^` is negative or `none`")
            .hint("powers are whole numbers"),
    )
}
