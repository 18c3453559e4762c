//! The fewest types, or the fewest tokens, that enforce a problem.
//!
//! By Ordman's Theorems 4.2 and 4.3, a system is a cover of the minimal excluding sets by families
//! that one type each can block. [`costs`] says what a family costs, [`offers`] finds families,
//! [`prices`] bounds a cover from below, [`cover`] searches for one, and [`part`] directs them.

mod costs;
mod cover;
mod family;
mod offers;
mod part;
mod prices;
mod pruning;
mod search;
#[cfg(test)]
mod tests;

use selfstab_base::{Budget, Error, Limit, Limits, named};
use selfstab_report::json::{Json, JsonLimit};
use selfstab_report::page::{Page, counted};
use selfstab_report::written;
use serde::Serialize;

pub(crate) use self::search::search;
use crate::system::SystemRecord;
use crate::{Problem, Set, System, TokenType};

/// What to have as few of as possible. The two can conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Objective {
    /// The number of types of token.
    Types,
    /// The number of tokens, counting every copy of each type.
    Tokens,
}

named!(Objective, "objective", { Types => "types", Tokens => "tokens" });

impl Objective {
    fn cost(self, kind: &TokenType) -> u64 {
        match self {
            Self::Types => 1,
            Self::Tokens => kind.copies,
        }
    }

    /// Every member of a minimal set demands a token, and all but any one can enter together.
    fn cost_alone(self, set: Set) -> u64 {
        match self {
            Self::Types => 1,
            Self::Tokens => set.len() as u64 - 1,
        }
    }

    fn total(self, types: &[TokenType]) -> u64 {
        types.iter().map(|kind| self.cost(kind)).sum()
    }
}

/// A system for `problem` with the fewest types or tokens. At a limit it is the best one found,
/// with a proved lower bound. Either way it has been checked against the problem. The error is a
/// limit within which not even that system can be written down.
pub fn minimize(
    problem: &Problem,
    objective: Objective,
    limits: &Limits,
) -> Result<Minimum, Error> {
    search(problem, objective, &Budget::start(limits))
}

/// The optimum, or the limit that left only bounds on it.
pub(crate) fn optimum(
    problem: &Problem,
    objective: Objective,
    budget: &Budget,
) -> Result<u64, Error> {
    let found = search(problem, objective, budget)?;
    found.limit.map_or(Ok(found.value), |limit| Err(limit.into()))
}

/// The result of [`minimize`]. Its JSON is also that of a [`System`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Minimum {
    objective: Objective,
    system: System,
    value: u64,
    lower_bound: u64,
    limit: Option<Limit>,
}

#[derive(Serialize)]
struct MinimumRecord<'a> {
    objective: Json<Objective>,
    optimal: bool,
    limit: Option<JsonLimit>,
    value: u64,
    lower_bound: u64,
    #[serde(flatten)]
    system: SystemRecord<'a>,
}

written!(Minimum, Minimum::record, |it, _| it.page());

impl Minimum {
    /// What was minimized.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The best system found.
    pub fn system(&self) -> &System {
        &self.system
    }

    /// Its number of types or of tokens, whichever was minimized.
    pub fn value(&self) -> u64 {
        self.value
    }

    /// No system has fewer than this.
    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// Whether the value is proved to be the least.
    pub fn is_optimal(&self) -> bool {
        self.value == self.lower_bound
    }

    /// The limit that kept the value and the bound apart.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    fn record(&self) -> MinimumRecord<'_> {
        MinimumRecord {
            objective: Json(self.objective),
            optimal: self.is_optimal(),
            limit: self.limit.map(JsonLimit),
            value: self.value,
            lower_bound: self.lower_bound,
            system: self.system.record(),
        }
    }

    fn page(&self) -> Page {
        let types = counted(self.system.types().len(), "type");
        let size = format!("{} of {types}", counted(self.system.tokens(), "token"));
        let (objective, lower) = (self.objective, self.lower_bound);
        let page = match self.limit {
            None => Page::default().line(format!("fewest {objective}: {lower}, proved optimal")),
            Some(limit) => Page::default()
                .line(format!("fewest {objective}: at least {lower}, at most {}", self.value))
                .line(format!("The system below is not known to be optimal: {limit}.")),
        };
        if self.system.types().len() == 0 {
            return page.line("Nothing is excluded, so no token is needed.");
        }
        page.line(format!("It takes {size}; a column shows what one process demands."))
            .grid(self.system.grid())
    }
}
