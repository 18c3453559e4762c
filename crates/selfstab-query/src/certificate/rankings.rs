//! Produces the ranking of an instance that stabilizes.
//!
//! The states and steps are the checker's own, so a ranking owes nothing to the engine that gave
//! the verdict: producing it is a second, independent search.

use selfstab_base::{Error, ErrorKind, Fail};
use selfstab_bounds::recognise;
use selfstab_budget::{Budget, Limit};
use selfstab_engine::Engine;
use selfstab_state::{Demon, Fairness, Protocol, Shift};
use selfstab_verify::ranking::Space;
use selfstab_verify::states::States;
use selfstab_verify::window::ReportRing;
use selfstab_verify::{Ranking, Ranks, Rules, Unit, VerifyError};

use super::longest;
use super::windows::{self, Cleared};
use crate::{Check, Family, Verdict};

/// One instance that is known to stabilize.
pub(super) struct Ranker<'a> {
    check: &'a Check,
    rules: Rules,
    protocol: Protocol,
    budget: &'a Budget,
}

impl<'a> Ranker<'a> {
    pub(super) fn new(check: &'a Check, budget: &'a Budget) -> Result<Self, Error> {
        let question = &check.record.question;
        let text = question.protocol.as_deref().unwrap_or_default();
        let rules = Rules::new(&question.algorithm, text, check.demon()).map_err(bad_subject)?;
        let graph = question.network.as_ref().and_then(|it| it.graph.as_ref());
        let rules = graph
            .into_iter()
            .try_fold(rules, |rules, it| rules.on(&it.graph6, &it.params))
            .map_err(bad_subject)?;
        let given = question.params.iter().cloned().collect();
        let (_, protocol) = rules.instance(&given).map_err(bad_subject)?;
        let refinement = question.notion().refinement().or(protocol.goal().refinement());
        if let Some(what) = refinement.filter(|_| check.verdict() == Verdict::Stabilizes) {
            return Err(Error::unsupported(format!(
                "no ranking covers {what}, so only a failure has a certificate"
            )));
        }
        Ok(Self { check, rules, protocol, budget })
    }

    /// A ranking of the kind that the engine's search was, or of the other kind where that is
    /// too large. Windows trust a lemma, and states do not.
    pub(super) fn ranking(&self) -> Result<Ranking, Error> {
        let over_states = || Ok(self.over_states(&[])?.0);
        if self.check.engine() == Engine::Window.name() {
            return self.over_windows()?.map_or_else(over_states, Ok);
        }
        match over_states() {
            Err(error) if error.kind() == ErrorKind::Limit && self.budget.poll().is_ok() => {
                self.over_windows()?.ok_or(error)
            }
            other => other,
        }
    }

    /// A ranking over the states, and the ranks that bound the time in each of `units`.
    pub(super) fn over_states(&self, units: &[Unit]) -> Result<(Ranking, Vec<Ranks>), Error> {
        let (demon, budget) = (self.check.demon(), self.budget);
        let list = |shift| States::new(&self.protocol, demon, shift, budget);
        let symmetry = Shift::evident(&self.protocol);
        let mut shift = symmetry.as_ref().filter(|_| self.check.used_symmetry());
        let states = match list(shift) {
            Err(VerifyError::Limit(Limit::Size(_))) if shift.is_none() => {
                shift = symmetry.as_ref();
                list(shift)
            }
            other => other,
        };
        let states = states.map_err(failure)?;
        let rank = |space: &dyn Space| {
            longest::ranks(space, budget).map_err(failure)?.ok_or_else(|| self.cyclic())
        };
        let ranking = Ranking::States {
            shifted: shift.map_or_else(Vec::new, |shift| shift.names(&self.protocol)),
            ranks: rank(&states.endless())?,
            waits: states.waits().map(|space| rank(&space)).collect::<Result<_, _>>()?,
        };
        let bounds = units.iter().map(|&unit| rank(&states.timed(unit)));
        Ok((ranking, bounds.collect::<Result<_, _>>()?))
    }

    /// A ranking over the windows, if the rules are the report's and no window has a cycle.
    fn over_windows(&self) -> Result<Option<Ranking>, Error> {
        let ring = self.rules.report_instance(&self.protocol)?;
        let frames = ring.and_then(|(ring, k)| Some((ring, ring.frames_of(k)?)));
        let Some((ring, frames)) = frames else { return Ok(None) };
        let gaps = recognise::instance(&self.protocol, self.check.demon()).map(|it| it.0);
        Ok(match windows::clear(ring, gaps, None, &frames, self.budget)? {
            Cleared { left: 1.., .. } => None,
            Cleared { windows, patterns: None, .. } => Some(Ranking::Windows(windows)),
            Cleared { windows, patterns: Some(patterns), .. } => {
                Some(Ranking::Patterns { patterns, windows })
            }
        })
    }

    fn cyclic(&self) -> Error {
        match self.check.fairness() {
            Fairness::None => bug("a cycle exists where the verdict has none"),
            fairness => Error::new(
                ErrorKind::Unsupported,
                format!(
                    "the instance stabilizes only under {fairness} \
                     fairness, and no ranking can fall along its unfair cycles"
                ),
            ),
        }
    }
}

/// The ring, if the checker knows `family` for the report's Algorithm 2 or 3 with every k.
pub(super) fn report_family(family: &Family, demon: Demon) -> Result<Option<ReportRing>, Error> {
    let rules = Rules::new("", family.algorithm.source(), demon).map_err(bad_subject)?;
    Ok(rules.report_family(&family.fixed, family.open().unwrap_or_default())?)
}

/// The checker's objection to the rules or their name, which are the caller's.
fn bad_subject(error: VerifyError) -> Error {
    Error::input(error.to_string())
}

pub(super) fn failure(error: VerifyError) -> Error {
    match error {
        VerifyError::Limit(limit) => limit.into(),
        other => bug(&other.to_string()),
    }
}

fn bug(cause: &str) -> Error {
    let message =
        format!("the result cannot be certified; if selfstab made it, that is a bug: {cause}");
    Error::new(ErrorKind::Internal, message)
}
