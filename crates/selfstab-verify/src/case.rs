//! Checks the evidence for one instance: a trace, or a ranking and any times.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_lang::Params;
use selfstab_state::replay::Replay;
use selfstab_state::{
    Counterexample, Liveness, Notion, Protocol, Signs, Stabilization, Truncation, Violation,
};

use crate::claim::Findings;
use crate::diagrams::Expected;
use crate::document::{Case, StoredTrace, Time};
use crate::error::{ensure, ensure_covered};
use crate::states::States;
use crate::window::{Frame, ReportRing, Window};
use crate::{
    Patterns, Ranking, Ranks, Rules, Unit, VerifyError, WindowRanks, names, patterns, ranking,
    rounds,
};

/// A case that has been confirmed.
#[derive(Default)]
pub(crate) struct Confirmed {
    /// Every parameter.
    pub params: Params,
    pub stabilizes: bool,
    /// In words.
    pub verdict: String,
    /// The title of the lemma that it rests on, if any.
    pub lemma: Option<&'static str>,
    /// Its signs, if it stabilizes and the evidence looks at its states.
    pub signs: Option<Signs>,
    /// The least and the most that each worst time can be.
    times: BTreeMap<Unit, [u64; 2]>,
    expected: BTreeMap<Unit, [f64; 2]>,
}

impl Confirmed {
    /// What is known of the worse of two cases with one verdict.
    pub fn worst_with(mut self, other: Self) -> Self {
        self.times.retain(|unit, own| {
            other
                .times
                .get(unit)
                .inspect(|it| *own = [0, 1].map(|end| own[end].max(it[end])))
                .is_some()
        });
        self.expected.retain(|unit, own| {
            other
                .expected
                .get(unit)
                .inspect(|it| *own = [0, 1].map(|end| own[end].max(it[end])))
                .is_some()
        });
        self.signs = self.signs.zip(other.signs.clone()).map(|(own, theirs)| own.with(theirs));
        // Of two verdicts that differ, one is with probability 1 and the other sure.
        if other.is_by_chance() { Self { verdict: other.verdict, ..self } } else { self }
    }

    pub fn is_by_chance(&self) -> bool {
        self.verdict.contains("with probability 1")
    }

    /// The verdict and the times.
    pub fn findings(&self) -> Findings {
        let times = self.times.iter().sorted_by_key(|it| *it.0 != Unit::Rounds);
        let times = times.map(|(unit, [low, high])| {
            format!(
                "worst {} to a legal state: {}{high}",
                unit.name(),
                if low == high { "" } else { "at most " }
            )
        });
        let expected = self.expected.iter().map(|(unit, [low, high])| {
            format!("worst expected {}: between {low} and {high}", unit.name())
        });
        let clauses = [self.verdict.clone()].into_iter().chain(times).chain(expected).collect();
        Findings { clauses, stabilizes: self.stabilizes, signs: self.signs.clone() }
    }
}

pub(crate) const BY_CHANCE: &str = "stabilizes with probability 1";

