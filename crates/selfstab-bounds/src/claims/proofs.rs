//! The cycles that the proofs of Lemmas 4.7, 4.10, 5.5 and 5.6 spell out, for general n and l.
//!
//! The lemmas themselves are tested with any cycle that [`witness`](crate::witness) builds. Here
//! the start and the order of moves are the report's own.

use selfstab_base::claims::{Objection, Test};
use selfstab_base::{Budget, Error};
use selfstab_state::replay::{Replay, ReplayError};
use selfstab_state::{
    Choice, Counterexample, Demon, Move, Protocol, Shift, State, Trace, Violation,
};

use super::{Case, Formula, Instance, Sizes};
use crate::Algorithm;

/// The rule by which a machine passes on all of its privileges.
const PASS: usize = 0;
/// The rule by which it keeps one, in Algorithm 3.
pub(super) const KEEP: usize = 1;

/// A start, and the steps of one lap.
pub(super) struct Script {
    start: State,
    steps: Vec<Vec<Move>>,
}

/// The test that `script` is an illegal cycle with `k` states, where n is at least `least_n(l)`.
pub(super) fn cycles(
    (algorithm, demon): (Algorithm, Demon),
    k: Formula,
    least_n: fn(i64) -> i64,
    script: fn(Instance) -> Script,
) -> Test {
    let sizes = Sizes { n: 3..=30, l: if algorithm == Algorithm::Three { 2..=6 } else { 1..=6 } };
    let cases = sizes.cases().filter(|it| it.n >= least_n(it.l)).map(|case| case.with(k));
    Test::of_each(&sizes, cases, "each replays as an illegal cycle", move |&instance, budget| {
        let protocol = instance.protocol(algorithm)?;
        let Script { start, steps } = script(instance);
        let mut trace = Trace::new(start.iter().map(|it| it.rem_euclid(instance.k)).collect());
        for (index, moves) in steps.iter().enumerate() {
            let movers: Vec<usize> = moves.iter().map(|it| it.machine).collect();
            let fits = |machine, it: &Choice| moves.contains(&Move { machine, rule: it.rule });
            if let Some(machine) = advance(&protocol, &mut trace, &movers, fits)? {
                return Ok(Some(format!("machine {machine} cannot make its move of step {index}")));
            }
        }
        objection_to_cycle(&protocol, demon, trace, budget)
    })
}

/// Lemma 4.7: machine 0 moves l times, and then each other machine once, from the last back.
pub(super) fn lemma_4_7(instance: Instance) -> Script {
    let Case { n, l } = instance.case;
    let steps = (0..l).map(|_| 0).chain((1..n).rev()).map(|machine| vec![by(machine, PASS)]);
    Script { start: descending(instance), steps: steps.collect() }
}

/// Lemma 4.10, after Figure 3: machine 0 moves l - 1 times, and then all machines at once.
pub(super) fn lemma_4_10(instance: Instance) -> Script {
    let Case { n, l } = instance.case;
    let all = (0..n).map(|machine| by(machine, PASS)).collect();
    let steps = (1..l).map(|_| vec![by(0, PASS)]).chain([all]);
    Script { start: descending(instance), steps: steps.collect() }
}

/// Lemma 5.5: machine 0 passes all, and then each other machine keeps one, from the last back.
pub(super) fn lemma_5_5(instance: Instance) -> Script {
    let Case { n, l } = instance.case;
    let start = [0].into_iter().chain((1..n).map(|machine| (n - 1 - machine) * (l + 1)));
    Script { start: start.collect(), steps: round(n, 1, |_| KEEP).collect() }
}

/// Lemma 5.6: a round of the last l machines and a round of all, in which the last l take turns
/// to keep one and to pass all.
pub(super) fn lemma_5_6(instance: Instance) -> Script {
    let Case { n, l } = instance.case;
    let split = n - 1 - l;
    let value = |machine: i64| match machine - split {
        past @ ..=0 => l * l + l - past * (2 * l + 1),
        past if past % 2 == 1 => l * l + l - l * (past + 1),
        past => l * l + l - (l + 1) * past,
    };
    let rule = |keeping: i64| {
        move |machine| {
            if machine <= split || (machine - split) % 2 == keeping { KEEP } else { PASS }
        }
    };
    let steps = round(n, split + 1, rule(1)).chain(round(n, 1, rule(0)));
    Script { start: [0].into_iter().chain((1..n).map(value)).collect(), steps: steps.collect() }
}

fn by(machine: i64, rule: usize) -> Move {
    Move { machine: machine as usize, rule }
}

/// Both ends at k - l, and between them values l apart, down to 0.
fn descending(Instance { case: Case { n, l }, k }: Instance) -> State {
    let value =
        |machine| if machine == 0 || machine == n - 1 { k - l } else { (n - 2 - machine) * l };
    (0..n).map(value).collect()
}

/// Machine 0 passes all, and then the machines from the last back to `first` move.
fn round(n: i64, first: i64, rule: impl Fn(i64) -> usize) -> impl Iterator<Item = Vec<Move>> {
    let others = (first..n).rev().map(move |machine| by(machine, rule(machine)));
    [by(0, PASS)].into_iter().chain(others).map(|it| vec![it])
}

/// Adds a step in which each of `movers` makes its first move that `fits`, or else returns a
/// machine that has none.
pub(super) fn advance(
    protocol: &Protocol,
    trace: &mut Trace,
    movers: &[usize],
    fits: impl Fn(usize, &Choice) -> bool,
) -> Result<Option<usize>, Error> {
    let (mut moves, mut next) = (Vec::new(), trace.last().to_vec());
    for &machine in movers {
        let choices = protocol.choices(machine, trace.last())?;
        let Some(choice) = choices.iter().find(|it| fits(machine, it)) else {
            return Ok(Some(machine));
        };
        moves.push(Move { machine, rule: choice.rule });
        next[machine] = choice.values[0];
    }
    trace.push(moves, next);
    Ok(None)
}

/// Why `trace` is not an illegal cycle, up to a shift.
pub(super) fn objection_to_cycle(
    protocol: &Protocol,
    demon: Demon,
    mut trace: Trace,
    budget: &Budget,
) -> Objection {
    let k = protocol.domain(0).size() as i64;
    trace.shift = Some((trace.last()[0] - trace.states[0][0]).rem_euclid(k) as u64);
    trace.shifted = Shift::new(protocol, vec![0]);
    let cycle = Counterexample { violation: Violation::Cycle, trace };
    refusal(Replay::new(protocol, demon, budget).counterexample(&cycle))
}

/// What a replay has against a run. A limit has nothing against it.
pub(super) fn refusal(replayed: Result<(), ReplayError>) -> Objection {
    match replayed {
        Ok(()) => Ok(None),
        Err(error @ (ReplayError::Step { .. } | ReplayError::Claim(_))) => {
            Ok(Some(error.to_string()))
        }
        Err(error) => Err(error.into()),
    }
}
