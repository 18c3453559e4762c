//! A randomized backtracking search for a state that meets `assume` and `start`.
//!
//! The conditions are split at their outer `and`s and `all`s into *clauses*. Clauses that are joined by
//! common variables form a *group*, and each group is solved alone. A variable has a range, which a decision
//! narrows to one value, or to what lies below or above it. The clauses then trim the other ranges, or
//! refute the decision. A search that meets too many dead ends starts again, in another order and with
//! more patience, so it is complete but for its limit on work.

use std::cmp::Reverse;
use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rand::Rng;
use rand::seq::SliceRandom;
use selfstab_base::{Budget, Limit};
use selfstab_state::{Domain, Expr, FoldOp, Interval, Protocol};

use super::ranges::Ranges;

/// The search for one state gives up when it has evaluated about this many terms.
const MOST_TERMS: u64 = 500_000_000;

/// A clause with more variables only refutes, since trimming would cost more than it saves.
const MOST_TRIMMED: usize = 8;

/// How a search ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Found,
    Impossible,
    GaveUp,
}

/// `condition implies term`.
struct Clause<'a> {
    condition: &'a Expr,
    term: &'a Expr,
    variables: Vec<usize>,
    size: u64,
}

/// The least and the greatest position in its domain that a variable may still have.
type Span = (u64, u64);

pub(super) struct Search<'a> {
    protocol: &'a Protocol,
    domains: Vec<Domain>,
    clauses: Vec<Clause<'a>>,
    /// The clauses of each group.
    groups: Vec<Vec<usize>>,
    /// The clauses that read each variable.
    readers: Vec<Vec<usize>>,
    spans: Vec<Span>,
    /// The values at the ends of each span.
    ranges: Vec<Interval>,
    /// The value at the lower end of each span.
    state: Vec<i64>,
    /// Each narrowed variable, with the span that it had before.
    trail: Vec<(usize, Span)>,
    is_waiting: Vec<bool>,
    /// How many dead ends each variable has had a part in.
    blame: Vec<u64>,
    terms: u64,
}

impl<'a> Search<'a> {
    pub fn new(protocol: &'a Protocol) -> Self {
        let count = protocol.variables().len();
        let mut clauses = Vec::new();
        for condition in [&protocol.goal().assume, &protocol.goal().start] {
            split(protocol, &Expr::TRUE, condition, &mut clauses);
        }
        let (mut readers, mut joined) = (vec![Vec::new(); count], UnionFind::new(count));
        for (index, Clause { variables, .. }) in clauses.iter().enumerate() {
            for &variable in variables {
                readers[variable].push(index);
                joined.union(variables[0], variable);
            }
        }
        let group =
            |&clause: &usize| clauses[clause].variables.first().map(|&first| joined.find(first));
        let groups = (0..clauses.len()).into_group_map_by(group).into_values().sorted().collect();
        Self {
            protocol,
            domains: protocol.domains().map(|domain| domain.starts().clone()).collect(),
            is_waiting: vec![false; clauses.len()],
            clauses,
            groups,
            readers,
            spans: vec![(0, 0); count],
            ranges: vec![Interval::BOOLEAN; count],
            state: vec![0; count],
            trail: Vec::new(),
            blame: vec![0; count],
            terms: 0,
        }
    }

    /// Gives new values to the variables of each group that `state` breaks.
    pub fn repair(
        &mut self,
        state: &mut [i64],
        random: &mut impl Rng,
        budget: &Budget,
    ) -> Result<Outcome, Limit> {
        self.terms = 0;
        self.blame.fill(0);
        for group in self.groups.clone() {
            if group.iter().all(|&clause| self.clauses[clause].holds(self.protocol, state)) {
                continue;
            }
            let variables = group.iter().flat_map(|&clause| &self.clauses[clause].variables);
            let variables = variables.copied().sorted().dedup().collect_vec();
            let outcome = self.solve(&group, &variables, random, budget)?;
            if outcome != Outcome::Found {
                return Ok(outcome);
            }
            variables.iter().for_each(|&variable| state[variable] = self.state[variable]);
        }
        Ok(Outcome::Found)
    }