/// Confirms `case`, on the one graph or the ring or chain that `rules` have.
pub(crate) fn check_one(
    case: &Case,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<Confirmed, VerifyError> {
    let (params, protocol) = rules.instance(&case.params)?;
    notion.suits(&protocol, rules.demon).map_err(|it| VerifyError::unreadable(it.to_string()))?;
    let replay = Replay::new(&protocol, rules.demon, budget).under(notion);
    let ranking = match (case.verdict.as_str(), &case.ranking) {
        ("fails", _) => {
            return Ok(Confirmed {
                params,
                verdict: failure(case, replay)?,
                ..Confirmed::default()
            });
        }
        ("stabilizes", Some(ranking)) => ranking,
        ("stabilizes", None) => {
            return Err(VerifyError::unreadable(
                "this result says `stabilizes` and holds no ranking: \
                 `--certificate FILE` writes one that does",
            ));
        }
        (other, _) => {
            return Err(VerifyError::unreadable(format!(
                "the verdict {other:?} claims nothing that can be checked"
            )));
        }
    };
    let times = Vec::from_iter(case.times.iter().chain(&case.rounds));
    if !times.is_empty() || !case.expected.is_empty() {
        notion.has_times().map_err(|it| VerifyError::refused(it.to_string()))?;
    }
    // A ranking shows that runs meet no error. In a truncation, they then keep within its bounds.
    let truncation =
        case.bounds.as_ref().map(|bounds| Truncation::new(&protocol, bounds)).transpose();
    let truncation = truncation.map_err(|error| VerifyError::refused(error.to_string()))?;
    let ranked = truncation.as_ref().map_or(&protocol, |truncation| &truncation.finite);
    let (verdict, bounds, signs) =
        stabilizes(ranking, &times, case, rules, Replay { protocol: ranked, ..replay })?;
    let signs = signs.filter(|_| truncation.is_none());
    ensure(bounds.len() == times.len(), || "a time needs a ranking over all states".to_owned())?;
    let times = times.into_iter().zip(bounds).map(|(time, bound)| {
        Ok((time.unit, worst_time(time, bound, replay).map_err(|it| in_time(it, time))?))
    });
    let expected = case.expected.iter().map(|it| (it.unit, [it.low, it.high])).collect();
    Ok(Confirmed {
        params,
        stabilizes: true,
        verdict,
        signs,
        lemma: if let Ranking::Lemma { lemma, .. } = ranking { Some(lemma.title()) } else { None },
        times: times.collect::<Result<_, VerifyError>>()?,
        expected,
    })
}

/// Confirms the verdict and the expected times. Gives that in words, with a bound for each of `times` and the signs, if it can.
fn stabilizes(
    ranking: &Ranking,
    times: &[&Time],
    case: &Case,
    rules: &Rules,
    replay: Replay,
) -> Result<(String, Vec<u64>, Option<Signs>), VerifyError> {
    let Replay { protocol, demon, notion, budget, .. } = replay;
    let over_windows = |windows, patterns| {
        let (ring, frames) = frames(rules, protocol)?;
        check_windows(ring, &frames, windows, patterns, budget)
            .map(|()| ("stabilizes".to_owned(), Vec::new(), None))
    };
    ensure_covered(ranking.supports().admit_under(protocol, demon, notion))?;
    if !case.expected.is_empty() {
        ensure(matches!(ranking, Ranking::Diagrams(_)), || {
            "an expected time needs diagrams".to_owned()
        })?;
        ensure_covered(Expected::SUPPORTS.admit_under(protocol, demon, notion))?;
    }
    match ranking {
        Ranking::Diagrams(diagrams) => diagrams.with(replay, |proof| {
            let (is_random, is_weak) =
                (protocol.is_by_chance(demon), notion.stabilization == Stabilization::Weak);
            let by_chance = is_random && !diagrams.surely;
            let is_timed = times.iter().any(|time| time.unit != Unit::Rounds)
                || (by_chance && !case.expected.is_empty());
            proof.stabilizes(by_chance, is_timed)?;
            let bounds = times
                .iter()
                .map(|time| proof.bound(time.unit, time.count).map_err(|it| in_time(it, time)));
            let bounds = bounds.collect::<Result<_, _>>()?;
            case.expected.iter().try_for_each(|it| it.check(proof, demon))?;
            let goal = protocol.goal();
            let has_live_lines =
                goal.liveness != Liveness::Unspecified || !goal.responses.is_empty();
            let verdict = match (is_random, is_weak, diagrams.surely) {
                (true, false, false) => BY_CHANCE,
                (true, false, true) => "stabilizes, whatever the coins do",
                (true, true, false) if has_live_lines => {
                    "stabilizes, and its legal runs do as it claims with probability 1"
                }
                _ => "stabilizes",
            };
            Ok((verdict.to_owned(), bounds, Some(proof.signs()?)))
        }),
        Ranking::Constants(constants) => {
            let claimed = Vec::from_iter(times.iter().map(|time| (time.unit, time.count)));
            let (bounds, signs) = constants.check(replay, &claimed)?;
            Ok(("stabilizes".to_owned(), bounds, Some(signs)))
        }
        Ranking::States { shifted, permutations, ranks, waits } => {
            let shift = names::shift(protocol, shifted)?;
            let states = States::new(protocol, demon, shift.as_ref(), permutations, budget)?;
            check_states(&states, ranks, waits, budget)?;
            let bound = |time: &Time| match (&time.ranks, &time.diagrams) {
                (Some(ranks), _) if time.unit != Unit::Rounds => {
                    Ok(ranking::check(&states.timed(time.unit), ranks, budget)?.into())
                }
                (_, Some(diagrams)) => {
                    diagrams.with(replay, |proof| proof.bound(time.unit, time.count))
                }
                _ if time.unit == Unit::Rounds => rounds::worst(&states, ranks, budget),
                _ => Err(VerifyError::refused("nothing bounds it")),
            };
            let bounds = times.iter().map(|time| bound(time).map_err(|it| in_time(it, time)));
            Ok(("stabilizes".to_owned(), bounds.collect::<Result<_, _>>()?, Some(states.signs()?)))
        }
        Ranking::Windows(windows) => over_windows(windows, None),
        Ranking::Patterns { patterns, windows } => over_windows(windows, Some(patterns)),
        Ranking::Lemma { lemma, keeps } => {
            let found = rules.keeping(protocol, *keeps, budget)?;
            let (ring, k) = found.ok_or_else(|| lemma.other_rules())?;
            let (title, least) = (lemma.title(), lemma.confirm(ring, k, budget)?);
            Ok((
                format!("stabilizes, by {title}, which applies from {least} states on"),
                Vec::new(),
                None,
            ))
        }
    }
}

fn in_time(error: VerifyError, time: &Time) -> VerifyError {
    error.within(&format!("worst {}", time.unit.name()))
}

fn failure(case: &Case, replay: Replay) -> Result<String, VerifyError> {
    let unpacked = case.packed_trace.as_ref().map(|text| StoredTrace::unpack(text, replay.budget));
    let unpacked = unpacked.transpose()?;
    let (Some(name), Some(trace)) = (&case.violation, case.trace.as_ref().or(unpacked.as_ref()))
    else {
        return Err(VerifyError::unreadable("a failing verdict needs a `violation` and a `trace`"));
    };
    let violation = Violation::from_name(name)
        .ok_or_else(|| VerifyError::unreadable(format!("there is no violation {name:?}")))?;
    let found = Counterexample { violation, trace: trace.to_trace(replay.protocol)? };
    replay.counterexample(&found)?;
    let steps = found.trace.moves.len();
    let plural = if steps == 1 { "" } else { "s" };
    Ok(format!("fails ({violation}, shown in {steps} step{plural})"))
}

/// Rules out every violation, without fairness. Fairness only takes runs away.
fn check_states(
    states: &States,
    ranks: &Ranks,
    waits: &[Ranks],
    budget: &Budget,
) -> Result<(), VerifyError> {
    states.check_each()?;
    ranking::check(&states.endless(), ranks, budget)?;
    ensure(waits.len() == states.waits().len(), || {
        format!("`waits` has {} rankings, and needs {}", waits.len(), states.waits().len())
    })?;
    for (machine, (space, ranks)) in states.waits().zip(waits).enumerate() {
        ranking::check(&space, ranks, budget)
            .map_err(|error| error.within(&format!("while machine {machine} waits")))?;
    }
    Ok(())
}

/// The least and the most that `time` is shown to be, where no run exceeds `bound`.
fn worst_time(time: &Time, bound: u64, replay: Replay) -> Result<[u64; 2], VerifyError> {
    let count = time.count;
    let taken = time
        .run
        .as_ref()
        .map(|it| {
            Ok::<_, VerifyError>(replay.time(&it.to_trace(replay.protocol)?, time.unit.into())?)
        })
        .transpose()?;
    taken.into_iter().try_for_each(|taken| {
        ensure(taken == count, || format!("the run takes {taken}, not {count}"))
    })?;
    ensure(bound <= count && bound >= taken.unwrap_or(0), || {
        format!("the ranks allow {bound}, not {count}")
    })?;
    Ok([taken.unwrap_or(0), count])
}

fn frames(rules: &Rules, protocol: &Protocol) -> Result<(ReportRing, Vec<Frame>), VerifyError> {
    let (ring, k) = rules.report_instance(protocol)?.ok_or_else(not_the_reports)?;
    Ok((ring, ring.frames_of(k).ok_or_else(k_too_small)?))
}

pub(crate) fn not_the_reports() -> VerifyError {
    VerifyError::refused("windows prove nothing here: the rules are not exactly alg2's or alg3's")
}

pub(crate) fn k_too_small() -> VerifyError {
    VerifyError::refused("windows prove nothing unless k > l")
}

/// Confirms that no window in `frames` has a cycle.
pub(crate) fn check_windows(
    ring: ReportRing,
    frames: &[Frame],
    windows: &[WindowRanks],
    patterns: Option<&Patterns>,
    budget: &Budget,
) -> Result<(), VerifyError> {
    ring.ensure_small()?;
    let is_left = |frame: &Frame| patterns.is_none_or(|patterns| frame.floor < patterns.floor);
    let frames = &frames[..frames.partition_point(is_left)];
    for (position, frame) in frames.iter().enumerate() {
        ensure(windows.get(position).is_some_and(|it| it.floor == frame.floor), || {
            format!("the window at floor {} is missing", frame.floor)
        })?;
    }
    ensure(windows.len() == frames.len(), || {
        format!("there are {} windows, and the claim has {}", windows.len(), frames.len())
    })?;
    for (frame, window) in frames.iter().zip(windows) {
        let part = format!("window at floor {}", frame.floor);
        ranking::check(&Window::new(ring, *frame, budget)?, &window.ranks, &budget.about(&part))
            .map_err(|error| error.within(&part))?;
    }
    patterns.map_or(Ok(()), |patterns| patterns::check(ring, patterns, budget))
}
