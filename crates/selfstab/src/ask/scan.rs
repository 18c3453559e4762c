//! The least value of a parameter that stabilizes.
//!
//! Stabilization is not monotone: Algorithm 3 with n = 3 and l = 1 stabilizes for k = 2, fails
//! for k = 3, and stabilizes from k = 4. So the scan never bisects. It decides every candidate up
//! to its answer, goes on through the others for as much work again, and speaks of all larger values
//! only where its [`Judge`] proves them.

use selfstab_base::{Error, Fail, Limit};

use crate::question::Candidates;

/// How many values in a row may be excluded before the scan gives up.
const MAX_EXCLUDED: u32 = 100_000;

/// What became of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// It stabilizes.
    Stabilizes,
    /// It fails.
    Fails,
    /// The algorithm is not defined for it.
    Excluded,
    /// It is left undecided, since the [ration](Judge::ration) of work did not reach.
    Left,
}

/// Decides values for a scan. A limit is an error of that kind, and leaves a partial result.
pub trait Judge {
    /// Decides one value.
    fn decide(&mut self, value: i64) -> Result<Decision, Error>;

    /// From now on, allows only as much work as has been done, or about a second's if that is more.
    fn ration(&mut self);

    /// Whether the algorithm is defined for `value`.
    fn allows(&self, value: i64) -> bool;

    /// A value from which every value is proved to stabilize, without searching any further.
    fn proved_from(&self) -> Option<i64>;

    /// Searches, to bring [`proved_from`](Self::proved_from) as low as it will go.
    fn prove(&mut self) -> Result<(), Error>;
}

/// The least candidate that stabilizes, as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Least {
    /// This one does, and every smaller one fails or is excluded.
    Exact(i64),
    /// Every candidate fails or is excluded, and some fail.
    NoneInRange,
    /// Every candidate is excluded.
    AllExcluded,
    /// A limit stopped the scan.
    Between {
        /// Every smaller candidate fails or is excluded.
        at_least: i64,
        /// This candidate is proved to stabilize.
        at_most: Option<i64>,
    },
}

/// What a scan has proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scan {
    /// The least candidate that stabilizes.
    pub least: Least,
    /// The least candidate from which every larger value, candidate or not, stabilizes.
    pub stable_from: Option<i64>,
    /// The candidates found to fail, rising. With `stable_from`, these are all that do.
    pub failing: Vec<i64>,
    /// Without `stable_from`: the value up to which every candidate is decided.
    pub decided_to: Option<i64>,
    /// If every candidate was decided: the least from which all of them stabilize.
    pub holds_from: Option<i64>,
    /// The limit that stopped the scan, before or after it found the least candidate.
    pub limit: Option<Limit>,
}

/// Finds the least candidate that stabilizes, and the least from which all values do. Then it goes on
/// through the other candidates: with `every` through all, and otherwise as far as a ration of work reaches.
pub fn scan(candidates: &Candidates, judge: &mut dyn Judge, every: bool) -> Result<Scan, Error> {
    let mut scan = ascend(candidates, judge)?;
    if let Least::Exact(least) = scan.least {
        let filled = fill_gap(&mut scan, least, candidates, judge);
        if let Err(error) = filled.and_then(|()| go_on(&mut scan, least, candidates, judge, every))
        {
            scan.limit = Some(error.into_limit()?);
        }
    }
    Ok(scan)
}

