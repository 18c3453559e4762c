//! Tells from its rules and predicates whether a protocol is a [`GapRing`], such as the report's
//! Algorithms 2 and 3.
//!
//! Each action is brought to a normal form: the gaps at which it is enabled, and the gap that it
//! leaves. Invariant: every step to that form holds in all states and for every modulus, and
//! whatever has no such form is not recognised. So two protocols with one form have the same steps
//! and goal, however their files name, order or abbreviate things.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use selfstab_lang::{ANY_MODULUS, Params, Program};
use selfstab_state::{
    Action, BinaryOp, Demon, Expr, Features, FoldOp, Kind, Liveness, Notion, Protocol, UnaryOp,
};

use crate::gap_ring::{Effect, Raise};
use crate::{Algorithm, GapRing, Ring};

/// No sum of constants this large, in a protocol of any size, overflows.
const MAX_CONSTANT: u64 = 1 << 36;

/// The ring and its k, if `protocol` is an instance of one.
pub fn instance(protocol: &Protocol, demon: Demon) -> Option<(GapRing, u64)> {
    let k = Some(protocol.domain(0).size()).filter(|_| !protocol.is_unbounded())?;
    let is_residue =
        |domain: &selfstab_state::Domain| (domain.min(), domain.max()) == (0, k as i64 - 1);
    let ring = protocol.domains().all(is_residue).then(|| ring(protocol, k as i64, demon))??;
    Some((ring, k))
}

/// The ring, if `program` is one with these `fixed` parameters and every value of
/// the `open` one as its k. The error is that of a `require` line which no value meets.
pub fn family(
    program: &Program,
    fixed: &Params,
    open: &str,
    demon: Demon,
) -> Result<Option<GapRing>, selfstab_lang::Error> {
    Ok(program.instantiate_for_any(open, fixed)?.and_then(|it| ring(&it, ANY_MODULUS, demon)))
}

/// The algorithm whose text `program` has, comments and layout apart.
pub fn verbatim(program: &Program) -> Option<Algorithm> {
    Algorithm::ALL.into_iter().find(|it| it.program().is_verbatim(program))
}

/// As [`family`] for a [`verbatim`] text, which needs no unrolling.
pub fn verbatim_family(
    program: &Program,
    fixed: &Params,
    open: &str,
    demon: Demon,
) -> Option<Ring> {
    let at_least = |name, least| fixed.get(name).filter(|&&it| it >= least).map(|it| *it as u64);
    let (n, l) = (at_least("n", 2)?.try_into().ok()?, at_least("l", 1)?);
    verbatim(program).filter(|_| open == "k").map(|algorithm| Ring { algorithm, n, l, demon })
}

/// The values from a least one to a greatest, if there is one.
type Span = (i64, Option<i64>);

