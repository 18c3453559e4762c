//! Values that may depend on the number n of machines and on the index i of a middle one, and what
//! can be decided of them for all large n at once.

use selfstab_state::{BinaryOp, NONE};

use super::Stop;

/// What no part of a form that is not constant may exceed, so that none overflows.
const MAX_PART: i64 = 1 << 24;

/// The largest n that may still be a special case.
const MAX_THRESHOLD: i64 = 128;

/// The value a·i + b·n + c + u, where u is 0 or is an unknown number of the sign of `excess`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Form {
    pub per_i: i64,
    pub per_n: i64,
    pub constant: i64,
    pub excess: i64,
}

impl Form {
    pub const I: Self = Self { per_i: 1, ..Self::of(0) };
    pub const N: Self = Self { per_n: 1, ..Self::of(0) };

    pub const fn of(constant: i64) -> Self {
        Self { per_i: 0, per_n: 0, constant, excess: 0 }
    }

    pub fn value(self) -> Option<i64> {
        (self == Self::of(self.constant)).then_some(self.constant)
    }

    /// This, plus `factor` times `other`.
    pub fn plus(self, factor: i64, other: Self) -> Result<Self, Stop> {
        if self.excess * other.excess * factor.signum() < 0 {
            return Err(Stop::Capped);
        }
        let part = |own: i64, other: i64| {
            let sum = other.checked_mul(factor).and_then(|it| it.checked_add(own));
            sum.filter(|it| (-MAX_PART..=MAX_PART).contains(it))
                .ok_or(Stop::Outside("this computes with `none`, or with too large a number"))
        };
        Ok(Self {
            per_i: part(self.per_i, other.per_i)?,
            per_n: part(self.per_n, other.per_n)?,
            constant: part(self.constant, other.constant)?,
            excess: part(self.excess, other.excess)?,
        })
    }

    pub fn shifted(self, by: i64) -> Result<Self, Stop> {
        self.plus(by, Self::of(1))
    }
}

/// All n from `threshold` on that leave `residue` modulo `period`, and all i from `ends` to n − 1 − `ends`.
/// Each answer holds for all of those, and may raise the threshold to make that so.
pub(super) struct Sizes {
    pub ends: i64,
    pub period: i64,
    pub residue: i64,
    pub threshold: i64,
}

impl Sizes {
    pub fn apply(&mut self, op: BinaryOp, left: Form, right: Form) -> Result<Form, Stop> {
        use BinaryOp::{Add, Eq, Ge, Gt, Le, Lt, Mod, Mul, Ne, Sub};
        let truth = |holds: bool| Form::of(holds.into());
        Ok(match (op, left.value(), right.value()) {
            (_, Some(left), Some(right)) => {
                Form::of(op.apply(left, right).map_err(|_| Stop::FAULT)?)
            }
            (Add, ..) => left.plus(1, right)?,
            (Sub, ..) => left.plus(-1, right)?,
            (Mul, Some(factor), _) if factor != NONE => Form::of(0).plus(factor, right)?,
            (Mul, _, Some(factor)) if factor != NONE => Form::of(0).plus(factor, left)?,
            (Eq | Ne, ..) => truth(self.is_equal(left, right)? == (op == Eq)),
            (Le | Gt, ..) => truth(self.is_at_most(left, right)? == (op == Le)),
            (Ge | Lt, ..) => truth(self.is_at_most(right, left)? == (op == Ge)),
            (Mod, ..) if right == Form::N => self.wrap(left)?,
            (Mod, _, Some(modulus @ 1..=MAX_PART)) if left.per_i == 0 && left.excess == 0 => {
                match self.period % modulus {
                    0 => Form::of((left.per_n * self.residue + left.constant).rem_euclid(modulus)),
                    _ => return Err(Stop::Period(modulus)),
                }
            }
            _ => return Err(Stop::DEPENDS),
        })
    }

    pub fn is_equal(&mut self, left: Form, right: Form) -> Result<bool, Stop> {
        if left == Form::of(NONE) || right == Form::of(NONE) {
            return Ok(left == right);
        }
        match [self.is_at_most(left, right), self.is_at_most(right, left)] {
            [Ok(false), _] | [_, Ok(false)] => Ok(false),
            [one, other] => one.and(other),
        }
    }

    pub fn is_at_most(&mut self, left: Form, right: Form) -> Result<bool, Stop> {
        if let (Some(left), Some(right)) = (left.value(), right.value()) {
            return Ok(BinaryOp::Le.apply(left, right).map_err(|_| Stop::FAULT)? == 1);
        }
        let room = right.plus(-1, left)?;
        for (form, answer) in [(room, true), (Form::of(-1).plus(-1, room)?, false)] {
            if let Some(from) = self.never_negative_from(form) {
                return self.raise(from).map(|()| answer);
            }
        }
        Err(if room.excess == 0 { Stop::Unsure } else { Stop::Capped })
    }

    /// `index` modulo n.
    pub fn wrap(&mut self, index: Form) -> Result<Form, Stop> {
        for turns in -2..=2 {
            let rest = index.plus(turns, Form::N)?;
            let room = Form::N.shifted(-1)?.plus(-1, rest)?;
            if let Some((one, other)) =
                self.never_negative_from(rest).zip(self.never_negative_from(room))
            {
                return self.raise(one.max(other)).map(|()| rest);
            }
        }
        Err(Stop::Unsure)
    }

    /// A form is linear in i, so it is least at the first middle machine or the last.
    fn never_negative_from(&self, Form { per_i, per_n, constant, excess }: Form) -> Option<i64> {
        let from = |per_n: i64, constant: i64| match per_n {
            1.. => Some(-constant.div_euclid(per_n)),
            _ => (per_n == 0 && constant >= 0).then_some(0),
        };
        let (first, last) = (
            from(per_n, constant + per_i * self.ends)?,
            from(per_n + per_i, constant - per_i * (self.ends + 1))?,
        );
        (excess >= 0).then_some(first.max(last))
    }

    fn raise(&mut self, from: i64) -> Result<(), Stop> {
        if from > MAX_THRESHOLD {
            return Err(Stop::Outside("this treats some n above 128 differently from larger ones"));
        }
        self.threshold = self.threshold.max(from);
        Ok(())
    }
}