/// Decides the candidates after the least that stabilizes, unless a proof has covered them.
fn go_on(
    scan: &mut Scan,
    least: i64,
    candidates: &Candidates,
    judge: &mut dyn Judge,
    every: bool,
) -> Result<(), Error> {
    let mut last = candidates.ranges().last().map_or(least, |range| range.1);
    if judge.proved_from().is_some() {
        let after = scan.failing.last().map_or(least, |last| least.max(last + 1));
        scan.holds_from = candidates.at_or_after(after);
        scan.decided_to = scan.stable_from.is_none().then_some(last);
        return Ok(());
    }
    match (every, candidates.is_endless()) {
        (true, true) => {
            return Err(Error::input(
                "only the window engine decides every k; give a range that ends",
            ));
        }
        (true, false) => {}
        (false, is_endless) => {
            judge.ration();
            last = if is_endless { least.saturating_mul(2) } else { last };
        }
    }
    let mut holds_from = Some(least);
    scan.decided_to = Some(least);
    for value in
        candidates.values().skip_while(|&value| value <= least).take_while(|&value| value <= last)
    {
        match judge.decide(value)? {
            Decision::Stabilizes => holds_from = holds_from.or(Some(value)),
            Decision::Fails => {
                holds_from = None;
                scan.failing.push(value);
            }
            Decision::Excluded => {}
            Decision::Left => return Ok(()),
        }
        scan.decided_to = Some(value);
    }
    scan.holds_from = holds_from;
    Ok(())
}

/// Decides the candidates in order, up to the first that stabilizes.
fn ascend(candidates: &Candidates, judge: &mut dyn Judge) -> Result<Scan, Error> {
    let mut scan = Scan {
        least: Least::AllExcluded,
        stable_from: None,
        failing: Vec::new(),
        decided_to: None,
        holds_from: None,
        limit: None,
    };
    let mut excluded = 0;
    for value in candidates.values() {
        let limit = match judge.decide(value) {
            Ok(Decision::Stabilizes) => return Ok(Scan { least: Least::Exact(value), ..scan }),
            Ok(Decision::Fails) => {
                (scan.least, excluded) = (Least::NoneInRange, 0);
                scan.failing.push(value);
                continue;
            }
            Ok(Decision::Excluded) if excluded < MAX_EXCLUDED => {
                excluded += 1;
                continue;
            }
            Ok(Decision::Excluded) => Limit::Size("over 100,000 values in a row break `require`"),
            Ok(Decision::Left) => {
                return Err(Error::defect("work was rationed before the least value"));
            }
            Err(error) => error.into_limit()?,
        };
        let at_most = judge.proved_from().and_then(|from| candidates.at_or_after(from.max(value)));
        let at_most = at_most.filter(|&highest| judge.allows(highest));
        return Ok(if at_most == Some(value) {
            Scan { least: Least::Exact(value), ..scan }
        } else {
            Scan { least: Least::Between { at_least: value, at_most }, limit: Some(limit), ..scan }
        });
    }
    Ok(scan)
}

