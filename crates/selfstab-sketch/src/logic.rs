//! What holds in one state, in a logic of three values: true, false, and not known.
//!
//! Invariant: whatever is said to be known holds of every protocol that agrees with the knowledge, unless that
//! protocol has an error of evaluation there. An expression is given an interval that has all its possible values.

use selfstab_state::{BinaryOp, Expr, FoldOp, Interval, UnaryOp};

use crate::instance::{Instance, Move};
use crate::table::{Knowledge, Table};

const ANY: Interval = Interval { low: i64::MIN, high: i64::MAX };

/// A state, as far as it is known.
#[derive(Clone)]
pub struct Situation<'a> {
    instance: &'a Instance,
    /// The value of each variable, and then of each marker.
    pub values: Vec<Option<i64>>,
    /// A machine that is known to be privileged, whatever those values tell.
    pub(crate) privileged: Option<usize>,
    /// For a claim about a step: the state after it, and a bit for each mover.
    step: (&'a [i64], u64),
}

/// What the conditions of the file say of a state. A flag or a bit is set only where that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Whether the condition of `legal` holds.
    pub legal: Option<bool>,
    /// Whether that of `start` does.
    pub start: Option<bool>,
    /// That it meets `assume`.
    pub is_assumed: bool,
    /// That it breaks `safe`.
    pub is_unsafe: bool,
    /// That it breaks `invariant`.
    pub breaks_invariant: bool,
    /// The `leads to` whose triggers it meets.
    pub triggers: u64,
    /// Those whose replies it does not meet.
    pub waiting: u64,
}

fn interval(truth: Option<bool>) -> Interval {
    truth.map_or(Interval::BOOLEAN, |truth| Interval::point(truth.into()))
}

fn truth(Interval { low, high }: Interval) -> Option<bool> {
    if low > 0 || high < 0 { Some(true) } else { (low == high).then_some(false) }
}

impl<'a> Situation<'a> {
    /// Nothing is known.
    pub fn blank(instance: &'a Instance) -> Self {
        let values = vec![None; instance.protocol.variables().len()];
        Self { instance, values, privileged: None, step: (&[], 0) }
    }

    /// `state` is known, and no marker.
    pub fn of(instance: &'a Instance, state: &[i64]) -> Self {
        let mut situation = Self::blank(instance);
        situation.values.iter_mut().zip(state).for_each(|(own, &value)| *own = Some(value));
        situation
    }

    /// `state` is known, and what `knowledge` tells of the markers.
    pub fn new(
        instance: &'a Instance,
        tables: &[Table],
        knowledge: &Knowledge,
        state: &[i64],
    ) -> Self {
        let mut situation = Self::of(instance, state);
        for site in &instance.sites {
            let enabled = tables[site.table].enabled(site.view(state));
            situation.values[site.hole.marker] = knowledge.of(enabled).map(i64::from);
        }
        situation
    }

    /// Whether `condition` holds.
    pub fn holds(&self, condition: &Expr) -> Option<bool> {
        truth(self.value(condition))
    }

    /// Whether the guard of this `action` of `machine` holds.
    pub fn is_enabled(&self, machine: usize, action: usize) -> Option<bool> {
        self.holds(&self.instance.protocol.machines()[machine].actions[action].guard)
    }

    /// What the conditions say.
    pub fn facts(&self) -> Facts {
        let (goal, mut triggers, mut waiting) = (self.instance.protocol.goal(), 0, 0);
        for (bit, response) in goal.responses.iter().enumerate() {
            triggers |= u64::from(self.holds(&response.trigger) == Some(true)) << bit;
            waiting |= u64::from(self.holds(&response.reply) == Some(false)) << bit;
        }
        Facts {
            legal: self.holds(&goal.legal),
            start: self.holds(goal.start_under(self.instance.notion)),
            is_assumed: self.holds(&goal.assume) == Some(true),
            is_unsafe: self.holds(&goal.safe) == Some(false),
            breaks_invariant: self.holds(&goal.invariant) == Some(false),
            triggers,
            waiting,
        }
    }

    /// The duties of `machine` that may be enabled.
    pub fn duties(&self, machine: usize) -> u64 {
        let pays = self.instance.pays[machine].iter().enumerate();
        let possible = pays.filter(|&(action, _)| self.is_enabled(machine, action) != Some(false));
        possible.fold(0, |duties, (_, pays)| duties | pays)
    }

    /// Whether a step to `next` that `pays` these duties is known to break `safe step`, and `invariant step`.
    pub fn step_breaks(&self, next: &[i64], pays: u64) -> [bool; 2] {
        self.instance.protocol.goal().step_conditions().map(|claim| {
            *claim != Expr::TRUE
                && Situation { step: (next, pays), ..self.clone() }.holds(claim) == Some(false)
        })
    }

    /// Whether a move of the right shape is known to be possible in `state`, which is this situation's.
    pub(crate) fn allows(
        &self,
        (tables, knowledge): (&[Table], &Knowledge),
        state: &[i64],
        &Move(machine, action, ref values): &Move,
    ) -> bool {
        self.is_enabled(machine, action) == Some(true)
            && match self.instance.site(machine, action) {
                Some(site) => {
                    let offers = tables[site.table].offers(site.view(state));
                    knowledge.of(offers[site.number(values)]) == Some(true)
                }
                None => self.assigned(machine, action, state).as_ref() == Some(values),
            }
    }

