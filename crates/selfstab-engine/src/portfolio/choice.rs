//! Chooses among the solvers that serve a problem.
//!
//! It goes by their [`Cost`]s alone. A specialised solver, such as the window method, comes first, and
//! then one for which the problem is *small*. Otherwise the explicit engine *sweeps* all states. The cost
//! of either is known in advance. The symbolic engine is *unpredictable*, and usually far cheaper. So it is
//! first tried with a share of their work. Before all of those, a *listing* of orbits gets its turn where its own
//! estimate is less. Work is counted and not timed, so every run chooses alike.

use selfstab_base::{Error, Fail, Limit};

use super::Portfolio;
use crate::listed::{Turn, turn};
use crate::{Cost, Query, Solver, Task};

/// The solver that spoke last, and its answer or the limit that stopped it.
type Attempt<T> = (&'static str, Result<T, Limit>);

/// The positions of some solvers, by their kind of [`Cost`].
#[derive(Default)]
pub(super) struct ByCost {
    pub specialised: Option<usize>,
    small: Option<(usize, u64)>,
    pub sweep: Option<SweepCost>,
    listing: Option<usize>,
    unpredictable: Option<usize>,
}

/// The position of a solver, and its [`Cost::Sweep`].
pub(super) struct SweepCost {
    solver: usize,
    bytes: u64,
    work: u64,
}

impl Portfolio {
    pub(super) fn by_cost(&self, solvers: &[usize], task: &Task<'_>, query: Query) -> ByCost {
        let mut found = ByCost::default();
        for &solver in solvers {
            match self.solvers[solver].cost(task, query) {
                Cost::Specialised => found.specialised = Some(solver),
                Cost::Small { work } => found.small = Some((solver, work)),
                Cost::Sweep { bytes, work } => {
                    found.sweep = Some(SweepCost { solver, bytes, work })
                }
                Cost::Listing => found.listing = Some(solver),
                Cost::Unpredictable => found.unpredictable = Some(solver),
            }
        }
        found
    }

    /// Asks `solvers` in the order that their costs suggest, until one has the last word.
    pub(super) fn choose<T>(
        &mut self,
        solvers: &[usize],
        task: &mut Task<'_>,
        query: Query,
        ask: impl Fn(&mut dyn Solver, &mut Task<'_>) -> Result<T, Error>,
    ) -> Result<Attempt<T>, Error> {
        let attempt = |this: &mut Self, task: &mut Task<'_>, solver: usize, max_work| {
            let solver = this.solvers[solver].as_mut();
            task.max_work = max_work;
            let answer = match ask(solver, task) {
                Err(error) => Err(error.into_limit()?),
                Ok(answer) => Ok(answer),
            };
            this.answered.extend(answer.is_ok().then(|| solver.name()));
            Ok::<Attempt<T>, Error>((solver.name(), answer))
        };
        if let [only] = *solvers {
            return attempt(self, task, only, u64::MAX);
        }
        let budget = task.problem.budget;
        let fitting = |this: &Self, task: &Task<'_>| {
            this.by_cost(solvers, task, query).sweep.filter(|it| it.bytes <= budget.free_memory())
        };
        let ByCost { specialised, small, listing, unpredictable, .. } =
            self.by_cost(solvers, task, query);
        let turn = match listing.filter(|_| specialised.is_none()).map(|_| turn(task, query)) {
            Some(Err(error)) => return Ok((self.engine.name(), Err(error.into_limit()?))),
            turn => turn.and_then(Result::ok).flatten(),
        };
        if let Some((listing, Turn { after, until })) = listing.zip(turn) {
            let diagrams = unpredictable.filter(|_| after > 0).map(|solver| (solver, after));
            for (solver, work) in diagrams.into_iter().chain([(listing, until)]) {
                task.max_compiling = work;
                let attempted = attempt(self, task, solver, work);
                task.max_compiling = u64::MAX;
                match attempted? {
                    (_, Err(Limit::GaveWay | Limit::Size(_) | Limit::Memory { .. })) => {
                        task.listed = None
                    }
                    last => return Ok(last),
                }
            }
        }
        if let (None, Some((small, work))) = (specialised, small) {
            if let Some(unpredictable) = unpredictable.filter(|_| work > 0) {
                match attempt(self, task, unpredictable, work)? {
                    (_, Err(Limit::GaveWay | Limit::Size(_) | Limit::Memory { .. })) => {
                        (task.model, task.shift) = (None, None)
                    }
                    last => return Ok(last),
                }
            }
            return match attempt(self, task, small, u64::MAX)? {
                (_, Err(Limit::Size(_) | Limit::Memory { .. })) => {
                    task.words = None;
                    self.choose(
                        &Vec::from_iter(
                            solvers
                                .iter()
                                .copied()
                                .filter(|&solver| solver != small && Some(solver) != listing),
                        ),
                        task,
                        query,
                        ask,
                    )
                }
                last => Ok(last),
            };
        }
        if let Some(specialised) = specialised {
            match attempt(self, task, specialised, u64::MAX)? {
                // It can be too large where the states are few, as on a short ring with a large l.
                (_, Err(Limit::Size(_) | Limit::Memory { .. }))
                    if fitting(self, task).is_some() => {}
                last => return Ok(last),
            }
        }
        let unpredictable =
            unpredictable.ok_or_else(|| Error::defect("no solver is left to ask"))?;
        // The cost of a sweep depends on the symmetry, which compiling proves.
        if let Err(error) = task.model() {
            return Ok((self.solvers[unpredictable].name(), Err(error.into_limit()?)));
        }
        if let Some(SweepCost { solver: sweep, work, .. }) = fitting(self, task) {
            if work > 0 {
                match attempt(self, task, unpredictable, work)? {
                    (_, Err(Limit::GaveWay | Limit::Memory { .. })) => {}
                    last => return Ok(last),
                }
            }
            match attempt(self, task, sweep, u64::MAX)? {
                (_, Err(Limit::Memory { .. })) => {}
                last => return Ok(last),
            }
        }
        attempt(self, task, unpredictable, u64::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decided, Engine, Problem};
    use selfstab_base::{Budget, ErrorKind};
    use selfstab_state::{Basis, Demon, Features, Verdict};

    /// A specialised solver that always ends with this error.
    struct Stopping(Error);

    impl Solver for Stopping {
        fn name(&self) -> &'static str {
            "window"
        }

        fn supports(&self) -> Features {
            Features::NONE
        }

        fn serves(&self, _: &Problem<'_>, _: Query) -> Result<(), &'static str> {
            Ok(())
        }

        fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
            Cost::Specialised
        }

        fn decide(&mut self, _: &mut Task<'_>) -> Result<Decided, Error> {
            Err(self.0.clone())
        }
    }

    #[test]
    fn a_solver_is_never_given_a_feature_that_it_has_not_named() {
        let budget = Budget::default();
        let ring = "ring 2\nvar x in 0..1\nmachine i in 0..1 { x[i] == 1 -> x[i] := 0 }\n";
        for (lines, feature) in [
            ("legal always true", "`legal always`"),
            ("legal true\nstart x[0] == 0", "`start`"),
            ("legal true\nlive true leads to true", "`leads to`"),
            ("shared var y in 0..1\nlegal true", "`shared var`"),
            ("const c in 0..1\nassume c[0] == 0\nlegal true", "`assume`"),
        ] {
            let protocol = crate::tests::protocol(&format!("{ring}{lines}"));
            let decide = |engine| {
                let solver = Stopping(Error::defect("it was asked"));
                Portfolio::new(engine).with(solver).decide(Problem::new(
                    &protocol,
                    Demon::Central,
                    &budget,
                ))
            };
            assert_eq!(decide(Engine::Auto).unwrap().engine, "explicit");
            let refusal = decide(Engine::Window).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Unsupported);
            assert_eq!(refusal.to_string(), format!("the window engine does not cover {feature}"));
        }
    }

    #[test]
    fn another_solver_takes_over_from_a_limit_and_never_from_a_defect() {
        let text =
            "ring 2\nvar x in 0..1\nmachine i in 0..1 { x[i] == 1 -> x[i] := 0 }\nlegal true";
        let (protocol, budget) = (crate::tests::protocol(text), Budget::default());
        let decide = |engine, error| {
            let problem = Problem::new(&protocol, Demon::Central, &budget);
            Portfolio::new(engine).with(Stopping(error)).decide(problem)
        };
        let too_large = Limit::Size("too large");
        let found = decide(Engine::Auto, too_large.into()).unwrap();
        assert_eq!((found.engine, found.basis), ("explicit", Some(Basis::Search)));
        let found = decide(Engine::Window, too_large.into()).unwrap();
        assert_eq!((found.verdict, found.basis), (Verdict::Undecided(too_large), None));
        for engine in [Engine::Auto, Engine::Window] {
            let error = decide(engine, Error::defect("a cycle does not replay")).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Internal);
        }
    }
}
