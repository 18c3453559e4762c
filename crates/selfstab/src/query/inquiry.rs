//! Hands instances to the solvers. Every method of the product is listed here, once.

use selfstab_base::{Budget, Error};
use selfstab_bounds::solvers::WindowMethod;
use selfstab_bounds::unbounded::Unbounded;
use selfstab_engine::{Estimate, Finding, Member, Portfolio, Problem, Query, Starts};
use selfstab_state::{Basis, Protocol, Signs, Verdict};

use crate::query::{Family, Instance, Settings, Tally};

/// The means of answering questions about the members of one family.
pub struct Inquiry {
    /// The demon and notion asked about, and the engine allowed.
    pub settings: Settings,
    /// The limits, which are running.
    pub budget: Budget,
    /// The solvers, with what they have learnt about the family.
    pub portfolio: Portfolio,
    /// How far earlier surveys of its graphs have come.
    pub tallies: Vec<Tally>,
    /// Hears now and then how far a survey has come.
    pub on_tally: Option<Box<dyn FnMut(Tally)>>,
    /// The signs of the first value that was [found](Self::decide) to stabilize.
    first_signs: Option<(i64, Signs)>,
}

impl Inquiry {
    /// The engine of a verdict on many graphs, which rests on both general ones.
    pub const SURVEY: &str = "survey";

    /// For members that are asked about one by one.
    pub fn new(family: &Family, settings: &Settings, budget: Budget) -> Self {
        Self::with(WindowMethod::new(&family.algorithm.program), settings, budget)
    }

    /// For a search through the family. Where they can, solvers speak of all its members at once.
    pub fn for_every_member(family: &Family, settings: &Settings, budget: Budget) -> Self {
        let mut window = WindowMethod::new(&family.algorithm.program);
        if let (true, Ok(Some(ring))) = (settings.symmetry, family.gap_ring(settings)) {
            window = window.for_every_k(ring, &budget);
        }
        Self::with(window, settings, budget)
    }

    fn with(window: WindowMethod, settings: &Settings, budget: Budget) -> Self {
        let portfolio = Portfolio::new(settings.engine).with(window).with(Unbounded::default());
        Self {
            settings: settings.clone(),
            budget,
            portfolio,
            tallies: Vec::new(),
            on_tally: None,
            first_signs: None,
        }
    }

    /// The bare verdict on `instance`, in which the open parameter has this value, within `budget`.
    /// A limit is an error of that kind.
    pub fn decide(
        &mut self,
        instance: &Instance,
        value: i64,
        budget: &Budget,
    ) -> Result<Member, Error> {
        if let Some(graphs) = instance.many() {
            return match self.survey(instance, graphs, &[], false, budget)? {
                (_, Some(limit)) => Err(limit.into()),
                (tally, None) => {
                    let stabilizes = !tally.fails();
                    self.keep_signs(value, Some(tally.signs).filter(|_| stabilizes));
                    Ok(Member { stabilizes, basis: Basis::Search, engine: Self::SURVEY })
                }
            };
        }
        if let Some(member) = self.portfolio.decide_member(value, budget)? {
            return Ok(member);
        }
        let protocol = instance.protocol(budget)?;
        let Finding { engine, basis, verdict, census, .. } =
            self.portfolio.decide(self.settings.problem(instance, &protocol, budget))?;
        self.keep_signs(value, census.filter(|_| verdict == Verdict::Stabilizes).map(Signs::from));
        match verdict {
            Verdict::Undecided(limit) => Err(limit.into()),
            _ => Ok(Member {
                stabilizes: verdict == Verdict::Stabilizes,
                basis: basis.unwrap_or(Basis::Search),
                engine,
            }),
        }
    }

    fn keep_signs(&mut self, value: i64, signs: Option<Signs>) {
        self.first_signs = self.first_signs.take().or(signs.map(|signs| (value, signs)));
    }

    /// The signs of `instance`, which stabilizes and in which the open parameter has this value. There
    /// are none where a method that knows the rules has spared compiling them.
    pub fn signs(&mut self, instance: &Instance, value: i64) -> Result<Option<Signs>, Error> {
        if instance.starts() != Starts::All || self.portfolio.stable_from().is_some() {
            return Ok(None);
        }
        self.first_signs.take_if(|(known, _)| *known != value);
        let budget = self.budget.clone();
        if self.first_signs.is_none() {
            let protocol =
                instance.many().is_none().then(|| instance.protocol(&budget)).transpose()?;
            // Only a search tells whether a `leads to` is ever triggered.
            if let Some(protocol) = protocol.filter(|protocol| protocol.goal().responses.is_empty())
            {
                return Ok(Some(
                    Portfolio::census(self.settings.problem(instance, &protocol, &budget))?.into(),
                ));
            }
            self.decide(instance, value, &budget)?;
        }
        Ok(self.first_signs.clone().map(|(_, signs)| signs))
    }

    /// How `query` about `instance` would be answered.
    pub fn estimate(&self, instance: &Instance, query: Query) -> Result<Estimate, Error> {
        if instance.many().is_some() {
            return Ok(Estimate {
                engine: self.settings.engine.name(),
                is_specialised: false,
                explicit_memory: None,
                may_sweep: false,
            });
        }
        let protocol = instance.protocol(&self.budget)?;
        self.portfolio.estimate(self.settings.problem(instance, &protocol, &self.budget), query)
    }
}

impl Settings {
    /// What the solvers are given for `instance`, whose protocol this is.
    pub(crate) fn problem<'a>(
        &self,
        instance: &Instance,
        protocol: &'a Protocol,
        budget: &'a Budget,
    ) -> Problem<'a> {
        let Self { demon, notion, symmetry, .. } = *self;
        Problem {
            notion,
            starts: instance.starts(),
            symmetry,
            ..Problem::new(protocol, demon, budget)
        }
    }
}
