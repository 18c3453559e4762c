//! A formula on fractions that are known only to lie in intervals. Truth is 0 or 1, so an open
//! question is the interval from 0 to 1.

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use selfstab_state::{BinaryOp, FoldOp, UnaryOp};

use crate::term::{Scalar, Term};

/// The least and the greatest value that something may have.
pub type Enclosure = [BigRational; 2];

/// The enclosure of `term`, given those of its `names`. `mod`, exponents, negative divisors and
/// definitions take only whole numbers that are known, and sets are not served. `evaluate` gives the
/// value of a definition, by its index, for some arguments.
pub(crate) fn enclose(
    term: &Term,
    names: &[Option<Enclosure>],
    evaluate: &dyn Fn(usize, &[i64]) -> Option<i64>,
) -> Option<Enclosure> {
    let of = |term| enclose(term, names, evaluate);
    Some(match &*term.form {
        Scalar::Int(value) => between(*value, *value),
        Scalar::Parameter(index) => names[*index].clone()?,
        Scalar::Use(index, arguments) => {
            let values = arguments.iter().map(|argument| whole(&of(argument)?));
            evaluate(*index, &values.collect::<Option<Vec<_>>>()?)
                .map(|value| between(value, value))?
        }
        Scalar::Unary(op, operand) => match (op, of(operand)?) {
            (UnaryOp::Neg, [low, high]) => [-high, -low],
            (UnaryOp::Not, truth) => binary(BinaryOp::Sub, between(1, 1), truth)?,
            (UnaryOp::Abs, [low, high]) => {
                [low.clone().max(-&high).max(BigRational::default()), low.abs().max(high.abs())]
            }
        },
        Scalar::Binary(op, [left, right]) => binary(*op, of(left)?, of(right)?)?,
        Scalar::Power([base, exponent]) => {
            let (base, exponent) =
                (of(base)?, whole(&of(exponent)?).filter(|it| (0..64).contains(it))?);
            (0..exponent)
                .try_fold(between(1, 1), |power, _| binary(BinaryOp::Mul, power, base.clone()))?
        }
        Scalar::If([condition, yes, no]) => match whole(&of(condition)?) {
            Some(truth) => of(if truth == 0 { no } else { yes })?,
            None => hull(of(yes)?.into_iter().chain(of(no)?))?,
        },
        Scalar::Fold(op, terms) => {
            let join = |[a, b]: Enclosure, [c, d]: Enclosure| match op {
                FoldOp::Sum => [a + c, b + d],
                FoldOp::Min | FoldOp::All => [a.min(c), b.min(d)],
                FoldOp::Max | FoldOp::Any => [a.max(c), b.max(d)],
            };
            terms.iter().map(of).collect::<Option<Vec<_>>>()?.into_iter().reduce(join)?
        }
        _ => return None,
    })
}

fn binary(op: BinaryOp, left: Enclosure, right: Enclosure) -> Option<Enclosure> {
    let ([a, b], [c, d]) = (&left, &right);
    let truth = |surely: bool, possibly: bool| between(surely.into(), possibly.into());
    Some(match op {
        BinaryOp::Add => [a + c, b + d],
        BinaryOp::Sub => [a - d, b - c],
        BinaryOp::Mul => hull([a * c, a * d, b * c, b * d])?,
        BinaryOp::Div if c.is_positive() => {
            hull([a / c, a / d, b / c, b / d])?.map(|it| it.floor())
        }
        BinaryOp::Div | BinaryOp::Mod | BinaryOp::Queue(..) => {
            op.apply(whole(&left)?, whole(&right)?).ok().map(|it| between(it, it))?
        }
        BinaryOp::Lt => truth(b < c, a < d),
        BinaryOp::Le => truth(b <= c, a <= d),
        BinaryOp::Gt => truth(a > d, b > c),
        BinaryOp::Ge => truth(a >= d, b >= c),
        BinaryOp::Eq => truth(a == d && b == c, a <= d && c <= b),
        BinaryOp::Ne => truth(a > d || c > b, a != d || b != c),
    })
}

/// The whole numbers from `low` to `high`, and all between.
pub fn between(low: i64, high: i64) -> Enclosure {
    [low, high].map(|it| BigRational::from_integer(it.into()))
}

/// What stands for a value without bound: more than any number of the language.
pub fn unbounded() -> Enclosure {
    [128, 256].map(|bits| BigRational::from_integer(2.into()).pow(bits))
}

/// Its one value, if that is a whole number.
pub fn whole([low, high]: &Enclosure) -> Option<i64> {
    (low == high && low.is_integer()).then(|| low.to_i64())?
}

fn hull(values: impl IntoIterator<Item = BigRational>) -> Option<Enclosure> {
    values.into_iter().minmax().into_option().map(Enclosure::from)
}
