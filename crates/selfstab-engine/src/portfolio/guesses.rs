//! Ever wider bounds for the unbounded variables of a protocol.
//!
//! A guess lets each of them pass the values of its starts by some *margin*, in the directions in which its rules can
//! take it. The first margin is the number of machines, and each next one is twice the last.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_state::{Bounds, Domain, Expr, Interval, Protocol, Shift, Truncation};

use crate::Problem;

/// With so few starts, a guess without the shift comes first, since only that can count the states that runs reach.
const FEW_STARTS: f64 = (1 << 12) as f64;

pub(super) struct Guess {
    pub bounds: Bounds,
    /// The shift over the integers that it uses.
    pub shift: Option<Shift>,
    /// Whether its margin is of the size of the instance itself, so that to need it is no sign of endless growth.
    pub is_modest: bool,
    /// About how many starts there are, up to that shift.
    pub starts: f64,
}

/// Those for `problem`. The last allows all that fits in 64 bits, or else is the widest that a shift allows.
pub(super) fn guesses(problem: Problem<'_>) -> Vec<Guess> {
    let protocol = problem.protocol;
    let shift = problem.symmetry.then(|| Shift::of_integers(protocol)).flatten();
    let shift = shift.filter(|shift| Truncation::can_shift(protocol, shift));
    let (ranges, machines) = (ranges(protocol), protocol.machines().len() as i64);
    let count: f64 = protocol.domains().map(|domain| domain.starts().size() as f64).product();
    let span = ranges.values().map(|(starts, _)| starts.count() - 1).max().unwrap_or(0) as i64;
    // Differences tend to grow until they meet a number that the rules compare them with.
    let literal = shift.as_ref().map_or(0, |_| largest_literal(protocol));
    let modest = span.saturating_add(literal).saturating_add(machines).saturating_mul(2);

    let guess = |margin: i64, shift: Option<&Shift>| {
        let shifted = shift.map_or(Vec::new(), |shift| shift.names(protocol));
        let (moving, others): (Vec<_>, Vec<_>) =
            ranges.iter().partition(|(name, _)| shifted.contains(name));
        let values = others.into_iter().map(|(name, (starts, [falls, rises]))| {
            let by = |moves: bool| match (moves, margin) {
                (false, _) => 0,
                (true, i64::MAX) => u64::MAX,
                (true, _) => margin as u64,
            };
            let low = starts.low.saturating_sub_unsigned(by(*falls));
            (name.clone(), [low, starts.high.saturating_add_unsigned(by(*rises))])
        });
        let hull = moving.into_iter().map(|(_, (starts, _))| *starts).reduce(Interval::hull);
        Guess {
            bounds: Bounds {
                values: values.collect(),
                spread: hull.map(|hull| margin.saturating_add(hull.high - hull.low)),
                shifted,
            },
            shift: shift.cloned(),
            is_modest: margin <= modest,
            starts: count / hull.map_or(1.0, |hull| hull.count() as f64 / machines as f64).max(1.0),
        }
    };
    let margins = std::iter::successors(Some(machines), |&margin| {
        (margin < i64::MAX).then(|| margin.saturating_mul(2))
    });
    let plain = (shift.is_some() && count <= FEW_STARTS).then(|| guess(machines, None));
    let wider = margins.map(|margin| guess(margin, shift.as_ref()));
    let fitting = wider.take_while(|guess| guess.bounds.spread <= Some(Bounds::MAX_SPREAD));
    plain.into_iter().chain(fitting).dedup_by(|one, next| one.bounds == next.bounds).collect()
}

/// For each unbounded name: an interval of its starts, and whether some rule may take it below that, and above.
fn ranges(protocol: &Protocol) -> BTreeMap<String, (Interval, [bool; 2])> {
    let mut found = BTreeMap::<String, (Interval, [bool; 2])>::new();
    let unbounded = protocol.domains().positions(Domain::is_unbounded).collect_vec();
    let name = |variable: usize| &protocol.declaration(variable).name;
    for &variable in &unbounded {
        let own = Interval::of_numbers(protocol.domain(variable).starts());
        let (all, _) = found.entry(name(variable).clone()).or_insert((own, [false; 2]));
        *all = all.hull(own);
    }
    // A variable that has not been seen to move keeps the values of its starts.
    let mut variables = protocol.variables().to_vec();
    loop {
        for &variable in &unbounded {
            let (starts, [falls, rises]) = found[name(variable)];
            let low = if falls { protocol.domain(variable).min() } else { starts.low };
            variables[variable].domain =
                Domain::wide(low, if rises { i64::MAX } else { starts.high });
        }
        let (before, actions) =
            (found.clone(), protocol.machines().iter().flat_map(|own| &own.actions));
        for (variable, value) in actions.flat_map(|action| action.assignments()) {
            if let Some((starts, [falls, rises])) = found.get_mut(name(*variable)) {
                let values = Interval::of(value, &variables, protocol.machines());
                (*falls, *rises) =
                    (*falls || values.low < starts.low, *rises || values.high > starts.high);
            }
        }
        if found == before {
            return found;
        }
    }
}

/// The size of the largest number in a guard or an assigned value.
fn largest_literal(protocol: &Protocol) -> i64 {
    let mut largest = 0;
    for action in protocol.machines().iter().flat_map(|machine| &machine.actions) {
        for expr in action.assignments().map(|(_, value)| value).chain([&action.guard]) {
            expr.visit(&mut |part| {
                if let Expr::Int(value) = part {
                    largest = value.checked_abs().unwrap_or(0).max(largest);
                }
            });
        }
    }
    largest
}
