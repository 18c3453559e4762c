//! Does a token system enforce a problem exactly?

use selfstab_base::{Budget, Error, Fail, FastSet, Limit, Limits};
use selfstab_report::json::JsonLimit;
use selfstab_report::page::{Grid, Page, counted};
use selfstab_report::written;
use serde_json::{Value, json};

use crate::allowed::AllowedSets;
use crate::{Problem, Set, System};

/// Whether `system` admits just the sets that `problem` allows; if not, a set on which they differ.
///
/// Where both name their processes, demands are matched by name; otherwise by position.
pub fn check(problem: &Problem, system: &System, limits: &Limits) -> Result<Check, Error> {
    let system = system.aligned_with(problem)?;
    let flaw = find_flaw(problem, &system, &Budget::start(limits));
    Ok(Check { problem: problem.clone(), system, flaw })
}

/// A set on which a system and a problem disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// A minimal excluding set for which there are enough tokens of every type.
    Admitted(Set),
    /// An allowed set that is short of the type at position `by`, while its proper subsets are not.
    Blocked { set: Set, by: usize },
}

/// A set that `system` wrongly admits or wrongly blocks, or `None` if it enforces `problem`.
///
/// Both are monotone, so only minimal excluding sets and maximal allowed sets are looked at.
pub(crate) fn find_flaw(
    problem: &Problem,
    system: &System,
    budget: &Budget,
) -> Result<Option<Flaw>, Limit> {
    let types = &system.types;
    // In a correct system each set lies among the users of a type that blocks it: look there first.
    let mut blocked = FastSet::default();
    for kind in types {
        budget.poll()?;
        let among_users = problem.excluded_within(kind.users());
        blocked.extend(among_users.into_iter().filter(|&set| kind.blocks(set)));
    }
    for &set in problem.sets().iter().filter(|set| !blocked.contains(set)) {
        budget.poll()?;
        if system.admits(set) {
            return Ok(Some(Flaw::Admitted(set)));
        }
    }
    for (by, kind) in types.iter().enumerate() {
        budget.progress("token types", by as u64, Some(types.len() as u64))?;
        let mut allowed = AllowedSets::among(problem, kind.users());
        if let Some(heavy) = allowed.heavier_than(kind.copies, &kind.demands, budget)? {
            let shrink = |set: Set, process| {
                if kind.blocks(set.without(process)) { set.without(process) } else { set }
            };
            return Ok(Some(Flaw::Blocked { set: heavy.iter().fold(heavy, shrink), by }));
        }
    }
    Ok(None)
}

/// Holds back a system of this crate's own making that does not pass [`check`].
pub(crate) fn confirm(problem: &Problem, system: &System, budget: &Budget) -> Result<(), Error> {
    let flaw = find_flaw(problem, system, budget)?;
    flaw.map_or(Ok(()), |_| Err(Error::defect("a token system failed its check")))
}

/// The result of [`check`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    problem: Problem,
    system: System,
    flaw: Result<Option<Flaw>, Limit>,
}

written!(Check, Check::record, |it, _| it.page());

impl Check {
    /// Whether the system enforces the problem exactly; `None` at a limit.
    pub fn enforces(&self) -> Option<bool> {
        self.flaw.ok().map(|flaw| flaw.is_none())
    }

    /// An excluding set for which there are enough tokens.
    pub fn wrongly_admitted(&self) -> Option<Vec<usize>> {
        let Ok(Some(Flaw::Admitted(set))) = self.flaw else { return None };
        Some(set.to_vec())
    }

    /// An allowed set for which there are not. It is looked for only if none is wrongly admitted.
    pub fn wrongly_blocked(&self) -> Option<Vec<usize>> {
        let Ok(Some(Flaw::Blocked { set, .. })) = self.flaw else { return None };
        Some(set.to_vec())
    }

    /// The position of the type of which the wrongly blocked set is short.
    pub fn blocking_type(&self) -> Option<usize> {
        let Ok(Some(Flaw::Blocked { by, .. })) = self.flaw else { return None };
        Some(by)
    }

    /// The limit that left the question open.
    pub fn limit(&self) -> Option<Limit> {
        self.flaw.err()
    }

    fn record(&self) -> Value {
        json!({
            "enforces": self.enforces(),
            "limit": self.limit().map(JsonLimit),
            "names": self.problem.names(),
            "wrongly_admitted": self.wrongly_admitted(),
            "wrongly_blocked": self.wrongly_blocked(),
            "blocking_type": self.blocking_type(),
        })
    }

    fn page(&self) -> Page {
        let (types, tokens) = (&self.system.types, self.system.tokens());
        let (verdict, set, detail) = match self.flaw {
            Err(limit) => ("undecided", None, limit.to_string()),
            Ok(None) => {
                let (tokens, types) = (counted(tokens, "token"), counted(types.len(), "type"));
                ("enforces", None, format!("{tokens} of {types}: just the allowed sets can enter"))
            }
            Ok(Some(Flaw::Admitted(set))) => (
                "wrongly admitted",
                Some(set),
                "it is excluded, yet finds enough of every type".into(),
            ),
            Ok(Some(Flaw::Blocked { set, by })) => {
                let (needs, copies) = (types[by].demand_of(set), types[by].copies);
                let detail =
                    format!("it is allowed, yet needs {needs} of type {by}, which has {copies}");
                ("wrongly blocked", Some(set), detail)
            }
        };
        let set = set.map(|set| ("set".to_owned(), self.problem.show(set).into()));
        let row = [("verdict".into(), verdict.into())].into_iter().chain(set);
        Page::default().grid(Grid::of_row(row.chain([("reason".into(), detail.into())]).collect()))
    }
}
