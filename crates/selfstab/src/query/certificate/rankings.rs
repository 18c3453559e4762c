//! Chooses and produces the ranking of an instance that stabilizes.
//!
//! The states and steps are the checker's own, so a ranking of them owes nothing to the engine that gave
//! the verdict.

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_bounds::recognise;
use selfstab_engine::{Engine, Problem, chance};
use selfstab_state::{Basis, Demon, Fairness, Protocol, Shift, Stabilization};
use selfstab_verify::diagrams::{Diagrams, Expected};
use selfstab_verify::ranking::Space;
use selfstab_verify::states::States;
use selfstab_verify::window::ReportRing;
use selfstab_verify::{Ranking, Rules, Unit, VerifyError, pack};

use super::cases::Worst;
use super::layers::{self, Goal};
use super::longest;
use super::windows::{self, Cleared};
use crate::query::network::GraphRecord;
use crate::query::{Check, Estimate, Family};

/// A list trusts less than diagrams do, so it serves up to so many states or orbits; fewer on each of many graphs.
const FEW_STATES: [u64; 2] = [1 << 18, 1 << 10];

/// An expected time is stored as a whole number of these parts of a step.
const PARTS: f64 = (1_u64 << 36) as f64;

/// One instance that is known to stabilize.
pub(super) struct Ranker<'a> {
    check: &'a Check,
    rules: Rules,
    protocol: Protocol,
    is_member: bool,
    budget: &'a Budget,
}

impl<'a> Ranker<'a> {
    /// For the only instance of `check`, or that on one `member` of its graphs.
    pub(super) fn new(
        check: &'a Check,
        member: Option<&GraphRecord>,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let question = &check.record.question;
        let text = question.protocol.as_deref().unwrap_or_default();
        let rules = Rules::new(&question.algorithm, text, check.demon()).map_err(bad_subject)?;
        let graph = member.or(question.network.as_ref().and_then(|it| it.graph.as_ref()));
        let rules = graph
            .into_iter()
            .try_fold(rules, |rules, it| rules.on(&it.graph6, &it.params))
            .map_err(bad_subject)?;
        let given = question.params.iter().cloned().collect();
        let (_, protocol) = rules.instance(&given).map_err(bad_subject)?;
        Ok(Self { check, rules, protocol, is_member: member.is_some(), budget })
    }

    /// A ranking that also bounds `times`. It is of the kind that the engine's search was, or of another
    /// where that does not serve or is too large.
    pub(super) fn ranking(&self, times: &mut [Worst]) -> Result<Ranking, Error> {
        type Way<'a> = fn(&Ranker<'a>, &mut [Worst]) -> Result<Option<Ranking>, Error>;
        let (check, protocol) = (self.check, &self.protocol);
        let orbits =
            protocol.count_states() / Shift::evident(protocol).map_or(1, |it| it.modulus());
        let is_few = orbits <= FEW_STATES[usize::from(self.is_member)].into();
        let (windows, states, diagrams): (Way<'a>, Way<'a>, Way<'a>) =
            (Self::over_windows, Self::over_states, Self::over_diagrams);
        let ways = match check.engine() {
            _ if Ranking::LISTED.admit(protocol, check.record.question.notion()).is_err() => {
                vec![diagrams]
            }
            engine if engine == Engine::Window.name() && is_few => vec![windows, states, diagrams],
            // Where a window is too large, so are the diagrams of the whole ring.
            engine if engine == Engine::Window.name() => {
                match self.rules.report_instance(protocol)? {
                    Some(_) if matches!(check.demon(), Demon::Central | Demon::Distributed) => {
                        vec![Self::by_lemma, windows, states]
                    }
                    _ => vec![Self::by_lemma, windows, diagrams, states],
                }
            }
            engine if is_few || (engine == Engine::Explicit.name() && !self.is_member) => {
                vec![states, windows, diagrams]
            }
            _ => vec![diagrams, states, windows],
        };
        let mut stopped = None;
        for way in ways {
            match way(self, times) {
                Ok(Some(ranking)) => return Ok(ranking),
                Ok(None) => {}
                Err(error) if error.kind() == ErrorKind::Limit && self.budget.poll().is_ok() => {
                    stopped = stopped.or(Some(error))
                }
                Err(error) => return Err(error),
            }
        }
        Err(stopped.unwrap_or_else(|| bug("no kind of ranking serves")))
    }

    fn by_lemma(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        let gaps = recognise::instance(&self.protocol, self.check.demon());
        let gaps = gaps.map(|(gaps, _)| gaps);
        let variant = gaps.as_ref().and_then(|gaps| u16::try_from(gaps.keeps).ok());
        for keeps in [None, variant]
            .into_iter()
            .filter(|_| times.is_empty() && self.check.basis() == Some(Basis::Lemma))
        {
            if let Some((ring, k)) =
                self.rules.keeping(&self.protocol, keeps, self.budget).map_err(failure)?
            {
                let lemma = windows::lemma(ring, gaps.as_ref(), k, self.budget)?;
                return Ok(lemma.map(|lemma| Ranking::Lemma { lemma, keeps }));
            }
        }
        Ok(None)
    }

