//! Random files with one variable on a ring, which this module can also run by itself on the integers.

use std::fmt;

use itertools::Itertools;
use rand::prelude::*;

/// A number, as one machine computes it.
#[derive(Clone)]
pub enum Term {
    Number(i64),
    /// The value of the machine so many places on.
    Value(i64),
    Operation(&'static str, Box<[Term; 2]>),
}

impl Term {
    fn of(operator: &'static str, left: Self, right: Self) -> Self {
        Self::Operation(operator, Box::new([left, right]))
    }

    /// Its value for `machine`, unless it divides by zero.
    pub fn eval(&self, machine: usize, state: &[i64]) -> Option<i64> {
        let (operator, [left, right]) = match self {
            Self::Number(number) => return Some(*number),
            Self::Value(by) => {
                return Some(state[(machine as i64 + by).rem_euclid(state.len() as i64) as usize]);
            }
            Self::Operation(operator, sides) => (*operator, &**sides),
        };
        let left = left.eval(machine, state)?;
        if operator == "and" && left == 0 {
            return Some(0);
        }
        let right = right.eval(machine, state)?;
        Some(match operator {
            "+" => left + right,
            "min" => left.min(right),
            "max" => left.max(right),
            "div" => (right != 0).then(|| (left as f64 / right as f64).floor() as i64)?,
            "<" => (left < right).into(),
            "<=" => (left <= right).into(),
            "==" => (left == right).into(),
            "!=" => (left != right).into(),
            _ => right,
        })
    }

    /// A number that gains whatever all values gain, if it is to be `shifting`.
    fn number(random: &mut impl Rng, shifting: bool) -> Self {
        let (value, other) =
            (Self::Value(random.random_range(-1..=1)), Self::Value(random.random_range(-1..=1)));
        let plain = match random.random_range(0..if shifting { 12 } else { 16 }) {
            0 => Self::of("div", Self::of("+", value, other), Self::Number(2)),
            1..5 => Self::of(["min", "max"][random.random_range(0..2)], value, other),
            5..12 => value,
            12 => Self::of("div", Self::Number(4), value),
            _ => Self::Number(random.random_range(0..5)),
        };
        match [0, 0, 0, 1, 1, 2, -1][random.random_range(0..7)] {
            0 => plain,
            more => Self::of("+", plain, Self::Number(more)),
        }
    }

    fn condition(random: &mut impl Rng, shifting: bool) -> Self {
        let operator = ["<", "<", "<=", "<=", "==", "!="][random.random_range(0..6)];
        let first = Self::of(operator, Self::Value(0), Self::number(random, shifting));
        if random.random_ratio(1, 3) {
            Self::of("and", first, Self::condition(random, shifting))
        } else {
            first
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "({number})"),
            Self::Value(by) => write!(out, "x[i + ({by})]"),
            Self::Operation(name @ ("min" | "max"), sides) => {
                write!(out, "{name}({}, {})", sides[0], sides[1])
            }
            Self::Operation(operator, sides) => {
                write!(out, "({} {operator} {})", sides[0], sides[1])
            }
        }
    }
}

pub struct File {
    pub machines: usize,
    /// The least and the greatest value, where there is one.
    pub domain: [Option<i64>; 2],
    pub starts: [i64; 2],
    /// Whether adding a number to every value is a symmetry, by the way in which it is made.
    pub is_shifting: bool,
    /// The guards and new values of machine 0, and those of the others.
    pub rules: [Vec<(Term, Term)>; 2],
    /// These hold of a state if they do for every machine. Without the first, the terminal states are legal.
    pub legal: Option<Term>,
    pub safe: Option<Term>,
    pub invariant: Option<Term>,
    pub always: bool,
    pub liveness: &'static str,
}

impl File {
    pub fn random(random: &mut impl Rng) -> Self {
        let shifting = random.random_ratio(2, 5);
        let domain = match random.random_range(0..5) {
            _ if shifting => [None, None],
            0 => [Some(0), Some(5)],
            1 | 2 => [Some(0), None],
            _ => [None, None],
        };
        let low = random.random_range(domain[0].unwrap_or(-1)..=1);
        let mut rule = || {
            let value = Term::number(random, shifting);
            let guard = match random.random_range(0..5) {
                0 => Term::of("!=", Term::Value(0), value.clone()),
                1 => Term::of("<", Term::Value(0), value.clone()),
                _ => Term::of(
                    "and",
                    Term::condition(random, shifting),
                    Term::of("!=", Term::Value(0), value.clone()),
                ),
            };
            (guard, value)
        };
        let mut rules = [vec![rule(), rule()], vec![rule(), rule()]];
        rules.iter_mut().for_each(|own| own.truncate(random.random_range(1..=2)));
        let [mut legal, safe, invariant] = [2, 6, 8].map(|rarity| {
            random.random_ratio(1, rarity).then(|| Term::condition(random, shifting))
        });
        // Few random rules run on for ever and stabilize. These clocks do, since none overtakes its successor by much.
        if shifting && random.random_ratio(1, 3) {
            let next = |more| Term::of("+", Term::Value(1), Term::Number(more));
            let tick = (Term::of("<=", Term::Value(0), Term::Value(1)), next(1));
            rules = [vec![tick.clone()], vec![tick]];
            legal = Some(Term::of("<=", Term::Value(0), next(random.random_range(1..=3))));
        }
        Self {
            machines: random.random_range(2..=3),
            domain,
            starts: [low, low + random.random_range(0..=2)],
            is_shifting: shifting,
            rules,
            always: legal.is_some() && random.random_ratio(1, 3),
            legal,
            safe,
            invariant,
            liveness: ["", "", "silent", "live every machine"][random.random_range(0..4)],
        }
    }

    /// Its text, with or without a `from`.
    pub fn text(&self, has_from: bool) -> String {
        let domain = match self.domain {
            [Some(low), high] => format!("{low}..{}", high.iter().format("")),
            _ => "int".to_owned(),
        };
        let from = if has_from {
            format!("from {}..{}", self.starts[0], self.starts[1])
        } else {
            String::new()
        };
        let [first, others] = self.rules.each_ref().map(|rules| {
            rules.iter().map(|(guard, value)| format!("{guard} -> x[i] := {value}\n")).join("")
        });
        let (n, all) = (self.machines, |term: &Term| format!("all(i in 0..n-1: {term})\n"));
        let line = |keyword: &str, term: &Option<Term>| {
            term.iter().map(|term| format!("{keyword} {}", all(term))).join("")
        };
        format!(
            "param n = {n}\nring n\nvar x in {domain} {from}\nmachine i in {{0}} {{\n{first}}}\n\
             machine i in 1..n-1 {{\n{others}}}\nlegal {} {}{}{}{}\n",
            if self.always { "always" } else { "" },
            self.legal.as_ref().map_or("terminal\n".to_owned(), all),
            line("safe", &self.safe),
            line("invariant", &self.invariant),
            self.liveness,
        )
    }
}