    /// A random order of the variables gives varied states, and later puts the troublesome ones first.
    /// Their own order keeps neighbours together, which suits conditions along a ring. The two take turns.
    fn solve(
        &mut self,
        group: &[usize],
        variables: &[usize],
        random: &mut impl Rng,
        budget: &Budget,
    ) -> Result<Outcome, Limit> {
        for &variable in variables {
            self.set(variable, (0, self.domains[variable].size() - 1));
        }
        if !self.propagate(group.iter().copied().collect(), budget)? {
            return Ok(Outcome::Impossible);
        }
        self.trail.clear();
        let mut patience = 8 * variables.len() as u64 + 100;
        for attempt in 0.. {
            let mut order = variables.to_vec();
            if attempt % 2 == 0 {
                order.shuffle(random);
                order.sort_by_key(|&variable| Reverse(self.blame[variable]));
            }
            match self.descend(&order, patience, random, budget)? {
                Outcome::GaveUp if self.terms < MOST_TERMS => self.undo(0),
                outcome => return Ok(outcome),
            }
            patience += patience / 4;
        }
        Ok(Outcome::GaveUp)
    }

    /// Decides the variables in this `order`, until it has met `patience` dead ends.
    fn descend(
        &mut self,
        order: &[usize],
        mut patience: u64,
        random: &mut impl Rng,
        budget: &Budget,
    ) -> Result<Outcome, Limit> {
        // Each is a place in the order, a span for its variable, and the length of the trail before it.
        let mut untried: Vec<(usize, Span, usize)> = Vec::new();
        let mut from = 0;
        while let Some(place) = (from..order.len()).find(|&place| !self.is_fixed(order[place])) {
            let (low, high) = self.spans[order[place]];
            let chosen = random.random_range(low..=high);
            let below = (low < chosen).then(|| (low, chosen - 1));
            let mut sides = [below, (chosen < high).then_some((chosen + 1, high))];
            sides.shuffle(random);
            let spans = sides.into_iter().flatten().chain([(chosen, chosen)]);
            untried.extend(spans.map(|span| (place, span, self.trail.len())));
            from = loop {
                let Some((place, span, trail)) = untried.pop() else {
                    return Ok(Outcome::Impossible);
                };
                self.undo(trail);
                let mut waiting = VecDeque::new();
                self.narrow(order[place], span, &mut waiting);
                if self.propagate(waiting, budget)? {
                    break place;
                } else if patience == 0 || self.terms >= MOST_TERMS {
                    return Ok(Outcome::GaveUp);
                }
                patience -= 1;
            };
        }
        Ok(Outcome::Found)
    }

    /// Lets the `waiting` clauses trim ranges, and wakes others as they do. False is a dead end.
    fn propagate(&mut self, mut waiting: VecDeque<usize>, budget: &Budget) -> Result<bool, Limit> {
        let (mut is_possible, mut polled) = (budget.poll().map(|()| true), self.terms);
        while let Some(clause) = waiting.pop_front() {
            self.is_waiting[clause] = false;
            if is_possible != Ok(true) {
                continue;
            }
            let count = self.clauses[clause].variables.len();
            if self.is_refuted(clause) {
                is_possible = Ok(false);
            } else if count <= MOST_TRIMMED && self.terms < MOST_TERMS {
                let mut trim = |place: usize| {
                    self.trim(clause, self.clauses[clause].variables[place], &mut waiting)
                };
                is_possible = Ok((0..count).all(&mut trim));
            }
            if is_possible == Ok(false) {
                self.clauses[clause].variables.iter().for_each(|&each| self.blame[each] += 1);
            } else if self.terms > polled + (1 << 20) {
                (is_possible, polled) = (budget.poll().map(|()| true), self.terms);
            }
        }
        is_possible
    }

