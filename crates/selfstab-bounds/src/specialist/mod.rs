//! All that the rest of the product asks of this crate about algorithms, in terms that would suit
//! any paper. It knows an algorithm by its rules, never by its name.

mod evidence;
mod solving;

use std::sync::Arc;

use selfstab_base::{Budget, Error, Fail};
use selfstab_engine::Solver;
use selfstab_lang::{Params, Program};
use selfstab_state::{Demon, Protocol};
use serde::{Deserialize, Serialize};

pub use self::evidence::{Certifier, Tail};
pub use self::solving::SpecialSolvers;
use crate::solvers::Construction;
use crate::window::{self, Window};
use crate::witness::{self, Witness};
use crate::{Algorithm, GapRing, Ring, proved_bound, recognise, report_bounds};

/// The parameter whose values a specialist speaks of.
pub const PARAMETER: &str = "k";

/// Whether `program` is known by its very text, comments and layout apart.
pub fn knows_verbatim(program: &Program) -> bool {
    recognise::verbatim(program).is_some()
}

/// How to count the privileges of each machine in a state of `protocol`, if it can have several.
pub fn privileges(protocol: &Protocol) -> Option<impl Fn(&[i64]) -> Vec<u64> + use<>> {
    let (ring, k) = recognise::instance(protocol, Demon::Central)?;
    let ring = ring.report().filter(|ring| ring.algorithm == Algorithm::Three)?;
    Some(move |state: &[i64]| ring.privileges(k, state))
}

/// What is known of a family of instances that differ in one parameter.
#[derive(Clone, Debug)]
pub struct Specialist(GapRing);

/// What a search has found that would spare a certificate another.
#[derive(Clone, Debug, Default)]
pub struct Kept(Option<Arc<window::PatternProof>>);

impl Specialist {
    /// That of `program` with these `fixed` parameters and every value of the `open` one. The error
    /// is that of a `require` line which no value meets.
    pub fn of_family(
        program: &Program,
        fixed: &Params,
        open: &str,
        demon: Demon,
    ) -> Result<Option<Self>, selfstab_lang::Error> {
        match recognise::verbatim_family(program, fixed, open, demon) {
            Some(ring) => Ok(Some(Self(ring.into()))),
            None => Ok(recognise::family(program, fixed, open, demon)?.map(Self)),
        }
    }

    /// That of the family to which the instance with these `values` belongs.
    pub fn of_instance(program: &Program, values: &Params, demon: Demon) -> Option<Self> {
        let by_text =
            recognise::verbatim_family(program, values, PARAMETER, demon).map(GapRing::from);
        by_text
            .or_else(|| Some(recognise::instance(&program.instantiate(values).ok()?, demon)?.0))
            .map(Self)
    }

    /// The same under another demon.
    #[must_use]
    pub fn under(self, demon: Demon) -> Self {
        Self(self.0.under(demon))
    }

    /// The least value that is worth a search.
    pub fn first_value(&self) -> i64 {
        (self.0.l as i64).saturating_add(1)
    }

    /// The same where `require` rules out the family with these `fixed` parameters.
    pub fn first_value_for(fixed: &Params) -> i64 {
        fixed.get("l").map_or(1, |l| l.saturating_add(1))
    }

    /// A value from which all are proved to stabilize, with no search. If `budget` runs out, it is higher.
    pub fn ceiling(&self, budget: Option<&Budget>) -> Option<i64> {
        proved_bound(self.0.report()?, budget)?.try_into().ok()
    }

    /// The bounds that have been published.
    pub fn published(&self) -> Option<Published> {
        Published::of(self.0.report()?)
    }

    /// About the largest value that a search for the least one will meet.
    pub fn likely_largest(&self) -> Option<i64> {
        // The distributed demon's bound holds for every demon. Where the report has none, that
        // of the next ring is guess enough.
        let next = |ring: Ring| Ring {
            n: ring.n.max(3),
            l: ring.l.max(2),
            demon: Demon::Distributed,
            ..ring
        };
        let published = self.published().or_else(|| Published::of(next(self.0.report()?)));
        let proved = || {
            Window::new(self.0.clone().under_covering_demon(), &Budget::default())
                .ok()?
                .proved_from()
                .try_into()
                .ok()
        };
        published.map(|bounds| bounds.upper).or_else(proved)
    }

    /// The means of constructing cycles for the family that `specialist` knows, or why there are none.
    pub fn builder(specialist: Option<&Self>) -> Result<CycleBuilder, Error> {
        let ring = specialist.and_then(|specialist| specialist.0.report());
        ring.map(CycleBuilder).ok_or_else(|| Error::unsupported(witness::OTHER_RULES))
    }
}

/// Constructs illegal cycles, without a search of the states.
pub struct CycleBuilder(Ring);

impl CycleBuilder {
    /// The largest value for which it has a cycle, if any is worth a search, with a solver that
    /// shows that cycle on the rules of `program`.
    pub fn largest(
        &self,
        program: &Program,
        budget: &Budget,
    ) -> Result<Option<(i64, impl Solver + use<>)>, Error> {
        self.refuse_demon()?;
        let found = witness::largest(self.0, budget)?;
        Ok(found.map(|Witness { k, cycle }| (k as i64, Construction::new(program, Some(cycle)))))
    }

    /// A solver that constructs a cycle for a given instance of `program`, if it can.
    pub fn for_any(&self, program: &Program) -> Result<impl Solver + use<>, Error> {
        self.refuse_demon().map(|()| Construction::new(program, None))
    }

    /// The value to search where it has no cycle for any that is larger.
    pub fn last_resort(&self) -> i64 {
        self.0.l as i64
    }

    fn refuse_demon(&self) -> Result<(), Error> {
        match self.0.demon {
            Demon::Central | Demon::Distributed | Demon::LocallyCentral => Ok(()),
            _ => Err(Error::unsupported(witness::SYNCHRONOUS)),
        }
    }
}

/// Published bounds on the value from which all stabilize. No result rests on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Published {
    /// It is at least this.
    pub lower: i64,
    /// It is at most this.
    pub upper: i64,
}

impl Published {
    /// Where they are published, as it follows "the".
    pub const SOURCE: &str = "1993 report";

    fn of(ring: Ring) -> Option<Self> {
        let bounds = report_bounds(ring)?;
        Some(Self { lower: bounds.lower.try_into().ok()?, upper: bounds.upper.try_into().ok()? })
    }

    /// Where the `exact` value lies against them.
    pub fn compare(self, exact: i64) -> &'static str {
        match exact {
            _ if exact < self.lower => "below the lower bound",
            _ if exact > self.upper => "above the upper bound",
            _ if self.lower == self.upper => "meets both bounds",
            _ if exact == self.lower => "meets the lower bound",
            _ if exact == self.upper => "meets the upper bound",
            _ => "between the bounds",
        }
    }
}
