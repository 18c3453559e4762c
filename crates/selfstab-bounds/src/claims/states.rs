//! Tests of how many states Algorithms 2 and 3 need.
//!
//! The report's formulas only say which k to look at. Every verdict comes from a search or from a
//! replayed cycle.

use selfstab_base::claims::{Finding, Objection, Test};
use selfstab_base::{Budget, Error, Fail};
use selfstab_engine::graph::System;
use selfstab_state::{Demon, Verdict, Violation};

use super::searches::{exhaustive, fails, objection_to, stable_from};
use super::{Case, Formula, Instance, Sizes};
use crate::orbits::Orbits;
use crate::{Algorithm, Ring, report_bounds};

/// A test of the number of states of one algorithm under one demon.
#[derive(Clone, Copy)]
pub(super) struct StateTest(pub Algorithm, pub Demon);

impl StateTest {
    /// With `least` states or a few more, every run reaches a legal state.
    pub fn converge_from(self, least: Formula) -> Test {
        self.search_from(least, "no illegal cycle and no deadlock", |verdict| match verdict {
            Verdict::Fails(found) if found.violation > Violation::Deadlock => Ok(None),
            verdict => objection_to(verdict),
        })
    }

    /// With `least` states or a few more, there is no violation of any kind.
    pub fn stabilize_from(self, least: Formula) -> Test {
        self.search_from(least, "no violation, in a search of every state", objection_to)
    }

    /// Every k from `least` on stabilizes.
    pub fn suffice(self, least: Formula) -> Test {
        self.suffice_on(self.window_sizes(), least)
    }

    /// The same, on these rings.
    pub fn suffice_on(self, sizes: Sizes, least: Formula) -> Test {
        let shown = "stabilizes with that k and every larger one";
        Test::of_each(&sizes, sizes.cases(), shown, move |&case, budget| {
            let (claimed, exact) = (least(case.n, case.l), stable_from(self.ring(case), budget)?);
            Ok((exact > claimed).then(|| format!("k = {} fails", exact - 1)))
        })
    }

    /// Every k from `least` on stabilizes, and every smaller one above l fails.
    pub fn are_exactly(self, least: Formula) -> Test {
        let shown = "every k from l+1 up to it fails, and none from it on";
        let sizes = self.window_sizes();
        Test::of_each(&sizes, sizes.cases(), shown, move |&case, budget| {
            let (claimed, exact) = (least(case.n, case.l), stable_from(self.ring(case), budget)?);
            if exact != claimed {
                return Ok(Some(format!("every k from {exact} on stabilizes, and no earlier")));
            }
            for instance in case.with_each(case.l + 1..=claimed - 1) {
                if !fails(self.ring(case), instance.k, budget)? {
                    return Ok(Some(format!("k = {} stabilizes", instance.k)));
                }
            }
            Ok(None)
        })
    }

    /// With `k` states it fails, wherever n and l meet the claim's condition.
    pub fn fail_with(self, k: Formula, applies: fn(i64, i64) -> bool) -> Test {
        let sizes = Sizes { n: 3..=30, l: self.least_l()..=6 };
        let cases = sizes.cases().filter(|it| applies(it.n, it.l)).map(|case| case.with(k));
        Test::of_each(&sizes, cases, "each fails, by a replayed run", move |it, budget| {
            Ok((!fails(self.ring(it.case), it.k, budget)?).then(|| "it stabilizes".to_owned()))
        })
    }

    /// The report's bounds for the central demon hold here, once `raised` is added to both.
    pub fn meet_central_bounds(self, raised: Formula) -> Test {
        let sizes = self.window_sizes();
        let shown = "the k below the raised lower bound fails, and none from the upper one on";
        Test::of_each(&sizes, sizes.cases(), shown, move |&case, budget| {
            let central = report_bounds(case.ring(self.0, Demon::Central));
            let central = central.ok_or_else(|| Error::defect("the report has no bounds here"))?;
            let [lower, upper] =
                [central.lower, central.upper].map(|it| it as i64 + raised(case.n, case.l));
            if !fails(self.ring(case), lower - 1, budget)? {
                return Ok(Some(format!("k = {} stabilizes", lower - 1)));
            }
            let exact = stable_from(self.ring(case), budget)?;
            Ok((exact > upper).then(|| format!("k = {} fails", exact - 1)))
        })
    }