    /// Cuts from both ends of the span of `variable` what `clause` refutes. False if nothing is left.
    fn trim(&mut self, clause: usize, variable: usize, waiting: &mut VecDeque<usize>) -> bool {
        let whole @ (mut low, mut high) = self.spans[variable];
        if low == high {
            return true;
        }
        for is_lower_end in [true, false] {
            // The cut doubles while it succeeds, and then halves, so a long one takes few trials.
            let (mut length, mut grows) = (1, true);
            while length > 0 {
                let reach = (length - 1).min(high - low);
                let cut = if is_lower_end { (low, low + reach) } else { (high - reach, high) };
                self.set(variable, cut);
                if !self.is_refuted(clause) {
                    grows = false;
                } else if cut == (low, high) {
                    self.set(variable, whole);
                    return false;
                } else if is_lower_end {
                    low = cut.1 + 1;
                } else {
                    high = cut.0 - 1;
                }
                length = if grows { length * 2 } else { length / 2 };
            }
        }
        self.set(variable, whole);
        if (low, high) != whole {
            self.narrow(variable, (low, high), waiting);
        }
        true
    }

    fn is_refuted(&mut self, clause: usize) -> bool {
        self.terms += self.clauses[clause].size;
        let clause = &self.clauses[clause];
        if clause.variables.iter().all(|&variable| self.is_fixed(variable)) {
            return !clause.holds(self.protocol, &self.state);
        }
        let ranges = Ranges { protocol: self.protocol, of: &self.ranges };
        ranges.confirm(clause.condition) && ranges.refute(clause.term)
    }

    fn is_fixed(&self, variable: usize) -> bool {
        self.spans[variable].0 == self.spans[variable].1
    }

    fn narrow(&mut self, variable: usize, span: Span, waiting: &mut VecDeque<usize>) {
        self.trail.push((variable, self.spans[variable]));
        self.set(variable, span);
        for &clause in &self.readers[variable] {
            if !std::mem::replace(&mut self.is_waiting[clause], true) {
                waiting.push_back(clause);
            }
        }
    }

    fn undo(&mut self, length: usize) {
        for (variable, span) in self.trail.split_off(length).into_iter().rev() {
            self.set(variable, span);
        }
    }

    fn set(&mut self, variable: usize, span: Span) {
        let [low, high] = [span.0, span.1].map(|position| self.domains[variable].value(position));
        self.spans[variable] = span;
        self.ranges[variable] = Interval { low, high };
        self.state[variable] = low;
    }
}

impl Clause<'_> {
    /// A state in which the clause faults is no start.
    fn holds(&self, protocol: &Protocol, state: &[i64]) -> bool {
        protocol.eval(self.condition, state).is_ok_and(|applies| {
            applies == 0 || protocol.eval(self.term, state).is_ok_and(|value| value != 0)
        })
    }
}

/// Adds the clauses of `condition implies term`.
fn split<'a>(
    protocol: &Protocol,
    condition: &'a Expr,
    term: &'a Expr,
    clauses: &mut Vec<Clause<'a>>,
) {
    if let (Expr::Int(1), Expr::Fold(FoldOp::All, parts)) = (condition, term) {
        return parts
            .iter()
            .for_each(|(condition, term)| split(protocol, condition, term, clauses));
    }
    let (mut variables, mut size, mut unread) = (Vec::new(), 0, vec![condition, term]);
    while let Some(expr) = unread.pop() {
        expr.visit(&mut |part| {
            size += 1;
            match part {
                Expr::Var(variable) => variables.push(*variable),
                Expr::Enabled(machine) => {
                    let actions = &protocol.machines()[*machine].actions;
                    unread.extend(actions.iter().map(|action| &action.guard));
                }
                _ => {}
            }
        });
    }
    let variables = variables.into_iter().sorted().dedup().collect();
    clauses.push(Clause { condition, term, variables, size });
}
