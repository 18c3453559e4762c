//! Checks the evidence for one instance: a trace, or a ranking and any worst times.

use selfstab_budget::Budget;
use selfstab_lang::Params;
use selfstab_state::replay::Replay;
use selfstab_state::{Counterexample, Notion, Protocol, TimeUnit, Violation};

use crate::document::{self, Case, StoredTrace, Time};
use crate::error::ensure;
use crate::states::States;
use crate::window::{Frame, ReportRing, Window};
use crate::{Patterns, Ranking, Ranks, Rules, Unit, VerifyError, WindowRanks, patterns, ranking};

/// A case that has been confirmed.
pub(crate) struct Confirmed {
    /// Every parameter.
    pub params: Params,
    pub stabilizes: bool,
    pub findings: Vec<String>,
}

/// Confirms `case`.
pub(crate) fn check(
    case: &Case,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<Confirmed, VerifyError> {
    let (params, protocol) = rules.instance(&case.params)?;
    notion.suits(&protocol, rules.demon).map_err(|it| VerifyError::unreadable(it.to_string()))?;
    if case.ranking.is_some() {
        ensure_rankable(notion.refinement().or(protocol.goal().refinement()))?;
    }
    let replay = Replay::new(&protocol, rules.demon, budget).under(notion);
    let over_windows = |windows, patterns| {
        ensure(case.times.is_empty(), || "a time needs a ranking over all states".to_owned())?;
        let (ring, frames) = frames(rules, &protocol)?;
        check_windows(ring, &frames, windows, patterns, budget)?;
        Ok::<_, VerifyError>(vec!["stabilizes".to_owned()])
    };
    let findings = match (case.verdict.as_str(), &case.ranking) {
        ("fails", _) => vec![failure(case, replay)?],
        ("stabilizes", Some(Ranking::States { shifted, ranks, waits })) => {
            let shift = document::shift(&protocol, shifted)?;
            let states = States::new(&protocol, rules.demon, shift.as_ref(), budget)?;
            check_states(&states, ranks, waits, budget)?;
            let times = case.times.iter().map(|time| worst_time(time, &states, replay));
            [Ok("stabilizes".to_owned())].into_iter().chain(times).collect::<Result<_, _>>()?
        }
        ("stabilizes", Some(Ranking::Windows(windows))) => over_windows(windows, None)?,
        ("stabilizes", Some(Ranking::Patterns { patterns, windows })) => {
            over_windows(windows, Some(patterns))?
        }
        ("stabilizes", None) => {
            return Err(VerifyError::unreadable(
                "this result says `stabilizes` and holds no ranking: \
                 `--certificate FILE` writes one that does",
            ));
        }
        (other, _) => {
            let cause = format!("the verdict {other:?} claims nothing that can be checked");
            return Err(VerifyError::unreadable(cause));
        }
    };
    Ok(Confirmed { params, stabilizes: case.verdict == "stabilizes", findings })
}

/// Rankings know only the way from every state to a closed set, and no `refinement` of that question.
pub(crate) fn ensure_rankable(refinement: Option<&str>) -> Result<(), VerifyError> {
    refinement
        .map_or(Ok(()), |it| Err(VerifyError::refused(format!("a ranking does not cover {it}"))))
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

/// The ranks bound every run, and the stored run meets that bound.
fn worst_time(time: &Time, states: &States, replay: Replay) -> Result<String, VerifyError> {
    let measure = match time.unit {
        Unit::Steps => TimeUnit::Steps,
        Unit::Moves => TimeUnit::Moves,
    };
    let (unit, count) = (measure.name(), time.count);
    let confirm = || {
        let taken = replay.time(&time.run.to_trace(replay.protocol)?, measure)?;
        ensure(taken == count, || format!("the run takes {taken}, not {count}"))?;
        let bound = ranking::check(&states.timed(time.unit), &time.ranks, replay.budget)?;
        ensure(u64::from(bound) == count, || format!("the ranks allow {bound}, not {count}"))
    };
    confirm().map_err(|error| error.within(&format!("worst {unit}")))?;
    Ok(format!("worst {unit} to a legal state: {count}"))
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
