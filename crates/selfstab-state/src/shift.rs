//! Shifts: adding one amount to some variables of every machine, modulo their size.
//!
//! A shift is a symmetry when it commutes with every action and keeps every predicate. This file
//! can prove that from the form of the expressions, at any size, by tracking how each value
//! responds. The proof is sound and incomplete: where it fails, nothing is known.
//! A shift of unbounded variables has the modulus 0, and its proof is in `slope.rs`.
//! docs/methods/engines.md ("Symmetry") says why one state may then stand for its orbit.

use std::cmp::Reverse;

use crate::{
    Action, BinaryOp, Domain, Expr, Feature, Features, Interval, Notion, Protocol, State, UnaryOp,
};

/// With more declarations than this, only each alone and all of one size together are candidates.
const MAX_DECLARATIONS_FOR_SUBSETS: usize = 6;

/// Declarations whose variables all have one size, and so can be shifted together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shift {
    pub(crate) declarations: Vec<usize>,
    modulus: u64,
}

impl Shift {
    /// The features for which one state may stand for its orbit.
    #[rustfmt::skip]
    pub const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak, Pseudo, Faults, Always, Start, LeadsTo, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness, Gouda,
            Auxiliary, Unsure, ReadWrite, Byzantine,
        ])
    };

    /// The shift of the variables of these declarations, unless there are none or sizes differ.
    pub fn new(protocol: &Protocol, mut declarations: Vec<usize>) -> Option<Self> {
        declarations.sort_unstable();
        declarations.dedup();
        let shifted = protocol.variables().iter();
        let shifted = shifted.filter(|it| declarations.binary_search(&it.declaration).is_ok());
        let size = |domain: &Domain| if domain.is_unbounded() { 0 } else { domain.size() };
        let mut sizes = shifted.map(|variable| size(&variable.domain));
        let modulus = sizes.next()?;
        let exist = declarations.iter().all(|&it| it < protocol.declarations().len());
        (exist && sizes.all(|size| size == modulus)).then_some(Self { declarations, modulus })
    }

    /// The shifts that are worth testing for symmetry, those with the largest orbits first.
    pub fn candidates(protocol: &Protocol) -> Vec<Self> {
        let all = 0..protocol.declarations().len();
        let size = |of| protocol.declared_by(of).next().map(|it| protocol.domain(it).size());
        let groups: Vec<Vec<usize>> = if all.len() <= MAX_DECLARATIONS_FOR_SUBSETS {
            let members = |subset: usize| all.clone().filter(|it| subset >> it & 1 == 1).collect();
            (1..1 << all.len()).map(members).collect()
        } else {
            let sizes: Vec<_> = all.clone().map(size).collect();
            let peers = |of: usize| all.clone().filter(|&it| sizes[it] == sizes[of]).collect();
            all.clone().flat_map(|declaration| [vec![declaration], peers(declaration)]).collect()
        };
        let shifts = groups.into_iter().filter_map(|group| Self::new(protocol, group));
        let mut shifts: Vec<Self> = shifts.filter(|shift| shift.modulus > 1).collect();
        shifts.sort_by_key(|shift| Reverse(shift.modulus));
        shifts
    }

    /// The first of the candidates that [is evidently](Self::is_evident) a symmetry.
    pub fn evident(protocol: &Protocol) -> Option<Self> {
        Self::candidates(protocol).into_iter().find(|shift| shift.is_evident(protocol))
    }

    /// The names of the shifted variables, in the order of their declarations.
    pub fn names(&self, protocol: &Protocol) -> Vec<String> {
        self.declarations.iter().map(|&it| protocol.declarations()[it].name.clone()).collect()
    }

    /// Whether `variable` is shifted.
    pub fn includes(&self, protocol: &Protocol, variable: usize) -> bool {
        self.declarations.contains(&protocol.variables()[variable].declaration)
    }

    /// The size of each shifted variable, or 0 if they are unbounded.
    pub fn modulus(&self) -> u64 {
        self.modulus
    }

    /// `state` with each shifted variable moved `amount` places up its domain, wrapping round.
    pub fn apply(&self, protocol: &Protocol, state: &[i64], amount: u64) -> State {
        let values = protocol.domains().zip(state).enumerate();
        let shifted = values.map(|(variable, (domain, &value))| match domain.index_of(value) {
            Some(index) if self.includes(protocol, variable) => {
                domain.value((index + amount % self.modulus) % self.modulus)
            }
            _ => value,
        });
        shifted.collect()
    }

    /// Whether the form of `conditions` alone proves that this shift changes none of them.
    pub fn evidently_keeps<'a>(
        &self,
        protocol: &Protocol,
        conditions: impl IntoIterator<Item = &'a Expr>,
    ) -> bool {
        let tracker = Tracker { protocol, shift: self, modulus: self.modulus as i64 };
        let starts_at_zero = protocol.domains().enumerate().all(|(variable, domain)| {
            !self.includes(protocol, variable)
                || (domain.min(), domain.max()) == (0, tracker.modulus - 1)
        });
        starts_at_zero && conditions.into_iter().all(|condition| tracker.is_fixed(condition))
    }

    /// Whether the form of the expressions alone proves this shift a symmetry.
    pub fn is_evident(&self, protocol: &Protocol) -> bool {
        let tracker = Tracker { protocol, shift: self, modulus: self.modulus as i64 };
        let conditions = protocol.goal().conditions().chain(protocol.goal().step_conditions());
        let commutes = |action: &Action| {
            tracker.is_fixed(&action.guard)
                && action.assignments().all(|(variable, value)| {
                    tracker.response(value) == Some(tracker.of_variable(*variable))
                })
        };
        self.evidently_keeps(protocol, conditions.chain(protocol.sure_conditions()))
            && Self::SUPPORTS.admit(protocol, Notion::default()).is_ok()
            && protocol.machines().iter().flat_map(|machine| &machine.actions).all(commutes)
    }
}

