//! Decides the members of a family for a scan, each from memory or by the solvers.

use std::collections::BTreeMap;

use crate::query::{Family, Inquiry};
use selfstab_base::{Error, ErrorKind, Fail, Limit, Work};
use selfstab_engine::Member;
use selfstab_state::Basis;
use serde::{Deserialize, Serialize};

use super::scan::{Decision, Judge};

/// What is known of one value of the open parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub stabilizes: bool,
    /// The counted work that deciding it took. It is kept so that a scan which is resumed goes
    /// exactly as far as an unbroken one.
    pub work: u64,
}

/// The values of the open parameter that are decided.
pub(crate) type Decided = BTreeMap<i64, Settled>;

/// A family, with what is known of its members and the means of finding out more.
pub(crate) struct Members<'a> {
    pub family: &'a Family,
    known: &'a Decided,
    /// The solvers, or the limit that has kept them from starting.
    pub inquiry: Result<&'a mut Inquiry, Limit>,
    /// Hears of each new value, and of the method that decided it.
    on_decided: &'a mut dyn FnMut(i64, Settled, &'static str),
    spent: u64,
    /// The work that is left, once it is rationed.
    ration: Option<u64>,
}

impl<'a> Members<'a> {
    pub fn new(
        family: &'a Family,
        known: &'a Decided,
        inquiry: Result<&'a mut Inquiry, Limit>,
        on_decided: &'a mut dyn FnMut(i64, Settled, &'static str),
    ) -> Self {
        Self { family, known, inquiry, on_decided, spent: 0, ration: None }
    }

    /// The decision on a value that is not yet known, and the work that it took.
    fn search(&mut self, value: i64) -> Result<(Decision, u64), Error> {
        let inquiry = self.inquiry.as_mut().map_err(|limit| *limit)?;
        let subject = format!("{} = {value}", self.family.open().unwrap_or_default());
        let budget = inquiry.budget.about(&subject).metered(self.ration.unwrap_or(u64::MAX));
        budget.progress("deciding", 0, None)?;
        let found = self.family.instance(Some(value)).and_then(|instance| {
            inquiry.decide(&instance, value, &budget).map_err(|error| error.at(&subject))
        });
        let Member { stabilizes, basis, engine } = match found {
            Err(error) if error.kind() == ErrorKind::Requirement => {
                return Ok((Decision::Excluded, Work::INSTANCE));
            }
            // A value that was not needed for the answer may be too large, or have no meaning.
            Err(error) if self.ration.is_some() && error.kind() != ErrorKind::Internal => {
                inquiry.budget.poll()?;
                return Ok((Decision::Left, 0));
            }
            other => other?,
        };
        let settled = Settled { stabilizes, work: budget.spent() };
        // A lemma covers its hundreds of thousands of values again in less time than storing them takes.
        if stabilizes || basis != Basis::Lemma {
            (self.on_decided)(value, settled, engine);
        }
        Ok(settled.into())
    }
}

impl From<Settled> for (Decision, u64) {
    fn from(Settled { stabilizes, work }: Settled) -> Self {
        (if stabilizes { Decision::Stabilizes } else { Decision::Fails }, work)
    }
}

impl Judge for Members<'_> {
    fn decide(&mut self, value: i64) -> Result<Decision, Error> {
        let (decision, work) = match self.known.get(&value) {
            Some(&settled) => settled.into(),
            None => self.search(value)?,
        };
        self.spent = self.spent.saturating_add(work);
        match &mut self.ration {
            Some(left) if work > *left => return Ok(Decision::Left),
            Some(left) => *left -= work,
            None => {}
        }
        Ok(decision)
    }

    fn ration(&mut self) {
        self.ration = Some(self.spent.max(Work::SECOND));
    }

    fn allows(&self, value: i64) -> bool {
        self.family.instance(Some(value)).is_ok()
    }

    fn proved_from(&self) -> Option<i64> {
        self.inquiry.as_ref().ok()?.portfolio.stable_from()
    }

    fn prove(&mut self) -> Result<(), Error> {
        self.inquiry.as_mut().map_err(|limit| *limit)?.portfolio.lower_stable_from()
    }
}