    /// The moves of `machine` in `state`, which is this situation's, if they are all known.
    pub fn moves(
        &self,
        (tables, knowledge): (&[Table], &Knowledge),
        state: &[i64],
        machine: usize,
    ) -> Option<Vec<Move>> {
        let mut moves = Vec::new();
        for action in 0..self.instance.pays[machine].len() {
            match self.instance.site(machine, action) {
                _ if !self.is_enabled(machine, action)? => {}
                None => moves.push(Move(machine, action, self.assigned(machine, action, state)?)),
                Some(site) => {
                    let offers = tables[site.table].offers(site.view(state));
                    for (number, &offer) in offers.iter().enumerate() {
                        moves.extend(knowledge.of(offer)?.then(|| site.move_numbered(number)));
                    }
                }
            }
        }
        Some(moves)
    }

    /// What a known rule writes in `state`, unless that is an error.
    fn assigned(&self, machine: usize, action: usize, state: &[i64]) -> Option<Vec<i64>> {
        let protocol = &self.instance.protocol;
        let values = protocol.machines()[machine].actions[action].assignments();
        let value = |(variable, expr): &(usize, Expr)| {
            protocol.eval(expr, state).ok().filter(|&new| protocol.domain(*variable).contains(new))
        };
        values.map(value).collect()
    }

    fn value(&self, expr: &Expr) -> Interval {
        match expr {
            Expr::Int(value) => Interval::point(*value),
            Expr::Var(variable) => {
                self.values[*variable].map(Interval::point).unwrap_or_else(|| {
                    let domain = self.instance.protocol.domain(*variable);
                    Interval { low: domain.min(), high: domain.max() }
                })
            }
            Expr::Next(variable) => Interval::point(self.step.0[*variable]),
            Expr::Moved(machine) => Interval::point((self.step.1 >> machine & 1) as i64),
            Expr::Unary(UnaryOp::Not, operand) => interval(self.holds(operand).map(|is| !is)),
            Expr::Unary(op, operand) => match self.value(operand) {
                Interval { low, high } if low == high => op.apply(low).map_or(ANY, Interval::point),
                wide => wide.unary(*op),
            },
            Expr::Binary(op, sides) => binary(*op, self.value(&sides[0]), self.value(&sides[1])),
            Expr::If(parts) => match self.holds(&parts[0]) {
                Some(holds) => self.value(&parts[if holds { 1 } else { 2 }]),
                None => self.value(&parts[1]).hull(self.value(&parts[2])),
            },
            Expr::Fold(op, terms) => self.fold(*op, terms),
            Expr::Enabled(machine) => {
                // An unknown counts once. That is exact where a view has one move at most, as it has in any
                // file that asks for more than whether this is 0.
                let mut count = Interval::point(0);
                for action in 0..self.instance.pays[*machine].len() {
                    let one = interval(self.is_enabled(*machine, action));
                    count = Interval { low: count.low + one.low, high: count.high + one.high };
                }
                let least = i64::from(self.privileged == Some(*machine));
                Interval { low: count.low.max(least), high: count.high.max(least) }
            }
            Expr::Fail(_) => ANY,
        }
    }

    fn fold(&self, op: FoldOp, terms: &[(Expr, Expr)]) -> Interval {
        let start = match op {
            FoldOp::Min => i64::MAX,
            FoldOp::Max => i64::MIN,
            FoldOp::Sum | FoldOp::Any => 0,
            FoldOp::All => 1,
        };
        let mut so_far = Interval::point(start);
        for (condition, term) in terms {
            let counts = if *condition == Expr::TRUE { Some(true) } else { self.holds(condition) };
            if counts == Some(false) {
                continue;
            }
            let (mut value, combine): (_, fn(i64, i64) -> i64) = match op {
                FoldOp::Sum => (self.value(term), i64::saturating_add),
                FoldOp::Min => (self.value(term), i64::min),
                FoldOp::Max => (self.value(term), i64::max),
                FoldOp::All => (interval(self.holds(term)), i64::min),
                FoldOp::Any => (interval(self.holds(term)), i64::max),
            };
            if counts.is_none() {
                value = value.hull(Interval::point(start));
            }
            so_far.low = combine(so_far.low, value.low);
            so_far.high = combine(so_far.high, value.high);
            if so_far.low == so_far.high && op.is_settled(Some(so_far.low)) {
                break;
            }
        }
        so_far
    }
}

fn binary(op: BinaryOp, left: Interval, right: Interval) -> Interval {
    if left.low == left.high && right.low == right.high {
        return op.apply(left.low, right.low).map_or(ANY, Interval::point);
    }
    let is_less = |left: Interval, right: Interval| {
        if left.high < right.low { Some(true) } else { (left.low >= right.high).then_some(false) }
    };
    let are_apart = left.high < right.low || right.high < left.low;
    interval(match op {
        BinaryOp::Eq | BinaryOp::Ne => are_apart.then_some(op == BinaryOp::Ne),
        BinaryOp::Lt => is_less(left, right),
        BinaryOp::Gt => is_less(right, left),
        BinaryOp::Ge => is_less(left, right).map(|is| !is),
        BinaryOp::Le => is_less(right, left).map(|is| !is),
        _ => return left.binary(op, right),
    })
}
