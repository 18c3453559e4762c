//! The steps of a search: one type, then each [part](super::part) of the problem.
//!
//! Invariant: a system that enforces the problem and a proved lower bound are at hand throughout,
//! so a limit loses nothing, unless that system is itself too large for it.

use selfstab_base::{Budget, Error, Fail, Limit};

use super::costs::Costs;
use super::family::Family;
use super::part::Part;
use super::{Minimum, Objective};
use crate::check::confirm;
use crate::labelling::Labelling;
use crate::{Problem, Set, System, TokenType, Trade};

/// The most minimal excluding sets for which systems of several types are searched.
const MAX_SEARCHED_SETS: usize = Family::CAPACITY;

const TOO_MANY_SETS: Limit =
    Limit::Size("systems of several types are searched only up to 1024 minimal excluding sets");

/// A system for `problem` with the fewest types or tokens, or at a limit the best one found.
pub(crate) fn search(
    problem: &Problem,
    objective: Objective,
    budget: &Budget,
) -> Result<Minimum, Error> {
    let alone = problem.sets().iter().map(|&set| objective.cost_alone(set));
    let (lower, upper) = (alone.clone().max().unwrap_or(0), alone.sum());
    let mut best = Best { problem, objective, types: None, lower, upper };
    let stopped = best.search(budget).err();

    let Best { types, lower, .. } = best;
    if types.is_none() {
        let values = problem.sets().len() * problem.processes();
        let subject = format!("the best system at hand has {} types", problem.sets().len());
        budget.afford_result(values as u64).map_err(|limit| Error::from(limit).at(subject))?;
    }
    let mut types = types.unwrap_or_else(|| System::one_type_per_set(problem).types);
    types.sort_by(|a, b| b.demands.cmp(&a.demands));
    let cost = objective.total(&types);
    if lower > cost || lower < cost && stopped.is_none() {
        return Err(Error::defect("a lower bound failed its check"));
    }
    // The check has to outlast a limit. It repeats one step of the search for each type.
    let system = System { types, names: problem.names().map(<[String]>::to_vec) };
    match confirm(problem, &system, budget) {
        Err(error) if error.limit().is_some() => confirm(problem, &system, &Budget::default())?,
        outcome => outcome?,
    }
    let limit = stopped.filter(|_| lower < cost);
    Ok(Minimum { objective, system, value: cost, lower_bound: lower, limit })
}

struct Best<'a> {
    problem: &'a Problem,
    objective: Objective,
    /// `None` stands for a type for each set.
    types: Option<Vec<TokenType>>,
    lower: u64,
    upper: u64,
}

impl Best<'_> {
    fn search(&mut self, budget: &Budget) -> Result<(), Limit> {
        if self.is_optimal() {
            return Ok(());
        }
        match self.try_one_type(budget) {
            // Labels too large to write down leave the way open for several types.
            Ok(()) | Err(Limit::Size(_)) => {}
            Err(limit) => return Err(limit),
        }
        if self.is_optimal() {
            return Ok(());
        }
        if self.problem.sets().len() > MAX_SEARCHED_SETS {
            self.bound_by_trades(budget)?;
            return Err(TOO_MANY_SETS);
        }
        let mut costs = Costs::new(self.problem, self.objective, budget)?;
        let mut parts = Part::all(self.problem, self.objective, &costs);
        let outcome = parts
            .iter_mut()
            .try_for_each(|part| part.cover_greedily(&mut costs))
            .and_then(|()| parts.iter_mut().try_for_each(|part| part.solve(&mut costs)));
        self.lower = self.lower.max(parts.iter().map(|part| part.lower).sum());
        self.consider(parts.into_iter().flat_map(|part| part.types).collect());
        outcome
    }

    fn try_one_type(&mut self, budget: &Budget) -> Result<(), Limit> {
        budget.progress("one type", 0, None)?;
        let mut labelling = Labelling::new(self.problem, self.problem.sets(), budget);
        let Ok(relaxed) = labelling.relax()? else {
            self.lower = self.lower.max(2);
            return Ok(());
        };
        self.consider(vec![labelling.scaled(&relaxed)]);
        let most = match self.objective {
            Objective::Types => u64::MAX,
            Objective::Tokens => self.upper,
        };
        if let Some(least) = labelling.least(&relaxed, most)? {
            self.consider(vec![least]);
        }
        Ok(())
    }

    /// Sets of which every two make a trade need a type each. An even sample of them is tried.
    fn bound_by_trades(&mut self, budget: &Budget) -> Result<(), Limit> {
        const SAMPLE: usize = 4096;
        let (problem, mut strangers, mut cost) = (self.problem, Vec::new(), 0);
        for &set in problem.sets().iter().step_by(problem.sets().len().div_ceil(SAMPLE)) {
            budget.progress("lower bound", cost, None)?;
            let trades = |&other: &Set| Trade::by_swap(problem, set, other).is_some();
            if strangers.iter().rev().all(trades) {
                strangers.push(set);
                cost += self.objective.cost_alone(set);
                self.lower = self.lower.max(cost);
            }
        }
        Ok(())
    }

    fn consider(&mut self, types: Vec<TokenType>) {
        let cost = self.objective.total(&types);
        if cost <= self.upper {
            (self.types, self.upper) = (Some(types), cost);
        }
    }

    fn is_optimal(&self) -> bool {
        self.lower == self.upper
    }
}