/// Decides every value between the least that stabilizes and those that are proved to.
fn fill_gap(
    scan: &mut Scan,
    least: i64,
    candidates: &Candidates,
    judge: &mut dyn Judge,
) -> Result<(), Error> {
    let is_proved = |judge: &dyn Judge| judge.proved_from().is_some_and(|from| from <= least);
    if !is_proved(judge) {
        judge.prove().or_else(|error| {
            if error.limit().is_some() && is_proved(judge) { Ok(()) } else { Err(error) }
        })?;
    }
    let Some(proved_from) = judge.proved_from() else { return Ok(()) };
    let mut stable_from = least;
    for value in (least..proved_from).skip(1) {
        let decision = judge.decide(value)?;
        if decision != Decision::Stabilizes {
            stable_from = value + 1;
        }
        if decision == Decision::Fails && candidates.at_or_after(value) == Some(value) {
            scan.failing.push(value);
        }
    }
    scan.stable_from = candidates.at_or_after(stable_from);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each value from 0: stabilizes, fails, excluded, left, or undecided. With a proof,
    /// the values past them stabilize; without, they are excluded.
    struct Script {
        letters: &'static str,
        has_proof: bool,
    }

    impl Judge for Script {
        fn decide(&mut self, value: i64) -> Result<Decision, Error> {
            Ok(match self.letters.as_bytes().get(value as usize) {
                Some(b's') => Decision::Stabilizes,
                Some(b'f') => Decision::Fails,
                Some(b'l') => Decision::Left,
                Some(b'u') => return Err(Limit::Timeout.into()),
                None if self.has_proof => Decision::Stabilizes,
                _ => Decision::Excluded,
            })
        }

        fn ration(&mut self) {}

        fn allows(&self, _: i64) -> bool {
            true
        }

        fn prove(&mut self) -> Result<(), Error> {
            Ok(())
        }

        fn proved_from(&self) -> Option<i64> {
            self.has_proof.then_some(self.letters.len() as i64)
        }
    }

    const ALL: &[(i64, i64)] = &[(0, i64::MAX)];

    fn run(letters: &'static str, has_proof: bool, ranges: &[(i64, i64)]) -> Scan {
        scan(&Candidates::new(ranges.iter().copied()), &mut Script { letters, has_proof }, false)
            .unwrap()
    }

    #[test]
    fn every_candidate_is_decided_on_request() {
        let every = |letters, has_proof| {
            let scan = scan(&Candidates::new([(0, 6)]), &mut Script { letters, has_proof }, true);
            scan.map(|scan| (scan.holds_from, scan.failing)).unwrap()
        };
        assert_eq!(every("fsfxsss", false), (Some(4), vec![0, 2]));
        assert_eq!(every("fsssssf", false), (None, vec![0, 6]));
        assert_eq!(every("fsfsu", false), (None, vec![0, 2]));
        assert_eq!(every("fsfs", true), (Some(3), vec![0, 2]));
    }

    #[test]
    fn larger_candidates_are_decided_as_far_as_the_ration_reaches() {
        let beyond = |letters, ranges| {
            let scan = run(letters, false, ranges);
            (scan.failing, scan.decided_to, scan.limit)
        };
        assert_eq!(beyond("fsfss", &[(0, 4)]), (vec![0, 2], Some(4), None));
        assert_eq!(beyond("fsflf", &[(0, 4)]), (vec![0, 2], Some(2), None));
        assert_eq!(beyond("fsfuf", &[(0, 4)]), (vec![0, 2], Some(2), Some(Limit::Timeout)));
        assert_eq!(beyond("ffsfsf", ALL), (vec![0, 1, 3], Some(4), None));
    }

    #[test]
    fn candidates_are_merged_and_sorted() {
        let candidates = Candidates::new([(9, 9), (3, 5), (7, 6), (1, 2), (4, 4)]);
        assert_eq!(candidates.ranges(), [(1, 5), (9, 9)]);
    }

    #[test]
    fn a_failure_above_the_least_value_raises_stable_from() {
        let scan = run("ffsfsfs", true, ALL);
        assert_eq!((scan.least, scan.stable_from), (Least::Exact(2), Some(6)));
        assert_eq!(scan.failing, [0, 1, 3, 5]);
    }

    #[test]
    fn stable_from_needs_a_proof() {
        let scan = run("ffsss", false, &[(0, 4)]);
        assert_eq!((scan.least, scan.stable_from, scan.limit), (Least::Exact(2), None, None));
    }

    #[test]
    fn stable_from_heeds_values_that_are_not_candidates() {
        assert_eq!(run("fssf", true, &[(1, 2)]).stable_from, None);
        let scan = run("fssf", true, &[(1, 2), (8, 9)]);
        assert_eq!((scan.stable_from, scan.failing), (Some(8), vec![]));
    }

    #[test]
    fn a_limit_leaves_the_interval_proved() {
        let between = |at_most| Least::Between { at_least: 2, at_most };
        assert_eq!(run("ffus", true, ALL).least, between(Some(4)));
        assert_eq!(run("ffus", true, &[(0, 3)]).least, between(None));
        assert_eq!(run("ffus", false, ALL).least, between(None));
        let late = run("fsu", true, ALL);
        assert_eq!(
            (late.least, late.stable_from, late.limit),
            (Least::Exact(1), None, Some(Limit::Timeout))
        );
    }

    #[test]
    fn excluded_values_are_passed_over() {
        assert_eq!(run("xxs", false, ALL).least, Least::Exact(2));
        assert_eq!(run("xfx", false, &[(0, 2)]).least, Least::NoneInRange);
        assert_eq!(run("xx", false, &[(0, 9)]).least, Least::AllExcluded);
        assert!(matches!(run("", false, ALL).limit, Some(Limit::Size(_))));
    }
}
