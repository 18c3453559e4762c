//! Chooses and produces the ranking of an instance that stabilizes.
//!
//! The states and steps are the checker's own, so a ranking of them owes nothing to the engine that gave
//! the verdict.

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_bounds::specialist::Certifier;
use selfstab_engine::{Engine, Portfolio, Problem, chance};
use selfstab_report::Trace;
use selfstab_report::json::Json;
use selfstab_state::{
    Basis, Bounds, Liveness, Protocol, Shift, Stabilization, Truncation, Verdict,
};
use selfstab_verify::constants::{self, Constants};
use selfstab_verify::diagrams::{Diagrams, Expected, Symmetry};
use selfstab_verify::ranking::Space;
use selfstab_verify::states::States;
use selfstab_verify::{Ranking, Ranks, Rules, Unit, VerifyError, pack, rounds, side_by_side};
use serde::Serialize;

use super::layers::{self, Goal};
use super::{longest, permutations};
use crate::answer::{CheckRecord, Estimate, GraphRecord, Heading};

/// A worst time.
#[derive(Serialize)]
pub(super) struct Worst {
    pub unit: Unit,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Json<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<Ranks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagrams: Option<Diagrams>,
}

/// A list trusts less than diagrams do, so it serves up to so many states or orbits; fewer on each of many graphs.
const FEW_STATES: [u64; 2] = [1 << 18, 1 << 10];

/// Each assignment of the constants gets diagrams of its own, if their orbits are no more than these, or than the
/// views of one machine. One diagram for all would have to tell those apart.
const FEW_PARTS: usize = 128;

/// An expected time is stored as a whole number of these parts of a step.
const PARTS: f64 = (1_u64 << 36) as f64;

/// One instance that is known to stabilize.
pub(super) struct Ranker<'a> {
    check: &'a CheckRecord,
    rules: Rules,
    protocol: Protocol,
    is_member: bool,
    /// Whether an expected time is certified too.
    pub has_expected: bool,
    budget: &'a Budget,
}

impl<'a> Ranker<'a> {
    /// For the only instance of `check`, or that on one `member` of its graphs.
    pub(super) fn new(
        check: &'a CheckRecord,
        member: Option<&GraphRecord>,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let heading = &check.heading;
        let rules =
            Rules::of(&heading.algorithm, heading.rules()?.program.clone(), heading.model.demon);
        let graph = member.or(heading.network.as_ref().and_then(|network| network.graph.as_ref()));
        let rules = graph
            .into_iter()
            .try_fold(rules, |rules, it| rules.on(&it.graph6, &it.params))
            .map_err(bad_subject)?;

        let (_, protocol) = rules.instance(&heading.values()).map_err(bad_subject)?;
        Ok(Self {
            check,
            rules,
            protocol,
            is_member: member.is_some(),
            has_expected: false,
            budget,
        })
    }

    /// Where variables are unbounded, finds bounds that no run passes. All evidence is then about that truncation.
    pub(super) fn truncate(&mut self) -> Result<Option<Bounds>, Error> {
        if !self.protocol.is_unbounded() {
            return Ok(None);
        }
        let heading = &self.check.heading;
        let finding = Portfolio::new(Engine::Auto).decide(Problem {
            notion: heading.model.notion,
            symmetry: heading.allows_symmetry(),
            ..Problem::new(&self.protocol, heading.model.demon, self.budget)
        })?;
        let bounds = match (finding.verdict, finding.bounds) {
            (Verdict::Stabilizes, Some(bounds)) => bounds,
            (Verdict::Undecided(limit), _) => return Err(limit.into()),
            _ => return Err(Error::input("the result is not about these rules")),
        };
        self.protocol = Truncation::new(&self.protocol, &bounds)?.finite;
        Ok(Some(bounds))
    }

