//! Confirms that rules are a variant of the report's, however they are written, by trying each machine on each gap.
//!
//! docs/methods/window.md says what a variant is.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Limit};
use selfstab_lang::{Params, catalogue};
use selfstab_state::{Action, Expr, Protocol, Shift};

use crate::VerifyError;
use crate::window::ReportRing;

/// The most that k may be.
const MAX_GAPS: i64 = 1 << 26;

/// `ring`, if `protocol` is a variant of it with `k` states.
pub(crate) fn confirm(
    protocol: &Protocol,
    mut ring: ReportRing,
    k: i64,
    budget: &Budget,
) -> Result<Option<ReportRing>, VerifyError> {
    let (n, l, keeps) = (ring.n, ring.l as i64, ring.keeps as i64);
    if !has_frame(protocol, ring, k) {
        return Ok(None);
    } else if k > MAX_GAPS {
        return Err(
            Limit::Size("a lemma for rules other than the report's needs k up to 2²⁶").into()
        );
    }
    // By the shift, one of two neighbours may as well be 0.
    let mut state = vec![0; n];
    let actions = |machine: usize| &protocol.machines()[machine].actions;
    for machine in (0..n).filter(|&it| it < 2 || !all_pairs(actions(it - 1), actions(it), repeats))
    {
        let varied = machine.saturating_sub(1);
        for gap in 0..k {
            if gap % 4096 == 0 {
                budget.poll()?;
            }
            state[varied] = gap;
            let after = BTreeSet::from_iter(
                protocol.choices(machine, &state)?.iter().map(|it| it.values[0]),
            );
            // The report's machines keep any of these; machine 0 of the privileges that it could issue.
            let (top, room) = if machine == 0 { (l, l - gap) } else { (gap, gap) };
            if after.iter().rev().copied().eq((0..room.min(keeps + 1)).map(|kept| top - kept)) {
                continue;
            }
            let raises =
                after.iter().all(|&it| gap < it && it <= l) && (gap > 0 || !after.is_empty());
            if machine > 0 || !raises {
                return Ok(None);
            }
            ring.is_variant = true;
        }
        state[varied] = 0;
    }
    Ok(Some(ring))
}

/// Whether all but the rules is as in the report, and those depend only on the gap to the predecessor.
fn has_frame(protocol: &Protocol, ReportRing { n, l, .. }: ReportRing, k: i64) -> bool {
    let params = Params::from([("n".into(), n as i64), ("l".into(), l as i64), ("k".into(), k)]);
    let report = catalogue::find("alg2").and_then(|it| it.program().instantiate(&params).ok());
    let is_same = |report: Protocol| {
        report.goal() == protocol.goal()
            && report.domains().eq(protocol.domains())
            && report.machines().iter().zip(protocol.machines()).all(|(report, own)| {
                (&report.owns, &report.reads, &report.writes)
                    == (&own.owns, &own.reads, &own.writes)
            })
    };
    let shifts_all =
        |shift: Shift| shift.modulus() == k as u64 && (0..n).all(|it| shift.includes(protocol, it));
    report.is_some_and(is_same) && Shift::evident(protocol).is_some_and(shifts_all)
}

/// Whether `next` is `action` for the next machine. Each writes only its own variable.
fn repeats(action: &Action, next: &Action) -> bool {
    let ([outcome], [next_outcome]) = (&action.outcomes[..], &next.outcomes[..]) else {
        return false;
    };
    is_moved_on(&action.guard, &next.guard)
        && all_pairs(&outcome.assignments, &next_outcome.assignments, |one, next| {
            is_moved_on(&one.1, &next.1)
        })
}

/// Whether `next` is surely `expr`, with each variable replaced by the next.
fn is_moved_on(expr: &Expr, next: &Expr) -> bool {
    match (expr, next) {
        (Expr::Int(_), _) => expr == next,
        (Expr::Var(one), Expr::Var(next)) => one + 1 == *next,
        (Expr::Unary(op, one), Expr::Unary(next_op, next)) => {
            op == next_op && is_moved_on(one, next)
        }
        (Expr::Binary(op, one), Expr::Binary(next_op, next)) => {
            op == next_op && all_pairs(&one[..], &next[..], is_moved_on)
        }
        _ => false,
    }
}

fn all_pairs<T>(one: &[T], other: &[T], holds: impl Fn(&T, &T) -> bool) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| holds(one, other))
}