fn ring(protocol: &Protocol, k: i64, demon: Demon) -> Option<GapRing> {
    let (n, goal) = (protocol.machines().len(), protocol.goal());
    let reader = Reader { n, k };
    let is_plain = |(index, it): (usize, &selfstab_state::Variable)| {
        it.owner == index && protocol.declaration(index).kind == Kind::Integer
    };
    let is_ring = |(index, it): (usize, &selfstab_state::Machine)| {
        BTreeSet::from_iter(it.neighbours.iter().copied())
            == [(index + 1) % n, (index + n - 1) % n].into()
    };
    let has_frame = protocol.variables().len() == n
        && protocol.variables().iter().enumerate().all(is_plain)
        && protocol.machines().iter().enumerate().all(is_ring)
        && Features::NONE.admit(protocol, Notion::default()).is_ok()
        && goal.liveness == Liveness::EveryMachine;
    let is_total = |sum: &Expr| is_sum_over(sum, 1..n, |term| reader.gap_of(term));
    let is_count = |sum: &Expr| is_sum_over(sum, 0..n, privileged);
    let (0, Some(l @ 1..)) = span(&goal.legal, &is_total).filter(|_| has_frame)? else {
        return None;
    };
    span(&goal.safe, &is_count).filter(|&safe| safe == (0, Some(l)))?;

    let forms: Vec<BTreeSet<_>> = (0..n)
        .map(|machine| {
            let actions = protocol.machines()[machine].actions.iter();
            Some(reader.reduced(actions.map(|it| reader.form(machine, it)).collect::<Option<_>>()?))
        })
        .collect::<Option<_>>()?;
    let is_of = |ring: &GapRing| {
        let first = ring.raises.iter().map(|it| ((it.low, Some(it.high)), it.effect));
        let others = (0..=ring.keeps as i64).map(|kept| ((kept + 1, None), Effect::Set(kept)));
        let others = reader.reduced(others.collect());
        forms[0] == reader.reduced(first.collect()) && forms[1..].iter().all(|it| *it == others)
    };
    let variant = || {
        let raise =
            |&((low, high), effect): &(Span, Effect)| Some(Raise { low, high: high?, effect });
        let raises: Vec<Raise> = forms[0].iter().map(raise).collect::<Option<_>>()?;
        let rises = |it: &Raise| it.amount(it.high) > 0 && it.high + it.amount(it.high) <= l;
        let keeps = forms[1].len().checked_sub(1)? as u64;
        (raises.iter().all(rises) && raises.iter().any(|it| it.low == 0)).then_some(GapRing {
            n,
            l: l as u64,
            demon,
            keeps,
            raises,
            algorithm: None,
        })
    };
    let report = Algorithm::ALL.map(|algorithm| Ring { algorithm, n, l: l as u64, demon }.into());
    report.into_iter().chain(variant()).find(is_of)
}

/// Reads expressions over one variable on each of n machines, modulo k.
struct Reader {
    n: usize,
    k: i64,
}

/// A constant, and the coefficient of each variable that has one.
type Linear = (i64, BTreeMap<usize, i64>);

impl Reader {
    /// The two variables whose difference is the gap of `machine`. Machine 0's is the total of all
    /// the others', so its order is the reverse.
    fn ends(&self, machine: usize) -> (usize, usize) {
        if machine == 0 { (0, self.n - 1) } else { (machine - 1, machine) }
    }

    /// The machine whose gap `expr` is. With two machines, that of machine 1 is also machine 0's.
    fn gap_of(&self, expr: &Expr) -> Option<usize> {
        let (constant, terms) = self.residue(expr)?;
        let [(first, 1), (second, -1)] = Vec::from_iter(terms)[..] else { return None };
        let machine = [second, 0].into_iter().find(|&it| self.ends(it) == (first, second));
        machine.filter(|_| self.reduce(constant) == 0)
    }

    fn form(&self, machine: usize, action: &Action) -> Option<(Span, Effect)> {
        let (high, low) = self.ends(machine);
        let is_gap = |expr: &Expr| self.gap_of(expr).is_some_and(|it| self.ends(it) == (high, low));
        let guard = match &action.guard {
            Expr::Binary(BinaryOp::Ne, sides)
                if [[high, low], [low, high]].map(|it| it.map(Expr::Var)).contains(sides) =>
            {
                (1, None)
            }
            guard => span(guard, &is_gap)?,
        };
        let [(_, value)] = Vec::from_iter(action.assignments())[..] else { return None };
        let (constant, terms) = self.residue(value)?;
        let amount = if machine == 0 { constant } else { -constant };
        match Vec::from_iter(terms)[..] {
            [(own, 1)] if own == machine => Some((guard, Effect::Add(amount))),
            [(other, 1)] if other == high || other == low => Some((guard, Effect::Set(amount))),
            _ => None,
        }
    }