    /// A ranking that also bounds `times`. It is of the kind that the engine's search was, or of another
    /// where that does not serve or is too large.
    pub(super) fn ranking(&self, times: &mut [Worst]) -> Result<Ranking, Error> {
        type Way<'a> = fn(&Ranker<'a>, &mut [Worst]) -> Result<Option<Ranking>, Error>;
        let (check, protocol) = (self.check, &self.protocol);
        let orbits =
            protocol.count_states() / Shift::evident(protocol).map_or(1, |shift| shift.modulus());
        let is_few = orbits <= FEW_STATES[usize::from(self.is_member)].into();
        let (windows, states, diagrams): (Way<'a>, Way<'a>, Way<'a>) =
            (Self::over_windows, Self::over_states, Self::over_diagrams);
        let model = &check.heading.model;
        let can_list = Ranking::LISTED.admit_under(protocol, model.demon, model.notion).is_ok();
        let mut ways = match check.engine.as_str() {
            _ if !can_list => {
                vec![diagrams]
            }
            engine if engine == Engine::Window.name() && is_few => vec![windows, states, diagrams],
            // Where a window is too large, so are the diagrams of the whole ring.
            engine if engine == Engine::Window.name() => {
                match self.special().has_own_windows(protocol)? {
                    true => vec![Self::by_lemma, windows, states],
                    false => vec![Self::by_lemma, windows, diagrams, states],
                }
            }
            engine if is_few || (engine == Engine::Explicit.name() && !self.is_member) => {
                vec![states, windows, diagrams]
            }
            _ => vec![diagrams, states, windows],
        };
        let lists_orbits = check.engine == Engine::Bfs.name()
            || (check.engine == Engine::Explicit.name() && !is_few);
        if can_list && lists_orbits && !self.is_member {
            ways.insert(0, Self::over_orbits);
        }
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
        Err(stopped.unwrap_or_else(|| Error::defect("no kind of ranking serves")))
    }