    fn ring(self, case: Case) -> Ring {
        case.ring(self.0, self.1)
    }

    /// Section 5.1 assumes that l is at least 2.
    fn least_l(self) -> i64 {
        if self.0 == Algorithm::Three { 2 } else { 1 }
    }

    fn window_sizes(self) -> Sizes {
        match self.0 {
            Algorithm::Two => Sizes { n: 3..=20, l: 1..=4 },
            Algorithm::Three => Sizes { n: 3..=10, l: 2..=4 },
        }
    }

    fn search_from(
        self,
        least: Formula,
        shown: &'static str,
        objection: fn(Verdict) -> Objection,
    ) -> Test {
        let largest = if self.0 == Algorithm::Three { 5 } else { 6 };
        let sizes = Sizes { n: 3..=largest, l: self.least_l()..=3 };
        let ks = |it: Case| it.with_each(least(it.n, it.l)..=least(it.n, it.l) + 2);
        let (range, cases) = (format!("{sizes}, the first three k"), sizes.cases().flat_map(ks));
        Test::of_each(range, cases, shown, move |it, budget| {
            objection(exhaustive(self.ring(it.case), it.k, budget)?)
        })
    }
}

/// The report's L₂, word for word with `width` for its l, is what the built-in algorithms call legal.
pub(super) fn legal_states_agree(width: Formula) -> Test {
    let sizes = Sizes { n: 2..=5, l: 1..=3 };
    let cases = sizes.cases().flat_map(|case| case.with_each(case.l + 1..=7));
    let shown = "the two definitions agree on every state";
    Test::of_each(format!("{sizes}, k = l+1..7"), cases, shown, move |&instance, _| {
        let Instance { case: Case { n, l }, k } = instance;
        let protocols = [instance.protocol(Algorithm::Two)?, instance.protocol(Algorithm::Three)?];
        for orbit in (Orbits { protocol: &protocols[0], demon: Demon::Central }).starts() {
            for shift in 0..k {
                let state: Vec<i64> = orbit.iter().map(|value| (value + shift) % k).collect();
                let is_in_l2 = (0..state.len()).any(|jump| {
                    let value = |machine: usize| state[machine] + k * i64::from(machine < jump);
                    (1..state.len()).all(|machine| value(machine - 1) >= value(machine))
                        && value(0) - value(state.len() - 1) <= width(n, l)
                });
                for protocol in &protocols {
                    if protocol.is_legal(&state)? != is_in_l2 {
                        return Ok(Some(format!("they differ on {state:?}")));
                    }
                }
            }
        }
        Ok(None)
    })
}

/// Two numbers that were found for one ring.
pub(super) type Pair = (Case, [i64; 2]);

/// A claim about two numbers for each ring, whose evidence lists the numbers.
pub(super) fn relate(
    sizes: Sizes,
    what: &'static str,
    [first, second]: [&'static str; 2],
    pair: impl Fn(Case, &Budget) -> Result<[i64; 2], Error> + 'static,
    holds: fn(&[Pair]) -> bool,
) -> Test {
    Test::new(sizes.clone(), move |budget| {
        let pairs = sizes.cases().map(|case| Ok((case, pair(case, budget)?)));
        let pairs = pairs.collect::<Result<Vec<_>, Error>>()?;
        let list = |side: usize| {
            pairs.iter().map(|(_, pair)| pair[side].to_string()).collect::<Vec<_>>().join(", ")
        };
        let evidence = format!("{what} {} {first}; {} {second}", list(0), list(1));
        Ok(if holds(&pairs) { Finding::Confirmed(evidence) } else { Finding::Refuted(evidence) })
    })
}