    /// The forms that some gap enables, with their amounts as residues.
    fn reduced(&self, forms: Vec<(Span, Effect)>) -> BTreeSet<(Span, Effect)> {
        let enabled = forms.into_iter().filter(|((low, high), _)| high.is_none_or(|it| *low <= it));
        let reduced = enabled.map(|(guard, effect)| match effect {
            Effect::Set(amount) => (guard, Effect::Set(self.reduce(amount))),
            Effect::Add(amount) => (guard, Effect::Add(self.reduce(amount))),
        });
        reduced.collect()
    }

    fn reduce(&self, amount: i64) -> i64 {
        if self.k == ANY_MODULUS { amount } else { amount.rem_euclid(self.k) }
    }

    /// What `expr` is congruent to, if it also lies in `0..k`.
    fn residue(&self, expr: &Expr) -> Option<Linear> {
        let mut sum = Linear::default();
        matches!(expr, Expr::Var(_) | Expr::Binary(BinaryOp::Mod, _))
            .then(|| self.add(expr, 1, &mut sum))??;
        sum.1.retain(|_, coefficient| *coefficient != 0);
        Some(sum)
    }

    fn add(&self, expr: &Expr, sign: i64, sum: &mut Linear) -> Option<()> {
        match expr {
            Expr::Int(value) if value.unsigned_abs() <= MAX_CONSTANT => sum.0 += sign * value,
            Expr::Var(variable) => *sum.1.entry(*variable).or_default() += sign,
            Expr::Unary(UnaryOp::Neg, operand) => self.add(operand, -sign, sum)?,
            Expr::Binary(op, sides) => {
                self.add(&sides[0], sign, sum)?;
                match op {
                    BinaryOp::Add => self.add(&sides[1], sign, sum)?,
                    BinaryOp::Sub => self.add(&sides[1], -sign, sum)?,
                    BinaryOp::Mod if sides[1] == Expr::Int(self.k) => {}
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// The values of a subject, which is never negative, for which `condition` holds.
fn span(condition: &Expr, is_subject: &impl Fn(&Expr) -> bool) -> Option<Span> {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let Expr::Binary(op, sides) = condition else { return None };
    let (op, bound) = match (*op, &**sides) {
        (op, [subject, Expr::Int(bound)]) if is_subject(subject) => (op, *bound),
        (op, [Expr::Int(bound), subject]) if is_subject(subject) => {
            let mirrored =
                [(Lt, Gt), (Gt, Lt), (Le, Ge), (Ge, Le)].into_iter().find(|it| it.0 == op);
            (mirrored.map_or(op, |it| it.1), *bound)
        }
        _ => return None,
    };
    match op {
        _ if bound.unsigned_abs() > MAX_CONSTANT => None,
        Lt => Some((0, Some(bound - 1))),
        Le => Some((0, Some(bound))),
        Gt => Some(((bound + 1).max(0), None)),
        Ge => Some((bound.max(0), None)),
        Eq => Some((bound.max(0), Some(bound))),
        Ne if bound == 0 => Some((1, None)),
        _ => None,
    }
}

/// The machine of which `expr` says that it is privileged.
fn privileged(expr: &Expr) -> Option<usize> {
    let Expr::Binary(BinaryOp::Gt, sides) = expr else { return None };
    if let [Expr::Enabled(machine), Expr::Int(0)] = **sides { Some(machine) } else { None }
}

/// Whether `sum` has exactly one term for each of `machines`, in any order.
fn is_sum_over(
    sum: &Expr,
    machines: std::ops::Range<usize>,
    machine_of: impl Fn(&Expr) -> Option<usize>,
) -> bool {
    let mut found: Vec<Option<usize>> = match sum {
        Expr::Fold(FoldOp::Sum, terms) => terms
            .iter()
            .map(|(when, term)| machine_of(term).filter(|_| *when == Expr::TRUE))
            .collect(),
        single => vec![machine_of(single)],
    };
    found.sort_unstable();
    found.into_iter().eq(machines.map(Some))
}
