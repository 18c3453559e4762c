//! The SAT solver, in the terms of the tables. This is the only file that names `batsat`.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;
use selfstab_base::{Budget, Limit};
use selfstab_sketch::{Clause, Knowledge, Literal};

/// A solver that keeps what it derives. It numbers the variables in a random order, so each one goes its own way.
pub(crate) struct Sat {
    solver: Solver<Listener>,
    /// The solver's literal for each variable.
    literals: Vec<Lit>,
}

struct Listener {
    budget: Budget,
    /// The variable for each of the solver's.
    variables: Vec<Literal>,
    derived: Vec<Clause>,
    bytes: u64,
}

impl Callbacks for Listener {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            let literal = |lit: &Lit| {
                self.variables[lit.var().idx() as usize] * if lit.sign() { 1 } else { -1 }
            };
            self.derived.push(clause.iter().map(literal).collect());
            self.bytes += bytes_of(clause.len());
        }
    }

    fn stop(&self) -> bool {
        self.budget.poll().is_err() || self.bytes > self.budget.free_memory()
    }
}

/// About what a clause of this `length` takes, in a list and in a solver.
pub(crate) fn bytes_of(length: usize) -> u64 {
    8 * length as u64 + 96
}

impl Sat {
    /// One without clauses, for the variables below `bound`. If it `is_frugal`, its every guess is "false".
    pub fn new(bound: usize, is_frugal: bool, random: &mut impl Rng, budget: &Budget) -> Self {
        let mut variables = (0..bound as Literal).collect_vec();
        variables.shuffle(random);
        let (budget, derived) = (budget.clone(), Vec::new());
        let listener = Listener { budget, variables: variables.clone(), derived, bytes: 0 };
        let mut solver = Solver::new(SolverOpts::default(), listener);
        let guess = if is_frugal { lbool::FALSE } else { lbool::UNDEF };
        let mut literals = vec![Lit::UNDEF; bound];
        for variable in variables {
            literals[variable as usize] = Lit::new(solver.new_var(guess, true), true);
        }
        Self { solver, literals }
    }

    pub fn add(&mut self, clause: &[Literal]) {
        let lit = |&literal: &Literal| {
            self.literals[literal.unsigned_abs() as usize].apply_sign(literal > 0)
        };
        let mut clause = clause.iter().map(lit).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Tables that meet all the clauses, unless there are none.
    pub fn solve(&mut self) -> Result<Option<Knowledge>, Limit> {
        let answer = self.solver.solve_limited(&[]);
        if answer == lbool::UNDEF {
            let Listener { budget, bytes, .. } = self.solver.cb();
            budget.poll()?;
            drop(budget.reserve(*bytes)?);
            return self.solve();
        }
        let value = |&lit| Some(self.solver.value_lit(lit) == lbool::TRUE);
        Ok((answer == lbool::TRUE).then(|| Knowledge(self.literals.iter().map(value).collect())))
    }

    /// The clauses that it has derived. Unit propagation gives each from those that it had by then.
    pub fn derived(&mut self) -> Vec<Clause> {
        std::mem::take(&mut self.solver.cb_mut().derived)
    }
}
