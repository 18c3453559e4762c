//! The solvers that know the report's rules, with what they learn of one program.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use selfstab_base::{Budget, Error, Fail, Limit};
use selfstab_engine::{Engine, Portfolio};
use selfstab_lang::Program;
use selfstab_state::Basis;

use super::{Kept, Specialist};
use crate::solvers::{Notes, WindowMethod};
use crate::window::{self, Window};
use crate::{Algorithm, GapRing, recognise, report_bounds, witness};

/// The special solvers of one program. In a search through a parameter, they can speak of all its
/// values at once.
pub struct SpecialSolvers {
    is_verbatim: bool,
    notes: Rc<RefCell<Notes>>,
    every_k: Option<EveryK>,
}

impl SpecialSolvers {
    /// What results call the method that speaks of all values.
    pub const ENGINE: Engine = Engine::Window;

    /// For instances of `program` that are asked about one by one.
    pub fn new(program: &Program) -> Self {
        Self {
            is_verbatim: recognise::verbatim(program).is_some(),
            notes: Rc::default(),
            every_k: None,
        }
    }

    /// Sets out to speak of all values of the family that `specialist` knows.
    pub fn take_every_value(&mut self, Specialist(ring): Specialist, budget: &Budget) {
        let window = Window::new(ring.clone().under_covering_demon(), budget).ok();
        self.every_k = window.map(|window| EveryK { ring, window, covered: None, lowered: None });
    }

    /// `portfolio`, with these solvers.
    pub fn join(&self, portfolio: Portfolio) -> Portfolio {
        let window = WindowMethod { is_verbatim: self.is_verbatim, notes: self.notes.clone() };
        portfolio.with(window)
    }

    /// Whether the instance with this value stabilizes, and on what basis, if that can be told without
    /// unrolling its rules.
    pub fn decide(&mut self, value: i64, budget: &Budget) -> Result<Option<(Basis, bool)>, Error> {
        let k = value.try_into().unwrap_or(0);
        let Some(every_k) =
            self.every_k.as_mut().filter(|every_k| window::covers(&every_k.ring, k))
        else {
            return Ok(None);
        };
        match every_k.decide(k, budget) {
            // The portfolio is then asked, with the rules, and may turn to another solver.
            Err(error) if matches!(error.limit(), Some(Limit::Size(_) | Limit::Memory { .. })) => {
                self.notes.borrow_mut().too_large = error.limit().map(|limit| (k, limit));
                Ok(None)
            }
            decided => decided.map(Some),
        }
    }

    /// The value from which all are proved to stabilize.
    pub fn stable_from(&self) -> Option<i64> {
        self.every_k.as_ref()?.window.proved_from().try_into().ok()
    }

    /// Searches, to bring [`stable_from`](Self::stable_from) as low as it will go.
    pub fn tighten(&mut self) -> Result<(), Error> {
        self.every_k.as_mut().map_or(Ok(()), EveryK::lower)
    }

    /// What they have found that would spare a certificate a search.
    pub fn kept(&self) -> Kept {
        let patterns = match &self.every_k {
            Some(every_k) => every_k.window.proof().cloned(),
            None => self.notes.borrow().latest.clone(),
        };
        Kept(patterns.map(Arc::new))
    }
}

/// The work that all k share, where a program is one ring for every k.
struct EveryK {
    /// The ring that is asked about. The window's may have a stronger demon.
    ring: GapRing,
    window: Window,
    /// On a ring too long to search, the k that fail by the run lemma, once they are known.
    covered: Option<Vec<RangeInclusive<u64>>>,
    /// How the search for the least k from which all stabilize ended, once there has been one.
    lowered: Option<Result<(), Error>>,
}

impl EveryK {
    /// Before the first hard k the answer is narrowed from above, so that a limit leaves a short
    /// interval. The report's lower bound is a guess at where those start, and decides nothing.
    fn decide(&mut self, k: u64, budget: &Budget) -> Result<(Basis, bool), Error> {
        let report = self.ring.report();
        if let Some(ring) =
            report.filter(|it| it.algorithm == Algorithm::Three && it.n > window::MAX_SEARCHED)
        {
            if self.covered.is_none() {
                self.covered = Some(witness::covered(ring, budget)?);
            }
            let covered = self.covered.as_deref().unwrap_or_default();
            if covered.iter().any(|range| range.contains(&k)) {
                return Ok((Basis::Lemma, false));
            }
        }
        let may_be_hard = report.and_then(report_bounds).is_none_or(|bounds| k >= bounds.lower);
        if self.lowered.is_none() && k < self.window.proved_from() && may_be_hard {
            if report.and_then(|ring| witness::constructed_cycle(ring, k, budget)).is_some() {
                return Ok((Basis::Construction, false));
            }
            self.lower().or_else(|error| error.into_limit().map(drop))?;
        }
        self.window.decide(k).map(|it| (it.basis, it.counterexample.is_none()))
    }

    fn lower(&mut self) -> Result<(), Error> {
        self.lowered.get_or_insert_with(|| self.window.stable_from().map(drop)).clone()
    }
}