    fn over_diagrams(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        Ok(Some(Ranking::Diagrams(
            self.diagrams(true, &Vec::from_iter(times.iter().map(|it| it.unit)))?,
        )))
    }

    fn diagrams(&self, has_verdict: bool, units: &[Unit]) -> Result<Diagrams, Error> {
        let (check, protocol, notion) =
            (self.check, &self.protocol, self.check.record.question.notion());
        let surely = check.surely() == Some(true) && notion.stabilization != Stabilization::Weak;
        let may_shift = check.used_symmetry();
        layers::find(
            Goal { protocol, demon: check.demon(), notion, surely, has_verdict, units, may_shift },
            self.budget,
        )
    }

    /// There is none where only fairness makes the instance stabilize.
    fn over_states(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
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
        let rank = |space: &dyn Space| longest::ranks(space, budget).map_err(failure);
        let ranks = rank(&states.endless())?;
        let waits = states.waits().map(|space| rank(&space)).collect::<Result<Option<_>, _>>()?;
        let Some((ranks, waits)) = ranks.zip(waits) else {
            return match self.check.fairness() {
                Fairness::None => Err(bug("a cycle exists where the verdict has none")),
                _ => Ok(None),
            };
        };
        for time in times {
            match time.unit {
                Unit::Rounds => time.diagrams = Some(self.diagrams(false, &[time.unit])?),
                unit => time.ranks = rank(&states.timed(unit))?,
            }
        }
        Ok(Some(Ranking::States {
            shifted: shift.map_or_else(Vec::new, |it| it.names(&self.protocol)),
            ranks,
            waits,
        }))
    }

    /// There is one if the rules are the report's, and no window has a cycle.
    fn over_windows(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        let ring = self.rules.report_instance(&self.protocol)?.filter(|_| times.is_empty());
        let frames = ring.and_then(|(ring, k)| Some((ring, ring.frames_of(k)?)));
        let Some((ring, frames)) = frames else { return Ok(None) };
        let gaps = recognise::instance(&self.protocol, self.check.demon()).map(|it| it.0);
        Ok(
            match windows::clear(
                ring,
                gaps,
                self.check.evidence.patterns.as_deref(),
                &frames,
                self.budget,
            )? {
                Cleared { left: 1.., .. } => None,
                Cleared { windows, patterns: None, .. } => Some(Ranking::Windows(windows)),
                Cleared { windows, patterns: Some(patterns), .. } => {
                    Some(Ranking::Patterns { patterns, windows })
                }
            },
        )
    }

    /// The evidence for `estimate`. Its interval is widened where rounding the values calls for that.
    pub(super) fn expected(&self, unit: Unit, estimate: &Estimate) -> Result<Expected, Error> {
        const TOO_LARGE: Limit = Limit::Size(
            "the certificate of an expected time covers at most 2²⁴ states and 2²⁷ steps",
        );
        if self.protocol.count_states() > Expected::MAX_STATES.into()
            || estimate.high() >= 2_f64.powi(27)
        {
            return Err(TOO_LARGE.into());
        }
        let problem = Problem {
            notion: self.check.record.question.notion(),
            ..Problem::new(&self.protocol, self.check.demon(), self.budget)
        };
        let (values, [low, high]) = chance::expected_times(problem, unit.into())?;
        let values = values
            .chunks(1 << 12)
            .map(|it| Vec::from_iter(it.iter().flat_map(|it| ((it * PARTS) as u64).to_le_bytes())));
        Ok(Expected {
            unit,
            low: estimate.low().min((low * (1e9 - 1.0)).floor() / 1e9),
            high: estimate.high().max((high * (1e9 + 1.0)).ceil() / 1e9),
            values: pack(values, self.budget)?,
        })
    }
}

/// The ring, if the checker knows `family` for the report's Algorithm 2 or 3 with every k.
pub(super) fn report_family(family: &Family, demon: Demon) -> Result<Option<ReportRing>, Error> {
    let rules = Rules::new("", family.algorithm.source(), demon).map_err(bad_subject)?;
    let ring = rules.report_family(&family.fixed, family.open().unwrap_or_default())?;
    Ok(ring.filter(|_| family.tied().is_empty()))
}

/// The checker's objection to the rules or their name, which are the caller's.
fn bad_subject(error: VerifyError) -> Error {
    Error::input(error.to_string())
}

pub(crate) fn failure(error: VerifyError) -> Error {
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