/// How a value changes when the state is shifted by s. Slopes are kept modulo the modulus.
#[derive(Clone, Copy, PartialEq)]
enum Reaction {
    /// Not at all.
    Fixed,
    /// It lies in `0..modulus` and gains slope · s, wrapping round.
    Residue { slope: i64 },
    /// It gains slope · s, give or take a multiple of the modulus.
    Congruent { slope: i64 },
}

impl Reaction {
    fn slope(self) -> i64 {
        match self {
            Self::Fixed => 0,
            Self::Residue { slope } | Self::Congruent { slope } => slope,
        }
    }
}

struct Tracker<'a> {
    protocol: &'a Protocol,
    shift: &'a Shift,
    modulus: i64,
}

impl Tracker<'_> {
    fn is_fixed(&self, expr: &Expr) -> bool {
        self.response(expr) == Some(Reaction::Fixed)
    }

    fn of_variable(&self, variable: usize) -> Reaction {
        self.residue(self.shift.includes(self.protocol, variable).into())
    }

    fn residue(&self, slope: i64) -> Reaction {
        match slope.rem_euclid(self.modulus) {
            0 => Reaction::Fixed,
            slope => Reaction::Residue { slope },
        }
    }

    /// Arithmetic on a value that moves must not overflow, or a fault could come and go with s.
    fn congruent(&self, expr: &Expr, slope: i64) -> Option<Reaction> {
        let values = Interval::of(expr, self.protocol.variables(), self.protocol.machines());
        let slope = slope.rem_euclid(self.modulus);
        (values.magnitude() < i64::MAX).then_some(Reaction::Congruent { slope })
    }

    fn response(&self, expr: &Expr) -> Option<Reaction> {
        use Reaction::{Fixed, Residue};
        match expr {
            // `Enabled` counts guards, which `is_evident` requires to be fixed.
            Expr::Int(_) | Expr::Enabled(_) | Expr::Moved(_) | Expr::Fail(_) => Some(Fixed),
            Expr::Var(variable) | Expr::Next(variable) => Some(self.of_variable(*variable)),
            Expr::Unary(op, operand) => match (op, self.response(operand)?) {
                (_, Fixed) => Some(Fixed),
                (UnaryOp::Neg, moving) => self.congruent(expr, -moving.slope()),
                _ => None,
            },
            Expr::Binary(op, operands) => {
                match (op, self.response(&operands[0])?, self.response(&operands[1])?) {
                    (_, Fixed, Fixed) => Some(Fixed),
                    (BinaryOp::Add, left, right) => {
                        self.congruent(expr, left.slope() + right.slope())
                    }
                    (BinaryOp::Sub, left, right) => {
                        self.congruent(expr, left.slope() - right.slope())
                    }
                    (BinaryOp::Mod, left, Fixed) if operands[1] == Expr::Int(self.modulus) => {
                        Some(self.residue(left.slope()))
                    }
                    (BinaryOp::Eq | BinaryOp::Ne, left @ Residue { .. }, right) => {
                        (left == right).then_some(Fixed)
                    }
                    _ => None,
                }
            }
            Expr::If(parts) => {
                let yes = self.response(&parts[1])?;
                (self.is_fixed(&parts[0]) && self.response(&parts[2])? == yes).then_some(yes)
            }
            Expr::Fold(_, terms) => terms
                .iter()
                .all(|(condition, term)| self.is_fixed(condition) && self.is_fixed(term))
                .then_some(Fixed),
        }
    }
}