    fn special(&self) -> Certifier<'_> {
        let Heading { model, origin, .. } = &self.check.heading;
        Certifier {
            rules: &self.rules,
            demon: model.demon,
            kept: &origin.kept,
            rank: longest::ranks,
            budget: self.budget,
        }
    }

    fn by_lemma(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        let applies = times.is_empty() && self.check.basis == Some(Json(Basis::Lemma));
        if applies { self.special().by_lemma(&self.protocol) } else { Ok(None) }
    }

    fn over_windows(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        if times.is_empty() { self.special().over_windows(&self.protocol) } else { Ok(None) }
    }

    fn over_diagrams(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        let times = &Vec::from_iter(times.iter().map(|worst| (worst.unit, worst.count)));
        Ok(Some(match self.by_constants(times)? {
            Some(constants) => Ranking::Constants(constants),
            None => Ranking::Diagrams(self.diagrams(&self.protocol, true, times)?),
        }))
    }

    /// There is no such evidence for a small instance, for many assignments, or where one of them has no start.
    fn by_constants(&self, times: &[(Unit, u64)]) -> Result<Option<Constants>, Error> {
        let (protocol, model) = (&self.protocol, &self.check.heading.model);
        if protocol.open_constants().is_empty()
            || protocol.count_states() <= FEW_STATES[0].into()
            || Constants::SUPPORTS.admit_under(protocol, model.demon, model.notion).is_err()
        {
            return Ok(None);
        }
        let permutations = self.symmetric(permutations::generators)?;
        let leaders = match constants::leaders(protocol, &permutations, self.budget) {
            Err(VerifyError::Limit(Limit::Size(_))) => return Ok(None),
            leaders => leaders?,
        };
        let views = protocol.machines().iter().map(|machine| {
            let sizes = machine.reads.iter().map(|&read| protocol.domain(read).size() as usize);
            sizes.fold(1, usize::saturating_mul)
        });
        if leaders.len() > views.fold(FEW_PARTS, usize::max) {
            return Ok(None);
        }
        let part =
            |index: usize| self.diagrams(&protocol.with_constants(&leaders[index])?, true, times);
        match side_by_side(leaders.len(), self.budget, part, |error| {
            error.kind() == ErrorKind::Limit
        }) {
            Ok(parts) => Ok(Some(Constants { permutations, parts })),
            Err(error)
                if error.kind() != ErrorKind::Limit && model.notion.narrows_starts(protocol) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// What `find` finds, unless the result was to do without symmetry.
    fn symmetric<T: Default>(
        &self,
        find: fn(&Protocol, &Budget) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        if self.check.heading.allows_symmetry() {
            find(&self.protocol, self.budget)
        } else {
            Ok(T::default())
        }
    }

    fn diagrams(
        &self,
        protocol: &Protocol,
        has_verdict: bool,
        times: &[(Unit, u64)],
    ) -> Result<Diagrams, Error> {
        let (check, notion) = (self.check, self.check.heading.model.notion);
        let surely = check.surely == Some(true) && notion.stabilization != Stabilization::Weak;
        let may_shift = check.symmetry;
        layers::find(
            Goal {
                protocol,
                demon: check.heading.model.demon,
                notion,
                surely,
                has_verdict,
                times,
                has_expected: self.has_expected,
                may_shift,
            },
            self.budget,
        )
    }

    fn over_orbits(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        let permutations = self.symmetric(permutations::lowering)?;
        if permutations.is_empty() || self.protocol.goal().liveness == Liveness::EveryMachine {
            return Ok(None);
        }
        self.over_list(permutations, times)
    }

    fn over_states(&self, times: &mut [Worst]) -> Result<Option<Ranking>, Error> {
        self.over_list(Vec::new(), times)
    }

    /// There is none where only fairness makes the instance stabilize.
    fn over_list(
        &self,
        permutations: Vec<Vec<usize>>,
        times: &mut [Worst],
    ) -> Result<Option<Ranking>, Error> {
        let (demon, budget) = (self.check.heading.model.demon, self.budget);
        let list = |shift| States::new(&self.protocol, demon, shift, &permutations, budget);
        let symmetry = Shift::evident(&self.protocol).filter(|_| permutations.is_empty());
        let mut shift = symmetry.as_ref().filter(|_| self.check.symmetry);
        let states = match list(shift) {
            Err(VerifyError::Limit(Limit::Size(_))) if shift.is_none() && symmetry.is_some() => {
                shift = symmetry.as_ref();
                list(shift)
            }
            other => other,
        };
        let states = states?;
        let rank = |space: &dyn Space| longest::ranks(space, budget);
        let ranks = rank(&states.endless())?;
        let waits = states.waits().map(|space| rank(&space)).collect::<Result<Option<_>, _>>()?;
        let Some((ranks, waits)) = ranks.zip(waits) else {
            return match self.protocol.has_fairness(demon, self.check.heading.model.notion) {
                false => Err(Error::defect("a cycle exists where the verdict has none")),
                true => Ok(None),
            };
        };
        for time in times {
            match time.unit {
                // The checker works those out itself.
                Unit::Rounds if self.protocol.machines().len() <= rounds::MAX_MACHINES => {}
                Unit::Rounds => {
                    let times = [(time.unit, time.count)];
                    time.diagrams = Some(self.diagrams(&self.protocol, false, &times)?)
                }
                unit => time.ranks = rank(&states.timed(unit))?,
            }
        }
        Ok(Some(Ranking::States {
            shifted: shift.map_or_else(Vec::new, |shift| shift.names(&self.protocol)),
            permutations: permutations.clone(),
            ranks,
            waits,
        }))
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
            notion: self.check.heading.model.notion,
            ..Problem::new(&self.protocol, self.check.heading.model.demon, self.budget)
        };
        let (values, [low, high]) = chance::expected_times(problem, unit.into())?;
        let symmetry = match self.protocol.count_states() > FEW_STATES[1].into() {
            true => self.symmetric(permutations::with_values)?,
            false => Symmetry::default(),
        };
        let leaders = symmetry.leaders(&self.protocol, self.budget)?;
        let stored = |&leader: &u32| ((values[leader as usize] * PARTS) as u64).to_le_bytes();
        let values =
            leaders.chunks(1 << 12).map(|chunk| Vec::from_iter(chunk.iter().flat_map(stored)));
        Ok(Expected {
            unit,
            low: estimate.low().min((low * (1e9 - 1.0)).floor() / 1e9),
            high: estimate.high().max((high * (1e9 + 1.0)).ceil() / 1e9),
            values: pack(values, self.budget)?,
            symmetry,
        })
    }
}

/// The checker's objection to the rules or their name, which are the caller's.
fn bad_subject(error: VerifyError) -> Error {
    Error::input(error.to_string())
}
